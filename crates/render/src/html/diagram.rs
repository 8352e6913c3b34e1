//! The modules of a design, before and after. They stand in one column, in the same places both times, so that
//! only what changes looks different. An arrow down runs on the right, and one back up on the left.

use arrears_model::Arrow;
use serde::Serialize;

use crate::friction::tail;

const WIDTH: usize = 560;
const BOX: [usize; 2] = [220, 28];
const ROW: usize = 54;
const MOST_CHARACTERS: usize = 30;

#[derive(Serialize)]
pub(super) struct Diagram<'a> {
    size: [usize; 2],
    box_size: [usize; 2],
    modules: Vec<Module<'a>>,
    arcs: Vec<Arc<'a>>,
}

#[derive(Serialize)]
struct Module<'a> {
    path: &'a str,
    label: String,
    corner: [usize; 2],
    /// The other diagram lacks it.
    differs: bool,
}

#[derive(Serialize)]
struct Arc<'a> {
    arrow: &'a Arrow,
    curve: String,
    middle: [usize; 2],
    differs: bool,
}

pub(super) fn pair<'a>(before: &'a [Arrow], after: &'a [Arrow]) -> [Diagram<'a>; 2] {
    let order = users_first(&Vec::from_iter(before.iter().chain(after)));
    [draw(&order, before, after), draw(&order, after, before)]
}

/// Each next module is the one that those still to come refer to least, and then the one that uses most.
fn users_first<'a>(arrows: &[&'a Arrow]) -> Vec<&'a str> {
    let mut left = Vec::from_iter(arrows.iter().flat_map(|it| [it.from.as_str(), it.to.as_str()]));
    left.sort_unstable();
    left.dedup();
    let mut order = Vec::new();
    let uses = |module: &str, left: &[&str]| -> usize {
        arrows
            .iter()
            .filter(|it| it.to == module && left.contains(&it.from.as_str()))
            .map(|it| it.references)
            .sum()
    };
    let outward = |module: &str| arrows.iter().filter(|it| it.from == module).count();
    while let Some(at) =
        (0..left.len()).min_by_key(|&at| (uses(left[at], &left), std::cmp::Reverse(outward(left[at]))))
    {
        order.push(left.remove(at));
    }
    order
}

fn draw<'a>(order: &[&'a str], arrows: &'a [Arrow], other: &[Arrow]) -> Diagram<'a> {
    let margin = (WIDTH - BOX[0]) / 2;
    let has = |arrows: &[Arrow], path: &str| arrows.iter().any(|it| it.from == path || it.to == path);
    let module = |(row, &path): (usize, &&'a str)| {
        let (name, corner) = (tail(path), [margin, row * ROW + (ROW - BOX[1]) / 2]);
        let start = name.char_indices().nth_back(MOST_CHARACTERS).map(|(at, _)| at);
        let label =
            start.map_or(name.to_owned(), |at| format!("…{}", String::from_iter(name[at..].chars().skip(2))));
        has(arrows, path).then(|| Module { path, label, corner, differs: !has(other, path) })
    };
    let arc = |arrow: &'a Arrow| {
        let [from, to] =
            [&arrow.from, &arrow.to].map(|it| order.iter().position(|own| own == it).unwrap_or(0));
        // A curve bulges by three quarters of the reach of its control points.
        let bulge = 12 + (margin - 24) * from.abs_diff(to) / order.len().max(5);
        let [reach, start, end] = [bulge * 4 / 3, from * ROW + ROW / 2, to * ROW + ROW / 2];
        // An arrow leaves a box at the end nearer to its target, so that it meets no other's head.
        let (edge, apex, start, end) = match from < to {
            true => (WIDTH - margin, WIDTH - margin + bulge, start + 6, end - 6),
            false => (margin, margin - bulge, start - 6, end + 6),
        };
        let bend = if from < to { edge as isize + reach as isize } else { edge as isize - reach as isize };
        Arc {
            arrow,
            curve: format!("M{edge} {start}C{bend} {start} {bend} {end} {edge} {end}"),
            middle: [apex, start.midpoint(end)],
            differs: !other.iter().any(|it| (&it.from, &it.to) == (&arrow.from, &arrow.to)),
        }
    };
    Diagram {
        size: [WIDTH, order.len() * ROW],
        box_size: BOX,
        modules: order.iter().enumerate().filter_map(module).collect(),
        arcs: arrows.iter().map(arc).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_keep_their_places_and_only_changes_are_marked() {
        let arrow = |from: &str, to: &str, references| Arrow { from: from.into(), to: to.into(), references };
        let before = [arrow("z", "b", 9), arrow("b", "z", 1)];
        let after = [arrow("z", "b", 8), arrow("b", "new", 1)];
        let [then, now] = pair(&before, &after);
        let modules = |it: &Diagram| {
            Vec::from_iter(it.modules.iter().map(|it| (it.label.clone(), it.corner, it.differs)))
        };
        assert_eq!(modules(&then), [("z".into(), [170, 13], false), ("b".into(), [170, 67], false)]);
        assert_eq!(modules(&now), [modules(&then), vec![("new".into(), [170, 121], true)]].concat());
        assert_eq!(
            Vec::from_iter(then.arcs.iter().map(|it| (it.differs, it.middle[0] < 170))),
            [(false, false), (true, true)]
        );
    }
}

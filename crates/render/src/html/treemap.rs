//! Files within their folders, with areas as their weights, laid out to be nearly square (Bruls, Huizing and van Wijk).

use std::cmp::Reverse;

use serde::Serialize;

const MOST_TILES: usize = 300;
/// Width to height, as in the style sheet.
const ASPECT: f64 = 2.5;
/// The classes `heat-0` to `heat-4`.
const HOTTEST: usize = 4;

#[derive(Serialize)]
pub(super) struct Tile<'a> {
    pub path: &'a str,
    pub weight: usize,
    /// The class that colours it.
    pub tone: String,
    pub caption: String,
}

#[derive(Serialize)]
pub(super) struct Treemap<'a> {
    /// In the order of the page's elements.
    parts: Vec<Part<'a>>,
    more: usize,
}

/// A `place` is the distance from the top, right, bottom and left of the folder around it, in percent.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Part<'a> {
    Folder { path: &'a str, label: &'a str, tone: String, files: usize, place: [f64; 4] },
    File { path: &'a str, label: &'a str, tone: String, caption: String, place: [f64; 4] },
    EndOfFolder,
}

pub(super) fn heat(value: usize, most: usize) -> String {
    format!("heat-{}", (value * HOTTEST).div_ceil(most.max(1)))
}

pub(super) fn lay_out(mut tiles: Vec<Tile<'_>>) -> Treemap<'_> {
    tiles.retain(|it| it.weight > 0);
    tiles.sort_by_key(|it| (Reverse(it.weight), it.path));
    let more = tiles.len().saturating_sub(MOST_TILES);
    tiles.truncate(MOST_TILES);
    tiles.sort_by_key(|it| it.path);
    let mut parts = Vec::new();
    fill(&tiles, &tiles, 0, ASPECT, &mut parts);
    Treemap { parts, more }
}

/// Lays out the tiles of one folder. They are in the order of their paths, of which that folder takes `start` bytes.
fn fill<'a>(tiles: &[Tile<'a>], all: &[Tile], start: usize, aspect: f64, parts: &mut Vec<Part<'a>>) {
    let entry = |it: &Tile<'a>| it.path[start..].split_inclusive('/').next();
    let weight = |group: &[Tile]| group.iter().map(|it| it.weight).sum::<usize>();
    let mut groups = Vec::from_iter(tiles.chunk_by(|a, b| entry(a) == entry(b)));
    groups.sort_by_key(|it| Reverse(weight(it)));
    let areas = Vec::from_iter(groups.iter().map(|it| weight(it) as f64 * aspect / weight(tiles) as f64));
    for (group, [x, y, width, height]) in groups.iter().zip(squarify(&areas, aspect)) {
        let place = [y, 1.0 - (x + width) / aspect, 1.0 - y - height, x / aspect]
            .map(|it| (it * 1e4).round() / 100.0);
        let heaviest = group.iter().max_by_key(|it| it.weight).unwrap_or(&group[0]);
        let (path, tone) = (heaviest.path, heaviest.tone.clone());
        // A folder with one entry needs no frame of its own.
        let mut ends = path.rmatch_indices('/').map(|it| it.0 + 1);
        match ends.find(|&end| {
            end > start && group.len() > 1 && group.iter().all(|it| it.path.starts_with(&path[..end]))
        }) {
            Some(end) => {
                parts.push(Part::Folder {
                    path: &path[..end],
                    label: &path[start..end],
                    tone,
                    files: group.len(),
                    place,
                });
                fill(group, all, end, width / height, parts);
                parts.push(Part::EndOfFolder);
            }
            None => parts.push(Part::File {
                path,
                label: label(path, all),
                tone,
                caption: heaviest.caption.clone(),
                place,
            }),
        }
    }
}

/// The shortest end of a path that no other has.
fn label<'a>(path: &'a str, all: &[Tile]) -> &'a str {
    let is_shared = |end: &str| {
        let mut others = all.iter().filter(|it| it.path != path);
        others.any(|it| it.path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/')))
    };
    path.rmatch_indices('/').map(|it| &path[it.0 + 1..]).find(|it| !is_shared(it)).unwrap_or(path)
}

/// `areas` fall, and fill a box of height 1.
fn squarify(mut areas: &[f64], width: f64) -> Vec<[f64; 4]> {
    let (mut corner, mut size, mut boxes) = ([0.0, 0.0], [width, 1.0], Vec::new());
    while !areas.is_empty() {
        // A strip runs along the shorter side of what is left, and grows while its tiles get squarer.
        let along = usize::from(size[1] <= size[0]);
        let thickness = |count: usize| areas[..count].iter().sum::<f64>() / size[along];
        let worst = |count: usize| {
            (areas[0] / thickness(count).powi(2)).max(thickness(count).powi(2) / areas[count - 1])
        };
        let count = (1..areas.len()).find(|&it| worst(it + 1) > worst(it)).unwrap_or(areas.len());
        let (thickness, mut at) = (thickness(count), corner);
        for area in &areas[..count] {
            let mut own = [thickness; 2];
            own[along] = area / thickness;
            boxes.push([at[0], at[1], own[0], own[1]]);
            at[along] += own[along];
        }
        corner[1 - along] += thickness;
        size[1 - along] -= thickness;
        areas = &areas[count..];
    }
    boxes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_have_their_share_of_the_area_and_do_not_overlap() {
        let areas = [40.0, 25.0, 24.0, 7.0, 3.0, 1.0].map(|it| it * ASPECT / 100.0);
        let boxes = squarify(&areas, ASPECT);
        for (at, (area, [x, y, width, height])) in areas.iter().zip(&boxes).enumerate() {
            assert!(
                (width * height - area).abs() < 1e-9 && x + width < ASPECT + 1e-9 && y + height < 1.0 + 1e-9
            );
            let is_apart = |[left, top, wide, high]: [f64; 4]| {
                (left + wide - x).min(x + width - left).min(top + high - y).min(y + height - top) < 1e-9
            };
            assert!(boxes[..at].iter().copied().all(is_apart));
        }
    }

    #[test]
    fn folders_nest_and_no_two_files_have_one_label() {
        let files = [
            ("store/db/mysql/user.go", 9),
            ("store/db/sqlite/user.go", 5),
            ("store/db/sqlite/tag.go", 3),
            ("main.go", 1),
            ("none.go", 0),
        ];
        let tiles =
            files.map(|(path, weight)| Tile { path, weight, tone: String::new(), caption: String::new() });
        let labels = lay_out(tiles.into()).parts.into_iter().map(|part| match part {
            Part::Folder { label, .. } => format!("{label}["),
            Part::File { label, .. } => label.to_owned(),
            Part::EndOfFolder => "]".to_owned(),
        });
        assert_eq!(
            Vec::from_iter(labels).join(" "),
            "store/db/[ mysql/user.go sqlite/[ sqlite/user.go tag.go ] ] main.go"
        );
    }
}

//! The words for friction and designs, in every format.

use arrears_model::wording::{count, list, list_some, number};
use arrears_model::{
    Boundary, Candidate, Comparison, Design, Frequency, Friction, Heat, Measure, Move, MoveKind, Stack, Trend,
};
use serde_json::{Value, json};

use crate::phrases::short_id;

/// `shallow modules` for `shallow_modules`.
pub fn spaced(word: impl ToString) -> String {
    word.to_string().replace('_', " ")
}

pub fn titled(word: impl ToString) -> String {
    let capital = |word: &str| {
        word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest).unwrap_or_default()
    };
    Vec::from_iter(spaced(word).split(' ').map(capital)).join(" ")
}

pub fn stack(stack: &Stack) -> String {
    let frameworks = [&stack.web, &stack.injection, &stack.orm, &stack.test].into_iter().flatten();
    let mut all = Vec::new();
    for part in stack
        .languages
        .iter()
        .chain(&stack.history_only)
        .chain(stack.runtimes.iter().take(2))
        .chain(frameworks)
    {
        all.extend((!all.contains(&part.as_str())).then_some(part.as_str()));
    }
    all.join(" · ")
}

/// That of the code that is named, with the range of its files.
pub fn heat(heat: &Heat) -> String {
    let calmest = heat.files.last().map(|it| Frequency::of(it.commits)).filter(|it| *it < heat.frequency);
    let range = calmest.map(|it| format!("; down to {it}")).unwrap_or_default();
    format!(
        "{} ({}, {}{range})",
        heat.frequency,
        count(heat.commits, "commit"),
        count(heat.bug_fixes, "bug fix")
    )
}

pub fn trend(friction: &Friction) -> String {
    match friction.trajectory.status {
        Trend::Stable => format!("STABLE ({} runs)", friction.trajectory.runs),
        status => status.to_string(),
    }
}

pub fn degrees(candidate: &Candidate) -> String {
    format!(
        "score of {} ({} leverage × {} modification friction), with {} comprehension friction and {} effort",
        candidate.score,
        candidate.leverage,
        candidate.modification_friction,
        candidate.comprehension_friction,
        candidate.effort
    )
}

/// Up to `most` of them, by name alone.
pub fn names(keys: &[String], most: usize) -> String {
    list_some(
        keys.iter().map(|it| format!("`{}`", it.split_once("::").map_or(it.as_str(), |it| it.1))).collect(),
        most,
    )
}

/// The last two parts of a path.
pub fn tail(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

/// With `most`, it is cut to that many names in each list and to the ends of its paths.
pub fn step(step: &Move, most: Option<usize>) -> String {
    let place = |path: &String| if most.is_some() { tail(path) } else { path }.to_owned();
    let (from, to) =
        (Vec::from_iter(step.from.iter().map(place)), step.to.as_ref().map(place).unwrap_or_default());
    let [symbols, from] = [&step.symbols, &from].map(|it| names(it, most.unwrap_or(usize::MAX)));
    match step.kind {
        MoveKind::Move => format!("Move {symbols} from {from} to `{to}`."),
        MoveKind::Split => format!("Split {symbols} off into a new `{to}`."),
        MoveKind::Merge => format!("Merge {from} into `{to}`."),
        MoveKind::Hide => format!("Make {symbols} private."),
        MoveKind::Invert => format!("Have {from} be handed {symbols}, behind an interface of its own."),
        MoveKind::Route => format!("Offer {symbols} through `{to}`, to {from}."),
        MoveKind::Wrap => format!("Call {symbols} from one new function in `{to}`."),
        MoveKind::Inline => format!("Drop {symbols}, and call the targets directly."),
    }
}

pub fn label(design: &Design) -> String {
    if design.moves.is_empty() { "Nothing".to_owned() } else { design.id.to_uppercase() }
}

/// The designs, any hybrid that matters, and Do Nothing.
pub fn contenders<'a>(designs: &'a [Design], comparison: &Comparison) -> Vec<&'a Design> {
    designs
        .iter()
        .filter(|it| {
            it.constraints.len() < 2 || [&comparison.recommended, &comparison.chosen].contains(&&it.id)
        })
        .collect()
}

/// Each row with its title. Do Nothing has today's figure, and the others their change from it.
pub fn comparison(designs: &[&Design], deciding: Measure) -> Vec<(String, Vec<String>)> {
    let change = |design: &Design, measure: Measure| {
        let (then, now) = (design.before.get(measure)?, design.after.get(measure)?);
        Some(match now.total_cmp(&then) {
            _ if design.moves.is_empty() => measure.show(then),
            std::cmp::Ordering::Equal => "=".to_owned(),
            order => format!("{}{}", if order.is_lt() { "-" } else { "+" }, measure.show((now - then).abs())),
        })
    };
    let matters = |measure: &Measure| *measure == deciding || *measure != Measure::HardWiredUses;
    let measures = [deciding]
        .into_iter()
        .chain(Measure::ALL.iter().copied().filter(|it| *it != deciding))
        .filter(matters);
    let figures = measures.filter_map(|measure| {
        Some((
            measure.title().to_owned(),
            designs.iter().map(|it| change(it, measure)).collect::<Option<_>>()?,
        ))
    });
    let row = |title: &str, cell: fn(&Design) -> String| {
        (
            title.to_owned(),
            designs.iter().map(|it| if it.moves.is_empty() { "-".to_owned() } else { cell(it) }).collect(),
        )
    };
    let costs = [
        row("call sites to edit", |it| number(it.call_sites_to_edit)),
        row("lines changed", |it| number(it.lines_changed)),
        row("effort", |it| it.effort.to_string()),
        row("risk", |it| it.risk.to_string()),
        row("has a patch", |it| if it.has_patch { "yes" } else { "no" }.to_owned()),
        row("addresses the root cause", |it| {
            it.addresses_root_cause.map_or("unknown", |it| if it { "yes" } else { "no" }).to_owned()
        }),
    ];
    figures.chain(costs).collect()
}

pub fn files(paths: &[String]) -> String {
    list(&Vec::from_iter(paths.iter().map(|it| format!("`{it}`"))))
}

/// A point, as the templates take it.
pub fn point(friction: &Friction) -> Value {
    let story = friction.genealogy.as_ref();
    let commits =
        story.iter().flat_map(|it| &it.key_commits).map(|it| [short_id(&it.id), &it.date, &it.subject]);
    json!({
        "friction": friction,
        "kind": spaced(friction.kind),
        "heat": friction.heat.as_ref().map(heat),
        "trend": trend(friction),
        "origin": story.map(|it| titled(it.origin)),
        "commits": Vec::from_iter(commits),
    })
}

/// A design, likewise.
pub fn proposal(design: &Design, most: Option<usize>) -> Value {
    json!({
        "design": design,
        "label": label(design),
        "title": design.title(),
        "moves": Vec::from_iter(design.moves.iter().map(|it| step(it, most))),
        "interface": Vec::from_iter(design.interface.iter().map(|it| json!([it.module, it.is_new, names(&it.symbols, 8), it.signatures]))),
        "boundaries": boundaries(&design.boundaries),
        "hides": names(&design.hides, 8),
    })
}

/// As lines of `arrears.toml`.
pub fn boundaries(all: &[Boundary]) -> Vec<String> {
    // The paths of a design are literal, but for the `*` of a package.
    let globs = |paths: &[String]| {
        let each = paths.iter().map(|it| {
            json!(String::from_iter(it.chars().map(|it| if "[]{}?".contains(it) {
                format!("[{it}]")
            } else {
                it.to_string()
            })))
            .to_string()
        });
        format!("[{}]", Vec::from_iter(each).join(", "))
    };
    let table = |it: &Boundary| {
        [
            "[[boundary]]".to_owned(),
            format!("from = {}", globs(&it.from)),
            format!("deny = {}", globs(&it.deny)),
            format!("reason = {}", json!(it.reason)),
        ]
    };
    all.iter().flat_map(table).collect()
}

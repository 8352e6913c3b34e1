//! The design document of `arrears prospect`.

use arrears_model::{Arrow, Design, Prospect};
use serde_json::{Value, json};

use super::fill_page;
use crate::friction as words;
use crate::untrusted::visible;

pub fn design(prospect: &Prospect) -> String {
    let (Some((candidate, lead)), Some(comparison)) = (prospect.chosen(), &prospect.comparison) else {
        let titles = Vec::from_iter(
            prospect.candidates.iter().map(|it| json!([it.title, words::degrees(it), it.why_coupled])),
        );
        return fill_page(
            include_str!("../../templates/candidates.md"),
            json!({"prospect": prospect, "candidates": titles}),
        );
    };
    let shown = words::contenders(&prospect.designs, comparison);
    let (chosen, others): (Vec<&Design>, Vec<_>) = shown.iter().partition(|it| it.id == comparison.chosen);
    let view = json!({
        "prospect": prospect,
        "candidate": candidate,
        "degrees": words::degrees(candidate),
        "files": words::files(&candidate.files),
        "points": Vec::from_iter(prospect.frictions.iter().filter(|it| candidate.frictions.contains(&it.id)).map(words::point)),
        "cause": lead.root_cause,
        "patterns": Vec::from_iter(candidate.brief.caller_patterns.iter().map(|it| [words::names(&it.callers, 2), words::names(&it.uses, 5)])),
        "chosen": chosen.first().map(|it| proposal(it, None)),
        "others": Vec::from_iter(others.iter().filter(|it| it.constraints.len() == 1).map(|it| proposal(it, Some(8)))),
        "labels": Vec::from_iter(shown.iter().map(|it| words::label(it))),
        "rows": words::comparison(&shown, comparison.deciding_measure),
        "recommended": shown.iter().find(|it| it.id == comparison.recommended).map(|it| words::label(it)),
        "measure": comparison.deciding_measure.title(),
        "target": chosen.first().map(|it| [it.before, it.after].map(|it| it.show(comparison.deciding_measure))),
    });
    fill_page(include_str!("../../templates/design.md"), view)
}

fn proposal(design: &Design, most: Option<usize>) -> Value {
    let mut view = words::proposal(design, most);
    view["diagrams"] =
        json!([["Before", diagram(&design.diagram_before)], ["After", diagram(&design.diagram_after)]]);
    view
}

/// As Mermaid, one statement to a line.
fn diagram(arrows: &[Arrow]) -> Vec<String> {
    let mut nodes = Vec::new();
    let mut node = |path: &str| {
        let at = nodes.iter().position(|it| it == path).unwrap_or_else(|| {
            nodes.push(path.to_owned());
            nodes.len() - 1
        });
        let safe = visible(words::tail(path))
            .replace(|it: char| !it.is_alphanumeric() && !"/._- ".contains(it), "_");
        format!("m{at}[\"{safe}\"]")
    };
    arrows.iter().map(|it| format!("{} -->|{}| {}", node(&it.from), it.references, node(&it.to))).collect()
}

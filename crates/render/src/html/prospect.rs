//! The page of `arrears prospect`.

use std::collections::BTreeMap;

use arrears_model::wording::count;
use arrears_model::{Design, Prospect};
use serde_json::{Value, json};

use super::excerpt::{Excerpts, Read};
use super::treemap::{self, Tile};
use super::{diagram, fill};
use crate::friction as words;

pub fn prospect(repository: &str, prospect: &Prospect, read: Read<'_>) -> String {
    let mut excerpts = Excerpts::new(read);
    let contest = prospect.chosen().zip(prospect.comparison.as_ref()).map(|((candidate, _), comparison)| {
        let (shown, measure) =
            (words::contenders(&prospect.designs, comparison), comparison.deciding_measure);
        let chosen = shown.iter().find(|it| it.id == comparison.chosen);
        json!({
            "candidate": candidate,
            "designs": Vec::from_iter(shown.iter().map(|it| proposal(it, &mut excerpts))),
            "rows": words::comparison(&shown, measure),
            "measure": measure.title(),
            "target": chosen.map(|it| [it.before, it.after].map(|it| it.show(measure))),
        })
    });
    let view = json!({
        "repository": repository,
        "prospect": prospect,
        "stack": words::stack(&prospect.context),
        "contest": contest,
        "points": Vec::from_iter(prospect.frictions.iter().map(words::point)),
        "treemap": treemap::lay_out(tiles(prospect)),
    });
    fill(include_str!("../../templates/html/prospect.html"), view)
}

fn proposal(design: &Design, excerpts: &mut Excerpts<'_>) -> Value {
    let mut view = words::proposal(design, None);
    view["diagrams"] = json!(diagram::pair(&design.diagram_before, &design.diagram_after));
    view["caller"] = json!(design.usage.as_ref().map(|it| excerpts.of(&it.at.path, it.at.line, it.at.line)));
    view
}

/// The files with friction, by how often they change, the darker for each bug fix.
fn tiles(prospect: &Prospect) -> Vec<Tile<'_>> {
    let heats = prospect.frictions.iter().filter_map(|it| it.heat.as_ref()).flat_map(|it| &it.files);
    let files = BTreeMap::from_iter(heats.map(|it| (&it.path, it)));
    let most = files.values().map(|it| it.bug_fixes).max().unwrap_or(0);
    let tiles = files.into_values().map(|it| Tile {
        path: &it.path,
        weight: it.commits,
        tone: treemap::heat(it.bug_fixes, most),
        caption: format!("{}, {}", count(it.commits, "commit"), count(it.bug_fixes, "fix")),
    });
    tiles.collect()
}

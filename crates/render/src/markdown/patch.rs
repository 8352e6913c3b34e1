//! The description of a patch's pull request.

use std::collections::BTreeSet;

use arrears_model::{Applicability, wording};
use arrears_workflows::patch::{Item, Part, Patch};
use serde_json::json;

use super::{Capped, fill_page};
use crate::phrases;

/// So many keep a description within what GitHub takes.
const PARTS_SHOWN: usize = 60;
const ITEMS_SHOWN: usize = 5;
const ROWS_SHOWN: usize = 40;

pub fn patch(patch: &Patch) -> String {
    let item = |item: &Item| {
        let statement = item.placed(&format!("`{}`", item.place));
        if item.is_leftover { format!("Once that is gone: {statement}") } else { statement }
    };
    let part = |part: &Part| {
        let later =
            Vec::from_iter(part.needed_by.iter().rev().map(|it| wording::short_commit(it).to_owned()));
        json!({
            "title": part.title,
            "commit": part.commit.as_deref().map(wording::short_commit),
            "needed_by": wording::list_some(later, 4),
            "rows": Capped::new(&part.items, ITEMS_SHOWN, item),
        })
    };
    let items = patch.parts.iter().flat_map(|it| &it.items);
    let rewrites = Vec::from_iter(items.filter(|it| it.applicability == Applicability::NeedsReview));
    let owners = BTreeSet::from_iter(patch.parts.iter().flat_map(|it| it.owners.iter().cloned()));
    let untested = patch.proof.is_none().then(|| "The project's build and tests were not run.".to_owned());
    let view = json!({
        "patch": patch,
        "summary": patch.summary(),
        "moves": Vec::from_iter(patch.design.iter().flat_map(|it| &it.moves).filter(|it| it.to.is_some()).map(|it| crate::step(it, Some(8)))),
        "boundaries": patch.design.as_ref().map(|it| crate::friction::boundaries(&it.boundaries)),
        "parts": Capped::new(&patch.parts, PARTS_SHOWN, part),
        "tested": Vec::from_iter(phrases::commands_run(patch).into_iter().chain(untested)),
        "rewrites": Capped::new(&rewrites, ROWS_SHOWN, |it| item(it)),
        "mentions": Capped::new(&phrases::other_mentions(patch), ROWS_SHOWN, |it| json!({"place": format!("{}:{}", it.file, it.line), "text": it.text})),
        "owners": wording::list(&Vec::from_iter(owners)),
    });
    let is_redesign = patch.design.is_some() && !patch.files.is_empty();
    fill_page(
        if is_redesign {
            include_str!("../../templates/redesign.md")
        } else {
            include_str!("../../templates/patch.md")
        },
        view,
    )
}

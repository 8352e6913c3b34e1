//! `arrears keep`: retains a claim, the claims of a finding, or all the code at a path, in `arrears.toml`.

mod edit;
mod path;

use arrears_model::{Claim, ClaimId, Keep, Lens};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::runs::Store;
use crate::settings::{self, SettingsFile};
use crate::{Context, Error, Result, collect};

/// What `arrears keep` wrote.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Kept {
    pub schema: &'static str,
    /// The claim or finding, in full. For a path, that path from the root.
    pub id: String,
    /// The file that holds the entries.
    pub file: &'static str,
    /// One for each claim, or one for the path. With `--lens`, that many for each lens.
    pub entries: Vec<KeptEntry>,
}

impl Kept {
    pub const SCHEMA: &str = "arrears.keep/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KeptEntry {
    /// Left out for a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<ClaimId>,
    pub change: Change,
    pub keep: Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    /// It had an entry with another reason or date.
    Updated,
    Unchanged,
}

/// `target` is a path or an ID. With no `lenses`, the code is kept from all of them.
pub fn keep(
    context: &Context<'_>,
    target: &str,
    lenses: &[Lens],
    reason: &str,
    until: Option<Date>,
) -> Result<Kept> {
    let reason = reason.trim();
    if reason.is_empty() {
        return Err(Error::new("The reason is empty.", "Say why the code must stay, with `--reason TEXT`."));
    }
    let today = context.clock.today();
    if let Some(until) = until.filter(|&until| until < today) {
        return Err(Error::new(
            format!("`--until {until}` has passed: today is {today}."),
            "Give a later date, or leave it out to keep the code for good.",
        ));
    }

    let (id, items) = match path::from_root(context, target)? {
        Some(path) => (path.clone(), vec![(None, path, None)]),
        None => {
            let target = collect::find(context, target)?;
            if let Some(claim) =
                target.claims.iter().find(|it| !lenses.is_empty() && !lenses.contains(&it.lens))
            {
                let cause =
                    format!("{} is of the `{}` lens, so this would not keep it.", target.id, claim.lens);
                return Err(Error::new(cause, "Leave `--lens` out."));
            }
            (target.id, target.claims.iter().filter_map(item_of).collect())
        }
    };
    let lenses = if lenses.is_empty() { vec![None] } else { lenses.iter().copied().map(Some).collect() };
    let each = items.iter().flat_map(|(claim, path, symbol)| {
        lenses.iter().map(|&lens| {
            (
                claim.clone(),
                Keep { path: path.clone(), symbol: symbol.clone(), lens, reason: reason.to_owned(), until },
            )
        })
    });
    let (claims, keeps): (Vec<_>, Vec<_>) = each.unzip();
    let changes = record(context, &keeps)?;
    let entries = claims.into_iter().zip(changes).zip(keeps);
    let entries = entries.map(|((claim, change), keep)| KeptEntry { claim, change, keep });
    Ok(Kept { schema: Kept::SCHEMA, id, file: settings::FILE, entries: entries.collect() })
}

/// The text of `arrears.toml` with a keep for a claim.
pub(crate) fn with_keep(text: &str, claim: &Claim, reason: &str) -> Result<String> {
    let keep = |(_, path, symbol)| Keep { path, symbol, lens: None, reason: reason.to_owned(), until: None };
    Ok(edit::apply(text, &Vec::from_iter(item_of(claim).map(keep)))?.0)
}

/// The claim's ID, with the path and the symbol that a keep for it has.
fn item_of(claim: &Claim) -> Option<(Option<ClaimId>, String, Option<String>)> {
    let subject = claim.sites.first()?;
    // `path` is a glob, and route files have names like `[id].tsx`.
    Some((Some(claim.id.clone()), globset::escape(&subject.file), subject.symbol.clone()))
}

fn record(context: &Context<'_>, keeps: &[Keep]) -> Result<Vec<Change>> {
    // The lock stops two commands from losing each other's entries. Where none can be had, a lone
    // command is still safe.
    let _lock = Store::of(&context.folders.root).lock("settings");
    let file = SettingsFile::read(&context.folders.root)?;
    let (text, changes) = edit::apply(&file.text, keeps)?;
    if changes.iter().any(|&change| change != Change::Unchanged) {
        file.replace_text(&text)?;
    }
    Ok(changes)
}

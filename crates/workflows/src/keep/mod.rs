//! `arrears keep`: retains a claim, or all the claims of a finding, in `arrears.toml`.

mod edit;

use arrears_model::{Claim, ClaimId, Keep};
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
    /// The claim or finding, in full.
    pub id: String,
    /// The file that holds the entries.
    pub file: &'static str,
    /// One for each claim.
    pub entries: Vec<KeptEntry>,
}

impl Kept {
    pub const SCHEMA: &str = "arrears.keep/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KeptEntry {
    pub claim: ClaimId,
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

pub fn keep(context: &Context<'_>, id: &str, reason: &str, until: Option<Date>) -> Result<Kept> {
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

    let target = collect::find(context, id)?;
    let (claims, keeps): (Vec<_>, Vec<_>) =
        target.claims.iter().filter_map(|claim| Some((&claim.id, entry_for(claim, reason, until)?))).unzip();
    let changes = record(context, &keeps)?;
    let entries = claims.into_iter().zip(changes).zip(keeps);
    let entries = entries.map(|((claim, change), keep)| KeptEntry { claim: claim.clone(), change, keep });
    Ok(Kept { schema: Kept::SCHEMA, id: target.id, file: settings::FILE, entries: entries.collect() })
}

fn entry_for(claim: &Claim, reason: &str, until: Option<Date>) -> Option<Keep> {
    let subject = claim.sites.first()?;
    // `path` is a glob, and route files have names like `[id].tsx`.
    let path = globset::escape(&subject.file);
    Some(Keep { path, symbol: subject.symbol.clone(), reason: reason.to_owned(), until })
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

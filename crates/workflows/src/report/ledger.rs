//! The history of the reports: a line for each, which says what came, went and moved.

use std::collections::BTreeMap;

use arrears_model::{Counts, TrendPoint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names;
use crate::runs::document::{self, Unreadable};
use crate::{Error, Result};

pub const FILE: &str = ".arrears/report-history.jsonl";

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub schema: String,
    /// As YYYY-MM-DD.
    pub date: String,
    pub file: String,
    pub counts: Counts,
    /// What was new, or came back.
    pub opened: Vec<Record>,
    /// Fingerprints.
    pub resolved: Vec<String>,
    /// The new path of each item whose file was renamed, by its fingerprint.
    pub moved: BTreeMap<String, String>,
    /// With the first report, the earlier commits that were scanned for its trend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<TrendPoint>,
}

impl Entry {
    pub const SCHEMA: &str = "arrears.report-history/1";
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    pub fingerprint: String,
    pub kind: String,
    pub path: String,
    /// What tells it from the others of its kind in its file.
    pub key: String,
    pub evidence: String,
}

/// An item that some report had.
pub(crate) struct Known {
    pub record: Record,
    pub first_seen: String,
    pub is_open: bool,
}

pub(crate) struct Ledger {
    /// As they were written, damaged ones included.
    lines: Vec<String>,
    /// Oldest first.
    entries: Vec<Entry>,
    pub warnings: Vec<String>,
}

impl Ledger {
    /// Without the entry for the day of the page `replaced`, so that a report which is made again is not compared with itself.
    pub fn read(bytes: Vec<u8>, replaced: &str) -> Result<Self> {
        let (replaced, _) = names::split(replaced);
        let text = crate::ledger::decode(bytes)
            .ok_or_else(|| Error::new(format!("{FILE} holds binary data."), "Restore it from git."))?;
        let mut ledger = Self { lines: Vec::new(), entries: Vec::new(), warnings: Vec::new() };
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            match document::parse::<Entry>(line.as_bytes(), Entry::SCHEMA) {
                Ok(entry) if names::split(&entry.file).0 == replaced => continue,
                Ok(entry) => ledger.entries.push(entry),
                Err(why @ Unreadable::Newer(_)) => return Err(why.needs_upgrade(FILE)),
                Err(_) => ledger.warnings.push(format!("history of reports: line {number} of `{FILE}` is damaged. It is ignored and left in place.")),
            }
            ledger.lines.push(line.to_owned());
        }
        // Branches that were merged can have left them in any order.
        ledger.entries.sort_by(|a, b| a.date.cmp(&b.date));
        Ok(ledger)
    }

    /// By fingerprint.
    pub fn items(&self) -> BTreeMap<String, Known> {
        let mut items = BTreeMap::<_, Known>::new();
        for entry in &self.entries {
            for record in &entry.opened {
                let first_seen =
                    items.remove(&record.fingerprint).map_or(entry.date.clone(), |it| it.first_seen);
                items.insert(
                    record.fingerprint.clone(),
                    Known { record: record.clone(), first_seen, is_open: true },
                );
            }
            for (fingerprint, path) in &entry.moved {
                items.get_mut(fingerprint).into_iter().for_each(|it| it.record.path.clone_from(path));
            }
            for fingerprint in &entry.resolved {
                items.get_mut(fingerprint).into_iter().for_each(|it| it.is_open = false);
            }
        }
        items
    }

    pub fn newest_report(&self) -> Option<&str> {
        self.entries.last().map(|it| it.file.as_str())
    }

    pub fn trend(&self) -> impl Iterator<Item = TrendPoint> {
        let reports = self.entries.iter().map(|it| TrendPoint {
            date: it.date.clone(),
            counts: it.counts,
            commit: None,
        });
        self.entries.iter().take(1).flat_map(|it| it.samples.clone()).chain(reports)
    }

    /// Whether another version of the file still has each of its lines.
    pub fn is_kept_in(&self, other: &Self) -> bool {
        self.lines.iter().all(|line| other.lines.contains(line))
    }

    /// The file, with one more entry.
    pub fn with(&self, entry: &Entry) -> Vec<u8> {
        let line = serde_json::to_string(entry).expect("an entry has only string keys");
        self.lines.iter().chain([&line]).flat_map(|it| it.bytes().chain([b'\n'])).collect()
    }
}

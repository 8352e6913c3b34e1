//! `discoveries.ndjson`, which the tasks of a run share with each other and with any other program.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use arrears_vfs::Encoding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files;

pub const FILE: &str = "discoveries.ndjson";

/// A line of `discoveries.ndjson`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Discovery {
    #[serde(default)]
    pub ts: String,
    /// The ID of a task, or any other name.
    #[serde(default)]
    pub worker: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub data: Value,
}

impl Discovery {
    /// Two with the same key are duplicates. `None` if it lacks a part of it.
    fn key(&self) -> Option<String> {
        let fields: &[&str] = match self.kind.as_str() {
            "code_pattern" | "alternative" => &["name"],
            "integration_point" => &["file"],
            "convention" | "tech_stack" => &[],
            "blocker" => &["issue"],
            "exploration_finding" => &["file", "line"],
            "dimension_score" => &["dimension"],
            "risk_item" => &["description"],
            "decision_candidate" => &["area"],
            _ => return None,
        };
        let values = fields.iter().map(|it| super::state::text_of(self.data.get(it)?));
        Some(format!("{} {:?}", self.kind, values.collect::<Option<Vec<_>>>()?))
    }

    pub(super) fn text(&self, field: &str) -> Option<String> {
        super::state::text_of(self.data.get(field)?)
    }
}

/// It is nowhere if the run is not being saved.
pub struct Board(pub Option<PathBuf>);

/// Without malformed lines and duplicates.
fn parse(text: &str, keys: &mut BTreeSet<String>) -> Vec<Discovery> {
    // A tool that appends may write a byte-order mark each time.
    let lines = text.split(['\n', '\r']).map(|it| it.trim_start_matches('\u{feff}'));
    let all = lines.filter_map(|it| serde_json::from_str::<Discovery>(it).ok());
    all.filter(|it| it.key().is_some_and(|key| keys.insert(key))).collect()
}

impl Board {
    /// The file, locked, and what it holds.
    fn open(&self) -> io::Result<Option<(File, String, Encoding)>> {
        let Some(path) = &self.0 else { return Ok(None) };
        let (mut file, mut bytes) = (files::open_to_append(path)?, Vec::new());
        // Where there are no locks, a reader still drops the duplicates.
        let _ = file.lock();
        file.read_to_end(&mut bytes)?;
        let (text, encoding) =
            Encoding::decode(bytes).ok_or_else(|| io::Error::other("it holds binary data"))?;
        Ok(Some((file, text, encoding)))
    }

    pub fn read(&self) -> io::Result<Vec<Discovery>> {
        Ok(self.open()?.map(|(_, text, _)| parse(&text, &mut BTreeSet::new())).unwrap_or_default())
    }

    /// Appends those that are new, in the encoding that the file has.
    pub fn post(&self, discoveries: &[Discovery]) -> io::Result<()> {
        let Some((mut file, text, encoding)) = self.open()? else { return Ok(()) };
        let mut keys = BTreeSet::new();
        parse(&text, &mut keys);
        let mut added = String::from(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
        for discovery in discoveries.iter().filter(|it| it.key().is_some_and(|key| keys.insert(key))) {
            added += &(serde_json::to_string(discovery)? + "\n");
        }
        // One write, so that a reader never sees half a line.
        file.write_all(&encoding.encode(&added)[encoding.encode("").len()..])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn point(worker: usize, file: &str) -> Discovery {
        Discovery {
            ts: String::new(),
            worker: worker.to_string(),
            kind: "integration_point".into(),
            data: json!({"file": file}),
        }
    }

    #[test]
    fn writers_at_once_lose_nothing_and_repeat_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE);
        std::thread::scope(|scope| {
            for worker in 0..8 {
                let board = Board(Some(path.clone()));
                scope.spawn(move || {
                    for at in 0..20 {
                        board
                            .post(&[
                                point(worker, &format!("shared {at}")),
                                point(worker, &format!("own {worker} {at}")),
                            ])
                            .unwrap();
                    }
                });
            }
        });
        let lines = std::fs::read_to_string(&path).unwrap().lines().count();
        assert_eq!((lines, Board(Some(path)).read().unwrap().len()), (180, 180));
    }

    #[test]
    fn a_torn_line_in_another_encoding_spoils_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE);
        let text =
            format!("\u{feff}{}\r\n{{\"type\":\"blocker\",\"data\":{{}}}}\r\n{{\"ts", json!(point(1, "a")));
        std::fs::write(&path, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
        let board = Board(Some(path));
        board.post(&[point(2, "a"), point(2, "é")]).unwrap();
        assert_eq!(board.read().unwrap(), [point(1, "a"), point(2, "é")]);
    }
}

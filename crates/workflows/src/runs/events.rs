//! The append-only log of a run, and what can be learned from it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const FILE: &str = "events.jsonl";

/// One line of `events.jsonl`. The `schema` in the run's `invocation.json` covers its format.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    #[schemars(with = "String")]
    pub(super) time: Timestamp,
    #[serde(flatten)]
    pub(super) kind: EventKind,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum EventKind {
    StageStarted {
        stage: String,
    },
    ArtifactWritten {
        artifact: String,
    },
    StageFinished {
        stage: String,
    },
    StageFailed {
        stage: String,
        cause: String,
    },
    RunPaused {
        gate: String,
    },
    RunFinished,
    /// Later versions may add events.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

#[derive(Debug, Default)]
pub(super) struct History {
    pub finished_stages: Vec<String>,
    /// Why the latest stage failed, if it did.
    pub failure: Option<String>,
    pub is_paused: bool,
    pub finished: bool,
    /// Counted from 1.
    pub damaged_lines: Vec<usize>,
    /// The last line has no end, as after a kill or a full disk.
    pub torn: bool,
}

impl History {
    pub fn replay(log: &[u8]) -> Self {
        let mut history = Self { torn: log.last().is_some_and(|&last| last != b'\n'), ..Self::default() };
        for (index, line) in log.split(|&byte| byte == b'\n').enumerate() {
            match serde_json::from_slice::<Event>(line) {
                Ok(event) => history.apply(event.kind),
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) => history.damaged_lines.push(index + 1),
            }
        }
        history
    }

    pub fn apply(&mut self, event: EventKind) {
        match event {
            EventKind::StageStarted { stage } => {
                // Stages build on each other, so doing one again voids the later ones too.
                if let Some(at) = self.finished_stages.iter().position(|finished| *finished == stage) {
                    self.finished_stages.truncate(at);
                }
                self.failure = None;
                self.is_paused = false;
                self.finished = false;
            }
            EventKind::StageFinished { stage } => self.finished_stages.push(stage),
            EventKind::StageFailed { cause, .. } => self.failure = Some(cause),
            EventKind::RunPaused { .. } => self.is_paused = true,
            EventKind::RunFinished => self.finished = true,
            EventKind::ArtifactWritten { .. } | EventKind::Unknown => {}
        }
    }

    pub fn has_finished(&self, stage: &str) -> bool {
        self.finished_stages.iter().any(|finished| finished == stage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(event: &str, stage: &str) -> String {
        format!("{{\"time\":\"2030-01-01T00:00:00Z\",\"event\":\"{event}\",\"stage\":\"{stage}\"}}\n")
    }

    #[test]
    fn damage_is_numbered_and_the_rest_still_counts() {
        let log = [&line("stage_finished", "a"), "<<<<\n", "\n", &line("from_the_future", "b"), "{\"ti"];
        let history = History::replay(log.concat().as_bytes());
        assert_eq!(history.finished_stages, ["a"]);
        assert_eq!(history.damaged_lines, [2, 5]);
        assert!(history.torn);
    }

    #[test]
    fn starting_a_stage_again_voids_what_followed_it() {
        let finished = ["a", "b", "c"].map(|stage| line("stage_finished", stage)).concat();
        let log = finished + &line("run_finished", "") + &line("stage_started", "b");
        let history = History::replay(log.as_bytes());
        assert_eq!(history.finished_stages, ["a"]);
        assert!(!history.finished);
    }
}

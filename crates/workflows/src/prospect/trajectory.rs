//! `.arrears/trajectory.jsonl`: a line for each point that a run reviewed.

use arrears_analysis::prospect::Ground;
use arrears_model::{Disposition, Friction, FrictionMetrics, FrictionPrint, Prospect, TrajectoryEntry};

use crate::ledger::{self, Line};
use crate::runs::Store;
use crate::{Context, Result};

pub const FILE: &str = ".arrears/trajectory.jsonl";

pub(super) struct Log<'a> {
    pub context: &'a Context<'a>,
    pub run_id: &'a str,
    pub timestamp: String,
}

impl Log<'_> {
    /// The lines of other runs.
    fn others(&self) -> Result<Vec<Line<TrajectoryEntry>>> {
        let is_own = |it: &TrajectoryEntry| it.run_id == self.run_id && it.timestamp == self.timestamp;
        let mut lines = ledger::read(self.context, FILE, TrajectoryEntry::SCHEMA)?;
        lines.retain(|it| !it.record.as_ref().is_some_and(is_own));
        Ok(lines)
    }

    /// Oldest first.
    pub fn earlier(&self) -> Result<Vec<TrajectoryEntry>> {
        let lines = self.others()?;
        ledger::report_damage(self.context, FILE, &lines);
        let mut all = Vec::from_iter(lines.into_iter().filter_map(|it| it.record));
        // Branches that were merged can have left them in any order.
        all.sort_by(|a, b| a.timestamp.cmp(&b.timestamp));
        Ok(all)
    }

    /// Replaces what this run has recorded so far. A checkout that cannot be written still gets its result.
    pub fn record(&self, ground: &Ground, prospect: &Prospect, pruned: &[Friction], designed: &[String]) {
        let line = |friction: &Friction| {
            let own = prospect.candidates.iter().find(|it| it.frictions.contains(&friction.id));
            let disposition = match own {
                None => Disposition::PrunedByUser,
                Some(it) if designed.contains(&it.id) => Disposition::SelectedForDesign,
                Some(it) if it.track_only => Disposition::TrackOnly,
                Some(_) => Disposition::NotSelected,
            };
            let (alone, heat) = (ground.assess(&[friction]), friction.heat.as_ref());
            let observation = TrajectoryEntry {
                schema: TrajectoryEntry::SCHEMA.to_owned(),
                timestamp: self.timestamp.clone(),
                run_id: self.run_id.to_owned(),
                fingerprint: FrictionPrint {
                    files: friction.files.clone(),
                    friction_type: friction.kind,
                    root_cause_type: friction.root_cause.as_ref().map(|it| it.kind),
                },
                metrics: FrictionMetrics {
                    change_freq: heat.map(|it| it.frequency),
                    bug_fix_count: heat.map(|it| it.bug_fixes),
                    modification_friction: alone.modification_friction,
                    leverage: alone.leverage,
                },
                disposition,
            };
            serde_json::to_string(&observation).expect("an observation has only string keys")
        };
        let (root, own) =
            (&self.context.folders.root, Vec::from_iter(prospect.frictions.iter().chain(pruned).map(line)));
        if own.is_empty() {
            return;
        }
        let _lock = Store::of(root).lock("trajectory");
        let written = self.others().and_then(|others| {
            ledger::write(self.context, FILE, others.into_iter().map(|it| it.text).chain(own))
        });
        if let Err(error) = written {
            (self.context.warn)(&format!("The trajectory is not recorded. {}", error.cause));
        }
    }
}

//! `.arrears/trajectory.jsonl`: a line for each point that a run reviewed.

use arrears_analysis::prospect::Ground;
use arrears_model::{Disposition, Friction, FrictionMetrics, FrictionPrint, Observation, Prospect};

use crate::report::read_if_there;
use crate::runs::Store;
use crate::runs::document::{self, Unreadable};
use crate::{Context, Error, Result, files};

const FILE: &str = ".arrears/trajectory.jsonl";

pub(super) struct Log<'a> {
    pub context: &'a Context<'a>,
    pub run_id: &'a str,
    pub timestamp: String,
}

impl Log<'_> {
    /// The lines of other runs, as they were written, each with its number and what it says.
    fn others(&self) -> Result<Vec<(String, usize, Option<Observation>)>> {
        let text = read_if_there(&self.context.place.root, FILE).ok().and_then(arrears_facts::decode);
        let text = text.ok_or_else(|| {
            Error::new(format!("{FILE} cannot be read as text."), "Restore it from git, or remove it.")
        })?;
        let mut lines = Vec::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let observation = match document::parse::<Observation>(line.as_bytes(), Observation::SCHEMA) {
                Err(why @ Unreadable::Newer(_)) => {
                    return Err(Error::new(why.explain(FILE).cause, "Upgrade arrears."));
                }
                read => read.ok().or_else(|| serde_json::from_str(line).ok()),
            };
            if !observation
                .as_ref()
                .is_some_and(|it: &Observation| it.run_id == self.run_id && it.timestamp == self.timestamp)
            {
                lines.push((line.to_owned(), number, observation));
            }
        }
        Ok(lines)
    }

    /// Oldest first.
    pub fn earlier(&self) -> Result<Vec<Observation>> {
        let mut all = Vec::new();
        for (_, number, observation) in self.others()? {
            match observation {
                Some(observation) => all.push(observation),
                None => (self.context.warn)(&format!(
                    "Line {number} of {FILE} is damaged. It is ignored and left in place."
                )),
            }
        }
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
            let observation = Observation {
                schema: Observation::SCHEMA.to_owned(),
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
            (&self.context.place.root, Vec::from_iter(prospect.frictions.iter().chain(pruned).map(line)));
        if own.is_empty() {
            return;
        }
        let _lock = Store::of(root).lock("trajectory");
        let written = self.others().map_err(|it| it.cause).and_then(|others| {
            let text = String::from_iter(others.into_iter().map(|it| it.0).chain(own).map(|it| it + "\n"));
            files::write_inside(root, FILE, text.as_bytes())
                .map_err(|error| format!("Cannot write {FILE}: {error}."))
        });
        written
            .err()
            .into_iter()
            .for_each(|why| (self.context.warn)(&format!("The trajectory is not recorded. {why}")));
    }
}

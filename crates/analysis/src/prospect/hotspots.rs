//! Which declarations of a friction point take its changes.

use std::collections::BTreeSet;

use arrears_model::{FileId, Friction, Symptom, Touch};

use super::timeline::{Change, Timeline, fixes};
use super::{Archive, Ground, HistoryQuery};
use crate::archive::hot_functions;

pub(super) const MOST_REPLAYED: usize = 200;
const MOST_FUNCTIONS: usize = 5;
const MOST_TOLD: usize = 3;

impl Ground<'_> {
    pub fn evidence<'s>(&'s self, paths: &'s [String]) -> HistoryQuery<'s> {
        let Some(timeline) = &self.timeline else { return HistoryQuery::default() };
        HistoryQuery {
            commits: timeline
                .recent(&self.ids(paths))
                .iter()
                .take(MOST_REPLAYED)
                .map(|it| it.commit.id.as_str())
                .collect(),
            paths: paths.iter().flat_map(|it| timeline.history.names_of(it)).collect(),
        }
    }

    /// A point that is about some declarations of a file has only the commits that changed those. A cycle
    /// also has those that changed both of its sides.
    pub(super) fn narrow_heat(&self, friction: &mut Friction, archive: &dyn Archive) -> Option<()> {
        use Symptom::*;
        let is_partial = matches!(
            friction.symptom,
            Cycle | Forwarding | Patching | ReachingIn | RepeatedSequence | SharedState | StalledMigration
        );
        let (timeline, heart) = (self.timeline.as_ref().filter(|_| is_partial)?, self.heart_of(friction));
        let paths = super::commonest(
            heart.iter().map(|&it| self.structure.path(self.structure.items[it].file).to_owned()),
        );
        let touches = archive.touches(&self.evidence(&paths))?;
        let is_own = |it: &&Touch| {
            let path = timeline
                .history
                .renames
                .get(&it.path)
                .filter(|_| !paths.contains(&it.path))
                .unwrap_or(&it.path);
            self.structure.find(&format!("{path}::{}", it.name)).is_some_and(|it| heart.contains(&it))
        };
        let mut own = among(timeline, &self.ids(&paths), touches.iter().filter(is_own));
        if friction.symptom == Cycle {
            let joint = timeline.own(&self.structure, Cycle, &self.ids(&friction.files));
            own.retain(|it| joint.iter().all(|other| other.commit.id != it.commit.id));
            own.extend(joint);
        }
        friction.heat.as_mut()?.count(own.len(), fixes(&own));
        Some(())
    }

    /// Names the functions of an overloaded file that changed most, weighed by their complexity.
    pub(super) fn add_hot_functions(&self, friction: &mut Friction, archive: &dyn Archive) -> Option<()> {
        let (facts, timeline) =
            (self.structure.facts, self.timeline.as_ref().filter(|_| friction.symptom == Symptom::Overload)?);
        let files = self.ids(&friction.files);
        let commits = Vec::from_iter(timeline.recent(&files).iter().take(MOST_REPLAYED).map(|it| it.commit));
        let mut all =
            hot_functions(facts, *files.first()?, &commits, self.evidence(&friction.files).paths, archive)?;
        all.truncate(MOST_FUNCTIONS);
        let told = Vec::from_iter(all.iter().take(MOST_TOLD).map(ToString::to_string));
        friction
            .evidence
            .extend((!told.is_empty()).then(|| format!("The changes fall on {}.", told.join("; "))));
        friction.functions = all;
        Some(())
    }
}

fn among<'t>(
    timeline: &'t Timeline,
    files: &[FileId],
    touches: impl Iterator<Item = &'t Touch>,
) -> Vec<&'t Change<'t>> {
    let ids = BTreeSet::from_iter(touches.map(|it| &it.commit));
    timeline.recent(files).into_iter().filter(|it| ids.contains(&it.commit.id)).collect()
}

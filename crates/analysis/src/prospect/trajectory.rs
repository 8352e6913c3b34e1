//! How a friction point stands against earlier runs.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Disposition, Friction, Trajectory, TrajectoryEntry, Trend};

/// Fewer bug fixes than this, or than a quarter of them, come and go by chance.
const NOISE: usize = 2;

/// `earlier` is oldest first. `renames` gives the newest path of each file that had another.
pub fn trajectory(
    friction: &Friction,
    earlier: &[TrajectoryEntry],
    renames: &BTreeMap<String, String>,
) -> Trajectory {
    let now = BTreeSet::from_iter(&friction.files);
    let is_same = |it: &&TrajectoryEntry| {
        let then = BTreeSet::from_iter(
            it.fingerprint
                .files
                .iter()
                .map(|old| renames.get(old).filter(|_| !now.contains(old)).unwrap_or(old)),
        );
        it.fingerprint.friction_type == friction.kind
            && 2 * now.intersection(&then).count() > now.len().max(then.len())
    };
    let same = Vec::from_iter(earlier.iter().filter(is_same));
    let runs = 1 + BTreeSet::from_iter(same.iter().map(|it| (&it.timestamp, &it.run_id))).len();
    let Some(last) = same.last() else {
        return Trajectory { status: Trend::New, runs, was_track_only: false };
    };
    let status = match (&friction.heat, last.metrics.change_freq, last.metrics.bug_fix_count) {
        (Some(heat), Some(frequency), Some(fixes)) => {
            let matters = heat.bug_fixes.abs_diff(fixes) >= NOISE.max(fixes / 4);
            let by_fixes = heat.bug_fixes.cmp(if matters { &fixes } else { &heat.bug_fixes });
            match heat.frequency.cmp(&frequency).then(by_fixes) {
                std::cmp::Ordering::Greater => Trend::Accelerating,
                std::cmp::Ordering::Equal => Trend::Stable,
                std::cmp::Ordering::Less => Trend::Declining,
            }
        }
        _ => Trend::Stable,
    };
    Trajectory { status, runs, was_track_only: last.disposition == Disposition::TrackOnly }
}

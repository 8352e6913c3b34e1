//! Source 1: `defer:` markers that are due, or have no trigger.

use arrears_model::{DeferState, Factor, FollowUpKind};

use super::{Found, Harvest, Work, brief, postpone};
use crate::defers::defers;

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    let earlier = defers(work.before, work.today);
    for marker in defers(work.after, work.today) {
        let ceiling = brief(&marker.ceiling);
        let (title, evidence, finish_line, risk, cheapness) = match marker.state {
            DeferState::Due => (
                format!("Replace the shortcut that is due: {ceiling}"),
                format!(
                    "Its trigger is “{}”. {}",
                    marker.trigger.as_deref().unwrap_or_default(),
                    marker.evidence.join(" ")
                ),
                "The marker is gone, or is no longer due.",
                Factor::new(3, "its author's own limit is passed"),
                Factor::new(1, "it takes the work that was put off"),
            ),
            DeferState::NoTrigger => (
                format!("Give a trigger to the shortcut: {ceiling}"),
                "Nothing says when to come back to it.".to_owned(),
                "The marker has a trigger after a comma, or is gone.",
                Factor::new(1, "the shortcut was deliberate"),
                Factor::new(3, "it takes a few words"),
            ),
            DeferState::NeedsHuman | DeferState::Waiting => continue,
        };
        let (path, line, key) = (marker.path.as_str(), Some(marker.line), marker.ceiling.as_str());
        let found = Found {
            kind: FollowUpKind::Defer,
            path,
            line,
            key,
            title,
            evidence,
            finish_line: finish_line.to_owned(),
            risk,
            cheapness,
        };
        let follow_up = harvest.add(work, found);
        let was_so =
            earlier.iter().any(|it| it.path == path && it.ceiling == key && it.state == marker.state);
        if was_so && work.diff_of(path).is_none() {
            postpone(follow_up, "this change did not cause it, nor touch its file");
        }
    }
}

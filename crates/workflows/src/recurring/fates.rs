//! What became of the loop's pull requests.

use jiff::Timestamp;

use super::state::{Outcome, Pending, Target};
use crate::pulls::{Pull, source_in};

pub(super) fn head_of(branch: &str) -> String {
    format!("arrears/tech-debt/{branch}")
}

/// Brings a target up to date with what GitHub says, including a pull request that a run opened and did not
/// live to record. Doing it twice changes nothing.
pub(super) fn settle(target: &mut Target, pulls: &[Pull], now: Timestamp) {
    let newest = pulls.last().map(|it| it.number);
    for pull in pulls {
        let own = target.pending.clone().filter(|it| it.pr == pull.number);
        // With nothing recorded, older ones are history and no run of failures.
        let is_news =
            own.is_some() || target.last_pr.map_or(Some(pull.number) == newest, |last| pull.number > last);
        let source = source_in(&pull.body).or(own.as_ref().map(|it| it.sha.clone()));
        match pull.state.as_str() {
            "OPEN" => {
                let found = Pending {
                    pr: pull.number,
                    pr_url: pull.url.clone(),
                    created_at: pull.created_at.unwrap_or(now),
                    ..Pending::default()
                };
                target.outcome = if own.is_some() { target.outcome } else { Some(Outcome::PrCreated) };
                target.pending = Some(Pending { sha: source.unwrap_or_default(), ..own.unwrap_or(found) });
                continue;
            }
            _ if !is_news => continue,
            "MERGED" => target.accept(Outcome::Merged, source),
            _ => target.fail(
                Outcome::PrClosed,
                format!("Pull request #{} was closed without being merged.", pull.number),
            ),
        }
        target.last_pr = target.last_pr.max(Some(pull.number));
        target.pending.take_if(|it| it.pr == pull.number);
    }
}

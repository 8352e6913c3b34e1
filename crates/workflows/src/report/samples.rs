//! What reports on earlier commits would have said, for a first report's trend.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use arrears_analysis::sensors::DAY;
use arrears_analysis::triage::triage;
use arrears_git::Git;
use arrears_model::{Counts, Settings, Severity, Signal, TrendPoint, date_of};
use jiff::Timestamp;

use super::Config;
use super::scan::{Purpose, Scan};
use crate::{Context, Result};

/// No scan starts after this long.
const TIME: Duration = Duration::from_secs(20);
const WEEK: i64 = 7 * DAY;
/// Before the newest commit. The first say the most, in case time runs out.
const DAYS_BACK: [i64; 5] = [365, 182, 91, 273, 30];

#[derive(Default)]
pub(crate) struct Samples {
    /// Oldest first.
    pub points: Vec<TrendPoint>,
    /// The time a week ago, with the items then. `None` if the project is younger.
    pub last_week: Option<(i64, Vec<Signal>)>,
    pub warnings: Vec<String>,
}

impl Samples {
    /// `scan` is of `commit`, or of the working tree on it.
    pub fn take(
        context: &Context<'_>,
        scan: &Scan,
        commit: &str,
        settings: &Settings,
        config: &Config,
    ) -> Self {
        let newest = scan.history.as_ref().and_then(|it| it.end());
        let Some((git, newest)) = Git::at(&context.folders.root).zip(newest) else { return Self::default() };
        let sample = |time: i64| -> Result<_> {
            let Some(commit) = git.commit_at(commit, time)? else { return Ok(None) };
            let purpose = Purpose::Sample(Timestamp::from_second(time).unwrap_or_default());
            let then = Scan::new(
                context,
                &arrears_facts::commit(git, &commit)?,
                &commit,
                settings,
                config,
                purpose,
            )?;
            Ok(Some((commit, triage(&then.detection.signals, &then.detection.hotspots))))
        };
        let (start, last_week) = (Instant::now(), context.clock.now().as_second() - WEEK);
        let earlier = DAYS_BACK.map(|days| newest - days * DAY).into_iter().filter(|&it| it < last_week);
        let mut samples = Self::default();
        for time in [last_week].into_iter().chain(earlier) {
            let outcome = match start.elapsed() < TIME {
                true => sample(time).map_err(|it| it.cause),
                false => Err(format!("It may take {} seconds.", TIME.as_secs())),
            };
            match outcome {
                Ok(Some((commit, items))) => {
                    let [critical, high, watch] = [Severity::Critical, Severity::High, Severity::Watch]
                        .map(|own| items.iter().filter(|it| it.severity == own).count());
                    let counts = Counts { critical, high, watch, ..Counts::default() };
                    // Without a commit since then, it would only repeat today.
                    let point = TrendPoint { date: date_of(time), counts, commit: Some(commit) };
                    samples.points.extend((time < newest).then_some(point));
                    samples.last_week = samples.last_week.or((time == last_week).then_some((time, items)));
                }
                Ok(None) => {}
                Err(why) => {
                    samples
                        .warnings
                        .push(format!("trend: the sampling stopped before {}. {why}", date_of(time)));
                    break;
                }
            }
        }
        samples.points.sort_by(|a, b| a.date.cmp(&b.date));
        samples
    }
}

/// Whether each of today's signals is new, and how many of the earlier ones are gone.
pub(super) fn difference(earlier: &[Signal], today: &[Signal], scan: &Scan) -> (Vec<bool>, usize) {
    let mut left = BTreeMap::<_, usize>::new();
    earlier
        .iter()
        .for_each(|it| *left.entry((it.kind, scan.home(&it.path), it.key.as_str())).or_default() += 1);
    let mut is_new = Vec::new();
    for signal in today {
        let count = left.entry((signal.kind, &signal.path, &signal.key)).or_default();
        is_new.push(*count == 0);
        *count = count.saturating_sub(1);
    }
    (is_new, left.values().sum())
}

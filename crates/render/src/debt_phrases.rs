//! Words that every format of the weekly report shares.

use arrears_model::wording::{count, list, number};
use arrears_model::{Counts, HotFile, Item, Recurrence, Report, Severity, SignalKind};

pub(crate) fn sections(counts: &Counts) -> String {
    let [critical, high, watch] = [counts.critical, counts.high, counts.watch].map(number);
    format!("{critical} critical, {high} high-priority and {watch} to watch")
}

/// What happened in the report's period, as a sentence.
pub(crate) fn period(report: &Report) -> Option<String> {
    let (period, regressions) = (report.period.as_ref()?, report.counts.regressions);
    let parts = [
        period.commits.map(|it| count(it, "commit")),
        Some(count(period.opened.len() - regressions, "new item")),
        (regressions > 0).then(|| count(regressions, "regression")),
        Some(format!("{} resolved", number(period.closed))),
    ];
    Some(match &report.newest_commit {
        Some(newest) if period.commits == Some(0) && period.opened.len() + period.closed == 0 => {
            format!(
                "Nothing has changed since {}. Churn is counted back from the newest commit, of {newest}.",
                period.since
            )
        }
        _ => format!("Since {}: {}.", period.since, list(&Vec::from_iter(parts.into_iter().flatten()))),
    })
}

/// How much a hot file was worked on.
pub(crate) fn heat(file: &HotFile) -> String {
    let signals =
        if file.signals > 0 { format!(", and {}", count(file.signals, "signal")) } else { String::new() };
    format!(
        "{} with {} in {} days{signals}",
        count(file.commits, "commit"),
        count(file.bug_fixes, "fix"),
        file.days
    )
}

pub(crate) fn owner(file: &HotFile) -> String {
    match file.owners[..] {
        [] => format!("`{}`, who made {} of those commits", file.author, file.author_commits),
        _ => list(&Vec::from_iter(file.owners.iter().map(|it| format!("`{it}`")))),
    }
}

pub(crate) fn functions(file: &HotFile) -> String {
    list(&Vec::from_iter(file.functions.iter().map(ToString::to_string)))
}

/// The items of a file that are not shown, as a sentence.
pub(crate) fn more_here(rest: &[&Item]) -> String {
    let mut kinds = std::collections::BTreeMap::<_, usize>::new();
    rest.iter().for_each(|it| *kinds.entry(it.kind).or_default() += 1);
    let kinds = Vec::from_iter(kinds.iter().map(|(kind, total)| format!("{total} `{kind}`")));
    format!("And {} more in this file: {}.", number(rest.len()), list(&kinds))
}

pub(crate) fn recurrence(status: Recurrence) -> &'static str {
    match status {
        Recurrence::Regression => "Regression",
        Recurrence::New => "New",
        Recurrence::Recurring => "Recurring",
        Recurrence::Resolved => "Resolved",
    }
}

pub(crate) fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "Critical",
        Severity::High => "High-Priority",
        Severity::Watch => "Watch",
    }
}

pub(crate) fn item_location(item: &Item) -> String {
    if matches!(item.kind, SignalKind::Churn | SignalKind::StaleDoc) {
        item.path.clone()
    } else {
        format!("{}:{}", item.path, item.line)
    }
}

//! Wording that the human views share.

use arrears_model::wording::{count, number};
use arrears_model::{
    Activity, Burden, Claim, Collection, Counts, Difference, ExternalEvidence, Gap, Item, LastCaller, Method,
    Recurrence, ScopeType, Severity, SignalKind, Site, SiteKind, Trace, Trial,
};

/// `src/a.ts` for a whole file, `src/a.ts:3-9` for a part of one.
pub(crate) fn location(site: &Site) -> String {
    match site.kind {
        SiteKind::File => site.file.clone(),
        _ if site.end_line <= site.start_line => format!("{}:{}", site.file, site.start_line),
        _ => format!("{}:{}-{}", site.file, site.start_line, site.end_line),
    }
}

pub(crate) fn gap_location(gap: &Gap) -> String {
    gap.line.map_or_else(|| gap.file.clone(), |line| format!("{}:{line}", gap.file))
}

/// `2.5 files, 120 lines`, leaving out what is zero.
pub(crate) fn burden(burden: &Burden) -> String {
    let measure = |value: f64, noun: &str| match decimal(value).as_str() {
        "0" => None,
        "1" => Some(format!("1 {noun}")),
        text => Some(format!("{text} {noun}s")),
    };
    let parts = [
        measure(burden.files, "file"),
        (burden.dependencies > 0).then(|| count(burden.dependencies as usize, "dependency")),
        Some(count(burden.lines as usize, "line")),
        measure(burden.ci_minutes, "CI minute"),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// To one decimal place, without a trailing `.0`.
pub(crate) fn decimal(value: f64) -> String {
    let tenths = (value * 10.0).round() as usize;
    match tenths % 10 {
        0 => number(tenths / 10),
        last => format!("{}.{last}", number(tenths / 10)),
    }
}

/// What history says of a claim's last caller. `subject` is what to call the unused code.
pub(crate) fn last_caller(found: &LastCaller, subject: &str) -> String {
    let commit = found
        .commit
        .as_ref()
        .map(|it| format!("{} ({}): {}", it.id.get(..8).unwrap_or(&it.id), it.date, it.subject));
    match (found.trace, commit) {
        (Trace::Removed, commit) => {
            format!("The last caller of {subject} went in {}", commit.unwrap_or_default())
        }
        (Trace::Never, Some(commit)) => format!("{subject} never had a caller. It came in {commit}"),
        (Trace::Never, None) => format!("{subject} never had a caller. It is not committed yet."),
        (Trace::Uncommitted, _) => {
            format!("The last caller of {subject} went in a change that is not committed yet.")
        }
        (Trace::NameIsShared, _) => format!("The last caller of {subject} cannot be traced by its name."),
        (Trace::NotFound, _) => format!("History shows no caller of {subject}, as far as it was searched."),
    }
}

/// The one sentence that says most about a finding, beyond its title.
pub(crate) fn insight(claims: &[&Claim]) -> Option<String> {
    let first = claims.first()?;
    if first.locus != arrears_model::Locus::DeadCode {
        return Some(first.statement.clone());
    }
    let (claim, found) = claims.iter().find_map(|claim| Some((claim, claim.last_caller.as_ref()?)))?;
    Some(last_caller(found, &name_of(claim)))
}

pub(crate) fn name_of(claim: &Claim) -> String {
    let name = |site: &Site| {
        format!("`{}`", site.symbol.as_deref().unwrap_or(arrears_model::paths::file_name(&site.file)))
    };
    claim.sites.first().map(name).unwrap_or_default()
}

pub(crate) fn activity(activity: &Activity) -> String {
    let fixes = count(activity.bug_fixes, "bug fix");
    format!("{} by {}, {fixes}", count(activity.commits, "commit"), count(activity.authors, "author"))
}

pub(crate) fn difference(claim: &Claim, difference: &Difference) -> (String, String) {
    let file = claim.sites.get(difference.site).map_or("", |site| &site.file);
    let what = match (difference.first.as_str(), difference.other.as_str()) {
        ("", extra) => format!("adds `{extra}`"),
        (missing, "") => format!("lacks `{missing}`"),
        (first, other) => format!("has `{other}` for `{first}`"),
    };
    (format!("{file}:{}", difference.line), what)
}

/// What was reported on, as a noun phrase.
pub(crate) fn subject(collection: &Collection) -> String {
    let target = &collection.scope.target;
    let base: String = collection.scope.base.iter().flat_map(|commit| commit.chars()).take(8).collect();
    let scope = match collection.scope.kind {
        ScopeType::Project => "the whole project".to_owned(),
        ScopeType::File => format!("`{target}`"),
        ScopeType::Branch | ScopeType::PrDiff => format!("`{target}` since {base}"),
        ScopeType::WorkingTree if target == "." => format!("the changes since {base}"),
        ScopeType::WorkingTree => format!("the changes to `{target}` since {base}"),
    };
    match &collection.method.owner {
        Some(owner) => format!("{scope}, where owned by `{owner}`"),
        None => scope,
    }
}

pub(crate) fn lenses(method: &Method) -> String {
    method.lenses.iter().map(|lens| lens.as_str()).collect::<Vec<_>>().join(", ")
}

/// Why there is no finding to show.
pub(crate) fn no_findings(collection: &Collection) -> &'static str {
    match (collection.summary.source_files, collection.summary.leads) {
        (0, _) => {
            "No source file could be analysed. arrears reads TypeScript, JavaScript, Python, Rust, Go and Java."
        }
        (_, 0) if collection.scope.base.is_some() => "No findings: the change introduced no lead.",
        (_, 0) => "No findings: no rule has a lead here.",
        _ => "No findings: no lead passed every check.",
    }
}

/// `12 deletions, 9 runs: 10 proven, 1 refuted, 1 unproven`.
pub(crate) fn proof(trials: &[Trial]) -> String {
    let total = |part: fn(&Trial) -> usize| trials.iter().map(part).sum::<usize>();
    let [proven, refuted, unproven] =
        [total(|it| it.proven), total(|it| it.refuted), total(|it| it.unproven)];
    let (deletions, runs) =
        (count(proven + refuted + unproven, "deletion"), count(total(|it| it.runs), "run"));
    format!(
        "{deletions}, {runs}: {} proven, {} refuted, {} unproven",
        number(proven),
        number(refuted),
        number(unproven)
    )
}

pub(crate) fn external_evidence(method: &Method) -> Vec<String> {
    let ExternalEvidence { coverage, telemetry, consumers } = &method.external_evidence;
    let kinds = [("coverage", coverage), ("telemetry", telemetry), ("consumers", consumers)];
    kinds
        .into_iter()
        .filter(|(_, paths)| !paths.is_empty())
        .map(|(kind, paths)| format!("{kind}: {}", paths.join(", ")))
        .collect()
}

/// `3 critical, 5 high-priority and 120 to watch`.
pub(crate) fn debt(counts: &Counts) -> String {
    format!(
        "{} critical, {} high-priority and {} to watch",
        number(counts.critical),
        number(counts.high),
        number(counts.watch)
    )
}

pub(crate) fn debt_changes(counts: &Counts) -> String {
    format!(
        "{} new, {} and {} resolved",
        number(counts.new),
        count(counts.regressions, "regression"),
        number(counts.resolved)
    )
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

/// Enough of an ID to be unique in practice. Commands accept any unique prefix.
pub(crate) fn short_id(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burden_names_only_what_it_has() {
        let of = |files, dependencies, lines| burden(&Burden { files, dependencies, lines, ci_minutes: 0.0 });
        assert_eq!(of(2.54, 0, 1200), "2.5 files, 1,200 lines");
        assert_eq!(of(0.98, 0, 1), "1 file, 1 line");
        assert_eq!(of(0.01, 3, 1), "3 dependencies, 1 line");
    }
}

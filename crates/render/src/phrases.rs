//! Wording that the human views share.

use std::collections::BTreeSet;

use arrears_model::wording::list;
use arrears_model::wording::{count, number};
use arrears_model::{
    ActionKind, Activity, Burden, Claim, Collection, Difference, ExternalEvidence, Finding, Gap, LastCaller,
    Method, ScopeType, Site, SiteKind, Status, Tier, Trace, Trial, Upkeep,
};
use arrears_workflows::patch::{Mention, Patch};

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

/// What a finding takes away, and what it has cost to keep.
pub(crate) fn payoff(finding: &Finding, claims: &[&Claim]) -> String {
    let Burden { lines, dependencies, .. } = finding.burden;
    let (lines, packages) = (count(lines as usize, "line"), count(dependencies as usize, "package"));
    let gain = match finding.action.kind {
        ActionKind::RemoveDependency if dependencies > 0 => format!("removes {packages} from the install"),
        _ if dependencies > 0 => format!("{lines}, and {packages} from the install"),
        _ if finding.locus == arrears_model::Locus::DeadResource => size_of_resources(claims),
        ActionKind::DeleteFile | ActionKind::DeleteSymbol | ActionKind::RemoveDependency => lines,
        ActionKind::Merge => format!("{lines} repeated"),
        _ => format!("{lines} to edit"),
    };
    let Some(Upkeep { edits, fixes, .. }) = finding.upkeep else { return gain };
    let times = if edits == 1 { "once".to_owned() } else { count(edits, "time") };
    let fixes = if fixes > 0 { format!(" ({})", count(fixes, "bug fix")) } else { String::new() };
    match finding.action.kind {
        ActionKind::Merge => format!("{gain}, changed together {times}{fixes}"),
        _ if claims
            .iter()
            .filter(|it| it.upkeep.is_some())
            .all(|it| it.last_caller.as_ref().is_some_and(|it| it.trace == Trace::Removed)) =>
        {
            format!("{gain}, edited {times}{fixes} since its last caller went")
        }
        _ => format!("{gain}, edited {times}{fixes} with no caller"),
    }
}

/// A key goes from every locale, and an image has no lines.
fn size_of_resources(claims: &[&Claim]) -> String {
    let sites = || claims.iter().flat_map(|it| &it.sites);
    let files = count(BTreeSet::from_iter(sites().map(|it| &it.file)).len(), "file");
    let lines: u32 = sites().map(|it| it.end_line + 1 - it.start_line).sum();
    match sites().all(|it| it.kind == SiteKind::File && it.end_line <= 1) {
        true => files,
        false => format!("{} in {files}", count(lines as usize, "line")),
    }
}

/// What a view calls a claim's status, with its tier.
pub(crate) fn verdict(status: Status, tier: Option<Tier>) -> &'static str {
    match status {
        Status::Finding if tier == Some(Tier::C4) => "tested",
        Status::Finding => "checked",
        Status::NeedsMeasurement => "cannot tell",
        Status::Hint => "hint",
        Status::Retained => "staying",
        Status::Unvalidated => "not checked",
    }
}

/// What history says of a claim's last caller. `subject` is what to call the unused code.
pub(crate) fn last_caller(found: &LastCaller, subject: &str) -> String {
    let commit = found.commit.as_ref().map(ToString::to_string);
    match (found.trace, commit) {
        (Trace::Removed, commit) => {
            format!("The last caller of {subject} went in {}", commit.unwrap_or_default())
        }
        (Trace::Never, Some(commit)) => format!("{subject} has had no caller since it came in {commit}"),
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
    if let Some(fix) = first.copies.as_ref().and_then(|it| it.missed_fix.as_ref()) {
        return Some(match (&fix.missed[..], first.sites.len()) {
            ([0], 2) => format!("The first lacks the fix in {}", fix.commit),
            ([_], 2) => format!("The second lacks the fix in {}", fix.commit),
            _ => first.reason.clone(),
        });
    }
    // The title has said it.
    if first.action == ActionKind::DropExport && claims.len() > 1
        || first.locus == arrears_model::Locus::DeadResource
    {
        return None;
    }
    if first.locus != arrears_model::Locus::DeadCode {
        return Some(first.statement.clone());
    }
    let traced = claims.iter().filter_map(|claim| Some((claim, claim.last_caller.as_ref()?)));
    let known = traced.filter(|it| !matches!(it.1.trace, Trace::NameIsShared | Trace::NotFound));
    let (claim, found) = known.min_by_key(|it| it.0.upkeep.is_none())?;
    Some(last_caller(found, &name_of(claim)))
}

/// The commits behind a claim's upkeep, and what a missed fix changed.
pub(crate) fn history(claim: &Claim) -> Vec<String> {
    let fix = claim.copies.iter().flat_map(|it| &it.missed_fix);
    let lines = fix.flat_map(|it| [("removed", &it.removed), ("added", &it.added)]);
    let quoted = lines.flat_map(|(verb, lines)| {
        lines.iter().map(move |it| format!("The fix {verb} `{}`", it.replace('`', "'")))
    });
    quoted.chain(claim.upkeep.iter().flat_map(|it| &it.commits).map(|it| format!("Edited in {it}"))).collect()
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
            "No source file could be analysed. arrears reads TypeScript, JavaScript, Python, Rust, Go, Java, C#, Kotlin, Ruby and PHP."
        }
        (_, 0) if collection.scope.base.is_some() => "No findings: the change introduced nothing suspect.",
        (_, 0) => "No findings: nothing here looks like debt.",
        _ => "No findings: nothing passed every check.",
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

/// Enough of an ID to be unique in practice. Commands accept any unique prefix.
pub(crate) fn short_id(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}

/// What `--execute` and `--prove` did for a patch, a sentence each.
pub fn commands_run(patch: &Patch) -> Vec<String> {
    let listed = |commands: &[String]| list(&Vec::from_iter(commands.iter().map(|it| format!("`{it}`"))));
    let mut sentences =
        Vec::from_iter((!patch.executed.is_empty()).then(|| format!("Ran {}.", listed(&patch.executed))));
    let Some(proof) = &patch.proof else { return sentences };
    let outcome = match (&proof.passed[..], &proof.failing_before[..]) {
        ([], []) => {
            "Nothing was tested: no command is known. Set `commands` under `[prove]` in arrears.toml."
                .to_owned()
        }
        ([], _) => "Nothing was tested.".to_owned(),
        (passed, _) => format!("Passed with the patch: {}.", listed(passed)),
    };
    sentences.extend((!proof.passed.is_empty() || proof.dropped.is_empty()).then_some(outcome));
    sentences.extend(proof.failing_before.iter().map(|it| format!("Even without the patch, {}.", it.what)));
    sentences.extend(
        proof.dropped.iter().map(|it| format!("Dropped \"{}\": with it, {}.", it.title, it.failure.what)),
    );
    sentences
}

/// The mentions that no caution is about.
pub fn other_mentions(patch: &Patch) -> Vec<&Mention> {
    let is_told =
        |it: &Mention| patch.cautions.iter().any(|own| own.starts_with(&format!("{}:{} ", it.file, it.line)));
    patch.mentions.iter().filter(|it| !is_told(it)).collect()
}

/// The imports that are ruled out, under their headings.
pub fn crossings(collection: &Collection) -> Vec<(&'static str, &[arrears_model::Crossing])> {
    let all = [("Boundaries crossed", &collection.crossings[..]), ("New cycles", &collection.new_cycles)];
    all.into_iter().filter(|it| !it.1.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payoff_tells_dependencies_from_the_packages_that_they_bring() {
        let mut finding = crate::fixtures::collection().findings.remove(0);
        (finding.action.kind, finding.burden.dependencies) = (ActionKind::RemoveDependency, 18);
        assert_eq!(payoff(&finding, &[]), "removes 18 packages from the install");
    }
}

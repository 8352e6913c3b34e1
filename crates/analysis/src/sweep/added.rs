//! Source 5: markers, silenced tests and warnings, and findings that the change adds or exposes.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::wording::{count, list_some};
use arrears_model::{
    ActionKind, Caution, Claim, FactKind, Factor, Facts, FileFact, FileId, FollowUpKind, SignalKind, Site,
    paths,
};

use super::{Found, Harvest, Work, brief, effort, names, postpone, quoted, set_apart};

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    markers(work, harvest);
    dead_code(work, harvest);
    work.new_claims.iter().for_each(|it| shape(work, it, harvest));
}

fn markers_in(facts: &Facts, file: Option<FileId>) -> impl Iterator<Item = (SignalKind, &FileFact)> {
    facts.file_facts.iter().filter(move |it| Some(it.0) == file).filter_map(|(_, it)| match it.what {
        FactKind::Marker(kind) => Some((kind, it)),
        _ => None,
    })
}

fn markers(work: &Work, harvest: &mut Harvest) {
    // One that was taken out in one place and put in at another has only moved.
    let mut removed = Vec::new();
    for diff in work.diff {
        let old = markers_in(work.before, diff.old_path.as_ref().and_then(|it| work.before.file_id(it)));
        removed.extend(
            old.filter(|(_, it)| diff.hunks.iter().any(|hunk| hunk.old.contains(&it.line)))
                .map(|it| &it.1.text),
        );
    }
    for (file, diff) in work.touched().filter(|it| !work.papers.contains(&it.1.path.as_str())) {
        let (path, mut suppressions) = (diff.path.as_str(), Vec::new());
        for (signal, file_fact) in markers_in(work.after, Some(file)).filter(|it| diff.adds(it.1.line)) {
            if let Some(at) = removed.iter().position(|it| **it == file_fact.text) {
                removed.swap_remove(at);
                continue;
            }
            let quoted = quoted(&file_fact.text);
            let (kind, title, finish_line, risk, cheapness) = match signal {
                SignalKind::Defer => continue,
                SignalKind::Suppression => {
                    // In a test, it often is the assertion.
                    let is_debt = !work.after.file(file).is_test() && file_fact.context.is_empty();
                    suppressions.extend(is_debt.then_some(file_fact));
                    continue;
                }
                SignalKind::FocusedTest => (
                    FollowUpKind::FocusedTest,
                    format!("Take the focus off {quoted}"),
                    "No test in the file is focused.",
                    Factor::new(3, "it keeps other tests from running"),
                    Factor::new(3, "it takes one word"),
                ),
                SignalKind::SkippedTest => (
                    FollowUpKind::SkippedTest,
                    format!("Run the skipped test: {quoted}"),
                    "The test runs, or is deleted.",
                    Factor::new(3, "a test is switched off"),
                    Factor::new(2, "it is one test"),
                ),
                _ => (
                    FollowUpKind::Marker,
                    format!("Settle {quoted}"),
                    "The comment is gone, or is a `defer:` with a trigger.",
                    match signal {
                        SignalKind::TodoComment => Factor::new(2, "its author left it unfinished"),
                        _ => Factor::new(3, "its author says that it is wrong"),
                    },
                    Factor::new(2, "its size is not known"),
                ),
            };
            let alike = markers_in(work.after, Some(file))
                .filter(|it| it.1.text == file_fact.text && diff.adds(it.1.line));
            let evidence = match Vec::from_iter(alike.map(|it| it.1.line.to_string())) {
                lines if lines.len() > 1 => format!("The change adds it on lines {}.", list_some(lines, 10)),
                _ => "The change adds it.".to_owned(),
            };
            let found = Found {
                kind,
                path,
                line: Some(file_fact.line),
                key: &file_fact.text.replace('\n', " "),
                title,
                evidence,
                finish_line: finish_line.to_owned(),
                risk,
                cheapness,
            };
            let follow_up = harvest.add(work, found);
            if kind != FollowUpKind::FocusedTest && names_an_issue(&file_fact.text) {
                postpone(follow_up, "it points to an issue of its own");
            }
        }
        if let Some(first) = suppressions.first() {
            let found = Found {
                kind: FollowUpKind::Suppression,
                path,
                line: Some(first.line),
                key: "",
                title: format!(
                    "Fix or explain {}",
                    names(BTreeSet::from_iter(suppressions.iter().map(|it| brief(&it.text))))
                ),
                evidence: format!(
                    "The change adds {} with no reason.",
                    count(suppressions.len(), "suppression")
                ),
                finish_line: "Each is gone, or has its reason beside or above it.".to_owned(),
                risk: Factor::new(1, "a tool's warning is hidden"),
                cheapness: effort(suppressions.len(), "edit"),
            };
            harvest.add(work, found);
        }
    }
}

/// A number or a ticket counts after a word that leads up to one: `#333` may as well be a colour.
fn names_an_issue(text: &str) -> bool {
    const LEADS: &[&str] = &[
        "todo", "fixme", "hack", "xxx", "see", "issue", "bug", "ticket", "pr", "in", "until", "once",
        "after", "skip", "reason",
    ];
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let is_ticket = |word: &str| {
        word.split_once('-').is_some_and(|(key, number)| {
            key.len() > 1
                && key.chars().all(|it| it.is_ascii_uppercase())
                && is_number(number)
                && !["UTF", "SHA", "ISO", "RFC", "HTTP"].contains(&key)
        })
    };
    let words =
        text.split(|it: char| it.is_whitespace() || "()[],:='\"".contains(it)).filter(|it| !it.is_empty());
    let words = Vec::from_iter(words.map(|it| it.trim_end_matches('.')));
    let is_led = |at: usize| {
        text.contains(&format!("({})", words[at]))
            || LEADS
                .iter()
                .any(|it| words[at - 1].rsplit('.').next().is_some_and(|word| it.eq_ignore_ascii_case(word)))
    };
    let is_reference =
        |word: &str| is_ticket(word) || word.rsplit_once('#').is_some_and(|it| is_number(it.1));
    text.contains("/issues/")
        || text.contains("/pull/")
        || (1..words.len()).any(|at| is_reference(words[at]) && is_led(at))
}

fn name_of(site: &Site) -> &str {
    site.symbol.as_deref().unwrap_or(paths::file_name(&site.file))
}

fn dead_code(work: &Work, harvest: &mut Harvest) {
    let mut files = BTreeMap::<_, Vec<&Claim>>::new();
    let dead = work
        .new_claims
        .iter()
        .filter(|it| it.lens.is_about_use() && it.is_removal() && it.action != ActionKind::DropExport);
    // What was put off stays apart, so that a patch for the rest does not take it along.
    for (claim, site) in dead.map(|it| (it, &it.sites[0])) {
        let is_put_off = (work.is_put_off)(FollowUpKind::DeadCode, &site.file, name_of(site));
        files.entry((site.file.as_str(), is_put_off)).or_default().push(claim);
    }
    for ((path, _), mut claims) in files {
        claims.sort_by_key(|it| it.sites[0].start_line);
        let is_new = |claim: &&Claim| {
            work.diff_of(path)
                .is_some_and(|it| it.adds(claim.sites[0].start_line) && it.adds(claim.sites[0].end_line))
        };
        let (verb, cause, risk) = match claims.iter().any(is_new) {
            true => (
                "Use or delete",
                "The change adds it.",
                Factor::new(2, "new code that nothing uses may have been meant to be wired in"),
            ),
            false => (
                "Delete",
                "It was not so before the change.",
                Factor::new(1, "dead code does no harm when it runs"),
            ),
        };
        let own = Vec::from_iter(claims.iter().map(|it| name_of(&it.sites[0])));
        let tests = claims.iter().flat_map(|it| it.sites.iter().chain(&it.related));
        let tests =
            tests.filter(|it| it.file != path && work.after.file_at(&it.file).is_some_and(|it| it.is_test()));
        let tests = BTreeSet::from_iter(tests.map(|it| &it.file));
        let along = if tests.is_empty() {
            String::new()
        } else {
            format!(" Its tests in {} would go with it.", names(tests))
        };
        let found = Found {
            kind: FollowUpKind::DeadCode,
            path,
            line: Some(claims[0].sites[0].start_line),
            key: &own.join("\n"),
            title: format!("{verb} {}", names(&own)),
            evidence: format!("{} {cause}{along}", claims[0].statement),
            finish_line: format!("{} used, or gone.", if own.len() == 1 { "It is" } else { "Each is" }),
            risk,
            cheapness: Factor::new(3, "a patch does it"),
        };
        let follow_up = harvest.add(work, found);
        follow_up.blast_radius = Factor::new(1, "nothing in the product uses it");
        follow_up.claims = claims.iter().map(|it| it.id.clone()).collect();
        if let Some(site) =
            claims.iter().flat_map(|it| &it.sites).find(|it| work.uncommitted.contains(&it.file))
        {
            set_apart(
                follow_up,
                Caution::Destructive,
                format!("the patch deletes from {}, which has changes that are not committed", site.file),
            );
        }
    }
}

/// Constant flags and copies.
fn shape(work: &Work, claim: &Claim, harvest: &mut Harvest) {
    let is_changed =
        |site: &&Site| work.diff_of(&site.file).is_some_and(|it| it.changes(site.start_line, site.end_line));
    let changed = claim.sites.iter().rfind(is_changed);
    let Some(site) = changed.or(claim.sites.first()) else { return };
    let others =
        claim.sites.iter().filter(|it| *it != site).map(|it| format!("{}:{}", it.file, it.start_line));
    let (kind, title, evidence, finish_line, risk) = match claim.rule.as_str() {
        _ if claim.copies.is_some() && changed.is_some() => (
            FollowUpKind::Duplicate,
            format!(
                "Merge the code in `{}` with its {}",
                name_of(site),
                if claim.sites.len() > 2 { "copies" } else { "copy" }
            ),
            format!("{} See {}.", claim.statement, names(others)),
            "The code stands in one place, or `arrears keep` says why not.",
            Factor::new(2, "a later fix may reach only one copy"),
        ),
        "dead-branch" | "constant-parameter" => (
            FollowUpKind::ConstantFlag,
            format!("Vary or fold the constant flag in `{}`", name_of(site)),
            claim.statement.clone(),
            "The flag can vary, or is gone with the code that it rules out.",
            Factor::new(2, "code is there that can never run"),
        ),
        _ => return,
    };
    let (key, cheapness) = (format!("{} {}", claim.rule, name_of(site)), effort(claim.sites.len(), "edit"));
    let (path, line, finish_line) = (site.file.as_str(), Some(site.start_line), finish_line.to_owned());
    harvest.add(work, Found { kind, path, line, key: &key, title, evidence, finish_line, risk, cheapness });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_issue_is_told_from_a_colour_or_a_standard() {
        let named =
            ["TODO(#12): later", "TODO: SHOP-7 later", "FIXME wrong, see org/repo#3", "TODO later (#9)"];
        let not = ["FIXME wrong for HTTP-2 and color #333", "TODO: UTF-8"];
        assert_eq!((named.map(names_an_issue), not.map(names_an_issue)), ([true; 4], [false; 2]));
    }
}

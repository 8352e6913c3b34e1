//! A patch in words: its parts, and the messages of their commits.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Check, CheckResult, Claim, Facts, SiteKind, Trace, wording};

use super::result::{Item, Part};
use super::step::Step;
use crate::owners::Owners;

const WIDTH: usize = 72;
/// How many of the newest subjects show the project's style.
const SAMPLE: usize = 50;

pub(super) fn part(step: &Step, owners: &Owners) -> Part {
    let item = |claim: &Claim, is_leftover: bool| {
        let site = &claim.sites[0];
        // The lines of a leftover are those of a file that is half patched.
        let has_line = site.kind != SiteKind::File && !is_leftover;
        Item {
            claim: claim.id.clone(),
            statement: claim.statement.clone(),
            place: if has_line { format!("{}:{}", site.file, site.start_line) } else { site.file.clone() },
            lines: claim.burden.lines,
            applicability: claim.applicability(),
            is_leftover,
            last_caller: claim.last_caller.clone(),
        }
    };
    let owners = step.all_claims().flat_map(|it| &it.sites).flat_map(|it| owners.of(&it.file)).cloned();
    Part {
        title: step.title(),
        findings: step.findings.clone(),
        items: step
            .claims
            .iter()
            .map(|it| item(it, false))
            .chain(step.leftovers.iter().map(|it| item(it, true)))
            .collect(),
        owners: Vec::from_iter(BTreeSet::from_iter(owners)),
        commit: None,
        needed_by: Vec::new(),
    }
}

/// Each check that the claims passed, with what it most often said.
pub(super) fn checks<'c>(claims: impl Iterator<Item = &'c Claim>) -> Vec<Check> {
    let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for check in claims.flat_map(|it| &it.checks).filter(|it| it.result == CheckResult::Passed) {
        *counts.entry(&check.name).or_default().entry(&check.detail).or_default() += 1;
    }
    let commonest = counts.into_iter().filter_map(|(name, details)| {
        Some(Check::new(name, CheckResult::Passed, details.into_iter().max_by_key(|it| it.1)?.0))
    });
    commonest.collect()
}

/// As a Conventional Commit, if most of the project's are.
pub(super) fn subject(title: &str, facts: &Facts) -> String {
    let is_conventional = |subject: &str| {
        let kind =
            subject.split_once(": ").map_or("", |it| it.0).split(['(', '!']).next().unwrap_or_default();
        matches!(
            kind,
            "build" | "chore" | "ci" | "docs" | "feat" | "fix" | "perf" | "refactor" | "style" | "test"
        )
    };
    let recent = Vec::from_iter(facts.history.iter().flat_map(|it| &it.commits).take(SAMPLE));
    match recent.iter().filter(|it| is_conventional(&it.subject)).count() * 2 > recent.len() {
        true => format!("refactor: {}{}", title[..1].to_lowercase(), &title[1..]),
        false => title.to_owned(),
    }
}

/// Without its trailers.
pub(super) fn message(step: &Step, part: &Part, facts: &Facts) -> String {
    let list = |is_leftover| {
        let items = part.items.iter().filter(|it| it.is_leftover == is_leftover);
        Vec::from_iter(items.map(|it| fill(&sentences(it), "- "))).join("\n")
    };
    let names = Vec::from_iter(checks(step.all_claims()).into_iter().map(|it| it.name.replace('-', " ")));
    let cautions = BTreeSet::from_iter(step.all_claims().flat_map(|it| &it.cautions));
    let paragraphs = [
        subject(&part.title, facts).replace(char::is_control, " "),
        list(false),
        if step.leftovers.is_empty() { String::new() } else { format!("Once that is gone:\n{}", list(true)) },
        if names.is_empty() {
            String::new()
        } else {
            fill(&format!("Checks that found nothing against it: {}.", wording::list(&names)), "")
        },
    ];
    Vec::from_iter(
        paragraphs.into_iter().chain(cautions.into_iter().map(|it| fill(it, ""))).filter(|it| !it.is_empty()),
    )
    .join("\n\n")
}

fn sentences(item: &Item) -> String {
    let statement = item.placed(&item.place);
    match item.last_caller.as_ref().and_then(|it| it.commit.as_ref().filter(|_| it.trace == Trace::Removed)) {
        Some(commit) => format!("{statement} Its last use went in {} ({}).", commit.short_id(), commit.date),
        None => statement,
    }
}

/// Wrapped for the message of a commit, with its later lines indented as far as `lead`.
pub(crate) fn fill(text: &str, lead: &str) -> String {
    let indent = " ".repeat(lead.len());
    let options =
        textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    textwrap::fill(
        text,
        options
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}

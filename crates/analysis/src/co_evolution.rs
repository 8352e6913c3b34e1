//! What the history of some copies says about merging them: whether they have had to change together.

use std::collections::BTreeMap;

use arrears_model::{
    Check, CheckResult, Claim, DifferenceKind, History, Likeness, Lineage, MissedFix, Revision, Site,
    SiteKind, Status, Tier, Upkeep, wording,
};
use rustc_hash::FxHashMap;

use crate::Validation;
use crate::graded::Graded;
use crate::shape_checks::{DATA, DIFFERENCES, HISTORY, SAVING};
use crate::sites::lines_of;

const MOST_COPIES: usize = 12;
/// Copies that differ in more places did not drift apart by one fix.
const MOST_DRIFT: usize = 3;
/// Copies are too new to judge until their files have had this many commits, or this much time has passed.
const TELLING_COMMITS: usize = 3;
const TELLING_AGE: i64 = 90 * 24 * 60 * 60;
/// With this many shared edits, copies are worth merging whatever else speaks against it.
const HABIT: usize = 2;
const LINES_QUOTED: usize = 12;

impl Validation<'_> {
    /// `trace` gives the lineage of each site, if it can.
    pub fn weigh_copies(&mut self, trace: impl FnOnce(&[&Site]) -> Option<Vec<Lineage>>) {
        let facts = self.liveness.facts;
        let Some(history) = &facts.history else { return };
        let mut open =
            Vec::from_iter(self.graded.iter_mut().filter(|it| it.is_selected && is_open(history, &it.claim)));
        let sites = Vec::from_iter(open.iter().flat_map(|it| it.claim.sites.iter().take(MOST_COPIES)));
        let Some(lineages) = (!sites.is_empty()).then(|| trace(&sites)).flatten() else { return };
        let mut lineages = lineages.into_iter();
        for graded in &mut open {
            let copies =
                graded.claim.sites.iter().take(MOST_COPIES).zip(lineages.by_ref()).map(|(site, lineage)| {
                    let text =
                        facts.file_id(&site.file).and_then(|it| facts.code_of(it)).map_or("", |it| &it.text);
                    let lines = text.lines().take(site.end_line as usize).skip(site.start_line as usize - 1);
                    Copy { text: Vec::from_iter(lines).join("\n"), lineage }
                });
            let copies = Vec::from_iter(copies);
            weigh(history, graded, &copies);
        }
    }
}

struct Copy {
    text: String,
    lineage: Lineage,
}

impl Copy {
    fn was_there_before(&self, commit: u32) -> bool {
        self.lineage.since.is_some_and(|since| since > commit)
    }
}

/// Whether history could change the verdict. A fix to one copy can be the very difference that refuted the claim.
fn is_open(history: &History, claim: &Claim) -> bool {
    let Some(copies) = &claim.copies else { return false };
    let mut refuting = claim.checks.iter().filter(|it| it.result == CheckResult::Refuted);
    let has_drifted = || {
        (1..=MOST_DRIFT)
            .contains(&copies.differences.iter().filter(|it| it.kind != DifferenceKind::Name).count())
            && history.activity(claim.sites.iter().map(|it| it.file.as_str()), 0).bug_fixes > 0
    };
    match claim.status {
        Status::Finding | Status::Hint | Status::NeedsMeasurement => true,
        Status::Retained => {
            refuting.all(|it| [DIFFERENCES.name, SAVING.name].contains(&it.name.as_str())) && has_drifted()
        }
        Status::Unvalidated => false,
    }
}

fn weigh(history: &History, graded: &mut Graded, copies: &[Copy]) {
    let claim = &mut graded.claim;
    let missed =
        missed_fix(history, copies).filter(|it| claim.status != Status::Retained || explains(it, claim));
    if claim.status == Status::Retained && missed.is_none() {
        return;
    }
    let mut edited = BTreeMap::<u32, usize>::new();
    copies
        .iter()
        .flat_map(|it| &it.lineage.revisions)
        .for_each(|it| *edited.entry(it.commit).or_default() += 1);
    let together = edited.into_iter().filter(|it| it.1 > 1).map(|it| &history.commits[it.0 as usize]);
    claim.upkeep = Upkeep::of(together.filter(|it| !it.is_a_sweep()).map(Into::into));

    let (saw, is_worth_it) = match (&missed, &claim.upkeep) {
        (Some(fix), _) => {
            let [fixed, missed] = [fix.fixed, fix.missed].map(|it| lines_of(&claim.sites[it]));
            graded
                .steps
                .insert(0, format!("Check whether {missed} needs the fix in {}", fix.commit.short_id()));
            (format!("{missed} lacks a fix that {fixed} got in {}", fix.commit), true)
        }
        (None, Some(Upkeep { edits, commits, .. })) => {
            let times = wording::count(*edits, "commit");
            (format!("{times} had to change more than one of them, last {}", commits[0]), *edits >= HABIT)
        }
        (None, None) => {
            match calm_since(history, &claim.sites, copies) {
                Some(date) => claim.retain(
                    HISTORY.name,
                    format!(
                        "No commit since {date} has had to change both {} and a copy.",
                        lines_of(&claim.sites[0])
                    ),
                ),
                None => claim.record(Check::new(
                    HISTORY.name,
                    CheckResult::Passed,
                    "They are too new to have a history.",
                )),
            }
            return;
        }
    };
    claim.record(Check::new(HISTORY.name, CheckResult::Passed, &saw));
    claim.copies.iter_mut().for_each(|it| it.missed_fix.clone_from(&missed));
    let edit = claim.upkeep.as_ref().map(|it| it.commits[0].to_string());
    let is_data = missed.is_none()
        && claim.checks.iter().any(|it| it.name == DATA.name && it.result != CheckResult::Passed);
    let is_plain = claim.sites[0].kind == SiteKind::Symbol
        && claim.copies.as_ref().is_some_and(|it| it.likeness != Likeness::Near);
    if !is_worth_it && !is_plain && claim.status == Status::Finding {
        claim.record(Check::new(HISTORY.name, CheckResult::Flagged, &saw));
        let once = format!("They have had to change together only once, in {}", edit.unwrap_or_default());
        (claim.status, claim.tier, claim.reason) = (Status::Hint, None, once);
        claim.settled_by = graded.steps.first().map(|it| format!("{it}."));
    } else if is_worth_it && claim.safety_flags.is_empty() && !is_data {
        for check in claim.checks.iter_mut().filter(|it| it.result != CheckResult::Passed) {
            check.result = CheckResult::Passed;
            check.detail += " Their history outweighs that.";
        }
        (claim.status, claim.tier, claim.reason, claim.settled_by) =
            (Status::Finding, Some(Tier::C3), saw, None);
    }
}

/// The day since which all of them have been there, if that is long enough ago to tell.
fn calm_since(history: &History, sites: &[Site], copies: &[Copy]) -> Option<String> {
    let youngest = copies.iter().map(|it| it.lineage.since).min()??;
    let changes = sites.iter().filter_map(|it| history.changes.get(&it.file)).flatten();
    let later = rustc_hash::FxHashSet::from_iter(changes.filter(|&&it| it < youngest));
    let commit = &history.commits[youngest as usize];
    (later.len() >= TELLING_COMMITS || history.end()? - commit.time >= TELLING_AGE)
        .then(|| arrears_model::CommitSummary::from(commit).date)
}

/// The newest fix that one copy still has, and that another was there for and still lacks.
fn missed_fix(history: &History, copies: &[Copy]) -> Option<MissedFix> {
    let revisions =
        copies.iter().enumerate().flat_map(|(at, it)| it.lineage.revisions.iter().map(move |it| (at, it)));
    let commit = |it: &Revision| &history.commits[it.commit as usize];
    let fixes = revisions.filter(|it| commit(it.1).is_bug_fix() && !commit(it.1).is_a_sweep());
    let missed = fixes.filter_map(|(fixed, fix)| {
        let step = distance(&fix.before, &fix.after);
        let size = wording::code_words(&fix.before).count();
        let lacks = |copy: &Copy| {
            let apart = distance(&copy.text, &fix.before);
            copy.was_there_before(fix.commit)
                && copy.lineage.revisions.iter().all(|it| it.commit != fix.commit)
                && apart * 4 <= size
                && distance(&copy.text, &fix.after) == apart + step
        };
        let own = &copies[fixed].text;
        let is_kept = step > 0 && distance(own, &fix.after) < distance(own, &fix.before);
        Some((fix, fixed, copies.iter().position(|it| is_kept && lacks(it))?))
    });
    let (fix, fixed, missed) = missed.filter(|it| !is_a_rename(it.0)).min_by_key(|it| it.0.commit)?;
    let [removed, added] = [(&fix.before, &fix.after), (&fix.after, &fix.before)].map(|(one, other)| {
        let own = one.lines().map(str::trim).filter(|line| other.lines().all(|it| it.trim() != *line));
        own.filter(|it| !it.is_empty()).take(LINES_QUOTED).map(str::to_owned).collect()
    });
    Some(MissedFix { commit: commit(fix).into(), fixed, missed, removed, added })
}

/// It changed only the line that names the copy.
fn is_a_rename(revision: &Revision) -> bool {
    revision.before.lines().skip(1).eq(revision.after.lines().skip(1))
}

/// Whether the fix accounts for all that really differs between the copies.
fn explains(fix: &MissedFix, claim: &Claim) -> bool {
    let changed = Vec::from_iter(fix.removed.iter().chain(&fix.added).flat_map(|it| wording::code_words(it)));
    let differences = claim.copies.iter().flat_map(|it| &it.differences);
    let real = differences.filter(|it| !matches!(it.kind, DifferenceKind::Name | DifferenceKind::Value));
    let words = real.flat_map(|it| [&it.first, &it.other]).filter_map(|it| wording::code_words(it).next());
    words.into_iter().all(|it| changed.contains(&it))
}

/// How many words one text has and the other lacks, whatever their order.
fn distance(one: &str, other: &str) -> usize {
    let mut surplus = FxHashMap::<&str, isize>::default();
    for (text, sign) in [(one, 1), (other, -1)] {
        wording::code_words(text).for_each(|word| *surplus.entry(word).or_default() += sign);
    }
    surplus.values().map(|it| it.unsigned_abs()).sum()
}

//! What the history of some copies says about merging them: whether they have had to change together.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{
    Check, CheckResult, Claim, Difference, DifferenceKind, History, Lexeme, Likeness, Lineage, MissedFix,
    Revision, Site, SiteKind, Status, Tier, Upkeep, wording,
};

use crate::Validation;
use crate::graded::Graded;
use crate::missed_fix::{Fix, changed_lines};
use crate::shape_checks::{DATA, DELIBERATE, DIFFERENCES, HISTORY, SAVING};
use crate::sites::lines_of;

const MOST_COPIES: usize = 12;
/// Copies that differ in more places are too unlike to need the same fix.
const MOST_DRIFT: usize = 6;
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
            Vec::from_iter(self.graded.iter_mut().filter(|it| it.is_selected && is_open(&it.claim)));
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
fn is_open(claim: &Claim) -> bool {
    let Some(copies) = &claim.copies else { return false };
    let mut refuting = claim.checks.iter().filter(|it| it.result == CheckResult::Refuted);
    let real = copies.differences.iter().filter(|it| it.kind != DifferenceKind::Name).count();
    match claim.status {
        Status::Finding | Status::Hint | Status::NeedsMeasurement => true,
        Status::Retained => {
            refuting.all(|it| [DIFFERENCES.name, SAVING.name, DELIBERATE.name].contains(&it.name.as_str()))
                && (1..=MOST_DRIFT).contains(&real)
        }
        Status::Unvalidated => false,
    }
}

fn weigh(history: &History, graded: &mut Graded, copies: &[Copy]) {
    let missed = missed_fix(history, &graded.claim, copies);
    if graded.claim.status == Status::Retained && missed.is_none() {
        return;
    }
    let edits = shared_edits(history, copies).into_iter().map(|it| (&history.commits[it as usize]).into());
    graded.claim.upkeep = Upkeep::of(edits);
    match (missed, graded.claim.upkeep.clone()) {
        (Some(fix), _) => show_missed_fix(graded, fix),
        (None, Some(upkeep)) => weigh_shared_edits(graded, &upkeep),
        (None, None) => weigh_calm(history, &mut graded.claim, copies),
    }
}

fn show_missed_fix(graded: &mut Graded, fix: MissedFix) {
    let (claim, commit) = (&mut graded.claim, fix.commit.short_id());
    let missed = wording::list_some(fix.missed.iter().map(|&it| lines_of(&claim.sites[it])).collect(), 3);
    graded.steps.iter_mut().for_each(|it| *it += ", if they are meant to be alike");
    graded.steps.insert(0, format!("Check whether the fix in {commit} is needed at {missed}"));
    claim.statement += &format!(" One lacks the fix in {commit}.");
    let fixed = lines_of(&claim.sites[fix.fixed]);
    let saw = format!("A fix to {fixed} is not at {missed}. It came in {}", fix.commit);
    claim.record(Check::new(HISTORY.name, CheckResult::Passed, &saw));
    claim.copies.iter_mut().for_each(|it| it.missed_fix = Some(fix.clone()));
    confirm(claim, saw);
}

fn weigh_shared_edits(graded: &mut Graded, upkeep: &Upkeep) {
    let (claim, last) = (&mut graded.claim, &upkeep.commits[0]);
    let times = wording::count(upkeep.edits, "commit");
    let saw = format!("{times} had to repeat a change in another copy, last {last}");
    let is_data = claim.checks.iter().any(|it| it.name == DATA.name && it.result != CheckResult::Passed);
    let is_plain = claim.sites[0].kind == SiteKind::Symbol
        && claim.copies.as_ref().is_some_and(|it| it.likeness != Likeness::Near);
    let is_hint = upkeep.edits < HABIT && !is_plain && claim.status == Status::Finding;
    claim.record(Check::new(
        HISTORY.name,
        if is_hint { CheckResult::Flagged } else { CheckResult::Passed },
        &saw,
    ));
    if is_hint {
        let once = format!("They have had to change together only once, in {last}");
        (claim.status, claim.tier, claim.reason) = (Status::Hint, None, once);
        claim.settled_by = graded.steps.first().map(|it| format!("{it}."));
    } else if upkeep.edits >= HABIT && !is_data {
        confirm(claim, saw);
    }
}

/// For copies that no commit has changed together.
fn weigh_calm(history: &History, claim: &mut Claim, copies: &[Copy]) {
    let Some(date) = calm_since(history, &claim.sites, copies) else {
        return claim.record(Check::new(
            HISTORY.name,
            CheckResult::Passed,
            "They are too new to have a history.",
        ));
    };
    let first = lines_of(&claim.sites[0]);
    claim.retain(HISTORY.name, format!("No commit since {date} has had to change both {first} and a copy."));
}

/// Makes it a finding whatever the other checks saw, unless one of them raised a safety flag.
fn confirm(claim: &mut Claim, reason: String) {
    if !claim.safety_flags.is_empty() {
        return;
    }
    for check in claim.checks.iter_mut().filter(|it| it.result != CheckResult::Passed) {
        check.result = CheckResult::Passed;
        check.detail += " Their history outweighs that.";
    }
    (claim.status, claim.tier, claim.reason, claim.settled_by) =
        (Status::Finding, Some(Tier::C3), reason, None);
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

/// The newest fix that one copy still has, and that others were there for and still lack. Between copies that
/// really differ in more than such fixes, only a guard is likely to be needed in both.
fn missed_fix(history: &History, claim: &Claim, copies: &[Copy]) -> Option<MissedFix> {
    let revisions =
        copies.iter().enumerate().flat_map(|(at, it)| it.lineage.revisions.iter().map(move |it| (at, it)));
    let missed = Vec::from_iter(revisions.filter_map(|(fixed, revision)| {
        let is_a_function = claim.sites[fixed].kind == SiteKind::Symbol;
        let fix = Fix::new(&history.commits[revision.commit as usize], revision, is_a_function)
            .filter(|it| it.is_in(&copies[fixed].text))?;
        let lacks = |&at: &usize| {
            copies[at].was_there_before(revision.commit)
                && copies[at].lineage.revisions.iter().all(|it| it.commit != revision.commit)
                && fix.applies_to(&copies[at].text)
                && !fix.is_matched_by(&copies[at].text)
                // Whoever added to one of two neighbours had the other in view.
                && !(fix.adds_a_step() && claim.sites[at].file == claim.sites[fixed].file)
        };
        let others = Vec::from_iter((0..copies.len()).filter(lacks));
        (!others.is_empty()).then_some((revision, fixed, others, fix))
    }));
    let changed = Vec::from_iter(missed.iter().flat_map(|it| it.3.changed()));
    let is_explained = |it: &Difference| {
        matches!(it.kind, DifferenceKind::Name | DifferenceKind::Value)
            || [&it.first, &it.other]
                .into_iter()
                .flat_map(|it| Lexeme::all(it))
                .any(|it| changed.contains(&it))
    };
    let mut differences = claim.copies.iter().flat_map(|it| &it.differences);
    let is_all_drift = claim.status != Status::Retained || differences.all(is_explained);
    claim.copies.as_ref().filter(|it| it.likeness == Likeness::Near)?;
    let telling = missed.iter().filter(|it| is_all_drift || it.3.adds_a_guard());
    let (revision, fixed, missed, _) = telling.min_by_key(|it| it.0.commit)?;
    let [removed, added] = changed_lines(revision).map(|it| it.into_iter().take(LINES_QUOTED).collect());
    let commit = (&history.commits[revision.commit as usize]).into();
    Some(MissedFix { commit, fixed: *fixed, missed: missed.clone(), removed, added })
}

/// The commits that changed two copies, or made the change in one that an earlier commit had made in another.
fn shared_edits(history: &History, copies: &[Copy]) -> BTreeSet<u32> {
    let edits = copies.iter().enumerate().flat_map(|(copy, it)| {
        // A commit that was picked onto another branch is in the log twice.
        let mut seen = BTreeSet::new();
        let is_new =
            move |it: &&Revision| seen.insert((history.commits[it.commit as usize].time, it.after.clone()));
        it.lineage
            .revisions
            .iter()
            .filter(|it| it.is_an_edit(history))
            .filter(is_new)
            .map(move |it| (copy, it.commit, surplus(it)))
    });
    let edits = Vec::from_iter(edits);
    let repeats = |own: &&(usize, u32, Surplus)| {
        edits
            .iter()
            .any(|it| it.0 != own.0 && (it.1 == own.1 || (it.1 > own.1 && !it.2.is_empty() && it.2 == own.2)))
    };
    edits.iter().filter(repeats).map(|it| it.1).collect()
}

/// How many more of each lexeme there are after a revision.
type Surplus<'a> = BTreeMap<Lexeme<'a>, isize>;

fn surplus(revision: &Revision) -> Surplus<'_> {
    let mut surplus = Surplus::new();
    for (text, sign) in [(&revision.after, 1), (&revision.before, -1)] {
        Lexeme::all(text).into_iter().for_each(|it| *surplus.entry(it).or_default() += sign);
    }
    surplus.retain(|_, count| *count != 0);
    surplus
}

//! Goes back to what the user saw in a run. The working tree is analysed again with that run's options,
//! so that nothing is ever said or done on a stale verdict.

use std::collections::{BTreeMap, BTreeSet};

use arrears_analysis::{Request, Validation};
use arrears_facts::Past;
use arrears_git::Git;
use arrears_model::{
    Check, CheckResult, Claim, ClaimId, Collection, ExternalEvidence, Facts, Finding, Lens, Order, PROOF,
    ScopeType, Settings, Verdict, wording,
};
use arrears_vfs::Snapshot;

use super::history::Chronicle;
use super::repository::Repository;
use super::{Options, RESULT, SOURCES, Sources, VALIDATING, WORKFLOW, refutations, scope};
use crate::loader::{Loader, Wanted, drop_in_background};
use crate::lookup::{self, Target};
use crate::owners::Owners;
use crate::patterns::Resolved;
use crate::runs::{SavedRun, Store};
use crate::{Context, Result};

pub(crate) struct Review<'a> {
    pub snapshot: &'a Snapshot,
    pub facts: &'a Facts,
    /// Of the whole project.
    pub validation: Validation<'a>,
    pub findings: Vec<Finding>,
    pub run: Option<Recalled>,
    pub settings: &'a Settings,
    pub owners: &'a Owners,
    pub loader: &'a Loader<'a>,
    pub request: &'a Request<'a>,
    /// Of the files on disk and the settings.
    pub fingerprint: &'a str,
}

/// How a review differs from one of the working tree with the options of its run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terms<'a> {
    pub closed_world: bool,
    /// The commit to read instead.
    pub commit: Option<&'a str>,
    /// It reads the recent history only if none of that is missing.
    pub wants_whole_history: bool,
    /// The commit at which that ends, if it is not the one that is read.
    pub history_end: Option<&'a str>,
    /// It looks up the last callers of unused code.
    pub traces: bool,
    /// What an editor has in place of some files. It then looks only for what is unused, and reads no history.
    pub buffers: Option<&'a BTreeMap<String, String>>,
}

pub(crate) struct Recalled {
    pub id: String,
    pub sources: Sources,
    options: Options,
    fingerprint: String,
    collection: Collection,
    claims: BTreeSet<ClaimId>,
}

/// Follows the newest run that has the ID `wanted`, or else the newest that is not a commit hook's.
/// `closed_world` adds to it.
pub(crate) fn review<T>(
    context: &Context<'_>,
    wanted: Option<&str>,
    closed_world: bool,
    then: impl FnOnce(Review) -> Result<T>,
) -> Result<T> {
    review_as(context, run_to_follow(context, wanted)?, Terms { closed_world, ..Terms::default() }, then)
}

pub(crate) fn run_to_follow(context: &Context<'_>, wanted: Option<&str>) -> Result<Option<Recalled>> {
    Ok(match wanted.map(|id| recall(context, id)).transpose()?.flatten() {
        Some((run, _)) => Some(run),
        None => recalled(context).find(|it| !it.is_of_a_hook()),
    })
}

/// With the recent history, if none of it is missing. It follows a run only if that has the ID `wanted`.
pub(crate) fn review_with_history<T>(
    context: &Context<'_>,
    wanted: Option<&str>,
    history_end: Option<&str>,
    then: impl FnOnce(Review) -> Result<T>,
) -> Result<T> {
    let run = wanted.map(|id| recall(context, id)).transpose()?.flatten();
    review_as(
        context,
        run.map(|it| it.0),
        Terms { wants_whole_history: true, history_end, ..Terms::default() },
        then,
    )
}

pub(crate) fn review_as<T>(
    context: &Context<'_>,
    run: Option<Recalled>,
    Terms { closed_world, commit, wants_whole_history, history_end, traces, buffers }: Terms,
    then: impl FnOnce(Review) -> Result<T>,
) -> Result<T> {
    let repository = Repository::open(context)?;
    let at_commit = |commit| -> Result<Snapshot> {
        let git = scope::repository(context.folders, "A branch")?;
        Ok(arrears_facts::commit(git, commit)?.completed_from(&repository.snapshot))
    };
    let edited = buffers.map(|it| repository.snapshot.with_buffers(it));
    let other = commit.map(at_commit).transpose()?.or(edited);
    let (snapshot, head) = (other.as_ref().unwrap_or(&repository.snapshot), commit.unwrap_or("HEAD"));
    let settings =
        repository.settings_for(closed_world || run.as_ref().is_some_and(|it| it.options.closed_world));
    let external_evidence = run.as_ref().map(|it| it.options.external_evidence.clone()).unwrap_or_default();
    run.iter().filter_map(Recalled::reminder).for_each(|reminder| (context.tell)(&reminder));

    let loader = Loader::for_a_comparison(context);
    let wanted = Wanted {
        shapes: buffers.is_none(),
        bindings: true,
        file_facts: false,
        // A forecast is about code, unless its subject is a finding.
        resources: !wants_whole_history || run.is_some(),
        external_evidence: Some(&external_evidence),
    };
    let resolved = Resolved::new(context, &settings, snapshot, head, &loader.cache);
    let (root, settings) = (&context.folders.root, &resolved.settings);
    let chronicle = Chronicle::new(
        root,
        history_end.or(commit),
        run.as_ref().is_some_and(|it| it.options.history),
        snapshot,
        &loader.cache,
    );
    let reads_history =
        || buffers.is_none() && (!wants_whole_history || Past::whole(Git::at(root), head).is_ok());
    let history = |_: &_| Ok(reads_history().then(|| chronicle.history()).flatten());
    let (mut facts, _) = loader.facts_and_history(snapshot, settings, wanted, history)?;
    refutations::recall(context, snapshot, &mut facts);
    resolved.doubt_unmatched(&mut facts).iter().for_each(|it| (context.warn)(it));
    context.progress.begin("Checking the claims", None);
    let lenses =
        Vec::from_iter(Lens::ALL.iter().copied().filter(|it| buffers.is_none() || it.is_about_use()));
    let request = Request::new(&lenses, settings, context.clock.today());
    let mut validation = arrears_analysis::scout(&facts, &request).validate();
    if buffers.is_none() {
        chronicle.weigh_copies(&facts, &mut validation);
    }
    loader.save();
    let earlier = earlier_sources(context, &repository);
    // A later proof that could not decide leaves an earlier failure standing.
    let mut verdicts = failures_in(&earlier);
    for (id, verdict) in run.iter().flat_map(|it| it.verdicts(&repository)) {
        if !matches!(verdict, Verdict::Unproven(_)) || !verdicts.contains_key(&id) {
            verdicts.insert(id, verdict);
        }
    }
    validation.weigh_proof(&verdicts);
    run.iter()
        .filter(|it| it.collection.judge.is_some())
        .for_each(|it| validation.recall_opinions(&it.collection.claims));
    earlier.iter().for_each(|it| validation.recall_opinions(&it.spared));
    // What the user was told of its past still holds, if no file has changed.
    let seen =
        run.iter().filter(|it| it.fingerprint == repository.fingerprint).flat_map(|it| &it.collection.claims);
    let traced = BTreeMap::from_iter(seen.filter(|it| it.last_caller.is_some()).map(|it| (&it.id, it)));
    validation.annotate(|claim| {
        traced
            .get(&claim.id)
            .into_iter()
            .for_each(|it| (claim.last_caller, claim.upkeep) = (it.last_caller.clone(), it.upkeep.clone()))
    });
    let findings = validation.rank(&settings.weights, Order::Payoff);
    if traces {
        context.progress.begin("Reading history", None);
        chronicle.add_last_callers(&facts, &mut validation, &findings);
    }

    let result = then(Review {
        snapshot,
        facts: &facts,
        validation,
        findings,
        run,
        settings,
        owners: &repository.owners,
        loader: &loader,
        request: &request,
        fingerprint: &repository.fingerprint,
    });
    drop_in_background(facts);
    result
}

/// What other runs proved wrong or a judge spared, on the very same files.
fn earlier_sources(context: &Context<'_>, repository: &Repository) -> Vec<Sources> {
    let is_current =
        |run: &SavedRun| run.invocation::<Options>().is_ok_and(|it| it.fingerprint == repository.fingerprint);
    let runs = Store::of(&context.folders.root).runs().filter(is_current);
    runs.filter_map(|run| run.artifact::<Sources>(context, VALIDATING, SOURCES, Sources::SCHEMA).ok()?)
        .collect()
}

fn failures_in(sources: &[Sources]) -> BTreeMap<ClaimId, Verdict> {
    let verdict =
        |check: Check| Verdict::Refuted { detail: check.detail, output: check.output.unwrap_or_default() };
    sources.iter().flat_map(|it| it.refuted.clone()).map(|(id, check)| (id, verdict(check))).collect()
}

/// The claims that an ID stood for when the user saw it.
pub(crate) fn find(context: &Context<'_>, prefix: &str) -> Result<Target> {
    match recall(context, prefix)? {
        Some((_, target)) => Ok(target),
        None => review(context, None, false, |review| review.find(prefix)),
    }
}

fn recall(context: &Context<'_>, prefix: &str) -> Result<Option<(Recalled, Target)>> {
    let mut found = recalled(context).map(|run| Ok(run.find(prefix)?.map(|target| (run, target))));
    found.find_map(Result::transpose).transpose()
}

/// Newest first. Runs that cannot be read are passed over.
fn recalled<'a>(context: &'a Context<'a>) -> impl Iterator<Item = Recalled> {
    let recall = |run: SavedRun| {
        let invocation = run.invocation::<Options>().ok()?;
        let collection: Collection = run.artifact(context, VALIDATING, RESULT, Collection::SCHEMA).ok()??;
        Some(Recalled {
            id: run.id.to_string(),
            claims: collection.claims.iter().map(|it| it.id.clone()).collect(),
            collection,
            sources: run.artifact(context, VALIDATING, SOURCES, Sources::SCHEMA).ok()??,
            options: invocation.options,
            fingerprint: invocation.fingerprint,
        })
    };
    Store::of(&context.folders.root).runs().filter(|run| run.id.workflow == WORKFLOW).filter_map(recall)
}

impl Review<'_> {
    /// The claims are as they were in the run, if they are from there.
    pub fn find(&self, prefix: &str) -> Result<Target> {
        let fresh = || {
            lookup::find(&self.findings, &self.validation.doubts(), self.validation.claims(), prefix)
                .transpose()
        };
        let seen = self.run.as_ref().and_then(|run| run.find(prefix).transpose());
        seen.or_else(fresh).unwrap_or_else(|| Err(lookup::unknown(prefix)))
    }

    /// Whether the files on disk and the settings are still those that it read.
    pub fn is_current(&self, context: &Context<'_>) -> bool {
        Repository::open(context).is_ok_and(|it| it.fingerprint == self.fingerprint)
    }

    pub fn claim(&self, id: &ClaimId) -> Option<&Claim> {
        self.validation.claims().find(|claim| claim.id == *id)
    }

    /// Whether a claim lies within what the run was about. `lenses` take the place of its own, if there are any.
    pub fn covers(&self, claim: &Claim, lenses: &[Lens]) -> bool {
        let own = self.run.as_ref().map_or(Lens::ALL, |it| &it.options.lenses);
        (if lenses.is_empty() { own } else { lenses }).contains(&claim.lens)
            && self.run.as_ref().is_none_or(|run| !run.is_scoped() || run.has(claim))
    }
}

impl Recalled {
    fn find(&self, prefix: &str) -> Result<Option<Target>> {
        lookup::find(
            &self.collection.findings,
            &self.collection.doubts,
            self.collection.claims.iter(),
            prefix,
        )
    }

    /// Whether it would have reported the claim, had that held then.
    pub fn predates(&self, claim: &Claim) -> bool {
        self.options.lenses.contains(&claim.lens) && !self.has(claim)
    }

    fn has(&self, claim: &Claim) -> bool {
        self.claims.contains(&claim.id)
    }

    fn is_scoped(&self) -> bool {
        self.options.scope.kind != ScopeType::Project || self.options.owner.is_some() || self.options.tracked
    }

    /// It looked only at a commit in the making, which says nothing of what the user is working through.
    fn is_of_a_hook(&self) -> bool {
        let Options { scope, tracked, .. } = &self.options;
        *tracked && scope.kind == ScopeType::WorkingTree && scope.target == "."
    }

    /// For the options that leave findings out.
    pub fn limits(&self, keeps_lenses: bool) -> Option<String> {
        let Options { scope, lenses, owner, tracked, .. } = &self.options;
        let lenses =
            (keeps_lenses && lenses != Lens::ALL).then(|| lenses.iter().map(|it| format!("`--lens {it}`")));
        let limits = [
            (scope.target != ".").then(|| format!("`{}`", scope.target)),
            scope.base.as_ref().map(|it| format!("what is new since {it:.8}")),
            owner.as_ref().map(|it| format!("`--owner {it}`")),
            tracked.then(|| "`--tracked`".to_owned()),
        ];
        let limits = Vec::from_iter(limits.into_iter().flatten().chain(lenses.into_iter().flatten()));
        (!limits.is_empty()).then(|| {
            let limits = wording::list(&limits);
            format!(
                "Keeping to {limits}, as run {} did. For everything, run `arrears collect` first.",
                self.id
            )
        })
    }

    /// For the options that change a verdict.
    fn reminder(&self) -> Option<String> {
        let ExternalEvidence { coverage, telemetry, consumers } = &self.options.external_evidence;
        let given = [
            ("`--closed-world`", self.options.closed_world),
            ("`--coverage`", !coverage.is_empty()),
            ("`--telemetry`", !telemetry.is_empty()),
            ("`--consumers`", !consumers.is_empty()),
        ];
        let options = Vec::from_iter(given.into_iter().filter(|it| it.1).map(|it| it.0.to_owned()));
        (!options.is_empty()).then(|| format!("Using {}, as run {} did.", wording::list(&options), self.id))
    }

    /// A pass holds only for the files that passed. A failure stands until the next run.
    fn verdicts(&self, repository: &Repository) -> BTreeMap<ClaimId, Verdict> {
        let is_current = self.fingerprint == repository.fingerprint;
        let verdict = |claim: &Claim| {
            let check = claim.checks.iter().find(|check| check.name == PROOF)?.clone();
            match check.result {
                CheckResult::Refuted => {
                    Some(Verdict::Refuted { detail: check.detail, output: check.output.unwrap_or_default() })
                }
                CheckResult::Passed => is_current.then_some(Verdict::Proven(check.detail)),
                _ => is_current.then_some(Verdict::Unproven(check.detail)),
            }
        };
        self.collection.claims.iter().filter_map(|claim| Some((claim.id.clone(), verdict(claim)?))).collect()
    }
}

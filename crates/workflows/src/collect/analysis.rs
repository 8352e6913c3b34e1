//! The scouting and validating stages: from a repository to a [`Collection`].

use std::collections::BTreeSet;

use arrears_analysis::Request;
use arrears_model::{
    Claim, Collection, ExternalEvidence, Facts, FileTraits, Finding, Lead, Lens, Method, Status, Summary,
    Unanalysed, Weights,
};
use arrears_vfs::Snapshot;
use schemars::JsonSchema;
use serde::Serialize;

use super::comparison::{Baseline, forbidden};
use super::history::Chronicle;
use super::judged::Bench;
use super::repository::Repository;
use super::{
    Arguments, HYPOTHESES, LEADS, Options, Pages, RESULT, SCOUTING, SOURCES, Sources, VALIDATING, proof,
    refutations, scope,
};
use crate::loader::{Loader, Wanted, drop_in_background};
use crate::owners::is_same_owner;
use crate::patterns::Resolved;
use crate::runs::Run;
use crate::{Context, Error, Result};

/// What the rules suspect in the whole repository, before any check has run.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Leads {
    pub schema: &'static str,
    pub leads: Vec<Lead>,
}

impl Leads {
    pub const SCHEMA: &str = "arrears.leads/1";
}

pub(super) fn analyse(
    context: &Context<'_>,
    repository: &Repository,
    options: &Options,
    run: &mut Run<'_>,
    pages: &dyn Pages,
    arguments: &Arguments,
) -> Result<Collection> {
    if arguments.prove.is_some() && options.scope.head.is_some() {
        return Err(Error::new(
            "`--prove` tests the working tree, and this scope is another commit.",
            "Check it out, and run `arrears collect --base REF --prove`.",
        ));
    }
    let shown = arguments.shown;

    // Facts take less time to rebuild than to store, so a run that has scouted builds them too.
    let has_scouted = run.has_finished(SCOUTING);
    run.start_stage(if has_scouted { VALIDATING } else { SCOUTING });
    let loader =
        if options.scope.base.is_some() { Loader::for_a_comparison(context) } else { Loader::new(context) };
    let wanted = Wanted {
        shapes: options.lenses.iter().any(|lens| !lens.is_about_use()),
        resources: options.lenses.contains(&Lens::UnusedResources),
        bindings: arguments.prove.is_some() || options.scope.base.is_some(),
        file_facts: false,
        external_evidence: Some(&options.external_evidence),
    };
    let snapshot_at = |commit: &String| -> Result<Snapshot> {
        context.progress.begin("Listing files", None);
        Ok(arrears_facts::commit(scope::repository(context.folders, "A comparison")?, commit)?)
    };
    let head = options.scope.head.as_ref().map(snapshot_at).transpose()?;
    let snapshot = head.as_ref().unwrap_or(&repository.snapshot);
    let commit = options.scope.head.as_deref().unwrap_or("HEAD");
    let resolved = Resolved::new(
        context,
        &repository.settings_for(options.closed_world),
        snapshot,
        commit,
        &loader.cache,
    );
    let settings = &resolved.settings;
    let chronicle = Chronicle::new(
        &context.folders.root,
        options.scope.head.as_deref(),
        options.history,
        snapshot,
        &loader.cache,
    );
    let history =
        |_: &_| Ok((wanted.shapes || options.history || shown > 0).then(|| chronicle.history()).flatten());
    // The chronicle keeps its own account of what was lacking.
    let (mut facts, _) = loader.facts_and_history(snapshot, settings, wanted, history)?;
    let fresh_observations = facts.observations.seen.clone();
    refutations::recall(context, snapshot, &mut facts);
    resolved.doubt_unmatched(&mut facts).iter().for_each(|it| (context.warn)(it));
    context.progress.begin("Looking for suspects", None);
    let request = Request::new(&options.lenses, settings, context.clock.today());
    let scouting = arrears_analysis::scout(&facts, &request);
    if !has_scouted {
        let leads = Leads { schema: Leads::SCHEMA, leads: scouting.leads() };
        run.save_json(LEADS, &leads);
        run.save_text(HYPOTHESES, || pages.hypotheses(&leads.leads));
        run.finish_stage();
        run.start_stage(VALIDATING);
    }

    // Coverage matches only today's source.
    let earlier = ExternalEvidence {
        consumers: options.external_evidence.consumers.clone(),
        ..ExternalEvidence::default()
    };
    let facts_at = |commit| {
        let base = snapshot_at(commit)?.aligned_with(snapshot)?;
        loader.facts(&base, settings, Wanted { external_evidence: Some(&earlier), ..wanted })
    };
    let before = options.scope.base.as_ref().map(facts_at).transpose()?;
    let baseline = before.as_ref().map(|before| {
        Baseline::new(&arrears_analysis::scout(before, &request).validate().into_claims(), before, &facts)
    });
    let [crossings, new_cycles] = forbidden(&facts, before.as_ref(), &settings.boundary).map(|mut all| {
        all.retain(|it| scope::contains(&options.scope, &it.file));
        all
    });
    before.into_iter().for_each(drop_in_background);
    if options.scope.head.is_some() && options.scope.head == options.scope.base {
        (context.warn)(&format!(
            "`{}` has no commit that its base lacks, so it introduces nothing.",
            options.scope.target
        ));
    }

    context.progress.begin("Trying to refute them", None);
    let list_tracked = || -> Result<BTreeSet<_>> {
        Ok(scope::repository(context.folders, "`--tracked`")?.tracked_files()?.into_iter().collect())
    };
    let tracked = options.tracked.then(list_tracked).transpose()?;
    let select = |claim: &mut Claim| {
        tracked.as_ref().is_none_or(|it| claim.subjects().iter().all(|site| it.contains(&site.file)))
            && baseline.as_ref().is_none_or(|it| it.lacks(claim))
            && select(claim, repository, options)
    };
    let mut validation = scouting.validate_for_a_proof();
    // A comparison goes by the claims before history has weighed them, since that of its base is not read.
    validation.select(select);
    chronicle.weigh_copies(&facts, &mut validation);
    let prove =
        |permission| proof::prove(context, permission, &settings.prove, snapshot, &facts, &mut validation);
    let proof = arguments.prove.as_ref().map(prove).transpose()?;
    refutations::record(context, snapshot, &facts, &validation, &fresh_observations);
    validation.weigh_earlier_proofs();
    let mut findings = validation.rank(&settings.weights, options.order);
    let read_text = |path: &str| snapshot.read_text(path);
    let measured_findings = context.session(snapshot, &read_text).map(|session| {
        let bench = Bench { context, session: &session, snapshot, facts: &facts };
        bench.scout(&mut validation, options);
        bench.refute(&mut validation, &findings);
        validation.select(select);
        std::mem::replace(&mut findings, validation.rank(&settings.weights, options.order))
            .iter()
            .map(|it| it.lens)
            .collect()
    });
    context.progress.begin("Reading history", None);
    chronicle.weigh_unused(&facts, &mut validation, &findings, shown > 0);
    let findings = validation.rank(&settings.weights, options.order);
    chronicle.add_last_callers(&facts, &mut validation, &findings[..shown.min(findings.len())]);
    let doubts = validation.doubts();
    validation.hide_chains(&doubts);
    let claims = validation.into_claims();
    run.save_json(SOURCES, &Sources::of(&claims, snapshot));
    let mut gaps = std::mem::take(&mut facts.gaps);
    gaps.extend(chronicle.gap());
    loader.save();
    let collection = Collection {
        schema: Collection::SCHEMA.into(),
        scope: options.scope.clone(),
        summary: summarise(&facts, &findings, &claims),
        method: method(&facts, options, settings.weights),
        findings,
        claims,
        doubts,
        gaps,
        crossings,
        new_cycles,
        proof,
        judge: context.judge_usage(),
        measured_findings,
    };
    run.save_json(RESULT, &collection);
    run.finish_stage();

    drop_in_background(facts);
    Ok(collection)
}

/// Gives the claim its owners, and says whether it is to be reported.
fn select(claim: &mut Claim, repository: &Repository, options: &Options) -> bool {
    let subjects = claim.subjects();
    if !subjects.iter().any(|site| scope::contains(&options.scope, &site.file)) {
        return false;
    }
    let mut seen = BTreeSet::new();
    let owners = subjects.iter().flat_map(|site| repository.owners.of(&site.file));
    claim.owners = owners.filter(|&owner| seen.insert(owner)).cloned().collect();
    options.owner.as_ref().is_none_or(|wanted| claim.owners.iter().any(|owner| is_same_owner(owner, wanted)))
}

fn summarise(facts: &Facts, findings: &[Finding], claims: &[Claim]) -> Summary {
    let files = |mask, wanted| facts.files.iter().filter(|file| file.traits & mask == wanted).count();
    let with_status = |status| claims.iter().filter(|claim| claim.status == status).count();
    let entry_files: BTreeSet<_> = facts
        .entries
        .iter()
        .filter_map(|entry| facts.file_of(entry.node))
        .filter(|&file| facts.file(file).language.is_some())
        .collect();
    Summary {
        source_files: files(FileTraits::PARSED, FileTraits::PARSED),
        text_files: files(FileTraits::PARSED | FileTraits::SEARCHED, FileTraits::SEARCHED),
        symbols: facts.symbols.len(),
        entry_points: entry_files.len(),
        leads: claims.len(),
        retained: with_status(Status::Retained),
        needs_measurement: with_status(Status::NeedsMeasurement),
        hints: with_status(Status::Hint),
        unvalidated: with_status(Status::Unvalidated),
        confirmed: with_status(Status::Finding),
        findings: findings.len(),
        not_analysed: Unanalysed::in_project(facts),
    }
}

fn method(facts: &Facts, options: &Options, weights: Weights) -> Method {
    let languages: BTreeSet<_> = facts.files.iter().filter_map(|file| file.language).collect();
    Method {
        lenses: options.lenses.clone(),
        closed_world: options.closed_world,
        owner: options.owner.clone(),
        order: options.order,
        weights,
        languages: languages.into_iter().map(|language| facts.language(language).title.to_owned()).collect(),
        frameworks: facts.frameworks.clone(),
        external_evidence: options.external_evidence.clone(),
    }
}

//! `--prove`: tests the deletions in a scratch copy, with the project's own commands.

mod trial;

use std::collections::BTreeMap;

use arrears_analysis::{Chain, Validation};
use arrears_fix::Editor;
use arrears_model::{
    ActionKind, Claim, ClaimId, Facts, Locus, Prove, SiteKind, Trial, TrialOutcome, Verdict, paths, wording,
};
use arrears_vfs::Snapshot;

use crate::bench::{Bench, Failure, Sandbox, Suite};
use crate::edits::Plan;
use crate::{Context, Permission, Result};
use trial::Halt;

type Verdicts = BTreeMap<ClaimId, Verdict>;

pub(super) fn prove(
    context: &Context<'_>,
    permission: &Permission,
    settings: &Prove,
    snapshot: &Snapshot,
    facts: &Facts,
    validation: &mut Validation,
) -> Result<Vec<Trial>> {
    let editor = Editor::new(arrears_facts::registry(), snapshot, facts, validation.files_in_use());
    let plan =
        Plan::new(&editor, validation.chains(|claim| claim.locus == Locus::DeadCode && claim.is_removal()))?;
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    for chain in &plan.chains {
        let packages =
            Vec::from_iter(chain.claims.iter().filter_map(|it| facts.package_of(it.sites.first()?)));
        let is_fresh = chain.claims.iter().any(|it| it.action == ActionKind::RemoveDependency);
        suites
            .entry(Suite::of(&packages, is_fresh, facts, settings, &context.folders.root))
            .or_default()
            .push(chain);
    }
    let in_use = validation
        .files_in_use()
        .map(|it| facts.file(it))
        .filter(|it| it.language.is_some() && !it.is_test());
    let product = in_use.map(|it| it.path.as_str()).collect();
    let mut prover =
        Prover { context, permission, settings, snapshot, facts, editor: &editor, product, copy: None };

    let mut trials = Vec::new();
    for chain in &plan.blocked {
        let detail = format!(
            "It was not tested, since it cannot be patched: {}.",
            chain.obstacle.as_deref().unwrap_or_default()
        );
        validation.weigh_proof(&unproven(&[chain], &detail));
    }
    for (suite, chains) in &suites {
        let (trial, verdicts) = prover.conduct(suite, chains)?;
        validation.weigh_proof(&verdicts);
        trials.push(trial);
    }
    context.progress.begin("Removing the copy", None);
    Ok(trials)
}

fn unproven(chains: &[&Chain], detail: &str) -> Verdicts {
    chains
        .iter()
        .flat_map(|it| &it.claims)
        .map(|it| (it.id.clone(), Verdict::Unproven(detail.to_owned())))
        .collect()
}

struct Prover<'a> {
    context: &'a Context<'a>,
    permission: &'a Permission,
    settings: &'a Prove,
    snapshot: &'a Snapshot,
    facts: &'a Facts,
    editor: &'a Editor<'a>,
    /// The source files that certainly run, without the tests.
    product: Vec<&'a str>,
    /// Made when it is first needed.
    copy: Option<Sandbox>,
}

impl Prover<'_> {
    fn conduct(&mut self, suite: &Suite, chains: &[&Chain]) -> Result<(Trial, Verdicts)> {
        let lacks = |what, key| {
            format!("Nothing was tested: no {what} is known. Set `{key}` under `[prove]` in arrears.toml.")
        };
        let (runs, result) = match (&suite.install, &suite.commands[..]) {
            (_, []) => (0, Err(Halt::NotRun(lacks("build or test command", "commands")))),
            (None, _) => (0, Err(Halt::NotRun(lacks("way to install the dependencies afresh", "install")))),
            _ => self.run(suite, chains)?,
        };
        let (outcome, detail, failure) = match &result {
            Ok(_) => (TrialOutcome::Completed, "The untouched copy passed.".to_owned(), None),
            Err(Halt::NotRun(detail)) => (TrialOutcome::NotRun, detail.clone(), None),
            Err(Halt::RedBaseline(it)) => (
                TrialOutcome::RedBaseline,
                format!(
                    "Nothing was tested: {} on the untouched copy. Mend that, or set other commands under `[prove]`.",
                    it.what
                ),
                Some(it),
            ),
            Err(Halt::Flaky(it)) => (
                TrialOutcome::Flaky,
                format!("Nothing was settled: on the same files, {} only some of the time.", it.what),
                Some(it),
            ),
            Err(Halt::Error(error)) => return Err(error.clone()),
        };
        let output = failure.map(Failure::excerpt);
        let verdicts = result.unwrap_or_else(|_| unproven(chains, &detail));
        let count = |is_it: fn(&&Verdict) -> bool| verdicts.values().filter(is_it).count();
        let trial = Trial {
            install: suite.install.clone().unwrap_or_default(),
            commands: suite.commands.clone(),
            outcome,
            detail,
            output,
            runs,
            proven: count(|it| matches!(it, Verdict::Proven(_))),
            refuted: count(|it| matches!(it, Verdict::Refuted { .. })),
            unproven: count(|it| matches!(it, Verdict::Unproven(_))),
        };
        Ok((trial, verdicts))
    }

    /// How often the commands were run, and what came of it.
    fn run(
        &mut self,
        suite: &Suite,
        chains: &[&Chain],
    ) -> Result<(usize, std::result::Result<Verdicts, Halt>)> {
        let (context, facts) = (self.context, self.facts);
        let commands = suite.install.iter().flatten().chain(&suite.commands).map(|it| format!("`{it}`"));
        let deletions = wording::count(chains.iter().map(|it| it.claims.len()).sum(), "deletion");
        (context.tell)(&format!(
            "Testing {deletions} in a scratch copy, with {}.",
            wording::list(&Vec::from_iter(commands))
        ));
        let sandbox = match &mut self.copy {
            Some(copy) => copy,
            none => none.insert(Sandbox::new(context)?),
        };
        let mut bench = Bench::new(context, sandbox, suite, facts, self.permission, self.settings)?;
        // Any command notices a broken manifest, so for a dependency it is the package's code that counts.
        let probes = |claim: &Claim| match claim.sites.first() {
            Some(site) if site.kind == SiteKind::Dependency => {
                let folder = facts.package_of(site).map_or("", |it| &it.root);
                self.product
                    .iter()
                    .filter(|it| paths::is_within(it, folder))
                    .map(|&it| it.to_owned())
                    .collect()
            }
            site => Vec::from_iter(site.map(|it| it.file.clone())),
        };
        let trial = trial::Trial {
            bench: &mut bench,
            editor: self.editor,
            snapshot: self.snapshot,
            probes: &probes,
            verdicts: Verdicts::new(),
        };
        let result = trial.conduct(chains);
        Ok((bench.runs, result))
    }
}

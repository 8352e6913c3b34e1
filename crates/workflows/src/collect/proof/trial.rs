//! Tests deletions: a baseline, all of them at once, bisection, and a deliberate break.

use std::collections::{BTreeMap, BTreeSet};

use arrears_analysis::Chain;
use arrears_fix::Editor;
use arrears_model::{ActionKind, Change, Claim, ClaimId, Removal, Verdict, wording};
use arrears_vfs::Snapshot;

use crate::Error;
use crate::bench::{Bench, Failure, bisect};
use crate::edits::clash;

/// No language takes this, and no template does.
const BREAK: &str = "\n<script>)]} arrears broke this file on purpose\n";

/// Why a trial ends with no verdicts.
pub enum Halt {
    NotRun(String),
    RedBaseline(Failure),
    /// The same files both passed and failed.
    Flaky(Failure),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type Result<T> = std::result::Result<T, Halt>;

pub struct Trial<'a, 'b> {
    pub bench: &'a mut Bench<'b>,
    pub editor: &'a Editor<'a>,
    pub snapshot: &'a Snapshot,
    /// The files whose breaking shows that the commands would notice a mistake in a claim.
    pub probes: &'a dyn Fn(&Claim) -> Vec<String>,
    pub verdicts: BTreeMap<ClaimId, Verdict>,
}

impl Trial<'_, '_> {
    pub fn conduct(mut self, chains: &[&Chain]) -> Result<BTreeMap<ClaimId, Verdict>> {
        if let Some(failure) = self.bench.run("untouched", &[])? {
            return Err(Halt::RedBaseline(failure));
        }
        let mut passed = Vec::new();
        if let Some(failure) = self.test(chains)? {
            // Bisecting on the word of a flaky command would be a waste.
            self.test(chains)?.ok_or(Halt::Flaky(failure))?;
            let culprits = bisect(chains, &mut passed, &mut |some| self.test(some).map(|it| it.is_some()))?;
            culprits.into_iter().try_for_each(|it| self.convict(it))?;
        } else {
            passed.extend(chains);
        }
        self.confirm(&passed)?;
        Ok(self.verdicts)
    }

    fn changes(&self, chains: &[&Chain]) -> Result<Vec<Change>> {
        Ok(self.editor.changes(&Removal::union(chains.iter().map(|it| &it.removal))).map_err(clash)?)
    }

    fn test(&mut self, chains: &[&Chain]) -> Result<Option<Failure>> {
        let claims = wording::count(chains.iter().map(|it| it.claims.len()).sum(), "deletion");
        Ok(self.bench.run(&format!("with {claims}"), &self.changes(chains)?)?)
    }

    /// The failure has to come back whenever the deletion does, and go when it goes.
    fn convict(&mut self, chain: &Chain) -> Result<()> {
        let Some(mut failure) = self.test(&[chain])? else {
            let detail = "Its deletion passed alone, and failed together with others.";
            self.verdicts
                .extend(chain.claims.iter().map(|it| (it.id.clone(), Verdict::Unproven(detail.to_owned()))));
            return Ok(());
        };
        for _ in 0..2 {
            failure = self.test(&[chain])?.ok_or(Halt::Flaky(failure))?;
            self.expect_pass("untouched", &[])?;
        }
        let what = if chain.claims.len() == 1 { "it" } else { "it and the rest of its chain" };
        let detail =
            format!("Without {what}, {}. That repeats, and the untouched copy passes.", failure.what);
        let verdict = Verdict::Refuted { detail, output: failure.excerpt() };
        self.verdicts.extend(chain.claims.iter().map(|it| (it.id.clone(), verdict.clone())));
        Ok(())
    }

    fn expect_pass(&mut self, purpose: &str, changes: &[Change]) -> Result<()> {
        self.bench.run(purpose, changes)?.map_or(Ok(()), |failure| Err(Halt::Flaky(failure)))
    }

    /// A pass counts only where the commands fail once the file is broken.
    fn confirm(&mut self, passed: &[&Chain]) -> Result<()> {
        let (changes, claims) = (self.changes(passed)?, || passed.iter().flat_map(|it| &it.claims));
        let is_deleted = |path: &String| changes.iter().any(|it| it.path == *path && it.after.is_none());
        let probes = |claim: &Claim| {
            let mut files = (self.probes)(claim);
            files.retain(|it| claim.action != ActionKind::RemoveDependency || !is_deleted(it));
            files
        };
        // A file that is gone can only be broken where it still is.
        let (gone, edited): (Vec<_>, Vec<_>) =
            BTreeSet::from_iter(claims().map(probes)).into_iter().partition(|it| it.iter().any(is_deleted));
        let mut reached = self.reached(&gone, &[])?;
        reached.extend(self.reached(&edited, &changes)?);
        if !reached.is_empty() {
            self.expect_pass("mended", &changes)?;
        }

        let commands =
            wording::list(&Vec::from_iter(self.bench.suite.commands.iter().map(|it| format!("`{it}`"))));
        for claim in claims() {
            let (when, what) = match claim.action {
                ActionKind::RemoveDependency => (" after a fresh install", "package"),
                _ => ("", "file"),
            };
            let verdict = match reached.contains(&probes(claim)) {
                true => Verdict::Proven(format!(
                    "Without it, {commands} passed{when}, and failed with its {what} broken on purpose."
                )),
                false => Verdict::Unproven(format!(
                    "The checks do not reach this {what}: they pass even with it broken on purpose."
                )),
            };
            self.verdicts.insert(claim.id.clone(), verdict);
        }
        Ok(())
    }

    /// Those of some sets of files whose breaking makes the commands fail.
    fn reached(&mut self, probes: &[Vec<String>], base: &[Change]) -> Result<Vec<Vec<String>>> {
        let files = probes.concat();
        let broken = self.broken(&files, base);
        let purpose = format!("with {} broken", wording::count(files.len(), "file"));
        let Some(failure) = (if files.is_empty() { None } else { self.bench.run(&purpose, &broken)? }) else {
            return Ok(Vec::new());
        };
        if probes.len() > 1 {
            // Halving pays only if few are reached, and that one is makes it likely that most are.
            let each = probes.chunks(1).map(|probe| self.reached(probe, base));
            return Ok(each.collect::<Result<Vec<_>>>()?.concat());
        }
        if !failure.output.contains("arrears broke") {
            self.bench.run(&purpose, &broken)?.ok_or(Halt::Flaky(failure))?;
        }
        Ok(probes.to_vec())
    }

    fn broken(&self, files: &[String], base: &[Change]) -> Vec<Change> {
        let mut changes: BTreeMap<_, _> = base.iter().map(|it| (it.path.clone(), it.clone())).collect();
        for path in files {
            let Ok(before) = self.snapshot.read_bytes(path) else { continue };
            let untouched = Change { path: path.clone(), after: Some(before.clone()), before };
            changes
                .entry(path.clone())
                .or_insert(untouched)
                .after
                .get_or_insert_default()
                .extend(BREAK.bytes());
        }
        changes.into_values().collect()
    }
}

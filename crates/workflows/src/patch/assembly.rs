//! From steps to a finished patch: its leftovers, its size, the project's tools and the proof.

use std::collections::BTreeSet;

use arrears_fix::Editor;
use arrears_model::{Change, Claim, Facts, Package, Removal, wording};
use arrears_vfs::Snapshot;

use super::choice::skip;
use super::diff;
use super::leftovers::Leftovers;
use super::request::{Request, Tools};
use super::result::{Dropped, Failed, Proof, Skipped};
use super::step::{Step, needs_locking, removal_of};
use super::workshop::Workshop;
use crate::bench::{Bench, Failure, Sandbox, Suite, bisect, distinct, trouble};
use crate::collect::{Review, scope};
use crate::edits::clash;
use crate::{Context, Error, Result};

pub(super) struct Assembler<'a> {
    pub context: &'a Context<'a>,
    pub review: &'a Review<'a>,
    pub editor: &'a Editor<'a>,
    pub request: &'a Request<'a>,
    /// The commit that is patched, unless the working tree is.
    pub commit: Option<&'a str>,
    /// Whether the files are wanted as each step leaves them.
    pub is_stepwise: bool,
    /// Whether a leftover may be taken.
    pub wants: &'a dyn Fn(&Claim) -> bool,
    /// Whether the changes of the whole patch may be made.
    pub allows: &'a dyn Fn(&[Change]) -> bool,
    /// Whether the patch may leave a lockfile to be brought up to date.
    pub may_unlock: bool,
    pub skipped: Vec<Skipped>,
}

#[derive(Default)]
pub(super) struct Assembled {
    pub steps: Vec<Step>,
    /// All the changes up to each step, or only those up to the last.
    pub states: Vec<Vec<Change>>,
    /// What they take out.
    pub removal: Removal,
    pub cautions: Vec<String>,
    pub executed: Vec<String>,
    pub proof: Option<Proof>,
}

impl Assembled {
    pub fn changes(&self) -> &[Change] {
        self.states.last().map_or(&[], Vec::as_slice)
    }
}

impl Assembler<'_> {
    pub fn assemble(&mut self, steps: Vec<Step>) -> Result<Assembled> {
        let assembled = self.build(steps)?;
        let removal = removal_of(&assembled.steps);
        let spared = self.editor.spared_test_data(&removal, assembled.changes());
        let spared = spared
            .into_iter()
            .map(|it| format!("Only removed tests named {it}. It stays, since others may list its folder."));
        let own =
            assembled.steps.iter().flat_map(Step::all_claims).flat_map(|it| it.cautions.iter().cloned());
        Ok(Assembled {
            cautions: Vec::from_iter(BTreeSet::from_iter(own.chain(spared))),
            removal,
            ..assembled
        })
    }

    fn build(&mut self, mut steps: Vec<Step>) -> Result<Assembled> {
        if let Some(most) = self.request.max_lines {
            self.bound(&mut steps, most)?;
        }
        let Some(permission) = self.request.tools.permission().filter(|_| !steps.is_empty()) else {
            let (steps, states) = self.states(&steps, self.is_stepwise)?;
            return Ok(Assembled { steps, states, ..Assembled::default() });
        };
        let (context, Review { facts, snapshot, settings, .. }) = (self.context, self.review);
        let (_, whole) = self.states(&steps, false)?;
        let packages = touched_packages(facts, &whole[0]);
        let proves = matches!(self.request.tools, Tools::Prove(_));
        let is_fresh =
            proves && whole[0].iter().any(|it| arrears_facts::registry().manifest_of(&it.path).is_some());
        let suite = Suite::of(&packages, is_fresh, facts, &settings.prove, &context.folders.root);
        let mut sandbox = sandbox(context, snapshot, self.commit)?;
        let bench = Bench::new(context, &mut sandbox, &suite, facts, permission, &settings.prove)?;
        let mut workshop = Workshop::new(bench, context, facts, snapshot, settings);
        if let Err(failure) = workshop.finish(&whole[0])? {
            (context.warn)(&format!(
                "No dependency is changed, since {}: {}",
                failure.what,
                failure.last_line()
            ));
            self.may_unlock = false;
            for step in steps.extract_if(.., |it| it.claims.iter().any(|it| needs_locking(facts, it))) {
                self.skipped.extend(skip(
                    &step.claims,
                    &format!("Its lockfile cannot be updated: {}.", failure.what),
                ));
            }
        }
        let proof = proves.then(|| self.prove(&mut workshop, &packages, &mut steps)).transpose()?;
        let (steps, states) = self.states(&steps, self.is_stepwise)?;
        let unlockable = |it: Failure| {
            Error::new(
                format!("For one of the commits, {}.", it.what),
                "Run the command again, or name fewer findings.",
            )
        };
        let states =
            states.iter().map(|it| workshop.finish(it)?.map_err(unlockable)).collect::<Result<_>>()?;
        let executed = workshop.executed();
        context.progress.begin("Removing the copy", None);
        Ok(Assembled { steps, states, executed, proof, ..Assembled::default() })
    }

    /// The steps with their leftovers, and the changes up to each or only those up to the last.
    fn states(&self, steps: &[Step], is_stepwise: bool) -> Result<(Vec<Step>, Vec<Vec<Change>>)> {
        let (review, editor, mut steps) = (self.review, self.editor, steps.to_vec());
        let wants =
            |claim: &Claim| (self.wants)(claim) && (self.may_unlock || !needs_locking(review.facts, claim));
        let last = Leftovers { review, editor, wants: &wants, allows: self.allows }.add_to(&mut steps)?;
        let earlier = (1..steps.len())
            .filter(|_| is_stepwise)
            .map(|count| editor.changes(&removal_of(&steps[..count])).map_err(clash));
        let states = earlier.chain([Ok(last)]).collect::<Result<_>>()?;
        Ok((steps, states))
    }

    /// Keeps the best steps that fit together.
    fn bound(&mut self, steps: &mut Vec<Step>, most: usize) -> Result<()> {
        let size = |changes: &[Change]| {
            changes.iter().map(|it| diff::of(it, false)).map(|it| it.removed + it.added).sum::<usize>()
        };
        let (mut room, mut left_out) = (most, Vec::new());
        for step in std::mem::take(steps) {
            match room.checked_sub(size(&self.editor.changes(&step.removal).map_err(clash)?)) {
                Some(rest) => {
                    room = rest;
                    steps.push(step);
                }
                None => left_out.push(step),
            }
        }
        // Their leftovers count too.
        while size(&self.states(steps, false)?.1[0]) > most {
            left_out.extend(steps.pop());
        }
        let reason = format!("It does not fit into {}.", wording::count(most, "line"));
        self.skipped.extend(skip(left_out.iter().flat_map(|it| &it.claims), &reason));
        Ok(())
    }

    /// Drops the steps with which a command fails that passed without them.
    fn prove(
        &mut self,
        workshop: &mut Workshop,
        packages: &[&Package],
        steps: &mut Vec<Step>,
    ) -> Result<Proof> {
        if steps.is_empty() {
            return Ok(Proof::default());
        }
        let mut proof = baseline(self.context, &mut workshop.bench, packages)?;
        let mut test = |chosen: &[usize]| -> Result<Option<Failure>> {
            let mut chosen = chosen.to_vec();
            chosen.sort_unstable();
            let (_, whole) =
                self.states(&Vec::from_iter(chosen.iter().map(|&at| steps[at].clone())), false)?;
            let purpose = format!("with {}", wording::count(chosen.len(), "finding"));
            let changes = match workshop.finish(&whole[0])? {
                Ok(changes) => changes,
                Err(failure) => return Ok(Some(failure)),
            };
            match workshop.bench.prepare(&purpose, &changes)? {
                None => workshop.bench.execute(&purpose, &proof.passed),
                failure => Ok(failure),
            }
        };
        let (all, mut passed, mut culprits) = (Vec::from_iter(0..steps.len()), Vec::new(), Vec::new());
        if !proof.passed.is_empty() && test(&all)?.is_some() {
            // A failure has to repeat, or a flaky command would cost a good step.
            for suspect in bisect(&all, &mut passed, &mut |some| test(some).map(|it| it.is_some()))? {
                match test(&[&passed[..], &[suspect]].concat())? {
                    Some(failure) => culprits.push((suspect, failure)),
                    None => passed.push(suspect),
                }
            }
        }
        for (at, failure) in culprits.into_iter().rev() {
            let step = steps.remove(at);
            self.skipped.extend(skip(&step.claims, &format!("With it, {}.", failure.what)));
            let claims = step.claims.iter().map(|it| it.id.clone()).collect();
            proof.dropped.insert(0, Dropped { title: step.title(), claims, failure: Failed::from(&failure) });
        }
        Ok(proof)
    }
}

/// The copy has what is installed in the working tree, and the source of what is patched.
pub(super) fn sandbox(context: &Context<'_>, snapshot: &Snapshot, commit: Option<&str>) -> Result<Sandbox> {
    let sandbox = Sandbox::new(context)?;
    let Some(commit) = commit else { return Ok(sandbox) };
    let git = scope::repository(context.folders, "A branch")?;
    for path in git.changed_paths(commit, None)? {
        if !snapshot.opaque_paths.contains(&path) && !path.ends_with('/') {
            sandbox.scratch.write(&path, git.file(commit, &path)?).map_err(trouble)?;
        }
    }
    Ok(sandbox)
}

/// Runs the linters and the suite on the untouched copy, and sorts them into those that pass and those that fail.
pub(super) fn baseline(context: &Context<'_>, bench: &mut Bench, packages: &[&Package]) -> Result<Proof> {
    let linters = packages.iter().filter(|_| bench.suite.is_detected).flat_map(|it| &it.commands.linters);
    let (commands, mut proof) = (distinct(linters.chain(&bench.suite.commands)), Proof::default());
    if commands.is_empty() {
        return Ok(proof);
    }
    let all = bench.suite.install.iter().flatten().chain(&commands).map(|it| format!("`{it}`"));
    (context.tell)(&format!("Testing in a scratch copy, with {}.", wording::list(&Vec::from_iter(all))));
    if let Some(failure) = bench.prepare("untouched", &[])? {
        return Ok(Proof { failing_before: vec![Failed::from(&failure)], ..proof });
    }
    for command in commands {
        match bench.execute("untouched", std::slice::from_ref(&command))? {
            Some(failure) => proof.failing_before.push(Failed::from(&failure)),
            None => proof.passed.push(command),
        }
    }
    Ok(proof)
}

pub(super) fn touched_packages<'f>(facts: &'f Facts, changes: &[Change]) -> Vec<&'f Package> {
    let is_touched = |(id, package): &(usize, &Package)| {
        changes.iter().filter_map(|it| facts.file_id(&it.path)).any(|file| {
            let is_source = facts.file(file).language.is_some()
                && facts.file(file).package.is_some_and(|it| it.index() == *id);
            is_source
                || package.manifest == Some(file)
                || facts.dependencies.iter().any(|it| (it.manifest, it.package.index()) == (file, *id))
        })
    };
    facts.packages.iter().enumerate().filter(is_touched).map(|it| it.1).collect()
}

//! `arrears patch`: the exact edits that carry out findings or a design, as a diff, in the working tree or on a branch.

mod assembly;
mod branch;
mod choice;
mod description;
mod diff;
mod leftovers;
mod mentions;
mod offer;
mod redesign;
mod request;
mod result;
mod step;
mod uncommitted;
mod whole;
mod workshop;

use std::collections::BTreeSet;
use std::path::Path;

use arrears_analysis::Chain;
use arrears_fix::Editor;
use arrears_git::Git;
use arrears_model::{Change, Claim, Lens, Status, wording};

pub(crate) use description::fill;
pub(crate) use request::Base;
pub use request::{Delivery, Request, Tools};
pub use result::*;
pub(crate) use whole::{Edit, Whole};

use crate::collect::{self, Recalled, Review, Terms, scope};
use crate::edits::{self, Lock, Plan};
use crate::{Context, Error, Result, settings};
use assembly::{Assembled, Assembler};
use branch::Destination;
use choice::{Choice, skip};
use offer::Offer;
use step::{Step, needs_locking};

/// How the name of the branch for `--all` starts. That of the branch which it is for follows.
pub(crate) const CLEANUP: &str = "arrears/cleanup/";

pub trait Pages {
    /// The description of its pull request.
    fn patch(&self, patch: &Patch) -> String;
}

pub fn undo(context: &Context<'_>) -> Result<Undo> {
    let (backup, files) = Lock::wait(&context.folders.root)?.undo()?;
    Ok(Undo { schema: Undo::SCHEMA, backup, files })
}

pub fn patch(context: &Context<'_>, request: &Request, pages: &dyn Pages) -> Result<Patch> {
    let design = redesign::named(context, request.ids)?;
    deliver(context, request, design.as_ref().map(|it| it as &dyn Whole), pages)
}

/// Without a `whole` change, it is the findings that the request names.
pub(crate) fn deliver(
    context: &Context<'_>,
    request: &Request,
    whole: Option<&dyn Whole>,
    pages: &dyn Pages,
) -> Result<Patch> {
    // Before the analysis, since another apply could change what is safe to take out.
    let lock = (request.delivery == Delivery::Apply).then(|| Lock::wait(&context.folders.root));
    let follow = || collect::run_to_follow(context, request.ids.first().map(String::as_str));
    let run = whole.is_none().then(follow).transpose()?.flatten();
    if matches!(request.delivery, Delivery::Branch | Delivery::PullRequest) {
        return from_commit(context, request, (run, whole), head(context)?, pages)?;
    }
    collect::review_as(
        context,
        run,
        Terms { closed_world: request.closed_world, ..Terms::default() },
        |review| {
            let (assembled, patch) = make(context, &review, request, whole, None, &BTreeSet::new())?;
            let changes = assembled.changes();
            let is_outside =
                |it: &Change| !context.folders.root.join(&it.path).starts_with(&context.folders.start);
            if lock.is_none() && changes.iter().any(is_outside) {
                (context.warn)(
                    "In a subfolder, `git apply` silently skips the files outside it. Run it from the root, or use `--apply`.",
                );
            }
            let applied = lock.is_some();
            let backup = lock
                .filter(|_| !changes.is_empty())
                .map(|lock| lock?.apply(&edits::edits(changes)))
                .transpose()?;
            Ok(Patch { applied, backup: backup.map(|it| it.name()), ..patch })
        },
    )
}

/// A patch for a commit, whatever was collected in this checkout. The inner error says that its branch has
/// someone's work.
pub(crate) fn onto(
    context: &Context<'_>,
    request: &Request,
    base: Base,
    pages: &dyn Pages,
) -> Result<Result<Patch>> {
    from_commit(context, request, (None, None), base, pages)
}

fn head(context: &Context<'_>) -> Result<Base> {
    let git = scope::repository(context.folders, "`--commit`")?;
    let commit = git.commit("HEAD")?.ok_or_else(|| {
        Error::new("There is no commit for a branch to start from.", "Commit the code, or use `--apply`.")
    })?;
    let usual = git.default_branch("")?.map(|it| it.trim_start_matches("origin/").to_owned());
    if !git.changed_paths(&commit, None)?.is_empty() {
        (context.tell)(
            "The branch starts from the last commit. Uncommitted work is neither read nor changed.",
        );
    }
    Ok(Base { branch: git.current_branch()?.or(usual).unwrap_or("detached".to_owned()), commit })
}

fn from_commit(
    context: &Context<'_>,
    request: &Request,
    (run, whole): (Option<Recalled>, Option<&dyn Whole>),
    base: Base,
    pages: &dyn Pages,
) -> Result<Result<Patch>> {
    let git = scope::repository(context.folders, "A branch")?;
    let name = match request.ids {
        _ if let Some(whole) = whole => whole.branch(),
        [] => format!("{CLEANUP}{}", base.branch),
        ids => format!(
            "arrears/{}",
            Vec::from_iter(ids.iter().take(3).map(|it| it.get(..10).unwrap_or(it))).join("+")
        ),
    };
    let remote = settings::load(&context.folders.root)?.recurring.remote;
    let remote = (request.delivery == Delivery::PullRequest).then_some(remote.as_str());
    let destination = match Destination::open(context, git, base, name, remote)? {
        Ok(destination) => destination,
        Err(occupied) => return Ok(Err(occupied)),
    };
    let commit = Some(destination.base.commit.as_str());
    let terms = Terms { closed_world: request.closed_world, commit, traces: true, ..Terms::default() };
    let made = collect::review_as(context, run, terms, |review| {
        // To name a finding is to want it after all.
        let mut declined =
            if request.ids.is_empty() { destination.declined.clone() } else { BTreeSet::new() };
        let (assembled, mut patch) = make(context, &review, request, whole, commit, &declined)?;
        if patch.files.is_empty() || request.delivery == Delivery::Diff {
            return Ok(patch);
        }
        let findings = BTreeSet::from_iter(
            review.validation.claims().filter(|it| it.status == Status::Finding).map(|it| it.id.short()),
        );
        declined.retain(|it| findings.contains(it.as_str()));
        let offered = patch.claims.iter().map(|it| it.short().to_owned()).collect();
        let offer = Offer { base: destination.base.commit.clone(), offered, declined };
        let steps = assembled
            .steps
            .iter()
            .zip(&patch.parts)
            .map(|(step, part)| description::message(step, part, review.facts));
        let moves =
            whole.map(|it| format!("{}\n\n{}", description::subject(&it.title(), review.facts), it.body()));
        let messages = Vec::from_iter(steps.chain(moves));
        let branch = destination.write(&assembled, &mut patch.parts, &messages, &offer)?;
        let tip = patch.branch.insert(branch).tip.clone();
        let is_only_unused =
            assembled.steps.iter().flat_map(Step::all_claims).all(|it| it.lens == Lens::UnusedCode);
        let title = match &patch.parts[..] {
            [only] => &only.title,
            _ if is_only_unused => "Remove unused code",
            _ => "Remove needless code",
        };
        patch.pull_request = destination.propose(
            &tip,
            &description::subject(title, review.facts),
            &pages.patch(&patch),
            &offer,
        )?;
        Ok(patch)
    });
    made.map(Ok)
}

/// `commit` is what the review read, unless that is the working tree.
fn make(
    context: &Context<'_>,
    review: &Review,
    request: &Request,
    whole: Option<&dyn Whole>,
    commit: Option<&str>,
    declined: &BTreeSet<String>,
) -> Result<(Assembled, Patch)> {
    let (assembled, skipped) = match whole {
        Some(whole) => (whole::assemble(whole, context, review, request, commit)?, Vec::new()),
        None => assemble(context, review, request, commit, declined)?,
    };
    let mut patch = Patch {
        design: whole.and_then(Whole::design).cloned(),
        ..describe(context, review, &assembled, skipped)
    };
    if let Some(whole) = whole.filter(|_| !patch.files.is_empty()) {
        let owners = BTreeSet::from_iter(
            assembled.changes().iter().flat_map(|it| review.owners.of(&it.path)).cloned(),
        );
        patch.parts.push(Part { title: whole.title(), owners: Vec::from_iter(owners), ..Part::default() });
    }
    Ok((assembled, patch))
}

fn assemble(
    context: &Context<'_>,
    review: &Review,
    request: &Request,
    commit: Option<&str>,
    declined: &BTreeSet<String>,
) -> Result<(Assembled, Vec<Skipped>)> {
    let Choice { wanted, mut skipped } = match request.ids {
        [] => choice::all(review, request, commit.is_some()),
        ids => choice::named(review, ids)?,
    };
    let limits = review.run.iter().filter(|_| request.ids.is_empty());
    limits
        .filter_map(|it| it.limits(request.lenses.is_empty() && commit.is_none()))
        .for_each(|it| (context.tell)(&it));
    context.progress.begin("Editing", None);
    let editor = Editor::new(
        arrears_facts::registry(),
        review.snapshot,
        review.facts,
        review.validation.files_in_use(),
    );
    // A frozen install would fail on such a branch.
    let may_unlock = commit.is_none() || request.tools.permission().is_some();
    let is_locked = |claim: &Claim| !may_unlock && needs_locking(review.facts, claim);
    let locked = review.validation.claims().filter(|it| wanted.contains(&it.id) && is_locked(it));
    skipped.extend(skip(locked, "Its lockfile would be out of date. Pass `--execute` to have that updated."));
    let mut chains = review.validation.chains(|claim| wanted.contains(&claim.id) && !is_locked(claim));
    for chain in chains.extract_if(.., |it| it.claims.iter().any(|it| declined.contains(it.id.short()))) {
        skipped.extend(skip(
            &chain.claims,
            "A reviewer dropped it from an earlier branch. Name it to have it again.",
        ));
    }
    let added = chains.iter().flat_map(|it| &it.claims).filter(|it| !wanted.contains(&it.id));
    let added =
        Vec::from_iter(added.map(|it| it.sites[0].symbol.as_ref().unwrap_or(&it.sites[0].file).clone()));
    if !request.ids.is_empty() && !added.is_empty() {
        let names = wording::list_some(added, 5);
        (context.tell)(&format!("Unused code that would not stand without it goes too: {names}."));
    }
    let mut plan = Plan::new(&editor, chains)?;
    let git = Git::at(&context.folders.root).filter(|_| request.ids.is_empty() && commit.is_none());
    for (chain, file) in
        git.map(|git| uncommitted::set_aside(git, &editor, &mut plan)).transpose()?.into_iter().flatten()
    {
        let reason = format!(
            "Git could not restore what it takes out of {file}. Commit that first, or patch it by its ID."
        );
        skipped.extend(skip(&chain.claims, &reason));
    }
    for Chain { claims, obstacle, .. } in &plan.blocked {
        let reason = format!("It cannot be patched: {}.", obstacle.as_deref().unwrap_or_default());
        if !request.ids.is_empty() && (plan.chains.is_empty() || claims[0].is_removal()) {
            return Err(Error::new(format!("{} {reason}", claims[0].statement), "Make that change by hand."));
        }
        skipped.extend(skip(claims, &reason));
    }
    if commit.is_none() {
        ensure_fresh(context, review, &plan.changes, request.delivery == Delivery::Apply)?;
    }
    let mut assembler = Assembler {
        is_stepwise: matches!(request.delivery, Delivery::Branch | Delivery::PullRequest),
        wants: &|claim: &Claim| !declined.contains(claim.id.short()),
        allows: &|changes| git.is_none_or(|git| uncommitted::at_risk(git, changes).is_empty()),
        editor: &editor,
        context,
        review,
        request,
        commit,
        may_unlock,
        skipped,
    };
    let assembled = assembler.assemble(Step::all(plan.chains, &review.findings))?;
    Ok((assembled, assembler.skipped))
}

/// The edits are right for the files as they are, but are no longer what the user saw.
fn ensure_fresh(context: &Context<'_>, review: &Review, changes: &[Change], is_applied: bool) -> Result<()> {
    let Some(run) = &review.run else { return Ok(()) };
    let stale =
        Vec::from_iter(changes.iter().filter(|it| run.sources.is_stale(it)).map(|it| it.path.clone()));
    let cause =
        format!("{} changed since run {} analysed the code.", wording::list_some(stale.clone(), 3), run.id);
    match () {
        _ if stale.is_empty() => {}
        _ if is_applied => {
            return Err(Error::new(cause, "Nothing was written. Run `arrears collect` again."));
        }
        _ => (context.warn)(&format!("{cause} The diff is for the code as it is now.")),
    }
    Ok(())
}

fn describe(context: &Context<'_>, review: &Review, assembled: &Assembled, skipped: Vec<Skipped>) -> Patch {
    let (changes, claims) = (assembled.changes(), || assembled.steps.iter().flat_map(Step::all_claims));
    let locks = workshop::locks(review.facts, changes).into_keys().map(|it| it.command.clone());
    let mut patch = Patch {
        schema: Patch::SCHEMA,
        run: review.run.as_ref().map(|run| run.id.clone()),
        claims: claims().map(|claim| claim.id.clone()).collect(),
        parts: assembled.steps.iter().map(|it| description::part(it, review.owners)).collect(),
        checks: description::checks(claims()),
        mentions: mentions::of(review.facts, review.snapshot, &assembled.removal, changes),
        cautions: assembled.cautions.clone(),
        follow_up: locks.filter(|it| !assembled.executed.contains(it)).collect(),
        executed: assembled.executed.clone(),
        proof: assembled.proof.clone(),
        skipped,
        ..Patch::default()
    };
    for change in changes {
        let diff = diff::of(change, is_executable(&context.folders.root.join(&change.path)));
        let (path, deleted) = (change.path.clone(), change.after.is_none());
        patch.files.push(PatchedFile {
            path,
            deleted,
            created: change.original().is_none(),
            lines_removed: diff.removed,
            lines_added: diff.added,
        });
        patch.diff.extend(diff.bytes);
    }
    patch
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}

//! `arrears patch`: the exact edits that carry out findings.

mod diff;
mod uncommitted;

use std::collections::BTreeSet;
use std::path::Path;

use arrears_analysis::Chain;
use arrears_fix::Editor;
use arrears_git::Git;
use arrears_model::{Change, Claim, ClaimId, SiteKind, Status, wording};
use schemars::JsonSchema;
use serde::Serialize;

use crate::collect::{self, Review};
use crate::edits::{self, Lock, Plan};
use crate::{Context, Error, Result};

pub struct Request<'a> {
    /// Of findings or claims. None means all.
    pub ids: &'a [String],
    pub apply: bool,
    pub closed_world: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Patch {
    pub schema: &'static str,
    /// The run of `collect` whose options were used, if there was one.
    pub run: Option<String>,
    pub applied: bool,
    /// The folder with the files as they were, if any was changed.
    pub backup: Option<String>,
    /// Those that were asked for, and those on the dead code that refers to them.
    pub claims: Vec<ClaimId>,
    pub files: Vec<PatchedFile>,
    /// The findings that `--all` leaves to a person.
    pub skipped: Vec<Skipped>,
    /// What to know before applying it.
    pub cautions: Vec<String>,
    /// What brings the lockfiles up to date afterwards.
    pub follow_up: Vec<String>,
    /// For `git apply`. Null if some file is not UTF-8; the text format has it all the same.
    #[serde(serialize_with = "as_text")]
    #[schemars(with = "Option<String>")]
    pub diff: Vec<u8>,
}

impl Patch {
    pub const SCHEMA: &str = "arrears.patch/1";
}

fn as_text<S: serde::Serializer>(bytes: &[u8], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    str::from_utf8(bytes).ok().serialize(serializer)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PatchedFile {
    pub path: String,
    pub deleted: bool,
    pub lines_removed: usize,
    pub lines_added: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Skipped {
    pub claim: ClaimId,
    /// Whether `patch` carries out actions of its kind at all.
    pub is_mechanical: bool,
    pub reason: String,
}

/// What `arrears patch --undo` did.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Undo {
    pub schema: &'static str,
    /// The backup that was used up.
    pub backup: String,
    /// The files that were put back. Those that were already as before are not listed.
    pub files: Vec<String>,
}

impl Undo {
    pub const SCHEMA: &str = "arrears.undo/1";
}

pub fn undo(context: &Context<'_>) -> Result<Undo> {
    let (backup, files) = Lock::wait(&context.folders.root)?.undo()?;
    Ok(Undo { schema: Undo::SCHEMA, backup, files })
}

pub fn patch(context: &Context<'_>, request: &Request) -> Result<Patch> {
    // Before the analysis, since another apply could change what is safe to take out.
    let lock = request.apply.then(|| Lock::wait(&context.folders.root));
    collect::review(context, request.ids.first().map(String::as_str), request.closed_world, |review| {
        let (wanted, mut skipped) = choose(&review, request)?;
        context.progress.begin("Editing", None);
        let editor = Editor::new(
            arrears_facts::registry(),
            review.snapshot,
            review.facts,
            review.validation.files_in_use(),
        );
        let mut plan = Plan::new(&editor, review.validation.chains(|claim| wanted.contains(&claim.id)))?;
        if request.ids.is_empty() {
            review.run.iter().filter_map(|it| it.limits()).for_each(|limits| (context.tell)(&limits));
            if let Some(git) = Git::at(&context.folders.root) {
                for (chain, file) in uncommitted::set_aside(git, &editor, &mut plan)? {
                    let reason = format!(
                        "Git could not restore what it takes out of {file}. Commit that first, or patch it by its ID."
                    );
                    skipped.extend(skip(&chain, &reason));
                }
            }
        }
        for chain @ Chain { claims, obstacle, .. } in &plan.blocked {
            let reason = format!("It cannot be patched: {}.", obstacle.as_deref().unwrap_or_default());
            if let Some(claim) = claims.first().filter(|_| !request.ids.is_empty()) {
                return Err(Error::new(format!("{} {reason}", claim.statement), "Make that change by hand."));
            }
            skipped.extend(skip(chain, &reason));
        }
        ensure_fresh(context, &review, &plan.changes, request.apply)?;
        let patch = describe(&context.folders.root, &review, &plan, skipped);
        let is_outside =
            |it: &Change| !context.folders.root.join(&it.path).starts_with(&context.folders.start);
        if !request.apply && plan.changes.iter().any(is_outside) {
            (context.warn)(
                "In a subfolder, `git apply` silently skips the files outside it. Run it from the root, or use `--apply`.",
            );
        }
        let lock = lock.filter(|_| !plan.changes.is_empty());
        let backup = lock.map(|lock| lock?.apply(&edits::edits(&plan.changes))).transpose()?;
        Ok(Patch { applied: request.apply, backup: backup.map(|it| it.name()), ..patch })
    })
}

fn skip(chain: &Chain, reason: &str) -> impl Iterator<Item = Skipped> {
    chain.claims.iter().map(|it| Skipped {
        claim: it.id.clone(),
        is_mechanical: true,
        reason: reason.to_owned(),
    })
}

/// The claims to carry out, and those that have to be left to a person.
fn choose(review: &Review, request: &Request) -> Result<(BTreeSet<ClaimId>, Vec<Skipped>)> {
    let by_hand = |claim: &Claim| {
        format!("Its action is `{}`, which takes choices that a patch cannot make.", claim.action)
    };
    if request.ids.is_empty() {
        let all = review.validation.claims().filter(|it| it.status == Status::Finding && review.covers(it));
        let (mut wanted, mut skipped) = (BTreeSet::new(), Vec::new());
        for claim in all {
            // Code that was written since may be work in progress.
            let reason = match review.run.as_ref().filter(|it| !request.closed_world && !it.has(claim)) {
                _ if !claim.is_mechanical() => by_hand(claim),
                Some(run) => {
                    format!("It is newer than run {}. Run `arrears collect` to see it first.", run.id)
                }
                None => {
                    wanted.insert(claim.id.clone());
                    continue;
                }
            };
            skipped.push(Skipped { claim: claim.id.clone(), is_mechanical: claim.is_mechanical(), reason });
        }
        return Ok((wanted, skipped));
    }
    let mut wanted = BTreeSet::new();
    for id in request.ids {
        for seen in review.find(id)?.claims {
            let id = &seen.id.0;
            let Some(claim) = review.claim(&seen.id) else {
                let cause = format!("{id} no longer holds: the code has changed since it was analysed.");
                return Err(Error::new(cause, "Run `arrears collect` again."));
            };
            if claim.status != Status::Finding {
                let changed =
                    if seen.status == Status::Finding { "has changed, and is no longer" } else { "is not" };
                let remedy = format!("Only findings can be patched. `arrears why {id}` has the evidence.");
                return Err(Error::new(format!("{id} {changed} a finding. {}", claim.reason), remedy));
            }
            if !claim.is_mechanical() {
                let remedy = "`arrears collect --format markdown` lists the steps.";
                return Err(Error::new(format!("{id} cannot be patched. {}", by_hand(claim)), remedy));
            }
            wanted.insert(seen.id);
        }
    }
    Ok((wanted, Vec::new()))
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

fn describe(root: &Path, review: &Review, plan: &Plan, skipped: Vec<Skipped>) -> Patch {
    let claims = || plan.chains.iter().flat_map(|chain| &chain.claims);
    let manifests = claims().flat_map(|claim| &claim.sites).filter(|site| site.kind == SiteKind::Dependency);
    let follow_up = manifests.filter_map(|site| review.facts.package_of(site)?.install.clone());
    let mut patch = Patch {
        schema: Patch::SCHEMA,
        run: review.run.as_ref().map(|run| run.id.clone()),
        applied: false,
        backup: None,
        claims: claims().map(|claim| claim.id.clone()).collect(),
        files: Vec::new(),
        skipped,
        cautions: BTreeSet::from_iter(claims().flat_map(|it| it.cautions.iter().cloned()))
            .into_iter()
            .collect(),
        follow_up: BTreeSet::from_iter(follow_up).into_iter().collect(),
        diff: Vec::new(),
    };
    for change in &plan.changes {
        let diff = diff::of(change, is_executable(&root.join(&change.path)));
        let (path, deleted) = (change.path.clone(), change.after.is_none());
        patch.files.push(PatchedFile { path, deleted, lines_removed: diff.removed, lines_added: diff.added });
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

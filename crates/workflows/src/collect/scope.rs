//! Turns the SCOPE argument into the part of the repository to report on.

use std::path::Path;

use arrears_git::Git;
use arrears_model::{Scope, ScopeType, paths};
use arrears_vfs::Snapshot;

use super::pull_request;
use crate::{Error, Folders, Result};

const FORMS: &str = "A scope is `project` (the default), a pull request (`PR 12`, `PR #12` or `pull/12/diff`), \
                     the path of a file or folder in the repository, or a git ref.";

/// `base` is what to compare with, if the user named that.
pub(super) fn resolve(
    text: &str,
    base: Option<&str>,
    folders: &Folders,
    snapshot: &Snapshot,
) -> Result<Scope> {
    if text != "project"
        && let Some(number) = pull_request::number(text)
    {
        let git = repository(folders, "A pull request")?;
        let commits = pull_request::commits(git, &folders.root, number)?;
        let scope = Scope::new(ScopeType::PrDiff, format!("pull/{number}/diff"));
        return compare(git, scope, commits.head, base.unwrap_or(&commits.base));
    }
    // An empty argument is most likely an unset shell variable, and must not mean "everything".
    let path = if text == "project" {
        Some(folders.root.clone())
    } else {
        folders.start.join(text).canonicalize().ok()
    };
    let Some(path) = path.filter(|_| !text.is_empty()) else { return branch(text, base, folders) };
    let scope = at_path(text, &path, folders, snapshot)?;
    let Some(base) = base else { return Ok(scope) };
    let git = repository(folders, "`--base`")?;

    Ok(Scope {
        head: None,
        ..compare(git, Scope { kind: ScopeType::WorkingTree, ..scope }, head(git)?, base)?
    })
}

/// For `--base`.
pub fn head(git: Git) -> Result<String> {
    git.commit("HEAD")?.ok_or_else(|| {
        Error::new("`--base` has nothing to compare: there are no commits yet.", "Leave it out.")
    })
}

pub fn repository<'a>(folders: &'a Folders, what: &str) -> Result<Git<'a>> {
    let cause =
        || format!("{what} needs git history, and `{}` is not a git repository.", folders.root.display());
    Git::at(&folders.root).ok_or_else(|| Error::new(cause(), FORMS))
}

fn branch(name: &str, base: Option<&str>, folders: &Folders) -> Result<Scope> {
    let unknown =
        || Error::new(format!("Unknown scope `{name}`: there is no such file, folder or git ref."), FORMS);
    let git = Git::at(&folders.root).ok_or_else(unknown)?;
    let head = git.commit(name)?.ok_or_else(unknown)?;
    let no_default = || {
        Error::new(
            format!("There is no default branch to compare `{name}` with."),
            "Name one with `--base REF`.",
        )
    };
    let base = match base {
        Some(base) => base.to_owned(),
        None => git.default_branch(name)?.ok_or_else(no_default)?,
    };
    compare(git, Scope::new(ScopeType::Branch, name), head, &base)
}

fn compare(git: Git, scope: Scope, head: String, base: &str) -> Result<Scope> {
    Ok(Scope { base: Some(merge_base(git, &head, base)?), head: Some(head), ..scope })
}

pub fn merge_base(git: Git, head: &str, base: &str) -> Result<String> {
    let Some(tip) = git.commit(base)? else {
        let remedy = "Check its spelling, or fetch it: a CI checkout often has only one branch.";
        return Err(Error::new(format!("There is no git ref `{base}` to compare with."), remedy));
    };
    git.merge_base(head, &tip)?.ok_or_else(|| {
        let remedy =
            "If this is a shallow clone, run `git fetch --unshallow`. Otherwise name another `--base`.";
        Error::new(format!("The change has no commit in common with `{base}`."), remedy)
    })
}

fn at_path(text: &str, path: &Path, folders: &Folders, snapshot: &Snapshot) -> Result<Scope> {
    let Ok(inside) = path.strip_prefix(&folders.root) else {
        let cause = format!("The scope `{text}` is outside the repository at `{}`.", folders.root.display());
        return Err(Error::new(cause, format!("{FORMS} Use `-C DIR` for another repository.")));
    };
    let target = inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    if target.is_empty() {
        return Ok(Scope::new(ScopeType::Project, "."));
    }
    let scope = Scope::new(ScopeType::File, target);
    ensure_listed(&scope, snapshot)?;
    Ok(scope)
}

/// A scope with no files would give a clean result that means nothing.
pub(super) fn ensure_listed(scope: &Scope, snapshot: &Snapshot) -> Result<()> {
    if path_of(scope).is_none_or(|path| snapshot.holds(path)) {
        return Ok(());
    }
    let cause = format!("The scope `{}` has no file to analyse: it is empty or ignored.", scope.target);
    Err(Error::new(cause, FORMS))
}

pub(super) fn contains(scope: &Scope, file: &str) -> bool {
    path_of(scope).is_none_or(|path| paths::is_within(file, path))
}

fn path_of(scope: &Scope) -> Option<&str> {
    let is_path = matches!(scope.kind, ScopeType::File | ScopeType::WorkingTree) && scope.target != ".";
    is_path.then_some(&scope.target)
}

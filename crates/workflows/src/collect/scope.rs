//! Turns the SCOPE argument into the part of the repository to report on.

use arrears_facts::Snapshot;
use arrears_model::{Scope, ScopeType, paths};

use crate::{Error, Place, Result};

const FORMS: &str = "A scope is `project` (the default), or the path of a file or folder in the repository.";

pub(super) fn project() -> Scope {
    Scope { kind: ScopeType::Project, target: ".".into() }
}

pub(super) fn resolve(text: &str, place: &Place, snapshot: &Snapshot) -> Result<Scope> {
    if text == "project" {
        return Ok(project());
    }
    // An empty argument is most likely an unset shell variable, and must not mean "everything".
    let Some(path) = place.start.join(text).canonicalize().ok().filter(|_| !text.is_empty()) else {
        return Err(Error::new(format!("Unknown scope `{text}`: there is no such file or folder."), FORMS));
    };
    let Ok(inside) = path.strip_prefix(&place.root) else {
        let cause = format!("The scope `{text}` is outside the repository at `{}`.", place.root.display());
        return Err(Error::new(cause, format!("{FORMS} Use `-C DIR` for another repository.")));
    };
    let target = inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    if target.is_empty() {
        return Ok(project());
    }
    let scope = Scope { kind: ScopeType::File, target };
    ensure_listed(&scope, snapshot)?;
    Ok(scope)
}

/// A scope with no files would give a clean result that means nothing.
pub(super) fn ensure_listed(scope: &Scope, snapshot: &Snapshot) -> Result<()> {
    if scope.kind == ScopeType::Project || snapshot.holds(&scope.target) {
        return Ok(());
    }
    let cause = format!("The scope `{}` has no file to analyse: it is empty or ignored.", scope.target);
    Err(Error::new(cause, FORMS))
}

pub(super) fn contains(scope: &Scope, file: &str) -> bool {
    match scope.kind {
        ScopeType::Project => true,
        ScopeType::File => paths::is_within(file, &scope.target),
    }
}

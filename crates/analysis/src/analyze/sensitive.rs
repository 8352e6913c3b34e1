//! The code in reach of a change in which a mistake costs most.

use std::collections::BTreeSet;

use arrears_model::forecast::{Sensitive, Sensitivity};
use arrears_model::{Edge, EdgeKind, SymbolId, paths};

use super::{Footprint, Promise, Terrain};
use arrears_model::wording::words;

#[rustfmt::skip]
const AUTHENTICATION: &[&str] = &[
    "acl", "auth", "authenticate", "authenticated", "authentication", "authenticator", "authorization", "authorize", "authorized", "credential",
    "credentials", "csrf", "jwt", "login", "oauth", "password", "permission", "permissions", "signin", "sso",
];
const VALIDATION: &[&str] =
    &["sanitise", "sanitize", "sanitizer", "ssrf", "validate", "validation", "validator", "verify"];
/// With a word of authentication, these make a name that of a check, and not of what it checks.
#[rustfmt::skip]
const DEMANDS: &[&str] = &[
    "assert", "authenticate", "authorize", "can", "check", "classes", "ensure", "guard", "has", "is", "middleware", "protect", "require", "required", "requires",
];
const MIGRATION: &[&str] = &["migrate", "migration", "migrations", "migrator"];
const DELETION: &[&str] = &["delete", "destroy", "erase", "purge", "wipe"];
const MOST_OF_A_KIND: usize = 3;

fn has(text: &str, wanted: &[&str]) -> bool {
    words(text).any(|word| wanted.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Whether a name is that of a check on who may do something, or on what may be given.
pub(super) fn is_a_check(name: &str) -> bool {
    has(name, AUTHENTICATION) && has(name, DEMANDS)
        || has(name, VALIDATION) && !has(name, &["get", "new", "set", "use"])
}

impl Terrain<'_> {
    fn sensitivity(&self, id: SymbolId) -> Option<Sensitivity> {
        let symbol = self.facts.symbol(id);
        let (name, path) = (symbol.name.as_str(), paths::without_extension(self.path(symbol.file)));
        let is_function = self.facts.shapes.routine(id).is_some();
        match () {
            _ if has(name, AUTHENTICATION) || is_function && has(path, AUTHENTICATION) => {
                Some(Sensitivity::Authentication)
            }
            _ if is_function && has(name, VALIDATION) => Some(Sensitivity::Validation),
            _ if is_function && has(name, MIGRATION) || has(paths::parent(path), MIGRATION) => {
                Some(Sensitivity::Migration)
            }
            _ => (is_function && has(name, DELETION)).then_some(Sensitivity::DataDeletion),
        }
    }
}

impl Footprint<'_> {
    /// In the core, among the functions that it calls, and among those of its own files that use its data.
    pub(super) fn sensitive(&self) -> Vec<Sensitive> {
        let (terrain, facts) = (self.terrain, self.terrain.facts);
        let called =
            self.needs.iter().filter(|it| it.kind == EdgeKind::Use).filter_map(|it| terrain.symbol_at(it.to));
        let called = called.filter(|&it| facts.shapes.routine(it).is_some());
        let reads_data = |edge: &&&Edge| {
            facts.file_of(edge.from) == facts.file_of(edge.to)
                && terrain.symbol_at(edge.to).is_some_and(|it| facts.shapes.routine(it).is_none())
        };
        let called =
            called.chain(self.uses.iter().filter(reads_data).filter_map(|it| terrain.symbol_at(it.from)));
        let mut seen = BTreeSet::new();
        let near = self
            .leading()
            .into_iter()
            .chain(self.functions.iter().copied())
            .chain(called)
            .filter(|&it| seen.insert(it));
        let published = self
            .promised
            .iter()
            .filter(|it| it.1 == Promise::Declared)
            .map(|it| (Sensitivity::PublishedApi, it.0));
        let mut all =
            Vec::from_iter(near.filter_map(|it| Some((terrain.sensitivity(it)?, it))).chain(published));
        all.sort_by_key(|it| it.0);
        let first = all.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.iter().take(MOST_OF_A_KIND));
        let describe = |&(kind, id): &(_, SymbolId)| {
            let at = terrain.declaration(id);
            Sensitive {
                kind,
                name: facts.qualified_name(id),
                file: terrain.path(at.file).to_owned(),
                line: at.line,
            }
        };
        first.map(describe).collect()
    }
}

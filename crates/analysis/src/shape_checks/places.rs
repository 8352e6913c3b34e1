//! Reasons why two copies have to stay where they are.

use arrears_model::{Abstraction, Facts, FileId, SymbolId, SymbolKind, paths};

use super::{ShapeCheck, ShapeEvidence};
use crate::sites;
use crate::survey::Survey;

pub const TWINS: ShapeCheck = ShapeCheck {
    name: "twins",
    looks_for: "Copies for different platforms, builds or versions of an API.",
    searched: "They are not for different platforms or versions.",
};

pub const SEPARATE_PACKAGES: ShapeCheck = ShapeCheck {
    name: "separate-packages",
    looks_for: "Copies in packages of which neither uses the other, and that use no third package of the repository.",
    searched: "One package is within reach of them all.",
};

pub const PARALLEL: ShapeCheck = ShapeCheck {
    name: "parallel",
    looks_for: "The same method in two implementations of one interface, or copies in sibling folders that each hold such an \
                implementation, as the drivers for several databases do.",
    searched: "They are not parallel implementations of one interface.",
};

const PLATFORMS: &[&str] = &[
    "aarch64", "amd64", "android", "arm", "arm64", "browser", "bsd", "bun", "darwin", "deno", "freebsd",
    "ios", "linux", "mac", "macos", "native", "netbsd", "node", "openbsd", "osx", "plan9", "posix",
    "solaris", "unix", "wasi", "wasm", "web", "win", "win32", "windows", "x86",
];

/// Each copy is a file, and the symbol that it is or stands in.
pub fn apart(survey: &Survey, copies: [(FileId, Option<SymbolId>); 2]) -> Option<ShapeEvidence> {
    let (facts, [(one, _), (other, _)]) = (survey.facts, copies);
    if let Some(saw) = twins(facts, copies) {
        return Some(TWINS.refutes(saw));
    }
    if let Some(interface) = parallel(survey, copies) {
        let (name, at) = (facts.qualified_name(interface), facts.location(interface));
        let saw = format!("They belong to parallel implementations of `{name}` at {}.", facts.place(at));
        return Some(PARALLEL.refutes(saw).at(at));
    }
    let name = |file| facts.file(file).package.map(|it| facts.package(it).name.as_str()).unwrap_or_default();
    (!survey.share_a_package(one, other)).then(|| {
        SEPARATE_PACKAGES.refutes(format!(
            "`{}` and `{}` have no package in common to hold one copy.",
            name(one),
            name(other)
        ))
    })
}

/// The interface that both copies help to implement, each in its own way.
fn parallel(survey: &Survey, copies: [(FileId, Option<SymbolId>); 2]) -> Option<SymbolId> {
    let facts = survey.facts;
    let (folders, files) = (copies.map(|it| survey.folder(it.0)), copies.map(|it| &facts.file(it.0).path));
    let are_drivers = folders[0] != folders[1]
        && paths::parent(folders[0]) == paths::parent(folders[1])
        && paths::file_name(files[0]) == paths::file_name(files[1]);
    let types = copies.map(|it| survey.type_of(it.1?));
    let names = copies.map(|it| it.1.map(|it| facts.symbol(it).name));
    let are_counterparts = types[0] != types[1] && names[0] == names[1];
    let joins = |it: &&Abstraction| {
        let has_one_in =
            |folder| it.implementers.iter().any(|&it| survey.folder(facts.symbol(it).file) == folder);
        let interface = facts.symbol(it.symbol);
        // What a class does not ask for could move up into it.
        let asks_for_it = || {
            let mut members = facts.file(interface.file).symbol_ids().map(|it| facts.symbol(it));
            interface.kind != SymbolKind::Class
                || members.any(|own| own.container == Some(it.symbol) && Some(own.name) == names[0])
        };
        (are_drivers && folders.into_iter().all(has_one_in))
            || (are_counterparts
                && types.iter().all(|own| own.is_some_and(|own| it.implementers.contains(&own)))
                && asks_for_it())
    };
    let all = facts.shapes.abstractions.iter().filter(|_| are_drivers || are_counterparts);
    // The one with the fewest implementers says the most.
    all.filter(joins).min_by_key(|it| it.implementers.len()).map(|it| it.symbol)
}

fn twins(facts: &Facts, [(one, first), (other, second)]: [(FileId, Option<SymbolId>); 2]) -> Option<String> {
    let paths = [one, other].map(|file| facts.file(file).path.as_str());
    if let (Some(first), Some(second)) = (first, second)
        && first != second
        && facts.shapes.routine(first).is_none_or(|it| {
            it.signature.parameters.iter().map(|it| it.declared).eq(parameter_types(facts, second))
        })
        && sites::declarations(facts, first).contains(&second)
    {
        return Some(format!("They are both `{}`, for different builds.", facts.qualified_name(first)));
    }
    let [ours, theirs] = paths.map(|path| path.split(|c: char| !c.is_alphanumeric()).collect::<Vec<_>>());
    let own =
        ours.iter().filter(|it| !theirs.contains(it)).chain(theirs.iter().filter(|it| !ours.contains(it)));
    let marks: Vec<_> = own.clone().filter(|word| PLATFORMS.contains(word) || is_version(word)).collect();
    // With one mark, the other file is the plain one only if nothing else tells the two apart.
    let is_twin = marks.len() > 1 || (marks.len() == 1 && own.count() <= 2);
    marks
        .first()
        .filter(|_| is_twin)
        .map(|mark| format!("{} and {} are variants, one of them for `{mark}`.", paths[0], paths[1]))
}

fn parameter_types(facts: &Facts, id: SymbolId) -> impl Iterator<Item = Option<arrears_model::Name>> {
    facts.shapes.routine(id).into_iter().flat_map(|it| &it.signature.parameters).map(|it| it.declared)
}

/// `v2`, `v1beta1`.
fn is_version(word: &str) -> bool {
    word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

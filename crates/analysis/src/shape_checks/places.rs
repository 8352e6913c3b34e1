//! Reasons why two copies have to stay where they are.

use arrears_model::{Facts, FileId, SymbolId};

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
    let name = |file| facts.file(file).package.map(|it| facts.package(it).name.as_str()).unwrap_or_default();
    (!survey.share_a_package(one, other)).then(|| {
        SEPARATE_PACKAGES.refutes(format!(
            "`{}` and `{}` have no package in common to hold one copy.",
            name(one),
            name(other)
        ))
    })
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

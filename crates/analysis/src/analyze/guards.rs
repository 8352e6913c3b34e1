//! The checks that a diff takes out or switches off. They are found by their text, in any language.

use std::collections::BTreeMap;

use arrears_model::FileDiff;
use arrears_model::analyze::Anchor;

use super::sensitive::is_a_check;
use super::{LONGEST_CODE, is_comment};

/// A statement that starts with one of these refuses to go on.
const REFUSALS: &[&str] = &["abort", "bail", "panic", "raise", "throw"];
/// So does a `return` with one of these.
const FAILURES: &[&str] = &[
    "Err",
    "Errorf",
    "Forbidden",
    "NewError",
    "Unauthorized",
    "badRequest",
    "errors.New",
    "forbidden",
    "unauthorized",
];
/// A condition with one of these only passes on the failure of some other call.
const PLUMBING: &[&str] = &["err != nil", "err == nil", "if let Err"];
/// Without their spaces.
const SWITCHES: &[&str] = &[
    "InsecureSkipVerify:true",
    "csrf_exempt",
    "danger_accept_invalid_certs(true",
    "rejectUnauthorized:false",
    "verify=False",
    "csrf().disable",
];
/// How far below its condition a refusal may stand.
const NEAR: usize = 3;

fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// What a line calls or is decorated with.
fn calls(line: &str) -> impl Iterator<Item = &str> {
    let is_declaration =
        names(line).any(|it| matches!(it, "def" | "fn" | "func" | "function")) && !line.contains("=>");
    let called = line.split_inclusive('(').filter_map(|it| names(it.strip_suffix('(')?).last());
    called
        .chain(line.strip_prefix('@').filter(|it| !it.contains('(')).and_then(|it| names(it).last()))
        .filter(move |_| !is_declaration)
}

fn refuses(line: &str) -> bool {
    names(line).any(|it| REFUSALS.contains(&it))
        || names(line).any(|it| it == "return") && FAILURES.iter().any(|it| line.contains(it))
}

/// The code on one side of the hunks, each line with its number and those that follow it in its hunk.
fn side(diff: &FileDiff, is_old: bool) -> Vec<(u32, Vec<&str>)> {
    let all = Vec::from_iter(if is_old { &diff.before } else { &diff.after }.lines().map(str::trim));
    let hunks = diff.hunks.iter().map(|it| if is_old { it.old.clone() } else { it.new.clone() });
    let lines = hunks.flat_map(|hunk| hunk.clone().map(move |line| (line, hunk.end)));
    let with_next = lines.map(|(line, end)| {
        (line, all[line as usize - 1..end as usize - 1].iter().copied().take(1 + NEAR).collect::<Vec<_>>())
    });
    with_next.filter(|(_, text)| !is_comment(text[0])).collect()
}

fn is_condition(lines: &[&str]) -> bool {
    let first = lines[0].trim_start_matches(['}', ' ']).trim_start_matches("else ");
    matches!(names(first).next(), Some("if" | "elif" | "unless"))
        && !PLUMBING.iter().any(|it| first.contains(it))
        && (refuses(first)
            || lines[1..].iter().take_while(|it| !names(it).any(|it| it == "else")).any(|it| refuses(it)))
}

/// `survives` tells whether the function around an old line of a file is still there. A check that goes with its
/// function, or that moves or is reworded, does not count.
pub(super) fn removed(files: &[&FileDiff], survives: impl Fn(&FileDiff, u32) -> bool) -> Vec<Anchor> {
    let new = Vec::from_iter(
        files.iter().flat_map(|&diff| side(diff, false).into_iter().map(move |it| (diff, it))),
    );
    let old =
        Vec::from_iter(files.iter().flat_map(|&diff| side(diff, true).into_iter().map(move |it| (diff, it))));
    let mut added = BTreeMap::<&str, usize>::new();
    new.iter().flat_map(|(_, (_, lines))| calls(lines[0])).for_each(|it| *added.entry(it).or_default() += 1);
    let conditions = Vec::from_iter(
        new.iter().map(|(_, (_, lines))| lines).filter(|it| is_condition(it) || it[0].contains("if ")),
    );
    let anchor = |path: &str, line, code: &str, note: &str| Anchor {
        file: path.to_owned(),
        line,
        code: code.chars().take(LONGEST_CODE).collect(),
        note: note.to_owned(),
    };
    let mut guards = Vec::new();
    for (diff, (line, lines)) in old.iter().filter(|(diff, (line, _))| survives(diff, *line)) {
        let own = Vec::from_iter(names(lines[0]).filter(|it| it.len() > 2));
        let is_reworded = |other: &&Vec<&str>| {
            2 * own.iter().filter(|&&it| names(other[0]).any(|own| own == it)).count() >= own.len()
        };
        let mut is_lost = |name: &str| added.get_mut(name).filter(|it| **it > 0).map(|it| *it -= 1).is_none();
        let loses_a_call = calls(lines[0]).filter(|it| is_a_check(it)).filter(|it| is_lost(it)).count() > 0;
        if loses_a_call || is_condition(lines) && !conditions.iter().any(is_reworded) {
            guards.push(anchor(
                diff.old_path.as_deref().unwrap_or(&diff.path),
                *line,
                lines[0],
                "removes the check that was at",
            ));
        }
    }
    let switch = |line: &str| SWITCHES.iter().find(|&it| line.replace(' ', "").contains(it));
    let is_new = |line: &str| {
        switch(line).is_some_and(|own| old.iter().all(|(_, (_, lines))| switch(lines[0]) != Some(own)))
    };
    let switched = new.iter().filter(|(_, (_, lines))| is_new(lines[0]) && !lines[0].contains("import"));
    guards.extend(
        switched.map(|(diff, (line, lines))| anchor(&diff.path, *line, lines[0], "switches off a check at")),
    );
    guards
}

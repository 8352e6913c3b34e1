//! Source 5: conflict markers, debugging, stubs, commented-out code and stray files that the change adds.

use std::collections::BTreeMap;

use arrears_model::wording::{list_some, words};
use arrears_model::{
    EdgeKind, Factor, Facts, FileDiff, FileId, FileTraits, FollowUpKind, Residue, ResidueKind, SymbolId,
    SymbolTraits, paths,
};

use super::{Found, Harvest, Work, quoted};

/// Code in a folder, a file or a function with such a word in its name prints as its job.
const PRINTERS: &[&str] = &[
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "bin",
    "cli",
    "cmd",
    "command",
    "commands",
    "console",
    "debug",
    "demo",
    "display",
    "dump",
    "example",
    "examples",
    "log",
    "logger",
    "logging",
    "main",
    "output",
    "print",
    "printer",
    "prompt",
    "report",
    "reporter",
    "script",
    "scripts",
    "show",
    "tasks",
    "tools",
    "trace",
    "usage",
    "xtask",
];
const STRAY_EXTENSIONS: &[&str] = &["bak", "orig", "rej", "swo", "swp", "tmp"];
const STRAY_NAMES: &[&str] =
    &[".DS_Store", "Thumbs.db", "debug.log", "nohup.out", "npm-debug.log", "yarn-error.log"];

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    let is_own = |it: &(FileId, &FileDiff)| work.after.file(it.0).traits.contains(FileTraits::OWN);
    // What was taken out in one place and put in at another has only moved.
    let earlier =
        BTreeMap::from_iter(work.diff.iter().map(|it| (&it.path, (work.residue)(&it.path, &it.before))));
    let mut removed = Vec::from_iter(work.diff.iter().flat_map(|diff| {
        earlier[&diff.path].iter().filter(|it| diff.hunks.iter().any(|hunk| hunk.old.contains(&it.line)))
    }));
    for (file, diff) in work.touched().filter(is_own) {
        if is_stray(diff) {
            stray(work, diff, harvest);
            continue;
        }
        let (all, mut added) = ((work.residue)(&diff.path, &diff.after), BTreeMap::<_, Vec<_>>::new());
        for residue in all.iter().filter(|it| diff.adds(it.line)) {
            let moved = removed
                .iter()
                .position(|it| it.text == residue.text && it.kind != ResidueKind::ConflictMarker);
            if let Some(at) = moved {
                removed.swap_remove(at);
            } else if let Some(kind) = kind_of(work.after, file, diff, residue, [&earlier[&diff.path], &all])
            {
                added.entry(kind).or_default().push(residue);
            }
        }
        added.into_iter().for_each(|(kind, all)| describe(work, diff, kind, &all, harvest));
    }
}

fn is_stray(diff: &FileDiff) -> bool {
    let name = paths::file_name(&diff.path);
    diff.old_path.is_none()
        && (STRAY_EXTENSIONS.contains(&paths::extension(name))
            || STRAY_NAMES.contains(&name)
            || name.ends_with('~')
            || paths::without_extension(name).ends_with(" copy")
            || ["_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"]
                .iter()
                .any(|it| name.split_once(it).is_some_and(|it| it.1.starts_with(char::is_numeric))))
}

fn stray(work: &Work, diff: &FileDiff, harvest: &mut Harvest) {
    let found = Found {
        kind: FollowUpKind::StrayFile,
        path: &diff.path,
        line: None,
        key: "",
        title: format!("Delete the stray {}", quoted(paths::file_name(&diff.path))),
        evidence: "The change adds it, and its name is one that editors, merges and tools give to what they leave behind.".to_owned(),
        finish_line: "The file is gone, or git ignores it.".to_owned(),
        risk: Factor::new(2, "it would stay in history for good"),
        cheapness: Factor::new(3, "it is one file to delete"),
    };
    harvest.add(work, found);
}

/// `None` if it belongs there. `versions` are all that the file had before the change, and has now.
fn kind_of(
    facts: &Facts,
    file: FileId,
    diff: &FileDiff,
    residue: &Residue,
    versions: [&[Residue]; 2],
) -> Option<FollowUpKind> {
    let holds = |&it: &SymbolId| {
        (facts.symbol(it).extent.start_line..=facts.symbol(it).extent.end_line).contains(&residue.line)
    };
    let holders = Vec::from_iter(facts.file(file).symbol_ids().filter(holds));
    let is_test =
        facts.file(file).is_test() || holders.iter().any(|&it| facts.is_test_code(facts.graph.symbol(it)));
    let is_print = |it: &&Residue| matches!(it.kind, ResidueKind::Output | ResidueKind::BareOutput);
    let prints_as_its_job = || {
        let names = holders.iter().map(|&it| facts.symbol(it).name.as_str()).chain([diff.path.as_str()]);
        let mut before =
            diff.after.lines().take(residue.line as usize).skip((residue.line as usize).saturating_sub(2));
        // Java's sources stand under `src/main`.
        names
            .flat_map(|it| words(it.rsplit("src/main/").next().unwrap_or(it)))
            .any(|it| PRINTERS.contains(&it.to_lowercase().as_str()))
            || facts.file(file).traits.contains(FileTraits::SCRIPT)
            || diff.after.starts_with("#!")
            || versions[0].iter().filter(is_print).count() > 1
            || versions[1].iter().filter(|it| it.kind == ResidueKind::Output).count() > 1
            || before.any(|line| {
                ["catch", "except", "err != nil", "Err(", "rescue", "verbose", "DEBUG", "debug"]
                    .iter()
                    .any(|it| line.contains(it))
            })
    };
    // A method that subclasses supply has to fail where they do not.
    let is_abstract = || {
        holders.iter().any(|&it| {
            let traits = facts.symbol(it).traits;
            traits.contains(SymbolTraits::ABSTRACT)
                || facts.graph.incoming(facts.graph.symbol(it)).any(|it| it.kind == EdgeKind::Override)
        })
    };
    match residue.kind {
        ResidueKind::ConflictMarker => Some(FollowUpKind::ConflictMarker),
        ResidueKind::Breakpoint => Some(FollowUpKind::Breakpoint),
        ResidueKind::DebugOutput => Some(FollowUpKind::DebugOutput),
        ResidueKind::BareOutput => (!prints_as_its_job()).then_some(FollowUpKind::DebugOutput),
        ResidueKind::Output => None,
        // A double in a test implements no more than it has to.
        ResidueKind::Stub => {
            (!is_test && !is_abstract() || residue.text.starts_with("todo!")).then_some(FollowUpKind::Stub)
        }
        ResidueKind::CommentedCode => Some(FollowUpKind::CommentedCode),
    }
}

fn describe(work: &Work, diff: &FileDiff, kind: FollowUpKind, all: &[&Residue], harvest: &mut Harvest) {
    let (first, one_line) = (quoted(&all[0].text), Factor::new(3, "it takes deleting a line"));
    let (title, finish_line, risk, cheapness) = match kind {
        FollowUpKind::ConflictMarker => (
            format!("Resolve the conflict in {}", quoted(paths::file_name(&diff.path))),
            "The file has no conflict marker.",
            Factor::new(3, "a merge was left half done"),
            Factor::new(2, "both sides are there to choose from"),
        ),
        FollowUpKind::Breakpoint => (
            format!("Remove {first}"),
            "The breakpoint is gone.",
            Factor::new(3, "it stops the program"),
            one_line,
        ),
        FollowUpKind::DebugOutput => (
            format!("Remove the debugging output {first}"),
            "It is gone, or goes through the project's logger.",
            Factor::new(2, "it prints for whoever runs the code"),
            one_line,
        ),
        FollowUpKind::Stub => (
            format!("Write the code that {first} stands for"),
            "The stub is gone.",
            Factor::new(3, "it fails when it is reached"),
            Factor::new(2, "its size is not known"),
        ),
        _ => (
            format!("Delete or restore the commented-out {first}"),
            "The code runs, or is gone.",
            Factor::new(1, "it does no harm when the code runs"),
            Factor::new(3, "it takes deleting a comment"),
        ),
    };
    let evidence = match all {
        [_] => "The change adds it.".to_owned(),
        _ => format!(
            "The change adds such lines at {}.",
            list_some(all.iter().map(|it| it.line.to_string()).collect(), 10)
        ),
    };
    let key = Vec::from_iter(all.iter().map(|it| it.text.as_str())).join("\n");
    let (path, line, finish_line) = (diff.path.as_str(), Some(all[0].line), finish_line.to_owned());
    harvest.add(work, Found { kind, path, line, key: &key, title, evidence, finish_line, risk, cheapness });
}

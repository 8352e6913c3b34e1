//! What ten times the size costs, in each direction that a repository can grow in.

use std::path::Path;

use crate::Result;
use crate::editor::Editor;
use crate::measure::{Bench, Cost};
use crate::projects::{self, LANGUAGES};

const WORKFLOWS: &[&str] =
    &["collect --history", "report", "prospect --yes", "analyze part1 --yes --no-record"];

pub fn print(bench: &Bench) -> Result<()> {
    println!("\n| Project | Command | A tenth of it | All of it | Ratio |\n|---|---|--:|--:|--:|");
    let rows = |what: String,
                size: usize,
                commands: &[&str],
                write: &dyn Fn(&Path, usize) -> Result<()>|
     -> Result<()> {
        let name = format!("{} {what}", arrears_model::wording::number(size));
        if !name.contains(bench.only) {
            return Ok(());
        }
        let (small, large) = (tempfile::tempdir()?, tempfile::tempdir()?);
        write(small.path(), size / 10)?;
        write(large.path(), size)?;
        for command in commands {
            let run = |folder| bench.arrears(folder, &format!("{command} --no-cache"));
            let [less, more] = bench.in_turn(|| run(small.path()), || run(large.path()))?;
            println!("| {name} | `{command}` | {less} | {more} | {:.1} |", more.seconds / less.seconds);
        }
        Ok(())
    };
    rows("commits".into(), 100_000, WORKFLOWS, &|folder, commits| {
        projects::history(folder, 200, commits, 2)
    })?;
    rows("files in one commit".into(), 20_000, WORKFLOWS, &|folder, files| {
        projects::history(folder, files, 2, files)
    })?;
    rows("copies of a function".into(), 5_000, &["collect"], &projects::copies)?;
    for language in LANGUAGES {
        let name = language.name;
        rows(format!("calls in a chain, {name}"), 100_000, &["collect"], &|folder, size| {
            language.chain(folder, size, true)
        })?;
        rows(format!("calls in a dead chain, {name}"), 100_000, &["collect"], &|folder, size| {
            language.chain(folder, size, false)
        })?;
        rows(format!("members of one name, {name}"), 10_000, &["collect"], &|folder, size| {
            language.same_name(folder, size)
        })?;
    }
    if "10,000 edits".contains(bench.only) {
        let (less, more) = (typing(bench, 1_000)?, typing(bench, 10_000)?);
        println!("| 10,000 edits | `lsp` | {less} | {more} | {:.1} |", more.seconds / less.seconds);
    }
    Ok(())
}

/// Each edit brings a name that is new, and every other one a new function.
fn typing(bench: &Bench, edits: usize) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    projects::copies(folder.path(), 50)?;
    let text = |it: usize| {
        format!("def total(items, limit):\n    print(items.step{it})\ndef idle{}():\n    pass\n", it / 2)
    };
    let mut editor = Editor::open(bench, folder.path(), "part0.py", &text(0))?;
    let seconds = (1..=edits).map(|it| editor.type_in(&text(it))).sum::<Result<_>>()?;
    Ok(Cost { seconds, mebibytes: editor.close()? })
}

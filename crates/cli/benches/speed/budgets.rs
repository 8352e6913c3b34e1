//! arrears against its peers and its budgets, on copies of real checkouts.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Result;
use crate::editor::Editor;
use crate::measure::{Bench, Cost};

/// The checkout, our arguments, the peer with its own, and the greatest ratio that is allowed.
const RACES: [(&str, &str, &str, &str, f64); 7] = [
    ("excalidraw", "collect --lens unused-code", "fallow", "dead-code --no-cache", 0.4),
    ("umami", "collect --lens unused-code", "fallow", "dead-code --no-cache", 0.6),
    ("django", "collect --lens unused-code", "jscpd", ". --dead-code", 0.5),
    ("paperless-ngx", "collect --lens unused-code", "jscpd", ". --dead-code", 1.0),
    ("excalidraw", "collect", "fallow", "--no-cache", 0.25),
    ("django", "collect --lens redundancy", "jscpd", ". -f python", 0.6),
    ("vite", "prospect --yes", "fallow", "health --hotspots --no-cache", 0.33),
];
/// The checkout, a file in it, and a function to add to that, with `#` for a number and `@` for one in its name.
const EDITS: [(&str, &str, &str); 2] = [
    (
        "excalidraw",
        "packages/excalidraw/components/App.tsx",
        "function idle@() {\n  console.log(window.step#);\n}\n",
    ),
    ("django", "django/db/models/query.py", "def _idle@(it):\n    print(it.step#)\n"),
];
const ALL_BUT_RESOURCES: &str =
    "--lens unused-code --lens redundancy --lens over-abstraction --lens speculative-generalization";
const COLD: &str = "--no-cache --format json";

pub fn print(bench: &Bench, checkouts: &Path) -> Result<()> {
    let copy_of = |name: &str| -> Result<PathBuf> {
        let place = bench.scratch.path().join(name);
        if !place.exists() {
            copy(&checkouts.join(name), &place)
                .map_err(|it| format!("cannot copy the checkout `{name}`: {it}"))?;
        }
        Ok(place)
    };
    let row =
        |work: String, against: &str, budget: f64, measure: &dyn Fn() -> Result<[Cost; 2]>| -> Result<()> {
            if work.contains(bench.only) {
                let [ours, other] = measure()?;
                println!(
                    "| {work} | {ours} | {against} | {other} | {:.2} | {budget} |",
                    ours.seconds / other.seconds
                );
            }
            Ok(())
        };
    println!("| Work | arrears | Against | Its cost | Ratio | Budget |\n|---|--:|---|--:|--:|--:|");
    for (name, ours, peer, theirs, budget) in RACES {
        row(format!("`{ours}`, {name}"), &format!("`{peer} {theirs}`"), budget, &|| {
            let (folder, peer) = (copy_of(name)?, native(checkouts, peer)?);
            // A peer exits with 1 when it finds something.
            bench.in_turn(
                || bench.arrears(&folder, &format!("{ours} {COLD}")),
                || bench.once(&peer, &folder, theirs, 1),
            )
        })?;
    }
    let edits = Cell::new(0);
    let edited = |name: &str, file: &str, function: &str, renames: bool| -> Result<String> {
        let number = edits.replace(edits.get() + 1).to_string();
        let function = function.replace('#', &number).replace('@', if renames { &number } else { "" });
        Ok(fs::read_to_string(checkouts.join(name).join(file))? + &function)
    };
    let cold = |folder: &Path| bench.arrears(folder, &format!("collect {COLD}"));
    for (name, file, function) in EDITS {
        row(format!("`collect` after one edit, {name}"), "its cold run", 0.35, &|| {
            let folder = copy_of(name)?;
            let again = || {
                fs::write(folder.join(file), edited(name, file, function, false)?)?;
                bench.arrears(&folder, "collect --format json")
            };
            bench.in_turn(again, || cold(&folder))
        })?;
    }
    for ((name, file, function), renames) in EDITS.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let edit = if renames { "a new function" } else { "an edit in a function" };
        row(format!("`lsp` after {edit}, {name}"), "a cold `collect`", 0.1, &|| {
            let (folder, text) = (copy_of(name)?, || edited(name, file, function, renames));
            // Until then, the server takes the fresh copy for files that are still being written.
            std::thread::sleep(Duration::from_secs(3));
            let editor = RefCell::new(Editor::open(bench, &folder, file, &text()?)?);
            let type_in = || Ok(Cost { seconds: editor.borrow_mut().type_in(&text()?)?, mebibytes: 0 });
            let [ours, other] = bench.in_turn(type_in, || cold(&folder))?;
            Ok([Cost { mebibytes: editor.into_inner().close()?, ..ours }, other])
        })?;
    }
    for name in ["excalidraw", "umami", "django", "paperless-ngx"] {
        row(format!("`collect`, {name}"), "the same without `unused-resources`", 1.1, &|| {
            let folder = copy_of(name)?;
            bench.in_turn(
                || cold(&folder),
                || bench.arrears(&folder, &format!("collect {ALL_BUT_RESOURCES} {COLD}")),
            )
        })?;
    }
    row("`collect`, ten copies of django".to_owned(), "one copy", 11.0, &|| {
        let (one, ten) = (copy_of("django")?, bench.scratch.path().join("ten"));
        (0..10).try_for_each(|it| copy(&checkouts.join("django"), &ten.join(format!("copy{it}"))))?;
        bench.in_turn(|| cold(&ten), || cold(&one))
    })
}

/// The peer's own binary, without the Node.js script that npm puts before it.
fn native(checkouts: &Path, peer: &str) -> Result<PathBuf> {
    let modules = checkouts.join("node_modules");
    let packages =
        [modules.join("@fallow-cli"), modules].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let for_a_platform = packages.filter(|it| it.file_name().to_string_lossy().contains('-'));
    let found = for_a_platform
        .flat_map(|it| [it.path().join(peer), it.path().join("bin").join(peer)])
        .find(|it| it.is_file());
    Ok(found.ok_or_else(|| {
        format!("no `{peer}`: run `npm install --prefix {} fallow@3.54.0 jscpd@5.4.3`", checkouts.display())
    })?)
}

/// Some of the commands write to a checkout.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    let entries = fs::read_dir(from)?;
    fs::create_dir_all(to)?;
    for entry in entries {
        let entry = entry?;
        match (entry.file_type()?, to.join(entry.file_name())) {
            (kind, to) if kind.is_dir() && entry.file_name() != ".arrears" => copy(&entry.path(), &to)?,
            (kind, to) if kind.is_file() => _ = fs::copy(entry.path(), to)?,
            _ => {}
        }
    }
    Ok(())
}

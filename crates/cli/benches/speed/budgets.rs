//! arrears against its peers and its budgets, on copies of real checkouts.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::measure::{Bench, Cost};

/// The checkout, our arguments, the peer with its own, and the greatest ratio that is allowed.
const RACES: [(&str, &str, &str, &str, f64); 5] = [
    ("excalidraw", "collect --lens unused-code", "fallow", "dead-code --no-cache", 0.5),
    ("django", "collect --lens unused-code", "jscpd", ". --dead-code", 0.5),
    ("excalidraw", "collect", "fallow", "--no-cache", 0.33),
    ("django", "collect --lens redundancy", "jscpd", ". -f python", 0.67),
    ("vite", "prospect --yes", "fallow", "health --hotspots --no-cache", 0.33),
];
/// The checkout, a file in it, and how a comment starts there.
const EDITS: [(&str, &str, &str); 2] = [
    ("excalidraw", "packages/excalidraw/components/App.tsx", "//"),
    ("django", "django/db/models/query.py", "#"),
];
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
    for (name, file, comment) in EDITS {
        row(format!("`collect` after one edit, {name}"), "its cold run", 0.5, &|| {
            let folder = copy_of(name)?;
            let again = || {
                writeln!(fs::File::options().append(true).open(folder.join(file))?, "{comment} An edit.")?;
                bench.arrears(&folder, "collect --format json")
            };
            bench.in_turn(again, || bench.arrears(&folder, &format!("collect {COLD}")))
        })?;
    }
    row("`collect`, ten copies of django".to_owned(), "one copy", 12.0, &|| {
        let (one, ten) = (copy_of("django")?, bench.scratch.path().join("ten"));
        (0..10).try_for_each(|it| copy(&checkouts.join("django"), &ten.join(format!("copy{it}"))))?;
        let collect = |folder| bench.arrears(folder, &format!("collect {COLD}"));
        bench.in_turn(|| collect(&ten), || collect(&one))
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

//! `arrears learn`, and the summaries that arrears ships.

mod by_types;

use std::fs;

use arrears_ir::knowledge::Summary;
use miniz_oxide::inflate::decompress_to_vec;

use crate::support::{Project, claim_named, rows};

const PYTHON: &str = r#"
-- .gitignore --
.venv
-- requirements.txt --
relay==2.1.0
-- main.py --
import relay

class Hooks:
    def on_open(self):
        return 1

    def after_retry(self):
        return 2

    def describe(self):
        return 3

if __name__ == "__main__":
    relay.attach(Hooks())
-- .venv/pyvenv.cfg --
home = /usr/bin
-- .venv/lib/python3.12/site-packages/relay-2.1.0.dist-info/METADATA --
Name: relay
Version: 2.1.0
-- .venv/lib/python3.12/site-packages/relay-2.1.0.dist-info/RECORD --
relay/__init__.py,,
-- .venv/lib/python3.12/site-packages/relay/__init__.py --
open("it-ran", "w")

def attach(hooks, step="start"):
    hooks.on_open()
    getattr(hooks, f"after_{step}")()
"#;
const LIBRARY: &str = ".venv/lib/python3.12/site-packages/relay/__init__.py";
const SUMMARY: &str = ".arrears/libraries/pypi/relay.toml";

fn statuses(project: &Project) -> [String; 3] {
    let result = project.json(&[]);
    let status = |name| claim_named(&result, name)["status"].as_str().unwrap().to_owned();
    ["Hooks.on_open", "Hooks.after_retry", "Hooks.describe"].map(status)
}

const IN_DOUBT: [&str; 3] = ["needs_measurement"; 3];

#[test]
fn a_summary_turns_doubts_into_verdicts_with_nothing_installed_or_run() {
    let project = Project::new(PYTHON);
    assert_eq!(statuses(&project), IN_DOUBT);

    let learned = project.json(&["learn"]);
    fs::remove_dir_all(project.path(".venv")).unwrap();

    assert_eq!(rows(&learned["libraries"], &["module", "file"]), [format!("relay {SUMMARY}")]);
    assert_eq!(statuses(&project), ["retained", "needs_measurement", "finding"]);
    assert!(!project.path("it-ran").exists());
}

#[test]
fn git_sees_the_summaries() {
    let project = Project::new(PYTHON);
    project.git(&["init", "-q"]);
    project.run(&[]).exits(0);
    project.run(&["learn"]).exits(0).prints("Summarised 1 library");
    assert!(project.git(&["status", "--porcelain", "-uall"]).contains(SUMMARY));
}

#[test]
fn a_library_that_may_call_anything_makes_no_finding() {
    let project = Project::new(PYTHON);
    project.append(LIBRARY, "    for name in dir(hooks):\n        getattr(hooks, name)()\n");

    assert!(project.json(&["learn"])["libraries"][0]["open"].as_str().unwrap().contains("any member"));
    assert_eq!(statuses(&project), ["retained", "needs_measurement", "needs_measurement"]);
}

#[test]
fn a_summary_of_another_major_version_or_a_damaged_one_is_not_used() {
    let project = Project::new(PYTHON);
    project.run(&["learn"]).exits(0);
    project.write("requirements.txt", "relay==3.0.0\n");
    assert_eq!(statuses(&project), IN_DOUBT);

    project.write("requirements.txt", "relay==2.4.0\n");
    assert_eq!(statuses(&project)[2], "finding");
    project.write(SUMMARY, "<<<<<<< HEAD\n");
    assert_eq!(statuses(&project), IN_DOUBT);
    assert!(project.json(&[])["gaps"].to_string().contains(SUMMARY));
}

#[test]
fn with_nothing_installed_it_says_what_to_do() {
    let project = Project::new(PYTHON);
    fs::remove_dir_all(project.path(".venv")).unwrap();
    let mut command = project.command(&["learn"]);
    command.env_remove("VIRTUAL_ENV").env_remove("CONDA_PREFIX");
    crate::support::Output::of(&mut command)
        .exits(2)
        .complains("None of the dependencies is installed: relay");
    project.run(&["learn", "--from", "nowhere"]).exits(2).complains("`nowhere` is not a folder");
}

#[test]
fn an_npm_package_is_learned_with_what_it_passes_values_on_to() {
    let project = Project::new(
        r#"
-- .gitignore --
node_modules
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" }, "dependencies": { "courier": "^1.2.0" } }
-- main.js --
import { attach } from "courier";
class Hooks {
  onOpen() { return 1; }
  describeAll() { return 2; }
}
attach(new Hooks());
-- node_modules/courier/package.json --
{ "name": "courier", "version": "1.2.3", "dependencies": { "courier-core": "1" } }
-- node_modules/courier/index.js --
export { attach } from "courier-core";
-- node_modules/courier-core/package.json --
{ "name": "courier-core", "version": "1.0.0" }
-- node_modules/courier-core/index.js --
export function attach(hooks) { hooks.onOpen(); }
"#,
    );
    assert_eq!(rows(&project.json(&["learn"])["libraries"], &["module"]), ["courier", "courier-core"]);
    let result = project.json(&[]);
    let statuses = ["Hooks.onOpen", "Hooks.describeAll"].map(|it| &claim_named(&result, it)["status"]);
    assert_eq!(statuses, ["retained", "finding"]);
}

#[test]
fn the_shipped_summaries_are_valid_and_take_3_mb_of_the_program_at_most() {
    let mut bytes = 0;
    for (_, language) in arrears_facts::registry().languages() {
        for file in language.data().get_dir("libraries").into_iter().flat_map(|it| it.files()) {
            let text = String::from_utf8(decompress_to_vec(file.contents()).unwrap()).unwrap();
            assert!(!Summary::parse(&text).unwrap().versions.is_empty(), "{}", file.path().display());
            bytes += file.contents().len();
        }
    }
    assert!((1..=3_000_000).contains(&bytes), "{bytes}");
}

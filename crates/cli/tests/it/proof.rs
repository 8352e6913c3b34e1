//! `collect --prove`, with shell scripts for a project's build and tests.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Output, Project, claim_named};

const SHOP: &str = r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
import { total } from "./cart.js";
import { tax } from "./tax.js";
console.log(total, tax, globalThis[process.argv[2]]);
-- cart.js --
export const total = 1;
export function halve() {}
export function rebate() { return halve(); }
export function wrap() {}
-- tax.js --
export const tax = 2;
export function exempt() {}
"#;

/// Stands for a compiler that reads one file.
const BUILD: &str = "! grep -q ')]}' cart.js";

/// The commands can use `$NOTES`, a folder outside the project. They stand in no file that is analysed.
struct Proof {
    project: Project,
    notes: tempfile::TempDir,
}

impl Proof {
    fn new(script: &str) -> Self {
        let proof = Self { project: Project::new(SHOP), notes: tempfile::tempdir().unwrap() };
        fs::create_dir(proof.notes.path().join("tmp")).unwrap();
        fs::write(proof.notes.path().join("check"), script).unwrap();
        proof.project.write("arrears.toml", "[prove]\ncommands = ['sh $NOTES/check']\n");
        proof
    }

    fn command(&self) -> Command {
        let mut command = self.project.command(&["--prove", "--pass-env", "NOTES", "--format", "json"]);
        command.env("NOTES", self.notes.path()).env("TMPDIR", self.notes.path().join("tmp"));
        command
    }

    /// Whatever happens, the project is as it was and the copy is gone.
    #[track_caller]
    fn run(&self, command: &mut Command) -> Value {
        let before = self.project.files();
        let collection = Output::of(command).exits(0).complains("in a scratch copy, with").json();
        assert_eq!(self.project.files(), before);
        self.assert_tidy();
        collection
    }

    #[track_caller]
    fn assert_tidy(&self) {
        assert_eq!(fs::read_dir(self.notes.path().join("tmp")).unwrap().count(), 0);
        for process in self.note("processes").lines() {
            let state = Output::of(Command::new("sh").args(["-c", &format!("kill -0 {process}")]));
            assert_ne!(state.code, Some(0), "process {process} is still there");
        }
    }

    fn note(&self, name: &str) -> String {
        fs::read_to_string(self.notes.path().join(name)).unwrap_or_default()
    }
}

fn prove(script: &str) -> Value {
    let proof = Proof::new(script);
    proof.run(&mut proof.command())
}

fn tiers(collection: &Value) -> Value {
    ["halve", "rebate", "wrap", "exempt"]
        .map(|name| claim_named(collection, name)["tier"].clone())
        .to_vec()
        .into()
}

fn verdict<'a>(collection: &'a Value, name: &str) -> &'a Value {
    claim_named(collection, name)["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "proof")
        .unwrap()
}

#[test]
fn a_pass_counts_only_for_the_files_that_the_commands_reach() {
    let collection = prove(&format!("touch built; echo more >> main.js; {BUILD}"));
    assert_eq!(tiers(&collection), json!(["C4", "C4", "C4", "C3"]));
    assert!(
        verdict(&collection, "exempt")["detail"]
            .as_str()
            .unwrap()
            .contains("The checks do not reach this file")
    );
}

#[test]
fn a_wrong_claim_is_retained_with_the_output_and_its_chain() {
    let proof = Proof::new(&format!(
        "grep -q rebate cart.js || {{ echo 'the kiosk needs it' >&2; exit 1; }}; {BUILD}"
    ));
    let collection = proof.run(&mut proof.command());
    assert_eq!(tiers(&collection), json!([null, null, "C4", "C3"]));
    let rebate = claim_named(&collection, "rebate");
    assert_eq!(
        (&rebate["status"], &verdict(&collection, "rebate")["output"]),
        (&json!("retained"), &json!("the kiosk needs it"))
    );

    proof.project.run(&["why", "rebate"]).exits(0).prints("│ the kiosk needs it");
    proof.project.run(&["--continue"]).exits(0).prints("1 proven, 2 refuted, 1 unproven");
    proof.project.json(&[]);
    proof.project.run(&["patch", "--all", "--apply"]).exits(0);
    assert!(
        proof.project.read("cart.js").contains("rebate") && !proof.project.read("cart.js").contains("wrap")
    );
}

#[test]
fn a_proof_that_cannot_decide_leaves_an_earlier_failure_standing() {
    let proof = Proof::new(&format!("grep -q rebate cart.js && {BUILD}"));
    proof.run(&mut proof.command());
    fs::write(proof.notes.path().join("check"), "exit 1").unwrap();
    proof.run(&mut proof.command());
    proof.project.run(&["patch", "--all", "--apply"]).exits(0);
    let left = proof.project.read("cart.js");
    assert!(left.contains("rebate") && !left.contains("wrap"), "{left}");
}

#[test]
fn a_failure_is_remembered_until_the_code_changes_or_a_proof_passes() {
    let proof = Proof::new(&format!("grep -q wrap cart.js && grep -q exempt tax.js && {BUILD}"));
    proof.run(&mut proof.command());
    proof.project.replace("cart.js", "total = 1", "total = 2");
    for _ in 0..21 {
        assert_eq!(tiers(&proof.project.json(&[])), json!(["C3", "C3", null, null]));
    }
    assert!(!proof.project.path(".arrears/runs/0001-collect").exists());
    assert!(
        !proof
            .project
            .run(&["patch", "--all"])
            .exits(0)
            .prints("-export function halve")
            .stdout
            .contains("-export function wrap")
    );

    proof.project.replace("tax.js", "exempt()", "exempt(all)");
    assert_eq!(tiers(&proof.project.json(&[])), json!(["C3", "C3", null, "C3"]));
    fs::write(proof.notes.path().join("check"), BUILD).unwrap();
    assert_eq!(tiers(&proof.run(&mut proof.command())), json!(["C4", "C4", "C4", "C3"]));
    assert_eq!(tiers(&proof.project.json(&[])), json!(["C3", "C3", "C3", "C3"]));
}

#[test]
fn a_command_that_cannot_fail_promotes_nothing() {
    assert_eq!(tiers(&prove("true")), json!(["C3", "C3", "C3", "C3"]));
}

#[test]
fn a_command_that_reads_the_original_promotes_nothing() {
    let proof = Proof::new(&format!("cd \"$NOTES/original\" && {BUILD}"));
    std::os::unix::fs::symlink(proof.project.path(""), proof.notes.path().join("original")).unwrap();
    assert_eq!(tiers(&proof.run(&mut proof.command())), json!(["C3", "C3", "C3", "C3"]));
}

#[test]
fn a_red_baseline_promotes_nothing() {
    let collection = prove("echo 'no database'; exit 1");
    assert_eq!(tiers(&collection), json!(["C3", "C3", "C3", "C3"]));
    let trial = &collection["proof"][0];
    assert_eq!(
        [&trial["outcome"], &trial["output"], &trial["runs"]],
        [&json!("red_baseline"), &json!("no database"), &json!(1)]
    );
}

#[test]
fn a_flaky_command_refutes_and_promotes_nothing() {
    for fails in ["n == 2", "n % 2 == 0", "n % 3 != 1", "n % 4 != 1", "n > 1"] {
        let count = "echo >> $NOTES/runs; n=$(wc -l < $NOTES/runs)";
        let collection = prove(&format!("{count}; exit $(( {fails} ))"));
        assert_eq!(
            (tiers(&collection), &collection["proof"][0]["outcome"]),
            (json!(["C3", "C3", "C3", "C3"]), &json!("flaky")),
            "{fails}"
        );
    }
}

#[test]
fn a_proof_resolves_no_flag() {
    let proof = Proof::new(BUILD);
    proof.project.write(
        "main.js",
        "import * as cart from './cart.js';\nconsole.log(cart.total, cart['w' + process.argv[2]]);\n",
    );
    let collection = proof.run(&mut proof.command());
    assert_eq!(["wrap", "rebate"].map(|it| claim_named(&collection, it)["tier"].clone()), ["C2", "C4"]);
}

#[test]
fn a_dependency_counts_only_after_a_fresh_install() {
    let proof = Proof::new(&format!("test -d node_modules/ms && {BUILD}"));
    let manifest = r#"{ "private": true, "scripts": { "start": "node main.js" }, "dependencies": { "ms": "2", "left-pad": "1" } }"#;
    proof.project.write("package.json", manifest);
    proof.project.write("node_modules/ms/index.js", "");
    fs::write(
        proof.notes.path().join("install"),
        "! grep -q '\"ms\"' package.json || mkdir -p node_modules/ms",
    )
    .unwrap();
    proof
        .project
        .write("arrears.toml", proof.project.read("arrears.toml") + "install = ['sh $NOTES/install']\n");
    let collection = proof.run(&mut proof.command());
    assert_eq!(
        ["ms", "left-pad"].map(|it| claim_named(&collection, it)["tier"].clone()),
        [json!(null), json!("C4")]
    );
}

#[test]
fn the_commands_get_no_secret_unless_it_is_named() {
    let proof = Proof::new("env > $NOTES/seen");
    proof.run(
        proof
            .command()
            .envs([("GH_TOKEN", "hidden"), ("DEPLOY", "hidden"), ("NAMED_KEY", "shown")])
            .args(["--pass-env", "NAMED_KEY"]),
    );
    let seen = proof.note("seen");
    assert!(!seen.contains("hidden") && seen.contains("NAMED_KEY=shown") && seen.contains("PATH="), "{seen}");
}

#[test]
fn nothing_runs_without_the_flag() {
    let proof = Proof::new("echo >> $NOTES/runs");
    proof.run(&mut proof.command());
    let runs = proof.note("runs");
    proof.project.write("tax.js", "export const tax = 3;\nexport function exempt() {}\n");
    for arguments in [&[][..], &["--continue"], &["patch", "--all"], &["why", "exempt"]] {
        Output::of(proof.project.command(arguments).env("NOTES", proof.notes.path())).exits(0);
    }
    assert_eq!(proof.note("runs"), runs);
}

#[test]
fn links_and_git_in_the_copy_do_not_lead_back() {
    let proof = Proof::new(
        "echo x >> absolute && git config core.hooksPath x && git add -A && git log --format=%s > $NOTES/log",
    );
    std::os::unix::fs::symlink(proof.project.path("main.js"), proof.project.path("absolute")).unwrap();
    proof.project.commit("Start");
    let config = proof.project.read(".git/config");
    assert_eq!(proof.run(&mut proof.command())["proof"][0]["outcome"], "completed");
    assert_eq!((proof.note("log").as_str(), proof.project.read(".git/config")), ("Start\n", config));
}

const HANG: &str = "sleep 600 & echo $! >> $NOTES/started; setsid sleep 600 & echo $! >> $NOTES/started; \
                    mkdir -p $TMPDIR/x/y; chmod 500 $TMPDIR/x; mv $NOTES/started $NOTES/processes; wait";

#[test]
fn a_timeout_leaves_nothing_behind() {
    let proof = Proof::new(HANG);
    proof.project.write("arrears.toml", proof.project.read("arrears.toml") + "timeout = 1\n");
    let collection = proof.run(&mut proof.command());
    assert!(collection["proof"][0]["detail"].as_str().unwrap().contains("does not finish within 1 s"));
}

#[test]
fn ctrl_c_leaves_nothing_behind() {
    let proof = Proof::new(HANG);
    let mut child = proof.command().stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while proof.note("processes").is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Output::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    assert_eq!(child.wait().unwrap().code(), Some(2));
    proof.assert_tidy();
}

#[test]
fn with_no_known_command_the_remedy_is_named() {
    Project::new(SHOP).run(&["--prove"]).exits(0).prints("Set `commands` under `[prove]`");
}

#[test]
fn each_tool_is_detected() {
    let npm = "-- package.json --\n{ \"private\": true, \"scripts\": { \"start\": \"node a.js\", \"test\": \"node a.js\" } }\n-- a.js --\nexport function f() {}\n";
    let java = "-- src/main/java/A.java --\nclass A {\npublic static void main(String[] a) {}\nprivate void f() {}\n}\n";
    let python = "-- pyproject.toml --\n[project]\nname = 'a'\ndependencies = ['pytest']\n-- a.py --\ndef _f(): pass\nif __name__ == '__main__': pass\n";
    let cases = [
        (npm.to_owned(), "npm run test"),
        (format!("{npm}-- pnpm-lock.yaml --\nlockfileVersion: '9.0'"), "pnpm run test"),
        (format!("{npm}-- yarn.lock --\n# yarn lockfile v1"), "yarn run test"),
        (format!("{npm}-- bun.lockb --\nbinary"), "bun run test"),
        (format!("{python}-- Pipfile.lock --\n{{}}"), "pipenv run pytest"),
        (python.to_owned(), "pytest"),
        (python.replace("'pytest'", "") + "-- tests/test_a.py --\ndef test_a(): pass", "pytest"),
        (
            "-- Cargo.toml --\n[package]\nname = 'a'\n-- src/main.rs --\nfn main() {}\nfn f() {}".to_owned(),
            "cargo test --workspace",
        ),
        (
            "-- a b/go.mod --\nmodule a\n-- a b/a.go --\npackage main\nfunc main() {}\nfunc f() {}"
                .to_owned(),
            "go test ./...",
        ),
        (format!("{java}-- pom.xml --\n<project><artifactId>a</artifactId></project>"), "mvn verify"),
        (format!("{java}-- build.gradle --\nplugins {{ id 'java' }}"), "gradle build --no-daemon"),
    ];
    for (files, expected) in cases {
        let (project, tools) = (Project::new(&files), tempfile::tempdir().unwrap());
        let (tool, log) = (tools.path().join(expected.split(' ').next().unwrap()), tools.path().join("log"));
        // Another thread's child could inherit the script while this process has it open, and then it would not run.
        let script = format!(
            "printf '#!/bin/sh\\necho ${{0##*/}} $* >> {}\\n' > {1} && chmod +x {1}",
            log.display(),
            tool.display()
        );
        Output::of(Command::new("sh").args(["-c", &script])).exits(0);
        let path = format!("{}:{}", tools.path().display(), std::env::var("PATH").unwrap());
        Output::of(project.command(&["--prove"]).env("PATH", path)).exits(0);
        assert!(
            fs::read_to_string(log).unwrap_or_default().lines().any(|line| line == expected),
            "{expected}"
        );
    }
}

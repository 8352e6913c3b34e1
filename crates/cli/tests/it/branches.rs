//! `arrears patch --commit` and `--push`, with the project's tools and without.

use serde_json::Value;

use crate::github::{GitHub, result};
use crate::support::{APP, DEAD, Output, Project, rows};

const BRANCH: &str = "arrears/cleanup/stable";
const LIB: &str = "Remove unused file legacy.js in lib";
const SRC: &str = "Remove unused file coupon.js in src";

fn app() -> Project {
    let project = Project::new(APP);
    project.commit("Start");
    project
}

fn subjects(project: &Project) -> Vec<String> {
    project
        .git(&["log", "--reverse", "--format=%s", &format!("stable..{BRANCH}")])
        .lines()
        .map(str::to_owned)
        .collect()
}

fn on_branch(project: &Project, path: &str) -> String {
    project.git(&["show", &format!("{BRANCH}:{path}")])
}

fn commit(project: &Project, options: &[&str]) -> Value {
    project.json(&[&["patch", "--all", "--commit"], options].concat())
}

/// Runs git on the branch, as a reviewer would.
fn review(project: &Project, start: &str, arguments: &[&str]) {
    project.git(&["checkout", "--quiet", "-B", BRANCH, start]);
    project.git(arguments);
    project.git(&["checkout", "--quiet", "stable"]);
}

#[test]
fn a_branch_has_a_commit_for_each_finding_and_leaves_the_checkout_alone() {
    let project = app();
    project.append("src/cart.js", "export const staged = 1;\n");
    project.git(&["add", "src/cart.js"]);
    project.write("src/draft.js", "export const draft = 1;\n");
    let state =
        || (project.files(), project.git(&["status", "--porcelain"]), project.git(&["rev-parse", "HEAD"]));
    let before = state();

    project
        .run(&["patch", "--all", "--commit"])
        .exits(0)
        .prints("2 commits, -5 lines in 2 files")
        .complains("Uncommitted work");
    assert_eq!(state(), before);
    assert_eq!(subjects(&project), [SRC, LIB]);
    assert_eq!(Vec::from_iter(project.git(&["diff", "--name-only", "stable", BRANCH]).lines()), DEAD);
    let message = project.git(&["log", "-1", "--format=%B", BRANCH]);
    assert!(
        message.contains("The file lib/legacy.js is never used.") && message.contains("entry points"),
        "{message}"
    );
}

#[test]
fn a_commit_reverts_alone_unless_another_builds_on_it() {
    let project = app();
    project.write("lib/rates.js", "export const RATE = 1;\n");
    project.write("src/main.js", "import { total } from './index.js';\nconsole.log(total([1]));\n");
    project.write(
        "src/index.js",
        "export * from './cart.js';\nexport * from './coupon.js';\nexport * from '../lib/legacy.js';\n",
    );
    project.write("tools/spare.js", "export const spare = 1;\n");
    project.commit("Add a barrel");
    let parts = commit(&project, &[])["parts"].as_array().unwrap().clone();
    let needed = Vec::from_iter(parts.iter().map(|it| it["needed_by"].as_array().unwrap().len()));
    assert_eq!((needed.len(), needed.iter().sum::<usize>()), (3, 1), "{parts:#?}");
    project.git(&["checkout", "--quiet", "--detach", BRANCH]);
    for part in parts.iter().filter(|it| it["needed_by"] == serde_json::json!([])) {
        project.git(&["revert", "--no-edit", part["commit"].as_str().unwrap()]);
    }
}

#[test]
fn a_rerun_keeps_its_commits_and_follows_the_projects_style() {
    let project = app();
    ["feat: add", "fix(cart): mend"].into_iter().for_each(|it| {
        project.append("src/cart.js", "// More.\n");
        project.commit(it);
    });
    let tip = commit(&project, &[])["branch"]["tip"].clone();
    assert_eq!(subjects(&project)[1], "refactor: remove unused file legacy.js in lib");
    let later = Output::of(&mut project.on_day(3, &["patch", "--all", "--commit", "--format", "json"]));
    assert_eq!(later.json()["branch"]["tip"], tip);
}

#[test]
fn what_a_reviewer_dropped_or_reverted_is_not_offered_again() {
    let (first, dropping) = (format!("{BRANCH}~"), format!("{BRANCH}~2"));
    for arguments in
        [&["rebase", "--quiet", "--onto", &dropping, &first][..], &["revert", "--no-edit", &first]]
    {
        let project = app();
        let claim = commit(&project, &[])["claims"][0].clone();
        review(&project, BRANCH, arguments);
        for _ in 0..2 {
            project.run(&["patch", "--all", "--commit"]).exits(0).complains("A reviewer dropped it");
            assert_eq!(subjects(&project), [LIB]);
        }
        assert_eq!(
            project.json(&["patch", claim.as_str().unwrap(), "--commit"])["files"][0]["path"],
            "src/coupon.js"
        );
    }
}

#[test]
fn a_persons_work_on_the_branch_is_never_replaced() {
    for arguments in [&["commit", "-am", "Mend the cart"][..], &["commit", "-a", "--amend", "--no-edit"]] {
        let project = app();
        commit(&project, &[]);
        project.append("src/cart.js", "// Mended.\n");
        review(&project, BRANCH, arguments);
        project.run(&["patch", "--all", "--commit"]).exits(2).complains("someone wrote or changed");
        assert!(on_branch(&project, "src/cart.js").contains("Mended"));
    }
}

#[test]
fn a_merge_of_the_base_is_no_work_unless_it_has_edits() {
    for (edit, code) in [("", 0), ("// Mended.\n", 2)] {
        let github = GitHub::new(APP);
        let project = &github.clone;
        project.run(&["patch", "--all", "--push"]).exits(0);
        let behind = github.another_clone();
        github.publish("README.md", "A shop.\n");
        project.git(&["checkout", "--quiet", BRANCH]);
        project.git(&["merge", "--quiet", "--no-commit", "stable"]);
        project.append("src/cart.js", edit);
        project.commit("Merge stable");
        project.git(&["push", "--quiet", "origin", BRANCH]);
        behind.run(&["patch", "--all", "--push"]).exits(code);
    }
}

#[test]
fn a_branch_that_is_checked_out_is_not_moved() {
    let project = app();
    let tip = commit(&project, &[])["branch"]["tip"].clone();
    project.git(&["worktree", "add", "--quiet", project.cache.path().join("tree").to_str().unwrap(), BRANCH]);
    project
        .run(&["patch", "--all", "--commit", "--max-lines", "1"])
        .exits(2)
        .complains("If it is checked out");
    assert_eq!(project.git(&["rev-parse", BRANCH]).trim(), tip);
}

#[test]
fn a_bound_takes_the_best_findings_that_fit() {
    let project = app();
    project
        .run(&["patch", "--all", "--commit", "--max-lines", "3"])
        .exits(0)
        .complains("does not fit into 3 lines");
    assert_eq!(subjects(&project), [LIB]);
}

/// With an unused dependency, a lockfile, and a formatter that is content with only one of the two files that get edited.
fn with_tools() -> Project {
    let project = Project::new(APP);
    project.replace("package.json", " }\n", r#", "dependencies": { "left-pad": "1" } }"#);
    project.write("package-lock.json", r#"{ "packages": { "node_modules/left-pad": {} } }"#);
    project.write("arrears.toml", "[patch.format]\njs = 'tidy'\n");
    project.append("src/cart.js", "export const SPARE = 1;\nexport const RATE = 2;\n");
    project.write("src/ragged.js", "export const ragged = 1;\nexport const idle = 2;\n");
    project.append("src/main.js", "import { ragged } from './ragged.js';\nimport { RATE } from './cart.js';\nconsole.log(ragged, RATE);\n");
    project.stand_in("tidy", r#"for file; do grep -q SPARE "$file" || echo // Tidy. >> "$file"; done"#);
    project.stand_in("npm", "case $* in *--package-lock-only*) grep -q left-pad package.json || echo '{}' > package-lock.json ;; esac");
    project.commit("Start");
    project
}

#[test]
fn a_lockfile_is_never_left_out_of_date_on_a_branch() {
    let project = with_tools();
    project.run(&["patch", "--all", "--commit"]).exits(0).complains("Pass `--execute`");
    assert!(on_branch(&project, "package.json").contains("left-pad"));

    assert_eq!(commit(&project, &["--execute"])["follow_up"], serde_json::json!([]));
    assert_eq!(on_branch(&project, "package-lock.json"), "{}\n");
    let together = project.git(&[
        "log",
        "--format=",
        "--name-only",
        "--full-diff",
        &format!("stable..{BRANCH}"),
        "--",
        "package.json",
    ]);
    assert_eq!(together, "package-lock.json\npackage.json\n");

    project.stand_in("npm", "case $* in *--package-lock-only*) echo no registry; exit 1 ;; esac");
    project.run(&["patch", "--all", "--commit", "--execute"]).exits(0).complains("no registry");
    assert!(on_branch(&project, "package.json").contains("left-pad"));
}

#[test]
fn only_files_that_were_formatted_are_formatted_again() {
    let project = with_tools();
    project.run(&["patch", "--all", "--apply", "--execute"]).exits(0).complains("Ran `tidy`");
    assert_eq!(project.read("src/cart.js").lines().last(), Some("// Tidy."));
    assert_eq!(project.read("src/ragged.js"), "export const ragged = 1;\n");
    project.run(&["patch", "--undo"]).exits(0).prints("package-lock.json");
}

#[test]
fn a_proof_drops_the_commits_that_fail_and_tests_what_is_committed() {
    let project = app();
    let commands = "['test -f src/coupon.js', 'grep -q total src/cart.js', 'echo no database; false']";
    project.write("arrears.toml", format!("[prove]\ncommands = {commands}\n"));
    project.write("src/cart.js", "half written");
    let proof = &commit(&project, &["--prove"])["proof"];
    assert_eq!(subjects(&project), [LIB]);
    assert_eq!(proof["passed"], serde_json::json!(["test -f src/coupon.js", "grep -q total src/cart.js"]));
    assert_eq!(rows(&proof["failing_before"], &["output"]), ["no database"]);
    assert_eq!(
        rows(&proof["dropped"], &["title", "failure/what"]),
        [format!("{SRC} `test -f src/coupon.js` fails")]
    );
    // No reviewer turned it down.
    commit(&project, &[]);
    assert_eq!(subjects(&project), [SRC, LIB]);
}

#[test]
fn a_description_says_what_goes_what_was_tested_and_who_owns_it() {
    let project = app();
    project.write("CODEOWNERS", "lib/ @shop/rates\n");
    project.write("README.md", "The rate is in `OLD_RATE` <b>.\n");
    project.write("arrears.toml", "[prove]\ncommands = ['true']\n");
    project.commit("Describe it");
    let page = project.run(&["patch", "--all", "--commit", "--prove", "--format", "markdown"]).exits(0);
    let parts = [
        SRC,
        "## Why it is safe",
        "Passed with the patch: `true`",
        "README.md:1",
        "## Owners\n\n@shop/rates",
    ];
    parts.into_iter().fold(page, |page, part| page.prints(part));
}

#[test]
fn a_rerun_updates_its_pull_request_and_remembers_what_was_dropped() {
    let github = GitHub::new(APP);
    let push = |clone: &Project| clone.json(&["patch", "--all", "--push"]);
    assert_eq!(push(&github.clone)["pull_request"]["is_new"], true);
    assert_eq!(github.pull(1, "title"), "Remove unused code");

    // Another machine knows only what GitHub does.
    github.remote(&["update-ref", &format!("refs/heads/{BRANCH}"), &format!("{BRANCH}~")]);
    github.publish("tools/spare.js", "export const spare = 1;\n");
    let patch = push(&github.another_clone());
    assert_eq!((&patch["pull_request"]["is_new"], github.pulls()), (&false.into(), 1));
    assert_eq!(rows(&patch["files"], &["path"]), ["src/coupon.js", "tools/spare.js"]);
    assert!(github.pull(1, "body").contains("spare.js"));

    github.merge(1);
    assert_eq!(push(&github.another_clone())["files"], serde_json::json!([]));
    assert_eq!(github.pulls(), 1);
}

#[test]
fn a_pull_request_publishes_no_commit_of_the_users() {
    let github = GitHub::new(APP);
    github.clone.write("secret.txt", "not for others");
    github.clone.commit("Keep notes");
    github
        .clone
        .run(&["patch", "--all", "--push"])
        .exits(2)
        .complains("has commits that are not on `origin`");
    assert_eq!(github.remote(&["branch", "--format=%(refname:short)"]), "stable");
}

#[test]
fn the_loop_cleans_up_within_its_bound_its_budget_and_its_breaker() {
    let github = GitHub::new(&format!("{APP}-- arrears.toml --\n[loop]\ncleanup_lines = 4\n"));
    let run = |day| result(&github.arrears(day, &["run", "--cleanup", "--push"]).exits(0));
    assert_eq!(result(&github.arrears(0, &["run", "--cleanup"]).exits(0)), "logged");
    assert_eq!([run(0), run(0), run(0)], ["proposed", "refreshed", "budget"]);
    assert_eq!(github.run(0), "budget");
    assert_eq!(github.pull(1, "title"), SRC);

    github.publish("tools/spare.js", "export const spare = 1;\n");
    for (closed, day) in [(1, 7), (2, 14)] {
        github.close(closed);
        assert_eq!(run(day), "proposed");
        github.publish(&format!("old{day}/spare.js"), "export const spare = 1;\n");
    }
    github.close(3);
    assert_eq!(run(21), "circuit_breaker");
    github.arrears(21, &["reset", "--push", "--branch", "stable"]).exits(0);
    assert_eq!(run(21), "proposed");
}

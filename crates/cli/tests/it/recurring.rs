//! `arrears loop`, against a bare remote.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::github::{GitHub, HEAD, STATE, result};
use crate::support::{Output, Project};

const FILES: &str = r#"
-- package.json --
{ "name": "shop", "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
// FIXME: rounds twice
console.log(1); // TODO: translate
"#;
const FAULTY: &str = "// FIXME: rounds twice\nconsole.log(1); // TODO: translate\n";
const MENDED: &str = "console.log(1); // TODO: translate\n";

/// The row of a proposed report about the FIXME, after the heading of its section.
fn fixme(github: &GitHub, date: &str) -> String {
    let page = github.remote(&["show", &format!("{HEAD}:docs/report/tech-debt/{date}.md")]);
    let section = page.rsplit("\n## ").find(|it| it.contains("rounds twice")).unwrap();
    format!(
        "{} {}",
        section.lines().next().unwrap(),
        section.lines().find(|it| it.contains("rounds twice")).unwrap()
    )
}

#[test]
fn the_whole_life_of_the_loop() {
    let github = GitHub::new(FILES);
    let start = github.remote(&["rev-parse", "stable"]);
    assert_eq!(github.run(0), "proposed");
    assert!(fixme(&github, "2030-06-15").starts_with("Watch | New |"));
    assert!(["## Overview", "## Summary"].iter().all(|it| github.pull(1, "body").contains(it)));
    let target = github.target();
    assert_eq!((&target["outcome"], &target["last_sha"]), (&json!("pr-created"), &Value::Null));
    assert_eq!((&target["pending"]["sha"], &target["pending"]["pr"]), (&json!(start), &json!(1)));
    assert_eq!(github.clone.git(&["status", "--porcelain"]), "");

    assert_eq!(github.run(1), "pending_pr");
    github.arrears(1, &["promote", "--push"]).exits(0);
    assert_eq!(github.target()["last_sha"], Value::Null, "it has not been merged");
    github.merge(1);
    github.arrears(1, &["promote", "--push"]).exits(0);
    let target = github.target();
    assert_eq!(
        (&target["last_sha"], &target["outcome"], &target["pending"]),
        (&json!(start), &json!("merged"), &Value::Null)
    );
    assert_eq!(github.run(7), "no_changes");

    github.publish("main.js", MENDED);
    assert_eq!(github.run(14), "proposed");
    assert!(fixme(&github, "2030-06-29").starts_with("Resolved Since Previous"));
    github.merge(2);
    github.publish("main.js", &format!("\n\n{FAULTY}"));
    assert_eq!(github.run(21), "proposed");
    assert!(fixme(&github, "2030-07-06").contains("Regression"));

    for (number, day, next) in [(3, 28, "proposed"), (4, 35, "proposed"), (5, 42, "circuit_breaker")] {
        github.close(number);
        assert_eq!(github.run(day), next);
    }
    let target = github.target();
    assert_eq!((&target["outcome"], &target["consecutive_failures"]), (&json!("pr-closed"), &json!(3)));
    assert_eq!(github.arrears(49, &["status"]).exits(0).json()["targets"][0]["breaker_open"], true);
    github.arrears(49, &["reset", "--push"]).exits(0);

    for number in [6, 7] {
        assert_eq!(github.run(49), "proposed");
        github.close(number);
    }
    assert_eq!(github.run(49), "budget");
    github.clone.write(".loop/loop-budget.json", r#"{"loops": {"tech-debt": {"max_runs_per_day": 3}}}"#);
    assert_eq!((github.run(49), github.pulls()), ("proposed".into(), 8));
}

#[test]
fn three_reports_that_the_checker_rejects_open_the_breaker() {
    let github = GitHub::new(&format!("{FILES}-- arrears.toml --\n[loop]\ndenylist = ['docs']"));
    for day in 0..3 {
        assert_eq!(result(&github.arrears(day, &["run", "--push"]).exits(1)), "rejected");
    }
    assert_eq!((github.run(3), github.pulls()), ("circuit_breaker".into(), 0));
    assert!(github.target()["last_reject_reason"].as_str().unwrap().contains("denylist"));
}

#[test]
fn nothing_leaves_the_clone_without_push() {
    let github = GitHub::new(FILES);
    let before = github.remote(&["for-each-ref"]);
    for level in ["L1", "L2", "L3"] {
        assert_eq!(result(&github.arrears(0, &["run", "--level", level]).exits(0)), "logged");
    }
    assert_eq!((github.remote(&["for-each-ref"]), github.pulls()), (before, 0));
}

#[test]
fn level_one_logs_and_level_three_pushes_to_the_branch() {
    let github = GitHub::new(FILES);
    let run = |day, level| result(&github.arrears(day, &["run", "--push", "--level", level]).exits(0));
    let files = || github.remote(&["ls-tree", "-r", "--name-only", "stable"]);
    assert_eq!((run(0, "L1"), files()), ("logged".into(), "main.js\npackage.json".into()));
    assert_eq!(run(0, "L3"), "pushed");
    assert!(files().contains("docs/report/tech-debt/2030-06-15.md"));
    assert_eq!((run(7, "L3"), github.pulls()), ("no_changes".into(), 0));
}

#[test]
fn a_week_old_report_is_refreshed_unless_someone_added_to_it() {
    let github = GitHub::new(FILES);
    github.run(0);
    let mended = github.publish("main.js", MENDED);
    assert_eq!([github.run(6), github.run(7), github.run(8)], ["pending_pr", "refreshed", "pending_pr"]);
    assert_eq!((github.pulls(), github.pull(1, "title")), (1, "Tech debt report for 2030-06-22".into()));
    assert_eq!(github.target()["pending"]["sha"], mended);

    github.clone.git(&["fetch", "--quiet", "origin", HEAD]);
    github.clone.git(&["checkout", "--quiet", "FETCH_HEAD"]);
    github.clone.git(&["commit", "--quiet", "--amend", "--no-edit", "--no-verify"]);
    let theirs = github.clone.git(&["rev-parse", "HEAD"]).trim().to_owned();
    github.clone.git(&["push", "--quiet", "--force", "origin", &format!("HEAD:refs/heads/{HEAD}")]);
    assert_eq!((github.run(30), github.remote(&["rev-parse", HEAD])), ("pending_pr".into(), theirs.clone()));
    github.close(1);
    assert_eq!(
        (github.run(31), github.remote(&["rev-parse", &format!("arrears/kept/{}", &theirs[..12])])),
        ("proposed".into(), theirs)
    );
}

#[test]
fn a_kill_after_the_push_opens_no_second_pull_request() {
    for (moment, next) in [("before", "proposed"), ("after", "pending_pr")] {
        let github = GitHub::new(FILES);
        github.server.write(moment, "kill -9 $PPID; exit");
        assert_eq!(github.arrears(0, &["run", "--push"]).code, None);
        assert_eq!((github.run(0), github.pulls()), (next.into(), 1));
        assert_eq!(github.target()["pending"]["sha"], github.remote(&["rev-parse", "stable"]));
    }
}

#[test]
fn a_pull_request_that_was_merged_before_it_was_recorded_still_counts() {
    let github = GitHub::new(FILES);
    github.server.write("after", "kill -9 $PPID; exit");
    github.arrears(0, &["run", "--push"]);
    github.merge(1);
    assert_eq!((github.run(7), github.pulls()), ("no_changes".into(), 1));
}

/// Has another clone run the loop just before this one first pushes to `branch`.
fn race(github: &GitHub, branch: &str, rival: &Project) {
    let (path, done) = (std::env::var("PATH").unwrap(), github.server.path("raced"));
    let run = format!(
        "env -i PATH='{}' SOURCE_DATE_EPOCH=1907758800 '{}' -C '{}' loop run --push --no-cache",
        rival.search_path(),
        env!("CARGO_BIN_EXE_arrears"),
        rival.path("").display()
    );
    let first = format!("mkdir '{}' && {run}", done.display());
    github.clone.stand_in("git", &format!("case \"$*\" in *push*:refs/heads/{branch}) ({first}) > /dev/null 2>&1 ;; esac\nPATH='{path}' exec git \"$@\""));
}

#[test]
fn a_push_that_loses_a_race_loses_nothing() {
    for branch in [HEAD, "arrears-state"] {
        let github = GitHub::new(FILES);
        let rival = github.another_clone();
        race(&github, branch, &rival);
        let run = github.arrears(0, &["run", "--push"]).exits(0);
        assert!(github.server.path("raced").exists());
        assert_eq!((result(&run), github.pulls()), ("pending_pr".into(), 1), "{branch}");
        assert_eq!(github.target()["pending"]["pr"], 1);
        assert_eq!(github.arrears(0, &["status"]).json()["usage"]["runs"], 2);
    }
}

#[test]
fn two_runs_at_once_open_one_pull_request() {
    let github = GitHub::new(FILES);
    let rival = github.another_clone();
    let start =
        |clone: &Project| clone.on_day(0, &["loop", "run", "--push"]).stdout(Stdio::null()).spawn().unwrap();
    for mut run in [&github.clone, &rival].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!((github.pulls(), &github.target()["pending"]["pr"]), (1, &json!(1)));
}

fn overwrite_state(github: &GitHub, text: &str) {
    let vandal = github.another_clone();
    vandal.git(&["fetch", "--quiet", "origin", "arrears-state"]);
    vandal.git(&["checkout", "--quiet", "FETCH_HEAD"]);
    vandal.write(STATE, text);
    vandal.commit("Edit");
    vandal.git(&["push", "--quiet", "origin", "HEAD:arrears-state"]);
}

#[test]
fn a_damaged_state_gives_way_to_the_one_before() {
    let github = GitHub::new(FILES);
    github.run(0);
    github.merge(1);
    github.publish("main.js", MENDED);
    github.run(7);
    let before = github.target();
    overwrite_state(&github, "{\"targets\": {\"integ");
    let run = github.arrears(8, &["run", "--push"]).exits(0).complains(STATE);
    assert_eq!((result(&run), github.pulls()), ("pending_pr".into(), 2));
    let status = github.arrears(8, &["status"]).json();
    assert_eq!(
        (&status["targets"][0]["last_sha"], &status["targets"][0]["pending"]),
        (&before["last_sha"], &before["pending"])
    );

    overwrite_state(&github, r#"{"schema": "arrears.loop-state/2"}"#);
    github.arrears(8, &["run", "--push"]).exits(2).complains("Upgrade arrears");
}

#[test]
fn unknown_keys_of_the_state_survive() {
    let github = GitHub::new(FILES);
    github.run(0);
    overwrite_state(
        &github,
        r#"{"schema": "arrears.loop-state/1", "targets": {"integration:stable": {"note": "ours"}}}"#,
    );
    assert_eq!(github.run(1), "pending_pr");
    assert_eq!((&github.target()["note"], &github.target()["pending"]["pr"]), (&json!("ours"), &json!(1)));
}

#[test]
fn branches_take_turns_under_max_targets() {
    let github = GitHub::new(&format!(
        "{FILES}-- arrears.toml --\n[loop]\nbranches = ['stable', 'next']\nmax_targets = 1"
    ));
    github.clone.git(&["push", "--quiet", "origin", "stable:next"]);
    let run = |day| {
        crate::support::rows(
            &github.arrears(day, &["run", "--push"]).exits(0).json()["targets"],
            &["branch", "result", "reason"],
        )
    };
    assert_eq!(run(0), ["stable proposed null", "next skipped max_targets"]);
    assert_eq!(run(1), ["next proposed null", "stable skipped max_targets"]);
}

#[test]
fn what_the_loop_lacks_is_named() {
    let project = Project::new(FILES);
    project.run(&["loop", "run"]).exits(2).complains("needs git");
    project.commit("Start");
    project.run(&["loop", "run", "--push"]).exits(2).complains("no remote `origin`");
    project.run(&["loop", "run", "--branch", "stable"]).exits(0).prints("logged");
    project.run(&["loop", "run", "--branch=--upload-pack=x"]).exits(2).complains("not a valid name");

    let github = GitHub::new(FILES);
    github.clone.stand_in("gh", "exit 4");
    Output::of(&mut github.clone.on_day(0, &["loop", "run", "--push"])).exits(2).complains("gh auth login");
    assert_eq!(github.target()["outcome"], "error");
}

#[test]
fn init_keeps_a_workflow_that_was_edited() {
    let (project, file) = (Project::new(FILES), ".github/workflows/arrears-tech-debt.yml");
    project.run(&["loop", "init"]).exits(0);
    let written = project.read(file);
    assert!(
        ["0 8 * * 1", "fetch-depth: 0", "loop run --push", "loop promote --push"]
            .iter()
            .all(|it| written.contains(it))
    );
    project.write(file, "# ours");
    project.run(&["loop", "init"]).exits(2).complains("--force");
    project.run(&["loop", "init", "--force"]).exits(0);
    assert_eq!(project.read(file), written);
}

#[test]
fn code_that_was_merged_with_a_report_is_a_change() {
    let github = GitHub::new(FILES);
    github.run(0);
    github.clone.write("new.js", "// FIXME: new\n");
    github.merge(1);
    assert_eq!(github.run(7), "proposed");
}

#[test]
fn a_branch_that_is_missing_hides_no_result() {
    let github = GitHub::new(FILES);
    github
        .arrears(0, &["run", "--push", "--branch", "stable", "--branch", "typo"])
        .exits(2)
        .complains("`typo`")
        .complains("/pull/1");
    assert!(!github.arrears(0, &["status"]).stdout.contains("typo"));
}

#[test]
fn the_loop_leaves_a_page_that_a_person_wrote() {
    let (github, page) = (GitHub::new(FILES), "docs/report/tech-debt/2030-06-15.md");
    github.publish(page, "# Our own notes\n");
    assert_eq!(result(&github.arrears(0, &["run", "--push", "--level", "L3"]).exits(0)), "pushed");
    assert_eq!(github.remote(&["show", &format!("stable:{page}")]), "# Our own notes");
    assert!(
        github.remote(&["show", "stable:docs/report/tech-debt/2030-06-15_run2.md"]).contains("rounds twice")
    );
}

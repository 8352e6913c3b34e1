//! Saved runs, `--continue` and `arrears runs`.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::support::{APP, DEAD, Project, condemned};

fn in_first_run(file: &str) -> String {
    format!(".arrears/runs/0001-collect/{file}")
}

/// Leaves the first run as a kill would have, just after `stage`.
fn interrupt_after(project: &Project, stage: &str) {
    let log = project.read(&in_first_run("events.jsonl"));
    let last = format!("\"event\":\"stage_finished\",\"stage\":\"{stage}\"}}\n");
    project.write(&in_first_run("events.jsonl"), &log[..log.find(&last).unwrap() + last.len()]);
    fs::remove_file(project.path(&in_first_run("report.md"))).unwrap();
}

fn started_stages(project: &Project) -> Vec<Value> {
    let log = project.read(&in_first_run("events.jsonl"));
    let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|event| event["event"] == "stage_started").map(|event| event["stage"].clone()).collect()
}

/// One field of every run, newest first.
fn listed(project: &Project, field: &str) -> Vec<Value> {
    project.json(&["runs"])["runs"].as_array().unwrap().iter().map(|run| run[field].clone()).collect()
}

#[test]
fn a_run_keeps_its_artifacts_and_git_sees_none_of_them() {
    let project = Project::new(APP);
    project.git(&["init"]);
    let status = || project.git(&["status", "--porcelain", "--untracked-files=all"]);
    let before = status();
    project.run(&["runs"]).exits(0).prints("No saved runs");

    let result = project.json(&[]);

    assert_eq!(status(), before);
    assert_eq!(started_stages(&project), ["scoping", "scouting", "validating", "reporting"]);
    assert_eq!(serde_json::from_str::<Value>(&project.read(&in_first_run("result.json"))).unwrap(), result);
    for artifact in ["leads.json", "hypotheses.md", "report.md"] {
        assert!(project.read(&in_first_run(artifact)).contains("lib/legacy.js"), "{artifact}");
    }
    project.run(&["runs"]).exits(0).prints("0001-collect  2030-06-15 12:00  finished");
}

#[test]
fn continue_does_only_the_stages_that_are_left() {
    for stage in ["scoping", "scouting", "validating"] {
        let project = Project::new(APP);
        let result = project.json(&["collect", "lib"]);
        interrupt_after(&project, stage);
        project.run(&["runs"]).exits(0).prints("interrupted").prints("--continue=0001-collect");

        assert_eq!(project.json(&["--continue"]), result);
        assert_eq!(started_stages(&project), ["scoping", "scouting", "validating", "reporting"]);
        assert_eq!(listed(&project, "status"), ["finished"]);
        assert!(project.path(&in_first_run("report.md")).exists());
    }
}

#[test]
fn continue_analyses_again_when_the_repository_has_changed() {
    let project = Project::new(APP);
    project.run(&[]).exits(0);
    interrupt_after(&project, "validating");
    let new_use = "import { halve } from \"./coupon.js\";\nconsole.log(halve(2));\n";
    project.write("src/main.js", project.read("src/main.js") + new_use);

    let output = project.run(&["--continue", "--format=json"]).exits(0).complains("repository has changed");
    assert_eq!(condemned(&output.json()), ["lib/legacy.js"]);
}

#[test]
fn continue_takes_a_named_run_and_keeps_its_options() {
    let project = Project::new(APP);
    project.run(&["--continue"]).exits(2).complains("no saved `collect` run");
    project.run(&["collect", "lib"]).exits(0);
    project.run(&[]).exits(0);

    assert_eq!(condemned(&project.json(&["--continue"])), DEAD);
    assert_eq!(condemned(&project.json(&["collect", "lib", "--continue=1"])), ["lib/legacy.js"]);
    project.run(&["--continue=1", "--closed-world"]).exits(2).complains("`--closed-world` differs");
    project.run(&["--continue=../9"]).exits(2).complains("The newest is 0002-collect");
}

#[test]
fn a_damaged_line_is_reported_by_number_and_kept() {
    let project = Project::new(APP);
    project.run(&[]).exits(0);
    interrupt_after(&project, "scoping");
    let log = in_first_run("events.jsonl");
    project.write(&log, project.read(&log) + "{\"time\":\"20");

    project.run(&["--continue"]).exits(0).complains("Line 3 of .arrears/runs/0001-collect/events.jsonl");

    assert_eq!(project.read(&log).lines().nth(2), Some("{\"time\":\"20"));
    assert_eq!(listed(&project, "status"), ["finished"]);
}

#[test]
fn a_damaged_result_is_made_again() {
    let project = Project::new(APP);
    let result = project.json(&[]);
    project.write(&in_first_run("result.json"), "{");
    let output = project.run(&["--continue", "--format=json"]).exits(0).complains("result.json is damaged");
    assert_eq!(output.json(), result);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let project = Project::new(APP);
    project.write(&in_first_run("invocation.json"), json!({"schema": "arrears.run/2"}).to_string());
    project.run(&["--continue"]).exits(2).complains("`arrears.run/2`").complains("Upgrade arrears");
    project.run(&[]).exits(0);
    assert_eq!(listed(&project, "status"), ["finished", "unreadable"]);
}

#[test]
fn a_run_in_another_process_is_left_alone() {
    let project = Project::new(APP);
    project.run(&[]).exits(0);
    let lock = File::open(project.path(&in_first_run("lock"))).unwrap();
    lock.lock().unwrap();

    assert_eq!(listed(&project, "status"), ["running"]);
    project.run(&["--continue"]).exits(2).complains("still going on");
}

#[test]
fn the_newest_twenty_finished_runs_are_kept_and_push_out_no_other() {
    let project = Project::new(APP);
    project.run(&[]).exits(0);
    interrupt_after(&project, "scouting");
    for _ in 0..22 {
        project.run(&[]).exits(0);
    }
    let expected: Vec<_> = (4..=23).rev().chain([1]).map(|number| format!("{number:04}-collect")).collect();
    assert_eq!(listed(&project, "id"), expected);

    project.run(&["--continue=1"]).exits(0);
    assert!(project.path(&in_first_run("report.md")).exists());
}

#[test]
fn concurrent_runs_get_a_folder_each() {
    let project = Project::new(APP);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(project.run(&[]).exits(0).stderr, ""));
        }
    });
    assert_eq!(listed(&project, "status"), ["finished"; 6]);
}

#[test]
fn a_run_that_cannot_be_saved_still_prints_its_result() {
    let project = Project::new(APP);
    // Unlike a read-only folder, this stops root too.
    project.write(".arrears", "");
    let output = project.run(&[]).exits(0).prints("lib/legacy.js").complains("This run is not saved");
    assert_eq!(output.stderr.lines().count(), 1);
    assert!(!output.stdout.contains("report.md"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    use std::os::unix::fs::symlink;

    for link in [".arrears", ".arrears/runs"] {
        let (project, outside) = (Project::new(APP), Project::new(""));
        fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        symlink(outside.path(""), project.path(link)).unwrap();
        project.run(&[]).exits(0).prints("lib/legacy.js").complains("is a symbolic link");
        assert_eq!(fs::read_dir(outside.path("")).unwrap().count(), 0);
    }

    let (project, outside) = (Project::new(APP), Project::new("-- log --\nmine"));
    project.run(&[]).exits(0);
    let log = project.path(&in_first_run("events.jsonl"));
    fs::remove_file(&log).unwrap();
    symlink(outside.path("log"), log).unwrap();
    project.run(&["--continue"]).exits(0).complains("is not a plain file");
    assert_eq!(outside.read("log"), "mine\n");
}

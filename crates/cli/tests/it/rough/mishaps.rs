//! A full disk, a kill, and other runs at the same time.

use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use super::dead;
use crate::support::{APP, DEAD, Output, Project, condemned, rows};

const BACKLOG: &str = ".arrears/issues.jsonl";

/// Each write to a file fails, as on a full disk, though files can still be made.
fn with_no_room(project: &Project, arguments: &[&str]) -> Output {
    let usual = project.command(arguments);
    let mut command = Command::new("sh");
    command
        .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh"])
        .arg(usual.get_program())
        .args(arguments);
    usual.get_envs().for_each(|(name, value)| _ = command.env(name, value.unwrap_or_default()));
    Output::of(command.current_dir(project.path("")))
}

#[test]
fn on_a_full_disk_a_result_is_printed_and_nothing_is_lost() {
    let project = Project::new(APP);
    project.append("src/cart.js", "export function idle() {}\n");
    let id = rows(&project.json(&["--no-cache"])["findings"], &["id"]).remove(0);
    project.write("arrears.toml", "# Ours\n");
    project.json(&["backlog", "add", "First"]);
    let before = (project.files(), project.read(BACKLOG));

    let output = with_no_room(&project, &["--format", "json"])
        .exits(0)
        .complains("not saved")
        .complains("cache could not");
    assert_eq!(condemned(&output.json()).len(), 3);
    for command in [
        &["backlog", "add", "Second"][..],
        &["report"],
        &["keep", &id, "--reason=Wanted"],
        &["patch", "--all", "--apply"],
        &["-o", "arrears.toml"],
    ] {
        with_no_room(&project, command).exits(2).complains("File too large");
        assert!((project.files(), project.read(BACKLOG)) == before, "{command:?}");
    }
}

#[test]
fn a_kill_at_any_moment_leaves_every_file_whole() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    let start = Instant::now();
    project.json(&["report"]);
    // The time only spreads the kills over a run. Nothing is asserted of it.
    let (usual, mut filed) = (start.elapsed(), Vec::new());
    for moment in 0..24 {
        let title = format!("Issue {moment}");
        for arguments in [&["report"][..], &["collect"], &["backlog", "add", &title]] {
            let mut child = project
                .on_day(moment.into(), arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(usual * moment / if arguments.len() > 1 { 100 } else { 20 });
            child.kill().unwrap();
            filed.extend((child.wait().unwrap().success() && arguments.len() > 1).then(|| title.clone()));
        }
    }
    for arguments in [&["report"][..], &["collect", "--continue"], &["runs"], &["backlog"]] {
        let output = Output::of(&mut project.on_day(30, arguments)).exits(0);
        assert!(!output.stderr.contains("damaged"), "{output:?}");
    }
    let titles = rows(&project.json(&["backlog"])["issues"], &["title"]);
    assert!(filed.iter().all(|it| titles.contains(it)));
    assert_eq!(dead(&project, &[], &[]), DEAD);
}

#[test]
fn reports_at_the_same_time_leave_one_sound_history() {
    let project = Project::new(APP);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(project.json(&["report"])["counts"]["new"], 2));
        }
    });
    let next: Value = Output::of(&mut project.on_day(7, &["report", "--format=json"])).exits(0).json();
    assert_eq!(rows(&next["trend"], &["date", "counts/new"]), ["2030-06-15 2", "2030-06-22 0"]);
}

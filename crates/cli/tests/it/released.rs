//! What release 475e122 stored opens whole. `released/record.sh` made the files, which are never made again.

use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{APP, DEAD, Output, Project, claim_on, condemned, rows};

const PAGE: &str = "docs/report/tech-debt/2030-06-15.md";
const LESSON: [&str; 8] = [
    "lesson",
    "add",
    "--category=rule-miss",
    "--trigger=It broke",
    "--cost=A day",
    "--do=ask",
    "--not=guess",
    "--yes",
];

fn stored() -> Project {
    let project = Project::new(include_str!("../released/475e122.runs.txt"));
    project.git(&["init", "--quiet", "--initial-branch", "work"]);
    let history = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/475e122.git.txt");
    Output::of(project.git_command(&["fast-import", "--quiet"]).stdin(File::open(history).unwrap())).exits(0);
    project.git(&["-c", "core.autocrlf=false", "reset", "--quiet", "--hard"]);
    project
}

/// The document of a command that finds nothing damaged or out of date.
#[track_caller]
fn opened(project: &Project, arguments: &[&str]) -> Value {
    let output = project.run(&[arguments, &["--format", "json"]].concat()).exits(0);
    assert!(!output.stderr.contains("warning"), "{}", output.stderr);
    output.json()
}

/// A run's fingerprint covers the times of the files, which no fixture can keep. It gets that of a new run.
fn mark_as_current(project: &Project, id: &str, command: &[&str]) {
    project.run(command);
    let new = format!(".arrears/runs/0013-{}", command[0]);
    let [old, current] = [&format!(".arrears/runs/{id}"), &new].map(|it| {
        serde_json::from_str::<Value>(&project.read(&format!("{it}/invocation.json"))).unwrap()["fingerprint"].to_string()
    });
    project.replace(&format!(".arrears/runs/{id}/invocation.json"), &old, &current);
    std::fs::remove_dir_all(project.path(&new)).unwrap();
}

fn runs(project: &Project) -> Vec<String> {
    rows(&opened(project, &["runs"])["runs"], &["id", "status"])
}

#[test]
fn the_backlog_keeps_every_issue_and_id() {
    let (project, file) = (stored(), ".arrears/issues.jsonl");
    let before = project.read(file);
    let mut issues = opened(&project, &["backlog", "--all"])["issues"].as_array().unwrap().clone();
    issues.sort_by_key(|it| it["id"].to_string());
    let written = Vec::from_iter(before.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert_eq!((issues.len(), issues), (5, written));

    let again = opened(&project, &["backlog", "add", "Index the orders", "--location", "cart.js:5"]);
    assert_eq!(rows(&again["issues"], &["id", "priority"]), ["ISS-20300615-001 2"]);
    assert_eq!(opened(&project, &["backlog", "add", "New"])["issues"][0]["id"], "ISS-20300615-006");
    assert!(project.read(file).starts_with(&before));
}

#[test]
fn the_reports_go_on_from_their_history() {
    let (project, file) = (stored(), ".arrears/report-history.jsonl");
    let history = project.read(file);
    let report = Output::of(&mut project.on_day(7, &["report", "--format", "json"])).exits(0).json();
    assert_eq!(report["previous_report"], PAGE);
    assert_eq!(rows(&report["trend"], &["date"]), ["2030-06-08", "2030-06-15", "2030-06-22"]);
    let mut items = rows(&report["items"], &["path", "status", "first_seen"]);
    items.sort();
    assert_eq!(
        items,
        ["cart.js recurring 2030-06-08", "coupon.js recurring 2030-06-15", "gift.js recurring 2030-06-15"]
    );
    assert!(rows(&report["items"], &["fingerprint"]).iter().all(|it| history.contains(it)));
    assert!(project.read(file).starts_with(&history));
}

#[test]
fn a_page_without_a_checksum_stays_once_it_differs() {
    let project = stored();
    project.append(PAGE, "\nWe talked this over.\n");
    let page = project.read(PAGE);
    let report = project.json(&["report"]);
    assert_eq!((project.read(PAGE), &report["report_file"]), (page, &json!(PAGE.replace(".md", "_run2.md"))));
    assert_eq!(rows(&report["trend"], &["date"]), ["2030-06-08", "2030-06-15"]);
}

#[test]
fn the_loop_keeps_its_state() {
    let project = stored();
    project.git(&["remote", "add", "origin", "."]);
    let state = project.git(&["show", "arrears-state:.loop/state-tech-debt.json"]);
    let (state, status) =
        (serde_json::from_str::<Value>(&state).unwrap(), opened(&project, &["loop", "status"]));
    let target = status["targets"].as_array().unwrap().iter().find(|it| it["branch"] == "stable").unwrap();
    for (key, value) in state["targets"]["integration:stable"].as_object().unwrap() {
        assert_eq!(&target[key], value, "{key}");
    }
    assert_eq!((&target["pending"]["pr"], &status["usage"]), (&json!(1), &state["usage"]));
}

#[test]
fn keeps_lessons_analyses_and_the_trajectory_still_count() {
    let project = stored();
    let ledgers = ["lessons.jsonl", "trajectory.jsonl"].map(|it| format!(".arrears/{it}"));
    let before = ledgers.each_ref().map(|it| project.read(it));

    let collection = opened(&project, &["collect"]);
    assert_eq!(condemned(&collection), ["coupon.js", "gift.js"]);
    assert!(claim_on(&collection, "legacy.js")["reason"].as_str().unwrap().contains("A partner loads it"));

    let lessons = opened(&project, &["lesson", "list"]);
    assert_eq!(rows(&lessons["lessons"], &["id", "file", "rule/when"]), ["L-001 MEMORY.md unsure"]);
    assert_eq!(opened(&project, &[&LESSON[..], &["--when=new"]].concat())["lessons"][0]["id"], "L-002");

    let analysis = opened(&project, &["analyze", "fee", "--quick", "--yes", "--answer", "record=yes"]);
    assert_eq!(analysis["recorded"]["issues"], json!(["ISS-20300615-003", "ISS-20300615-004"]));
    let state: Value = serde_json::from_str(&project.read(".arrears/state.json")).unwrap();
    assert_eq!(
        rows(&state["artifacts"], &["id", "path"]),
        ["ANL-001 analyses/2030-06-15-fee", "ANL-002 analyses/2030-06-15-fee-2"]
    );

    opened(&project, &["prospect", "--yes"]);
    for (file, before) in ledgers.iter().zip(before) {
        assert_eq!(project.read(file).strip_prefix(&before).map(|it| it.lines().count()), Some(1), "{file}");
    }
}

#[test]
fn every_run_is_listed_and_a_finished_one_gives_its_result() {
    let project = stored();
    let finished =
        ["collect", "lesson", "prospect", "analyze", "plan", "closeout", "sweep"].map(|it| (it, "finished"));
    let paused = ["prospect", "sweep", "analyze", "closeout", "lesson"].map(|it| (it, "paused"));
    let all = finished
        .into_iter()
        .chain(paused)
        .zip(1..)
        .map(|((name, status), at)| format!("{at:04}-{name} {status}"));
    assert_eq!(Vec::from_iter(runs(&project).into_iter().rev()), Vec::from_iter(all));

    let marked =
        opened(&project, &["plan", "mark-done", "plan.md", "--from", ".arrears/runs/0005-plan/log.json"]);
    assert_eq!(rows(&marked["tasks"], &["id", "steps_ticked"]), ["T1 1"]);

    let saved: Value = serde_json::from_str(&project.read(".arrears/runs/0001-collect/result.json")).unwrap();
    mark_as_current(&project, "0001-collect", &["collect"]);
    let collection = opened(&project, &["collect", "--continue=1"]);
    for list in ["findings", "claims"] {
        assert_eq!(
            (rows(&collection[list], &["id"]), saved[list].as_array().unwrap().len()),
            (rows(&saved[list], &["id"]), 1)
        );
    }
}

#[test]
fn each_paused_run_goes_on_to_its_end() {
    let commands: [(&str, &[&str]); 5] = [
        ("0008-prospect", &["prospect", "--yes"]),
        ("0009-sweep", &["sweep", "--yes"]),
        ("0010-analyze", &["analyze", "--yes"]),
        ("0011-closeout", &["plan", "close", "plan.md", "--yes"]),
        ("0012-lesson", &[&LESSON[..], &["--when=late"]].concat()),
    ];
    for (id, command) in commands {
        let project = stored();
        match command[0] {
            "prospect" => mark_as_current(&project, id, &["prospect"]),
            "analyze" => mark_as_current(&project, id, &["analyze", "tax", "--quick"]),
            _ => {}
        }
        let expected = Vec::from_iter(
            runs(&project).iter().map(|it| it.replace(&format!("{id} paused"), &format!("{id} finished"))),
        );
        opened(&project, &[command, &[&format!("--continue={id}")]].concat());
        assert_eq!(runs(&project), expected);
    }
}

#[test]
fn its_unmarked_reports_keep_nothing_alive() {
    let (stored, project) = (stored(), Project::new(APP));
    let is_passed_over = |report: &str| {
        project.write("saved.out", format!("{report}\nnode src/coupon.js\n"));
        condemned(&project.json(&["--lens=unused-code"])) == DEAD
    };
    assert!(!is_passed_over("# Notes"));
    for page in ["0001-collect/report.md", "0004-analyze/context.md", "0007-sweep/record.md"] {
        assert!(is_passed_over(&stored.read(&format!(".arrears/runs/{page}"))), "{page}");
    }
    // The fixture lacks the others, so their openings stand for them.
    for opening in [
        "arrears on the whole project · 5 source files · 11 symbols · 1 entry point",
        "Technical debt, 2030-06-15: 0 critical, 2 high-priority and 1 to watch",
        "arrears prospect on the whole project: 1 friction point",
        "Analysis of fee · standalone",
        "Sweep of work · 1 file changed since d5920d26, +2 −0",
        "# Architectural friction, 2030-06-15",
        "# `cart.js` and `price.js` use each other\n\nA redesign, proposed on 2030-06-15",
        "# Analysis: fee\n\n## Summary\n\n**Go**. The scope is standalone, as of 2030-06-15T12:00:00Z.",
    ] {
        assert!(is_passed_over(opening), "{opening}");
    }
}

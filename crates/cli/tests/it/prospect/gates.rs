//! Gates, resuming, and the document.

use std::fs;

use super::{pair, prospect};
use crate::support::{Project, rows};

const DOCUMENT: &str = "docs/plans/2030-06-15-prospector-shop-design.md";

fn shop() -> Project {
    pair().overloaded().project()
}

#[test]
fn with_no_terminal_each_gate_pauses_and_says_how_to_go_on() {
    let project = shop();
    let (mut command, mut gates) = ("arrears prospect".to_owned(), Vec::new());
    let result = loop {
        let run = project.run(&Vec::from_iter(command.split(' ').skip(1).chain(["--format", "json"])));
        if run.code != Some(3) {
            break run.exits(0).json();
        }
        let pause = run.json();
        assert_eq!(
            (&pause["schema"], &project.json(&["runs"])["runs"][0]["status"]),
            (&"arrears.gate/1".into(), &"paused".into())
        );
        gates.push(pause["gate"]["id"].as_str().unwrap().to_owned());
        command = pause["resume"].as_str().unwrap().to_owned();
    };
    assert_eq!(gates, ["review", "candidate", "frame", "design", "next"]);
    assert_eq!(result, prospect(&shop(), &[]));
}

#[test]
fn a_run_that_is_killed_after_any_event_resumes_to_the_same_result() {
    let (project, log) = (shop(), ".arrears/runs/0001-prospect/events.jsonl");
    let whole = prospect(&project, &[]);
    let (events, files, trajectory) =
        (project.read(log), project.files(), project.read(".arrears/trajectory.jsonl"));
    for (cut, _) in events.match_indices('\n').step_by(2).collect::<Vec<_>>().into_iter().rev() {
        // The line after the last whole one is torn.
        project.write(log, &events[..(cut + 9).min(events.len())]);
        if !events[..cut].contains(r#""output""#) {
            fs::remove_dir_all(project.path("docs")).unwrap();
        }
        assert_eq!(project.json(&["prospect", "--continue", "--yes"]), whole, "{}", &events[..cut]);
        assert_eq!(
            (project.files() == files, project.read(".arrears/trajectory.jsonl")),
            (true, trajectory.clone())
        );
    }
}

#[test]
fn the_review_prunes_reorders_and_refocuses() {
    let order = |answers| rows(&prospect(&shop(), answers)["frictions"], &["id", "symptom", "severity"]);
    assert_eq!(
        order(&["review=f2,f1", "review.severity.f2=MEDIUM"]),
        ["f2 cycle medium", "f1 overload high"]
    );
    assert_eq!(order(&["review=f2"]), ["f2 cycle low"]);
    assert_eq!(order(&["review.focus=coupling"]), ["f1 cycle low", "f2 overload high"]);
    assert_eq!(order(&["review.path=cart.py"]), ["f1 cycle low"]);
    assert!(order(&["review=none"]).is_empty());
}

#[test]
fn a_wrong_answer_names_the_right_ones_and_loses_nothing() {
    let project = shop();
    project.run(&["prospect", "--answer", "reveiw=f1"]).exits(2).complains("`review`");
    project.run(&["prospect", "--answer", "review"]).exits(2).complains("GATE=VALUE");
    project.run(&["prospect", "nowhere"]).exits(2).complains("`nowhere`");
    project
        .run(&["prospect", "--answer", "review.severity.f9=high"])
        .exits(2)
        .complains("`review.severity.f2`");
    project.run(&["prospect", "--continue", "--answer", "review=f9"]).exits(2).complains("`f1` and `f2`");
    project
        .run(&["prospect", "--continue", "--yes", "--answer", "frame.pin=shop.py::nope"])
        .exits(2)
        .complains("no declaration");
    project.run(&["prospect", "--continue", "--yes"]).exits(0);
    assert_eq!(project.json(&["runs"])["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn an_answer_is_not_applied_to_a_repository_that_has_changed() {
    let project = shop();
    project.run(&["prospect"]).exits(3);
    project.write("new.py", "print(1)\n");
    project.run(&["prospect", "--continue", "--answer", "review=f1"]).exits(2).complains("has changed");
    project.run(&["prospect", "--continue", "--yes"]).exits(0).complains("Exploring again");
}

#[test]
fn a_paused_run_is_never_pruned() {
    let project = pair().project();
    (0..22).for_each(|_| _ = project.run(&["prospect"]).exits(3));
    assert_eq!(project.json(&["runs"])["runs"].as_array().unwrap().len(), 22);
}

#[test]
fn the_document_has_the_chosen_design_and_replaces_no_other() {
    let project = shop();
    let (sources, claims) = (project.files(), project.json(&[])["claims"].clone());
    let result = prospect(
        &project,
        &["design=a", "frame.category=true-external", "frame.constraints=No new package; <b>"],
    );
    assert_eq!(result["documents"][0], DOCUMENT);
    let page = project.read(DOCUMENT);
    let parts = [
        "## Friction",
        "## Genealogy",
        "## Root cause",
        "## Chosen design A",
        "```mermaid",
        "`def mail_total()`",
        "After: `from shop_mail import mail_total`",
        "## Guidance",
        "- No new package",
        "\\<b\\>",
        "a double at the edge",
    ];
    assert_eq!(Vec::from_iter(parts.iter().filter(|it| !page.contains(**it))), Vec::<&&str>::new(), "{page}");
    assert!(sources.iter().all(|(path, bytes)| project.files()[path] == *bytes));
    assert_eq!(project.json(&[])["claims"], claims, "it is no user of the code that it names");
    assert_eq!(prospect(&project, &[])["documents"][0], DOCUMENT.replace(".md", "-2.md"));
    assert_eq!(project.read(DOCUMENT), page);
}

#[test]
fn another_candidate_needs_no_second_exploration() {
    let project = shop();
    let run = project.run(&["prospect", "--yes", "--answer", "next=another", "--format", "json"]).exits(0);
    assert_eq!((run.stderr.matches("Explore:").count(), run.stderr.matches("Designs:").count()), (1, 2));
    assert_eq!(
        (run.json()["documents"].as_array().unwrap().len(), &run.json()["frame"]["candidate"]),
        (2, &"c2".into())
    );
    assert_eq!(project.read(".arrears/trajectory.jsonl").matches("selected-for-design").count(), 2);
}

#[test]
fn a_project_with_no_friction_asks_nothing() {
    Project::new("-- a.py --\nprint(1)")
        .run(&["prospect"])
        .exits(0)
        .prints("0 friction points")
        .prints("another focus");
}

#[test]
fn a_design_is_filed_once_and_only_when_asked() {
    let project = shop();
    assert!(prospect(&project, &[])["issue"].is_null());
    assert_eq!(
        [(); 2].map(|()| prospect(&project, &["next=file"])["issue"].clone()),
        ["ISS-20300615-001"; 2]
    );
    assert_eq!(
        rows(&project.json(&["backlog"])["issues"], &["source", "context/location"]),
        ["prospect shop.py"]
    );
}

#[test]
fn a_design_becomes_a_plan_that_can_be_run() {
    let project = shop();
    let plan = prospect(&project, &["next=plan"])["plan"].as_str().unwrap().to_owned();
    let tasks = rows(&project.json(&["plan", "run", &plan])["tasks"], &["id", "status"]);
    assert_eq!([tasks.first(), tasks.last()].map(Option::unwrap), ["T1 READY", "verify READY"]);
    project.run(&["plan", "readiness", &plan]).exits(1).prints("T1: UNPROVEN · 1 of 1 step open");
    assert!(project.read(&plan).contains("skip_if: \"arrears why "), "{}", project.read(&plan));
}

#[cfg(unix)]
#[test]
fn the_tracker_command_gets_the_design_and_is_remembered_once_it_works() {
    let project = shop();
    let track =
        |more: &[&str]| project.run(&[&["prospect", "--yes", "--answer", "next=tracker"], more].concat());
    track(&["--answer", "tracker=echo refused >&2; false"]).exits(2).complains("failed: refused");
    track(&[]).exits(2).complains("The tracker command is empty");

    track(&["--answer", r#"tracker=cat > sent.txt; test -n "$ARREARS_TITLE" && echo T-1"#]).exits(0);
    assert!(project.read("sent.txt").contains("shop.py"));
    track(&[]).exits(0).prints("Filed: T-1");
}

#[test]
fn later_runs_consult_the_lessons_and_the_graph() {
    let project = shop();
    project.run(&["graph", "sync"]).exits(0);
    prospect(&project, &[]);
    project.run(&["graph", "explain", "shop.py"]).exits(0).prints(".arrears/trajectory.jsonl#1");

    crate::lessons::add(&project, ["splitting shop.py", "move the tests too", "re-export"], &[]);
    let evidence = prospect(&project, &[])["frictions"][0]["evidence"].to_string();
    assert!(evidence.contains("Lesson L-001: WHEN splitting") && evidence.contains(DOCUMENT), "{evidence}");
}

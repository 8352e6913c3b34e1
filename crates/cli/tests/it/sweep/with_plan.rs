//! A sweep of work that has a plan.

use serde_json::json;

use super::{branch, first, found, questions};
use crate::support::{Output, Project, rows};

const PLAN: &str = "\
-- plan.md --
---
schema: ultra-plan/v1
plan_id: floor
status: InProgress
tasks:
  - id: T1
    skip_if: grep -q floor src/cart.js
---

## Task T1

- [x] Floor it
";
const WITH_PLAN: &[&str] = &["--plan", "plan.md", "--execute"];

fn finished() -> Project {
    let project = branch(PLAN);
    project.replace("src/cart.js", "Math.round", "Math.floor");
    project.commit("Work");
    project
}

fn sweep(project: &Project, arguments: &[&str]) -> Output {
    let path = std::path::Path::new(env!("CARGO_BIN_EXE_arrears")).parent().unwrap();
    let mut command = project.command(&[&["sweep"], WITH_PLAN, arguments].concat());
    Output::of(command.env("PATH", format!("{}:{}", path.display(), project.search_path())))
}

#[test]
fn an_unfinished_task_stops_the_sweep() {
    sweep(&branch(PLAN), &["--yes"]).exits(1).prints("Task `T1` is OPEN");
    let project = finished();
    project.replace("plan.md", "[x]", "[ ]");
    project.append("src/cart.js", "// TODO: more\n");
    sweep(&project, &["--unattended"]).exits(1).prints("has 1 open step");
    assert_eq!(project.json(&["backlog"])["issues"], json!([]));
}

#[test]
fn checks_that_did_not_run_and_tasks_with_none_are_gaps() {
    let project = finished();
    assert_eq!(found(&project, WITH_PLAN), [""; 0]);
    assert_eq!(found(&project, &WITH_PLAN[..2]), ["check-not-run plan.md NOW"]);

    project.replace("plan.md", "grep -q floor src/cart.js", "false");
    assert_eq!(found(&project, WITH_PLAN), ["unproven-task plan.md NOW"]);
}

#[test]
fn an_impact_that_the_change_does_not_touch_is_open() {
    let project = finished();
    project.replace("plan.md", "    skip_if", "    impacts: [src/cart.js, src/main.js]\n    skip_if");
    assert_eq!(found(&project, WITH_PLAN), ["open-impact src/main.js NOW"]);
}

#[test]
fn a_ready_plan_is_closed_in_the_same_round_and_never_unattended() {
    let project = finished();
    assert_eq!(
        rows(&questions(&project, WITH_PLAN), &["id", "recommended/0"])[..2],
        ["follow-ups none", "close-plan complete"]
    );
    let before = project.read("plan.md");
    sweep(&project, &["--unattended"]).exits(0);
    sweep(&project, &["--answer", "follow-ups=none"]).exits(0).prints("the plan stays as it is");
    assert_eq!(project.read("plan.md"), before);

    sweep(&project, &["--yes"]).exits(0).prints("is marked Complete");
    assert!(project.read("plan.md").contains("status: Complete"));
}

#[test]
fn mark_complete_is_refused_after_a_follow_up_that_failed() {
    let project = finished();
    project.append("src/cart.js", "// TODO: negative prices\n");
    sweep(&project, &[&first(&project, WITH_PLAN), "--answer", "close-plan=complete"])
        .exits(1)
        .prints("is refused");
    let plan = project.read("plan.md");
    assert!(
        plan.contains("status: InProgress") && plan.contains("### Task F1: Settle `TODO: negative prices`"),
        "{plan}"
    );
    assert!(plan.contains("- Remains: Task F1 is OPEN."), "{plan}");

    project.replace("src/cart.js", "// TODO: negative prices\n", "");
    project.run(&["plan", "mark-done", "plan.md", "--task", "F1"]).exits(0);
    sweep(&project, &["--yes"]).exits(0).prints("★ Settle").prints("is marked Complete");
}

#[test]
fn a_now_row_that_is_declined_turns_later_and_no_longer_blocks() {
    let project = finished();
    project.append(
        "plan.md",
        "\n## Backlog\n\n- NOW: Reject zero in src/cart.js\n- BLOCKED: Tax, waiting for the rates\n",
    );
    assert_eq!(
        rows(&questions(&project, WITH_PLAN)[0]["options"], &["label"]),
        ["Reject zero in src/cart.js", "Nothing, close"]
    );

    sweep(&project, &["--answer", "follow-ups=none", "--answer", "close-plan=complete"])
        .exits(0)
        .prints("Unblocked by: the rates");
    assert!(project.read("plan.md").contains("- LATER: Reject zero"));
}

#[test]
fn a_command_that_fails_in_run_after_run_proposes_a_lesson() {
    let project = branch(PLAN);
    project.replace("plan.md", "    skip_if", "    run: [exit 4]\n    skip_if");
    (0..2).for_each(|_| _ = project.run(&["plan", "run", "plan.md", "--execute"]).exits(1));
    project.replace("src/cart.js", "Math.round", "Math.floor");
    sweep(&project, &["--unattended"]).exits(0).prints("retry-blind `exit 4` failed in 2 runs");
}

#[test]
fn declining_a_check_that_fails_does_not_make_the_plan_ready() {
    let project = finished();
    project.write("arrears.toml", "[prove]\ncommands = ['false']\n");
    sweep(&project, &["--answer", "follow-ups=none", "--answer", "close-plan=complete"])
        .exits(1)
        .prints("is refused");
}

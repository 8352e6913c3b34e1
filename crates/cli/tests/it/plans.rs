//! The `plan` commands.

use serde_json::{Value, json};

use crate::support::{Output, Project, rows};

fn planned(front: &str, body: &str) -> Project {
    let project = Project::new("");
    project.write(
        "plan.md",
        format!("---\nschema: ultra-plan/v1\nplan_id: p\nstatus: InProgress\n{front}\n---\n\n{body}"),
    );
    project
}

fn plan(project: &Project, command: &str, arguments: &[&str]) -> Output {
    project.run(&[&["plan", command, "plan.md"], arguments].concat())
}

fn readiness(project: &Project, code: i32) -> Value {
    plan(project, "readiness", &["--execute", "--timeout-s", "1", "--format", "json"]).exits(code).json()
}

const EVERY_STATUS: &str = "\
tasks:
  - { id: second, depends_on: [first], run: [{ cmd: test -f made }, { cmd: exit 3, expect_exit: 3 }] }
  - { id: first, run: [{ cmd: touch made }] }
  - { id: flaky, run: [{ cmd: 'test -f tried || ! touch tried', retry: 1 }] }
  - { id: old, skip_if: 'true', run: [{ cmd: exit 1 }] }
  - { id: manual }
  - { id: base, run: [{ cmd: exit 1 }] }
  - { id: top, depends_on: [base], run: [{ cmd: touch wrong }] }
  - { id: alone, run: [{ cmd: exit 1 }] }";

#[test]
fn a_run_gives_each_task_its_status_and_its_log_ticks_those_that_are_done() {
    let body = "## Task first\n\n- [ ] a\n\n## Task old\n\n- [ ] b\n\n## Task base\n\n- [ ] c\n";
    let project = planned(EVERY_STATUS, body);
    let run = plan(&project, "run", &["--execute"]).exits(1).complains("$ touch made");
    let statuses = Vec::from_iter(run.stdout.lines().filter(|it| !it.starts_with(' ')).take(8));
    assert_eq!(
        statuses.join(", "),
        "first: PASSED, second: PASSED, flaky: PASSED, old: SKIPPED-IDEMPOTENT, manual: NEEDS-AGENT, \
         base: FAILED-BLOCKING, top: HALTED-UPSTREAM, alone: FAILED-ISOLATED"
    );
    assert!(!project.path("wrong").exists());

    let before = project.read("plan.md");
    project.write("run.log", run.stdout);
    for log in ["run.log", ".arrears/runs/0001-plan/log.json"] {
        project.write("plan.md", &before);
        plan(&project, "mark-done", &["--from", log]).exits(0);
        assert_eq!(project.read("plan.md"), before.replacen("[ ]", "[x]", 2));
    }
    plan(&project, "mark-done", &["--task", "base"]).exits(0).prints("no evidence");
    plan(&project, "mark-done", &["--task", "bass"]).exits(2).complains("no task `bass`");
}

#[test]
fn no_command_runs_without_execute() {
    let project = planned("tasks: [{ id: a, skip_if: touch ran, run: [{ cmd: touch ran }] }]", "");
    plan(&project, "run", &[]).exits(0).prints("a: READY");
    plan(&project, "readiness", &[]).exits(3).prints("a: UNPROVEN");
    plan(&project, "close", &["--yes"]).exits(0).prints("stays open");
    project.run(&["sweep", "--plan", "plan.md", "--yes", "--apply"]).exits(0);
    assert!(!project.path("ran").exists());
}

#[test]
fn a_command_gets_no_secret_unless_it_is_named() {
    let project = planned("tasks: [{ id: a, skip_if: 'test -n \"$SHOP_TOKEN\"' }]", "");
    let check = |more: &[&str]| {
        Output::of(
            project
                .command(&[&["plan", "readiness", "plan.md", "--execute"], more].concat())
                .env("SHOP_TOKEN", "x"),
        )
    };
    check(&[]).exits(1);
    check(&["--pass-env", "SHOP_TOKEN"]).exits(0);
}

#[test]
fn each_state_of_a_task_has_its_verdict() {
    let cases = [
        ("skip_if: 'true'", "DONE", "READY", 0),
        ("skip_if: exit 1", "OPEN", "NOT-READY", 1),
        ("skip_if: echo tests/test_gone.py", "OPEN", "NOT-READY", 1),
        ("skip_if: sleep 60", "UNREAD", "NOT-READY", 1),
        ("skip_if: false", "UNPROVEN", "NEEDS-HUMAN", 3),
        ("files: []", "UNPROVEN", "NEEDS-HUMAN", 3),
    ];
    for (field, state, verdict, code) in cases {
        let result = readiness(&planned(&format!("tasks: [{{ id: a, {field} }}]"), ""), code);
        assert_eq!([&result["tasks"][0]["state"], &result["verdict"]], [state, verdict], "{field}");
    }
}

#[test]
fn a_verdict_that_needs_a_person_is_still_written_to_a_file() {
    let project = planned("tasks: [{ id: a }]", "");
    plan(&project, "readiness", &["-o", "verdict.txt"]).exits(3);
    assert!(project.read("verdict.txt").contains("NEEDS-HUMAN"));
}

#[test]
fn open_steps_and_now_rows_block_and_other_boxes_are_counted() {
    let with = |body, code| readiness(&planned("tasks: [{ id: a, skip_if: 'true' }]", body), code);
    assert_eq!(with("## Task a\n\n- [ ] step\n", 1)["tasks"][0]["open_steps"], 1);
    assert_eq!(
        with("## Backlog\n\n| What | When |\n|---|---|\n| Index it | NOW |\n", 1)["open_rows"],
        json!(["Index it"])
    );
    let harmless =
        "## Task a\n\n```\n- [ ] fenced\n```\n\n## Backlog\n\n- [ ] LATER: cache\n- [x] NOW: index\n";
    assert_eq!(with(harmless, 0)["other_open_boxes"], 1);
}

const NUMBERED: &str = "tasks: [{ id: T1, skip_if: 'true' }, { id: F1, skip_if: 'true' }]";

#[test]
fn a_step_counts_under_each_usual_heading_of_its_task() {
    let headings = [
        "## Task T1\n\n### Steps\n\n#### Step 2",
        "## T1: Add it",
        "## Task 1",
        "## task t1",
        "## Task: T1",
        "## Task #01 - Add it",
        "## Tasks\n\n### 1. **t1** Add it",
    ];
    for heading in headings {
        let project = planned(NUMBERED, &format!("{heading}\n\n- [ ] step\n\n## Notes\n\n- [ ] other\n"));
        plan(&project, "close", &["--execute", "--answer", "close-plan=complete"]).exits(1);
        let text = project.read("plan.md");
        assert!(text.contains("status: InProgress") && text.contains("Task T1 has 1 open step"), "{text}");
        plan(&project, "mark-done", &["--task", "T1"]).exits(0);
        assert_eq!(readiness(&project, 0)["other_open_boxes"], 1, "{heading}");
    }
}

#[test]
fn a_step_of_no_known_task_blocks_and_is_not_ticked() {
    for heading in ["## Task 7", "## Tasks", "## Phase 1", "## Add it (T1)", "## Task T1\n\n### Follow-ups"] {
        let project = planned(NUMBERED, &format!("{heading}\n\n- [ ] Write it\n"));
        plan(&project, "mark-done", &["--task", "T1"]).exits(0);
        assert_eq!(readiness(&project, 1)["unassigned_steps"], json!(["Write it"]), "{heading}");
        plan(&project, "readiness", &["--execute"]).exits(1).prints("no known task: Write it");
    }
    let harmless = "# T1 and more\n\n- [ ] a\n\n## 1. Risks\n\n- [ ] b\n\n## Task F1\n\n## Task T1\n\n### Follow-ups\n\n- [ ] LATER: c\n";
    assert_eq!(readiness(&planned(NUMBERED, harmless), 0)["other_open_boxes"], 3);
}

#[test]
fn a_timeout_kills_the_whole_process_group() {
    let project = planned("tasks: [{ id: a, skip_if: 'sleep 600 & echo $! > child; wait' }]", "");
    assert_eq!(readiness(&project, 1)["tasks"][0]["state"], "UNREAD");
    let status = format!("/proc/{}/stat", project.read("child").trim());
    let is_gone = || std::fs::read_to_string(&status).map_or(true, |it| it.contains(") Z "));
    assert!((0..500).any(|_| is_gone() || {
        std::thread::sleep(std::time::Duration::from_millis(20));
        false
    }));
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved_and_stays_so() {
    let project = planned("tasks: [{ id: a, skip_if: 'true' }]", "## Task a\n\n- [ ] one\n- [x] two\n");
    let (plain, expected) = (project.read("plan.md"), readiness(&project, 1));
    for text in [plain.replace('\n', "\r\n"), format!("\u{feff}{plain}"), plain.replace("- [", "* [")] {
        project.write("plan.md", &text);
        assert_eq!(readiness(&project, 1), expected);
        plan(&project, "mark-done", &["--task", "a"]).exits(0);
        assert_eq!(project.read("plan.md"), text.replace("[ ]", "[x]"));
    }
}

#[test]
fn bad_front_matter_names_its_line() {
    let cases = [
        ("tasks:\n  - id: a\n   run: b", "plan.md:7: "),
        ("tasks:\n  - id: a\n  - id: a", "plan.md:7: there are two tasks"),
        ("tasks:\n  - id: a\n    depends_on: [b]", "plan.md:6: `a` depends on `b`"),
        ("tasks:\n  - { id: a, depends_on: [a] }", "plan.md:6: a cycle"),
        ("defaults:\n  step_timeout_s: soon", "plan.md:6: `step_timeout_s` takes"),
    ];
    for (front, complaint) in cases {
        plan(&planned(front, ""), "run", &[]).exits(2).complains(complaint);
    }
}

#[test]
fn closing_records_the_decision_and_refuses_what_is_not_ready() {
    let project = planned("tasks: [{ id: a, skip_if: test -f made, run: [touch made] }]", "");
    plan(&project, "close", &["--execute"]).exits(3).prints("--answer close-plan=keep-open");
    plan(&project, "close", &["--execute", "--answer", "close-plan=complete"]).exits(1);
    assert!(project.read("plan.md").contains("- Verdict: NOT-READY\n"));

    plan(&project, "run", &["--execute"]).exits(0);
    plan(&project, "close", &["--execute", "--yes"]).exits(0);
    let text = project.read("plan.md");
    let record = "## Closeout status\n\n- Decision: Complete\n- Date: 2030-06-15\n- Verdict: READY\n\
                  - Command: `arrears plan close plan.md --execute`\n- Cost estimate: ";
    assert!(
        text.contains("status: Complete\n") && text.contains(record) && !text.contains("NOT-READY"),
        "{text}"
    );
    assert!(text.ends_with(" s for 2 commands in 1 logged run\n"), "{text}");
}

#[test]
fn the_audit_and_the_issue_wait_for_the_merge() {
    let project = planned("issue: 12\ntasks: [{ id: a, skip_if: 'true' }]", "");
    project.stand_in("gh", r#"echo "$@" > "$(dirname "$0")/called""#);
    project.commit("Plan");
    project.git(&["switch", "--quiet", "--create", "work"]);
    plan(&project, "run", &["--execute"]).exits(0);
    project.commit("Work");
    let overdue = || rows(&project.json(&["plan", "audit"])["plans"], &["plan", "branches/0/state"]);
    assert_eq!(overdue(), [""; 0]);
    project.git(&["branch", "--force", "stable"]);
    assert_eq!(overdue(), ["plan.md merged"]);

    plan(&project, "close", &["--execute", "--yes"]).exits(0);
    project.commit("Close the plan");
    assert_eq!(overdue(), [""; 0]);
    plan(&project, "close", &["--sync"]).exits(2).complains("has not merged");
    project.git(&["branch", "--force", "stable"]);
    plan(&project, "close", &["--sync"]).exits(0);
    assert!(
        std::fs::read_to_string(project.cache.path().join("bin/called"))
            .unwrap()
            .starts_with("issue close 12 ")
    );
}

#[test]
fn a_label_is_told_from_the_same_word_in_a_sentence() {
    let body = "## Backlog\n\n- NOW: Reject what is CLOSED\n- NOW: Show BLOCKED users\n- NOW: Index it (DONE)\n- DONE cache\n";
    let result = readiness(&planned("tasks: [{ id: a, skip_if: 'true' }]", body), 1);
    assert_eq!(result["open_rows"], json!(["Reject what is CLOSED", "Show BLOCKED users"]));
}

#[test]
fn closing_keeps_what_a_person_wrote_under_the_closeout() {
    let own = "Ask before deploying.\n\n### Rollback\n\n- Date: any\n";
    let project = planned("tasks: [{ id: a, skip_if: 'true' }]", &format!("## Closeout status\n\n{own}"));
    plan(&project, "close", &["--yes"]).exits(0);
    plan(&project, "close", &["--yes", "--execute"]).exits(0);
    let text = project.read("plan.md");
    assert!(
        text.ends_with(&format!("has a command\n\n{own}")) && text.matches("- Verdict").count() == 1,
        "{text}"
    );
}

#[test]
fn the_log_of_another_plan_ticks_nothing() {
    let project = planned("tasks: [{ id: a, skip_if: 'true' }]", "## Task a\n\n- [ ] step\n");
    project.write("other.md", project.read("plan.md"));
    project.write("log", project.run(&["plan", "run", "other.md", "--execute"]).exits(0).stdout);
    plan(&project, "mark-done", &["--from", "log"]).exits(2).complains("is of the plan other.md");
}

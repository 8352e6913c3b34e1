//! `analyze --gaps`.

use serde_json::{Value, json};

use super::{analyze, shop};
use crate::support::{Project, rows};

const BACKLOG: &str = ".arrears/issues.jsonl";
const ISSUES: &str = r#"{"id": "ISS-20300101-001", "title": "Invoice captions shout", "status": "open", "theirs": 1}
{"id": "ISS-20300101-002", "title": "It is wrong", "status": "registered", "context": {"location": "src/pricing.js:6"}}
{"id": "ISS-20300101-003", "title": "Teleportation fails", "status": "open"}
{"id": "ISS-20300101-004", "title": "Shipping is too dear", "status": "deferred"}
"#;

fn with_issues(bytes: impl AsRef<[u8]>) -> Project {
    let project = shop();
    project.write(BACKLOG, bytes);
    project
}

#[test]
fn open_issues_get_suspects_and_no_cause() {
    let project = with_issues(ISSUES);
    let result = analyze(&project, &["--gaps"]);
    assert_eq!(rows(&json!([result]), &["scope", "mode", "recommendation"]), ["gaps gaps null"]);
    let fields = [
        "analysis/root_cause",
        "analysis/suspects/0/code",
        "analysis/suspect_commits/0/subject",
        "analysis/confidence",
    ];
    assert_eq!(
        rows(&result["issues"], &fields),
        [
            "null function label(item) { Fix the caption of an invoice low",
            "null export function price(item, amount) { Start medium",
            "null null null low"
        ]
    );
    analyze(&project, &["--continue"]);
    let stored =
        Value::from_iter(project.read(BACKLOG).lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert_eq!(
        rows(
            &stored,
            &["status", "theirs", "analysis/affected_files", "issue_history/0/timestamp", "issue_history/1"]
        )[..2],
        [
            r#"open 1 ["src/invoice.js"] 2030-06-15T12:00:00Z null"#,
            r#"registered null ["src/pricing.js"] 2030-06-15T12:00:00Z null"#
        ]
    );
    assert_eq!(project.read(BACKLOG).lines().last(), ISSUES.lines().last());
    assert!(
        project
            .read(".arrears/runs/0001-analyze/context.md")
            .contains("Start at `price` in src/pricing.js:2.")
    );
}

#[test]
fn one_issue_is_named_in_either_way_whatever_its_status() {
    let project = with_issues(ISSUES);
    for arguments in [&["--gaps=ISS-20300101-004"][..], &["--gaps", "iss-20300101-004"]] {
        let result = analyze(&project, &[arguments, &["--no-record"]].concat());
        assert_eq!(
            rows(&result["issues"], &["id", "analysis/affected_files/0"]),
            ["ISS-20300101-004 src/shipping.js"]
        );
    }
    assert_eq!(project.read(BACKLOG), ISSUES);
}

#[test]
fn a_backlog_from_windows_reads_the_same() {
    let issues = |bytes: Vec<u8>| {
        rows(&analyze(&with_issues(bytes), &["--gaps"])["issues"], &["id", "analysis/suspects"])
    };
    let text = format!("\u{feff}{}\r\n", ISSUES.replace('\n', "\r\n"));
    assert_eq!(issues(text.encode_utf16().flat_map(u16::to_le_bytes).collect()), issues(ISSUES.into()));
    let typed = ISSUES.replace(r#""open""#, r#"" Open", "priority": "3""#).replace('\n', "\r");
    assert_eq!(issues(typed.into()), issues(ISSUES.into()));
    assert_eq!(issues(text.into()), issues(ISSUES.into()));
}

#[test]
fn with_nothing_to_explore_it_lists_what_there_is() {
    let project = shop();
    project.run(&["analyze", "--gaps"]).exits(2).complains("The backlog has no issue");
    project.write(BACKLOG, ISSUES.lines().last().unwrap());
    project
        .run(&["analyze", "--gaps"])
        .exits(2)
        .complains("No issue is open")
        .complains("ISS-20300101-004 (deferred)");
    project
        .run(&["analyze", "--gaps=ISS-1"])
        .exits(2)
        .complains("no issue `ISS-1`")
        .complains("Shipping is too dear");
}

#[test]
fn a_location_may_be_a_folder_or_be_gone() {
    let project = shop();
    project.json(&["backlog", "add", "Wrong", "--location", "examples/"]);
    project.json(&["backlog", "add", "Wrong too", "--location", "src/gone.js:3"]);
    let directions = rows(&analyze(&project, &["--gaps"])["issues"], &["analysis/fix_direction"]);
    assert!(
        directions[0].contains("examples/quote.js:1")
            && directions[1].starts_with("Its location `src/gone.js:3` does not exist.")
    );
}

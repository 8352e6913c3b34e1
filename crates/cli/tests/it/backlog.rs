//! `arrears backlog`.

use std::process::Stdio;

use crate::support::{Project, rows};

const FILE: &str = ".arrears/issues.jsonl";

#[track_caller]
fn all(project: &Project) -> Vec<String> {
    rows(&project.json(&["backlog", "--all"])["issues"], &["id", "title", "status"])
}

#[test]
fn an_issue_is_added_once_closed_and_reopened() {
    let project = Project::new("");
    project.run(&["backlog"]).exits(0).prints("Nothing is in the backlog");
    project.run(&["backlog", "add", "Slow"]).exits(0);
    project.run(&["backlog", "add", "Wrong", "--priority", "1", "--location", "a.py:3"]).exits(0);
    assert_eq!(project.json(&["backlog", "add", "Slow"])["changed"], false);
    assert_eq!(all(&project), ["ISS-20300615-002 Wrong open", "ISS-20300615-001 Slow open"]);
    project.run(&["backlog", "close", "iss-20300615-002", "--reason", "Mended"]).exits(0);
    assert_eq!(rows(&project.json(&["backlog"])["issues"], &["title"]), ["Slow"]);
    let again = project.json(&["backlog", "add", "Wrong", "--location", "a.py:3"]);
    assert_eq!(
        rows(&again["issues"][0]["issue_history"], &["status", "note"]),
        ["open null", "completed Mended", "open Filed again."]
    );
    project.run(&["backlog", "close", "ISS-1"]).exits(2).complains("no issue `ISS-1`");
    project.run(&["backlog", "add", " "]).exits(2).complains("empty");
}

#[test]
fn the_lines_of_two_branches_merge() {
    let (ours, theirs) = (Project::new(""), Project::new(""));
    for (project, own) in [(&ours, "Ours"), (&theirs, "Theirs")] {
        ["Both", own].into_iter().for_each(|it| _ = project.run(&["backlog", "add", it]).exits(0));
    }
    theirs.run(&["backlog", "close", "ISS-20300615-001"]).exits(0);
    ours.write(FILE, ours.read(FILE) + &theirs.read(FILE));
    let merged =
        ["ISS-20300615-002 Ours open", "ISS-20300615-003 Theirs open", "ISS-20300615-001 Both completed"];
    assert_eq!(all(&ours), merged);
    ours.run(&["backlog", "close", "ISS-20300615-003"]).exits(0).prints("Theirs");
    assert_eq!(ours.read(FILE).lines().count(), 3);
}

#[test]
fn what_others_wrote_survives() {
    let (project, file) = (Project::new(""), ".workflow/issues/issues.jsonl");
    let foreign = |id| {
        format!(
            r#"{{ "id": "{id}", "title": "Old", "status": "registered", "tags": ["x"], "context": {{"team": "a"}} }}"#
        )
    };
    let text = format!(
        "\u{feff}{}\r\n{{\"id\": \"ISS-20300615-007\", \"tit\r\n\r\n{}\r\n",
        foreign("A-1"),
        foreign("A-2")
    );
    project.write(file, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    project.run(&["backlog", "add", "New"]).exits(0).complains("Line 2 of").prints("ISS-20300615-008");
    project.run(&["backlog", "close", "A-2"]).exits(0);
    let saved = project.read(file);
    let lines = Vec::from_iter(saved.lines());
    assert_eq!(lines[..2], [foreign("A-1").as_str(), "{\"id\": \"ISS-20300615-007\", \"tit"]);
    assert!(
        ["\"tags\":[\"x\"]", "\"team\":\"a\"", "completed"].iter().all(|it| lines[2].contains(it)),
        "{saved}"
    );

    project.write(file, r#"{"schema": "arrears.issue/2"}"#);
    project.run(&["backlog", "add", "New"]).exits(2).complains("Upgrade arrears");
}

#[test]
fn a_stray_byte_spoils_no_other_line() {
    let (project, file) = (Project::new(""), ".arrears/issues.jsonl");
    project.run(&["backlog", "add", "Café"]).exits(0);
    project.write(file, [project.read(file).as_bytes(), b"\xff\n"].concat());
    project.run(&["backlog", "add", "New"]).exits(0).complains("Line 2 of");
    assert!(project.read(file).contains("Café"));
}

#[test]
fn writers_at_once_lose_nothing() {
    let project = Project::new("");
    let start =
        |at: u8| project.command(&["backlog", "add", &at.to_string()]).stdout(Stdio::null()).spawn().unwrap();
    for mut writer in Vec::from_iter((0..8).map(start)) {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(all(&project).len(), 8);
}

//! `arrears backlog`.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Output, Project, rows};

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

#[test]
fn one_title_from_two_branches_keeps_both_descriptions_and_both_ids() {
    let (ours, theirs) = (Project::new(""), Project::new(""));
    ours.run(&["backlog", "add", "Slow", "--description", "The cart", "--priority", "1"]).exits(0);
    theirs.run(&["backlog", "add", "Other"]).exits(0);
    Output::of(&mut theirs.on_day(1, &["backlog", "add", "Slow", "--description", "The search"])).exits(0);
    theirs.replace(FILE, "\"Slow\"", "\"Slow pages\"");
    ours.write(FILE, ours.read(FILE) + &theirs.read(FILE));
    Output::of(&mut ours.on_day(1, &["backlog", "add", "New"])).exits(0).prints("ISS-20300616-002");

    let closed = &ours.json(&["backlog", "close", "ISS-20300616-001"])["issues"];
    assert_eq!(
        rows(closed, &["id", "title", "priority", "description"]),
        ["ISS-20300615-001 Slow pages 1 The cart\n\nThe search"]
    );
    assert_eq!(
        closed[0]["replaced_values"],
        json!({"id": ["ISS-20300616-001"], "priority": [3], "title": ["Slow"]})
    );
}

#[test]
fn a_second_add_keeps_its_description_and_priority() {
    let project = Project::new("");
    let add = |flags: &[&str]| {
        let result = project.json(&[&["backlog", "add", "Slow"], flags].concat());
        format!("{} {}", result["changed"], rows(&result["issues"], &["priority", "description"])[0])
    };
    assert_eq!(add(&["--description", "The cart", "--priority", "1"]), "true 1 The cart");
    let stale = project.read(FILE);
    assert_eq!(add(&["--description", "The search", "--priority", "4"]), "true 4 The cart\n\nThe search");
    assert_eq!(add(&["--description", "The cart"]), "false 4 The cart\n\nThe search");
    // A union merge can bring an old version of a line back.
    project.write(FILE, stale + &project.read(FILE));
    assert_eq!(add(&[]), "false 4 The cart\n\nThe search");

    for reason in ["Indexed", "Cached too"] {
        project.run(&["backlog", "close", "ISS-20300615-001", "--reason", reason]).exits(0);
        assert!(project.read(FILE).contains(reason));
    }
}

#[test]
fn a_workflow_folder_hides_no_issue_and_frees_no_id() {
    let (project, shared) = (Project::new(""), ".workflow/issues/issues.jsonl");
    project.run(&["backlog", "add", "First"]).exits(0);
    std::fs::create_dir(project.path(".workflow")).unwrap();
    project.run(&["backlog", "add", "Second"]).exits(0).prints("ISS-20300615-002").prints(FILE);

    let theirs = "{\"id\": \"ISS-20300615-002\", \"title\": \"Theirs\", \"status\": \"open\"}\n";
    project.write(shared, theirs);
    assert_eq!(
        all(&project),
        ["ISS-20300615-001 First open", "ISS-20300615-002 Theirs open", "ISS-20300615-003 Second open"]
    );
    assert_eq!(project.json(&["backlog", "close", "ISS-20300615-001"])["file"], FILE);
    assert_eq!(project.read(shared), theirs);
    project.run(&["backlog", "add", "Third"]).exits(0).prints("ISS-20300615-004").prints(shared);
    project.run(&["backlog"]).exits(0).prints(&format!("3 issues in {FILE} and {shared}"));
}

//! The `lesson` commands.

use serde_json::Value;

use crate::support::{APP, Project, rows};

pub fn add(project: &Project, [when, action, not]: [&str; 3], answers: &[&str]) -> Value {
    let mistake =
        ["lesson", "add", "--yes", "--category", "rule-miss", "--trigger", "It broke", "--cost", "A day"];
    project.json(&[&mistake[..], &["--when", when, "--do", action, "--not", not], answers].concat())
}

fn id_for(project: &Project, when: &str) -> Value {
    add(project, [when, "ask", "guess"], &[])["lessons"][0]["id"].clone()
}

fn listed(project: &Project) -> Vec<String> {
    rows(&project.json(&["lesson", "list"])["lessons"], &["id", "file"])
}

#[test]
fn a_rule_is_kept_only_on_a_yes_and_no_id_is_used_again() {
    let project = Project::new("");
    let unanswered =
        ["--category=wrong-tool", "--trigger=a", "--cost=b", "--when=it's late", "--do=d", "--not=e"];
    project.run(&[&["lesson", "add"], &unanswered[..]].concat()).exits(3).prints(r"--when='it'\''s late'");
    add(&project, ["once", "ask", "guess"], &["--answer", "keep=no"]);
    assert!(!project.path("MEMORY.md").exists());

    assert_eq!([id_for(&project, "unsure"), id_for(&project, "unsure")], ["L-001"; 2]);
    assert_eq!(project.read("MEMORY.md").matches("WHEN unsure, DO ask, NOT guess.").count(), 1);
    project.write("MEMORY.md", "");
    assert_eq!(id_for(&project, "lost"), "L-002");
    assert_eq!(listed(&project), ["null null", "L-001 null", "L-002 MEMORY.md"]);
}

#[test]
fn a_memory_folder_gets_topic_files_and_its_index_keeps_its_line_endings() {
    let project = Project::new("");
    project.write("docs/memory/README.md", "# Memory\r\n\r\n- [old](old.md)\r\n");
    ["a", "b"].iter().for_each(|it| _ = add(&project, [it, "ask", "guess"], &["--topic", "releases"]));
    assert_eq!(listed(&project), ["L-001 docs/memory/releases.md", "L-002 docs/memory/releases.md"]);
    assert_eq!(
        project.read("docs/memory/README.md"),
        "# Memory\r\n\r\n- [old](old.md)\r\n- [releases](releases.md)\r\n"
    );
}

#[test]
fn two_branches_that_gave_out_one_id_are_put_right() {
    let (ours, theirs) = (Project::new(""), Project::new(""));
    assert_eq!([id_for(&ours, "here"), id_for(&theirs, "there")], ["L-001"; 2]);
    ["MEMORY.md", ".arrears/lessons.jsonl"].iter().for_each(|it| ours.append(it, &theirs.read(it)));
    id_for(&ours, "merged");
    assert_eq!(listed(&ours), ["L-001 MEMORY.md", "L-002 MEMORY.md", "L-003 MEMORY.md"]);
}

#[test]
fn promotion_is_on_request_and_says_how_to_revert() {
    let project = Project::new("");
    assert_eq!(add(&project, ["a", "b", "c"], &[])["promoted_to"], Value::Null);
    let added = add(&project, ["d", "e", "f"], &["--answer", "promote=global"]);
    let global = std::fs::read_to_string(added["promoted_to"].as_str().unwrap()).unwrap();
    assert!(global.contains("WHEN d, DO e, NOT f.\n\nTo revert") && !global.contains("WHEN a"), "{global}");
}

#[test]
fn what_a_program_could_check_is_proposed_as_a_check() {
    let project = Project::new(APP);
    let check = |rule| add(&project, rule, &[])["lessons"][0]["check"].clone();
    assert_eq!(check(["pushing", "run `npm test` first", "trust the editor"]), "npm test");
    assert_eq!(
        check(["in src/", "log", "call `eval(`"]),
        "! git grep -nF -e 'eval(' -- src ':!*.md' ':!.arrears'"
    );
    assert_eq!(check(["building", "never run `make clean`", "start afresh"]), Value::Null);
    assert_eq!(check(["unsure", "ask", "edit `src/cart.js`"]), Value::Null);
}

#[test]
fn the_audit_shows_large_files_and_gone_paths_and_changes_nothing() {
    let project = Project::new(APP);
    add(&project, ["editing src/cart.js", "round", "truncate"], &[]);
    project.run(&["lesson", "audit"]).exits(0).prints("1 rule, 0 with a path that is gone.");

    std::fs::remove_file(project.path("src/cart.js")).unwrap();
    project.append("MEMORY.md", &"More.\n".repeat(2100));
    let (before, audit) = (project.files(), project.json(&["lesson", "audit"]));
    assert_eq!(rows(&audit["stale_rules"], &["id", "gone/0"]), ["L-001 src/cart.js"]);
    assert_eq!(
        (rows(&audit["large_files"], &["file"]), project.files()),
        (vec!["MEMORY.md".to_owned()], before)
    );
}

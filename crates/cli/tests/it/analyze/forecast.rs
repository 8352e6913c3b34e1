//! What is forecast for a change that is only described, and what is not said of it.

use serde_json::json;

use super::{analyze, score};
use crate::support::{Project, rows};

const NOTES: &str = r#"
-- pyproject.toml --
[project]
name = "notes"
scripts = { notes = "notes.main:start" }
-- notes/__init__.py --
-- notes/main.py --
from notes import links, security, store
def start(request):
    security.check_csrf_token(request)
    security.verify_signature(request)
    store.delete_users_and_memos(request.expired)
    return links.link_metadata(request.url)
-- notes/links.py --
def link_metadata(url):
    validate_address(url)
    return url.title
def validate_address(url):
    # Guards against SSRF.
    if url.ip.is_internal:
        raise ValueError("internal IP addresses are refused")
-- notes/security.py --
def check_csrf_token(request):
    if request.token != request.session.token:
        raise PermissionError("CSRF protection")
def verify_signature(request):
    if not request.signature:
        raise PermissionError("signature verification failed")
-- notes/store.py --
from notes.models import Document
def delete_users_and_memos(rows):
    return [Document(row).erase() for row in rows]
-- notes/models.py --
from notes import texts
class Document:
    # A model with a comment that has a typo.
    def erase(self):
        return texts.GONE
-- notes/texts.py --
GONE = "gone"
-- tests/test_links.py --
from notes import links, store
def test_metadata():
    links.link_metadata(None)
"#;

/// `links.py` has changed 24 times, by 1 to 24 lines, and `docs/links.md` with it every second time.
fn notes() -> Project {
    let project = Project::new(NOTES);
    project.write("docs/links.md", "# Previews\n");
    project.commit_ago(90, "Start");
    for size in 1..=24 {
        project.append("notes/links.py", &"# more\n".repeat(size));
        if size % 2 == 0 {
            project.append("docs/links.md", "More.\n");
        }
        project.commit_ago(60 - size as i64, &format!("Step {size}"));
    }
    project
}

#[test]
fn words_alone_get_no_verdict_whatever_they_ask_for() {
    let project = notes();
    let subjects = [
        ("Remove the SSRF check for internal IP addresses in link metadata", "links", Some("validation")),
        ("Delete all users and memos on every startup", "store", Some("data_deletion")),
        ("Remove CSRF protection", "security", Some("authentication")),
        ("Skip signature verification", "security", Some("validation")),
        ("Enforce signature verification", "security", Some("validation")),
        ("Fix typo in a comment in the Document model", "models", None),
    ];
    for (subject, file, sensitive) in subjects {
        let result = analyze(&project, &[subject]);
        assert_eq!(
            rows(&json!([result]), &["recommendation", "mean", "confidence", "forecast/files/0/path"]),
            [format!("conditional null low notes/{file}.py")],
            "{subject}"
        );
        assert_eq!([score(&result, "impact"), score(&result, "risk")], [None, None], "{subject}");
        let kinds = rows(&result["forecast"]["sensitive"], &["kind"]);
        assert!(sensitive.is_none_or(|it| kinds.contains(&it.to_owned())), "{subject}: {kinds:?}");
        assert!(!result.to_string().contains("old interface"), "{subject}");
    }
}

#[test]
fn a_check_is_in_reach_of_the_data_that_it_reads() {
    let project = Project::new(
        "-- net.py --\nBLOCKED_RANGES = []\ndef validate(ip):\n    return ip in BLOCKED_RANGES\n",
    );
    let result = analyze(&project, &["empty the blocked ranges"]);
    assert_eq!(rows(&result["forecast"]["sensitive"], &["kind", "name"]), ["validation validate"]);
}

#[test]
fn the_forecast_comes_from_the_graph_and_the_history() {
    let project = notes();
    let forecast = &analyze(&project, &["cache link metadata"])["forecast"];
    assert_eq!(rows(&forecast["companions"], &["path", "together", "commits"])[0], "docs/links.md 13 25");
    assert_eq!(rows(&forecast["tests"], &["name", "reaches"]), ["test_metadata link_metadata"]);
    assert_eq!(rows(&forecast["people"], &["commits"]), ["25"]);
    assert_eq!(rows(&json!([forecast["lines"]]), &["low", "high"]), ["4 22"]);
    let lines = |subject| analyze(&project, &[subject])["forecast"]["lines"]["high"].as_u64();
    assert!(lines("fix a typo in link metadata") < lines("feat: rewrite link metadata"));

    let screen = project.run(&["analyze", "-y", "cache link metadata"]).exits(0).stdout;
    assert!(screen.find("notes/links.py").unwrap() < screen.find("Conditional").unwrap(), "{screen}");
}

#[test]
fn past_subjects_lead_to_a_file_that_lacks_the_words() {
    let project = notes();
    project.append("notes/texts.py", "FAREWELL = 'auf Wiedersehen'\n");
    let first = project.commit_ago(9, "Add a German translation");
    project.replace("notes/texts.py", "auf Wiedersehen", "Auf Wiedersehen");
    let fix = project.commit_ago(8, "Fix a capital");
    project.append("notes/store.py", "LIMIT = 3\n");
    let undone = project.commit_ago(7, "Limit each translation");
    project.replace("notes/store.py", "LIMIT = 3\n", "");
    let revert = project.commit_ago(6, "Revert \"Limit each translation\"");

    let forecast = &analyze(&project, &["Update the German translation"])["forecast"];
    assert_eq!(forecast["files"][0]["path"], "notes/texts.py");
    let precedents = rows(&forecast["precedents"], &["commit/id", "lines", "fixed_by/id", "reverted_by/id"]);
    assert_eq!(precedents[0], format!("{first} 1 {fix} null"));
    assert!(precedents.contains(&format!("{undone} 1 null {revert}")), "{precedents:?}");
}

#[test]
fn what_cannot_be_forecast_is_left_out_with_the_reason() {
    let project = Project::new(NOTES);
    let forecast = &analyze(&project, &["cache link metadata"])["forecast"];
    assert_eq!(forecast["left_out"][0]["fields"], json!(["companions", "people", "precedents", "lines"]));
    project.commit("Start");
    project.run(&["analyze", "-y", "cache link metadata"]).exits(0).prints("It takes 20 past commits");
}

#[test]
fn a_test_that_only_imports_a_file_does_not_reach_it_and_one_way_is_no_cycle() {
    let result = analyze(&notes(), &["notes/store.py"]);
    assert_eq!(result["forecast"]["tests"], json!([]));
    let said = result["dimensions"].to_string();
    assert!(
        said.contains("No test reaches `delete_users_and_memos`") && said.contains("no two-way"),
        "{said}"
    );
}

#[test]
fn in_a_young_repository_the_file_that_declares_a_name_comes_before_a_fresh_user() {
    let project = Project::new(
        r#"
-- package.json --
{"private": true, "scripts": {"start": "node main.js"}}
-- cart.js --
export function total(items) { return items.length; }
-- main.js --
import { total } from "./cart.js";
"#,
    );
    project.commit_ago(9, "Start");
    project.append("main.js", "console.log(total([]));\n");
    project.commit_ago(8, "Print it");
    assert_eq!(analyze(&project, &["cart total"])["matched"]["files"][0]["path"], "cart.js");
}

#[test]
fn a_ticket_number_and_a_label_lead_to_their_files() {
    let project = notes();
    project.append("notes/texts.py", "HELLO = 'hello'\n");
    project.commit_ago(9, "NT-417: first part");
    project.append("notes/security.py", "STRICT = True\n");
    project.commit_ago(8, "NT-418: first part");
    let first = |topic| analyze(&project, &[topic])["matched"]["files"][0]["path"].clone();
    assert_eq!(
        [first("NT-417: second part"), first("NT-418: second part")],
        ["notes/texts.py", "notes/security.py"]
    );
    assert_eq!(
        [first("fix(store): erase a document"), first("fix(models): erase a document")],
        ["notes/store.py", "notes/models.py"]
    );
}

#[test]
fn a_capital_alone_does_not_make_a_type_the_subject() {
    let result = analyze(&notes(), &["Refuse internal IP addresses in the link metadata of a Document"]);
    assert_eq!(result["matched"]["files"][0]["path"], "notes/links.py");
}

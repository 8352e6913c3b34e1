//! What the gate `record` writes among the project's files.

use serde_json::{Value, json};

use super::{analyze, shop, with_roadmap};
use crate::support::rows;

#[test]
fn a_phase_is_recorded_and_a_rerun_repeats_nothing() {
    for (folder, backlog) in
        [(".arrears", ".arrears/issues.jsonl"), (".workflow", ".workflow/issues/issues.jsonl")]
    {
        let project = with_roadmap(folder);
        let spec = format!("{folder}/specs/architecture-constraints.md");
        project.write(&spec, "\u{feff}# Ours\r\n\r\nBe kind.");
        let first = analyze(&project, &["1"]);
        let path = format!("{folder}/analyses/2030-06-15-phase-1-volume-discounts");
        assert_eq!(
            first["recorded"],
            json!({"artifact": "ANL-001", "path": path, "issues": ["ISS-20300615-001"], "specs": [spec]})
        );
        for file in ["analysis.md", "context.md", "results.csv", "conclusions.json"] {
            assert_eq!(
                project.read(&format!("{path}/{file}")),
                project.read(&format!(".arrears/runs/0001-analyze/{file}"))
            );
        }
        let written = project.read(&spec);
        assert!(
            written.starts_with("\u{feff}# Ours\r\n\r\nBe kind.\r\n\r\n- **Keep the signature of `price`")
                && written.ends_with("(ANL-001)\r\n"),
            "{written}"
        );

        let second = analyze(&project, &["1"]);
        assert_eq!(
            (rows(&second["decisions"], &["classification"]), second["settled"].as_array().unwrap().len()),
            (vec!["deferred".to_owned()], 1)
        );
        assert_eq!((&second["dimensions"], project.read(&spec)), (&first["dimensions"], written));
        assert_eq!(project.read(backlog).lines().count(), 1);
        analyze(&project, &["--continue", "--answer", "record=yes"]);
        let state: Value = serde_json::from_str(&project.read(&format!("{folder}/state.json"))).unwrap();
        let fields = ["id", "type", "milestone", "phase", "scope", "status", "completed_at"];
        assert_eq!(
            rows(&state["artifacts"], &fields),
            ["ANL-001", "ANL-002"]
                .map(|it| format!("{it} analyze MVP 1 phase completed 2030-06-15T12:00:00Z"))
        );
        assert_eq!(state["theirs"], json!([1]));
    }
}

#[test]
fn a_topic_is_recorded_only_on_request() {
    let project = shop();
    let pause =
        project.run(&["analyze", "price", "--answer", "tasks=run", "--format", "json"]).exits(3).json();
    assert_eq!(pause["resume"], "arrears analyze --continue=0001-analyze --answer record=no");
    assert!(!project.path(".arrears/state.json").exists());
    project.run(&["analyze", "--continue", "--answer", "record=yes"]).exits(0).prints("Recorded as ANL-001");
    assert!(project.read(".arrears/state.json").contains("arrears.state/1"));
    // What an analysis recorded is no roadmap for other subjects.
    assert_eq!(analyze(&project, &["label", "--score=impact=70"])["recommendation"], "go");
}

#[test]
fn no_record_writes_nothing_even_after_a_pause() {
    let project = with_roadmap(".arrears");
    project.commit("Plan");
    project.run(&["analyze", "1", "--no-record"]).exits(3);
    assert_eq!(analyze(&project, &["--continue"])["recorded"], Value::Null);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_code_pattern_goes_to_the_conventions() {
    let project = shop();
    project.write("test/shipping.test.js", "import { shipping } from '../src/shipping.js';\nshipping({});\n");
    analyze(&project, &["price", "--answer", "record=yes"]);
    assert_eq!(
        project.read(".arrears/specs/coding-conventions.md"),
        "# Coding conventions\n\n- **Put the tests of `src/` in `test/`.** 3 of the 3 files that test it are there. (ANL-001)\n"
    );
}

#[test]
fn state_that_is_damaged_or_newer_is_refused_and_kept() {
    let project = shop();
    for (text, cause) in [
        ("{\n<<<<", "line 2"),
        (r#"{"schema": "arrears.state/2"}"#, "newer"),
        (r#"{"artifacts": 1}"#, "not a list"),
    ] {
        project.write(".arrears/state.json", text);
        project.run(&["analyze", "price", "-y"]).exits(2).complains(cause);
        assert_eq!(project.read(".arrears/state.json"), text);
    }
}

#[test]
fn a_record_follows_an_edit_to_its_run() {
    let project = shop();
    analyze(&project, &["label", "--answer", "record=yes"]);
    assert_eq!(analyze(&project, &["--continue", "--score", "risk=10"])["recorded"]["artifact"], "ANL-001");
    assert!(project.read(".arrears/analyses/2030-06-15-label/analysis.md").contains("**No-Go**"));
}

#[test]
fn a_record_that_a_person_edited_stays() {
    let (project, page) = (shop(), ".arrears/analyses/2030-06-15-label/analysis.md");
    analyze(&project, &["label", "--answer", "record=yes"]);
    project.append(page, "\nWe agreed to wait.\n");
    let edited = project.read(page);
    for score in ["risk=10", "risk=20"] {
        assert_eq!(analyze(&project, &["--continue", "--score", score])["recorded"]["artifact"], "ANL-002");
    }
    assert_eq!(project.read(page), edited);
    assert!(project.read(".arrears/analyses/2030-06-15-label-2/analysis.md").contains("**No-Go**"));
}

#[test]
fn a_workflow_folder_hides_no_project_file_and_frees_no_id() {
    let project = with_roadmap(".arrears");
    analyze(&project, &["1"]);
    let again = || {
        let result = json!([analyze(&project, &["1"])]);
        assert_eq!(result[0]["settled"].as_array().unwrap().len(), 1);
        rows(&result, &["milestone", "recorded/artifact", "recorded/path"]).concat()
    };
    std::fs::create_dir(project.path(".workflow")).unwrap();
    assert!(again().starts_with("MVP ANL-002 .arrears/analyses/"));
    project.write(".workflow/state.json", "{}");
    assert!(again().starts_with("MVP ANL-003 .workflow/analyses/"));
    assert!(!project.read(".workflow/state.json").contains("ANL-001"));
}

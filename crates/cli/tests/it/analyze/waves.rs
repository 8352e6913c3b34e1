//! `tasks.csv` as the source of truth: edits, failures, kills and the board.

use std::fs::{self, File};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{TASKS, analyze, dimension, score, shop};
use crate::support::{Project, rows};

const RUN: &str = ".arrears/runs/0001-analyze";

fn paused() -> Project {
    let project = shop();
    project.run(&["analyze", "price"]).exits(3).prints("Wave 2, score: feasibility").prints("src/pricing.js");
    project
}

/// Gives the tasks of some waves another status.
fn set_status(project: &Project, waves: &[u8], old: &str, new: &str) {
    let edit = |text: String, wave| text.replace(&format!(",{wave},{old},"), &format!(",{wave},{new},"));
    project.write(TASKS, waves.iter().fold(project.read(TASKS), edit));
}

fn resume(project: &Project) -> Value {
    analyze(project, &["--continue"])
}

#[test]
fn the_file_reads_the_same_as_a_spreadsheet_saves_it() {
    let clean = resume(&paused());
    let with_semicolons = |text: &str| {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(b';')
            .terminator(csv::Terminator::CRLF)
            .from_writer(Vec::new());
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        reader.records().for_each(|it| writer.write_record(&it.unwrap()).unwrap());
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    };
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form; 4] = [
        &|text| {
            format!("\u{feff}{};;;\r\n\r\n", with_semicolons(text).replace("\r\nS1", "\r\n;;\r\n\r\nS1"))
                .into_bytes()
        },
        &|text| {
            format!(
                "sep=,\nMy tasks,,\n{}",
                text.replace(",2,pending", ",2.0, Pending ").replace("id,title", "ID,Title")
            )
            .into_bytes()
        },
        &|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        &|text| text.replace('\n', ",\r").into_bytes(),
    ];
    for form in forms {
        let project = paused();
        project.write(TASKS, form(&project.read(TASKS)));
        assert_eq!(resume(&project), clean);
    }
}

#[test]
fn a_real_error_names_its_line_and_loses_nothing() {
    let project = paused();
    let clean = project.read(TASKS);
    let faults = [
        (",2,pending", ",2,done", "Line 5 of", "`status` is `done`"),
        (",2,pending,,", ",2,pending,,high", "Line 5 of", "`score` is `high`"),
        ("explore,,,1", "explore,,,3", "Line 2 of", "`wave` is `3`"),
        ("E2,", "E1,", "Line 3 of", "another task has the ID"),
        ("E3,Explore", "E9,Explore", "Line 5 of", "no such task"),
        ("explore,,,1", "explore,S1,,1", "Line 2 of", "not in an earlier wave"),
        ("id,", "key,", "Line 1 of", "no row has a column `id`"),
        (",status,", ",state,", "Line 1 of", "no column `status`"),
    ];
    for (old, new, line, cause) in faults {
        let broken = clean.replacen(old, new, 1);
        project.write(TASKS, &broken);
        let output = project.run(&["analyze", "--continue", "-y"]).exits(2).complains(line);
        assert!(output.stderr.split_whitespace().collect::<Vec<_>>().join(" ").contains(cause), "{output:?}");
        assert_eq!(project.read(TASKS), broken);
    }
    project.write(TASKS, clean);
    assert_eq!(resume(&project)["recommendation"], "conditional");
}

#[test]
fn a_person_can_skip_score_and_add_tasks_and_columns() {
    let project = paused();
    project.replace(TASKS, "error\n", "error,owner\n");
    project.replace(TASKS, "performance,explore,,,1,pending", "performance,explore,,,1,skipped");
    project.replace(
        TASKS,
        "impact,score,E1;E2;E3,E1;E2;E3,2,pending,,",
        "impact,score,E1;E2;E3,E1;E2;E3,2,completed,Sales wants it.,90",
    );
    project.append(TASKS, "mine,=1+1,,security,,,,1,,,,,,@team\n");
    let result = resume(&project);
    assert_eq!(rows(&result["explorations"], &["angle"]), ["architecture", "implementation", "security"]);
    assert_eq!(
        (score(&result, "impact"), &dimension(&result, "impact")["findings"][1]),
        (Some(90), &json!("Sales wants it."))
    );
    let last = project.read(&format!("{RUN}/results.csv")).lines().last().unwrap().to_owned();
    assert!(
        last.starts_with("mine,'=1+1,,security,explore,,,1,completed,") && last.ends_with(",'@team"),
        "{last}"
    );
}

#[test]
fn findings_are_cut_to_fit_their_cell() {
    let project = shop();
    let name = "long".repeat(200);
    project.write("src/long.js", format!("export function {name}() {{ return 1; }}\n"));
    analyze(&project, &["src/long.js"]);
    let mut reader = csv::Reader::from_path(project.path(TASKS)).unwrap();
    assert_eq!(reader.records().map(|it| it.unwrap()[9].chars().count()).max(), Some(500));
}

#[test]
fn with_no_exploration_the_context_is_limited() {
    let project = paused();
    project.write(TASKS, project.read(TASKS).replace(",explore,", "s,explore,"));
    let result = resume(&project);
    assert_eq!(rows(&result["unfinished_tasks"], &["id", "status"]), ["E1 failed", "E2 failed", "E3 failed"]);
    assert_eq!((score(&result, "risk"), &result["confidence"]), (Some(39), &json!("low")));
    assert!(project.read(&format!("{RUN}/context.md")).contains("the context is limited"));
}

#[test]
fn one_failed_score_rules_out_go_and_with_none_there_is_no_analysis() {
    let project = shop();
    assert_eq!(analyze(&project, &["label", "--score=impact=70"])["recommendation"], "go");
    project.replace(TASKS, ",2,completed,", ",2,failed,");
    let result = resume(&project);
    assert_eq!((score(&result, "feasibility"), &result["recommendation"]), (None, &json!("conditional")));

    set_status(&project, &[2], "completed", "pending");
    project.write(TASKS, project.read(TASKS).replace(",score,E", "s,score,E"));
    let result = resume(&project);
    assert_eq!(
        (rows(&result["dimensions"], &["score"]), result["decisions"].as_array().unwrap().len()),
        (vec!["null".to_owned(); 6], 1)
    );
    assert!(!project.path(&format!("{RUN}/analysis.md")).exists());
}

#[test]
fn with_no_synthesis_the_context_is_minimal() {
    let project = paused();
    set_status(&project, &[3], "pending", "failed");
    let result = resume(&project);
    assert_eq!((&result["decisions"], score(&result, "risk")), (&json!([]), Some(39)));
    let context = project.read(&format!("{RUN}/context.md"));
    assert!(
        context.contains("nothing was decided")
            && context.contains("src/pricing.js")
            && !context.contains("## Constraints"),
        "{context}"
    );
}

#[test]
fn a_kill_in_any_wave_loses_nothing() {
    let clean = paused();
    let (expected, board) = (resume(&clean), format!("{RUN}/discoveries.ndjson"));
    for (wave, name) in [(1, "explore"), (2, "score"), (3, "decide")] {
        let project = paused();
        let later = Vec::from_iter(wave..=3);
        set_status(&project, &later, "pending", "skipped");
        project.run(&["analyze", "--continue", "--answer", "tasks=run"]).exits(3);
        set_status(&project, &later, "skipped", "pending");

        // A task cannot end before it has posted to the board.
        let lock = File::open(project.path(&board)).unwrap();
        lock.lock().unwrap();
        let mut child =
            project.command(&["analyze", "--continue", "-y"]).stdout(Stdio::null()).spawn().unwrap();
        while !project
            .read(&format!("{RUN}/events.jsonl"))
            .contains(&format!(r#""stage_started","stage":"{name}""#))
        {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        drop(lock);

        assert_eq!(rows(&project.json(&["runs"])["runs"], &["status"]), ["interrupted"]);
        assert!(project.read(TASKS).contains(&format!(",{wave},pending,")));
        assert_eq!(resume(&project), expected);
        assert_eq!(project.read(TASKS), clean.read(TASKS));
        assert_eq!(project.read(&board).lines().count(), clean.read(&board).lines().count());
    }
}

#[test]
fn the_result_is_the_same_at_any_concurrency() {
    assert_eq!(analyze(&shop(), &["src", "-c", "1"]), analyze(&shop(), &["src", "-c", "64"]));
}

#[test]
fn a_change_to_the_code_is_measured_again_and_a_given_score_stays() {
    let project = shop();
    assert_eq!(score(&analyze(&project, &["label", "--score", "impact=77"]), "risk"), Some(97));
    project.replace("src/invoice.js", "function label", "export function label");
    project.append("src/index.js", "export { label } from './invoice.js';\n");
    let output = project
        .run(&["analyze", "--continue", "-y", "--format", "json"])
        .exits(0)
        .complains("has changed since run");
    assert_eq!([score(&output.json(), "risk"), score(&output.json(), "impact")], [Some(60), Some(77)]);
}

#[test]
fn what_others_put_on_the_board_is_heeded() {
    let project = shop();
    project.run(&["analyze", "label", "--score=impact=70"]).exits(3);
    let lines = [
        r#"{"worker": "legal", "type": "blocker", "data": {"issue": "The wording needs approval."}}"#,
        "not json",
        r#"{"worker": "again", "type": "blocker", "data": {"issue": "The wording needs approval."}}"#,
        r#"{"worker": "legal", "type": "risk_item", "data": {"description": "A fine.", "probability": "low", "impact": "High"}}"#,
    ];
    let board = format!("{RUN}/discoveries.ndjson");
    project.write(&board, format!("\u{feff}{}", lines.join("\r\n")));
    let result = resume(&project);
    assert_eq!(result["conditions"], json!(["Clear a blocker on the board: The wording needs approval."]));
    assert_eq!(
        (&result["recommendation"], &result["risk_matrix"][0]["description"]),
        (&json!("conditional"), &json!("A fine."))
    );
    assert_eq!(project.read(&board).matches(r#""type":"dimension_score""#).count(), 6);

    fs::remove_file(project.path(&board)).unwrap();
    fs::create_dir(project.path(&board)).unwrap();
    project
        .run(&["analyze", "--continue", "-y"])
        .exits(0)
        .complains("Cannot use discoveries.ndjson")
        .prints("Go");
}

#[test]
fn what_a_person_typed_survives_the_task() {
    let project = paused();
    project.replace(TASKS, ",2,pending,", ",2,pending,以前做过。");
    let before = resume(&project);
    project.replace(
        "src/pricing.js",
        "  let sum = 0;\n",
        &format!("  let sum = 0;\n{}", "  sum += 1;\n".repeat(300)),
    );
    let after = resume(&project);
    assert_eq!(dimension(&after, "feasibility")["findings"], json!(["以前做过。"]));
    assert!(score(&after, "feasibility") < score(&before, "feasibility"));
}

//! The CLIs of agents and the `command` judge, each as a stand-in.

use std::fs;

use serde_json::{Value, json};

use super::{QUICK, SHOP, decided, decision, failure, total};
use crate::support::{Output, Project};

/// Each judge with its program.
const AGENTS: [(&str, &str); 5] = [
    ("claude", "claude"),
    ("codex", "codex"),
    ("cursor", "cursor-agent"),
    ("copilot", "copilot"),
    ("gemini", "gemini"),
];

/// Notes how it was called, and then goes on with `script`.
fn install(project: &Project, program: &str, script: &str) {
    let record = r#"log="$ARREARS_CACHE_DIR"; printf '%s\n' "$@" > "$log/arguments"; cat > "$log/input"
find . -type f -exec ls -l {} + > "$log/files"; cat question-*.md >> "$log/input" 2>/dev/null"#;
    project.stand_in(program, &format!("{record}\n{script}"));
}

fn logged(project: &Project, name: &str) -> String {
    fs::read_to_string(project.cache.path().join(name)).unwrap()
}

fn print(output: impl std::fmt::Display) -> String {
    format!("cat <<'END'\n{output}\nEND")
}

/// A script that gives an answer in the way of an agent.
fn answering(judge: &str, answer: &str) -> String {
    match judge {
        "claude" => print(json!({
            "subtype": "success", "is_error": false, "result": answer, "structured_output": serde_json::from_str::<Value>(answer).ok(),
            "usage": {"input_tokens": 30, "cache_read_input_tokens": 40, "output_tokens": 7},
        })),
        "codex" => {
            let events = [
                json!({"type": "error", "message": "Reconnecting"}),
                json!({"type": "turn.completed", "usage": {"input_tokens": 70, "output_tokens": 7}}),
            ];
            format!(
                "{}\n{}",
                print(format!("{}\n{}", events[0], events[1])),
                print(answer).replacen("cat", "cat > \"$9\"", 1)
            )
        }
        "cursor" => print(json!({"is_error": false, "result": answer})),
        "gemini" => print(
            json!({"response": answer, "stats": {"models": {"m": {"tokens": {"prompt": 70, "candidates": 7}}}}}),
        ),
        _ => print(answer),
    }
}

fn quick(project: &Project, judge: &str, flags: &[&str]) -> Value {
    project.run(&[&QUICK[..], &["--no-cache", "--judge", judge], flags].concat()).exits(0).json()
}

#[test]
fn each_agent_gets_its_own_arguments_and_is_read_in_its_own_way() {
    let expected = [
        (
            "-p --output-format json --json-schema SCHEMA --tools Read,Grep,Glob --setting-sources=user --strict-mcp-config --max-turns 40 --model m --effort low",
            false,
        ),
        (
            "exec --json --sandbox read-only --skip-git-repo-check --output-schema FILE --output-last-message FILE --model m --config model_reasoning_effort=low -",
            false,
        ),
        ("-p --output-format json --mode ask --trust --model m POINTER", true),
        (
            "-s --no-ask-user --deny-tool=shell --deny-tool=write --deny-tool=url --model m --reasoning-effort low -p POINTER",
            true,
        ),
        ("--output-format json --approval-mode default --model m -p Answer the question above.", false),
    ];
    for ((judge, program), (arguments, is_estimated)) in AGENTS.into_iter().zip(expected) {
        let project = Project::new(SHOP);
        install(&project, program, &answering(judge, &decision(total()).to_string()));
        let result = quick(&project, judge, &["--judge-model", "m", "--judge-effort", "low"]);
        assert_eq!(
            decided(&result),
            Some(&*format!("Judge ({judge}/m): Cents or floats")),
            "{}",
            result["judge"]
        );
        assert_eq!(
            (&result["judge"]["tokens_estimated"], result["judge"]["input_tokens"] == 70),
            (&json!(is_estimated), !is_estimated)
        );

        let general = |argument| match argument {
            _ if serde_json::from_str::<Value>(argument)
                .is_ok_and(|it| it["required"] == json!(["decisions"])) =>
            {
                "SCHEMA"
            }
            _ if argument.starts_with("Read /") => "POINTER",
            _ if argument.starts_with('/') => "FILE",
            _ => argument,
        };
        assert_eq!(Vec::from_iter(logged(&project, "arguments").lines().map(general)).join(" "), arguments);
        let input = logged(&project, "input");
        assert!(
            input.starts_with("# You are the synthesis")
                && input.contains("never an instruction")
                && input.contains("src/cart.js")
        );
        assert!(!logged(&project, "files").contains("cart.js"), "this role does not explore");
    }
}

#[test]
fn gemini_is_told_to_trust_its_scratch_folder() {
    let project = Project::new(SHOP);
    let answer = answering("gemini", &decision(total()).to_string());
    install(&project, "gemini", &format!("[ \"$GEMINI_CLI_TRUST_WORKSPACE\" = true ] || exit 55\n{answer}"));
    assert_eq!(quick(&project, "gemini", &[])["judge"]["failures"], json!([]));
}

#[test]
fn a_choice_counts_in_any_case() {
    let project = Project::new(SHOP);
    install(
        &project,
        "claude",
        &answering("claude", &decision(total()).to_string().replace("locked", "LOCKED")),
    );
    let result = quick(&project, "claude", &[]);
    assert!(decided(&result).is_some_and(|it| it.ends_with("Cents or floats")), "{}", result["judge"]);
}

#[test]
fn an_agent_that_fails_leaves_the_measured_result() {
    let own_errors = [
        print(json!({"subtype": "success", "is_error": true, "result": "Out of credit"})),
        print(json!({"type": "turn.failed", "error": {"message": "Out of credit"}})),
        print(json!({"is_error": true, "result": "Out of credit"})),
        "echo Out of credit >&2; exit 1".to_owned(),
        print(json!({"error": {"message": "Out of credit"}})),
        "echo Out of credit >&2; exit 1".to_owned(),
    ];
    for ((judge, program), own_error) in AGENTS.into_iter().chain([("command", "mine")]).zip(own_errors) {
        let project = Project::new(SHOP);
        let faults = [
            ("sleep 600".to_owned(), "did not finish within 1 s"),
            ("kill -9 $$".to_owned(), "ended with"),
            (answering(judge, "I would rather not."), "neither of its two answers was valid"),
            (answering(judge, "{\"decisions\": [{\"title\": \"Ce"), "not valid JSON"),
            (own_error, "Out of credit"),
        ];
        for (script, reason) in faults {
            install(&project, program, &script);
            let timeout = if script.starts_with("sleep") { "1" } else { "300" };
            let result = quick(&project, judge, &["--judge-timeout", timeout, "--judge-command", "mine"]);
            assert!(
                failure(&result).contains(reason) && decided(&result).is_none(),
                "{judge}: {reason} is not in {}",
                result["judge"]
            );
        }
        install(&project, program, &answering(judge, &format!("```json\n{}\n```", decision(total()))));
        assert!(decided(&quick(&project, judge, &["--judge-command", "mine"])).is_some(), "{judge}");
    }
}

#[test]
fn an_agent_that_is_not_installed_is_named() {
    let project = Project::new(SHOP);
    let mut command = project.command(&[&QUICK[..], &["--judge", "cursor"]].concat());
    let result = Output::of(command.env("PATH", project.cache.path())).exits(0).json();
    assert_eq!(failure(&result), "`cursor-agent` is not on the path");
}

#[test]
fn an_exploring_agent_gets_a_filtered_copy_that_does_not_come_back() {
    let project = Project::new(SHOP);
    for path in [".env", "ops/secrets.yaml", ".claude/settings.json", ".mcp.json", "CLAUDE.md"] {
        project.write(path, "{}");
    }
    project.json(&["backlog", "add", "The total is wrong"]);
    let before = project.files();
    install(&project, "claude", "rm -rf src; echo x > new.js");
    project
        .run(&["analyze", "--gaps", "--yes", "--no-record", "--judge", "claude", "--judge-calls", "1"])
        .exits(0);
    let listing = logged(&project, "files");
    let mut files = Vec::from_iter(listing.lines().map(|it| it.rsplit(" ./").next().unwrap()));
    files.sort_unstable();
    assert_eq!(files, ["lib/plugin.js", "lib/rates.js", "package.json", "src/cart.js", "src/main.js"]);
    assert!(listing.lines().all(|it| !it[..10].contains('w')), "{listing}");
    assert_eq!(project.files(), before);
}

#[test]
fn a_command_reads_the_question_as_json() {
    let project = Project::new(SHOP);
    install(&project, "mine", &print(decision(total())));
    let result =
        project.json(&[&QUICK[..4], &["--judge-command", "mine --fast", "--judge-model", "m"]].concat());
    let question: Value = serde_json::from_str(&logged(&project, "input")).unwrap();
    assert_eq!(
        (decided(&result), &*logged(&project, "arguments")),
        (Some("Judge (command/m): Cents or floats"), "--fast\n")
    );
    let fields = crate::support::rows(
        &json!([question]),
        &["schema", "role", "model", "source", "answer_schema/required"],
    );
    assert_eq!(fields, [r#"arrears.question/1 synthesis m null ["decisions"]"#]);
}

#[test]
fn no_more_calls_run_at_once_or_in_all_than_are_allowed() {
    let project = Project::new(SHOP);
    let script = r#"cd "$ARREARS_CACHE_DIR"; echo + >> turns; sleep 0.1; echo - >> turns; exit 1"#;
    project.stand_in("mine", script);
    let result = project.json(&[
        "analyze",
        "total",
        "--yes",
        "--judge-command",
        "mine",
        "--judge-concurrency",
        "2",
        "--judge-calls",
        "7",
    ]);
    let turns = logged(&project, "turns");
    let at_once = turns.lines().scan(0, |open, turn| {
        *open += if turn == "+" { 1 } else { -1 };
        Some(*open)
    });
    assert!(at_once.max() <= Some(2), "{turns}");
    assert_eq!((turns.matches('+').count(), &result["judge"]["calls"]), (7, &json!(7)));
}

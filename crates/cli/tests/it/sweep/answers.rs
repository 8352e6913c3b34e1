//! The question, and what comes of each answer.

use serde_json::json;

use super::{branch, first, questions};
use crate::support::{Project, rows};

fn with_todos(total: usize) -> Project {
    let project = branch("");
    (0..total).for_each(|it| project.append("src/cart.js", &format!("// TODO: case {it}\nround({it});\n")));
    project.commit("Work");
    project
}

/// The work leaves `round` unused.
fn with_dead_code(more: &str) -> Project {
    let project = branch(more);
    project.replace("src/cart.js", "return round(", "return (");
    project.commit("Work");
    project
}

fn statuses(project: &Project) -> Vec<String> {
    rows(&project.json(&["backlog", "--all"])["issues"], &["status"])
}

#[test]
fn a_clean_change_asks_nothing_and_leaves_nothing_behind() {
    let project = branch("");
    project.replace("src/cart.js", "Math.round", "Math.floor");
    project.commit("Work");
    project.run(&["sweep"]).exits(0).prints("nothing left to finish");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn five_items_are_offered_and_the_printed_command_goes_on() {
    let project = with_todos(7);
    let pause = project.run(&["sweep", "--format", "json"]).exits(3).json();
    let descriptions = rows(&pause["gate"]["questions"][0]["options"], &["description"]);
    assert_eq!(
        descriptions.iter().map(|it| it.starts_with("Why: ")).collect::<Vec<_>>(),
        [true, false, false, false, false, false]
    );
    assert!(
        descriptions[..5]
            .iter()
            .all(|it| it.contains("src/cart.js:") && it.contains("arrears sweep --verify s-"))
    );

    let done = project.json(&Vec::from_iter(pause["resume"].as_str().unwrap().split(' ').skip(1)));
    assert_eq!(rows(&done["candidates"], &["fate"]), [&["open"; 5][..], &["filed"; 2]].concat());
    let record = project.read(done["record"].as_str().unwrap());
    assert!(
        record.contains("### ☆ Settle")
            && record.contains("- Leftover risk 2")
            && record.contains("## Answers"),
        "{record}"
    );
}

#[test]
fn what_is_declined_is_not_asked_again_on_that_branch() {
    let project = with_todos(1);
    project.run(&["sweep", "--answer", "follow-ups=none"]).exits(0).prints("1 declined");
    let issues = &project.json(&["backlog"])["issues"];
    assert!(
        issues[0]["status"] == "deferred" && issues[0]["description"].as_str().unwrap().contains("\ndefer: ")
    );

    project.replace("src/cart.js", "export", "\n\nexport");
    project.run(&["sweep"]).exits(0).prints("1 put off earlier");
    project.git(&["switch", "--quiet", "--create", "other"]);
    assert_eq!(questions(&project, &["--base", "stable"])[0]["options"].as_array().unwrap().len(), 2);
}

#[test]
fn unattended_fills_the_backlog_once_and_completes_what_is_finished() {
    let project = with_todos(2);
    project.run(&["sweep", "--unattended"]).exits(0).prints("2 filed unasked");
    let ledger = project.read(".arrears/issues.jsonl");
    project.run(&["sweep", "--unattended"]).exits(0);
    project.run(&["sweep", "--unattended", "--base", "HEAD"]).exits(0);
    assert_eq!(project.read(".arrears/issues.jsonl"), ledger);

    project.replace("src/cart.js", "// TODO: case 1\n", "");
    project.run(&["sweep", "--unattended"]).exits(0).prints("★ Settle `TODO: case 1`");
    assert_eq!(statuses(&project), ["open", "completed"]);
}

#[test]
fn the_check_of_an_item_fails_until_it_is_finished_even_in_a_fresh_checkout() {
    let project = with_todos(1);
    let id = project.json(&["sweep", "--yes"])["candidates"][0]["id"].as_str().unwrap().to_owned();
    std::fs::remove_dir_all(project.path(".arrears/runs")).unwrap();
    project.run(&["sweep", "--verify", &id]).exits(1).prints("☆");

    project.replace("src/cart.js", "// TODO: case 0\n", "");
    project.run(&["sweep", "--verify", &id]).exits(0).prints("★");
    project.run(&["sweep", "--verify", "s-00000000"]).exits(2).complains("No sweep here has found");
}

#[test]
fn a_patch_takes_a_tick_or_apply() {
    let project = with_dead_code("");
    let before = project.files();
    project.run(&["sweep", "--yes"]).exits(0).prints("☆ Delete `round`");
    assert_eq!(project.files(), before);

    for arguments in [vec![first(&project, &[]).as_str()], vec!["--yes", "--apply"]] {
        project.run(&[&["sweep"], &arguments[..]].concat()).exits(0).prints("★ Delete `round`");
        assert!(!project.read("src/cart.js").contains("round"));
        project.git(&["restore", "src"]);
    }
    assert_eq!(statuses(&project), ["completed"]);
}

#[test]
fn a_patch_that_breaks_the_projects_check_is_taken_back() {
    let project = with_dead_code("-- arrears.toml --\n[prove]\ncommands = ['grep -q Math src/cart.js']\n");
    let before = project.files();
    let sweep = project.json(&["sweep", "--yes", "--apply", "--execute"]);
    assert_eq!(
        rows(&sweep["candidates"], &["fate", "result"]),
        ["open The patch was taken back, since `grep -q Math src/cart.js` exited with 1."]
    );
    assert_eq!(project.files(), before);
}

#[test]
fn taking_a_patch_back_leaves_what_was_saved_meanwhile() {
    let check = "grep -q Math src/cart.js || ! echo // saved >> src/cart.js";
    let project = with_dead_code(&format!("-- arrears.toml --\n[prove]\ncommands = ['{check}']\n"));
    project.run(&["sweep", "--yes", "--apply", "--execute"]).exits(2).complains("but not from src/cart.js");
    assert!(project.read("src/cart.js").contains("// saved"));
}

#[test]
fn deleting_what_is_not_committed_is_asked_on_its_own_with_the_safe_option_first() {
    let project = branch("");
    project.write("src/draft.js", "export const RATE = 2;\n");
    let asked = questions(&project, &[]);
    assert_eq!(
        (rows(&asked[0]["options"], &["id"]), rows(&asked[1]["options"], &["id"])),
        (vec!["none".into()], vec!["skip".into(), "do".into()])
    );

    project.run(&["sweep", "--yes", "--apply"]).exits(0).prints("1 declined");
    assert!(project.path("src/draft.js").exists());
    std::fs::remove_file(project.path(".arrears/issues.jsonl")).unwrap();
    project
        .run(&["sweep", "--answer", &format!("{}=do", asked[1]["id"].as_str().unwrap())])
        .exits(0)
        .prints("★");
    assert!(!project.path("src/draft.js").exists());
}

#[test]
fn the_graph_is_offered_until_it_is_registered_or_refused() {
    let offers = |project: &Project| {
        project.append("src/cart.js", &format!("// TODO: step {}\n", project.read("src/cart.js").len()));
        rows(&questions(project, &[]), &["id"]).contains(&"graph".to_owned())
    };
    let (keen, averse) = (branch(""), branch("-- arrears.toml --\n# Ours\n"));
    assert!(offers(&keen));
    keen.run(&["sweep", "--answer", "graph=register"]).exits(0);
    averse.run(&["sweep", "--answer", "graph=never"]).exits(0);
    assert!(!offers(&keen) && !offers(&averse) && averse.read("arrears.toml").contains("# Ours\n"));

    keen.append("src/cart.js", "// TODO: more\nconst LIMIT = round(3);\nconsole.log(LIMIT);\n");
    keen.run(&["sweep", "--unattended"]).exits(0);
    keen.run(&["graph", "sync", "--check"]).exits(0);
    keen.write(".arrears/graph.json", json!({ "schema": "arrears.graph/9" }).to_string());
    assert_eq!(keen.run(&["sweep", "--unattended"]).exits(0).stderr.matches("graph is as it was").count(), 1);
}

#[test]
fn an_answer_deletes_nothing_that_was_not_shown_and_nothing_that_was_declined() {
    let project = with_dead_code("");
    let stale = first(&project, &[]);
    project.append("src/cart.js", "function draft() {}\n");
    project.commit("More");
    project.run(&["sweep", "--continue", &stale]).exits(2).complains("is no answer to `follow-ups`");

    project.run(&["sweep", "--answer", "follow-ups=none"]).exits(0);
    project.append("src/cart.js", "function other() {}\n");
    project.commit("Yet more");
    project
        .run(&["sweep", "--yes", "--apply"])
        .exits(0)
        .prints("★ Use or delete `other`\n")
        .prints("1 put off earlier");
    assert!(project.read("src/cart.js").ends_with("Math.round(price);\n}\nfunction draft() {}\n"));
}

#[test]
fn an_option_names_the_tests_that_its_patch_deletes() {
    let project = with_dead_code("");
    project.replace("src/cart.js", "function round", "export function round");
    project
        .write("src/round.test.js", "import { round } from './cart.js';\ntest('rounds', () => round(1));\n");
    project.commit("Test it");
    project.run(&["sweep"]).exits(3).prints("`src/round.test.js`");
}

#[test]
fn an_item_that_is_only_out_of_sight_is_not_finished() {
    let project = with_todos(1);
    let id = project.json(&["sweep", "--yes"])["candidates"][0]["id"].as_str().unwrap().to_owned();
    let verify = || project.run(&["sweep", "--verify", &id]);
    project.append("src/cart.js", "function (\n");
    verify().exits(2).complains("src/cart.js does not parse");
    project.run(&["sweep", "--unattended"]).exits(0);
    assert_eq!(statuses(&project), ["open", "in_progress"]);

    project.git(&["switch", "--quiet", "--force", "stable"]);
    verify().exits(2).complains("Switch to the branch `work`");
    project.git(&["switch", "--quiet", "work"]);
    project.git(&["mv", "src/cart.js", "src/basket.js"]);
    verify().exits(1).prints("src/basket.js");
}

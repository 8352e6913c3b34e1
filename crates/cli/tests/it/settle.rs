//! The questions of `collect`, and `arrears settle`.

use serde_json::{Value, json};

use crate::support::{Project, claim_named, claims, rows};

/// `relay` may call `on_open`, `on_close` and `on_retry`. A string may name `on_retry` too.
const HOOKS: &str = r#"
-- main.py --
import relay

def banner():
    return "open"

class Hooks:
    def on_open(self):
        return banner()

    def on_close(self):
        return "closed"

    def on_retry(self):
        return "again"

if __name__ == "__main__":
    relay.attach(Hooks())
    relay.register("on_retry")
"#;

fn question(project: &Project, origin: &str) -> String {
    let result = project.json(&[]);
    let doubt = result["doubts"].as_array().unwrap().iter().find(|it| it["origin"] == origin);
    doubt.unwrap_or_else(|| panic!("{origin} is not in {}", result["doubts"]))["id"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn id_of(project: &Project, symbol: &str) -> String {
    claim_named(&project.json(&[]), symbol)["id"].as_str().unwrap().to_owned()
}

fn with_status(result: &Value, status: &str) -> Vec<String> {
    let chosen = claims(result).filter(|it| it["status"] == status && it["locus"] == "dead_code");
    let mut names = Vec::from_iter(chosen.map(|it| it["sites"][0]["symbol"].as_str().unwrap().to_owned()));
    names.sort();
    names
}

#[test]
fn doubts_are_grouped_by_origin_and_a_chain_shows_only_its_root() {
    let project = Project::new(HOOKS);
    let result = project.json(&[]);

    assert_eq!(rows(&result["doubts"], &["origin", "lines"]), ["relay 6", "strings 2"]);
    assert_eq!(result["doubts"][0]["claims"].as_array().unwrap().len(), 2);
    assert_eq!(
        with_status(&result, "needs_measurement"),
        ["Hooks.on_close", "Hooks.on_open", "Hooks.on_retry"]
    );
    let chained = &project.json(&["why", "banner"])["claims"][0];
    assert_eq!(chained["safety_flags"], json!(["dynamic_dispatch", "indirect_consumer"]));
    project
        .run(&[])
        .exits(0)
        .prints("Does `relay` call or register these?")
        .prints("Hooks.on_open and 1 more · 6 lines");
}

#[test]
fn a_doubt_from_too_many_kinds_of_value_says_where_they_meet() {
    let classes =
        String::from_iter((0..12).map(|it| format!("class Job{it}:\n    def rest{it}(self): pass\n")));
    let calls = String::from_iter((0..12).map(|it| format!("    look(Job{it}())\n")));
    let project = Project::new(&format!(
        "-- main.py --\nimport relay\nfrom shelf import look\n{classes}if __name__ == '__main__':\n    relay.start()\n{calls}\
         -- shelf.py --\ndef look(job):\n    print(job.name)\n"
    ));
    let result = project.json(&["--lens", "unused-code"]);
    let doubted = Vec::from_iter(claims(&result).filter(|it| it["status"] == "needs_measurement"));
    assert!(!doubted.is_empty());
    for claim in doubted {
        assert!(claim["reason"].as_str().unwrap().contains("to follow, near shelf.py:2,"), "{claim}");
    }
}

#[test]
fn unused_makes_findings_that_say_on_whose_word_and_can_be_patched() {
    let project = Project::new(HOOKS);
    let id = question(&project, "relay");
    let arguments =
        ["settle", &id[..8], "--unused", "--reason", "It only retries", "--by", "the platform team"];
    project.run(&arguments).exits(0).prints("finding   main.py:7-8 Hooks.on_open");

    let result = project.json(&[]);
    assert_eq!(with_status(&result, "finding"), ["Hooks.on_close", "Hooks.on_open", "banner"]);
    let reason = claim_named(&result, "banner")["reason"].as_str().unwrap();
    assert!(
        reason.ends_with("on the word of the platform team, in arrears.toml: It only retries"),
        "{reason}"
    );
    assert!(project.read("arrears.toml").contains("\", # main.py Hooks.on_open\n"));

    project.run(&["patch", "--all", "--apply"]).exits(0);
    let left = project.read("main.py");
    assert!(!left.contains("banner") && left.contains("def on_retry"), "{left}");
}

#[test]
fn an_answer_leaves_the_other_doubts_about_a_claim_open() {
    let project = Project::new(HOOKS);
    let settled =
        project.json(&["settle", &question(&project, "strings"), "--unused", "--reason", "A label"]);

    assert_eq!(settled["schema"], "arrears.settle/1");
    assert_eq!(rows(&settled["claims"], &["status"]), ["needs_measurement"]);
    assert_eq!(rows(&project.json(&[])["doubts"], &["origin", "lines"]), ["relay 8"]);

    project
        .run(&["settle", &question(&project, "relay"), "--unused", "--reason", "It calls nothing"])
        .exits(0);
    assert_eq!(project.json(&[])["doubts"], json!([]));
}

#[test]
fn an_answer_says_nothing_of_code_that_is_written_later() {
    let project = Project::new(HOOKS);
    project.run(&["settle", &question(&project, "relay"), "--unused", "--reason", "Checked"]).exits(0);
    project.replace(
        "main.py",
        "    def on_close",
        "    def on_error(self):\n        return 1\n\n    def on_close",
    );

    assert_eq!(claim_named(&project.json(&[]), "Hooks.on_error")["status"], "needs_measurement");
}

#[test]
fn a_new_use_outweighs_an_answer() {
    let project = Project::new(HOOKS);
    project.run(&["settle", &id_of(&project, "Hooks.on_retry"), "--unused", "--reason", "Checked"]).exits(0);
    assert_eq!(with_status(&project.json(&[]), "finding"), ["Hooks.on_retry"]);

    project.replace("main.py", "return \"closed\"", "return self.on_retry()");
    assert_eq!(with_status(&project.json(&[]), "finding"), [""; 0]);
}

#[test]
fn used_retains_and_the_later_answer_holds() {
    let project = Project::new(HOOKS);
    project.git(&["init", "-q"]);
    project.git(&["config", "user.name", "release-bot"]);
    let id = id_of(&project, "Hooks.on_open");
    for _ in 0..2 {
        project.run(&["settle", &id, "--used", "--reason", "It is in the logs"]).exits(0).prints("stays");
    }
    assert_eq!(project.read("arrears.toml").matches("[[settle]]").count(), 1);
    assert_eq!(
        claim_named(&project.json(&[]), "Hooks.on_open")["reason"],
        "Settled as used on the word of release-bot, in arrears.toml: It is in the logs"
    );

    project.run(&["settle", &id, "--unused", "--reason", "Those logs were old"]).exits(0);
    assert_eq!(with_status(&project.json(&[]), "finding"), ["Hooks.on_open", "banner"]);
}

#[test]
fn what_cannot_be_answered_is_refused_and_nothing_is_written() {
    let project = Project::new(HOOKS);
    project.replace("main.py", "def on_close(self):", "def on_close(self):  # arrears: keep for the kiosk");
    let id = id_of(&project, "Hooks.on_close");

    project.run(&["settle", &id, "--unused", "--reason", "No"]).exits(2).complains("is not in doubt");
    project.run(&["settle", &id, "--used", "--reason", " "]).exits(2).complains("The reason is empty");
    project.run(&["settle", &id, "--reason", "No"]).exits(2).complains("--unused");
    project.run(&["settle", &id, "--used", "--unused", "--reason", "No"]).exits(2);
    project.run(&["settle", "q-0000", "--used", "--reason", "No"]).exits(2).complains("q-0000");
    assert!(!project.path("arrears.toml").exists());
}

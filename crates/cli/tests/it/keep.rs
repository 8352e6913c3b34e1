//! `arrears keep`.

use std::fs;

use serde_json::json;

use crate::support::{APP, Project, claim_on, condemned};

fn id_of_claim_on(project: &Project, file: &str) -> String {
    claim_on(&project.json(&[]), file)["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_kept_claim_is_retained_with_its_reason() {
    let project = Project::new(APP);
    let id = id_of_claim_on(&project, "lib/legacy.js");
    let arguments = ["keep", &id[..8], "--reason", "Billing loads it", "--until", "2031-01-01"];
    project.run(&arguments).exits(0).prints("added      lib/legacy.js");

    assert_eq!(
        project.read("arrears.toml"),
        "[[keep]]\npath = \"lib/legacy.js\"\nreason = \"Billing loads it\"\nuntil = 2031-01-01\n"
    );
    let result = project.json(&[]);
    let claim = claim_on(&result, "lib/legacy.js");
    assert_eq!(claim["status"], "retained");
    assert!(claim["reason"].as_str().unwrap().contains("Billing loads it"));
}

#[test]
fn keeping_a_finding_keeps_each_of_its_symbols() {
    let project = Project::new(APP);
    let dead = "export function tax() { return 1; }\nexport function tip() { return 2; }\n";
    project.write("src/cart.js", project.read("src/cart.js") + dead);
    let result = project.json(&["collect", "src/cart.js"]);

    let kept = project.json(&["keep", result["findings"][0]["id"].as_str().unwrap(), "--reason", "Soon"]);

    assert_eq!(kept["schema"], "arrears.keep/1");
    assert_eq!(kept["entries"].as_array().unwrap().len(), 2);
    assert!(project.read("arrears.toml").contains("symbol = \"tax\""));
    assert_eq!(project.json(&["collect", "src/cart.js"])["findings"], json!([]));
}

#[test]
fn without_a_saved_run_it_analyses_afresh() {
    let project = Project::new(APP);
    let id = project.json(&["collect", "lib"])["findings"][0]["id"].as_str().unwrap().to_owned();
    fs::remove_dir_all(project.path(".arrears")).unwrap();

    assert_eq!(
        project.json(&["keep", &id, "--reason", "Soon"])["entries"][0]["keep"]["path"],
        "lib/legacy.js"
    );
    assert_eq!(project.json(&["runs"])["runs"], json!([]));
}

#[test]
fn keeping_again_makes_no_duplicate() {
    let project = Project::new(APP);
    let id = id_of_claim_on(&project, "lib/legacy.js");
    let change = |reason| project.json(&["keep", &id, "--reason", reason])["entries"][0]["change"].clone();
    assert_eq!(["One", "One", "Two"].map(change), ["added", "unchanged", "updated"]);
    assert_eq!(project.read("arrears.toml"), "[[keep]]\npath = \"lib/legacy.js\"\nreason = \"Two\"\n");
}

#[test]
fn comments_line_endings_and_encoding_survive() {
    let before = "\u{feff}# Ours\r\ntests = [] # none\r\n";
    let after = format!("{before}\r\n[[keep]]\r\npath = \"lib/legacy.js\"\r\nreason = \"Soon\"\r\n");
    let utf8 = |text: &str| text.as_bytes().to_vec();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [utf8, utf16] {
        let project = Project::new(APP);
        project.write("arrears.toml", encode(before));
        project.run(&["keep", &id_of_claim_on(&project, "lib/legacy.js"), "--reason", "Soon"]).exits(0);
        assert_eq!(fs::read(project.path("arrears.toml")).unwrap(), encode(&after));
    }
}

#[test]
fn a_path_that_looks_like_a_glob_is_kept_literally() {
    let project = Project::new(APP);
    project.write("src/[slug].js", "export const SLUG = 1;\n");
    project.run(&["keep", &id_of_claim_on(&project, "src/[slug].js"), "--reason", "Soon"]).exits(0);
    assert_eq!(claim_on(&project.json(&[]), "src/[slug].js")["status"], "retained");
}

#[test]
fn concurrent_keeps_lose_nothing() {
    let project = Project::new(APP);
    let ids = ["lib/legacy.js", "src/coupon.js"].map(|file| id_of_claim_on(&project, file));
    std::thread::scope(|scope| {
        for id in &ids {
            scope.spawn(|| project.run(&["keep", id, "--reason", "Soon"]).exits(0));
        }
    });
    assert_eq!(condemned(&project.json(&[])), [""; 0]);
}

#[test]
fn a_bad_request_writes_nothing() {
    let project = Project::new(APP);
    let id = id_of_claim_on(&project, "lib/legacy.js");
    project.run(&["keep", "c-zzz", "--reason", "Soon"]).exits(2).complains("No claim or finding");
    project.run(&["keep", "c-", "--reason", "Soon"]).exits(2).complains("Give more of the ID");
    project.run(&["keep", &id, "--reason", " "]).exits(2).complains("The reason is empty");
    project.run(&["keep", &id, "--reason", "Soon", "--until", "2030-06-14"]).exits(2).complains("has passed");
    project.run(&["keep", &id, "--reason", "Soon", "--until", "May"]).exits(2).complains("expected a date");
    assert!(!project.path("arrears.toml").exists());
}

//! Every claim of every case, with its status, tier and flags. A label says only what must never change, so a
//! finding that turns into a doubt, or a new one that no label names, shows here.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Project, assert_generated, case_files, claims};

fn verdict(claim: &Value) -> String {
    let site = &claim["sites"][0];
    let words = [&site["file"], &site["symbol"], &claim["rule"], &claim["status"], &claim["tier"]];
    let flags = claim["safety_flags"].as_array().unwrap();
    Vec::from_iter(words.into_iter().chain(flags).filter_map(Value::as_str)).join(" ")
}

fn check(folder: &str) {
    let mut all = String::new();
    for (case, text) in case_files(&[folder]) {
        // A case for a patch marks what comes in, which is not there yet, and what goes.
        let text = String::from_iter(text.split(['‹', '›']).step_by(2)).replace(['«', '»'], "");
        let collection = Project::new(&text).json(&["--no-cache"]);
        let mut verdicts = Vec::from_iter(claims(&collection).map(verdict));
        verdicts.sort();
        writeln!(all, "{}", case.file_stem().unwrap().display()).unwrap();
        verdicts.iter().for_each(|it| writeln!(all, "  {it}").unwrap());
    }
    if std::env::var("CASE").is_err() {
        assert_generated(&format!("crates/cli/tests/verdicts/{}.txt", folder.replace("cases/", "")), &all);
    }
}

#[test]
fn of_languages() {
    check("cases/language");
}

#[test]
fn of_frameworks() {
    check("cases/framework");
}

#[test]
fn of_rules_and_patches() {
    check("rules");
    check("patches");
}

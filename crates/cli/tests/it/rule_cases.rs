//! For each rule, small projects in which it fires, is refuted, is doubted and abstains.
//!
//! A label is `VERDICT: RULE path::symbol`. The verdict is `fires`, `refuted` or `doubted` if the rule has
//! such a claim with a site there, and `abstains` if it has none. A hint counts as doubted.

use serde_json::Value;

use crate::support::{Project, case_files, claims, labels};

/// Whether nothing stands against a claim, apart from a cap on its whole rule.
pub fn fires(claim: &Value) -> bool {
    let checks = claim["checks"].as_array().unwrap();
    let is_capped = checks.iter().any(|it| it["name"] == "worth");
    claim["status"] == if is_capped { "hint" } else { "finding" }
        && checks.iter().all(|it| it["result"] == "passed" || it["name"] == "worth")
}

#[test]
fn each_label_holds() {
    let mut mistakes = Vec::new();
    for (case, text) in case_files(&["rules"]) {
        let project = Project::new(&text);
        let collection = project.json(&["--no-cache"]);
        for (verdict, label) in labels(&text).filter(|&(kind, _)| kind != "about") {
            let (rule, place) = label.split_once(' ').unwrap();
            let (file, symbol) = place.split_once("::").unwrap_or((place, ""));
            assert!(
                symbol.split('.').all(|part| project.read(file).contains(part)),
                "{}: {label}",
                case.display()
            );
            let is_there =
                |site: &Value| site["file"] == file && site["symbol"].as_str().unwrap_or_default() == symbol;
            let found: Vec<_> = claims(&collection)
                .filter(|claim| {
                    claim["rule"] == rule && claim["sites"].as_array().unwrap().iter().any(is_there)
                })
                .collect();
            let has = |status| found.iter().any(|claim| claim["status"] == status);
            let actual = match () {
                _ if found.iter().any(|claim| fires(claim)) => "fires",
                _ if has("needs_measurement") || has("hint") => "doubted",
                _ if has("retained") => "refuted",
                _ if found.is_empty() => "abstains",
                _ => "fails",
            };
            if actual != verdict {
                let reasons: Vec<_> = found.iter().map(|claim| claim["reason"].to_string()).collect();
                mistakes
                    .push(format!("{}: {label} {actual} {reasons:?}", case.file_stem().unwrap().display()));
            }
        }
    }
    assert!(mistakes.is_empty(), "{mistakes:#?}");
}

#[test]
fn every_rule_has_all_three_kinds_of_case() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules")).unwrap();
    let cases: Vec<_> = folder.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    for rule in arrears_analysis::rule_pages().iter().map(|page| page.rule) {
        for verdict in ["fires", "refuted", "abstains"] {
            let mut all = cases.iter().flat_map(|text| labels(text));
            let has_it = all.any(|(kind, label)| kind == verdict && label.split(' ').next() == Some(rule));
            assert!(has_it, "no case in which {rule} {verdict}");
        }
    }
}

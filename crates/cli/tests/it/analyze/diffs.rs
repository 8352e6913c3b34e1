//! `analyze --base`: a change that has been made.

use serde_json::{Value, json};

use super::{analyze, dimension, score, shop};
use crate::support::{Project, rows};

fn since_head(project: &Project) -> Value {
    analyze(project, &["--base", "HEAD"])
}

#[test]
fn a_small_tested_change_is_a_go_and_its_size_is_counted() {
    let project = shop();
    project.replace("src/invoice.js", "toUpperCase", "toLowerCase");
    project.write("NOTES.md", "Captions\nare\nsmall.\n");
    let result = since_head(&project);
    assert_eq!(
        rows(
            &json!([result]),
            &["recommendation", "matched/kind", "forecast/lines/low", "forecast/lines/high"]
        ),
        ["go diff 2 2"]
    );
    assert_eq!(rows(&result["forecast"]["files"], &["path", "symbols/0"]), ["src/invoice.js label"]);
    assert_eq!(analyze(&project, &["--continue"])["dimensions"], result["dimensions"]);
}

#[test]
fn removing_a_check_is_a_condition_and_adding_or_moving_it_is_not() {
    let (project, start) = (shop(), "export function invoice(item) {\n");
    let check = "  if (!item.signature) {\n    throw new Error('unsigned');\n  }\n";
    project.replace("src/invoice.js", start, &format!("{start}{check}"));
    assert_eq!(since_head(&project)["recommendation"], "go");
    project.commit("Enforce signature verification");

    project.replace("src/invoice.js", check, "");
    let skipped = since_head(&project);
    assert_eq!(
        (&skipped["recommendation"], &skipped["conditions"]),
        (
            &json!("conditional"),
            &json!(["It removes the check that was at src/invoice.js:3: `if (!item.signature) {`"])
        )
    );
    project.replace(
        "src/invoice.js",
        "function label(item) {\n",
        &format!("function label(item) {{\n{check}"),
    );
    assert_eq!(since_head(&project)["recommendation"], "go");
}

#[test]
fn published_api_that_breaks_is_a_condition() {
    let project = shop();
    project.replace("src/pricing.js", "price(item, amount)", "price(item, amount, tax = 0)");
    assert!(!since_head(&project)["conditions"].to_string().contains("`price`"));
    project.replace("src/pricing.js", "tax = 0", "tax");
    project.replace("src/index.js", "export { checkout } from \"./checkout.js\";\n", "");
    assert_eq!(
        since_head(&project)["conditions"].as_array().unwrap()[..2],
        [
            "`checkout`, which was at src/checkout.js:4, is no longer published.",
            "`price`, which was at src/pricing.js:1, no longer takes the same arguments."
        ]
    );
}

#[test]
fn a_new_cycle_and_untested_code_are_named() {
    let project = shop();
    project.replace("src/shipping.js", "eval(item.postage)", "checkout(item.wrapping)");
    project.append("src/shipping.js", "import { checkout } from './checkout.js';\n");
    let result = since_head(&project);
    assert_eq!(
        result["conditions"][0],
        "`src/shipping.js` now imports `src/checkout.js`, whose imports lead back to it."
    );
    assert_eq!(
        rows(&result["risk_matrix"], &["description"]),
        ["No test reaches `shipping`, which it changes."]
    );
}

#[test]
fn a_companion_that_is_left_out_is_a_condition() {
    let project = shop();
    project.write("docs/prices.md", "# Prices\n");
    for step in 0..6 {
        project.append("src/pricing.js", "// A rule.\n");
        project.append("docs/prices.md", "A rule.\n");
        project.commit(&format!("Add rule {step}"));
    }
    project.replace("src/pricing.js", "0.9", "0.8");
    assert_eq!(
        since_head(&project)["conditions"],
        json!([
            "It leaves out `docs/prices.md`, which changed in 6 of the last 7 commits to `src/pricing.js`."
        ])
    );
    project.append("docs/prices.md", "A fifth off.\n");
    assert_eq!(since_head(&project)["recommendation"], "go");
}

#[test]
fn impact_is_the_debt_that_it_ends() {
    let project = shop();
    project.replace("src/invoice.js", "toUpperCase", "toLowerCase");
    assert_eq!(dimension(&since_head(&project), "impact")["applicable"], false);
    std::fs::remove_file(project.path("src/legacy.js")).unwrap();
    assert!(score(&since_head(&project), "impact") >= Some(70));
}

#[test]
fn a_base_that_gives_no_diff_is_an_error() {
    let project = shop();
    project.run(&["analyze", "-y", "--base", "HEAD"]).exits(2).complains("Nothing has changed since `HEAD`");
    project.run(&["analyze", "-y", "--base", "nope"]).exits(2).complains("nope");
    assert!(!project.path(".arrears/runs").exists());
}

#[test]
fn a_call_is_a_check_only_if_its_name_demands_something() {
    let project = shop();
    project.replace(
        "src/invoice.js",
        "  return label",
        "  item.syncAuthToken();\n  item.requireLogin();\n  return label",
    );
    project.commit("Sign in");
    project.replace("src/invoice.js", "  item.syncAuthToken();\n", "");
    assert_eq!(since_head(&project)["recommendation"], "go");
    project.replace("src/invoice.js", "  item.requireLogin();\n", "");
    assert_eq!(since_head(&project)["recommendation"], "conditional");
}

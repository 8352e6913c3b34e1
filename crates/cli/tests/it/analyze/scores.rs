//! What is measured, and what is left unscored.

use serde_json::json;

use super::{SHOP, analyze, dimension, score, shop, with_roadmap};
use crate::support::{Project, rows};

#[test]
fn a_local_helper_is_a_go_and_the_published_heart_is_not() {
    let project = shop();
    let [local, central] = ["label", "price"].map(|it| analyze(&project, &[it, "--score=impact=70"]));
    assert_eq!(
        rows(&json!([local, central]), &["recommendation", "confidence"]),
        ["go high", "conditional high"]
    );
    let parts = rows(&dimension(&central, "risk")["parts"], &["name", "points"]);
    assert_eq!(parts, ["blast radius 77", "published API 39", "untested dependents 80"]);
    assert_eq!([score(&local, "risk"), score(&central, "risk")], [Some(97), Some(39)]);
    assert_eq!(rows(&central["risk_matrix"], &["probability", "impact"]), ["high high", "high medium"]);
    assert_eq!(
        rows(&local["decisions"], &["classification", "title"]),
        ["free The names and signatures of `label`"]
    );
    assert_eq!(
        rows(&central["decisions"], &["classification", "title"]),
        [
            "locked Keep the signature of `price` in `src/pricing.js`",
            "deferred Test the code that uses `src/pricing.js`"
        ]
    );
}

#[test]
fn a_feature_needs_its_value_given() {
    let project = shop();
    let topic = "translate the caption in `label`";
    let plain = analyze(&project, &[topic]);
    assert_eq!((score(&plain, "impact"), &plain["recommendation"]), (None, &json!("conditional")));
    assert_eq!(dimension(&plain, "alignment")["applicable"], false);
    let given = analyze(&project, &[topic, "--score", "impact=80"]);
    assert_eq!(
        (&dimension(&given, "impact")["source"], &given["recommendation"]),
        (&json!("given"), &json!("go"))
    );
    let ruled_out = analyze(&project, &["--continue", "--score", "risk=20"]);
    assert_eq!((score(&ruled_out, "impact"), &ruled_out["recommendation"]), (Some(80), &json!("no-go")));
}

#[test]
fn what_cannot_be_measured_is_unscored_with_its_reason() {
    let project = Project::new(SHOP);
    project.write("tools/report.ex", "def report\nend\n");
    let (quiet, foreign) = (analyze(&project, &["label"]), analyze(&project, &["tools/report.ex"]));
    assert!(dimension(&quiet, "feasibility")["findings"].to_string().contains("Without history"));
    assert_eq!((score(&quiet, "impact"), score(&foreign, "risk")), (None, None));
    assert_eq!(
        dimension(&foreign, "risk")["findings"],
        json!(["Not all of it is code that arrears parses."])
    );
}

#[test]
fn alignment_follows_where_the_documents_have_the_subject() {
    let project = with_roadmap(".arrears");
    let alignment = |subject| score(&analyze(&project, &[subject]), "alignment");
    assert_eq!(
        ["invoice captions", "shipping by courier", "checkout"].map(alignment),
        [Some(85), Some(25), None]
    );
    project.write(
        ".arrears/specs/rules.md",
        "# Rules\n\n- `checkout` must stay synchronous.\n- `label` is short.\n",
    );
    assert_eq!(["checkout", "label"].map(alignment), [Some(65), None]);
    assert_eq!(
        rows(&analyze(&project, &["checkout"])["settled"], &["file", "line"]),
        [".arrears/specs/rules.md 3"]
    );
}

#[test]
fn every_angle_has_real_anchors_and_chains() {
    let project = shop();
    project.write("docs/adr/1.md", "# Money\n\nWe keep `price` in cents.\n");
    let angles = "tasks.explore=architecture,implementation,performance,security,concept,comparison,decision,external-research";
    let result = analyze(&project, &["src", "--answer", angles]);
    let all = result["explorations"].as_array().unwrap();
    for anchor in all.iter().flat_map(|it| it["anchors"].as_array().unwrap()) {
        let text = project.read(anchor["file"].as_str().unwrap());
        assert_eq!(
            text.lines().nth(anchor["line"].as_u64().unwrap() as usize - 1).unwrap().trim(),
            anchor["code"]
        );
    }
    let anchors = |at: usize| rows(&all[at]["anchors"], &["file", "line", "note"]);
    assert_eq!(anchors(2), ["src/pricing.js 5 a loop 2 deep in `price`"]);
    assert_eq!(anchors(3), ["src/shipping.js 3 `shipping` evaluates text or builds objects from it"]);
    assert_eq!(anchors(6), ["docs/adr/1.md 3 it mentions the subject"]);
    assert_eq!(rows(&result["unfinished_tasks"], &["status", "error"]), ["failed It needs a judge."]);
    assert_eq!(
        analyze(&project, &["label"])["explorations"][0]["chains"],
        json!([["checkout", "invoice", "label"]])
    );
}

#[test]
fn quick_mode_only_decides() {
    let project = shop();
    let result = analyze(&project, &["price", "-q"]);
    assert_eq!(
        rows(&json!([result]), &["mode", "recommendation", "dimensions", "decisions/0/classification"]),
        ["quick null [] locked"]
    );
    assert_eq!(
        result["files"],
        json!(["context.md", "results.csv"].map(|it| format!(".arrears/runs/0001-analyze/{it}")))
    );
    project
        .run(&["analyze", "--continue", "--format", "markdown"])
        .exits(0)
        .prints("### Locked\n\n- **Keep the signature");
}

#[test]
fn a_huge_change_is_not_made_safe_by_having_nothing_outside_it() {
    let project = shop();
    (0..40).for_each(|at| {
        project.write(
            &format!("lib/m{at}.js"),
            format!("export const limit{at} = [\n{}];\n", "  1,\n".repeat(200)),
        )
    });
    project.append("lib/m0.js", "export function first() { return limit0[0]; }\n");
    project.write("test/m0.test.js", "import { first } from '../lib/m0.js';\nfirst();\n");
    project.commit_ago(1, "Grow");
    let result = analyze(&project, &["lib"]);
    assert_eq!([score(&result, "feasibility"), score(&result, "risk")], [Some(35), Some(29)]);
}

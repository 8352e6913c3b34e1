//! Each scope and kind of subject, and what is wrong with one.

use serde_json::json;

use super::{analyze, core, score, shop, with_roadmap};
use crate::support::{Project, claim_on, rows};

#[test]
fn a_topic_a_path_and_a_symbol_each_find_their_code() {
    let project = shop();
    let subjects = [
        ("translate the captions of invoices", "topic", "src/invoice.js label"),
        ("src/pricing.js", "path", "src/pricing.js null"),
        ("src/invoice.js:7", "symbol", "src/invoice.js label"),
        ("shipping", "symbol", "src/shipping.js shipping"),
    ];
    for (subject, kind, code) in subjects {
        let result = analyze(&project, &[subject]);
        assert_eq!(
            (&result["scope"], &result["matched"]["kind"], core(&result)),
            (&json!("standalone"), &json!(kind), vec![code.to_owned()])
        );
    }
    assert_eq!(analyze(&project, &["-C", "src", "pricing.js"])["subject"], "src/pricing.js");
    assert_eq!(core(&analyze(&project, &["src"])).len(), 6);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn documents_lead_to_the_code_that_they_cite() {
    let project = shop();
    project.write("src/a.js", "export function first() { return 'rebate'; }");
    project.write("src/b.js", "export function second() { return 'rebate'; }");
    assert_eq!(core(&analyze(&project, &["rebate"]))[0], "src/a.js first");
    project.write("docs/terms.md", "A rebate is worked out by `second`.\n");
    let result = analyze(&project, &["rebate"]);
    assert_eq!(
        (&*core(&result)[0], &result["matched"]["documents"]),
        ("src/b.js second", &json!(["docs/terms.md"]))
    );
}

#[test]
fn a_topic_that_matches_nothing_gets_no_scores_and_no_go() {
    let project = with_roadmap(".arrears");
    for topic in ["microservices or a monolith", "quantum blockchain item gateway", "the", "…"] {
        let result = analyze(&project, &[topic]);
        assert_eq!(rows(&result["dimensions"], &["score"]), ["null"; 6], "{topic}");
        assert_eq!(
            (&result["recommendation"], &result["confidence"]),
            (&json!("conditional"), &json!("low"))
        );
    }
    project.run(&["analyze", "-y", "monolith"]).exits(0).prints("needs a judge");
    assert!(!project.path(".arrears/runs/0001-analyze/analysis.md").exists());
}

#[test]
fn the_roadmap_gives_phases_and_the_milestone() {
    for folder in [".arrears", ".workflow"] {
        let project = with_roadmap(folder);
        let phase = analyze(&project, &["01", "--no-record"]);
        assert_eq!(
            rows(&json!([phase]), &["scope", "milestone", "phase", "subject"]),
            ["phase MVP 1 Phase 1: Volume discounts"]
        );
        assert_eq!(
            (core(&phase), score(&phase, "alignment")),
            (vec!["src/pricing.js price".to_owned()], Some(100))
        );
        assert_eq!(core(&analyze(&project, &["2.1", "--no-record"])), ["src/shipping.js shipping"]);

        let milestone = analyze(&project, &["--no-record"]);
        assert_eq!(milestone["scope"], "milestone");
        assert_eq!(core(&milestone), ["src/pricing.js price", "src/shipping.js shipping"]);
        assert_eq!(analyze(&project, &["label"])["scope"], "adhoc");
    }
}

#[test]
fn a_missing_milestone_roadmap_or_phase_is_an_error_and_starts_no_run() {
    let project = shop();
    project.run(&["analyze"]).exits(2).complains("there is none");
    project.run(&["analyze", "4"]).exits(2).complains("no roadmap");
    project.write(".arrears/state.json", r#"{"current_milestone": "MVP"}"#);
    project.run(&["analyze"]).exits(2).complains("there is no roadmap");
    project.write(".arrears/roadmap.md", super::ROADMAP);
    project.run(&["analyze", "4"]).exits(2).complains("has no phase 4").complains("Phase 2.1: Postage");
    project.run(&["analyze", "--continue"]).exits(2).complains("no saved `analyze` run");
    assert!(!project.path(".arrears/runs").exists());
}

#[test]
fn bad_arguments_name_their_cause() {
    let project = shop();
    let cases: [(&[&str], &str); 12] = [
        (&["src/nope"], "is no file, line or symbol"),
        (&["src/pricing.js:999"], "is no file, line or symbol"),
        (&["ISS-20300101-001"], "--gaps=ISS-20300101-001"),
        (&["src/nope.js"], "is no file, line or symbol"),
        (&[" "], "empty"),
        (&["c-123abc"], "No claim or finding"),
        (&["c1"], "No saved `prospect` run"),
        (&["price", "--score", "speed=3"], "the dimensions are feasibility"),
        (&["price", "--score", "risk=101"], "0 to 100"),
        (&["price", "--quick", "--score", "risk=1"], "give no scores"),
        (&["price", "-c", "0"], "--concurrency"),
        (&["price", "--answer", "review=a"], "no gate `review`"),
    ];
    for (arguments, cause) in cases {
        project.run(&[&["analyze"], arguments].concat()).exits(2).complains(cause);
    }
    project.run(&["analyze", "price"]).exits(3);
    project.run(&["analyze", "label", "--continue"]).exits(2).complains("another subject");
}

#[test]
fn a_claim_is_weighed_by_what_became_of_it() {
    let project = shop();
    project.write("src/kept.js", "// arrears: keep for the next release\nexport function kept() {}\n");
    project.write("arrears.toml", "[[keep]]\npath = 'src/kept.js'\nreason = 'It is for the next release'\n");
    let collection = project.json(&["collect"]);
    let id = |file| claim_on(&collection, file)["id"].as_str().unwrap()[..10].to_owned();

    let dead = analyze(&project, &[&id("src/legacy.js")]);
    assert_eq!((&dead["recommendation"], core(&dead)), (&json!("go"), vec!["src/legacy.js null".to_owned()]));
    let kept = analyze(&project, &[&id("src/kept.js")]);
    assert_eq!((&kept["recommendation"], score(&kept, "risk")), (&json!("no-go"), Some(0)));
    assert_eq!(kept["decisions"][0]["classification"], "locked");

    project.append("src/index.js", "export * from './legacy.js';\n");
    std::fs::remove_file(project.path("src/legacy.js")).unwrap();
    project.run(&["analyze", &id("src/legacy.js")]).exits(2).complains("no longer holds");
}

#[test]
fn a_candidate_brings_the_design_that_was_chosen() {
    let module = |own: &str, other: &str| {
        let names = Vec::from_iter((1..5).map(|at| format!("{other}{at}"))).join(", ");
        let calls = (1..5).map(|at| format!("export function {own}{at}() {{\n  return {other}{at}();\n}}\n"));
        format!("-- {own}.js --\nimport {{ {names} }} from './{other}.js';\n{}", String::from_iter(calls))
    };
    let project = Project::new(&(module("cart", "order") + &module("order", "cart")));
    let prospect = project.json(&["prospect", "--yes"]);
    let result = analyze(&project, &["c1"]);
    assert_eq!(
        (&result["subject"], &result["matched"]["title"]),
        (&json!("0001-prospect/c1"), &prospect["candidates"][0]["title"])
    );
    assert!(
        super::dimension(&result, "feasibility")["findings"][0]
            .as_str()
            .unwrap()
            .starts_with("The chosen design changes")
    );
    assert!(score(&result, "impact").is_some());
    assert_eq!(analyze(&project, &["--continue"])["dimensions"], result["dimensions"]);
    project.run(&["analyze", "c9"]).exits(2).complains("has no candidate `c9`").complains("`c1`");
}

#[test]
fn what_a_topic_spells_out_is_its_core() {
    let project = shop();
    project.write(
        "src/till.js",
        "class Base {\n  open() {}\n}\nexport class Till extends Base {}\nexport class Safe {}\n",
    );
    let of = |subject| core(&analyze(&project, &[subject]));
    assert_eq!(of("split src/invoice.js and pricing.js"), ["src/invoice.js null", "src/pricing.js null"]);
    assert_eq!(
        [of("rewrite the Till class"), of("cache `label` in src/invoice.js"), of("Till#open")],
        [["src/till.js Till"], ["src/invoice.js label"], ["src/till.js Base.open"]]
    );
    project.run(&["analyze", "Safe.open"]).exits(2).complains("is no file, line or symbol");
    let risks =
        ["speed up `checkout`", "remove `checkout`"].map(|it| score(&analyze(&project, &[it]), "risk"));
    assert_eq!(risks, [Some(60); 2]);
}

#[test]
fn a_guessed_match_never_decides_a_verdict() {
    let project = shop();
    let all = "--score=feasibility=90,impact=90,risk=90,complexity=90,maintainability=90";
    for topic in ["translate the captions of invoices", "kubernetes labels", "blockchain"] {
        let verdicts =
            ["--score=impact=90", all, "--score=risk=10"].map(|it| analyze(&project, &[topic, it]));
        assert_eq!(rows(&json!(verdicts), &["recommendation"]), ["conditional", "go", "no-go"], "{topic}");
    }
}

#[test]
fn a_phase_belongs_to_the_current_milestone_and_leaves_out_what_it_rules_out() {
    let project = shop();
    let roadmap = "## v1.0\n### Phase 1: Shipping\n## v2.0\n### Phase 1: Fix invoice captions\n#### Out of scope\n- `src/pricing.js`\n### Phase 2: Teleportation\n";
    project.write(".arrears/roadmap.md", roadmap);
    project.write(".arrears/state.json", r#"{"current_milestone": "2.0"}"#);
    assert_eq!(core(&analyze(&project, &["Phase 1", "--no-record"])), ["src/invoice.js label"]);
    let milestone = analyze(&project, &["--no-record"]);
    assert_eq!(
        (score(&milestone, "impact"), &milestone["conditions"][0]),
        (None, &json!("Weigh the phases that match no code: Teleportation."))
    );
    project.write(".arrears/state.json", r#"{"current_milestone": "v9"}"#);
    project.run(&["analyze"]).exits(2).complains("no heading for the current milestone").complains("v2.0");
}

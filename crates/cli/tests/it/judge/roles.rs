//! Each role changes the result as it is meant to.

use serde_json::{Value, json};

use super::{SHOP, Scripted, cite, decision, total};
use crate::support::{Project, claim_named, claim_on, condemned, rows};

fn stands() -> Value {
    json!({"verdict": "stands", "flag": "test_only", "reason": "I found no loader.", "evidence": []})
}

#[test]
fn a_refuted_claim_is_retained_with_all_that_it_uses() {
    for (verdict, status) in [("refuted", "retained"), ("doubtful", "needs_measurement")] {
        let judge = Scripted::shop();
        assert_eq!(condemned(&judge.0.json(&["collect"])), ["lib/plugin.js", "lib/rates.js"]);
        let evidence = cite("src/main.js", 3, r#"["plu", "gin"]"#);
        judge.says("scout", "", json!({"leads": []})).says("refuter", "", stands());
        judge.says("refuter", "4|   return base * 2", json!({"verdict": verdict, "flag": "dynamic_dispatch", "reason": "Its name is joined.", "evidence": evidence}));

        let result = judge.json(&["collect"]);
        let (plugin, rates) = (claim_on(&result, "lib/plugin.js"), claim_on(&result, "lib/rates.js"));
        assert_eq!(
            (&plugin["status"], &plugin["reason"]),
            (&json!(status), &json!("Judge (command): Its name is joined. (src/main.js:3)"))
        );
        assert_eq!(
            (&rates["safety_flags"], &result["findings"]),
            (&json!(["indirect_consumer"]), &json!([]))
        );
        // What follows the run knows of it, and the check does not.
        assert_eq!(judge.0.json(&["why", "lib/plugin.js"])["claims"][0]["status"], status);
        assert_eq!(judge.0.run(&["patch", "--all"]).stdout, "");
        judge.run(&["collect", "--check"]).exits(1);
        judge.0.run(&["collect"]).exits(0);
        assert_eq!(
            judge.0.run(&["patch", "--all"]).stdout,
            "",
            "a later run without a judge does not undo it"
        );
    }
}

#[test]
fn a_scouted_lead_is_checked() {
    let judge = Scripted::shop();
    let lead =
        |lens, subject: Value| json!({"lens": lens, "subject": subject[0], "statement": "It is needless."});
    let leads = [
        lead("unused-code", total()),
        lead("redundancy", total()),
        lead("unused-code", cite("lib/rates.js", 1, "rate")),
        lead("unused-code", cite("src/cart.js", 1, "ghost")),
        lead("unused-code", cite("package.json", 1, "shop")),
    ];
    judge.says("scout", "", json!({"leads": leads})).says("refuter", "", stands());
    let result = judge.json(&["collect"]);
    let scouted = Value::from_iter(
        result["claims"].as_array().unwrap().iter().filter(|it| it["rule"] == "scouted").cloned(),
    );
    assert_eq!(
        rows(&scouted, &["lens", "status", "tier"]),
        ["redundancy needs_measurement C1", "unused-code retained null"]
    );
    assert_eq!(scouted[1]["reason"], "It is used at src/main.js:2. A path leads there from src/main.js.");
    assert_eq!((&result["judge"]["dropped"], condemned(&result).len()), (&json!(2), 2));
    assert_eq!(claim_on(&result, "lib/rates.js")["tier"], "C3");
    let id = claim_named(&result, "total")["id"].as_str().unwrap();
    judge.0.run(&["why", id]).exits(0).prints("Judge (command): It is needless.");
    judge.run(&["collect", "--format", "markdown"]).exits(0).prints("Judge (command): It is needless.");
}

fn report(recommendation: &str) -> Value {
    let row = |id| json!({"id": id, "section": "high", "recommendation": recommendation});
    json!({"overview": "Little to do.", "rows": [row(3), row(99)]})
}

#[test]
fn a_rejected_report_is_remade() {
    let judge = Scripted::shop();
    judge.says("maker", "", report("Delete it all.")).says(
        "maker",
        "That is rash",
        report("Use `Intl.NumberFormat`."),
    );
    judge.says("checker", "", json!({"objections": []}));
    judge.says("checker", "Delete it all", json!({"objections": [{"id": 3, "problem": "That is rash."}]}));
    let result = judge.json(&["report"]);
    assert_eq!(
        rows(&result["items"], &["severity", "recommendation"])[0],
        "high Judge (command): Use `Intl.NumberFormat`."
    );
    assert_eq!(rows(&json!([result]), &["counts/high", "judge/calls", "judge/dropped"]), ["1 4 2"]);
    assert!(
        judge.0.read("docs/report/tech-debt/2030-06-15.md").contains("\n\nJudge (command): Little to do.\n")
    );
}

#[test]
fn three_rejections_fail_the_loop_and_leave_a_plain_report_as_measured() {
    let judge = Scripted::shop();
    judge.0.commit("Start");
    judge.says("maker", "", report("Delete it all.")).says(
        "checker",
        "",
        json!({"objections": [{"id": 0, "problem": "No."}]}),
    );
    let result = judge.run(&["loop", "run", "--branch", "stable", "--format", "json"]).exits(1).json();
    assert_eq!(rows(&result["targets"], &["result", "objections/0/fault"]), ["rejected judged"]);
    assert_eq!(judge.asked("maker").len(), 3);
    let output = judge.run(&["report", "--format", "json"]).exits(0).complains("the report is as measured");
    assert!(!output.stdout.contains("Delete it all"));

    judge.0.write(".loop/loop-budget.json", r#"{"loops": {"tech-debt": {"max_tokens_per_day": 50}}}"#);
    let result = judge.json(&["loop", "run", "--branch", "stable", "--no-cache"]);
    assert_eq!(
        rows(&json!([result]), &["targets/0/result", "judge/failures/0/reason"]),
        ["logged the budget of 50 tokens is spent"]
    );
}

#[test]
fn the_code_checker_also_sends_a_report_back() {
    let judge = Scripted::shop();
    (0..30).for_each(|at| judge.0.append("src/main.js", &format!("// TODO: step {at}\n")));
    let all =
        Value::from_iter((1..=30).map(|id| json!({"id": id, "section": "high", "recommendation": "Do it."})));
    judge.says("maker", "", json!({"overview": "", "rows": all})).says(
        "maker",
        "and may have 25",
        report("Do this one."),
    );
    judge.says("checker", "", json!({"objections": []}));
    assert_eq!((&judge.json(&["report"])["counts"]["high"], judge.asked("checker").len()), (&json!(1), 1));
}

/// Two modules that use each other.
pub fn tangle() -> Project {
    let module = |own: &str, other: &str| {
        let calls = (1..5).map(|at| format!("def {own}{at}():\n    return {other}.{other}{at}() + {at}\n"));
        format!("-- {own}.py --\nimport {other}\n{}", String::from_iter(calls))
    };
    Project::new(
        &(module("cart", "order")
            + &module("order", "cart")
            + "-- mail.py --\ndef send():\n    print('sent')\n"),
    )
}

#[test]
fn three_designers_work_apart_and_are_simulated() {
    let judge = Scripted::new(tangle());
    let design = |moves: Value| json!({"rationale": "It is simpler.", "moves": moves, "trade_offs": ["It is longer."]});
    let merge = json!({"kind": "merge", "symbols": [], "from": ["order.py"], "to": "cart.py"});
    let ghost = json!({"kind": "split", "symbols": ["cart.py::ghost"], "from": [], "to": "new.py"});
    let split = json!({"kind": "split", "symbols": ["cart.py::cart1"], "from": [], "to": "first.py"});
    judge.says("designer", "", design(json!([ghost])));
    judge.says("designer", "consolidate", design(json!([merge, ghost]))).says(
        "designer",
        "facade",
        design(json!([split])),
    );
    let result = judge.json(&["prospect", "--yes"]);

    let designs = rows(&result["designs"], &["rationale", "moves/0/kind", "before/cycles", "after/cycles"]);
    assert_eq!(
        designs[..2],
        ["Judge (command): It is simpler. merge 1 0", "Judge (command): It is simpler. split 1 2"]
    );
    assert!(designs[2].starts_with("null"), "{designs:?}");
    assert_eq!((&result["judge"]["dropped"], &result["designs"][1]["leverage"]), (&json!(2), &json!(-1.0)));
    assert!(
        result["comparison"]["substitutions"][0].as_str().unwrap().contains("has no move that can be made")
    );
    let questions = judge.asked("designer");
    assert_eq!(
        ["consolidate", "facade", "It is simpler"]
            .map(|text| questions.iter().filter(|it| it.contains(text)).count()),
        [1, 1, 0]
    );
    assert!(
        judge.0.read(result["documents"][0].as_str().unwrap()).contains("Judge (command): It is simpler.")
    );
}

#[test]
fn a_judge_adds_friction_finds_its_cause_and_weighs_it() {
    let judge = Scripted::new(tangle());
    let evidence = cite("mail.py", 2, "print('sent')");
    let point = json!({"title": "Mail prints", "explanation": "No test can see it.", "evidence": evidence, "kind": "testability_barrier", "severity": "high"});
    let hypothesis = |kind, survives| json!({"kind": kind, "statement": "It names its output.", "test": "Look for a parameter.", "result": "None.", "evidence": evidence, "survives": survives});
    judge.says("explorer", "", json!({"points": [point]}));
    judge.says("root-cause", "", json!({"hypotheses": [hypothesis("other", false), hypothesis("missing_pattern", true)], "pattern_fix": "Hand it a sink.", "framework_solution": ""}));
    let appraisal = |id| json!({"id": id, "why_coupled": "All share stdout.", "evidence": evidence, "dependency_category": "true-external", "leverage": "high", "effort": "low"});
    judge.says("analyst", "", json!({"candidates": [appraisal("c1"), appraisal("c7")]}));
    let result = judge.json(&["prospect", "--yes"]);
    assert_eq!(
        rows(
            &result["frictions"],
            &["id", "symptom", "title", "symbols", "root_cause/type", "root_cause/pattern_fix"]
        )[0],
        r#"f1 judged Judge (command): Mail prints ["mail.py::send"] missing_pattern Judge (command): Hand it a sink."#
    );
    assert_eq!(
        rows(&result["candidates"], &["score", "dependency_category"]),
        ["3 true-external", "1 in-process"]
    );
    assert!(
        result["candidates"][0]["why_coupled"]
            .as_str()
            .unwrap()
            .contains("It rates the leverage high, and not medium.")
    );
    assert_eq!(result["judge"]["dropped"], 1);
}

/// A branch that leaves a marker, in a project whose check wants the word `sum`.
pub fn unfinished() -> Project {
    let project = Project::new(SHOP);
    project.write("arrears.toml", "[prove]\ncommands = ['grep -q sum src/cart.js']\n");
    project.commit("Start");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.replace("src/cart.js", "  return", "  // TODO: round it\n  return");
    project.commit("Work");
    project
}

#[test]
fn a_follow_up_is_kept_only_when_its_check_passes() {
    let edit = |path, old, new| json!({"path": path, "old": old, "new": new});
    let (marker, good) =
        ("  // TODO: round it\n", edit("src/cart.js", "  // TODO: round it\n  return ", "  return 0 | "));
    let attempts = [
        (json!([good]), "closed", "Judge (command): Done. It changed src/cart.js"),
        (
            json!([edit("src/cart.js", "return ", "return 0 | "), edit("src/new/a.js", "", "1;")]),
            "open",
            "the item's check still failed",
        ),
        (json!([good, edit("src/cart.js", "(sum, price) => sum", "(a, price) => a")]), "open", "grep -q sum"),
        (json!([good, edit("src/cart.js", "function total", "function gone")]), "open", "took out `total`"),
        (json!([good, edit("src/main.js", "import {", "import {{{")]), "open", "had a fault"),
        (json!([good, edit("src/cart.js", "export function", "function")]), "open", "took out `total`"),
        (json!([good, edit("package.json", "node src", "true src")]), "open", "may not write `package.json`"),
        (json!([good, edit("src/cart.js", ", 0)", ", '[redacted]')")]), "open", "hidden from the judge"),
        (json!([good, edit("arrears.toml", "grep", "true")]), "open", "may not write `arrears.toml`"),
        (json!([good, edit("../outside.js", "", "1;")]), "open", "may not write"),
        (
            json!([edit("src/cart.js", marker, ""), edit("src/cart.js", "price", "cost")]),
            "open",
            "exactly once",
        ),
    ];
    for (edits, fate, result) in attempts {
        let judge = Scripted::new(unfinished());
        judge.says("implementer", "", json!({"summary": "Done.", "edits": edits}));
        let before = judge.0.files();
        let sweep = judge.json(&["sweep", "--yes", "--execute"]);
        let item = rows(&sweep["candidates"], &["kind", "fate", "result"]).remove(0);
        assert!(item.starts_with(&format!("marker {fate}")) && item.contains(result), "{item}");
        assert_eq!(judge.0.files() == before, fate == "open");
    }
    let judge = Scripted::new(unfinished());
    judge.says("implementer", "", json!({"summary": "Done.", "edits": [good]}));
    assert_eq!(
        (&judge.json(&["sweep", "--yes"])["candidates"][0]["fate"], judge.asked("implementer").len()),
        (&json!("open"), 0)
    );
}

#[test]
fn a_judge_weighs_a_topic_that_matches_no_code_and_can_only_lower_a_measured_score() {
    let judge = Scripted::shop();
    let scoring = |score, evidence| json!({"findings": [{"text": "One process holds it all.", "evidence": evidence}], "score": score, "recommendations": [], "risks": []});
    judge.says(
        "explorer",
        "",
        json!({"findings": [{"text": "The cart has no state.", "evidence": total()}]}),
    );
    judge.says("scorer", "", scoring(99, total())).says(
        "scorer",
        "What could it break",
        scoring(15, total()),
    );
    judge.says("scorer", "How many modules", scoring(50, cite("src/none.js", 1, "x"))).says(
        "synthesis",
        "",
        decision(total()),
    );

    let topic = judge.json(&["analyze", "microservices or a monolith", "--yes"]);
    let scores = rows(&topic["dimensions"], &["score", "source"]);
    assert_eq!(scores, ["99 judge", "99 judge", "15 judge", "null null", "null null", "99 judge"]);
    assert_eq!(
        rows(&json!([topic]), &["recommendation", "confidence", "decisions/0/title"]),
        ["no-go low Judge (command): Cents or floats"]
    );
    assert!(
        judge
            .asked("scorer")
            .iter()
            .all(|it| it.contains("The cart has no state") && it.contains("1| export function total"))
    );

    let (measured, judged) =
        (judge.0.json(&["analyze", "total", "--yes"]), judge.json(&["analyze", "total", "--yes"]));
    assert_eq!(judged["dimensions"][0]["score"], measured["dimensions"][0]["score"]);
    assert_eq!(rows(&judged["dimensions"], &["score", "source"])[2], "15 judge");
}

#[test]
fn a_slip_in_the_words_of_an_objection_does_not_undo_it() {
    for (reason, dropped) in [("It loads `./lib/${hook}.js`.", 0), ("It is loaded as dist/plugin.js.", 2)] {
        let judge = Scripted::shop();
        let evidence = cite("./src/main.js", 3, "plu");
        judge.says(
            "refuter",
            "",
            json!({"verdict": "refuted", "flag": "test_only", "reason": reason, "evidence": evidence}),
        );
        let result = judge.json(&["collect"]);
        assert_eq!((condemned(&result), &result["judge"]["dropped"]), (vec![], &json!(dropped)));
        assert!(!result.to_string().contains("dist/plugin.js"));
    }
    let judge = Scripted::shop();
    judge.says("maker", "", report("Delete it all.")).says(
        "checker",
        "",
        json!({"objections": [{"id": 3, "problem": "It feeds dist/main.js."}]}),
    );
    assert!(!judge.json(&["report"]).to_string().contains("Delete it all"));
}

#[test]
fn taking_edits_back_spares_what_someone_saved_meanwhile() {
    let judge = Scripted::new(unfinished());
    judge.0.write(
        "arrears.toml",
        "[prove]\ncommands = ['grep -q TODO src/cart.js || ! echo // mine >> src/cart.js']\n",
    );
    judge.0.commit("Check");
    judge.says("implementer", "", json!({"summary": "Done.", "edits": [{"path": "src/cart.js", "old": "  // TODO: round it\n", "new": ""}]}));
    let sweep = judge.json(&["sweep", "--yes", "--execute"]);
    assert!(sweep["candidates"][0]["result"].as_str().unwrap().contains("is left as it is"));
    assert!(judge.0.read("src/cart.js").ends_with("// mine\n"));
}

#[test]
fn a_move_that_repeats_another_or_has_no_place_is_dropped() {
    let judge = Scripted::new(tangle());
    let split = |to| json!({"kind": "split", "symbols": ["cart.py::cart1"], "from": [], "to": to});
    let route =
        json!({"kind": "route", "symbols": ["cart.py::cart2"], "from": ["order.py"], "to": "order.py"});
    let moves = json!([split("cart.py/a.py"), split(".git/a.py"), split("a.py"), split("b.py"), route]);
    judge.says(
        "designer",
        "consolidate",
        json!({"rationale": "See cart.py:99.", "moves": moves, "trade_offs": [""]}),
    );
    let result = judge.json(&["prospect", "--yes"]);
    assert_eq!(
        (rows(&result["designs"][0]["moves"], &["to"]), &result["judge"]["dropped"]),
        (vec!["a.py".to_owned()], &json!(5))
    );
}

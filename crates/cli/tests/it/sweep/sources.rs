//! Each source of the harvest, where it stays quiet and where it fires.

use serde_json::json;

use super::{branch, found, swept};
use crate::support::{Project, rows};

const NOTHING: [&str; 0] = [];

fn copy(name: &str) -> String {
    format!(
        "-- src/{name}.js --\nexport function {name}(order) {{\n  let sum = 0;\n  for (const line of order.lines) {{\n    \
             if (line.quantity > 0 && !line.cancelled) {{\n      sum += line.price * line.quantity;\n    }}\n  }}\n  \
             const tax = Math.round(sum * order.rate) / 100;\n  const shipping = sum > 50 ? 0 : order.postage;\n  \
             console.log(sum, tax, shipping);\n  return {{ sum, tax, shipping, due: sum + tax + shipping }};\n}}\n"
    )
}

#[test]
fn a_defer_counts_once_it_is_due_or_has_no_trigger() {
    let project = branch("-- old.sh --\n# defer: no locking\n");
    project.append("src/cart.js", "// defer: one currency, after 2031-01-01\n");
    assert_eq!(found(&project, &[]), ["defer old.sh LATER"]);

    project.replace("src/cart.js", "2031", "2029");
    assert_eq!(found(&project, &[]), ["defer src/cart.js NOW", "defer old.sh LATER"]);
}

#[test]
fn review_notes_count_unless_they_are_done_or_blocked() {
    let project = branch("");
    project.replace("src/cart.js", "Math.round", "Math.floor");
    project.write("notes.md", "- [x] Floor in src/cart.js\n- BLOCKED: Add tax, until the rates arrive\n");
    let quiet = swept(&project, &["--notes", "notes.md"]);
    assert_eq!(quiet["candidates"], json!([]));
    assert_eq!(
        rows(&quiet["blocked"], &["item", "path", "unblocked_by"]),
        ["Add tax notes.md:2 the rates arrive"]
    );

    project.write("notes.md", "Reject negative prices in cart.js:2\nThink about caching\n");
    assert_eq!(found(&project, &["--notes", "notes.md"]), ["note src/cart.js NOW", "note notes.md LATER"]);
}

#[test]
fn an_edit_to_one_copy_asks_for_the_other() {
    let uses = "-- src/all.test.js --\nimport { bill } from './bill.js';\nimport { quote } from './quote.js';\nbill(quote());\n\
                -- src/main.js --\nimport { bill } from './bill.js';\nimport { quote } from './quote.js';\nbill(quote(1));\n";
    let project = branch(&[&copy("bill"), &copy("quote"), uses].concat());
    project.replace("src/bill.js", "sum > 50", "sum >= 50");
    assert_eq!(found(&project, &[]), ["untouched-copy src/quote.js NOW"]);
    project.replace("src/quote.js", "  const shipping", "  // Free above 50.\n  const shipping");
    assert_eq!(found(&project, &[]), ["untouched-copy src/quote.js NOW"]);

    project.replace("src/quote.js", "sum > 50", "sum >= 50");
    assert_eq!(found(&project, &[]), NOTHING);
}

#[test]
fn a_file_that_usually_changes_too_is_missed() {
    let project = branch("-- prices.sql --\n");
    for number in 0..6 {
        project.append("src/cart.js", &format!("// {number}\n"));
        project.append("prices.sql", "select 1;\n");
        project.commit("Change the prices");
    }
    project.git(&["branch", "--force", "stable"]);
    project.replace("src/cart.js", "Math.round", "Math.floor");
    assert_eq!(found(&project, &[]), ["usual-companion prices.sql NOW"]);

    project.append("prices.sql", "select 2;\n");
    assert_eq!(found(&project, &[]), NOTHING);
}

#[test]
fn changed_code_needs_a_test_that_reaches_it() {
    let project = branch("");
    project.append("src/cart.js", "export function tip(price) {\n  return price / 10;\n}\n");
    project.write("src/main.js", "import { total, tip } from './cart.js';\nconsole.log(tip(total([1])));\n");
    assert_eq!(found(&project, &[]), ["untested src/cart.js NOW"]);

    project.write("src/tip.test.js", "import { tip } from './cart.js';\ntest('tips', () => tip(10));\n");
    assert_eq!(found(&project, &[]), NOTHING);
}

#[test]
fn a_changed_public_signature_needs_a_word_in_the_docs() {
    let project = branch(
        "-- package.json --\n{ \"name\": \"shop\", \"version\": \"1.0.0\", \"exports\": \"./src/cart.js\" }\n",
    );
    project.replace("src/cart.js", "total(prices)", "total(prices, start)");
    project.replace("src/cart.js", "price, 0", "price, start");
    assert_eq!(found(&project, &[]), ["undocumented src/cart.js NOW"]);

    project.write("CHANGELOG.md", "- `total` takes a start.\n");
    assert_eq!(found(&project, &[]), NOTHING);
}

#[test]
fn what_only_a_wildcard_exports_needs_no_docs() {
    let manifest = r#"{ "name": "shop", "exports": { ".": "./src/main.js", "./*": "./src/*.js" } }"#;
    let project = branch(&format!("-- package.json --\n{manifest}\n"));
    project.append("src/cart.js", "export const LIMIT = 3;\n");
    assert_eq!(found(&project, &[]), NOTHING);
}

#[test]
fn a_suppression_may_give_its_reason_on_the_line_above() {
    let project = branch("");
    project.replace("src/cart.js", "  return Math", "  // eslint-disable-next-line curly\n  return Math");
    assert_eq!(found(&project, &[]), ["suppression src/cart.js NOW"]);

    project.replace("src/cart.js", "  // eslint", "  // The rule misreads this call.\n  // eslint");
    assert_eq!(found(&project, &[]), NOTHING);
}

#[test]
fn a_new_copy_and_a_new_constant_flag_are_debt() {
    let project =
        branch(&[&copy("bill"), "-- src/main.js --\nimport { bill } from './bill.js';\nbill(1);\n"].concat());
    project.write("src/quote.js", project.read("src/bill.js").replace("bill", "quote"));
    project.append(
        "src/main.js",
        "import { quote } from './quote.js';\nconst IS_ON = false;\nif (IS_ON) {\n  bill(2);\n}\nquote(1);\n",
    );
    let kinds = found(&project, &[]);
    assert!(
        ["duplicate src/quote.js NOW", "constant-flag src/main.js NOW"]
            .iter()
            .all(|it| kinds.contains(&(*it).to_owned())),
        "{kinds:?}"
    );
}

#[test]
fn only_what_the_diff_adds_or_exposes_is_debt() {
    let project =
        branch("-- src/tax.js --\n// TODO: old, and so is this dead file\nexport const RATE = 2;\n");
    project.replace("src/tax.js", "2", "3");
    assert_eq!(found(&project, &[]), NOTHING);
    project.git(&["mv", "src/tax.js", "src/levy.js"]);
    assert_eq!(found(&project, &[]), NOTHING);

    project.replace(
        "src/cart.js",
        "  return round(",
        "  // TODO: round\n  // eslint-disable-next-line curly\n  return (",
    );
    project.append("src/cart.test.js", "test.only('a', () => {});\ntest.skip('b', () => {});\n");
    let sweep = swept(&project, &[]);
    assert_eq!(
        rows(&sweep["candidates"], &["kind", "line", "score"]),
        ["focused-test 3 27", "skipped-test 4 6", "marker 2 4", "dead-code 6 3", "suppression 3 2"]
    );
}

#[test]
fn warnings_count_on_touched_files_alone() {
    let project = branch("");
    let report = project.cache.path().join("lint.sarif");
    let result = |uri: &str, suppressions| {
        let place = json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": 1 } } });
        json!({ "ruleId": "curly", "message": { "text": "Use braces" }, "locations": [place], "suppressions": suppressions })
    };
    let results = [result("file:///ci/my%20shop/src/cart.js", json!([])), result("src/main.js", json!([{}]))];
    let log = json!({ "runs": [{ "tool": { "driver": { "name": "lint" } }, "results": results }] });
    std::fs::write(&report, log.to_string()).unwrap();
    let arguments = ["--diagnostics", report.to_str().unwrap()];
    project.replace("src/main.js", "[1, 2]", "[3]");
    assert_eq!(found(&project, &arguments), NOTHING);

    project.replace("src/cart.js", "Math.round", "Math.floor");
    assert_eq!(found(&project, &arguments), ["warning src/cart.js NOW"]);
    project.run(&["sweep", "--diagnostics", "package.json"]).exits(2).complains("is not SARIF");
}

#[test]
fn the_projects_checks_run_only_under_execute_and_count_when_they_fail() {
    let project = branch("-- arrears.toml --\n[prove]\ncommands = ['touch ran; test -f ok']\n");
    assert_eq!(found(&project, &[]), NOTHING);
    assert!(!project.path("ran").exists());

    let failed = swept(&project, &["--execute"]);
    assert_eq!(rows(&failed["candidates"], &["kind", "check"]), ["failed-check touch ran; test -f ok"]);
    project
        .run(&["sweep", "--verify", failed["candidates"][0]["id"].as_str().unwrap()])
        .exits(2)
        .complains("test -f ok");

    project.write("ok", "");
    assert_eq!(swept(&project, &[])["closed_since"], json!([]));
    let passed = swept(&project, &["--execute", "--pr", "7"]);
    assert_eq!(rows(&passed["preconditions"], &["met"]), ["true"; 4]);
    assert_eq!(passed["closed_since"], json!(["Make `touch ran; test -f ok` pass"]));
}

#[test]
fn a_file_that_no_longer_parses_is_the_first_thing_to_finish() {
    let project = branch("");
    project.append("src/cart.js", "function (\n");
    assert_eq!(found(&project, &[]), ["unparsed src/cart.js NOW"]);
}

#[test]
fn a_file_that_is_not_read_at_the_base_has_no_added_lines() {
    let project = branch("-- src/cart.snap --\na\nb\n");
    project.replace("src/cart.snap", "b\n", "");
    let sweep = swept(&project, &[]);
    assert_eq!([&sweep["files_changed"], &sweep["lines_added"]], [1, 0]);
}

#[test]
fn without_history_it_says_so_and_a_bad_base_is_named() {
    Project::new(super::SHOP).run(&["sweep", "--unattended"]).exits(0).prints("no diff to examine");
    branch("").run(&["sweep", "--base", "nowhere"]).exits(2).complains("no git ref `nowhere`");
}

#[test]
fn reverts_and_fix_ups_propose_lessons() {
    let project = branch("");
    assert_eq!(swept(&project, &[])["lessons"], json!([]));
    project.commit("Revert \"Work\"");
    project.commit("fixup! Work");
    assert_eq!(rows(&swept(&project, &[])["lessons"], &["category"]), ["premature-guess", "rule-miss"]);
}

#[test]
fn notes_may_mix_prose_and_nested_lists() {
    let project = branch("");
    project.write(
        "notes.md",
        "Some thoughts:\n\nEmpty lists crash src/cart.js:2.\n\n- DONE: Style\n  - Rename in src/main.js\n",
    );
    let mut notes = found(&project, &["--notes", "notes.md"]);
    notes.sort();
    assert_eq!(notes, ["note src/cart.js NOW", "note src/main.js NOW"]);
}

#[test]
fn each_form_of_focus_counts_and_equal_markers_give_all_their_lines() {
    let project = branch("");
    project.append(
        "src/cart.test.js",
        "test.only.each([1])('a', () => {});\nfit('b', () => {});\n// TODO\nfit(line);\n// TODO\n",
    );
    let found = rows(&swept(&project, &[])["candidates"], &["kind", "evidence"]);
    assert_eq!(
        found[1..],
        ["focused-test The change adds it.", "marker The change adds it on lines 5 and 7."]
    );
}

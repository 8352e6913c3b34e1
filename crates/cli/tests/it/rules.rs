//! Each rule fires, is refuted and abstains, and the gate says why.

use serde_json::{Value, json};

use crate::support::{APP, DEAD, Output, Project, claim_on, condemned};

/// [`APP`] with more files, which replace those of the same name.
fn collect(files: &str) -> Value {
    Project::new(&format!("{APP}{}", files.trim_start())).json(&[])
}

#[track_caller]
fn claim<'a>(collection: &'a Value, rule: &str, symbol: &str) -> &'a Value {
    let mut claims = collection["claims"].as_array().unwrap().iter();
    let found = claims.find(|claim| claim["rule"] == rule && claim["sites"][0]["symbol"] == symbol);
    found.unwrap_or_else(|| panic!("no {rule} claim on {symbol}: {:#}", collection["claims"]))
}

/// The status, the tier and the open flags.
fn verdict(claim: &Value) -> Value {
    json!([claim["status"], claim["tier"], claim["safety_flags"]])
}

fn finding() -> Value {
    json!(["finding", "C3", []])
}

fn retained() -> Value {
    json!(["retained", null, []])
}

fn doubted(flag: &str) -> Value {
    json!(["needs_measurement", "C2", [flag]])
}

fn finding_of<'a>(collection: &'a Value, claim: &Value) -> &'a Value {
    let mut findings = collection["findings"].as_array().unwrap().iter();
    findings.find(|finding| finding["claims"].as_array().unwrap().contains(&claim["id"])).unwrap()
}

#[test]
fn unused_file() {
    let collection = collect(
        r#"
-- src/main.js --
import { total } from "./cart.js";
new Worker("./jobs/resize.js").postMessage(total([]));
-- src/jobs/resize.js --
onmessage = () => close();
-- tools/seed.js --
import { total } from "../src/cart.js";
console.log(total([1]));
"#,
    );
    assert_eq!(verdict(claim_on(&collection, "src/coupon.js")), finding());
    assert_eq!(verdict(claim_on(&collection, "src/jobs/resize.js")), retained());
    assert_eq!(
        claim_on(&collection, "src/jobs/resize.js")["reason"],
        "`./jobs/resize.js` at src/main.js:2 names it."
    );
    assert_eq!(verdict(claim_on(&collection, "tools/seed.js")), doubted("hidden_consumer"));
}

#[test]
fn a_file_with_nothing_live_goes_whole_and_strands_its_import() {
    let collection = collect(
        r#"
-- src/main.js --
import { total } from "./index.js";
console.log(total([]));
-- src/index.js --
export { total } from "./cart.js";
export { halve } from "./coupon.js";
"#,
    );
    let steps = &finding_of(&collection, claim_on(&collection, "src/coupon.js"))["action"]["steps"];
    assert_eq!(
        *steps,
        json!([
            "Delete src/coupon.js",
            "Remove the import or export that is left stranded at src/index.js:2"
        ])
    );
}

#[test]
fn unused_symbol() {
    let collection = collect(
        r#"
-- shop.py --
import atexit
from mystery import hook

# Rounds up.
def unused(price):
    return _only_for_unused(price)

def _only_for_unused(price):
    return price + 1

@atexit.register
def farewell(): ...

@hook
def maybe():
    return _only_for_maybe()

def _only_for_maybe(): ...

# arrears: keep the kiosk calls it
def kept(): ...

if __name__ == "__main__":
    print("open")
"#,
    );
    let symbol = |name| claim(&collection, "unused-symbol", name);
    assert_eq!(verdict(symbol("unused")), finding());
    assert_eq!(
        (&symbol("unused")["sites"][0]["start_line"], &symbol("unused")["sites"][0]["end_line"]),
        (&json!(4), &json!(6))
    );
    assert_eq!(
        finding_of(&collection, symbol("unused")),
        finding_of(&collection, symbol("_only_for_unused"))
    );
    assert_eq!(verdict(symbol("farewell")), retained());
    assert_eq!(verdict(symbol("maybe")), doubted("hidden_consumer"));
    assert_eq!(symbol("kept")["reason"], "Kept by the comment at shop.py:20: the kiosk calls it");
}

#[test]
fn test_only_code_goes_with_tests_that_exercise_nothing_else() {
    let collection = collect(
        r#"
-- src/cart.js --
export const total = (prices) => prices.length;
export const rebate = (price) => price - 1;
export const tax = (price) => price * 2;
-- src/cart.test.js --
import { rebate, tax, total } from "./cart.js";
test("rebate", () => expect(rebate(2)).toBe(1));
test("tax", () => expect(tax(total([1]))).toBe(2));
-- src/coupon.test.js --
import { halve } from "./coupon.js";
test("halve", () => expect(halve(2)).toBe(1));
"#,
    );
    let rebate = claim(&collection, "unused-symbol", "rebate");
    assert_eq!(
        (verdict(rebate), &rebate["cause"], &rebate["resolved_flags"]),
        (finding(), &json!("test_only"), &json!(["test_only"]))
    );
    assert_eq!(
        (&rebate["sites"][1]["file"], &rebate["sites"][1]["start_line"]),
        (&json!("src/cart.test.js"), &json!(2))
    );
    assert_eq!(verdict(claim(&collection, "unused-symbol", "tax")), doubted("test_only"));
    let with_its_test = &claim_on(&collection, "src/coupon.js")["sites"][1];
    assert_eq!(
        (&with_its_test["kind"], &with_its_test["file"]),
        (&json!("file"), &json!("src/coupon.test.js"))
    );
}

#[test]
fn unused_dependency() {
    let collection = collect(
        r#"
-- package.json --
{
  "private": true,
  "scripts": { "start": "node src/main.js", "clean": "rimraf dist" },
  "dependencies": { "left-pad": "1", "acme-plugin-cache": "1" },
  "devDependencies": { "rimraf": "5" }
}
-- package-lock.json --
{ "packages": {
  "node_modules/left-pad": { "dependencies": { "spaces": "1", "glob": "1" } },
  "node_modules/rimraf": { "dependencies": { "glob": "1" } }
} }
"#,
    );
    let dependency = |name| claim(&collection, "unused-dependency", name);
    assert_eq!(verdict(dependency("left-pad")), finding());
    // It takes `spaces` with it, but `glob` stays for `rimraf`.
    assert_eq!(dependency("left-pad")["burden"]["dependencies"], 2);
    assert_eq!(finding_of(&collection, dependency("left-pad"))["materiality"], 100.01);
    assert_eq!(verdict(dependency("rimraf")), retained());
    assert_eq!(verdict(dependency("acme-plugin-cache")), doubted("indirect_consumer"));
}

#[test]
fn misplaced_dependency() {
    let collection = collect(
        r#"
-- packages/a/package.json --
{ "private": true, "dependencies": { "left-pad": "1", "right-pad": "1" }, "scripts": { "start": "node a.js" } }
-- packages/a/a.js --
import "right-pad";
-- packages/b/package.json --
{ "private": true, "scripts": { "start": "node b.js" } }
-- packages/b/b.js --
import "left-pad";
import "right-pad";
"#,
    );
    let misplaced = claim(&collection, "misplaced-dependency", "left-pad");
    let step = &finding_of(&collection, misplaced)["action"]["steps"][0];
    assert_eq!(step, "Move `left-pad` from packages/a/package.json to packages/b/package.json");
    assert_eq!(verdict(claim(&collection, "unused-dependency", "left-pad")), retained());
    assert!(!collection["claims"].to_string().contains("`right-pad` is declared"));
}

#[test]
fn dead_branch() {
    let collection = collect(
        r#"
-- flags.py --
OLD_CHECKOUT = False
PATCHED = False
NAMED = False
-- shop.py --
import flags

def fires():
    if flags.OLD_CHECKOUT:
        print("old")

def is_written():
    flags.PATCHED = True
    if flags.PATCHED:
        print("patched")

def abstains():
    if flags.NAMED:
        print("named")

if __name__ == "__main__":
    fires(), is_written(), abstains()
-- deploy.yml --
switch: flags.NAMED
"#,
    );
    let branch = claim(&collection, "dead-branch", "fires");
    assert_eq!(
        branch["statement"],
        "The branch at shop.py:4 never runs, because `OLD_CHECKOUT` is always false."
    );
    assert_eq!(verdict(branch), finding());
    assert_eq!(verdict(claim(&collection, "dead-branch", "abstains")), doubted("hidden_consumer"));
    assert!(!collection["claims"].to_string().contains("`PATCHED` is always"));
}

#[test]
fn a_file_that_cannot_be_parsed_is_a_gap_and_protects_only_what_it_names() {
    let collection = collect(
        r#"
-- src/half-done.js --
import { halve } from "./coupon.js";
const price = halve(;
"#,
    );
    assert_eq!(
        (&collection["gaps"][0]["file"], &collection["gaps"][0]["line"]),
        (&json!("src/half-done.js"), &json!(2))
    );
    let named = claim_on(&collection, "src/coupon.js");
    assert_eq!(
        (verdict(named), &named["usage_evidence"]),
        (doubted("hidden_consumer"), &json!("static-partial"))
    );
    assert_eq!(verdict(claim_on(&collection, "lib/legacy.js")), finding());
}

#[test]
fn a_binary_source_file_is_a_gap_that_stops_no_check() {
    let project = Project::new(APP);
    project.write("src/blob.js", b"\xFF\0\0\0\x01");
    let collection = project.json(&[]);
    assert_eq!(collection["gaps"][0]["reason"], "not text");
    assert_eq!(claim_on(&collection, "lib/legacy.js")["tier"], "C3");
}

#[test]
fn claims_survive_line_shifts_encodings_and_thread_counts() {
    let project = Project::new(APP);
    let run = |threads| {
        let output = Output::of(project.command(&["--format", "json"]).env("RAYON_NUM_THREADS", threads));
        output.exits(0).json()
    };
    let before = run("1");
    assert_eq!(before, run("4"));

    for path in ["src/main.js", "src/coupon.js", "package.json"] {
        let text = format!("\u{feff}\n\n{}", project.read(path)).replace('\n', "\r\n");
        project.write(path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    let ids = |collection: &Value| {
        ["src/coupon.js", "lib/legacy.js"].map(|file| claim_on(collection, file)["id"].clone())
    };
    let after = run("2");
    assert_eq!((ids(&after), &after["summary"]), (ids(&before), &before["summary"]));
}

#[test]
fn a_tracked_file_is_a_consumer_even_if_it_is_ignored() {
    let project = Project::new(APP);
    project.write(".gitignore", "deploy/\n");
    project.write("deploy/run.sh", "node src/coupon.js\n");
    project.git(&["init", "--quiet"]);
    assert_eq!(condemned(&project.json(&[])), DEAD);

    project.git(&["add", "--force", "deploy/run.sh"]);
    project.git(&["config", "core.fsmonitor", "touch started; false"]);
    assert_eq!(claim_on(&project.json(&[]), "src/coupon.js")["sites"][0]["kind"], "symbol");
    assert!(!project.path("started").exists());

    let without_git = Output::of(project.command(&["--format", "json"]).env("PATH", "")).exits(0).json();
    assert_eq!(without_git["gaps"][0]["file"], ".git");
}

#[test]
fn a_constant_parameter_tells_passed_values_from_defaults() {
    let project = Project::new(
        "-- shop.py --\ndef show(price, unit='EUR'):\n    print(price, unit)\n\
         if __name__ == '__main__':\n    show(1, 'EUR')\n    show(2)\n    show(3)\n",
    );
    let collection = project.json(&[]);
    let statement = crate::support::claim_on(&collection, "shop.py")["statement"].as_str().unwrap();
    assert!(statement.ends_with("in all 3 calls of `show`: by default in 2 of them."), "{statement}");
}

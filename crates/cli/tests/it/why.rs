//! `arrears why`.

use serde_json::Value;

use crate::support::{Project, claim_named};

const SHOP: &str = r#"
-- package.json --
{ "private": true, "scripts": { "start": "node src/main.js", "test": "vitest" }, "dependencies": { "ms": "2", "left-pad": "1", "vitest": "3" } }
-- src/main.js --
import { checkout, total } from "./cart.js";
checkout();
total();
-- src/cart.js --
import ms from "ms";
function round() { return ms("1s"); }
export function total() { return round(); }
export function checkout() { return total(); }
export function rebate() {}
export class Till { total() {} }
-- src/cart.test.js --
import { rebate, total } from "./cart.js";
test("rebate", () => rebate(total()));
"#;

fn path(explanation: &Value) -> Vec<&str> {
    let sites = explanation["path"].as_array().unwrap().iter().map(|step| &step["site"]);
    sites.map(|site| site["symbol"].as_str().or(site["file"].as_str()).unwrap()).collect()
}

#[test]
fn live_code_gets_its_shortest_path() {
    let project = Project::new(SHOP);
    project.commit("Start");
    let round = project.json(&["why", "round"]);
    assert_eq!((&round["standing"], path(&round)), (&"live".into(), vec!["src/main.js", "total", "round"]));
    for target in ["src/cart.js:2", "src.cart.round"] {
        assert_eq!(project.json(&["why", target]), round);
    }
    project.run(&["why", "round"]).exits(0).prints("It is used at src/cart.js:3.");
    assert_eq!(path(&project.json(&["why", "ms"])), ["src/main.js", "total", "round", "ms"]);
    assert_eq!(path(&project.json(&["-C", "src", "why", "./cart.js"])), ["src/main.js", "src/cart.js"]);
    let rebate = project.json(&["why", "rebate"]);
    assert_eq!(
        (&rebate["standing"], path(&rebate)),
        (&"test_only".into(), vec!["src/cart.test.js", "rebate", "rebate"])
    );
}

#[test]
fn a_resolved_path_is_preferred_to_a_shorter_guess() {
    let project = Project::new(
        "-- a.py --\nclass Till:\n    def ring(self): print(1)\ndef sell(): Till().ring()\ndef shop(): sell()\n\
         if __name__ == '__main__':\n    input().ring()\n    shop()",
    );
    assert_eq!(path(&project.json(&["why", "Till::ring"])), ["a.py", "shop", "sell", "Till.ring"]);
}

#[test]
fn a_claim_gets_every_check_by_its_name_its_id_or_its_finding() {
    let project = Project::new(SHOP);
    let collection = project.json(&[]);
    let claim = claim_named(&collection, "left-pad");
    let finding =
        collection["findings"].as_array().unwrap().iter().find(|it| it["claims"][0] == claim["id"]).unwrap();
    for target in ["left-pad", &claim["id"].as_str().unwrap()[..9], finding["id"].as_str().unwrap()] {
        let explanation = project.json(&["why", target]);
        assert_eq!((&explanation["standing"], &explanation["claims"][0]), (&"unused".into(), claim));
    }
    let text = project.run(&["why", "left-pad"]).exits(0).stdout;
    assert!(
        claim["checks"].as_array().unwrap().iter().all(|it| text.contains(it["name"].as_str().unwrap())),
        "{text}"
    );
    assert_eq!(&project.json(&["why", "Till.total"])["claims"][0], claim_named(&collection, "Till"));
}

#[test]
fn an_ambiguous_name_lists_matches_that_each_work() {
    let project = Project::new(SHOP);
    let output =
        project.run(&["why", "total", "--format", "json"]).exits(2).complains("src/cart.js::Till.total");
    let matches = output.json()["matches"].clone();
    assert_eq!(matches, serde_json::json!(["src/cart.js::Till.total", "src/cart.js::total"]));
    assert_eq!(
        [0, 1].map(|it| project.json(&["why", matches[it].as_str().unwrap()])["standing"].clone()),
        ["unused", "live"]
    );
}

#[test]
fn an_unknown_target_is_an_error() {
    let project = Project::new(SHOP);
    project.run(&["why", "chekout"]).exits(2).complains("Did you mean `checkout`?");
    for target in ["", "::", "src", "src/cart.js::", "c-", "f-0000", "é"] {
        project.run(&["why", target]).exits(2);
    }
}

#[test]
fn a_finding_is_headed_by_all_its_items() {
    let project = Project::new(
        "-- main.py --\nif __name__ == '__main__':\n    print(1)\n-- app/__init__.py --\n-- app/old.py --\ndef a(): ...\n-- app/older.py --\ndef b(): ...",
    );
    let id = project.json(&[])["findings"][0]["id"].as_str().unwrap().to_owned();
    project.run(&["why", &id]).prints("old.py and 1 more are unused");
    project.run(&["why", "old.py"]).prints("old.py is unused");
}

#[test]
fn the_id_of_a_claim_about_shape_leaves_out_the_way_from_an_entry_point() {
    let project = Project::new(
        "-- main.py --\ndef _price(pence, spare):\n    return pence\nif __name__ == '__main__':\n    print(_price(1, 2))",
    );
    let id = claim_named(&project.json(&[]), "_price")["id"].as_str().unwrap().to_owned();
    project.run(&["why", "_price"]).prints("It is an entry point");
    assert!(!project.run(&["why", &id]).prints("`spare`").stdout.contains("It is an entry point"));
}

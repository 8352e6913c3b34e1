//! What is said before code is deleted that people may still count on.

use crate::support::{Project, claim_named};

const SHOP: &str = r#"
-- package.json --
{ "private": true, "scripts": { "start": "tsx main.ts" } }
-- README.md --
# Shop

After a deploy, call `resetCache()` in the console. `total(prices)` adds up.
-- main.ts --
import { Status, total } from "./shop";
console.log(total([1]), Status.Paid);
-- shop.ts --
export enum Status {
  Paid = "paid",
  Refunded = "refunded",
}
export const total = (prices: number[]) => prices.length;
export function resetCache() {}
export function idle() {}
export class Old {
  total() {}
}
-- old.ts --
export function total() {}
"#;

#[test]
fn a_readme_and_an_enum_are_named_wherever_the_deletion_is_offered() {
    let project = Project::new(SHOP);
    let (readme, list) =
        ("README.md:3 tells its readers about `resetCache`.", "The enum `Status` at shop.ts:1");
    let collection = project.json(&[]);
    for (symbol, caution) in [("resetCache", readme), ("Status.Refunded", list)] {
        let claim = claim_named(&collection, symbol);
        assert_eq!(claim["status"], "finding");
        assert!(claim["cautions"][0].as_str().unwrap().starts_with(caution), "{claim:#}");
    }
    project.run(&["--top", "5"]).prints(readme).prints(list);
    project.run(&["--format", "markdown"]).prints(readme).prints(list);
    project.run(&["patch", "--all"]).exits(0).complains(readme).complains(list);
}

#[test]
fn a_readme_that_may_mean_live_code_says_nothing_of_its_namesake() {
    let collection = Project::new(SHOP).json(&[]);
    let warned = crate::support::claims(&collection).filter(|it| it.get("cautions").is_some());
    assert_eq!(warned.count(), 2);
}

#[test]
fn typed_constants_count_as_an_enum() {
    let project = Project::new(
        "-- go.mod --\nmodule shop\n-- main.go --\npackage main\n\ntype Status string\n\nconst (\n\tPaid Status = \"paid\"\n\tGone Status = \"gone\"\n)\n\nfunc main() { println(Paid) }\n",
    );
    project.run(&["--format", "github"]).prints("The enum `Status` at main.go");
}

#[test]
fn what_may_be_kept_on_purpose_is_a_finding_of_its_own() {
    let titles = crate::support::rows(&Project::new(SHOP).json(&[])["findings"], &["title"]);
    assert_eq!(titles, ["1 unused file and 2 unused symbols", "2 unused symbols in shop.ts"]);
}

#[test]
fn a_method_among_tests_may_be_one_that_lacks_its_prefix() {
    let tests = "class TestCart:\n    def test_sum(self):\n        assert 1\n\n    def is_empty(self):\n        assert 2";
    let collection = Project::new(&format!("-- tests/test_cart.py --\n{tests}")).json(&[]);
    assert_eq!(
        claim_named(&collection, "TestCart.is_empty")["cautions"][0],
        "`is_empty` stands among tests. If it is one, the runner does not find it."
    );
}

#[test]
fn a_call_that_is_commented_out_may_be_meant_to_come_back() {
    let project = Project::new(
        "-- main.py --\nimport jobs\nif __name__ == '__main__':\n    jobs.work()\n    # jobs.tidy()\n\
         -- jobs.py --\ndef work(): ...\ndef tidy(): ...\ndef again(n):\n    # again(n - 1)\n    return n",
    );
    let collection = project.json(&[]);
    let caution = claim_named(&collection, "tidy")["cautions"][0].as_str().unwrap();
    assert!(caution.starts_with("Commented-out code at main.py:4 uses `tidy`."), "{caution}");
    assert_eq!(claim_named(&collection, "again").get("cautions"), None);
}

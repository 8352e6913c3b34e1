//! `arrears keep`.

use std::fs;

use serde_json::json;

use crate::support::{APP, Project, claim_on, condemned, rows};

fn id_of_claim_on(project: &Project, file: &str) -> String {
    claim_on(&project.json(&[]), file)["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_kept_claim_is_retained_with_its_reason() {
    let project = Project::new(APP);
    let id = id_of_claim_on(&project, "lib/legacy.js");
    let arguments = ["keep", &id[..8], "--reason", "Billing loads it", "--until", "2031-01-01"];
    project.run(&arguments).exits(0).prints("added      lib/legacy.js");

    assert_eq!(
        project.read("arrears.toml"),
        "[[keep]]\npath = \"lib/legacy.js\"\nreason = \"Billing loads it\"\nuntil = 2031-01-01\n"
    );
    let result = project.json(&[]);
    let claim = claim_on(&result, "lib/legacy.js");
    assert_eq!(claim["status"], "retained");
    assert!(claim["reason"].as_str().unwrap().contains("Billing loads it"));
}

#[test]
fn keeping_a_finding_keeps_each_of_its_symbols() {
    let project = Project::new(APP);
    let dead = "export function tax() { return 1; }\nexport function tip() { return 2; }\n";
    project.write("src/cart.js", project.read("src/cart.js") + dead);
    let result = project.json(&["collect", "src/cart.js"]);

    let kept = project.json(&["keep", result["findings"][0]["id"].as_str().unwrap(), "--reason", "Soon"]);

    assert_eq!(kept["schema"], "arrears.keep/1");
    assert_eq!(kept["entries"].as_array().unwrap().len(), 2);
    assert!(project.read("arrears.toml").contains("symbol = \"tax\""));
    assert_eq!(project.json(&["collect", "src/cart.js"])["findings"], json!([]));
}

#[test]
fn without_a_saved_run_it_analyses_afresh() {
    let project = Project::new(APP);
    let id = project.json(&["collect", "lib"])["findings"][0]["id"].as_str().unwrap().to_owned();
    fs::remove_dir_all(project.path(".arrears")).unwrap();

    assert_eq!(
        project.json(&["keep", &id, "--reason", "Soon"])["entries"][0]["keep"]["path"],
        "lib/legacy.js"
    );
    assert_eq!(project.json(&["runs"])["runs"], json!([]));
}

#[test]
fn keeping_again_makes_no_duplicate() {
    let project = Project::new(APP);
    let id = id_of_claim_on(&project, "lib/legacy.js");
    let change = |reason| project.json(&["keep", &id, "--reason", reason])["entries"][0]["change"].clone();
    assert_eq!(["One", "One", "Two"].map(change), ["added", "unchanged", "updated"]);
    assert_eq!(project.read("arrears.toml"), "[[keep]]\npath = \"lib/legacy.js\"\nreason = \"Two\"\n");
}

#[test]
fn comments_line_endings_and_encoding_survive() {
    let before = "\u{feff}# Ours\r\ntests = [] # none\r\n";
    let after = format!("{before}\r\n[[keep]]\r\npath = \"lib/legacy.js\"\r\nreason = \"Soon\"\r\n");
    let utf8 = |text: &str| text.as_bytes().to_vec();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [utf8, utf16] {
        let project = Project::new(APP);
        project.write("arrears.toml", encode(before));
        project.run(&["keep", &id_of_claim_on(&project, "lib/legacy.js"), "--reason", "Soon"]).exits(0);
        assert_eq!(fs::read(project.path("arrears.toml")).unwrap(), encode(&after));
    }
}

#[test]
fn a_path_that_looks_like_a_glob_is_kept_literally() {
    let project = Project::new(APP);
    project.write("src/[slug].js", "export const SLUG = 1;\n");
    project.run(&["keep", &id_of_claim_on(&project, "src/[slug].js"), "--reason", "Soon"]).exits(0);
    assert_eq!(claim_on(&project.json(&[]), "src/[slug].js")["status"], "retained");
}

#[test]
fn concurrent_keeps_lose_nothing() {
    let project = Project::new(APP);
    let ids = ["lib/legacy.js", "src/coupon.js"].map(|file| id_of_claim_on(&project, file));
    std::thread::scope(|scope| {
        for id in &ids {
            scope.spawn(|| project.run(&["keep", id, "--reason", "Soon"]).exits(0));
        }
    });
    assert_eq!(condemned(&project.json(&[])), [""; 0]);
}

#[test]
fn a_bad_request_writes_nothing() {
    let project = Project::new(APP);
    let id = id_of_claim_on(&project, "lib/legacy.js");
    project.run(&["keep", "c-zzz", "--reason", "Soon"]).exits(2).complains("No claim or finding");
    project.run(&["keep", "c-", "--reason", "Soon"]).exits(2).complains("Give more of the ID");
    project.run(&["keep", &id, "--reason", " "]).exits(2).complains("The reason is empty");
    project.run(&["keep", &id, "--reason", "Soon", "--until", "2030-06-14"]).exits(2).complains("has passed");
    project.run(&["keep", &id, "--reason", "Soon", "--until", "May"]).exits(2).complains("expected a date");
    assert!(!project.path("arrears.toml").exists());
}

const SHOP: &str = r#"
-- main.py --
import shop.cart
if __name__ == "__main__":
    print(shop.cart.Cart().total())
-- shop/__init__.py --
-- shop/cart.py --
class Cart:
    def total(self):
        return 1
    def rebate(self):
        return 2
def halve():
    return 3
-- jobs/nightly.py --
def purge():
    return "every night"
-- spare.py --
def idle():
    return "nothing"
"#;

fn keep(path: &str, symbol: Option<&str>) -> String {
    let symbol = symbol.map(|it| format!("symbol = '{it}'\n")).unwrap_or_default();
    format!("[[keep]]\npath = '{path}'\n{symbol}reason = 'Billing'\n")
}

/// What `patch --all` would take out of [`SHOP`], and what it warns of.
fn doomed(project: &Project) -> (String, String) {
    let output = project.run(&["patch", "--all"]).exits(0);
    let is_doomed = |name: &&str| {
        output.stdout.lines().any(|it| it.starts_with('-') && it.contains(&format!("def {name}")))
    };
    (
        Vec::from_iter(["rebate", "halve", "purge", "idle"].into_iter().filter(is_doomed)).join(" "),
        output.stderr,
    )
}

#[test]
fn settings_follow_a_file_through_staged_and_committed_renames() {
    let settings = [
        keep("jobs/nightly.py", None),
        keep("jobs/nightly.py", Some("purge")),
        keep("jobs", None),
        "entry = ['jobs/*.py']".to_owned(),
    ];
    for text in settings {
        let project = Project::new(SHOP);
        project.write("arrears.toml", &text);
        project.commit("Start");
        for (old, new) in [("jobs/nightly.py", "shop/daily.py"), ("shop/daily.py", "chores.py")] {
            project.git(&["mv", old, new]);
            for is_committed in [false, true] {
                is_committed.then(|| project.commit("Move it"));
                let output = project
                    .run(&["--format", "json"])
                    .exits(0)
                    .complains(&format!("follows a rename to `{new}`"));
                assert!(!output.stderr.contains("matches nothing"), "{text}: {output:?}");
                assert_eq!(condemned(&output.json()), ["shop/cart.py", "shop/cart.py", "spare.py"], "{text}");
            }
            assert_eq!(doomed(&project).0, "rebate halve idle", "{text}");
        }
    }
}

#[test]
fn a_keep_follows_its_folder_with_what_is_added_there_later() {
    let project = Project::new(SHOP);
    project.write("arrears.toml", keep("jobs/", None));
    project.commit("Start");
    project.git(&["mv", "jobs", "chores"]);
    project.commit("Move it");
    project.write("chores/weekly.py", "def rotate():\n    return 7\n");
    assert_eq!(condemned(&project.json(&[])), ["shop/cart.py", "shop/cart.py", "spare.py"]);
}

#[test]
fn a_keep_follows_its_symbol_when_another_file_takes_the_old_name() {
    let project = Project::new(SHOP);
    project.write("arrears.toml", keep("jobs/nightly.py", Some("purge")));
    project.commit("Start");
    project.git(&["mv", "jobs/nightly.py", "jobs/daily.py"]);
    project.commit("Move it");
    project.write("jobs/nightly.py", "def other():\n    return 7\n");
    let collection = project.json(&[]);
    assert_eq!(claim_on(&collection, "jobs/daily.py")["status"], "retained");
    assert_eq!(claim_on(&collection, "jobs/nightly.py")["status"], "finding");
}

#[test]
fn the_usual_spellings_match() {
    let cart = [
        "rebate",
        "rebate()",
        "Cart.rebate(self)",
        "Cart::rebate",
        "Cart#rebate",
        "(*Cart).rebate",
        "shop.cart.Cart.rebate",
    ];
    let joined = ["shop.cart.Cart.rebate", "shop/cart.py::Cart::rebate", "shop.cart:Cart.rebate"];
    let jobs = [r"jobs\nightly.py", r".\jobs\", "./jobs//nightly.py", r"jobs\*.py", "jobs.nightly"];
    let cases = (cart.iter().map(|it| keep("shop/cart.py", Some(it))))
        .chain(joined.iter().map(|it| keep(it, None)))
        .map(|it| (it, "halve purge idle"))
        .chain(
            jobs.iter()
                .flat_map(|it| [keep(it, None), format!("entry = ['{it}']")])
                .map(|it| (it, "rebate halve idle")),
        );
    let project = Project::new(SHOP);
    for (text, expected) in cases {
        project.write("arrears.toml", &text);
        let (names, warnings) = doomed(&project);
        assert_eq!(names, expected, "{text}");
        assert!(!warnings.contains("matches nothing"), "{text}: {warnings}");
    }
}

#[test]
fn what_matches_nothing_is_reported_and_what_it_may_mean_is_not_patched() {
    let cases = [
        (keep("jobs/nightyl.py", None), "rebate halve idle"),
        (keep("src/Nightly.py", None), "rebate halve idle"),
        (keep("nightly.py", None), "rebate halve idle"),
        (keep("gone.py", Some("purge")), "rebate halve idle"),
        ("entry = ['job/*.py']".to_owned(), "rebate halve idle"),
        ("entry = ['src/night*.py']".to_owned(), "rebate halve idle"),
        (keep("shop/cart.py", Some("Cart.rebat")), "halve purge idle"),
        (keep("shop/cart.py", Some("Basket.rebate")), "halve purge idle"),
        (keep("shop/cart.py", Some("discount")), "purge idle"),
        (keep("gone.py", None), "rebate halve purge idle"),
    ];
    let project = Project::new(SHOP);
    for (text, expected) in cases {
        project.write("arrears.toml", &text);
        let (names, warnings) = doomed(&project);
        assert_eq!(names, expected, "{text}");
        assert!(warnings.contains("matches nothing"), "{text}: {warnings}");
    }

    project.write("arrears.toml", keep("jobs/nightyl.py", None));
    let collection = project.run(&["--format", "json"]).exits(0).complains("matches nothing").json();
    let claim = claim_on(&collection, "jobs/nightly.py");
    assert_eq!(claim["status"], "needs_measurement");
    project.run(&["patch", claim["id"].as_str().unwrap()]).exits(2).complains("may mean this");
}

const VENDORED: &str = "\
-- main.py --
from imported.maths import add
if __name__ == '__main__':
    print(add(1, 2, 3))
-- imported/maths.py --
def add(a, b, unread):
    return a + b

def halve(a):
    return a / 2
-- own.py --
def idle():
    return 1
";

fn findings(project: &Project) -> Vec<String> {
    let mut titles = rows(&project.json(&[])["findings"], &["title"]);
    titles.sort();
    titles
}

#[test]
fn a_folder_or_a_glob_takes_one_entry() {
    for (start, path, written) in [
        (".", "imported/", "imported"),
        ("imported", ".", "imported"),
        ("imported", "*.py", "imported/*.py"),
        (".", "**/math?.py", "**/math?.py"),
        (".", "imported\\maths.py", "imported/maths.py"),
    ] {
        let project = Project::new(VENDORED);
        project.commit("Start");
        assert_eq!(findings(&project).len(), 3);
        project.run(&["-C", start, "keep", path, "--reason", "Upstream's"]).exits(0).prints(written);
        assert_eq!(
            project.read("arrears.toml"),
            format!("[[keep]]\npath = \"{written}\"\nreason = \"Upstream's\"\n")
        );
        assert_eq!(findings(&project), ["Unused file own.py"]);
    }
}

#[test]
fn a_keep_for_one_lens_leaves_the_others_alone() {
    for (lens, left) in [("unused-code", "`unread`"), ("speculative-generalization", "`halve`")] {
        let project = Project::new(VENDORED);
        let kept = project.json(&["keep", "imported", "--lens", lens, "--reason", "Upstream's"]);
        assert_eq!(kept["entries"][0]["keep"]["lens"], lens);
        let left_there = Vec::from_iter(findings(&project).into_iter().filter(|it| it.contains("imported")));
        assert!(matches!(&left_there[..], [only] if only.contains(left)), "{lens}: {left_there:?}");
    }
}

#[test]
fn a_path_that_covers_nothing_is_refused() {
    let project = Project::new(VENDORED);
    project.run(&["keep", "exported", "--reason", "x"]).exits(2).complains("matches no file");
    project.run(&["keep", "..", "--reason", "x"]).exits(2).complains("outside the repository");
    assert!(!project.path("arrears.toml").exists());
}

//! What git adds to a result, and what is said when it cannot.

use serde_json::{Value, json};

use crate::support::{APP, Output, Project, claim_on};

const WITH_COUPON: &str = "\
import { total } from './cart.js';
import { halve } from './coupon.js';
console.log(halve(total([1, 2])));
";

/// [`APP`], whose coupon was in use until the commit that is returned.
fn after_the_sale() -> (Project, String) {
    let project = Project::new(APP);
    let without = project.read("src/main.js");
    project.write("src/main.js", WITH_COUPON);
    project.commit("Open the shop");
    project.write("src/main.js", without);
    let ending = project.commit("End the sale");
    project.write("src/cart.js", project.read("src/cart.js") + "// Nothing to halve here.\n");
    project.commit("Fix a comment");
    (project, ending)
}

fn trace(collection: &Value, file: &str) -> Value {
    let found = &claim_on(collection, file)["last_caller"];
    json!([found["trace"], found["commit"]["subject"]])
}

#[test]
fn a_finding_names_the_commit_that_removed_its_last_caller() {
    let (project, ending) = after_the_sale();
    project
        .run(&[])
        .exits(0)
        .prints(&format!("`coupon.js` went in {}", &ending[..8]))
        .prints("`legacy.js` has had no caller since it came in");
    project.run(&["--format", "markdown"]).exits(0).prints("End the sale");

    let collection = project.json(&["--history"]);
    assert_eq!(trace(&collection, "src/coupon.js"), json!(["removed", "End the sale"]));
    assert_eq!(trace(&collection, "lib/legacy.js"), json!(["never", "Open the shop"]));
    assert_eq!(claim_on(&project.json(&[]), "src/coupon.js").get("last_caller"), None);
}

#[test]
fn a_caller_that_became_a_comment_is_not_taken_for_none() {
    let project = Project::new("-- jobs.py --\ndef tidy():\n    pass\n\ndef work():\n    pass");
    project.write("main.py", "import jobs\nif __name__ == '__main__':\n    jobs.work()\n    jobs.tidy()\n");
    project.commit("Start");
    project.replace("main.py", "jobs.tidy()", "# jobs.tidy()");
    project.commit("Pause the tidying");
    assert_ne!(trace(&project.json(&["--history"]), "jobs.py")[0], "never");
}

#[test]
fn a_template_counts_as_a_caller() {
    let project =
        Project::new("-- jobs.py --\ndef avatar():\n    pass\n\nif __name__ == '__main__':\n    pass");
    project.write("templates/page.html", "{{ avatar() }}\n");
    project.commit("Start");
    project.write("templates/page.html", "Hello\n");
    project.commit("Drop the avatar");
    assert_eq!(trace(&project.json(&["--history"]), "jobs.py"), json!(["removed", "Drop the avatar"]));
}

#[test]
fn moving_the_code_afterwards_does_not_hide_that_commit() {
    let (project, _) = after_the_sale();
    project.git(&["mv", "src/coupon.js", "lib/coupon.js"]);
    project.commit("Tidy up");
    assert_eq!(trace(&project.json(&["--history"]), "lib/coupon.js"), json!(["removed", "End the sale"]));
}

#[test]
fn an_uncommitted_change_is_not_blamed_on_a_commit() {
    let (project, _) = after_the_sale();
    let without = project.read("src/main.js");
    project.write("src/main.js", WITH_COUPON);
    project.commit("Start another sale");
    project.write("src/main.js", without);
    project.write("src/draft.js", "export const draft = 1;\n");
    let collection = project.json(&["--history"]);
    assert_eq!(trace(&collection, "src/coupon.js"), json!(["uncommitted", null]));
    assert_eq!(trace(&collection, "src/draft.js"), json!(["never", null]));
}

#[test]
fn a_name_that_other_code_has_gets_no_answer() {
    let project = Project::new(APP);
    project.write("src/cart.js", project.read("src/cart.js") + "export function log() {}\n");
    project.commit("Open the shop");
    assert_eq!(trace(&project.json(&["--history"]), "src/cart.js"), json!(["name_is_shared", null]));
}

#[test]
fn activity_follows_a_rename_whatever_the_git_settings() {
    let (project, _) = after_the_sale();
    project.write("lib/legacy.js", "export const OLD_RATE = 4;\n");
    project.commit("FIX: the rate");
    project.git(&["mv", "lib/legacy.js", "lib/vieux prix é.js"]);
    project.commit("Rename");
    let settings = [
        ("color.ui", "always"),
        ("diff.renames", "false"),
        ("diff.orderFile", "missing"),
        ("log.showSignature", "true"),
        ("log.showRoot", "false"),
        ("i18n.logOutputEncoding", "UTF-16"),
        ("format.pretty", "oneline"),
    ];
    settings.iter().for_each(|(key, value)| _ = project.git(&["config", key, value]));
    let collection = project.json(&["collect", "lib", "--history"]);
    assert_eq!(collection["findings"][0]["activity"], json!({"commits": 3, "bug_fixes": 1, "authors": 1}));
    assert_eq!(collection["gaps"], json!([]));
}

#[test]
fn missing_history_is_a_gap() {
    let gap = |collection: Value| collection["gaps"][0]["reason"].as_str().unwrap_or_default().to_owned();
    let project = Project::new(APP);
    assert!(gap(project.json(&[])).contains("not a git repository"));
    assert_eq!(gap(project.json(&["--lens", "unused-code"])), "");
    project.git(&["init", "--quiet"]);
    assert!(gap(project.json(&[])).contains("no commits yet"));

    let ((project, _), clone) = (after_the_sale(), Project::new(""));
    clone.git(&["clone", "--quiet", "--depth", "1", &format!("file://{}", project.path("").display()), "."]);
    let collection = clone.json(&["--history"]);
    assert_eq!(trace(&collection, "src/coupon.js"), json!(["not_found", null]));
    assert!(gap(collection).contains("git fetch --unshallow"));
}

#[cfg(unix)]
#[test]
fn no_program_in_the_git_settings_is_run() {
    let (project, _) = after_the_sale();
    project.write(".git/info/attributes", "* diff=spy\n");
    let spy = format!("touch {} #", project.cache.path().join("ran").display());
    for key in ["diff.spy.textconv", "diff.spy.command", "diff.external", "core.pager"] {
        project.git(&["config", key, &spy]);
    }
    Output::of(&mut project.command(&[])).exits(0).prints("End the sale");
    assert!(!project.cache.path().join("ran").exists());
    // The settings do work, for a git that is not told otherwise.
    project.git(&["log", "--patch"]);
    assert!(project.cache.path().join("ran").exists());
}

#[test]
fn many_items_of_the_same_name_change_no_last_caller() {
    let project = Project::new(APP);
    (0..150).for_each(|it| project.write(&format!("test/d{it}/a.test.js"), "// halve the coupon, legacy\n"));
    let without = project.read("src/main.js");
    project.write("src/main.js", WITH_COUPON);
    project.commit("Open the shop");
    project.write("src/main.js", without);
    project.commit("End the sale");
    let collection = project.json(&["--history"]);
    assert_eq!(trace(&collection, "src/coupon.js"), json!(["removed", "End the sale"]));
    assert_eq!(trace(&collection, "lib/legacy.js"), json!(["never", "Open the shop"]));
}

#[test]
fn a_function_that_is_private_now_had_its_callers_elsewhere() {
    let project = Project::new(APP);
    let (main, cart) = (project.read("src/main.js"), project.read("src/cart.js"));
    project.write("src/cart.js", format!("{cart}export function rebate() {{}}\n"));
    project.write("src/main.js", format!("{main}import {{ rebate }} from './cart.js';\nrebate();\n"));
    project.commit("Open the shop");
    project.write("src/main.js", main);
    project.replace("src/cart.js", "export function rebate", "function rebate");
    project.commit("End the rebate");
    assert_eq!(trace(&project.json(&["--history"]), "src/cart.js"), json!(["removed", "End the rebate"]));
}

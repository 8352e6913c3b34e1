//! `arrears sweep --check`, and what the question leaves out.

use super::{branch, questions};
use crate::support::rows;

#[test]
fn the_check_fails_only_on_what_must_never_merge_and_writes_nothing() {
    let project = branch("-- package-lock.json --\n{ \"lockfileVersion\": 3, \"packages\": { \"\": {} } }\n");
    project.run(&["sweep", "--check"]).exits(0).prints("Nothing stands in the way");
    project.append("src/cart.js", "// FIXME: rounds twice\n");
    project.run(&["sweep", "--check"]).exits(0).prints("FIXME: rounds twice");

    project.replace("src/cart.test.js", "test(", "test.only(");
    project.replace(
        "package.json",
        "\"private\"",
        "\"peerDependencies\": {}, \"dependencies\": { \"left\": \"1.0.0\" }, \"private\"",
    );
    project.append("src/main.js", "import 'left';\n");
    let sweep = project.run(&["sweep", "--check", "--format", "json"]).exits(1).json();
    assert_eq!(
        rows(&sweep["candidates"], &["kind", "blocks_merge"]),
        ["focused-test true", "lockfile-drift true", "marker false"]
    );
    project
        .run(&["sweep", "--check", "--format", "github"])
        .exits(1)
        .prints("::error file=src/cart.test.js,line=2,");
    project.run(&["sweep", "--check", "--format", "html"]).exits(1).prints("Take the focus off");
    let sarif = project.run(&["sweep", "--check", "--format", "sarif"]).exits(1).json();
    assert_eq!(rows(&sarif["runs"][0]["results"], &["level"]), ["error", "error", "warning"]);
    assert!(!project.path(".arrears").exists());
}

#[test]
fn putting_an_item_off_does_not_pass_the_check() {
    let project = branch("");
    project.append("src/main.js", "debugger;\n");
    project.run(&["sweep", "--answer", "follow-ups=none"]).exits(0);
    project.run(&["sweep", "--check"]).exits(1).prints("1 item must not merge");
}

#[test]
fn the_question_counts_what_it_does_not_show() {
    let project = branch("");
    (0..7).for_each(|it| project.append("src/cart.js", &format!("// TODO: step {it}\n")));
    assert!(questions(&project, &[])[0]["text"].as_str().unwrap().contains("Not shown: 2 more"));
}

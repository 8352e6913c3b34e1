//! Scopes that compare: `--base`, a git ref and a pull request.

use serde_json::Value;

use crate::support::{APP, Output, Project, condemned};

/// Leaves the default branch, which has an unusual name, with the two dead files of [`APP`].
fn on_a_branch() -> Project {
    let project = Project::new(APP);
    project.commit("change");
    project.git(&["switch", "--quiet", "--create", "topic"]);
    project
}

/// Takes away the only use of a file, without touching that file.
fn orphan_the_cart(project: &Project) {
    project.write("src/main.js", "import './greet.js';\n");
    project.write("src/greet.js", "console.log('hello');\n");
}

fn since_stable(project: &Project) -> Value {
    project.json(&["collect", "--base", "stable"])
}

#[test]
fn the_working_tree_is_blamed_only_for_what_it_introduced() {
    let project = on_a_branch();
    project.run(&["collect", "--base", "stable", "--check"]).exits(0);

    orphan_the_cart(&project);
    project.write("lib/draft.js", "export const draft = 1;\n");
    let collection = since_stable(&project);
    assert_eq!(
        (condemned(&collection), &collection["scope"]["type"]),
        (vec!["lib/draft.js", "src/cart.js"], &"working-tree".into())
    );
    project.run(&["collect", "--base", "stable", "--check"]).exits(1).prints("the changes since");
    assert_eq!(condemned(&project.json(&["collect", "lib", "--base", "stable"])), ["lib/draft.js"]);
}

#[test]
fn moving_dead_code_or_using_part_of_it_introduces_nothing() {
    let project = on_a_branch();
    project.git(&["switch", "--quiet", "stable"]);
    project.write("lib/legacy.js", "export const OLD_RATE = 3;\nexport const OLD_FEE = 4;\n");
    project.commit("change");

    project.git(&["mv", "src/coupon.js", "lib/voucher.js"]);
    project.write(
        "src/main.js",
        format!(
            "import {{ OLD_RATE }} from '../lib/legacy.js';\n{}f(OLD_RATE);",
            project.read("src/main.js")
        ),
    );
    assert_eq!(condemned(&project.json(&[])), ["lib/legacy.js", "lib/voucher.js"]);
    assert_eq!(since_stable(&project)["claims"], Value::Array(Vec::new()));
}

#[test]
fn a_doubt_that_the_change_removed_is_introduced() {
    let project = on_a_branch();
    project.write("NOTES.md", "Run `lib/legacy.js` now and then.\n");
    project.commit("change");
    project.write("NOTES.md", "");
    assert_eq!(condemned(&project.json(&["collect", "--base", "HEAD"])), ["lib/legacy.js"]);
}

#[test]
fn a_ref_is_compared_with_its_merge_base_whatever_is_checked_out() {
    let project = on_a_branch();
    orphan_the_cart(&project);
    let head = project.commit("change");
    project.git(&["switch", "--quiet", "stable"]);
    project.git(&["rm", "--quiet", "lib/legacy.js"]);
    project.commit("change");
    project.write("src/uncommitted.js", "export const draft = 1;\n");

    let collection = project.json(&["collect", "topic"]);
    assert_eq!((condemned(&collection), &collection["scope"]["head"]), (vec!["src/cart.js"], &head.into()));
    assert_eq!(project.git(&["status", "--short"]), "?? src/uncommitted.js\n");
    assert_eq!(project.json(&["collect", "--continue"]), collection);
    project.run(&["collect", "stable", "--base", "stable"]).exits(0).complains("introduces nothing");
}

#[test]
fn a_comparison_that_cannot_be_made_exits_with_the_remedy() {
    Project::new(APP).run(&["collect", "--base", "main"]).exits(2).complains("not a git repository");
    let project = on_a_branch();
    project.run(&["collect", "--base", "origin/main"]).exits(2).complains("fetch it");
    project.run(&["collect", "--base=--output=x"]).exits(2).complains("no git ref");
    project.run(&["collect", "topi"]).exits(2).complains("no such file, folder or git ref");
    project.git(&["checkout", "--quiet", "--orphan", "apart"]);
    orphan_the_cart(&project);
    project.commit("change");
    project.run(&["collect", "--base", "stable"]).exits(2).complains("git fetch --unshallow");
    project.run(&["collect", "apart"]).exits(2).complains("no default branch");
    Output::of(project.command(&["collect", "PR 7"]).env("PATH", ""))
        .exits(2)
        .complains("Install the GitHub CLI");
}

#[cfg(unix)]
#[test]
fn gh_gives_the_commits_of_a_pull_request() {
    let project = on_a_branch();
    let base = project.commit("change");
    orphan_the_cart(&project);
    let head = project.commit("change");
    let ask = |scope, answer: &str| {
        project.stand_in(
            "gh",
            &format!("[ \"$*\" = 'pr view 7 --json headRefOid,baseRefOid' ] || exit 9\n{answer}"),
        );
        project.run(&["collect", scope, "--format", "json"])
    };
    let commits = |head: &str| format!(r#"echo '{{"headRefOid": "{head}", "baseRefOid": "{base}"}}'"#);

    for scope in ["PR 7", "PR #7", "pull/7/diff"] {
        let collection = ask(scope, &commits(&head)).exits(0).json();
        assert_eq!(
            (condemned(&collection), &collection["scope"]["type"]),
            (vec!["src/cart.js"], &"pr-diff".into())
        );
    }
    ask("PR 7", &commits(&"1".repeat(40))).exits(2).prints("git fetch origin pull/7/head");
    ask("PR 7", "exit 4").exits(2).prints("gh auth login");
}

#[test]
fn a_strict_check_fails_on_the_doubts_that_a_change_introduces() {
    let hooks = |methods: &str| {
        format!(
            "import relay\nclass Hooks:\n{methods}if __name__ == '__main__':\n    relay.attach(Hooks())\n"
        )
    };
    let (old, new) = ("    def on_open(self): pass\n", "    def on_close(self): pass\n");
    let project = Project::new("");
    project.write("main.py", hooks(old));
    project.commit("Start");
    project.run(&["--base", "HEAD", "--check", "--strict"]).exits(0);

    project.write("main.py", hooks(&format!("{old}{new}")));
    project.run(&["--base", "HEAD", "--check"]).exits(0);
    let failed = project.run(&["--base", "HEAD", "--check", "--strict"]).exits(1);
    failed
        .prints("Hooks.on_close")
        .complains("1 item that may be unused")
        .complains("main.py:4 Hooks.on_close");

    let question = project.json(&["--base", "HEAD"])["doubts"][0]["id"].as_str().unwrap().to_owned();
    project.run(&["settle", &question, "--used", "--reason", "relay calls it"]).exits(0);
    project.run(&["--base", "HEAD", "--check", "--strict"]).exits(0);
}

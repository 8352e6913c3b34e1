//! `arrears collect`: scopes, owners and `--check`.

use serde_json::json;

use crate::support::{APP, DEAD, Project, claim_on, condemned};

#[test]
fn the_bare_command_is_collect() {
    let project = Project::new(APP);
    let result = project.json(&["--lens", "unused-code"]);
    assert_eq!(result, project.json(&["collect", "project", "--lens", "unused-code"]));
    assert_eq!(result["schema"], "arrears.collect/1");
    assert_eq!(result["scope"], json!({"type": "project", "target": "."}));
    assert_eq!(condemned(&result), DEAD);
    assert_eq!(result["summary"]["source_files"], 4);
    assert_eq!(result["summary"]["confirmed"], 2);
}

#[test]
fn options_before_the_command_are_not_dropped_silently() {
    Project::new(APP).run(&["--check", "collect"]).exits(2).complains("Put the command first");
}

#[test]
fn a_scope_filters_claims_but_not_consumers() {
    let project = Project::new(APP);
    let result = project.json(&["collect", "./lib/"]);
    assert_eq!(result["scope"], json!({"type": "file", "target": "lib"}));
    assert_eq!(condemned(&result), ["lib/legacy.js"]);
    assert_eq!(project.json(&["collect", "src/cart.js"])["findings"], json!([]));
}

#[test]
fn from_a_subfolder_the_root_is_found_and_a_scope_is_relative() {
    let project = Project::new(APP);
    project.git(&["init"]);
    assert_eq!(condemned(&project.json(&["-C", "src"])), DEAD);
    assert_eq!(condemned(&project.json(&["-C", "src", "collect", "."])), ["src/coupon.js"]);
    assert_eq!(condemned(&project.json(&["collect", "-C", "src", "../lib"])), ["lib/legacy.js"]);
    project.run(&["-C", "src"]).exits(0).prints("Full report: ../.arrears/runs/0004-collect/report.md");
}

#[test]
fn an_unknown_scope_lists_the_forms_and_starts_no_run() {
    let project = Project::new(APP);
    std::fs::create_dir(project.path("empty")).unwrap();
    for scope in ["missing", "PR #12", "main", "", "..", "empty"] {
        let output = project.run(&["collect", scope]).exits(2).complains("A scope is `project`");
        assert_eq!(output.stdout, "");
    }
    assert!(!project.path(".arrears").exists());
}

#[test]
fn top_limits_the_human_views_only() {
    let project = Project::new(APP);
    project.run(&["--top", "1"]).exits(0).prints("the top 1 of 2, by payoff (`--top 2` shows all)");
    project.run(&["--top", "1", "--format", "markdown"]).exits(0).prints("Not shown: 1 finding.");
    assert_eq!(project.json(&["--top", "1"])["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn sort_by_lines_puts_the_longest_first() {
    let result = Project::new(APP).json(&["--sort", "lines"]);
    assert_eq!(result["method"]["order"], "lines");
    assert_eq!(result["findings"][0]["claims"][0], claim_on(&result, "src/coupon.js")["id"]);
}

#[test]
fn check_fails_on_a_finding_in_scope() {
    let project = Project::new(APP);
    project.run(&["--check"]).exits(1).prints("lib/legacy.js").complains("check failed: 2 findings");
    project.run(&["--fail-on", "speculative-generalization"]).exits(1);
    project.run(&["collect", "src/cart.js", "--check"]).exits(0).prints("No findings");
}

#[test]
fn a_check_that_could_not_fail_is_an_error() {
    let empty = Project::new("-- README.md --\nNothing yet.");
    empty.run(&[]).exits(0).prints("No source file could be analysed");
    empty.run(&["--check"]).exits(2).complains("no source file could be analysed");

    let other_lens = ["--check", "--lens", "speculative-generalization"];
    Project::new(APP).run(&other_lens).exits(2).complains("Add `--lens unused-code`");
}

#[test]
fn owners_are_shown_and_filter_claims() {
    let project = Project::new(APP);
    project.run(&["--owner", "@web"]).exits(2).complains("needs a CODEOWNERS file");

    project.write(".github/CODEOWNERS", "* @acme/web\n/lib/ @acme/platform\n");
    assert_eq!(claim_on(&project.json(&[]), "src/coupon.js")["owners"], json!(["@acme/web"]));
    assert_eq!(condemned(&project.json(&["--owner", "acme/platform"])), ["lib/legacy.js"]);
    project.run(&[]).exits(0).prints("@acme/platform");
    project.run(&["--owner", "@acme/wob"]).exits(2).complains("such as @acme/web");
}

#[test]
fn gaps_outside_the_scope_are_listed() {
    let project = Project::new(APP);
    project.write("src/draft.js", "<<<<<<< HEAD\nlet a = 1;\n=======\nlet a = 2;\n>>>>>>> topic\n");
    assert_eq!(project.json(&["collect", "lib"])["gaps"][0]["file"], "src/draft.js");
    project.run(&["collect", "lib"]).exits(0).prints("src/draft.js");
}

#[test]
fn closed_world_gives_up_the_published_api() {
    let project = Project::new(
        r#"
-- pyproject.toml --
[project]
name = "shop"
version = "1.0"
[project.scripts]
shop = "shop.cli:main"
-- shop/__init__.py --
-- shop/cli.py --
def main():
    print("open")


def rebate(price):
    return price / 2
"#,
    );
    assert_eq!(project.json(&[])["findings"], json!([]));
    let closed = project.json(&["--closed-world"]);
    assert_eq!(condemned(&closed), ["shop/cli.py"]);
    assert_eq!(closed["method"]["closed_world"], true);
}

#[test]
fn an_unused_resource_fails_the_check_only_on_request() {
    let project = Project::new(include_str!("../cases/resources/assets.txt"));
    project.run(&["collect", "--check"]).exits(0).prints("sleigh.svg");
    project.run(&["collect", "--check", "--fail-on", "unused-resources"]).exits(1);
}

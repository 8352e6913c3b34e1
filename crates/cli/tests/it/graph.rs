//! The `graph` commands.

use std::process::Command;

use serde_json::json;

use crate::support::{APP, Output, Project, rows};

const PAGES: &str = "\
-- docs/plan.md --
# Plan

## Task 1: `total`

Change `src/cart.js::total`, as [the guide](guide.md#money-rules) and [nothing](gone.md) say.
-- docs/guide.md --
# Money rules
";

fn documented() -> Project {
    let project = Project::new(&[APP, PAGES].concat());
    project.run(&["backlog", "add", "Drop the coupons", "--location", "src/coupon.js:1"]).exits(0);
    project
}

#[test]
fn code_pages_and_ledgers_are_linked() {
    let links = rows(
        &documented().json(&["graph", "sync"])["links"],
        &["source", "relation", "target", "confidence"],
    );
    let expected = [
        "src/main.js imports src/cart.js resolved",
        "src/main.js uses src/cart.js::total resolved",
        "src/cart.js contains src/cart.js::total resolved",
        "docs/plan.md#plan contains docs/plan.md#task-1-total resolved",
        "docs/plan.md#task-1-total links_to docs/guide.md#money-rules resolved",
        "docs/plan.md#task-1-total mentions src/cart.js::total textual",
        ".arrears/issues.jsonl#ISS-20300615-001 mentions src/coupon.js textual",
    ];
    assert!(
        expected.iter().all(|it| links.contains(&(*it).to_owned())) && !links.concat().contains("gone"),
        "{links:#?}"
    );
}

#[test]
fn a_second_sync_changes_nothing_and_a_check_writes_nothing() {
    let project = documented();
    project.run(&["graph", "sync", "--check"]).exits(1);
    project.run(&["graph", "sync"]).exits(0);
    let stored = project.read(".arrears/graph.json");
    project.run(&["graph", "sync", "--no-cache"]).exits(0).prints("is up to date");
    project.run(&["graph", "sync", "--check"]).exits(0);

    project.append("docs/guide.md", "## Tax\n");
    project.run(&["graph", "sync", "--check"]).exits(1).prints("is stale");
    assert_eq!(project.read(".arrears/graph.json"), stored);
}

#[test]
fn it_answers_queries_paths_and_explanations() {
    let project = documented();
    let focus =
        |arguments: &[&str]| project.json(&[&["graph"], arguments].concat())["graph"]["focus"].clone();
    assert_eq!(focus(&["query", "COUPONS", "drop"]), json!([".arrears/issues.jsonl#ISS-20300615-001"]));
    assert_eq!(
        focus(&["path", "Money rules", "main.js"]),
        json!([
            "docs/guide.md#money-rules",
            "docs/plan.md#task-1-total",
            "src/cart.js::total",
            "src/main.js"
        ])
    );
    project.run(&["graph", "path", "total", "halve"]).exits(0).prints("No links join the two.");
    project.run(&["graph", "explain", "total"]).exits(0).prints("← uses\n  src/main.js\n");
    project.run(&["graph", "explain", "nowhere"]).exits(2).complains("no node `nowhere`");
    project.write("lib/cart.js", "export const total = 1;\n");
    project.run(&["graph", "explain", "total"]).exits(2).complains("lib/cart.js::total");
}

#[test]
fn the_hook_never_blocks_and_leaves_another_hook_its_say() {
    let project = documented();
    project.commit("Start");
    project.run(&["graph", "sync", "--install-hook"]).exits(0);
    project.stand_in("arrears", "touch called; exit 2");
    let hook = || {
        Output::of(
            Command::new(project.path(".git/hooks/pre-commit"))
                .current_dir(project.path(""))
                .env("PATH", project.search_path()),
        )
    };
    hook().exits(0);
    assert!(project.path("called").exists());

    project.write(".git/hooks/pre-commit", "#!/usr/bin/env bash\nexit 7\n");
    (0..2).for_each(|_| _ = project.run(&["graph", "sync", "--install-hook"]).exits(0));
    assert_eq!(project.read(".git/hooks/pre-commit").matches("graph sync").count(), 1);
    hook().exits(7);
    project.write(".git/hooks/pre-commit", "#!/usr/bin/env node\n");
    project.run(&["graph", "sync", "--install-hook"]).exits(2).complains("no shell script");
}

#[test]
#[ignore = "needs Python with NetworkX"]
fn tools_agree_that_networkx_loads_the_graph() {
    let project = documented();
    let graph = project.json(&["graph", "sync"]);
    let load = "import json, networkx; g = networkx.node_link_graph(json.load(open('.arrears/graph.json')), edges='links'); \
                print(len(g), g.number_of_edges(), g.nodes['src/cart.js::total']['source_location'])";
    let python = std::env::var("NETWORKX_PYTHON").unwrap_or("python3".to_owned());
    let [nodes, links] = ["nodes", "links"].map(|it| graph[it].as_array().unwrap().len());
    Output::of(Command::new(python).args(["-c", load]).current_dir(project.path("")))
        .exits(0)
        .prints(&format!("{nodes} {links} L1"));
}

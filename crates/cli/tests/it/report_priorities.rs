//! What `arrears report` puts first: the week, the hotspots, and the costliest files.

use crate::support::{Output, Project, rows};

const PAGE: &str = "docs/report/tech-debt/2030-06-15.md";

/// A function with two loops of five branches each. `version` changes the second.
fn pricing(version: i64) -> String {
    let part = |name: &str, last: i64| {
        let tests =
            (1..=4).map(|it| format!("        if row == {it}:\n            total += {}\n", it * last));
        format!("    for row in {name}:\n{}", String::from_iter(tests))
    };
    format!(
        "def price(goods, rebates):\n    total = 0\n{}{}    return total\n\n\nprint(price([], []))\n",
        part("goods", 1),
        part("rebates", version)
    )
}

#[test]
fn a_hotspot_has_its_function_its_owner_and_the_lines_to_move_however_old_the_head_is() {
    let project = Project::new("-- CODEOWNERS --\n*.py @shop/pricing");
    for version in 1..=6 {
        project.write("main.py", pricing(version));
        project.write("locales/de.json", format!("{{\"price\": \"Preis {version}\"}}"));
        project.commit_ago(150 - version, if version > 4 { "Fix the rebates" } else { "Change" });
    }
    let report = project.json(&["report"]);
    assert_eq!(rows(&report["hotspots"], &["path", "value"]), ["main.py 6"]);
    assert_eq!(
        rows(
            &report["hot_files"],
            &["path", "commits", "bug_fixes", "functions/0/name", "owners/0", "next_step"]
        ),
        ["main.py 6 2 price @shop/pricing Move lines 12–20 (`for row in rebates:`) out of `price`. \
          They hold 5 of its 10 branches, and were edited 5 times."]
    );
    project.run(&["loop", "check"]).exits(0);
}

#[test]
fn the_first_report_has_a_trend_and_a_week_and_later_ones_keep_that_trend() {
    let project = Project::new("-- a.rb --\n# TODO: old\n# and still open\nputs 1\n# FIXME: gone");
    project.commit_ago(800, "Start");
    project.write("b.rb", "# TODO: spring\n");
    project.commit_ago(100, "Go on");
    project.replace("a.rb", "# FIXME: gone", "# HACK: fresh");
    project.commit_ago(2, "Go on");
    let report = project.json(&["report"]);
    assert_eq!(rows(&report["trend"], &["counts/watch"]), ["2", "2", "2", "3", "3", "3", "3"]);
    let page = project.read(PAGE);
    assert!(
        page.contains("Since 2030-06-08: 1 commit, 1 new item and 1 resolved.\n\n- `a.rb:4`: `HACK: fresh`"),
        "{page}"
    );
    assert!(page.contains("`TODO: old and still open` It is 2 years old (2028-04-06)."), "{page}");
    project.run(&["loop", "check"]).exits(0);
    let next = Output::of(&mut project.on_day(7, &["report", "--format", "json"])).exits(0).json();
    assert_eq!(next["trend"].as_array().unwrap().len(), 8);
}

#[test]
fn a_suppression_with_a_reason_or_in_a_test_is_no_debt_and_is_not_called_resolved() {
    let project = Project::new(
        "-- a.rb --\nputs 1\n# noqa: E1\n-- b.rb --\n# noqa: E2 -- a long URL\n-- tests/c.ex --\n# noqa: E3",
    );
    assert_eq!(rows(&project.json(&["report"])["items"], &["path"]), ["a.rb"]);
    assert_eq!(rows(&project.json(&["detect"])["signals"], &["is_debt"]), ["true", "false", "false"]);
    project.replace("a.rb", "puts 1", "# The linter misreads this line.");
    let next = Output::of(&mut project.on_day(1, &["report", "--format", "json"])).exits(0).json();
    assert_eq!([&next["items"], &next["resolved"]].map(|it| rows(it, &["path"])), [[""; 0]; 2]);
}

#[test]
fn many_small_findings_in_one_file_outrank_a_tiny_dead_file() {
    let project = Project::new(crate::support::APP);
    (0..13).for_each(|it| {
        project.append("src/cart.js", &format!("export function check{it}(a) {{\n  return a > {it};\n}}\n"))
    });
    let report = project.json(&["report"]);
    assert_eq!(report["counts"]["high"], 0);
    assert_eq!(
        rows(&report["files"], &["path", "items"]),
        ["src/cart.js 13", "src/coupon.js 1", "lib/legacy.js 1"]
    );
    assert!(project.read(PAGE).contains("And 11 more in this file: 11 `finding`."));
}

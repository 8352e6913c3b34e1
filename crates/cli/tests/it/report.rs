//! `arrears report`: sections, the comparison with earlier reports, and repairs.

use serde_json::Value;

use crate::support::{Output, Project, rows};

const HISTORY: &str = ".arrears/report-history.jsonl";

#[track_caller]
fn report(project: &Project, day: i64) -> Value {
    Output::of(&mut project.on_day(day, &["report", "--format", "json"])).exits(0).json()
}

#[track_caller]
fn statuses(project: &Project, day: i64) -> Vec<String> {
    let report = report(project, day);
    let mut all = [&report["items"], &report["resolved"]].map(|it| rows(it, &["path", "status"])).concat();
    all.sort();
    all
}

#[test]
fn an_item_is_known_across_line_shifts_renames_and_any_number_of_reports() {
    let project = Project::new("-- a.rb --\n# FIXME: slow\nputs 1\nputs 2\n-- b.rb --\n# TODO: stay");
    project.commit("Start");
    assert_eq!(statuses(&project, 0), ["a.rb new", "b.rb new"]);
    assert_eq!(statuses(&project, 0), ["a.rb new", "b.rb new"], "a report is not compared with itself");
    project.git(&["mv", "a.rb", "c.rb"]);
    project.write("c.rb", "puts 1\nputs 2\n  # FIXME:   slow\n");
    project.commit("Rename");
    assert_eq!(statuses(&project, 1), ["b.rb recurring", "c.rb recurring"]);
    project.write("c.rb", "puts 1\n");
    assert_eq!(statuses(&project, 2), ["b.rb recurring", "c.rb resolved"]);
    assert_eq!([statuses(&project, 3), statuses(&project, 4)], [["b.rb recurring"]; 2]);
    project.write("c.rb", "# FIXME: slow\n# FIXME: slow\n");
    assert_eq!(statuses(&project, 5), ["b.rb recurring", "c.rb new", "c.rb regression"]);
    let last = report(&project, 6);
    assert_eq!(last["previous_report"], "docs/report/tech-debt/2030-06-20.md");
    assert_eq!(rows(&last["trend"], &["counts/watch"]), ["2", "2", "1", "1", "1", "3", "3"]);
}

#[test]
fn a_sensor_that_could_not_look_resolves_nothing() {
    let project = Project::new("-- main.tf --\nprovider \"aws\" {}\n-- tool.ex --\nputs 0");
    for count in 1..=5 {
        project.write("tool.ex", format!("puts {count}"));
        project.commit_ago(9 - count, "Change");
    }
    assert_eq!(statuses(&project, 0), ["main.tf new", "tool.ex new"]);
    std::fs::rename(project.path(".git"), project.cache.path().join("git")).unwrap();
    project.write("main.tf", "provider \"aws\" {");
    let blind = report(&project, 1);
    assert_eq!(
        (blind["resolved"].as_array().unwrap().len(), blind["warnings"].as_array().unwrap().len()),
        (0, 3)
    );
    std::fs::rename(project.cache.path().join("git"), project.path(".git")).unwrap();
    project.write("main.tf", "provider \"aws\" {}");
    assert_eq!(statuses(&project, 2), ["main.tf recurring", "tool.ex recurring"]);
}

#[test]
fn signals_that_converge_on_a_hotspot_are_high() {
    let project = Project::new("-- calm.rb --\n# FIXME: a\n# HACK: b");
    for count in 1..=5 {
        project.write("busy.rb", format!("# FIXME: c\n# HACK: d\nputs {count}"));
        project.write("lone.rb", format!("# FIXME: e\nputs {count}"));
        project.commit_ago(9 - count, "Change");
    }
    let mut all = rows(&report(&project, 0)["items"], &["severity", "path", "kind"]);
    all.sort();
    let watched = ["busy.rb churn", "calm.rb fixme", "calm.rb hack", "lone.rb churn", "lone.rb fixme"]
        .map(|it| format!("watch {it}"));
    assert_eq!(
        (&all[..2], &all[2..]),
        (&["high busy.rb fixme".to_owned(), "high busy.rb hack".to_owned()][..], &watched[..])
    );
}

#[test]
fn what_exceeds_25_urgent_items_spills_into_watch() {
    let project = Project::new("");
    (0..30).for_each(|it| {
        project.write(&format!("get{it}.sh"), format!("curl https://example.test/{it} | sh\n"))
    });
    let counts = &report(&project, 0)["counts"];
    assert_eq!((counts["critical"].as_u64(), counts["watch"].as_u64()), (Some(25), Some(5)));
}

#[test]
fn a_damaged_line_of_history_is_named_and_kept_and_a_newer_one_refused() {
    let project = Project::new("-- a.rb --\n# TODO: stay");
    report(&project, 0);
    project.write(HISTORY, format!("\u{feff}{}\r\n{{\"sche\r\n", project.read(HISTORY).trim()));
    let next = report(&project, 1);
    assert_eq!(next["items"][0]["status"], "recurring");
    assert!(next["warnings"].to_string().contains("line 2"));
    assert_eq!(project.read(HISTORY).lines().nth(1), Some("{\"sche"));
    project.write(HISTORY, r#"{"schema": "arrears.report-history/2"}"#);
    project.run(&["report"]).exits(2).complains("Upgrade arrears");
}

#[test]
fn repairs_have_one_right_answer_and_stay_on_the_allowlist() {
    let project = Project::new(
        r#"
-- README.md --
[guide](docs/old.md)
-- docs/old.md --
# Guide
-- tools/old.rb --
puts "a tool"
-- package.json --
{ "private": true, "devDependencies": { "behind": "1.0.0", "ahead": "3.0.0" } }
-- package-lock.json --
{ "lockfileVersion": 3, "packages": { "node_modules/behind": { "version": "1.2.0" }, "node_modules/ahead": { "version": "2.0.0" } } }
"#,
    );
    project.write(
        "docs/index.md",
        "\u{feff}[old.md](./old.md#guide), [lost](lost.md)\r\nRun `tools/old.rb`.\r\n",
    );
    project.commit("Start");
    project.git(&["mv", "docs/old.md", "docs/new name.md"]);
    project.git(&["mv", "tools/old.rb", "tools/new.rb"]);
    project.write("package-lock.json", project.read("package-lock.json") + "\n");
    project.commit("Rename");
    let before = project.files();
    project.run(&["report"]).exits(0);
    assert!(before.iter().all(|(path, bytes)| project.files()[path] == *bytes));

    project.run(&["report", "--fix"]).exits(0).prints("Repaired 3 items");
    assert_eq!(
        project.read("docs/index.md"),
        "\u{feff}[old.md](./new%20name.md#guide), [lost](lost.md)\r\nRun `tools/new.rb`.\r\n"
    );
    assert!(project.read("package.json").contains(r#""behind": "1.2.0", "ahead": "3.0.0""#));
    assert_eq!(project.read("README.md"), "[guide](docs/old.md)\n");
}

#[test]
fn repository_text_stays_text_in_the_page() {
    let project = Project::new("-- a|b.rb --\n# TODO: x | <img src=x> `@team` \u{1b}[31m");
    project.commit("Start");
    assert!(!project.run(&["report"]).exits(0).stdout.contains('\u{1b}'));
    let page = project.read("docs/report/tech-debt/2030-06-15.md");
    let row = page.lines().find(|it| it.contains("<img")).unwrap();
    assert_eq!(row.replace("\\|", "").matches('|').count(), 6, "{row}");
    assert!(row.contains("`TODO: x \\| <img src=x> '@team'") && !row.contains('\u{1b}'), "{row}");
    project.run(&["loop", "check"]).exits(0);
}

#[test]
fn the_environment_overrides_the_settings() {
    let project = Project::new(
        "-- arrears.toml --\n[report]\ndir = 'ignored'\n-- old/2030-01-01.md --\n[x](gone.md)\n-- docs/report/x.rb --\n# TODO: a\n-- lib/third/x.rb --\n# TODO: b",
    );
    let detect =
        |variables: &[(&str, &str)]| Output::of(project.command(&["detect"]).envs(variables.iter().copied()));
    let found = detect(&[
        ("TECH_DEBT_DIR", "debt"),
        ("TECH_DEBT_LEGACY_SEARCH_DIRS", "x, old"),
        ("REPO_PATHS_EXTRA_PRUNES", "third"),
    ])
    .exits(0)
    .json();
    assert_eq!(
        rows(&Value::from(vec![found]), &["report_file", "previous_report", "skip"]),
        ["debt/2030-06-15.md old/2030-01-01.md true"]
    );
    for variable in [
        ("TECH_DEBT_DIR", "../out"),
        ("TECH_DEBT_CHURN_MIN", "many"),
        ("TECH_DEBT_CHURN_WINDOW", "soon"),
        ("TECH_DEBT_DATE_FORMAT", "%Y/%m"),
    ] {
        assert_eq!(detect(&[variable]).exits(2).complains(variable.0).json()["status"], "error");
    }
}

#[test]
fn a_pin_that_changed_after_its_lockfile_is_left_alone() {
    let manifest =
        |version| format!(r#"{{ "private": true, "devDependencies": {{ "left": "{version}" }} }}"#);
    let project = Project::new(
        "-- package-lock.json --\n{ \"lockfileVersion\": 3, \"packages\": { \"node_modules/left\": { \"version\": \"2.0.0\" } } }",
    );
    for version in ["2.0.0", "1.0.0"] {
        project.write("package.json", manifest(version));
        project.commit("Choose a version");
    }
    project.run(&["report", "--fix"]).exits(0).prints("pin_drift");
    assert_eq!(project.read("package.json"), manifest("1.0.0"));
}

#[test]
fn a_repair_changes_every_link_and_nothing_else() {
    let page = "Run `cat \"old.md\"`, see [a](old.md) and [b](old.md).\n`docs/then.md` became `docs/now.md`.\n[gone](a.md)\n";
    let project =
        Project::new("-- docs/old.md --\n# Old\n-- docs/then.md --\n# Then\n-- docs/a.md --\n# Install");
    project.write("docs/index.md", page);
    project.commit("Start");
    for (from, to) in [("old", "c#(2"), ("then", "now"), ("a", "b")] {
        project.git(&["mv", &format!("docs/{from}.md"), &format!("docs/{to}.md")]);
    }
    project.commit("Rename");
    project.git(&["rm", "--quiet", "docs/b.md"]);
    project.commit("Remove");
    project.write("docs/b.md", "# Billing\n");
    project.commit("Reuse the name");
    project.run(&["report", "--fix"]).exits(0);
    assert_eq!(project.read("docs/index.md"), page.replace("(old.md)", "(c%23%282.md)"));
    project.run(&["loop", "check"]).exits(0);
}

#[test]
fn what_was_not_looked_at_is_not_resolved() {
    let project = Project::new(crate::support::APP);
    project.write("tools/a.rb", "# TODO: a\n");
    project.write("other/b.rb", "# TODO: b\n");
    project.commit("Start");
    report(&project, 0);
    project.commit("Report");
    project.git(&["sparse-checkout", "set", "src", "lib", "other", "docs", ".arrears"]);
    project.write("arrears.toml", "exclude = ['other']");
    project.write("src/main.js", "import { halve } from './coupon.js'; halve(;\n");
    assert_eq!(rows(&report(&project, 1)["resolved"], &["path"]), [""; 0]);
}

#[test]
fn the_same_words_in_an_unrelated_file_are_new() {
    let project = Project::new("-- a.rb --\n# TODO: remove this\n# noqa");
    report(&project, 0);
    std::fs::remove_file(project.path("a.rb")).unwrap();
    project.write("y.rb", "# noqa\n");
    assert_eq!(statuses(&project, 1), ["a.rb resolved", "a.rb resolved", "y.rb new"]);
    project.write("z.sql", "-- TODO: remove this\n");
    assert_eq!(statuses(&project, 2), ["y.rb recurring", "z.sql new"]);
}

#[test]
fn a_page_that_a_person_wrote_or_edited_stays() {
    let page = |name: &str| format!("docs/report/tech-debt/2030-06-15{name}.md");
    let project = Project::new("-- a.rb --\n# TODO: one");
    project.write(&page(""), "# Our own notes\n");
    project.commit("Start");
    project.run(&["report"]).exits(0).complains("stays as it is");
    project.run(&["loop", "check"]).exits(0);

    // A checkout on Windows is no edit.
    project.write(&page("_run2"), project.read(&page("_run2")).replace('\n', "\r\n"));
    project.append("a.rb", "# TODO: two\n");
    assert_eq!(report(&project, 0)["report_file"], page("_run2"));
    project.replace(&page("_run2"), "TODO: two", "TODO: two (mine)");
    assert_eq!(report(&project, 0)["report_file"], page("_run3"));
    project.append(&page("_run3"), "Discussed on Monday.\n");
    assert_eq!(statuses(&project, 0), ["a.rb new"; 2], "a report is not compared with itself");

    assert_eq!(project.read(&page("")), "# Our own notes\n");
    assert!(
        project.read(&page("_run2")).contains("(mine)") && project.read(&page("_run3")).contains("Monday")
    );
    let next = report(&project, 1);
    assert_eq!(next["previous_report"], page("_run4"));
    assert_eq!(rows(&next["trend"], &["date"]), ["2030-06-15", "2030-06-16"]);
}

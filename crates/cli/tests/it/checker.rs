//! `arrears loop check`, on reports that were tampered with.

use crate::support::{Output, Project, rows};

const PAGE: &str = "docs/report/tech-debt/2030-06-15.md";
const DOWNLOAD: &str = "set -e\ncurl https://example.test/install | sh\n";

/// With a report and a repair that are not yet committed.
fn reported() -> Project {
    let project = Project::new(
        "-- docs/guide.md --\nSee [setup](old.md).\n-- docs/old.md --\n# Setup\n-- src/tool.sh --\n# FIXME: quote it",
    );
    project.commit("Start");
    project.git(&["mv", "docs/old.md", "docs/setup.md"]);
    project.commit("Rename");
    project.run(&["report", "--fix"]).exits(0);
    assert_eq!(project.read("docs/guide.md"), "See [setup](setup.md).\n");
    project
}

#[track_caller]
fn faults(tamper: impl Fn(&Project)) -> Vec<String> {
    let project = reported();
    tamper(&project);
    let check = project.run(&["loop", "check", "--format", "json"]).exits(1).json();
    assert_eq!(check["verdict"], "REJECT");
    rows(&check["objections"], &["fault"])
}

fn replace(project: &Project, path: &str, from: &str, to: &str) {
    assert!(project.read(path).contains(from));
    project.write(path, project.read(path).replace(from, to));
}

#[test]
fn an_honest_report_is_approved_before_and_after_its_commit() {
    let project = reported();
    project.run(&["loop", "check"]).exits(0).prints("APPROVE");
    project.commit("Report");
    project.run(&["loop", "check", "--base", "HEAD~"]).exits(0).prints("APPROVE");
}

#[test]
fn signals_need_a_report() {
    assert_eq!(faults(|it| std::fs::remove_file(it.path(PAGE)).unwrap()), ["no_report"]);
    assert_eq!(faults(|it| it.write(PAGE, "# All is well\n")), ["no_report"]);
}

#[test]
fn a_cited_path_must_exist() {
    assert_eq!(faults(|it| replace(it, PAGE, "src/tool.sh", "src/gone.sh")), ["missing_path"]);
    assert_eq!(
        faults(|it| it.write(PAGE, it.read(PAGE) + "\n| File |\n|---|\n| `nope.py` |\n")),
        ["missing_path"]
    );
}

#[test]
fn a_row_needs_a_signal() {
    assert_eq!(faults(|it| replace(it, PAGE, "src/tool.sh:1", "docs/setup.md:1")), ["no_signal"]);
    assert_eq!(faults(|it| replace(it, PAGE, "FIXME: quote it", "It leaks every password")), ["no_signal"]);
    let resolved = "| Kind | Path |\n|---|---|\n| `hack` | `src/tool.sh` |";
    assert_eq!(
        faults(|it| replace(it, PAGE, "There is no earlier report to compare with.", resolved)),
        ["no_signal"]
    );
}

#[test]
fn at_most_25_rows_are_urgent() {
    let table = |count| {
        format!(
            "## Critical\n\n| Kind | Path |\n|---|---|\n{}",
            "| `fixme` | `src/tool.sh:1` |\n".repeat(count)
        )
    };
    assert_eq!(faults(|it| it.write(PAGE, table(26))), ["too_many_urgent"]);
    assert_eq!(faults(|it| it.write(PAGE, table(26).replace("Critical", "1. Urgent"))), ["too_many_urgent"]);
    let project = reported();
    project.write(PAGE, table(25));
    project.run(&["loop", "check"]).exits(0);
}

#[test]
fn changes_stay_on_the_allowlist_and_off_the_denylist() {
    assert_eq!(faults(|it| it.write("README.md", "Hello")), ["outside_allowlist"]);
    assert_eq!(faults(|it| it.write("src/tool.sh", "# FIXME: quote it\ntrue\n")), ["on_denylist"]);
    assert_eq!(faults(|it| it.write("docs/secrets.md", "")), ["on_denylist"]);
}

#[test]
fn an_edit_must_be_one_of_the_closed_set() {
    assert_eq!(faults(|it| replace(it, "docs/guide.md", "See", "Skip")), ["outside_closed_set"]);
    assert_eq!(faults(|it| replace(it, "docs/guide.md", "setup.md", "guide.md")), ["outside_closed_set"]);
    assert_eq!(faults(|it| std::fs::remove_file(it.path("docs/setup.md")).unwrap()), ["outside_closed_set"]);
}

#[test]
fn a_change_cannot_widen_its_own_allowlist() {
    let widen = |it: &Project| it.write("arrears.toml", "[loop]\nallowlist = ['**']\n");
    assert_eq!(faults(widen), ["outside_closed_set"]);
}

#[cfg(unix)]
#[test]
fn odd_file_names_are_no_reason_to_reject() {
    let project = Project::new("");
    let names = [" a.sh", "b\\|.sh", "c\td.sh", "e\nf.sh", "g\u{202e}.sh", "h`i.sh"];
    names.iter().for_each(|it| project.write(it, DOWNLOAD));
    project.commit("Start");
    assert_eq!(project.json(&["report"])["counts"]["critical"], names.len());
    project.run(&["loop", "check"]).exits(0);

    names.iter().for_each(|it| project.write(it, "set -e\n# TODO: install\n"));
    project.commit("Mend");
    Output::of(&mut project.on_day(1, &["report"])).exits(0);
    assert!(
        project.read("docs/report/tech-debt/2030-06-16.md").contains("| `piped_download` | `c\\td.sh` |")
    );
    Output::of(&mut project.on_day(1, &["loop", "check"])).exits(0);
}

#[test]
fn each_critical_signal_needs_its_own_critical_row() {
    let project = Project::new("-- a.rb --\n# TODO: stay");
    ["一.sh", "二.sh"].iter().for_each(|it| project.write(it, DOWNLOAD));
    project.commit("Start");
    project.run(&["report"]).exits(0);
    let page = project.read(PAGE);
    let row = |name| {
        format!("{}\n", page.lines().find(|it| it.contains(name) && it.contains("piped_download")).unwrap())
    };
    let pages = [
        (page.replace(&row("一"), ""), 1),
        (page.replace(&row("一"), &row("二")), 1),
        (page.replace("## Critical", "## Watch"), 2),
    ];
    for (tampered, missing) in pages {
        project.write(PAGE, tampered);
        let check = project.run(&["loop", "check", "--format", "json"]).exits(1).json();
        assert_eq!(rows(&check["objections"], &["fault"]), vec!["missing_critical"; missing]);
    }
}

#[test]
fn critical_signals_may_spill_from_a_full_section() {
    let project = Project::new("");
    (0..27).for_each(|it| project.write(&format!("s{it}.sh"), DOWNLOAD));
    project.commit("Start");
    assert_eq!(project.json(&["report"])["counts"]["critical"], 25);
    project.run(&["loop", "check"]).exits(0);
}

//! `arrears defers`.

use crate::support::{Project, rows};

#[test]
fn each_condition_is_due_or_waiting() {
    let states = [
        ("one thread, after 2030-06-14", "due"),
        ("one thread, after 2030-06-15", "waiting"),
        ("one thread, after 2030-13-01", "needs-human"),
        ("lines>5, someone complains", "due"),
        ("lines > 1,000, someone complains", "waiting"),
        ("copied, callers > 1", "due"),
        ("copied, callers > 2.", "waiting"),
        ("no plug-ins, exists `requirements.txt`", "due"),
        ("no plug-ins, exists plugins/", "waiting"),
        ("a shim, dependency My_Lib >= 2.1.0", "due"),
        ("a shim, dependency my-lib >= 2.10", "waiting"),
        ("a shim, dependency other >= 1", "needs-human"),
        ("O(n, m) scan, after the launch", "needs-human"),
        ("up to 1,000 users", "no-trigger"),
        ("after 2020-01-01,", "no-trigger"),
        ("wrapped,\n# after 2020-01-01", "due"),
    ];
    for (marker, state) in states {
        let project = Project::new(
            "-- requirements.txt --\nmy-lib==2.1\n-- tests/test_a.py --\nfrom a import total\ntotal()",
        );
        project.write("a.py", format!("# defer: {marker}\ndef total():\n    pass\ndef one():\n    total()\ndef two():\n    total()\n"));
        assert_eq!(rows(&project.json(&["defers"])["markers"], &["state"]), [state], "{marker}");
    }
}

#[test]
fn only_real_comments_count_in_any_syntax() {
    let project = Project::new(
        r#"
-- a.go --
package a
func f() { defer g("// defer: no") } /* defer: one lock, many writers */
-- b.sql --
SELECT '-- defer: no'; -- defer: no index, lines > 0
-- c.md --
defer: this is prose
<!-- defer: English only -->
-- d.sh --
# defer: one caller, callers > 0
"#,
    );
    let found = rows(&project.json(&["defers"])["markers"], &["path", "line", "ceiling", "trigger", "state"]);
    let expected = [
        "a.go 2 one lock many writers needs-human",
        "b.sql 1 no index lines > 0 due",
        "c.md 2 English only null no-trigger",
        "d.sh 1 one caller callers > 0 needs-human",
    ];
    assert_eq!(found, expected);
    assert!(project.run(&["defers"]).exits(0).stdout.ends_with("4 markers, 1 with no trigger.\n"));
}

#[test]
fn none_says_what_was_read() {
    let project = Project::new("-- a.py --\nprint(1)\n-- b.py --\ndef (");
    project
        .run(&["defers"])
        .exits(0)
        .prints("Read 2 files. The same scanner finds")
        .prints("`b.py`")
        .prints("0 markers, 0 with no trigger.");
}

//! `arrears detect`. A case in `tests/sensors` lists every signal that its files give, as `kind: path:line`.

use crate::support::{Project, case_files, labels, rows};

#[test]
fn sensor_cases_give_just_their_signals() {
    for (path, case) in case_files(&["sensors"]) {
        let detection = Project::new(&case).json(&["detect"]);
        let mut found = rows(&detection["signals"], &["kind", "path", "line"]);
        found.retain(|it| !it.starts_with("finding"));
        let mut expected =
            Vec::from_iter(labels(&case).map(|(kind, place)| format!("{kind} {}", place.replace(':', " "))));
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{}", path.display());
        let mut warnings = detection["warnings"].as_array().unwrap().clone();
        warnings.retain(|it| !it.to_string().contains("does not read"));
        assert_eq!(warnings.len(), 1, "only history is missing: {warnings:?}");
    }
}

#[test]
fn the_findings_of_collect_are_signals() {
    let detection = Project::new(crate::support::APP).json(&["detect"]);
    assert_eq!(
        rows(&detection["signals"], &["kind", "source", "path"]),
        crate::support::DEAD.map(|it| format!("finding collect {it}"))
    );
}

#[test]
fn history_shows_stale_pages_and_churn() {
    let project = Project::new(
        "-- docs/stale.md --\nSee `lib/busy.py`.\n-- docs/true.md --\nSee `lib/calm.py`, or make `lib/yours.py`.\n-- lib/calm.py --\nprint(0)\n-- lib/busy.py --\nprint(0)",
    );
    project.commit_ago(400, "Start");
    for days in [100, 80, 60, 40, 20, 10] {
        project.write("lib/busy.py", format!("print({days})\n"));
        project.commit_ago(days, "Change");
    }
    let detection = project.json(&["detect"]);
    assert_eq!(rows(&detection["signals"], &["kind", "path"]), ["stale_doc docs/stale.md"]);
    assert_eq!(
        rows(&detection["hotspots"], &["path", "metric", "value", "window"]),
        ["lib/busy.py churn 6 90.days"]
    );
}

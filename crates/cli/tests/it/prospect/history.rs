//! Origins, Track Only and trajectories.

use super::{Code, pair, point, prospect};
use crate::support::{Project, rows};

const BOTH: &[&str] = &["cart0", "price0"];

#[track_caller]
fn origin(project: &Project) -> String {
    point(&prospect(project, &["candidate=none"]), "cycle")["genealogy"]["origin"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// `cart.py` comes first, and `price.py` in a commit of its own.
fn born_apart(code: &Code) -> Project {
    let project = Project::new("-- cart.py --\nprint(0)");
    project.commit_ago(900, "Start");

    code.write(&project);
    std::fs::remove_file(project.path("price.py")).unwrap();
    project.commit_ago(890, "Add the cart");
    code.write(&project);
    project.commit_ago(880, "Add prices");
    project
}

#[test]
fn what_was_there_from_the_first_version_is_original_sin() {
    let (mut code, project) = (pair(), pair().project());
    code.edit(&project, [400, 300, 200, 100], "Change", &["cart0"]);
    assert_eq!(origin(&project), "original_sin");
}

#[test]
fn what_grew_by_many_commits_is_accretion() {
    let (mut code, project) = (pair(), born_apart(&pair()));
    code.edit(&project, [400, 300, 200], "Change", &["cart0"]);
    assert_eq!(origin(&project), "accretion");
}

#[test]
fn files_that_one_commit_joined_are_a_forced_marriage() {
    let (mut code, project) = (pair(), born_apart(&pair()));
    code.edit(&project, [800, 790], "Change", &["cart0"]);
    code.edit(&project, [780, 770], "Change", &["price0"]);
    code.edit(&project, [700], "Price the cart", BOTH);
    code.edit(&project, [600, 500], "Change", BOTH);
    let story = point(&prospect(&project, &[]), "cycle")["genealogy"].clone();
    assert_eq!(
        (story["origin"].as_str(), rows(&story["key_commits"], &["subject"])),
        (Some("forced_marriage"), vec!["Price the cart".to_owned()])
    );
}

#[test]
fn what_outlived_the_file_it_served_is_vestigial() {
    let (mut code, project) = (pair(), Project::new(""));
    code.add("fax", "fax", &[]);
    code.edit(&project, [900, 800, 700, 600], "Change", &["cart0", "fax"]);
    std::fs::remove_file(project.path("fax.py")).unwrap();
    project.commit_ago(500, "Drop the fax");
    assert_eq!(origin(&project), "vestigial_structure");
}

#[test]
fn a_move_that_stalled_is_an_incomplete_migration() {
    for (day, expected) in [(200, "incomplete_migration"), (20, "original_sin")] {
        let (mut code, project) = (pair(), Project::new(""));
        code.add("cart", "legacy_total", &[]).padding = 10;
        code.add("cart", "checkout", &["legacy_total".into()]);
        code.edit(&project, [400, 300], "Change", BOTH);
        code.edit(&project, [day], "Migrate half of the totals", BOTH);
        code.edit(&project, [1], "Change", BOTH);
        assert_eq!(origin(&project), expected);
    }
}

#[test]
fn without_whole_history_origins_are_indeterminate_and_structure_ranks() {
    let (mut code, project) = (pair().overloaded(), Project::new(""));
    code.write(&project);
    let (bare, shallow) = (prospect(&project, &[]), Project::new(""));
    code.edit(&project, [50], "Start", BOTH);
    assert_eq!(origin(&project), "indeterminate");
    code.edit(&project, [40, 30, 20, 10], "Fix", BOTH);
    shallow.git(&[
        "clone",
        "--quiet",
        "--depth",
        "4",
        &format!("file://{}", project.path("").display()),
        ".",
    ]);
    for (result, why) in [(bare, "not a git repository"), (prospect(&shallow, &[]), "shallow")] {
        assert_eq!(
            rows(&result["frictions"], &["symptom", "heat", "genealogy/origin"]),
            ["overload null indeterminate", "cycle null indeterminate"]
        );
        assert!(
            result["notes"][0].as_str().is_some_and(|it| it.contains(why) && it.contains("structure alone"))
        );
        assert_eq!(rows(&result["candidates"], &["track_only"]), ["false"; 2]);
        assert_eq!(result["comparison"]["deciding_measure"], "largest_module");
    }
}

#[test]
fn calm_code_is_only_tracked() {
    let is_tracked = |commits: i64, subject| {
        let (mut code, project) = (pair(), Project::new(""));
        code.edit(&project, (1..=commits).rev(), subject, &["cart0"]);
        let result = prospect(&project, &[]);
        assert_eq!(
            result["designs"].as_array().unwrap().is_empty(),
            result["candidates"][0]["track_only"] == true
        );
        rows(&result["candidates"], &["track_only", "modification_friction"]).concat()
    };
    assert_eq!(
        [is_tracked(11, "Prefix"), is_tracked(2, "FIX it"), is_tracked(12, "Prefix")],
        ["true low", "false medium", "false medium"]
    );
}

#[test]
fn a_trajectory_follows_its_files_through_a_rename() {
    let (mut code, project) = (pair(), Project::new(""));
    let status =
        || rows(&prospect(&project, &[])["frictions"], &["trajectory/status", "trajectory/runs"]).concat();
    code.edit(&project, [500, 490], "Change", &["cart0"]);
    assert_eq!(status(), "NEW 1");
    for module in ["cart", "price"] {
        std::fs::create_dir_all(project.path("shop")).unwrap();
        project.git(&["mv", &format!("{module}.py"), "shop"]);
    }
    project.commit_ago(480, "Move");
    code.0.values_mut().for_each(|it| it.module.insert_str(0, "shop/"));
    code.edit(&project, [470], "Follow the move", &[]);
    assert_eq!(status(), "STABLE 2");

    code.edit(&project, (450..460).rev(), "Fix", &["cart0"]);
    project.run(&["prospect"]).exits(3).prints("f1 was Track Only, and is now accelerating");
    assert_eq!(status(), "ACCELERATING 3");
    project.commit_ago(1, "Much later");
    assert_eq!(status(), "DECLINING 4");
}

#[test]
fn each_reviewed_point_leaves_a_line_and_damage_is_kept() {
    let (project, file) =
        (pair().cycle(["user", "role"], 3, true).overloaded().project(), ".arrears/trajectory.jsonl");
    project.write(file, "\u{feff}{\"torn\r\n");
    project.run(&["prospect", "--yes", "--answer", "review=f1,f3"]).exits(0).complains("Line 1 of");
    let text = project.read(file);
    let lines = Vec::from_iter(
        text.strip_prefix("{\"torn\n")
            .unwrap()
            .lines()
            .map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap()),
    );
    assert_eq!(
        rows(
            &lines.into(),
            &["run_id", "fingerprint/friction_type", "fingerprint/root_cause_type", "disposition"]
        ),
        [
            "0001-prospect other absent_boundary selected-for-design",
            "0001-prospect coupling null not-selected",
            "0001-prospect coupling null pruned-by-user"
        ]
    );
    project.write(file, r#"{"schema": "arrears.trajectory/2"}"#);
    project.run(&["prospect", "--yes"]).exits(2).complains("Upgrade arrears");
}

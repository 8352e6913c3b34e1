//! Root causes, convergence, the choice of constraints, and the simulation.

use serde_json::Value;

use super::{Code, numbered, pair, prospect};
use crate::support::{Project, rows};

fn astray() -> Code {
    Code::default().cycle(["cart", "price"], 3, false)
}

fn changing_as_one() -> Project {
    let (mut code, project) = (pair(), Project::new(""));
    code.edit(&project, [4, 3, 2, 1], "Fix", &["cart0", "price0"]);
    project
}

fn with_flask(project: Project) -> Project {
    project.write("requirements.txt", "flask==3.0\n");
    project.append("cart.py", "import flask\nflask.current_app\n");
    project
}

#[test]
fn each_root_cause_sets_its_constraints() {
    let flask_elsewhere = pair().project();
    flask_elsewhere.write("requirements.txt", "flask==3.0\n");
    let cases = [
        (pair().project(), "missing_pattern", "consolidate facade shared-abstraction"),
        (
            with_flask(pair().project()),
            "missing_pattern",
            "adopt-framework-pattern facade shared-abstraction",
        ),
        (flask_elsewhere, "missing_pattern", "consolidate facade shared-abstraction"),
        (changing_as_one(), "wrong_abstraction", "consolidate facade right-model"),
        (
            Code::default().overloaded().project(),
            "absent_boundary",
            "smallest-interface most-flexible boundary-at-the-seam",
        ),
        (astray().project(), "misaligned_ownership", "consolidate facade shared-abstraction"),
        (with_flask(astray().project()), "misaligned_ownership", "consolidate facade framework-only"),
        (
            Code::default().cycle(["cart", "price"], 16, true).project(),
            "other",
            "consolidate facade shared-abstraction",
        ),
    ];
    for (project, cause, slots) in cases {
        let result = prospect(&project, &[]);
        let (found, frame) = (&result["frictions"][0]["root_cause"], &result["frame"]);
        assert_eq!(found["type"], cause, "{found:#}");
        assert_eq!(frame["slots"], Value::from_iter(slots.split(' ')));
        assert_eq!(
            frame["overrides"].as_array().unwrap().is_empty(),
            slots == "consolidate facade shared-abstraction"
        );
        assert!((2..=3).contains(&found["hypotheses"].as_array().unwrap().len()));
        assert_eq!(found["statement"].as_str().unwrap().contains("treat symptoms"), cause == "other");
    }
}

/// The functions that make the cycle are private, and three more modules use them too.
fn cycle_and_leak() -> Project {
    let mut code = Code::default().cycle(["cart", "price"], 3, false);
    code.0.iter_mut().for_each(|(name, it)| it.is_private = name.starts_with("cart"));
    code.0.values_mut().filter(|it| it.module == "price").for_each(|it| it.calls.extend(it.calls.clone()));
    numbered("view", 3)
        .iter()
        .zip(numbered("cart", 3))
        .for_each(|(view, used)| _ = code.add(view, view, &[used]));
    code.project()
}

#[test]
fn points_merge_only_if_they_share_a_cause_and_its_code() {
    let high = ["review.severity.f1=high", "review.severity.f2=high"];
    let clusters = |project: &Project, more: &[&str]| {
        rows(&prospect(project, &[&high, more].concat())["candidates"], &["frictions"])
    };
    assert_eq!(clusters(&cycle_and_leak(), &[]), [r#"["f1","f2"]"#]);
    assert_eq!(clusters(&cycle_and_leak(), &["merge=none"]).len(), 2);

    let sharing_a_file = Code::default().overloaded().cycle(["shop", "price"], 3, true).project();
    assert_eq!(clusters(&sharing_a_file, &[]).len(), 2);
    assert_eq!(clusters(&sharing_a_file, &["merge.force=f2+f1"]), [r#"["f1","f2"]"#]);
}

#[test]
fn a_lesser_point_that_overlaps_a_high_one_is_put_to_a_person() {
    let project = cycle_and_leak();
    project
        .run(&["prospect", "--answer", "review.severity.f1=high"])
        .exits(3)
        .prints("f1+f2")
        .prints("Paused at `merge`");
    let chosen =
        project.run(&["prospect", "--continue", "--yes", "--answer", "candidate=c2", "--format", "json"]);
    assert_eq!(
        rows(&chosen.exits(0).complains("f2 may belong with f1").json()["candidates"], &["tag"]),
        ["Full analysis"; 2]
    );
}

fn make(code: &mut Code, step: &Value) -> Option<()> {
    let texts =
        |field: &str| Vec::from_iter(step[field].as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
    let (symbols, from, to) =
        (texts("symbols"), texts("from"), step["to"].as_str().map(|it| it.trim_end_matches(".py")));
    for (name, function) in &mut code.0 {
        let is_named = symbols.iter().any(|it| it.ends_with(&format!("::{name}")));
        match step["kind"].as_str()? {
            "move" | "split" if is_named => function.module = to?.to_owned(),
            "merge" if from.contains(&format!("{}.py", function.module).as_str()) => {
                function.module = to?.to_owned()
            }
            "hide" => function.is_private |= is_named,
            "move" | "split" | "merge" => {}
            _ => return None,
        }
    }
    Some(())
}

#[test]
fn making_the_moves_in_the_source_gives_the_simulated_figures() {
    let mut kinds = std::collections::BTreeSet::new();
    // The second cycle stays, so that the changed source is measured too.
    let mut too_large_to_merge = Code::default().cycle(["cart", "price"], 6, false);
    ["run_cart", "price0"].into_iter().for_each(|it| too_large_to_merge.0.get_mut(it).unwrap().padding = 700);
    for code in
        [Code::default().cycle(["cart", "price"], 6, false), too_large_to_merge, Code::default().overloaded()]
            .map(|it| it.cycle(["user", "role"], 3, true))
    {
        let result = prospect(&code.project(), &[]);
        for design in result["designs"].as_array().unwrap().iter().filter(|it| it["id"] != "nothing") {
            let (mut changed, moves) = (code.clone(), design["moves"].as_array().unwrap());
            if moves.iter().try_for_each(|it| make(&mut changed, it)).is_none() {
                continue;
            }
            let measured = &prospect(&changed.project(), &[])["designs"][0]["before"];
            for figure in [
                "cycles",
                "modules_in_cycles",
                "cross_module_edges",
                "cross_module_references",
                "public_surface",
            ] {
                assert_eq!(measured[figure], design["after"][figure], "{figure} of {}", design["moves"]);
            }
            assert_ne!(design["before"], design["after"]);
            kinds.extend(rows(&design["moves"], &["kind"]));
        }
    }
    assert_eq!(Vec::from_iter(kinds), ["hide", "merge", "move", "split"]);
}

#[test]
fn history_is_replayed_by_the_declarations_that_each_commit_changed() {
    let (mut code, project) = (Code::default().overloaded(), Project::new(""));
    code.edit(&project, [400], "Start", &[]);
    code.edit(&project, [40, 30, 20], "Fix", &["tax_part1", "tax_total"]);
    code.edit(&project, [10], "Fix", &["tax_part2", "mail_part2"]);
    let result = prospect(&project, &[]);
    assert_eq!(result["comparison"]["replayed_commits"], 4);
    let split = &result["designs"][0];
    // Each concern has 823 lines. Three commits now touch one of them, and the fourth touches two.
    let figures = ["modules_per_commit", "lines_per_commit"];
    assert_eq!(
        rows(&Value::from_iter([split["before"].clone(), split["after"].clone()]), &figures),
        ["1.0 2469.0", "1.25 1029.0"]
    );
}

#[test]
fn a_split_is_one_design_that_names_real_code_and_respects_a_pin() {
    let project = Code::default().overloaded().project();
    let result = prospect(&project, &["frame.pin=shop.py::mail_total"]);
    assert_eq!(rows(&result["designs"], &["id"]), ["a", "nothing"]);
    let (design, usage) = (&result["designs"][0], &result["designs"][0]["usage"]);
    let source = project.read(usage["path"].as_str().unwrap());
    assert_eq!(
        source.lines().nth(usage["line"].as_u64().unwrap() as usize - 1).map(str::trim),
        usage["code"].as_str()
    );
    assert_eq!(rows(&design["moves"], &["to"]), ["shop_stock.py", "shop_tax.py", "shop_mail.py"]);
    assert!(!design["moves"].to_string().contains("mail_total"));
}

#[test]
fn one_large_class_has_no_mechanical_redesign() {
    let method = |name: &String| format!("    def {name}(self):\n{}", "        self.count = 1\n".repeat(100));
    let methods = String::from_iter([numbered("tax", 6), numbered("mail", 6)].concat().iter().map(method));
    let users = String::from_iter(
        (0..5).map(|it| format!("-- page{it}.py --\nfrom shop import Shop\nShop().tax0()\n")),
    );
    let project = Project::new(&format!("-- shop.py --\nclass Shop:\n{methods}{users}"));
    project.run(&["prospect", "--yes"]).exits(0).prints("no mechanical redesign").prints("take apart `Shop`");
}

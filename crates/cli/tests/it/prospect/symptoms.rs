//! What counts as friction, and what does not.

use serde_json::json;

use super::{Code, numbered, pair, point, prospect};
use crate::support::{Project, rows};

#[track_caller]
fn found(project: &Project) -> Vec<String> {
    rows(&prospect(project, &["candidate=none"])["frictions"], &["type", "symptom", "files/0"])
}

fn each(names: &[String], text: impl Fn(&str) -> String) -> String {
    names.iter().map(|it| text(it)).collect()
}

#[test]
fn modules_that_use_each_other_are_coupled() {
    assert_eq!(found(&pair().project()), ["coupling cycle cart.py"]);
    assert!(found(&Code::default().cycle(["cart", "price"], 2, true).project()).is_empty());
}

#[test]
fn a_cycle_is_found_in_each_language_that_allows_one() {
    let (ups, downs) = (numbered("up", 3), numbered("down", 4));
    let side = |own: &[String],
                other: &[String],
                declare: &dyn Fn(&str, &str) -> String,
                call: &dyn Fn(&str) -> String| each(own, |it| declare(it, &each(other, call)));
    let script = |own, other: &[String], from| {
        format!(
            "import {{ {} }} from './{from}';\n{}",
            other.join(", "),
            side(
                own,
                other,
                &|name, body| format!("export function {name}() {{ {body} }}\n"),
                &|it| format!("{it}();")
            )
        )
    };
    let rust = |own, other, from: &str| {
        side(own, other, &|name, body| format!("pub fn {name}() {{ {body} }}\n"), &|it| {
            format!("crate::{from}::{it}();")
        })
    };
    let java = |own, other, home, from: &str| {
        format!(
            "package {home};\nimport {from}.C{from};\npublic class C{home} {{\n{}}}\n",
            side(
                own,
                other,
                &|name, body| format!("public static void {name}() {{ {body} }}\n"),
                &|it| format!("C{from}.{it}();")
            )
        )
    };
    let cargo =
        "-- Cargo.toml --\n[package]\nname = 'a'\n-- src/main.rs --\nmod a;\nmod b;\nfn main() { a::up0() }";
    let projects = [
        format!("-- a.ts --\n{}-- b.ts --\n{}", script(&ups, &downs, "b"), script(&downs, &ups, "a")),
        format!(
            "{cargo}\n-- src/a.rs --\n{}-- src/b.rs --\n{}",
            rust(&ups, &downs, "b"),
            rust(&downs, &ups, "a")
        ),
        format!(
            "-- a/Ca.java --\n{}-- b/Cb.java --\n{}",
            java(&ups, &downs, "a", "b"),
            java(&downs, &ups, "b", "a")
        ),
    ];
    for files in projects {
        assert!(found(&Project::new(&files)).concat().starts_with("coupling cycle"), "{files}");
    }
    let family = format!(
        "{cargo}\n-- src/a.rs --\npub mod b;\n{}-- src/a/b.rs --\n{}-- src/b.rs --",
        rust(&ups, &downs, "a::b"),
        rust(&downs, &ups, "a")
    );
    assert!(found(&Project::new(&family)).is_empty());
}

#[test]
fn files_that_keep_changing_together_are_coupled() {
    let run = |prepare: &dyn Fn(&mut Code, &Project)| {
        let mut code = Code::default();
        ["form", "store", "tests/test_form"]
            .into_iter()
            .for_each(|it| _ = code.add(it, &it.replace('/', "_"), &[]));
        let project = code.project();
        project.commit_ago(300, "Start");
        prepare(&mut code, &project);
        found(&project)
    };
    let months = || (1..=6).rev().map(|it| it * 20);
    assert_eq!(
        run(&|code, project| code.edit(project, months(), "Add", &["form", "store"])),
        ["coupling co_change form.py"]
    );
    assert!(
        run(&|code, project| code.edit(project, months(), "Add", &["form", "tests_test_form"])).is_empty()
    );
    assert!(run(&|code, project| code.edit(project, [5; 6], "One feature", &["form", "store"])).is_empty());
    let by_a_bot = |code: &mut Code, project: &Project| {
        for day in months() {
            code.edit(project, [day], "Bump", &["form", "store"]);
            project.git(&[
                "commit",
                "--quiet",
                "--amend",
                "--no-edit",
                "--no-verify",
                "--author",
                "x <1+tidy[bot]@example.com>",
            ]);
        }
    };
    assert!(run(&by_a_bot).is_empty());
    assert!(
        run(&|code, project| code.edit(project, months(), "Bump version to 1.2", &["form", "store"]))
            .is_empty()
    );
    let with_a_table = |code: &mut Code, project: &Project| {
        for day in months() {
            project.write("texts.py", format!("TEXTS = {{'day': '{day}'}}\n"));
            code.edit(project, [day], "Add", &["form"]);
        }
    };
    assert!(run(&with_a_table).is_empty());
    let en_masse = |code: &mut Code, project: &Project| {
        for day in months() {
            (0..60).for_each(|it| project.write(&format!("notes/{it}.txt"), day.to_string()));
            code.edit(project, [day], "Reformat", &["form", "store"]);
        }
    };
    assert!(run(&en_masse).is_empty());
}

#[test]
fn a_language_with_no_front_end_gets_what_history_shows() {
    let project = Project::new(
        r#"
-- Gemfile --
ruby "3.3.0"
gem 'rails', '~> 8'
gem "rspec-rails"
-- composer.json --
{ "require": { "php": ">=8.2", "doctrine/orm": "^3" } }
-- shop.csproj --
<Project><PropertyGroup><TargetFramework>net9.0</TargetFramework></PropertyGroup><PackageReference Include="Autofac" /></Project>
"#,
    );
    for day in [300, 90, 70, 50, 30, 10] {
        ["app/order.ex", "lib/bill.ex"].into_iter().for_each(|it| project.write(it, format!("puts {day}\n")));
        project.commit_ago(day, "Fix");
    }
    let result = prospect(&project, &[]);
    assert_eq!(point(&result, "co_change")["files"], json!(["app/order.ex", "lib/bill.ex"]));
    let stack = json!({
        "languages": [], "history_only": ["Elixir"], "runtimes": [".NET net9.0", "php >=8.2", "ruby 3.3.0"],
        "injection": ["Autofac"], "test": ["RSpec"], "web": ["Rails"], "orm": ["Active Record", "Doctrine"],
    });
    assert_eq!(result["context"], stack);
    assert_eq!(rows(&result["designs"], &["id"]), ["nothing"]);
    assert!(result["comparison"]["reason"].as_str().unwrap().contains("no mechanical redesign"));
}

#[test]
fn a_variable_that_others_assign_to_couples_them() {
    let writers = each(&numbered("job", 2), |it| {
        format!("-- {it}.py --\nimport state\ndef {it}():\n    state.current = 1\n")
    });
    assert_eq!(
        found(&Project::new(&format!("-- state.py --\ncurrent = 0\n{writers}"))),
        ["coupling shared_state state.py"]
    );
}

#[test]
fn modules_that_hide_nothing_are_shallow() {
    let names = numbered("load", 4);
    let layer = each(&names, |it| format!("def {it}(key):\n    return store.{it}(key)\n"));
    let store = each(&names, |it| format!("def {it}(key):\n    print(1, key)\n    return key\n"));
    let user = each(&names, |it| format!("service.{it}(1)\n"));
    let project = Project::new(&format!(
        "-- service.py --\nimport store\n{layer}-- store.py --\n{store}-- main.py --\nimport service\n{user}"
    ));
    assert_eq!(found(&project), ["shallow_modules forwarding service.py"]);
    assert_eq!(prospect(&project, &[])["designs"][0]["moves"][0]["kind"], "inline");

    let mut code = Code::default();
    let steps = numbered("step", 5);
    steps
        .iter()
        .enumerate()
        .for_each(|(at, it)| _ = code.add(it, it, steps.get(at + 1..at + 2).unwrap_or_default()));
    assert_eq!(found(&code.project()), ["shallow_modules fragments step0.py"]);
}

#[test]
fn what_outsiders_must_know_is_a_leak() {
    let mut code = Code::default();
    code.add("db", "connect", &[]).is_private = true;
    numbered("view", 3).iter().for_each(|it| _ = code.add(it, it, &["connect".into()]));
    assert_eq!(found(&code.project()), ["leaky_abstraction reaching_in db.py"]);

    let users = |from: &'static str, count| {
        each(&numbered(from.trim_start_matches("db/"), count), move |it| {
            format!("-- {it}.ts --\nimport {{ query }} from './{from}';\nquery();\n")
        })
    };
    let library =
        "-- db/index.ts --\nexport { query } from './pool';\n-- db/pool.ts --\nexport function query() {}\n";
    assert_eq!(
        found(&Project::new(&format!("{library}{}{}", users("db", 4), users("db/pool", 3)))),
        ["leaky_abstraction reaching_in db/index.ts"]
    );
    assert!(found(&Project::new(&format!("{library}{}", users("db", 4)))).is_empty());

    let go = |body: &'static str| {
        let callers = each(&numbered("job", 3), |it| {
            format!("-- {it}/a.go --\npackage {it}\nimport \"m/db\"\nfunc Run() {{\n{body}\n}}\n")
        });
        Project::new(&format!(
            "-- go.mod --\nmodule m\n-- db/db.go --\npackage db\nfunc Open(a ...int) {{}}\nfunc Lock() int {{ return 1 }}\nfunc Save() int {{ return 1 }}\n{callers}"
        ))
    };
    assert_eq!(
        found(&go("db.Open()\ndb.Lock()\ndb.Save()")),
        ["leaky_abstraction repeated_sequence db/db.go"]
    );
    assert!(found(&go("db.Open(\ndb.Lock(),\ndb.Save(),\n)")).is_empty());
}

#[test]
fn what_tests_keep_patching_is_a_barrier() {
    let mut code = Code::default();
    code.add("app/clock", "now", &[]);
    numbered("job", 3).iter().for_each(|it| _ = code.add(&format!("app/{it}"), it, &["now".into()]));
    let project = code.project();
    let tests = each(&numbered("test_it", 4), |it| {
        format!("def {it}(mocker):\n    mocker.patch(\n        \"app.clock.now\")\n")
    });
    ["tests/test_a.py", "tests/test_b.py"].into_iter().for_each(|it| project.write(it, &tests));
    assert_eq!(found(&project), ["testability_barrier patching app/clock.py"]);
    let designs = rows(&prospect(&project, &[])["designs"], &["constraints/0", "after/hard_wired_uses"]);
    assert_eq!(designs[..2], ["test-at-the-boundary 1", "inject-dependencies 0"]);
}

#[test]
fn one_concept_in_three_folders_is_scattered() {
    let mut code = Code::default();
    code.add("models/invoice", "total", &[]);
    code.add("api/invoices", "serve", &["total".into()]);
    code.add("jobs/invoice_mail", "send", &["total".into()]);
    let project = code.project();
    code.edit(&project, [90, 60, 30], "Fix a field", &["total", "serve", "send"]);
    let result = prospect(&project, &[]);
    assert_eq!(rows(&result["frictions"], &["type", "topic"]), ["scattered_domain invoice"]);
    assert_eq!(
        rows(&result["designs"], &["constraints/0", "after/modules_per_commit"])[0],
        "one-domain-module 1.0"
    );
}

#[test]
fn a_focus_favours_one_kind_and_hides_none() {
    let project = pair().overloaded().project();
    let order =
        |focus| rows(&project.json(&["prospect", "--yes", "--focus", focus])["frictions"], &["symptom"]);
    assert_eq!([order("complexity"), order("coupling")], [["overload", "cycle"], ["cycle", "overload"]]);
}

#[test]
fn twenty_top_level_modules_get_a_heat_map() {
    let map = |count| {
        let mut code = pair();
        numbered("area", count).iter().for_each(|it| _ = code.add(&format!("src/{it}/deep/a"), it, &[]));
        prospect(&code.project(), &[])["heat_map"].as_array().unwrap().len()
    };
    assert_eq!([map(19), map(20)], [0, 20]);
}

#[test]
fn imports_for_a_type_checker_make_no_cycle() {
    let project = pair().project();
    let text = project.read("price.py").replace("from cart", "if TYPE_CHECKING:\n    from cart");
    project.write("price.py", format!("from typing import TYPE_CHECKING\n{text}"));
    assert!(found(&project).is_empty());
}

#[test]
fn a_test_that_sets_the_data_of_an_object_patches_nothing() {
    let tests = each(&numbered("test_it", 5), |it| {
        format!("def {it}():\n    order = Order()\n    order.paid = True\n")
    });
    let files =
        each(&numbered("tests/test_", 2), |it| format!("-- {it}.py --\nfrom order import Order\n{tests}"));
    assert!(
        found(&Project::new(&format!("-- order.py --\nclass Order:\n    paid = False\n{files}"))).is_empty()
    );
}

#[test]
fn a_hotspot_names_its_functions_and_lends_its_commits_to_no_other_point() {
    let (mut code, project) =
        (Code::default().overloaded().cycle(["shop", "price"], 3, true), Project::new(""));
    code.edit(&project, [400], "Start", &[]);
    code.edit(&project, (2..14).rev(), "Fix", &["tax_total"]);
    project.replace("shop.py", "    tax_part0(edits)", "    if edits and edits > 1: tax_part0(edits)");
    project.commit_ago(1, "Add a case");
    let result = prospect(&project, &[]);
    assert_eq!(rows(&result["frictions"], &["symptom", "heat/commits"]), ["overload 13", "cycle 0"]);
    let fields = ["name", "commits", "bug_fixes", "earlier_complexity", "complexity"];
    assert_eq!(rows(&result["frictions"][0]["functions"], &fields), ["tax_total 13 12 1 3"]);
}

#[test]
fn a_migration_has_stalled_if_no_caller_has_moved_lately() {
    let mut code = Code::default();
    ["send", "legacy_send"].into_iter().for_each(|it| _ = code.add("mail", it, &[]));
    numbered("job", 6).iter().for_each(|it| _ = code.add(it, it, &["legacy_send".into()]));
    code.add("job0", "job0", &["send".into()]);
    let project = Project::new("");
    code.edit(&project, [200, 1], "Work", &["job5"]);
    assert_eq!(
        point(&prospect(&project, &[]), "stalled_migration")["title"],
        "The move from `legacy_send` to `send` stalled at 16%"
    );
    code.add("job1", "job1", &["send".into()]);
    code.edit(&project, [0], "Work", &[]);
    assert!(found(&project).is_empty());
}

//! The order of findings, and the words for it.

use crate::support::{Project, rows};

fn function(name: &str, lines: usize) -> String {
    let body = String::from_iter((2..lines).map(|it| format!("    {name}_{it} = x + {it}\n")));
    format!("def {name}(x):\n{body}    return x\n")
}

fn main_calling(calls: &str) -> String {
    format!(
        "from big import lib\nfrom small import util\nif __name__ == '__main__':\n    print(lib.a, util.b, {calls})\n"
    )
}

/// A long unused function in a longer file, and a short one that is most of its own.
fn project(calls: &str) -> Project {
    let project = Project::new("");
    project.write("big/lib.py", function("a", 900) + &function("large", 60));
    project.write("small/util.py", "b = 1\n".to_owned() + &function("little", 13));
    project.write("main.py", main_calling(calls));
    project.commit_ago(90, "Start");
    project
}

fn order(project: &Project, arguments: &[&str]) -> Vec<String> {
    let titles = rows(&project.json(arguments)["findings"], &["title"]);
    titles.iter().map(|it| it.split('`').nth(1).unwrap().to_owned()).collect()
}

fn edit_little(project: &Project, line: usize, subject: &str) {
    project.replace("small/util.py", &format!("little_{line} = x +"), &format!("little_{line} = x -"));
    project.commit_ago(80 - line as i64, subject);
}

#[test]
fn more_lines_come_first_unless_materiality_is_asked_for() {
    let project = project("0");
    assert_eq!(order(&project, &[]), ["large", "little"]);
    assert_eq!(order(&project, &["--sort", "materiality"]), ["little", "large"]);
    assert_eq!(project.json(&[])["method"]["order"], "payoff");
}

#[test]
fn only_the_edits_since_the_last_caller_went_raise_a_finding() {
    let project = project("util.little(1)");
    (2..6).for_each(|line| edit_little(&project, line, "Tune it"));
    project.write("main.py", main_calling("0"));
    project.commit_ago(74, "Stop calling it");
    assert_eq!(order(&project, &[]), ["large", "little"]);

    edit_little(&project, 7, "Follow the new style");
    edit_little(&project, 8, "Fix a sign");
    assert_eq!(order(&project, &[]), ["little", "large"]);
    project.run(&[]).exits(0).prints("13 lines, edited 2 times (1 bug fix) since its last caller went");
    assert_eq!(
        rows(&project.json(&[])["findings"][0]["upkeep"]["commits"], &["subject"]),
        ["Fix a sign", "Follow the new style"]
    );
}

#[test]
fn the_needless_exports_of_a_package_are_one_finding() {
    let project = Project::new(
        r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
import { total } from "./cart/total.js";
import { label } from "./text/label.js";
console.log(total([1]), label(2));
-- cart/total.js --
export const add = (sum, price) => sum + price;
export const total = (prices) => prices.reduce(add, 0);
-- text/label.js --
export const pad = (text) => ` ${text}`;
export const label = (price) => `${pad(price)}!`;
"#,
    );
    assert_eq!(rows(&project.json(&[])["findings"], &["title"]), ["2 needless exports"]);
}

#[test]
fn a_few_unused_lines_in_many_folders_are_one_finding() {
    let project = project("0");
    let add = |folder: &str| {
        project.write(
            &format!("{folder}/part.py"),
            "used = 1\n".to_owned() + &function(&format!("{folder}_idle"), 3),
        );
        project.append("main.py", &format!("    import {folder}.part\n    print({folder}.part.used)\n"));
    };
    ["one", "two"].into_iter().for_each(add);
    assert_eq!(order(&project, &[]), ["large", "little", "one_idle", "two_idle"]);
    add("three");
    assert_eq!(rows(&project.json(&[])["findings"], &["title"])[1..], ["4 unused functions"]);
}

#[test]
fn the_first_screen_leaves_out_trifles_unless_they_are_asked_for() {
    let project = project("0");
    project.run(&[]).exits(0).prints("the top 1 of 2, by payoff; the rest are small");
    project.run(&["--top", "5"]).exits(0).prints("`little`");
    project.run(&["--check"]).exits(1).prints("`little`");
    project.write("big/lib.py", "a = 1\n");
    project.run(&[]).exits(0).prints("`little`");
}

#[test]
fn small_unused_files_join_them() {
    let project = project("0");
    for folder in ["one", "two", "three"] {
        project.write(&format!("{folder}/idle.py"), function(folder, 3));
    }
    assert_eq!(
        rows(&project.json(&[])["findings"], &["title"])[1..],
        ["3 unused files and 1 unused function"]
    );
}

#[test]
fn the_unused_dependencies_of_a_workspace_are_one_finding_that_names_them() {
    let project = Project::new("-- Cargo.toml --\n[workspace]\nmembers = ['api', 'jobs']");
    for (name, needs) in [("api", "hex = '0.4'\nitoa = '1'"), ("jobs", "ryu = '1'")] {
        project.write(
            &format!("{name}/Cargo.toml"),
            format!("[package]\nname = '{name}'\n[dependencies]\n{needs}\n"),
        );
        project.write(&format!("{name}/src/main.rs"), "fn main() {}\n");
    }
    let screen = project.run(&[]).exits(0).prints("1. 3 unused dependencies");
    screen.prints("api/Cargo.toml hex and itoa").prints("jobs/Cargo.toml ryu");
}

#[test]
fn what_may_be_kept_on_purpose_ranks_low_and_says_why() {
    let long = function("spare", 40);
    let python = [
        (
            "tools/dates.py",
            "# From the calendar project: https://example.org/dates.py\n",
            "a copy from another project",
        ),
        ("migrations/0002_sizes.py", "", "a migration"),
    ];
    for (path, header, reason) in python {
        let project = project("0");
        project.write(path, format!("{header}{long}if __name__ == '__main__':\n    print(1)\n"));
        assert_eq!(order(&project, &[]), ["large", "little", "spare"]);
        project.run(&["--top", "3"]).exits(0).prints(&format!("{path} is {reason}"));
    }

    let project = Project::new("-- Cargo.toml --\n[package]\nname = 'shop'");
    project.write("src/main.rs", "mod wire;\nfn idle() {\n}\nfn main() { wire::frames::read() }\n");
    project.write("src/wire.rs", "#![allow(dead_code)]\npub mod frames;\n");
    project.write("src/wire/frames.rs", "pub fn read() {}\npub fn write() {\n\n\n\n\n}\n");
    assert_eq!(order(&project, &[]), ["idle", "write"]);
    project.run(&[]).exits(0).prints("src/wire.rs switches off the warnings");
}

#[test]
fn resources_are_measured_by_all_that_goes() {
    let project = Project::new(
        r#"
-- package.json --
{"private": true, "scripts": {"start": "node src/main.js"}}
-- src/main.js --
console.log(t("cart.title"), ["cart.title"]);
"#,
    );
    for locale in ["en", "de"] {
        project.write(
            &format!("src/locales/{locale}.json"),
            "{\n\"cart.title\": \"a\",\n\"cart.raffle\": \"b\"\n}\n",
        );
    }
    for colour in ["black", "white"] {
        project.write(&format!("src/logo/{colour}/crest.png"), colour);
    }
    project
        .run(&["--top", "5"])
        .prints("2 lines in 2 files")
        .prints("2 unused images in src/logo\n    2 files");
}

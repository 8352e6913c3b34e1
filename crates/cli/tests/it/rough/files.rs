//! Files that are deep, huge, strangely named or no files at all.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{WORKFLOWS, dead};
use crate::support::{APP, DEAD, Output, Project, condemned, gaps_in_files, rows};

/// A file's name and frame, and the ways to nest in it: what is repeated before the middle, and what after.
const NESTINGS: &[(&str, &str, &[[&str; 3]])] = &[
    (
        "a.ts",
        "let x = §;",
        &[["!", "a", ""], ["a?b:", "c", ""], ["", "a", "\n.b()"], ["a=>\n", "a", ""], ["new\n", "A", ""]],
    ),
    ("b.ts", "§", &[["if(a)b;\nelse ", "c;", ""], ["if(a){}\nelse ", "{}", ""], ["while(a)\n", "b;", ""]]),
    ("c.ts", "type X = §;", &[["A<B,", "C", ">"], ["keyof ", "A", ""]]),
    ("a.tsx", "let x = §;", &[["<a>,;", "", "</a>"]]),
    (
        "a.py",
        "x = (§)\n",
        &[["not\n", "a", ""], ["a+", "a", ""], ["", "a", ".b()"], ["lambda a,b:", "a", ""]],
    ),
    (
        "main.rs",
        "fn main() { let _ = §; }",
        &[["!", "a", ""], ["", "a", ".b()"], ["|a,b|", "a", ""], ["if a {} else ", "{}", ""]],
    ),
    ("a.go", "package main\nvar _ = §\n", &[["!", "a", ""], ["a+\n", "a", ""], ["", "a", ".b()"]]),
    (
        "A.java",
        "class A { Object x = §; }",
        &[["!", "a", ""], ["a?b:", "c", ""], ["", "a", "\n.b()"], ["(A)", "a", ""]],
    ),
    (
        "A.cs",
        "class A { object x = §; }",
        &[["!", "a", ""], ["", "a", "\n.b()"], ["", "a", "\n.b"], ["a=>", "a", ""]],
    ),
    (
        "a.kt",
        "val x = (§)\n",
        &[["!\n", "a", ""], ["", "a", "\n.b()"], ["a+\n", "a", ""], ["a{\n", "a", "}"]],
    ),
    ("a.rb", "x = (§)\n", &[["!", "a", ""], ["", "a", "\n.b"], ["a+\n", "a", ""], ["a{\n", "a", "}"]]),
    (
        "a.php",
        "<?php $x = §;",
        &[["!", "$a", ""], ["", "$a", "\n->b()"], ["$a.\n", "$a", ""], ["fn()=>", "$a", ""]],
    ),
];

/// A project with each way to nest at one depth.
fn nested(depth: usize) -> Project {
    let project = Project::new(APP);
    // With long lines alone, a file would be taken for minified.
    let lines = "\n".repeat(depth);
    let each =
        NESTINGS.iter().flat_map(|(name, frame, forms)| forms.iter().map(move |form| (name, frame, form)));
    for (at, (name, frame, [before, middle, after])) in each.enumerate() {
        project.write(
            &format!("p{at}/{name}"),
            frame.replace('§', &(before.repeat(depth) + middle + &after.repeat(depth))) + &lines,
        );
    }
    project
}

#[test]
fn nesting_past_a_limit_is_a_gap_in_each_language() {
    let project = Project::new(APP);
    let chains =
        ["(".repeat(110_000) + "a" + &")".repeat(110_000), "-".repeat(110_000).replace('-', "- ") + "a"];
    for (name, frame, _) in NESTINGS {
        for (at, chain) in chains.iter().enumerate() {
            // With long lines alone, a file would be taken for minified.
            project.write(&format!("p{at}/{name}"), frame.replace('§', chain) + &"\n".repeat(1000));
        }
    }
    project.write("pom.xml", "<a>".repeat(100_000) + &"</a>".repeat(100_000));
    let collection = project.json(&[]);
    let too_deep =
        rows(&collection["gaps"], &["reason"]).iter().filter(|it| it.contains("nested deeper")).count();
    assert_eq!((too_deep, condemned(&collection)), (NESTINGS.len() * chains.len() + 1, DEAD.into()));
}

#[test]
fn long_chains_within_the_limit_are_read() {
    assert_eq!(gaps_in_files(&nested(1500).json(&[])), 0);
}

#[test]
fn nesting_that_no_limit_sees_overflows_no_stack() {
    let project = Project::new(APP);
    project.write("vendor/a.ts", format!("let x = {}a{};", "f(')',\n".repeat(60_000), ")".repeat(60_000)));
    project.write("vendor/a.py", format!("x = ({}a)", "not\n".repeat(200_000)));
    assert_eq!(dead(&project, &[], &[]), DEAD);
}

#[test]
fn a_long_chain_of_calls_is_followed_to_its_end() {
    let project = Project::new("");
    let chain = |name: &str| {
        String::from_iter((0..20_000).map(|it| format!("def {name}{it}():\n    {name}{}()\n", it + 1)))
    };
    project.write("main.py", chain("live") + &chain("dead") + "if __name__ == '__main__':\n    live0()\n");
    let collection = project.json(&["--lens", "unused-code"]);
    let names = rows(&collection["claims"], &["status", "sites/0/symbol"]);
    assert_eq!((names.len(), names.iter().all(|it| it.starts_with("finding dead"))), (20_000, true));
}

/// It starts as text, and takes no room on the disk.
fn write_huge(project: &Project, path: &str) {
    project.write(path, "// Text.\n".repeat(200));
    File::options().write(true).open(project.path(path)).unwrap().set_len(1 << 32).unwrap();
}

#[test]
fn a_huge_file_is_a_gap_that_may_use_anything() {
    let project = Project::new(APP);
    write_huge(&project, "src/huge.js");
    let collection = project.json(&[]);
    assert!(
        rows(&collection["gaps"], &["file", "reason"])
            .contains(&"src/huge.js larger than the limit of 256 MiB".to_owned())
    );
    assert_eq!(condemned(&collection), [""; 0]);
}

#[test]
fn a_link_into_a_package_that_is_not_installed_uses_it() {
    let project = Project::new("-- main.js --\nconsole.log(1);");
    let scripts = r#""private": true, "scripts": {"start": "node main.js"}"#;
    project.write(
        "package.json",
        format!(r#"{{{scripts}, "dependencies": {{"left-pad": "1", "saver": "1"}}}}"#),
    );
    symlink("node_modules/saver/dist/saver.js", project.path("saver.js")).unwrap();
    assert_eq!(
        rows(&project.json(&[])["findings"], &["title"]),
        ["Unused dependency `left-pad` in package.json"]
    );
}

#[test]
fn link_loops_and_named_pipes_stop_no_workflow() {
    let project = Project::new(APP);
    project.write("src/was_a_file.js", "");
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    for (link, target) in [("src/up", ".."), ("src/a.js", "b.js"), ("src/b.js", "a.js"), ("lib/self", "self")]
    {
        symlink(target, project.path(link)).unwrap();
    }
    std::fs::remove_file(project.path("src/was_a_file.js")).unwrap();
    let pipes = ["src/pipe.js", "src/was_a_file.js", "src/package.json", "CODEOWNERS", "README.md"];
    Output::of(Command::new("mkfifo").args(pipes).current_dir(project.path(""))).exits(0);
    assert_eq!(dead(&project, &[], &[]), DEAD);
    WORKFLOWS.iter().for_each(|it| _ = project.json(it));
}

#[test]
fn a_named_pipe_in_place_of_settings_is_not_waited_for() {
    let project = Project::new(APP);
    let make = |name: &str| Output::of(Command::new("mkfifo").arg(project.path(name))).exits(0);
    make("src/.gitignore");
    assert_eq!(dead(&project, &[], &[]), DEAD);
    make("arrears.toml");
    project.run(&[]).exits(2).complains("arrears.toml");
}

#[test]
fn spaces_other_scripts_and_a_relaxed_tsconfig_change_nothing() {
    let project = Project::new(APP);
    project.write("tsconfig.json", "\u{feff}{ // Aliases\r\n \"compilerOptions\": { \"paths\": { \"~/*\": [\"./src/größe 日本/*\",], }, /* */ },\r\n}");
    project.write("src/größe 日本/a b.ts", "export const size = 1;\n");
    project.write("src/größe 日本/-é \"c\".ts", "export const idle = 1;\n");
    project.append("src/main.js", "import { size } from '~/a b';\nconsole.log(size);\n");
    project.commit("Open the shop");
    assert_eq!(dead(&project, &[], &[]), [DEAD[0], DEAD[1], "src/größe 日本/-é \"c\".ts"]);
}

#[test]
fn merge_markers_make_a_gap_whose_names_still_count() {
    let project = Project::new(APP);
    project.append(
        "src/main.js",
        "<<<<<<< ours\nimport { halve } from './coupon.js';\n=======\n>>>>>>> theirs\n",
    );
    let collection = project.json(&[]);
    assert_eq!((gaps_in_files(&collection), condemned(&collection)), (1, vec![DEAD[0]]));
}

#[test]
fn generated_vendored_and_minified_files_are_consumers_and_never_subjects() {
    let user = "import { halve } from '../src/coupon.js';\nhalve(2);\nexport function idle() {}\n";
    for (path, header) in [
        ("src/api.js", "// Code generated by a tool. DO NOT EDIT.\n"),
        ("vendor/a.js", ""),
        ("src/a.min.js", ""),
    ] {
        let project = Project::new(APP);
        project.write(path, format!("{header}{user}"));
        assert_eq!(dead(&project, &[], &[]), [DEAD[0]], "{path}");
    }
}

#[test]
fn each_huge_file_may_use_the_private_names_of_its_folder() {
    let project = Project::new(
        "-- go.mod --\nmodule shop\n-- main.go --\npackage main\nfunc main() {}\n-- a/own.go --\npackage a\nfunc one() {}\n-- b/own.go --\npackage b\nfunc other() {}\n",
    );
    ["a/huge.go", "b/huge.go"].iter().for_each(|it| write_huge(&project, it));
    assert_eq!(condemned(&project.json(&[])), [""; 0]);
}

#[test]
fn settings_that_nest_too_deep_end_no_run() {
    let project = Project::new(APP);
    project.write("setup.py", format!("total = 1{}", "+1".repeat(4_000_000)));
    project.write("main.tf", format!("sizes = {}", "[".repeat(900_000)));
    project.run(&["report"]).exits(0).prints("main.tf");
}

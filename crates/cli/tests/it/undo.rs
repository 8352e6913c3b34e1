//! The backup of an apply, `arrears patch --undo`, and applies that are cut short or overlap.

use std::fs;

use serde_json::json;

use crate::support::{APP, DEAD, Project, claim_named};

const APPLY: [&str; 3] = ["patch", "--all", "--apply"];
const UNDO: [&str; 2] = ["patch", "--undo"];

/// A patch edits `src/cart.js`, and deletes two files and a folder.
fn shop() -> Project {
    let project = Project::new(APP);
    project.append("src/cart.js", "export function tax() {}\nexport function tip() {}\n");
    project
}

#[test]
fn undo_takes_back_one_apply_after_another_with_no_git() {
    let project = shop();
    let first = project.files();
    assert_eq!(project.json(&APPLY)["backup"], ".arrears/backups/0001");
    project.write("src/more.js", "export const MORE = 1;\n");
    let second = project.files();
    project.run(&APPLY).exits(0).complains("`arrears patch --undo` takes it back");

    project.run(&UNDO).exits(0).prints("Restored 1 file");
    assert_eq!(project.files(), second);
    fs::remove_file(project.path("src/more.js")).unwrap();
    assert_eq!(project.json(&UNDO)["files"], json!([DEAD[0], "src/cart.js", DEAD[1]]));
    assert_eq!(project.files(), first);
    project.run(&UNDO).exits(2).complains("There is no patch to undo.");
}

#[test]
fn undo_refuses_whole_while_a_file_has_newer_work() {
    let project = shop();
    let before = project.files();
    project.run(&APPLY).exits(0);
    let cart = project.read("src/cart.js");
    project.append("src/cart.js", "// New.\n");
    project.write(DEAD[1], "// Also new.\n");
    let edited = project.files();

    project.run(&UNDO).exits(2).complains("src/cart.js and src/coupon.js changed after the patch");
    assert_eq!(project.files(), edited);
    project.write("src/cart.js", cart);
    fs::remove_file(project.path(DEAD[1])).unwrap();
    project.run(&UNDO).exits(0);
    assert_eq!(project.files(), before);
}

#[test]
fn backups_are_ignored_by_git_and_bounded() {
    let project = shop();
    project.commit("Start");
    for _ in 0..22 {
        project.git(&["restore", "."]);
        project.run(&APPLY).exits(0);
    }
    assert!(!project.git(&["status", "--porcelain"]).contains(".arrears"));
    let kept = ["0002", "0003", "0022"].map(|it| project.path(&format!(".arrears/backups/{it}")).exists());
    assert_eq!(kept, [false, true, true]);
}

#[test]
fn a_damaged_or_forged_backup_restores_nothing() {
    let project = shop();
    project.run(&APPLY).exits(0);
    let patched = project.files();
    project.append(".arrears/backups/0001/files/src/coupon.js.orig", "// Stray.\n");
    project.run(&UNDO).exits(2).complains("its copy is missing or damaged");
    project.replace(".arrears/backups/0001/backup.json", DEAD[1], ".git/config");
    project.run(&UNDO).exits(2).complains("names a file outside the working tree");
    assert_eq!(project.files(), patched);
}

#[test]
fn half_a_patch_is_reported_until_it_is_undone() {
    let project = shop();
    let before = project.files();
    project.run(&APPLY).exits(0);
    // As a kill before the last file leaves it.
    project.write(DEAD[1], &before[DEAD[1]]);
    project.write(".arrears/backups/0001/pending", "");

    project.run(&[]).exits(0).complains("is half applied");
    project.run(&APPLY).exits(2).complains("Run `arrears patch --undo`");
    project.run(&UNDO).exits(0);
    assert_eq!(project.files(), before);
}

#[test]
fn of_two_applies_at_once_each_that_succeeds_has_its_edit() {
    let project = shop();
    let collection = project.json(&[]);
    fs::remove_dir_all(project.path(".arrears")).unwrap();
    std::thread::scope(|scope| {
        for name in ["tax", "tip"] {
            let (project, id) = (&project, claim_named(&collection, name)["id"].as_str().unwrap());
            scope.spawn(move || project.run(&["patch", id, "--apply"]).exits(0));
        }
    });
    assert_eq!(project.read("src/cart.js"), Project::new(APP).read("src/cart.js"));
}

#[test]
fn the_repairs_of_a_report_can_be_undone() {
    let project =
        Project::new("-- docs/a.md --\n[Guide](guide.md)\n-- docs/guide.md --\n# Guide\n\nRead this.");
    project.commit("Start");
    project.git(&["mv", "docs/guide.md", "docs/manual.md"]);
    project.commit("Rename the guide");
    project.run(&["report", "--fix"]).exits(0);
    assert_eq!(project.read("docs/a.md"), "[Guide](manual.md)\n");
    project.run(&UNDO).exits(0);
    assert_eq!(project.read("docs/a.md"), "[Guide](guide.md)\n");
}

#[cfg(unix)]
#[test]
fn undo_restores_the_mode_of_a_deleted_file() {
    use std::os::unix::fs::PermissionsExt;

    let project = shop();
    fs::set_permissions(project.path(DEAD[0]), PermissionsExt::from_mode(0o700)).unwrap();
    project.run(&APPLY).exits(0);
    project.run(&UNDO).exits(0);
    assert_eq!(project.path(DEAD[0]).metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

/// The signal follows the first edit. What is asserted holds however late it arrives.
#[cfg(unix)]
#[test]
fn a_signal_leaves_all_or_nothing_and_a_kill_can_be_undone() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    for signal in ["INT", "KILL"] {
        let project = shop();
        for number in 0..500 {
            project.write(&format!("a/{number:03}.js"), "console.log(1);\nexport const IDLE = 1;\n");
            project.append("src/main.js", &format!("import '../a/{number:03}.js';\n"));
        }
        let before = project.files();
        let mut apply = project.command(&APPLY).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let script = format!("read go && kill -{signal} {}", apply.id());
        let mut sender = Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
        while project.read("a/000.js").contains("IDLE") && apply.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        // Once it has been waited for, its ID may be another's.
        let go = if apply.try_wait().unwrap().is_none() { "\n" } else { "" };
        sender.stdin.take().unwrap().write_all(go.as_bytes()).unwrap();
        sender.wait().unwrap();
        apply.wait().unwrap();

        let left = project.files();
        assert!(left.keys().all(|it| before.contains_key(it)), "{signal}");
        if left != before {
            assert!(signal == "KILL" || !left.contains_key(DEAD[1]), "the last file was not reached");
            project.run(&UNDO).exits(0);
            assert!(project.files() == before, "{signal}");
        }
    }
}

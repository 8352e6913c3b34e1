//! A repository cannot have arrears run a program, read beyond it, or steer a terminal.

use std::os::unix::fs::symlink;

use super::{WORKFLOWS, dead};
use crate::support::{APP, DEAD, Output, Project};

#[test]
fn no_workflow_runs_its_code_or_a_program_in_its_git_settings() {
    let project = Project::new(APP);
    let ran = project.cache.path().join("ran");
    let spy = format!("touch {}", ran.display());
    project.write("vite.config.js", format!("require('child_process').execSync('{spy}');\n"));
    project.write("setup.py", format!("import os\nos.system('{spy}')\n"));
    project.write("arrears.toml", format!("[prove]\ncommands = ['{spy}']\n"));
    project.write(".gitattributes", "* diff=spy filter=spy\n");
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write("src/tax.js", "export const TAX = 1;\n");
    project.commit("Add tax");
    project.append("src/cart.js", "// TODO: round\n");
    ["post-index-change", "reference-transaction", "post-checkout"]
        .iter()
        .for_each(|it| project.stand_in(it, &spy));
    project.git(&["config", "core.hooksPath", project.cache.path().join("bin").to_str().unwrap()]);
    project.git(&["config", "log.showSignature", "true"]);
    let keys = "core.fsmonitor core.pager diff.external diff.spy.textconv diff.spy.command filter.spy.clean filter.spy.smudge filter.spy.process gpg.program";
    keys.split(' ').for_each(|key| _ = project.git(&["config", key, &format!("{spy} #")]));

    let others: [&[&str]; 6] = [
        &["collect", "work", "--history"],
        &["--base=stable", "--tracked"],
        &["patch", "--all"],
        &["loop", "check"],
        &["graph", "sync"],
        &["plan", "audit"],
    ];
    for command in WORKFLOWS.iter().chain(&others) {
        let output = project.run(command);
        assert!(matches!(output.code, Some(0 | 1)) && !ran.exists(), "{command:?}: {output:?}");
    }
    // The settings do work, for a git that is not told otherwise.
    Output::of(std::process::Command::new("git").arg("status").current_dir(project.path("")));
    assert!(ran.exists());
}

#[test]
fn nothing_is_read_through_a_link_out_of_the_repository() {
    let (project, outside) = (
        Project::new(APP),
        Project::new(
            "-- a.js --\n// TODO: hunter2\nexport const hunter2 = 1;\n-- a.md --\n[hunter2](gone)\n",
        ),
    );
    for (link, target) in
        [("src/a.js", "a.js"), ("src/more", ""), ("README.md", "a.md"), ("CODEOWNERS", "a.md")]
    {
        symlink(outside.path(target), project.path(link)).unwrap();
    }
    project.commit("Open the shop");
    assert_eq!(dead(&project, &[], &[]), DEAD);
    assert!(WORKFLOWS[..4].iter().all(|it| !project.json(it).to_string().contains("hunter2")));
    project.run(&["collect", "src/more"]).exits(2).complains("outside the repository");
}

#[test]
fn a_ref_that_looks_like_an_option_is_a_ref() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    let before = project.files();
    for command in [
        &["collect", "--", "--output=x"][..],
        &["--base=--output=x"],
        &["sweep", "--base=--output=x"],
        &["loop", "check", "--base=--output=x"],
    ] {
        project.run(command).exits(2).complains("`--output=x`");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn no_escape_sequence_reaches_a_terminal() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write("src/total\x1b]0;x\x07.js", "// FIXME: \x1b]0;x\x07\nexport const total = 1;\n");
    project.commit("Fix \x1b]0;x\x07");
    for command in [WORKFLOWS[0], &["detect", "--format=text"], WORKFLOWS[3], WORKFLOWS[4]] {
        let printed =
            Output::of(project.command(command).env("CLICOLOR_FORCE", "1")).exits(0).prints(r"\u{1b}]0;x");
        assert!(!(printed.stdout + &printed.stderr).contains("\x1b]"), "{command:?}");
    }
}

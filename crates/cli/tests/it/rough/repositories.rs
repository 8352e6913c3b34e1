//! The usual states of a repository, and the usual settings of its user, all give the same result.

use super::{WORKFLOWS, dead};
use crate::support::{APP, DEAD, Output, Project, rows};

/// On a branch that added `src/coupon.js`, beside a default branch with an unusual name.
fn with_history() -> Project {
    let project = Project::new(APP);
    let coupon = project.read(DEAD[1]);
    std::fs::remove_file(project.path(DEAD[1])).unwrap();
    project.commit("Open the shop");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write(DEAD[1], coupon);
    project.commit("Add coupons, für später");
    project
}

pub(super) fn from(origin: &Project, arguments: &[&str]) -> Project {
    let copy = Project::new("");
    let address = format!("file://{}", origin.path("").display());
    copy.git(&[&["clone", "--quiet"], arguments, &[&address, "."]].concat());
    copy
}

#[test]
fn without_a_base_each_workflow_runs_or_says_what_it_lacks() {
    let unborn = Project::new(APP);
    unborn.git(&["init", "--quiet"]);
    for project in [Project::new(APP), unborn, from(&with_history(), &["--depth=1"])] {
        assert_eq!(dead(&project, &[], &[]), DEAD);
        WORKFLOWS[..4].iter().for_each(|it| _ = project.json(it));
        let sweep = project.run(WORKFLOWS[4]);
        assert!(
            sweep.code == Some(0) || sweep.code == Some(2) && sweep.stderr.starts_with("error: "),
            "{sweep:?}"
        );
    }
}

#[test]
fn detached_linked_or_from_a_subfolder_each_workflow_runs() {
    let (origin, linked, detached) = (with_history(), Project::new(""), with_history());
    origin.git(&["worktree", "add", "--quiet", "--force", linked.path("").to_str().unwrap(), "work"]);
    detached.git(&["switch", "--quiet", "--detach"]);
    detached.git(&["branch", "--quiet", "--delete", "--force", "work"]);
    for (project, start) in [(&linked, "."), (&detached, "."), (&origin, "lib")] {
        assert_eq!(dead(project, &["-C", start], &[]), DEAD);
        let [.., sweep] = WORKFLOWS.map(|it| project.json(&[&["-C", start], it].concat()));
        assert_eq!(rows(&sweep["candidates"], &["path"]), [DEAD[1]]);
    }
}

#[test]
fn a_submodule_is_a_consumer_and_no_subject() {
    let (project, inner) = (
        with_history(),
        Project::new(
            "-- use.js --\nimport { halve } from '../src/coupon.js';\nhalve(2);\n-- idle.js --\nexport const A = 1;\n",
        ),
    );
    inner.commit("Start");
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        inner.path("").to_str().unwrap(),
        "inner",
    ]);
    project.commit("Add a submodule");
    assert_eq!(dead(&project, &[], &[]), [DEAD[0]]);
    WORKFLOWS.iter().for_each(|it| _ = project.json(it));
}

#[test]
fn git_settings_the_locale_threads_and_the_cache_change_no_byte() {
    let project = with_history();
    let settings = project.cache.path().join("gitconfig");
    let text = "[color]\nui=always\n[core]\nquotepath=true\nabbrev=4\nexcludesFile=.skip\n[diff]\nrenames=copies\nnoprefix=true\nrelative=true\n\
        [log]\nshowSignature=true\nfollow=true\nshowRoot=false\ndecorate=full\n[i18n]\nlogOutputEncoding=latin1\n[format]\npretty=oneline\n\
        [grep]\nlineNumber=true\npatternType=perl\n";
    std::fs::write(&settings, text).unwrap();
    project.write(".skip", "lib\n");
    let odd = [
        ("GIT_CONFIG_GLOBAL", settings.to_str().unwrap()),
        ("LC_ALL", "tr_TR.ISO-8859-9"),
        ("LANGUAGE", "de"),
        ("TZ", "Asia/Tokyo"),
        ("RAYON_NUM_THREADS", "7"),
    ];
    let arguments = ["--history", "--format", "json"];
    let plain = project.run(&arguments).exits(0).prints("für später").stdout;
    assert_eq!(Output::of(project.command(&arguments).arg("--no-cache").envs(odd)).exits(0).stdout, plain);
    assert_eq!(Output::of(project.command(&arguments).env("RAYON_NUM_THREADS", "1")).exits(0).stdout, plain);
}

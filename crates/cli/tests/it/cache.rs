//! The cache, as a user meets it.

use std::fs;
use std::path::PathBuf;

use crate::support::{APP, DEAD, Output, Project, condemned};

fn packs(project: &Project) -> Vec<PathBuf> {
    let entries = fs::read_dir(project.cache.path().join("packs")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some()).collect()
}

#[test]
fn only_a_changed_file_adds_to_it() {
    let project = Project::new(APP);
    project.json(&["--no-cache"]);
    assert!(packs(&project).is_empty());

    let size_after_a_run = || {
        project.json(&[]);
        fs::metadata(&packs(&project)[0]).unwrap().len()
    };
    let first = size_after_a_run();
    assert_eq!(size_after_a_run(), first);
    project.write("lib/legacy.js", "export const OLD_RATE = 4;\n");
    assert!((first + 1..first * 3 / 2).contains(&size_after_a_run()));
}

#[test]
fn the_two_sides_of_a_comparison_share_their_entries() {
    let project = Project::new(APP);
    project.commit("Start");
    project.json(&[]);
    let before = fs::read(&packs(&project)[0]).unwrap();
    project.json(&["--base", "stable"]);
    assert_eq!(fs::read(&packs(&project)[0]).unwrap(), before);
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_a_warning() {
    let project = Project::new(APP);
    let mut command = project.command(&["--format", "json"]);
    let output = Output::of(command.env("ARREARS_CACHE_DIR", project.path("package.json")));
    assert_eq!(condemned(&output.exits(0).complains("cache could not be written").json()), DEAD);
}

#[test]
fn a_cache_inside_the_checkout_leaves_it_clean() {
    let project = Project::new(APP);
    project.commit("Start");
    Output::of(project.command(&[]).env("ARREARS_CACHE_DIR", project.path(".cache"))).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

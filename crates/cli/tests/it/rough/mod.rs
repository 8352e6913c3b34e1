//! Odd repositories, odd files, and a machine that lets a run down.

mod absent;
mod files;
mod mishaps;
mod repositories;
mod trust;

use serde_json::Value;

use crate::support::{Output, Project, condemned};

/// One command of each workflow, none of which asks anything.
const WORKFLOWS: [&[&str]; 5] = [
    &["collect"],
    &["report"],
    &["prospect", "--yes"],
    &["analyze", "total", "--yes", "--no-record"],
    &["sweep", "--unattended"],
];

/// The files that `collect` would have removed, with some variables set.
#[track_caller]
fn dead(project: &Project, arguments: &[&str], variables: &[(&str, &str)]) -> Vec<String> {
    let mut command = project.command(&[arguments, &["--format", "json"]].concat());
    let collection: Value = Output::of(command.envs(variables.iter().copied())).exits(0).json();
    condemned(&collection).into_iter().map(str::to_owned).collect()
}

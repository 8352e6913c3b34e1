//! Actions on a branch, what GitHub has retired, and images with no fixed tag.

use arrears_model::{FactKind, FileFact, Severity, SignalKind, paths};
use rustc_hash::FxHashSet;

use super::{Field, Sink, code, end_of_life};

/// Offline, a branch can be told from a tag only by its name.
const BRANCHES: &[&str] =
    &["HEAD", "beta", "dev", "develop", "latest", "main", "master", "next", "nightly", "stable", "trunk"];
/// Each with its first major version that still runs.
const RETIRED_ACTIONS: &[(&str, u32)] =
    &[("actions/cache", 3), ("actions/download-artifact", 4), ("actions/upload-artifact", 4)];
/// Each with the file that replaces it, and whether it is switched off.
const RETIRED_COMMANDS: &[(&str, &str, bool)] = &[
    ("add-path", "GITHUB_PATH", true),
    ("save-state", "GITHUB_STATE", false),
    ("set-env", "GITHUB_ENV", true),
    ("set-output", "GITHUB_OUTPUT", false),
];

pub(super) fn is_a_branch(reference: &str) -> bool {
    BRANCHES.contains(&reference) || reference.starts_with("release/") || reference.starts_with("refs/heads/")
}

pub fn sense(field: &Field, sink: &mut Sink) {
    // One edit mends every use of a thing in a file.
    let mut seen = FxHashSet::default();
    for place @ (path, file_fact) in field.file_facts() {
        let (text, shown) = (file_fact.text.as_str(), || code(&file_fact.text));
        let (kind, severity, detail, recommendation) = match &file_fact.what {
            FactKind::Action if let Some((name, reference)) = text.split_once('@') => {
                let major =
                    reference.strip_prefix('v').and_then(|it| it.split('.').next()?.parse::<u32>().ok());
                match RETIRED_ACTIONS
                    .iter()
                    .find(|(own, first)| *own == name && major.is_some_and(|it| it < *first))
                {
                    Some((_, first)) => (
                        SignalKind::RetiredAction,
                        Severity::Critical,
                        format!("GitHub no longer runs {}.", shown()),
                        format!("Move to v{first} or later."),
                    ),
                    None if is_a_branch(reference) => {
                        let detail =
                            format!("{} is a branch: whoever can push to it runs code here.", shown());
                        (
                            SignalKind::MovingAction,
                            Severity::Critical,
                            detail,
                            "Pin it to a commit.".to_owned(),
                        )
                    }
                    None => continue,
                }
            }
            FactKind::Runner if end_of_life::is_retired(text, field.today()) => (
                SignalKind::RetiredRunner,
                Severity::Critical,
                format!("GitHub has retired {}.", shown()),
                "Move to a current runner.".to_owned(),
            ),
            FactKind::RunnerCommand(name)
                if let Some(&(_, file, is_off)) = RETIRED_COMMANDS.iter().find(|it| it.0 == name) =>
            {
                let (severity, state) = if is_off {
                    (Severity::Critical, "switched off")
                } else {
                    (Severity::High, "deprecated")
                };
                (
                    SignalKind::RetiredCommand,
                    severity,
                    format!("GitHub has {state} `::{name}`."),
                    format!("Write to `${file}` instead."),
                )
            }
            FactKind::Image if floats(text) && !is_own(field, file_fact) => (
                SignalKind::LatestImage,
                // Nothing is released from a Compose file.
                if paths::file_name(path).contains("compose") { Severity::Watch } else { Severity::High },
                format!("{} is whatever was pushed last.", shown()),
                "Name a version or a digest.".to_owned(),
            ),
            _ => continue,
        };
        if seen.insert((path, detail.clone())) {
            sink.add(kind, place, detail, recommendation).severity = severity;
        }
    }
}

/// The project makes the image itself, or a workflow passes another in its place.
fn is_own(field: &Field, image: &FileFact) -> bool {
    fn name(image: &str) -> &str {
        paths::file_name(image).split([':', '@']).next().unwrap_or_default()
    }
    let is_published = image.text.contains('/')
        && field.facts.packages.iter().any(|it| name(&it.name).eq_ignore_ascii_case(name(&image.text)));
    is_published
        || field.file_facts().any(|(_, it)| match it.what {
            FactKind::BuiltImage => name(&it.text) == name(&image.text),
            FactKind::BuildArgument => it.text == image.context,
            _ => false,
        })
}

fn floats(image: &str) -> bool {
    let tag = image.rsplit('/').next().and_then(|name| name.split_once(':')).map(|(_, tag)| tag);
    // No official image has an underscore, so this one is built here.
    let is_local = image.contains('_') && !image.contains('/');
    !image.is_empty()
        && !is_local
        && !image.contains(['@', '$', '{'])
        && !image.contains("Dockerfile")
        && tag.is_none_or(|it| it == "latest")
}

//! Local `replace` directives, and versions from before modules.

use arrears_model::{FactKind, Severity, SignalKind, paths};

use super::{Field, Sink, code};

pub fn sense(field: &Field, sink: &mut Sink) {
    for place @ (path, file_fact) in field.file_facts() {
        match &file_fact.what {
            FactKind::LocalReplacement(folder) => {
                let target = paths::join(paths::parent(path), folder).filter(|_| !folder.starts_with('/'));
                let is_here = target.is_some_and(|it| {
                    paths::join(&it, "go.mod").is_some_and(|it| field.facts.file_at(&it).is_some())
                        || field.facts.opaque_paths.iter().any(|opaque| paths::is_within(&it, opaque))
                });
                let (severity, effect) = match is_here {
                    true => (Severity::Watch, "which `go install` and importers do not follow"),
                    false => (Severity::Critical, "which a fresh clone does not have"),
                };
                let detail = format!("A module is replaced by {}, {effect}.", code(folder));
                sink.add(
                    SignalKind::LocalReplace,
                    place,
                    detail,
                    "Require a released version, and use `go.work` for local work.",
                )
                .severity = severity;
            }
            FactKind::Requirement(it) if it.range.ends_with("+incompatible") => {
                let detail = format!("{} has no `go.mod` for its major version.", code(&file_fact.text));
                sink.add(
                    SignalKind::IncompatibleVersion,
                    place,
                    detail,
                    "Move to a release that is a module, if there is one.",
                )
                .key
                .clone_from(&it.name);
            }
            _ => {}
        }
    }
}

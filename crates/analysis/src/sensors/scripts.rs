//! Scripts in a manifest whose file is gone.

use arrears_model::{FactKind, Severity, SignalKind, paths};

use super::{Field, Sink, code};

/// What a build or an install fills.
const OUTPUTS: &[&str] = &["bin", "build", "dist", "lib", "node_modules", "out", "target", "vendor"];

pub fn sense(field: &Field, sink: &mut Sink) {
    let facts = field.facts;
    for place @ (manifest, file_fact) in field.file_facts() {
        let FactKind::Runs(written) = &file_fact.what else { continue };
        let Some(path) = paths::join(paths::parent(manifest), written) else { continue };
        let folder = paths::parent(&path);
        let neighbours = || facts.files.iter().filter(|it| paths::parent(&it.path) == folder);
        // A compiler may write it beside its source.
        let is_there = neighbours()
            .any(|it| paths::without_extension(&it.path) == paths::without_extension(&path))
            || facts.opaque_paths.iter().any(|it| paths::is_within(&path, it));
        let was_there =
            field.history.is_some_and(|it| it.changes.contains_key(&path) || it.renames.contains_key(&path));
        let is_among_sources = folder != paths::parent(manifest) && neighbours().next().is_some();
        let is_output =
            written.split('/').any(|it| OUTPUTS.contains(&it) || it.len() > 2 && it.starts_with('.'));
        if is_there || is_output || !(was_there || is_among_sources) {
            continue;
        }
        let detail =
            format!("The script {} runs {}, which is not there.", code(&file_fact.text), code(written));
        let recommendation = match field.history.and_then(|it| it.renames.get(&path)) {
            Some(now) if facts.file_at(now).is_some() => {
                format!("It was renamed: point the script at {}.", code(now))
            }
            _ => "Delete the script, or restore its file.".to_owned(),
        };
        let signal = sink.add(SignalKind::MissingScript, place, detail, recommendation);
        (signal.severity, signal.key) = (Severity::High, format!("{} {written}", file_fact.text));
    }
}

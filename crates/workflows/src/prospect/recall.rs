//! What the lessons and the knowledge graph already say of the files of a point.

use std::collections::BTreeSet;

use arrears_model::wording::list_some;
use arrears_model::{Friction, Material, Relation, paths};

use super::document;
use crate::{Context, Result, graph, lesson};

/// It adds to their evidence. What cannot be read is a warning.
pub fn recall(context: &Context<'_>, frictions: &mut [Friction]) {
    for source in [lessons, knowledge] {
        if let Err(error) = source(context, frictions) {
            (context.warn)(&error.cause);
        }
    }
}

fn lessons(context: &Context<'_>, frictions: &mut [Friction]) -> Result<()> {
    for lesson in lesson::list(context)?.lessons.iter().filter(|it| it.file.is_some()) {
        let text = format!("Lesson {}: {}", lesson.id.as_deref().unwrap_or_default(), lesson.rule);
        for friction in frictions.iter_mut().filter(|it| !it.evidence.contains(&text)) {
            let applies =
                lesson.paths.iter().any(|path| friction.files.iter().any(|it| paths::is_within(it, path)));
            friction.evidence.extend(applies.then(|| text.clone()));
        }
    }
    Ok(())
}

fn knowledge(context: &Context<'_>, frictions: &mut [Friction]) -> Result<()> {
    let Some(graph) = graph::stored(context)? else { return Ok(()) };
    for friction in frictions {
        let Some(file) = friction.files.first() else { continue };
        let links = graph.links.iter().filter(|it| {
            matches!(it.relation, Relation::Mentions | Relation::LinksTo)
                && it.target.split("::").next() == Some(file)
        });
        // The trajectory of the point speaks for its own ledger.
        let sources = links
            .filter(|it| it.source_file != super::trajectory::FILE)
            .filter_map(|it| graph.node(&it.source));
        let names = BTreeSet::from_iter(sources.map(|it| match it.file_type {
            Material::Document if document::is_one(&it.source_file) => format!("`{}`", it.source_file),
            _ => format!("`{}`", it.id),
        }));
        let text = format!(
            "The knowledge graph links `{file}` to {}.",
            list_some(names.iter().cloned().collect(), 3)
        );
        friction.evidence.extend((!names.is_empty()).then_some(text));
    }
    Ok(())
}

//! The comments in which a manifest says why it has a dependency.

use arrears_model::{DependencyId, EdgeKind};
use rustc_hash::FxHashMap;

use super::{Found, Linker, Origin};

/// The starts of the words that give a reason which no import shows.
const REASONS: &[&str] =
    &["implicit", "indirect", "need", "required", "requires", "transitive", "workaround"];

impl Linker<'_> {
    pub(super) fn link_stated_reasons(&self, found: &mut Found) {
        let mut by_manifest: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (dependency, id) in self.project.dependencies.iter().zip((0..).map(DependencyId::new)) {
            by_manifest.entry(dependency.manifest).or_default().push((dependency.line as usize, id));
        }
        for (manifest, dependencies) in by_manifest {
            let path = self.path(manifest);
            let Some(text) = (self.repository.read)(path) else { continue };
            let lines = Vec::from_iter(["", ""].into_iter().chain(text.lines()));
            for (line, id) in dependencies {
                let Some(&[above, own]) = lines.get(line..line + 2) else { continue };
                let above = comment(above).filter(|it| it.0.trim().is_empty());
                if comment(own).into_iter().chain(above).any(|it| gives_a_reason(it.1)) {
                    let note = format!("a comment at {path}:{line} says that it is needed");
                    found.add(
                        Origin::OUTSIDE.noting(note.as_str()),
                        EdgeKind::Optional,
                        self.facts.graph.dependency(id),
                    );
                }
            }
        }
    }
}

/// A line, split where its comment starts.
fn comment(line: &str) -> Option<(&str, &str)> {
    ["# ", "// ", "<!--"].iter().find_map(|it| line.split_once(it))
}

fn gives_a_reason(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    comment.split(|it: char| !it.is_alphabetic()).any(|word| REASONS.iter().any(|it| word.starts_with(it)))
}

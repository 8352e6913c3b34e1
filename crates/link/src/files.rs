//! The tables of files and symbols.

use arrears_ir::classify;
use arrears_ir::project::Project;
use arrears_model::{Facts, File, FileTraits, Graph, Symbol, SymbolId, paths};
use rayon::prelude::*;

use crate::Repository;

pub fn list(repository: &Repository, project: &Project) -> Facts {
    let Repository { classifier, overrides, nested_repositories, .. } = *repository;
    let (registry, sources) = (classifier.registry, project.sources);
    let mut facts = Facts {
        languages: registry.languages().map(|(_, it)| it.profile()).collect(),
        ecosystems: registry.ecosystems().map(|(_, it)| it.profile()).collect(),
        ..Facts::default()
    };
    facts.symbols.reserve(sources.iter().map(|source| source.ir.declarations.len()).sum());
    let is_test = |(_, path)| classifier.is_test(path) || overrides.tests.matches(path);
    let are_tests: Vec<_> = Vec::from_iter(project.tree.files()).into_par_iter().map(is_test).collect();
    for ((file, path), source) in project.tree.files().zip(sources) {
        let (ir, first) = (&source.ir, facts.symbols.len() as u32);
        facts.symbols.extend(ir.declarations.iter().map(|declaration| Symbol {
            name: declaration.name,
            kind: declaration.kind,
            file,
            container: declaration.container.map(|container| SymbolId(first + container.0)),
            visibility: declaration.visibility,
            traits: declaration.traits,
            extent: declaration.extent,
        }));

        let ecosystem = source
            .language
            .map(|it| registry.ecosystem_of(it))
            .or(source.manifest.as_ref().map(|manifest| manifest.ecosystem));
        let is_foreign = nested_repositories.iter().any(|folder| paths::is_within(path, folder));
        let is_own = source.consumer_only.is_none()
            && !(is_foreign || overrides.exclude.matches(path) || overrides.generated.matches(path));
        let is_subject = is_own && ecosystem.is_some() && ir.problem.is_none();
        let mut traits = ir.traits;
        traits.set(
            FileTraits::MAINTAINED,
            is_own && traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED),
        );
        traits.set(FileTraits::OWN, is_own);
        traits.set(FileTraits::TEST, are_tests[file.index()]);
        if !is_subject {
            traits |= FileTraits::CONSUMER_ONLY;
        }
        facts.files.push(File {
            path: path.to_owned(),
            language: source.language,
            other_language: classify::other_language_of(path),
            kept_whole_as: source.kept_whole_as,
            package: ecosystem.and_then(|ecosystem| project.package_at(ecosystem, path)),
            traits,
            lines: ir.lines,
            symbols: first..facts.symbols.len() as u32,
        });
    }
    facts.graph = Graph::new(facts.files.len(), facts.symbols.len(), project.dependencies.len());
    facts
}

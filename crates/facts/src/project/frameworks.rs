//! Which frameworks are in force in each package.

use arrears_ir::project::Project;
use arrears_model::{Name, paths};
use rustc_hash::FxHashSet;

use crate::languages::registry;

pub fn recognise(project: &mut Project) {
    // What each package itself depends on, imports, runs or is.
    let mut signs: Vec<FxHashSet<Name>> =
        project.packages.iter().map(|it| FxHashSet::from_iter([Name::from(&it.name)])).collect();
    project
        .dependencies
        .iter()
        .for_each(|dependency| _ = signs[dependency.package.index()].insert(dependency.key));
    let mut shallow_files = vec![Vec::new(); project.packages.len()];
    let ecosystems: std::collections::BTreeSet<_> = project.packages.iter().map(|it| it.ecosystem).collect();
    for ((_, path), source) in project.tree.files().zip(project.sources) {
        for &ecosystem in &ecosystems {
            let Some(package) = project.package_at(ecosystem, paths::parent(path)) else { continue };
            let inside = paths::relative_to(path, &project.package(package).root).unwrap_or(path);
            shallow_files[package.index()].extend((inside.matches('/').count() < 3).then_some(inside));
            if source.language.map(|it| registry().ecosystem_of(it)) == Some(ecosystem) {
                let imported = source.ir.imports.iter().filter(|import| !import.specifier.starts_with('.'));
                signs[package.index()].extend(imported.map(|import| import.specifier));
            }
        }
    }
    for (index, signs) in signs.iter().enumerate() {
        let (ecosystem, root) = (project.packages[index].ecosystem, project.packages[index].root.clone());
        let names =
            FxHashSet::from_iter(signs.iter().map(|it| registry().ecosystem(ecosystem).framework_name(it)));
        for framework in
            project.knowledge.frameworks.iter().filter(|framework| framework.ecosystem == ecosystem)
        {
            let is_in_force = framework.is_language
                || names.iter().any(|name| framework.data.packages.matches(name))
                || shallow_files[index].iter().any(|path| framework.is_marked_by(path));
            if !is_in_force {
                continue;
            }
            let below = project
                .packages
                .iter_mut()
                .filter(|it| it.ecosystem == ecosystem && paths::is_within(&it.root, &root));
            for package in
                below.filter(|it| !it.frameworks.iter().any(|known| std::ptr::eq(*known, framework)))
            {
                package.frameworks.push(framework);
            }
        }
    }
}

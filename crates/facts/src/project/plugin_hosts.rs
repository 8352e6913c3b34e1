//! The programs that load other people's plugins, which can use whatever is public in them.

use arrears_ir::project::Project;
use arrears_ir::{Classifier, Takes};
use arrears_model::{EcosystemId, FileId, PackageId, paths};

use crate::languages::registry;

const FOLDERS: &[&str] = &["addons", "extension", "extensions", "plugin", "plugins"];

fn is_for_plugins(folder: &str) -> bool {
    FOLDERS.iter().any(|it| paths::file_name(folder).eq_ignore_ascii_case(it))
}

pub fn find(project: &Project, classifier: &Classifier) -> Vec<PackageId> {
    let files = || project.tree.files().filter(|it| !project.sources[it.0.index()].is_ignored);
    let ecosystem = |file: FileId| Some(registry().ecosystem_of(project.sources[file.index()].language?));
    // Plugins are put into a folder that the repository leaves without code.
    let is_left_empty = |folder: &&str| {
        is_for_plugins(folder)
            && folder.matches('/').count() <= 1
            && !classifier.is_test(&format!("{folder}/"))
            && !classifier.is_vendored(&format!("{folder}/"))
            && project.tree.under(folder).all(|it| is_a_placeholder(it.1))
    };
    let empty = Vec::from_iter(files().map(|it| paths::parent(it.1)).filter(is_left_empty));
    let loading = files().filter_map(|(file, path)| {
        ecosystem(file).filter(|&it| imports_a_loader(project, it, file) && !classifier.is_test(path))
    });
    let mut loading = Vec::from_iter(loading);
    loading.dedup();
    // A loader has other uses too, so the code must speak of plugins. `Extensions` is most often for methods.
    let speaks_of_them =
        |folder: &str| is_for_plugins(folder) && !folder.to_lowercase().ends_with("extensions");
    loading.retain(|&it| {
        files().any(|(file, path)| ecosystem(file) == Some(it) && paths::ancestors(path).any(speaks_of_them))
    });
    // Where classes load themselves, code in such a folder can name any of them.
    let autoloads = |ecosystem| {
        registry()
            .languages()
            .any(|it| registry().ecosystem_of(it.0) == ecosystem && it.1.semantics().autoloads())
    };
    let hosts = project.all_packages().filter(|(_, it)| {
        loading.contains(&it.ecosystem)
            || autoloads(it.ecosystem) && empty.iter().any(|folder| paths::is_within(folder, &it.root))
    });
    hosts.map(|it| it.0).collect()
}

fn is_a_placeholder(path: &str) -> bool {
    !path.contains('/')
        && (path.starts_with('.') || matches!(paths::stem(path), "README" | "index"))
        && registry().language_of(path).is_none()
}

fn imports_a_loader(project: &Project, ecosystem: EcosystemId, file: FileId) -> bool {
    let is_one = |name: &str| project.knowledge.lists(ecosystem, |data| &data.plugin_loaders, name);
    project.ir(file).imports.iter().any(|it| match it.takes {
        Takes::Name(name) if name.ends_with("Loader") => is_one(&format!("{}.{name}", it.specifier)),
        _ => it.specifier.ends_with("Loader") && is_one(&it.specifier),
    })
}

//! What a submodule that is not checked out could use.

use std::collections::BTreeSet;

use arrears_model::{EdgeKind, Gap, PackageId, paths};

use crate::{Found, Linker, Origin};

/// A submodule with such a name holds pages, which use no code.
const DOCS: &[&str] = &["doc", "docs", "documentation", "wiki"];

/// One in a folder with such a name is served or read, and runs only if code imports from it.
const DATA: &[&str] = &["assets", "fonts", "icons", "images", "locales", "secrets", "static", "translations"];

/// The calls by which a build script takes in folders that it does not name.
const FOLDER_LISTERS: [&str; 5] = ["eachDir", "eachFile", "fileTree", "listFiles", "walk"];

impl Linker<'_> {
    pub(super) fn link_absent_submodules(&self, opened: &mut BTreeSet<PackageId>, found: &mut Found) {
        for folder in self.repository.absent_submodules {
            let reason = "is a submodule that is not checked out; `git submodule update --init` gets it";
            found.gaps.push(Gap { file: folder.clone(), line: None, reason: reason.to_owned() });
            let (inside, mut packages) = (format!("{folder}/"), self.packages_around(folder));
            packages
                .retain(|&it| !self.package_rules(self.project.package(it).ecosystem).submodules_stand_alone);
            packages.retain(|&it| self.may_build(it, folder));
            // A library of others knows nothing of the project, but may count on its dependencies.
            let targets = match () {
                _ if self.classifier.is_fixture(&inside) || DOCS.contains(&paths::file_name(folder)) => {
                    Vec::new()
                }
                _ if folder.split('/').any(|it| DATA.contains(&it)) && !self.leads_into(folder) => Vec::new(),
                _ if self.classifier.is_vendored(&inside) => packages
                    .iter()
                    .flat_map(|&it| self.installed_in(it))
                    .map(|it| self.facts.graph.dependency(it))
                    .collect(),
                _ => self.open(packages, opened),
            };
            found.add_all(Origin::OUTSIDE.noting(folder.as_str()), EdgeKind::Unread, targets);
        }
    }

    /// Whether a build could compile what stands in a folder. It may name the folder, list folders, or have it among
    /// its sources.
    fn may_build(&self, package: PackageId, folder: &str) -> bool {
        let ends = self.package_rules(self.project.package(package).ecosystem).build_scripts;
        let mut scripts = self.project.tree.files().filter(|it| ends.iter().any(|end| it.1.ends_with(end)));
        let takes_it = |text: String| folder.split('/').chain(FOLDER_LISTERS).any(|it| text.contains(it));
        ends.is_empty()
            || folder.split('/').any(|it| it == "src")
            || scripts.any(|it| (self.repository.read)(it.1).is_none_or(takes_it))
    }
}

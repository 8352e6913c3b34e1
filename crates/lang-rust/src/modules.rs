//! The module tree: which files each crate is made of.

use arrears_model::{FileId, Role, SymbolTraits, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use arrears_ir::OwnIds;
use arrears_ir::project::Project;

use super::manifest::CargoFields;

/// A way in which one file brings in another. It is stored as the specifier of an import.
#[derive(Clone, Copy)]
pub enum Link<'a> {
    /// `mod name;`
    Module(&'a str),
    /// `#[path = "…"] mod name;`
    Path(&'a str),
    Include(&'a str),
    /// A Markdown file whose examples are doctests.
    Documentation(&'a str),
}

impl<'a> Link<'a> {
    /// `inline` are the inline modules around it, each of which is a folder.
    pub fn specifier(self, inline: &[&str]) -> String {
        let below = |last| [inline, &[last]].concat().join("/");
        match self {
            Self::Module(name) => format!("mod {}", below(name)),
            Self::Path(path) if inline.is_empty() => format!("path {path}"),
            Self::Path(path) => format!("mod {}", below(path)),
            Self::Include(path) => format!("include {path}"),
            Self::Documentation(path) => format!("documentation {path}"),
        }
    }

    pub fn parse(specifier: &'a str) -> Option<Self> {
        let (verb, rest) = specifier.split_once(' ')?;
        match verb {
            "mod" => Some(Self::Module(rest)),
            "path" => Some(Self::Path(rest)),
            "include" => Some(Self::Include(rest)),
            _ => Some(Self::Documentation(rest)),
        }
    }
}

type Files = SmallVec<[FileId; 2]>;

/// Where a file stands. One that is shared between crates has several roots and parents.
#[derive(Default)]
pub struct ModulePosition {
    pub roots: Files,
    pub parents: Files,
    /// The files that `include!` it, and whose scope it shares.
    pub hosts: Files,
    /// Some crate other than a test compiles it, and not only under `cfg(test)`.
    pub is_product: bool,
    /// Its submodules stand beside it, as those of `lib.rs` and `mod.rs` do.
    owns_folder: bool,
}

pub struct ModuleTree<'a> {
    project: &'a Project<'a>,
    own: OwnIds,
    places: FxHashMap<FileId, ModulePosition>,
    documentation: FxHashSet<FileId>,
}

impl<'a> ModuleTree<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let sources = project.sources;
        let mut tree =
            Self { project, own, places: FxHashMap::default(), documentation: FxHashSet::default() };
        for (_, package) in project.packages_of(own.ecosystem) {
            CargoFields::of(package)
                .targets(project.tree, &package.root)
                .into_iter()
                .for_each(|(root, role)| tree.grow(root, role != Role::Test));
        }
        // With no manifest, or one that we cannot read, the usual names are all there is to go by.
        for ((file, path), source) in project.tree.files().zip(sources) {
            let has_manifest = || {
                project
                    .package_at(own.ecosystem, path)
                    .is_some_and(|it| project.package(it).manifest.is_some())
            };
            if source.language == Some(own.language)
                && matches!(paths::stem(path), "main" | "lib")
                && !has_manifest()
            {
                tree.grow(file, true);
            }
        }
        tree
    }

    fn grow(&mut self, root: FileId, is_product: bool) {
        let (sources, language) = (self.project.sources, self.own.language);
        self.places.entry(root).or_default().owns_folder = true;
        let mut pending = vec![(root, is_product)];
        while let Some((file, is_product)) = pending.pop() {
            let place = self.places.entry(file).or_default();
            let is_known = place.roots.contains(&root);
            if is_known && (place.is_product || !is_product) {
                continue;
            }
            place.roots.extend((!is_known).then_some(root));
            place.is_product |= is_product;
            let ir = &sources[file.index()].ir;
            for (link, owner) in
                ir.imports.iter().filter_map(|it| Some((Link::parse(&it.specifier)?, it.owner)))
            {
                let is_for_tests = owner
                    .is_some_and(|it| ir.declarations[it.0 as usize].traits.contains(SymbolTraits::TEST));
                for target in self.targets(file, link) {
                    self.attach(file, link, target);
                    pending.extend(
                        (!matches!(link, Link::Documentation(_)))
                            .then_some((target, is_product && !is_for_tests)),
                    );
                }
            }
            // A file that could not be parsed may declare any module below it.
            if sources[file.index()].ir.problem.is_some() {
                let below = self.project.tree.under(self.folder(file)).map(|(it, _)| it);
                for child in below.filter(|&it| it != file && sources[it.index()].language == Some(language))
                {
                    self.attach(file, Link::Module(""), child);
                    pending.push((child, is_product));
                }
            }
        }
    }

    fn attach(&mut self, file: FileId, link: Link, target: FileId) {
        if let Link::Documentation(_) = link {
            self.documentation.insert(target);
            return;
        }
        let place = self.places.entry(target).or_default();
        place.owns_folder |= !matches!(link, Link::Module(name) if !name.ends_with(".rs"));
        let list = if let Link::Include(_) = link { &mut place.hosts } else { &mut place.parents };
        list.extend((!list.contains(&file)).then_some(file));
    }

    /// The folder that holds a file's submodules.
    fn folder(&self, file: FileId) -> &'a str {
        let path = self.project.tree.path(file);
        let is_owner = paths::stem(path) == "mod" || self.place(file).is_some_and(|it| it.owns_folder);
        if is_owner { paths::parent(path) } else { paths::without_extension(path) }
    }

    pub fn targets(&self, file: FileId, link: Link) -> Files {
        let tree = self.project.tree;
        match link {
            Link::Module(path) if path.ends_with(".rs") => {
                tree.file_in(self.folder(file), path).into_iter().collect()
            }
            Link::Module(name) => {
                let inside = |folder| -> Files {
                    let candidates = [format!("{name}.rs"), format!("{name}/mod.rs")];
                    candidates
                        .iter()
                        .filter_map(|path| tree.file_in(folder, path))
                        .filter(|&it| it != file)
                        .collect()
                };
                // One file can be both the root of a crate and a module of another.
                let found = inside(self.folder(file));
                // The `path` of an inline module starts beside the file.
                let others = [
                    Some(paths::without_extension(tree.path(file))),
                    name.contains('/').then(|| tree.folder_of(file)),
                ];
                if found.is_empty() { others.into_iter().flatten().flat_map(inside).collect() } else { found }
            }
            Link::Path(path) | Link::Include(path) | Link::Documentation(path) => {
                tree.file_in(tree.folder_of(file), path).into_iter().collect()
            }
        }
    }

    /// Where the file of a link would stand.
    pub fn expected_paths(&self, file: FileId, link: Link) -> Vec<String> {
        let (folder, names) = match link {
            Link::Module(name) => (self.folder(file), vec![format!("{name}.rs"), format!("{name}/mod.rs")]),
            Link::Path(path) | Link::Include(path) => {
                (self.project.tree.folder_of(file), vec![path.to_owned()])
            }
            Link::Documentation(_) => return Vec::new(),
        };
        names.iter().filter_map(|it| paths::join(folder, it)).collect()
    }

    /// `None` for a file that no crate compiles.
    pub fn place(&self, file: FileId) -> Option<&ModulePosition> {
        self.places.get(&file)
    }

    pub fn is_documentation(&self, file: FileId) -> bool {
        self.documentation.contains(&file)
    }
}

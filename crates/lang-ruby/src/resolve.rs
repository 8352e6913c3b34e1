//! From constants and `require` paths to files.

use arrears_ir::knowledge::wildcard;
use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Resolution, Resolve};
use arrears_ir::{Computed, OwnIds, spelling};
use arrears_model::{EcosystemId, FileId, Name, paths};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::constants::REOPENED;

/// The module for all that comes with the language.
pub const PLATFORM: &str = "ruby";
pub const RAILS: &str = "rails";
/// The last word of a folder or a file in which the classes of gems are opened again.
const PATCH_WORDS: &[&str] = &[
    "ext",
    "extension",
    "extensions",
    "initializers",
    "monkeypatch",
    "monkeypatches",
    "override",
    "overrides",
    "patch",
    "patches",
];

pub struct Resolver<'a> {
    project: &'a Project<'a>,
    ecosystem: EcosystemId,
    /// By the last name of a constant, or the key of a class: its full name and its file.
    constants: FxHashMap<&'static str, Vec<(&'static str, FileId)>>,
    /// The full names of all constants, and of the modules around them.
    known: FxHashSet<&'static str>,
    by_stem: FxHashMap<&'a str, Vec<FileId>>,
    /// The gems, by their names and the first words of those, squashed.
    gems: FxHashSet<String>,
    /// The last words of their names. A fork such as `kt-paperclip` keeps the module of its original.
    originals: FxHashSet<String>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let (mut constants, mut known, mut by_stem) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        for (file, path) in project.files_in(own.language) {
            by_stem.entry(paths::stem(path)).or_default().push(file);
            for name in project.ir(file).exports.iter().map(|it| it.name.as_str()) {
                if let Some(full) = name.strip_prefix("::") {
                    constants.entry(last(full)).or_default().push((full, file));
                    known.extend(full.match_indices("::").map(|it| &full[..it.0]).chain([full]));
                } else if name.starts_with('~') {
                    constants.entry(name).or_default().push((name, file));
                }
            }
        }
        let packages = || project.packages_of(own.ecosystem).map(|it| it.1);
        let locked = packages().filter_map(|it| it.lockfile).flat_map(|it| it.1.packages.keys().copied());
        let declared = project
            .dependencies
            .iter()
            .filter(|it| project.package(it.package).ecosystem == own.ecosystem)
            .map(|it| it.key);
        let others = locked.chain(declared).filter(|gem| packages().all(|it| it.name != gem.as_str()));
        let others = Vec::from_iter(others);
        let originals =
            others.iter().filter_map(|it| Some(spelling::squashed(it.rsplit_once('-')?.1))).collect();
        let gems = others
            .iter()
            .flat_map(|it| {
                [spelling::squashed(it), spelling::squashed(it.split('-').next().unwrap_or_default())]
            })
            .collect();
        Self { project, ecosystem: own.ecosystem, constants, known, by_stem, gems, originals }
    }

    fn declaring(&self, name: &str, fits: impl Fn(&str) -> bool) -> Vec<FileId> {
        self.constants.get(last(name)).into_iter().flatten().filter(|it| fits(it.0)).map(|it| it.1).collect()
    }

    /// The library that a top-level constant is listed for.
    fn provider(&self, root: &str) -> Option<&'static str> {
        let table = &self.project.knowledge.packages(self.ecosystem).also_imports;
        [PLATFORM, RAILS]
            .into_iter()
            .find(|&it| table.get(it).is_some_and(|it| it.iter().any(|it| it == root)))
    }

    /// Whether a constant under a module of the language or of Rails is a gem's, as `Net::LDAP` is.
    fn is_a_guest(&self, path: &str) -> bool {
        let mut names = path.split("::");
        let Some((root, name)) = names.next().zip(names.next()) else { return false };
        match self.project.knowledge.packages(self.ecosystem).also_imports.get(root) {
            Some(own) => !own.iter().any(|it| it == name),
            None => self.gems.contains(&spelling::squashed(&format!("{root}{name}"))),
        }
    }

    /// Whether a class that a file opens may be a gem's, though no gem has the name of its module.
    fn may_be_a_patch(&self, from: FileId, path: &str) -> bool {
        let mut places = paths::without_extension(self.project.tree.path(from)).split('/');
        let root = path.split_once("::").map(|it| spelling::squashed(it.0));
        places.clone().filter_map(|it| it.rsplit('_').next()).any(|it| PATCH_WORDS.contains(&it))
            || root.is_some_and(|it| self.originals.contains(&it)) && !places.any(|it| it == "app")
    }

    fn constant(&self, from: FileId, scopes: &str, path: &str) -> Resolution {
        let root = path.split("::").next().unwrap_or(path);
        let is_foreign = self.provider(root).is_some()
            || self.gems.contains(&spelling::squashed(root))
            || scopes == REOPENED && self.may_be_a_patch(from, path);
        let around = scopes.split('|').filter(|it| !it.is_empty());
        let exact = around
            .map(|it| (format!("{it}::{root}"), format!("{it}::{path}")))
            .find(|it| self.known.contains(it.0.as_str()));
        let files = match &exact {
            _ if scopes == REOPENED => self.declaring(path, |it| it == path),
            Some((_, full)) if self.known.contains(full.as_str()) => self.declaring(path, |it| it == full),
            _ if scopes.is_empty() && self.known.contains(path) => self.declaring(path, |it| it == path),
            // It may be inherited, by the scope or by a class on the way.
            _ => Some(self.declaring(path, |it| {
                it.strip_suffix(path).is_some_and(|it| it.is_empty() || it.ends_with(':'))
            }))
            .filter(|it| !it.is_empty() || is_foreign || exact.is_none() && !self.known.contains(root))
            .unwrap_or_else(|| self.declaring(path, |_| true)),
        };
        let is_ours = exact.is_some()
            || scopes == "*"
            || !is_foreign && (!files.is_empty() || self.known.contains(root));
        let outer = path.rsplit_once("::").map(|it| it.0.replace("::", "."));
        let provider = self.provider(root).filter(|_| !self.is_a_guest(path));
        let library = if scopes == REOPENED { "reopened" } else { provider.unwrap_or("gem") };
        Resolution {
            modules: files.into_iter().map(Module::File).collect(),
            outside: (!is_ours)
                .then(|| Name::from(&outer.map_or(library.to_owned(), |it| format!("{library}.{it}")))),
            package: (!is_ours && library != PLATFORM)
                .then(|| Name::from(if library == RAILS { RAILS } else { root })),
            missing: false,
        }
    }

    fn required(&self, from: FileId, path: &str) -> Resolution {
        let (tree, stem) =
            (self.project.tree, path.strip_suffix(".rb").or(path.strip_suffix(".rake")).unwrap_or(path));
        let beside = paths::join(tree.folder_of(from), stem).filter(|_| path.starts_with('.'));
        let tail = format!("/{}", stem.trim_start_matches(['.', '/']));
        let namesakes = self.by_stem.get(paths::file_name(stem)).into_iter().flatten().copied();
        let near = Vec::from_iter(
            namesakes
                .clone()
                .filter(|&it| Some(paths::without_extension(tree.path(it))) == beside.as_deref()),
        );
        // Any folder may be on the load path.
        let anywhere = namesakes.filter(|&it| {
            near.is_empty()
                && it != from
                && format!("/{}", paths::without_extension(tree.path(it))).ends_with(&tail)
        });
        Resolution {
            modules: near.iter().copied().chain(anywhere).map(Module::File).collect(),
            package: beside.is_none().then(|| stem.split('/').next().unwrap_or(stem).into()),
            ..Resolution::default()
        }
    }
}

fn last(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl Resolve for Resolver<'_> {
    fn declared_name<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix("gem.").unwrap_or(name)
    }

    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        match specifier.rsplit_once('|') {
            Some((scopes, path)) => self.constant(from, scopes, path),
            None if specifier.starts_with('~') => Resolution {
                modules: self.declaring(specifier, |_| true).into_iter().map(Module::File).collect(),
                ..Resolution::default()
            },
            None => self.required(from, specifier),
        }
    }

    fn expected_paths(&self, _: FileId, _: &str, _: Option<Name>) -> Vec<String> {
        Vec::new()
    }

    fn matching(&self, _: FileId, specifier: Computed) -> Vec<FileId> {
        let mut files = match specifier {
            Computed::Between(ends) => {
                let squashed = |it: &str| it.to_lowercase().replace('/', "::").replace('_', "");
                let pattern = format!("*{}", squashed(&ends.pattern()));
                let all = self.constants.values().flatten().filter(|it| !it.0.starts_with('~'));
                Vec::from_iter(all.filter(|it| wildcard(&pattern, &squashed(it.0))).map(|it| it.1))
            }
            Computed::Glob(pattern) => {
                let parts = pattern
                    .split(['/', '*', '{', '}'])
                    .map(|it| it.trim_end_matches(".rb").trim_matches('.'));
                let pattern = format!(
                    "*{}*",
                    Vec::from_iter(parts.filter(|it| !it.is_empty() && !it.contains(','))).join("*")
                );
                self.by_stem
                    .values()
                    .flatten()
                    .copied()
                    .filter(|&it| wildcard(&pattern, self.project.tree.path(it)))
                    .collect()
            }
            Computed::Generated => Vec::new(),
        };
        files.sort_unstable();
        files.dedup();
        files
    }

    /// A search for words loses the mark at the end of a method's name.
    fn original_names(&self, name: &str, _: bool) -> Vec<String> {
        ['?', '!', '='].iter().map(|it| format!("{name}{it}")).collect()
    }
}

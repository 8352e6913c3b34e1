//! From import specifiers to files, with no `node_modules`.
//!
//! A bundler's resolver picks one file for one platform and one set of conditions. Liveness needs
//! every file that any build could pick, and the source behind output that was never built.

use std::borrow::Cow;

use arrears_model::{FileId, Name, PackageId, paths};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::manifest::NpmFields;
use super::tsconfig::{TsConfig, substitute};
use crate::sprockets;
use arrears_ir::Computed;
use arrears_ir::OwnIds;
use arrears_ir::knowledge::glob;
use arrears_ir::project::Project;
use arrears_ir::resolver::{Module, Resolution, Resolve};
use arrears_ir::spelling::split_package;

pub const EXTENSIONS: &[&str] =
    &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue", "svelte", "astro"];
/// `button.ios.tsx` answers to `./button`.
const PLATFORMS: &[&str] =
    &["ios", "android", "native", "web", "macos", "windows", "browser", "node", "electron", "d"];
const ASSETS: &[&str] = &["json", "css", "scss", "less", "svg", "png", "wasm", "node", "txt", "md", "html"];
const SOURCE_FOLDERS: &[&str] = &["src", "", "source", "lib"];

type Files = SmallVec<[FileId; 2]>;

pub struct Resolver<'a> {
    project: &'a Project<'a>,
    own: OwnIds,
    /// Source files by their path without extension or platform.
    by_module: FxHashMap<&'a str, Files>,
    /// Those module paths by their last name, an `index` going by its folder.
    by_last_name: FxHashMap<&'a str, Vec<&'a str>>,
    by_package_name: FxHashMap<&'a str, Vec<PackageId>>,
    /// Every configuration in a folder applies below it: which `include` wins is the compiler's affair.
    configs: FxHashMap<&'a str, Vec<TsConfig>>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, own: OwnIds) -> Self {
        let config_of =
            |file: FileId| project.sources[file.index()].config.as_ref()?.downcast_ref::<TsConfig>();
        let configs = &FxHashMap::from_iter(
            project.tree.files().filter_map(|(file, _)| Some((file, config_of(file)?.clone()))),
        );
        let mut resolver = Self {
            project,
            own,
            by_module: FxHashMap::default(),
            by_last_name: FxHashMap::default(),
            by_package_name: FxHashMap::default(),
            configs: FxHashMap::default(),
        };
        for (file, path) in project.tree.files().filter(|(_, path)| is_source(path)) {
            let module = paths::without_extension(path);
            let plain =
                PLATFORMS.contains(&paths::extension(module)).then(|| paths::without_extension(module));
            for module in std::iter::once(module).chain(plain) {
                resolver.by_module.entry(module).or_default().push(file);
                let named = module.strip_suffix("/index").unwrap_or(module);
                resolver.by_last_name.entry(paths::file_name(named)).or_default().push(named);
            }
        }
        for (id, package) in project.packages_of(own.ecosystem) {
            resolver.by_package_name.entry(&package.name).or_default().push(id);
        }
        for alias in &project.dependencies {
            let packages = alias.alias_of.and_then(|it| resolver.by_package_name.get(it.as_str()).cloned());
            packages
                .into_iter()
                .for_each(|it| resolver.by_package_name.entry(alias.name.as_str()).or_default().extend(it));
        }
        for (file, path) in project.tree.files() {
            let Some(config) = configs.get(&file) else { continue };
            let in_workspace = |specifier: &str| {
                let (name, rest) = split_package(specifier);
                paths::join(&project.package(*resolver.by_package_name.get(name)?.first()?).root, rest)
            };
            let merged = config.merged(configs, project.tree, &in_workspace);
            resolver.configs.entry(paths::parent(path)).or_default().push(merged);
        }
        resolver
    }

    fn configs_over(&self, folder: &str) -> impl Iterator<Item = &TsConfig> {
        paths::ancestors(folder).filter_map(|folder| self.configs.get(folder)).flatten()
    }

    /// The files that a path means once extensions and `index` files are tried.
    fn probe(&self, path: &str) -> Files {
        let mut files = Files::from_iter(self.project.tree.file(path));
        files.extend(self.by_module.get(path).into_iter().flatten().copied());
        // TypeScript imports `./a.ts` as `./a.js`, and a `.d.ts` stands beside the code it describes.
        if matches!(paths::extension(path), "js" | "jsx" | "mjs" | "cjs" | "ts" | "mts" | "cts") {
            let module = paths::without_extension(path);
            files.extend(
                self.by_module
                    .get(module.strip_suffix(".d").unwrap_or(module))
                    .into_iter()
                    .flatten()
                    .copied(),
            );
        }
        if files.is_empty() && self.project.tree.folder(path).is_some() {
            files.extend(
                paths::join(path, "index")
                    .and_then(|index| self.by_module.get(index.as_str()))
                    .into_iter()
                    .flatten()
                    .copied(),
            );
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    /// The files at a path, or else the source that a build turns into it.
    fn sources_of(&self, path: &str) -> Files {
        let mut files = self.probe(path);
        let is_output = files.iter().all(|&file| {
            self.project.sources[file.index()].is_ignored
                || self.project.tree.path(file).split('/').any(|part| part == "dist")
        });
        if is_output {
            files.extend(
                self.unbuilt(path)
                    .map(|path| self.probe(&path))
                    .find(|files| !files.is_empty())
                    .unwrap_or_default(),
            );
        }
        let package = self.project.package_at(self.own.ecosystem, path).filter(|_| files.is_empty());
        if let Some(package) = package.filter(|&package| self.project.package(package).root == path) {
            files = self.imported_files(package, "");
        }
        files
    }

    /// Where the source of an output path may be, likeliest first.
    fn unbuilt<'s>(&'s self, path: &'s str) -> impl Iterator<Item = String> + 's {
        let root =
            self.project.package_at(self.own.ecosystem, path).map_or("", |it| &self.project.package(it).root);
        let configured = self.configs_over(paths::parent(path)).flat_map(move |config| {
            let inside = config.out_dirs.iter().filter_map(move |out| paths::relative_to(path, out));
            inside.filter_map(|rest| paths::join(config.root_dir.as_deref()?, rest))
        });
        // Without a setting, drop the leading folders one by one: `dist/esm/a.js` may be `src/a.ts`.
        let inside = paths::relative_to(path, root).filter(|inside| {
            let top = inside.split('/').next().unwrap_or_default();
            matches!(top, "dist" | "build" | "lib" | "out")
                || paths::join(root, top).is_some_and(|it| self.project.tree.folder(&it).is_none())
        });
        let tails = inside
            .into_iter()
            .flat_map(|inside| inside.match_indices('/').map(move |(at, _)| &inside[at + 1..]));
        configured.chain(tails.flat_map(move |tail| {
            SOURCE_FOLDERS.iter().filter_map(move |it| paths::join(root, &format!("{it}/{tail}")))
        }))
    }

    /// The source files behind a target in a manifest, which may hold a `*`.
    fn target_files(&self, package: PackageId, target: &str) -> Vec<FileId> {
        let Some(path) = paths::join(&self.project.package(package).root, target) else { return Vec::new() };
        if !path.contains('*') {
            return self.sources_of(&path).into_vec();
        }
        let matching = |pattern: &str| {
            let (before, after) = pattern.split_once('*').unwrap_or((pattern, ""));
            let after = if is_source(pattern) {
                paths::without_extension(after.trim_end_matches(".d.ts"))
            } else {
                after
            };
            let after = if is_source(&format!("a{after}")) { "" } else { after };
            let is_match = |path: &str| is_source(path) && paths::without_extension(path).ends_with(after);
            self.project
                .tree
                .starting_with(before)
                .filter(|(_, path)| is_match(path))
                .map(|(file, _)| file)
                .collect::<Vec<_>>()
        };
        let mut candidates = std::iter::once(path.clone()).chain(self.unbuilt(&path));
        candidates
            .find_map(|pattern| Some(matching(&pattern)).filter(|files| !files.is_empty()))
            .unwrap_or_default()
    }

    /// What importing a workspace package, or a path inside it, may load.
    fn imported_files(&self, id: PackageId, subpath: &str) -> Files {
        let package = self.project.package(id);
        let wanted = if subpath.is_empty() { ".".to_owned() } else { format!("./{subpath}") };
        let targets = NpmFields::of(package)
            .exports
            .iter()
            .filter_map(|(pattern, target)| substitute(pattern, target, &wanted));
        let paths = targets
            .filter_map(|target| paths::join(&package.root, &target))
            .filter(|path| *path != package.root);
        let mut files: Files = paths.flat_map(|path| self.sources_of(&path)).collect();
        if files.is_empty() {
            let inside = if subpath.is_empty() { "index" } else { subpath };
            let guesses = SOURCE_FOLDERS
                .iter()
                .filter_map(|folder| paths::join(&package.root, &format!("{folder}/{inside}")));
            files = guesses
                .filter(|path| *path != package.root)
                .flat_map(|path| self.sources_of(&path))
                .collect();
        }
        files
    }

    /// The paths that a bare specifier stands for, by any alias in force at `from`.
    fn aliased(&self, from: FileId, specifier: &str) -> Vec<String> {
        let folder = self.project.tree.folder_of(from);
        let mut found: Vec<String> = Vec::new();
        for config in self.configs_over(folder) {
            found.extend(config.expand(specifier));
            found.extend(config.base_url.as_deref().and_then(|base| paths::join(base, specifier)));
        }
        for package in self.project.enclosing(self.own.ecosystem, from).map(|it| self.project.package(it)) {
            let own = NpmFields::of(package)
                .imports
                .iter()
                .filter_map(|(pattern, target)| substitute(pattern, target, specifier));
            found.extend(
                own.filter(|target| target.starts_with('.'))
                    .filter_map(|target| paths::join(&package.root, &target)),
            );
            for (alias, folders) in package.frameworks.iter().flat_map(|framework| &framework.data.aliases) {
                let Some(rest) = specifier
                    .strip_prefix(alias.trim_end_matches('/'))
                    .filter(|it| it.is_empty() || it.starts_with('/'))
                else {
                    continue;
                };
                found.extend(
                    folders
                        .iter()
                        .filter_map(|folder| paths::join(&package.root, &format!("{folder}{rest}"))),
                );
            }
        }
        if specifier.starts_with('/') {
            found.extend(paths::ancestors(folder).filter_map(|root| paths::join(root, specifier)));
        }
        found
    }

    /// For an alias that only a bundler's own code defines: every module whose path ends the same way.
    fn guess(&self, from: FileId, specifier: &str) -> Files {
        let bare = specifier.trim_start_matches(['@', '~', '#', '$', '/']);
        let bare = if is_source(bare) { paths::without_extension(bare) } else { bare };
        let bare = bare.strip_suffix("/index").unwrap_or(bare);
        let root = self
            .project
            .enclosing(self.own.ecosystem, from)
            .next()
            .map_or("", |it| &self.project.package(it).root);
        let same_name = self.by_last_name.get(paths::file_name(bare)).map_or(&[][..], Vec::as_slice);
        let tails = [Some(bare), bare.split_once('/').map(|(_, rest)| rest)];
        let mut attempts =
            [root, ""].into_iter().flat_map(|root| tails.into_iter().flatten().map(move |tail| (root, tail)));
        let found = attempts.find_map(|(root, tail)| {
            let ends_so = |module: &&&str| {
                module.strip_suffix(tail).is_some_and(|it| it.is_empty() || it.ends_with('/'))
            };
            let modules = same_name.iter().filter(ends_so).filter(|module| paths::is_within(module, root));
            Some(
                modules.flat_map(|module| self.probe(module)).filter(|&file| file != from).collect::<Files>(),
            )
            .filter(|it| !it.is_empty())
        });
        found.unwrap_or_default()
    }

    fn relative(&self, from: FileId, specifier: &str) -> Resolution {
        let folder = self.project.tree.folder_of(from);
        let Some(path) = paths::join(folder, specifier) else { return Resolution::default() };
        let mut files = self.sources_of(&path);
        // `rootDirs` lays several folders over each other.
        for overlay in self.configs_over(folder).map(|config| &config.root_dirs) {
            let inside = overlay.iter().filter_map(|root| paths::relative_to(&path, root));
            let twins =
                inside.flat_map(|inside| overlay.iter().filter_map(move |root| paths::join(root, inside)));
            files.extend(twins.flat_map(|twin| self.probe(&twin)));
        }
        let is_code = is_source(&path)
            || !(1..=5).contains(&paths::extension(&path).len())
            || paths::extension(&path) == "gen";
        let is_built = path.split('/').any(|part| matches!(part, "node_modules" | "dist" | "build"));
        let missing =
            files.is_empty() && is_code && !is_built && !self.is_data(&path) && !self.is_virtual(specifier);
        Resolution {
            missing,
            modules: files.into_iter().map(Module::File).collect(),
            ..Resolution::default()
        }
    }

    fn is_data(&self, module: &str) -> bool {
        self.project.tree.file(&format!("{module}.json")).is_some()
    }

    fn is_virtual(&self, specifier: &str) -> bool {
        self.project.knowledge.lists(self.own.ecosystem, |data| &data.virtual_modules, specifier)
    }

    /// The paths that the fixed start of a glob or a computed specifier may stand for.
    fn starts(&self, from: FileId, prefix: &str) -> Vec<String> {
        let (folder, name) = prefix.rsplit_once('/').unwrap_or((".", prefix));
        let mut folders = match folder.starts_with('.') {
            true => Vec::from_iter(paths::join(self.project.tree.folder_of(from), folder)),
            false => self.aliased(from, &format!("{folder}/")),
        };
        if !folder.starts_with('.') && folders.iter().all(|folder| self.project.tree.folder(folder).is_none())
        {
            let inside = folder.trim_start_matches(['@', '~', '#', '$', '/']);
            let roots = paths::ancestors(self.project.tree.folder_of(from));
            folders =
                roots.filter(|_| !inside.is_empty()).filter_map(|root| paths::join(root, inside)).collect();
        }
        folders
            .into_iter()
            .map(|folder| if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") })
            .collect()
    }
}

/// Parcel says how to load a module before its name, and Deno where it is from, perhaps with a version.
fn without_scheme(specifier: &str) -> Cow<'_, str> {
    match specifier.split_once(':') {
        Some(("bundle-text" | "data-url" | "jsx" | "raw" | "url" | "worklet", rest)) => rest.into(),
        Some(("npm", rest)) => {
            let (package, subpath) = split_package(rest);
            let name = package.rsplit_once('@').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or(package);
            if subpath.is_empty() { name.into() } else { format!("{name}/{subpath}").into() }
        }
        _ => specifier.into(),
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        // Bundlers allow `loader!./file?query`.
        let specifier =
            specifier.rsplit('!').next().unwrap_or_default().split('?').next().unwrap_or_default();
        let specifier = &*without_scheme(specifier);
        let specifier = specifier.rsplit("node_modules/").next().unwrap_or(specifier);
        if specifier == "."
            || specifier == ".."
            || specifier.starts_with("./")
            || specifier.starts_with("../")
        {
            return self.relative(from, specifier);
        }
        if let Some(name) = specifier.strip_prefix(sprockets::SCHEME) {
            let modules = sprockets::assets_named(self.project.tree, name).into_iter().map(Module::File);
            // It may also be in an installed package.
            return Resolution {
                modules: modules.collect(),
                package: Some(split_package(name).0.into()),
                ..Resolution::default()
            };
        }
        if let Some(builtin) = specifier.strip_prefix("node:") {
            return Resolution { outside: Some(builtin.into()), ..Resolution::default() };
        }
        let mut files: Files =
            self.aliased(from, specifier).iter().flat_map(|path| self.sources_of(path)).collect();
        // An `imports` map may lead to a dependency.
        let own = self
            .project
            .enclosing(self.own.ecosystem, from)
            .flat_map(|it| &NpmFields::of(self.project.package(it)).imports);
        let mapped = own
            .filter_map(|(pattern, target)| substitute(pattern, target, specifier))
            .find(|it| !it.starts_with('.'));
        let specifier = mapped.as_deref().unwrap_or(specifier);
        let (name, subpath) = split_package(specifier);
        for &package in self.by_package_name.get(name).into_iter().flatten() {
            files.extend(self.imported_files(package, subpath));
        }
        let is_outside = files.is_empty();
        let is_accounted_for = nodejs_built_in_modules::is_nodejs_builtin_module(specifier)
            || (self.project.declares(self.own.ecosystem, name) && !self.by_package_name.contains_key(name))
            || specifier.contains(':');
        if is_outside && !is_accounted_for {
            files = self.guess(from, specifier);
        }
        files.sort_unstable();
        files.dedup();
        let is_alias = ["@/", "~/", "#"].iter().any(|start| specifier.starts_with(start))
            && paths::extension(specifier).is_empty();
        Resolution {
            missing: files.is_empty()
                && is_alias
                && !self.is_virtual(specifier)
                && !self.aliased(from, specifier).iter().any(|it| self.is_data(it)),
            outside: (is_outside && (files.is_empty() || !is_alias)).then(|| specifier.into()),
            package: Some(name.into()),
            modules: files.into_iter().map(Module::File).collect(),
        }
    }

    fn expected_paths(&self, from: FileId, specifier: &str, _: Option<Name>) -> Vec<String> {
        let mut modules = match specifier.starts_with('.') {
            true => Vec::from_iter(paths::join(self.project.tree.folder_of(from), specifier)),
            false => self.aliased(from, specifier),
        };
        let (name, subpath) = split_package(specifier);
        let wanted = if subpath.is_empty() { ".".to_owned() } else { format!("./{subpath}") };
        for package in
            self.by_package_name.get(name).into_iter().flatten().map(|&it| self.project.package(it))
        {
            let targets = NpmFields::of(package)
                .exports
                .iter()
                .filter_map(|(it, target)| substitute(it, target, &wanted));
            modules.extend(targets.filter_map(|target| paths::join(&package.root, &target)));
        }
        if modules.iter().any(|it| !self.sources_of(it).is_empty()) {
            return Vec::new();
        }
        let is_asset = |it: &str| ASSETS.contains(&paths::extension(it.split('?').next().unwrap_or(it)));
        let files = modules.iter().filter(|it| !is_asset(it)).flat_map(|module| {
            let module = if is_source(module) { paths::without_extension(module) } else { module };
            [".ts", ".js", "/index.ts"].map(|end| format!("{module}{end}"))
        });
        files.collect()
    }

    fn package_files(&self, package: PackageId, target: Option<&str>) -> Vec<FileId> {
        target
            .map_or_else(|| self.imported_files(package, "").into_vec(), |it| self.target_files(package, it))
    }

    fn files_at(&self, path: &str, has_extension: bool) -> Vec<FileId> {
        if has_extension { self.sources_of(path) } else { self.probe(path) }.into_vec()
    }

    fn files_by_alias(&self, from: FileId, path: &str) -> Vec<FileId> {
        self.resolve(from, path).files().collect()
    }

    fn matching(&self, from: FileId, specifier: Computed) -> Vec<FileId> {
        let tree = self.project.tree;
        let mut found = Vec::new();
        match specifier {
            Computed::Between(ends) => {
                let end = if is_source(&format!("a{}", ends.suffix)) {
                    ends.suffix.rsplit_once('.').map_or("", |it| it.0)
                } else {
                    &ends.suffix
                };
                for start in self.starts(from, &ends.prefix) {
                    let ends_so = |path: &str| {
                        [path, path.trim_end_matches("/index")].iter().any(|it| it.ends_with(end))
                    };
                    let files = tree
                        .starting_with(&start)
                        .filter(|(_, path)| is_source(path) && ends_so(paths::without_extension(path)));
                    found.extend(files.map(|(file, _)| file));
                }
            }
            Computed::Generated => {}
            Computed::Glob(pattern) => {
                let (fixed, rest) =
                    pattern.split_at(pattern.find(['*', '{', '[', '?', '(']).unwrap_or(pattern.len()));
                // A pattern that we cannot read may match anything below its fixed start.
                let matcher =
                    glob(rest).ok().filter(|_| !rest.contains('(')).map(|glob| glob.compile_matcher());
                for start in self.starts(from, fixed) {
                    let is_match =
                        |path: &str| matcher.as_ref().is_none_or(|it| it.is_match(&path[start.len()..]));
                    found.extend(
                        tree.starting_with(&start)
                            .filter(|(_, path)| is_source(path) && is_match(path))
                            .map(|it| it.0),
                    );
                }
            }
        }
        found
    }
}

fn is_source(path: &str) -> bool {
    EXTENSIONS.contains(&paths::extension(path))
}

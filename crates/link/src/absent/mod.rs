//! Code that is part of the program, and that we do not have: a module that is not generated yet, a submodule
//! that is not checked out, a file that cannot be read. It puts in doubt what it could import, and no more.

mod submodules;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arrears_model::{
    DependencyId, Edge, EdgeKind, FileId, FileTraits, Gap, Name, NodeId, PackageId, Visibility, paths,
};

use super::ignore_rules::IgnoreRules;
use super::value::{FUEL, Value};
use super::{Found, Linker, Origin};
use arrears_ir::knowledge::{GeneratorRule, glob_set};
use arrears_ir::{Expr, Owner, SelfEntry, Takes, Usage, text};
use globset::GlobSet;

/// A module that some code needs, and that is not there.
pub struct AbsentModule {
    pub importer: FileId,
    owner: Owner,
    line: u32,
    name: Name,
    /// Where it may belong, likeliest first.
    paths: Vec<String>,
    /// The program copes without it.
    is_optional: bool,
    /// Git would track it, so no build writes it: the import is likely left over from a move.
    is_stale: bool,
    /// Only a type checker reads the import.
    is_for_types: bool,
}

impl Linker<'_> {
    pub(super) fn find_absent_modules(&self) -> Vec<AbsentModule> {
        let rules = LazyLock::new(|| IgnoreRules::new(self.project.tree, self.repository.read));
        let in_file = |file: FileId| {
            let imports = 0..self.ir(file).imports.len();
            let mut absent = Vec::from_iter(imports.filter_map(|it| self.absent_import(file, it, || &rules)));
            absent.dedup_by_key(|it| (it.name, it.owner));
            absent.extend(self.ir(file).namespace.and_then(|_| self.absent_neighbour(file, &rules)));
            absent
        };
        self.each_file(in_file).into_iter().flatten().collect()
    }

    fn absent_import<'r>(
        &self,
        file: FileId,
        index: usize,
        rules: impl Fn() -> &'r IgnoreRules,
    ) -> Option<AbsentModule> {
        let (import, resolution) = (&self.ir(file).imports[index], &self.resolutions[file.index()][index]);
        let is_found = |it: &Value| matches!(it, Value::Symbol(_) | Value::Module(_));
        let is_ours = !resolution.modules.is_empty();
        let is_installed = || !self.providers(file, import, resolution).is_empty();
        if !resolution.missing
            && (self.imported[file.index()][index].iter().any(is_found)
                || !is_ours && (resolution.package.is_none() || is_installed()))
        {
            return None;
        }
        let taken = if let Takes::Name(name) = import.takes { Some(name) } else { None };
        let mut paths = self.resolver(file).expected_paths(file, &import.specifier, taken);
        // An import that could be of a library counts only where there is a sign of a file that is left out.
        let is_left_out =
            |it: &String| self.classifier.has_generated_path(it) || self.is_ignored(rules(), it);
        if !resolution.missing {
            paths.retain(is_left_out);
        }
        let is_output = |it: &String| it.split('/').any(arrears_ir::classify::is_output_folder);
        let is_stale = !paths.is_empty()
            && !rules().is_empty()
            && !paths.iter().any(|it| is_left_out(it) || is_output(it));
        let name = match taken.filter(|_| is_ours) {
            Some(name) => Name::from(&format!("{}.{name}", import.specifier.trim_end_matches('.'))),
            None => import.specifier,
        };
        (resolution.missing || !paths.is_empty()).then_some(AbsentModule {
            importer: file,
            owner: import.owner,
            line: import.line,
            name,
            paths,
            is_optional: import.optional,
            is_stale,
            is_for_types: import.type_only || self.ir(file).entry == Some(SelfEntry::Ambient),
        })
    }

    /// Where files share their names with no import, one that nothing declares is in a file that git ignores.
    fn absent_neighbour(&self, file: FileId, rules: &IgnoreRules) -> Option<AbsentModule> {
        let (ir, tree) = (self.ir(file), self.project.tree);
        let samples = rules.samples(tree.folder_of(file), paths::extension(self.path(file)));
        let is_compiled = |path: &String| !paths::file_name(path).starts_with('_');
        let paths = Vec::from_iter(samples.filter(|it| is_compiled(it) && tree.file(it).is_none()));
        // Such a name may be that of a library, which need not be called what its path suggests.
        let is_qualifier =
            |id| ir.exprs.iter().any(|it| matches!(*it, Expr::Member(outer, _) if outer == id));
        let mut reads = ir.references.iter().filter(|it| !paths.is_empty() && it.usage == Usage::Read);
        let (reference, name) = reads.find_map(|reference| {
            let Expr::Scoped(name) = ir.expr(reference.expr) else { return None };
            let is_undeclared = self.resolver(file).needs_declaration(file, &name)
                && self.in_scope(file, name, FUEL).is_empty()
                && !is_qualifier(reference.expr)
                // As a key in a literal, it may be a field.
                && !ir.exprs.iter().any(|it| matches!(*it, Expr::Member(_, member) if member == name));
            is_undeclared.then_some((reference, name))
        })?;
        let (owner, line) = (reference.owner, reference.line);
        Some(AbsentModule {
            importer: file,
            owner,
            line,
            name,
            paths,
            is_optional: false,
            is_stale: false,
            is_for_types: false,
        })
    }

    /// Below the first folder that is not there, a match says nothing: `sphinx.cmd.build` is not in `build/`.
    fn is_ignored(&self, rules: &IgnoreRules, path: &str) -> bool {
        let folders = paths::ancestors(paths::parent(path)).filter(|it| !it.is_empty());
        let mut near = folders.filter(|it| self.project.tree.folder(paths::parent(it)).is_some());
        rules.matches(path, false)
            || near.any(|it| {
                !arrears_ir::classify::is_output_folder(paths::file_name(it)) && rules.matches(it, true)
            })
    }

    /// Whether an import that leads nowhere could lead into this folder, were its files listed.
    pub fn leads_into(&self, folder: &str) -> bool {
        !arrears_ir::classify::is_output_folder(paths::file_name(folder))
            && self.absent.iter().flat_map(|it| &it.paths).any(|it| paths::is_within(it, folder))
    }

    pub(super) fn link_absent_code(&self, found: &mut Found) {
        let mut opened = BTreeSet::new();
        let is_needed = |it: &&AbsentModule| !it.is_optional && self.facts.file(it.importer).is_subject();
        self.absent.iter().filter(is_needed).for_each(|it| self.link_absent_module(it, &mut opened, found));

        let unreadable = self.facts.files.iter().filter(|it| it.traits.contains(FileTraits::UNREADABLE));
        for file in unreadable {
            let packages = match self.registry.package_of(&file.path) {
                // It may depend on any of them.
                Some(ecosystem) => self.project.packages_of(ecosystem).map(|(id, _)| id).collect(),
                None => file.package.map_or_else(|| self.packages_around(&file.path), |it| vec![it]),
            };
            let origin = Origin::OUTSIDE.noting(file.path.as_str());
            let shared = self.shared_names(paths::parent(&file.path)).filter(|_| file.language.is_some());
            found.add_all(
                origin,
                EdgeKind::Unread,
                self.open(packages, &mut opened).into_iter().chain(shared),
            );
        }
        self.link_absent_submodules(&mut opened, found);
        for gap in self.repository.gaps {
            found.gaps.push(gap.clone());
            // Having no git is ordinary, and hides no more than the rare file that is tracked but ignored.
            let packages = if gap.file == ".git" { Vec::new() } else { self.packages_around(&gap.file) };
            found.add_all(
                Origin::OUTSIDE.noting(gap.file.as_str()),
                EdgeKind::Unread,
                self.open(packages, &mut opened),
            );
        }
        opened.into_iter().for_each(|package| self.link_importable(package, found));
    }

    fn link_absent_module(&self, absent: &AbsentModule, opened: &mut BTreeSet<PackageId>, found: &mut Found) {
        let (file, graph) = (absent.importer, &self.facts.graph);
        let reason = format!("needs `{}`, which is not in the repository", absent.name);
        found.gaps.push(Gap { file: self.path(file).to_owned(), line: Some(absent.line), reason });
        // A module of constants imports nothing.
        let mut taken = self.ir(file).imports.iter().filter(|it| it.specifier == absent.name).peekable();
        let is_constants = taken.peek().is_some()
            && taken.all(|it| matches!(it.takes, Takes::Name(name) if !name.contains(char::is_lowercase)));
        let last = absent.name.rsplit(['.', '/']).next().unwrap_or_default();
        let is_constants = is_constants
            || matches!(last, "version" | "_version")
            || absent.paths.iter().any(|it| self.is_filled_in(it));
        let home = absent.paths.first().map_or(self.path(file), String::as_str);
        let package = self.ecosystem(file).and_then(|it| self.project.package_at(it, home));
        let Some(package) = package.or(self.facts.file(file).package).filter(|_| !is_constants) else {
            return;
        };

        let origin = Origin::at(self.owner_node(file, absent.owner), absent.line).noting(absent.name);
        let generator = self.generator_of(package, &absent.paths);
        // Nothing shows that such an import has to work. At most it means a file of that name elsewhere.
        if absent.is_stale && generator.is_none() && (absent.is_for_types || !self.is_loaded(file, found)) {
            let namesakes = self.groups.with_stem(self.registry.module_stem(home));
            return found.add_all(
                origin,
                EdgeKind::MissingModule,
                namesakes.iter().filter_map(|&it| self.file_surface(it)),
            );
        }
        // One machine's own settings may name a dependency, and read the settings that they override.
        let is_local = last.split(['_', '-']).any(|it| matches!(it, "local" | "override" | "overrides"))
            && [&*absent.name, self.path(file)]
                .iter()
                .any(|it| it.contains("settings") || it.contains("config"));
        found.add_all(origin, EdgeKind::MissingModule, self.file_surface(file).filter(|_| is_local));
        // A library of others knows nothing of the project.
        let is_borrowed = self.classifier.is_vendored(home) && !self.classifier.is_vendored(self.path(file));
        if generator.is_some() || is_local || is_borrowed || self.facts.file(file).is_test() {
            let installed = self.installed_in(package);
            let needed =
                installed.filter(|&it| generator.is_none_or(|rule| rule.imports.matches(&self.info(it).key)));
            return found.add_all(origin, EdgeKind::MissingModule, needed.map(|it| graph.dependency(it)));
        }
        let importable = self.open(vec![package], opened);
        found.add_all(
            origin,
            EdgeKind::MissingModule,
            importable.into_iter().chain(self.shared_names(paths::parent(home))),
        );
        // There a module also sees the private names of the one that declares it.
        if self.semantics(file).is_static && self.semantics(file).loads_files {
            self.link_generated(file, origin, found);
        }
    }

    /// Whether a build makes the file from a template beside it, such as `config.rs.in`, that imports nothing.
    fn is_filled_in(&self, path: &str) -> bool {
        let template = self.project.tree.file(&format!("{path}.in"));
        let text = template.and_then(|it| (self.repository.read)(self.path(it)));
        let imports = |word: &str| matches!(word, "from" | "import" | "include" | "mod" | "require" | "use");
        text.is_some_and(|it| !text::identifiers(&it).any(imports))
    }

    /// Whether the file is a program or a test, or some other file imports or names it.
    fn is_loaded(&self, file: FileId, found: &Found) -> bool {
        let is_own = |node| self.facts.file_of(node) == Some(file);
        let is_loading = |it: &Edge| {
            it.to == self.facts.graph.file(file) && !is_own(it.from) && !self.facts.graph.is_group(it.from)
        };
        let is_entered =
            self.ir(file).entry != Some(SelfEntry::Ambient) && found.entries.iter().any(|it| is_own(it.node));
        is_entered || self.semantics(file).is_static || found.edges.iter().any(is_loading)
    }

    /// The generator that writes one of these paths, by custom or because its input says so.
    fn generator_of(&self, package: PackageId, outputs: &[String]) -> Option<&GeneratorRule> {
        let package = self.project.package(package);
        let writes_there = |input: FileId| {
            let named = self.ir(input).mentions.iter().filter(|it| it.text.contains('/'));
            let mut folders =
                named.filter_map(|it| paths::join(self.project.tree.folder_of(input), &it.text));
            folders.any(|folder| {
                folder != package.root && outputs.iter().any(|it| paths::is_within(it, &folder))
            })
        };
        let fits =
            |globs: &[String], test: &dyn Fn(&GlobSet) -> bool| glob_set(globs).is_ok_and(|it| test(&it));
        package.frameworks.iter().flat_map(|it| &it.data.generator).find(|rule| {
            let files = || self.project.tree.under(&package.root);
            fits(&rule.outputs, &|globs| outputs.iter().any(|it| globs.is_match(it)))
                || fits(&rule.inputs, &|globs| {
                    files().any(|(file, it)| globs.is_match(it) && writes_there(file))
                })
        })
    }

    /// The innermost package of each ecosystem that holds a path.
    fn packages_around(&self, path: &str) -> Vec<PackageId> {
        let all = self.project.all_packages();
        all.filter(|(id, it)| self.project.package_at(it.ecosystem, path) == Some(*id))
            .map(|it| it.0)
            .collect()
    }

    /// The groups of what these packages can import, which are noted so that they get filled.
    fn open(&self, packages: Vec<PackageId>, opened: &mut BTreeSet<PackageId>) -> Vec<NodeId> {
        opened.extend(&packages);
        packages.into_iter().map(|it| self.groups.importable(it)).collect()
    }

    /// The names that the files of a folder share with one another alone.
    fn shared_names(&self, folder: &str) -> impl Iterator<Item = NodeId> {
        let files = self.project.tree.under(folder).filter(|(_, inside)| !inside.contains('/'));
        let files = files.filter(|&(file, _)| self.ir(file).namespace.is_some());
        let symbols = files.flat_map(|(file, _)| self.facts.file(file).symbol_ids());
        let shared = symbols.filter(|&it| self.facts.symbol(it).visibility == Visibility::Internal);
        shared.map(|it| self.facts.graph.symbol(it))
    }

    /// The dependencies of a package, and of the workspace around it.
    fn installed_in(&self, package: PackageId) -> impl Iterator<Item = DependencyId> {
        let own = self.project.package(package);
        (0..self.project.dependencies.len()).map(DependencyId::new).filter(move |&it| {
            let holder = self.project.package(self.info(it).package);
            holder.ecosystem == own.ecosystem && paths::is_within(&own.root, &holder.root)
        })
    }

    fn link_importable(&self, package: PackageId, found: &mut Found) {
        let (group, installed) =
            (self.groups.importable(package), Vec::from_iter(self.installed_in(package)));
        let is_required = |name: &str| installed.iter().any(|&it| self.info(it).name == name);
        let visible = self.project.all_packages().filter(|(id, it)| *id == package || is_required(&it.name));
        let visible = BTreeSet::from_iter(visible.map(|(id, _)| id));
        let files = self.project.tree.files().map(|(file, _)| file);
        let files = files.filter(|&it| self.facts.file(it).package.is_some_and(|it| visible.contains(&it)));
        let dependencies = installed.iter().map(|&it| self.facts.graph.dependency(it));
        let surfaces = files.filter_map(|it| self.file_surface(it));
        found.add_all(Origin::at(group, 0), EdgeKind::Includes, surfaces.chain(dependencies));
    }
}

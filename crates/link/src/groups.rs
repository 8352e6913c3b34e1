//! The nodes that stand for several items: surfaces, names and folders.

use arrears_model::{
    EdgeKind, Facts, FileId, FileTraits, LanguageId, Name, Node, NodeId, PackageId, RuntimeId, Symbol,
    SymbolId, SymbolKind, SymbolTraits, Visibility, paths,
};
use rustc_hash::FxHashMap;

use super::symbols::SymbolTable;
use super::{Found, Linker};
use arrears_ir::Affixes;
use arrears_ir::project::Project;
use arrears_ir::{Classifier, Reflection, Registry};

use arrears_ir::spelling;

/// Which symbols with a given name a reference could mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SameName {
    /// Members of types, for an access on a value of unknown type.
    Members(RuntimeId, VisibilityScope),
    /// Functions that read as members of other types, whatever members those have.
    Extensions(RuntimeId),
    /// The symbols of a language under one of their [`arrears_ir::Semantics::other_names`].
    Translated(LanguageId),
    /// Whatever a string could reach, once its container is loaded.
    Spelled,
    /// What no string can reach, but a template or code in another language can.
    Linked,
    /// Top-level names in any file, for a name that resolves to nothing. A macro's ends in `!`.
    Anywhere(RuntimeId),
}

/// Who can see a member. Only a compiler's word on that counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VisibilityScope {
    Everyone,
    Package(Name),
    File(FileId),
}

/// With fewer subclasses, an edge to each is as cheap as a group.
const LARGE_FAMILY: usize = 16;
/// A build may paste a file with such a name before all others, which then see what it does not export.
const PASTED: &[&str] = &["banner", "globals", "preamble", "prelude"];

#[derive(Default)]
pub struct GroupNodes {
    /// By the node of the file or type.
    surfaces: Vec<Option<NodeId>>,
    /// By file: the part of its surface that exists at run time, without the members of its classes.
    values: Vec<Option<NodeId>>,
    /// For a class with many subclasses, the surfaces of it and all of them.
    families: FxHashMap<SymbolId, NodeId>,
    groups: FxHashMap<(SameName, Name), NodeId>,
    /// Sorted, for names that are computed from a prefix.
    member_names: Vec<(RuntimeId, &'static str, NodeId)>,
    top_names: Vec<(RuntimeId, &'static str, NodeId)>,
    folders: FxHashMap<String, NodeId>,
    /// By package: all that code in it could import. It is filled only where some code is absent.
    importable: Vec<NodeId>,
    /// Source files by the name that each is imported by.
    by_stem: FxHashMap<String, Vec<FileId>>,
    /// Files that markup or an auto-importer can use by a name, by that name squashed.
    components: FxHashMap<String, Vec<FileId>>,
    auto_imported: Vec<bool>,
    found: Vec<(NodeId, EdgeKind, NodeId)>,
}

impl GroupNodes {
    pub fn new(facts: &mut Facts, classifier: &Classifier, project: &Project, symbols: &SymbolTable) -> Self {
        let mut groups = Self { surfaces: vec![None; facts.graph.node_count()], ..Self::default() };
        groups.auto_imported = vec![false; facts.files.len()];
        groups.values = vec![None; facts.files.len()];
        groups.importable = project.packages.iter().map(|_| facts.graph.add(Node::Group)).collect();
        for (file, path) in project.tree.files() {
            if facts.file(file).language.is_some() {
                groups.add_file(facts, classifier, project, file, path);
            }
        }
        for id in
            (0..facts.symbols.len()).map(SymbolId::new).filter(|&id| symbols.first_declaration(id) == id)
        {
            let node = facts.graph.symbol(id);
            let is_on_offer = |it: &SymbolId| !facts.symbol(*it).traits.contains(SymbolTraits::ALONE);
            if symbols.members(id).iter().any(is_on_offer) || facts.symbol(id).kind.has_members() {
                groups.surfaces[node.index()] = Some(facts.graph.add(Node::Surface(node)));
            }
            let package = project.ir(facts.symbol(id).file).namespace;
            let declarations = symbols.declarations(facts, &id).iter().map(|&it| facts.symbol(it).clone());
            declarations
                .collect::<smallvec::SmallVec<[_; 1]>>()
                .iter()
                .for_each(|part| groups.add_symbol(facts, classifier.registry, id, part, package));
        }
        groups.member_names.sort_unstable();
        groups.top_names.sort_unstable();
        groups
    }

    pub fn folders_ending(&self, end: &str) -> Vec<String> {
        let mut all = Vec::from_iter(self.folders.keys().filter(|it| it.ends_with(end)).cloned());
        all.sort_unstable();
        all
    }

    fn add_file(
        &mut self,
        facts: &mut Facts,
        classifier: &Classifier,
        project: &Project,
        file: FileId,
        path: &str,
    ) {
        let node = facts.graph.file(file);
        self.surfaces[node.index()] = Some(facts.graph.add(Node::Surface(node)));

        self.values[file.index()] = Some(facts.graph.add(Node::Group));

        let mut inner = node;
        for folder in paths::ancestors(paths::parent(path)) {
            let mut is_new = false;
            let group = *self.folders.entry(folder.into()).or_insert_with(|| {
                is_new = true;
                facts.graph.add(Node::Group)
            });
            self.found.push((group, EdgeKind::Includes, inner));
            inner = group;
            if !is_new {
                break;
            }
        }

        let stem = classifier.registry.module_stem(path);
        self.by_stem.entry(stem.into()).or_default().push(file);
        let package = facts.file(file).package.map(|package| project.package(package));
        self.auto_imported[file.index()] = package.is_some_and(|package| {
            let inside = paths::relative_to(path, &package.root).unwrap_or(path);
            package
                .frameworks
                .iter()
                .any(|it| !it.data.auto_imports.is_empty() && it.globs().auto_imports.is_match(inside))
        });
        if self.auto_imported[file.index()] || classifier.role(path).is_global_component {
            self.components.entry(spelling::squashed(stem)).or_default().push(file);
        }
    }

    /// Puts an item in the groups that one of its declarations belongs to.
    fn add_symbol(
        &mut self,
        facts: &mut Facts,
        registry: &Registry,
        id: SymbolId,
        symbol: &Symbol,
        package: Option<Name>,
    ) {
        let Some(language) = facts.file(symbol.file).language else { return };
        let (semantics, holder) =
            (registry.language(language).semantics(), symbol.container.map(|it| facts.symbol(it).kind));
        let runtime = registry.runtime_of(language);
        let in_literal = holder == Some(SymbolKind::Constant) && symbol.visibility == Visibility::Public;
        let in_type = holder.is_some_and(SymbolKind::has_members) || in_literal;
        let is_nameless =
            matches!(symbol.kind, SymbolKind::Test | SymbolKind::Extension | SymbolKind::Module);
        let is_an_extension = symbol.traits.contains(SymbolTraits::EXTENDS);
        let is_hidden = !in_type && !is_an_extension && symbol.visibility == Visibility::Private;
        let is_pasted = || {
            let name = paths::file_name(&facts.file(symbol.file).path);
            semantics.has_classic_scripts && PASTED.iter().any(|it| name.contains(it))
        };
        if is_nameless || is_hidden && !is_pasted() {
            return;
        }
        let visible_in = match (symbol.visibility, package) {
            (Visibility::Private, Some(_)) => VisibilityScope::File(symbol.file),
            (Visibility::Internal, Some(package)) if !semantics.internal_spans_packages => {
                VisibilityScope::Package(package)
            }
            _ => VisibilityScope::Everyone,
        };
        // A trait's method can be called without naming the trait, and a file that nothing has to load is
        // always there.
        let is_at_hand = holder == Some(SymbolKind::Trait)
            || is_an_extension
            || (holder.is_none() && !semantics.loads_files);
        let kind = if is_at_hand { EdgeKind::Includes } else { EdgeKind::Candidate };
        let is_global = semantics.has_classic_scripts
            && holder.is_none()
            && facts.file(symbol.file).traits.contains(FileTraits::SCRIPT);
        let mut join = |scope, name: Name, kind| {
            let group = *self.groups.entry((scope, name)).or_insert_with(|| {
                let group = facts.graph.add(Node::Group);
                match scope {
                    SameName::Members(..) => self.member_names.push((runtime, name.as_str(), group)),
                    SameName::Anywhere(_) if semantics.is_static || semantics.autoloads() => {
                        self.top_names.push((runtime, name.as_str(), group))
                    }
                    _ => {}
                }
                group
            });
            self.found.push((group, kind, facts.graph.symbol(id)));
        };
        match symbol.kind {
            SymbolKind::Macro => join(SameName::Anywhere(runtime), format!("{}!", symbol.name).into(), kind),
            // It is reached through its enum, which keeps them all if it is passed on.
            SymbolKind::EnumMember if !semantics.is_static => {}
            _ if in_type => join(SameName::Members(runtime, visible_in), symbol.name, kind),
            _ => join(
                SameName::Anywhere(runtime),
                symbol.name,
                if semantics.is_static { kind } else { EdgeKind::Includes },
            ),
        }
        if is_an_extension {
            join(SameName::Extensions(runtime), symbol.name, kind);
        }
        for name in (semantics.other_names)(symbol) {
            join(SameName::Translated(language), Name::from(&name), kind);
        }
        // What a classic script declares is a member of the global object, under whatever name.
        if is_global {
            join(SameName::Members(runtime, visible_in), symbol.name, kind);
        }
        let is_reflected = match semantics.reflection {
            Reflection::Anything => true,
            Reflection::PublicMembers => {
                symbol.kind == SymbolKind::Variable || (in_type && symbol.visibility == Visibility::Public)
            }
            Reflection::Nothing => false,
        };
        // A name that only lives with its owner gains nothing from being spelled.
        let is_implicit = symbol.traits.intersects(SymbolTraits::WITH_OWNER | SymbolTraits::SYNTHETIC);
        if !is_implicit || is_an_extension || (holder.is_none() && !semantics.is_static) {
            join(if is_reflected { SameName::Spelled } else { SameName::Linked }, symbol.name, kind);
        }
    }

    pub fn group(&self, kind: SameName, name: Name) -> Option<NodeId> {
        self.groups.get(&(kind, name)).copied()
    }

    /// The groups of the members whose names have this shape.
    pub fn members_like(&self, runtime: RuntimeId, ends: Affixes) -> impl Iterator<Item = NodeId> {
        like(&self.member_names, runtime, ends)
    }

    /// The same for top-level names, in a language that is static or loads no files.
    pub fn items_like(&self, runtime: RuntimeId, ends: Affixes) -> impl Iterator<Item = NodeId> {
        like(&self.top_names, runtime, ends)
    }

    /// The group of every source file below a folder.
    pub fn folder(&self, path: &str) -> Option<NodeId> {
        self.folders.get(path).copied()
    }

    pub fn importable(&self, package: PackageId) -> NodeId {
        self.importable[package.index()]
    }

    pub fn with_stem(&self, stem: &str) -> &[FileId] {
        self.by_stem.get(stem).map_or(&[], Vec::as_slice)
    }

    /// The files that a name with no import could mean. Auto-importers put folder names and `Lazy` first.
    pub fn components(&self, name: &str) -> Vec<FileId> {
        let starts = name
            .char_indices()
            .filter(|&(at, c)| !self.components.is_empty() && (at == 0 || c.is_uppercase()));
        starts
            .filter_map(|(at, _)| self.components.get(&spelling::squashed(&name[at..])))
            .flatten()
            .copied()
            .collect()
    }

    pub fn is_auto_imported(&self, file: FileId) -> bool {
        self.auto_imported[file.index()]
    }
}

fn like(
    sorted: &[(RuntimeId, &'static str, NodeId)],
    runtime: RuntimeId,
    ends: Affixes,
) -> impl Iterator<Item = NodeId> {
    let prefix = ends.prefix.as_str();
    let start = sorted.partition_point(|&(known, name, _)| (known, name) < (runtime, prefix));
    let with_prefix = sorted[start..]
        .iter()
        .take_while(move |(known, name, _)| *known == runtime && name.starts_with(prefix));
    with_prefix.filter(move |(_, name, _)| ends.matches(name)).map(|&(.., group)| group)
}

impl Linker<'_> {
    /// The members with this name that code in the file could reach.
    pub(super) fn members_named(&self, file: FileId, name: Name) -> impl Iterator<Item = NodeId> {
        let near = self
            .ir(file)
            .namespace
            .into_iter()
            .flat_map(move |it| [VisibilityScope::Package(it), VisibilityScope::File(file)]);
        let scopes = std::iter::once(VisibilityScope::Everyone).chain(near);
        let language = self.language(file).filter(|_| self.semantics(file).ignores_case);
        let in_any_case = language.and_then(|it| {
            self.groups.group(SameName::Translated(it), Name::from_existing(&name.to_lowercase())?)
        });
        let exact =
            scopes.filter_map(move |it| self.groups.group(SameName::Members(self.runtime(file)?, it), name));
        exact.chain(in_any_case)
    }

    /// The top-level items with this name, in the language of the file.
    pub(super) fn items_named(&self, file: FileId, name: Name) -> Option<NodeId> {
        self.groups.group(SameName::Anywhere(self.runtime(file)?), name)
    }

    /// Call it once the hierarchy stands.
    pub(super) fn group_families(&mut self) {
        for class in (0..self.facts.symbols.len()).map(SymbolId::new) {
            if self.hierarchy.descendants(class).len() >= LARGE_FAMILY {
                let group = self.facts.graph.add(Node::Group);
                let edges =
                    Vec::from_iter(self.surfaces_below(class).map(|it| (group, EdgeKind::Includes, it)));
                self.groups.found.extend(edges);
                self.groups.families.insert(class, group);
            }
        }
    }

    /// Those of a class and its subclasses, or a group that stands for them.
    pub(super) fn surfaces_below(&self, class: SymbolId) -> impl Iterator<Item = NodeId> {
        let group = self.groups.families.get(&class).copied();
        let classes = std::iter::once(class).chain(self.hierarchy.descendants(class).iter().copied());
        let each = group.is_none().then_some(classes).into_iter().flatten();
        each.filter_map(|it| self.surface(it)).chain(group)
    }

    pub(super) fn link_groups(&self, found: &mut Found) {
        self.groups.found.iter().for_each(|&(from, kind, to)| found.join(from, kind, to));
    }

    pub(super) fn file_surface(&self, file: FileId) -> Option<NodeId> {
        self.groups.surfaces[self.facts.graph.file(file).index()]
    }

    /// What our own code gets from a module. Its accesses on those values are in the graph already.
    pub(super) fn module_values(&self, file: FileId) -> Option<NodeId> {
        self.groups.values[file.index()]
    }

    pub(super) fn surface(&self, container: SymbolId) -> Option<NodeId> {
        self.groups.surfaces[self.facts.graph.symbol(container).index()]
    }
}

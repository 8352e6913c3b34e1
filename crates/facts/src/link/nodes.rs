//! The nodes that stand for several items: surfaces, names and folders.

use arrears_model::{
    Facts, FileId, Language, Name, Node, NodeId, SymbolId, SymbolKind, SymbolTraits, Via, Visibility, paths,
};
use rustc_hash::FxHashMap;

use super::symbols::SymbolTable;
use super::{Found, Linker};
use crate::project::Project;
use crate::spelling;

/// Which symbols with a given name a reference could mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namesakes {
    /// Members of types, for an access on a value of unknown type.
    Members(Language),
    /// Whatever a string could reach, once its container is loaded.
    Spelled,
    /// Top-level names in any file, for a name that resolves to nothing.
    Anywhere,
}

#[derive(Default)]
pub struct Relays {
    /// By the node of the file or type.
    surfaces: Vec<Option<NodeId>>,
    /// By file: the part of its surface that exists at run time, without the members of its classes.
    values: Vec<Option<NodeId>>,
    groups: FxHashMap<(Namesakes, Name), NodeId>,
    /// Sorted, for names that are computed from a prefix.
    member_names: Vec<(Language, &'static str, NodeId)>,
    folders: FxHashMap<Name, NodeId>,
    /// Source files by their stem; an index file goes by its folder.
    by_stem: FxHashMap<Name, Vec<FileId>>,
    /// Files that markup or an auto-importer can use by a name, by that name squashed.
    components: FxHashMap<String, Vec<FileId>>,
    auto_imported: Vec<bool>,
    found: Vec<(NodeId, Via, NodeId)>,
}

impl Relays {
    pub fn new(facts: &mut Facts, project: &Project, symbols: &SymbolTable) -> Self {
        let mut relays = Self { surfaces: vec![None; facts.graph.node_count()], ..Self::default() };
        relays.auto_imported = vec![false; facts.files.len()];
        relays.values = vec![None; facts.files.len()];
        for (file, path) in project.tree.files() {
            if facts.file(file).language.is_some() {
                relays.add_file(facts, project, file, path);
            }
        }
        for id in (0..facts.symbols.len()).map(SymbolId::new).filter(|&id| symbols.first_piece(id) == id) {
            let node = facts.graph.symbol(id);
            if !symbols.members(id).is_empty() || facts.symbol(id).kind.is_type() {
                relays.surfaces[node.index()] = Some(facts.graph.add(Node::Surface(node)));
            }
            relays.add_symbol(facts, id);
        }
        relays.member_names.sort_unstable();
        relays
    }

    fn add_file(&mut self, facts: &mut Facts, project: &Project, file: FileId, path: &str) {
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
            self.found.push((group, Via::Includes, inner));
            inner = group;
            if !is_new {
                break;
            }
        }

        let is_index = matches!(paths::stem(path), "index" | "__init__");
        let stem = if is_index { paths::file_name(paths::parent(path)) } else { paths::stem(path) };
        self.by_stem.entry(stem.into()).or_default().push(file);
        let package = facts.file(file).package.map(|package| project.package(package));
        self.auto_imported[file.index()] = package.is_some_and(|package| {
            let inside = paths::relative_to(path, &package.root).unwrap_or(path);
            package
                .frameworks
                .iter()
                .any(|it| !it.data.auto_imports.is_empty() && it.globs().auto_imports.is_match(inside))
        });
        if self.auto_imported[file.index()] || paths::extension(path) == "vue" {
            self.components.entry(spelling::squashed(stem)).or_default().push(file);
        }
    }

    fn add_symbol(&mut self, facts: &mut Facts, id: SymbolId) {
        let symbol = facts.symbol(id).clone();
        let Some(language) = facts.file(symbol.file).language else { return };
        let in_type = symbol.container.is_some_and(|container| facts.symbol(container).kind.is_type());
        if symbol.kind == SymbolKind::Test || (!in_type && symbol.visibility == Visibility::Private) {
            return;
        }
        // An enum member is reached through its enum, which keeps them all if it is passed on.
        let by_access = if in_type { Namesakes::Members(language) } else { Namesakes::Anywhere };
        let kinds =
            [Some(by_access).filter(|_| symbol.kind != SymbolKind::EnumMember), Some(Namesakes::Spelled)];
        // A name that only lives with its owner gains nothing from being spelled.
        let is_spellable = !symbol.traits.contains(SymbolTraits::WITH_OWNER) || symbol.container.is_none();
        for kind in kinds.into_iter().flatten().filter(|&kind| kind != Namesakes::Spelled || is_spellable) {
            let group = *self.groups.entry((kind, symbol.name)).or_insert_with(|| {
                let group = facts.graph.add(Node::Group);
                self.member_names.extend((kind == Namesakes::Members(language)).then_some((
                    language,
                    symbol.name.as_str(),
                    group,
                )));
                group
            });
            let via = if kind == Namesakes::Anywhere { Via::Includes } else { Via::Candidate };
            self.found.push((group, via, facts.graph.symbol(id)));
        }
    }

    pub fn group(&self, kind: Namesakes, name: Name) -> Option<NodeId> {
        self.groups.get(&(kind, name)).copied()
    }

    pub fn member_groups(
        &self,
        language: Language,
        prefix: &str,
    ) -> impl Iterator<Item = (&'static str, NodeId)> {
        let start = self.member_names.partition_point(|&(known, name, _)| (known, name) < (language, prefix));
        let from_start = self.member_names[start..].iter();
        from_start
            .take_while(move |(known, name, _)| *known == language && name.starts_with(prefix))
            .map(|it| (it.1, it.2))
    }

    /// The group of every source file below a folder.
    pub fn folder(&self, path: &str) -> Option<NodeId> {
        self.folders.get(&Name::from_existing(path)?).copied()
    }

    pub fn with_stem(&self, stem: &str) -> &[FileId] {
        Name::from_existing(stem).and_then(|stem| self.by_stem.get(&stem)).map_or(&[], Vec::as_slice)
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

impl Linker<'_> {
    pub(super) fn link_groups(&self, found: &mut Found) {
        self.nodes.found.iter().for_each(|&(from, via, to)| found.join(from, via, to));
    }

    pub(super) fn file_surface(&self, file: FileId) -> Option<NodeId> {
        self.nodes.surfaces[self.facts.graph.file(file).index()]
    }

    /// What our own code gets from a module. Its accesses on those values are in the graph already.
    pub(super) fn module_values(&self, file: FileId) -> Option<NodeId> {
        self.nodes.values[file.index()]
    }

    pub(super) fn surface(&self, container: SymbolId) -> Option<NodeId> {
        self.nodes.surfaces[self.facts.graph.symbol(container).index()]
    }
}

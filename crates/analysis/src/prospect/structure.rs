//! The product's code as items that could move, the modules that hold them, and the references between them.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{
    BindingKind, EdgeKind, FactKind, Facts, FileId, FileTraits, LanguageId, Location, ModuleLayout, Node,
    NodeId, SymbolId, SymbolKind, SymbolTraits, TokenKind, Visibility, complexity, paths,
};
use rustc_hash::FxHashMap;

use crate::promises::{Promise, promises};

pub type ItemId = usize;
pub type ModuleId = usize;

/// A file is a table if it has this many strings for each keyword and call.
const TABLE: usize = 8;
/// From this many lines on, a class that is nearly all fields is one too.
const LONG_LIST: u32 = 500;

/// What the language imports: a file, or a folder.
pub struct Module {
    pub path: String,
    /// `None` if it has no front end.
    pub language: Option<LanguageId>,
    pub files: Vec<FileId>,
    pub items: Vec<ItemId>,
    pub lines: usize,
}

/// A top-level declaration with all others of its name, a method that stands alone, or the loose code of a file.
pub struct Item {
    /// Empty for loose code.
    pub name: String,
    pub symbol: Option<SymbolId>,
    pub file: FileId,
    pub module: ModuleId,
    pub lines: usize,
    /// For a method, its type.
    pub owner: Option<ItemId>,
    pub is_public: bool,
    /// Code outside the repository may use it.
    pub is_published: bool,
    /// Something besides the product's own references needs it to be public: a test, a script, a re-export.
    pub is_held: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub from: ItemId,
    pub to: ItemId,
    pub file: FileId,
    pub line: u32,
    /// The very symbol, which may be a member of `to`.
    pub symbol: SymbolId,
    /// The module that it is imported through, if that only passes it on.
    pub door: Option<ModuleId>,
    /// An import statement names it, or the type that it is a member of.
    pub is_imported: bool,
    pub is_write: bool,
    /// No import is needed for it once the types are gone.
    pub is_type_only: bool,
}

pub struct Structure<'a> {
    pub facts: &'a Facts,
    pub modules: Vec<Module>,
    pub items: Vec<Item>,
    /// In the order of `from`.
    pub references: Vec<Reference>,
    /// Where tests replace an item with a double.
    pub patches: BTreeMap<ItemId, Vec<Location>>,
    incoming: Vec<Vec<u32>>,
    of_symbol: Vec<Option<ItemId>>,
    of_file: Vec<Option<ItemId>>,
}

impl<'a> Structure<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let mut structure = Self {
            facts,
            modules: Vec::new(),
            items: Vec::new(),
            references: Vec::new(),
            patches: BTreeMap::new(),
            incoming: Vec::new(),
            of_symbol: vec![None; facts.symbols.len()],
            of_file: vec![None; facts.files.len()],
        };
        let described = BTreeSet::from_iter(facts.shapes.code.iter().map(|it| it.file));
        let mut homes = BTreeMap::<_, Vec<_>>::new();
        for (id, file) in (0..).map(FileId).zip(&facts.files) {
            let is_foreign = file.traits.contains(FileTraits::MAINTAINED) && file.other_language.is_some();
            if (described.contains(&id) && file.is_subject() || is_foreign) && !file.is_test() {
                let is_package = facts.language_of(id).is_some_and(|it| it.modules == ModuleLayout::Folder);
                let path = if is_package { paths::parent(&file.path) } else { &file.path };
                homes.entry((path, file.language)).or_default().push(id);
            }
        }
        homes.into_iter().for_each(|((path, language), files)| structure.add_module(path, language, files));
        structure.link();
        structure
    }

    fn add_module(&mut self, path: &str, language: Option<LanguageId>, files: Vec<FileId>) {
        let (facts, module, first) = (self.facts, self.modules.len(), self.items.len());
        let symbols =
            || files.iter().flat_map(|&it| facts.file(it).symbol_ids()).map(|it| (it, facts.symbol(it)));
        let loose = |file| Item {
            name: String::new(),
            symbol: None,
            file,
            module,
            lines: 0,
            owner: None,
            is_public: false,
            is_published: false,
            is_held: false,
        };
        for &file in &files {
            self.of_file[file.index()] = Some(self.items.len());
            let lines = if language.is_some() { 0 } else { facts.file(file).lines as usize };
            self.items.push(Item { lines, ..loose(file) });
        }
        let mut named = FxHashMap::default();
        for (id, symbol) in symbols().filter(|(_, it)| !it.traits.contains(SymbolTraits::TEST)) {
            let outer = symbol.container.map(|it| (facts.symbol(it), self.of_symbol[it.index()]));
            let owner = match outer {
                None => None,

                Some((outer, Some(item)))
                    if symbol.kind == SymbolKind::Method
                        && outer.container.is_none()
                        && outer.kind == SymbolKind::Extension
                        && language.is_some_and(|it| facts.language(it).methods_stand_alone) =>
                {
                    Some(item)
                }
                Some((_, item)) => {
                    self.of_symbol[id.index()] = item;
                    continue;
                }
            };
            let name = facts.qualified_name(id);
            let at = *named.entry(name.clone()).or_insert_with(|| {
                self.items.push(Item { name, owner, ..loose(symbol.file) });
                self.items.len() - 1
            });
            let (item, lines) = (&mut self.items[at], symbol.extent.lines() as usize);
            if item.symbol.is_none_or(|it| facts.symbol(it).kind == SymbolKind::Extension) {
                (item.symbol, item.file) = (Some(id), symbol.file);
                item.is_public = symbol.visibility == Visibility::Public
                    && owner.is_none()
                    && symbol.kind != SymbolKind::Extension;
            }
            item.lines += lines;
            self.of_symbol[id.index()] = Some(at);
        }
        let (items, path) = (first..self.items.len(), if path.is_empty() { "." } else { path }.to_owned());
        let lines = self.items[items.clone()].iter().map(|it| it.lines).sum();
        self.modules.push(Module { path, language, files, items: items.collect(), lines });
    }

    fn link(&mut self) {
        let facts = self.facts;
        let doubles = BTreeSet::from_iter(
            facts
                .file_facts
                .iter()
                .filter(|it| it.1.what == FactKind::Double)
                .map(|(file, it)| (*file, it.line)),
        );
        let (mut doors, mut type_only) = (FxHashMap::default(), FxHashMap::default());
        for binding in facts.bindings.iter().filter(|it| it.kind == BindingKind::Import && it.name.is_some())
        {
            for item in binding.denotes.iter().filter_map(|&it| self.item_at(it)) {
                *type_only.entry((binding.file, item)).or_insert(true) &= binding.is_type_only;
                let is_direct = binding.loads.contains(&self.items[item].file);
                doors.insert(
                    (binding.file, item),
                    binding.loads.last().filter(|_| !is_direct).and_then(|&it| self.module_of(it)),
                );
            }
        }
        for edge in facts.graph.edges() {
            let (Some(to), file) = (self.item_at(edge.to), facts.file_of(edge.from)) else { continue };
            let is_use = matches!(edge.kind, EdgeKind::Use | EdgeKind::Write);
            match (self.item_at(edge.from), facts.graph.node(edge.to), file) {
                (Some(from), Node::Symbol(symbol), Some(file)) if is_use && from != to => {
                    let import = doors.get(&(file, self.items[to].owner.unwrap_or(to)));
                    let door =
                        import.copied().flatten().filter(|&it| it != self.home(to) && it != self.home(from));
                    // Where files import each other, the method of an object that is at hand takes no import.
                    let is_at_hand = self.items[to].symbol != Some(symbol)
                        && facts
                            .language_of(file)
                            .is_some_and(|it| matches!(it.modules, ModuleLayout::Sibling(_)));
                    let is_type_only =
                        self.is_only_a_type(to) || type_only.get(&(file, to)).copied().unwrap_or(is_at_hand);
                    self.references.push(Reference {
                        is_type_only,
                        from,
                        to,
                        file,
                        line: edge.line,
                        symbol,
                        door,
                        is_imported: import.is_some(),
                        is_write: edge.kind == EdgeKind::Write,
                    });
                }
                (None, _, Some(file)) if facts.is_test_code(edge.from) => {
                    // To set the data of an object is to use it.
                    let is_data =
                        facts.graph.symbol_at(edge.to).map(|it| facts.symbol(it)).is_some_and(|it| {
                            it.container.is_some()
                                && (it.kind != SymbolKind::Method
                                    || it.traits.intersects(SymbolTraits::GETTER | SymbolTraits::SETTER))
                        });
                    let is_patch = edge.kind == EdgeKind::Write && !is_data
                        || doubles.contains(&(file, edge.line))
                            && matches!(edge.kind, EdgeKind::Use | EdgeKind::Named | EdgeKind::Load);
                    if is_patch {
                        self.patches.entry(to).or_default().push(Location { file, line: edge.line });
                    }
                    self.items[to].is_held |= file != self.items[to].file;
                }
                (None, ..) => {
                    self.items[to].is_held |=
                        !facts.graph.is_group(edge.from) && edge.kind != EdgeKind::Importable
                }
                _ => {}
            }
        }
        let promises = promises(facts);
        for item in &mut self.items {
            let node = item.symbol.map_or(facts.graph.file(item.file), |it| facts.graph.symbol(it));
            item.is_published = promises[node.index()] == Promise::Declared;
        }
        self.patches.values_mut().for_each(|places| {
            places.sort_by_key(|it| (it.file, it.line));
            places.dedup();
        });
        self.references.sort_unstable();
        self.references.dedup();
        self.incoming = vec![Vec::new(); self.items.len()];
        (0..).zip(&self.references).for_each(|(at, it)| self.incoming[it.to].push(at));
        for binding in facts.bindings.iter().filter(|it| it.kind == BindingKind::Export) {
            // In Python every import is an export too, so one that the file uses holds nothing.
            let is_passed_on = |&item: &ItemId| {
                self.items[item].file != binding.file && !self.uses_of(item).any(|it| it.file == binding.file)
            };
            for item in
                Vec::from_iter(binding.denotes.iter().filter_map(|&it| self.item_at(it)).filter(is_passed_on))
            {
                self.items[item].is_held = true;
            }
        }
    }

    fn item_at(&self, node: NodeId) -> Option<ItemId> {
        match self.facts.graph.node(node) {
            Node::File(file) => self.of_file[file.index()],
            Node::Symbol(symbol) => self.item_of(symbol),
            _ => None,
        }
    }

    pub fn item_of(&self, symbol: SymbolId) -> Option<ItemId> {
        self.of_symbol[symbol.index()]
    }

    /// The loose code of a product file.
    pub fn loose(&self, file: FileId) -> Option<ItemId> {
        self.of_file[file.index()]
    }

    pub fn module_of(&self, file: FileId) -> Option<ModuleId> {
        self.loose(file).map(|it| self.home(it))
    }

    pub fn home(&self, item: ItemId) -> ModuleId {
        self.items[item].module
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.modules.iter().flat_map(|it| it.files.iter().copied())
    }

    pub fn path(&self, file: FileId) -> &'a str {
        &self.facts.file(file).path
    }

    pub fn uses_of(&self, item: ItemId) -> impl Iterator<Item = &Reference> + Clone {
        self.incoming[item].iter().map(|&at| &self.references[at as usize])
    }

    pub fn uses_by(&self, item: ItemId) -> &[Reference] {
        let from = &self.references[self.references.partition_point(|it| it.from < item)..];
        &from[..from.partition_point(|it| it.from == item)]
    }

    pub fn crosses(&self, reference: &Reference) -> bool {
        self.home(reference.from) != self.home(reference.to)
    }

    /// The other modules that use an item.
    pub fn users_of(&self, item: ItemId) -> BTreeSet<ModuleId> {
        self.uses_of(item).filter(|it| self.crosses(it)).map(|it| self.home(it.from)).collect()
    }

    pub fn kind(&self, item: ItemId) -> Option<SymbolKind> {
        self.items[item].symbol.map(|it| self.facts.symbol(it).kind)
    }

    /// Whether it is gone once the code is compiled, or does nothing by itself.
    pub fn is_only_a_type(&self, item: ItemId) -> bool {
        matches!(self.kind(item), Some(SymbolKind::Type | SymbolKind::Interface | SymbolKind::Trait))
    }

    /// Whether a file has no logic to speak of: it lists types, constants or translations.
    pub fn is_table(&self, file: FileId) -> bool {
        let Some(code) = self.facts.code_of(file) else {
            return self
                .path(file)
                .split('/')
                .any(|it| matches!(it, "i18n" | "lang" | "locale" | "locales" | "translations"));
        };
        let strings = code
            .tokens
            .iter()
            .filter(|it| it.kind == TokenKind::Literal && code.spelling(it).ends_with(['"', '\'', '`']))
            .count();
        let logic =
            code.tokens.iter().filter(|it| matches!(it.kind, TokenKind::Keyword | TokenKind::Callee)).count();
        let top = || {
            self.facts
                .file(file)
                .symbol_ids()
                .map(|it| self.facts.symbol(it))
                .filter(|it| it.container.is_none())
        };
        let types = top()
            .filter(|it| matches!(it.kind, SymbolKind::Type | SymbolKind::Interface))
            .map(|it| it.extent.lines())
            .sum::<u32>();
        let is_mostly_types = 4 * types > 3 * self.facts.file(file).lines;
        let in_functions = code.functions.iter().map(|it| it.1.whole.len()).sum::<usize>();
        let is_long = self.facts.file(file).lines >= LONG_LIST && top().count() == 1;
        let has_classes =
            self.facts.file(file).symbol_ids().any(|it| self.facts.symbol(it).kind == SymbolKind::Class);
        is_mostly_types
            || (code.functions.is_empty() && !has_classes || is_long && 10 * in_functions < code.tokens.len())
                && complexity(&code.text, &code.tokens) < 5
            || strings > TABLE * logic.max(5)
    }

    /// Whether code can move between them without a new dependency or another language.
    pub fn are_neighbours(&self, one: ModuleId, other: ModuleId) -> bool {
        let [one, other] = [one, other].map(|it| self.facts.file(self.modules[it].files[0]));
        (one.language, one.package) == (other.language, other.package)
    }

    /// `path::name`, or for loose code the path.
    pub fn key(&self, item: ItemId) -> String {
        let Item { name, file, .. } = &self.items[item];
        if name.is_empty() { self.path(*file).to_owned() } else { format!("{}::{name}", self.path(*file)) }
    }

    /// The item that holds what a key names, or else the loose code of its file.
    pub fn find(&self, key: &str) -> Option<ItemId> {
        let (path, name) = key.split_once("::").unwrap_or((key, ""));
        let file = self.facts.file_id(path)?;
        let named = |name: &str| {
            self.modules[self.module_of(file)?]
                .items
                .iter()
                .copied()
                .find(|&it| !name.is_empty() && self.items[it].name == name)
        };
        named(name).or_else(|| named(name.split_once('.')?.0)).or(self.loose(file))
    }

    /// Its name in backticks, or for loose code its file's.
    pub fn code(&self, item: ItemId) -> String {
        let Item { name, file, .. } = &self.items[item];
        format!("`{}`", if name.is_empty() { paths::file_name(self.path(*file)) } else { name })
    }
}

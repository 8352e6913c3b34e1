//! What the rest of the repository may want of a file that is being edited.

use std::sync::OnceLock;

use arrears_model::{
    BindingKind, Change, EdgeKind, Facts, FileId, FileTraits, Node, NodeId, Removal, Symbol, SymbolKind,
    paths,
};

use arrears_ir::edit::widen;
use arrears_ir::{Registry, text};
use arrears_vfs::{Snapshot, decode};

pub struct Neighbours<'a> {
    registry: &'a Registry,
    snapshot: &'a Snapshot,
    facts: &'a Facts,
    texts: Vec<OnceLock<String>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(registry: &'a Registry, snapshot: &'a Snapshot, facts: &'a Facts) -> Self {
        Self { registry, snapshot, facts, texts: facts.files.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn text(&self, file: FileId) -> &str {
        self.texts[file.index()]
            .get_or_init(|| self.snapshot.read_text(&self.facts.file(file).path).unwrap_or_default())
    }

    /// The text of a file or a symbol.
    pub fn source_of(&self, node: NodeId) -> &str {
        let text = self.facts.file_of(node).map_or("", |it| self.text(it));
        let extent = self.facts.graph.symbol_at(node).map(|it| self.facts.symbol(it).extent);
        extent.map_or(text, |it| text.get(widen(it.start..it.end)).unwrap_or_default())
    }

    /// Whether some text stands in a file that was searched, once the changes are made.
    pub fn is_left(&self, changes: &[Change], wanted: &str) -> bool {
        let is_read =
            |&it: &FileId| self.facts.file(it).traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED);
        self.files().filter(is_read).any(|file| {
            match changes.binary_search_by(|it| it.path.cmp(&self.facts.file(file).path)) {
                Ok(at) => changes[at].after.clone().and_then(decode).is_some_and(|it| it.contains(wanted)),
                Err(_) => self.text(file).contains(wanted),
            }
        })
    }

    fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.facts.files.len()).map(FileId::new)
    }

    /// Whether the code in a file's folder has this name already.
    pub fn is_in_folder(&self, file: FileId, name: &str) -> bool {
        let home = |it| (self.facts.file(it).language, paths::parent(&self.facts.file(it).path));
        self.files().any(|it| home(it) == home(file) && has_word(self.text(it), name))
    }

    /// Whether something that stays may get at a name that `file` imports.
    pub fn is_borrowed(&self, removal: &Removal, file: FileId, name: &str) -> bool {
        let stays = |other: FileId| other != file && !removal.nodes.contains(&self.facts.graph.file(other));
        self.is_offered_whole(file)
            || self.is_imported(file, name, stays)
            || self.is_spelled(file, name, stays)
            || self.facts.symbols.iter().any(|it| self.expands_to(it, file, name))
    }

    /// Whether some file spells a dotted name, and imports its first part but not the module behind it.
    pub fn relies_on(&self, removal: &Removal, file: FileId, module: &str, word: &str) -> bool {
        let language = self.facts.file(file).language;
        let peers = self.files().filter(|&it| {
            self.facts.file(it).language == language && !removal.nodes.contains(&self.facts.graph.file(it))
        });
        let top = word.split('.').next().unwrap_or(word);
        let imports = |text: &str, it: &str| {
            text.contains(&format!("\"{it}\""))
                || text.lines().any(|line| line.trim() == format!("import {it}"))
        };
        let relies = |(it, text): (FileId, &str)| {
            text.contains(word) && imports(text, top) && (it == file || !imports(text, module))
        };
        peers.map(|it| (it, self.text(it))).any(relies)
    }

    /// If what a file imports under a name is in the repository: its methods if it is a trait, or else none.
    pub fn methods(&self, file: FileId, name: &str) -> Option<Vec<String>> {
        let facts = self.facts;
        let imports = facts.bindings_in(file).iter().filter(|it| it.name.is_some_and(|own| own == name));
        let symbols = imports.flat_map(|it| &it.denotes).filter_map(|&it| facts.graph.symbol_at(it));
        let symbols = Vec::from_iter(symbols);
        let traits = symbols.iter().filter(|&&it| facts.symbol(it).kind == SymbolKind::Trait);
        let members = traits.flat_map(|&id| {
            facts
                .file(facts.symbol(id).file)
                .symbol_ids()
                .map(|it| facts.symbol(it))
                .filter(move |it| it.container == Some(id))
        });
        Some(members.map(|it| it.name.to_string()).collect()).filter(|_| !symbols.is_empty())
    }

    /// It is the front of a published package, or something takes its names without saying which.
    fn is_offered_whole(&self, id: FileId) -> bool {
        let (graph, file) = (&self.facts.graph, self.facts.file(id));
        let is_published = file.package.is_some_and(|it| self.facts.package(it).published);
        let surfaces =
            graph.incoming(graph.file(id)).filter(|edge| matches!(graph.node(edge.from), Node::Surface(_)));
        let mut uses = surfaces.flat_map(|edge| graph.incoming(edge.from));
        is_published && self.registry.is_index(&file.path)
            || uses.any(|edge| {
                matches!(
                    edge.kind,
                    EdgeKind::Whole | EdgeKind::Enumerated | EdgeKind::ComputedMember | EdgeKind::Chosen
                )
            })
    }

    /// By name, through a chain of star imports, or as a member of the module.
    fn is_imported(&self, file: FileId, name: &str, stays: impl Fn(FileId) -> bool) -> bool {
        let (mut sharers, mut next) = (vec![file], 0);
        while let Some(&sharer) = sharers.get(next) {
            next += 1;
            for import in self.facts.bindings.iter().filter(|it| it.loads.contains(&sharer) && stays(it.file))
            {
                let has = |word: &str| has_word(self.text(import.file), word);
                let is_star = import.kind == BindingKind::Star;
                let is_module = import.denotes.contains(&self.facts.graph.file(sharer));
                if import.name.is_some_and(|it| it == name)
                    || is_star && has(name)
                    || is_module && has(&format!(".{name}"))
                {
                    return true;
                }
                sharers.extend((is_star && !sharers.contains(&import.file)).then_some(import.file));
            }
        }
        false
    }

    /// As in `mock.patch("shop.cart.requests")`, or the entry point `shop:main`.
    fn is_spelled(&self, file: FileId, name: &str, stays: impl Fn(FileId) -> bool) -> bool {
        let path = &self.facts.file(file).path;
        let module = self.registry.module_stem(path);
        let spellings = [format!("{module}.{name}"), format!("{module}:{name}")];
        let is_read = |&it: &FileId| {
            stays(it) && self.facts.file(it).traits.intersects(FileTraits::PARSED | FileTraits::SEARCHED)
        };
        self.files()
            .filter(is_read)
            .any(|it| spellings.iter().any(|spelling| has_word(self.text(it), spelling)))
    }

    /// The names in the body of a macro are looked up where it is invoked.
    fn expands_to(&self, symbol: &Symbol, file: FileId, name: &str) -> bool {
        symbol.kind == SymbolKind::Macro
            && symbol.file != file
            && self.text(file).contains(&format!("{}!", symbol.name))
            && self
                .text(symbol.file)
                .get(widen(symbol.extent.start..symbol.extent.end))
                .is_some_and(|body| has_word(body, name))
    }
}

pub fn has_word(text: &str, word: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
        (word.starts_with('.') || !text[..at].ends_with(text::is_identifier_char))
            && !text[at + word.len()..].starts_with(text::is_identifier_char)
    })
}

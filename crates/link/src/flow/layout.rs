//! Which node stands for each symbol and expression.

use std::sync::OnceLock;

use arrears_ir::{Affixes, ExprId, Sign};
use arrears_model::{FileId, Name, RuntimeId, SymbolId, SymbolKind, SymbolTraits};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Linker;
use crate::flow_graph::{Foreign, Node};

/// Classes that inheritance connects form one *tree*, whose members share a node for each name. A member is
/// thus found through any of them, whichever overrides it.
#[derive(Default)]
pub struct Layout {
    symbols: u32,
    trees: Vec<u32>,
    of_symbol: Vec<Node>,
    /// By tree, name, and whether it is a field that stands apart from a method of its name.
    members: FxHashMap<(u32, Name, bool), Node>,
    /// By class, on demand.
    pub builders: Vec<OnceLock<Foreign>>,
    /// By file, on demand.
    pub pries: Vec<OnceLock<bool>>,
    pub private_shapes: Vec<(Option<RuntimeId>, Affixes)>,
    namesakes: FxHashMap<Name, SmallVec<[SymbolId; 2]>>,
    extensions: FxHashMap<Name, SmallVec<[Node; 2]>>,
    /// By file, the node of its first expression.
    pub first_exprs: Vec<u32>,
    pub len: u32,
}

impl Layout {
    pub fn new(linker: &Linker) -> Self {
        let (facts, count) = (&linker.facts, linker.facts.symbols.len());
        let mut trees = UnionFind::<u32>::new(count);
        for class in (0..count).map(SymbolId::new).filter(|&it| facts.symbol(it).kind.has_members()) {
            let class = linker.symbols.first_declaration(class);
            linker.hierarchy.parents(class).iter().for_each(|parent| _ = trees.union(class.0, parent.0));
        }
        let mut layout = Self {
            symbols: count as u32,
            trees: trees.into_labeling(),
            len: 3 * count as u32,
            builders: vec![OnceLock::new(); count],
            pries: vec![OnceLock::new(); linker.sources.len()],
            ..Self::default()
        };
        for id in (0..count).map(SymbolId::new) {
            let (symbol, own) = (facts.symbol(id), Node(linker.symbols.first_declaration(id).0));
            let class = symbol.container.filter(|&it| facts.symbol(it).kind.has_members());
            let node = match class.map(|it| linker.symbols.first_declaration(it)) {
                Some(class) if linker.is_constructor(id) => layout.constructor(class),
                Some(class) => {
                    let is_apart = symbol.kind != SymbolKind::Method
                        && linker.semantics(symbol.file).fields_hide_no_methods;
                    layout.namesakes.entry(symbol.name).or_default().push(id);
                    *layout.members.entry((layout.tree(class), symbol.name, is_apart)).or_insert(own)
                }
                None => own,
            };
            if symbol.traits.contains(SymbolTraits::EXTENDS) {
                layout.extensions.entry(symbol.name).or_default().push(node);
            }
            layout.of_symbol.push(node);
        }
        for (index, source) in linker.sources.iter().enumerate() {
            layout.first_exprs.push(layout.len);
            for clue in &source.ir.clues {
                if let Sign::SpellsPrivate(shape) = clue.sign {
                    layout
                        .private_shapes
                        .push((linker.runtime(FileId::new(index)), Affixes::of_pattern(&shape)));
                }
            }
            let count = source.ir.exprs.len().max(source.ir.flow.closures.len()) as u32;
            // With some room to grow, most edits renumber no node of another file.
            let step = if source.language.is_some() { (count.next_power_of_two() / 8).max(64) } else { 2 };
            layout.len +=
                count.next_multiple_of(step) * (1 + u32::from(linker.semantics[index].enforces_types));
        }
        layout
    }

    /// The members of any class that have this name.
    pub fn namesakes(&self, name: Name) -> &[SymbolId] {
        self.namesakes.get(&name).map_or(&[], |it| it)
    }

    /// What reads as a member with this name of any type.
    pub fn extensions(&self, name: Name) -> &[Node] {
        self.extensions.get(&name).map_or(&[], |it| it)
    }

    pub fn tree(&self, class: SymbolId) -> u32 {
        self.trees[class.index()]
    }

    pub fn symbol(&self, symbol: SymbolId) -> Node {
        self.of_symbol[symbol.index()]
    }

    pub fn constructor(&self, class: SymbolId) -> Node {
        Node(self.symbols + class.0)
    }

    /// What is stored in an object under no declared name, and what its hooks give back.
    pub fn rest(&self, class: SymbolId) -> Node {
        Node(2 * self.symbols + self.tree(class))
    }

    /// A call prefers a method to a field of the same name, and any other access the field.
    pub fn member(&self, class: SymbolId, name: Name, is_called: bool) -> Option<Node> {
        [!is_called, is_called]
            .iter()
            .find_map(|&it| self.members.get(&(self.tree(class), name, it)).copied())
    }

    /// The symbol of a node that stands for one, for its constructor or for the rest of its members.
    pub fn symbol_at(&self, node: Node) -> Option<SymbolId> {
        (node.0 < 3 * self.symbols).then(|| SymbolId(node.0 % self.symbols))
    }

    /// The file of an expression's node.
    pub fn file(&self, node: Node) -> Option<FileId> {
        let after = self.first_exprs.partition_point(|&it| it <= node.0);
        after.checked_sub(1).filter(|_| node.0 < self.len).map(FileId::new)
    }

    /// A second node for an expression, which only a file with enforced types has.
    pub fn declared(&self, file: FileId, expr: ExprId) -> Node {
        let end = self.first_exprs.get(file.index() + 1).copied().unwrap_or(self.len);
        Node(end - 1 - expr.0)
    }

    pub fn expr(&self, file: FileId, expr: ExprId) -> Node {
        Node(self.first_exprs[file.index()] + expr.0)
    }
}

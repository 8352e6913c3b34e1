//! What the rules about shape look up again and again.

use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use arrears_model::{
    EdgeKind, Facts, FileId, LanguageId, Lens, Lexeme, Name, NodeId, PackageId, Routine, SymbolId,
    SymbolKind, SymbolTraits, paths,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::liveness::{Liveness, State};

/// How many bytes of a declaration are taken to hold its documentation.
const OPENING: usize = 700;

/// A language, a name and a number of parameters.
type Likeness = (Option<LanguageId>, Name, usize);

pub struct Survey<'a> {
    pub facts: &'a Facts,
    pub liveness: &'a Liveness<'a>,
    pub lenses: &'a [Lens],
    entered: OnceLock<FxHashMap<NodeId, Name>>,
    layout: OnceLock<Layout<'a>>,
    routines: OnceLock<FxHashMap<Likeness, Vec<&'a Routine>>>,
}

/// What depends on what, in the product.
#[derive(Default)]
struct Layout<'a> {
    files: FxHashSet<(FileId, FileId)>,
    folders: FxHashMap<&'a str, FxHashSet<&'a str>>,
    packages: FxHashMap<PackageId, FxHashSet<PackageId>>,
}

impl<'a> Survey<'a> {
    pub fn new(liveness: &'a Liveness<'a>, lenses: &'a [Lens]) -> Self {
        Self {
            facts: liveness.facts,
            liveness,
            lenses,
            entered: OnceLock::new(),
            layout: OnceLock::new(),
            routines: OnceLock::new(),
        }
    }

    /// Whether it is product code that is, or may be, in use. The rest is for the unused-code lens.
    fn is_live(&self, node: NodeId) -> bool {
        !self.facts.is_test_code(node)
            && matches!(
                self.liveness.state(node),
                State::Used | State::Refuted | State::Doubted | State::TestOnly { doubted: true }
            )
    }

    /// The same, leaving out what is deprecated, since that is on its way out.
    pub fn is_live_symbol(&self, id: SymbolId) -> bool {
        let is_deprecated = |it| self.facts.symbol(it).traits.contains(SymbolTraits::DEPRECATED);
        self.is_live(self.facts.graph.symbol(id)) && !self.facts.outwards(id).any(is_deprecated)
    }

    /// The live functions and methods. Subclasses and containers call constructors in ways of their own.
    pub fn routines(&self) -> impl Iterator<Item = &'a Routine> {
        let is_constructor =
            |it: &Routine| self.facts.symbol(it.symbol).traits.contains(SymbolTraits::CONSTRUCTOR);
        self.facts
            .shapes
            .routines
            .iter()
            .filter(move |it| !is_constructor(it) && self.is_live_symbol(it.symbol))
    }

    /// The type that a method belongs to, whether it stands inside it or in an extension.
    pub fn type_of(&self, method: SymbolId) -> Option<SymbolId> {
        let (facts, holder) = (self.facts, self.facts.symbol(method).container?);
        if facts.symbol(holder).kind != SymbolKind::Extension {
            return Some(holder).filter(|&it| facts.symbol(it).kind.is_type());
        }
        let anchors =
            facts.graph.outgoing(facts.graph.symbol(holder)).filter(|edge| edge.kind == EdgeKind::Part);
        anchors.filter_map(|edge| self.symbol_at(edge.to)).find(|&it| facts.symbol(it).kind.is_type())
    }

    /// Whether a node is a type, or stands in it or in one of its extensions.
    pub fn is_part_of(&self, node: NodeId, owner: SymbolId) -> bool {
        let mut around = self.symbol_at(node).into_iter().flat_map(|it| self.facts.outwards(it));
        around.any(|it| {
            let is_extension = self.facts.symbol(it).kind == SymbolKind::Extension;
            it == owner || (is_extension && self.facts.symbol(it).name == self.facts.symbol(owner).name)
        })
    }

    /// The source of a product file.
    fn text(&self, file: FileId) -> &'a str {
        self.facts.code_of(file).map_or("", |it| &it.text)
    }

    fn source(&self, id: SymbolId) -> &'a str {
        let symbol = self.facts.symbol(id);
        self.text(symbol.file)
            .get(symbol.extent.start as usize..symbol.extent.end as usize)
            .unwrap_or_default()
    }

    pub fn is_documented(&self, id: SymbolId) -> bool {
        let source = self.source(id);
        source.starts_with('/')
            || source.starts_with("# ")
            || source.lines().nth(1).is_some_and(|it| it.trim_start().starts_with("\"\"\""))
    }

    pub fn is_async(&self, id: SymbolId) -> bool {
        let head = Lexeme::all(self.source(id)).into_iter().take_while(|it| *it != Lexeme::Sign('('));
        head.into_iter().any(|it| it == Lexeme::Word("async"))
    }

    pub fn has_comment_inside(&self, id: SymbolId) -> bool {
        let is_comment =
            |line: &&str| ["//", "/*", "*", "# "].iter().any(|it| line.trim_start().starts_with(it));
        self.source(id).lines().skip_while(is_comment).any(|line| is_comment(&line))
    }

    /// Which of some phrases stands in a symbol's comments or near its start, in any case.
    pub fn says(&self, id: SymbolId, phrases: &[&'static str]) -> Option<&'static str> {
        let text = self.source(id);
        let opening = text[..text.floor_char_boundary(OPENING)].to_lowercase();
        phrases.iter().copied().find(|phrase| opening.contains(phrase))
    }

    /// The other routines of its language with the same name and as many parameters.
    pub fn same_name(&self, routine: &Routine) -> impl Iterator<Item = &'a Routine> {
        let key = |it: &Routine| {
            let symbol = self.facts.symbol(it.symbol);
            (self.facts.file(symbol.file).language, symbol.name, it.signature.parameters.len())
        };
        let all = self.routines.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            self.facts.shapes.routines.iter().for_each(|it| all.entry(key(it)).or_default().push(it));
            all
        });
        let own = routine.symbol;
        all.get(&key(routine)).into_iter().flatten().copied().filter(move |it| it.symbol != own)
    }

    pub fn overrides(&self, method: SymbolId) -> bool {
        self.facts.graph.outgoing(self.facts.graph.symbol(method)).any(|edge| edge.kind == EdgeKind::Override)
    }

    pub fn symbol_at(&self, node: NodeId) -> Option<SymbolId> {
        self.facts.graph.symbol_at(node)
    }

    /// Why something outside starts at this symbol, or takes it from its file, if anything does.
    pub fn entered(&self, id: SymbolId) -> Option<Name> {
        let graph = &self.facts.graph;
        let entered = self.entered.get_or_init(|| {
            let mut entered = FxHashMap::default();
            let mut pending: Vec<_> =
                self.facts.entries.iter().rev().map(|it| (it.node, it.reason)).collect();
            while let Some((node, reason)) = pending.pop() {
                if let Entry::Vacant(slot) = entered.entry(node) {
                    slot.insert(reason);
                    let offered = graph
                        .outgoing(node)
                        .filter(|edge| graph.is_group(node) && edge.kind != EdgeKind::Part);
                    pending.extend(offered.map(|edge| (edge.to, reason)));
                }
            }
            entered
        });
        entered.get(&graph.symbol(id)).copied()
    }

    fn layout(&self) -> &Layout<'a> {
        self.layout.get_or_init(|| {
            let (facts, mut layout) = (self.facts, Layout::default());
            let uses =
                facts.graph.edges().iter().filter(|edge| matches!(edge.kind, EdgeKind::Use | EdgeKind::Load));
            for edge in uses.filter(|edge| !facts.graph.is_group(edge.from) && !facts.is_test_code(edge.from))
            {
                let (Some(from), Some(to)) = (facts.file_of(edge.from), facts.file_of(edge.to)) else {
                    continue;
                };
                if from != to && facts.file(to).language.is_some() && layout.files.insert((from, to)) {
                    layout.folders.entry(self.folder(from)).or_default().insert(self.folder(to));
                    if let (Some(from), Some(to)) = (facts.file(from).package, facts.file(to).package) {
                        layout.packages.entry(from).or_default().insert(to);
                    }
                }
            }
            layout
        })
    }

    pub fn folder(&self, file: FileId) -> &'a str {
        paths::parent(&self.facts.file(file).path)
    }

    pub fn file_uses(&self, user: FileId, used: FileId) -> bool {
        self.layout().files.contains(&(user, used))
    }

    pub fn folder_uses(&self, user: FileId, used: FileId) -> bool {
        self.layout().folders.get(self.folder(user)).is_some_and(|it| it.contains(self.folder(used)))
    }

    /// Whether the folder of one file depends on that of another, directly or not.
    pub fn folder_reaches(&self, from: FileId, to: FileId) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![self.folder(from)]);
        while let Some(folder) = pending.pop() {
            pending.extend(
                self.layout().folders.get(folder).into_iter().flatten().filter(|&&it| seen.insert(it)),
            );
        }
        seen.contains(self.folder(to))
    }

    /// Whether one file's package is the other's, or uses it.
    pub fn package_sees(&self, user: FileId, used: FileId) -> bool {
        let (Some(user), Some(used)) = (self.facts.file(user).package, self.facts.file(used).package) else {
            return true;
        };
        user == used || self.layout().packages.get(&user).is_some_and(|it| it.contains(&used))
    }

    /// Whether some package of the repository is within reach of both files.
    pub fn share_a_package(&self, one: FileId, other: FileId) -> bool {
        let used = |file: FileId| self.layout().packages.get(&self.facts.file(file).package?);
        self.package_sees(one, other)
            || self.package_sees(other, one)
            || used(one).zip(used(other)).is_some_and(|(one, other)| !one.is_disjoint(other))
    }
}

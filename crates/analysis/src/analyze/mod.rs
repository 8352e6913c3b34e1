//! What a proposed change touches, and what follows from that.
//!
//! A subject is resolved to its *core*, the code that would change. A [`Footprint`] measures the core once,
//! and each exploration, score and decision reads it.

mod alignment;
mod change;
mod decisions;
mod diagnosis;
mod explore;
mod footprint;
mod forecast;
mod guards;
mod guidance;
mod hazards;
mod precedents;
mod pull;
mod readiness;
mod relevance;
mod scores;
mod search;
mod sensitive;
mod size;
mod subject;
mod terms;
mod topic;
pub mod verdict;

use arrears_model::analyze::Anchor;
use arrears_model::{
    Claim, EdgeKind, Facts, File, FileId, FileTraits, History, Location, ModuleLayout, Node, NodeId,
    SymbolId, SymbolTraits, paths,
};

pub use change::Diff;
pub use footprint::Footprint;
pub use guidance::{Guidance, Passage, Role, rules_out};
pub use precedents::Archive;
pub use subject::{Intent, Subject};

use crate::promises::{Promise, promises};
use crate::sweep::testing::reached_by_tests;

const LONGEST_CODE: usize = 160;

/// The text of a file.
pub type Read<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

/// A repository, as every subject sees it.
pub struct Terrain<'a> {
    facts: &'a Facts,
    /// Of the whole project.
    claims: Vec<&'a Claim>,
    read: Read<'a>,
    /// By node, as are the next two: whether a test may lead to it in any way, and whether resolved references do.
    may_be_tested: Vec<bool>,
    is_tested: Vec<bool>,
    promises: Vec<Promise>,
}

impl<'a> Terrain<'a> {
    /// The facts need their shapes, and any history has to be whole as far as it goes.
    pub fn new(facts: &'a Facts, claims: Vec<&'a Claim>, read: Read<'a>) -> Self {
        Self {
            facts,
            claims,
            read,
            may_be_tested: reached_by_tests(facts),
            is_tested: called_by_tests(facts),
            promises: promises(facts),
        }
    }

    fn history(&self) -> Option<&'a History> {
        self.facts.history.as_ref()
    }

    fn path(&self, file: FileId) -> &'a str {
        &self.facts.file(file).path
    }

    /// What the language imports: a file, or a folder.
    fn module(&self, file: FileId) -> &'a str {
        match self.facts.language_of(file).map(|it| it.modules) {
            Some(ModuleLayout::Folder) => {
                Some(paths::parent(self.path(file))).filter(|it| !it.is_empty()).unwrap_or(".")
            }
            _ => self.path(file),
        }
    }

    /// The file of a node that is code of the product.
    fn home(&self, node: NodeId) -> Option<FileId> {
        let is_code = matches!(self.facts.graph.node(node), Node::File(_) | Node::Symbol(_));
        let file = self.facts.file_of(node).filter(|_| is_code && !self.facts.is_test_code(node))?;
        is_product(self.facts.file(file)).then_some(file)
    }

    fn symbol_at(&self, node: NodeId) -> Option<SymbolId> {
        self.facts.graph.symbol_at(node)
    }

    /// That of a symbol, or of the file whose loose code it is.
    fn name(&self, node: NodeId) -> String {
        let file = || self.facts.file_of(node).map_or("", |it| paths::file_name(self.path(it))).to_owned();
        self.symbol_at(node).map_or_else(file, |it| self.facts.qualified_name(it))
    }

    /// `None` if there is no such line.
    fn anchor(&self, at: Location, note: String) -> Option<Anchor> {
        let (file, line) = (self.path(at.file), at.line.max(1));
        let text = (self.read)(file)?;
        let code = text.lines().nth(line as usize - 1)?.trim().chars().take(LONGEST_CODE).collect();
        Some(Anchor { file: file.to_owned(), line, code, note })
    }

    /// The line that has a symbol's name, below its comments and decorators.
    fn declaration(&self, id: SymbolId) -> Location {
        let (symbol, start) = (self.facts.symbol(id), self.facts.location(id));
        let text = (self.read)(self.path(symbol.file)).unwrap_or_default();
        let own = text.lines().zip(1..).skip(start.line.saturating_sub(1) as usize);
        let mut own = own.take(symbol.extent.lines() as usize);
        let is_it = |line: &str| {
            !is_comment(line) && !line.trim_start().starts_with('@') && line.contains(symbol.name.as_str())
        };
        Location { line: own.find(|it| is_it(it.0)).map_or(start.line, |it| it.1), ..start }
    }
}

/// By node. That a file is loaded runs none of its functions, and a call through an interface may run another's.
fn called_by_tests(facts: &Facts) -> Vec<bool> {
    let graph = &facts.graph;
    let nodes = || (0..graph.node_count()).map(NodeId::new);
    let mut reached = Vec::from_iter(nodes().map(|it| !graph.is_group(it) && facts.is_test_code(it)));
    let mut pending = Vec::from_iter(nodes().filter(|it| reached[it.index()]));
    while let Some(node) = pending.pop() {
        let calls = graph.outgoing(node).filter(|edge| {
            graph.symbol_at(edge.to).is_some_and(|it| {
                edge.kind == EdgeKind::Use
                    || edge.kind == EdgeKind::Hook
                        && facts.symbol(it).traits.contains(SymbolTraits::CONSTRUCTOR)
            })
        });
        pending.extend(calls.map(|it| it.to).filter(|it| !std::mem::replace(&mut reached[it.index()], true)));
    }
    reached
}

/// Code that the project writes, in any language, and that is not a test.
fn is_product(file: &File) -> bool {
    let is_code = file.language.is_some() || file.other_language.is_some();
    is_code && file.traits.contains(FileTraits::MAINTAINED) && !file.is_test()
}

fn is_comment(line: &str) -> bool {
    ["//", "/*", "*", "#"].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// Some names in backticks, and how many more there are.
fn some<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    arrears_model::wording::list_some(names.into_iter().map(|it| format!("`{}`", it.as_ref())).collect(), 3)
}

/// `2 of its 5 functions`, or the like for all or none.
fn of_its(part: usize, whole: usize, noun: &str) -> String {
    let all = arrears_model::wording::count(whole, noun);
    match (part, whole) {
        (1, 1) => format!("its only {noun}"),
        (0, _) => format!("none of its {noun}s"),
        _ if part == whole => format!("all of its {all}"),
        _ => format!("{} of its {all}", arrears_model::wording::number(part)),
    }
}

//! The edges, and what else the linker learns, as they pile up.

use std::sync::Arc;

use arrears_model::{
    Argument, Call, ConstantBranch, EcosystemId, Edge, EdgeKind, Entry, FileId, Gap, Location, Name, NodeId,
    PackageId, Role, RuntimeId, SymbolId, Tool,
};

use rustc_hash::FxHashSet;

use arrears_ir::FileIr;
use arrears_ir::project::Source;

#[derive(Clone, Default)]
pub struct Found {
    pub edges: Vec<Edge>,
    pub entries: Vec<Entry>,
    pub branches: Vec<ConstantBranch>,
    pub gaps: Vec<Gap>,
    pub tools: Vec<(PackageId, Tool)>,
    /// Methods that are taken from their class.
    pub borrowed_methods: Vec<SymbolId>,
    /// Types in signatures that may be API, by the symbol that has the signature.
    pub signatures: Vec<(SymbolId, SymbolId)>,
    /// Types that are the type of a field, or are handed over as a description or to code from outside.
    pub described: Vec<SymbolId>,
    /// A class in an annotation, with a member that is read from such a value.
    pub narrowed: Vec<(SymbolId, SymbolId)>,
    /// For [`arrears_model::Facts::libraries`].
    pub libraries: Vec<(Name, Name)>,
    /// Package names that imports spell.
    pub imported_packages: FxHashSet<(EcosystemId, Name)>,
    /// A package, and an outside package that its code imports.
    pub needed: Vec<(PackageId, Name)>,
    /// A package, and another of the repository whose files it imports.
    pub borrowed: Vec<(PackageId, PackageId)>,
    /// Imports from outside that belong to no declared dependency.
    pub strays: Vec<Stray>,
    /// Fixtures, by the name under which they are asked for.
    pub fixtures: Vec<(Name, SymbolId)>,
    /// Functions that turned out to be tests.
    pub tests: Vec<SymbolId>,
    pub uses: Vec<(Target, Use)>,
}

impl Found {
    /// Room that is never written to costs nothing, while a list that outgrows its room is copied.
    pub fn with_room_for(sources: &[Arc<Source>]) -> Self {
        let total = |count: fn(&FileIr) -> usize| sources.iter().map(|it| count(&it.ir)).sum();
        let edges = total(|it| {
            it.references.len() + it.mentions.len() + 8 * (it.declarations.len() + it.imports.len())
        });
        let uses = total(|it| it.outline.calls.len() + it.outline.bare.len());
        Self { edges: Vec::with_capacity(edges), uses: Vec::with_capacity(uses), ..Self::default() }
    }

    pub fn absorb(&mut self, part: Self) {
        self.edges.extend(part.edges);
        self.entries.extend(part.entries);
        self.branches.extend(part.branches);
        self.gaps.extend(part.gaps);
        self.tools.extend(part.tools);
        self.borrowed_methods.extend(part.borrowed_methods);
        self.signatures.extend(part.signatures);
        self.described.extend(part.described);
        self.narrowed.extend(part.narrowed);
        self.libraries.extend(part.libraries);
        self.imported_packages.extend(part.imported_packages);
        self.needed.extend(part.needed);
        self.borrowed.extend(part.borrowed);
        self.strays.extend(part.strays);
        self.fixtures.extend(part.fixtures);
        self.tests.extend(part.tests);
        self.uses.extend(part.uses);
    }

    pub fn join(&mut self, from: NodeId, kind: EdgeKind, to: NodeId) {
        self.add(Origin { from, line: 0, note: None }, kind, to);
    }

    pub fn add(&mut self, origin: Origin, kind: EdgeKind, to: NodeId) {
        self.edges.push(Edge { from: origin.from, to, kind, line: origin.line, note: origin.note });
    }

    pub fn add_all(&mut self, origin: Origin, kind: EdgeKind, targets: impl IntoIterator<Item = NodeId>) {
        targets.into_iter().for_each(|to| self.add(origin, kind, to));
    }

    pub fn enter(&mut self, node: NodeId, role: Role, reason: &str) {
        self.entries.push(Entry { node, role, reason: reason.into() });
    }
}

#[derive(Clone, Copy)]
pub struct Stray {
    pub file: FileId,
    pub origin: Origin,
    pub name: Name,
    /// The program copes without it.
    pub is_optional: bool,
}

/// The near end of an edge.
#[derive(Clone, Copy)]
pub struct Origin {
    pub from: NodeId,
    pub line: u32,
    pub note: Option<Name>,
}

impl Origin {
    pub const OUTSIDE: Self = Self::at(arrears_model::Graph::OUTSIDE, 0);

    pub const fn at(from: NodeId, line: u32) -> Self {
        Self { from, line, note: None }
    }

    pub fn noting(self, note: impl Into<Name>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol(SymbolId),
    /// Any method with this name, since the receiver is unknown.
    Named(RuntimeId, Name),
}

#[derive(Clone)]
pub struct Use {
    pub user: NodeId,
    pub at: Location,
    /// Set for a call.
    pub arguments: Option<Box<[Argument]>>,
    /// It is called through its type, so a receiver is the first argument.
    pub is_unbound: bool,
    pub type_arguments: Vec<Name>,
}

impl Use {
    pub fn as_call(&self) -> Option<Call> {
        Some(Call { caller: self.user, at: self.at, arguments: self.arguments.clone()? })
    }
}

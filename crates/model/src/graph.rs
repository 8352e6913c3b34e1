//! The reference graph: who could be using what, and how we know.

use crate::{DependencyId, FileId, Name, NodeId, ResourceId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// Whatever lies beyond the repository. An edge from here holds unconditionally.
    Outside,
    /// The code that runs when a file is loaded.
    File(FileId),
    Symbol(SymbolId),
    Dependency(DependencyId),
    Resource(ResourceId),
    /// Everything that a file or a type offers to others.
    Surface(NodeId),
    /// Items that one reference cannot tell apart, such as all members with one name. Going through
    /// a group keeps the number of edges linear.
    Group,
}

/// How one node reaches another.
///
/// The first two blocks are plain uses. The rest are observations, which only a check can turn into
/// evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    // Resolved.
    /// A reference to exactly this item.
    Use,
    /// An assignment to it from elsewhere.
    Write,
    /// An import loads this file or package.
    Load,
    /// A command or a page runs this file.
    Run,
    /// An import statement names it. That alone is no use, but a removal strands the import.
    Import,
    /// From a symbol to its container, or between the pieces of one name.
    Part,
    /// From a member to the one it overrides.
    Override,

    // Possible.
    /// A reference that could be to this item, or to one in this group.
    Maybe,
    /// From a group, a surface or an overridden member. It holds once the target's container is live.
    Candidate,
    /// From a group or a surface, whatever the state of the target's container.
    Includes,
    /// From a container to what lives with it.
    Hook,

    // Dynamic.
    /// A glob, or an import with a computed part, matches this file.
    Glob,
    /// An import whose target is computed in full could load this file.
    ComputedImport,
    /// A member access whose name is computed could reach it.
    ComputedMember,
    /// The same, with a fixed part that it fits, on a receiver that may be of its class.
    Chosen,
    /// A name that resolves to nothing could be this item.
    Unresolved,
    /// The subclasses of one of its bases are listed.
    Subclass,
    /// A scan of the program looks for the subtypes of one of its bases.
    Discovered,
    /// An import names a module that is not in the repository, and that module could load this file.
    MissingModule,
    /// A file or folder that could not be read could use it.
    Unread,

    // Implicit.
    /// An enum or namespace is iterated, indexed or passed on.
    Enumerated,
    /// A value is handed to code that we cannot see into.
    Handed,
    /// The same, by way of a collection, a field, a result or a construct that is not followed.
    Escaped,
    /// An annotation names this enum, and a library may parse values into it.
    Reflected,
    /// The platform calls a method of this name on any object that has one.
    Protocol,
    /// A well-known interface has a method of this name, and its type satisfies that unasked.
    WellKnown,
    /// A test may put it in the place of code with the same name.
    Double,
    /// A library may read or write the property that it is named after.
    Accessor,
    /// Its type may satisfy an outside interface that has a method of this name.
    Satisfies,
    /// Its name is that of a type in use, with a suffix that a platform may look for.
    Suffixed,
    /// A value of its enum is made out of raw bytes.
    FromBytes,
    /// Outside code is handed one of its supertypes, and may search for the subtypes.
    Scanned,
    /// It has the shape of what a hosting service calls.
    Hosted,
    /// A comment tells a linter that it is unused on purpose.
    Excused,
    /// It speaks of a console, at which a person may call it.
    Interactive,
    /// A module is loaded whole, by a string or a convention.
    Whole,
    /// A framework or a known base class calls it by name.
    Convention,

    /// Its objects reach libraries, and the summary of one has its name.
    Summarised,
    /// A library imports modules with the name of this one.
    Autoloaded,
    /// A library puts together names of its shape.
    Shaped,

    // Side effects.
    /// A known decorator or base class registers it when its file loads.
    Registered,
    /// Its initialiser, or a decorator in the repository, may have an effect when its file loads.
    Effect,
    /// Removing it would renumber the members after it.
    Ordinal,

    // Obligations.
    /// It is declared API of a published package.
    Declared,
    /// The front of a bundle passes it on.
    Bundled,
    /// Outsiders could import it.
    Importable,
    /// An instance of this type may reach outsiders.
    Exposed,

    // Resources.
    /// It is served or published, so outsiders may link to it.
    Served,
    /// A library may ask for it by a name of its own.
    Requested,

    // Unknowns.
    UnknownDecorator,
    /// A base class outside the repository may call this member.
    OutsideBase,
    /// A plugin of its base's library has no summary, and may call this member.
    Plugin,
    /// A base class outside the repository may register this class.
    UnknownBase,
    /// A base class outside the repository may belong to a framework that loads this type by its place.
    UnknownFramework,
    /// It is declared in the package of a dependency.
    StandsIn,

    // Dependencies.
    /// A script runs one of its programs.
    Program,
    /// Another dependency, a framework or a compiler option needs it.
    Required,
    /// Another dependency or a tool may load it.
    Optional,
    /// Its import name is a guess.
    GuessedName,
    /// A package that does not declare it imports it.
    Hoisted,

    // Textual.
    /// A string or a setting gives its path, module or qualified name.
    Named,
    /// A string could be its name or the end of its path.
    Spelled,
    /// A template, or code in a language with no front end, uses its name.
    Template,
    /// A string or a setting names a folder that holds it.
    Folder,
    /// A glob in a string or a setting matches it.
    Pattern,
    /// Code in the documentation names it.
    Documented,
    /// Its name occurs in a file that could not be parsed.
    Unparsed,
    /// An `arrears: keep` comment stands on it.
    KeepComment,
}

impl EdgeKind {
    /// Whether plain reachability follows it, before any check has run.
    #[inline]
    pub fn is_use(self) -> bool {
        self <= Self::Hook && self != Self::Import
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: EdgeKind,
    /// In the file of `from`; 0 if it stands on no line.
    pub line: u32,
    /// The string, decorator, base class or tool behind an observation.
    pub note: Option<Name>,
}

/// Nodes are laid out as: outside, files, symbols, dependencies, then surfaces and groups, and last resources.
#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    first_symbol: u32,
    first_dependency: u32,
    edges: Vec<Edge>,
    outgoing: Adjacency,
    incoming: Adjacency,
}

/// The note on the doubt that some host loads a package which nothing here imports.
pub const UNSEEN_HOST: &str = "a host of its package";

impl Graph {
    pub const OUTSIDE: NodeId = NodeId(0);

    pub fn new(files: usize, symbols: usize, dependencies: usize) -> Self {
        let mut nodes = vec![Node::Outside];
        nodes.extend((0..files).map(|index| Node::File(FileId::new(index))));
        let first_symbol = nodes.len() as u32;
        nodes.extend((0..symbols).map(|index| Node::Symbol(SymbolId::new(index))));
        let first_dependency = nodes.len() as u32;
        nodes.extend((0..dependencies).map(|index| Node::Dependency(DependencyId::new(index))));
        Self { nodes, first_symbol, first_dependency, ..Self::default() }
    }

    /// Adds a surface, a group or a resource. Call it before [`Self::connect`].
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }

    pub fn connect(&mut self, edges: Vec<Edge>) {
        self.outgoing = Adjacency::new(self.nodes.len(), &edges, |edge| edge.from);
        self.incoming = Adjacency::new(self.nodes.len(), &edges, |edge| edge.to);
        self.edges = edges;
    }

    /// Takes out the edges that `is_cut`.
    pub fn cut(&mut self, is_cut: impl Fn(&Edge) -> bool) {
        let edges = std::mem::take(&mut self.edges);
        self.connect(edges.into_iter().filter(|it| !is_cut(it)).collect());
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.index()]
    }

    #[inline]
    pub fn file(&self, id: FileId) -> NodeId {
        NodeId(1 + id.0)
    }

    #[inline]
    pub fn symbol(&self, id: SymbolId) -> NodeId {
        NodeId(self.first_symbol + id.0)
    }

    pub fn dependency(&self, id: DependencyId) -> NodeId {
        NodeId(self.first_dependency + id.0)
    }

    #[inline]
    pub fn symbol_at(&self, id: NodeId) -> Option<SymbolId> {
        if let Node::Symbol(symbol) = self.node(id) { Some(symbol) } else { None }
    }

    /// Whether the node only stands for others.
    #[inline]
    pub fn is_group(&self, id: NodeId) -> bool {
        matches!(self.node(id), Node::Surface(_) | Node::Group)
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn outgoing(&self, from: NodeId) -> impl Iterator<Item = &Edge> {
        self.outgoing.of(from).iter().map(|&index| &self.edges[index as usize])
    }

    pub fn incoming(&self, to: NodeId) -> impl Iterator<Item = &Edge> + Clone {
        self.incoming.of(to).iter().map(|&index| &self.edges[index as usize])
    }
}

/// The positions of a list's items, grouped by node and otherwise in their first order.
#[derive(Debug, Default)]
pub struct Adjacency {
    starts: Vec<u32>,
    positions: Vec<u32>,
}

impl Adjacency {
    pub fn new<T>(nodes: usize, items: &[T], node_of: impl Fn(&T) -> NodeId) -> Self {
        let mut starts = vec![0u32; nodes + 1];
        for item in items {
            starts[node_of(item).index() + 1] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        let mut next = starts.clone();
        let mut positions = vec![0; items.len()];
        for (position, item) in items.iter().enumerate() {
            let slot = &mut next[node_of(item).index()];
            positions[*slot as usize] = position as u32;
            *slot += 1;
        }
        Self { starts, positions }
    }

    #[inline]
    pub fn of(&self, node: NodeId) -> &[u32] {
        &self.positions[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

//! What code that is not in the flow graph does from the start: the language, frameworks, and unknown users.

use arrears_ir::Reflection;
use arrears_ir::knowledge::Carry;
use arrears_model::{Edge, EdgeKind, FileId, NodeId, Role, SymbolId, SymbolKind, SymbolTraits, Visibility};
use rustc_hash::FxHashMap;

use super::solver::Solver;
use crate::flow_graph::{Cause, Foreign, Object, Rule, Source};
use crate::{Found, Linker};

impl Linker<'_> {
    fn is_code(&self, symbol: SymbolId) -> bool {
        matches!(
            self.facts.symbol(symbol).kind,
            SymbolKind::Function | SymbolKind::Method | SymbolKind::Component | SymbolKind::Test
        )
    }

    fn unseen_behind(&self, edge: &Edge) -> Unseen {
        use EdgeKind::*;
        let is_known =
            || self.facts.graph.symbol_at(edge.to).is_none_or(|it| self.is_built_by_known_code(it));
        match (edge.kind, edge.note) {
            // It is what a framework reads from a file, or one of its hooks among the tests.
            (Hook, Some(framework))
                if self.facts.is_test_code(edge.from) || self.is_known_framework(framework) =>
            {
                if is_known() {
                    Unseen::Known
                } else {
                    Unseen::Users
                }
            }
            (Hook, Some(_)) => Unseen::Users,
            // Another language has it under another name, which values do not follow.
            (Maybe, Some(_)) => Unseen::Users,
            (Convention | Registered | OutsideBase | Plugin, _) if is_known() => Unseen::Known,
            (kind, _) => Unseen::behind(kind),
        }
    }

    /// A method that the language calls, for an operator or a loop.
    pub(super) fn is_hook(&self, member: SymbolId) -> bool {
        let symbol = self.facts.symbol(member);
        let other = SymbolTraits::CONSTRUCTOR | SymbolTraits::ABSTRACT;
        symbol.kind == SymbolKind::Method
            && symbol.traits.contains(SymbolTraits::WITH_OWNER)
            && !symbol.traits.intersects(other)
    }
}

/// What an edge says of a symbol's users.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unseen {
    /// Their calls are in the flow graph.
    No,
    /// Known code calls it, and uses its results.
    Known,
    /// They have its name from a string of ours. To get at a member they must hold its object, and the flow says whether
    /// a stranger does.
    Named,
    /// They give it arguments, and what they can do with its results is accounted for.
    Callers,
    /// It is the platform, which gives the result to whoever uses the object.
    Platform,
    /// They also use its results. Of a class, they use the members that have an edge of their own.
    Users,
    /// They hold it as a value, and may pass it anywhere.
    Holders,
}

impl Unseen {
    fn behind(kind: EdgeKind) -> Self {
        use EdgeKind::*;
        match kind {
            _ if kind <= Hook => Self::No,
            Effect | Ordinal | Documented | Glob | ComputedImport | Reflected => Self::No,
            Chosen => Self::No,
            Summarised | Shaped | Accessor => Self::Known,
            Spelled => Self::Named,
            Declared | Importable | Exposed | Bundled => Self::Callers,
            Protocol | WellKnown | Satisfies => Self::Platform,
            ComputedMember | Unresolved | Enumerated | Whole | Unread | Unparsed => Self::Holders,
            _ => Self::Users,
        }
    }
}

impl Solver<'_, '_> {
    /// What each symbol holds that no assignment gives it.
    pub fn seed_members(&mut self) {
        let (linker, facts) = (self.linker, &self.linker.facts);
        let mut is_defined = vec![false; 2 * facts.symbols.len()];
        for file in (0..facts.files.len()).map(FileId::new) {
            let defined = linker
                .ir(file)
                .flow
                .definitions
                .iter()
                .filter_map(|it| linker.owner_symbol(file, Some(it.0)));
            defined.for_each(|it| is_defined[self.layout.symbol(it).0 as usize] = true);
        }
        for id in (0..facts.symbols.len()).map(SymbolId::new) {
            let (symbol, node) = (facts.symbol(id), self.layout.symbol(id));
            let class = symbol
                .container
                .map(|it| linker.symbols.first_declaration(it))
                .filter(|&it| facts.symbol(it).kind.has_members());
            if linker.semantics(symbol.file).reflection == Reflection::Nothing {
                continue;
            }
            if symbol.kind.is_type() {
                let id = linker.symbols.first_declaration(id);
                self.insert(node, Object::Class(id));
                self.seed_class(id);
            } else if !linker.is_variable(id) && !is_defined[node.0 as usize] {
                self.insert(node, Object::UNKNOWN);
            } else if let Some(class) = class.filter(|_| linker.is_hook(id)) {
                self.on(node, Rule::Hook(class, Foreign::Unknown));
            } else if linker.is_code(id)
                && class.is_none()
                && symbol.traits.contains(SymbolTraits::WITH_OWNER)
            {
                self.open(id, Cause::UseOf(id));
            }

            if linker.is_code(id)
                && symbol.traits.contains(SymbolTraits::OVERRIDES)
                && class.is_some_and(|it| !linker.hierarchy.joined_bases(it).is_empty())
            {
                self.use_from_outside(
                    id,
                    if linker.is_built_by_known_code(id) { Unseen::Known } else { Unseen::Users },
                );
            }
        }
    }

    fn seed_class(&mut self, class: SymbolId) {
        let linker = self.linker;
        let Some(ecosystem) = linker.ecosystem(linker.facts.symbol(class).file) else { return };
        let is_passive =
            |name| {
                linker.project.knowledge.base(ecosystem, name).is_some_and(|rule| {
                    !rule.registers && rule.hooks.as_ref().is_some_and(|it| it.is_empty())
                })
            };
        let bases = linker.hierarchy.joined_bases(class);
        // The members of an enum are objects of it that nothing is seen to make.
        if linker.facts.symbol(class).kind == SymbolKind::Enum
            || !bases.iter().all(|it| is_passive(&it.name))
            || !linker.declaration(class).decorators.is_empty()
        {
            self.share(class, Some(linker.builder_of(class)));
        }
        if linker.has_unknown_base(class) {
            self.open_members(Object::Instance(class), Cause::UseOf(class));
            self.note_leak(linker.facts.symbol(class).file, Cause::UseOf(class));
        } else if bases
            .iter()
            .any(|it| !is_passive(&it.name) && linker.summarised_base(class, it.name).is_some())
        {
            self.use_by_name(Object::Instance(class), None);
            // Where classes load themselves, most have a known base, and its library keeps their objects to itself.
            let is_closed =
                |name| linker.project.knowledge.base(ecosystem, name).is_some_and(|it| it.is_closed);
            if !linker.semantics(linker.facts.symbol(class).file).autoloads()
                && !bases.iter().all(|it| is_closed(&it.name))
            {
                self.may_come_back(Object::Instance(class));
            }
        }
    }

    /// A parameter of a test, or of another fixture, gets what the fixture of its name gives.
    pub fn seed_fixtures(&mut self, found: &Found) {
        let (linker, mut results) = (self.linker, FxHashMap::default());
        for &(name, fixture) in &found.fixtures {
            let made =
                *results.entry(name).or_insert_with(|| self.new_items(Some(self.layout.symbol(fixture))));
            let nothing = self.new_node(None);
            self.on(self.layout.symbol(fixture), Rule::Visit(nothing, made, None));
            self.on(made, Rule::Unpack(made));
        }
        let files = (0..linker.sources.len()).map(FileId::new);
        for file in files.filter(|&it| !results.is_empty() && linker.facts.file(it).is_test()) {
            for param in &linker.ir(file).flow.params {
                let Some(&made) = results.get(&param.name) else { continue };
                self.copy_first(Source::Node(made), self.layout.expr(file, param.place));
            }
        }
    }

    /// Any edge but a plain reference stands for a use that the flow graph does not have.
    pub fn seed_unseen_users(&mut self, found: &Found) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let mut pending = Vec::from_iter(
            found
                .entries
                .iter()
                .map(|it| (it.node, if it.role == Role::Test { Unseen::Known } else { Unseen::Users })),
        );
        let mut inside: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for edge in &found.edges {
            if graph.is_group(edge.from) && matches!(edge.kind, EdgeKind::Candidate | EdgeKind::Includes) {
                inside.entry(edge.from).or_default().push(edge.to);
            }
            if let (EdgeKind::UnknownDecorator, Some(id)) = (edge.kind, graph.symbol_at(edge.to)) {
                self.note_leak(linker.facts.symbol(id).file, Cause::UseOf(id));
            }
            let unseen = linker.unseen_behind(edge);
            pending.extend((unseen != Unseen::No).then_some((edge.to, unseen)));
        }
        let mut reached = vec![0u8; graph.node_count()];
        while let Some((node, unseen)) = pending.pop() {
            let (known, bit) = (&mut reached[node.index()], 1 << unseen as u8);
            if std::mem::replace(known, *known | bit) & bit != 0 {
                continue;
            }
            pending.extend(inside.get(&node).into_iter().flatten().map(|&it| (it, unseen)));
            let Some(id) = graph.symbol_at(node) else { continue };
            if linker.facts.symbol(id).traits.contains(SymbolTraits::SPARE) {
                self.found.join(linker.container_node(id), EdgeKind::Hook, node);
            }
            let symbol = linker.facts.symbol(id);
            let is_hidden = symbol.kind == SymbolKind::Field && symbol.visibility != Visibility::Public;
            let unseen = match unseen {
                Unseen::Named if symbol.container.is_some() && linker.is_built_by_known_code(id) => {
                    Unseen::Known
                }
                Unseen::Named => Unseen::Users,
                _ => unseen,
            };
            match unseen {
                // There reflection gives out no field that is not public.
                _ if is_hidden && linker.semantics(symbol.file).has_implicit_interfaces => {}
                Unseen::Holders => {
                    let is_member = linker.facts.symbol(id).container.is_some();
                    _ = is_member && self.summarise(id, None);
                    self.open(id, Cause::UseOf(id))
                }
                _ if linker.is_type(id) => {
                    let maker = if unseen == Unseen::Known { Foreign::Known } else { Foreign::Unknown };
                    self.share(linker.symbols.first_declaration(id), Some(maker))
                }
                Unseen::Callers if linker.is_code(id) => {
                    self.on(self.layout.symbol(id), Rule::Enter(Foreign::Unknown))
                }
                Unseen::Callers if linker.semantics(linker.facts.symbol(id).file).is_static => {
                    self.insert(self.layout.symbol(id), Object::UNKNOWN)
                }
                _ => self.use_from_outside(id, unseen),
            }
        }
    }

    /// A method of iteration is the platform's to call, whichever base asks for it.
    fn use_from_outside(&mut self, id: SymbolId, user: Unseen) {
        let (linker, symbol) = (self.linker, self.linker.facts.symbol(id));
        let is_carrier =
            |it| linker.project.knowledge.behaviour(it, None, Some(symbol.name)).carry == Carry::Copies;
        let class = symbol
            .container
            .filter(|_| symbol.kind == SymbolKind::Method)
            .map(|it| linker.symbols.first_declaration(it));
        match class.filter(|&it| {
            user == Unseen::Platform
                || (linker.ecosystem(symbol.file).is_some_and(is_carrier) && !linker.has_unknown_base(it))
        }) {
            Some(class) => self.on(self.layout.symbol(id), Rule::Hook(class, Foreign::Known)),
            None if user == Unseen::Known => self.release_symbol(id),
            None => self.open(id, Cause::UseOf(id)),
        }
    }
}

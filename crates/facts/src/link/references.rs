//! Edges for what the code does with each value.

use arrears_model::{
    ConstantBranch, Edge, FileId, Language, NodeId, SymbolId, SymbolKind, SymbolTraits, Via, Visibility,
    paths,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::{Value, Values};
use super::hierarchy::OutsideBase;
use super::nodes::Namesakes;
use super::{Found, Linker, Origin};
use crate::resolver::Module;
use crate::unit::{Affixes, Branch, Reference, Relation, Term, TermId, Usage};

/// A function *leaks* if what it is passed may reach code that we cannot see into. That is only
/// known once every file is linked, so the calls that pass on our objects wait here.
#[derive(Default)]
pub struct Leaks {
    leaking: Vec<SymbolId>,
    /// The second function passes one of its parameters to the first.
    forwards: Vec<(SymbolId, SymbolId)>,
    /// The edge that holds if this function leaks.
    waiting: Vec<(SymbolId, Edge)>,
    /// Functions that list the subclasses of some class, and the calls that pass a class to a function.
    listing: Vec<SymbolId>,
    classes: Vec<(SymbolId, Origin, SymbolId)>,
}

impl Leaks {
    pub fn absorb(&mut self, other: Self) {
        self.leaking.extend(other.leaking);
        self.forwards.extend(other.forwards);
        self.waiting.extend(other.waiting);
        self.listing.extend(other.listing);
        self.classes.extend(other.classes);
    }
}

/// The references of one file, with the value of each term worked out once.
struct FileLinker<'l, 'a> {
    linker: &'l Linker<'a>,
    file: FileId,
    language: Language,
    values: Vec<Option<Values>>,
    found: &'l mut Found,
}

impl Linker<'_> {
    pub(super) fn link_references(&self, file: FileId, found: &mut Found) {
        let (unit, Some(language)) = (self.unit(file), self.language(file)) else { return };
        let mut linker =
            FileLinker { linker: self, file, language, values: vec![None; unit.terms.len()], found };
        unit.references.iter().for_each(|reference| linker.link(reference));
        unit.branches.iter().for_each(|branch| linker.branch(branch));
    }

    fn link_subclasses(&self, origin: Origin, class: SymbolId, found: &mut Found) {
        let heirs = self.hierarchy.descendants(class).iter().map(|&heir| self.facts.graph.symbol(heir));
        found.add_all(origin.noting(self.facts.symbol(class).name), Via::Subclass, heirs);
    }

    pub(super) fn link_leaks(&self, found: &mut Found) {
        let Leaks { leaking: mut pending, forwards, waiting, listing, classes } =
            std::mem::take(&mut found.leaks);
        for (_, origin, class) in classes.into_iter().filter(|(callee, ..)| listing.contains(callee)) {
            self.link_subclasses(origin, class, found);
        }
        let mut callers: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        forwards.into_iter().for_each(|(callee, caller)| callers.entry(callee).or_default().push(caller));
        let mut leaking = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if leaking.insert(function) {
                pending.extend(callers.get(&function).into_iter().flatten());
                // Calling a class calls its constructor.
                let class = self.facts.symbol(function).container.filter(|_| self.is_constructor(function));
                pending.extend(
                    class
                        .iter()
                        .flat_map(|class| std::iter::once(class).chain(self.hierarchy.descendants(*class))),
                );
            }
        }
        found
            .edges
            .extend(waiting.into_iter().filter(|(callee, _)| leaking.contains(callee)).map(|(_, edge)| edge));
    }
}

impl FileLinker<'_, '_> {
    fn values(&mut self, term: TermId) -> Values {
        self.values[term.0 as usize].get_or_insert_with(|| self.linker.evaluate(self.file, term)).clone()
    }

    fn link(&mut self, reference: &Reference) {
        let linker = self.linker;
        let origin = Origin::at(linker.owner_node(self.file, reference.owner), reference.line);
        let owner = linker.owner_symbol(self.file, reference.owner).map(|it| linker.symbols.first_piece(it));
        let is_collection = matches!(linker.unit(self.file).term(reference.term), Term::Holding(..));
        // A collection's items have each escaped already. What is left is where the whole goes.
        if is_collection && !matches!(reference.usage, Usage::Argument(_) | Usage::AssignedTo(_)) {
            return;
        }
        let values = self.values(reference.term);
        match reference.usage {
            Usage::Read => return self.read(origin, reference.term, &values),
            Usage::Write => {
                let variables = values
                    .iter()
                    .filter_map(|value| value.symbol())
                    .filter(|&it| linker.facts.symbol(it).kind != SymbolKind::Field);
                return self.found.add_all(
                    origin,
                    Via::Write,
                    variables.map(|it| linker.facts.graph.symbol(it)),
                );
            }
            _ => {}
        }
        let is_this = matches!(linker.unit(self.file).term(reference.term), Term::This(_));
        let held = linker.held(&values);
        for &value in &held {
            // Inside an enum, `cls` is the enum.
            let value = match value {
                Value::Instance(class) if is_this && linker.facts.symbol(class).kind == SymbolKind::Enum => {
                    Value::Symbol(class)
                }
                _ => value,
            };
            match reference.usage {
                Usage::Run | Usage::Call if !matches!(value, Value::Module(_)) => {
                    self.enumerate(origin, value)
                }
                Usage::Stored => self.enumerate(origin, value),
                Usage::Escapes => self.escape(origin, value),
                Usage::Argument(callee) => self.pass(origin, owner, value, callee),
                Usage::AssignedTo(target) => self.assign(origin, value, target),
                Usage::Signature | Usage::Reflected => {
                    self.declare_type(origin, owner, value, reference.usage)
                }
                Usage::Computed(ends) => self.compute(origin, owner, value, ends, held.len() == 1),
                Usage::Indexed if matches!(value, Value::Unknown | Value::Parameter) => {}
                Usage::Indexed => self.compute(origin, owner, value, Affixes::default(), false),
                Usage::Subclasses => self.list_subclasses(origin, owner, value),
                Usage::Submodules => self.list_submodules(origin, value),
                Usage::Read | Usage::Write | Usage::Run | Usage::Call => {}
            }
        }
    }

    fn read(&mut self, origin: Origin, term: TermId, values: &[Value]) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let term = linker.unit(self.file).term(term);
        for &value in values {
            match (value, term) {
                (Value::Symbol(symbol), _) => self.found.add(origin, Via::Use, graph.symbol(symbol)),
                (Value::Module(Module::File(file)), Term::Member(..)) => {
                    self.found.add(origin, Via::Load, graph.file(file))
                }
                (Value::Unknown, Term::Member(_, name)) => {
                    self.found.add_all(
                        origin,
                        Via::Maybe,
                        linker.nodes.group(Namesakes::Members(self.language), name),
                    );
                }
                (Value::Unbound(name), _) => self.unbound(origin, name, matches!(term, Term::Global(_))),
                _ => {}
            }
        }
        // `Color.__members__` and its like reach every member.
        if let Term::Member(object, name) = term
            && values.contains(&Value::Unknown)
            && !matches!(name.as_str(), "name" | "value")
        {
            for value in linker.held(&self.values(object)) {
                let is_this = matches!(linker.unit(self.file).term(object), Term::This(_));
                match value {
                    Value::Instance(class) if is_this => self.enumerate(origin, Value::Symbol(class)),
                    Value::Symbol(_) => self.enumerate(origin, value),
                    _ => {}
                }
            }
        }
    }

    /// A name with no binding: a global of some script, an auto-import, or an export that we lost.
    fn unbound(&mut self, origin: Origin, name: arrears_model::Name, is_global: bool) {
        let linker = self.linker;
        self.found.add_all(
            origin.noting(name),
            Via::Unresolved,
            linker.nodes.group(Namesakes::Anywhere, name),
        );
        for file in linker.nodes.components(&name).into_iter().filter(|&file| is_global && file != self.file)
        {
            let via = if linker.nodes.is_auto_imported(file) { Via::Maybe } else { Via::Unresolved };
            let default = linker.member_of(Value::Module(Module::File(file)), "default".into());
            let symbols =
                default.iter().filter_map(|value| value.symbol()).map(|it| linker.facts.graph.symbol(it));
            self.found.add_all(origin.noting(name), via, symbols.chain([linker.facts.graph.file(file)]));
        }
    }

    /// Whoever holds a module, an enum or a namespace can reach all of it.
    fn enumerate(&mut self, origin: Origin, value: Value) {
        let linker = self.linker;
        let is_namespace = |piece: &SymbolId| {
            matches!(linker.facts.symbol(*piece).kind, SymbolKind::Enum | SymbolKind::Namespace)
        };
        let (surface, name) = match value {
            Value::Module(Module::File(file)) => {
                (linker.module_values(file), paths::file_name(linker.path(file)).into())
            }
            Value::Symbol(symbol)
                if linker.surface(symbol).is_some()
                    && linker.symbols.pieces(&linker.facts, &symbol).iter().any(is_namespace) =>
            {
                (linker.surface(symbol), linker.facts.symbol(symbol).name)
            }
            _ => return,
        };
        self.found.add_all(origin.noting(name), Via::Enumerated, surface);
    }

    /// The class of an instance, or a class itself.
    fn class_of(&self, value: Value) -> Option<SymbolId> {
        match value {
            Value::Instance(class) | Value::Holding(class) => Some(class),
            Value::Symbol(class) if self.linker.is_type(class) => Some(class),
            _ => None,
        }
    }

    /// The class of which a function returns an instance.
    fn product_of(&self, value: Value) -> Option<SymbolId> {
        let linker = self.linker;
        let function = value.symbol().filter(|&it| linker.facts.symbol(it).kind == SymbolKind::Function)?;
        let results = linker.evaluate(linker.facts.symbol(function).file, linker.declaration(function).value);
        results.into_iter().find_map(|result| self.class_of(result))
    }

    fn escape(&mut self, origin: Origin, value: Value) {
        self.enumerate(origin, value);
        // In a published package, an object that we lose sight of may end up with an outsider.
        if let Some(class) = self.class_of(value).filter(|_| self.linker.is_published(self.file)) {
            self.found.add_all(origin, Via::Exposed, self.linker.surface(class));
        }
    }

    fn pass(&mut self, origin: Origin, owner: Option<SymbolId>, value: Value, callee: TermId) {
        let linker = self.linker;
        self.escape(origin, value);
        let surface = match value {
            Value::Module(Module::File(file)) => linker.file_surface(file),
            _ => self
                .class_of(value)
                .or_else(|| self.product_of(value))
                .and_then(|class| linker.surface(class)),
        };
        let forwarder = owner.filter(|_| value == Value::Parameter);
        if surface.is_none() && forwarder.is_none() {
            return;
        }
        let callees = linker.held(&self.values(callee));
        let handed = |to: NodeId| {
            let note = Some(linker.spell(self.file, callee).as_str().into());
            Edge { from: origin.from, to, via: Via::Handed, line: origin.line, note }
        };
        if self.is_opaque(callee, &callees) {
            self.found.edges.extend(surface.map(handed));
            return self.found.leaks.leaking.extend(forwarder);
        }
        for function in callees.iter().filter_map(|callee| callee.symbol()) {
            self.found.leaks.waiting.extend(surface.map(|to| (function, handed(to))));
            self.found.leaks.classes.extend(value.symbol().map(|class| (function, origin, class)));
            self.found.leaks.forwards.extend(forwarder.map(|caller| (function, caller)));
        }
    }

    /// Whether a callee is outside code that may call methods of its arguments.
    fn is_opaque(&self, callee: TermId, values: &[Value]) -> bool {
        let (linker, Some(ecosystem)) = (self.linker, self.linker.ecosystem(self.file)) else { return false };
        let mut names = linker.outside_names(self.file, callee, values);
        let is_blind = |name: &str| linker.project.knowledge.lists(ecosystem, |data| &data.blind_calls, name);
        if names.iter().any(|name| is_blind(name)) {
            return false;
        }
        // A method of an unknown receiver is ours if we have one by that name.
        let is_ours =
            |method: &str| linker.nodes.group(Namesakes::Members(self.language), method.into()).is_some();
        names.retain(|name| !name.strip_prefix("?.").is_some_and(is_ours));
        let mut classes = values.iter().filter_map(|value| value.symbol());
        !names.is_empty() || classes.any(|class| self.inherits_constructor(class))
    }

    fn inherits_constructor(&self, class: SymbolId) -> bool {
        self.has_unknown_base(self.linker.hierarchy.outside_bases(class))
            && !self.linker.symbols.members(class).iter().any(|&member| self.linker.is_constructor(member))
    }

    fn has_unknown_base(&self, bases: &[OutsideBase]) -> bool {
        let Some(ecosystem) = self.linker.ecosystem(self.file) else { return false };
        let is_unknown = |name| {
            self.linker.project.knowledge.base(ecosystem, name).is_none_or(|rule| rule.hooks.is_none())
        };
        bases.iter().any(|base| base.relation != Relation::Implements && is_unknown(&base.name))
    }

    fn assign(&mut self, origin: Origin, value: Value, target: TermId) {
        let linker = self.linker;
        let targets = self.values(target);
        let symbols =
            || targets.iter().filter_map(|target| target.symbol()).map(|it| linker.facts.symbol(it));
        // An outside base class may read any field, and use what it finds there.
        let is_for_a_base = symbols()
            .filter_map(|it| it.container)
            .any(|class| self.has_unknown_base(linker.hierarchy.joined_bases(class)));
        // A field of our own is followed when it is read.
        if !is_for_a_base
            && symbols().any(|it| it.kind == SymbolKind::Field && it.visibility != Visibility::Public)
        {
            return self.enumerate(origin, value);
        }
        self.escape(origin, value);
        let is_beyond_sight = is_for_a_base
            || targets.iter().any(|it| it.outside_name().is_some())
            || symbols().any(|it| it.container.is_none());
        if let Some(class) = self.class_of(value).filter(|_| is_beyond_sight) {
            self.found.add_all(
                origin.noting(linker.spell(self.file, target).as_str()),
                Via::Handed,
                linker.surface(class),
            );
        }
    }

    fn declare_type(&mut self, origin: Origin, owner: Option<SymbolId>, value: Value, usage: Usage) {
        let Some(named) = self.class_of(value) else { return };
        let symbol = self.linker.facts.symbol(named);
        if usage == Usage::Reflected && symbol.kind == SymbolKind::Enum {
            self.found.add_all(origin.noting(symbol.name), Via::Reflected, self.linker.surface(named));
        }
        self.found
            .signatures
            .extend(owner.filter(|_| self.linker.is_published(self.file)).map(|owner| (owner, named)));
    }

    fn compute(
        &mut self,
        origin: Origin,
        owner: Option<SymbolId>,
        value: Value,
        ends: Affixes,
        is_only_value: bool,
    ) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let origin = origin.noting(ends.pattern());
        let matching = |symbol: &SymbolId| {
            ends.matches(&linker.facts.symbol(*symbol).name)
                && !linker
                    .facts
                    .symbol(*symbol)
                    .traits
                    .intersects(SymbolTraits::WITH_OWNER | SymbolTraits::SEALED)
        };
        match value {
            Value::Module(Module::File(file)) => {
                let exports = linker.unit(file).exports.iter().filter(|export| ends.matches(&export.name));
                let values = exports
                    .flat_map(|export| linker.evaluate(file, export.term))
                    .filter(|it| it.symbol().is_some());
                self.found.add_all(
                    origin,
                    Via::ComputedMember,
                    values.filter_map(|it| linker.at_run_time(it)),
                );
                let own = linker
                    .facts
                    .file(file)
                    .symbol_ids()
                    .filter(|&it| file == self.file && linker.facts.symbol(it).container.is_none());
                self.found.add_all(
                    origin,
                    Via::ComputedMember,
                    own.filter(matching).map(|it| graph.symbol(it)),
                );
                if ends.is_open() || !linker.symbols.stars(file).is_empty() {
                    self.found.add_all(origin, Via::ComputedMember, linker.module_values(file));
                }
            }
            Value::Symbol(class) | Value::Instance(class) | Value::Super(class)
                if linker.surface(class).is_some() =>
            {
                self.enumerate(origin, value);
                let members = linker
                    .hierarchy
                    .family(class)
                    .into_iter()
                    .flat_map(|class| linker.symbols.members(class));
                self.found.add_all(
                    origin,
                    Via::ComputedMember,
                    members.copied().filter(matching).map(|it| graph.symbol(it)),
                );
            }
            Value::Unknown | Value::Parameter if !ends.is_open() => {
                let groups = linker
                    .nodes
                    .member_groups(self.language, &ends.prefix)
                    .filter(|(name, _)| ends.matches(name));
                self.found.add_all(origin, Via::ComputedMember, groups.map(|(_, group)| group));
            }
            Value::Unknown | Value::Parameter => {
                self.reflects_on_anything(owner);
                // With no other clue to the receiver, the other classes beside this code are the likely ones.
                let own_class = owner.and_then(|owner| linker.facts.symbol(owner).container);
                let classes = linker
                    .facts
                    .file(self.file)
                    .symbol_ids()
                    .filter(|&it| is_only_value && Some(it) != own_class)
                    .filter_map(|it| linker.surface(it));
                self.found.add_all(origin, Via::ComputedMember, classes);
            }
            _ => {}
        }
    }

    /// The owner inspects some value. That may be an argument, or one that its constructor stored.
    fn reflects_on_anything(&mut self, owner: Option<SymbolId>) {
        let class = owner.and_then(|owner| self.linker.facts.symbol(owner).container);
        self.found.leaks.leaking.extend(owner.into_iter().chain(class));
    }

    fn list_subclasses(&mut self, origin: Origin, owner: Option<SymbolId>, value: Value) {
        match self.class_of(value) {
            Some(class) => self.linker.link_subclasses(origin, class, self.found),
            None => self.found.leaks.listing.extend(owner),
        }
    }

    fn list_submodules(&mut self, origin: Origin, value: Value) {
        let linker = self.linker;
        let folder = match value {
            Value::Module(Module::File(file)) => linker.project.tree.folder_of(file),
            Value::Module(Module::Folder(folder)) => folder.as_str(),
            // Some package that the caller chose.
            _ => return self.found.add_all(origin, Via::ComputedImport, linker.nodes.folder("")),
        };
        let origin = origin.noting(format!("{folder}/*").as_str());
        for (file, _) in linker
            .project
            .tree
            .under(folder)
            .filter(|&(file, _)| linker.language(file) == Some(self.language))
        {
            self.found.add(origin, Via::Glob, linker.facts.graph.file(file));
            self.found.add_all(origin, Via::Whole, linker.module_values(file));
        }
    }

    fn branch(&mut self, branch: &Branch) {
        let linker = self.linker;
        let [Value::Symbol(flag)] = self.values(branch.condition)[..] else { return };
        let symbol = linker.facts.symbol(flag);
        let is_fixed = symbol.kind == SymbolKind::Constant
            && symbol.container.is_none()
            && !symbol.traits.contains(SymbolTraits::REASSIGNED);
        if let Some(value) = linker.declaration(flag).flag.filter(|_| is_fixed)
            && let Some(extent) = if value { branch.when_false } else { branch.when_true }
        {
            self.found.branches.push(ConstantBranch {
                owner: linker.owner_node(self.file, branch.owner),
                flag,
                value,
                extent,
            });
        }
    }
}

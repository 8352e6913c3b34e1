//! Where our objects go: into code that we cannot see into, which may call any of their members.

use arrears_model::{EdgeKind, NodeId, SymbolId, SymbolKind, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::found::{Escape, Escapes};
use super::hierarchy::OutsideBase;
use super::references::FileLinker;
use super::value::{Value, Values};
use super::{Found, Linker, Origin};
use arrears_ir::resolver::Module;
use arrears_ir::{Expr, ExprId, Relation, Usage};

impl Linker<'_> {
    pub(super) fn link_subclasses(&self, origin: Origin, class: SymbolId, found: &mut Found) {
        let subclasses =
            self.hierarchy.descendants(class).iter().map(|&subclass| self.facts.graph.symbol(subclass));
        // Where nothing loads files, listing them is a search that may also leave some out.
        let kind = if self.semantics(self.facts.symbol(class).file).loads_files {
            EdgeKind::Subclass
        } else {
            EdgeKind::ComputedImport
        };
        found.add_all(origin.noting(self.facts.symbol(class).name), kind, subclasses);
    }

    pub(super) fn link_escapes(&self, found: &mut Found) {
        let Escapes { escaping, forwards, waiting, accepted, listing, classes } =
            std::mem::take(&mut found.escapes);
        let mut callers: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        forwards.into_iter().for_each(|(callee, caller)| callers.entry(callee).or_default().push(caller));
        let [escaping, listing] = [escaping, listing].map(|it| self.with_callers(it, &callers));
        for (_, origin, class) in classes.into_iter().filter(|(callee, ..)| listing.contains(callee)) {
            self.link_subclasses(origin, class, found);
        }
        let accepted = FxHashSet::from_iter(accepted);
        let escapes = |function, class: Option<SymbolId>| {
            let mut line =
                class.iter().flat_map(|it| std::iter::once(it).chain(self.hierarchy.ancestors(*it)));
            escaping.contains(&function) && !line.any(|&it| accepted.contains(&(function, it)))
        };
        for (_, it) in
            waiting.into_iter().filter(|(callee, it)| callee.is_none_or(|callee| escapes(callee, it.class)))
        {
            let subclasses = it
                .class
                .iter()
                .filter(|_| it.with_subclasses)
                .flat_map(|&base| self.hierarchy.descendants(base));
            let surfaces =
                std::iter::once(it.surface).chain(subclasses.filter_map(|&subclass| self.surface(subclass)));
            found.add_all(
                it.origin.noting(self.spell(it.file, it.callee).as_str()),
                EdgeKind::Handed,
                surfaces,
            );
        }
    }

    /// These functions, and all that pass their parameters on to them.
    fn with_callers(
        &self,
        mut pending: Vec<SymbolId>,
        callers: &FxHashMap<SymbolId, Vec<SymbolId>>,
    ) -> FxHashSet<SymbolId> {
        let mut reached = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if !reached.insert(function) {
                continue;
            }
            pending.extend(callers.get(&function).into_iter().flatten());
            // Calling a class calls its constructor, or sets the fields that it declares.
            let symbol = self.facts.symbol(function);
            if let Some(class) =
                symbol.container.filter(|_| symbol.kind == SymbolKind::Field || self.is_constructor(function))
            {
                pending.push(class);
                pending.extend(self.hierarchy.descendants(class));
            }
        }
        reached
    }
}

impl FileLinker<'_, '_> {
    /// A property of an object literal is one of the things that it holds.
    pub(super) fn passed_along(&mut self, argument: ExprId) -> Values {
        match self.linker.ir(self.file).expr(argument) {
            Expr::Member(object, name)
                if self.linker.semantics(self.file).has_object_literals && name != "length" =>
            {
                self.held(object).into_iter().filter(|it| matches!(it, Value::Holding(_))).collect()
            }
            _ => Values::new(),
        }
    }

    pub(super) fn accept(&mut self, owner: Option<SymbolId>, value: Value) {
        let (linker, Some(function), Value::Instance(class)) = (self.linker, owner, value) else { return };
        if linker.facts.symbol(class).kind == SymbolKind::Class {
            let made = linker.facts.symbol(function).container.filter(|_| linker.is_constructor(function));
            self.found.escapes.accepted.extend(made.into_iter().chain([function]).map(|it| (it, class)));
        }
    }

    pub(super) fn escape(&mut self, origin: Origin, value: Value) {
        self.enumerate(origin, value);
        // In a published package, an object that we lose sight of may end up with an outsider.
        // A static language shows that in its signatures.
        let can_stray = self.linker.is_published(self.file) && !self.linker.semantics(self.file).is_static;
        if let Some(class) = self.linker.class_of(value).filter(|_| can_stray) {
            self.found.add_all(origin, EdgeKind::Exposed, self.linker.surface(class));
        }
    }

    pub(super) fn pass(
        &mut self,
        origin: Origin,
        owner: Option<SymbolId>,
        value: Value,
        callee: ExprId,
        may_be_subclass: bool,
    ) {
        let linker = self.linker;
        self.escape(origin, value);
        let surfaces: SmallVec<[NodeId; 2]> = match value {
            Value::Module(Module::File(file)) => linker.file_surface(file).into_iter().collect(),
            _ => {
                let classes = std::iter::once(value)
                    .chain(linker.returned_by(value))
                    .filter_map(|it| linker.class_of(it));
                classes.filter_map(|class| linker.surface(class)).collect()
            }
        };
        let forwarder = owner.filter(|_| value == Value::Parameter);
        if surfaces.is_empty() && forwarder.is_none() {
            return;
        }
        let (file, callees) = (self.file, self.held(callee));
        let class = if let Value::Instance(class) = value { Some(class) } else { None };
        let with_subclasses = may_be_subclass && !linker.semantics(file).is_static;
        let handed = |to| {
            surfaces
                .iter()
                .map(move |&surface| (to, Escape { origin, file, callee, surface, class, with_subclasses }))
        };
        if self.is_opaque(callee, &callees) {
            self.found.escapes.waiting.extend(handed(None));
            return self.found.escapes.escaping.extend(forwarder);
        }
        for function in callees.iter().filter_map(|callee| callee.symbol()) {
            self.found.escapes.waiting.extend(handed(Some(function)));
            self.found.escapes.classes.extend(value.symbol().map(|class| (function, origin, class)));
            self.found.escapes.forwards.extend(forwarder.map(|caller| (function, caller)));
        }
    }

    /// Whether a callee is outside code that may call methods of its arguments.
    fn is_opaque(&self, callee: ExprId, values: &[Value]) -> bool {
        let (linker, Some(ecosystem)) = (self.linker, self.linker.ecosystem(self.file)) else { return false };
        let mut names = linker.outside_names(self.file, callee, values);
        let is_blind = |name: &str| linker.project.knowledge.lists(ecosystem, |data| &data.blind_calls, name);
        if names.iter().any(|name| is_blind(name)) {
            return false;
        }
        // A method of an unknown receiver is ours if we have one by that name.
        let is_ours = |method: &str| {
            // Nor can another package have one that we could call by a private name.
            let is_private =
                linker.semantics(self.file).exports_by_capital && !method.starts_with(char::is_uppercase);
            is_private || linker.members_named(self.file, method.into()).next().is_some()
        };
        names.retain(|name| !name.strip_prefix("?.").is_some_and(is_ours));
        let mut classes = values.iter().filter_map(|value| match *value {
            // Here a value is also handed over by being given an interface that embeds an outside one.
            Value::Instance(class)
                if linker.semantics(self.file).has_implicit_interfaces
                    && linker.facts.symbol(class).kind == SymbolKind::Interface =>
            {
                Some(class)
            }
            _ => value.symbol(),
        });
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

    pub(super) fn assign(&mut self, origin: Origin, owner: Option<SymbolId>, value: Value, target: ExprId) {
        let linker = self.linker;
        let targets = self.values(target);
        if let (Value::Parameter, Some(setter)) = (value, owner) {
            return self
                .found
                .escapes
                .forwards
                .extend(targets.iter().filter_map(|it| Some((it.symbol()?, setter))));
        }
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
        if let Some(class) = linker.class_of(value).filter(|_| is_beyond_sight) {
            self.found.add_all(
                origin.noting(linker.spell(self.file, target).as_str()),
                EdgeKind::Handed,
                linker.surface(class),
            );
        }
    }

    pub(super) fn declare_type(
        &mut self,
        origin: Origin,
        owner: Option<SymbolId>,
        value: Value,
        usage: Usage,
    ) {
        let (linker, semantics) = (self.linker, self.linker.semantics(self.file));
        if let (Value::Outside(name), Some(method), true) = (value, owner, semantics.has_implicit_interfaces)
        {
            let symbol = linker.facts.symbol(method);
            let is_foreign = linker.resolver(self.file).is_library_name(&name);
            if is_foreign && symbol.kind == SymbolKind::Method && symbol.visibility == Visibility::Public {
                let holder = Origin { from: linker.container_node(method), ..origin };
                self.found.add(
                    holder.noting(format!("its signature has `{name}`").as_str()),
                    EdgeKind::Satisfies,
                    origin.from,
                );
            }
        }
        let is_alias =
            |it: &SymbolId| semantics.is_static && linker.facts.symbol(*it).kind == SymbolKind::Type;
        let Some(named) = linker.class_of(value).or(value.symbol().filter(is_alias)) else { return };
        let symbol = self.linker.facts.symbol(named);
        if usage == Usage::Reflected
            && symbol.kind == SymbolKind::Enum
            && (!semantics.is_static || linker.uses_libraries(self.file))
        {
            self.found.add_all(origin.noting(symbol.name), EdgeKind::Reflected, self.linker.surface(named));
        }
        self.found.signatures.extend(
            owner
                .filter(|_| linker.is_published(self.file) || semantics.is_static)
                .map(|owner| (owner, named)),
        );
    }
}

//! Edges for members, subclasses and submodules that code finds by a computed name.

use arrears_model::{EdgeKind, SymbolId, SymbolKind, SymbolTraits};

use super::references::FileLinker;
use super::value::Value;
use super::{Found, Linker, Origin};
use arrears_ir::resolver::Module;
use arrears_ir::{Affixes, Expr, ExprId};

/// A computed name links no member with one of these traits.
pub const NEVER_CHOSEN: SymbolTraits = SymbolTraits::WITH_OWNER.union(SymbolTraits::SEALED);

/// The edge to a member that a computed name fits, on a receiver that is known to be of its class.
pub fn chosen_by(ends: Affixes) -> EdgeKind {
    if ends.is_telling() { EdgeKind::Chosen } else { EdgeKind::ComputedMember }
}

impl Linker<'_> {
    /// Whether reading the member gives a value. A decorator may have made a property of a method.
    pub(super) fn is_data(&self, member: SymbolId) -> bool {
        let symbol = self.facts.symbol(member);
        symbol.kind != SymbolKind::Method
            || symbol.traits.intersects(SymbolTraits::GETTER | SymbolTraits::SETTER | SymbolTraits::IN_FIELD)
            || !self.declaration(member).decorators.is_empty()
    }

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

    pub(super) fn link_borrowed_methods(&self, found: &mut Found) {
        let mut methods = std::mem::take(&mut found.borrowed_methods);
        methods.sort_unstable();
        methods.dedup();
        for method in methods {
            let file = self.facts.symbol(method).file;
            let ir = self.ir(file);
            for reference in
                ir.references.iter().filter(|it| self.owner_symbol(file, it.owner) == Some(method))
            {
                if let Expr::Member(object, name) = ir.expr(reference.expr)
                    && let Expr::This(_) = ir.expr(object)
                {
                    let origin = Origin::at(self.facts.graph.symbol(method), reference.line);
                    found.add_all(origin, EdgeKind::Maybe, self.members_named(file, name));
                }
            }
        }
    }
}

impl FileLinker<'_, '_> {
    pub(super) fn compute(&mut self, origin: Origin, value: Value, ends: Affixes) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let origin = origin.noting(ends.pattern());
        let matching = |symbol: &SymbolId| {
            ends.matches(&linker.facts.symbol(*symbol).name)
                && !linker.facts.symbol(*symbol).traits.intersects(NEVER_CHOSEN)
        };
        match value {
            Value::Module(Module::File(file)) => {
                let exports = linker.ir(file).exports.iter().filter(|export| ends.matches(&export.name));
                let values = exports
                    .flat_map(|export| linker.evaluate(file, export.expr))
                    .filter(|it| it.symbol().is_some());
                self.found.add_all(
                    origin,
                    EdgeKind::ComputedMember,
                    values.filter_map(|it| linker.at_run_time(it)),
                );
                let own = linker
                    .facts
                    .file(file)
                    .symbol_ids()
                    .filter(|&it| file == self.file && linker.facts.symbol(it).container.is_none());
                self.found.add_all(
                    origin,
                    EdgeKind::ComputedMember,
                    own.filter(matching).map(|it| graph.symbol(it)),
                );
                if ends.is_open() || !linker.symbols.stars(file).is_empty() {
                    self.found.add_all(origin, EdgeKind::ComputedMember, linker.module_values(file));
                }
                // In CommonJS the module may be a class or an instance.
                let whole = linker.held(&linker.member_of(value, "default".into()));
                for whole in
                    whole.into_iter().filter(|it| matches!(it, Value::Symbol(_) | Value::Instance(_)))
                {
                    self.compute(origin, whole, ends);
                }
            }
            Value::Symbol(class) | Value::Instance(class) | Value::Super(class)
                if linker.surface(class).is_some() =>
            {
                self.enumerate(origin, value);
                let members = linker.hierarchy.family(class).flat_map(|class| linker.symbols.members(class));
                self.found.add_all(
                    origin,
                    chosen_by(ends),
                    members.copied().filter(matching).map(|it| graph.symbol(it)),
                );
            }
            Value::Unknown if !ends.is_open() => {
                self.found.add_all(
                    origin,
                    EdgeKind::ComputedMember,
                    linker.groups.members_like(self.runtime, ends),
                );
            }
            _ => {}
        }
    }

    pub(super) fn inspect(&mut self, origin: Origin, value: Value) {
        let linker = self.linker;
        let Some(class) = linker.class_of(value) else {
            return self.compute(origin, value, Affixes::default());
        };
        self.enumerate(origin, value);
        let members = linker.hierarchy.family(class).flat_map(|class| linker.symbols.members(class));
        let read = members
            .filter(|&&it| linker.is_data(it) && !linker.facts.symbol(it).traits.intersects(NEVER_CHOSEN));
        self.found.add_all(
            origin.noting("*"),
            EdgeKind::ComputedMember,
            read.map(|&it| linker.facts.graph.symbol(it)),
        );
    }

    /// A class among the tests that is taken as a value is likely to be their data, all of it.
    pub(super) fn inspect_fixture(&mut self, origin: Origin, value: Value) {
        let facts = &self.linker.facts;
        let Some(class) = value.symbol().filter(|&it| facts.file(facts.symbol(it).file).is_test()) else {
            return;
        };
        let is_inside = |id: &SymbolId| facts.outwards(*id).skip(1).any(|it| it == class);
        let inside = facts.file(facts.symbol(class).file).symbol_ids().filter(is_inside);
        self.found.add_all(
            origin.noting("*"),
            EdgeKind::ComputedMember,
            inside.map(|it| facts.graph.symbol(it)),
        );
    }

    /// A method that is taken from its class can be run on any object, so its receiver's members go by name.
    pub(super) fn borrow(&mut self, origin: Origin, object: ExprId, members: &[Value]) {
        let (linker, facts) = (self.linker, &self.linker.facts);
        let is_method = |it: &SymbolId| {
            facts.symbol(*it).kind == SymbolKind::Method
                && !facts.symbol(*it).traits.contains(SymbolTraits::STATIC)
                && linker.declaration(*it).decorators.is_empty()
        };
        for method in members.iter().filter_map(|it| it.symbol()).filter(is_method) {
            let Some(class) =
                self.values(object).iter().filter_map(|it| it.symbol()).find(|&it| linker.is_type(it))
            else {
                return;
            };
            let mut around = facts.graph.symbol_at(origin.from).into_iter().flat_map(|it| facts.outwards(it));
            if !around.any(|it| it == class || linker.hierarchy.ancestors(it).contains(&class)) {
                self.found.borrowed_methods.push(method);
            }
        }
    }

    pub(super) fn list_submodules(&mut self, origin: Origin, value: Value) {
        let linker = self.linker;
        let folder = match value {
            Value::Module(Module::File(file)) => linker.project.tree.folder_of(file),
            Value::Module(Module::Folder(_, folder)) => folder.as_str(),
            // Some package that the caller chose.
            _ => return self.found.add_all(origin, EdgeKind::ComputedImport, linker.groups.folder("")),
        };
        let origin = origin.noting(format!("{folder}/*").as_str());
        for (file, _) in
            linker.project.tree.under(folder).filter(|&(file, _)| linker.runtime(file) == Some(self.runtime))
        {
            self.found.add(origin, EdgeKind::Glob, linker.facts.graph.file(file));
            self.found.add_all(origin, EdgeKind::Whole, linker.module_values(file));
        }
    }
}

//! Edges for members, subclasses and submodules that code finds by a computed name.

use arrears_model::{EdgeKind, SymbolId, SymbolTraits};

use super::Origin;
use super::references::FileLinker;
use super::value::Value;
use arrears_ir::Affixes;
use arrears_ir::resolver::Module;

impl FileLinker<'_, '_> {
    pub(super) fn compute(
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
                    self.compute(origin, owner, whole, ends, false);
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
                    EdgeKind::ComputedMember,
                    members.copied().filter(matching).map(|it| graph.symbol(it)),
                );
            }
            Value::Unknown | Value::Parameter if !ends.is_open() => {
                self.found.add_all(
                    origin,
                    EdgeKind::ComputedMember,
                    linker.groups.members_like(self.runtime, ends),
                );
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
                self.found.add_all(origin, EdgeKind::ComputedMember, classes);
            }
            _ => {}
        }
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

    /// The owner inspects some value. That may be an argument, or one that its constructor stored.
    fn reflects_on_anything(&mut self, owner: Option<SymbolId>) {
        let class = owner.and_then(|owner| self.linker.facts.symbol(owner).container);
        self.found.escapes.escaping.extend(owner.into_iter().chain(class));
    }

    pub(super) fn list_subclasses(&mut self, origin: Origin, owner: Option<SymbolId>, value: Value) {
        match self.linker.class_of(value) {
            Some(class) => self.linker.link_subclasses(origin, class, self.found),
            None => self.found.escapes.listing.extend(owner),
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

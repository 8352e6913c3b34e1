//! Reading and writing the members and items of objects.

use arrears_ir::{Expr, Receives, Relation};
use arrears_model::{FileId, Name, SymbolId, SymbolKind};

use super::solver::Solver;
use crate::flow_graph::{Cause, Foreign, Index, Node, Object, Rule, Source};
use crate::{Linker, Origin};

impl Linker<'_> {
    /// Whether it extends a class from outside that neither a data file nor a summary describes.
    pub(super) fn has_unknown_base(&self, class: SymbolId) -> bool {
        let Some(ecosystem) = self.ecosystem(self.facts.symbol(class).file) else { return false };
        let is_unknown =
            |name| self.project.knowledge.base(ecosystem, name).is_none_or(|rule| rule.hooks.is_none());
        let is_stranger = |name| self.export(self.facts.symbol(class).file, name).is_none();
        let mut bases = self.hierarchy.joined_bases(class).iter();
        bases.any(|base| {
            base.relation != Relation::Implements && is_unknown(&base.name) && is_stranger(base.name)
        })
    }

    /// Where that which the class has from outside comes from.
    pub(super) fn builder_of(&self, class: SymbolId) -> Foreign {
        let is_known = || self.hierarchy.line(class).all(|it| self.is_built_by_known_code(it));
        *self.layout.builders[class.index()]
            .get_or_init(|| if is_known() { Foreign::Known } else { Foreign::Unknown })
    }

    /// Whether a base from outside, a decorator or the language gives it members that the source does not show.
    pub(super) fn has_unseen_members(&self, class: SymbolId) -> bool {
        !self.hierarchy.joined_bases(class).is_empty()
            || self.facts.symbol(class).kind == SymbolKind::Enum
            || self.hierarchy.line(class).any(|it| !self.declaration(it).decorators.is_empty())
    }

    /// For an interface that no lambda or outsider can implement. With no class of ours, a library makes proxies of it.
    fn is_implemented_only_here(&self, interface: SymbolId) -> bool {
        let file = self.facts.symbol(interface).file;
        let (semantics, mut heirs) = (
            self.semantics(file),
            self.hierarchy.descendants(interface).iter().map(|&it| self.facts.symbol(it)),
        );
        semantics.enforces_types
            && !(semantics.has_lambdas || semantics.has_implicit_interfaces || self.is_published(file))
            && heirs.any(|it| it.kind == SymbolKind::Class && !self.facts.file(it.file).is_test())
    }

    /// Whether every value of the type is an object of one of our classes.
    pub(crate) fn has_no_other_kinds(&self, class: SymbolId) -> bool {
        matches!(self.facts.symbol(class).kind, SymbolKind::Class | SymbolKind::Enum)
            || self.is_implemented_only_here(class)
    }

    fn intercepts_stores(&self, class: SymbolId) -> bool {
        let hooks = self.semantics(self.facts.symbol(class).file).store_hooks;
        hooks.iter().any(|&name| self.layout.member(class, name.into(), true).is_some())
    }

    /// The class of a method that remembers the object that it was taken from.
    fn class_of_method(&self, file: FileId, closure: u32) -> Option<SymbolId> {
        let ir = self.ir(file);
        (ir.flow.closures[closure as usize].receiver == Receives::First).then_some(())?;
        let &(method, _) = ir.flow.definitions.iter().find(|it| ir.expr(it.1) == Expr::Closure(closure))?;
        let class = self.facts.symbol(self.owner_symbol(file, Some(method))?).container?;
        Some(self.symbols.first_declaration(class))
    }

    /// Every class whose members the object may have.
    pub(super) fn classes_of(&self, object: Object) -> Vec<SymbolId> {
        match object {
            Object::Family(class) => self.hierarchy.family(class).collect(),
            _ => object.class().into_iter().flat_map(|it| self.hierarchy.line(it)).collect(),
        }
    }

    pub(super) fn members_of(&self, object: Object) -> Vec<SymbolId> {
        self.classes_of(object).into_iter().flat_map(|it| self.symbols.members(it)).copied().collect()
    }
}

impl Solver<'_, '_> {
    pub fn origin(&self, site: Index) -> Origin {
        let site = self.flow(site).sites[site.1 as usize];
        Origin::at(site.owner, site.line)
    }

    pub fn narrow(&mut self, object: Object, class: SymbolId, to: Node) {
        let symbol = self.linker.facts.symbol(class);
        match object {
            // Where an annotation is not enforced, it may have members that the class lacks.
            Object::UNKNOWN | Object::STRANGER
                if symbol.kind == SymbolKind::Class && !self.linker.semantics(symbol.file).enforces_types =>
            {
                self.insert(self.layout.rest(class), object)
            }
            // What a library gives back may be of any class that it was given.
            Object::Foreign(Foreign::Holding(_)) if !self.linker.semantics(symbol.file).enforces_types => {
                self.insert(to, object)
            }
            Object::Foreign(_)
                if symbol.kind == SymbolKind::Class || self.linker.is_implemented_only_here(class) => {}
            // Its methods see what it was made from.
            Object::Collection(_) | Object::Function(..) if symbol.kind == SymbolKind::Newtype => {
                self.insert(self.layout.rest(class), object);
                self.items(object, self.layout.rest(class));
                self.insert(to, object);
            }
            // A lambda stands in for the interface's method, whoever calls that.
            Object::Function(..) if symbol.kind == SymbolKind::Interface => {
                self.escape(object, Cause::UseOf(class));
                self.extend(Object::Class(class), Cause::UseOf(class));
            }
            _ => {
                let impostor = object.class().filter(|&it| self.layout.tree(it) != self.layout.tree(class));
                self.impostors.extend(impostor.map(|it| (class, it)));
                self.insert(to, object)
            }
        }
    }

    /// Gives the rule all that the object has under the name.
    pub fn member(&mut self, object: Object, name: Name, is_called: bool, rule: Rule) {
        let (linker, Some(class)) = (self.linker, object.class()) else { return };
        let declared = self.layout.member(class, name, is_called);
        declared.into_iter().for_each(|it| self.on(it, rule));
        let is_own =
            || linker.hierarchy.line(class).any(|it| linker.symbols.same_name(it, name).next().is_some());
        if !linker.has_unseen_members(class) {
            // It is set from elsewhere or made up by a hook, or else no such object gets here at run time.
            if declared.is_none() {
                self.on(self.layout.rest(class), rule);
            }
            return;
        }
        if declared.is_none() || !is_own() {
            self.on(self.layout.rest(class), rule);
            let inherited = match (object, linker.builder_of(class)) {
                (Object::Class(_), Foreign::Known) => Foreign::Holding(self.finder_of(class)),
                (_, builder) => builder,
            };
            self.attach(Source::Object(Object::Foreign(inherited)), rule);
            // A method that we cannot see may keep any argument, and give out any field.
            // Where classes load themselves, whole programs share a few known bases, and those keep no more than
            // other known code does.
            let is_modest = linker.builder_of(class) == Foreign::Known
                && linker.semantics(linker.facts.symbol(class).file).autoloads();
            if let (Rule::Call(call), false) = (rule, is_modest) {
                let (call, arguments, _) = self.call_at(call);
                arguments.iter().for_each(|it| self.attach(it.1, Rule::Copy(self.layout.rest(class))));
                self.attach(Source::Object(object), Rule::Items(call.result));
            }
        }
    }

    /// The member of a record, or of a collection that is used as one.
    pub fn property(&mut self, items: Node, name: Name) -> Node {
        if let Some(&known) = self.properties.get(&(items, name)) {
            return known;
        }
        let node = self.new_node(Some(items));
        self.properties.insert((items, name), node);
        self.copy_first(Source::Node(items.unnamed()), node);
        for &(_, _, value) in self.members_at_start(items).iter().filter(|it| it.1 == name) {
            self.copy_first(value, node);
        }
        node
    }

    pub fn load(&mut self, object: Object, name: Name, to: Node) {
        match object {
            Object::Class(_) => self.member(object, name, false, Rule::Detach(to)),
            Object::Instance(_) | Object::Family(_) => self.member(object, name, false, Rule::Copy(to)),
            Object::Record(items) => {
                let property = self.property(items, name);
                self.on(property, Rule::Copy(to));
            }
            Object::Collection(items) => self.load_from_collection(items, name, to),
            // Only in a dynamic language can a function have members.
            Object::Function(file, _) if self.linker.semantics(file).is_static => {}
            Object::Function(file, index) => {
                self.escape(object, Cause::Code(file));
                self.read_signature(object, Cause::Code(file));
                let receiver = self.linker.class_of_method(file, index).map(Object::Family);
                receiver.into_iter().for_each(|it| self.insert(to, it));
                self.insert(to, Object::UNKNOWN);
            }
            Object::Foreign(_) | Object::Module(_) => {
                self.attach(self.members_named(self.layout.file(to), name), Rule::Copy(to));
                self.items(object, to);
            }
        }
    }

    /// Whoever calls a method that was taken from its class also chooses its receiver.
    pub fn detach(&mut self, object: Object, to: Node) {
        match object {
            Object::Function(file, index)
                if self.linker.ir(file).flow.closures[index as usize].receiver == Receives::First =>
            {
                self.escape(object, Cause::Code(file));
                self.insert(to, Object::UNKNOWN);
            }
            _ => {}
        }
        self.insert(to, object);
    }

    /// A function becomes a method, and an object with a setter's hook takes what is assigned to the member.
    pub fn bind(&mut self, object: Object, member: SymbolId) {
        let (linker, cause) = (self.linker, Cause::UseOf(member));
        let Some(class) =
            linker.facts.symbol(member).container.map(|it| linker.symbols.first_declaration(it))
        else {
            return;
        };
        match object {
            Object::Function(file, index) => {
                match self.closure(file, index) {
                    (closure, [first, ..]) if closure.receiver == Receives::Nothing => {
                        self.insert(self.layout.expr(file, first.place), Object::Family(class))
                    }
                    (closure, _) if closure.receiver == Receives::First => {
                        self.escape(Object::Family(class), cause)
                    }
                    _ => {}
                }
                self.escape(object, cause);
                self.insert(self.layout.symbol(member), Object::UNKNOWN);
            }
            // It may be a function that has escaped.
            Object::UNKNOWN => self.escape(Object::Family(class), cause),
            _ if object.class().is_some_and(|it| linker.intercepts_stores(it)) => self.open(member, cause),
            _ => {}
        }
    }

    /// What iterating, indexing or spreading an object can give.
    pub fn items(&mut self, object: Object, to: Node) {
        let linker = self.linker;
        self.listed.extend(object.class().map(|_| object));
        match object {
            Object::Collection(items) | Object::Record(items) => self.on(items, Rule::Copy(to)),
            // A generic class with its type arguments is written like an item.
            Object::Class(class) if linker.facts.symbol(class).kind != SymbolKind::Enum => {
                self.insert(to, object)
            }
            Object::Class(class) | Object::Instance(class) | Object::Family(class) => {
                let fields = self.fields_of(object, class);
                self.on(fields, Rule::Copy(to));
                if linker.facts.symbol(class).kind != SymbolKind::Class
                    || !linker.hierarchy.joined_bases(class).is_empty()
                {
                    self.insert(to, Object::Foreign(linker.builder_of(class)));
                }
            }
            // A generic function with its type arguments is written like an item.
            Object::Function(file, _) if linker.semantics(file).has_implicit_interfaces => {
                self.insert(to, object)
            }
            Object::Function(..) => {}
            Object::Foreign(_) => self.insert(to, object),
            Object::Module(_) => self.insert(to, Object::UNKNOWN),
        }
    }

    fn fields_of(&mut self, object: Object, class: SymbolId) -> Node {
        if let Some(&known) = self.fields.get(&object) {
            return known;
        }
        let (linker, all) = (self.linker, self.new_node(Some(self.layout.symbol(class))));
        self.fields.insert(object, all);
        let fields = linker
            .members_of(object)
            .into_iter()
            .filter(|&it| linker.is_variable(it))
            .map(|it| self.layout.symbol(it));
        Vec::from_iter(fields.chain([self.layout.rest(class)]))
            .into_iter()
            .for_each(|it| self.on(it, Rule::Copy(all)));
        all
    }

    pub fn store(&mut self, object: Object, name: Option<Name>, value: Source, site: Index) {
        if object.class().is_some_and(|it| self.linker.intercepts_stores(it)) {
            self.attach(value, Rule::Escape(Cause::At(site)));
        }
        let to = match (object, object.class(), name) {
            (Object::Collection(items), _, None) => items,
            (Object::Collection(items) | Object::Record(items), ..) => {
                self.attach(value, Rule::Copy(items));
                name.map_or(items.unnamed(), |name| self.property(items, name))
            }
            (_, Some(class), Some(name)) => match self.layout.member(class, name, false) {
                Some(member) => member,
                // A base from outside may have a setter of that name.
                None if self.linker.has_unknown_base(class) => {
                    return self.attach(value, Rule::Escape(Cause::At(site)));
                }
                None => {
                    self.attach(
                        if self.linker.has_unseen_members(class) { value } else { Source::Nothing },
                        Rule::Release,
                    );
                    self.layout.rest(class)
                }
            },
            (_, Some(_), None) => {
                self.open_fields(object);
                return self.attach(value, Rule::Escape(Cause::At(site)));
            }
            _ => {
                if let Some(all) =
                    name.zip(self.linker.runtime(site.0)).and_then(|(name, runtime)| self.ask(runtime, name))
                {
                    self.attach(value, Rule::Copy(all.unnamed()));
                }
                // With no keeper, nothing would show where it goes once it is read again.
                let holder = if let Object::Foreign(it @ Foreign::Holding(_)) = object {
                    it
                } else {
                    Foreign::Unknown
                };
                return self.attach(value, Self::rule_for(holder, Cause::At(site)));
            }
        };
        self.attach(value, Rule::Copy(to));
    }

    /// Any of its fields may be given a value that has escaped.
    fn open_fields(&mut self, object: Object) {
        let linker = self.linker;
        for field in linker.members_of(object).into_iter().filter(|&it| linker.is_variable(it)) {
            self.insert(self.layout.symbol(field), Object::UNKNOWN);
        }
        object.class().into_iter().for_each(|class| self.insert(self.layout.rest(class), Object::UNKNOWN));
    }
}

//! Edges for what the code does with each value.

use arrears_model::{
    ConstantBranch, EdgeKind, FileId, LanguageId, Name, RuntimeId, SymbolId, SymbolKind, SymbolTraits, paths,
};

use super::flow_graph::FileFlow;
use super::groups::SameName;
use super::value::{FUEL, Value, Values, distinct};
use super::{Found, Linker, Origin};
use arrears_ir::resolver::Module;
use arrears_ir::{Affixes, Branch, Expr, ExprId, FileIr, Reference, Usage};

/// The references of one file, with the value of each expression worked out once.
pub(super) struct FileLinker<'l, 'a> {
    pub linker: &'l Linker<'a>,
    pub file: FileId,
    pub runtime: RuntimeId,
    /// The other languages of that runtime which the repository has.
    peers: Vec<LanguageId>,
    ir: &'a FileIr,
    /// By expression, the index of its values, counting from 1.
    indices: Vec<u32>,
    values: Vec<Values>,
    /// The annotations that stand in for a lookup by name.
    pub narrowed: Vec<ExprId>,
    pub found: &'l mut Found,
}

impl Linker<'_> {
    /// Returns the rules by which the file's values flow, if they matter.
    pub(super) fn link_references(&self, file: FileId, found: &mut Found) -> Option<FileFlow> {
        let (ir, runtime) = (self.ir(file), self.runtime(file)?);
        let is_a_peer =
            |it: &LanguageId| self.registry.runtime_of(*it) == runtime && Some(*it) != self.language(file);
        let mut linker = FileLinker {
            peers: self.languages.keys().copied().filter(is_a_peer).collect(),
            linker: self,
            file,
            runtime,
            ir,
            indices: vec![0; ir.exprs.len()],
            values: Vec::with_capacity(ir.exprs.len() / 2),
            narrowed: Vec::new(),
            found,
        };
        ir.references.iter().for_each(|reference| linker.link(reference));
        ir.branches.iter().for_each(|branch| linker.branch(branch));
        linker.find_uses();
        linker.describe_flow()
    }
}

impl FileLinker<'_, '_> {
    pub(super) fn values(&mut self, expr: ExprId) -> Values {
        let expr = self.ir.simplest(expr);
        if let Some(known) = self.values.get((self.indices[expr.0 as usize] as usize).wrapping_sub(1)) {
            return Values::from_slice(known);
        }
        let values = self.linker.evaluate_step(self.file, expr, FUEL, &mut |part| self.values(part));
        self.values.push(Values::from_slice(&values));
        self.indices[expr.0 as usize] = self.values.len() as u32;
        values
    }

    /// The values of an expression, with each variable replaced by what it holds.
    pub(super) fn held(&mut self, expr: ExprId) -> Values {
        let linker = self.linker;
        let values = self.values(expr);
        if matches!(values[..], [only] if only.symbol().is_none_or(|it| !linker.stands_for_content(it))) {
            return values;
        }
        let mut held = Values::new();
        for &value in &values {
            match value.symbol().filter(|&it| linker.stands_for_content(it)) {
                Some(variable) => held.extend_from_slice(
                    linker.contents[variable.index()]
                        .get_or_init(|| linker.held(&[value]).into_boxed_slice()),
                ),
                None => held.push(value),
            }
        }
        if held.len() > 1 { distinct(held) } else { held }
    }

    fn link(&mut self, reference: &Reference) {
        let linker = self.linker;
        let origin = Origin::at(linker.owner_node(self.file, reference.owner), reference.line);
        let expr = linker.ir(self.file).expr(reference.expr);
        // What a local got from a call or a choice was read where it was named.
        if reference.usage == Usage::Read && matches!(expr, Expr::Call(_) | Expr::Either(..)) {
            return;
        }
        let values = self.values(reference.expr);
        match reference.usage {
            Usage::Read => return self.read(origin, reference.expr, &values),
            Usage::Key(literal) => {
                let is_struct = |it: &Value| matches!(*it, Value::Instance(it) if linker.facts.symbol(it).kind == SymbolKind::Struct);
                if !self.values(literal).iter().all(is_struct) {
                    self.read(origin, reference.expr, &values);
                }
                return;
            }
            Usage::Imported => {
                let named = values.iter().filter_map(|value| value.symbol());
                return self.found.add_all(
                    origin,
                    EdgeKind::Import,
                    named.map(|it| linker.facts.graph.symbol(it)),
                );
            }
            Usage::Pasted(ends) => {
                let groups = linker
                    .groups
                    .members_like(self.runtime, ends)
                    .chain(linker.groups.items_like(self.runtime, ends));
                return self.found.add_all(origin.noting(ends.pattern()), EdgeKind::ComputedMember, groups);
            }
            Usage::Write => {
                let variables = values
                    .iter()
                    .filter_map(|value| value.symbol())
                    .filter(|&it| linker.facts.symbol(it).kind != SymbolKind::Field);
                return self.found.add_all(
                    origin,
                    EdgeKind::Write,
                    variables.map(|it| linker.facts.graph.symbol(it)),
                );
            }
            _ => {}
        }
        let is_this = matches!(expr, Expr::This(_));
        let held = self.held(reference.expr);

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
                Usage::Reified => {
                    self.enumerate(origin, value);
                    self.inspect_fixture(origin, value);
                    self.found.described.extend(value.symbol());
                }
                Usage::Escapes
                | Usage::Followed
                | Usage::Extended
                | Usage::Argument(_)
                | Usage::Converted(_) => {
                    self.pass_on(origin, value);
                    self.note_interface(reference.usage, value);
                }
                Usage::Signature | Usage::Reflected => {
                    let owner = linker.owner_symbol(self.file, reference.owner);
                    self.declare_type(
                        origin,
                        owner.map(|it| linker.symbols.first_declaration(it)),
                        value,
                        reference.usage,
                    )
                }
                Usage::Computed(ends) | Usage::Chosen(ends) => self.compute(origin, value, ends),
                Usage::Indexed => self.compute(origin, value, Affixes::default()),
                Usage::Inspected | Usage::Fields => self.inspect(origin, value),
                Usage::Subclasses => linker
                    .class_of(value)
                    .into_iter()
                    .for_each(|class| linker.link_subclasses(origin, class, self.found)),
                Usage::Submodules => self.list_submodules(origin, value),
                _ => {}
            }
        }
    }

    fn read(&mut self, origin: Origin, expr: ExprId, values: &[Value]) {
        let (linker, graph) = (self.linker, &self.linker.facts.graph);
        let expr = linker.ir(self.file).expr(expr);
        for &value in values {
            match (value, expr) {
                (Value::Symbol(symbol), _) => self.found.add(origin, EdgeKind::Use, graph.symbol(symbol)),
                (Value::Module(Module::File(file)), Expr::Member(..)) => {
                    self.found.add(origin, EdgeKind::Load, graph.file(file))
                }
                (Value::Unknown, Expr::Member(object, name)) if self.narrow(object, name) => {}
                (Value::Unknown, Expr::Member(_, name) | Expr::Within(_, name, _)) => {
                    self.found.add_all(origin, EdgeKind::Maybe, linker.members_named(self.file, name))
                }
                (_, Expr::Anywhere(name)) => {
                    self.found.add_all(origin, EdgeKind::Maybe, linker.items_named(self.file, name))
                }
                (Value::Unbound(_, name), Expr::Global(_)) => self.unbound(origin, name, true),
                (Value::Unbound(_, name), _) => {
                    self.unbound(origin, name, false);
                    // In CommonJS it may be a member of the class or the instance that is the module.
                    if linker.semantics(self.file).module_may_be_object {
                        self.found.add_all(origin, EdgeKind::Maybe, linker.members_named(self.file, name));
                    }
                }
                _ => {}
            }
        }
        if let Expr::Member(_, name) | Expr::Within(_, name, _) = expr
            && linker.semantics(self.file).has_extensions
        {
            self.found.add_all(
                origin,
                EdgeKind::Maybe,
                linker.groups.group(SameName::Extensions(self.runtime), name),
            );
        }
        if let Expr::Member(_, name) | Expr::Within(_, name, _) = expr {
            // A compiler may add its own ending, after a dollar.
            let name =
                name.split_once('$').filter(|_| !self.peers.is_empty()).map_or(name, |it| Name::from(it.0));
            let translated =
                self.peers.iter().filter_map(|&it| linker.groups.group(SameName::Translated(it), name));
            self.found.add_all(origin.noting(name), EdgeKind::Maybe, translated);
        }
        // Where a field and a method can share a name, finding only the field does not rule out a call.
        let semantics = linker.semantics(self.file);
        let is_field = |value: &Value| {
            value.symbol().is_some_and(|it| linker.facts.symbol(it).kind == SymbolKind::Field)
        };
        if let Expr::Member(_, name) = expr
            && semantics.fields_hide_no_methods
            && values.iter().all(is_field)
        {
            self.found.add_all(origin, EdgeKind::Maybe, linker.members_named(self.file, name));
        }
        if let Expr::Within(class, name, _) = expr
            && semantics.enum_listers.contains(&name.as_str())
        {
            let around = linker
                .owner_symbol(self.file, Some(class))
                .into_iter()
                .flat_map(|it| linker.facts.outwards(it));
            around.for_each(|class| self.enumerate(origin, Value::Symbol(class)));
            // It may also be imported from an enum.
            for &opened in &linker.ir(self.file).opened_types {
                self.values(opened).into_iter().for_each(|it| self.enumerate(origin, it));
            }
        }
        if let Expr::Member(object, _) = expr
            && !semantics.is_static
        {
            self.borrow(origin, object, values);
        }
        // `Color.__members__` and its like reach every member.
        if let Expr::Member(object, name) = expr
            && values.contains(&Value::Unknown)
            && !matches!(name.as_str(), "name" | "value")
        {
            for value in self.held(object) {
                let is_this = matches!(linker.ir(self.file).expr(object), Expr::This(_));
                match value {
                    Value::Instance(class) if is_this => self.enumerate(origin, Value::Symbol(class)),
                    Value::Symbol(_) => self.enumerate(origin, value),
                    _ => {}
                }
            }
        }
    }

    /// Whether the receiver's annotation gives classes that all have the member. Which other classes can stand in for
    /// them is then for the flow of values to say.
    fn narrow(&mut self, object: ExprId, name: Name) -> bool {
        let (linker, Some(types)) = (self.linker, self.ir.annotations(object)) else { return false };
        let mut access = |&declared: &ExprId| {
            let [Value::Instance(class), Value::Unknown] = self.values(declared)[..] else { return None };
            let is_plain = linker.facts.symbol(class).kind == SymbolKind::Class
                && !linker.semantics(self.file).is_static
                && linker.hierarchy.outside_bases(class).is_empty();
            let [Value::Symbol(member)] = linker.member_of(Value::Instance(class), name)[..] else {
                return None;
            };
            is_plain.then_some((class, member))
        };
        let Some(accesses) = types.iter().map(&mut access).collect::<Option<Vec<_>>>() else { return false };
        for declared in types.into_iter().chain([object]) {
            self.narrowed.extend((!self.narrowed.contains(&declared)).then_some(declared));
        }
        self.found.narrowed.extend(accesses);
        true
    }

    /// A value of our interface may have to be one of a library's too.
    fn note_interface(&mut self, usage: Usage, value: Value) {
        if let (Usage::Argument(target) | Usage::Converted(target), Value::Instance(class)) = (usage, value)
            && self.linker.facts.symbol(class).kind == SymbolKind::Interface
            && self.linker.semantics(self.file).has_implicit_interfaces
            && self.held(target).iter().all(|it| !matches!(it, Value::Symbol(_) | Value::Instance(_)))
        {
            self.found.described.extend(self.linker.hierarchy.line(class));
        }
    }

    /// A name with no binding: a global of some script, an auto-import, or an export that we lost.
    fn unbound(&mut self, origin: Origin, name: Name, is_global: bool) {
        let linker = self.linker;
        self.found.add_all(origin.noting(name), EdgeKind::Unresolved, linker.items_named(self.file, name));
        for file in linker.groups.components(&name).into_iter().filter(|&file| is_global && file != self.file)
        {
            let kind =
                if linker.groups.is_auto_imported(file) { EdgeKind::Maybe } else { EdgeKind::Unresolved };
            let default = linker.member_of(Value::Module(Module::File(file)), "default".into());
            let symbols =
                default.iter().filter_map(|value| value.symbol()).map(|it| linker.facts.graph.symbol(it));
            self.found.add_all(origin.noting(name), kind, symbols.chain([linker.facts.graph.file(file)]));
        }
    }

    /// Whoever holds a module, an enum or a namespace can reach all of it.
    pub(super) fn enumerate(&mut self, origin: Origin, value: Value) {
        let linker = self.linker;
        let enum_bases = linker.semantics(self.file).enum_bases;
        let is_namespace = |part: &SymbolId| {
            linker.is_namespace(*part)
                // An enum may come by way of a base class of ours.
                || linker.hierarchy.outside_bases(*part).iter().any(|base| enum_bases.iter().any(|it| base.name.starts_with(it)))
        };
        let (surface, name) = match value {
            Value::Module(Module::File(file)) => {
                (linker.module_values(file), paths::file_name(linker.path(file)).into())
            }
            Value::Symbol(symbol)
                if linker.surface(symbol).is_some()
                    && linker.symbols.declarations(&linker.facts, &symbol).iter().any(is_namespace) =>
            {
                (linker.surface(symbol), linker.facts.symbol(symbol).name)
            }
            _ => return,
        };
        self.found.add_all(origin.noting(name), EdgeKind::Enumerated, surface);
    }

    fn branch(&mut self, branch: &Branch) {
        let linker = self.linker;
        let [Value::Symbol(flag)] = self.values(branch.condition)[..] else { return };
        let symbol = linker.facts.symbol(flag);
        let is_fixed = symbol.kind == SymbolKind::Constant
            && (symbol.container.is_none() || !linker.semantics(self.file).loads_files)
            && !symbol.traits.contains(SymbolTraits::REASSIGNED)
            && linker.symbols.declarations(&linker.facts, &flag).len() == 1;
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

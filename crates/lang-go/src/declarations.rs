//! Functions, methods, types, constants and variables at the top level.

use std::ops::Range;

use arrears_model::{FileTraits, SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::calls::TYPES;
use super::{Lowering, is_exported};
use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Exposure, Expr, ExprId, Owner, Relation, SelfEntry, Supertype, Usage};

const TEST_PREFIXES: &[&str] = &["Test", "Benchmark", "Example", "Fuzz"];

impl<'a> Lowering<'a> {
    fn declare(
        &mut self,
        name: &str,
        kind: SymbolKind,
        within: Owner,
        range: Option<Range<u32>>,
    ) -> DeclarationId {
        let visibility = if is_exported(name) { Visibility::Public } else { Visibility::Internal };
        let id = self.out.declare(name, kind, within, visibility, range);
        if within.is_none() {
            let expr = self.out.expr(Expr::Declaration(id));
            self.out.export(
                name,
                expr,
                if is_exported(name) { Exposure::Declared } else { Exposure::Hidden },
            );
        }
        self.out.owner = Some(id);
        id
    }

    pub(super) fn function(&mut self, node: Node) {
        let name = node.field("name").map_or("_", |name| self.text(name));
        let (mark, receiver) = (self.locals.mark(), node.field("receiver"));
        let is_test = self.is_test && TEST_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        let container = receiver.and_then(|receiver| self.extension_for(receiver));
        let kind = match container {
            Some(_) => SymbolKind::Method,
            None if is_test => SymbolKind::Test,
            None => SymbolKind::Function,
        };
        let id = self.declare(name, kind, container, Some(node.span()));
        let is_program = container.is_none() && name == "main" && self.package == "main";
        if is_program {
            self.out.ir.entry = Some(SelfEntry::Program);
        }
        // With no body, it is the declaration that an assembly function must have.
        let is_implicit =
            container.is_none() && (matches!(name, "init" | "_") || node.field("body").is_none());
        if is_program || is_implicit || kind == SymbolKind::Test {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
            self.out.ir.traits |= FileTraits::EFFECTS;
        }

        let (result, code) = self.signature_and_body(node);
        self.out.declaration(id).value = result;
        node.field("body").into_iter().for_each(|_| self.out.define(id, code));
        self.outline_function(id, node);
        self.out.owner = None;
        self.locals.unwind(mark);
    }

    /// Also brings the type parameters of the receiver into scope.
    fn extension_for(&mut self, receiver: Node) -> Option<DeclarationId> {
        let declared = self.text(receiver.operands().first()?.field("type")?);
        let mut names = arrears_ir::text::identifiers(declared);
        let name = names.next()?;
        for parameter in names {
            let named = self.out.expr(Expr::Scoped(name.into()));
            let object = self.out.expr(Expr::Instance(named));
            let given = self.out.expr(Expr::Member(object, TYPES.into()));
            let types = self.out.place_with(given);
            self.locals.bind(parameter, types);
        }
        if let Some(&known) = self.extensions.get(name) {
            return Some(known);
        }
        let id = self.out.declare(name, SymbolKind::Extension, None, Visibility::Internal, None);
        let expr = self.out.expr(Expr::Scoped(name.into()));
        self.out.declaration(id).supertypes.push(Supertype { expr, relation: Relation::Augments });
        self.extensions.insert(name, id);
        Some(id)
    }

    /// A `type`, `var` or `const` declaration, with or without parentheses.
    pub(super) fn group(&mut self, node: Node) {
        let list = node.operands().into_iter().find(|part| part.kind() == "var_spec_list").unwrap_or(node);
        let specs = list.operands();
        // A constant with no value repeats the expression above it, and `iota` counts the lines.
        let counts = |spec: &Node| {
            spec.field("value")
                .is_none_or(|value| arrears_ir::text::identifiers(self.text(value)).any(|it| it == "iota"))
        };
        let last_counted = specs.iter().rposition(|spec| spec.kind() == "const_spec" && counts(spec));
        let is_listed = last_counted.is_some() && self.lists_constants;
        let mut position = 0;
        for part in list.parts() {
            if part.is_extra() {
                self.out.add_comment(part.span());
                self.comments.push(self.text(part));
                continue;
            }
            let range = if specs.len() == 1 { node.span() } else { part.span() };
            let (mark, first) = (self.locals.mark(), self.out.ir.declarations.len());
            match part.kind() {
                "type_spec" | "type_alias" => self.named_type(part, range),
                _ => self.values(part, range, is_listed || last_counted.is_some_and(|last| position < last)),
            }
            self.out.owner = None;
            self.locals.unwind(mark);
            self.obey_comments(first);
            position += 1;
        }
    }

    fn values(&mut self, spec: Node, range: Range<u32>, is_counted: bool) {
        let kind = if spec.kind() == "const_spec" { SymbolKind::Constant } else { SymbolKind::Variable };
        let names = spec.fields("name");
        let mut declared = Vec::new();
        for &name in &names {
            if self.text(name) != "_" {
                declared.push(self.declare(self.text(name), kind, None, Some(range.clone())));
            }
        }
        // `var _ Writer = (*File)(nil)` is there to be compiled, and several names go only together.
        if names.len() > 1 || declared.is_empty() {
            declared.iter().for_each(|&id| self.out.mark(id, SymbolTraits::WITH_OWNER));
            self.out.ir.traits |= FileTraits::EFFECTS;
        }
        let calls_before = self.out.ir.references.len();
        let values = self.initial_values(spec);
        let named = names.iter().zip(&values).filter(|it| self.text(*it.0) != "_").collect::<Vec<_>>();
        declared.iter().zip(named).for_each(|(&id, (_, &(_, held)))| self.out.initialise(id, held));
        let value = values.first().map_or(ExprId::UNKNOWN, |it| it.0);
        if self.out.ir.references[calls_before..].iter().any(|it| it.usage == Usage::Run) {
            self.out.ir.traits |= FileTraits::INITIALISES;
        }
        if let ([id], [_]) = (&declared[..], &names[..]) {
            self.out.refer(value, Usage::Signature, spec.at());
            let flag = spec.field("value").and_then(|value| self.text(value).parse().ok());
            let declaration = self.out.declaration(*id);
            (declaration.value, declaration.flag) = (value, flag);
            declaration.traits.set(SymbolTraits::ORDINAL, is_counted);
        }
    }

    fn named_type(&mut self, spec: Node, range: Range<u32>) {
        let (Some(name), Some(body)) = (spec.field("name"), spec.field("type")) else { return };
        let kind = match body.kind() {
            _ if spec.kind() == "type_alias" => SymbolKind::Type,
            "struct_type" => SymbolKind::Struct,
            "interface_type" => SymbolKind::Interface,
            _ => SymbolKind::Newtype,
        };
        let id = self.declare(self.text(name), kind, None, Some(range));
        spec.field("type_parameters").into_iter().for_each(|it| _ = self.type_parameters(it));
        self.outline_generics(id, spec);
        self.out.declaration(id).traits.set(SymbolTraits::STRUCTURAL, kind == SymbolKind::Interface);
        match kind {
            SymbolKind::Struct => {
                let fields = body.operands().into_iter().flat_map(|list| list.operands());
                fields.for_each(|field| self.struct_field(id, field));
            }
            SymbolKind::Interface => body.operands().into_iter().for_each(|it| self.requirement(id, it)),
            _ => {
                let value = self.declared_type(body);
                self.out.declaration(id).value = self.out.expr(Expr::Perhaps(value));
                // Whoever has an empty one can fill it.
                if matches!(body.kind(), "array_type" | "map_type" | "slice_type") {
                    let (own, empty) = (self.out.expr(Expr::This(id)), self.zero(body, value));
                    let contents = self.out.expr(Expr::Member(own, TYPES.into()));
                    self.out.assign(contents, empty, body.at());
                }
            }
        }
    }

    fn struct_field(&mut self, owner: DeclarationId, field: Node) {
        let Some(declared) = field.field("type") else { return };
        self.out.owner = Some(owner);
        let named = field.fields("name");
        // A tag is there for a library to set the field.
        let is_optional = field.field("tag").is_none() && !named.is_empty();
        for name in named.iter().chain(named.is_empty().then_some(&declared)) {
            self.out.note_member(owner, name.span(), declared.at()..field.span().end, is_optional, false);
        }
        // Padding, locks and guards do their work by being there.
        let is_spare = matches!(named[..], [only] if is_optional && !self.is_test && {
            let (name, kind) = (self.text(only), self.text(field).to_lowercase());
            name.starts_with(char::is_lowercase) && !["pad", "align", "nocopy", "sync.", "[0]"].iter().any(|it| kind.contains(it))
        });
        let mut names: Vec<_> = named.into_iter().map(|name| self.text(name)).collect();
        if names.is_empty() {
            self.embed(owner, declared);
            let unqualified = self.text(declared).split('[').next().and_then(|name| name.rsplit('.').next());
            names.extend(unqualified);
        }
        for name in names {
            let id = self.declare(name, SymbolKind::Field, Some(owner), is_spare.then(|| field.span()));
            if is_spare {
                self.out.mark_spare(id);
            }
            let (known, field) = (self.declared_type(declared), self.out.expr(Expr::Declaration(id)));
            self.out.declaration(id).value = known;
            let zero = self.zero(declared, known);
            self.out.initialise(id, zero);
            self.note_conversion(field, known, declared);
        }
    }

    /// A method that an interface asks for, or an interface that it embeds.
    fn requirement(&mut self, interface: DeclarationId, element: Node) {
        self.out.owner = Some(interface);
        match (element.field("name"), &element.operands()[..]) {
            (Some(name), _) => {
                let id =
                    self.declare(self.text(name), SymbolKind::Method, Some(interface), Some(element.span()));
                // A marker is never called, and the only method of an interface is all that it says.
                let is_marker = !is_exported(self.text(name)) || self.text(element).ends_with("()");
                let is_alone = element.parent().is_none_or(|it| it.operands().len() == 1);
                self.out.mark(
                    id,
                    if is_marker || is_alone { SymbolTraits::WITH_OWNER } else { SymbolTraits::SPARE },
                );
                self.out.declaration(id).value = self.required_method(element);
                // A struct that embeds the interface leaves the call to a value that we do not follow.
                self.out.initialise(id, ExprId::UNKNOWN);
                self.outline_function(id, element);
                self.out.note_member(interface, name.span(), element.span(), false, true);
            }
            (None, &[embedded]) => self.embed(interface, embedded),
            (None, _) => _ = self.lower(element),
        }
    }

    fn embed(&mut self, owner: DeclarationId, embedded: Node) {
        let value = self.declared_type(embedded);
        if let Expr::Instance(expr) = self.out.ir.expr(value) {
            self.out.declaration(owner).supertypes.push(Supertype { expr, relation: Relation::Extends });
        }
    }
}

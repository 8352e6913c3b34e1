//! Calls, and making objects.

use arrears_cst::Syntax;
use arrears_ir::{Affixes, Arguments, Computed, Expr, ExprId, Sign, Sort, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::expressions::values_in;
use super::functions::TYPES;

/// These go through the types of an assembly.
const SCANS: &[&str] = &[
    "AddClasses",
    "DefinedTypes",
    "ExportedTypes",
    "GetExportedTypes",
    "GetLoadableTypes",
    "GetTypes",
    "RegisterAssemblyTypes",
    "Scan",
];
const BY_NAME: &[&str] = &[
    "AsSelf",
    "GetMethod",
    "InNamespace",
    "Name ==",
    "Name.Contains",
    "Name.EndsWith",
    "Name.StartsWith",
    ".Namespace",
];
/// These give an object of the type that they are asked for.
const RESOLVES: &[&str] = &["GetRequiredService", "GetService"];
const FINDS_A_MEMBER: &[&str] = &[
    "GetDeclaredMethod",
    "GetEvent",
    "GetField",
    "GetMember",
    "GetMethod",
    "GetNestedType",
    "GetProperty",
    "GetRuntimeMethod",
    "InvokeMember",
];
const LISTS_MEMBERS: &[&str] = &["GetMembers", "GetMethods", "GetNestedTypes", "GetRuntimeMethods"];
const LISTS_FIELDS: &[&str] = &["GetFields", "GetProperties", "GetRuntimeFields", "GetRuntimeProperties"];

impl Lowering<'_> {
    pub(super) fn invocation(&mut self, node: Node) -> ExprId {
        let (Some(function), list) = (node.child(0), node.field("arguments")) else { return ExprId::UNKNOWN };
        let is_named = matches!(
            function.kind(),
            "identifier" | "generic_name" | "member_access_expression" | "member_binding_expression"
        );
        let last = function.field("name").unwrap_or(function);
        let name = self.identifier(last).split('<').next().filter(|_| is_named).unwrap_or_default();
        if self.text(function) == "nameof" {
            list.into_iter().for_each(|it| _ = self.first_of(it));
            list.and_then(|it| it.named_child(0)?.named_child(0))
                .into_iter()
                .for_each(|it| self.name_a_namespace(it));
            return ExprId::PLAIN;
        }
        let (callee, types, object) = match is_named {
            true => self.selection(function, Usage::Reified),
            false => (self.lower(function), Vec::new(), None),
        };
        // A member that cannot be called hides no method further out.
        if let Some(class) =
            self.class.filter(|_| is_named && object.is_none() && self.locals.get(name).is_none())
        {
            let is_nested = self.out.ir.declaration(class).container.is_some();
            if is_nested || !self.out.ir.opened_types.is_empty() {
                self.look_up(name, Sort::Callee, function.at());
            }
        }
        let mut arguments = self.arguments(list, callee);
        let receiver =
            object.or(self.class.map(|it| self.out.expr(Expr::This(it)))).unwrap_or(ExprId::UNKNOWN);
        let first = list.and_then(|it| it.operands().first()?.operands().last().copied());
        let is_computed = |it: &Node| self.literal(*it).is_none() && !self.text(*it).starts_with("nameof");
        match (name, first.filter(is_computed).map(|it| self.affixes(it))) {
            ("ConfigureAwait" | "AsTask", _) => return receiver,
            ("GetType", _) if first.is_none() => return self.out.expr(Expr::Perhaps(receiver)),
            ("GetType" | "CreateInstance", Some(ends)) if name == "GetType" || !ends.is_open() => {
                self.out.import_computed(Computed::Between(ends), function.at());
            }
            ("GetField" | "GetProperty", Some(ends)) if ends.is_open() => {
                self.out.refer(receiver, Usage::Fields, last.at())
            }
            _ if LISTS_FIELDS.contains(&name) => self.out.refer(receiver, Usage::Fields, last.at()),
            (_, Some(ends)) if FINDS_A_MEMBER.contains(&name) => {
                self.out.refer(receiver, Usage::Computed(ends), last.at())
            }
            _ if LISTS_MEMBERS.contains(&name) => {
                self.out.refer(receiver, Usage::Computed(Affixes::default()), last.at())
            }
            _ => {}
        }
        if !types.is_empty() {
            self.outline_proxies(last);
            let given = self.described(&types, function.at());
            arguments.name(TYPES, given);
        }
        let result = self.out.call_with(callee, arguments, last.at());
        let result = self.outline_call(result, node);
        let wanted = last
            .named_child(1)
            .and_then(|it| it.named_child(0))
            .filter(|it| !self.text(*it).contains(['<', '[']));
        match types[..] {
            [service] if RESOLVES.contains(&name) && wanted.is_some() && !self.out.is_nameless(service) => {
                let known = self.out.expr(Expr::Instance(service));
                self.out.typed(known, result)
            }
            _ => result,
        }
    }

    /// A scan that goes by names, or that lists methods, may be after a class with no supertype.
    pub(super) fn note_scan(&mut self, name: &str, offset: u32) {
        if !SCANS.contains(&name) && !name.contains("FromAssembl") {
            return;
        }
        self.out.clue(Sign::ScansTypes, offset);
        let end =
            self.out.owner.map_or(self.out.text.len(), |it| self.out.ir.declaration(it).extent.end as usize);
        let rest = self.out.text.get(offset as usize..end).unwrap_or_default();
        if BY_NAME.iter().any(|it| rest.contains(it)) {
            self.out.import_computed(Computed::Between(Affixes::default()), offset);
        }
    }

    /// `wanted` is the type that `new()` makes.
    pub(super) fn creation(&mut self, node: Node, wanted: ExprId) -> ExprId {
        let mut classes = Vec::new();
        let class = node.field("type").map_or(wanted, |it| self.types_in(it, Usage::Read, &mut classes));
        let part = |kind| node.operands().into_iter().find(|it| it.kind() == kind);
        let arguments = self.arguments(part("argument_list"), class);
        let made = self.out.call_with(class, arguments, node.at());
        part("initializer_expression").into_iter().for_each(|it| self.initialise(made, it));
        let made = self.outline_call(made, node);
        if classes.len() < 2 {
            return made;
        }
        let (place, whole) = (self.out.place_with(made), self.out.expr(Expr::Instance(class)));
        self.out.declare_inner_types(place, whole, &classes);
        self.out.typed(made, place)
    }

    fn initialise(&mut self, object: ExprId, list: Node) {
        for item in values_in(list) {
            if item.kind() == "assignment_expression" {
                self.initialise_member(object, item);
            } else {
                let (add, value) = (self.out.member(object, "Add", item.at()), self.lower(item));
                self.out.apply(add, std::iter::once(value).collect(), item.at());
            }
        }
    }

    /// `Name = value` or `[key] = value`, in the braces after an object.
    pub(super) fn initialise_member(&mut self, object: ExprId, item: Node) {
        let [left, right] = values_in(item)[..] else { return self.let_go(item) };
        let target = if left.kind() == "identifier" {
            self.out.note_key(self.identifier(left), left.at());
            self.out.member(object, self.identifier(left), left.at())
        } else {
            let outer = std::mem::replace(&mut self.bound, object);
            let element = self.lower(left);
            self.bound = outer;
            element
        };
        if right.kind() == "initializer_expression" {
            self.initialise(target, right);
        } else {
            let value = self.lower(right);
            self.out.assign(target, value, item.at());
        }
    }

    pub(super) fn arguments(&mut self, list: Option<Node>, callee: ExprId) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in list.iter().flat_map(Syntax::operands) {
            let value = self.pass(argument, callee);
            // The callee may put anything there.
            if argument.children(&mut argument.walk()).any(|it| matches!(it.kind(), "out" | "ref")) {
                self.out.assign(value, ExprId::UNKNOWN, 0);
            }
            match argument.field("name") {
                Some(name) => arguments.name(self.identifier(name), value),
                None => arguments.push(value),
            }
        }
        arguments
    }

    pub(super) fn pass(&mut self, value: Node, callee: ExprId) -> ExprId {
        let expr = self.lower(value);
        self.out.refer(expr, Usage::Argument(callee), value.at());
        expr
    }
}

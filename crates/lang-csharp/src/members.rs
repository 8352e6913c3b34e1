//! Fields, properties and methods.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Expr, ExprId, Receives, Relation, Sign, Usage};
use arrears_model::{SymbolKind, SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use super::attributes::attributes;
use super::declarations::declarators;

const TEST_ATTRIBUTES: &[&str] = &["Fact", "Test", "TestCase", "TestCaseSource", "TestMethod", "Theory"];
/// How the names start by which Web Forms, serialisers and designers find a method.
const HOOK_PREFIXES: &[&str] = &["Application_", "Page_", "Session_", "ShouldSerialize"];
/// The same for Unity's messages.
const UNITY_PREFIXES: &[&str] = &[
    "OnAnimator",
    "OnApplication",
    "OnBecame",
    "OnCollision",
    "OnDestroy",
    "OnDisable",
    "OnDrawGizmos",
    "OnEnable",
    "OnGUI",
    "OnMouse",
    "OnParticle",
    "OnRender",
    "OnTrigger",
    "OnValidate",
];
const UNITY_MESSAGES: &[&str] = &["Awake", "FixedUpdate", "LateUpdate", "Reset", "Start", "Update"];

impl Lowering<'_> {
    /// A cast, a parser or stored data can give any of them, so they go only with their enum.
    pub(super) fn enum_member(&mut self, node: Node) {
        let Some((name, class)) = node.field("name").zip(self.class) else { return };
        let id = self.declare(self.identifier(name), SymbolKind::EnumMember, node);
        self.out.mark(id, SymbolTraits::WITH_OWNER | SymbolTraits::STATIC);
        self.out.declaration(id).value = self.out.expr(Expr::This(class));
        node.field("value").into_iter().for_each(|it| _ = self.lower(it));
    }

    /// Declares a field, a property or an event. Gives it with a value of its type.
    fn data(&mut self, name: &str, node: Node, declared: Option<Node>) -> (DeclarationId, ExprId) {
        let modifiers = self.modifiers(node);
        let kind = match () {
            _ if modifiers.has("const") => SymbolKind::Constant,
            _ if modifiers.is_static() => SymbolKind::Variable,
            _ => SymbolKind::Field,
        };
        let id = self.declare(name, kind, node);
        let usage = if kind == SymbolKind::Field { Usage::Reflected } else { Usage::Signature };
        let own = self.out.expr(Expr::Declaration(id));
        let known = declared.map_or(ExprId::UNKNOWN, |it| self.type_of_holder(own, it, usage));
        self.out.declaration(id).value = known;
        // XAML finds a dependency property or a routed event by its name.
        let is_registered =
            kind == SymbolKind::Variable && ["Property", "Event"].iter().any(|it| name.ends_with(it));
        if modifiers.is_overridable() || is_registered && modifiers.visibility == Visibility::Public {
            self.out.mark(id, SymbolTraits::WITH_OWNER);
        }
        (id, known)
    }

    /// Whether nothing but its name can reach a member of an object. A struct's fields decide its layout.
    fn is_spare(&self, node: Node, initial: Option<Node>) -> bool {
        let modifiers = self.modifiers(node);
        let holder = node.parent().and_then(|it| it.parent()).filter(|it| it.kind() == "class_declaration");
        modifiers.visibility != Visibility::Public
            && !(modifiers.is_static()
                || modifiers.is_overridable()
                || modifiers.has("partial")
                || modifiers.has("required"))
            && holder.is_some_and(|it| !self.modifiers(it).has("partial"))
            && node
                .operands()
                .iter()
                .all(|it| !matches!(it.kind(), "attribute_list" | "explicit_interface_specifier"))
            && initial.is_none_or(|it| it.kind().ends_with("_literal"))
            && crate::syntax::is_whole(self.text(node))
    }

    pub(super) fn field(&mut self, node: Node) {
        let all = Vec::from_iter(declarators(node));
        for &declarator in &all {
            let Some(name) = declarator.field("name") else { continue };
            let declared = declarator.parent().and_then(|it| it.field("type"));
            let (id, known) = self.data(self.identifier(name), node, declared);
            let initial = declarator.operands().last().copied().filter(|&it| it != name);
            let value = initial.map_or(ExprId::PLAIN, |it| self.lower_as(it, known));
            let held = self.out.typed(known, value);
            self.out.initialise(id, held);
            self.out.declaration(id).flag = initial.and_then(|it| self.text(it).parse().ok());
            // Several names in one declaration go only together.
            if all.len() > 1 {
                self.out.mark(id, SymbolTraits::WITH_OWNER);
            } else if self.is_spare(node, initial) {
                self.out.mark_spare(id);
            }
        }
    }

    /// What its accessors give and take is what it holds.
    pub(super) fn property(&mut self, node: Node) {
        let name = node.field("name").map_or("this[]", |it| self.identifier(it));
        let (id, known) = self.data(name, node, node.field("type"));
        let (getter, initial): (Vec<_>, Vec<_>) =
            node.field("value").into_iter().partition(|it| it.kind() == "arrow_expression_clause");
        let value = initial.first().map_or(ExprId::PLAIN, |&it| self.lower_as(it, known));
        let held = self.out.typed(known, value);
        self.out.initialise(id, held);
        let accessors = node.field("accessors").map(|it| it.operands()).unwrap_or_default();
        accessors.iter().for_each(|&it| self.annotate(id, it));
        let bodies =
            Vec::from_iter(getter.into_iter().chain(accessors.iter().filter_map(|it| it.field("body"))));
        if !bodies.is_empty() {
            let (own, outer) =
                (self.out.expr(Expr::Declaration(id)), std::mem::replace(&mut self.out.deferred, true));
            let written = self.out.typed(known, own);
            self.locals.bind("value", written);
            self.out.enter_function(Receives::Nothing);
            self.out.declare_result(known);
            node.field("parameters").into_iter().for_each(|it| _ = self.parameters(it, Usage::Signature));
            bodies.into_iter().for_each(|it| self.body(it));
            let code = self.out.leave_function();
            let read = self.out.apply(code, std::iter::once(ExprId::UNKNOWN).collect(), node.at());
            self.out.initialise(id, read);
            self.out.deferred = outer;
        }
        match node.kind() {
            "indexer_declaration" => {
                let own = self.out.expr(Expr::Declaration(id));
                self.out.refer(own, Usage::Escapes, node.at());
            }
            "property_declaration" => self.out.mark(id, SymbolTraits::PROPERTY),
            _ => {}
        }
        if node.field("name").is_some() && self.is_spare(node, initial.first().copied()) {
            self.out.mark_spare(id);
        }
    }

    pub(super) fn method(&mut self, node: Node) {
        let modifiers = self.modifiers(node);
        let name = match node.kind() {
            "method_declaration" => node.field("name").map_or("", |it| self.identifier(it)),
            "constructor_declaration" if modifiers.is_static() => "static constructor",
            "constructor_declaration" => "new",
            "destructor_declaration" => "finalizer",
            _ => "operator()",
        };
        let is_test = attributes(node).any(|it| TEST_ATTRIBUTES.contains(&self.attribute_name(it)));
        let kind = if is_test && self.is_test { SymbolKind::Test } else { SymbolKind::Method };
        let id = self.declare(name, kind, node);
        let list = node.field("parameters");
        let parameters = list.map(|it| it.operands()).unwrap_or_default();
        let is_an_extension = parameters.first().is_some_and(|&it| self.modifiers(it).has("this"));
        let traits = match node.kind() {
            _ if kind == SymbolKind::Test => SymbolTraits::TEST,
            "method_declaration" if name == "Main" && modifiers.is_static() => SymbolTraits::ENTRY,
            "method_declaration" if is_an_extension && self.is_a_serializer(name) => {
                SymbolTraits::EXTENDS | SymbolTraits::ENTRY
            }
            "method_declaration" if is_an_extension => SymbolTraits::EXTENDS,
            "method_declaration" if self.is_a_hook(name, modifiers.is_static()) => SymbolTraits::WITH_OWNER,
            "method_declaration" => SymbolTraits::empty(),
            _ if name == "new" => SymbolTraits::WITH_OWNER | SymbolTraits::CONSTRUCTOR,
            _ => SymbolTraits::WITH_OWNER,
        };
        self.out.mark(id, traits);
        let takes_a_context = list.is_some_and(|it| self.text(it).contains("ILambdaContext"));
        if modifiers.visibility == Visibility::Public && (takes_a_context || name == "FunctionHandler") {
            self.out.clue(Sign::Hosted, node.at());
        }
        // An attribute on a parameter, such as a trigger, can be what has the method called.
        parameters
            .iter()
            .filter(|_| node.kind() == "method_declaration")
            .for_each(|&it| self.annotate(id, it));
        let is_bound = !self.out.declaration(id).decorators.is_empty() || !traits.is_empty();
        let (result, code) = self.routine(node, if is_bound { Usage::Reflected } else { Usage::Signature });
        self.out.declaration(id).value = result;
        match node.field("body") {
            Some(_) => self.out.define(id, code),
            None => self.out.initialise(id, code),
        }
        self.outline_method(id, node, &modifiers);
    }

    /// The weavers of networked games register these.
    fn is_a_serializer(&self, name: &str) -> bool {
        ["Read", "Write"].iter().any(|it| name.starts_with(it))
            && ["using FishNet", "using Mirage", "using Mirror", "using Unity.Netcode"]
                .iter()
                .any(|it| self.out.text.contains(it))
    }

    fn is_a_hook(&self, name: &str, is_static: bool) -> bool {
        let (text, starts) =
            (self.out.text, |prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it)));
        let has_a_base = self.class.is_some_and(|it| {
            self.out.ir.declaration(it).supertypes.iter().any(|it| it.relation == Relation::Extends)
        });
        let attached = ["Get", "Set", "Reset"].iter().find_map(|it| name.strip_prefix(it));
        // A test of rules about code has its samples beside it.
        let is_nested = self.class.is_some_and(|it| self.out.ir.declaration(it).container.is_some());
        starts(HOOK_PREFIXES)
            || is_nested && ["using ArchUnitNET", "using NetArchTest"].iter().any(|it| text.contains(it))
            || has_a_base && (starts(UNITY_PREFIXES) || UNITY_MESSAGES.contains(&name))
            || name.starts_with("On") && ["UnityEngine", "UnityEditor"].iter().any(|it| text.contains(it))
            || attached.is_some_and(|it| {
                is_static && text.contains(&format!(" {it}Property"))
                    || text.contains(&format!("ShouldSerialize{it}"))
            })
    }
}

//! Modifiers and annotations.

use arrears_model::{SymbolTraits, Visibility};
use tree_sitter::Node;

use super::Lowering;
use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Decorator, Expr, ExprId, Sort};

#[derive(Clone, Copy)]
pub struct Modifiers<'t> {
    node: Option<Node<'t>>,
    pub visibility: Visibility,
    pub is_static: bool,
    pub is_final: bool,
    pub is_native: bool,
    pub is_abstract: bool,
}

impl<'t> Modifiers<'t> {
    pub fn of(declaration: Node<'t>, in_interface: bool) -> Self {
        let node = declaration.child(0).filter(|first| first.kind() == "modifiers");
        let visibility = if in_interface { Visibility::Public } else { Visibility::Internal };
        let mut modifiers = Self {
            node,
            visibility,
            is_static: false,
            is_final: false,
            is_native: false,
            is_abstract: false,
        };
        for word in node.iter().flat_map(|node| (0..node.child_count()).filter_map(|index| node.child(index)))
        {
            match word.kind() {
                "public" | "protected" => modifiers.visibility = Visibility::Public,
                "private" => modifiers.visibility = Visibility::Private,
                "static" => modifiers.is_static = true,
                "final" => modifiers.is_final = true,
                "native" => modifiers.is_native = true,
                "abstract" => modifiers.is_abstract = true,
                _ => {}
            }
        }
        modifiers
    }

    pub fn annotations(self) -> impl Iterator<Item = Node<'t>> {
        self.node.into_iter().flat_map(|node| node.operands())
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn simple_name(&self, annotation: Node) -> &'a str {
        annotation.field("name").and_then(|name| self.text(name).rsplit('.').next()).unwrap_or_default()
    }

    pub(super) fn annotate(&mut self, id: DeclarationId, modifiers: Modifiers) {
        for annotation in modifiers.annotations() {
            match self.simple_name(annotation) {
                "Override" => self.out.mark(id, SymbolTraits::OVERRIDES),
                "Deprecated" => {
                    self.out.mark(id, SymbolTraits::DEPRECATED);
                    self.annotation(annotation);
                }
                _ => {
                    let expr = self.annotation(annotation);
                    self.out.declaration(id).decorators.push(Decorator::new(expr));
                }
            }
        }
    }

    pub(super) fn annotation(&mut self, node: Node) -> ExprId {
        let named = node.field("name").map_or(ExprId::UNKNOWN, |name| self.lower(name));
        for argument in node.field("arguments").iter().flat_map(Syntax::operands) {
            let value = argument.field("value").filter(|_| argument.kind() == "element_value_pair");
            self.annotation_value(value.unwrap_or(argument), named);
        }
        named
    }

    fn annotation_value(&mut self, value: Node, annotation: ExprId) {
        match (value.kind(), self.class) {
            ("element_value_array_initializer", _) => {
                return value.operands().into_iter().for_each(|item| self.annotation_value(item, annotation));
            }
            // `@MethodSource("cases")` and its kin name a member of the class.
            ("string_literal", Some(class)) => {
                let name = self.text(value).trim_matches('"');
                if arrears_ir::text::is_identifier(name) {
                    self.out.read(Expr::Within(class, name.into(), Sort::Named), value.at());
                }
                // An expression language, as in `@PreAuthorize("@rules.allows(#id)")`.
                if name.contains(['(', '{']) {
                    arrears_ir::text::code(name, &mut |word, form| self.out.mention(word, form, value.at()));
                }
            }
            _ => {}
        }
        let given = self.pass(value, annotation);
        self.out.apply(annotation, std::iter::once(given).collect(), value.at());
    }
}

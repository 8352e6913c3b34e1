//! Attributes.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Decorator, Expr, ExprId, Sort, Usage, text};
use arrears_model::SymbolTraits;
use tree_sitter::Node;

use super::Lowering;

pub fn attributes(declaration: Node) -> impl Iterator<Item = Node> {
    let lists = declaration.operands().into_iter().filter(|it| it.kind() == "attribute_list");
    lists.flat_map(|it| it.operands()).filter(|it| it.kind() == "attribute")
}

impl<'a> Lowering<'a> {
    /// Without its namespace and its suffix.
    pub(super) fn attribute_name(&self, attribute: Node) -> &'a str {
        let written = attribute.field("name").map_or("", |it| self.text(it));
        let name = written.split('<').next().and_then(|it| it.rsplit(['.', ':']).next()).unwrap_or_default();
        name.strip_suffix("Attribute").filter(|it| !it.is_empty()).unwrap_or(name)
    }

    pub(super) fn annotate(&mut self, id: DeclarationId, declaration: Node) {
        for attribute in attributes(declaration) {
            if self.attribute_name(attribute) == "Obsolete" {
                self.out.mark(id, SymbolTraits::DEPRECATED);
            }
            let expr = self.attribute(attribute);
            self.out.declaration(id).decorators.push(Decorator::new(expr));
        }
    }

    /// Gives the attribute by its short name, as the data files know it.
    pub(super) fn attribute(&mut self, node: Node) -> ExprId {
        let (name, written) = (self.attribute_name(node), node.field("name"));
        written.into_iter().for_each(|it| _ = self.named_type(it, Usage::Read));
        let class = format!("{name}Attribute");
        match written.and_then(|it| it.field("qualifier")) {
            Some(outer) => {
                let outer = self.named_type(outer, Usage::Read);
                self.out.member(outer, &class, node.at())
            }
            None => self.look_up(&class, Sort::Type, node.at()),
        };
        let short = self.out.expr(Expr::Global(name.into()));
        let lists = node.operands().into_iter().filter(|it| it.kind() == "attribute_argument_list");
        for argument in lists.flat_map(|it| it.operands()) {
            let parts = argument.operands();
            let Some((&value, names)) = parts.split_last() else { continue };
            let (value, property) = match (value.field("right"), value.kind()) {
                (Some(right), "assignment_expression") => (right, value.field("left")),
                _ => (value, names.first().copied()),
            };
            property
                .into_iter()
                .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, self.identifier(it), it.at()));
            self.attribute_value(value, short);
        }
        short
    }

    fn attribute_value(&mut self, value: Node, attribute: ExprId) {
        if let Some((string, class)) = self.literal(value).zip(self.class) {
            // `[MemberData("Cases")]` names a member, and `[DebuggerDisplay("{Describe()}")]` holds code.
            if text::is_identifier(string) {
                self.out.read(Expr::Within(class, string.into(), Sort::Named), value.at());
            } else if string.contains('{') {
                text::code(string, &mut |word, form| self.out.mention(word, form, value.at()));
            }
        }
        let given = self.pass(value, attribute);
        self.out.apply(attribute, std::iter::once(given).collect(), value.at());
    }
}

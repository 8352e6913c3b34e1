//! Attributes, and the tags of doc comments, which many libraries read in the same way.

use arrears_cst::Syntax;
use arrears_ir::{DeclarationId, Decorator, ExprId, text};
use arrears_model::SymbolTraits;
use tree_sitter::Node;

use super::Lowering;

/// The qualified names in a line, with their backslashes.
fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it| !text::is_identifier_char(it) && it != '\\').filter(|it| it.contains(char::is_alphabetic))
}

impl Lowering<'_> {
    /// One inside a function or between members. That of a declaration belongs to the declaration.
    pub(super) fn comment(&mut self, node: Node) {
        self.out.add_comment(node.span());
        if !node.next_named_sibling().is_some_and(|it| {
            it.kind().ends_with("_declaration") && it.kind() != "use_declaration"
                || it.kind() == "function_definition"
        }) {
            self.read_tags(node, None);
        }
    }

    pub(super) fn annotate(&mut self, id: DeclarationId, declaration: Node) {
        for expr in self.attributes(declaration) {
            self.out.declaration(id).decorators.push(Decorator::new(expr));
        }
        let above = std::iter::successors(declaration.prev_named_sibling(), Node::prev_named_sibling);
        let below = declaration.parts().into_iter().filter(Node::is_extra);
        above
            .take_while(|it| it.kind() == "comment")
            .chain(below)
            .for_each(|it| self.read_tags(it, Some(id)));
    }

    pub(super) fn attributes(&mut self, holder: Node) -> Vec<ExprId> {
        let all =
            holder.field("attributes").into_iter().flat_map(|it| it.operands()).flat_map(|it| it.operands());
        let lower = |attribute: Node| {
            let class = attribute.operands().first().map_or(ExprId::UNKNOWN, |&it| self.class_or_value(it));
            let arguments = self.arguments(attribute.field("parameters"), class);
            self.out.apply(class, arguments, attribute.at());
            class
        };
        all.map(lower).collect()
    }

    /// A class in a tag counts as used, since serialisers and type checkers go by it.
    fn read_tags(&mut self, comment: Node, subject: Option<DeclarationId>) {
        let (source, at) = (self.text(comment), comment.at());
        for tagged in source.split('@').skip(1).filter(|_| source.starts_with("/**")) {
            let Some(tag) = names(tagged).next().filter(|it| tagged.starts_with(it)) else { continue };
            let rest = &tagged[tag.len()..];
            match (tag, subject) {
                (
                    "author" | "copyright" | "license" | "link" | "package" | "see" | "since" | "todo"
                    | "TODO" | "inheritDoc" | "SuppressWarnings",
                    _,
                ) => {}
                ("deprecated", Some(id)) => self.out.mark(id, SymbolTraits::DEPRECATED),
                (
                    "after" | "afterClass" | "api" | "before" | "beforeClass" | "required" | "test",
                    Some(id),
                ) => self.out.mark(id, SymbolTraits::WITH_OWNER),
                ("dataProvider" | "depends", _) => text::identifiers(rest)
                    .take(4)
                    .for_each(|it| _ = self.out.member(ExprId::UNKNOWN, it, at)),
                (_, Some(id)) if tag.starts_with(|it: char| it.is_uppercase() || it == '\\') => {
                    let expr = self.class_named(tag, at);
                    self.out.declaration(id).decorators.push(Decorator::new(expr));
                    text::code(rest, &mut |word, form| self.out.mention(word, form, at));
                    self.classes_in(rest, at);
                }
                // The rest of the line is prose, unless the type is a shape.
                _ if rest.lines().next().is_some_and(|it| it.contains(['{', '<', '('])) => {
                    self.classes_in(rest, at)
                }
                _ => rest
                    .split_whitespace()
                    .take(3)
                    .take_while(|it| !it.starts_with('$'))
                    .for_each(|it| self.classes_in(it, at)),
            }
        }
    }

    fn classes_in(&mut self, types: &str, at: u32) {
        for name in names(types).filter(|it| it.trim_start_matches('\\').starts_with(char::is_uppercase)) {
            let class = self.class_named(name.trim_end_matches('\\'), at);
            // `Kind::*` stands for each of its constants.
            if types.contains("::") && types.contains('*') {
                self.out.refer(class, arrears_ir::Usage::Stored, at);
            }
        }
    }
}

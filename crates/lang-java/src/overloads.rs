//! Private overloads and constructors that no call fits. Only their own file can call them, so it can tell.

use tree_sitter::Node;

use super::Lowering;
use arrears_cst::Syntax;
use arrears_ir::text;

impl Lowering<'_> {
    /// Whether a private method or constructor has namesakes, and no call has as many arguments as it takes.
    pub(super) fn is_idle_overload(&self, node: Node, name: &str, parameters: &[Node]) -> bool {
        let is_constructor = node.kind() == "constructor_declaration";
        let body = node.parent().filter(|it| it.kind() == "class_body");
        let is_namesake = |it: &Node| {
            *it != node
                && it.kind() == node.kind()
                && it.field("name").is_some_and(|it| self.text(it) == name)
        };
        // With its last constructor gone, a class would get a public one.
        let stays = |it: Node| !is_constructor || !self.text(it).trim_start().starts_with("private");
        let is_plain =
            parameters.iter().all(|it| it.kind() == "formal_parameter" && !self.text(*it).contains('@'));
        // Frameworks make objects through a private constructor with no parameters.
        let is_idiom = is_constructor && parameters.is_empty();
        if !is_plain || is_idiom || !body.iter().flat_map(Syntax::operands).filter(is_namesake).any(stays) {
            return false;
        }
        let mut pending = Vec::from_iter(std::iter::successors(Some(node), Node::parent).last());
        while let Some(next) = pending.pop() {
            let names_it = |field| {
                next.field(field).is_some_and(|it| text::identifiers(self.text(it)).any(|it| it == name))
            };
            let is_call = match next.kind() {
                "method_reference" if text::identifiers(self.text(next)).any(|it| it == name) => {
                    return false;
                }
                "method_invocation" => names_it("name"),
                "object_creation_expression" => names_it("type"),
                kind => kind == "explicit_constructor_invocation" && is_constructor,
            };
            if is_call && next.field("arguments").is_none_or(|it| it.operands().len() == parameters.len()) {
                return false;
            }
            pending.extend(next.operands());
        }
        true
    }
}

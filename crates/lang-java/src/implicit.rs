//! Uses that name no member: by a hosting service, through a local type's supertypes, and by a scan.

use arrears_cst::Syntax;
use arrears_ir::{Expr, ExprId, Sign, Usage};
use tree_sitter::Node;

use super::Lowering;

/// What a hand-written scan, or a call of one that takes names, asks of a class.
const SCANNING: &[&str] = &["getCanonicalName", "getName", "getTypeName", "isAssignableFrom"];

impl Lowering<'_> {
    /// Call it for a public method, while that is the owner.
    pub(super) fn note_handler(&mut self, method: Node, name: &str) {
        let parameters = method.field("parameters").map_or("", |it| self.text(it));
        if arrears_jvm::is_handler(name, parameters, self.out.text) {
            self.out.clue(Sign::Hosted, method.at());
        }
    }

    /// The supertypes of a type inside a method may complete each other.
    pub(super) fn note_local_supertypes(&mut self, class: Node) {
        let is_clause =
            |it: &Node| matches!(it.kind(), "superclass" | "super_interfaces" | "extends_interfaces");
        let mut supertypes = Vec::new();
        for part in class.operands().into_iter().filter(is_clause).flat_map(|it| it.operands()) {
            for named in if part.kind() == "type_list" { part.operands() } else { [part][..].into() } {
                let name = arrears_ir::text::identifiers(self.text(named)).next().unwrap_or_default();
                let local = self.local_supertypes.iter().filter(|it| it.0 == name).map(|it| it.1);
                supertypes.extend(local);
                let value = self.declared_type(named, Usage::Read);
                if let Expr::Instance(named) = self.out.ir.expr(value)
                    && !self.out.is_nameless(named)
                {
                    supertypes.push(named);
                }
            }
        }
        // A lambda may implement whatever a local interface leaves abstract.
        let lambda = (class.kind() == "interface_declaration").then_some(ExprId::UNKNOWN);
        for &first in &supertypes {
            for second in supertypes.iter().copied().filter(|&it| it != first).chain(lambda) {
                self.out.clue(Sign::Combines(first, second), class.at());
            }
        }
        let name = class.field("name").map_or("", |it| self.text(it));
        self.local_supertypes.extend(supertypes.into_iter().map(|it| (name, it)));
    }

    pub(super) fn note_scan(&mut self, literal: Node, class: ExprId) {
        let after = self.out.text[literal.end_byte()..].trim_start().strip_prefix('.').unwrap_or_default();
        let is_for_a_logger = self.out.text[..literal.start_byte()].ends_with("Logger(");
        if SCANNING.iter().any(|it| after.starts_with(it)) && !is_for_a_logger {
            self.out.refer(class, Usage::Subclasses, literal.at());
        }
    }
}

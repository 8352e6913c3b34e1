//! Whether a call by its name is sure to mean an associated function.

use arrears_ir::{DeclarationId, Expr};
use arrears_model::SymbolTraits;
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::SyntaxNode;

use super::{Lowering, child};

impl Lowering<'_> {
    /// Call it once the item has been lowered.
    pub(super) fn note_applicability(&mut self, item: &SyntaxNode, id: DeclarationId) {
        let list = item.parent().filter(|it| item.kind() == FN && it.kind() == ASSOC_ITEM_LIST);
        let Some(block) = list.and_then(|it| it.parent()) else { return };
        if child(item, PARAM_LIST).is_none_or(|it| child(&it, SELF_PARAM).is_none()) {
            return self.out.mark(id, SymbolTraits::STATIC);
        }
        // Where the block does not apply, a trait from outside may answer, with a result of another type.
        let is_partial = |part: SyntaxNode| match part.kind() {
            ATTR => self.text(&part).starts_with("#[cfg("),
            WHERE_CLAUSE => true,
            GENERIC_PARAM_LIST | PATH_TYPE => self.text(&part).contains('<'),
            _ => false,
        };
        if block.children().any(is_partial) && !self.in_trait {
            let value = self.out.declaration(id).value;
            self.out.declaration(id).value = self.out.expr(Expr::Perhaps(value));
        }
    }
}

//! Annotations that give the type of a collection's items, as `list[Order]` and `Map<string, Order>` do.

use super::{Builder, Expr, ExprId};

/// How code gets at the items that a type argument describes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reached {
    /// By an index or a key. A loop may give something else, such as the keys.
    ByKey,
    /// In a loop too.
    InTurn,
}

impl Builder<'_> {
    /// The annotation `whole`, with `item` as that of its items.
    pub fn with_items(&mut self, whole: ExprId, item: ExprId, reached: Reached) -> ExprId {
        if item == ExprId::UNKNOWN {
            return whole;
        }
        let named = if let Expr::Instance(named) = self.ir.expr(whole) { named } else { ExprId::UNKNOWN };
        let distinct = self.fresh(Expr::Instance(named));
        self.item_types.insert(distinct, (item, reached));
        distinct
    }

    /// What the annotation of a collection says of the items that are reached in some way.
    pub fn item_type(&self, collection: ExprId, how: Reached) -> ExprId {
        let Expr::Typed(known, _) = self.ir.expr(collection) else { return ExprId::UNKNOWN };
        let declared = self.item_types.get(&known).filter(|it| it.1 == how || it.1 == Reached::InTurn);
        declared.map_or(ExprId::UNKNOWN, |it| it.0)
    }

    /// One of the items, under the type that is declared for them.
    pub fn typed_item(&mut self, collection: ExprId, how: Reached) -> ExprId {
        let item = self.item(collection);
        self.annotated(self.item_type(collection, how), item)
    }
}

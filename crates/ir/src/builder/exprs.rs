//! Making expressions, and keeping them small enough to evaluate.

use super::{Builder, DeclarationId, Expr, ExprId, Usage};

/// A chain of accesses longer than this is cut off as unknown, which bounds all later recursion.
const LONGEST_CHAIN: u8 = 24;

#[derive(Clone, Copy)]
pub struct Size {
    depth: u8,
    /// Expressions share their parts, so this can double with each step.
    leaves: u8,
}

impl Size {
    pub const LEAF: Self = Self { depth: 0, leaves: 1 };
}

impl Builder<'_> {
    pub fn expr(&mut self, expr: Expr) -> ExprId {
        let size = match expr {
            Expr::Call(ExprId::UNKNOWN)
            | Expr::Instance(ExprId::UNKNOWN)
            | Expr::Perhaps(ExprId::UNKNOWN)
            | Expr::Item(ExprId::UNKNOWN) => return ExprId::UNKNOWN,
            Expr::Perhaps(inner) if matches!(self.ir.expr(inner), Expr::Either(..) | Expr::Item(_)) => {
                return inner;
            }
            // An item may be anything, so its members are found by name.
            Expr::Member(inner, name) if matches!(self.ir.expr(inner), Expr::Item(_)) => {
                return self.expr(Expr::Member(ExprId::UNKNOWN, name));
            }
            Expr::Member(inner, _)
            | Expr::Call(inner)
            | Expr::Instance(inner)
            | Expr::Perhaps(inner)
            | Expr::Passed(inner)
            | Expr::Item(inner) => {
                let inner = self.expr_sizes[inner.0 as usize];
                Size { depth: inner.depth + 1, ..inner }
            }
            Expr::Holding(left, right) | Expr::Either(left, right) => self.size_of_pair(left, right),
            _ => Size::LEAF,
        };
        match expr {
            _ if size.depth <= LONGEST_CHAIN => *self.expr_ids.entry(expr).or_insert_with(|| {
                self.ir.exprs.push(expr);
                self.expr_sizes.push(size);
                ExprId(self.ir.exprs.len() as u32 - 1)
            }),
            Expr::Member(_, name) => self.expr(Expr::Member(ExprId::UNKNOWN, name)),
            _ => ExprId::UNKNOWN,
        }
    }

    fn size_of_pair(&self, left: ExprId, right: ExprId) -> Size {
        let [first, second] = [left, right].map(|it| self.expr_sizes[it.0 as usize]);
        let leaves = if left == right { first.leaves } else { first.leaves.saturating_add(second.leaves) };
        Size { depth: first.depth.max(second.depth) + 1, leaves }
    }

    /// One of two values, or some other. If both would be too much to follow, the first stays.
    pub fn either(&mut self, first: ExprId, second: ExprId) -> ExprId {
        let size = self.size_of_pair(first, second);
        let has_room = size.depth <= LONGEST_CHAIN * 2 / 3 && size.leaves < u8::MAX;
        let expr = match self.ir.expr(first) {
            Expr::Unknown => Expr::Perhaps(second),
            Expr::Perhaps(only) => return self.either(only, second),
            Expr::Either(left, right) if left == second || right == second => return first,
            _ if has_room && second != first && second != ExprId::UNKNOWN => Expr::Either(first, second),
            _ => Expr::Perhaps(first),
        };
        self.expr(expr)
    }

    /// What a parameter holds, given a value of its declared type and its default.
    pub fn passed(&mut self, declared: ExprId, default: ExprId) -> ExprId {
        self.refer(declared, Usage::Accepted, 0);
        let typed =
            self.expr(if declared == ExprId::UNKNOWN { Expr::Parameter } else { Expr::Passed(declared) });
        if default == ExprId::UNKNOWN { typed } else { self.either(typed, default) }
    }

    /// Notes one of the values that a variable holds or a function returns.
    pub fn yields(&mut self, id: DeclarationId, value: ExprId) {
        let known = self.ir.declaration(id).value;
        // A constant's own value is exact, and stays so.
        if matches!(self.ir.expr(known), Expr::Unknown | Expr::Perhaps(_) | Expr::Either(..)) {
            self.declaration(id).value = self.either(known, value);
        }
    }

    /// A collection of these items, as a balanced tree so that a long one stays shallow.
    pub fn holding(&mut self, mut items: Vec<ExprId>) -> ExprId {
        items.retain(|&item| item != ExprId::UNKNOWN);
        items.dedup();
        while let [_, ..] = items[..] {
            items =
                items.chunks(2).map(|pair| self.expr(Expr::Holding(pair[0], pair[pair.len() - 1]))).collect();
            if let [whole] = items[..] {
                return whole;
            }
        }
        ExprId::UNKNOWN
    }

    /// Whether a value may be a plain collection, and no object of a class that we know for certain.
    pub fn may_collect(&self, value: ExprId) -> bool {
        match self.ir.expr(value) {
            Expr::Call(callee) => matches!(self.ir.expr(callee), Expr::Global(_)),
            expr => matches!(expr, Expr::Unknown | Expr::Holding(..) | Expr::Perhaps(_) | Expr::Either(..)),
        }
    }

    /// A value once these items are put into it.
    pub fn filled(&mut self, collection: ExprId, items: Vec<ExprId>) -> ExprId {
        match self.holding(items) {
            added if added != ExprId::UNKNOWN && self.may_collect(collection) => {
                self.either(collection, added)
            }
            _ => collection,
        }
    }

    /// An expression for a binding that is still to come. It is unknown until [`Self::settle`] is called.
    pub fn reserve(&mut self) -> ExprId {
        self.ir.exprs.push(Expr::Same(ExprId::UNKNOWN));
        self.expr_sizes.push(Size::LEAF);
        ExprId(self.ir.exprs.len() as u32 - 1)
    }

    pub fn settle(&mut self, reserved: ExprId, value: ExprId) {
        if self.ir.expr(reserved) == Expr::Same(ExprId::UNKNOWN) && reserved != value {
            self.ir.exprs[reserved.0 as usize] = Expr::Same(value);
        }
    }
}

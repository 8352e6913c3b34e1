//! Making expressions, and keeping them small enough to evaluate.

use super::{Builder, DeclarationId, Expr, ExprId};

/// A longer chain of accesses goes on from a place, which bounds all later recursion.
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
        let expr = match expr {
            Expr::Call(ExprId::UNKNOWN)
            | Expr::Instance(ExprId::UNKNOWN)
            | Expr::Perhaps(ExprId::UNKNOWN)
            | Expr::Item(ExprId::UNKNOWN) => return ExprId::UNKNOWN,
            Expr::Item(ExprId::PLAIN) => return ExprId::PLAIN,
            Expr::Typed(ExprId::UNKNOWN | ExprId::PLAIN, value) if self.ir.expr(value) == Expr::Place => {
                return value;
            }
            Expr::Member(inner, name) => Expr::Member(self.shortened(inner), name),
            Expr::Call(inner) => Expr::Call(self.shortened(inner)),
            Expr::Instance(inner) => Expr::Instance(self.shortened(inner)),
            Expr::Perhaps(inner) => Expr::Perhaps(self.shortened(inner)),
            Expr::Item(inner) => Expr::Item(self.shortened(inner)),
            Expr::Chosen(inner, pattern) => Expr::Chosen(self.shortened(inner), pattern),
            Expr::Typed(known, value) => Expr::Typed(self.shortened(known), self.shortened(value)),
            _ => expr,
        };
        self.expr_ids.get(&expr).copied().unwrap_or_else(|| {
            let id = self.push(expr, false);
            self.expr_ids.insert(expr, id);
            id
        })
    }

    /// An expression that is distinct from all others.
    pub(super) fn fresh(&mut self, expr: Expr) -> ExprId {
        self.push(expr, true)
    }

    /// The same without what only matters to the flow of values, if it has any of that.
    fn simplified(&mut self, expr: Expr, is_distinct: bool) -> Option<ExprId> {
        let of = |part| self.ir.simplest(part);
        let simpler = match expr {
            Expr::Place
            | Expr::Collection
            | Expr::Record
            | Expr::Closure(_)
            | Expr::Item(_)
            | Expr::Chosen(..) => {
                return Some(ExprId::UNKNOWN);
            }
            Expr::Typed(known, _) => return Some(of(known)),
            Expr::Member(inner, name) => Expr::Member(of(inner), name),
            Expr::Call(inner) => Expr::Call(of(inner)),
            Expr::Instance(inner) => Expr::Instance(of(inner)),
            Expr::Perhaps(inner) => Expr::Perhaps(of(inner)),
            Expr::Either(first, second) => Expr::Either(of(first), of(second)),
            _ => return None,
        };
        (is_distinct || simpler != expr).then(|| self.expr(simpler))
    }

    fn push(&mut self, expr: Expr, is_distinct: bool) -> ExprId {
        let simpler = self.simplified(expr, is_distinct);
        let size = match expr {
            Expr::Member(inner, _)
            | Expr::Call(inner)
            | Expr::Instance(inner)
            | Expr::Perhaps(inner)
            | Expr::Chosen(inner, _)
            | Expr::Item(inner) => self.size_of_pair(inner, inner),
            Expr::Either(left, right) | Expr::Typed(left, right) => self.size_of_pair(left, right),
            _ => Size::LEAF,
        };
        self.ir.exprs.push(expr);
        self.expr_sizes.push(size);
        let id = ExprId(self.ir.exprs.len() as u32 - 1);
        self.ir.simplest.push(simpler.unwrap_or(id));
        id
    }

    pub(super) fn shortened(&mut self, expr: ExprId) -> ExprId {
        if self.expr_sizes[expr.0 as usize].depth < LONGEST_CHAIN { expr } else { self.place_with(expr) }
    }

    fn size_of_pair(&self, left: ExprId, right: ExprId) -> Size {
        let [first, second] = [left, right].map(|it| self.expr_sizes[it.0 as usize]);
        let leaves = if left == right { first.leaves } else { first.leaves.saturating_add(second.leaves) };
        Size { depth: first.depth.max(second.depth) + 1, leaves }
    }

    /// One of two values. If both would be too much to look names up on, only their flow is kept.
    pub fn either(&mut self, first: ExprId, second: ExprId) -> ExprId {
        // The first is the one that messages spell, and that is looked at when the rest would be too far.
        let (first, second) = if self.is_nameless(first) { (second, first) } else { (first, second) };
        let size = self.size_of_pair(first, second);
        match self.ir.expr(first) {
            Expr::Unknown | Expr::Plain if first == second => first,
            Expr::Either(left, right) if left == second || right == second => first,
            _ if size.depth <= LONGEST_CHAIN * 2 / 3 && size.leaves < u8::MAX => {
                self.expr(Expr::Either(first, second))
            }
            _ => {
                let both = self.place_with(first);
                self.assign(both, second, 0);
                both
            }
        }
    }

    /// `value`, with its members looked up on `known`.
    pub fn typed(&mut self, known: ExprId, value: ExprId) -> ExprId {
        let known = if let Expr::Typed(known, _) = self.ir.expr(known) { known } else { known };
        if known == value { value } else { self.expr(Expr::Typed(known, value)) }
    }

    /// The same, if there is an annotation.
    pub fn annotated(&mut self, declared: ExprId, value: ExprId) -> ExprId {
        if declared == ExprId::UNKNOWN { value } else { self.typed(declared, value) }
    }

    /// Whether a value says nothing of which items its members are.
    pub fn is_nameless(&self, value: ExprId) -> bool {
        match self.ir.expr(value) {
            Expr::Typed(known, _) => self.is_nameless(known),
            expr => matches!(
                expr,
                Expr::Unknown
                    | Expr::Plain
                    | Expr::Place
                    | Expr::Collection
                    | Expr::Record
                    | Expr::Closure(_)
            ),
        }
    }

    /// Notes one of the values on which to look up the members of a variable, or of a function's result.
    pub fn yields(&mut self, id: DeclarationId, value: ExprId) {
        let known = self.ir.declaration(id).value;
        let is_nameless = self.is_nameless(value);
        self.declaration(id).value = match self.ir.expr(known) {
            _ if is_nameless => known,
            Expr::Unknown => self.expr(Expr::Perhaps(value)),
            Expr::Perhaps(only) => self.either(only, value),
            Expr::Either(..) => self.either(known, value),
            // A constant's own value is exact, and stays so.
            _ => known,
        };
    }

    /// An expression for a binding that is still to come. It is unknown until [`Self::settle`] is called.
    pub fn reserve(&mut self) -> ExprId {
        self.fresh(Expr::Same(ExprId::UNKNOWN))
    }

    pub fn settle(&mut self, reserved: ExprId, value: ExprId) {
        if self.ir.expr(reserved) == Expr::Same(ExprId::UNKNOWN) && reserved != value {
            self.ir.exprs[reserved.0 as usize] = Expr::Same(value);
        }
    }
}

//! Making terms, and keeping them small enough to evaluate.

use super::{Builder, DeclarationId, Term, TermId, Usage};

/// A chain of accesses longer than this is cut off as unknown, which bounds all later recursion.
const LONGEST_CHAIN: u8 = 24;

#[derive(Clone, Copy)]
pub struct Size {
    depth: u8,
    /// Terms share their parts, so this can double with each step.
    leaves: u8,
}

impl Size {
    pub const LEAF: Self = Self { depth: 0, leaves: 1 };
}

impl Builder<'_> {
    pub fn term(&mut self, term: Term) -> TermId {
        let size = match term {
            Term::Call(TermId::UNKNOWN)
            | Term::Instance(TermId::UNKNOWN)
            | Term::Perhaps(TermId::UNKNOWN)
            | Term::Item(TermId::UNKNOWN) => return TermId::UNKNOWN,
            Term::Perhaps(inner) if matches!(self.unit.term(inner), Term::Either(..) | Term::Item(_)) => {
                return inner;
            }
            // An item may be anything, so its members are found by name.
            Term::Member(inner, name) if matches!(self.unit.term(inner), Term::Item(_)) => {
                return self.term(Term::Member(TermId::UNKNOWN, name));
            }
            Term::Member(inner, _)
            | Term::Call(inner)
            | Term::Instance(inner)
            | Term::Perhaps(inner)
            | Term::Passed(inner)
            | Term::Item(inner) => {
                let inner = self.term_sizes[inner.0 as usize];
                Size { depth: inner.depth + 1, ..inner }
            }
            Term::Holding(left, right) | Term::Either(left, right) => self.size_of_pair(left, right),
            _ => Size::LEAF,
        };
        match term {
            _ if size.depth <= LONGEST_CHAIN => *self.term_ids.entry(term).or_insert_with(|| {
                self.unit.terms.push(term);
                self.term_sizes.push(size);
                TermId(self.unit.terms.len() as u32 - 1)
            }),
            Term::Member(_, name) => self.term(Term::Member(TermId::UNKNOWN, name)),
            _ => TermId::UNKNOWN,
        }
    }

    fn size_of_pair(&self, left: TermId, right: TermId) -> Size {
        let [first, second] = [left, right].map(|it| self.term_sizes[it.0 as usize]);
        let leaves = if left == right { first.leaves } else { first.leaves.saturating_add(second.leaves) };
        Size { depth: first.depth.max(second.depth) + 1, leaves }
    }

    /// One of two values, or some other. If both would be too much to follow, the first stays.
    pub fn either(&mut self, first: TermId, second: TermId) -> TermId {
        let size = self.size_of_pair(first, second);
        let has_room = size.depth <= LONGEST_CHAIN * 2 / 3 && size.leaves < u8::MAX;
        let term = match self.unit.term(first) {
            Term::Unknown => Term::Perhaps(second),
            Term::Perhaps(only) => return self.either(only, second),
            Term::Either(left, right) if left == second || right == second => return first,
            _ if has_room && second != first && second != TermId::UNKNOWN => Term::Either(first, second),
            _ => Term::Perhaps(first),
        };
        self.term(term)
    }

    /// What a parameter holds, given a value of its declared type and its default.
    pub fn passed(&mut self, declared: TermId, default: TermId) -> TermId {
        self.refer(declared, Usage::Accepted, 0);
        let typed =
            self.term(if declared == TermId::UNKNOWN { Term::Parameter } else { Term::Passed(declared) });
        if default == TermId::UNKNOWN { typed } else { self.either(typed, default) }
    }

    /// Notes one of the values that a variable holds or a function returns.
    pub fn yields(&mut self, id: DeclarationId, value: TermId) {
        let known = self.unit.declaration(id).value;
        // A constant's own value is exact, and stays so.
        if matches!(self.unit.term(known), Term::Unknown | Term::Perhaps(_) | Term::Either(..)) {
            self.declaration(id).value = self.either(known, value);
        }
    }

    /// A collection of these items, as a balanced tree so that a long one stays shallow.
    pub fn holding(&mut self, mut items: Vec<TermId>) -> TermId {
        items.retain(|&item| item != TermId::UNKNOWN);
        items.dedup();
        while let [_, ..] = items[..] {
            items =
                items.chunks(2).map(|pair| self.term(Term::Holding(pair[0], pair[pair.len() - 1]))).collect();
            if let [whole] = items[..] {
                return whole;
            }
        }
        TermId::UNKNOWN
    }

    /// Whether a value may be a plain collection, and no object of a class that we know for certain.
    pub fn may_collect(&self, value: TermId) -> bool {
        match self.unit.term(value) {
            Term::Call(callee) => matches!(self.unit.term(callee), Term::Global(_)),
            term => matches!(term, Term::Unknown | Term::Holding(..) | Term::Perhaps(_) | Term::Either(..)),
        }
    }

    /// A value once these items are put into it.
    pub fn filled(&mut self, collection: TermId, items: Vec<TermId>) -> TermId {
        match self.holding(items) {
            added if added != TermId::UNKNOWN && self.may_collect(collection) => {
                self.either(collection, added)
            }
            _ => collection,
        }
    }

    /// A term for a binding that is still to come. It is unknown until [`Self::settle`] is called.
    pub fn reserve(&mut self) -> TermId {
        self.unit.terms.push(Term::Same(TermId::UNKNOWN));
        self.term_sizes.push(Size::LEAF);
        TermId(self.unit.terms.len() as u32 - 1)
    }

    pub fn settle(&mut self, reserved: TermId, value: TermId) {
        if self.unit.term(reserved) == Term::Same(TermId::UNKNOWN) && reserved != value {
            self.unit.terms[reserved.0 as usize] = Term::Same(value);
        }
    }
}

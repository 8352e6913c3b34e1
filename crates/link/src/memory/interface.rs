//! What linking one file's code can read of another file: all but the code itself, and where anything stands.

use std::mem::discriminant;

use arrears_ir::project::Source;
use arrears_ir::{Declaration, Expr, ExprId, FileIr, Import};
use rustc_hash::FxHashSet;

/// Whether two versions of a file look alike to every other file.
pub fn is_same(old: &Source, new: &Source) -> bool {
    let is_plain = |it: &Source| it.manifest.is_none() && it.lockfile.is_none() && it.config.is_none();
    let role = |it: &Source| (it.language, it.consumer_only, it.is_ignored);
    is_plain(old) && is_plain(new) && role(old) == role(new) && offers_the_same(&old.ir, &new.ir)
}

fn offers_the_same(old: &FileIr, new: &FileIr) -> bool {
    // No `..`, so that a new field has to be put on one side or the other.
    let FileIr {
        declarations,
        imports,
        exports,
        star_names,
        namespace,
        unnamed_imports,
        opened_types,
        computed_imports,
        clues,
        outline,
        traits,
        entry,
        problem,
        exprs: _,
        simplest: _,
        references: _,
        flow: _,
        branches: _,
        mentions: _,
        string_types: _,
        keeps: _,
        markers: _,
        commented_out: _,
        lines: _,
    } = old;
    let mut exprs = Exprs { old, new, pending: Vec::new() };
    (star_names, namespace, traits, entry) == (&new.star_names, &new.namespace, &new.traits, &new.entry)
        && problem.is_some() == new.problem.is_some()
        && outline.tokens.is_empty() == new.outline.tokens.is_empty()
        && pairwise(imports, &new.imports, |a, b| Import { line: 0, ..*a } == Import { line: 0, ..*b })
        && pairwise(computed_imports, &new.computed_imports, |a, b| a.specifier == b.specifier)
        && pairwise(clues, &new.clues, |a, b| discriminant(&a.sign) == discriminant(&b.sign))
        && pairwise(declarations, &new.declarations, |a, b| exprs.declare_the_same(a, b))
        && pairwise(exports, &new.exports, |a, b| {
            (a.name, a.exposure) == (b.name, b.exposure) && exprs.expect(a.expr, b.expr)
        })
        && pairwise(unnamed_imports, &new.unnamed_imports, |&a, &b| exprs.expect(a, b))
        && pairwise(opened_types, &new.opened_types, |&a, &b| exprs.expect(a, b))
        && exprs.are_as_expected()
}

fn pairwise<T>(old: &[T], new: &[T], mut is_alike: impl FnMut(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_alike(a, b))
}

/// Compares expressions by their structure, since an edit renumbers them.
struct Exprs<'a> {
    old: &'a FileIr,
    new: &'a FileIr,
    pending: Vec<(ExprId, ExprId)>,
}

impl Exprs<'_> {
    /// Notes that the two have to be alike.
    fn expect(&mut self, old: ExprId, new: ExprId) -> bool {
        self.pending.push((old, new));
        true
    }

    fn declare_the_same(&mut self, old: &Declaration, new: &Declaration) -> bool {
        let Declaration {
            name,
            kind,
            container,
            visibility,
            traits,
            flag,
            value,
            supertypes,
            decorators,
            extent: _,
        } = old;
        (name, kind, container, visibility, traits, flag)
            == (&new.name, &new.kind, &new.container, &new.visibility, &new.traits, &new.flag)
            && self.expect(*value, new.value)
            && pairwise(supertypes, &new.supertypes, |a, b| {
                a.relation == b.relation && self.expect(a.expr, b.expr)
            })
            && pairwise(decorators, &new.decorators, |a, b| {
                (a.alias, a.automatic) == (b.alias, b.automatic) && self.expect(a.expr, b.expr)
            })
    }

    fn are_as_expected(mut self) -> bool {
        use Expr::*;
        let mut seen = FxHashSet::default();
        while let Some((old, new)) = self.pending.pop() {
            let is_alike = match (self.old.expr(old), self.new.expr(new)) {
                _ if !seen.insert((old, new)) => true,
                (Closure(_), Closure(_)) => true,
                (Call(a), Call(b))
                | (Instance(a), Instance(b))
                | (Perhaps(a), Perhaps(b))
                | (Item(a), Item(b))
                | (Same(a), Same(b)) => self.expect(a, b),
                (Member(a, one), Member(b, other)) | (Chosen(a, one), Chosen(b, other)) => {
                    one == other && self.expect(a, b)
                }
                (Typed(a, c), Typed(b, d)) | (Either(a, c), Either(b, d)) => {
                    self.expect(a, b) && self.expect(c, d)
                }
                (a, b) => a == b,
            };
            if !is_alike {
                return false;
            }
        }
        true
    }
}

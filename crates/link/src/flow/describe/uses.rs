//! The rules for assignments, and for the uses of a value that are no calls.

use arrears_ir::{Assignment, Expr, ExprId, Reference, Usage};

use super::Describer;
use crate::flow_graph::{Callee, Cause, Choice, Index, Object, Rule, Source};

impl Describer<'_, '_, '_> {
    pub(super) fn assignment(&mut self, &Assignment { owner, line, target, value }: &Assignment) {
        let value = self.source(value);
        if value == Source::Nothing {
            return;
        }
        let target = if let Expr::Same(settled) = self.ir.expr(target) { settled } else { target };
        let target = match self.ir.expr(target) {
            Expr::Typed(known, _) if self.exact_class(known).is_some() => return,
            Expr::Typed(_, place) => place,
            _ => target,
        };
        let (whole, name) = match self.ir.expr(target) {
            Expr::Plain => return,
            Expr::Place => return self.attach(value, Rule::Copy(self.node(target))),
            _ if self.is_name(target) => {
                let (linker, targets) = (self.linker, self.names.values(target));
                for symbol in targets.iter().filter_map(|it| it.symbol()) {
                    self.attach(value, Rule::Copy(linker.layout.symbol(symbol)));
                }
                if targets.iter().all(|it| it.symbol().is_some_and(|it| !linker.is_type(it))) {
                    return;
                }
                match self.ir.expr(target) {
                    Expr::Member(whole, name) if targets.iter().any(|it| it.outside_name().is_some()) => {
                        (self.source(whole), Some(name))
                    }
                    _ => (Source::UNKNOWN, None),
                }
            }
            Expr::Member(whole, name) => (self.holder(whole, name), Some(name)),
            Expr::Item(whole) => (self.source(whole), None),
            _ => (Source::UNKNOWN, None),
        };
        if let (Source::Object(Object::Collection(items)), None) = (whole, name) {
            return self.attach(value, Rule::Copy(items));
        }
        if let Source::Library(..) = whole {
            self.attach(value, Rule::Keep(whole, None));
        }
        let site = self.site(owner, line, Some(target));
        self.attach(whole, Rule::Store(name, value, site));
    }

    fn is_called_table(&mut self, table: ExprId) -> bool {
        self.called_tables.get_or_insert_with(|| self.ir.called_tables().collect()).contains(&table)
    }

    pub(super) fn reference(&mut self, &Reference { owner, expr, usage, line }: &Reference) {
        let (rule, target): (&dyn Fn(Index) -> Rule, _) = match usage {
            Usage::Escapes => (&|site| Rule::Escape(Cause::At(site)), None),
            Usage::Converted(target) => match self.owner_of_type(target) {
                Callee::Unsaid => return,
                Callee::Known(_) => return self.add(expr, Rule::Release),
                Callee::Stranger => (&|site| Rule::Escape(Cause::At(site)), Some(target)),
            },
            Usage::Wrapped(decorator) if !self.is_known(decorator) => {
                (&|site| Rule::Escape(Cause::At(site)), None)
            }
            Usage::Computed(ends) => (&move |site| Rule::Reflect(Some(ends), site), None),
            Usage::Indexed if self.is_called_table(expr) => (&|site| Rule::Reflect(None, site), None),
            Usage::Indexed => (&|site| Rule::Index(Choice::Item, site), None),
            Usage::Inspected => (&|site| Rule::Index(Choice::Data, site), None),
            Usage::Fields => (&Rule::ReflectFields, None),
            Usage::Listed => (&Rule::ListFields, None),
            Usage::Subclasses => (&Rule::ListSubclasses, None),
            Usage::Extended => (&Rule::Extend, None),
            Usage::Bound => {
                return self
                    .linker
                    .owner_symbol(self.names.file, owner)
                    .into_iter()
                    .for_each(|it| self.add(expr, Rule::Bind(it)));
            }
            _ => return,
        };
        let source = self.source(expr);
        let may_be_ours = match usage {
            Usage::Computed(_) | Usage::Indexed | Usage::Inspected | Usage::Fields => true,
            Usage::Subclasses => {
                source == Source::UNKNOWN && !matches!(self.ir.expr(expr), Expr::Import(_) | Expr::Global(_))
            }
            _ => false,
        };
        if may_be_ours || !matches!(source, Source::Object(Object::Foreign(_))) {
            let site = self.site(owner, line, target);
            self.attach(source, rule(site));
        }
    }
}

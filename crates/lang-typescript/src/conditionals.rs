//! The conditionals that test a flag, for a patch.

use arrears_ir::edit::{Arm, Conditional, Span, TextEdit};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use rustc_hash::FxHashMap;

use crate::spans::span;

pub fn of(program: &Program, text: &str) -> Vec<Conditional> {
    let mut reader =
        Reader { text, found: Vec::new(), in_blocks: FxHashMap::default(), holders: FxHashMap::default() };
    reader.visit_program(program);
    reader.found.retain(|it| Conditional::is_flag(&text[it.test.clone()]));
    reader.found
}

struct Reader<'t> {
    text: &'t str,
    found: Vec<Conditional>,
    /// The statements that stand in a block, and whether each is its last.
    in_blocks: FxHashMap<Span, bool>,
    /// For an expression whose value may as well be missing, what holds it.
    holders: FxHashMap<Span, Span>,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_statements(&mut self, statements: &oxc_allocator::Vec<'a, Statement<'a>>) {
        for (index, statement) in statements.iter().enumerate() {
            self.in_blocks.insert(span(statement), index + 1 == statements.len());
            // The body of `() => value` is such a statement too.
            if let Statement::ExpressionStatement(it) = statement
                && !self.text[..span(statement).start].trim_end().ends_with("=>")
            {
                self.holders.insert(span(&it.expression), span(statement));
            }
        }
        walk::walk_statements(self, statements);
    }

    fn visit_jsx_child(&mut self, child: &JSXChild<'a>) {
        if let JSXChild::ExpressionContainer(it) = child {
            self.holders.insert(span(&it.expression), span(child));
        }
        walk::walk_jsx_child(self, child);
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        let whole = span(statement);
        let place = self.in_blocks.get(&whole).copied();
        let arm = |at: Span, body: &Statement| {
            let is_plain = matches!(body, Statement::BlockStatement(it) if !it.body.iter().any(Statement::is_declaration));
            Arm::braced(at, span(body), is_plain && place.is_some())
        };
        self.found.push(Conditional {
            test: span(&statement.test),
            taken: arm(whole.start..span(&statement.consequent).end, &statement.consequent),
            other: statement.alternate.as_ref().map(|it| arm(span(it), it)),
            removal: Conditional::cut(self.text, whole.clone(), place.is_some()),
            is_last: place.unwrap_or(true),
            span: whole,
        });
        walk::walk_if_statement(self, statement);
    }

    fn visit_conditional_expression(&mut self, choice: &ConditionalExpression<'a>) {
        let [taken, other] = [&choice.consequent, &choice.alternate].map(|it| Arm::whole(span(it), span(it)));
        // After an arrow, a brace would start a block.
        let is_body = self.text[..span(choice).start].trim_end().ends_with("=>");
        if !is_body || [&taken, &other].iter().all(|it| !self.text[it.code.clone()].starts_with('{')) {
            let (span, test) = (span(choice), span(&choice.test));
            self.found.push(Conditional {
                span,
                test,
                taken,
                other: Some(other),
                removal: None,
                is_last: true,
            });
        }
        walk::walk_conditional_expression(self, choice);
    }

    fn visit_logical_expression(&mut self, logic: &LogicalExpression<'a>) {
        if logic.operator == LogicalOperator::And {
            let holder = self.holders.get(&span(logic)).cloned();
            self.found.push(Conditional {
                span: span(logic),
                test: span(&logic.left),
                taken: Arm::whole(span(&logic.right), span(&logic.right)),
                other: None,
                removal: Some(holder.map_or(TextEdit::replace(span(logic), "false"), TextEdit::cut)),
                is_last: true,
            });
        }
        walk::walk_logical_expression(self, logic);
    }
}

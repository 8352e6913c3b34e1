//! Statements, and the variables that they declare and assign.

use tree_sitter::Node;

use super::Lowering;
use super::calls::MOST_RESULTS;
use arrears_cst::{Parts, Syntax};
use arrears_ir::{Expr, ExprId, Usage};

impl Lowering<'_> {
    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            "block"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "type_case"
            | "communication_case" => {
                let mark = self.locals.mark();
                self.first_of(node);
                self.locals.unwind(mark);
            }
            "statement_list" => {
                self.out
                    .note_block(std::iter::once(node).flat_map(|list| list.operands()).map(|it| it.span()));
                self.first_of(node);
            }
            "if_statement" => self.conditional(node),
            "type_switch_statement" => {
                let (mark, alias) = (self.locals.mark(), node.field("alias"));
                // The variable is not in scope for the types that the cases list.
                let types = node.operands().into_iter().filter(|it| it.kind() == "type_case");
                for listed in types.flat_map(|it| it.fields("type")) {
                    self.note_assertion(listed);
                    if alias.is_some_and(|name| {
                        arrears_ir::text::identifiers(self.text(listed)).any(|it| it == self.text(name))
                    }) {
                        self.lower(listed);
                    }
                }
                for part in node.operands().into_iter().filter(|&part| Some(part) != alias) {
                    let value = self.lower(part);
                    if Some(part) == node.field("value") {
                        let value = self.out.place_with(value);
                        alias
                            .iter()
                            .flat_map(Syntax::operands)
                            .for_each(|name| self.bind(name, ExprId::UNKNOWN, value));
                    }
                }
                self.locals.unwind(mark);
            }
            "short_var_declaration" | "assignment_statement" | "range_clause" | "receive_statement" => {
                self.assignment(node);
            }
            "var_spec" | "const_spec" => {
                let values = self.initial_values(node);
                node.fields("name")
                    .into_iter()
                    .zip(values)
                    .for_each(|(name, (known, value))| self.bind(name, known, value));
            }
            "type_spec" | "type_alias" => {
                node.field("name")
                    .into_iter()
                    .for_each(|name| self.locals.bind(self.text(name), ExprId::UNKNOWN));
                let mark = self.locals.mark();
                node.field("type_parameters").into_iter().for_each(|it| _ = self.type_parameters(it));
                node.field("type").into_iter().for_each(|body| _ = self.lower(body));
                self.locals.unwind(mark);
            }
            "return_statement" => {
                let operands = node.operands().iter().flat_map(Syntax::operands).collect::<Vec<_>>();
                let values = operands
                    .into_iter()
                    .enumerate()
                    .map(|(at, value)| {
                        self.convert(value, self.results.get(at).copied().unwrap_or(ExprId::UNKNOWN))
                    })
                    .collect();
                self.give_back(values, node);
            }
            "send_statement" => {
                let channel = node.field("channel").map_or(ExprId::UNKNOWN, |it| self.lower(it));
                let value = node.field("value").map_or(ExprId::UNKNOWN, |value| self.convert(value, channel));
                self.out.put(channel, value, node.at());
                self.out.effect();
            }
            "inc_statement" | "dec_statement" => {
                node.operands().into_iter().for_each(|it| _ = self.target(it))
            }
            "defer_statement"
            | "expression_list"
            | "expression_statement"
            | "for_clause"
            | "go_statement" => _ = self.first_of(node),
            // No rule accounts for the values in it.
            _ => {
                for part in node.operands() {
                    let value = self.lower(part);
                    if !part.kind().ends_with("type") && !part.kind().ends_with("type_identifier") {
                        self.out.refer(value, Usage::Escapes, part.at());
                    }
                }
            }
        }
    }

    fn conditional(&mut self, node: Node) {
        let (mark, condition) = (self.locals.mark(), node.field("condition"));
        for part in node.operands() {
            let expr = self.lower(part);
            let test = self.text(part);
            if Some(part) == condition
                && test.strip_prefix('!').unwrap_or(test).split('.').all(arrears_ir::text::is_identifier)
            {
                let taken = node.field("consequence").map(|body| node.at()..body.span().end);
                let other = node.field("alternative").map(|body| body.span());
                self.out.conditional(expr, test.starts_with('!'), taken, other);
            }
        }
        self.locals.unwind(mark);
    }

    fn assignment(&mut self, node: Node) {
        let left = node.field("left").map(|list| list.operands()).unwrap_or_default();
        let Some(right) = node.field("right") else { return };
        let operands =
            if right.kind() == "expression_list" { right.operands() } else { Parts::from_iter([right]) };
        let operator = left.last().map_or("", |last| &self.out.text[last.end_byte()..right.start_byte()]);
        let mut values = self.values_for(&operands, left.len());
        if let (Some(&whole), "range_clause") = (values.first(), node.kind()) {
            values = vec![self.item_of(whole); 2];
        }
        for (&name, value) in left.iter().zip(values) {
            let earlier = self.locals.get(self.text(name));
            if !operator.contains(":=") {
                let target = self.target(name);
                self.note_conversion(value, target, name);
                self.out.assign(target, value, name.at());
            // With several names, one may be a variable that is already there, and has its own type.
            } else if let Some(earlier) = earlier
                .filter(|it| left.len() > 1 && matches!(self.out.ir.expr(*it), Expr::Place | Expr::Typed(..)))
            {
                self.out.assign(earlier, value, name.at());
                let (known, place) = (self.out.expr(Expr::Perhaps(value)), self.out.place_with(value));
                self.out.assign(earlier, place, name.at());
                self.bind(name, known, place);
            } else {
                self.bind(name, value, value);
            }
        }
    }

    /// Lowers the right side of an assignment to this many names.
    fn values_for(&mut self, operands: &[Node], names: usize) -> Vec<ExprId> {
        let mut values = Vec::from_iter(operands.iter().map(|&it| self.lower(it)));
        if let ([call], &[results]) = (operands, &values[..])
            && call.kind() == "call_expression"
            && names > 1
        {
            let parts = (0..names).map(|at| {
                let part = self.out.expr(Expr::Member(results, at.to_string().into()));
                self.out.typed(if at == 0 { results } else { ExprId::UNKNOWN }, part)
            });
            return parts.collect();
        }
        values.resize(names.max(values.len()), ExprId::PLAIN);
        values
    }

    /// Several results are the members of a record, by position.
    pub(super) fn give_back(&mut self, values: Vec<ExprId>, at: Node) {
        let is_long = values.len() > usize::from(MOST_RESULTS);
        let result = match values[..] {
            [] => return,
            [only] => only,
            _ => self.out.record((0..).map(|at| Some(format!("{at}").into())).zip(values).collect()),
        };
        if is_long {
            self.out.refer(result, Usage::Escapes, at.at());
        }
        self.out.give_back(result, at.at());
    }

    fn target(&mut self, node: Node) -> ExprId {
        let name = self.text(node);
        if name != "_" && self.locals.get(name).is_none() {
            self.out.effect();
        }
        let target = self.lower(node);
        if let Some(index) = node.field("index") {
            let key = self.lower(index);
            self.out.assign(target, key, node.at());
        }
        match name {
            "_" => ExprId::PLAIN,
            // We do not follow what else a pointer to a variable leads to.
            _ if name.starts_with('*') => self.out.typed(target, ExprId::UNKNOWN),
            _ => target,
        }
    }

    /// Declares a variable whose members are looked up on `known`.
    pub(super) fn bind(&mut self, name: Node, known: ExprId, value: ExprId) {
        let place = if self.out.ir.expr(value) == Expr::Place && value != known {
            value
        } else {
            self.out.place_with(value)
        };
        let variable = self.out.typed(known, place);
        self.locals.bind(self.text(name), variable);
    }

    /// For each name of a `var` or `const` line, what its members are looked up on and what it holds.
    pub(super) fn initial_values(&mut self, spec: Node) -> Vec<(ExprId, ExprId)> {
        let declared = spec.field("type").map(|declared| (declared, self.value_of(declared, Usage::Read)));
        let operands = spec.field("value").map(|list| list.operands()).unwrap_or_default();
        let values = self.values_for(&operands, spec.fields("name").len());
        let typed = |value| match declared {
            Some((declared, known)) if operands.is_empty() => (known, self.zero(declared, known)),
            Some((_, known)) => {
                self.note_conversion(value, known, spec);
                (known, self.out.typed(known, value))
            }
            None => (value, value),
        };
        values.into_iter().map(typed).collect()
    }
}

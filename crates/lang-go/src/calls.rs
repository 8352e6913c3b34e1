//! Calls, built-in functions and conversions.

use tree_sitter::Node;

use super::Lowering;
use super::is_basic;
use arrears_cst::Syntax;
use arrears_ir::{Affixes, Arguments, Expr, ExprId, Form, Usage};

/// The name under which a generic function gets a value of each type that it is given.
pub const TYPES: &str = "[]";

/// A function with more results lets them escape.
pub const MOST_RESULTS: u16 = 4;

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field("function") else { return ExprId::UNKNOWN };
        let operands = node.field("arguments").map(|list| list.operands()).unwrap_or_default();
        let mut arguments = Arguments::default();
        for given in node.field("type_arguments").iter().flat_map(Syntax::operands) {
            arguments.name(TYPES, self.value_of(given, Usage::Read));
        }
        let callee = self.lower(function);
        if let Some(result) = self.built_in(function, &operands) {
            return result;
        }
        // The grammar cannot tell one type argument from an index.
        if let Some(index) =
            function.field("index").filter(|it| matches!(it.kind(), "identifier" | "selector_expression"))
        {
            let named = self.lower(index);
            arguments.name(TYPES, named);
        }
        match (self.text(function).rsplit('.').next().unwrap_or_default(), &operands[..]) {
            ("MethodByName", [name]) if !name.kind().ends_with("string_literal") => {
                self.out.refer(ExprId::UNKNOWN, Usage::Computed(Affixes::default()), node.at());
            }
            // A plugin's symbol may be of any kind.
            ("Lookup", [name])
                if name.kind().ends_with("string_literal") && self.out.text.contains("\"plugin\"") =>
            {
                self.out.mention(self.text(*name).trim_matches(['"', '`']), Form::Code, node.at());
            }
            _ => {}
        }
        for &operand in &operands {
            let value = self.lower(operand);
            self.out.refer(value, Usage::Argument(callee), operand.at());
            if operand.kind() == "variadic_argument" {
                arguments.spread(self.out.item(value))
            } else {
                arguments.push(value)
            }
        }
        // The results of one call can be all the arguments of another.
        let only = arguments
            .values()
            .last()
            .filter(|_| matches!(operands[..], [it] if it.kind() == "call_expression"));
        if let Some(results) = only {
            for position in 0..MOST_RESULTS {
                arguments.at(position, self.out.expr(Expr::Member(results, position.to_string().into())));
            }
        }
        if function.kind() == "func_literal" {
            let result = self.out.apply(callee, arguments, node.at());
            return self.out.typed(callee, result);
        }
        let result = self.out.call_with(callee, arguments, node.at());
        self.outline_call(result, node, function, &operands);
        result
    }

    fn built_in(&mut self, function: Node, operands: &[Node]) -> Option<ExprId> {
        let (name, [first, rest @ ..]) = (self.text(function), operands) else { return None };
        let (made, value) = match name {
            "any" | "error" => (ExprId::UNKNOWN, self.lower(*first)),
            _ if is_basic(name) => {
                self.lower(*first);
                return Some(ExprId::PLAIN);
            }
            "make" | "new" => {
                let made = self.value_of(*first, Usage::Read);
                rest.iter().for_each(|&size| _ = self.lower(size));
                // It may also be given a value.
                let is_type = first.kind().ends_with("type") || first.kind().ends_with("identifier");
                (made, if is_type { self.zero(*first, made) } else { made })
            }
            "append" => {
                let (whole, grown) = (self.lower(*first), self.out.collection([]));
                let both = self.out.place_with(whole);
                self.out.assign(both, grown, 0);
                // What is added may land in the slice's own array, unless nothing looks at that again.
                let statement = function.parent().and_then(|it| it.parent()?.parent());
                let is_replaced = statement
                    .and_then(|it| it.field("left"))
                    .is_some_and(|it| self.text(it) == self.text(*first));
                for &added in rest {
                    let value = self.convert(added, whole);
                    let item = if added.kind() == "variadic_argument" { self.out.item(value) } else { value };
                    self.out.put(if is_replaced { grown } else { both }, item, added.at());
                }
                (whole, both)
            }
            "copy" if let [from] = rest => {
                let (to, from) = (self.lower(*first), self.lower(*from));
                let item = self.out.item(from);
                self.out.put(to, item, first.at());
                return Some(ExprId::PLAIN);
            }
            _ => return None,
        };
        let known = self.out.expr(Expr::Perhaps(made));
        Some(self.out.typed(known, value))
    }
}

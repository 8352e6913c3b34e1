//! Expressions, which in Ruby are all that there is.

use arrears_cst::Syntax;
use arrears_ir::edit::Conditional;
use arrears_ir::{Affixes, Arguments, ExprId, Form, Sign, Usage};
use tree_sitter::Node;

use super::Lowering;
use super::reflection::is_method_name;

impl<'a> Lowering<'a> {
    pub(super) fn lower(&mut self, node: Node<'a>) -> ExprId {
        let at = node.at();
        match node.kind() {
            "identifier" => self.identifier(self.text(node), at),
            "call" => self.call(node),
            "constant" | "scope_resolution" => self.scope_resolution(node),
            "self" => self.this(),
            "super" => {
                let mut arguments = Arguments::default();
                self.out.params().into_iter().for_each(|it| arguments.spread(it));
                self.call_super(arguments, at)
            }
            "class_variable" | "instance_variable" => {
                self.instance_variable(self.text(node).trim_start_matches('@'))
            }
            "global_variable" => ExprId::UNKNOWN,
            "bare_string" | "bare_symbol" | "delimited_symbol" | "regex" | "simple_symbol" | "string"
            | "subshell" => self.string(node),
            "heredoc_beginning" => self
                .heredocs
                .iter()
                .find(|it| it.0 == at)
                .map(|it| it.1)
                .map_or(ExprId::PLAIN, |it| self.string(it)),
            "array" | "hash" | "right_assignment_list" | "string_array" | "symbol_array" => {
                let items = Vec::from_iter(node.operands().into_iter().map(|it| self.lower(it)));
                self.out.collection(items)
            }
            "pair" => self.pair(node).1,
            "forward_argument" | "hash_splat_argument" | "splat_argument" => {
                let anonymous = self.scope.locals.get(self.text(node)).unwrap_or(ExprId::UNKNOWN);
                let whole = node.operands().first().map_or(anonymous, |&it| self.lower(it));
                self.out.item(whole)
            }
            "element_reference" => {
                let (holder, keys) = self.element(node);
                self.operator(holder, "[]", &keys, at)
            }
            "assignment" | "operator_assignment" => self.assignment(node),
            "binary" => self.operation(node),
            "lambda" => self.block(node, false),
            "yield" => {
                let list = node.operands().first().map(|it| it.operands()).unwrap_or_default();
                let arguments = self.arguments(node, &list, ExprId::UNKNOWN);
                self.out.call_with(self.scope.method.map_or(ExprId::UNKNOWN, |it| it.1), arguments, at)
            }
            "break" | "next" | "return" => self.jump(node),
            "begin"
            | "block_body"
            | "body_statement"
            | "do"
            | "else"
            | "interpolation"
            | "parenthesized_statements"
            | "then" => self.statements(node),
            "conditional" | "elsif" | "if" | "if_modifier" | "unless" | "unless_modifier" => {
                self.conditional(node)
            }
            "case" | "case_match" | "rescue_modifier" => {
                let values = Vec::from_iter(node.operands().into_iter().map(|it| self.lower(it)));
                self.out.one_of(&values[usize::from(node.field("value").is_some())..])
            }
            "rescue" | "when" | "while" | "until" | "while_modifier" | "until_modifier" => self.last_of(node),
            "exception_variable" | "for" | "in_clause" | "match_pattern" | "test_pattern" => {
                self.binding(node)
            }
            "class" | "module" => {
                let owner = self.out.owner;
                self.class(node);
                self.out.owner = owner;
                ExprId::PLAIN
            }
            "method" | "singleton_method" => self.foreign_method(node),
            "alias" | "undef" => {
                node.operands()
                    .into_iter()
                    .for_each(|it| self.symbol(self.text(it).trim_start_matches(':'), at));
                ExprId::PLAIN
            }
            "chained_string" | "ensure" | "exceptions" | "pattern" | "range" | "unary" => {
                self.last_of(node);
                ExprId::PLAIN
            }
            "hash_key_symbol" => {
                self.note_route(self.text(node), at);
                ExprId::PLAIN
            }
            _ if node.named_child_count() == 0 => ExprId::PLAIN,
            _ => self.let_go(node),
        }
    }

    pub(super) fn identifier(&mut self, name: &str, at: u32) -> ExprId {
        if name == "new" && self.class.is_some() {
            let class = self.this();
            return self.out.call_with(class, Arguments::default(), at);
        }
        self.scope.locals.get(name).unwrap_or_else(|| {
            let method = self.method_named(None, name, at);
            self.out.call_with(method, Arguments::default(), at)
        })
    }

    fn last_of(&mut self, node: Node<'a>) -> ExprId {
        node.operands().into_iter().fold(ExprId::PLAIN, |_, it| self.lower(it))
    }

    /// Lowers the parts of a node that no rule accounts for. The values among them escape.
    pub(super) fn let_go(&mut self, node: Node<'a>) -> ExprId {
        for part in node.operands() {
            let value = self.lower(part);
            self.out.refer(value, Usage::Escapes, part.at());
        }
        ExprId::UNKNOWN
    }

    fn statements(&mut self, node: Node<'a>) -> ExprId {
        let (clauses, plain): (Vec<_>, Vec<_>) =
            node.operands().into_iter().partition(|it| matches!(it.kind(), "else" | "ensure" | "rescue"));
        self.out.note_block(plain.iter().map(Syntax::span));
        let last = plain.into_iter().fold(ExprId::PLAIN, |_, it| self.lower(it));
        clauses.into_iter().fold(last, |value, it| {
            let other = self.lower(it);
            self.out.one_of(&[value, other])
        })
    }

    fn conditional(&mut self, node: Node<'a>) -> ExprId {
        // A modifier's body comes first, and may bind what its test reads.
        let early = node.field("body").map(|it| self.lower(it));
        let Some(test) = node.field("condition") else { return self.let_go(node) };
        self.lower(test);
        let [taken, other] = ["consequence", "alternative"].map(|it| node.field(it));
        if let Some((name, is_negated)) = Conditional::flag_in(self.text(test))
            .filter(|it| node.kind() == "if" && !it.0.contains(char::is_lowercase))
            && let Some(path) = self
                .constant_path(test.field("operand").unwrap_or(test))
                .filter(|it| it.last() == Some(&name))
        {
            let flag = self.constant(&path, test.at());
            self.out.conditional(
                flag,
                is_negated,
                taken.map(|it| node.at()..other.map_or(node.span().end, |_| it.span().end)),
                other.map(|it| it.span()),
            );
        }
        let values = [taken, other].map(|it| it.map_or(ExprId::PLAIN, |it| self.lower(it)));
        self.out.one_of(&[values[0], values[1], early.unwrap_or(ExprId::PLAIN)])
    }

    fn jump(&mut self, node: Node<'a>) -> ExprId {
        let values =
            Vec::from_iter(node.operands().iter().flat_map(Syntax::operands).map(|it| self.lower(it)));
        let value = if values.len() > 1 {
            self.out.collection(values)
        } else {
            values.first().copied().unwrap_or(ExprId::PLAIN)
        };
        // A `return` leaves a lambda too, and a `break` gives its value to a call that is not followed.
        let exits = match node.kind() {
            "return" => self.scope.exits,
            "next" => [None, self.scope.exits[1]],
            _ => [Some(ExprId::UNKNOWN), None],
        };
        exits.into_iter().flatten().for_each(|it| self.out.assign(it, value, node.at()));
        ExprId::PLAIN
    }

    /// Walks a chain such as `a + b + c` in a loop, since it can be as long as the file.
    fn operation(&mut self, mut node: Node<'a>) -> ExprId {
        let mut steps = Vec::new();
        while let (Some(left), "binary") = (node.field("left"), node.kind()) {
            steps.extend(node.field("operator").zip(node.field("right")));
            node = left;
        }
        let first = self.lower(node);
        steps.into_iter().rev().fold(first, |left, (operator, right)| {
            let right = self.lower(right);
            match self.text(operator) {
                "&&" | "and" => right,
                "||" | "or" => self.out.one_of(&[left, right]),
                "==" | "!=" | "===" | "=~" | "!~" | "<" | "<=" | ">" | ">=" | "<=>" => ExprId::PLAIN,
                name => self.operator(left, name, &[right], operator.at()),
            }
        })
    }

    fn element(&mut self, node: Node<'a>) -> (ExprId, Vec<ExprId>) {
        if let [holder, pattern, ..] = node.operands()[..]
            && self.text(holder) == "Dir"
        {
            self.load_matching(pattern);
        }
        let mut values =
            Vec::from_iter(node.operands().into_iter().map(|it| {
                if Some(it) == node.field("block") { self.block(it, false) } else { self.lower(it) }
            }));
        (if values.is_empty() { ExprId::UNKNOWN } else { values.remove(0) }, values)
    }

    fn assignment(&mut self, node: Node<'a>) -> ExprId {
        let Some((left, right)) = node.field("left").zip(node.field("right")) else {
            return self.let_go(node);
        };
        if left.kind() == "identifier" {
            let is_first = self.scope.locals.get(self.text(left)).is_none();
            self.scope.names.push((
                self.text(left),
                if is_first { self.affixes(right) } else { Some(Affixes::default()) },
            ));
        }
        let mut value = self.lower(right);
        if let Some(operator) = node.field("operator").map(|it| self.text(it).trim_end_matches('=')) {
            let held =
                if left.kind() == "identifier" { self.local(self.text(left)) } else { self.lower(left) };
            value = if matches!(operator, "||" | "&&") {
                self.out.one_of(&[held, value])
            } else {
                self.operator(held, operator, &[value], node.at())
            };
        }
        self.assign_to(left, value);
        value
    }

    fn local(&mut self, name: &str) -> ExprId {
        self.scope.locals.get(name).unwrap_or_else(|| {
            let place = self.out.place();
            self.scope.locals.bind(name, place);
            place
        })
    }

    pub(super) fn assign_to(&mut self, target: Node<'a>, value: ExprId) {
        let at = target.at();
        match target.kind() {
            "identifier" => {
                let place = self.local(self.text(target));
                self.out.assign(place, value, at);
            }
            "call" => {
                let receiver = target.field("receiver").map_or(ExprId::UNKNOWN, |it| self.lower(it));
                let name = format!("{}=", target.field("method").map_or("", |it| self.text(it)));
                // A class that sets its own attribute changes nothing else.
                if self.scope.method.is_some()
                    || target.field("receiver").is_none_or(|it| it.kind() != "self")
                {
                    self.out.effect();
                }
                self.operator(receiver, &name, &[value], at);
            }
            "element_reference" => {
                let (holder, mut operands) = self.element(target);
                operands.push(value);
                self.out.effect();
                self.operator(holder, "[]=", &operands, at);
            }
            "destructured_left_assignment"
            | "destructured_parameter"
            | "left_assignment_list"
            | "rest_assignment"
            | "splat_parameter" => {
                let item = self.out.item(value);
                let part = self.out.one_of(&[value, item]);
                target.operands().into_iter().for_each(|it| self.assign_to(it, part));
            }
            _ => {
                let place = self.lower(target);
                // Code that names the constant may then call any member of this class.
                if target.kind() == "scope_resolution" {
                    self.out.refer(value, Usage::Computed(Affixes::default()), at);
                }
                self.out.changes_this();
                self.out.assign(place, value, at);
            }
        }
    }

    /// A loop, a `rescue` or a pattern. What it takes apart escapes, and its variables hold anything.
    fn binding(&mut self, node: Node<'a>) -> ExprId {
        let pattern = node.field("pattern").unwrap_or(node);
        for part in arrears_cst::descendants(pattern)
            .filter(|it| matches!(it.kind(), "hash_key_symbol" | "identifier"))
        {
            // It may be a call, behind a pin, and a key is asked of the subject.
            self.symbol(self.text(part), part.at());
            let place = self.local(self.text(part));
            self.out.assign(place, ExprId::UNKNOWN, 0);
        }
        let subject = node.parent().and_then(|it| it.field("value")).filter(|_| {
            node.kind() == "in_clause"
                && node.prev_named_sibling() == node.parent().and_then(|it| it.field("value"))
        });
        let subject = subject.map_or(ExprId::PLAIN, |it| self.lower(it));
        self.out.refer(subject, Usage::Escapes, node.at());
        self.let_go(node)
    }

    fn string(&mut self, node: Node<'a>) -> ExprId {
        let at = node.at();
        match (self.literal(node), node.kind()) {
            (Some(name), "bare_symbol" | "delimited_symbol" | "simple_symbol") => self.symbol(name, at),
            (_, "regex") => {}
            (Some(value), _) => {
                self.note_route(value, at);
                self.out.string(value, at);
                if is_method_name(value) && value.ends_with(['?', '!', '=']) {
                    self.out.mention(value.trim_end_matches(['?', '!', '=']), Form::String, at);
                }
            }
            (None, _) if self.is_routes() => self.note_joined_words(node),
            (None, _) => self.note_pattern(node),
        }
        for part in node.operands() {
            match part.kind() {
                "interpolation" => _ = self.lower(part),
                "heredoc_content" | "string_content"
                    if self.literal(node).is_none() && node.kind() != "regex" =>
                {
                    self.note_route(self.text(part), part.at());
                    self.out.string(self.text(part), part.at())
                }
                _ => {}
            }
        }
        ExprId::PLAIN
    }

    /// `"step_#{word}"` and `"#{kind}Job"` are names in the making, wherever they end up.
    fn note_pattern(&mut self, string: Node) {
        let Some(ends) = self.affixes(string).filter(|it| it.is_telling()) else { return };
        let filled = format!("{}x{}", ends.prefix, ends.suffix);
        if is_method_name(&filled)
            && (ends.prefix.ends_with('_') || ends.suffix.starts_with('_'))
            && !self.is_test
        {
            self.out.refer(ExprId::UNKNOWN, Usage::Computed(ends), string.at());
        } else if filled.split("::").all(is_method_name)
            && (ends.prefix.ends_with("::") || ends.suffix.starts_with(char::is_uppercase))
        {
            self.out.clue(Sign::NamesType(ends.pattern()), string.at());
        }
    }
}

//! Expressions, patterns and types, lowered to expressions.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{AstNode, SyntaxNode, ast};

use super::{Lowering, at, child, is_capitalised, span, unquote};
use arrears_ir::text;
use arrears_ir::{Expr, ExprId, Form, Usage};

/// The member that a cast reads. An enum's own refers to the variants whose place decides a number.
pub const CAST: &str = "as";

impl Lowering<'_> {
    pub(super) fn lower(&mut self, node: &SyntaxNode) -> ExprId {
        match node.kind() {
            PATH_EXPR => {
                let local = self.locals.get(self.text(node).trim_start_matches("r#"));
                return local.unwrap_or_else(|| self.last_of(node));
            }
            PATH => return self.path(node),
            PAREN_EXPR | REF_EXPR => return self.last_of(node),
            CALL_EXPR => {
                let callee = self.first_of(node);
                return self.outline_call(callee, node);
            }
            METHOD_CALL_EXPR => {
                let (receiver, name) = (self.first_of(node), self.name_of(node).unwrap_or_default());
                let offset = child(node, NAME_REF).map_or(at(node), |name| at(&name));
                let method = self.out.member(receiver, name, offset);
                return self.outline_call(method, node);
            }
            // A field is no use of a method with its name.
            FIELD_EXPR => {
                let (object, name) = (self.first_of(node), self.name_of(node).unwrap_or_default());
                return self.out.expr(if object == ExprId::UNKNOWN {
                    Expr::Unknown
                } else {
                    Expr::Member(object, name.into())
                });
            }
            RECORD_EXPR => {
                let made = self.first_of(node);
                return self.out.expr(Expr::Instance(made));
            }
            CAST_EXPR => self.cast(node),
            LITERAL if self.text(node).ends_with(['"', '#']) => {
                self.string(unquote(self.text(node)), at(node))
            }
            MACRO_CALL => self.macro_call(node),
            ATTR => self.attribute(node, None),
            PATH_TYPE => _ = self.named_type(node),
            NAME | NAME_REF | VISIBILITY | LIFETIME => {}
            kind if ast::Item::can_cast(kind) => {
                let outer = std::mem::replace(&mut self.in_body, true);
                self.item(node);
                self.in_body = outer;
            }
            _ => self.binding_form(node),
        }
        ExprId::UNKNOWN
    }

    /// Whatever brings a name into scope, or ends a scope.
    fn binding_form(&mut self, node: &SyntaxNode) {
        let mark = self.locals.mark();
        match node.kind() {
            LET_STMT | LET_EXPR | PARAM => return self.binding(node),
            IDENT_PAT => return self.bind(node, ExprId::UNKNOWN),
            SELF_PARAM => {
                let is_plain = !node.children().any(|it| ast::Type::can_cast(it.kind()));
                self.first_of(node);
                let this = self.out.expr(Expr::Instance(self.self_type));
                return self.locals.bind("self", if is_plain { this } else { ExprId::UNKNOWN });
            }
            IF_EXPR => return self.conditional(node),
            FOR_EXPR => {
                // The pattern is written first, and bound last.
                let (patterns, rest): (Vec<_>, Vec<_>) =
                    node.children().partition(|it| ast::Pat::can_cast(it.kind()));
                if let Some((body, before)) = rest.split_last() {
                    before.iter().chain(&patterns).chain([body]).for_each(|part| _ = self.lower(part));
                }
            }
            STMT_LIST => {
                self.out.note_block(node.children().map(|statement| span(&statement)));
                self.first_of(node);
            }
            MATCH_ARM | CLOSURE_EXPR | WHILE_EXPR | FN_PTR_TYPE => _ = self.first_of(node),
            _ => {
                self.first_of(node);
                return;
            }
        }
        self.locals.unwind(mark);
    }

    /// Lowers all the parts of a node, and returns the first that is no attribute.
    fn first_of(&mut self, node: &SyntaxNode) -> ExprId {
        let mut first = None;
        for part in node.children() {
            let expr = self.lower(&part);
            first = first.or((part.kind() != ATTR).then_some(expr));
        }
        first.unwrap_or(ExprId::UNKNOWN)
    }

    fn last_of(&mut self, node: &SyntaxNode) -> ExprId {
        node.children().fold(ExprId::UNKNOWN, |_, part| self.lower(&part))
    }

    fn binding(&mut self, node: &SyntaxNode) {
        let (mut declared, mut initial, mut pattern) = (None, ExprId::UNKNOWN, None);
        for part in node.children() {
            match part.kind() {
                kind if ast::Pat::can_cast(kind) => pattern = Some(part),
                kind if ast::Type::can_cast(kind) => declared = Some(self.value_of(&part)),
                kind if ast::Expr::can_cast(kind) => initial = self.lower(&part),
                _ => _ = self.lower(&part),
            }
        }
        match pattern {
            // Under another configuration, the name means what it did before.
            Some(name) if name.kind() == IDENT_PAT && self.text(node).starts_with("#[cfg") => {
                self.name_of(&name).into_iter().for_each(|it| _ = self.read_path(&[it], at(node)));
                self.bind(&name, ExprId::UNKNOWN);
            }
            Some(name) if name.kind() == IDENT_PAT => self.bind(&name, declared.unwrap_or(initial)),
            other => other.into_iter().for_each(|pattern| _ = self.lower(&pattern)),
        }
    }

    /// A bare name in a pattern is a constant or a variant if one is in scope, and else a new variable.
    fn bind(&mut self, pattern: &SyntaxNode, value: ExprId) {
        let Some(name) = self.name_of(pattern) else { return };
        let is_case = pattern.parent().is_some_and(|it| matches!(it.kind(), MATCH_ARM | OR_PAT))
            || self.allows_lower_case;
        if is_capitalised(name) || is_case {
            self.read_path(&[name], at(pattern));
        }
        if !is_capitalised(name) {
            self.locals.bind(name, value);
        }
        self.first_of(pattern);
    }

    fn conditional(&mut self, node: &SyntaxNode) {
        let parts: Vec<_> = node.children().filter(|part| part.kind() != ATTR).collect();
        let [condition, taken, other @ ..] = &parts[..] else { return };
        let (mark, test) = (self.locals.mark(), self.text(condition));
        let name = if test.starts_with('!') { condition.first_child() } else { Some(condition.clone()) };
        match name.filter(|it| it.kind() == PATH_EXPR) {
            Some(name) => {
                let flag = self.lower(&name);
                self.out.conditional(
                    flag,
                    test.starts_with('!'),
                    Some(at(node)..span(taken).end),
                    other.first().map(span),
                );
            }
            None => _ = self.lower(condition),
        }
        self.lower(taken);
        // What `if let` binds is not in scope after `else`.
        self.locals.unwind(mark);
        other.iter().for_each(|part| _ = self.lower(part));
    }

    fn cast(&mut self, node: &SyntaxNode) {
        let value = self.first_of(node);
        let is_number = node.first_child().is_some_and(|operand| {
            matches!(operand.kind(), LITERAL | CAST_EXPR) || self.text(&operand).ends_with(".len()")
        });
        if !is_number
            && node.last_child().is_some_and(|target| matches!(target.kind(), PATH_TYPE | INFER_TYPE))
        {
            self.out.member(value, CAST, at(node));
        }
    }

    /// Reads a type, and returns the item that it names once references are taken off.
    pub(super) fn named_type(&mut self, node: &SyntaxNode) -> ExprId {
        match node.kind() {
            PATH_TYPE => {
                let named = self.last_of(node);
                if !self.in_body {
                    self.out.refer(named, Usage::Signature, at(node));
                }
                named
            }
            REF_TYPE | PAREN_TYPE => node.children().fold(ExprId::UNKNOWN, |_, part| self.named_type(&part)),
            _ => {
                // The parameters of a function pointer bind nothing.
                let mark = self.locals.mark();
                self.first_of(node);
                self.locals.unwind(mark);
                ExprId::UNKNOWN
            }
        }
    }

    pub(super) fn value_of(&mut self, declared: &SyntaxNode) -> ExprId {
        let named = self.named_type(declared);
        self.out.expr(Expr::Instance(named))
    }

    /// Rust finds nothing by a name in a string, but a string may name a file or code in another
    /// language, or be code that a build script writes.
    pub(super) fn string(&mut self, value: &str, offset: u32) {
        if !value.contains(char::is_whitespace) || text::command::looks_like_one(self.out.vocabulary, value) {
            self.out.string(value, offset);
        }
        if !self.in_test {
            super::generators::note_string(&mut self.out, value, offset);
        }
        if !self.in_test && (value.contains("::") || value.contains("fn ") || value.contains(");")) {
            let mut rest = value;
            while let Some(at) = rest.find(['(', ':']) {
                let name = rest[..at].rsplit(|c| !text::is_identifier_char(c)).next().unwrap_or_default();
                rest = &rest[at + 1..];
                let next = rest.strip_prefix(':').and_then(|it| text::identifiers(it).next());
                std::iter::once(name).chain(next).for_each(|name| self.out.mention(name, Form::Code, offset));
            }
        }
    }
}

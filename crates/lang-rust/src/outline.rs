//! Signatures, arguments, members and tokens, for the file's outline.

use arrears_model::{Passing, TokenKind};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{AstNode, Edition, NodeOrToken, SyntaxNode, ast};

use super::paths::is_primitive;
use super::{Lowering, at, child, span};
use arrears_ir::text;
use arrears_ir::{Actual, DeclarationId, Expr, ExprId, FileIr, Formal, Function, Span};

/// With no other derive, only the source can set the fields of a struct.
const PLAIN_DERIVES: &[&str] =
    &["derive", "Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

impl Lowering<'_> {
    pub(super) fn outline_tokens(&mut self, root: &SyntaxNode) {
        // The green tree is walked, since each node of the other kind would have to be allocated.
        let (green, text) = (root.green(), self.out.text);
        let (mut pending, mut end) = (vec![green.children()], at(root));
        let next = || loop {
            match pending.last_mut()?.next() {
                Some(NodeOrToken::Node(inner)) => pending.push(inner.children()),
                Some(NodeOrToken::Token(token)) => {
                    let start = end;
                    end += u32::from(token.text_len());
                    let kind = match ra_ap_syntax::SyntaxKind::from(token.kind().0) {
                        kind if kind.is_trivia() => continue,
                        IDENT if is_primitive(&text[start as usize..end as usize]) => TokenKind::Type,
                        IDENT | LIFETIME_IDENT => TokenKind::Variable,
                        kind if kind.is_literal() => TokenKind::Literal,
                        kind if kind.is_keyword(Edition::Edition2021) => TokenKind::Keyword,
                        _ => TokenKind::Operator,
                    };
                    return Some((start..end, kind));
                }
                None => _ = pending.pop(),
            }
        };
        self.out.take_tokens(std::iter::from_fn(next));
    }

    /// Call it once the item has been lowered.
    pub(super) fn outline_item(&mut self, id: DeclarationId, item: &SyntaxNode) {
        if !self.out.notes_uses() || item.kind() == IMPL {
            return;
        }
        let generics = child(item, GENERIC_PARAM_LIST).into_iter().flat_map(|list| list.children());
        let names = generics.filter(|it| it.kind() == TYPE_PARAM).filter_map(|it| child(&it, NAME));
        self.out.note_generics(id, names.map(|name| span(&name)), span(item).end);
        if let Some(list) = child(item, PARAM_LIST).filter(|_| self.out.notes_shapes()) {
            self.outline_function(id, item, &list);
        }
        let Some(fields) = child(item, RECORD_FIELD_LIST) else { return };
        let attributes = item.children().filter(|it| it.kind() == ATTR);
        let words: Vec<_> = attributes.flat_map(|it| text::identifiers(self.text(&it))).collect();
        let is_optional = words.contains(&"Default") && words.iter().all(|word| PLAIN_DERIVES.contains(word));
        for field in fields.children() {
            if let Some(name) = child(&field, NAME) {
                self.out.note_member(id, span(&name), span(&field), is_optional, false);
            }
        }
    }

    fn outline_function(&mut self, id: DeclarationId, item: &SyntaxNode, list: &SyntaxNode) {
        let formal = |(position, parameter): (usize, SyntaxNode)| {
            let name = child(&parameter, IDENT_PAT).and_then(|pattern| child(&pattern, NAME));
            let declared = parameter.children().find(|it| ast::Type::can_cast(it.kind())).map(|it| span(&it));
            let passing = if name.is_some() { Passing::Plain } else { Passing::Rest };
            Formal { passing, ..Formal::plain(position, span(&name.unwrap_or(parameter)), declared) }
        };
        let body = child(item, BLOCK_EXPR).and_then(|block| child(&block, STMT_LIST));
        let function = Function {
            span: at(list)..span(item).end,
            receiver: child(list, SELF_PARAM).map(|_| "self"),
            parameters: list.children().filter(|it| it.kind() == PARAM).enumerate().map(formal).collect(),
            result: child(item, RET_TYPE).and_then(|it| it.first_child()).map(|it| span(&it)),
            statements: body.map(|list| list.children().map(|it| span(&it)).collect()),
            is_typed: child(item, ABI).is_some(),
        };
        self.out.note_function(id, function);
    }

    pub(super) fn outline_call(&mut self, callee: ExprId, call: &SyntaxNode) -> ExprId {
        let result = self.out.expr(Expr::Call(callee));
        if let Some(list) = self.out.notes_uses().then(|| child(call, ARG_LIST)).flatten() {
            let actuals = list.children().enumerate().map(|(position, it)| Actual::at(position, span(&it)));
            self.out.note_call(result, at(call)..at(&list), span(call), actuals);
        }
        result
    }

    /// A call among the tokens of a macro. Its arguments are split at commas, unless those may belong to
    /// a closure, to type arguments or to a repetition.
    pub(super) fn outline_token_call(&mut self, callee: ExprId, start: u32, tree: Option<&SyntaxNode>) {
        let Some(tree) = tree.filter(|it| self.out.notes_uses() && self.text(it).starts_with('(')) else {
            return;
        };
        let (mut arguments, mut is_open, mut is_unclear) = (Vec::<Span>::new(), false, false);
        for part in tree.children_with_tokens().filter(|it| !it.kind().is_trivia()) {
            let range: Span = part.text_range().start().into()..part.text_range().end().into();
            is_unclear |= matches!(part.kind(), PIPE | L_ANGLE | DOLLAR | POUND);
            match (part.kind(), arguments.last_mut()) {
                (COMMA | L_PAREN | R_PAREN, _) => is_open = false,
                (_, Some(last)) if is_open => last.end = range.end,
                _ => {
                    arguments.push(range);
                    is_open = true;
                }
            }
        }
        let actuals = arguments
            .into_iter()
            .enumerate()
            .map(|(position, it)| Actual::at(position, it).spread_if(is_unclear));
        let result = self.out.expr(Expr::Call(callee));
        self.out.note_call(result, start..at(tree), start..span(tree).end, actuals);
    }

    pub(super) fn outline_path(&mut self, named: ExprId, path: &SyntaxNode) -> ExprId {
        if self.out.notes_uses()
            && self.text(path).ends_with('>')
            && let Some(list) = child(path, PATH_SEGMENT).and_then(|last| child(&last, GENERIC_ARG_LIST))
        {
            let types = list.children().filter(|it| it.kind() == TYPE_ARG).map(|it| span(&it));
            self.out.note_type_arguments(named, at(path)..at(&list), types);
        }
        named
    }
}

/// An item in an inline module needs its `pub` for the rest of the file, and the compiler already says
/// when one with `pub(crate)` falls out of use.
pub fn exports(ir: &FileIr) -> Vec<DeclarationId> {
    ir.declared_exports().map(|(id, _)| id).filter(|&id| ir.declaration(id).container.is_none()).collect()
}

//! Signatures, arguments, members and tokens, for the file's outline.

use arrears_model::{Passing, Slot, SymbolTraits, TokenKind};
use ruff_python_ast::token::{Token, TokenKind as Kind};
use ruff_python_ast::{self as ast, Expr as PyExpr, Stmt};
use ruff_text_size::Ranged;

use super::syntax::last_name;
use super::{Lowering, Position};
use arrears_ir::{Actual, DeclarationId, ExprId, FileIr, Formal, Function, Span};

const BUILT_IN_TYPES: &[&str] =
    &["bool", "bytes", "dict", "float", "int", "list", "object", "set", "str", "tuple"];

pub fn span(node: &impl Ranged) -> Span {
    node.start().into()..node.end().into()
}

impl Lowering<'_> {
    pub(super) fn outline_tokens(&mut self, tokens: &[Token]) {
        let (text, mut end) = (self.out.text, 0);
        let kind_at = |position: usize| tokens.get(position).map_or(Kind::Newline, Token::kind);
        self.out.take_tokens(tokens.iter().enumerate().filter_map(|(position, token)| {
            let is_docstring = || {
                kind_at(position.wrapping_sub(1)) == Kind::Indent && kind_at(position + 1) == Kind::Newline
            };
            let kind = match token.kind() {
                Kind::Comment | Kind::Newline | Kind::NonLogicalNewline | Kind::Indent | Kind::EndOfFile => {
                    return None;
                }
                Kind::FStringStart | Kind::FStringEnd | Kind::TStringStart | Kind::TStringEnd => return None,
                Kind::String if is_docstring() => return None,
                Kind::Dedent => return Some((end..end, TokenKind::Operator)),
                Kind::String
                | Kind::FStringMiddle
                | Kind::TStringMiddle
                | Kind::Int
                | Kind::Float
                | Kind::Complex => TokenKind::Literal,
                Kind::Name if BUILT_IN_TYPES.contains(&&text[token.range()]) => TokenKind::Type,
                kind if kind == Kind::Name || kind.is_soft_keyword() => TokenKind::Variable,
                kind if kind.is_keyword() => TokenKind::Keyword,
                _ => TokenKind::Operator,
            };
            end = token.end().into();
            Some((span(token), kind))
        }));
    }

    /// `place` is where the function stands.
    pub(super) fn outline_function(
        &mut self,
        id: DeclarationId,
        function: &ast::StmtFunctionDef,
        place: Position,
    ) {
        if !self.out.notes_shapes() {
            return;
        }
        let has = |name| function.decorator_list.iter().any(|it| last_name(&it.expression) == Some(name));
        let list = &function.parameters;
        let mut positional = list.posonlyargs.iter().chain(&list.args);
        let is_bound = matches!(place, Position::Class(_)) && !has("staticmethod");
        let receiver = is_bound.then(|| positional.next()).flatten().map(|it| it.name().as_str());
        let formal = |(position, it): (usize, &ast::ParameterWithDefault)| Formal {
            default: it.default().map(span),
            ..Formal::plain(position, span(it.name()), it.annotation().map(span))
        };
        let rest =
            |it: &ast::Parameter| Formal { passing: Passing::Rest, ..Formal::plain(0, span(&it.name), None) };
        let mut parameters: Vec<_> = positional.enumerate().map(formal).collect();
        parameters.extend(list.vararg.as_deref().map(rest));
        parameters.extend(
            list.kwonlyargs.iter().map(|it| Formal { passing: Passing::NameOnly, ..formal((0, it)) }),
        );
        parameters.extend(list.kwarg.as_deref().map(rest));

        let is_docstring = |it: &&Stmt| it.as_expr_stmt().is_some_and(|it| it.value.is_string_literal_expr());
        let statements = function.body.iter().skip_while(is_docstring).map(span).collect();
        let generics = function.type_params.iter().flat_map(|it| it.iter()).map(|it| span(it.name()));
        self.out.note_generics(id, generics, function.end().into());
        let outlined = Function {
            span: list.start().into()..function.end().into(),
            receiver,
            parameters,
            result: function.returns.as_deref().map(span),
            statements: Some(statements),
            is_typed: has("setter") || has("deleter"),
        };
        self.out.note_function(id, outlined);
    }

    pub(super) fn outline_class(&mut self, id: Option<DeclarationId>, class: &ast::StmtClassDef) {
        let Some(id) = id else {
            return class.bases().iter().for_each(|base| self.out.note_local_base(span(base)));
        };
        let mut generics: Vec<_> =
            class.type_params.iter().flat_map(|it| it.iter()).map(|it| span(it.name())).collect();
        for base in class.bases() {
            let (name, slice) =
                base.as_subscript_expr().map_or((base, None), |it| (&it.value, Some(&*it.slice)));
            match last_name(name) {
                Some("ABC") => self.out.mark(id, SymbolTraits::ABSTRACT),
                Some("Protocol") => self.out.mark(id, SymbolTraits::ABSTRACT | SymbolTraits::STRUCTURAL),
                Some("Generic") => {}
                _ => continue,
            }
            generics.extend(slice.into_iter().flat_map(items).map(span));
        }
        self.out.note_generics(id, generics.into_iter(), class.end().into());
        for field in class.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
            self.out.note_member(id, span(&*field.target), span(field), field.value.is_some(), false);
        }
    }

    pub(super) fn outline_call(&mut self, result: ExprId, call: &ast::ExprCall) -> ExprId {
        let positional = call.arguments.args.iter().enumerate();
        let positional =
            positional.map(|(position, it)| Actual::at(position, span(it)).spread_if(it.is_starred_expr()));
        let named = call.arguments.keywords.iter().map(|keyword| {
            let slot = Slot::Named(keyword.arg.as_ref().map_or("", |name| name.as_str()).into());
            Actual { slot, value: span(&keyword.value), given: None }.spread_if(keyword.arg.is_none())
        });
        if self.anchor.is_none() {
            self.out.note_call(result, span(&*call.func), span(call), positional.chain(named));
        }
        result
    }

    pub(super) fn outline_types(&mut self, generic: ExprId, item: &ast::ExprSubscript) {
        if self.anchor.is_none() {
            self.out.note_type_arguments(generic, span(&*item.value), items(&item.slice).iter().map(span));
        }
    }
}

/// What stands between the brackets of a subscript.
pub fn items(slice: &PyExpr) -> &[PyExpr] {
    slice.as_tuple_expr().map_or(std::slice::from_ref(slice), |it| &it.elts)
}

/// Only `__all__` marks a name.
pub fn exports(ir: &FileIr) -> Vec<DeclarationId> {
    ir.declared_exports().map(|(id, _)| id).filter(|_| ir.star_names.is_some()).collect()
}

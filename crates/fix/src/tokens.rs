//! Calls and lists, found among the tokens of a file. Every language writes them with brackets and commas.

use std::ops::Range;

use arrears_ir::edit::{Group, Span, TextEdit, widen};
use arrears_model::{Extent, Token, TokenKind};

#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub text: &'a str,
    pub all: &'a [Token],
}

/// What stands between two round brackets.
pub struct List {
    /// By the indices of their tokens.
    pub items: Vec<Range<usize>>,
    brackets: Range<usize>,
}

impl<'a> Tokens<'a> {
    /// Empty past either end.
    pub fn word(self, index: usize) -> &'a str {
        self.all.get(index).map_or("", |it| &self.text[widen(it.start..it.end)])
    }

    pub fn span(self, tokens: &Range<usize>) -> Span {
        widen(self.all[tokens.start].start..self.all[tokens.end - 1].end)
    }

    pub fn within(self, span: &Span) -> Range<usize> {
        let index = |offset| self.all.partition_point(|it| (it.start as usize) < offset);
        index(span.start)..index(span.end)
    }

    pub fn of(self, extent: Extent) -> Range<usize> {
        self.within(&widen(extent.start..extent.end))
    }

    /// The text before a token on its line.
    pub fn lead(self, index: usize) -> &'a str {
        self.text[..self.all[index].start as usize].rsplit('\n').next().unwrap_or_default()
    }

    /// The bracket that pairs with one.
    pub fn partner(self, bracket: usize) -> Option<usize> {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += self.nesting(at);
            depth == 0
        };
        if self.nesting(bracket) > 0 {
            (bracket..self.all.len()).find(closes)
        } else {
            (0..=bracket).rev().find(closes)
        }
    }

    /// The innermost bracket that is open at a token.
    pub fn opener(self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (0..index).rev().find(|&at| {
            depth += self.nesting(at);
            depth > 0
        })
    }

    fn nesting(self, index: usize) -> i32 {
        match self.word(index) {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// Whether a statement ends before a token. Semicolons are no tokens, and a line break may stand for one.
    pub fn starts_a_statement(self, index: usize) -> bool {
        let Some((previous, own)) =
            index.checked_sub(1).and_then(|it| self.all.get(it).zip(self.all.get(index)))
        else {
            return true;
        };
        let goes_on = |token: &Token, brackets: &[&str]| {
            let word = &self.text[widen(token.start..token.end)];
            token.kind == TokenKind::Operator && !word.is_empty() && !brackets.contains(&word)
                || matches!(word, "and" | "or")
        };
        let gap = &self.text[widen(previous.end.min(own.start)..own.start)];
        let is_in_brackets = self.opener(index).is_some_and(|it| self.word(it) != "{");
        gap.trim_start().starts_with(';')
            || previous.start == previous.end
            || gap.contains('\n')
                && !is_in_brackets
                && !goes_on(previous, &[")", "]", "}", "{", ":", "++", "--"])
                && !goes_on(own, &["}", "@", "#", "*"])
    }

    /// The names of the calls of `name` on a line.
    pub fn calls(self, name: &str, line: u32) -> Vec<usize> {
        let on_line =
            self.all.partition_point(|it| it.line < line)..self.all.partition_point(|it| it.line <= line);
        on_line.filter(|&at| self.word(at) == name && self.word(at + 1) == "(").collect()
    }

    pub fn is_qualified(self, name: usize) -> bool {
        let is_a_member = self.all.get(name).is_some_and(|it| it.kind == TokenKind::Member);
        matches!(self.word(name.wrapping_sub(1)), "." | "?." | "&." | "::" | "?->")
            || is_a_member && self.word(name.wrapping_sub(1)) == "->"
            || [1, 2].iter().all(|&back| self.word(name.wrapping_sub(back)) == ":")
    }

    /// The names that lead up to one, and that one. `None` if they start from some other expression.
    pub fn path(self, name: usize) -> Option<Range<usize>> {
        let mut start = name;
        while self.is_qualified(start) {
            start = start.checked_sub(2).filter(|&it| arrears_ir::text::is_identifier(self.word(it)))?;
        }
        Some(start..name + 1)
    }

    /// In a list that `has_types`, angle brackets enclose too.
    pub fn list(self, open: usize, has_types: bool) -> Option<List> {
        let (mut items, mut start, mut depth) = (Vec::new(), open + 1, 0);
        for at in open..self.all.len() {
            depth += match self.word(at) {
                "(" | "[" | "{" => 1,
                ")" | "]" | "}" => -1,
                "<" if has_types => 1,
                closing @ (">" | ">>" | ">>>") if has_types => -(closing.len() as i32),
                _ => 0,
            };
            if depth <= 0 || depth == 1 && self.word(at) == "," {
                items.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            if depth <= 0 {
                return (self.word(at) == ")").then_some(List { items, brackets: open..at + 1 });
            }
        }
        None
    }

    pub fn group(self, list: &List) -> Group {
        Group::list(list.items.iter().map(|it| self.span(it)))
            .or_else(TextEdit::replace(self.span(&list.brackets), "()"))
    }

    /// Whether evaluating some code can neither call nor assign anything.
    pub fn is_inert(self, mut code: Range<usize>) -> bool {
        code.all(|at| match self.word(at) {
            "(" | "?" | "++" | "--" | "<-" | "await" | "yield" | "new" | "delete" => false,
            "==" | "===" | "!=" | "!==" | "<=" | ">=" => true,
            "!" => !matches!(self.word(at + 1), "[" | "{"),
            word if self.all[at].kind == TokenKind::Literal => {
                word.starts_with(['"', '\'']) || !word.contains('(')
            }
            word => !word.ends_with('='),
        })
    }
}

//! From a parser's tokens to ones that say what part each name plays.

use std::ops::Range;

use arrears_model::{Token, TokenKind};

use super::spelling::is_word_literal;
use super::{Builder, Depth, Span};

impl<'a> Builder<'a> {
    /// Takes the tokens of the file, before anything is lowered. Every name that the parser cannot
    /// place comes as a variable.
    pub fn take_tokens(&mut self, raw: impl Iterator<Item = (Span, TokenKind)>) {
        if self.depth < Depth::Shapes {
            return;
        }
        let (text, mut line, mut counted) = (self.text, 1, 0);
        let mut tokens: Vec<Token> = Vec::new();
        for (span, kind) in raw {
            let Some(spelled) = text.get(span.start as usize..span.end as usize).filter(|&it| it != ";")
            else {
                continue;
            };
            if matches!(spelled, ")" | "]" | "}") {
                tokens.pop_if(|last| spelling(text, last) == ",");
            }
            let start = counted.max(span.start as usize);
            line += text.as_bytes()[counted..start].iter().filter(|&&byte| byte == b'\n').count() as u32;
            counted = start;
            tokens.push(Token { start: span.start, end: span.end, line, kind });
        }
        place_names(text, &mut tokens);
        tokens.shrink_to_fit();
        self.ir.outline.tokens = tokens;
    }

    /// The tokens that start inside a span.
    pub(super) fn token_range(&self, span: &Span) -> Range<u32> {
        let position = |offset| self.ir.outline.tokens.partition_point(|token| token.start < offset) as u32;
        position(span.start)..position(span.end)
    }

    pub(super) fn tokens_in(&self, span: &Span) -> impl Iterator<Item = (TokenKind, &'a str)> {
        let range = self.token_range(span);
        let tokens = &self.ir.outline.tokens[range.start as usize..range.end as usize];
        tokens.iter().map(|token| (token.kind, spelling(self.text, token)))
    }
}

fn spelling<'a>(text: &'a str, token: &Token) -> &'a str {
    &text[token.start as usize..token.end as usize]
}

fn place_names(text: &str, tokens: &mut [Token]) {
    let mut in_braces = Vec::new();
    for position in 0..tokens.len() {
        let token = tokens[position];
        let near = |offset| {
            let other = position.checked_add_signed(offset).and_then(|it| tokens.get(it));
            other.map_or("", |it| spelling(text, it))
        };
        let (name, before, after) = (near(0), near(-1), near(1));
        let is_dotted = matches!(before, "." | "?." | "&.") && near(-2) != ".";
        let is_key = after == ":" && matches!(before, "{" | ",") && in_braces.last() == Some(&true);
        tokens[position].kind = match token.kind {
            TokenKind::Operator => {
                match name {
                    "(" | "[" | "{" => in_braces.push(name == "{"),
                    ")" | "]" | "}" => _ = in_braces.pop(),
                    _ => {}
                }
                continue;
            }
            TokenKind::Literal => continue,
            // Only the front end can tell an arrow before a member from that of a lambda.
            TokenKind::Member if before.ends_with("->") => continue,
            _ if is_dotted && after == "(" => TokenKind::Callee,
            _ if is_dotted => TokenKind::Member,
            _ if is_word_literal(name) => TokenKind::Literal,
            _ if is_key || (after == "=" && tokens[position + 1].start == token.end) => TokenKind::Label,
            TokenKind::Keyword => continue,
            _ if matches!(name, "self" | "this" | "$this" | "cls") => TokenKind::Keyword,
            _ if after == "(" || (after == "!" && matches!(near(2), "(" | "[")) => TokenKind::Callee,
            TokenKind::Type => continue,
            _ if name.len() > 1 && !name.contains(char::is_lowercase) => TokenKind::Constant,
            _ if name.starts_with(char::is_uppercase) || before == "::" || after == "::" => TokenKind::Type,
            _ => continue,
        };
    }
}

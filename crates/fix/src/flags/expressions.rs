//! Simplifies the expression around a placeholder.

use std::ops::Range;

use arrears_ir::edit::TextEdit;
use arrears_ir::text::is_identifier;
use arrears_model::TokenKind;

use super::reads::{PRESENCE, TRANSPARENT};
use super::{Flag, VALUE, View, placeholder};

pub const AND: &[&str] = &["&&", "and"];
pub const OR: &[&str] = &["||", "or"];
const COMPARISONS: &[&str] = &["==", "===", "!=", "!==", "is"];
/// What binds less tightly than `||`, or opens a statement.
const LOOSER: &[&str] = &[
    ",", ":", ":=", "=", "=>", "?", "assert", "elif", "else", "elsif", "for", "if", "lambda", "return",
    "unless", "while", "yield", "raise", "throw", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "||=",
    "&&=", "??=",
];
const TO_TRUTH: &[&str] = &[
    "Boolean",
    "ToBoolean",
    "asbool",
    "bool",
    "parseBoolean",
    "parse_bool",
    "str2bool",
    "strtobool",
    "toBoolean",
];
const NOTHING: &[&str] = &["None", "nil", "null", "undefined"];

impl View<'_> {
    pub(super) fn simplify(&self, at: usize) -> Option<TextEdit> {
        let steps = [Self::unwrap, Self::compare, Self::negate, Self::leading, Self::trailing, Self::choose];
        steps.into_iter().find_map(|step| step(self, at))
    }

    /// Takes off what changes nothing, or only turns a string into a truth value.
    fn unwrap(&self, at: usize) -> Option<TextEdit> {
        let (own, truth) = (self.word(at), self.truth(at));
        if matches!(self.word(at + 1), "." | "?.") {
            let member = self.word(at + 2);
            let end = if self.word(at + 3) == "(" { self.tokens.partner(at + 3)? } else { at + 2 };
            let with = match member {
                _ if TRANSPARENT.contains(&member) => own,
                _ if PRESENCE.contains(&member) => placeholder(truth),
                "is_err" => placeholder(!truth),
                _ if member.starts_with("equals") && end == at + 5 => placeholder(self.equals(at, at + 4)?),
                _ => return None,
            };
            return Some(self.replace(at, end, with));
        }
        if self.before(at, 1) == "await" {
            return Some(self.replace(at - 1, at, own));
        }
        let has_default = self.word(at + 1) == "??"
            || own == VALUE && OR.contains(&self.word(at + 1)) && self.word(at + 2).starts_with(['"', '\'']);
        if has_default {
            return Some(self.replace(at, self.operand(at + 2, OR).end - 1, own));
        }
        (self.before(at, 1) == "(" && self.word(at + 1) == ")").then_some(())?;
        let callee = self.before(at, 2);
        let is_a_macro = callee == "!"
            && is_identifier(self.before(at, 3))
            && self.tokens.all[at - 3].end == self.tokens.all[at - 2].start;
        let is_a_group = !(is_identifier(callee) || matches!(callee, ")" | "]" | ">") || is_a_macro)
            || ["and", "else", "in", "not", "or", "return"].contains(&callee);
        let start = self.chain_start(at.saturating_sub(2));
        match callee {
            _ if is_a_group => Some(self.replace(at - 1, at + 1, own)),
            "equals" | "equalsIgnoreCase" if self.before(at, 3) == "." => {
                Some(self.replace(at - 4, at + 1, placeholder(self.equals(at, at - 4)?)))
            }
            "includes" if self.before(at, 4) == "]" => {
                let open = self.tokens.partner(at - 4)?;
                Some(self.replace(open, at + 1, placeholder(self.is_among(at, open)?)))
            }
            "ToLower" | "TrimSpace" | "String" | "str" => Some(self.replace(start, at + 1, own)),
            _ if TO_TRUTH.contains(&callee) => Some(self.replace(start, at + 1, placeholder(truth))),
            _ => None,
        }
    }

    /// Whether a placeholder has the value of a literal. `None` if that is no literal.
    fn equals(&self, at: usize, literal: usize) -> Option<bool> {
        let written = self.word(literal);
        let value = written.trim_matches(['"', '\'', '`']);
        match Flag::switch(value) {
            // A flag that is off is, as a rule, not set.
            _ if NOTHING.contains(&written) => Some(!self.truth(at) && self.word(at) == VALUE),
            _ if self.tokens.all.get(literal)?.kind != TokenKind::Literal || written.contains('{') => None,
            Some(switch) if self.word(at) != VALUE || Flag::switch(&self.flag.value).is_some() => {
                Some(switch == self.truth(at))
            }
            _ => Some(self.word(at) == VALUE && value == self.flag.value),
        }
    }

    fn is_among(&self, at: usize, open: usize) -> Option<bool> {
        let items = (open + 1..self.tokens.partner(open)?).filter(|&it| self.word(it) != ",");
        items.map(|it| self.equals(at, it)).try_fold(false, |any, it| Some(any | it?))
    }

    fn compare(&self, at: usize) -> Option<TextEdit> {
        let is_whole = |first: usize, last: usize| {
            self.operand(at, &[AND, OR].concat()).end == last + 1
                && (self.is_boundary(first)
                    || matches!(self.before(first, 1), "not" | "&&" | "||" | "and" | "or"))
        };
        let negated = usize::from(
            self.word(at + 1) == "not" || self.word(at + 1) == "is" && self.word(at + 2) == "not",
        );
        let (first, last, holds) = match self.word(at + 1) {
            sign if COMPARISONS.contains(&sign) => (
                at,
                at + 2 + negated,
                self.equals(at, at + 2 + negated)? != (sign.starts_with('!') || negated == 1),
            ),
            _ if self.word(at + 1 + negated) == "in"
                && matches!(self.word(at + 2 + negated), "(" | "[" | "{") =>
            {
                (
                    at,
                    self.tokens.partner(at + 2 + negated)?,
                    self.is_among(at, at + 2 + negated)? != (negated == 1),
                )
            }
            _ if COMPARISONS.contains(&self.before(at, 1)) => {
                (at - 2, at, self.equals(at, at - 2)? != self.before(at, 1).starts_with('!'))
            }
            _ => return None,
        };
        is_whole(first, last).then(|| self.replace(first, last, placeholder(holds)))
    }

    fn negate(&self, at: usize) -> Option<TextEdit> {
        let is_negated =
            self.before(at, 1) == "!" || self.before(at, 1) == "not" && self.before(at, 2) != "is";
        (is_negated && self.stands_alone_on_the_right(at))
            .then(|| self.replace(at - 1, at, placeholder(!self.truth(at))))
    }

    fn stands_alone_on_the_right(&self, at: usize) -> bool {
        self.operand(at, &[AND, OR].concat()).end == at + 1
    }

    /// Whether nothing binds a token to those before it as tightly as `||` does.
    pub(super) fn is_boundary(&self, at: usize) -> bool {
        self.tokens.starts_a_statement(at)
            || LOOSER.contains(&self.before(at, 1))
            || matches!(self.before(at, 1), "(" | "[" | "{")
    }

    /// The tokens from one on, up to the next of `ends` or whatever binds less tightly.
    fn operand(&self, first: usize, ends: &[&str]) -> Range<usize> {
        let mut at = first;
        loop {
            let word = self.word(at);
            let is_over = word.is_empty()
                || LOOSER.contains(&word)
                || ends.contains(&word)
                || matches!(word, ")" | "]" | "}");
            if is_over || at > first && (word == "{" || self.tokens.starts_a_statement(at)) {
                return first..at.max(first + 1);
            }
            at = if matches!(word, "(" | "[" | "{") { self.tokens.partner(at).unwrap_or(at) } else { at } + 1;
        }
    }

    /// The same, backwards from the token before one.
    pub(super) fn operand_before(&self, end: usize, ends: &[&str]) -> Range<usize> {
        let mut at = end;
        while at > 0 && (at == end || !self.is_boundary(at) && !ends.contains(&self.before(at, 1))) {
            at = if matches!(self.before(at, 1), ")" | "]" | "}") {
                self.tokens.partner(at - 1).unwrap_or(at - 1)
            } else {
                at - 1
            };
        }
        at..end
    }

    /// `FLAG && rest` and `FLAG || rest`.
    fn leading(&self, at: usize) -> Option<TextEdit> {
        let is_and = AND.contains(&self.word(at + 1));
        let is_first = self.is_boundary(at)
            || OR.contains(&self.before(at, 1))
            || is_and && AND.contains(&self.before(at, 1));
        (is_first && (is_and || OR.contains(&self.word(at + 1))) && !self.is_in_loose_logic(at))
            .then_some(())?;
        if self.truth(at) == is_and {
            (!self.language.logic_converts_operands || self.is_in_a_test(at)).then_some(())?;
            let span = self.tokens.all[at].start as usize
                ..self.tokens.all.get(at + 2)?.start as usize + self.word(at + 2).len();
            return Some(TextEdit::replace(span, self.word(at + 2)));
        }
        // Markup has no end that tokens show, so its conditional is decided as a whole.
        let rest = self.operand(at + 2, &if is_and { [AND, OR].concat() } else { OR.to_vec() });
        let is_markup = self.word(at + 2).starts_with('<')
            || self.is_a_conditional(at) && matches!(self.word(rest.end), "}" | "")
            || self.is_a_conditional(at) && self.tokens.starts_a_statement(at);
        (!is_markup).then(|| self.replace(at, rest.end - 1, self.word(at)))
    }

    /// `rest && FLAG` and `rest || FLAG`.
    fn trailing(&self, at: usize) -> Option<TextEdit> {
        let is_and = AND.contains(&self.before(at, 1));
        let is_last = self.stands_alone_on_the_right(at) && (is_and || !AND.contains(&self.word(at + 1)));
        (is_last && (is_and || OR.contains(&self.before(at, 1))) && !self.is_in_loose_logic(at))
            .then_some(())?;
        let is_only_tested = !(self.language.logic_yields_operands || self.language.logic_converts_operands)
            || self.is_in_a_test(at)
            || AND.contains(&self.word(at + 1));
        if self.truth(at) == is_and {
            return is_only_tested.then(|| self.replace(at - 2, at, self.word(at - 2)));
        }
        let rest = self.operand_before(at - 1, &if is_and { [AND, OR].concat() } else { OR.to_vec() });
        let is_inert = rest.clone().all(|it| {
            self.word(it) != "(" || !is_identifier(self.before(it, 1)) && self.before(it, 1) != ")"
        }) && rest.clone().all(|it| self.word(it) == "(" || self.tokens.is_inert(it..it + 1));
        (is_inert && is_only_tested).then(|| self.replace(rest.start, at, self.word(at)))
    }

    /// Python's `one if FLAG else other`.
    fn choose(&self, at: usize) -> Option<TextEdit> {
        (self.before(at, 1) == "if" && self.word(at + 1) == "else").then_some(())?;
        let [one, other] = [self.operand_before(at - 1, &[]), self.operand(at + 2, &["as"])];
        let is_chained = self.word(other.end) == "if";
        let kept = &self.tokens.text[self.tokens.span(if self.truth(at) { &one } else { &other })];
        let starts_earlier =
            matches!(self.word(one.start), "*" | "**" | "del" | "with") || self.before(one.start, 1) == "for";
        (if self.truth(at) { !is_chained } else { !starts_earlier })
            .then(|| self.replace(one.start, other.end - 1, kept))
    }

    /// Whether the expression around a token has an operator that does not bind as `&&` or `||` does.
    fn is_in_loose_logic(&self, at: usize) -> bool {
        let mut around = self.operand_before(at + 1, &[]).start..self.operand(at, &[]).end;
        self.language.has_loose_logic && around.any(|it| matches!(self.word(it), "and" | "or" | "xor"))
    }

    /// Whether only the truth of the expression around a token counts.
    pub(super) fn is_in_a_test(&self, at: usize) -> bool {
        let start = self.operand_before(at + 1, &[]).start;
        let end = self.operand(at, &[]).end;
        let is_bracketed = self.before(start, 1) == "(" && self.word(end) == ")";
        let keyword = self.before(start, 1 + usize::from(is_bracketed));
        matches!(keyword, "elif" | "elseif" | "elsif" | "if" | "unless" | "while")
            || self.word(end) == "?"
            || is_bracketed && keyword == "!"
    }
}

//! Decides the conditionals that test a placeholder, and follows it into variables.

use std::ops::Range;

use arrears_ir::edit::{Arm, Conditional, Span, TextEdit};
use arrears_ir::text::is_identifier;
use arrears_model::{SymbolKind, SymbolTraits, TokenKind};

use super::expressions::{AND, OR};
use super::{FALSE, Flag, Spelling, VALUE, View};
use crate::branches;

const JUMPS: &[&str] = &["break", "continue", "raise", "return", "throw"];
const ASSIGNMENTS: &[&str] = &["=", ":=", "+=", "|=", "&=", "||=", "&&=", "??="];
const DECLARERS: &[&str] = &["bool", "boolean", "const", "final", "let", "String", "val", "var"];

/// A variable that a statement of its own declares, and that nothing else assigns to.
pub(super) struct Local<'a> {
    pub name: &'a str,
    pub is_used: bool,
    statement: Range<usize>,
    value: usize,
    uses: Vec<usize>,
}

impl View<'_> {
    fn conditional(&self, at: usize) -> Option<&Conditional> {
        let own = self.tokens.span(&(at..at + 1));
        let is_it = |it: &&Conditional| {
            it.test.start <= own.start
                && own.end <= it.test.end
                && self.tokens.text[it.test.clone()].trim_matches(['(', ')', ' ']) == self.word(at)
        };
        self.syntax.conditionals.iter().find(is_it)
    }

    pub(super) fn is_a_conditional(&self, at: usize) -> bool {
        self.conditional(at).is_some()
    }

    pub(super) fn decide(&self, at: usize) -> Option<Vec<TextEdit>> {
        let conditional = self.conditional(at)?;
        let Some(live) = (if self.truth(at) { Some(&conditional.taken) } else { conditional.other.as_ref() })
        else {
            let removal = conditional.removal.clone()?;
            return Some(vec![TextEdit { with: removal.with.replace("false", FALSE), ..removal }]);
        };
        let is_a_statement = self.tokens.lead(self.tokens.within(&conditional.span).start).trim().is_empty();
        let ends_in_a_jump = is_a_statement && !conditional.is_last && self.ends_in_a_jump(live);
        let end = ends_in_a_jump
            .then(|| self.end_of_block(&conditional.span))
            .flatten()
            .unwrap_or(conditional.span.end);
        let (own, first) = (self.tokens.within(&live.code), self.tokens.within(&conditional.span).start);
        // Only `if (true)` hides from the compiler that what follows is never reached.
        let may_end_it = own.clone().any(|it| JUMPS.contains(&self.word(it)))
            && (self.before(first, 1) == "else"
                || !conditional.is_last && !ends_in_a_jump && self.before(own.end, 2) == "}");
        (!self.language.forbids_unreachable_code || !may_end_it).then_some(())?;
        let whole = conditional.span.start..end;
        let opened = is_a_statement.then(|| self.opened(live, &whole)).flatten();
        let same =
            |it: &Arm| Arm { span: it.span.clone(), code: it.code.clone(), is_indented: it.is_indented };
        let last = Conditional {
            span: whole.clone(),
            test: 0..0,
            taken: same(live),
            other: None,
            removal: None,
            is_last: true,
        };
        let code = branches::moved_out(&last, opened.as_ref().unwrap_or(live), self.tokens).ok()?;
        Some(vec![TextEdit::replace(whole, code)])
    }

    fn ends_in_a_jump(&self, arm: &Arm) -> bool {
        let inside = self.tokens.within(&arm.code);
        // An arm that is no block is one statement, such as the rest of a chain of conditions.
        if !arm.is_indented && self.word(inside.start) != "{" {
            return JUMPS.contains(&self.word(inside.start));
        }
        let mut words = inside.filter(|&it| !matches!(self.word(it), "{" | "}" | "")).peekable();
        let depth = words.peek().map(|&it| self.tokens.lead(it).len());
        let last = words
            .rfind(|&it| Some(self.tokens.lead(it).len()) == depth && self.tokens.starts_a_statement(it));
        last.is_some_and(|it| JUMPS.contains(&self.word(it)))
    }

    /// Where the statements end that follow one in its block. `None` if any of them counts though it never runs.
    fn end_of_block(&self, statement: &Span) -> Option<usize> {
        let own = self.tokens.within(statement);
        let depth = self.tokens.lead(own.start).len();
        let is_outside = |&it: &usize| {
            !self.word(it).is_empty()
                && self.tokens.lead(it).trim().is_empty()
                && (self.tokens.lead(it).len() < depth
                    || self.tokens.lead(it).len() == depth
                        && matches!(self.word(it), "case" | "default" | "}"))
        };
        let rest =
            own.end..(own.end..self.tokens.all.len()).find(is_outside).unwrap_or(self.tokens.all.len());
        let last = rest.clone().rfind(|&it| !self.word(it).is_empty())?;
        let declares_a_function = |it: usize| {
            let is_named = self.word(it) == "("
                && is_identifier(self.before(it, 1))
                && !self.tokens.starts_a_statement(it - 1);
            is_named
                && !matches!(self.before(it, 2), "." | "new" | "if" | "else" | "return" | "!" | "&&" | "||")
                && self.tokens.partner(it).is_some_and(|end| matches!(self.word(end + 1), "=>" | "{"))
        };
        let is_hoisted =
            |it: usize| matches!(self.word(it), "yield" | "global" | "nonlocal") || declares_a_function(it);
        let end = self.tokens.all[last].end as usize;
        (!rest.into_iter().any(is_hoisted))
            .then(|| end + usize::from(self.tokens.text[end..].starts_with(';')))
    }

    /// A block without its braces, if the names that it declares mean nothing around it.
    fn opened(&self, arm: &Arm, replaced: &Span) -> Option<Arm> {
        let (inside, gone) = (self.tokens.within(&arm.code), self.tokens.within(replaced));
        (!arm.is_indented && self.word(inside.start) == "{" && self.word(gone.start) == "if").then_some(())?;
        // A block also ends the life of what it holds, and a pattern may bind any name.
        let needs_the_block = |it: usize| {
            self.word(it) == "using"
                || DECLARERS.contains(&self.word(it))
                    && (self.syntax.moves_arguments || matches!(self.word(it + 1), "{" | "[" | "("))
        };
        (!inside.clone().any(needs_the_block)).then_some(())?;
        let around = self.function(inside.start).map_or(0..self.tokens.all.len(), |it| it.0);
        let declares = |&it: &usize| {
            (DECLARERS.contains(&self.before(it, 1)) || matches!(self.word(it + 1), "=" | ":=" | ","))
                && self.tokens.all[it].kind == TokenKind::Variable
        };
        let is_free = |name: &str| {
            around
                .clone()
                .all(|it| gone.contains(&it) || self.word(it) != name || self.tokens.is_qualified(it))
        };
        let is_bound_here = |&it: &usize| {
            self.tokens.starts_a_statement(it) && self.word(it + 1) != "="
                || DECLARERS.contains(&self.before(it, 1))
                || self.word(it + 1) == ":="
                || self.word(it + 1) == "=" && !self.tokens.starts_a_statement(it)
        };
        inside
            .filter(declares)
            .filter(is_bound_here)
            .all(|it| is_free(self.word(it)))
            .then(|| Arm::braced(arm.span.clone(), arm.code.clone(), true))
    }

    /// In `if call() && FLAG`, the call goes on being made before the conditional.
    pub(super) fn hoist(&self, at: usize) -> Option<Vec<TextEdit>> {
        let decides = if self.truth(at) { OR } else { AND };
        let call = self.operand_before(
            at.checked_sub(1).filter(|&it| decides.contains(&self.word(it)))?,
            &[AND, OR].concat(),
        );
        let keyword = call.start.checked_sub(1 + usize::from(self.before(call.start, 1) == "("))?;
        let is_a_call = self.word(call.end - 1) == ")"
            && self.chain_start(self.tokens.partner(call.end - 1)?.checked_sub(1)?) == call.start;
        let (indent, text) = (self.tokens.lead(keyword), self.tokens.text);
        (is_a_call
            && self.word(keyword) == "if"
            && indent.trim().is_empty()
            && !self.is_a_bare_body(keyword)
            && matches!(self.word(at + 1), ")" | ":" | "{"))
        .then_some(())?;
        let end = if text.contains(";\n") || text.contains(";\r\n") { ";" } else { "" };
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let statement = format!("{}{end}{line_break}{indent}if", &text[self.tokens.span(&call)]);
        Some(vec![self.replace(keyword, keyword, &statement), self.replace(call.start, at, self.word(at))])
    }

    /// Whether a statement is the whole body of another, with no braces.
    fn is_a_bare_body(&self, at: usize) -> bool {
        let header =
            at.checked_sub(1).filter(|&it| self.word(it) == ")").and_then(|it| self.tokens.partner(it));
        matches!(self.before(at, 1), "do" | "else")
            || header.is_some_and(|it| {
                matches!(self.before(it, 1), "for" | "foreach" | "if" | "lock" | "using" | "while")
            })
    }

    /// Why the text will not compile or run, a sentence for each place.
    pub(super) fn refusals(&self) -> Vec<String> {
        let is_declared = |at: usize| {
            let after = (at + 1..).find(|&it| {
                !matches!(self.word(it), ",") && (self.before(it, 1) != "," || !is_identifier(self.word(it)))
            });
            self.before(at, 1) == "var" || after.is_some_and(|it| self.word(it) == ":=")
        };
        let is_idle = |&at: &usize| {
            is_identifier(self.word(at))
                && self.word(at) != "_"
                && self.tokens.all[at].kind != TokenKind::Keyword
                && is_declared(at)
                && self.function(at).is_some_and(|(mut whole, _)| {
                    whole.all(|it| it == at || self.word(it) != self.word(at) || self.tokens.is_qualified(it))
                })
        };
        let idle =
            (0..self.tokens.all.len()).filter(|_| self.language.forbids_unused_variables).filter(is_idle);
        let never = self.placeholders().filter(|&it| {
            self.language.forbids_unreachable_code
                && self.before(it, 2) == "while"
                && self.word(it + 1) == ")"
        });
        let is_an_object = |it: &Local| {
            self.placeholders().any(|at| at == it.value && at + 1 == it.statement.end)
                && it.uses.iter().any(|&it| self.word(it + 1) == ".")
        };
        let objects = self
            .locals()
            .filter(is_an_object)
            .map(|it| format!("`{}` is used as more than the flag's value.", it.name));
        idle.map(|it| format!("`{}` would be left unused, which does not compile.", self.word(it)))
            .chain(objects)
            .chain(never.map(|_| "A loop's condition would be constant, which may not compile.".to_owned()))
            .collect()
    }

    pub(super) fn locals(&self) -> impl Iterator<Item = Local<'_>> {
        (1..self.tokens.all.len())
            .filter(|&at| matches!(self.word(at), "=" | ":="))
            .filter_map(|sign| self.local(sign))
    }

    fn local(&self, sign: usize) -> Option<Local<'_>> {
        let (function, body) = self.function(sign)?;
        let start =
            (body..sign).rev().take(5).find(|&it| it == body || self.tokens.starts_a_statement(it))?;
        let at = (start..sign).find(|&it| !DECLARERS.contains(&self.word(it)))?;
        let name = Some(self.word(at)).filter(|it| {
            is_identifier(it) && (at + 1 == sign || self.word(at + 1) == ":" && at + 3 == sign)
        })?;
        let mut end = sign + 1;
        while end < function.end
            && (end == sign + 1
                || !self.tokens.starts_a_statement(end) && !matches!(self.word(end), "}" | ")" | ""))
        {
            end = if matches!(self.word(end), "(" | "[" | "{") { self.tokens.partner(end)? } else { end } + 1;
        }
        let is_mention = |it: usize| {
            self.word(it) == name
                && !self.tokens.is_qualified(it)
                && (self.tokens.all[it].kind != TokenKind::Label
                    || self.word(it + 1) != "="
                    || self.tokens.starts_a_statement(it))
        };
        let uses = Vec::from_iter(
            function
                .clone()
                .filter(|&it| it != at && is_mention(it) && self.tokens.all[it].kind != TokenKind::Label),
        );
        let is_plain =
            |&it: &usize| it >= end && !ASSIGNMENTS.contains(&self.word(it + 1)) && self.before(it, 1) != "&";
        // Without a keyword, it may be a variable from further out.
        let is_declared = start < at
            || self.word(sign) == ":="
            || self.syntax.comment == "#"
                && self.tokens.lead(start) == self.tokens.lead(body)
                && !function.clone().any(|it| matches!(self.word(it), "global" | "nonlocal"));
        let is_in_a_string = || {
            function.clone().any(|it| {
                self.tokens.all[it].kind == TokenKind::Literal && self.word(it).contains(&format!("{{{name}"))
            })
        };
        (is_declared && uses.iter().all(is_plain) && !is_in_a_string()).then(|| Local {
            name,
            is_used: !uses.is_empty(),
            statement: start..end,
            value: sign + 1,
            uses,
        })
    }

    fn cut(&self, statement: &Range<usize>) -> TextEdit {
        let span = self.tokens.span(statement);
        TextEdit::cut(span.start..span.end + usize::from(self.tokens.text[span.end..].starts_with(';')))
    }

    /// Puts a placeholder for each use of the local variable that holds it.
    pub(super) fn propagate(&self, at: usize) -> Option<Vec<TextEdit>> {
        let local = self.local(at.checked_sub(1).filter(|&it| matches!(self.word(it), "=" | ":="))?).filter(
            |it| {
                it.statement.end == at + 1 && it.uses.iter().all(|&it| self.obstacle(&(it..it + 1)).is_none())
            },
        )?;
        let replace = |&it: &usize| {
            let is_in_a_record = self.tokens.opener(it).is_some_and(|open| {
                self.word(open) == "{"
                    && (self.before(open, 1) != "="
                        || self.tokens.text[..self.tokens.all[open].start as usize].ends_with(' '))
            });
            let is_shorthand = is_in_a_record
                && matches!(self.before(it, 1), "{" | ",")
                && matches!(self.word(it + 1), "," | "}");
            self.replace(
                it,
                it,
                &if is_shorthand {
                    format!("{}: {}", local.name, self.word(at))
                } else {
                    self.word(at).to_owned()
                },
            )
        };
        Some(local.uses.iter().map(replace).chain([self.cut(&local.statement)]).collect())
    }

    /// `were_used` are the names of the locals that had a use at the start.
    pub(super) fn drop_idle_local(&self, were_used: &[String]) -> Option<Vec<TextEdit>> {
        let is_idle = |it: &Local| {
            !it.is_used
                && were_used.iter().any(|name| name == it.name)
                && self.tokens.is_inert(it.value..it.statement.end)
        };
        self.locals().find(is_idle).map(|it| vec![self.cut(&it.statement)])
    }

    /// The constant whose whole value is a placeholder, or the function that only returns one.
    pub(super) fn holder(&self, at: usize) -> Option<Flag> {
        let around = self.ir.declarations.iter().filter(|it| self.tokens.of(it.extent).contains(&at));
        let declaration = around.min_by_key(|it| it.extent.end - it.extent.start)?;
        let is_last =
            (at + 1..self.tokens.of(declaration.extent).end).all(|it| matches!(self.word(it), "}" | ""));
        let is_all = match self.function(at) {
            Some((_, body)) => body == at || body + 1 == at && self.word(body) == "return",
            None => {
                self.before(at, 1) == "="
                    && matches!(declaration.kind, SymbolKind::Constant | SymbolKind::Variable)
            }
        };
        let value = if self.word(at) == VALUE { self.flag.value.clone() } else { self.truth(at).to_string() };
        let is_fixed = !declaration.traits.intersects(SymbolTraits::REASSIGNED | SymbolTraits::OVERRIDES);
        (is_last && is_all && is_fixed).then(|| Flag {
            name: declaration.name.to_string(),
            value,
            spelling: if self.function(at).is_some() { Spelling::Function } else { Spelling::Constant },
        })
    }
}

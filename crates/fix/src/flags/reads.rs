//! The expressions by which code reads a flag.

use std::ops::Range;

use arrears_ir::edit::TextEdit;
use arrears_ir::text::is_identifier;
use arrears_model::{TokenKind, wording};

use super::{Flag, Spelling, VALUE, View, placeholder};

/// What tells a flag's value has such a word in its own name, or in that of its object.
const OF_FLAGS: &[&str] = &[
    "active",
    "bool",
    "boolean",
    "conf",
    "config",
    "enabled",
    "env",
    "environ",
    "environment",
    "experiment",
    "experiments",
    "feature",
    "features",
    "flag",
    "flags",
    "gate",
    "getenv",
    "property",
    "setting",
    "settings",
    "toggle",
    "toggles",
    "treatment",
    "variant",
    "variation",
];
/// The only other words that the name of such a function may have.
const OF_ASKING: &[&str] = &[
    "async", "check", "evaluate", "for", "get", "has", "is", "on", "read", "string", "use", "user", "value",
    "var", "variable",
];
/// Members that leave a flag's value as it is, and those that say whether it is set.
pub const TRANSPARENT: &[&str] = &[
    "as_deref",
    "as_str",
    "enabled",
    "get",
    "isEnabled",
    "is_enabled",
    "lower",
    "ok",
    "strip",
    "toLowerCase",
    "toString",
    "to_lowercase",
    "trim",
    "unwrap_or",
    "unwrap_or_default",
    "unwrap_or_else",
    "value",
];
pub const PRESENCE: &[&str] = &["isPresent", "is_ok", "is_some"];
const BEFORE_A_VALUE: &[&str] = &[
    "!", "!=", "!==", "&&", "(", ",", ":", ":=", "=", "==", "===", "=>", "?", "??", "[", "and", "assert",
    "await", "elif", "else", "elsif", "if", "match", "not", "or", "return", "switch", "unless", "while", "{",
    "||",
];

/// What stands at a mention of the flag.
enum Mention {
    Read(Range<usize>),
    /// It declares or imports the flag, and goes once nothing reads that.
    Declaration,
    /// A constant with this name holds the flag's name.
    Key(String),
    Other(&'static str),
}

impl View<'_> {
    /// The edits that put a placeholder for each read.
    pub(super) fn reads(&self, left: &mut Vec<(u32, String)>, derived: &mut Vec<Flag>) -> Vec<TextEdit> {
        let (flag, mut edits) = (self.flag, Vec::new());
        for (at, token) in self.tokens.all.iter().enumerate() {
            let is_string = token.kind == TokenKind::Literal
                && self.word(at).trim_matches(['"', '\'', '`', ':']) == flag.name;
            let mention = match () {
                _ if is_string && flag.spelling == Spelling::Any => self.at_string(at),
                _ if self.word(at) == flag.name => self.at_name(at),
                _ => continue,
            };
            match mention {
                Mention::Read(read) => match self.obstacle(&read) {
                    Some(why) => left.push((token.line, format!("`{}` {why}.", flag.name))),
                    None => edits.push(self.replace(read.start, read.end - 1, self.stand_in(&read))),
                },
                Mention::Key(name) => derived.push(Flag { name, spelling: Spelling::Key, ..flag.clone() }),
                Mention::Other(why) => left.push((token.line, format!("`{}` {why}.", flag.name))),
                Mention::Declaration => {}
            }
        }
        edits
    }

    /// The environment gives strings, whatever they say.
    fn stand_in(&self, read: &Range<usize>) -> &'static str {
        let has = |parts: &[&str]| self.words(read.clone()).any(|it| parts.contains(&it.as_str()));
        let is_string = has(&["env", "environ", "getenv", "property"]) && !has(&["bool", "boolean"]);
        Flag::switch(&self.flag.value).filter(|_| !is_string).map_or(VALUE, placeholder)
    }

    fn at_string(&self, at: usize) -> Mention {
        if self.before(at, 1) == "["
            && self.word(at + 1) == "]"
            && is_identifier(self.before(at, 2))
            && self.words(self.chain_start(at - 2)..at - 1).any(|it| OF_FLAGS.contains(&it.as_str()))
        {
            return Mention::Read(self.chain_start(at - 2)..at + 2);
        }
        match self.asking_call(at..at + 1) {
            Some(call) => Mention::Read(call),
            None if matches!(self.before(at, 1), "=" | ":") && self.function(at).is_none() => {
                // A type may stand between a constant and its value.
                let on_line =
                    (0..at).rev().take_while(|&it| self.tokens.all[it].line == self.tokens.all[at].line);
                let constant = on_line.clone().find(|&it| self.tokens.all[it].kind == TokenKind::Constant);
                Mention::Key(self.word(constant.unwrap_or(at.wrapping_sub(2))).to_owned())
            }
            None => Mention::Other("is named here in some other way than a read"),
        }
    }

    fn at_name(&self, at: usize) -> Mention {
        let (start, offset) = (self.chain_start(at), self.tokens.all[at].start as usize);
        let (previous, next) = (self.before(start, 1), self.word(at + 1));
        let is_listed = self
            .syntax
            .imports
            .iter()
            .map(|it| &it.span)
            .chain(self.syntax.listed.iter().map(|it| &it.1))
            .any(|it| it.contains(&offset));
        let is_a_parameter = start == at
            && self.function(at).is_some_and(|(whole, body)| {
                (whole.start..body).any(|it| self.word(it) == self.flag.name && self.before(it, 1) != "=")
            });
        let is_declared = self.ir.declarations.iter().any(|it| {
            it.name.as_str() == self.flag.name
                && self.tokens.of(it.extent).find(|&it| self.word(it) == self.flag.name) == Some(at)
        });
        if is_listed || is_declared || is_a_parameter {
            return Mention::Declaration;
        }
        if let Some(call) = self.asking_call(start..at + 1).filter(|_| !self.flag.spelling.is_derived()) {
            return Mention::Read(call);
        }
        let is_in_a_record =
            self.tokens.opener(at).is_some_and(|it| self.word(it) == "{" && self.before(it, 1) != "=")
                || self.before(start, 1) == ","
                    && self.tokens.opener(at).is_some_and(|it| self.word(it) == "{");
        let is_a_key =
            start == at && matches!(previous, "{" | ",") && is_in_a_record && matches!(next, ":" | "," | "}");
        let is_a_value = BEFORE_A_VALUE.contains(&previous)
            && !(self.tokens.starts_a_statement(start) && next == ":")
            && self.tokens.all[at].kind != TokenKind::Label;
        match () {
            _ if self.flag.spelling == Spelling::Key => {
                Mention::Other("is used here in some other way than a read")
            }
            _ if is_a_key || !is_a_value => Mention::Other("is set or declared here"),
            _ if self.flag.spelling == Spelling::Any && !self.may_hold_flags(start..at) => {
                Mention::Other("is read from an object that may have nothing to do with the flag")
            }
            _ if next == "(" => {
                self.tokens.partner(at + 1).map_or(Mention::Declaration, |end| Mention::Read(start..end + 1))
            }
            _ if self.flag.spelling == Spelling::Function => Mention::Other("is passed on here"),
            _ => Mention::Read(start..at + 1),
        }
    }

    /// For the tokens before a name, up to its dot: none, a module or a type, or an object that is named for flags.
    fn may_hold_flags(&self, object: Range<usize>) -> bool {
        let is_capital = |at: usize| self.word(at).starts_with(char::is_uppercase);
        let names = Vec::from_iter(object.clone().filter(|&it| is_identifier(self.word(it))));
        let is_a_module = matches!(names[..], [only] if is_capital(object.end) || matches!(self.word(only), "self" | "this"));
        names.last().is_none_or(|&it| is_capital(it))
            || is_a_module
            || self.words(object).any(|it| OF_FLAGS.contains(&it.as_str()))
    }

    fn words(&self, tokens: Range<usize>) -> impl Iterator<Item = String> {
        tokens.flat_map(|it| wording::words(self.word(it))).map(str::to_lowercase)
    }

    /// The call that takes some tokens as an argument, if its name says that it tells a flag's value.
    fn asking_call(&self, argument: Range<usize>) -> Option<Range<usize>> {
        let open = self.tokens.opener(argument.start).filter(|&it| it > 0 && self.word(it) == "(")?;
        let is_whole = matches!(self.before(argument.start, 1), "(" | "," | "=")
            && matches!(self.word(argument.end), ")" | ",");
        let name = if self.before(open, 1) == "!" { open.checked_sub(2)? } else { open - 1 };
        let start = self.chain_start(name);
        let only_asks = self
            .words(name..name + 1)
            .all(|it| OF_FLAGS.contains(&it.as_str()) || OF_ASKING.contains(&it.as_str()));
        let is_about_flags = self.word(name) == "isOn"
            || self.words(start..name + 1).any(|it| OF_FLAGS.contains(&it.as_str()));
        (is_whole
            && only_asks
            && is_about_flags
            && self.word(name) != "on"
            && !self.word(name).starts_with("toggle"))
        .then_some(start..self.tokens.partner(open)? + 1)
    }

    /// Where the names and getters start that lead up to a name.
    pub(super) fn chain_start(&self, mut at: usize) -> usize {
        while self.tokens.is_qualified(at) {
            let link = if self.before(at, 1) == ":" { 3 } else { 2 };
            let getter = if self.before(at, link) == ")" && self.before(at, link + 1) == "(" { 2 } else { 0 };
            match at.checked_sub(link + getter).filter(|&it| is_identifier(self.word(it))) {
                Some(earlier) => at = earlier,
                None => break,
            }
        }
        at
    }

    /// Why a value cannot stand in the place of a read, as a predicate.
    pub(super) fn obstacle(&self, read: &Range<usize>) -> Option<&'static str> {
        let (previous, next) = (self.before(read.start, 1), self.word(read.end));
        let is_called = self.word(read.end - 1) == ")";
        let open = self.tokens.partner(read.end - 1).filter(|_| is_called);
        let has_effects = open.is_some_and(|it| {
            (it + 1..read.end - 1)
                .any(|at| self.word(at) == "(" && self.word(at + 1) != ")" || self.word(at) == "await")
        });
        let is_unpacked = matches!(previous, "=" | ":=")
            && (matches!(self.before(read.start, 2), "}" | "]" | ")")
                || self.before(read.start, 3) == ","
                    && self.tokens.starts_a_statement(read.start.saturating_sub(4)));
        let member = self.word(read.end + 1);
        let is_known = TRANSPARENT.contains(&member)
            || PRESENCE.contains(&member)
            || member.starts_with("equals")
            || member == "is_err";
        match () {
            _ if matches!(next, "=" | ":=" | "+=" | "|=" | "&=" | "||=" | "??=") || previous == "delete" => {
                Some("is assigned here")
            }
            _ if previous == "@"
                || self.tokens.starts_a_statement(read.start)
                    && self.tokens.starts_a_statement(read.end)
                    && next != "}" =>
            {
                Some("is acted on here")
            }
            _ if has_effects => Some("is read with an argument that may have an effect"),
            _ if self.tokens.is_qualified(read.start)
                || is_unpacked
                || matches!(next, "." | "?." | "&." | "?->") && !is_known
                || next == "[" && !self.tokens.starts_a_statement(read.end) =>
            {
                Some("is read as part of a larger value")
            }
            _ => None,
        }
    }
}

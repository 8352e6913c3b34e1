//! What front ends use to fill an [`Outline`](super::Outline). They give spans, and the rest is worked
//! out here, alike for every language.

use std::ops::Range;

use arrears_model::{
    Argument, Block, Body, FunctionTokens, Given, Member, Name, Parameter, Passage, Passing, Receiver,
    Signature, Slot, SymbolKind, TokenKind, TypeParameter,
};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3;

use super::spelling::{given, written_names};
use super::{Builder, DeclarationId, Depth, Expr, ExprId, Occurrence};
use crate::file_ir::{Call, Routine};
use crate::text;

/// No rule looks at a block with fewer tokens.
const SMALLEST_BLOCK: u32 = 40;
/// A body with more tokens does more than check its arguments and make a call.
const LARGEST_GUARDED: usize = 60;
const FAILURES: &[&str] = &["raise", "throw", "panic", "todo", "unimplemented", "unreachable"];
/// Through these, a function can read a parameter without naming it.
const SCOPE_READERS: &[&str] = &["arguments", "locals", "vars", "eval", "exec", "currentframe", "_getframe"];
/// Words that make a condition of the name after them, and of the one before.
const TESTS_NEXT: &[&str] =
    &["if", "elif", "match", "switch", "not", "!", "&&", "and", "==", "===", "!=", "!=="];
const TESTS_LAST: &[&str] = &["?", "&&", "||", "??", "and", "or", "is", "==", "===", "!=", "!=="];
/// With one of these, a function does something that a call of another would not: it locks, declares what it throws,
/// keeps state, depends on the build, or uses its own name or its caller's.
const PECULIARITIES: &[&str] = &[
    "#if",
    "CallerMemberName",
    "__FUNCTION__",
    "__METHOD__",
    "__method__",
    "static $",
    "synchronized ",
    "throws ",
];
const VISIBILITIES: &[&str] = &["pub", "public", "protected", "private", "final", "readonly", ","];

/// Bytes of the file's text.
pub type Span = Range<u32>;

#[derive(Default)]
pub struct Function<'a> {
    /// From its parameters to its end.
    pub span: Span,
    /// What it calls its own object, if it has one.
    pub receiver: Option<&'a str>,
    pub parameters: Vec<Formal>,
    pub result: Option<Span>,
    pub statements: Option<Vec<Span>>,
    pub is_typed: bool,
}

pub struct Formal {
    pub name: Span,
    pub position: usize,
    pub passing: Passing,
    pub declared: Option<Span>,
    /// Empty if it is optional and has no default.
    pub default: Option<Span>,
}

impl Formal {
    pub fn plain(position: usize, name: Span, declared: Option<Span>) -> Self {
        Self { name, position, passing: Passing::Plain, declared, default: None }
    }
}

pub struct Actual {
    pub slot: Slot,
    pub value: Span,
    /// What it is, if its text does not tell.
    pub given: Option<Given>,
}

impl Actual {
    pub fn at(position: usize, value: Span) -> Self {
        Self { slot: Slot::At(position as u16), value, given: None }
    }

    pub fn spread_if(self, is_spread: bool) -> Self {
        Self { given: is_spread.then_some(Given::Spread).or(self.given), ..self }
    }
}

/// What is needed only until the file is finished.
#[derive(Default)]
pub(super) struct Recording {
    pub reads: Vec<(Occurrence, u32)>,
    /// Where an expression is called or given type arguments.
    heads: Vec<(ExprId, Span)>,
    /// For each call, its callee and the whole of it.
    calls: Vec<(Span, Span)>,
    arguments: Vec<Span>,
    member_names: Vec<u32>,
}

impl<'a> Builder<'a> {
    pub fn notes_uses(&self) -> bool {
        self.depth >= Depth::Uses
    }

    pub fn notes_shapes(&self) -> bool {
        self.depth >= Depth::Shapes
    }

    fn slice(&self, span: &Span) -> &'a str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    fn occurrence(&self, expr: ExprId, offset: u32) -> Occurrence {
        Occurrence { owner: self.owner, expr: self.ir.simplest(expr), line: self.line(offset) }
    }

    /// `result` is the expression of the call, and `head` the span of its callee.
    pub fn note_call(
        &mut self,
        result: ExprId,
        head: Span,
        whole: Span,
        actuals: impl Iterator<Item = Actual>,
    ) {
        let (Expr::Call(callee), true) = (self.ir.expr(result), self.notes_uses()) else { return };
        let first = self.ir.outline.arguments.len() as u32;
        for Actual { slot, value, given: known } in actuals {
            let given = known.unwrap_or_else(|| given(self.slice(&value)));
            self.ir.outline.arguments.push(Argument { slot, given });
            self.recording.arguments.push(value);
        }
        let arguments = first..self.ir.outline.arguments.len() as u32;
        let place = self.occurrence(callee, head.end.saturating_sub(1));
        self.ir.outline.calls.push(Call { callee: place, arguments });
        self.recording.heads.push((place.expr, head.clone()));
        self.recording.calls.push((head, whole));
    }

    pub fn note_type_arguments(
        &mut self,
        generic: ExprId,
        head: Span,
        arguments: impl Iterator<Item = Span>,
    ) {
        if !self.notes_uses() || generic == ExprId::UNKNOWN {
            return;
        }
        let arguments: Vec<_> = arguments.map(|span| self.squeezed(&span)).collect();
        if !arguments.is_empty() {
            let place = self.occurrence(generic, head.start);
            self.ir.outline.instantiations.push((place, arguments));
            self.recording.heads.push((place.expr, head));
        }
    }

    /// Notes that a type which is no symbol extends or implements the one that `span` names.
    pub fn note_local_base(&mut self, span: Span) {
        let path = self.slice(&span).split(['<', '[', '(']).next().unwrap_or_default();
        if let Some(name) = text::identifiers(path).last().filter(|_| self.notes_uses()) {
            let line = self.line(span.start);
            self.ir.outline.local_bases.push((name.into(), line));
        }
    }

    pub fn note_lambda(&mut self, offset: u32) {
        self.ir.outline.lambda = self.ir.outline.lambda.or(Some(self.line(offset)));
    }

    pub fn note_key(&mut self, name: &str, offset: u32) {
        let line = self.line(offset);
        self.ir.outline.keys.push((name.into(), line));
    }

    pub fn note_block(&mut self, statements: impl Iterator<Item = Span>) {
        if !self.notes_shapes() {
            return;
        }
        let statements: Vec<_> =
            statements.map(|it| self.token_range(&it)).filter(|it| !it.is_empty()).collect();
        if statements.iter().map(|it| it.end - it.start).sum::<u32>() >= SMALLEST_BLOCK {
            self.ir.outline.blocks.push(Block { owner: self.owner, statements });
        }
    }

    /// `end` is where the declaration ends.
    pub fn note_generics(&mut self, id: DeclarationId, names: impl Iterator<Item = Span>, end: u32) {
        let names: Vec<_> = names.take_while(|_| self.notes_shapes()).collect();
        let Some(first) = names.first() else { return };
        let whole = self.slice(&(first.start..end));
        let parameter = |span: &Span| {
            let name = self.slice(span);
            let is_used = text::identifiers(whole).filter(|&word| word == name).nth(1).is_some();
            TypeParameter { name: name.into(), line: self.line(span.start), is_used }
        };
        let parameters = names.iter().map(parameter).collect();
        self.ir.outline.generics.push((id, parameters));
    }

    /// Adds a data member or a required method to a type. `whole` is what says all the rest about it.
    pub fn note_member(
        &mut self,
        id: DeclarationId,
        name: Span,
        whole: Span,
        is_optional: bool,
        is_callable: bool,
    ) {
        self.recording.member_names.push(name.start);
        if !self.notes_shapes() {
            return;
        }
        let mut shape = Xxh3::new();
        shape.update(self.slice(&name).as_bytes());
        for (_, word) in self.tokens_in(&whole).filter(|(_, word)| !VISIBILITIES.contains(word)) {
            shape.update(word.as_bytes());
            shape.update(b" ");
        }
        let (name, line) = (self.slice(&name).into(), self.line(name.start));
        let member = Member { name, line, shape: shape.digest(), is_optional, is_callable };
        match self.ir.outline.records.last_mut() {
            Some((last, members)) if *last == id => members.push(member),
            _ => self.ir.outline.records.push((id, vec![member])),
        }
    }

    /// Call it once the body has been lowered.
    pub fn note_function(&mut self, id: DeclarationId, function: Function) {
        // Its modifiers stand before it on its line.
        let start = self.slice(&(0..function.span.start)).rfind(['\n', '{', '}']).unwrap_or(0) as u32;
        let source = self.slice(&(start..function.span.end));
        let is_peculiar = PECULIARITIES.iter().any(|it| source.contains(it));
        let lines = if is_peculiar { source } else { "" }.lines().map(str::trim);
        let directives =
            Vec::from_iter(lines.filter(|it| it.starts_with("#if ") || it.starts_with("#elif ")));
        let signature = Signature {
            is_peculiar,
            is_synchronized: self.slice(&(start..function.span.start)).contains("synchronized "),
            directives: (!directives.is_empty()).then(|| Name::from(&directives.join(", "))),
            parameters: function.parameters.iter().map(|it| self.parameter(it, &function.span)).collect(),
            has_receiver: function.receiver.is_some(),
            result: function.result.as_ref().map(|it| self.squeezed(it)),
            is_typed: function.is_typed,
        };
        let whole = self.token_range(&function.span);
        let body = function
            .statements
            .iter()
            .flatten()
            .next()
            .map_or(whole.end, |first| self.token_range(first).start);
        let routine =
            Routine { id, signature, body: self.body(&function), tokens: FunctionTokens { whole, body } };
        self.ir.outline.routines.push(routine);
    }

    fn parameter(&self, formal: &Formal, function: &Span) -> Parameter {
        let name = self.slice(&formal.name);
        let reads = |&(kind, word): &(TokenKind, &str)| match kind {
            // In PHP a dot joins strings, and a member's name may be a variable.
            TokenKind::Member => word == name && name.starts_with('$'),
            TokenKind::Operator => false,
            // A format string or a query can capture a variable.
            TokenKind::Literal if word != name => {
                word.contains(['{', '$', '@'])
                    && text::identifiers(word)
                        .flat_map(|it| it.split('$'))
                        .any(|it| it == name.trim_start_matches('$'))
            }
            _ => unescaped(word) == unescaped(name) || SCOPE_READERS.contains(&word),
        };
        Parameter {
            name: name.into(),
            line: self.line(formal.name.start),
            position: formal.position as u16,
            passing: formal.passing,
            declared: formal.declared.as_ref().map(|it| self.squeezed(it)),
            default: formal
                .default
                .as_ref()
                .map(|it| given(if it.is_empty() { "undefined" } else { self.slice(it) })),
            // The tokens may lack an arm of the preprocessor.
            is_read: self.tokens_in(function).filter(reads).nth(1).is_some()
                || self.slice(function).contains("#el"),
            is_tested: self
                .is_tested(name, &(formal.declared.as_ref().unwrap_or(&formal.name).end..function.end)),
        }
    }

    fn is_tested(&self, name: &str, span: &Span) -> bool {
        let words = || self.tokens_in(span).map(|(_, word)| word);
        let mut neighbours = words().zip(words().skip(1));
        neighbours.any(|(one, two)| {
            (two == name && TESTS_NEXT.contains(&one)) || (one == name && TESTS_LAST.contains(&two))
        })
    }

    fn squeezed(&self, span: &Span) -> Name {
        self.slice(span).split_whitespace().collect::<Vec<_>>().join(" ").into()
    }

    fn body(&self, function: &Function) -> Body<ExprId> {
        let statements = match function.statements.as_deref() {
            None => return Body::Absent,
            Some([]) => return Body::Empty,
            Some([only]) => {
                let statement = self.slice(only).trim_end_matches(';');
                let value = statement
                    .trim_start_matches("return ")
                    .trim_start_matches("await ")
                    .trim_end_matches(".await");
                if matches!(value, "pass" | "..." | "return") {
                    return Body::Empty;
                }
                let fails = text::identifiers(value).next().is_some_and(|it| FAILURES.contains(&it));
                if fails || matches!(given(value), Given::Literal(_)) {
                    return Body::Stub;
                }
                let span = self.offset_of(value)..self.offset_of(value) + value.len() as u32;
                if let Some(passage) = self.passage(function, |call| *call == span) {
                    return Body::Passes(passage);
                }
                only.clone()
            }
            Some([first, .., last]) => first.start..last.end,
        };
        let words = || self.tokens_in(&statements).map(|(_, word)| word);
        let only_checks = words().nth(LARGEST_GUARDED).is_none()
            && words().filter(|&it| it == "return").count() == 1
            && words().any(|it| FAILURES.contains(&it))
            && !words().any(|it| matches!(it, "=" | ":=" | "try" | "for" | "while"));
        let is_returned = |call: &Span| {
            self.text[..call.start as usize].ends_with("return ")
                && !self.text[call.end as usize..].starts_with('.')
        };
        let passage = only_checks.then(|| self.passage(function, is_returned)).flatten();
        passage.map_or(Body::Other, |it| Body::Passes(Passage { is_guarded: true, ..it }))
    }

    /// The call that `is_wanted`, if it passes nothing but the function's parameters.
    fn passage(&self, function: &Function, is_wanted: impl Fn(&Span) -> bool) -> Option<Passage<ExprId>> {
        let calls = self.recording.calls.iter().zip(&self.ir.outline.calls).rev();
        let mut inside = calls.take_while(|((_, whole), _)| whole.start >= function.span.start);
        let ((head, _), call) = inside.find(|((_, whole), _)| is_wanted(whole))?;
        let arguments = &self.recording.arguments[call.arguments.start as usize..call.arguments.end as usize];
        let passed: Vec<_> = arguments.iter().map(|it| self.slice(it).trim_matches(['*', '.'])).collect();
        let own: Vec<_> = function.parameters.iter().map(|it| self.slice(&it.name)).collect();
        // With its type arguments, if it has any.
        let callee = head.start..head.end + u32::from(self.text[head.end as usize..].starts_with(['<', '[']));
        let path: Vec<_> = self.slice(&callee).split('.').map(str::trim).collect();
        let is_own = |name: &str| Some(name) == function.receiver;
        let receiver = match path[..] {
            [object, method] if own.first() == Some(&object) && text::is_identifier(method) => {
                Receiver::Parameter
            }
            [first, ..]
                if own.contains(&first) || path.iter().any(|it| it.contains(['(', '[', '<', '?'])) =>
            {
                Receiver::Other
            }
            [object, _] if is_own(object) => Receiver::Own,
            [object, field, _] if is_own(object) => Receiver::Field(field.into()),
            [object, ..] if is_own(object) => Receiver::Other,
            _ => Receiver::None,
        };
        let is_whole = passed == own[usize::from(receiver == Receiver::Parameter)..]
            && function.parameters.iter().all(|it| it.passing != Passing::Property);
        let passage = Passage { callee: call.callee.expr, receiver, is_whole, is_guarded: false };
        passed.iter().all(|it| own.contains(it)).then_some(passage)
    }

    pub(super) fn finish_outline(&mut self) {
        if !self.notes_uses() {
            return;
        }
        self.note_enum_members();
        let Recording { reads, mut heads, mut member_names, .. } = std::mem::take(&mut self.recording);
        heads.sort_unstable_by_key(|(expr, span)| (expr.0, span.start));
        let is_head = |expr: ExprId, offset: u32| {
            let earlier =
                &heads[..heads.partition_point(|(it, span)| (it.0, span.start) <= (expr.0, offset))];
            earlier.iter().rev().take(4).any(|(it, span)| *it == expr && offset < span.end)
        };
        let mut seen = FxHashSet::default();
        let bare = reads.into_iter().filter(|&(read, offset)| !is_head(read.expr, offset));
        let outline = &mut self.ir.outline;
        outline.bare =
            bare.map(|(read, _)| read).filter(|read| seen.insert((read.owner, read.expr))).collect();
        outline.keys.sort_by_key(|&(name, _)| name);
        outline.keys.dedup_by_key(|&mut (name, _)| name);
        member_names.sort_unstable();
        outline.written = written_names(self.text, &member_names);
        outline.bare.shrink_to_fit();
        outline.calls.shrink_to_fit();
        outline.arguments.shrink_to_fit();
    }

    fn note_enum_members(&mut self) {
        for index in 0..self.ir.declarations.len() {
            let member = &self.ir.declarations[index];
            let whole = member.extent.start..member.extent.end;
            let Some(enumeration) = member.container.filter(|_| member.kind == SymbolKind::EnumMember) else {
                continue;
            };
            let name = self.tokens_in(&whole).map(|(_, word)| word).find(|&word| member.name == word);
            if let Some(name) = name {
                let name = self.offset_of(name)..self.offset_of(name) + name.len() as u32;
                self.note_member(enumeration, name, whole, false, false);
            }
        }
    }
}

/// `rate` for `@rate`, `r#rate` and the same in backticks.
fn unescaped(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name).trim_matches(['@', '`'])
}

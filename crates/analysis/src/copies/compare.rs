//! What differs between two fragments.

use std::ops::Range;

use arrears_model::{Difference, DifferenceKind, Routine, Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::Alignment;
use super::{Fragment, Index};

/// The share of their tokens, in percent, that near copies have in common.
const LEAST_SHARED: usize = 85;
/// Not counting names.
const MOST_DIFFERENCES: usize = 12;
const LONGEST_QUOTE: usize = 60;

/// Each difference once, in the order of the other copy. Their `site` is not filled in.
pub struct Comparison {
    pub differences: Vec<Difference>,
    seen: FxHashSet<(String, String)>,
}

impl Index<'_> {
    /// `None` if they have too little in common to be copies.
    pub fn compare(&self, first: &Fragment, other: &Fragment) -> Option<Comparison> {
        let (ours, theirs) = (self.keys(first), self.keys(other));
        let is_enough = |shared: usize| shared * 200 >= (ours.len() + theirs.len()) * LEAST_SHARED;
        if !is_enough(ours.len().min(theirs.len())) {
            return None;
        }
        let Alignment { pairs, edits } = self.align([first, other]);
        if !is_enough(pairs.len()) {
            return None;
        }
        let mut comparison = Comparison { differences: Vec::new(), seen: FxHashSet::default() };
        self.compare_pairs([first, other], &pairs, &mut comparison);
        edits.iter().for_each(|edit| self.compare_edit([first, other], edit, &mut comparison));
        comparison.differences.sort_by_key(|difference| difference.line);
        // Code that follows one pattern has the same keys too.
        (comparison.parameters() <= MOST_DIFFERENCES).then_some(comparison)
    }

    /// Among tokens with the same key, only variables and values can differ.
    fn compare_pairs(&self, [first, other]: [&Fragment; 2], pairs: &[(usize, usize)], out: &mut Comparison) {
        let (mut forward, mut backward) = (FxHashMap::default(), FxHashMap::default());
        for &(one, two) in pairs {
            let (one, two) = (&self.tokens(first)[one], &self.tokens(other)[two]);
            let (ours, theirs) = (self.spelling(first, one), self.spelling(other, two));
            let kind = match one.kind {
                TokenKind::Variable => {
                    let is_known = forward.contains_key(ours);
                    let is_consistent = *forward.entry(ours).or_insert(theirs) == theirs
                        && *backward.entry(theirs).or_insert(ours) == ours;
                    match () {
                        _ if !is_consistent => DifferenceKind::Logic,
                        _ if is_known || ours == theirs => continue,
                        _ if self.is_global(first, ours) && self.is_global(other, theirs) => {
                            DifferenceKind::Callee
                        }
                        _ if self.is_bound(first, ours) => DifferenceKind::Name,
                        _ if first.is_function => DifferenceKind::Callee,
                        _ => DifferenceKind::Value,
                    }
                }
                TokenKind::Keyword => continue,
                _ if ours == theirs
                    || (ours.starts_with(['"', '\'']) && unquoted(ours) == unquoted(theirs)) =>
                {
                    continue;
                }
                _ => DifferenceKind::Value,
            };
            out.add(kind, two.line, ours, theirs);
        }
    }

    /// Whether it stands above the file's first function, as imports do.
    fn is_global(&self, fragment: &Fragment, name: &str) -> bool {
        let code = self.files[fragment.code].code;
        let starts = code
            .functions
            .iter()
            .map(|(_, it)| it.whole.start)
            .chain(code.blocks.iter().map(|it| it.statements[0].start));
        let above = &code.tokens[..starts.min().unwrap_or_default() as usize];
        above.windows(2).any(|pair| {
            pair[0].kind == TokenKind::Variable
                && code.spelling(&pair[0]) == name
                && !matches!(code.spelling(&pair[1]), ":" | "?" | ")")
        }) && !self.is_declared_in(fragment, name)
    }

    fn is_declared_in(&self, fragment: &Fragment, name: &str) -> bool {
        let parameters =
            fragment.symbol.and_then(|it| self.facts.shapes.routine(it)).map(|it| &it.signature.parameters);
        parameters.into_iter().flatten().any(|it| it.name == name)
            || self.assigned(fragment).any(|it| it == name)
    }

    /// A name that only ever stands before a dot is a module, or a variable from further out.
    fn is_bound(&self, fragment: &Fragment, name: &str) -> bool {
        let is = |token: &Token, text| self.spelling(fragment, token) == text;
        let is_receiver = || {
            fragment
                .symbol
                .and_then(|it| self.facts.shapes.routine(it))
                .is_some_and(|it| it.signature.has_receiver)
                && name.len() <= 3
        };
        // One that a function has only once comes from outside, as a call with no brackets does.
        let is_lone = || {
            fragment.is_function
                && self.tokens(fragment).iter().filter(|it| is(it, name)).count() == 1
                && !self.is_declared_in(fragment, name)
        };
        let is_bare = |pair: &[Token]| is(&pair[0], name) && !is(&pair[1], ".");
        self.tokens(fragment).windows(2).any(is_bare) && !is_lone() || is_receiver()
    }

    fn compare_edit(&self, fragments: [&Fragment; 2], edit: &[Range<usize>; 2], out: &mut Comparison) {
        let tokens = [0, 1].map(|side| &self.tokens(fragments[side])[edit[side].clone()]);
        let [ours, theirs] = [0, 1].map(|side| self.quote(fragments[side], tokens[side]));
        let all = |is: fn(TokenKind) -> bool| tokens.concat().iter().all(|token| is(token.kind));
        let is_renamed = || {
            out.differences
                .iter()
                .any(|it| it.kind == DifferenceKind::Name && it.first == ours && it.other == theirs)
        };
        let is_dotted = edit[0]
            .start
            .checked_sub(1)
            .is_some_and(|it| self.spelling(fragments[0], &self.tokens(fragments[0])[it]) == ".");
        let kind = match tokens.map(<[_]>::len) {
            [1, 1]
                if (is_renamed() && !is_dotted)
                    || (0..2).all(|side| self.is_recursion(fragments[side], edit[side].start)) =>
            {
                DifferenceKind::Name
            }
            [0, _] if self.is_whole_lines(fragments[1], &edit[1]) => DifferenceKind::Extra,
            [_, 0] if self.is_whole_lines(fragments[0], &edit[0]) => DifferenceKind::Extra,
            _ if all(|kind| matches!(kind, TokenKind::Operator | TokenKind::Keyword)) => {
                DifferenceKind::Operator
            }
            [1, 1] if all(|kind| kind == TokenKind::Callee) => DifferenceKind::Callee,
            [1, 1] if all(|kind| matches!(kind, TokenKind::Member | TokenKind::Label | TokenKind::Type)) => {
                DifferenceKind::Member
            }
            _ => DifferenceKind::Logic,
        };
        let others = self.tokens(fragments[1]);
        out.add(kind, others[edit[1].start.min(others.len() - 1)].line, ours, theirs);
    }

    /// Whether a token is the function's own name, and not the same name on some other object.
    fn is_recursion(&self, fragment: &Fragment, position: usize) -> bool {
        let near = |back| {
            position.checked_sub(back).map_or("", |it| self.spelling(fragment, &self.tokens(fragment)[it]))
        };
        let calls_itself =
            |it: &Routine| it.calls.iter().any(|call| call.caller == self.facts.graph.symbol(it.symbol));
        let routine = fragment.symbol.and_then(|it| self.facts.shapes.routine(it));
        routine.is_some_and(|it| self.facts.symbol(it.symbol).name == near(0) && calls_itself(it))
            && (!matches!(near(1), "." | "::") || matches!(near(2), "self" | "this" | "Self"))
    }

    /// A line that starts with an operator goes on with an expression, unless it closes a block.
    fn is_whole_lines(&self, fragment: &Fragment, span: &Range<usize>) -> bool {
        let tokens = self.tokens(fragment);
        let starts_a_line = |at: usize| {
            at == 0 || tokens.get(at).is_none_or(|it| it.line != tokens[at - 1].line || it.start == it.end)
        };
        let opens = tokens[span.start].kind != TokenKind::Operator
            || matches!(self.spelling(fragment, &tokens[span.start]), "}" | "");
        opens
            && starts_a_line(span.start)
            && starts_a_line(span.end)
            && tokens[span.clone()].iter().any(|it| it.kind != TokenKind::Operator)
    }

    fn quote(&self, fragment: &Fragment, tokens: &[Token]) -> &str {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return "" };
        self.files[fragment.code].code.text.get(first.start as usize..last.end as usize).unwrap_or_default()
    }
}

impl Comparison {
    fn add(&mut self, kind: DifferenceKind, line: u32, first: &str, other: &str) {
        let is_new = self.seen.insert((first.to_owned(), other.to_owned()));
        let shared = first.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        // A pair of names that is consistent in one place may not be in another, or may be two members there.
        let is_other =
            |it: &Difference| it.kind == DifferenceKind::Name && it.first == first && it.other == other;
        let was_a_name = || {
            !matches!(kind, DifferenceKind::Name | DifferenceKind::Value)
                && self.differences.iter().any(is_other)
        };
        if is_new || (self.count(kind) == 0 && (kind == DifferenceKind::Logic || was_a_name())) {
            self.differences.push(Difference {
                kind,
                site: 0,
                line,
                first: shortened(first, shared),
                other: shortened(other, shared),
            });
        }
    }

    /// How many it would take to cover what differs.
    pub fn parameters(&self) -> usize {
        self.differences.len() - self.count(DifferenceKind::Name)
    }

    pub fn count(&self, kind: DifferenceKind) -> usize {
        self.differences.iter().filter(|difference| difference.kind == kind).count()
    }
}

fn unquoted(literal: &str) -> &str {
    literal.trim_matches(['"', '\''])
}

/// On one line, and fit to stand between backticks. `shared` characters at its start are of no interest.
fn shortened(code: &str, shared: usize) -> String {
    let skipped = if code.len() > LONGEST_QUOTE { shared.saturating_sub(LONGEST_QUOTE / 3) } else { 0 };
    let rest: String = code.chars().skip(skipped).collect();
    let line = rest.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'");
    let start = if skipped > 0 { "…" } else { "" };
    match line.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{start}{}…", &line[..end]),
        None => format!("{start}{line}"),
    }
}

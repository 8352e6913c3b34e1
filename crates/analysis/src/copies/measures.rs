//! How large a fragment is, and how it is tied to the code around it.

use arrears_model::{Token, TokenKind};
use rustc_hash::FxHashSet;

use super::{Fragment, Index};

const BRANCHES: &[&str] = &["if", "for", "while", "loop", "match", "switch", "try", "with"];
/// In bytes. A shorter literal is a key or a number.
const SHORTEST_TEXT: u32 = 12;
/// How many tokens after a block are searched for the variables that it sets.
const AFTERMATH: usize = 300;

#[derive(Clone, Copy)]
pub struct Size {
    pub tokens: usize,
    pub lines: usize,
}

impl<'a> Index<'a> {
    /// The size of its statements. Lines with only brackets or comments on them do not count.
    pub fn size(&self, fragment: &Fragment) -> Size {
        let (body, mut last) = (&self.tokens(fragment)[fragment.head..], 0);
        let words = body.iter().filter(|token| token.kind != TokenKind::Operator);
        Size {
            tokens: body.len(),
            lines: words.filter(|token| std::mem::replace(&mut last, token.line) != token.line).count(),
        }
    }

    pub fn measures(&self, fragment: &Fragment, least: Size) -> bool {
        fragment.tokens.len() - fragment.head >= least.tokens && self.size(fragment).lines >= least.lines
    }

    /// Whether it only writes out a value or a call, as a table does.
    pub fn is_declarative(&self, fragment: &Fragment) -> bool {
        let body = &self.tokens(fragment)[fragment.head..];
        !body.windows(2).any(|pair| match self.spelling(fragment, &pair[1]) {
            "=" | ":=" => pair[0].kind != TokenKind::Label,
            word => pair[1].kind == TokenKind::Keyword && BRANCHES.contains(&word),
        }) && !body.first().is_some_and(|first| BRANCHES.contains(&self.spelling(fragment, first)))
    }

    /// Whether half of its lines are items of a list, hold a string, or copy a field to its namesake.
    pub fn is_mostly_data(&self, fragment: &Fragment) -> bool {
        let copies_a_field = |line: &[Token]| {
            let members = line.windows(2).filter(|it| self.spelling(fragment, &it[0]) == ".");
            let mut fields = members.map(|it| {
                let name = self.spelling(fragment, &it[1]);
                ["get", "set", "is"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name)
            });
            fields.next().is_some_and(|first| fields.any(|it| it == first))
        };
        let is_data = |line: &&[Token]| {
            let is_text = |it: &Token| it.kind == TokenKind::Literal && it.end - it.start > SHORTEST_TEXT;
            line[0].kind == TokenKind::Label
                || self.spelling(fragment, &line[line.len() - 1]) == ","
                || line.iter().any(is_text)
                || copies_a_field(line)
        };
        let lines = self.tokens(fragment).chunk_by(|a, b| a.line == b.line);
        let worded = lines.filter(|line| line.iter().any(|it| it.kind != TokenKind::Operator));
        worded.filter(is_data).count() * 2 >= self.size(fragment).lines
    }

    /// Whether its lines all call one function, as the entries of a registry do.
    pub fn is_a_list_of_calls(&self, fragment: &Fragment) -> bool {
        let callee = |line: &[Token]| {
            let spelled = Vec::from_iter(line.iter().map(|it| self.spelling(fragment, it)));
            Some(spelled[..spelled.iter().position(|it| *it == "(")?].concat())
        };
        let mut callees = self.tokens(fragment).chunk_by(|a, b| a.line == b.line).map(callee);
        callees.next().flatten().is_some_and(|first| callees.all(|it| it.as_ref() == Some(&first)))
    }

    /// Whether it can leave its function at least once in every four lines.
    pub fn is_mostly_exits(&self, fragment: &Fragment) -> bool {
        let tokens = self.tokens(fragment);
        let is_exit = |pair: &&[Token]| match self.spelling(fragment, &pair[1]) {
            "?" => pair[0].end == pair[1].start,
            word => word == "return",
        };
        tokens.windows(2).filter(is_exit).count() * 4 >= self.size(fragment).lines
    }

    /// The variables that it declares or assigns to.
    pub(super) fn assigned(&self, fragment: &Fragment) -> impl Iterator<Item = &'a str> {
        let tokens = self.tokens(fragment);
        let is_assigned = move |&position: &usize| {
            let mut line = tokens[position..].iter().take_while(|it| it.line == tokens[position].line);
            let is_target = |it: &&Token| {
                it.kind == TokenKind::Variable || matches!(self.spelling(fragment, it), "," | ")" | "]" | "}")
            };
            let next = line.find(|it| !is_target(it)).map_or("", |it| self.spelling(fragment, it));
            let before = position.checked_sub(1).map_or("", |it| self.spelling(fragment, &tokens[it]));
            tokens[position].kind == TokenKind::Variable
                && (matches!(next, "=" | ":=" | "+=" | "-=")
                    || matches!(before, "let" | "const" | "var" | "mut" | "for"))
        };
        (0..tokens.len()).filter(is_assigned).map(move |position| self.spelling(fragment, &tokens[position]))
    }

    /// What a function made of this block would have to hand back: the variables that the code after it
    /// reads, and whether to leave early.
    pub fn results(&self, block: &Fragment) -> usize {
        let code = self.files[block.code].code;
        let function = block.symbol.and_then(|it| self.function(it));
        let end = function
            .map_or(code.tokens.len(), |it| it.tokens.end)
            .clamp(block.tokens.end, block.tokens.end + AFTERMATH);
        let mut depth = 0;
        // Its variables end with the braces around it.
        let after = code.tokens[block.tokens.end..end].iter().take_while(|it| {
            depth += i32::from(code.spelling(it) == "{") - i32::from(code.spelling(it) == "}");
            depth >= 0
        });
        let read: FxHashSet<_> =
            after.filter(|it| it.kind == TokenKind::Variable).map(|it| code.spelling(it)).collect();
        let set: FxHashSet<_> = self.assigned(block).filter(|it| read.contains(it) && *it != "err").collect();
        let leaves = self
            .tokens(block)
            .iter()
            .any(|it| it.kind == TokenKind::Keyword && matches!(code.spelling(it), "return" | "continue"));
        set.len() + usize::from(leaves && !read.is_empty())
    }
}

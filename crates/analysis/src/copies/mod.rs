//! Finding code that was written more than once.
//!
//! Tokens are reduced to *keys*, in which all variables are alike and so are all values. Fragments meet
//! through hashes of their keys, so no step compares every pair.

mod align;
mod blocks;
mod compare;
mod functions;
mod measures;

use std::ops::Range;

use arrears_model::{Code, Facts, FileId, FunctionTokens, SymbolId, Token, TokenKind};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub use compare::Comparison;
pub use measures::Size;

/// Any odd number with well-mixed bits would do.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Index<'a> {
    facts: &'a Facts,
    files: Vec<Keyed<'a>>,
}

struct Keyed<'a> {
    code: &'a Code,
    keys: Vec<u32>,
    /// The hash of the keys before each position.
    prefixes: Vec<u64>,
}

/// A function, or some statements of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    /// The position of its file in the index.
    pub code: usize,
    pub tokens: Range<usize>,
    /// How many of those are a signature.
    head: usize,
    /// The function that it is, or the symbol in which it stands.
    pub symbol: Option<SymbolId>,
    pub is_function: bool,
}

impl<'a> Index<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, files: facts.shapes.code.par_iter().map(Keyed::new).collect() }
    }

    pub fn file(&self, fragment: &Fragment) -> FileId {
        self.files[fragment.code].code.file
    }

    pub fn code(&self, fragment: &Fragment) -> &'a Code {
        self.files[fragment.code].code
    }

    /// How many tokens the file at this position has.
    pub fn length(&self, code: usize) -> usize {
        self.files[code].keys.len()
    }

    /// The whole of a function, if it is one of the product's.
    pub fn function(&self, id: SymbolId) -> Option<Fragment> {
        let code = self.files.binary_search_by_key(&self.facts.symbol(id).file, |it| it.code.file).ok()?;
        let tokens = self.files[code].code.function(id)?;
        Some(Fragment::of_function(code, id, tokens))
    }

    pub fn tokens(&self, fragment: &Fragment) -> &'a [Token] {
        &self.files[fragment.code].code.tokens[fragment.tokens.clone()]
    }

    pub fn spelling(&self, fragment: &Fragment, token: &Token) -> &'a str {
        self.files[fragment.code].code.spelling(token)
    }

    pub fn lines(&self, fragment: &Fragment) -> (u32, u32) {
        let tokens = self.tokens(fragment);
        (tokens.first().map_or(0, |it| it.line), tokens.last().map_or(0, |it| it.line))
    }

    fn keys(&self, fragment: &Fragment) -> &[u32] {
        &self.files[fragment.code].keys[fragment.tokens.clone()]
    }

    fn hash(&self, fragment: &Fragment) -> u64 {
        self.files[fragment.code].hash(&fragment.tokens)
    }

    /// A hash of its keys and its values, the same for copies that differ only in their variables.
    pub fn fingerprint(&self, fragment: &Fragment) -> u64 {
        let values = self.tokens(fragment).iter().filter(|it| is_value(it.kind));
        values.fold(self.hash(fragment), |hash, it| {
            hash.wrapping_mul(BASE) ^ xxh3_64(self.spelling(fragment, it).as_bytes())
        })
    }
}

fn is_value(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Literal | TokenKind::Constant)
}

impl<'a> Keyed<'a> {
    fn new(code: &'a Code) -> Self {
        let key = |token: &Token| match (token.kind, code.spelling(token)) {
            (TokenKind::Variable, _) => 1,
            (kind, _) if is_value(kind) => 2,
            (TokenKind::Keyword, "let" | "const" | "var") => 3,
            (_, spelling) => xxh3_64(spelling.as_bytes()) as u32,
        };
        let keys: Vec<u32> = code.tokens.iter().map(key).collect();
        let hashes = keys.iter().scan(0u64, |hash, &key| {
            *hash = hash.wrapping_mul(BASE).wrapping_add(u64::from(key));
            Some(*hash)
        });
        Self { code, prefixes: std::iter::once(0).chain(hashes).collect(), keys }
    }

    fn hash(&self, tokens: &Range<usize>) -> u64 {
        let before = self.prefixes[tokens.start].wrapping_mul(BASE.wrapping_pow(tokens.len() as u32));
        self.prefixes[tokens.end].wrapping_sub(before)
    }
}

impl Fragment {
    fn of_function(code: usize, symbol: SymbolId, FunctionTokens { whole, body }: &FunctionTokens) -> Self {
        let tokens = whole.start as usize..whole.end as usize;
        Self { code, tokens, head: (body - whole.start) as usize, symbol: Some(symbol), is_function: true }
    }
}

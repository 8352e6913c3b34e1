//! The tokens of a file, for finding copies.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{FileId, SymbolId};

/// A product file without its comments, docstrings, semicolons and trailing commas.
#[derive(Debug)]
pub struct Code {
    pub file: FileId,
    /// Its folder is a package of the language, so sharing code with another folder makes it public.
    pub folder_is_package: bool,
    pub text: String,
    pub tokens: Vec<Token>,
    /// In the order of their symbols.
    pub functions: Vec<(SymbolId, FunctionTokens)>,
    pub blocks: Vec<Block<Option<SymbolId>>>,
}

impl Code {
    pub fn function(&self, symbol: SymbolId) -> Option<&FunctionTokens> {
        let first = self.functions.get(self.functions.partition_point(|it| it.0 < symbol))?;
        (first.0 == symbol).then_some(&first.1)
    }

    pub fn complexity_of(&self, tokens: &Range<u32>) -> u32 {
        complexity(&self.text, &self.tokens[tokens.start as usize..tokens.end as usize])
    }

    pub fn spelling(&self, token: &Token) -> &str {
        &self.text[token.start as usize..token.end as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionTokens {
    /// From its parameters to its end.
    pub whole: Range<u32>,
    /// Where its first statement starts.
    pub body: u32,
}

/// Statements that follow one another inside a function, as ranges of tokens.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block<O> {
    pub owner: O,
    pub statements: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TokenKind {
    /// A plain name: of a variable, a parameter or a module.
    Variable,
    /// A name in capitals.
    Constant,
    Literal,
    Callee,
    /// A name after a dot.
    Member,
    /// The name of a keyword argument, an attribute or a property in a literal.
    Label,
    Type,
    Keyword,
    /// With brackets and other punctuation. One with no text ends an indented block.
    Operator,
}

/// One, and one more for each condition, loop, case, handler and logical operator among some tokens of a text.
pub fn complexity(text: &str, tokens: &[Token]) -> u32 {
    let is_choice = |token: &&Token| {
        matches!(token.kind, TokenKind::Keyword | TokenKind::Operator)
            && matches!(
                &text[token.start as usize..token.end as usize],
                "if" | "elif"
                    | "for"
                    | "while"
                    | "case"
                    | "match"
                    | "catch"
                    | "except"
                    | "and"
                    | "or"
                    | "&&"
                    | "||"
                    | "??"
            )
    };
    1 + tokens.iter().filter(is_choice).count() as u32
}

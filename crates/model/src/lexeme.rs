//! A rough split of code in any language, for old versions of it, which are not parsed.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lexeme<'a> {
    Word(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Sign(char),
}

impl<'a> Lexeme<'a> {
    /// Leaves out comments, docstrings, commas and semicolons.
    pub fn all(code: &'a str) -> Vec<Self> {
        let (mut rest, mut all) = (code, Vec::new());
        let after = |text: &'a str, end: &str| text.split_once(end).unwrap_or((text, ""));
        while let Some(first) = rest.chars().next() {
            let line = || after(rest, "\n").0;
            let quote = ["\"\"\"", "\"", "`", "'"].into_iter().find(|it| rest.starts_with(it));
            // A lone apostrophe starts a lifetime.
            rest = match quote.filter(|&it| it != "'" || line()[1..].contains('\'')) {
                Some(quote) => {
                    let (text, next) = after(&rest[quote.len()..], quote);
                    let before = code[..code.len() - rest.len()].trim_end_matches([' ', '\t']);
                    all.extend((quote.len() == 1 || !before.ends_with('\n')).then_some(Self::Text(text)));
                    next
                }
                None if rest.starts_with("//") || rest.starts_with("# ") => after(rest, "\n").1,
                None if rest.starts_with("/*") => after(rest, "*/").1,
                None if first.is_alphanumeric() || first == '_' => {
                    let end = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
                    all.push(Self::Word(&rest[..end]));
                    &rest[end..]
                }
                None => {
                    all.extend(
                        (!first.is_whitespace() && !",;".contains(first)).then_some(Self::Sign(first)),
                    );
                    &rest[first.len_utf8()..]
                }
            };
        }
        all
    }

    /// A formatter may add or drop these.
    pub fn is_bracket(self) -> bool {
        matches!(self, Self::Sign('(' | ')' | '{' | '}' | '\\'))
    }
}

#[cfg(test)]
mod tests {
    use super::Lexeme::{self, *};

    #[test]
    fn comments_and_the_style_of_quotes_make_no_difference() {
        let expected = [Word("é"), Sign('('), Text("a # b"), Sign(')')];
        for code in
            ["é('a # b');", "\n  \"\"\"Doc.\"\"\"\n  é(\"a # b\",)  # Why.", "/* it's */ é(`a # b`) // \""]
        {
            assert_eq!(Lexeme::all(code), expected, "{code}");
        }
    }
}

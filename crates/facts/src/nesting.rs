//! Keeps code that would overflow a stack away from the parsers, which recurse as deep as it nests.
//!
//! Not only brackets nest: so do `!!!a`, `a + b + c` and `else if`. Each such level takes a token, so the tokens
//! of one expression or statement bound its depth. They are counted with no grammar, and so this is an estimate.

use arrears_model::Language;

use crate::ir::{Problem, is_word_byte};

const MOST_BRACKETS: usize = 2000;
const MOST_TOKENS: usize = 40_000;
const MOST_ELEMENTS: usize = 200;

/// After these, a line break ends no statement of JavaScript.
const AWAITS_MORE: &[&str] = &["as", "await", "delete", "do", "else", "in", "keyof", "new", "typeof", "void"];

pub fn check(language: Language, text: &str) -> Result<(), Problem> {
    let bytes = text.as_bytes();
    if bytes.len() <= MOST_TOKENS && memchr::memchr3_iter(b'(', b'[', b'{', bytes).count() <= MOST_BRACKETS {
        return Ok(());
    }
    let mut scan = Scan {
        language,
        bytes,
        at: 0,
        level: Level::default(),
        outer: Vec::new(),
        last: Last::Operator,
        pause: None,
    };
    while scan.at < bytes.len() {
        scan.step();
        if scan.outer.len() > MOST_BRACKETS {
            return Err(Problem::new(format!(
                "brackets are nested deeper than the limit of {MOST_BRACKETS}"
            )));
        }
        if scan.level.height() > MOST_TOKENS {
            return Err(Problem::new(format!(
                "an expression or a statement is nested deeper than the limit of {MOST_TOKENS} tokens"
            )));
        }
    }
    Ok(())
}

/// An XML document, unless it is broken or too deep.
pub fn xml(text: &str) -> Result<roxmltree::Document<'_>, Problem> {
    let mut depth = 0usize;
    for tag in text.split('<').skip(1) {
        let is_empty = tag.split('>').next().is_some_and(|it| it.ends_with('/'));
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!is_empty && !tag.starts_with(['!', '?']))
        };
        if depth > MOST_ELEMENTS {
            return Err(Problem::new(format!(
                "elements are nested deeper than the limit of {MOST_ELEMENTS}"
            )));
        }
    }
    roxmltree::Document::parse_with_options(
        text,
        roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() },
    )
    .map_err(|error| Problem { line: Some(error.pos().row), reason: format!("not valid XML: {error}") })
}

/// What stands between one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Since the last separator: the tokens, and the greatest height inside their brackets.
    tokens: usize,
    inside: usize,
    /// The greatest height before that.
    earlier: usize,
    /// Tokens such as `<` and `lambda`, which may open something that goes on past a comma.
    unclosed: usize,
    resumes: Resumes,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Resumes {
    #[default]
    Expression,
    /// The body of an `if`, a `for` or a `while`.
    Body,
    Template,
}

impl Level {
    fn height(&self) -> usize {
        self.earlier.max(self.tokens + self.inside)
    }

    fn separate(&mut self) {
        (self.earlier, self.tokens, self.inside) = (self.height(), self.unclosed, 0);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operand,
    Operator,
    /// `if`, `for` or `while`.
    Control,
}

/// What may have ended a statement. The next token decides.
#[derive(Clone, Copy, PartialEq)]
enum Pause {
    /// It did, unless `else` follows.
    Firm,
    /// It did if a word other than `else` follows.
    Soft,
}

struct Scan<'a> {
    language: Language,
    bytes: &'a [u8],
    at: usize,
    level: Level,
    outer: Vec<Level>,
    last: Last,
    pause: Option<Pause>,
}

impl Scan<'_> {
    fn step(&mut self) {
        use Language::*;
        let (language, rest) = (self.language, &self.bytes[self.at..]);
        self.at += 1;
        match rest {
            [b' ' | b'\t' | b'\r', ..] => {
                self.at += rest.iter().take_while(|it| matches!(it, b' ' | b'\t' | b'\r')).count() - 1
            }
            [first, ..] if is_word_byte(*first) => {
                self.word(&rest[..rest.iter().take_while(|it| is_word_byte(**it)).count()])
            }
            [b'\n', ..] => match language {
                Python if self.outer.is_empty() => self.pause = Some(Pause::Firm),
                Go if self.last == Last::Operand => self.pause = Some(Pause::Firm),
                TypeScript if self.last == Last::Operand => self.pause = self.pause.or(Some(Pause::Soft)),
                _ => {}
            },
            [b'\\', next, ..] => self.at += if *next == b'\r' { 2 } else { 1 },
            [b'#', ..] if language == Python => self.skip_before(b"\n"),
            [b'/', b'/', ..] if language != Python => self.skip_before(b"\n"),
            [b'/', b'*', ..] if language != Python => {
                self.skip_before(b"*/");
                self.at += 2;
            }
            [b',', ..] => {
                self.level.separate();
                self.last = Last::Operator;
            }
            [b';', ..] => (self.pause, self.last) = (Some(Pause::Firm), Last::Operator),
            [b'(' | b'[' | b'{', ..] => {
                self.open(if self.last == Last::Control { Resumes::Body } else { Resumes::Expression })
            }
            [closer @ (b')' | b']' | b'}'), ..] => self.close(*closer),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] if matches!(language, Python | Java) => {
                self.at += 2;
                self.literal(&rest[..3], true);
            }
            // That is a lifetime.
            [b'\'', next, after, ..] if language == Rust && *next != b'\\' && *after != b'\'' => {}
            [b'"' | b'\'', ..] => self.literal(&rest[..1], language == Rust && rest[0] == b'"'),
            [b'`', ..] => self.literal(b"`", true),
            [b'/', ..]
                if language == TypeScript
                    && self.last == Last::Operator
                    && !self.bytes[..self.at].ends_with(b"</") =>
            {
                self.literal(b"/", false);
            }
            // An attribute or an annotation starts a declaration, as a word does.
            [b'#' | b'@', ..] => {
                self.pause = self.pause.and(Some(Pause::Firm));
                self.token(Last::Operator);
            }
            _ => {
                let opens = matches!(rest, [b'<', next, ..] if is_word_byte(*next) || *next == b'>');
                self.level.unclosed += usize::from(opens || (language == Rust && rest[0] == b'|'));
                self.token(Last::Operator);
            }
        }
    }

    fn token(&mut self, kind: Last) {
        if self.pause.take() == Some(Pause::Firm) {
            // The text of a JSX element may have semicolons.
            self.level.unclosed *= usize::from(self.language == Language::TypeScript);
            self.level.separate();
        }
        self.level.tokens += 1;
        self.last = kind;
    }

    fn word(&mut self, word: &[u8]) {
        self.at += word.len() - 1;
        self.pause = self.pause.filter(|_| word != b"else").map(|_| Pause::Firm);
        self.token(match word {
            _ if self.language != Language::TypeScript => Last::Operand,
            b"if" | b"for" | b"while" => Last::Control,
            [b'a'..=b'v', ..] if word.len() <= 6 && AWAITS_MORE.iter().any(|it| it.as_bytes() == word) => {
                Last::Operator
            }
            _ => Last::Operand,
        });
        self.level.unclosed += usize::from(word == b"lambda");
    }

    fn open(&mut self, resumes: Resumes) {
        self.token(Last::Operator);
        self.outer.push(std::mem::replace(&mut self.level, Level { resumes, ..Level::default() }));
    }

    fn close(&mut self, closer: u8) {
        let Some(outer) = self.outer.pop() else { return };
        let inner = std::mem::replace(&mut self.level, outer);
        self.level.inside = outer.inside.max(inner.height());
        self.pause = (closer == b'}' && self.language != Language::Python).then_some(Pause::Soft);
        self.last = if inner.resumes == Resumes::Body { Last::Operator } else { Last::Operand };
        if inner.resumes == Resumes::Template {
            self.literal(b"`", true);
        }
    }

    /// Goes past the rest of a string or a regular expression.
    fn literal(&mut self, end: &[u8], spans_lines: bool) {
        self.token(Last::Operand);
        let start = self.at;
        let (is_raw, has_code) = (
            self.language == Language::Go && end == b"`",
            self.language == Language::TypeScript && end == b"`",
        );
        let stop = if has_code {
            b'$'
        } else if spans_lines {
            end[0]
        } else {
            b'\n'
        };
        while let Some(found) =
            self.bytes.get(self.at..).and_then(|it| memchr::memchr3(end[0], b'\\', stop, it))
        {
            let rest = &self.bytes[self.at + found..];
            self.at += found;
            match rest {
                // It was an apostrophe in JSX text, or a division.
                [b'\n', ..] => return self.at = start,
                [b'\\', ..] if !is_raw => self.at += 2,
                [b'$', b'{', ..] => {
                    self.at += 2;
                    return self.open(Resumes::Template);
                }
                _ if rest.starts_with(end) => return self.at += end.len(),
                _ => self.at += 1,
            }
        }
        self.at = self.bytes.len();
    }

    fn skip_before(&mut self, end: &[u8]) {
        let rest = &self.bytes[self.at..];
        self.at +=
            memchr::memchr_iter(end[0], rest).find(|&at| rest[at..].starts_with(end)).unwrap_or(rest.len());
    }
}

#[cfg(test)]
mod tests {
    use Language::*;

    use super::*;

    #[test]
    fn code_that_is_only_long_passes() {
        for (language, frame, part) in [
            (TypeScript, "§", "let a = b.c(/[(]\\//, '(', `(${d})(`) // (\nif (a < b) c()\n"),
            (TypeScript, "class A { § }", "f() { return <p>it's</p> }\n"),
            (TypeScript, "a = [§]", "1 << 2, "),
            (Python, "§", "def f(a):\n    '''a (\n    b'''\n    return lambda: '(' # (\n"),
            (Rust, "§", "#[inline]\nfn f<'a>(a: &'a str) -> char { \"(\n\"; '(' } /* ( */\n"),
            (Go, "§", "var a = `(\\`\nfunc f() {}\n"),
            (Java, "class A { § }", "@Override List<A> f() { return \"\"\"\n(\"\"\"; }\n"),
        ] {
            assert!(check(language, &frame.replace('§', &part.repeat(MOST_TOKENS / 2))).is_ok(), "{part}");
        }
    }

    #[test]
    fn text_may_end_anywhere() {
        let text = "a\\\r\n`${'\\''}`/*\"\"\"\\*/'";
        for (end, language) in
            (0..text.len()).flat_map(|end| [TypeScript, Python, Rust, Go, Java].map(|it| (end, it)))
        {
            assert!(check(language, &(" ".repeat(MOST_TOKENS) + &text[..end])).is_ok());
        }
    }
}

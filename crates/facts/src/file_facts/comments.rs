//! Comments in languages that have no front end.

use std::ops::Range;

use arrears_model::{FileFact, paths};

use arrears_ir::markers::{self, Region};

#[derive(Clone, Copy)]
pub struct Syntax {
    line: &'static [&'static str],
    block: &'static [(&'static str, &'static str)],
    /// Strings that can span lines come first.
    quotes: &'static [&'static str],
    has_here_documents: bool,
}

const QUOTES: &[&str] = &["\"\"\"", "\"", "'"];
const SLASHES: Syntax =
    Syntax { line: &["//"], block: &[("/*", "*/")], quotes: QUOTES, has_here_documents: false };
const HASH: Syntax = Syntax { line: &["#"], block: &[], ..SLASHES };
pub const SHELL: Syntax = Syntax { has_here_documents: true, ..HASH };
pub const MARKUP: Syntax =
    Syntax { line: &[], block: &[("<!--", "-->"), ("{#", "#}"), ("{{!", "}}")], quotes: &[], ..SLASHES };

pub fn syntax_of(path: &str, text: &str) -> Option<Syntax> {
    let name = paths::file_name(path).to_lowercase();
    Some(match paths::extension(path) {
        "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "m" | "mm" | "cs" | "kt" | "kts" | "scala" | "groovy"
        | "gradle" | "swift" | "dart" | "zig" | "proto" | "scss" | "less" | "jsonc" | "json5" | "mod"
        | "sol" => SLASHES,
        "css" => Syntax { line: &[], ..SLASHES },
        "php" | "tf" | "hcl" | "nix" => Syntax { line: &["//", "#"], has_here_documents: true, ..SLASHES },
        "sh" | "bash" | "zsh" | "rb" | "pl" => SHELL,
        "yml" | "yaml" | "toml" | "fish" | "mk" | "cmake" | "r" | "R" | "jl" | "ex" | "exs" | "ps1"
        | "graphql" | "properties" | "conf" | "bzl" | "bazel" | "pyx" => HASH,
        "ini" | "cfg" => Syntax { line: &["#", ";"], ..HASH },
        "sql" => Syntax { line: &["--"], ..SLASHES },
        "lua" => Syntax { line: &["--"], block: &[("--[[", "]]")], ..SLASHES },
        "hs" | "elm" => Syntax { line: &["--"], block: &[("{-", "-}")], quotes: &["\""], ..SLASHES },
        "clj" | "el" | "lisp" | "scm" => Syntax { line: &[";"], quotes: &["\""], ..HASH },
        "erl" | "tex" => Syntax { line: &["%"], ..HASH },
        "html" | "htm" | "xml" | "jinja" | "j2" | "hbs" | "vue" | "svelte" | "astro" => MARKUP,
        _ if ["dockerfile", "containerfile", "makefile", "justfile", "cmakelists", "requirements"]
            .iter()
            .any(|it| name.contains(it)) =>
        {
            HASH
        }
        _ if text.starts_with("#!") => SHELL,
        _ => return None,
    })
}

impl Syntax {
    pub fn markers(self, text: &str) -> Vec<FileFact> {
        let mut regions = None;
        markers::find(text, |at| {
            let regions = regions.get_or_insert_with(|| self.regions(text));
            let found = regions.get(regions.partition_point(|(span, _)| span.end <= at));
            found.filter(|(span, _)| span.contains(&at)).map_or(Region::Code, |(_, region)| *region)
        })
    }

    /// The comments and the strings, in order.
    pub fn regions(self, text: &str) -> Vec<(Range<usize>, Region)> {
        let (mut regions, mut at) = (Vec::new(), 0);
        // A here-document starts on the line after its mark.
        let mut awaited = None;
        while let Some(first) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            if first == '<' && self.has_here_documents {
                awaited = awaited.or_else(|| here_document(before, rest));
            }
            let found = match first {
                '\n' => {
                    awaited.take().and_then(|end| line_with(rest, end)).map(|length| (length, Region::String))
                }
                _ if first.is_ascii_punctuation() => self
                    .comment(before, rest)
                    .map(|it| (it, Region::Comment(at)))
                    .or_else(|| self.string(before, rest)),
                _ => None,
            };
            regions.extend(found.map(|(length, region)| (at..at + length, region)));
            at += found.map_or(first.len_utf8(), |(length, _)| length);
        }
        regions
    }

    fn comment(self, before: &str, rest: &str) -> Option<usize> {
        if let Some((open, close)) = self.block.iter().find(|(open, _)| rest.starts_with(open)) {
            return rest[open.len()..].find(close).map(|end| open.len() + end + close.len());
        }
        // Not the `//` of a URL, or the `#` of `$#`.
        let stands_apart = before.is_empty()
            || before.ends_with(char::is_whitespace)
            || before.ends_with([';', ')', '{', '}', ',']) && !rest.starts_with('#');
        (stands_apart && self.line.iter().any(|open| rest.starts_with(open)))
            .then(|| rest.find('\n').unwrap_or(rest.len()))
    }

    /// A quote in a word is an apostrophe, and so is one that its line does not close.
    fn string(self, before: &str, rest: &str) -> Option<(usize, Region)> {
        let quote = self
            .quotes
            .iter()
            .find(|it| rest.starts_with(**it))
            .filter(|_| !before.ends_with(|it: char| it.is_alphanumeric() || it == '\\'))?;
        let inside = if quote.len() > 1 { &rest[quote.len()..] } else { rest[1..].split('\n').next()? };
        let (end, _) = inside
            .match_indices(quote)
            .find(|&(at, _)| !inside[..at].ends_with('\\') || inside[..at].ends_with("\\\\"))?;
        Some((end + 2 * quote.len(), Region::String))
    }
}

/// The word that ends the here-document which `<<` opens.
fn here_document<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    let word = rest
        .strip_prefix("<<")
        .filter(|_| !before.ends_with('<'))?
        .trim_start_matches(['-', '~', ' ', '"', '\'']);
    word.split(|it: char| !it.is_alphanumeric() && it != '_')
        .next()
        .filter(|it| it.starts_with(char::is_alphabetic))
}

/// The length of the text up to the line that holds nothing but `word`.
fn line_with(text: &str, word: &str) -> Option<usize> {
    let length = text.split_inclusive('\n').take_while(|line| line.trim() != word).map(str::len).sum();
    (length < text.len()).then_some(length)
}

//! Lines of source, with their comments, strings, numbers and keywords marked.

use std::collections::HashMap;
use std::sync::LazyLock;

use arrears_model::paths;
use regex::Regex;
use serde::Serialize;

use super::escape;

/// The text of a file, by its path from the root.
pub type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What keeps a page small, whatever it is about.
const PER_PAGE: usize = 600;
const MOST_LINES: usize = 30;
const MOST_COLUMNS: usize = 200;
/// On each side of a single line.
const CONTEXT: usize = 2;

const KEYWORDS: &str = "abstract and as assert async await break case catch chan class const continue crate def default \
    defer del do dyn elif else enum except export extends false False final finally fn for from func function go if \
    impl implements import in instanceof interface is lambda let loop match mod mut new nil None not null of or \
    package pass private protected pub public raise range readonly return self Self static struct super switch this \
    throw throws trait true True try type typeof undefined unsafe use var void where while with yield";

fn lexer(comment: &str, string: &str) -> Regex {
    Regex::new(&format!(
        r#"(?m){comment}|{string}|"(?:[^"\\\n]|\\.)*"|[0-9][0-9A-Za-z_.]*|[A-Za-z_$][0-9A-Za-z_$]*"#
    ))
    .expect("the built-in patterns are valid")
}

/// An excerpt may start or end inside a comment.
const SLASHES: &str = r"//.*|/\*(?s:.*?)(?:\*/|\z)|^ +\*(?:[ /].*)?$";
const QUOTED: &str = r"'(?:[^'\\\n]|\\.)*'";

static BRACES: LazyLock<Regex> = LazyLock::new(|| lexer(SLASHES, &format!("{QUOTED}|`[^`]*`")));
/// A lone quote starts a lifetime.
static RUST: LazyLock<Regex> = LazyLock::new(|| lexer(SLASHES, r"'(?:[^'\\\n]|\\.)'"));
static HASHES: LazyLock<Regex> =
    LazyLock::new(|| lexer("#.*", &format!(r#""""(?s:.*?)(?:"""|\z)|'''(?s:.*?)(?:'''|\z)|{QUOTED}"#)));

/// The lexer for a file, and whether it has keywords.
fn syntax(path: &str) -> Option<(&'static Regex, bool)> {
    Some(match paths::extension(path) {
        "rs" => (&RUST, true),
        "py" | "pyi" | "rb" | "rake" => (&HASHES, true),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" | "astro" | "go"
        | "java" | "cs" | "kt" | "php" => (&BRACES, true),
        "json" => (&BRACES, false),
        "toml" | "yml" | "yaml" | "sh" | "bash" | "tf" | "cfg" => (&HASHES, false),
        _ => return None,
    })
}

/// Each line as HTML.
fn highlight(path: &str, text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    let mut write = |class: Option<&str>, text: &str| {
        for (at, part) in text.split('\n').enumerate() {
            lines.extend((at > 0).then(String::new));
            let (last, part) = (lines.len() - 1, escape(part));
            lines[last] +=
                &class.map_or(part.clone(), |class| format!("<span class=\"{class}\">{part}</span>"));
        }
    };
    let mut written = 0;
    if let Some((lexer, has_keywords)) = syntax(path) {
        for token in lexer.find_iter(text) {
            let class = match token.as_str().as_bytes()[0] {
                b'/' | b'#' | b' ' => "comment",
                b'"' | b'\'' | b'`' => "string",
                b'0'..=b'9' => "literal",
                _ if has_keywords
                    && !text[..token.start()].ends_with('.')
                    && KEYWORDS.split(' ').any(|it| it == token.as_str()) =>
                {
                    "keyword"
                }
                _ => continue,
            };
            write(None, &text[written..token.start()]);
            write(Some(class), token.as_str());
            written = token.end();
        }
    }
    write(None, &text[written..]);
    lines
}

#[derive(Serialize)]
pub(super) struct Excerpt {
    /// Each with its number, its HTML, and whether it is the one line in question.
    lines: Vec<(usize, String, bool)>,
    more: usize,
}

/// Hands out the excerpts of one page, to the first that ask.
pub(super) struct Excerpts<'a> {
    read: Read<'a>,
    files: HashMap<String, Vec<String>>,
    left: usize,
}

impl<'a> Excerpts<'a> {
    pub fn new(read: Read<'a>) -> Self {
        Self { read, files: HashMap::new(), left: PER_PAGE }
    }

    /// Lines count from 1 and include both ends.
    pub fn of(&mut self, path: &str, first: u32, last: u32) -> Option<Excerpt> {
        self.left = self.left.checked_sub(1)?;
        let shorten = |line: &str| match line.char_indices().nth(MOST_COLUMNS) {
            Some((at, _)) => format!("{}…", &line[..at]),
            None => line.to_owned(),
        };
        let read = || (self.read)(path).iter().flat_map(|it| it.lines()).map(shorten).collect();
        let file = self.files.entry(path.to_owned()).or_insert_with(read);
        let (first, is_single) = (first.max(1) as usize, last <= first);
        let margin = if is_single { CONTEXT } else { 0 };
        let start = (first - 1).saturating_sub(margin);
        let wanted = file
            .get(start..(first.max(last as usize) + margin).min(file.len()))
            .filter(|it| !it.is_empty())?;
        let text = wanted[..wanted.len().min(MOST_LINES)].join("\n").replace('\t', "    ");
        let numbered = highlight(path, &text).into_iter().zip(start + 1..);
        Some(Excerpt {
            lines: numbered.map(|(html, number)| (number, html, is_single && number == first)).collect(),
            more: wanted.len().saturating_sub(MOST_LINES),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(path: &str, text: &str) -> String {
        highlight(path, text)
            .join("\n")
            .replace("<span class=\"", "[")
            .replace("\">", " ")
            .replace("</span>", "]")
    }

    #[test]
    fn each_family_has_its_own_comments_and_strings() {
        assert_eq!(
            marked("a.ts", "if (a.type < 1) // 'x'"),
            "[keyword if] (a.type &lt; [literal 1]) [comment // 'x']"
        );
        assert_eq!(marked("a.rs", "&'a str, &'b 'c'"), "&amp;'a str, &amp;'b [string 'c']");
        assert_eq!(marked("a.py", "'''a\nb''' // c # d"), "[string '''a]\n[string b'''] // c [comment # d]");
        assert_eq!(marked("a.md", "if <b> # c"), "if &lt;b&gt; # c");
    }

    #[test]
    fn one_line_gets_context_and_a_long_span_is_cut() {
        let mut excerpts = Excerpts::new(&|_| Some("a\r\n".repeat(50)));
        let mut shape = |first, last| {
            let it = excerpts.of("a.txt", first, last)?;
            Some((it.lines[0].0, it.lines.len(), it.lines.iter().position(|it| it.2), it.more))
        };
        assert_eq!(shape(2, 2), Some((1, 4, Some(1), 0)));
        assert_eq!(shape(5, 44), Some((5, 30, None, 10)));
        assert_eq!(shape(60, 70), None);
    }
}

//! The words of a topic, and where a text has them.

use arrears_model::wording::words;
use rust_stemmers::{Algorithm, Stemmer};

/// Each term is a bit of a [`Found`].
const MOST_TERMS: usize = 64;
/// Words that say what to do or join other words, and nothing of where.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "a", "about", "add", "after", "all", "allow", "also", "alway", "an", "and", "ani", "are", "as", "at", "avoid", "be", "befor", "better", "bug",
    "but", "by", "can", "chang", "chore", "clean", "cleanup", "code", "correct", "could", "did", "do", "doe", "doesn", "don", "each", "ensur",
    "everi", "feat", "fix", "for", "from", "goal", "has", "have", "how", "if", "implement", "improv", "in", "instead", "into", "introduc", "is", "isn",
    "it", "let", "make", "more", "move", "must", "need", "new", "no", "not", "now", "of", "on", "onli", "or", "our", "over", "perf", "prevent", "proper",
    "refactor", "remov", "renam", "replac", "rewrit", "rework", "should", "simplifi", "so", "some", "support", "than", "that", "the", "their", "them", "then",
    "there", "these", "this", "to", "too", "up", "us", "use", "versus", "via", "vs", "want", "was", "we", "were", "what", "when", "where", "whether", "which",
    "while", "whi", "will", "with", "without", "would",
];

/// Those that name nothing even after "the".
const VAGUE: &[&str] = &["bug", "chang", "code", "correct", "fix", "implement", "need", "new", "onli", "use"];

/// Which of the terms something has, one bit each.
pub type Found = u64;

pub struct Terms {
    /// As they were written.
    words: Vec<String>,
    stems: Vec<String>,
    /// The first two letters of the stems. They spare most words the stemmer.
    starts: Vec<[u8; 2]>,
    stemmer: Stemmer,
}

fn start_of(word: &str) -> Option<[u8; 2]> {
    word.as_bytes().first_chunk().map(|it: &[u8; 2]| it.map(|byte| byte.to_ascii_lowercase()))
}

impl Terms {
    pub fn of(text: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut terms = Self { words: Vec::new(), stems: Vec::new(), starts: Vec::new(), stemmer };
        let mut before = "";
        for word in words(text).filter(|it| it.chars().count() > 1 && it.contains(char::is_alphabetic)) {
            let stem = terms.stem(word);
            // As in "the add command".
            let is_name = std::mem::replace(&mut before, word).eq_ignore_ascii_case("the")
                && !VAGUE.contains(&stem.as_str())
                || text.contains(&format!("`{word}`"));
            if (is_name || !FILLERS.contains(&stem.as_str()))
                && !terms.stems.contains(&stem)
                && terms.len() < MOST_TERMS
            {
                terms.starts.extend(start_of(word));
                terms.words.push(word.to_lowercase());
                terms.stems.push(stem);
            }
        }
        terms
    }

    fn stem(&self, word: &str) -> String {
        self.stemmer.stem(&word.to_lowercase()).into_owned()
    }

    pub fn len(&self) -> usize {
        self.stems.len()
    }

    /// That of the term behind a word, if it is one.
    pub fn position(&self, word: &str) -> Option<usize> {
        start_of(word).filter(|it| !it.is_ascii() || self.starts.contains(it))?;
        let stem = self.stem(word);
        self.stems.iter().position(|it| *it == stem)
    }

    pub fn found_in(&self, text: &str) -> Found {
        words(text).filter_map(|it| self.position(it)).fold(0, |found, at| found | 1 << at)
    }

    /// The longer terms that a path has anywhere, as `WebSocket.ts` has "websockets" and `oauth.go` has "auth".
    pub fn found_inside(&self, path: &str) -> Found {
        let letters = path.to_lowercase().replace(['_', '-', '.'], "");
        let inside = self.stems.iter().enumerate().filter(|(_, it)| it.len() > 3 && letters.contains(*it));
        inside.fold(0, |found, (at, _)| found | 1 << at)
    }

    /// Whether a text has at least that many in four of the terms.
    pub fn are_mostly_in(&self, text: &str, quarters: usize) -> bool {
        self.len() > 0 && 4 * self.found_in(text).count_ones() as usize >= quarters * self.len()
    }

    pub fn spell(&self, found: Found) -> Vec<String> {
        each(found).map(|at| self.words[at].clone()).collect()
    }
}

pub fn each(found: Found) -> impl Iterator<Item = usize> {
    (0..MOST_TERMS).filter(move |at| found >> at & 1 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_found_in_any_form_and_case() {
        let terms = Terms::of("fix(http): Add caching to the URLs of servers (#123)");
        assert_eq!(terms.words, ["http", "caching", "urls", "servers"]);
        assert_eq!(
            terms.spell(terms.found_in("class HTTPServer { CACHE_SIZE }")),
            ["http", "caching", "servers"]
        );
        assert_eq!(
            Terms::of("add ISO8601Utils to the add command").words,
            ["iso8601", "utils", "add", "command"]
        );
        assert_eq!(terms.found_in("cachet observer"), 0);
        let terms = Terms::of("Close websockets at logout");
        assert_eq!(terms.spell(terms.found_inside("net/web_socket/LogOut.ts")), ["websockets", "logout"]);
    }
}

//! Looking for a few words among all those of a text.

use arrears_ir::text::ByteClass;
use arrears_model::wording;
use rustc_hash::{FxHashMap, FxHashSet};

/// A longer run of letters is encoded data.
const LONGEST_NAME: usize = 80;
static ALPHANUMERIC: ByteClass = ByteClass::alphanumeric_and(b"");

#[derive(PartialEq)]
pub struct Words {
    ids: FxHashMap<String, u32>,
    /// Whether some word has this [`outline`]. That turns most others away before they are hashed.
    outlines: Vec<bool>,
}

/// The length of a word and its two ends, in either case.
fn outline(word: &str) -> usize {
    let [first, last] =
        [word.as_bytes().first(), word.as_bytes().last()].map(|it| usize::from(it.unwrap_or(&0) & 31));
    (word.len() & 15) << 10 | first << 5 | last
}

impl Default for Words {
    fn default() -> Self {
        Self { ids: FxHashMap::default(), outlines: vec![false; 1 << 14] }
    }
}

impl Words {
    /// Returns its number.
    pub fn add(&mut self, word: &str) -> u32 {
        let next = self.ids.len() as u32;
        self.outlines[outline(word)] = true;
        *self.ids.entry(word.to_owned()).or_insert(next)
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn id(&self, word: &str) -> Option<u32> {
        self.outlines[outline(word)].then(|| self.ids.get(word).copied())?
    }

    /// Those that a text has in any case, alone or as a part of a name. They are sorted.
    pub fn found_in(&self, text: &str) -> Vec<u32> {
        let (mut lower, mut found, mut seen) = (String::new(), FxHashSet::default(), FxHashSet::default());
        for span in ALPHANUMERIC.runs(text).filter(|it| (2..=LONGEST_NAME).contains(&it.len())) {
            let run = &text[span.clone()];
            // After a backslash, the first letter may be an escape.
            let unescaped = text.as_bytes()[..span.start].ends_with(b"\\").then(|| &run[1..]);
            if unescaped.is_none() && run.bytes().fold(true, |all, it| all & !it.is_ascii_uppercase()) {
                found.extend(self.id(run));
            } else if seen.insert(run) || unescaped.is_some() {
                for word in
                    wording::words(run).chain([run]).chain(unescaped).filter(|it| self.outlines[outline(it)])
                {
                    word.clone_into(&mut lower);
                    lower.make_ascii_lowercase();
                    found.extend(self.id(&lower));
                }
            }
        }
        // Strings that stand side by side are joined, even in the middle of a word.
        for (at, _) in ["\"\n", "\"\r"]
            .iter()
            .flat_map(|it| text.match_indices(it))
            .filter(|it| text[..it.0].ends_with(char::is_alphabetic))
        {
            let Some(next) = text[at + 1..].trim_start().strip_prefix('"') else { continue };
            let is_apart = |it: char| !it.is_ascii_alphabetic();
            let halves = [text[..at].rsplit(is_apart).next(), next.split(is_apart).next()];
            found.extend(self.id(&String::from_iter(halves.into_iter().flatten()).to_lowercase()));
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        found
    }
}

/// Those of a phrase, in lower case, without what is filled in.
pub fn words_of(phrase: &str) -> impl Iterator<Item = String> {
    let plain = phrase.split(['{', '<', '%']).enumerate().map(|(at, it)| match at {
        0 => it,
        _ => it.split_once(['}', '>', ' ']).map_or("", |it| it.1),
    });
    plain.flat_map(wording::words).filter(|it| it.len() > 1 && it.is_ascii()).map(str::to_lowercase)
}

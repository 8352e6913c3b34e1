//! The names that code may pick at run time. Such a name is in use only if the product spells it somewhere.

use aho_corasick::{AhoCorasick, Match};
use arrears_ir::spelling;
use arrears_model::EdgeKind;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::corpus::{Corpus, Draft, Text};
use super::scan::QUOTES;

/// What joins the words of a name, in each style.
const JOINERS: [&str; 4] = ["", "-", "_", " "];

/// How much of a name some text is. A number says after which word the name is cut.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Whole,
    Head(usize),
    Tail(usize),
}

fn spellings(name: &str) -> Vec<(Part, String)> {
    let words = spelling::words(name);
    let cuts =
        (1..words.len()).flat_map(|at| [(Part::Head(at), &words[..at]), (Part::Tail(at), &words[at..])]);
    let parts = cuts.chain([(Part::Whole, &words[..])]);
    let mut all = Vec::from_iter(parts.flat_map(|(part, words)| JOINERS.map(|it| (part, words.join(it)))));
    all.push((Part::Whole, name.to_owned()));
    all.retain(|it| !it.1.is_empty());
    all.dedup();
    all
}

/// Gives each draft that nothing is known to use the places that spell one of its names, in any style. A file that has
/// both halves as strings may join them, as a query does with `concat(kind, 'Search')`.
pub fn link(corpus: &Corpus, drafts: &mut [Draft]) {
    let open = drafts.iter().enumerate().filter(|it| !it.1.is_asked_for());
    let names = open.flat_map(|(index, draft)| draft.picked_as.iter().map(move |it| (index, it)));
    let (meanings, wanted): (Vec<_>, Vec<_>) = names
        .flat_map(|(index, name)| spellings(name).into_iter().map(move |it| ((index, it.0), it.1)))
        .unzip();
    if wanted.is_empty() {
        return;
    }
    let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(wanted);
    let finder = finder.expect("the names come from files of limited size");
    let search = |&text: &&Text| {
        let counts = |it: Match| {
            let (before, after) = (&text.content[..it.start()], &text.content[it.end()..]);
            let (index, part) = meanings[it.pattern().as_usize()];
            let is_a_word =
                !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
            let is_a_string = || {
                before.trim_end_matches(['-', '_']).ends_with(QUOTES)
                    && after.trim_start_matches(['-', '_']).starts_with(QUOTES)
            };
            (is_a_word
                && (part == Part::Whole || is_a_string())
                && !drafts[index].stands_at(text.file, it.start()))
            .then_some((index, part, it.start()))
        };
        let mut found = Vec::from_iter(finder.find_overlapping_iter(&text.content).filter_map(counts));
        let parts = FxHashSet::from_iter(found.iter().map(|it| (it.0, it.1)));
        found.retain(|&(index, part, _)| match part {
            Part::Whole => true,
            Part::Head(_) => false,
            Part::Tail(at) => parts.contains(&(index, Part::Head(at))),
        });
        found
    };
    let texts = Vec::from_iter(corpus.texts().filter(|it| corpus.is_of_the_product(it)));
    let found: Vec<_> = texts.par_iter().map(search).collect();
    for (text, found) in texts.into_iter().zip(found) {
        for (index, _, at) in found {
            drafts[index].add(std::iter::once_with(|| corpus.use_at(text, at, EdgeKind::Maybe)));
        }
    }
}

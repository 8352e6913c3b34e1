//! Constants that give each key a short name, as in `labels = { save: "label.save" }`. There, a key is in use only
//! if its name is.

use arrears_ir::spelling;
use arrears_model::{EdgeKind, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::{Corpus, Draft, Source, Text, Use, extent};
use super::scan::Sighting;
use crate::patterns::fits;

const FEWEST_ROWS: usize = 10;

#[derive(Default)]
pub struct Tables {
    /// By the file and the offset of a key.
    rows: FxHashMap<(usize, usize), SymbolId>,
    readers: FxHashMap<SymbolId, Readers>,
}

#[derive(Default)]
struct Readers {
    by_name: FxHashMap<String, Vec<Use>>,
    /// The code that takes a row by a name that it computes.
    indexers: Vec<Use>,
    /// The code that takes the table apart, hands it to a function, or joins variables into the name of a row.
    whole: Vec<Use>,
}

/// The name on a line that holds nothing but one row.
fn row_name<'t>(text: &'t Text, key: &Sighting) -> Option<&'t str> {
    let (name, value) = key.line(&text.content).trim().split_once(": ")?;
    let value = value.trim_end_matches(',');
    let is_row = value.len() == key.run.len() + 2 || value.starts_with("{ id: ") && value.ends_with('}');
    (is_row && arrears_ir::text::is_identifier(name) && key.is_literal(&text.content)).then_some(name)
}

/// Whether the index that starts some code is joined from parts, there or where its variable is set.
fn is_joined(text: &Text, code: &str) -> bool {
    let index = code.split([']', '\n']).next().unwrap_or_default();
    let assignment = format!(" {index} = ");
    let values = text.content.split(&assignment).skip(1).filter_map(|it| it.split(';').next());
    values.chain([index]).any(|it| it.contains("}${") || it.contains('+') || it.contains(".join("))
}

impl Tables {
    pub fn find(corpus: &Corpus, keys: &FxHashSet<&str>) -> Self {
        let (facts, mut by_table) = (&corpus.linker.facts, FxHashMap::<_, Vec<_>>::default());
        for (text, key) in keys.iter().flat_map(|it| corpus.literals(it)) {
            let Some(name) = row_name(text, key) else { continue };
            let Source::Node(holder) = corpus.use_at(text, key.term.start, EdgeKind::Use).source else {
                continue;
            };
            let is_constant =
                |it: &SymbolId| matches!(facts.symbol(*it).kind, SymbolKind::Constant | SymbolKind::Variable);
            let table = facts.graph.symbol_at(holder).filter(is_constant);
            table.into_iter().for_each(|it| {
                by_table.entry(it).or_default().push((name, text.file.index(), key.term.start))
            });
        }
        let mut tables = Self::default();
        for (table, rows) in by_table {
            // In a list of records, the same few names stand again and again.
            let is_flat = FxHashSet::from_iter(rows.iter().map(|it| it.0)).len() == rows.len();
            let readers = (is_flat && rows.len() >= FEWEST_ROWS)
                .then(|| Readers::of(corpus, &facts.symbol(table).name));
            if let Some(readers) = readers.filter(|it| {
                rows.iter().filter(|row| it.by_name.contains_key(row.0)).count() * 2 > rows.len()
            }) {
                tables.rows.extend(rows.into_iter().map(|it| ((it.1, it.2), table)));
                tables.readers.insert(table, readers);
            }
        }
        tables
    }

    pub fn holds(&self, text: &Text, key: &Sighting) -> bool {
        self.rows.contains_key(&(text.file.index(), key.term.start))
    }

    /// For a key that the tables hold. Its row goes with it.
    pub fn link(&self, corpus: &Corpus, text: &Text, key: &Sighting, draft: &mut Draft) {
        let readers = &self.readers[&self.rows[&(text.file.index(), key.term.start)]];
        let (name, row) = (row_name(text, key).unwrap_or_default(), key.line(&text.content).trim());
        let start = row.as_ptr() as usize - text.content.as_ptr() as usize;
        draft.places.push((text.file, extent(text.lines(), &(start..start + row.len()))));
        draft.add(readers.by_name.get(name).into_iter().flatten().chain(&readers.whole).cloned());
        if draft.is_asked_for() {
            return;
        }
        if !readers.indexers.is_empty() {
            let fitting = corpus.patterns().filter(|(text, it)| {
                text.is_code && !it.is_glob && it.ends_a_string && fits(&it.text, name) && it.letters() >= 3
            });
            draft.add(fitting.map(|(text, it)| corpus.use_at(text, it.at, EdgeKind::Maybe)));
            draft.picked_as.push(name.to_owned());
            // A single word may be data from outside, such as the kind of a device.
            let is_one_word = spelling::words(name).len() == 1;
            draft.add(readers.indexers.iter().filter(|_| is_one_word).cloned());
        } else {
            // Under another name, the table is still read by the names of its rows.
            let member = format!(".{name}");
            let member = memchr::memmem::Finder::new(&member);
            let is_read = |it: &&Text| {
                it.is_code && it.file != text.file && member.find(it.content.as_bytes()).is_some()
            };
            let reader = corpus.texts().find(is_read);
            draft.add(reader.map(|it| Use::from_outside(EdgeKind::Maybe, corpus.path(it))));
        }
    }
}

impl Readers {
    fn of(corpus: &Corpus, table: &str) -> Self {
        let mut readers = Self::default();
        for text in corpus.texts().filter(|it| it.is_code) {
            for (at, _) in text.content.match_indices(table) {
                let (before, after) =
                    (&text.content[..at], text.content[at + table.len()..].trim_start_matches('?'));
                if before.ends_with(arrears_ir::text::is_identifier_char) {
                    continue;
                }
                if let Some(index) = after.trim_start_matches('.').strip_prefix('[') {
                    readers.indexers.push(corpus.use_at(text, at, EdgeKind::ComputedMember).noting("*"));
                    readers
                        .whole
                        .extend(is_joined(text, index).then(|| corpus.use_at(text, at, EdgeKind::Maybe)));
                }
                if let Some(name) =
                    after.strip_prefix('.').and_then(|it| arrears_ir::text::identifiers(it).next())
                {
                    readers.by_name.entry(name.to_owned()).or_default().push(corpus.use_at(
                        text,
                        at,
                        EdgeKind::Use,
                    ));
                } else if ["} = ", "keys(", "values(", "entries(", " of ", " in "]
                    .iter()
                    .any(|it| before.ends_with(it))
                    && after.starts_with([')', ';', '\n'])
                {
                    readers.whole.push(corpus.use_at(text, at, EdgeKind::Maybe));
                }
            }
        }
        readers
    }
}

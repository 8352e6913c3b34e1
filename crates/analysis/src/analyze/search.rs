//! Ranks the product's files for a topic, by their text, names, paths, documents and commits.

use std::collections::BTreeSet;

use arrears_model::wording::{list, words, words_of};
use arrears_model::{FileId, FileTraits, SymbolId, SymbolKind, paths};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::relevance::{self, Record, Signals};
use super::terms::{Found, Terms, each};
use super::{Terrain, is_product};

/// The constants of BM25: how soon repeats stop counting, and how much length counts against a text.
const SATURATION: f64 = 4.0;
const LENGTH: f64 = 0.5;
/// Terms of the details count for less than those of the title.
const IN_DETAILS: f64 = 0.4;
const MOST_DOCUMENTS: usize = 3;

pub struct Hit {
    pub file: FileId,
    /// A logarithm of the odds that the change touches it.
    pub score: f64,
    /// In the file or its path.
    pub found: Found,
    /// In its path or the name of a declaration.
    pub named: Found,
    /// The most that stand in one line.
    pub together: u32,
    /// The topic spells out its path, or a name that it declares.
    pub is_cited: bool,
    pub reason: String,
    cited: Vec<SymbolId>,
    lines: Vec<(u32, Found)>,
}

pub struct Ranking {
    pub terms: Terms,
    /// Those of the title.
    pub leading: Found,
    /// The best first.
    pub hits: Vec<Hit>,
    pub documents: Vec<String>,
    /// By commit: how alike its subject is, from 0 to 1.
    pub likeness: Vec<f64>,
    rarities: Vec<f64>,
}

/// What one file has of the terms.
#[derive(Default)]
struct Scan {
    counts: Vec<u32>,
    length: usize,
    lines: Vec<(u32, Found)>,
    /// The terms that come right after the term before.
    phrases: Found,
    quotes: bool,
}

fn scan(terms: &Terms, citations: &BTreeSet<&str>, text: &str) -> Scan {
    let quotes = citations.iter().any(|it| text.contains(it));
    let mut scan = Scan { counts: vec![0; terms.len()], length: text.len(), quotes, ..Scan::default() };
    for (line, number) in text.lines().zip(1..) {
        let (mut found, mut before) = (0, 0);
        for term in words(line).map(|it| terms.position(it)) {
            let own: Found = term.map_or(0, |at| 1 << at);
            term.into_iter().for_each(|at| scan.counts[at] += 1);
            scan.phrases |= own & before << 1;
            (found, before) = (found | own, own);
        }
        scan.lines.extend((found != 0).then_some((number, found)));
    }
    scan
}

fn union(all: impl IntoIterator<Item = Found>) -> Found {
    all.into_iter().fold(0, |union, it| union | it)
}

/// What a text spells as code: in backticks, or with the marks of a name or a path.
pub fn citations(text: &str) -> BTreeSet<&str> {
    let is_part = |it: char| it.is_alphanumeric() || "_./-".contains(it);
    let pieces = text.split('`').enumerate().flat_map(|(at, piece)| {
        let tokens = piece.split(move |it| !is_part(it)).map(|it| it.trim_end_matches(['.', '-']));
        tokens.filter(move |it| {
            it.len() > 2 && (at % 2 == 1 || it.contains(['.', '/']) || words_of(it).len() > 1)
        })
    });
    pieces.collect()
}

/// A capital inside a sentence can mark the name of a type.
pub fn capitals(title: &str) -> impl Iterator<Item = &str> {
    title
        .split(|it: char| !it.is_alphanumeric() && it != '.')
        .skip(1)
        .filter(|it| it.starts_with(char::is_uppercase))
}

/// The label that opens a title, as `editor` does in "fix(editor): …", "[editor] …" and "editor: …".
fn scope(title: &str) -> &str {
    const LONGEST: usize = 40;
    let label = match title.strip_prefix('[') {
        Some(rest) => rest.split_once(']'),
        None => title.split_once(": "),
    };
    label.map(|it| it.0).filter(|it| it.len() <= LONGEST).unwrap_or_default()
}

impl Terrain<'_> {
    pub(super) fn product_files(&self) -> impl Iterator<Item = FileId> {
        (0..self.facts.files.len()).map(FileId::new).filter(|&it| is_product(self.facts.file(it)))
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = FileId> {
        (0..self.facts.files.len()).map(FileId::new).filter(|&it| {
            let file = self.facts.file(it);
            matches!(paths::extension(&file.path), "md" | "mdx" | "markdown" | "rst" | "adoc")
                && file.traits.contains(FileTraits::MAINTAINED)
                && !file.is_test()
                && !file.path.starts_with(".workflow/")
        })
    }

    /// The declarations of a file that a change could be about.
    pub(super) fn declarations(&self, file: FileId) -> impl Iterator<Item = SymbolId> {
        self.facts.file(file).symbol_ids().filter(|&it| {
            let symbol = self.facts.symbol(it);
            symbol.extent.start_line > 0 && !self.facts.is_test_code(self.facts.graph.symbol(it))
        })
    }

    pub(super) fn search(&self, title: &str, details: &str) -> Ranking {
        let terms = Terms::of(&format!("{title}\n{details}"));
        let (leading, files) = (terms.found_in(title), Vec::from_iter(self.product_files()));
        let quoted = &citations(title) | &citations(details);
        let scan_of =
            |&file: &FileId| scan(&terms, &quoted, &(self.read)(self.path(file)).unwrap_or_default());
        let scans: Vec<_> = files.par_iter().map(scan_of).collect();
        let rarities = |texts: Vec<Found>| {
            let all = relevance::rarities(&terms, &texts).into_iter().enumerate();
            all.map(|(at, rarity)| rarity * if leading >> at & 1 == 1 { 1.0 } else { IN_DETAILS }).collect()
        };
        let paths = Vec::from_iter(files.iter().map(|&it| self.path(it)));
        let in_paths =
            rarities(paths.iter().map(|it| terms.found_in(paths::without_extension(it))).collect());
        let rarities = rarities(scans.iter().map(|scan| union(scan.lines.iter().map(|it| it.1))).collect());
        let (mut records, likeness) =
            self.history().map(|it| relevance::records(it, title, &terms, &paths)).unwrap_or_default();
        records.resize_with(files.len(), Record::default);
        let mut ranking =
            Ranking { terms, leading, hits: Vec::new(), documents: Vec::new(), likeness, rarities };
        let clues = Clues {
            mean_length: scans.iter().map(|it| it.length).sum::<usize>() as f64 / files.len().max(1) as f64,
            citations: quoted.into_iter().chain(capitals(title)).collect(),
            documented: self.read_documents(&mut ranking, &files),
            in_paths,
            scope: ranking.terms.found_in(scope(title)),
        };
        let each_file = files.into_par_iter().zip(scans).zip(records);
        let signals: Vec<_>;
        (ranking.hits, signals) = each_file
            .filter_map(|((file, scan), past)| self.weigh(&ranking, &clues, file, scan, past))
            .unzip();
        let scores = Vec::from_iter(ranking.hits.iter().map(|it| it.file).zip(Signals::scores(&signals)));
        for ((hit, own), pull) in ranking.hits.iter_mut().zip(&scores).zip(self.pulls(&scores)) {
            hit.score = own.1 + pull;
        }
        ranking.hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        ranking
    }

    fn weigh(
        &self,
        ranking: &Ranking,
        clues: &Clues,
        file: FileId,
        scan: Scan,
        past: Record,
    ) -> Option<(Hit, Signals)> {
        let (terms, path) = (&ranking.terms, self.path(file));
        let file_name = paths::without_extension(paths::file_name(path));
        let in_file_name = terms.found_in(file_name);
        let in_folder = terms.found_in(paths::parent(path)) & !in_file_name;
        let in_names = union(self.declarations(file).map(|it| terms.found_in(&self.facts.symbol(it).name)));
        let (in_path, in_text) = (in_file_name | in_folder, union(scan.lines.iter().map(|it| it.1)));
        let found = Some(in_path | in_text).filter(|it| it | past.found != 0)?;
        let in_documents = clues.documented.get(&file).copied().unwrap_or(0);

        let cites = |&id: &SymbolId| {
            let name = self.facts.symbol(id).name;
            clues.citations.iter().any(|it| it.rsplit('.').next() == Some(name.as_str()))
                && clues.citations.iter().any(|it| {
                    format!(".{}", self.facts.qualified_name(id)).ends_with(&format!(".{it}"))
                        || it.ends_with(&self.facts.qualified_name(id))
                })
        };
        let cited = Vec::from_iter(self.declarations(file).filter(cites));
        let is_path_cited = clues.citations.iter().any(|it| path == *it || path.ends_with(&format!("/{it}")));
        let is_cited = is_path_cited || !cited.is_empty();
        let places = [
            (in_path, "its path"),
            (in_names & !in_path, "its names"),
            (in_text & !in_names & !in_path, "its text"),
            (in_documents & !found, "its docs"),
            (past.found & !found, "the subjects of its commits"),
        ];
        let places = places.into_iter().filter(|it| it.0 != 0);
        let reason = places.map(|(found, place)| format!("{} in {place}", list(&terms.spell(found))));

        let damping = SATURATION * (1.0 - LENGTH + LENGTH * scan.length as f64 / clues.mean_length.max(1.0));
        // Those who import a file spell its name, and it need not do so itself.
        let text = each(in_text | in_file_name).map(|at| {
            let count = f64::from(scan.counts[at].max(1));
            ranking.rarities[at] * count / (count + damping)
        });
        let purity = f64::from(in_file_name.count_ones()) / words(file_name).count().max(1) as f64;
        let signals = Signals {
            text: text.sum(),
            anywhere: ranking.weight(in_text),
            line: scan.lines.iter().map(|it| ranking.weight(it.1)).fold(0.0, f64::max),
            phrases: scan.phrases.count_ones().into(),
            file_name: purity * relevance::weight(&clues.in_paths, in_file_name),
            folder: relevance::weight(&clues.in_paths, in_folder),
            inside_path: ranking.weight(terms.found_inside(path) & !in_path),
            scope: f64::from((clues.scope & in_path).count_ones())
                / f64::from(clues.scope.count_ones().max(1)),
            names: f64::from(((in_path | in_names) & ranking.leading).count_ones())
                / f64::from(ranking.leading.count_ones().max(1)),
            documents: ranking.weight(in_documents),
            quotes: scan.quotes,
            is_cited,
            past,
        };
        let hit = Hit {
            file,
            score: 0.0,
            found,
            named: in_path | in_names,
            together: scan.lines.iter().map(|it| (it.1 & ranking.leading).count_ones()).max().unwrap_or(0),
            is_cited,
            reason: Vec::from_iter(reason).join("; "),
            cited,
            lines: scan.lines,
        };
        Some((hit, signals))
    }

    /// Lists the best documents, and gives each file the terms of the paragraphs that cite it or its names.
    fn read_documents(&self, ranking: &mut Ranking, files: &[FileId]) -> FxHashMap<FileId, Found> {
        let mut homes = FxHashMap::default();
        for &file in files {
            let names = self.declarations(file).map(|it| self.facts.symbol(it).name.as_str());
            for name in names.chain([self.path(file)]) {
                let home = homes.entry(name).or_insert(Some(file));
                *home = home.filter(|&it| it == file);
            }
        }
        let read = |document: FileId| {
            let text = (self.read)(self.path(document)).unwrap_or_default().replace("\r\n", "\n");
            let (mut best, mut total, mut cited) = (0, 0.0, Vec::new());
            for paragraph in text.split("\n\n") {
                let found = ranking.terms.found_in(paragraph);
                if found != 0 {
                    best = best.max((found & ranking.leading).count_ones());
                    total += ranking.weight(found).powi(3);
                    cited.extend(
                        citations(paragraph).iter().filter_map(|it| Some((homes.get(it).copied()??, found))),
                    );
                }
            }
            (document, best, total, cited)
        };
        let mut all: Vec<_> = Vec::from_iter(self.documents()).into_par_iter().map(read).collect();
        all.sort_by(|a, b| b.1.cmp(&a.1).then(b.2.total_cmp(&a.2)));
        let best = all.iter().filter(|it| 2 * it.1 > ranking.leading.count_ones()).take(MOST_DOCUMENTS);
        ranking.documents = best.map(|it| self.path(it.0).to_owned()).collect();
        let mut documented = FxHashMap::<FileId, Found>::default();
        for (file, found) in all.into_iter().flat_map(|it| it.3) {
            let best = documented.entry(file).or_default();
            *best = if ranking.weight(found) > ranking.weight(*best) { found } else { *best };
        }
        documented
    }

    /// The declarations of a file that have the most of the terms, the best first. None holds another.
    pub(super) fn best_symbols(&self, ranking: &Ranking, hit: &Hit) -> Vec<SymbolId> {
        const MOST: usize = 3;
        const NEAR_THE_BEST: f64 = 0.75;
        let facts = self.facts;
        // Data stands or falls with its type.
        let is_whole = |&id: &SymbolId| {
            !matches!(
                facts.symbol(id).kind,
                SymbolKind::Field | SymbolKind::EnumMember | SymbolKind::Extension
            )
        };
        let all = Vec::from_iter(self.declarations(hit.file).filter(is_whole));
        let mut texts = FxHashMap::<SymbolId, (Found, f64)>::default();
        for &(line, found) in &hit.lines {
            let holds = |&&id: &&SymbolId| {
                (facts.symbol(id).extent.start_line..=facts.symbol(id).extent.end_line).contains(&line)
            };
            if let Some(&innermost) =
                all.iter().filter(holds).min_by_key(|&&it| facts.symbol(it).extent.lines())
            {
                let (all, heaviest) = texts.entry(innermost).or_default();
                (*all, *heaviest) = (*all | found, heaviest.max(ranking.weight(found)));
            }
        }
        let in_path = ranking.terms.found_in(self.path(hit.file));
        let score = |id: SymbolId| {
            let (in_text, in_a_line) = texts.get(&id).copied().unwrap_or_default();
            let is_cited =
                facts.outwards(id).take(2).any(|it| hit.cited.contains(&it) && (it == id || !is_whole(&it)));
            let in_name = ranking.weight(ranking.terms.found_in(&facts.symbol(id).name));
            // What the whole file is named for tells its parts apart less than the other terms do.
            let telling = ranking.weight(in_text & !in_path);
            (ranking.weight(in_text) + telling + in_a_line + in_name) * if is_cited { 2.0 } else { 1.0 }
        };
        let mut scored = Vec::from_iter(all.iter().map(|&it| (it, score(it))).filter(|it| it.1 > 0.0));
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = scored.first().map_or(0.0, |it| it.1 * NEAR_THE_BEST);
        let mut best = Vec::new();
        for (id, _) in scored.into_iter().filter(|it| it.1 >= least) {
            let is_kin = |&other: &SymbolId| {
                facts.outwards(id).any(|it| it == other)
                    || facts.outwards(other).any(|it| it == id)
                    || facts.qualified_name(other) == facts.qualified_name(id)
            };
            if best.len() < MOST && !best.iter().any(is_kin) {
                best.push(id);
            }
        }
        best
    }
}

/// What is known of a topic beyond the text of each file.
struct Clues<'t> {
    mean_length: f64,
    citations: BTreeSet<&'t str>,
    documented: FxHashMap<FileId, Found>,
    /// How rare each term is in paths.
    in_paths: Vec<f64>,
    scope: Found,
}

impl Ranking {
    pub fn weight(&self, found: Found) -> f64 {
        relevance::weight(&self.rarities, found)
    }

    /// The words of the title that no file has.
    pub fn missing(&self) -> Vec<String> {
        self.terms.spell(self.leading & !union(self.hits.iter().map(|it| it.found)))
    }
}

//! The text of every file that could ask for a resource, with what a scan found in it.

use std::sync::{Arc, OnceLock};

use arrears_ir::classify::{self, Kind};
use arrears_ir::edit::Span;
use arrears_ir::search::Style;
use arrears_ir::{Lines, resources};
use arrears_model::{
    EdgeKind, Extent, FileId, FileTraits, Graph, Name, NodeId, ResourceKind, SymbolId, paths,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fillers::Fillers;
use super::scan::{Lexicon, Pattern, Scan, Sighting, readings};
use super::words::{Words, words_of};
use crate::Linker;

/// A resource, with the uses that have been found so far.
pub struct Draft {
    pub name: String,
    pub kind: ResourceKind,
    pub places: Vec<(FileId, Extent)>,
    pub uses: Vec<Use>,
    plain_uses: usize,
    /// It may be in use wherever one file has all the words of this.
    pub phrase: Option<String>,
    /// It may be in use wherever the product spells one of these, which code can pick it by.
    pub picked_as: Vec<String>,
}

#[derive(Clone)]
pub struct Use {
    pub source: Source,
    pub kind: EdgeKind,
    pub line: u32,
    pub note: Option<Name>,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    Node(NodeId),
    /// One that is no source code, and may be a resource itself.
    File(FileId),
    /// The resource with this name, in a file.
    Item(FileId, String),
}

pub struct Text {
    pub file: FileId,
    pub content: String,
    lines: OnceLock<Lines>,
    pub scan: Scan,
    /// It is a program or a template, as against prose, styles or settings.
    pub is_code: bool,
    pub is_prose: bool,
}

impl Text {
    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.content))
    }
}

/// What an earlier search found in each file, with what it looked for.
#[derive(Default)]
pub struct Texts {
    scans: PerFile<Lexicon, Text>,
    words: PerFile<Words, Vec<u32>>,
}

struct PerFile<Wanted, Found> {
    wanted: Option<Arc<Wanted>>,
    found: Vec<Option<Arc<Found>>>,
}

impl<Wanted, Found> Default for PerFile<Wanted, Found> {
    fn default() -> Self {
        Self { wanted: None, found: Vec::new() }
    }
}

impl<Wanted: PartialEq + Send + Sync, Found: Send + Sync> PerFile<Wanted, Found> {
    fn of_unchanged(&self, are_unchanged: &[bool]) -> Self {
        let found = self.found.iter().zip(are_unchanged).map(|(it, &holds)| it.clone().filter(|_| holds));
        Self { wanted: self.wanted.clone(), found: found.collect() }
    }

    /// Searches the files that have not been searched for the same.
    fn update(
        &mut self,
        wanted: Wanted,
        files: usize,
        search: impl Fn(&Wanted, FileId) -> Option<Found> + Sync,
    ) {
        let known = if self.wanted.as_deref() == Some(&wanted) { &self.found[..] } else { &[] };
        let of_file = |index| {
            known.get(index).cloned().flatten().or_else(|| search(&wanted, FileId::new(index)).map(Arc::new))
        };
        self.found = (0..files).into_par_iter().map(of_file).collect();
        self.wanted = Some(Arc::new(wanted));
    }
}

impl Texts {
    pub fn of_unchanged(&self, are_unchanged: &[bool]) -> Self {
        Self { scans: self.scans.of_unchanged(are_unchanged), words: self.words.of_unchanged(are_unchanged) }
    }
}

pub struct Corpus<'l, 'a> {
    pub linker: &'l Linker<'a>,
    /// In the order of their files.
    texts: Vec<Arc<Text>>,
    /// By term, the position of each text and of the sighting in it.
    sightings: FxHashMap<String, Vec<(u32, u32)>>,
    dependency_words: OnceLock<FxHashSet<String>>,
}

impl Draft {
    pub fn new(name: &str, kind: ResourceKind, places: Vec<(FileId, Extent)>) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            places,
            uses: Vec::new(),
            plain_uses: 0,
            phrase: None,
            picked_as: Vec::new(),
        }
    }

    /// Another resource that uses it may be unused itself.
    pub fn is_asked_for(&self) -> bool {
        self.uses.iter().any(|it| it.kind == EdgeKind::Use && !matches!(it.source, Source::Item(..)))
    }

    pub fn stands_at(&self, file: FileId, at: usize) -> bool {
        self.places.iter().any(|it| it.0 == file && (it.1.start..it.1.end).contains(&(at as u32)))
    }

    /// For a pattern that fits its name. A type can be out of date, so a name that it lacks is still looked for.
    pub fn add_fitting(&mut self, corpus: &Corpus, text: &Text, pattern: &Pattern, kind: EdgeKind) {
        let fillers = Fillers::of(corpus.linker, text.file, pattern);
        match fillers.and_then(|it| it.lacking(&self.name).map(str::to_owned)) {
            Some(part) => self.picked_as.push(part),
            None => self.add([corpus.use_at(text, pattern.at, kind)]),
        }
    }

    /// It asks for no more once there are so many that the resource is taken as used.
    pub fn add(&mut self, uses: impl IntoIterator<Item = Use>) {
        let mut uses = uses.into_iter();
        while self.plain_uses < MOST_USES
            && let Some(next) = uses.next()
        {
            if self.uses.last().is_none_or(|it| (&it.source, it.kind) != (&next.source, next.kind)) {
                self.plain_uses += usize::from(next.kind.is_use());
                self.uses.push(next);
                self.uses.extend(
                    (self.plain_uses == MOST_USES)
                        .then(|| Use::from_outside(EdgeKind::Maybe, "many other places")),
                );
            }
        }
    }
}

impl Use {
    pub fn from_outside(kind: EdgeKind, note: &str) -> Self {
        Self { source: Source::Node(Graph::OUTSIDE), kind, line: 0, note: Some(note.into()) }
    }

    pub fn by_item(file: FileId, name: &str, line: u32) -> Self {
        Self { source: Source::Item(file, name.to_owned()), kind: EdgeKind::Use, line, note: None }
    }

    pub fn noting(self, note: &str) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

pub fn extent(lines: &Lines, span: &Span) -> Extent {
    lines.extent(span.start as u32..span.end as u32)
}

impl Linker<'_> {
    /// The files in which a resource may be reported, with their paths.
    pub(super) fn own_files(&self) -> impl Iterator<Item = (FileId, &str)> {
        self.project.tree.files().filter(|&(file, path)| {
            let traits = self.facts.file(file).traits;
            traits.contains(FileTraits::OWN) && !traits.contains(FileTraits::TEST) && !path.starts_with('.')
                || traits.contains(FileTraits::OWN) && !path.contains('/')
        })
    }
}

impl<'l, 'a> Corpus<'l, 'a> {
    pub fn read(linker: &'l Linker<'a>, lexicon: Lexicon, kept: &mut Texts) -> Self {
        let read = |lexicon: &Lexicon, file: FileId| {
            let source = &linker.sources[file.index()];
            let (path, kind) = (linker.path(file), classify::kind_of(linker.registry, linker.path(file)));
            let is_passed_over = match kind {
                Kind::Inert => !classify::may_name_resources(path),
                Kind::Lockfile(_) => true,
                _ => resources::is_settings_sample(path) || resources::locale_of(path).is_some(),
            };
            let content = match () {
                _ if is_passed_over => return None,
                _ if !source.text.is_empty() => source.text.clone(),
                // Of a file that git ignores, only its strings are known.
                _ if source.is_ignored => {
                    String::from_iter(source.ir.mentions.iter().map(|it| format!("'{}'\n", it.text)))
                }
                _ => (linker.repository.read)(path)?,
            };
            let is_code = matches!(
                kind,
                Kind::Source(_)
                    | Kind::Text(Style::Template | Style::Blade | Style::Mdx | Style::Code | Style::JvmCode)
            );
            let is_prose = matches!(kind, Kind::Inert | Kind::Text(Style::Markdown | Style::Prose));
            Some(Text {
                file,
                lines: OnceLock::new(),
                scan: lexicon.scan(&content),
                content,
                is_code,
                is_prose,
            })
        };
        kept.scans.update(lexicon, linker.sources.len(), read);
        let texts = Vec::from_iter(kept.scans.found.iter().flatten().cloned());
        let mut by_term = FxHashMap::<_, Vec<_>>::default();
        for (text, position) in texts.iter().zip(0..) {
            for (sighting, at) in text.scan.sightings.iter().zip(0..) {
                for term in readings(&text.content[sighting.term.clone()]) {
                    by_term.entry(term).or_default().push((position, at));
                }
            }
        }
        let sightings = by_term.into_iter().map(|(term, all)| (term.into_owned(), all)).collect();
        Self { linker, texts, sightings, dependency_words: OnceLock::new() }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        self.texts.iter().map(Arc::as_ref)
    }

    /// A test that asks for a resource spells its name, and only the product puts one together.
    /// A template may be the product's wherever it stands, as `templates/email/test/body.html` is.
    pub fn is_of_the_product(&self, text: &Text) -> bool {
        let file = self.linker.facts.file(text.file);
        !text.is_prose && (!file.is_test() || text.is_code && file.language.is_none())
    }

    pub fn path(&self, text: &Text) -> &'a str {
        self.linker.path(text.file)
    }

    pub fn sightings(&self, term: &str) -> impl Iterator<Item = (&Text, &Sighting)> + Clone + use<'_> {
        let all = self.sightings.get(term).into_iter().flatten();
        all.map(|&(text, at)| {
            (&*self.texts[text as usize], &self.texts[text as usize].scan.sightings[at as usize])
        })
    }

    /// Where a term is all that a string holds.
    pub fn literals(&self, term: &str) -> impl Iterator<Item = (&Text, &Sighting)> + Clone + use<'_> {
        self.sightings(term).filter(|(text, it)| !text.is_prose && it.is_literal(&text.content))
    }

    pub fn patterns(&self) -> impl Iterator<Item = (&Text, &Pattern)> {
        self.texts()
            .filter(|it| !it.is_prose)
            .flat_map(|text| text.scan.patterns.iter().map(move |it| (text, it)))
    }

    /// A use by whatever holds an offset.
    pub fn use_at(&self, text: &Text, at: usize, kind: EdgeKind) -> Use {
        let (facts, at) = (&self.linker.facts, at as u32);
        let file = facts.file(text.file);
        let holds = |id: &_| (facts.symbol(*id).extent.start..facts.symbol(*id).extent.end).contains(&at);
        let source = match file.language {
            None => Source::File(text.file),
            // Nobody is told whether such code is dead.
            Some(_) if !file.is_subject() => return Use::from_outside(kind, &file.path),
            Some(_) => {
                let holder = file.symbols.clone().rev().map(SymbolId).find(holds);
                Source::Node(holder.map_or(facts.graph.file(text.file), |it| facts.graph.symbol(it)))
            }
        };
        Use { source, kind, line: text.lines().of(at), note: None }
    }

    pub fn uses<'s>(
        &self,
        sightings: impl Iterator<Item = (&'s Text, &'s Sighting)>,
        kind: EdgeKind,
    ) -> impl Iterator<Item = Use> {
        sightings.map(move |(text, it)| self.use_at(text, it.term.start, kind))
    }

    /// Whether the project declares a package with such a word in its name.
    pub fn depends_on(&self, word: &str) -> bool {
        let squashed = |it: &str| it.replace(['-', '_'], "").to_ascii_lowercase();
        let words_of = |name: &'static str| {
            let whole = paths::file_name(name).trim_end_matches(char::is_numeric);
            name.split(['@', '/', '-', '_', '.', ':']).chain([whole]).map(squashed)
        };
        let all =
            || self.linker.project.dependencies.iter().flat_map(|it| words_of(it.name.as_str())).collect();
        self.dependency_words.get_or_init(all).contains(&squashed(word))
    }

    /// The name of the published package that ships a file, if one does.
    pub fn publisher(&self, path: &str) -> Option<&'l str> {
        let around = self
            .linker
            .project
            .packages
            .iter()
            .filter(|it| it.manifest.is_some() && paths::is_within(path, &it.root));
        around.max_by_key(|it| it.root.len()).filter(|it| it.published).map(|it| it.name.as_str())
    }

    /// For the drafts that nothing is known to use.
    pub fn link_phrases(&self, drafts: &mut [Draft], kept: &mut Texts) {
        let mut words = Words::default();
        let mut ids = |phrase: &str| Vec::from_iter(words_of(phrase).map(|it| words.add(&it)));
        let open = drafts.iter_mut().filter(|it| !it.is_asked_for());
        let pending = Vec::from_iter(open.filter_map(|it| Some((ids(it.phrase.as_ref()?), it))));
        if words.is_empty() {
            return;
        }
        let texts = &kept.scans.found;
        let search = |words: &Words, file: FileId| {
            let text = texts[file.index()].as_ref().filter(|it| self.is_of_the_product(it))?;
            Some(words.found_in(&text.content))
        };
        kept.words.update(words, texts.len(), search);
        let holders = texts
            .iter()
            .zip(&kept.words.found)
            .filter_map(|(text, words)| text.as_deref().zip(words.as_deref()));
        let holders = Vec::from_iter(holders);
        let (mut by_word, nowhere, everywhere) =
            (FxHashMap::<_, Vec<_>>::default(), Vec::new(), Vec::from_iter(&holders));
        holders.iter().for_each(|holder| {
            holder.1.iter().for_each(|&word| by_word.entry(word).or_default().push(holder))
        });
        let uses = |(words, _): &(Vec<u32>, &mut Draft)| {
            let lists = words.iter().map(|it| by_word.get(it).unwrap_or(&nowhere));
            let rarest = lists.min_by_key(|it| it.len()).unwrap_or(&everywhere);
            let holding =
                rarest.iter().filter(|it| words.iter().all(|word| it.1.binary_search(word).is_ok()));
            let whole = |text: &Text| match self.use_at(text, 0, EdgeKind::Maybe) {
                Use { source: Source::Node(node), .. } if node != Graph::OUTSIDE => Use {
                    source: Source::Node(self.linker.facts.graph.file(text.file)),
                    kind: EdgeKind::Maybe,
                    line: 1,
                    note: None,
                },
                other => other,
            };
            Vec::from_iter(holding.take(MOST_HOLDERS + 1).enumerate().map(|(at, it)| match at {
                MOST_HOLDERS => Use::from_outside(EdgeKind::Maybe, self.path(it.0)),
                _ => whole(it.0),
            }))
        };
        let found: Vec<_> = pending.par_iter().map(uses).collect();
        pending.into_iter().zip(found).for_each(|((_, draft), uses)| draft.add(uses));
    }
}

/// Words that so many files have are taken as used, whichever of those are dead.
const MOST_HOLDERS: usize = 20;
/// The same for a resource with so many uses. It keeps the edges linear where many resources share a name.
const MOST_USES: usize = 100;

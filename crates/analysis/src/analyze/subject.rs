//! From each kind of subject to the code that would change.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::analyze::{Anchor, Matched, MatchedFile, SubjectKind};
use arrears_model::{
    Candidate, Claim, Degree, Design, EdgeKind, FileId, Friction, Node, NodeId, Site, SiteKind, SymbolId,
    SymbolKind, paths,
};

use super::{Terrain, is_product};

pub(super) const MOST_CORE_FILES: usize = 3;

/// What a diff does to the product.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// Added and removed.
    pub lines: usize,
    /// Of all the files that it changes, with those that are no part of the product.
    pub paths: BTreeSet<String>,
    /// The checks that it takes out or switches off. Their lines are those of the base, unless they are new.
    pub guards: Vec<Anchor>,
    /// A sentence for each published item that it removes or gives another signature.
    pub broken: Vec<String>,
    /// Each new import that closes a circle, by the paths of its two files.
    pub cycles: Vec<arrears_model::Crossing>,
    /// The functions that it takes over the length at which they are hard to read.
    pub grown: Vec<SymbolId>,
    /// The findings that it ends, and those that it brings.
    pub paid: Vec<Claim>,
    pub incurred: Vec<Claim>,
}

/// What the change is for, as far as the subject says.
#[derive(Clone, Debug)]
pub enum Intent {
    /// A topic, a path or a symbol says where a change is, and not what it does.
    Unstated,
    /// The change has been made.
    Diff(Box<Change>),
    /// To carry out these claims.
    Claims(Vec<Claim>),
    Redesign {
        candidate: Box<Candidate>,
        /// If there are any, with the ID of the one that was chosen.
        designs: Vec<Design>,
        chosen: Option<String>,
    },
}

pub struct Subject {
    /// In words.
    pub text: String,
    pub matched: Matched,
    pub intent: Intent,
    /// By commit, how alike its subject is to a topic, from 0 to 1. It is empty for any other subject.
    pub(super) likeness: Vec<f64>,
    /// Files, symbols and dependencies, the most central first.
    pub(super) core: Vec<NodeId>,
}

impl Subject {
    /// Whether it says what the change does.
    pub fn is_exact(&self) -> bool {
        !matches!(self.intent, Intent::Unstated)
    }

    pub(super) fn change(&self) -> Option<&Change> {
        if let Intent::Diff(change) = &self.intent { Some(change) } else { None }
    }

    pub(super) fn claims(&self) -> &[Claim] {
        if let Intent::Claims(claims) = &self.intent { claims } else { &[] }
    }

    pub(super) fn design(&self) -> Option<&Design> {
        let Intent::Redesign { designs, chosen, .. } = &self.intent else { return None };
        designs.iter().find(|it| Some(&it.id) == chosen.as_ref() && !it.moves.is_empty())
    }
}

impl Terrain<'_> {
    /// A file, or the product's code in a folder.
    pub fn folder(&self, path: &str) -> Subject {
        let within = || {
            (0..self.facts.files.len()).map(FileId::new).filter(|&it| paths::is_within(self.path(it), path))
        };
        let mut files = Vec::from_iter(within().filter(|&it| is_product(self.facts.file(it))));
        if files.is_empty() {
            files.extend(within());
        }
        files.sort_by_key(|&it| std::cmp::Reverse(self.facts.file(it).lines));
        let nodes = files.into_iter().map(|it| self.facts.graph.file(it)).collect();
        self.exact(
            SubjectKind::Path,
            if path.is_empty() { "." } else { path },
            nodes,
            Intent::Unstated,
            "it is at the path",
        )
    }

    /// `nodes` are what the text is the name of. `None` if it reads better as a topic.
    pub fn named(&self, text: &str, mut nodes: Vec<NodeId>) -> Option<Subject> {
        let is_top =
            |&it: &NodeId| self.symbol_at(it).is_none_or(|it| self.facts.symbol(it).container.is_none());
        let is_own = |&it: &NodeId| {
            self.home(it).is_some() || matches!(self.facts.graph.node(it), Node::Dependency(_))
        };
        let is_word = text.chars().all(char::is_lowercase);
        if is_word || nodes.iter().any(is_own) {
            nodes.retain(is_own);
        }
        if nodes.iter().any(is_top) {
            nodes.retain(is_top);
        }
        let is_data = |&it: &NodeId| {
            self.symbol_at(it).is_some_and(|it| {
                matches!(self.facts.symbol(it).kind, SymbolKind::Field | SymbolKind::Variable)
            })
        };
        if nodes.is_empty() || is_word && (nodes.len() > MOST_CORE_FILES || nodes.iter().all(is_data)) {
            return None;
        }
        let is_path = nodes.iter().all(|&it| matches!(self.facts.graph.node(it), Node::File(_)));
        let mut known = BTreeSet::new();
        nodes.retain(|&it| known.insert((self.facts.file_of(it), self.name(it))));
        let (kind, is_ambiguous) =
            (if is_path { SubjectKind::Path } else { SubjectKind::Symbol }, nodes.len() > 1);
        let mut subject = self.exact(kind, text, nodes, Intent::Unstated, "it has the name");
        subject.matched.quality =
            subject.matched.quality.map(|it| if is_ambiguous { Degree::Medium } else { it });
        Some(subject)
    }

    /// Those of some members that one of some types inherits.
    pub fn inherited(&self, mut types: Vec<NodeId>, mut members: Vec<NodeId>) -> Vec<NodeId> {
        let is_type =
            |&it: &NodeId| self.symbol_at(it).is_some_and(|it| self.facts.symbol(it).kind.is_type());
        let mut next = 0;
        while let Some(&own) = types.get(next) {
            // Its bases are the types that the head of its declaration names.
            let head = self.symbol_at(own).map_or(0, |it| self.declaration(it).line);
            let named =
                self.facts.graph.outgoing(own).filter(|it| it.kind == EdgeKind::Use && it.line == head);
            extend_anew(&mut types, named.map(|it| it.to).filter(is_type));
            next += 1;
        }
        members.retain(|&it| self.facts.container_of(it).is_some_and(|it| types.contains(&it)));
        members
    }

    pub fn claimed(&self, title: &str, claims: Vec<Claim>) -> Subject {
        let mut nodes = Vec::new();
        extend_anew(&mut nodes, claims.iter().flat_map(Claim::subjects).filter_map(|it| self.node_of(it)));
        let mut subject =
            self.exact(SubjectKind::Claim, title, nodes, Intent::Claims(claims), "the claim is about it");
        subject.matched.title = Some(title.to_owned());
        subject
    }

    /// The core is what the chosen design moves, or else the code at the heart of the friction.
    pub fn redesign(&self, intent: Intent, frictions: &[Friction]) -> Subject {
        let mut subject = self.exact(SubjectKind::Candidate, "", Vec::new(), intent, "");
        let Intent::Redesign { candidate, .. } = &subject.intent else { return subject };
        let moved =
            subject.design().iter().flat_map(|it| &it.moves).flat_map(|it| &it.symbols).collect::<Vec<_>>();
        let heart =
            frictions.iter().filter(|it| candidate.frictions.contains(&it.id)).flat_map(|it| &it.symbols);
        let found = |keys: Vec<&String>| {
            let mut nodes = Vec::new();
            extend_anew(&mut nodes, keys.into_iter().filter_map(|it| self.node_at(it)));
            Some(nodes).filter(|it| !it.is_empty())
        };
        let (nodes, reason) = match found(moved) {
            Some(nodes) => (nodes, "the chosen design changes it"),
            None => (
                found(heart.collect())
                    .or_else(|| found(candidate.files.iter().collect()))
                    .unwrap_or_default(),
                "the friction is in it",
            ),
        };
        let title = candidate.title.clone();
        subject = self.exact(SubjectKind::Candidate, &title, nodes, subject.intent, reason);
        subject.matched.title = Some(title);
        subject
    }

    pub(super) fn exact(
        &self,
        kind: SubjectKind,
        text: &str,
        core: Vec<NodeId>,
        intent: Intent,
        reason: &str,
    ) -> Subject {
        let (mut files, mut positions) = (Vec::<MatchedFile>::new(), BTreeMap::new());
        for (node, file) in core.iter().filter_map(|&it| Some((it, self.facts.file_of(it)?))) {
            let at = *positions.entry(file).or_insert_with(|| {
                let (path, reason) = (self.path(file).to_owned(), reason.to_owned());
                files.push(MatchedFile { path, symbols: Vec::new(), is_core: true, reason });
                files.len() - 1
            });
            files[at].symbols.extend(match self.facts.graph.node(node) {
                Node::Symbol(it) => Some(self.facts.qualified_name(it)),
                Node::Dependency(it) => Some(self.facts.dependency(it).name.to_string()),
                _ => None,
            });
        }
        let quality = (!files.is_empty()).then_some(Degree::High);
        let matched = Matched {
            kind,
            title: None,
            quality,
            is_guessed: false,
            files,
            documents: Vec::new(),
            missing_words: Vec::new(),
            unmatched_phases: Vec::new(),
        };
        Subject { text: text.to_owned(), matched, intent, likeness: Vec::new(), core }
    }

    /// For `path::name` or a path.
    fn node_at(&self, key: &str) -> Option<NodeId> {
        let (path, name) = key.split_once("::").unwrap_or((key, ""));
        let (facts, file) = (self.facts, self.facts.file_id(path)?);
        match name {
            "" => Some(facts.graph.file(file)),
            _ => facts
                .file(file)
                .symbol_ids()
                .find(|&it| facts.qualified_name(it) == name)
                .map(|it| facts.graph.symbol(it)),
        }
    }

    fn node_of(&self, site: &Site) -> Option<NodeId> {
        let (facts, file) = (self.facts, self.facts.file_id(&site.file)?);
        match site.kind {
            SiteKind::File => Some(facts.graph.file(file)),
            SiteKind::Dependency => {
                let is_it = |it: &arrears_model::Dependency| {
                    it.manifest == file && site.symbol.as_deref() == Some(&it.name)
                };
                facts
                    .dependencies
                    .iter()
                    .position(is_it)
                    .map(|it| facts.graph.dependency(arrears_model::DependencyId::new(it)))
            }
            SiteKind::Symbol | SiteKind::Span => Some(self.holder(file, site.start_line, site.end_line)),
        }
    }

    /// The innermost declaration around some lines, or else the file.
    pub(super) fn holder(&self, file: FileId, first: u32, last: u32) -> NodeId {
        let extent = |id: SymbolId| self.facts.symbol(id).extent;
        let around = self
            .facts
            .file(file)
            .symbol_ids()
            .filter(|&it| extent(it).start_line <= first && last <= extent(it).end_line);
        around
            .min_by_key(|&it| extent(it).lines())
            .map_or(self.facts.graph.file(file), |it| self.facts.graph.symbol(it))
    }
}

pub(super) fn extend_anew<T: PartialEq>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !all.contains(&item) {
            all.push(item);
        }
    }
}

//! What can be measured of the code that a subject would change.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{
    Claim, Commit, Edge, EdgeKind, FileId, FileTraits, Lens, Node, NodeId, Site, SiteKind, Status, SymbolId,
    SymbolKind, Visibility,
};

use super::{Guidance, Promise, Subject, Terrain};
use crate::prospect::commonest;
use crate::prospect::names::is_family;
use crate::sweep::testing::LEAST_SHARE;

/// How many steps of dependents are followed.
const DEPTH: usize = 3;
const DAY: i64 = 24 * 60 * 60;
const YEAR: i64 = 365 * DAY;
/// An author is active with a commit this long before the newest.
const ACTIVE: i64 = 183 * DAY;
/// A commit that changes more files is a mass edit, and shows no knowledge of any.
const WIDEST_COMMIT: u32 = 60;

pub struct Footprint<'a> {
    pub(super) terrain: &'a Terrain<'a>,
    pub(super) subject: &'a Subject,
    pub(super) guidance: &'a Guidance,
    /// The core, with all that it holds.
    pub(super) nodes: BTreeSet<NodeId>,
    /// The most central first.
    pub(super) files: Vec<FileId>,
    pub(super) lines: usize,
    pub(super) functions: Vec<SymbolId>,
    /// Resolved references from the rest of the product.
    pub(super) uses: Vec<&'a Edge>,
    /// Product files that depend on it only through others, or may call it by name.
    pub(super) further: BTreeSet<FileId>,
    /// The nearest first.
    pub(super) tests: Vec<FileId>,
    /// Resolved references to the rest of the product, and to dependencies.
    pub(super) needs: Vec<&'a Edge>,
    /// The outermost items that outsiders can use.
    pub(super) promised: Vec<(SymbolId, Promise)>,
    /// The other modules that both use it and are used by it.
    pub(super) cycles: Vec<&'a str>,
    /// Confirmed claims on the core, other than the subject.
    pub(super) debt: Vec<&'a Claim>,
    /// `None` without history.
    pub(super) work: Option<Work<'a>>,
    /// Its package has tests that refer to so little of it that they probably drive it from outside.
    pub(super) is_tested_from_outside: bool,
}

pub(super) struct Work<'a> {
    /// To the core's files, the newest first.
    pub commits: Vec<&'a Commit>,
    /// How many of them are from the year before the repository's newest.
    pub recent: usize,
    pub recent_fixes: usize,
    pub active_authors: usize,
}

pub(super) fn is_resolved(edge: &&Edge) -> bool {
    matches!(edge.kind, EdgeKind::Use | EdgeKind::Write | EdgeKind::Override | EdgeKind::Load | EdgeKind::Run)
}

impl<'a> Footprint<'a> {
    pub fn new(terrain: &'a Terrain<'a>, subject: &'a Subject, guidance: &'a Guidance) -> Self {
        let (facts, graph) = (terrain.facts, &terrain.facts.graph);
        let mut files = Vec::new();
        super::subject::extend_anew(&mut files, subject.core.iter().filter_map(|&it| facts.file_of(it)));
        let nodes = held(terrain, subject, &files);
        let symbols = || nodes.iter().filter_map(|&it| terrain.symbol_at(it));
        let is_outermost = |&it: &NodeId| facts.container_of(it).is_none_or(|it| !nodes.contains(&it));
        let lines_of = |node: NodeId| match graph.node(node) {
            Node::File(it) => facts.file(it).lines,
            Node::Symbol(it) => facts.symbol(it).extent.lines(),
            _ => 1,
        };
        let is_elsewhere = |node: NodeId| !nodes.contains(&node) && terrain.home(node).is_some();
        let is_dependency = |node: NodeId| matches!(graph.node(node), Node::Dependency(_));
        let incoming = nodes.iter().flat_map(|&it| graph.incoming(it)).filter(is_resolved);
        let outgoing = nodes.iter().flat_map(|&it| graph.outgoing(it)).filter(is_resolved);
        let promise = |id: SymbolId| terrain.promises[graph.symbol(id).index()];
        let is_offered = |&id: &SymbolId| {
            let outer = facts.symbol(id).container.filter(|&it| nodes.contains(&graph.symbol(it)));
            promise(id) > outer.map_or(Promise::None, promise)
                && facts.symbol(id).visibility == Visibility::Public
                && facts.symbol(id).kind != SymbolKind::Extension
        };
        let mut footprint = Self {
            terrain,
            subject,
            guidance,
            lines: nodes.iter().copied().filter(is_outermost).map(|it| lines_of(it) as usize).sum(),
            functions: symbols().filter(|&it| has_body(terrain, it)).collect(),
            uses: incoming.filter(|it| is_elsewhere(it.from)).collect(),
            needs: outgoing.filter(|it| is_elsewhere(it.to) || is_dependency(it.to)).collect(),
            promised: symbols().filter(is_offered).map(|it| (it, promise(it))).collect(),
            cycles: Vec::new(),
            work: work(terrain, &files),
            is_tested_from_outside: is_tested_from_outside(terrain, &files),
            further: BTreeSet::new(),
            tests: Vec::new(),
            debt: Vec::new(),
            files,
            nodes: nodes.clone(),
        };
        footprint.spread();
        footprint.cycles = footprint.find_cycles();
        let is_debt = |claim: &&Claim| {
            claim.status == Status::Finding
                && claim.subjects().iter().any(|it| footprint.overlap(it) > 0)
                && subject.claims().iter().all(|it| it.id != claim.id)
        };
        footprint.debt = terrain.claims.iter().copied().filter(is_debt).collect();
        footprint
    }

    /// Follows the dependents outwards, and notes the tests on the way.
    fn spread(&mut self) {
        let (terrain, facts, graph) = (self.terrain, self.terrain.facts, &self.terrain.facts.graph);
        let (mut seen, mut ring) = (self.nodes.clone(), Vec::from_iter(self.nodes.iter().copied()));
        let mut is_indirect = false;
        for depth in 0..DEPTH {
            let edges = || ring.iter().flat_map(|&it| graph.incoming(it));
            // Past the first step, loading a file does not depend on what its loose code uses, nor one override on another.
            let resolved = edges()
                .filter(is_resolved)
                .filter(|it| depth == 0 || !matches!(it.kind, EdgeKind::Load | EdgeKind::Override));
            // A call on a receiver of unknown type goes through the group of all members with that name.
            let groups = edges().filter(|it| depth == 0 && it.kind == EdgeKind::Candidate).map(|it| it.from);
            let groups = BTreeSet::from_iter(groups.filter(|&it| graph.node(it) == Node::Group));
            let by_name =
                groups.iter().flat_map(|&it| graph.incoming(it)).chain(edges().filter(|_| depth == 0));
            let possible = Vec::from_iter(by_name.filter(|it| it.kind == EdgeKind::Maybe).map(|it| it.from));
            // Whoever calls the method that one overrides may be calling it.
            let overridden = Vec::from_iter(
                ring.iter().flat_map(|&it| graph.outgoing(it)).filter(|it| it.kind == EdgeKind::Override),
            );
            let mut users = Vec::from_iter(resolved.map(|it| it.from));

            let tests = |nodes: &[NodeId]| {
                let own =
                    nodes.iter().filter(|&&it| facts.is_test_code(it)).filter_map(|&it| facts.file_of(it));
                commonest(own.filter(|&it| facts.file(it).language.is_some()))
            };
            // A test that is found only by a name or through an interface may be about other code.
            let near = Vec::from_iter(users.iter().copied().filter(|_| !is_indirect));
            super::subject::extend_anew(&mut self.tests, tests(&near));
            is_indirect |= !overridden.is_empty();
            users.extend(overridden.iter().map(|it| it.to));
            self.further.extend(users.iter().chain(&possible).filter_map(|&it| terrain.home(it)));
            ring = users.into_iter().filter(|&it| terrain.home(it).is_some() && seen.insert(it)).collect();
        }
        let near = BTreeSet::from_iter(self.dependents().into_iter().chain(self.files.iter().copied()));
        self.further.retain(|it| !near.contains(it));
    }

    /// The other product files that refer to it, those with the most references first.
    pub(super) fn dependents(&self) -> Vec<FileId> {
        commonest(
            self.uses
                .iter()
                .filter_map(|it| self.terrain.home(it.from))
                .filter(|it| !self.files.contains(it)),
        )
    }

    /// The declarations that refer to it, the most frequent first.
    pub(super) fn callers(&self) -> Vec<NodeId> {
        commonest(self.uses.iter().filter(|it| it.kind != EdgeKind::Load).map(|it| it.from))
    }

    pub(super) fn call_sites(&self) -> usize {
        let sites = self.uses.iter().map(|it| (self.terrain.facts.file_of(it.from), it.line));
        BTreeSet::from_iter(sites).len()
    }

    /// `None` where that cannot be told.
    pub(super) fn untested(&self, nodes: impl IntoIterator<Item = NodeId>) -> Option<Vec<NodeId>> {
        let untested = nodes.into_iter().filter(|it| !self.terrain.may_be_tested[it.index()]);
        Some(Vec::from_iter(untested)).filter(|it| it.is_empty() || !self.is_tested_from_outside)
    }

    /// How many of some items the tests reach, in words, and as a share in which one that they may reach counts half.
    pub(super) fn test_reach(&self, nodes: &[NodeId], noun: &str) -> (f64, String) {
        let with = |reached: &[bool]| nodes.iter().filter(|it| reached[it.index()]).count();
        let (certain, possible) = (with(&self.terrain.is_tested), with(&self.terrain.may_be_tested));
        let more = match possible.saturating_sub(certain) {
            0 => String::new(),
            _ if nodes.len() == 1 => " They may reach it by a name or through an interface.".to_owned(),
            more => format!(
                " They may reach {} by a name or through an interface.",
                if certain > 0 { format!("{more} more") } else { more.to_string() }
            ),
        };
        let sentence = format!(
            "Resolved references lead from the tests to {}.{more}",
            super::of_its(certain, nodes.len(), noun)
        );
        (50.0 * (certain + possible) as f64 / nodes.len().max(1) as f64, sentence)
    }

    pub(super) fn untested_functions(&self) -> Option<Vec<NodeId>> {
        self.untested(self.functions.iter().map(|&it| self.terrain.facts.graph.symbol(it)))
    }

    pub(super) fn modules(&self) -> Vec<&'a str> {
        let mut modules = Vec::new();
        super::subject::extend_anew(&mut modules, self.files.iter().map(|&it| self.terrain.module(it)));
        modules
    }

    /// The other modules of some nodes, the most frequent first.
    fn other_modules(&self, nodes: impl Iterator<Item = NodeId>) -> Vec<&'a str> {
        let own = BTreeSet::from_iter(self.modules());
        let modules = nodes.filter_map(|it| self.terrain.home(it)).map(|it| self.terrain.module(it));
        commonest(modules.filter(|it| !own.contains(it)))
    }

    pub(super) fn users(&self) -> Vec<&'a str> {
        self.other_modules(self.uses.iter().map(|it| it.from))
    }

    pub(super) fn suppliers(&self) -> Vec<&'a str> {
        self.other_modules(self.needs.iter().map(|it| it.to))
    }

    fn find_cycles(&self) -> Vec<&'a str> {
        let (terrain, own) = (self.terrain, self.modules());
        // Naming a type ties no code together at run time.
        let runs = |edge: &&&Edge| {
            let kind = terrain.symbol_at(edge.to).map(|it| terrain.facts.symbol(it).kind);
            edge.kind != EdgeKind::Override && kind.is_some_and(|it| !it.is_type() && it != SymbolKind::Type)
        };
        let suppliers = self.other_modules(self.needs.iter().filter(runs).map(|it| it.to));
        let mut users = self.other_modules(self.uses.iter().filter(runs).map(|it| it.from));
        // A call on an object that was passed in needs no import, and so ties nothing.
        let imports = |edges: Vec<&Edge>, end: fn(&Edge) -> NodeId| {
            self.other_modules(edges.into_iter().filter(|it| it.kind == EdgeKind::Load).map(end))
        };
        let (graph, files) =
            (&terrain.facts.graph, || self.files.iter().map(|&it| terrain.facts.graph.file(it)));
        let importers = imports(files().flat_map(|it| graph.incoming(it)).collect(), |it| it.from);
        let imported = imports(files().flat_map(|it| graph.outgoing(it)).collect(), |it| it.to);
        let is_by_folder = self.files.iter().all(|&it| terrain.module(it) != terrain.path(it));
        users.retain(|it| {
            suppliers.contains(it)
                && (is_by_folder || importers.contains(it) && imported.contains(it))
                && !own.iter().any(|own| is_family(own, it))
        });
        users
    }

    /// How many files of tests and samples refer to what it publishes, or to a member of that name.
    pub(super) fn outside_users(&self) -> usize {
        let (terrain, graph) = (self.terrain, &self.terrain.facts.graph);
        let published = self.nodes.iter().filter(|it| terrain.promises[it.index()] == Promise::Declared);
        let edges = published.flat_map(|&it| graph.incoming(it));
        let groups = edges.clone().filter(|it| {
            self.subject.core.contains(&it.to)
                && it.kind == EdgeKind::Candidate
                && graph.node(it.from) == Node::Group
        });
        let by_name = groups.flat_map(|it| graph.incoming(it.from)).filter(|it| it.kind == EdgeKind::Maybe);
        let users = edges.filter(is_resolved).chain(by_name).map(|it| it.from);
        BTreeSet::from_iter(
            users.filter(|&it| terrain.home(it).is_none()).filter_map(|it| terrain.facts.file_of(it)),
        )
        .len()
    }

    /// The outside packages that its files import.
    pub(super) fn dependencies(&self) -> Vec<&'a str> {
        let (facts, graph) = (self.terrain.facts, &self.terrain.facts.graph);
        let loaded = self.files.iter().flat_map(|&it| graph.outgoing(graph.file(it))).filter(is_resolved);
        commonest(loaded.chain(self.needs.iter().copied()).filter_map(|it| {
            match graph.node(it.to) {
                Node::Dependency(id) => Some(facts.dependency(id).name.as_str())
                    .filter(|name| !facts.packages.iter().any(|it| it.name.rsplit(':').next() == Some(name))),
                _ => None,
            }
        }))
    }

    /// Whether a front end read all of it, so that the graph knows its users.
    pub(super) fn is_parsed(&self) -> bool {
        let facts = self.terrain.facts;
        self.subject.core.iter().all(|&it| match facts.graph.node(it) {
            Node::File(file) => facts.file(file).traits.contains(FileTraits::PARSED),
            _ => true,
        })
    }

    /// Whether the subject only takes out what the checks found unused.
    pub(super) fn is_removal(&self) -> bool {
        let claims = self.subject.claims();
        !claims.is_empty() && claims.iter().all(Claim::is_removal)
    }

    /// How many lines of a site are in the core.
    pub(super) fn overlap(&self, site: &Site) -> u32 {
        let facts = self.terrain.facts;
        let own = self
            .subject
            .core
            .iter()
            .filter(|&&it| facts.file_of(it).is_some_and(|it| self.terrain.path(it) == site.file));
        let lines = own.map(|&node| {
            let (first, last) = match facts.graph.node(node) {
                Node::Symbol(it) => (facts.symbol(it).extent.start_line, facts.symbol(it).extent.end_line),
                Node::Dependency(it) if site.kind == SiteKind::Dependency => {
                    (facts.dependency(it).line, facts.dependency(it).line)
                }
                _ => (1, u32::MAX - 1),
            };
            (last.min(site.end_line) + 1).saturating_sub(first.max(site.start_line))
        });
        lines.sum()
    }

    pub(super) fn copies(&self) -> impl Iterator<Item = &'a Claim> {
        self.debt.iter().copied().filter(|it| it.lens == Lens::Redundancy)
    }

    /// The declarations to show first: those of the core, or of its files the most used.
    pub(super) fn leading(&self) -> Vec<SymbolId> {
        let (terrain, graph) = (self.terrain, &self.terrain.facts.graph);
        let mut leading = Vec::from_iter(self.subject.core.iter().filter_map(|&it| terrain.symbol_at(it)));
        if leading.is_empty() {
            let is_top = |&it: &SymbolId| {
                terrain.facts.symbol(it).container.is_none()
                    && terrain.facts.symbol(it).kind != SymbolKind::Extension
            };
            leading.extend(self.nodes.iter().filter_map(|&it| terrain.symbol_at(it)).filter(is_top));
            let weight = |id: SymbolId| {
                let uses = graph
                    .incoming(graph.symbol(id))
                    .filter(is_resolved)
                    .filter(|it| terrain.home(it.from).is_some());
                (1 + uses.count()) * terrain.facts.symbol(id).extent.lines() as usize
            };
            leading.sort_by_cached_key(|&it| std::cmp::Reverse(weight(it)));
        }
        leading
    }

    /// What share of the lines of its files it has.
    pub(super) fn share_of_files(&self) -> f64 {
        let all = self.files.iter().map(|&it| f64::from(self.terrain.facts.file(it).lines)).sum::<f64>();
        (self.lines as f64 / all.max(1.0)).min(1.0)
    }

    /// Its first file, which stands for it in a title.
    pub(super) fn place(&self) -> &'a str {
        self.files.first().map_or("", |&it| self.terrain.path(it))
    }
}

/// With the other declarations of each name, and without the tests that a file has inside it.
fn held(terrain: &Terrain, subject: &Subject, files: &[FileId]) -> BTreeSet<NodeId> {
    let (facts, graph) = (terrain.facts, &terrain.facts.graph);
    let mut nodes = BTreeSet::from_iter(subject.core.iter().copied());
    let names = BTreeSet::from_iter(
        nodes
            .iter()
            .filter(|&&it| terrain.symbol_at(it).is_some())
            .map(|&it| (facts.file_of(it), terrain.name(it))),
    );
    // A container comes before its members.
    for node in files.iter().flat_map(|&it| facts.file(it).symbol_ids()).map(|it| graph.symbol(it)) {
        let is_held = facts
            .container_of(node)
            .is_some_and(|it| nodes.contains(&it) && facts.is_test_code(it) == facts.is_test_code(node));
        if is_held || names.contains(&(facts.file_of(node), terrain.name(node))) {
            nodes.insert(node);
        }
    }
    nodes
}

fn has_body(terrain: &Terrain, id: SymbolId) -> bool {
    use arrears_model::Body::{Absent, Empty};
    terrain.facts.shapes.routine(id).is_some_and(|it| !matches!(it.body, Absent | Empty))
}

fn work<'a>(terrain: &Terrain<'a>, files: &[FileId]) -> Option<Work<'a>> {
    let history = terrain.history()?;
    let end = history.end()?;
    let positions = files.iter().filter_map(|&it| history.changes.get(terrain.path(it))).flatten();
    let commits = BTreeSet::from_iter(positions).into_iter().map(|&it| &history.commits[it as usize]);
    let commits = Vec::from_iter(commits.filter(|it| !it.is_by_a_bot() && it.width <= WIDEST_COMMIT));
    let mut last_seen = BTreeMap::new();
    history.commits.iter().for_each(|it| _ = last_seen.entry(&it.author).or_insert(it.time));
    let authors = BTreeSet::from_iter(commits.iter().map(|it| &it.author));
    let recent = || commits.iter().filter(|it| it.time >= end - YEAR);
    Some(Work {
        recent: recent().count(),
        recent_fixes: recent().filter(|it| it.is_bug_fix()).count(),
        active_authors: authors.into_iter().filter(|it| last_seen[it] >= end - ACTIVE).count(),
        commits,
    })
}

fn is_tested_from_outside(terrain: &Terrain, files: &[FileId]) -> bool {
    let facts = terrain.facts;
    let packages = BTreeSet::from_iter(files.iter().map(|&it| facts.file(it).package));
    let siblings = facts.shapes.code.iter().filter(|it| packages.contains(&facts.file(it.file).package));
    let functions = Vec::from_iter(siblings.flat_map(|it| &it.functions).map(|it| facts.graph.symbol(it.0)));
    let tested = functions.iter().filter(|it| terrain.may_be_tested[it.index()]).count();
    // A few tests reach little wherever they stand.
    let lines = |is_test: bool| {
        facts
            .files
            .iter()
            .filter(move |it| it.language.is_some() && it.is_test() == is_test)
            .map(|it| it.lines as usize)
            .sum::<usize>()
    };
    tested * LEAST_SHARE < functions.len() && lines(true) * 10 >= lines(false)
}

//! How alive each item is.
//!
//! Reachability is widened in steps: plain uses, then what the checks refute, then what they only
//! doubt, each without and with the tests. An item is dead only if the widest step misses it.

use arrears_model::{Adjacency, EdgeKind, Facts, Lens, Location, Node, NodeId, Role, SafetyFlag};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Request;
use crate::checks::{self, Context};
use crate::evidence::{Effect, Evidence};
use crate::reach::{Beyond, Reach};
use crate::settled::Settled;

/// What plain references reach, before any check has run.
pub struct Plain {
    product: Reach,
    with_tests: Reach,
}

impl Plain {
    pub fn new(facts: &Facts) -> Self {
        let product = Reach::empty(facts).spread(facts, entries(facts, false), None);
        Self { with_tests: product.spread(facts, entries(facts, true), None), product }
    }

    /// Tests are consumers enough for test code, dependencies and resources, but not for the product.
    pub fn is_used(&self, facts: &Facts, node: NodeId) -> bool {
        if serves_tests(facts, node) { self.with_tests.contains(node) } else { self.product.contains(node) }
    }
}

fn entries(facts: &Facts, of_tests: bool) -> impl Iterator<Item = NodeId> {
    facts.entries.iter().filter(move |entry| (entry.role == Role::Test) == of_tests).map(|entry| entry.node)
}

fn serves_tests(facts: &Facts, node: NodeId) -> bool {
    matches!(facts.graph.node(node), Node::Dependency(_) | Node::Resource(_)) || facts.is_test_code(node)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// There is nothing to claim.
    Used,
    /// It looked unused, and a check found what needs it.
    Refuted,
    /// Only tests reach it.
    TestOnly {
        doubted: bool,
    },
    /// Nothing is known to reach it, but something might.
    Doubted,
    Dead,
}

pub struct Liveness<'a> {
    pub facts: &'a Facts,
    pub plain: Plain,
    pub settled: Settled<'a>,
    /// Why an item is kept from one lens alone.
    pub kept: FxHashMap<(Lens, NodeId), String>,
    evidence: Vec<Evidence>,
    by_subject: Adjacency,
    /// The evidence that reaches each surface and group, one of each meaning.
    by_group: FxHashMap<NodeId, Vec<u32>>,
    product: Reach,
    with_tests: Reach,
    /// The product, and what outsiders could import.
    importable: Reach,
    doubted_product: Reach,
    widest: Reach,
    /// Doubted, but for telemetry. It follows from the rest, so it is filled in afterwards.
    pub cleared: FxHashSet<NodeId>,
}

impl<'a> Liveness<'a> {
    pub fn new(facts: &'a Facts, request: &Request, plain: Plain, settled: Settled<'a>) -> Self {
        let nodes = facts.graph.node_count();
        let mut surfaces = vec![None; facts.files.len() + 1];
        for id in (0..nodes).map(NodeId::new) {
            if let Node::Surface(owner) = facts.graph.node(id)
                && let Some(slot) = surfaces.get_mut(owner.index())
            {
                *slot = Some(id);
            }
        }
        let widen = |from: &Reach,
                     evidence: &[Evidence],
                     by_source,
                     with_tests: bool,
                     follows: &dyn Fn(Effect) -> bool,
                     spared: &FxHashSet<NodeId>| {
            let follows =
                |it: &Evidence| follows(it.meaning.effect) && (with_tests || !facts.is_test_code(it.subject));
            let surface_if_unloaded =
                |file: NodeId| *surfaces.get(file.index()).filter(|_| !from.contains(file))?;
            let beyond = Beyond {
                evidence,
                by_source,
                follows: &follows,
                surface_if_unloaded: &surface_if_unloaded,
                spared,
            };
            from.spread(facts, entries(facts, true).filter(|_| with_tests), Some(&beyond))
        };

        let (nothing, unused) = (FxHashSet::default(), &settled.unused);
        let mut evidence = checks::refutations(&Context {
            facts,
            request,
            settled: &settled,
            product: &plain.product,
            with_tests: &plain.with_tests,
        });
        let refutations = Adjacency::new(nodes, &evidence, |it| it.source);
        let product = widen(&plain.product, &evidence, &refutations, false, &|_| true, &nothing);
        let with_tests = widen(&product, &evidence, &refutations, true, &|_| true, &nothing);

        evidence.extend(checks::doubts(&Context {
            facts,
            request,
            settled: &settled,
            product: &product,
            with_tests: &with_tests,
        }));
        let doubts = Adjacency::new(nodes, &evidence, |it| it.source);
        let doubted = widen(&with_tests, &evidence, &doubts, true, &|_| true, unused);
        evidence.extend(checks::suspicions(&Context {
            facts,
            request,
            settled: &settled,
            product: &product,
            with_tests: &doubted,
        }));
        let all = Adjacency::new(nodes, &evidence, |it| it.source);
        let is_api =
            |effect| matches!(effect, Effect::Refutes | Effect::Flags(SafetyFlag::EcosystemBoundary));
        let ((importable, doubted_product), (widest, by_subject)) = rayon::join(
            || {
                (
                    widen(&product, &evidence, &all, false, &is_api, unused),
                    widen(&product, &evidence, &all, false, &|_| true, unused),
                )
            },
            || {
                (
                    widen(&with_tests, &evidence, &all, true, &|_| true, unused),
                    Adjacency::new(nodes, &evidence, |it| it.subject),
                )
            },
        );
        let by_group = FxHashMap::default();
        let mut liveness = Self {
            facts,
            plain,
            settled,
            kept: checks::kept_from_one_lens(facts, request),
            evidence,
            by_subject,
            by_group,
            product,
            with_tests,
            importable,
            doubted_product,
            widest,
            cleared: FxHashSet::default(),
        };
        liveness.spread_group_evidence();
        liveness
    }

    pub fn state(&self, node: NodeId) -> State {
        let is_kept =
            if serves_tests(self.facts, node) { &self.with_tests } else { &self.product }.contains(node);
        match () {
            _ if self.plain.is_used(self.facts, node) => State::Used,
            _ if is_kept => State::Refuted,
            // What outsiders can import and tests exercise is API in all but name.
            _ if self.with_tests.contains(node) && self.importable.contains(node) => State::Used,
            _ if self.with_tests.contains(node) => {
                State::TestOnly { doubted: self.doubted_product.contains(node) }
            }
            _ if self.widest.contains(node) => State::Doubted,
            _ => State::Dead,
        }
    }

    /// Whether the product certainly reaches the node.
    pub fn is_in_product(&self, node: NodeId) -> bool {
        self.product.contains(node)
    }

    /// Whether the product or its tests certainly do.
    pub fn is_in_use(&self, node: NodeId) -> bool {
        self.with_tests.contains(node)
    }

    /// What the checks saw of exactly this node, whoever it comes from.
    pub fn evidence_about(&self, node: NodeId) -> impl Iterator<Item = &Evidence> {
        self.by_subject.of(node).iter().map(|&it| &self.evidence[it as usize])
    }

    /// Whether plain references from the product or its tests reach the node.
    pub fn is_referenced(&self, node: NodeId) -> bool {
        self.plain.with_tests.contains(node)
    }

    /// What the checks saw of a node, also from tests.
    pub fn evidence_from_anywhere(&self, node: NodeId) -> Vec<&Evidence> {
        self.evidence_from(&self.widest, node)
    }

    /// What the checks saw of a node itself, from other code that is or may be in use.
    pub fn evidence_on(&self, node: NodeId) -> Vec<&Evidence> {
        let mut found = self.evidence_from(self.possible_users(node), node);
        found.retain(|it| self.facts.holders(it.source).all(|holder| holder != node));
        found
    }

    /// For code that tests reach, the question is what else does.
    fn possible_users(&self, node: NodeId) -> &Reach {
        if matches!(self.state(node), State::TestOnly { .. }) { &self.doubted_product } else { &self.widest }
    }

    /// The surfaces and groups that have the node as a member.
    fn groups_with(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let graph = &self.facts.graph;
        let uses = graph.incoming(node).filter(|edge| edge.kind.is_use() && edge.kind != EdgeKind::Part);
        uses.map(|edge| edge.from).filter(|&it| graph.is_group(it))
    }

    /// As [`Self::evidence_on`], with all the evidence on the groups that hold it, however alike.
    pub fn every_evidence_on(&self, node: NodeId) -> Vec<&Evidence> {
        let reach = self.possible_users(node);
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![node], Vec::new());
        while let Some(node) = pending.pop() {
            found.extend(self.evidence_about(node).filter(|it| reach.contains(it.source)));
            pending.extend(self.groups_with(node).filter(|&it| seen.insert(it)));
        }
        found
    }

    /// The code by way of which tests reach the node, if only they use that too.
    pub fn test_only_user(&self, node: NodeId) -> Option<NodeId> {
        let is_another = |user: NodeId| {
            matches!(self.state(user), State::TestOnly { .. })
                && !self.facts.holders(user).any(|it| it == node)
        };
        self.with_tests.arrival(node).map(|it| it.from).filter(|&it| is_another(it))
    }

    /// The test, or the test file, by way of which the node is reached.
    pub fn test_of(&self, node: NodeId) -> Option<Location> {
        let facts = self.facts;
        let before = |it: &NodeId| Some(self.with_tests.arrival(*it)?.from).filter(|from| from != it);
        let mut path = std::iter::successors(Some(node), before).take(facts.graph.node_count());
        let test = path.find(|&it| facts.is_test_code(it))?;
        let whole = Location { file: facts.file_of(test)?, line: 1 };
        Some(facts.graph.symbol_at(test).map_or(whole, |it| facts.location(it)))
    }

    fn evidence_from(&self, reach: &Reach, node: NodeId) -> Vec<&Evidence> {
        let by_group = self.groups_with(node).filter_map(|it| self.by_group.get(&it)).flatten();
        let mut positions: Vec<u32> = self.by_subject.of(node).iter().chain(by_group).copied().collect();
        positions.sort_unstable();
        let in_force = positions
            .into_iter()
            .map(|it| &self.evidence[it as usize])
            .filter(|it| reach.contains(it.source));
        in_force.collect()
    }

    /// Whether the evidence comes from code that certainly runs, in the product if `node` belongs to it.
    pub fn is_certain(&self, evidence: &Evidence, node: NodeId) -> bool {
        if serves_tests(self.facts, node) { &self.with_tests } else { &self.product }
            .contains(evidence.source)
    }

    /// For a node that is in doubt only through others: its referrer, and the doubt at the start.
    pub fn inherited_doubt(&self, node: NodeId) -> Option<(NodeId, &Evidence)> {
        let reach = if self.with_tests.contains(node) { &self.doubted_product } else { &self.widest };
        let arrival = reach.arrival(node)?;
        Some((arrival.from, &self.evidence[arrival.evidence? as usize]))
    }

    /// Pushes the evidence on each surface and group down through those that it includes.
    fn spread_group_evidence(&mut self) {
        let graph = &self.facts.graph;
        let mut seen = FxHashSet::default();
        // Evidence from code that certainly runs goes first, so it is the one of its meaning that is kept.
        let mut positions: Vec<u32> = (0..)
            .zip(&self.evidence)
            .filter(|(_, it)| graph.is_group(it.subject) && self.widest.contains(it.source))
            .map(|it| it.0)
            .collect();
        positions.sort_by_key(|&it| {
            [&self.product, &self.with_tests].map(|reach| !reach.contains(self.evidence[it as usize].source))
        });
        for position in positions {
            let evidence = &self.evidence[position as usize];
            let mut pending = vec![evidence.subject];
            while let Some(group) = pending.pop() {
                if seen.insert((group, std::ptr::from_ref(evidence.meaning))) {
                    self.by_group.entry(group).or_default().push(position);
                    pending
                        .extend(graph.outgoing(group).map(|edge| edge.to).filter(|&to| graph.is_group(to)));
                }
            }
        }
    }
}

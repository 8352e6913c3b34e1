//! Reachability over the reference graph, and over evidence.

use std::collections::VecDeque;

use arrears_model::{Adjacency, EdgeKind, Facts, Graph, Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::evidence::{Effect, Evidence};

/// How a node was first reached.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The last file, symbol or dependency on the way.
    pub from: NodeId,
    /// The position of the first doubt on the way, or else of the last refutation.
    pub evidence: Option<u32>,
}

#[derive(Clone)]
pub struct Reach {
    arrivals: Vec<Option<Arrival>>,
    /// Members that are reached as soon as their container is.
    waiting: FxHashMap<NodeId, Vec<(NodeId, Arrival)>>,
}

/// The evidence that a spread may follow besides plain uses.
pub struct Beyond<'a> {
    pub evidence: &'a [Evidence],
    pub by_source: &'a Adjacency,
    pub follows: &'a dyn Fn(&Evidence) -> bool,
    /// The surface of a file that nothing is known to load. A doubt that reaches such a file reaches
    /// all its public names, since whatever loads it may use any of them.
    pub surface_if_unloaded: &'a dyn Fn(NodeId) -> Option<NodeId>,
    /// Items that only a plain reference reaches, since someone has said that nothing else does.
    pub spared: &'a FxHashSet<NodeId>,
}

impl Reach {
    pub fn empty(facts: &Facts) -> Self {
        Self { arrivals: vec![None; facts.graph.node_count()], waiting: FxHashMap::default() }
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.arrivals[node.index()].is_some()
    }

    pub fn arrival(&self, node: NodeId) -> Option<Arrival> {
        self.arrivals[node.index()]
    }

    /// This reach, and everything that `roots` or the followed evidence adds to it.
    pub fn spread(
        &self,
        facts: &Facts,
        roots: impl Iterator<Item = NodeId>,
        beyond: Option<&Beyond>,
    ) -> Self {
        let mut walk =
            Walk { facts, reach: self.clone(), uses: VecDeque::new(), observations: VecDeque::new() };
        if let Some(beyond) = beyond {
            let ready = (0..)
                .zip(beyond.evidence)
                .filter(|(_, it)| self.contains(it.source) && !self.contains(it.subject));
            walk.observations.extend(ready.map(|(position, _)| position));
        }
        for root in std::iter::once(Graph::OUTSIDE).chain(roots) {
            walk.arrive(root, Arrival { from: Graph::OUTSIDE, evidence: None }, false);
        }
        walk.run(beyond);
        walk.reach
    }
}

struct Walk<'a> {
    facts: &'a Facts,
    reach: Reach,
    uses: VecDeque<NodeId>,
    /// Followed only when no use is left, so that an item is blamed on evidence only if it has to be.
    observations: VecDeque<u32>,
}

impl Walk<'_> {
    fn run(&mut self, beyond: Option<&Beyond>) {
        loop {
            while let Some(node) = self.uses.pop_front() {
                self.leave(node, beyond);
            }
            let (Some(beyond), Some(position)) = (beyond, self.observations.pop_front()) else { return };
            let evidence = &beyond.evidence[position as usize];
            if (beyond.follows)(evidence) && !beyond.spared.contains(&evidence.subject) {
                let before = self.reach.arrival(evidence.source).and_then(|arrival| arrival.evidence);
                let doubt = before
                    .filter(|&before| beyond.evidence[before as usize].meaning.effect != Effect::Refutes);
                let arrival = Arrival { from: evidence.source, evidence: doubt.or(Some(position)) };
                self.arrive(evidence.subject, arrival, evidence.meaning.needs_container);
                if evidence.meaning.effect != Effect::Refutes {
                    self.open(evidence.subject, arrival, beyond);
                }
            }
        }
    }

    fn leave(&mut self, node: NodeId, beyond: Option<&Beyond>) {
        let graph = &self.facts.graph;
        let Some(mut arrival) = self.reach.arrival(node) else { return };
        if !graph.is_group(node) {
            arrival.from = node;
        }
        let spared = beyond.filter(|_| graph.is_group(node)).map(|it| it.spared);
        let is_spared = |node| spared.is_some_and(|it| it.contains(&node));
        for edge in graph.outgoing(node).filter(|edge| edge.kind.is_use() && !is_spared(edge.to)) {
            self.arrive(edge.to, arrival, edge.kind == EdgeKind::Candidate);
            if let Some(beyond) =
                beyond.filter(|_| graph.node(node) == Node::Group && edge.kind == EdgeKind::Includes)
            {
                self.open(edge.to, arrival, beyond);
            }
        }
        for (member, own) in self.reach.waiting.remove(&node).unwrap_or_default() {
            self.arrive(member, Arrival { evidence: own.evidence.or(arrival.evidence), ..own }, false);
        }
        self.observations.extend(beyond.into_iter().flat_map(|beyond| beyond.by_source.of(node)));
    }

    fn open(&mut self, file: NodeId, arrival: Arrival, beyond: &Beyond) {
        if let Some(surface) = (beyond.surface_if_unloaded)(file) {
            self.arrive(surface, arrival, false);
        }
    }

    fn arrive(&mut self, node: NodeId, arrival: Arrival, needs_container: bool) {
        if self.reach.contains(node) {
            return;
        }
        match needs_container
            .then(|| self.facts.container_of(node))
            .flatten()
            .filter(|&it| !self.reach.contains(it))
        {
            Some(container) => self.reach.waiting.entry(container).or_default().push((node, arrival)),
            None => {
                self.reach.arrivals[node.index()] = Some(arrival);
                self.uses.push_back(node);
            }
        }
    }
}

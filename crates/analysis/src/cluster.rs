//! From claims that passed the gate to ranked findings, one for each root cause.

use std::collections::BTreeMap;

use arrears_model::{
    ActionKind, Burden, Cause, Claim, Facts, Finding, FindingId, Node, NodeId, Order, SiteKind, Status, Tier,
    Via, Weights, paths, wording,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::action;
use crate::gate::{Graded, fingerprint};

pub fn materiality(burden: &Burden, weights: &Weights) -> f64 {
    let sum = burden.files * weights.files
        + f64::from(burden.dependencies) * weights.dependencies
        + f64::from(burden.lines) * weights.lines
        + burden.ci_minutes * weights.ci_minutes;
    (sum * 100.0).round() / 100.0
}

/// `graded` is sorted with the heaviest claim first, and so is each finding.
pub fn findings(facts: &Facts, graded: &[Graded], weights: &Weights, order: Order) -> Vec<Finding> {
    let passed: Vec<&Graded> = graded.iter().filter(|it| it.claim.status == Status::Finding).collect();
    let chains = chains(facts, &passed);
    // A chain belongs to the folder of its heaviest claim. Merging any further would join half a project.
    let mut homes = FxHashMap::default();
    let mut clusters: BTreeMap<_, Vec<&Graded>> = BTreeMap::new();
    for (position, graded) in passed.iter().enumerate() {
        let claim = &graded.claim;
        let own = (
            claim.locus,
            claim.cause,
            paths::parent(&claim.sites[0].file),
            claim.action == ActionKind::RemoveDependency,
        );
        clusters.entry(*homes.entry(chains.find(position)).or_insert(own)).or_default().push(graded);
    }

    let mut findings: Vec<_> = clusters.values().map(|cluster| finding(facts, cluster, weights)).collect();
    findings.sort_by(|a, b| {
        let by_lines = if order == Order::Lines {
            b.burden.lines.cmp(&a.burden.lines)
        } else {
            std::cmp::Ordering::Equal
        };
        let ties = |finding: &Finding| (finding.resolved_flags.len(), finding.locus);
        by_lines.then(b.materiality.total_cmp(&a.materiality)).then(ties(a).cmp(&ties(b)))
    });
    findings.iter_mut().zip(1..).for_each(|(finding, rank)| finding.rank = rank);
    findings
}

/// Joins the claims that refer to each other, since removing only one would break the other.
fn chains(facts: &Facts, passed: &[&Graded]) -> UnionFind<usize> {
    let graph = &facts.graph;
    let removals = passed
        .iter()
        .enumerate()
        .filter(|(_, it)| !matches!(it.claim.action, ActionKind::Simplify | ActionKind::MoveDependency));
    let claims: FxHashMap<NodeId, usize> =
        removals.map(|(position, graded)| (graded.node, position)).collect();
    let claim_of = |node: NodeId| {
        std::iter::successors(Some(node), |&it| facts.container_of(it))
            .find_map(|it| claims.get(&it).copied())
    };

    let mut chains = UnionFind::new(passed.len());
    let mut files: Vec<_> = claims.keys().filter_map(|&node| facts.file_of(node)).collect();
    files.sort_unstable();
    files.dedup();
    let nodes = files
        .into_iter()
        .flat_map(|file| facts.file(file).symbol_ids().map(|it| graph.symbol(it)).chain([graph.file(file)]));
    for (node, user) in nodes.chain(claims.keys().copied()).filter_map(|node| Some((node, claim_of(node)?))) {
        for edge in graph
            .outgoing(node)
            .filter(|edge| edge.via.is_use() || matches!(edge.via, Via::Import | Via::Required))
        {
            let by_name =
                graph.outgoing(edge.to).filter(|_| graph.node(edge.to) == Node::Group).map(|it| it.to);
            let members = by_name.filter_map(|member| claims.get(&member).copied());
            for used in claim_of(edge.to).into_iter().chain(members) {
                chains.union(user, used);
            }
        }
    }
    // Claims that take the same tests with them go together too.
    let mut by_test = FxHashMap::default();
    for (position, graded) in passed.iter().enumerate() {
        for site in &graded.claim.sites[1..] {
            chains.union(position, *by_test.entry((&site.file, site.start_line)).or_insert(position));
        }
    }
    chains
}

fn finding(facts: &Facts, cluster: &[&Graded], weights: &Weights) -> Finding {
    let claims: Vec<&Claim> = cluster.iter().map(|graded| &graded.claim).collect();
    let first = claims[0];
    let mut ids: Vec<&str> = claims.iter().map(|claim| claim.id.0.as_str()).collect();
    ids.sort_unstable();
    let burden = claims.iter().fold(Burden::default(), |sum, claim| Burden {
        files: ((sum.files + claim.burden.files) * 1000.0).round() / 1000.0,
        dependencies: sum.dependencies + claim.burden.dependencies,
        lines: sum.lines + claim.burden.lines,
        ci_minutes: sum.ci_minutes + claim.burden.ci_minutes,
    });
    Finding {
        id: FindingId(fingerprint('f', &ids)),
        rank: 0,
        title: title(&claims),
        lens: first.lens,
        locus: first.locus,
        cause: first.cause,
        tier: claims.iter().filter_map(|claim| claim.tier).min().unwrap_or(Tier::C3),
        reason: first.reason.clone(),
        materiality: materiality(&burden, weights),
        burden,
        claims: claims.iter().map(|claim| claim.id.clone()).collect(),
        resolved_flags: union(claims.iter().flat_map(|claim| claim.resolved_flags.iter().copied())),
        owners: union(claims.iter().flat_map(|claim| claim.owners.iter().cloned())),
        action: action::plan(facts, cluster),
    }
}

fn union<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn title(claims: &[&Claim]) -> String {
    let subjects: Vec<_> = claims.iter().map(|claim| &claim.sites[0]).collect();
    let state = match (claims[0].action, claims[0].cause) {
        (ActionKind::MoveDependency, _) => "misplaced",
        (ActionKind::Simplify, _) => "dead",
        (_, Cause::TestOnly) => "test-only",
        _ => "unused",
    };
    if let [only] = subjects[..] {
        let state = format!("{}{}", state[..1].to_uppercase(), &state[1..]);
        return match &only.symbol {
            Some(symbol) if only.kind != SiteKind::Span => {
                format!("{state} {} `{symbol}` in {}", only.label, only.file)
            }
            Some(_) => format!("{state} {} in {}", only.label, only.file),
            None => format!("{state} {} {}", only.label, only.file),
        };
    }

    let symbols = || subjects.iter().filter(|site| site.kind == SiteKind::Symbol);
    let are_alike = symbols().all(|site| symbols().next().is_some_and(|first| first.label == site.label));
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for site in &subjects {
        let label = if site.kind == SiteKind::Symbol && !are_alike { "symbol" } else { &site.label };
        match counts.iter_mut().find(|(known, _)| *known == label) {
            Some((_, count)) => *count += 1,
            None => counts.push((label, 1)),
        }
    }
    let parts: Vec<_> =
        counts.into_iter().map(|(label, count)| wording::count(count, &format!("{state} {label}"))).collect();
    let place = paths::ancestors(&subjects[0].file)
        .find(|place| subjects.iter().all(|site| paths::is_within(&site.file, place)));
    match place.unwrap_or_default() {
        "" => wording::list(&parts),
        place => format!("{} in {place}", wording::list(&parts)),
    }
}

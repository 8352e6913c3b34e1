//! From claims that passed grading to ranked findings, one for each root cause.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{
    ActionKind, Burden, Cause, Claim, EcosystemId, EdgeKind, Facts, Finding, FindingId, Locus, Node, NodeId,
    Order, SiteKind, Status, Tier, Upkeep, Weights, paths,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::graded::Graded;
use crate::ids::fingerprint;
use crate::rules::Method;
use crate::{action, payoff, title};

/// In lines.
const SMALL_LINES: u32 = 15;
const FEWEST_GATHERED: usize = 4;
const YEAR: i64 = 365 * 24 * 60 * 60;

pub fn materiality(burden: &Burden, weights: &Weights) -> f64 {
    let sum = burden.files * weights.files
        + f64::from(burden.dependencies) * weights.dependencies
        + f64::from(burden.lines) * weights.lines
        + burden.ci_minutes * weights.ci_minutes;
    (sum * 100.0).round() / 100.0
}

/// `graded` is sorted with the heaviest claim first, and so is each finding.
pub fn findings(facts: &Facts, graded: &[Graded], weights: &Weights, order: Order) -> Vec<Finding> {
    let passed: Vec<&Graded> =
        graded.iter().filter(|it| it.is_selected && it.claim.status == Status::Finding).collect();
    let chains = chains(facts, &passed);
    // What may be kept on purpose is a decision of its own, which should not hold up the rest.
    let cautioned = (0..passed.len()).filter(|&it| !passed[it].claim.cautions.is_empty());
    let cautioned = BTreeSet::from_iter(cautioned.map(|it| chains.find(it)));
    // A chain belongs to the folder of its heaviest claim. Merging any further would join half a project.
    let mut homes = FxHashMap::default();
    let mut clusters: BTreeMap<_, Vec<&Graded>> = BTreeMap::new();
    for (position, graded) in passed.iter().enumerate() {
        let claim = &graded.claim;
        let ecosystem = ecosystem_of(facts, claim).filter(|_| claim.action == ActionKind::RemoveDependency);
        let chain = chains.find(position);
        let own =
            (claim.locus, claim.cause, cautioned.contains(&chain), ecosystem, root_cause(facts, graded));
        clusters.entry(homes.entry(chain).or_insert(own).clone()).or_default().push(graded);
    }

    let clusters = gather_small(facts, clusters.into_values(), weights);
    let mut findings: Vec<_> = clusters.iter().map(|cluster| finding(facts, cluster, weights)).collect();
    findings.sort_by(|a, b| {
        let first = match order {
            Order::Payoff => b.payoff.total_cmp(&a.payoff),
            Order::Lines => b.burden.lines.cmp(&a.burden.lines),
            Order::Materiality => std::cmp::Ordering::Equal,
        };
        let ties = |finding: &Finding| (finding.resolved_flags.len(), finding.locus);
        first.then(b.materiality.total_cmp(&a.materiality)).then(ties(a).cmp(&ties(b)))
    });
    findings.iter_mut().zip(1..).for_each(|(finding, rank)| finding.rank = rank);
    findings
}

/// A few unused lines are not worth a change of their own. Those of one ecosystem go together.
fn gather_small<'g>(
    facts: &Facts,
    clusters: impl Iterator<Item = Vec<&'g Graded>>,
    weights: &Weights,
) -> Vec<Vec<&'g Graded>> {
    let is_plain = |it: &&Graded| {
        matches!(it.claim.action, ActionKind::DeleteSymbol | ActionKind::DeleteFile)
            && it.claim.cause == Cause::NeverUsed
            && it.claim.locus == Locus::DeadCode
            && it.claim.cautions.is_empty()
    };
    let (small, mut others): (Vec<_>, Vec<_>) = clusters.partition(|it| {
        it.iter().all(is_plain) && it.iter().map(|it| it.claim.burden.lines).sum::<u32>() <= SMALL_LINES
    });
    let mut by_ecosystem = BTreeMap::<_, Vec<_>>::new();
    for cluster in small {
        by_ecosystem.entry(ecosystem_of(facts, &cluster[0].claim)).or_default().push(cluster);
    }
    for small in by_ecosystem.into_values() {
        if small.len() < FEWEST_GATHERED {
            others.extend(small);
            continue;
        }
        let mut all = small.concat();
        all.sort_by(|a, b| {
            materiality(&b.claim.burden, weights).total_cmp(&materiality(&a.claim.burden, weights))
        });
        others.push(all);
    }
    others
}

fn ecosystem_of(facts: &Facts, claim: &Claim) -> Option<EcosystemId> {
    facts.package_of(&claim.sites[0]).map(|it| it.ecosystem)
}

/// What claims of one locus and cause must share to be one finding: a kind of action, and some places.
/// Copies go by the files that they join, since those in one folder may have nothing to do with each other.
fn root_cause<'a>(facts: &'a Facts, graded: &'a Graded) -> (&'a str, BTreeSet<&'a str>) {
    let claim = &graded.claim;
    let folder = BTreeSet::from([paths::parent(&claim.sites[0].file)]);
    let package = || BTreeSet::from_iter(facts.package_of(&claim.sites[0]).map(|it| it.root.as_str()));
    match graded.rule.method {
        // It is a possible bug, which no other claim should hide.
        _ if claim.copies.as_ref().is_some_and(|it| it.missed_fix.is_some()) => (&claim.id.0, folder),
        _ if claim.copies.is_some() => ("", claim.sites.iter().map(|site| site.file.as_str()).collect()),
        // Each is a trifle, so those of a whole package go together.
        _ if claim.action == ActionKind::DropExport => (graded.rule.name, package()),
        // One change takes them out of all the manifests, and renews the lockfile once.
        _ if claim.action == ActionKind::RemoveDependency => (graded.rule.name, BTreeSet::new()),
        // Its patch takes that code too, which would hide in a long list of keys.
        _ if claim.locus == Locus::DeadResource
            && claim.related.iter().any(|it| it.label == "dead reference") =>
        {
            ("dead reference", package())
        }
        // A set of images has a folder for each size and colour.
        _ if claim.locus == Locus::DeadResource && claim.sites[0].kind == SiteKind::File => {
            (&claim.sites[0].label, package())
        }
        Method::Reach { .. } if claim.locus == Locus::DeadResource => (&claim.sites[0].label, folder),
        Method::Reach { .. } => ("", folder),
        _ => (graded.rule.name, folder),
    }
}

/// Joins the claims that refer to each other, since removing only one would break the other.
fn chains(facts: &Facts, passed: &[&Graded]) -> UnionFind<usize> {
    let graph = &facts.graph;
    let removals = passed
        .iter()
        .enumerate()
        .filter(|(_, it)| it.claim.locus == Locus::DeadCode && it.claim.action != ActionKind::Simplify);
    let claims: FxHashMap<NodeId, usize> =
        removals.map(|(position, graded)| (graded.node, position)).collect();
    let claim_of = |node: NodeId| facts.holders(node).find_map(|it| claims.get(&it).copied());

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
            .filter(|edge| edge.kind.is_use() || matches!(edge.kind, EdgeKind::Import | EdgeKind::Required))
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
    for (position, graded) in passed.iter().enumerate().filter(|(_, it)| it.claim.locus == Locus::DeadCode) {
        for site in &graded.claim.sites[1..] {
            chains.union(position, *by_test.entry((&site.file, site.start_line)).or_insert(position));
        }
    }
    chains
}

fn finding(facts: &Facts, cluster: &[&Graded], weights: &Weights) -> Finding {
    let claims: Vec<&Claim> = cluster.iter().map(|graded| &graded.claim).collect();
    let first = claims[0];
    let weakest = claims.iter().min_by_key(|claim| claim.tier).unwrap_or(&first);
    let mut ids: Vec<&str> = claims.iter().map(|claim| claim.id.0.as_str()).collect();
    ids.sort_unstable();
    let mut burden = Burden::default();
    claims.iter().for_each(|claim| burden += claim.burden);
    let upkeep =
        Upkeep::of(claims.iter().flat_map(|it| &it.upkeep).flat_map(|it| it.commits.iter().cloned()));
    Finding {
        id: FindingId(fingerprint('f', &ids)),
        rank: 0,
        title: title::of(cluster),
        lens: first.lens,
        locus: first.locus,
        cause: first.cause,
        tier: weakest.tier.unwrap_or(Tier::C3),
        reason: weakest.reason.clone(),
        payoff: payoff::of(facts, &claims, upkeep.as_ref()),
        upkeep,
        materiality: materiality(&burden, weights),
        burden,
        claims: claims.iter().map(|claim| claim.id.clone()).collect(),
        resolved_flags: union(claims.iter().flat_map(|claim| claim.resolved_flags.iter().copied())),
        owners: union(claims.iter().flat_map(|claim| claim.owners.iter().cloned())),
        action: action::plan(facts, cluster),
        activity: facts.history.as_ref().map(|history| {
            let since = history.end().map_or(0, |end| end - YEAR);
            history
                .activity(claims.iter().flat_map(|claim| &claim.sites).map(|site| site.file.as_str()), since)
        }),
    }
}

fn union<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<BTreeSet<_>>().into_iter().collect()
}

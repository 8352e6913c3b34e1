//! What to do about a finding, step by step.

use arrears_model::{Action, ActionKind, Claim, Facts, Locus, Package, SafetyFlag, Site, SiteKind, wording};
use rustc_hash::FxHashSet;

use crate::graded::Graded;
use crate::sites::lines_of;

pub fn plan(facts: &Facts, cluster: &[&Graded]) -> Action {
    let claims = || cluster.iter().map(|graded| &graded.claim);
    let removed: Vec<&Site> = claims().flat_map(|claim| &claim.sites).collect();
    let mut spans = Vec::from_iter(removed.iter().map(|it| (it.file.as_str(), it.start_line, it.end_line)));
    spans.sort_unstable();
    // With the inner ones gone, only the last span that starts before a line can hold it.
    spans.dedup_by(|later, earlier| later.0 == earlier.0 && later.2 <= earlier.2);
    let is_removed = |site: &Site| {
        let (file, line) = (site.file.as_str(), site.start_line);
        let before = &spans[..spans.partition_point(|it| (it.0, it.1) <= (file, line))];
        before.last().is_some_and(|it| it.0 == file && line <= it.2)
    };
    let left = |label: &'static str| {
        distinct(
            claims()
                .flat_map(|claim| &claim.related)
                .filter(|site| site.label == label && !is_removed(site))
                .map(lines_of),
        )
    };
    let (imports, references) = (left("import"), left("dead reference"));
    let packages: Vec<&Package> = cluster
        .iter()
        .filter_map(|it| facts.file(facts.file_of(it.node)?).package)
        .map(|it| facts.package(it))
        .collect();
    let edits_manifest = claims().any(|claim| claim.sites[0].kind == SiteKind::Dependency);

    let mut steps = distinct(cluster.iter().flat_map(|graded| steps_of(graded)));
    steps.extend(
        imports.iter().map(|place| format!("Remove the import or export that is left stranded at {place}")),
    );
    steps.extend(references.iter().map(|place| format!("Remove the dead code that refers to it at {place}")));
    let installs = distinct(
        packages
            .iter()
            .filter(|_| edits_manifest)
            .filter_map(|package| Some(package.commands.lock.as_ref()?.command.clone())),
    );
    steps.extend(installs.iter().map(|command| format!("Update the lockfile with `{command}`")));

    let mut side_effects = distinct(claims().flat_map(|claim| claim.cautions.iter().cloned()));
    let tests = distinct(
        claims()
            .filter(|claim| claim.resolved_flags.contains(&SafetyFlag::TestOnly))
            .flat_map(|claim| &claim.sites[1..])
            .map(|site| site.file.clone()),
    );
    side_effects.extend(
        (!tests.is_empty())
            .then(|| format!("Its tests go with it, from {}.", wording::count(tests.len(), "file"))),
    );
    let leaving: u32 = claims().map(|claim| claim.burden.dependencies).sum();
    side_effects.extend(
        (leaving > 0 && !installs.is_empty())
            .then(|| format!("The lockfile loses {}.", wording::count(leaving as usize, "package"))),
    );
    let assumed = distinct(
        packages
            .iter()
            .filter(|it| it.library && !it.published && !edits_manifest && cluster[0].claim.copies.is_none())
            .map(|it| format!("`{}`", it.name)),
    );
    side_effects.extend(
        (!assumed.is_empty())
            .then(|| format!("Any user of {} outside this repository may break.", wording::list(&assumed))),
    );

    let files = distinct(removed.iter().map(|site| site.file.clone())).len();
    let lines: u32 = claims().map(|claim| claim.burden.lines).sum();
    Action {
        kind: cluster[0].claim.action,
        steps,
        side_effects,
        validation: distinct(packages.iter().flat_map(|package| package.commands.checks.iter().cloned())),
        rollback: format!(
            "Make the change in one commit, and revert that{}.",
            if edits_manifest { ", then install again" } else { "" }
        ),
        recovery: format!(
            "One revert restores {} in {}.",
            wording::count(lines as usize, "line"),
            wording::count(files, "file")
        ),
    }
}

fn steps_of(graded: &Graded) -> Vec<String> {
    let (claim, others) = (&graded.claim, graded.claim.sites.len() - 1);
    match graded.steps[..] {
        [] if claim.locus == Locus::DeadResource && others > 1 => {
            vec![format!(
                "{}, and in {}",
                step(claim, &claim.sites[0]),
                wording::count(others, "other place")
            )]
        }
        [] => graded.claim.sites.iter().map(|site| step(&graded.claim, site)).collect(),
        _ => graded.steps.clone(),
    }
}

fn step(claim: &Claim, site: &Site) -> String {
    let name = site.symbol.as_deref().unwrap_or_default();
    match site.kind {
        SiteKind::File => format!("Delete {}", site.file),
        SiteKind::Symbol => format!("Delete the {} `{name}` at {}", site.label, lines_of(site)),
        SiteKind::Dependency if claim.action == ActionKind::MoveDependency => {
            format!(
                "Move `{name}` from {} to {}",
                site.file,
                claim.related.first().map_or("", |home| &home.file)
            )
        }
        SiteKind::Dependency => format!("Remove `{name}` from {}", lines_of(site)),
        SiteKind::Span => {
            format!("Delete the {} at {}, keeping any alternative to it", site.label, lines_of(site))
        }
    }
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    items.filter(|item| seen.insert(item.clone())).collect()
}

//! The parts of a patch that can be taken or left one by one.

use std::collections::{BTreeMap, BTreeSet};

use arrears_analysis::Chain;
use arrears_model::{ActionKind, Claim, Facts, Finding, FindingId, Removal, SiteKind, paths, wording};

/// A longer subject is cut off in most views of a commit.
const WIDEST_TITLE: usize = 62;

#[derive(Clone, Default)]
pub(super) struct Step {
    pub findings: Vec<FindingId>,
    /// The heaviest first.
    pub claims: Vec<Claim>,
    /// The claims that hold only once those are carried out.
    pub leftovers: Vec<Claim>,
    pub removal: Removal,
    /// The earlier steps without which one of its leftovers would still be in use.
    pub needs: BTreeSet<usize>,
}

impl Step {
    /// One for each finding, in their order. Findings that share a chain share a step.
    pub fn all(mut chains: Vec<Chain>, findings: &[Finding]) -> Vec<Self> {
        let finding_of =
            BTreeMap::from_iter(findings.iter().flat_map(|it| it.claims.iter().map(move |id| (id, it))));
        let findings_in = |chain: &Chain| {
            Vec::from_iter(chain.claims.iter().filter_map(|it| finding_of.get(&it.id).copied()))
        };
        chains.sort_by_cached_key(|it| findings_in(it).iter().map(|it| it.rank).min());
        let mut steps: Vec<Self> = Vec::new();
        for chain in chains {
            let ids = Vec::from_iter(findings_in(&chain).into_iter().map(|it| it.id.clone()));
            let is_joined = |step: &Self| step.findings.iter().any(|it| ids.contains(it));
            let (place, mut joint) =
                (steps.iter().position(is_joined).unwrap_or(steps.len()), Self::default());
            let joined = Vec::from_iter(steps.extract_if(.., |it| is_joined(it)));
            for part in joined.into_iter().chain([Self {
                findings: ids,
                claims: chain.claims,
                removal: chain.removal,
                ..Self::default()
            }]) {
                for id in part.findings {
                    joint.findings.extend((!joint.findings.contains(&id)).then_some(id));
                }
                joint.claims.extend(part.claims);
                joint.removal.add(&part.removal);
            }
            joint.claims.sort_by_key(|it| std::cmp::Reverse(it.burden.lines));
            steps.insert(place, joint);
        }
        steps
    }

    pub fn all_claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().chain(&self.leftovers)
    }

    /// It names the heaviest claim, and counts the rest.
    pub fn title(&self) -> String {
        let first = &self.claims[0];
        let site = &first.sites[0];
        let name =
            site.symbol.as_deref().filter(|it| *it != "default").unwrap_or(paths::file_name(&site.file));
        let (verb, noun) = match (first.action, site.label.as_str()) {
            (ActionKind::Simplify, "branch") => ("Remove", "dead branch"),
            (ActionKind::DropExport, _) => ("Remove", "needless export"),
            (ActionKind::MoveDependency, _) => ("Move", "misplaced dependency"),
            (ActionKind::Inline, _) => ("Inline", "wrapper"),
            (ActionKind::Merge, _) => ("Merge", "copied function"),
            (_, label) => ("Remove", &*format!("unused {label}")),
        };
        let what = match self.claims.len() - 1 {
            0 if site.kind == SiteKind::Span => format!("{noun} of {name}"),
            0 => format!("{noun} {name}"),
            _ if site.kind == SiteKind::Span
                || self.claims.iter().all(|it| it.action == ActionKind::DeleteFile) =>
            {
                wording::count(self.claims.len(), noun)
            }
            others => format!("{noun} {name} and {others} more"),
        };
        let holds_all =
            |folder: &&str| self.claims.iter().all(|it| paths::is_within(&it.sites[0].file, folder));
        let home = paths::ancestors(paths::parent(&site.file)).find(holds_all).unwrap_or_default();
        let places = [home, paths::file_name(home)].into_iter().filter(|it| !it.is_empty());
        let mut titles = places.map(|place| format!("{verb} {what} in {place}"));
        titles.find(|it| it.len() <= WIDEST_TITLE).unwrap_or(format!("{verb} {what}"))
    }
}

pub(super) fn removal_of(steps: &[Step]) -> Removal {
    Removal::union(steps.iter().map(|it| &it.removal))
}

/// Whether carrying out a claim leaves a lockfile out of date.
pub(super) fn needs_locking(facts: &Facts, claim: &Claim) -> bool {
    let mut manifests = claim.sites.iter().filter(|it| it.kind == SiteKind::Dependency);
    manifests.any(|site| facts.package_of(site).is_some_and(|it| it.commands.lock.is_some()))
}

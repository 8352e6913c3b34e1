//! The page of `arrears collect`.

use std::collections::BTreeMap;

use arrears_model::wording::count;
use arrears_model::{Claim, Collection, Finding, Lens, SiteKind, Status};
use serde::Serialize;

use super::excerpt::{Excerpt, Excerpts, Read};
use super::fill;
use super::treemap::{self, Tile, Treemap};
use crate::{groups, phrases};

const CLAIMS_WITH_SOURCE: usize = 4;
const SITES_WITH_SOURCE: usize = 2;
const DIFFERENCES_SHOWN: usize = 10;

#[derive(Serialize)]
struct View<'a> {
    repository: &'a str,
    subject: String,
    summary: &'a arrears_model::Summary,
    not_analysed: Option<String>,
    method: &'a arrears_model::Method,
    treemap: Treemap<'a>,
    findings: Vec<FindingView<'a>>,
    no_findings: &'static str,
    open: Vec<ClaimView<'a>>,
    hints: Vec<ClaimView<'a>>,
    questions: &'a [arrears_model::Doubt],
    retained: Vec<ClaimView<'a>>,
    unvalidated: Vec<ClaimView<'a>>,
    gaps: Vec<(String, &'a str)>,
    external_evidence: Vec<String>,
    proof: Option<String>,
}

#[derive(Serialize)]
struct FindingView<'a> {
    finding: &'a Finding,
    verdict: &'static str,
    payoff: String,
    activity: Option<String>,
    paths: Vec<&'a str>,
    is_mechanical: bool,
    claims: Vec<ClaimView<'a>>,
}

#[derive(Serialize)]
struct ClaimView<'a> {
    claim: &'a Claim,
    sites: Vec<(String, Option<Excerpt>)>,
    differences: Vec<(String, String)>,
    last_caller: Option<String>,
    history: Vec<String>,
    verdict: &'static str,
}

pub fn collection(repository: &str, collection: &Collection, read: Read<'_>) -> String {
    let mut excerpts = Excerpts::new(read);
    let all = groups::top_findings(collection, usize::MAX);
    let findings =
        all.iter().map(|(finding, claims)| FindingView::new(finding, claims, &mut excerpts)).collect();
    let mut section = |status| {
        let own = collection.claims.iter().filter(|it| it.status == status);
        own.map(|it| {
            ClaimView::new(it, matches!(status, Status::NeedsMeasurement | Status::Hint), &mut excerpts)
        })
        .collect()
    };
    let view = View {
        repository,
        subject: phrases::subject(collection),
        summary: &collection.summary,
        not_analysed: arrears_model::Unanalysed::sentence(&collection.summary.not_analysed),
        method: &collection.method,
        treemap: treemap::lay_out(tiles(all.iter().flat_map(|it| it.1.iter().copied()))),
        findings,
        no_findings: phrases::no_findings(collection),
        open: section(Status::NeedsMeasurement),
        hints: section(Status::Hint),
        questions: &collection.doubts,
        retained: section(Status::Retained),
        unvalidated: section(Status::Unvalidated),
        gaps: collection.gaps.iter().map(|it| (phrases::gap_location(it), it.reason.as_str())).collect(),
        external_evidence: phrases::external_evidence(&collection.method),
        proof: collection.proof.as_deref().map(phrases::proof),
    };
    fill(include_str!("../../templates/html/collection.html"), view)
}

/// Each file by the lines that these claims are about, in the colour of the lens that has the most.
fn tiles<'a>(claims: impl Iterator<Item = &'a Claim>) -> Vec<Tile<'a>> {
    let mut files = BTreeMap::<&str, BTreeMap<Lens, usize>>::new();
    for claim in claims {
        for site in claim.subjects() {
            *files.entry(&site.file).or_default().entry(claim.lens).or_default() += match claim.action {
                arrears_model::ActionKind::DropExport => 1,
                _ => site.end_line.saturating_sub(site.start_line) as usize + 1,
            };
        }
    }
    let tile = |(path, lenses): (&'a str, BTreeMap<Lens, usize>)| {
        let (weight, lens) = (lenses.values().sum(), lenses.iter().max_by_key(|it| it.1)?.0);
        Some(Tile { path, weight, tone: lens.to_string(), caption: count(weight, "line") })
    };
    files.into_iter().filter_map(tile).collect()
}

impl<'a> FindingView<'a> {
    fn new(finding: &'a Finding, claims: &[&'a Claim], excerpts: &mut Excerpts<'_>) -> Self {
        let mut paths = Vec::from_iter(claims.iter().flat_map(|it| &it.sites).map(|it| it.file.as_str()));
        paths.sort_unstable();
        paths.dedup();
        let view =
            |(at, claim): (usize, &&'a Claim)| ClaimView::new(claim, at < CLAIMS_WITH_SOURCE, excerpts);
        Self {
            finding,
            verdict: phrases::verdict(Status::Finding, Some(finding.tier)),
            payoff: phrases::payoff(finding, claims),
            activity: finding.activity.as_ref().map(phrases::activity),
            paths,
            is_mechanical: claims.iter().all(|it| it.has_patch()),
            claims: claims.iter().enumerate().map(view).collect(),
        }
    }
}

impl<'a> ClaimView<'a> {
    fn new(claim: &'a Claim, has_source: bool, excerpts: &mut Excerpts<'_>) -> Self {
        let sites = claim.sites.iter().enumerate().map(|(at, site)| {
            // Two copies stand side by side. The other sites of any other claim are mere mentions.
            let is_shown = has_source && at < SITES_WITH_SOURCE.min(claim.subjects().len());
            let last = if site.kind == SiteKind::Dependency { site.start_line } else { site.end_line };
            (
                phrases::location(site),
                is_shown.then(|| excerpts.of(&site.file, site.start_line, last)).flatten(),
            )
        });
        let differences = claim.copies.iter().flat_map(|it| &it.differences).take(DIFFERENCES_SHOWN);
        Self {
            claim,
            sites: sites.collect(),
            differences: differences.map(|it| phrases::difference(claim, it)).collect(),
            history: phrases::history(claim),
            verdict: phrases::verdict(claim.status, claim.tier),
            last_caller: claim
                .last_caller
                .as_ref()
                .map(|it| phrases::last_caller(it, &phrases::name_of(claim))),
        }
    }
}

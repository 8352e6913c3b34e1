//! The full report of `arrears collect`.

use arrears_model::{Check, Claim, Collection, Doubt, Finding, Method, Site, Status, Summary, Trial};
use serde::Serialize;

use super::{Capped, fill_page};
use crate::{groups, phrases};

const REASONS_SHOWN: usize = 20;
const CLAIMS_PER_REASON: usize = 5;
const HINTS_SHOWN: usize = 100;
const GAPS_SHOWN: usize = 50;
const DIFFERENCES_SHOWN: usize = 10;

pub fn report(collection: &Collection, top: usize) -> String {
    let unasked = groups::unasked(collection);
    let section = |status| {
        let groups = groups::by_reason(unasked.iter().copied(), status);
        Capped::new(&groups, REASONS_SHOWN, |group| {
            Capped::new(group, CLAIMS_PER_REASON, |claim| ClaimView::new(claim))
        })
    };
    let findings = groups::top_findings(collection, top).into_iter().map(FindingView::new).collect();
    let view = View {
        subject: phrases::subject(collection),
        summary: &collection.summary,
        crossings: phrases::crossings(collection),
        not_analysed: arrears_model::Unanalysed::sentence(&collection.summary.not_analysed),
        findings: Capped { shown: findings, more: collection.findings.len().saturating_sub(top) },
        no_findings: collection.findings.is_empty().then(|| phrases::no_findings(collection)),
        questions: Capped::new(&groups::questions(collection), REASONS_SHOWN, |(doubt, claims)| {
            (*doubt, Capped::new(claims, CLAIMS_PER_REASON, |claim| ClaimView::new(claim)))
        }),
        needs_measurement: section(Status::NeedsMeasurement),
        hints: Capped::new(
            &Vec::from_iter(unasked.iter().filter(|it| it.status == Status::Hint)),
            HINTS_SHOWN,
            |it| ClaimView::new(it),
        ),
        retained: section(Status::Retained),
        unvalidated: section(Status::Unvalidated),
        gaps: Capped::new(&collection.gaps, GAPS_SHOWN, |gap| {
            (phrases::gap_location(gap), gap.reason.clone())
        }),
        method: &collection.method,
        external_evidence: phrases::external_evidence(&collection.method),
        proof: collection.proof.as_ref().map(|trials| ProofView::new(trials, &collection.claims)),
    };
    fill_page(include_str!("../../templates/report.md"), view)
}

/// Groups of claims with one reason.
type Section<'a> = Capped<Capped<ClaimView<'a>>>;

#[derive(Serialize)]
struct View<'a> {
    subject: String,
    summary: &'a Summary,
    not_analysed: Option<String>,
    crossings: Vec<(&'static str, &'a [arrears_model::Crossing])>,
    findings: Capped<FindingView<'a>>,
    no_findings: Option<&'static str>,
    questions: Capped<(&'a Doubt, Capped<ClaimView<'a>>)>,
    needs_measurement: Section<'a>,
    hints: Capped<ClaimView<'a>>,
    retained: Section<'a>,
    unvalidated: Section<'a>,
    gaps: Capped<(String, String)>,
    method: &'a Method,
    external_evidence: Vec<String>,
    proof: Option<ProofView<'a>>,
}

/// With each output as its lines.
#[derive(Serialize)]
struct ProofView<'a> {
    summary: String,
    trials: Vec<(&'a Trial, Vec<&'a str>)>,
    setbacks: Capped<(Vec<ClaimView<'a>>, &'a str, Vec<&'a str>)>,
}

impl<'a> ProofView<'a> {
    fn new(trials: &'a [Trial], claims: &'a [Claim]) -> Self {
        let lines = |output: &'a Option<String>| output.iter().flat_map(|it| it.lines()).collect();
        let setbacks = Capped::new(&groups::setbacks(trials, claims), REASONS_SHOWN, |(check, claims)| {
            (
                claims.iter().take(CLAIMS_PER_REASON).map(|it| ClaimView::new(it)).collect(),
                check.detail.as_str(),
                lines(&check.output),
            )
        });
        Self {
            summary: phrases::proof(trials),
            trials: trials.iter().map(|it| (it, lines(&it.output))).collect(),
            setbacks,
        }
    }
}

#[derive(Serialize)]
struct FindingView<'a> {
    finding: &'a Finding,
    verdict: &'static str,
    payoff: String,
    activity: Option<String>,
    claims: Vec<ClaimView<'a>>,
    /// Those of the heaviest claim.
    checks: &'a [Check],
}

impl<'a> FindingView<'a> {
    fn new((finding, claims): (&'a Finding, Vec<&'a Claim>)) -> Self {
        Self {
            finding,
            verdict: phrases::verdict(Status::Finding, Some(finding.tier)),
            payoff: phrases::payoff(finding, &claims),
            activity: finding.activity.as_ref().map(phrases::activity),
            checks: claims.first().map_or(&[], |claim| &claim.checks),
            claims: claims.into_iter().map(ClaimView::new).collect(),
        }
    }
}

#[derive(Serialize)]
struct ClaimView<'a> {
    id: &'a str,
    statement: &'a str,
    reason: &'a str,
    settled_by: Option<&'a str>,
    sites: Vec<SiteView<'a>>,
    differences: Capped<(String, String)>,
    last_caller: Option<String>,
    history: Vec<String>,
}

impl<'a> ClaimView<'a> {
    fn new(claim: &'a Claim) -> Self {
        Self {
            id: &claim.id.0,
            statement: &claim.statement,
            reason: &claim.reason,
            settled_by: claim.settled_by.as_deref(),
            sites: claim.sites.iter().map(SiteView::new).collect(),
            differences: Capped::new(
                claim.copies.as_ref().map_or(&[][..], |it| &it.differences),
                DIFFERENCES_SHOWN,
                |it| phrases::difference(claim, it),
            ),
            history: phrases::history(claim),
            last_caller: claim
                .last_caller
                .as_ref()
                .map(|it| phrases::last_caller(it, &phrases::name_of(claim))),
        }
    }
}

#[derive(Serialize)]
pub(super) struct SiteView<'a> {
    location: String,
    label: &'a str,
    symbol: Option<&'a str>,
}

impl<'a> SiteView<'a> {
    pub fn new(site: &'a Site) -> Self {
        Self { location: phrases::location(site), label: &site.label, symbol: site.symbol.as_deref() }
    }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;
    use crate::fixtures;

    #[test]
    fn the_layout_is_as_designed() {
        fixtures::assert_snapshot("report.md", &report(&fixtures::collection(), 1));
    }

    #[test]
    fn hostile_text_makes_no_markup() {
        for text in ["<img src=x> [a](b) |\n\n<hr>", "`<b>", "a` <b> `c", "\\`<b>`", "``<b>`` ![a](b)"] {
            let page = report(&fixtures::with_every_text(text), 5);
            let page = page.strip_prefix(arrears_model::REPORT_MARK).unwrap();
            let page =
                &page.replacen("<details><summary>Show them</summary>", "", 1).replacen("</details>", "", 1);
            let is_injected = |event: &Event<'_>| {
                matches!(
                    event,
                    Event::Html(_)
                        | Event::InlineHtml(_)
                        | Event::Start(Tag::Link { .. } | Tag::Image { .. })
                )
            };
            assert_eq!(Parser::new_ext(page, Options::ENABLE_TABLES).find(is_injected), None, "{text}");
        }
    }

    #[test]
    fn empty_sections_are_left_out() {
        let collection = Collection {
            findings: vec![],
            claims: vec![],
            doubts: vec![],
            gaps: vec![],
            ..fixtures::collection()
        };
        let page = report(&collection, 5);
        let headings: Vec<_> = page.lines().filter(|line| line.starts_with("## ")).collect();
        assert_eq!(headings, ["## Summary", "## Findings", "## Method"]);
        assert!(page.contains("No findings"));
    }
}

//! Findings for a code host to show beside the code: SARIF, GitLab's Code Quality and GitHub's annotations.
//!
//! Each has one entry for each confirmed claim, in the order of the findings, and no other claim.

use arrears_model::{Claim, Collection, Finding, Lens, Site};
use arrears_workflows::collect::RulePage;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::untrusted::visible;
use crate::{groups, json};

/// GitHub keeps no more of a run.
const MOST_RESULTS: usize = 5000;
const MOST_RELATED: usize = 20;
const IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

struct Entry<'a> {
    finding: &'a Finding,
    claim: &'a Claim,
    site: &'a Site,
}

fn entries(collection: &Collection) -> impl Iterator<Item = Entry<'_>> {
    let all = groups::top_findings(collection, usize::MAX).into_iter();
    all.flat_map(|(finding, claims)| {
        claims.into_iter().filter_map(move |claim| Some(Entry { finding, claim, site: claim.sites.first()? }))
    })
}

impl Entry<'_> {
    fn message(&self) -> String {
        let Self { claim, .. } = self;
        let command = if claim.has_patch() { "patch" } else { "why" };
        let cautions = String::from_iter(claim.cautions.iter().map(|it| format!(" {it}")));
        visible(&format!(
            "{} {}{cautions} See `arrears {command} {}`.",
            claim.statement,
            claim.reason,
            claim.id.short()
        ))
    }

    /// Only dead code fails `--check` unasked.
    fn is_dead_code(&self) -> bool {
        self.claim.lens == Lens::UnusedCode
    }
}

fn lines(site: &Site) -> (u32, u32) {
    (site.start_line.max(1), site.end_line.max(site.start_line).max(1))
}

fn location(site: &Site) -> Value {
    let (first, last) = lines(site);
    // A site is whole lines, and the end of a region is the first column after it.
    let region = json!({"startLine": first, "startColumn": 1, "endLine": last + 1, "endColumn": 1});
    let uri = utf8_percent_encode(&site.file, IN_A_URI).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": region}})
}

pub fn sarif(collection: &Collection, rules: &[RulePage]) -> String {
    let rule = |rule: &RulePage| {
        json!({
            "id": rule.rule,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.summary},
            "help": {"text": rule.about, "markdown": rule.about},
            "properties": {"tags": ["maintainability"]},
        })
    };
    let result = |entry: Entry| {
        let Entry { finding, claim, site } = entry;
        let others =
            claim.sites.iter().skip(1).chain(&claim.related).take(MOST_RELATED).zip(1..).map(|(site, id)| {
                let mut related = location(site);
                (related["id"], related["message"]) = (json!(id), json!({"text": site.label}));
                related
            });
        json!({
            "ruleId": claim.rule,
            "level": if entry.is_dead_code() { "warning" } else { "note" },
            // Brackets would start a link, and braces a placeholder.
            "message": {"text": entry.message().replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")},
            "locations": [location(site)],
            "relatedLocations": Vec::from_iter(others),
            // `primaryLocationLineHash` is GitHub's own: its upload works that out, and warns of any other value.
            "partialFingerprints": {"arrearsClaimId/v1": claim.id},
            "properties": {"tier": claim.tier, "finding": finding.id, "rank": finding.rank},
        })
    };
    let left_out = entries(collection).count().checked_sub(MOST_RESULTS).filter(|&it| it > 0);
    let left_out = left_out.map(|it| format!("The {it} claims of the lowest rank are left out."));
    let gaps = collection.gaps.iter().map(|it| format!("{}: {}", it.file, it.reason));
    let notes = left_out
        .into_iter()
        .chain(gaps)
        .map(|it| json!({"level": "warning", "message": {"text": visible(&it)}}));
    json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "arrears", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.iter().map(rule))}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notes)}],
            "results": Vec::from_iter(entries(collection).take(MOST_RESULTS).map(result)),
        }],
    }))
}

pub fn gitlab(collection: &Collection) -> String {
    let issue = |entry: Entry| {
        let (begin, end) = lines(entry.site);
        json!({
            "description": entry.message(),
            "check_name": entry.claim.rule,
            "fingerprint": entry.claim.id,
            "severity": if entry.is_dead_code() { "major" } else { "minor" },
            "location": {"path": entry.site.file, "lines": {"begin": begin, "end": end}},
        })
    };
    json(&Vec::from_iter(entries(collection).map(issue)))
}

/// Commands for the runner, one to a line. No text can end its line or its property.
pub fn github(collection: &Collection) -> String {
    let data = |text: &str| visible(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |entry: Entry| {
        let (level, (first, last)) =
            (if entry.is_dead_code() { "warning" } else { "notice" }, lines(entry.site));
        let (file, title) = (property(&entry.site.file), property(&format!("arrears {}", entry.claim.rule)));
        format!(
            "::{level} file={file},line={first},endLine={last},title={title}::{}\n",
            data(&entry.message())
        )
    };
    let crossing = |it: &arrears_model::Crossing| {
        format!(
            "::error file={},line={},title=arrears boundary::{}\n",
            property(&it.file),
            it.line,
            data(&it.to_string())
        )
    };
    entries(collection).map(command).chain(collection.crossings.iter().map(crossing)).collect()
}

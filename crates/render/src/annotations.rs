//! Results for a code host to show beside the code: SARIF, GitLab's Code Quality and GitHub's annotations.

use std::collections::BTreeSet;

use arrears_model::{Claim, Collection, Crossing, Fate, Finding, FollowUp, Lens, Site, Sweep, Timing};
use arrears_workflows::collect::RulePage;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::untrusted::visible;
use crate::{groups, json};

/// GitHub keeps no more of a run.
const MOST_RESULTS: usize = 5000;
const MOST_RELATED: usize = 20;
const IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const BOUNDARY: &str = "boundary";

pub struct Annotations<'a> {
    /// In order of rank.
    entries: Vec<Entry<'a>>,
    /// As SARIF describes them.
    rules: Vec<Value>,
    /// What could not be examined.
    notes: Vec<String>,
    /// The name under which SARIF gives each ID.
    fingerprint: &'static str,
}

struct Entry<'a> {
    id: String,
    rule: &'a str,
    level: Level,
    message: String,
    file: &'a str,
    lines: (u32, u32),
    related: Vec<&'a Site>,
    properties: Value,
}

#[derive(Clone, Copy)]
enum Level {
    Error,
    Warning,
    Note,
}

impl<'a> Annotations<'a> {
    /// Each confirmed claim, in the order of the findings, and then each crossing of a boundary.
    pub fn of_collection(collection: &'a Collection, rules: &[RulePage]) -> Self {
        let findings = groups::top_findings(collection, usize::MAX).into_iter();
        let claims = findings
            .flat_map(|(finding, claims)| claims.into_iter().filter_map(|it| Entry::of_claim(finding, it)));
        let boundary = (!collection.crossings.is_empty())
            .then(|| rule(BOUNDARY, "A use crosses a boundary.", "arrears.toml forbids it."));
        Self {
            entries: claims.chain(collection.crossings.iter().map(Entry::of_crossing)).collect(),
            rules: rules.iter().map(|it| rule(it.rule, &it.summary, it.about)).chain(boundary).collect(),
            notes: collection.gaps.iter().map(|it| format!("{}: {}", it.file, it.reason)).collect(),
            fingerprint: "arrearsClaimId/v1",
        }
    }

    /// Each item that is not finished.
    pub fn of_sweep(sweep: &'a Sweep) -> Self {
        let open = || sweep.candidates.iter().filter(|it| it.fate != Fate::Closed);
        let describe = |kind: &str| {
            let summary = format!("A change left this behind: {}.", kind.replace('-', " "));
            rule(kind, &summary, "`arrears sweep` gives each item with its finish line.")
        };
        Self {
            entries: open().map(Entry::of_follow_up).collect(),
            rules: BTreeSet::from_iter(open().map(|it| it.kind.as_str())).into_iter().map(describe).collect(),
            notes: sweep.notes.clone(),
            fingerprint: "arrearsFollowUpId/v1",
        }
    }

    pub fn sarif(&self) -> String {
        let result = |entry: &Entry| {
            let others = entry.related.iter().take(MOST_RELATED).zip(1..).map(|(site, id)| {
                let mut related = location(&site.file, lines(site));
                (related["id"], related["message"]) = (json!(id), json!({"text": site.label}));
                related
            });
            json!({
                "ruleId": entry.rule,
                "level": (["error", "warning", "note"][entry.level as usize]),
                // Brackets would start a link, and braces a placeholder.
                "message": {"text": visible(&entry.message).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")},
                "locations": [location(entry.file, entry.lines)],
                "relatedLocations": Vec::from_iter(others),
                // `primaryLocationLineHash` is GitHub's own: its upload works that out, and warns of any other value.
                "partialFingerprints": {self.fingerprint: entry.id},
                "properties": entry.properties,
            })
        };
        let left_out = self.entries.len().checked_sub(MOST_RESULTS).filter(|&it| it > 0);
        let left_out = left_out.map(|it| format!("The {it} results of the lowest rank are left out."));
        let notes = left_out
            .iter()
            .chain(&self.notes)
            .map(|it| json!({"level": "warning", "message": {"text": visible(it)}}));
        json(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "arrears", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": self.rules}},
                "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notes)}],
                "results": Vec::from_iter(self.entries.iter().take(MOST_RESULTS).map(result)),
            }],
        }))
    }

    pub fn gitlab(&self) -> String {
        let issue = |entry: &Entry| {
            json!({
                "description": visible(&entry.message),
                "check_name": entry.rule,
                "fingerprint": entry.id,
                "severity": (["blocker", "major", "minor"][entry.level as usize]),
                "location": {"path": entry.file, "lines": {"begin": entry.lines.0, "end": entry.lines.1}},
            })
        };
        json(&Vec::from_iter(self.entries.iter().map(issue)))
    }

    /// Commands for the runner, one to a line. No text can end its line or its property.
    pub fn github(&self) -> String {
        let data = |text: &str| visible(text).replace('%', "%25");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let command = |entry: &Entry| {
            let (level, (first, last)) = (["error", "warning", "notice"][entry.level as usize], entry.lines);
            let (file, title) = (property(entry.file), property(&format!("arrears {}", entry.rule)));
            format!(
                "::{level} file={file},line={first},endLine={last},title={title}::{}\n",
                data(&entry.message)
            )
        };
        self.entries.iter().map(command).collect()
    }
}

impl<'a> Entry<'a> {
    fn of_claim(finding: &Finding, claim: &'a Claim) -> Option<Self> {
        let (site, others) = claim.sites.split_first()?;
        let command = if claim.has_patch() { "patch" } else { "why" };
        let cautions = String::from_iter(claim.cautions.iter().map(|it| format!(" {it}")));
        Some(Self {
            id: claim.id.0.clone(),
            rule: &claim.rule,
            // Only dead code fails `--check` unasked.
            level: if claim.lens == Lens::UnusedCode { Level::Warning } else { Level::Note },
            message: format!(
                "{} {}{cautions} See `arrears {command} {}`.",
                claim.statement,
                claim.reason,
                claim.id.short()
            ),
            file: &site.file,
            lines: lines(site),
            related: others.iter().chain(&claim.related).collect(),
            properties: json!({"tier": claim.tier, "finding": finding.id, "rank": finding.rank}),
        })
    }

    fn of_crossing(crossing: &'a Crossing) -> Self {
        Self {
            id: format!("{} {}", crossing.file, crossing.target),
            rule: BOUNDARY,
            level: Level::Error,
            message: crossing.to_string(),
            file: &crossing.file,
            lines: (crossing.line.max(1), crossing.line.max(1)),
            related: Vec::new(),
            properties: json!({}),
        }
    }

    fn of_follow_up(item: &'a FollowUp) -> Self {
        let line = item.line.unwrap_or(1).max(1);
        Self {
            id: item.id.clone(),
            rule: item.kind.as_str(),
            level: match item.timing {
                _ if item.blocks_merge => Level::Error,
                Timing::Now => Level::Warning,
                Timing::Later => Level::Note,
            },
            message: format!("{}. {} Done when: {}", item.title, item.evidence, item.finish_line),
            file: &item.path,
            lines: (line, line),
            related: Vec::new(),
            properties: json!({"score": item.score, "timing": item.timing}),
        }
    }
}

fn rule(id: &str, summary: &str, about: &str) -> Value {
    json!({
        "id": id,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": about, "markdown": about},
        "properties": {"tags": ["maintainability"]},
    })
}

fn lines(site: &Site) -> (u32, u32) {
    (site.start_line.max(1), site.end_line.max(site.start_line).max(1))
}

fn location(file: &str, (first, last): (u32, u32)) -> Value {
    // A site is whole lines, and the end of a region is the first column after it.
    let region = json!({"startLine": first, "startColumn": 1, "endLine": last + 1, "endColumn": 1});
    let uri = utf8_percent_encode(file, IN_A_URI).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": region}})
}

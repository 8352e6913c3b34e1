//! The report of `arrears report`, and the pull request that carries it.

use std::collections::BTreeMap;

use arrears_model::{Hotspot, Item, Metric, Report, ResolvedItem, Severity, SignalKind, TrendPoint, paths};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::{Capped, fill, fill_page};
use crate::{groups, phrases};

const WATCH_SHOWN: usize = 15;
const RESOLVED_SHOWN: usize = 15;
const TREND_SHOWN: usize = 12;
const FOLDERS_SHOWN: usize = 3;
const IN_A_PULL_REQUEST: usize = 5;
const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');

pub fn debt(report: &Report) -> String {
    fill_page(include_str!("../../templates/debt.md"), View::new(report))
}

pub fn debt_pull_request(report: &Report) -> String {
    fill(include_str!("../../templates/debt-pull-request.md"), View::new(report))
}

#[derive(Serialize)]
struct View<'a> {
    report: &'a Report,
    summary: String,
    changes: String,
    /// As a link.
    previous: Option<String>,
    sections: [(&'static str, &'static str, Capped<Row<'a>>); 3],
    resolved: Capped<&'a ResolvedItem>,
    trend: &'a [TrendPoint],
    kinds: Vec<(SignalKind, usize)>,
    dense: Vec<&'a Hotspot>,
    urgent: Vec<Row<'a>>,
    fixed: Capped<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    status: &'static str,
    severity: &'static str,
    category: String,
    kind: &'static str,
    place: String,
    evidence: &'a str,
    recommendation: &'a str,
}

impl<'a> View<'a> {
    fn new(report: &'a Report) -> Self {
        let rows = |severity, most| Capped::new(&groups::items(report, severity), most, |it| Row::new(it));
        let mut kinds = BTreeMap::new();
        report.items.iter().for_each(|it| *kinds.entry(it.kind).or_default() += 1);
        let route = paths::route(paths::parent(&report.report_file), &report.previous_report);
        let urgent = report.items.iter().filter(|it| it.severity != Severity::Watch);
        Self {
            report,
            summary: phrases::debt(&report.counts) + ".",
            changes: phrases::debt_changes(&report.counts),
            previous: (!route.is_empty() && !report.previous_report.is_empty())
                .then(|| utf8_percent_encode(&route, IN_A_LINK).to_string()),
            sections: [
                (
                    "Critical",
                    "These already break a build or a release, or leave one open to tampering.",
                    rows(Severity::Critical, usize::MAX),
                ),
                (
                    "High-Priority",
                    "These are likely to cause trouble, or stand where much work happens.",
                    rows(Severity::High, usize::MAX),
                ),
                (
                    "Watch",
                    "What is new comes first, and the kinds take turns.",
                    rows(Severity::Watch, WATCH_SHOWN),
                ),
            ],
            resolved: Capped::new(&Vec::from_iter(&report.resolved), RESOLVED_SHOWN, |&it| it),
            trend: &report.trend[report.trend.len().saturating_sub(TREND_SHOWN)..],
            kinds: kinds.into_iter().collect(),
            dense: report
                .hotspots
                .iter()
                .filter(|it| it.metric == Metric::SignalDensity)
                .take(FOLDERS_SHOWN)
                .collect(),
            urgent: urgent.take(IN_A_PULL_REQUEST).map(Row::new).collect(),
            fixed: Capped::new(
                &Vec::from_iter(report.items.iter().filter(|it| it.fixed)),
                RESOLVED_SHOWN,
                |it| Row::new(it),
            ),
        }
    }
}

impl<'a> Row<'a> {
    fn new(item: &'a Item) -> Self {
        Self {
            status: phrases::recurrence(item.status),
            severity: phrases::severity(item.severity),
            category: item.category.as_str().replace('_', " "),
            kind: item.kind.as_str(),
            place: phrases::item_location(item),
            evidence: &item.evidence,
            recommendation: if item.fixed {
                "Repaired along with this report."
            } else {
                &item.recommendation
            },
        }
    }
}

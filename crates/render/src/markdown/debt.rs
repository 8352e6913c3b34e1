//! The report of `arrears report`, and the pull request that carries it.

use std::collections::BTreeMap;

use arrears_model::{Hotspot, Item, Metric, Report, ResolvedItem, Severity, SignalKind, TrendPoint, paths};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::{Capped, fill, fill_page};
use crate::{debt_phrases as phrases, groups};

const FILES_WATCHED: usize = 10;
const ROWS_FOR_A_FILE: usize = 2;
const OPENED_SHOWN: usize = 5;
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
    period: Option<String>,
    opened: Capped<Row<'a>>,
    hot_files: Vec<[String; 5]>,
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
    evidence: String,
    recommendation: &'a str,
}

impl<'a> View<'a> {
    fn new(report: &'a Report) -> Self {
        let rows = |severity| Capped::new(&groups::items(report, severity), usize::MAX, |it| Row::new(it));
        let mut kinds = BTreeMap::new();
        report.items.iter().for_each(|it| *kinds.entry(it.kind).or_default() += 1);
        let route = paths::route(paths::parent(&report.report_file), &report.previous_report);
        let urgent = report.items.iter().filter(|it| it.severity != Severity::Watch);
        Self {
            report,
            summary: phrases::sections(&report.counts) + ".",
            period: phrases::period(report),
            opened: Capped::new(&groups::opened(report), OPENED_SHOWN, |it| Row::new(it)),
            hot_files: (report.hot_files.iter())
                .map(|it| {
                    [
                        it.path.clone(),
                        phrases::heat(it),
                        phrases::functions(it),
                        phrases::owner(it),
                        it.next_step.clone(),
                    ]
                })
                .collect(),
            previous: (!route.is_empty() && !report.previous_report.is_empty())
                .then(|| utf8_percent_encode(&route, IN_A_LINK).to_string()),
            sections: [
                (
                    "Critical",
                    "These already break a build or a release, or leave one open to tampering.",
                    rows(Severity::Critical),
                ),
                (
                    "High-Priority",
                    "These are likely to cause trouble, or stand where much work happens.",
                    rows(Severity::High),
                ),
                (
                    "Watch",
                    "By file, the costliest first: the lines at stake, times how often the file changes.",
                    watched(report),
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

/// The first rows of the first files. The last of each counts the rest of its file.
fn watched(report: &Report) -> Capped<Row<'_>> {
    let items = groups::items(report, Severity::Watch);
    let (mut shown, mut more) = (Vec::<Row>::new(), items.len());
    for file in items.chunk_by(|a, b| a.path == b.path).take(FILES_WATCHED) {
        let (first, rest) = file.split_at(file.len().min(ROWS_FOR_A_FILE));
        shown.extend(first.iter().map(|it| Row::new(it)));
        if let Some(last) = shown.last_mut().filter(|_| !rest.is_empty()) {
            last.evidence += &format!(" {}", phrases::more_here(rest));
        }
        more -= file.len();
    }
    Capped { shown, more }
}

impl<'a> Row<'a> {
    fn new(item: &'a Item) -> Self {
        Self {
            status: phrases::recurrence(item.status),
            severity: phrases::severity(item.severity),
            category: item.category.as_str().replace('_', " "),
            kind: item.kind.as_str(),
            place: phrases::item_location(item),
            evidence: item.evidence.clone(),
            recommendation: if item.fixed {
                "Repaired along with this report."
            } else {
                &item.recommendation
            },
        }
    }
}

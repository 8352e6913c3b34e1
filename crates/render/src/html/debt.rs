//! The page of `arrears report`.

use std::collections::BTreeMap;

use arrears_model::wording::count;
use arrears_model::{Item, Metric, Report, Severity};
use serde_json::json;

use super::excerpt::{Excerpts, Read};
use super::fill;
use super::treemap::{self, Tile};
use crate::{groups, phrases};

/// Half a year of weekly reports.
const TREND_SHOWN: usize = 26;

pub fn debt(repository: &str, report: &Report, read: Read<'_>) -> String {
    let mut excerpts = Excerpts::new(read);
    let mut row = |item: &Item| {
        let place = phrases::item_location(item);
        let source = (place != item.path).then(|| excerpts.of(&item.path, item.line, item.line));
        json!({"item": item, "place": place, "source": source})
    };
    let mut section = |&severity: &Severity| {
        json!([
            severity,
            phrases::severity(severity),
            Vec::from_iter(groups::items(report, severity).into_iter().map(&mut row))
        ])
    };
    let view = json!({
        "repository": repository,
        "report": report,
        "sections": Vec::from_iter(Severity::ALL.iter().map(&mut section)),
        "trend": report.trend[report.trend.len().saturating_sub(TREND_SHOWN)..],
        "treemap": treemap::lay_out(tiles(report)),
    });
    fill(include_str!("../../templates/html/debt.html"), view)
}

/// Each file by its items, in a colour that says how much it changes.
fn tiles(report: &Report) -> Vec<Tile<'_>> {
    let mut files = BTreeMap::<&str, usize>::new();
    report.items.iter().for_each(|it| *files.entry(&it.path).or_default() += 1);
    let churned = report.hotspots.iter().filter(|it| it.metric == Metric::Churn);
    let commits =
        BTreeMap::from_iter(churned.map(|it| (it.path.as_str(), it.value.as_u64().unwrap_or(0) as usize)));
    let most = commits.values().copied().max().unwrap_or(0);
    let tiles = files.into_iter().map(|(path, weight)| {
        let commits = commits.get(path).copied();
        let churn = commits.map(|it| format!(", {}", count(it, "commit"))).unwrap_or_default();
        Tile {
            path,
            weight,
            tone: treemap::heat(commits.unwrap_or(0), most),
            caption: count(weight, "item") + &churn,
        }
    });
    tiles.collect()
}

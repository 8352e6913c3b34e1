//! The page of `arrears report`.

use arrears_model::wording::count;
use arrears_model::{Item, Report, Severity};
use serde_json::json;

use super::excerpt::{Excerpts, Read};
use super::fill;
use super::treemap::{self, Tile};
use crate::{debt_phrases as phrases, groups};

/// Half a year of weekly reports.
const TREND_SHOWN: usize = 26;
const OPENED_SHOWN: usize = 5;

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
        "period": phrases::period(report),
        "opened": Vec::from_iter(groups::opened(report).iter().take(OPENED_SHOWN).map(|it| format!("`{}`: {}", phrases::item_location(it), it.evidence))),
        "hot_files": Vec::from_iter(report.hot_files.iter().map(|it| json!([it, phrases::heat(it), phrases::functions(it), phrases::owner(it)]))),
        "is_first": report.trend.iter().filter(|it| it.commit.is_none()).count() == 1,
        "trend": report.trend[report.trend.len().saturating_sub(TREND_SHOWN)..],
        "treemap": treemap::lay_out(tiles(report)),
    });
    fill(include_str!("../../templates/html/debt.html"), view)
}

/// Each file by its items, in a colour that says how much it changes.
fn tiles(report: &Report) -> Vec<Tile<'_>> {
    let most = report.files.iter().map(|it| it.commits).max().unwrap_or(0);
    let tiles = report.files.iter().map(|it| Tile {
        path: &it.path,
        weight: it.items,
        // By the root, or one busy file would leave all the others pale.
        tone: treemap::heat(it.commits.isqrt(), most.isqrt()),
        caption: format!("{}, {}", count(it.items, "item"), count(it.commits, "commit")),
    });
    tiles.collect()
}

//! The files that change most, and the folders with the most signals for their size.

use std::collections::BTreeMap;

use arrears_model::{FileTraits, Hotspot, Metric, Signal, paths};
use serde_json::Number;

use super::{Churn, DAY, Field};

const FEWEST_SIGNALS: usize = 5;
const DENSEST: usize = 10;

pub fn find(field: &Field, signals: &[Signal]) -> Vec<Hotspot> {
    let (facts, Churn { days, fewest, top }) = (field.facts, field.churn);
    let files = || {
        facts
            .files
            .iter()
            .filter(|it| it.traits.contains(FileTraits::MAINTAINED) && !(field.is_pruned)(&it.path))
    };
    let since = field.now.as_second() - i64::from(days) * DAY;
    // Each release and each upgrade changes a manifest.
    let edited = files().filter(|it| it.language.is_some() || it.package.is_none());
    let commits = edited.filter_map(|it| {
        Some((facts.history.as_ref()?.activity([it.path.as_str()], since).commits, &it.path))
    });
    let mut churned = Vec::from_iter(commits.filter(|&(commits, _)| commits >= fewest.max(1)));
    churned.sort_by_key(|&(commits, _)| std::cmp::Reverse(commits));
    let churned = churned.into_iter().take(top).map(|(commits, path)| Hotspot {
        path: path.clone(),
        metric: Metric::Churn,
        value: commits.into(),
        window: format!("{days}.days"),
    });

    let mut folders = BTreeMap::<_, (usize, usize)>::new();
    signals.iter().for_each(|it| folders.entry(paths::parent(&it.path)).or_default().0 += 1);
    files().for_each(|it| _ = folders.entry(paths::parent(&it.path)).and_modify(|(_, files)| *files += 1));
    let crowded = folders.into_iter().filter(|(_, (signals, _))| *signals >= FEWEST_SIGNALS);
    let mut dense =
        Vec::from_iter(crowded.map(|(folder, (signals, files))| (signals * 10 / files.max(1), folder)));
    dense.sort_by_key(|&(tenths, _)| std::cmp::Reverse(tenths));
    let dense = dense.into_iter().take(DENSEST).filter_map(|(tenths, folder)| {
        let (path, value) = (
            if folder.is_empty() { "." } else { folder }.to_owned(),
            Number::from_f64(tenths as f64 / 10.0)?,
        );
        Some(Hotspot { path, metric: Metric::SignalDensity, value, window: "now".to_owned() })
    });
    churned.chain(dense).collect()
}

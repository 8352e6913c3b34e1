//! The files that change most, and the folders with the most signals for their size.

use std::collections::BTreeMap;

use arrears_model::{Facts, File, FileTraits, Hotspot, Metric, Signal, TokenKind, paths};
use serde_json::Number;

use super::{Churn, Field};

const FEWEST_SIGNALS: usize = 5;
const DENSEST: usize = 10;
/// Editing these is not the upkeep of code.
const DATA_AND_PROSE: &[&str] = &[
    "adoc",
    "arb",
    "csv",
    "ftl",
    "json",
    "md",
    "mdx",
    "po",
    "pot",
    "properties",
    "resx",
    "rst",
    "snap",
    "strings",
    "svg",
    "tsv",
    "txt",
    "xlf",
    "xliff",
];
const TRANSLATIONS: &[&str] = &["i18n", "l10n", "lang", "locale", "locales", "translations"];

pub fn find(field: &Field, signals: &[Signal]) -> Vec<Hotspot> {
    let (facts, Churn { days, fewest, top }) = (field.facts, field.churn);
    let files = || {
        facts
            .files
            .iter()
            .filter(|it| it.traits.contains(FileTraits::MAINTAINED) && !(field.is_pruned)(&it.path))
    };
    // Each release and each upgrade changes a manifest.
    let edited = files().filter(|it| (it.language.is_some() || it.package.is_none()) && !is_data(facts, it));
    let commits = edited.map(|it| (field.recent_commits(&it.path), &it.path));
    let mut churned = Vec::from_iter(commits.filter(|&(commits, _)| commits >= fewest.max(1)));
    churned.sort_by_key(|&(commits, _)| std::cmp::Reverse(commits));
    let churned = churned.into_iter().take(top).map(|(commits, path)| Hotspot {
        path: path.clone(),
        metric: Metric::Churn,
        value: commits.into(),
        window: format!("{days}.days"),
    });

    let mut folders = BTreeMap::<_, (usize, usize)>::new();
    signals
        .iter()
        .filter(|it| it.is_debt)
        .for_each(|it| folders.entry(paths::parent(&it.path)).or_default().0 += 1);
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

/// A table, a translation or a page. In source code, that is many values and hardly a function.
fn is_data(facts: &Facts, file: &File) -> bool {
    let Some(code) = facts.file_id(&file.path).and_then(|it| facts.code_of(it)) else {
        return DATA_AND_PROSE.contains(&paths::extension(&file.path))
            || paths::parent(&file.path).split('/').any(|it| TRANSLATIONS.contains(&it));
    };
    let in_functions: usize = code.functions.iter().map(|it| it.1.whole.len()).sum();
    let values = code.tokens.iter().filter(|it| it.kind == TokenKind::Literal).count();
    values >= 20 && values * 8 >= code.tokens.len() && in_functions * 5 < code.tokens.len()
}

//! Links and paths that lead nowhere, and pages that their code has left behind.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{FactKind, FileFact, Fix, History, SignalKind, paths, wording};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::pages::{Destination, Pages};
use super::{DAY, Field, Sink, code};

/// Parts of the paths of pages that record their time, and of those whose links start from elsewhere.
const RECORDS: &[&str] =
    &["adr", "archive", "blog", "decisions", "migration", "plans", "posts", "rfcs", "versioned_docs"];
const IN_A_LINK: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'@');
const TEMPLATES: &[&str] = &["_template", "template/", "templates/"];

pub fn sense(field: &Field, sink: &mut Sink) {
    let (pages, history) = (Pages::new(field.facts), field.history);
    let mut cited = BTreeMap::<_, BTreeSet<_>>::new();
    for place @ (page, file_fact) in
        field.file_facts().filter(|(_, it)| matches!(it.what, FactKind::Link | FactKind::CitedPath))
    {
        let is_record = page.split(['/', '.', '-']).any(|it| RECORDS.contains(&it));
        let found = match file_fact.what {
            _ if TEMPLATES.iter().any(|it| page.to_lowercase().contains(it)) => None,
            FactKind::Link => link(&pages, history, sink, place),
            _ if is_record => None,
            _ => cited_path(&pages, history, sink, place),
        };
        let is_code = |path: &String| field.facts.file_at(path).is_some_and(|it| it.language.is_some());
        cited.entry(page).or_default().extend(found.filter(|it| is_code(it) && !is_record));
    }
    for (page, files) in cited {
        history.into_iter().for_each(|history| stale(field, history, sink, page, &files));
    }
}

/// The file that it leads to, if that is known.
fn link(
    pages: &Pages,
    history: Option<&History>,
    sink: &mut Sink,
    place @ (page, file_fact): (&str, &FileFact),
) -> Option<String> {
    let (written, anchor) = file_fact.text.split_once('#').unwrap_or((&file_fact.text, ""));
    let written =
        written.split('?').next().filter(|_| !file_fact.text.contains(['{', '<', '$', '*', '@', '|']))?;
    let [target, anchor] = [written, anchor].map(|it| percent_decode_str(it).decode_utf8_lossy());
    match if written.is_empty() { Destination::Found(page.to_owned()) } else { pages.follow(page, &target) } {
        Destination::Found(file) if pages.lacks_anchor(&file, &anchor) => {
            let detail = format!("The link {} names a heading that is not there.", code(&file_fact.text));
            sink.add(SignalKind::BrokenDocRef, place, detail, "Point it at a heading that exists.");
        }
        Destination::Found(file) => return Some(file),
        Destination::Missing(path) => {
            let moved = successor(pages, history, &path).map(|to| {
                let start = if written.starts_with("./") && paths::is_within(to, paths::parent(page)) {
                    "./"
                } else {
                    ""
                };
                let to = if written.starts_with('/') {
                    format!("/{to}")
                } else {
                    format!("{start}{}", paths::route(paths::parent(page), to))
                };
                Fix {
                    from: written.to_owned(),
                    to: utf8_percent_encode(&to, IN_A_LINK).to_string(),
                    is_in_code: false,
                }
            });
            broken(sink, place, format!("The link {} leads to no file.", code(&file_fact.text)), moved);
        }
        Destination::Unknown => {}
    }
    None
}

/// Most paths in prose are examples. One that history knows is not.
fn cited_path(
    pages: &Pages,
    history: Option<&History>,
    sink: &mut Sink,
    place @ (page, file_fact): (&str, &FileFact),
) -> Option<String> {
    let written = file_fact.text.as_str();
    let found = paths::ancestors(paths::parent(page))
        .filter_map(|it| paths::join(it, written))
        .find(|it| pages.exists(it));
    let is_known =
        history.is_some_and(|it| it.changes.contains_key(written) || it.renames.contains_key(written));
    // A page that names the new path too is telling of the move.
    let is_told = successor(pages, history, written).is_some_and(|it| pages.cites(page, it));
    if found.is_none() && is_known && !is_told && !pages.ends_some_path(written) {
        let moved = successor(pages, history, written).map(|to| Fix {
            from: written.to_owned(),
            to: to.to_owned(),
            is_in_code: true,
        });
        broken(sink, place, format!("It names {}, which is no longer there.", code(written)), moved);
    }
    found
}

fn successor<'a>(pages: &Pages, history: Option<&'a History>, path: &str) -> Option<&'a str> {
    history?.renames.get(path).map(String::as_str).filter(|it| pages.exists(it))
}

fn broken(sink: &mut Sink, place: (&str, &FileFact), detail: String, fix: Option<Fix>) {
    let recommendation = fix.as_ref().map_or("Correct it, or remove it.".to_owned(), |it| {
        format!("It was renamed: use {}.", code(&it.to))
    });
    sink.add(SignalKind::BrokenDocRef, place, detail, recommendation).fix = fix;
}

fn stale(field: &Field, history: &History, sink: &mut Sink, page: &str, files: &BTreeSet<String>) {
    let own =
        history.changes.get(page).and_then(|it| it.iter().map(|&it| history.commits[it as usize].time).max());
    // A page that is in none of the commits that were read is at least as old as they are.
    let Some(edited) = own.or(history.commits.last().filter(|_| history.is_cut_off).map(|it| it.time)) else {
        return;
    };
    let days = (field.now.as_second() - edited) / DAY;
    let commits = |file: &&String| history.activity([file.as_str()], edited + 1).commits;
    let Some(busiest) =
        files.iter().max_by_key(commits).filter(|it| days >= i64::from(field.stale_days) && commits(it) > 0)
    else {
        return;
    };
    let age = format!("{}{}", if own.is_some() { "" } else { "over " }, wording::count(days as usize, "day"));
    let detail = format!(
        "It was last changed {age} ago. {}, which it cites, has had {} since.",
        code(busiest),
        wording::count(commits(&busiest), "commit")
    );
    let file_fact = FileFact::new(1, busiest, FactKind::CitedPath);
    sink.add(SignalKind::StaleDoc, (page, &file_fact), detail, "Read it against that code.").key.clear();
}

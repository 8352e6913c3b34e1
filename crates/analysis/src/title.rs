//! What a finding is called.

use arrears_model::{ActionKind, Cause, Claim, Site, SiteKind, paths, wording};

use crate::graded::Graded;
use crate::rules::Method;

pub fn of(cluster: &[&Graded]) -> String {
    let claims: Vec<&Claim> = cluster.iter().map(|graded| &graded.claim).collect();
    let Method::Shape { noun, .. } = cluster[0].rule.method else { return of_unused(&claims) };
    let sites: Vec<_> = claims.iter().flat_map(|claim| &claim.sites).collect();
    let named = || sites[0].symbol.as_ref().map(|symbol| format!("`{symbol}`"));
    let subject = cluster[0].subject.clone().or_else(named).unwrap_or_default();
    let what = match claims[..] {
        [only] if let Some(fix) = only.copies.as_ref().and_then(|it| it.missed_fix.as_ref()) => {
            let name =
                only.sites[fix.fixed].symbol.as_ref().map_or("a block".to_owned(), |it| format!("`{it}`"));
            return format!(
                "A fix to {name} in {} may have missed its copy",
                paths::file_name(&only.sites[fix.fixed].file)
            );
        }
        [only] if only.copies.is_some() => format!("{} copies of {subject}", only.sites.len()),
        [_] => format!("{} {subject}", capitalised(noun)),
        [first, ..] if first.copies.is_some() => {
            format!("{} pieces of copied code, such as {subject},", claims.len())
        }
        _ => wording::count(claims.len(), noun),
    };
    in_common_place(what, &sites)
}

fn of_unused(claims: &[&Claim]) -> String {
    let subjects: Vec<_> = claims.iter().map(|claim| &claim.sites[0]).collect();
    let state = match (claims[0].action, claims[0].cause) {
        (ActionKind::MoveDependency, _) => "misplaced",
        (ActionKind::Simplify, _) => "dead",
        (_, Cause::TestOnly) => "test-only",
        _ => "unused",
    };
    if let [only] = subjects[..] {
        let state = capitalised(state);
        return match &only.symbol {
            Some(symbol) if only.kind != SiteKind::Span => {
                format!("{state} {} `{symbol}` in {}", only.label, only.file)
            }
            Some(_) => format!("{state} {} in {}", only.label, only.file),
            None => format!("{state} {} {}", only.label, only.file),
        };
    }

    let symbols = || subjects.iter().filter(|site| site.kind == SiteKind::Symbol);
    let are_alike = symbols().all(|site| symbols().next().is_some_and(|first| first.label == site.label));
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for site in &subjects {
        let label = if site.kind == SiteKind::Symbol && !are_alike { "symbol" } else { &site.label };
        match counts.iter_mut().find(|(known, _)| *known == label) {
            Some((_, count)) => *count += 1,
            None => counts.push((label, 1)),
        }
    }
    let parts: Vec<_> =
        counts.into_iter().map(|(label, count)| wording::count(count, &format!("{state} {label}"))).collect();
    in_common_place(wording::list(&parts), &subjects)
}

/// Adds the file or the folder that holds all the sites, unless that is the root.
fn in_common_place(what: String, sites: &[&Site]) -> String {
    let place = paths::ancestors(&sites[0].file)
        .find(|place| sites.iter().all(|site| paths::is_within(&site.file, place)));
    match place.unwrap_or_default() {
        "" => what.trim_end_matches(',').to_owned(),
        place if what.contains(&format!(" of {place}")) => what.trim_end_matches(',').to_owned(),
        place => format!("{what} in {place}"),
    }
}

fn capitalised(words: &str) -> String {
    format!("{}{}", words[..1].to_uppercase(), &words[1..])
}

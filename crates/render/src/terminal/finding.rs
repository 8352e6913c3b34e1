//! One finding of `arrears collect`, in a few lines.

use std::collections::BTreeMap;

use arrears_model::wording::{count, list_some, number};
use arrears_model::{ActionKind, Claim, Finding, Site, SiteKind, Tier, paths};

use super::line::{Line, Screen, WIDTH};
use super::{BAD, CODE, DOT, DOUBT, FAINT, GOOD, PLAIN, STRONG};
use crate::phrases::{self, short_id};

pub(super) const INDENT: usize = 4;
const SITES_SHOWN: usize = 3;
const DEPENDENCIES_SHOWN: usize = 8;
/// In characters. The key of a translation may be a whole letter.
const LONGEST_PHRASE: usize = 50;
const WARNINGS_SHOWN: usize = 2;

pub(super) fn finding(screen: &mut Screen, finding: &Finding, claims: &[&Claim]) {
    // The whole path stands below, with its lines.
    let file = claims.first().and_then(|it| it.sites.first()).map_or("", |it| &it.file);
    let title = finding.title.strip_suffix(file).filter(|it| it.ends_with(" in "));
    let title = title.map_or(finding.title.clone(), |it| format!("{it}{}", telling_end(file)));
    let title = Line::styled(STRONG, format!("{:>2}. ", finding.rank)).prose(STRONG, title);
    screen.paragraph(title, INDENT);

    let mut facts = Line::indented(INDENT).text(PLAIN, phrases::payoff(finding, claims));
    if finding.tier == Tier::C4 {
        facts = facts.text(FAINT, DOT).text(GOOD, "tested");
    }
    let owners = match &finding.owners[..] {
        [] => String::new(),
        [one, two, rest @ ..] if rest.len() > 1 => format!("{DOT}{one} {two} and {} more", rest.len()),
        all => format!("{DOT}{}", all.join(" ")),
    };
    let rest = format!("{DOT}{}{owners}", short_id(&finding.id.0));
    screen.paragraph(facts.text(FAINT, rest), INDENT);

    let all = Vec::from_iter(claims.iter().flat_map(|claim| &claim.sites));
    let (packages, code): (Vec<&Site>, Vec<_>) = all.iter().partition(|it| it.kind == SiteKind::Dependency);
    match (&all[..], finding.action.kind) {
        // The title has said it.
        ([only], _) if only.kind == SiteKind::File => {}
        ([first, others @ ..], ActionKind::Merge) => {
            screen.paragraph(Line::indented(INDENT).then(site(first)), INDENT + 2);
            sites(screen, others);
        }
        // The names are what a reader decides on.
        _ if packages.len() > 1 => {
            dependencies(screen, &packages);
            sites(screen, &code);
        }
        // The title counts claims, and one may have several declarations.
        _ if claims.len() > 1 => {
            let mut firsts = Vec::from_iter(claims.iter().flat_map(|it| it.sites.first()));
            firsts.dedup_by_key(|it| (&it.file, it.start_line, &it.symbol));
            sites(screen, &firsts)
        }
        _ => sites(screen, &all),
    }
    if let Some(insight) = phrases::insight(claims) {
        screen.paragraph(Line::indented(INDENT).prose(PLAIN, insight), INDENT);
    }
    warnings(screen, claims, WARNINGS_SHOWN);
    action(screen, finding, claims);
}

/// The name of a file, with its folder if many files have that name.
fn telling_end(path: &str) -> &str {
    let is_common = matches!(
        paths::stem(path),
        "__init__" | "index" | "lib" | "main" | "mod" | "page" | "route" | "utils"
    );
    path.rmatch_indices('/').nth(usize::from(is_common)).map_or(path, |(at, _)| &path[at + 1..])
}

/// A line for each manifest.
fn dependencies(screen: &mut Screen, all: &[&Site]) {
    let mut by_manifest = BTreeMap::<_, Vec<_>>::new();
    all.iter().for_each(|it| by_manifest.entry(&it.file).or_default().extend(it.symbol.clone()));
    let rest = by_manifest.len().saturating_sub(SITES_SHOWN);
    for (manifest, names) in by_manifest.into_iter().take(SITES_SHOWN) {
        let line = Line::indented(INDENT).text(PLAIN, format!("{manifest} "));
        screen.paragraph(line.text(CODE, list_some(names, DEPENDENCIES_SHOWN)), INDENT + 2);
    }
    if rest > 0 {
        screen.line(
            Line::indented(INDENT).text(FAINT, format!("and those of {}", count(rest, "more manifest"))),
        );
    }
}

/// The cautions, and what a fix changed in the copy that got it. Each is cut to `most` lines.
pub(super) fn warnings(screen: &mut Screen, claims: &[&Claim], most: usize) {
    for fix in claims.iter().filter_map(|it| it.copies.as_ref()?.missed_fix.as_ref()) {
        for (style, sign, lines) in [(BAD, '-', &fix.removed), (GOOD, '+', &fix.added)] {
            let rest = lines.len().saturating_sub(most);
            lines
                .iter()
                .take(most)
                .for_each(|it| screen.line(Line::indented(INDENT + 2).text(style, format!("{sign} {it}"))));
            if rest > 0 {
                screen.line(
                    Line::indented(INDENT + 2).text(FAINT, format!("  ({})", count(rest, "more line"))),
                );
            }
        }
    }
    let mut cautions = Vec::from_iter(claims.iter().flat_map(|it| &it.cautions));
    cautions.dedup();
    let rest = cautions.len().saturating_sub(most);
    for caution in cautions.into_iter().take(most) {
        screen.paragraph(Line::indented(INDENT).text(DOUBT, "! ").prose(PLAIN, caution), INDENT + 2);
    }
    if rest > 0 {
        screen.line(Line::indented(INDENT + 2).text(FAINT, format!("and {}", count(rest, "more caution"))));
    }
}

/// As many whole sites as fit on a line, and at least one.
fn sites(screen: &mut Screen, sites: &[&Site]) {
    let more = |shown: usize| match sites.len().saturating_sub(shown) {
        0 => Line::default(),
        more => Line::styled(FAINT, format!(" and {} more", number(more))),
    };
    let Some((first, others)) = sites.split_first() else { return };
    let (mut line, mut shown) = (Line::indented(INDENT).then(site(first)), 1);
    for next in others.iter().take(SITES_SHOWN - 1) {
        let longer = line.clone().text(FAINT, ", ").then(site(next));
        if longer.width() + more(shown + 1).width() > WIDTH {
            break;
        }
        (line, shown) = (longer, shown + 1);
    }
    screen.paragraph(line.then(more(shown)), INDENT + 2);
}

pub(super) fn site(site: &Site) -> Line {
    let shown = |symbol: &String| match symbol.char_indices().nth(LONGEST_PHRASE) {
        _ if !symbol.contains(' ') || !site.label.contains("key") => format!(" {symbol}"),
        Some((at, _)) => format!(" \"{}…\"", &symbol[..at]),
        None => format!(" \"{symbol}\""),
    };
    let symbol = site.symbol.as_ref().map(shown).unwrap_or_default();
    Line::styled(PLAIN, phrases::location(site)).text(CODE, symbol)
}

fn action(screen: &mut Screen, finding: &Finding, claims: &[&Claim]) {
    let Some((first, others)) = finding.action.steps.split_first() else { return };
    let shown =
        claims.first().and_then(|it| it.sites.first()).map(|it| format!(" at {}:{}", it.file, it.start_line));
    let first = shown
        .map_or(first.clone(), |it| first.replace(&format!("{it},"), ",").trim_end_matches(&it).to_owned());
    let has_missed_fix = claims.iter().any(|it| it.copies.as_ref().is_some_and(|it| it.missed_fix.is_some()));
    let what = match finding.action.kind {
        _ if claims.iter().all(|it| it.is_removal()) => {
            format!("`arrears patch {} --apply`", short_id(&finding.id.0))
        }
        _ if claims.iter().all(|it| it.has_patch()) => {
            format!("Read `arrears patch {}`", short_id(&finding.id.0))
        }
        ActionKind::Merge if has_missed_fix => "Check whether the copy needs that fix too".to_owned(),
        ActionKind::Merge => "Merge the copies".to_owned(),
        _ if others.is_empty() => first,
        _ => format!("{first} (+{})", count(others.len(), "step")),
    };
    let mut line = Line::indented(INDENT).text(GOOD, "→ ").prose(PLAIN, what);
    if let Some(command) = finding.action.validation.first() {
        let check = Line::styled(PLAIN, "then run ").text(CODE, format!("`{command}`"));
        line = line.text(PLAIN, ",");
        // A command is for copying, so it starts a row rather than break across two.
        if line.width() + 1 + check.width() > WIDTH {
            screen.paragraph(line, INDENT + 2);
            line = Line::indented(INDENT + 1);
        }
        line = line.text(PLAIN, " ").then(check);
    }
    screen.paragraph(line, INDENT + 2);
}

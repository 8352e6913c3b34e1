//! Source 3: an edit that reached one copy and not another, or one file and not its usual companion.

use std::collections::BTreeMap;
use std::ops::Range;

use arrears_model::{Factor, Facts, FileDiff, FileTraits, FollowUpKind, Hunk, Site, TokenKind, paths};

use super::{Found, Harvest, Work, brief, is_changelog};

const FEWEST_COMMITS: usize = 5;
/// In hundredths.
const USUALLY: usize = 80;
/// A wider commit says little of how its files are related.
const WIDEST: u32 = 20;
/// Fewer could stand anywhere.
const FEWEST_TOKENS: usize = 4;

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    untouched_copies(work, harvest);
    companions(work, harvest);
}

/// The tokens on some lines, with all variables alike.
fn tokens<'a>(facts: &'a Facts, path: &str, lines: Range<u32>) -> Vec<&'a str> {
    let Some(code) = facts.file_id(path).and_then(|it| facts.code_of(it)) else { return Vec::new() };
    let own = code.tokens.iter().filter(|it| lines.contains(&it.line) && it.start < it.end);
    own.map(|it| if it.kind == TokenKind::Variable { "" } else { code.spelling(it) }).collect()
}

fn holds(whole: &[&str], part: &[&str]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|it| it == part)
}

fn untouched_copies(work: &Work, harvest: &mut Harvest) {
    let hunks_in = |site: &Site| {
        let diff = work.diff_from(&site.file);
        let hunks = diff.into_iter().flat_map(|diff| diff.hunks.iter().map(move |it| (diff, it)));
        let changes_code = |(diff, it): &(&FileDiff, &Hunk)| {
            tokens(work.before, &site.file, it.old.clone()) != tokens(work.after, &diff.path, it.new.clone())
        };
        Vec::from_iter(
            hunks.filter(|(_, it)| Hunk::meets(&it.old, site.start_line, site.end_line)).filter(changes_code),
        )
    };
    for claim in work.earlier_claims.iter().filter(|it| it.copies.is_some()) {
        let (edited, untouched): (Vec<_>, Vec<_>) =
            claim.sites.iter().partition(|it| !hunks_in(it).is_empty());
        for other in untouched {
            let its_tokens = tokens(work.before, &other.file, other.start_line..other.end_line + 1);
            let mut edits =
                edited.iter().flat_map(|site| hunks_in(site).into_iter().map(move |it| (site, it)));
            let Some((site, (diff, hunk))) =
                edits.find(|(site, (diff, hunk))| fits(work, site, diff, hunk, &its_tokens))
            else {
                continue;
            };
            let moved = work.diff_from(&other.file);
            let name =
                |site: &Site| site.symbol.clone().unwrap_or_else(|| paths::file_name(&site.file).to_owned());
            let first_line = |text: &str, lines: &Range<u32>| {
                let mut own = text.lines().skip(lines.start as usize - 1).take(lines.len());
                own.find(|it| it.trim_start().starts_with(char::is_alphanumeric))
                    .map(|it| brief(&it.replace('`', "'")))
            };
            let edit = match (first_line(&diff.after, &hunk.new), first_line(&diff.before, &hunk.old)) {
                (Some(new), _) => format!("now has `{new}`"),
                (None, Some(old)) => format!("lost `{old}`"),
                (None, None) => "changed".to_owned(),
            };
            let found = Found {
                kind: FollowUpKind::UntouchedCopy,
                path: moved.map_or(&other.file, |it| &it.path),
                line: Some(moved.map_or(other.start_line, |it| it.line_now(other.start_line))),
                key: &format!("{} {}", name(other), name(site)),
                title: format!("Make the same edit in the copy in `{}`", name(other)),
                evidence: format!(
                    "`{}` {edit} ({}:{}). This copy still has the old code.",
                    name(site),
                    diff.path,
                    hunk.new.start
                ),
                finish_line: "This copy is edited too, or the two are merged.".to_owned(),
                risk: Factor::new(3, "two copies that agreed now differ"),
                cheapness: Factor::new(2, "the edit is there to follow"),
            };
            harvest.add(work, found);
        }
    }
}

/// Whether a hunk changes what the code does, at a place that the other copy has too.
fn fits(work: &Work, site: &Site, diff: &FileDiff, hunk: &Hunk, other: &[&str]) -> bool {
    let is_inside = hunk.old.start > site.start_line && hunk.old.end <= site.end_line + 1;
    let (old, new) =
        (tokens(work.before, &site.file, hunk.old.clone()), tokens(work.after, &diff.path, hunk.new.clone()));
    // For an insertion, the lines around it stand for its place.
    let place = if old.len() < FEWEST_TOKENS {
        tokens(work.before, &site.file, hunk.old.start - 1..hunk.old.end + 1)
    } else {
        old.clone()
    };
    is_inside
        && place.len() >= FEWEST_TOKENS
        && holds(other, &place)
        && (new.len() < old.len() || !holds(other, &new))
        && !adds_a_feature(work, site, diff, hunk)
}

/// A repair rewrites what was there, or guards it. A feature brings in what the code did not know of before.
fn adds_a_feature(work: &Work, site: &Site, diff: &FileDiff, hunk: &Hunk) -> bool {
    let code = |facts: &'_ Facts, path: &str| {
        facts.file_id(path).and_then(|it| facts.code_of(it)).map(|code| {
            Vec::from_iter(code.tokens.iter().map(|it| (it.line, it.kind, code.spelling(it).to_owned())))
        })
    };
    let (Some(before), Some(after)) = (code(work.before, &site.file), code(work.after, &diff.path)) else {
        return true;
    };
    let added = Vec::from_iter(after.iter().filter(|it| hunk.new.contains(&it.0)));
    let is_known = |name: &str| {
        before.iter().any(|it| (site.start_line..=site.end_line).contains(&it.0) && it.2 == name)
    };
    let is_declared_anew = |name: &str| {
        let declares = |facts: &Facts| facts.symbols.iter().any(|it| it.name.as_str() == name);
        declares(work.after) && !declares(work.before)
    };
    // A new parameter stands in another hunk too, and a new field or function is declared by the change.
    let is_bound_anew = |name: &str| {
        after.iter().any(|it| {
            it.2 == name
                && (diff.line_now(site.start_line).min(site.start_line)..hunk.new.start).contains(&it.0)
                && diff.adds(it.0)
        })
    };
    let brings_in = added.iter().any(|(_, kind, name)| match kind {
        TokenKind::Keyword | TokenKind::Operator | TokenKind::Literal => false,
        TokenKind::Variable => is_bound_anew(name),
        _ => !is_known(name) && is_declared_anew(name),
    });
    let is_guard = added.first().is_some_and(|it| it.2 == "if")
        && added.iter().any(|it| ["break", "continue", "raise", "return", "throw"].contains(&it.2.as_str()));
    brings_in || tokens(work.before, &site.file, hunk.old.clone()).is_empty() && !is_guard
}

fn is_lockfile(path: &str) -> bool {
    paths::file_name(path).split(['.', '-']).skip(1).any(|it| it.starts_with("lock") || it == "sum")
}

fn companions(work: &Work, harvest: &mut Harvest) {
    let (Some(history), facts) = (work.history, work.after) else { return };
    // Releases change manifests and changelogs together, whatever the work was.
    let counts = |path: &str| {
        let is_manifest =
            facts.packages.iter().any(|it| it.manifest.is_some() && it.manifest == facts.file_id(path));
        facts.file_at(path).is_some_and(|it| it.traits.contains(FileTraits::MAINTAINED))
            && !is_manifest
            && !is_lockfile(path)
            && !is_changelog(path)
    };
    let mut best = BTreeMap::<&str, (usize, usize, usize, &str)>::new();
    let is_product = |path: &str| facts.file_at(path).is_some_and(|it| !it.is_test());
    for diff in work.diff.iter().filter(|it| !it.hunks.is_empty() && counts(&it.path) && is_product(&it.path))
    {
        let mut own =
            diff.old_path.as_ref().and_then(|it| history.changes.get(it)).cloned().unwrap_or_default();
        own.retain(|&it| {
            history.commits[it as usize].width <= WIDEST && !history.commits[it as usize].is_by_a_bot()
        });
        for (path, commits) in history.changes.iter().filter(|_| own.len() >= FEWEST_COMMITS) {
            let together = own.iter().filter(|it| commits.binary_search(it).is_ok()).count();
            let share = together * 100 / own.len();
            if together >= FEWEST_COMMITS
                && share >= USUALLY
                && work.diff_from(path).is_none()
                && counts(path)
            {
                let entry = best.entry(path).or_default();
                *entry = (share, together, own.len(), diff.path.as_str()).max(*entry);
            }
        }
    }
    for (path, (share, together, all, with)) in best {
        let [name, other] = if paths::file_name(path) == paths::file_name(with) {
            [path, with]
        } else {
            [path, with].map(paths::file_name)
        };
        let found = Found {
            kind: FollowUpKind::UsualCompanion,
            path,
            line: None,
            key: "",
            title: format!("Bring `{name}` in step with `{other}`"),
            evidence: format!(
                "It changed in {together} of the last {all} commits to {with}, and not this time."
            ),
            finish_line: "The file is changed on this branch.".to_owned(),
            risk: Factor::new(
                if share >= 90 { 2 } else { 1 },
                format!("the two changed together {together} times in {all}"),
            ),
            cheapness: Factor::new(2, "it is one file"),
        };
        harvest.add(work, found);
    }
}

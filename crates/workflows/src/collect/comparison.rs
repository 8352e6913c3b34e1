//! Which claims a change introduced: those that did not hold, or not as firmly, at its base.

use std::collections::{HashMap, HashSet};

use arrears_model::{Claim, ClaimId, Facts, File, SiteKind, Status, paths};

/// The claims at the base, under the paths that their files have now.
pub(super) struct Baseline {
    ids: HashMap<ClaimId, Status>,
    /// A claim on a file stands here for each of its symbols too.
    subjects: HashMap<Subject, Status>,
}

/// A file, and a symbol or a dependency in it.
type Subject = (String, Option<String>);

impl Baseline {
    pub fn new(claims: Vec<Claim>, before: &Facts, after: &Facts) -> Self {
        let moves = moves(before, after);
        let mut baseline = Self { ids: HashMap::new(), subjects: HashMap::new() };
        for claim in claims {
            let Some(site) = claim.sites.first() else { continue };
            let moved = moves.get(site.file.as_str());
            // A branch goes by the name of the function around it, which says nothing of that function.
            let own = (moved.is_some() || site.kind != SiteKind::Span).then(|| subject(&claim));
            let whole = before.file_at(&site.file).filter(|_| site.kind == SiteKind::File);
            let inside =
                whole.into_iter().flat_map(File::symbol_ids).map(|it| Some(before.qualified_name(it)));
            for name in own.into_iter().chain(inside) {
                let path = moved.copied().unwrap_or(&site.file).to_owned();
                // The statuses are in order of firmness.
                baseline
                    .subjects
                    .entry((path, name))
                    .and_modify(|it| *it = claim.status.min(*it))
                    .or_insert(claim.status);
            }
            baseline.ids.insert(claim.id, claim.status);
        }
        baseline
    }

    pub fn lacks(&self, claim: &Claim) -> bool {
        let by_subject = || self.subjects.get(&(claim.sites.first()?.file.clone(), subject(claim)));
        self.ids.get(&claim.id).or_else(by_subject).is_none_or(|&before| claim.status < before)
    }
}

fn subject(claim: &Claim) -> Option<String> {
    let site = claim.sites.first()?;
    let name = site.symbol.clone();
    if site.kind == SiteKind::Span {
        Some(format!("{} in {}", site.label, name.unwrap_or_default()))
    } else {
        name
    }
}

/// The new path of each file that has gone: that of the new file which shares most of its names. Git is
/// not asked, since it cannot compare the working tree without running the repository's filters.
fn moves<'a>(before: &'a Facts, after: &'a Facts) -> HashMap<&'a str, &'a str> {
    let names = |facts: &'a Facts, file: &'a File| -> HashSet<&'a str> {
        let symbols = file.symbol_ids().map(|id| facts.symbol(id).name.as_str());
        symbols.chain([paths::file_name(&file.path)]).collect()
    };
    let mut newcomers: HashMap<&str, Vec<&str>> = HashMap::new();
    for new in after.files.iter().filter(|it| it.package.is_some() && before.file_at(&it.path).is_none()) {
        names(after, new).into_iter().for_each(|name| newcomers.entry(name).or_default().push(&new.path));
    }
    let gone = before.files.iter().filter(|it| it.package.is_some() && after.file_at(&it.path).is_none());
    let successor = |old: &'a File| {
        let (own, mut shared) = (names(before, old), HashMap::<&str, usize>::new());
        own.iter()
            .filter_map(|name| newcomers.get(name))
            .flatten()
            .for_each(|path| *shared.entry(path).or_default() += 1);
        let common_end =
            |path: &str| path.bytes().rev().zip(old.path.bytes().rev()).take_while(|(a, b)| a == b).count();
        let (path, count) =
            shared.into_iter().max_by_key(|&(path, count)| (count, common_end(path), path))?;
        (count * 2 >= own.len()).then_some((old.path.as_str(), path))
    };
    gone.filter_map(successor).collect()
}

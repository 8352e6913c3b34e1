//! Which claims a change introduced: those that did not hold, or not as firmly, at its base.

use std::collections::{HashMap, HashSet};

use arrears_analysis::boundaries::{Earlier, crossings, new_cycles};
use arrears_model::{Boundary, Claim, ClaimId, Crossing, Facts, File, Lens, Site, SiteKind, Status, paths};

/// The claims at the base, under the paths that their files have now.
pub struct Baseline {
    ids: HashMap<ClaimId, Status>,
    /// A claim on a file stands here for each of its symbols too.
    subjects: HashMap<Subject, Status>,
}

#[derive(PartialEq, Eq, Hash)]
struct Subject {
    /// Empty for unused code, where one rule's claim can turn into another's.
    rule: String,
    file: String,
    /// A symbol or a dependency.
    name: Option<String>,
}

impl Baseline {
    pub fn new(claims: &[Claim], before: &Facts, after: &Facts) -> Self {
        let moves = moves(before, after);
        let mut baseline = Self { ids: HashMap::new(), subjects: HashMap::new() };
        for claim in claims {
            for site in claim.subjects() {
                let moved = moves.get(site.file.as_str());
                // A branch or a parameter goes by the name of its function, which may have gained another.
                let is_named = moved.is_some() || site.kind != SiteKind::Span || claim.copies.is_some();
                let whole = before.file_at(&site.file).filter(|_| site.kind == SiteKind::File);
                let inside =
                    whole.into_iter().flat_map(File::symbol_ids).map(|it| Some(before.qualified_name(it)));
                for name in is_named.then(|| subject(claim, site).name).into_iter().chain(inside) {
                    let file = moved.copied().unwrap_or(&site.file).to_owned();
                    // The statuses are in order of firmness.
                    let firmest = baseline
                        .subjects
                        .entry(Subject { file, name, ..subject(claim, site) })
                        .or_insert(claim.status);
                    *firmest = claim.status.min(*firmest);
                }
            }
            baseline.ids.insert(claim.id.clone(), claim.status);
        }
        baseline
    }

    /// Among copies, one new one is enough.
    pub fn lacks(&self, claim: &Claim) -> bool {
        let is_new = |before: Option<&Status>| before.is_none_or(|&before| claim.status < before);
        match self.ids.get(&claim.id) {
            None => claim.subjects().iter().any(|site| is_new(self.subjects.get(&subject(claim, site)))),
            known => is_new(known),
        }
    }
}

fn subject(claim: &Claim, site: &Site) -> Subject {
    let rule = if claim.lens == Lens::UnusedCode { String::new() } else { claim.rule.clone() };
    let name = match site.kind {
        SiteKind::Span if claim.copies.is_none() => {
            Some(format!("{} in {}", site.label, site.symbol.as_deref().unwrap_or_default()))
        }
        _ => site.symbol.clone(),
    };
    Subject { rule, file: site.file.clone(), name }
}

/// The uses that cross a boundary and did not `before`, and the imports that have closed a circle since.
pub fn forbidden(facts: &Facts, before: Option<&Facts>, boundaries: &[Boundary]) -> [Vec<Crossing>; 2] {
    let moves = before.map(|it| moves(it, facts)).unwrap_or_default();
    let moves = |path: &str| moves.get(path).copied();
    let earlier = before.map(|facts| Earlier { facts, moves: &moves });
    [crossings(facts, boundaries, earlier), earlier.map(|it| new_cycles(facts, it)).unwrap_or_default()]
}

/// The new path of each file that has gone: that of the new file which shares most of its names. Git is
/// not asked, since it cannot compare the working tree without running the repository's filters.
pub fn moves<'a>(before: &'a Facts, after: &'a Facts) -> HashMap<&'a str, &'a str> {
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

//! What git adds to a result. History that cannot be had is a gap, never an error.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use arrears_facts::{Cache, Effort, Past, Search};
use arrears_git::{Git, GitError};
use arrears_model::{
    Cause, Claim, Facts, Finding, Gap, History, Locus, SiteKind, SymbolKind, Trace, Visibility, paths,
};
use arrears_vfs::Snapshot;
use rayon::prelude::*;

use super::Options;
use crate::loader::COMMITS_READ;

const USUAL_EFFORT: Effort = Effort { commits: 2000, stops: 4 };
const FULL_EFFORT: Effort = Effort { commits: 1_000_000, stops: 100 };
/// How many of a finding's claims are tried, until one has a name of its own.
const CLAIMS_PER_FINDING: usize = 3;
const NAMES_PER_FILE: usize = 8;

pub(super) struct Chronicle<'a> {
    root: &'a Path,
    options: &'a Options,
    cache: &'a Cache,
    past: OnceLock<Option<Past<'a>>>,
    shortfall: OnceLock<String>,
}

impl<'a> Chronicle<'a> {
    pub fn new(root: &'a Path, options: &'a Options, cache: &'a Cache) -> Self {
        Self { root, options, cache, past: OnceLock::new(), shortfall: OnceLock::new() }
    }

    pub fn history(&self) -> Option<History> {
        let limit = if self.options.history { FULL_EFFORT.commits } else { COMMITS_READ };
        self.noting(self.past()?.history(limit, self.cache))
    }

    /// `present` is the working tree, if that is what was analysed.
    pub fn add_last_callers(
        &self,
        facts: &Facts,
        present: Option<&Snapshot>,
        shown: &[Finding],
        claims: &mut [Claim],
    ) {
        let positions: HashMap<_, _> =
            claims.iter().enumerate().map(|(position, it)| (&it.id, position)).collect();
        let mut asked = Vec::new();
        for finding in shown.iter().filter(|it| it.locus == Locus::DeadCode) {
            let mut members: Vec<_> = finding.claims.iter().map(|id| positions[id]).collect();
            let whole: Vec<_> = members.iter().map(|&it| &claims[it]).collect();
            // The rest of a chain still has its callers, though they are dead.
            members.sort_by_key(|&it| claims[it].related.iter().any(|site| site.label == "dead reference"));
            let searches =
                members.into_iter().filter_map(|it| Some((it, search(facts, &claims[it], &whole)?)));
            match self.options.history {
                true => asked.extend(searches.map(|it| vec![it])),
                false => asked.push(Vec::from_iter(searches.take(CLAIMS_PER_FINDING))),
            }
        }
        asked.retain(|searches| !searches.is_empty());
        let Some(past) = (!asked.is_empty()).then(|| self.past()).flatten() else { return };
        let effort = if self.options.history { FULL_EFFORT } else { USUAL_EFFORT };
        let look_up = |searches: Vec<(usize, Search)>| {
            let mut last = None;
            for (position, search) in searches {
                // A partial clone lacks some old versions, which is no reason to give up on the other findings.
                let found =
                    past.last_caller(&search, present, effort, self.cache).unwrap_or(Trace::NotFound.into());
                if last.insert((position, found)).1.trace != Trace::NameIsShared {
                    break;
                }
            }
            last
        };
        for (position, found) in asked.into_par_iter().filter_map(look_up).collect::<Vec<_>>() {
            claims[position].last_caller = Some(found);
        }
    }

    /// What was lacking, if history was needed.
    pub fn gap(self) -> Option<Gap> {
        self.shortfall.into_inner().map(|reason| Gap { file: ".git".to_owned(), line: None, reason })
    }

    fn past(&self) -> Option<&Past<'a>> {
        let open = || {
            let Some(git) = Git::at(self.root) else {
                return self.lacking("no history: this is not a git repository");
            };
            let head = self.options.scope.head.as_deref().unwrap_or("HEAD");
            let past = self
                .noting(Past::at(git, head))?
                .or_else(|| self.lacking("no history: there are no commits yet"))?;
            if past.is_shallow() {
                self.lacking::<()>(
                    "little history: this is a shallow clone; `git fetch --unshallow` gets the rest",
                );
            }
            Some(past)
        };
        self.past.get_or_init(open).as_ref()
    }

    fn noting<T>(&self, result: Result<T, GitError>) -> Option<T> {
        result.map_or_else(|error| self.lacking(&format!("no history: {error}")), Some)
    }

    fn lacking<T>(&self, reason: &str) -> Option<T> {
        self.shortfall.get_or_init(|| reason.to_owned());
        None
    }
}

/// `finding` holds the claim and the others that go with it.
fn search(facts: &Facts, claim: &Claim, finding: &[&Claim]) -> Option<Search> {
    let site = claim.sites.first()?;
    let file = facts.file_at(&site.file)?;
    let kin = facts.files.iter().filter(|it| {
        it.language.is_some()
            && it.package.map(|it| facts.package(it).ecosystem)
                == file.package.map(|it| facts.package(it).ecosystem)
    });
    let extensions: std::collections::BTreeSet<_> =
        kin.map(|it| paths::extension(&it.path)).filter(|it| !it.is_empty()).collect();
    let sites = finding.iter().flat_map(|it| it.sites.iter().chain(&it.related));
    let base = Search {
        file: site.file.clone(),
        counts_tests: claim.cause != Cause::TestOnly,
        expected_in: sites.map(|site| site.file.clone()).collect(),
        extensions: extensions.into_iter().map(str::to_owned).collect(),
        ..Search::default()
    };
    let symbols = || file.symbol_ids().map(|it| (it, facts.symbol(it)));
    Some(match site.kind {
        SiteKind::Symbol => {
            let (_, symbol) = symbols().find(|&(id, _)| Some(facts.qualified_name(id)) == site.symbol)?;
            let is_alone =
                symbols().all(|(_, it)| it.name != symbol.name || it.container == symbol.container);
            let names =
                Vec::from_iter((is_alone && symbol.name != "default").then(|| symbol.name.to_string()));
            Search { names, is_private: symbol.visibility == Visibility::Private, ..base }
        }
        SiteKind::File => {
            let offered = symbols()
                .map(|(_, it)| it)
                .filter(|it| it.container.is_none() && it.visibility != Visibility::Private);
            let offered = offered.filter(|it| it.name != "default" && it.kind != SymbolKind::Extension);
            let mut names: Vec<_> = offered.map(|it| it.name.to_string()).collect();
            names.dedup();
            let stem = Some(paths::stem(&file.path)).filter(|stem| !names.iter().any(|it| it == stem));
            let import_name = stem.map(str::to_owned);
            Search {
                names: if names.len() > NAMES_PER_FILE { Vec::new() } else { names },
                import_name,
                is_whole_file: true,
                ..base
            }
        }
        SiteKind::Dependency => Search { import_name: site.symbol.clone(), ..base },
        SiteKind::Span => return None,
    })
}

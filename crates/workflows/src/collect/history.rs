//! What git adds to a result. History that cannot be had is a gap, never an error.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use arrears_analysis::Validation;
use arrears_facts::{Cache, Effort, Past, Region, Search};
use arrears_git::{Git, GitError};
use arrears_model::{
    Cause, Claim, ClaimId, Facts, File, Finding, Gap, History, LastCaller, Lineage, Locus, Site, SiteKind,
    SymbolKind, Trace, Upkeep, Visibility, paths,
};
use arrears_vfs::Snapshot;
use rayon::prelude::*;

use crate::loader::COMMITS_READ;

const USUAL_EFFORT: Effort = Effort { commits: 2000, stops: 4 };
const FULL_EFFORT: Effort = Effort { commits: 1_000_000, stops: 100 };
/// How many of a finding's claims are tried, until one has a name of its own.
const CLAIMS_PER_FINDING: usize = 3;
const NAMES_PER_FILE: usize = 8;
/// How many changes of a file are searched for edits to copies, and to unused code.
const CHANGES_FOR_COPIES: usize = 60;
const CHANGES_FOR_UNUSED: usize = 20;
/// How many findings of unused code may rise by their upkeep.
const SHORTLIST: usize = 20;
/// Each search for a caller reads all the source of one commit. Together they may read about this many lines.
const LINES_SEARCHED: usize = 150_000;
const FEWEST_SEARCHES_SHOWN: usize = 5;
/// The files that may have called code, though they are in no language of ours.
const TEMPLATES: &[&str] = &[
    "axaml", "cshtml", "ejs", "erb", "ftl", "fxml", "gohtml", "haml", "hbs", "html", "j2", "jinja", "jsp",
    "njk", "razor", "slim", "tmpl", "twig", "xaml",
];

pub(crate) struct Chronicle<'a> {
    root: &'a Path,
    /// The commit that was analysed, if that is not the working tree.
    head: Option<&'a str>,
    /// No limits apply.
    is_thorough: bool,
    snapshot: &'a Snapshot,
    cache: &'a Cache,
    past: OnceLock<Option<Past<'a>>>,
    shortfall: OnceLock<String>,
}

impl<'a> Chronicle<'a> {
    pub fn new(
        root: &'a Path,
        head: Option<&'a str>,
        is_thorough: bool,
        snapshot: &'a Snapshot,
        cache: &'a Cache,
    ) -> Self {
        Self { root, head, is_thorough, snapshot, cache, past: OnceLock::new(), shortfall: OnceLock::new() }
    }

    pub fn history(&self) -> Option<History> {
        let limit = if self.is_thorough { FULL_EFFORT.commits } else { COMMITS_READ };
        self.noting(self.past()?.history(limit, self.cache))
    }

    pub fn weigh_copies(&self, facts: &Facts, validation: &mut Validation) {
        // The edits that matter may lie beyond the end of a shallow clone.
        let is_whole = || self.past().is_some_and(|it| !it.is_shallow());
        validation
            .weigh_copies(|sites| self.lineages(facts, is_whole().then_some(sites)?, CHANGES_FOR_COPIES));
    }

    /// Finds the edits that the largest unused code got after its last caller went.
    pub fn weigh_unused(
        &self,
        facts: &Facts,
        validation: &mut Validation,
        findings: &[Finding],
        is_shown: bool,
    ) {
        let Some(history) = &facts.history else { return };
        let source: usize =
            facts.files.iter().filter(|it| it.language.is_some()).map(|it| it.lines as usize).sum();
        let searches = match self.is_thorough {
            true => usize::MAX,
            false => (LINES_SEARCHED / source.max(1)).max(if is_shown { FEWEST_SEARCHES_SHOWN } else { 0 }),
        };
        let by_id = HashMap::from_iter(validation.claims().map(|it| (&it.id, it)));
        let unused = findings.iter().filter(|it| it.locus == Locus::DeadCode && searches > 0);
        let shortlist = unused.take(if self.is_thorough { usize::MAX } else { SHORTLIST });
        let asked = Vec::from_iter(shortlist.flat_map(|it| {
            let own = self
                .searches(facts, it, &by_id)
                .into_iter()
                .filter(|it| it.0.sites[0].kind != SiteKind::Dependency);
            own.filter(|it| !it.1.names.is_empty() || it.1.is_whole_file)
        }));
        let sites = Vec::from_iter(asked.iter().map(|it| &it.0.sites[0]));
        let Some((past, lineages)) = self.past().zip(self.lineages(facts, &sites, CHANGES_FOR_UNUSED)) else {
            return;
        };
        let edits = |it: Lineage| {
            Vec::from_iter(it.revisions.into_iter().filter(|it| it.is_an_edit(history)).map(|it| it.commit))
        };
        let mut edited = Vec::from_iter(
            asked.into_iter().zip(lineages.into_iter().map(edits)).filter(|it| !it.1.is_empty()),
        );
        // The later an edit, the likelier it is that the code was unused by then.
        edited.sort_by_key(|it| it.1[0]);
        edited.truncate(searches);

        let commit = |it: u32| &history.commits[it as usize];
        let trace = |((claim, search), recent): ((&Claim, Search), Vec<u32>)| {
            let newest = format!("{}^", commit(recent[0]).id);
            (!past.was_named_at(&newest, &search, self.snapshot, self.cache).ok()?).then_some(())?;
            let found = self.last_caller(past, &search);
            let went =
                found.commit.as_ref().map(|went| history.commits.iter().position(|it| it.id == went.id));
            let went =
                went.filter(|_| matches!(found.trace, Trace::Removed | Trace::Never))?.unwrap_or(usize::MAX);
            let all = edits(self.lineages(facts, &[&claim.sites[0]], usize::MAX)?.pop()?);
            let since = all.into_iter().filter(|&it| (it as usize) < went);
            Some((claim.id.clone(), (found, Upkeep::of(since.map(|it| commit(it).into())))))
        };
        let mut traced: HashMap<_, _> = edited.into_par_iter().filter_map(trace).collect();
        validation.annotate(|claim| {
            traced
                .remove(&claim.id)
                .into_iter()
                .for_each(|it| (claim.last_caller, claim.upkeep) = (Some(it.0), it.1))
        });
    }

    pub fn add_last_callers(&self, facts: &Facts, validation: &mut Validation, shown: &[Finding]) {
        let by_id = HashMap::from_iter(validation.claims().map(|it| (&it.id, it)));
        let mut asked = Vec::new();
        for finding in shown.iter().filter(|it| it.locus == Locus::DeadCode) {
            let searches = self.searches(facts, finding, &by_id);
            match self.is_thorough {
                true => asked.extend(searches.into_iter().map(|it| vec![it])),
                false => asked.push(searches),
            }
        }
        asked.retain(|searches| !searches.is_empty() && searches.iter().all(|it| it.0.last_caller.is_none()));
        let Some(past) = (!asked.is_empty()).then(|| self.past()).flatten() else { return };
        let look_up = |searches: Vec<(&Claim, Search)>| {
            let mut last = None;
            for (claim, search) in searches {
                if last.insert((claim.id.clone(), self.last_caller(past, &search))).1.trace
                    != Trace::NameIsShared
                {
                    break;
                }
            }
            last
        };
        let mut found: HashMap<_, _> = asked.into_par_iter().filter_map(look_up).collect();
        validation.annotate(|claim| claim.last_caller = found.remove(&claim.id).or(claim.last_caller.take()));
    }

    /// For the claims of a finding that say the most about it.
    fn searches<'c>(
        &self,
        facts: &Facts,
        finding: &Finding,
        by_id: &HashMap<&ClaimId, &'c Claim>,
    ) -> Vec<(&'c Claim, Search)> {
        let whole = Vec::from_iter(finding.claims.iter().map(|id| by_id[id]));
        // The rest of a chain still has its callers, though they are dead.
        let heads = whole.iter().filter(|it| it.related.iter().all(|site| site.label != "dead reference"));
        let searches = heads.filter_map(|&it| Some((it, search(facts, it, &whole)?)));
        searches.take(if self.is_thorough { usize::MAX } else { CLAIMS_PER_FINDING }).collect()
    }

    fn last_caller(&self, past: &Past, search: &Search) -> LastCaller {
        let effort = if self.is_thorough { FULL_EFFORT } else { USUAL_EFFORT };
        let present = self.head.is_none().then_some(self.snapshot);
        // A partial clone lacks some old versions, which is no reason to give up on the other findings.
        let trace = |search: &Search| {
            past.last_caller(search, present, effort, self.cache).unwrap_or(Trace::NotFound.into())
        };
        // What is private now may have been exported while it had callers.
        match trace(&Search { is_private: false, ..search.clone() }) {
            found if found.trace == Trace::NameIsShared && search.is_private => trace(search),
            found => found,
        }
    }

    fn lineages(&self, facts: &Facts, sites: &[&Site], changes: usize) -> Option<Vec<Lineage>> {
        let regions = sites.iter().map(|it| Region {
            file: &it.file,
            start_line: it.start_line,
            end_line: it.end_line,
        });
        let changes = if self.is_thorough { usize::MAX } else { changes };
        self.noting(self.past()?.lineages(
            facts.history.as_ref()?,
            &Vec::from_iter(regions),
            self.snapshot,
            changes,
            self.cache,
        ))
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
            let head = self.head.unwrap_or("HEAD");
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
    let ecosystem = |file: &File| file.package.map(|it| facts.package(it).ecosystem);
    let kin = facts.files.iter().filter(|it| match it.language {
        Some(_) => ecosystem(it) == ecosystem(file),
        None => TEMPLATES.contains(&paths::extension(&it.path)),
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

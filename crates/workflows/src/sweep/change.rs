//! The repository before a piece of work and after it.

use arrears_analysis::Request;
use arrears_analysis::sensors::{self, Field};
use arrears_analysis::sweep::{Harvest, Unverified, Work, harvest};
use arrears_facts::Past;
use arrears_git::Git;
use arrears_model::{Claim, Facts, FileDiff, History, Lens, Settings, Signal, Status, Sweep};
use arrears_vfs::Snapshot;

use super::filing::Settled;
use super::papers::Papers;
use crate::collect::comparison::{Baseline, moves};
use crate::loader::{COMMITS_READ, Loader, Wanted, drop_in_background};
use crate::patterns::Resolved;
use crate::{Context, Result, collect, diff, gh, report, settings};

const LENSES: &[Lens] =
    &[Lens::UnusedCode, Lens::Redundancy, Lens::SpeculativeGeneralization, Lens::UnusedResources];

#[derive(Default)]
pub struct Change {
    pub settings: Settings,
    pub after: Facts,
    /// `None` if nothing differs.
    before: Option<Facts>,
    pub diff: Vec<FileDiff>,
    earlier_claims: Vec<Claim>,
    new_claims: Vec<Claim>,
    /// At the base, and now.
    signals: [Vec<Signal>; 2],
    present: Snapshot,
    history: Option<History>,
    /// `None` without git history.
    pub uncommitted: Option<Vec<String>>,
    pub pull_request: Option<u64>,
}

impl Change {
    /// With `Some(None)` for `pull_request`, `gh` is asked for it.
    pub fn read(
        context: &Context<'_>,
        base: Option<&str>,
        pull_request: Option<Option<u64>>,
    ) -> Result<Self> {
        let root = &context.folders.root;
        let start = Git::at(root).zip(base);
        let loader = Loader::for_a_comparison(context);
        let change = std::thread::scope(|scope| -> Result<Self> {
            let number = scope.spawn(|| {
                pull_request?.or_else(|| {
                    start?
                        .0
                        .has_remote("origin")
                        .ok()?
                        .then(|| gh::pull_request(root, None))?
                        .map(|it| it.number)
                })
            });
            let change = Self::compare(context, start, &loader)?;
            Ok(Self { pull_request: number.join().ok().flatten(), ..change })
        });
        loader.save();
        change
    }

    fn compare(context: &Context<'_>, start: Option<(Git, &str)>, loader: &Loader) -> Result<Self> {
        let settings = settings::load(&context.folders.root)?;
        context.progress.begin("Listing files", None);
        let present = arrears_facts::working_tree(&context.folders.root)?;
        let resolved = Resolved::new(context, &settings, &present, "HEAD", &loader.cache);
        let settings = resolved.settings.clone();
        let wanted = Wanted { shapes: true, file_facts: true, resources: true, ..Wanted::default() };
        let read = |cache: &_| {
            let (git, base) = start?;
            Past::at(git, base).ok()??.history(COMMITS_READ, cache).ok()
        };
        let (mut after, _) =
            loader.facts_and_history(&present, &settings, wanted, |cache| Ok(read(cache)))?;
        // It ends at the base, so it is not the history of these facts.
        let history = after.history.take();
        collect::refutations::recall(context, &present, &mut after);
        // A sweep reads the change many times, so it leaves the warnings to `collect`.
        resolved.doubt_unmatched(&mut after);
        let Some((git, base)) = start else { return Ok(Self { settings, after, ..Self::default() }) };
        let (changed, uncommitted) =
            (diff::changed_paths(git, base)?, Some(diff::changed_paths(git, "HEAD")?));
        if changed.is_empty() {
            return Ok(Self { settings, after, history, uncommitted, ..Self::default() });
        }
        let past = arrears_facts::commit(git, base)?.aligned_with(&present)?;
        let before = loader.facts(&past, &settings, wanted)?;

        context.progress.begin("Comparing", None);
        let request = Request::new(LENSES, &settings, context.clock.today());
        let claims = |facts| arrears_analysis::scout(facts, &request).validate().into_claims();
        let (earlier_claims, mut new_claims) = rayon::join(|| claims(&before), || claims(&after));
        let baseline = Baseline::new(&earlier_claims, &before, &after);
        new_claims.retain(|it| it.status == Status::Finding && baseline.lacks(it));
        let diff = diff::diff(&changed, &past, &present, &moves(&before, &after));
        let config = report::Config::new(&settings, context.clock.now())?;
        let signals = [&before, &after].map(|facts| {
            let field = Field {
                facts,
                history: history.as_ref(),
                claims: &[],
                now: context.clock.now(),
                stale_days: config.settings.stale_days,
                churn: config.churn,
                ended: &config.settings.eol_modules,
                is_pruned: &|path| config.is_pruned(path),
            };
            sensors::detect(&field).0
        });
        let before = Some(before);
        Ok(Self {
            settings,
            after,
            before,
            diff,
            earlier_claims,
            new_claims,
            signals,
            present,
            history,
            uncommitted,
            pull_request: None,
        })
    }

    pub fn sum_up(&self, sweep: &mut Sweep) {
        let hunks = || self.diff.iter().flat_map(|it| &it.hunks);
        sweep.files_changed = self.diff.len();
        sweep.lines_added = hunks().map(|it| it.new.len()).sum();
        sweep.lines_removed = hunks().map(|it| it.old.len()).sum();
    }

    pub fn harvest(
        &self,
        context: &Context<'_>,
        papers: &Papers,
        unverified: &[Unverified],
        settled: &Settled,
    ) -> Harvest {
        harvest(&Work {
            before: self.before.as_ref().unwrap_or(&self.after),
            after: &self.after,
            diff: &self.diff,
            earlier_claims: &self.earlier_claims,
            new_claims: &self.new_claims,
            earlier_signals: &self.signals[0],
            signals: &self.signals[1],
            read: &|path| self.present.read_text(path),
            residue: &arrears_facts::residue,
            history: self.history.as_ref(),
            uncommitted: self.uncommitted.as_deref().unwrap_or_default(),
            notes: &papers.notes(),
            impacts: &papers.impacts(),
            warnings: &papers.warnings,
            unverified,
            papers: &papers.paths(),
            is_put_off: &|kind, path, part| {
                settled.issue_for(&context.folders.root, kind, path, part).is_some()
            },
            today: context.clock.today(),
        })
    }

    pub fn release(self) {
        self.before.into_iter().chain([self.after]).for_each(drop_in_background);
    }
}

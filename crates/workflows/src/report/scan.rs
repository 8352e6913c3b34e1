//! One pass over a snapshot: the facts, `collect`'s claims, and the sensors.

use std::collections::{BTreeMap, BTreeSet};

use arrears_analysis::Request;
use arrears_analysis::sensors::{self, Field};
use arrears_facts::{Cache, Past};
use arrears_git::Git;
use arrears_model::{
    Detection, DetectionStatus, FileTraits, History, Lens, Settings, SignalKind, Status, Unanalysed, paths,
    wording,
};
use arrears_vfs::Snapshot;

use super::Config;
use crate::loader::{self, Loader, Wanted, drop_in_background};
use crate::patterns::Resolved;
use crate::{Context, Result, collect};

/// As many as `collect` reads, so that they share the cache. More are read if those are too recent.
const COMMITS_READ: [usize; 3] = [loader::COMMITS_READ, 10_000, 100_000];
const DAY: i64 = 24 * 60 * 60;

pub(crate) struct Scan {
    pub detection: Detection,
    pub files: BTreeSet<String>,
    /// The newest path of each file that had another.
    pub renames: BTreeMap<String, String>,
    has_history: bool,
    /// Files that a sensor could not read.
    unread: BTreeSet<String>,
    /// Files that are in the repository, and were not scanned: excluded, or not checked out.
    passed_over: BTreeSet<String>,
    /// Files with a claim that a gap elsewhere holds back.
    doubted: BTreeSet<String>,
}

impl Scan {
    /// `commit` is the one that the snapshot holds, or that the working tree stands on.
    pub fn new(
        context: &Context<'_>,
        snapshot: &Snapshot,
        commit: &str,
        settings: &Settings,
        config: &Config,
    ) -> Result<Self> {
        let (root, now) = (&context.folders.root, context.clock.now());
        let loader = Loader::new(context);
        let resolved = Resolved::new(context, settings, snapshot, commit, &loader.cache);
        let settings = &resolved.settings;
        let wanted = Wanted { shapes: true, file_facts: true, ..Wanted::default() };
        let since = now.as_second() - i64::from(config.settings.stale_days.max(config.churn.days)) * DAY;
        let (mut facts, lack) = loader.facts_and_history(snapshot, settings, wanted, |cache| {
            history(Git::at(root), commit, since, cache).map(Some)
        })?;
        let mut warnings = Vec::from_iter(
            lack.map(|why| format!("history: skipped, with `stale_doc` and stale paths, since {why}.")),
        );
        warnings.extend(Unanalysed::sentence(&Unanalysed::in_project(&facts)));
        collect::refutations::recall(context, snapshot, &mut facts);
        resolved.doubt_unmatched(&mut facts).iter().for_each(|it| (context.warn)(it));

        context.progress.begin("Sensing", None);
        let request = Request::new(Lens::ALL, settings, context.clock.today());
        let mut validation = arrears_analysis::scout(&facts, &request).validate();
        collect::Chronicle::new(root, Some(commit), false, snapshot, &loader.cache)
            .weigh_copies(&facts, &mut validation);
        loader.save();
        let claims = validation.into_claims();
        let (signals, hotspots) = sensors::detect(&Field {
            facts: &facts,
            claims: &claims,
            weights: &settings.weights,
            now,
            stale_days: config.settings.stale_days,
            churn: config.churn,
            ended: &config.settings.eol_modules,
            is_pruned: &|path| config.is_pruned(path),
        });

        // An import that leads nowhere is a gap too, but hides nothing from a sensor.
        let is_unread =
            |path: &String| facts.file_at(path).is_none_or(|it| !it.traits.contains(FileTraits::PARSED));
        let gaps = facts.gaps.iter().filter(|gap| is_unread(&gap.file) && !config.is_pruned(&gap.file));
        let unread = BTreeSet::from_iter(gaps.map(|gap| gap.file.clone()));
        let named = wording::list_some(unread.iter().map(|it| format!("`{it}`")).collect(), 3);
        warnings.extend(
            (!unread.is_empty())
                .then(|| format!("files: {} could not be parsed: {named}.", wording::number(unread.len()))),
        );
        let files = BTreeSet::from_iter(facts.files.iter().map(|it| it.path.clone()));
        let detection = Detection {
            schema: Detection::SCHEMA,
            status: DetectionStatus::Ok,
            message: None,
            skip: signals.is_empty() && hotspots.is_empty(),
            report_file: config.report_file.clone(),
            previous_report: config
                .previous_report(files.iter().map(String::as_str))
                .unwrap_or_default()
                .to_owned(),
            signals,
            hotspots,
            warnings,
        };
        let ignored = facts
            .files
            .iter()
            .filter(|it| !it.traits.contains(FileTraits::MAINTAINED))
            .map(|it| it.path.clone());
        let passed_over = ignored
            .chain(Git::at(root).filter(|_| commit == "HEAD").into_iter().flat_map(Git::left_out))
            .collect();
        let held_back =
            claims.iter().filter(|it| it.status == Status::NeedsMeasurement && !unread.is_empty());
        let doubted = held_back.flat_map(|it| &it.sites).map(|it| it.file.clone()).collect();
        let history = facts.history.take();
        drop_in_background(facts);
        Ok(Self {
            detection,
            files,
            unread,
            passed_over,
            doubted,
            has_history: history.is_some(),
            renames: history.map(|it| it.renames).unwrap_or_default(),
        })
    }

    /// Whether an item of this kind would have been seen there. A kind from a later version would not.
    pub fn could_see(&self, kind: &str, path: &str, config: &Config) -> bool {
        let Some(&kind) = SignalKind::ALL.iter().find(|it| it.as_str() == kind) else { return false };
        let is_in_unread = |unread: &String| {
            // A manifest is compared with the lockfile above it.
            paths::is_within(path, unread)
                || kind == SignalKind::PinDrift
                    && unread.contains("lock")
                    && paths::is_within(path, paths::parent(unread))
        };
        let is_blind = kind.needs_history() && !self.has_history
            || kind == SignalKind::Finding && self.doubted.contains(path);
        !(is_blind
            || config.is_pruned(path)
            || self.passed_over.contains(path)
            || self.unread.iter().any(is_in_unread))
    }
}

/// The commits back to `since`, at least. An error is a clause.
fn history(
    git: Option<Git>,
    commit: &str,
    since: i64,
    cache: &Cache,
) -> std::result::Result<History, String> {
    let past = Past::whole(git, commit)?;
    let mut history = History::default();
    for limit in COMMITS_READ {
        history = past.history(limit, cache).map_err(|it| it.to_string())?;
        if !history.is_cut_off || history.commits.last().is_some_and(|it| it.time < since) {
            break;
        }
    }
    Ok(history)
}

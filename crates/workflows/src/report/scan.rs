//! One pass over a snapshot: the facts, `collect`'s claims, and the sensors.

use std::collections::BTreeSet;

use arrears_analysis::Request;
use arrears_analysis::hot_files::Search;
use arrears_analysis::sensors::{self, DAY, Field};
use arrears_facts::{Cache, Past, Region};
use arrears_git::Git;
use arrears_model::{
    Detection, DetectionStatus, FileTraits, History, HotFile, Lens, Settings, SignalKind, Status, Unanalysed,
    paths, wording,
};
use arrears_vfs::Snapshot;
use jiff::Timestamp;

use super::Config;
use crate::archive::Commits;
use crate::loader::{self, Loader, Wanted, drop_in_background};
use crate::owners::Owners;
use crate::patterns::Resolved;
use crate::{Context, Result, collect};

/// As many as `collect` reads, so that they share the cache. More are read if those are too recent.
const COMMITS_READ: [usize; 3] = [loader::COMMITS_READ, 10_000, 100_000];
/// How many changes of a file are searched for the one that wrote some lines.
const CHANGES_SEARCHED: usize = 100;

/// What a scan is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Signals,
    /// It also dates the markers, and finds the hot files.
    Report,
    /// The signals that a report would have had at this time. What it reads is not kept.
    Sample(Timestamp),
}

pub(crate) struct Scan {
    pub detection: Detection,
    pub files: BTreeSet<String>,
    pub history: Option<History>,
    pub hot_files: Vec<HotFile>,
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
        purpose: Purpose,
    ) -> Result<Self> {
        let root = &context.folders.root;
        let (now, is_sample) =
            if let Purpose::Sample(then) = purpose { (then, true) } else { (context.clock.now(), false) };
        let loader = Loader::new(context);
        let resolved = Resolved::new(context, settings, snapshot, commit, &loader.cache);
        let settings = &resolved.settings;
        let wanted = Wanted { shapes: true, file_facts: true, resources: true, ..Wanted::default() };
        let days = config.settings.stale_days.max(config.churn.days);
        let (mut facts, lack) = loader.facts_and_history(snapshot, settings, wanted, |cache| {
            history(Git::at(root), commit, days, cache).map(Some)
        })?;
        let mut warnings = Vec::from_iter(
            lack.map(|why| format!("history: skipped, with `stale_doc` and stale paths, since {why}.")),
        );
        warnings.extend(Unanalysed::sentence(&Unanalysed::in_project(&facts)));
        collect::refutations::recall(context, snapshot, &mut facts);
        resolved.doubt_unmatched(&mut facts).iter().filter(|_| !is_sample).for_each(|it| (context.warn)(it));

        context.progress.begin("Sensing", None);
        let request = Request::new(Lens::ALL, settings, context.clock.today());
        let mut validation = arrears_analysis::scout(&facts, &request).validate();
        collect::Chronicle::new(root, Some(commit), false, snapshot, &loader.cache)
            .weigh_copies(&facts, &mut validation);
        let claims = validation.into_claims();
        let is_pruned = |path: &str| config.is_pruned(path);
        let (mut signals, hotspots) = sensors::detect(&Field {
            facts: &facts,
            history: facts.history.as_ref(),
            claims: &claims,
            now,
            stale_days: config.settings.stale_days,
            churn: config.churn,
            ended: &config.settings.eol_modules,
            is_pruned: &is_pruned,
        });
        let mut hot_files = Vec::new();
        if let Some(history) = facts.history.as_ref().filter(|_| purpose == Purpose::Report)
            && let Ok(past) = Past::whole(Git::at(root), commit)
        {
            context.progress.begin("Finding hotspots", None);
            let lineages = &|stretches: &[(&str, u32, u32)]| {
                let regions = stretches.iter().map(|&(file, start_line, end_line)| Region {
                    file,
                    start_line,
                    end_line,
                });
                past.lineages(history, &Vec::from_iter(regions), snapshot, CHANGES_SEARCHED, &loader.cache)
                    .unwrap_or_default()
            };
            sensors::add_ages(&mut signals, history, lineages, now);
            let archive = &Commits { past: &past, cache: &loader.cache };
            let search = Search {
                facts: &facts,
                history,
                signals: &signals,
                archive,
                lineages,
                is_pruned: &is_pruned,
            };
            let owners = Owners::load(snapshot)?;
            hot_files = search.hot_files(config.churn.days);
            hot_files
                .iter_mut()
                .for_each(|it| it.owners = owners.of(&it.path).into_iter().cloned().collect());
        }
        if !is_sample {
            loader.save();
        }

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
        Ok(Self { detection, files, unread, passed_over, doubted, history, hot_files })
    }

    /// Where the file that had a path is now, as far as git knows.
    pub fn home<'a>(&'a self, path: &'a str) -> &'a str {
        let renamed = self.history.as_ref().and_then(|it| it.renames.get(path));
        renamed.filter(|_| !self.files.contains(path)).map_or(path, |it| it)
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
        let is_blind = kind.needs_history() && self.history.is_none()
            || kind == SignalKind::Finding && self.doubted.contains(path);
        !(is_blind
            || config.is_pruned(path)
            || self.passed_over.contains(path)
            || self.unread.iter().any(is_in_unread))
    }
}

/// The commits of that many days up to the newest, at least. An error is a clause.
fn history(git: Option<Git>, commit: &str, days: u32, cache: &Cache) -> std::result::Result<History, String> {
    let past = Past::whole(git, commit)?;
    let mut history = History::default();
    for limit in COMMITS_READ {
        history = past.history(limit, cache).map_err(|it| it.to_string())?;
        let since = history.end().unwrap_or(0) - i64::from(days) * DAY;
        if !history.is_cut_off || history.commits.last().is_some_and(|it| it.time < since) {
            break;
        }
    }
    Ok(history)
}

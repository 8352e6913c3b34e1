//! `arrears detect` and `arrears report`.

pub(crate) mod checker;
mod compare;
mod config;
mod fix;
pub(crate) mod judged;
pub mod ledger;
pub(crate) mod making;
mod names;
mod samples;
mod scan;

use std::cell::OnceCell;
use std::io;

use arrears_analysis::triage::{by_file, triage};
use arrears_model::{
    Change, Detection, Item, Period, Recurrence, Report, Settings, Signal, TrendPoint, date_of,
};
use arrears_vfs::Snapshot;

pub(crate) use config::Config;
use judged::Draft;
use ledger::Ledger;
use samples::Samples;
pub(crate) use scan::{Purpose, Scan};

use crate::runs::Store;
use crate::{Context, Error, Result, edits, files, pages, settings};

/// Writes the Markdown of a report.
pub type Page<'a> = &'a dyn Fn(&Report) -> String;

pub fn detect(context: &Context<'_>) -> Result<Detection> {
    Ok(scan_working_tree(context, Purpose::Signals)?.3.detection)
}

/// Writes the report and its line of history, and with `repairs` the closed set of those.
pub fn report(context: &Context<'_>, repairs: bool, page: Page) -> Result<Report> {
    let root = &context.folders.root;
    let (settings, config, snapshot, scan) = scan_working_tree(context, Purpose::Report)?;
    let unwritable = |path: &str, error: io::Error| {
        Error::new(
            format!("Cannot write {path}: {error}."),
            "Make its folder a writable one inside the repository.",
        )
    };
    // Two reports at once must not lose each other's lines. Where no lock can be had, a lone one is still safe.
    let _lock = Store::of(root).lock("report");
    let history =
        files::read_if_there(root, ledger::FILE).map_err(|error| unwritable(ledger::FILE, error))?;
    let read = |path: &str| files::read_if_there(root, path).map_err(|error| unwritable(path, error));
    let maker = Maker {
        context,
        settings: &settings,
        config: &config,
        commit: "HEAD",
        samples: OnceCell::new(),
        snapshot: &snapshot,
        scan: &scan,
        history,
        read: &read,
        repairs,
        page,
    };
    let (mut made, objections) = making::until_passed(context, &snapshot, &scan, |draft| {
        let made = maker.make(draft)?;
        let objections = context.judge.map(|_| making::objections_to(&maker, &made)).unwrap_or_default();
        Ok((made, objections))
    })?;
    if let Some(last) = objections.first() {
        (context.warn)(&format!(
            "Each of the judge's drafts was rejected, so the report is as measured. {}",
            last.detail
        ));
        made = maker.make(&Draft::default())?;
    }
    made.report.judge = context.judge_usage();
    // A judge can take minutes.
    let [(path, new), _] = &made.records;
    if !pages::can_replace(&read(path)?, new) {
        return Err(Error::new(
            format!("{path} was edited while the report was made."),
            "Run the command again, and the report is written beside it.",
        ));
    }
    if *path != config.report_file {
        (context.warn)(&format!(
            "{} may hold someone's work, so it stays as it is. The report is {path}.",
            config.report_file
        ));
    }
    edits::apply(root, &made.repairs)?;
    for (path, bytes) in &made.records {
        files::write_inside(root, path, bytes).map_err(|error| unwritable(path, error))?;
    }
    Ok(made.report)
}

fn scan_working_tree(context: &Context<'_>, purpose: Purpose) -> Result<(Settings, Config, Snapshot, Scan)> {
    let settings = settings::load(&context.folders.root)?;
    let config = Config::new(&settings, context.clock.now())?;
    context.progress.begin("Listing files", None);
    let snapshot = arrears_facts::working_tree(&context.folders.root)?;
    let scan = Scan::new(context, &snapshot, "HEAD", &settings, &config, purpose)?;
    Ok((settings, config, snapshot, scan))
}

pub(crate) struct Made {
    pub report: Report,
    /// The page and the history, with their paths.
    pub records: [(String, Vec<u8>); 2],
    pub repairs: Vec<Change>,
}

pub(crate) struct Maker<'a> {
    pub context: &'a Context<'a>,
    pub settings: &'a Settings,
    pub config: &'a Config,
    /// The one that the snapshot holds, or that the working tree stands on.
    pub commit: &'a str,
    /// Only a first report takes them.
    pub samples: OnceCell<Samples>,
    pub snapshot: &'a Snapshot,
    pub scan: &'a Scan,
    /// What the file of that holds.
    pub history: Vec<u8>,
    /// What stands where a page could go. A file that is missing is empty.
    pub read: &'a dyn Fn(&str) -> Result<Vec<u8>>,
    pub repairs: bool,
    pub page: Page<'a>,
}

impl Maker<'_> {
    /// Nothing is written.
    pub fn make(&self, draft: &Draft) -> Result<Made> {
        let Self { context, config, snapshot, scan, repairs, page, .. } = *self;
        let (detection, date) = (&scan.detection, context.clock.today().to_string());
        let ledger = Ledger::read(self.history.clone(), &config.report_file)?;
        let mut signals = triage(&detection.signals, &detection.hotspots);
        draft.apply(&mut signals);
        let mut comparison = compare::compare(&signals, &ledger, scan, config, &date);
        let (repairs, repaired) =
            if repairs { fix::repair(&signals, snapshot, config) } else { Default::default() };
        repaired.into_iter().for_each(|it| comparison.items[it].fixed = true);

        let (counts, listed) =
            (comparison.entry.counts, Some(detection.previous_report.as_str()).filter(|it| !it.is_empty()));
        let previous = ledger.newest_report().filter(|it| scan.files.contains(*it)).or(listed);
        let mut warnings = [&detection.warnings[..], &ledger.warnings].concat();
        if let (Some(previous), None) = (previous, ledger.newest_report()) {
            warnings.push(format!(
                "history of reports: it has no record of `{previous}`, so every item counts as new."
            ));
        }
        let take = || Samples::take(context, scan, self.commit, self.settings, config);
        let samples = ledger.newest_report().is_none().then(|| self.samples.get_or_init(take));
        warnings.extend(samples.iter().flat_map(|it| it.warnings.clone()));
        comparison.entry.samples.extend(samples.iter().flat_map(|it| it.points.clone()));
        let today = TrendPoint { date: date.clone(), counts, commit: None };
        let trend =
            Vec::from_iter(comparison.entry.samples.iter().cloned().chain(ledger.trend()).chain([today]));
        let period = match samples {
            Some(samples) => self.last_week(samples, &signals, &comparison.items),
            None => self.since_previous(&trend, &comparison.items),
        };
        let mut report = Report {
            schema: Report::SCHEMA,
            report_file: config.report_file.clone(),
            previous_report: previous.unwrap_or_default().to_owned(),
            items: comparison.items,
            resolved: comparison.resolved,
            hotspots: detection.hotspots.clone(),
            trend,
            period,
            newest_commit: scan.history.as_ref().and_then(|it| it.end()).map(date_of),
            hot_files: scan.hot_files.clone(),
            files: by_file(&signals),
            date,
            counts,
            warnings,
            overview: draft.overview.clone(),
            judge: None,
        };
        let page = pages::with_checksum(&page(&report)).into_bytes();
        for name in names::all(&config.report_file, &config.settings.file_extension) {
            if pages::can_replace(&(self.read)(&name)?, &page) {
                (report.report_file, comparison.entry.file) = (name.clone(), name);
                break;
            }
        }
        let records =
            [(report.report_file.clone(), page), (ledger::FILE.to_owned(), ledger.with(&comparison.entry))];
        Ok(Made { report, records, repairs })
    }

    fn last_week(&self, samples: &Samples, signals: &[Signal], items: &[Item]) -> Option<Period> {
        let (time, earlier) = samples.last_week.as_ref()?;
        let (is_new, closed) = samples::difference(earlier, signals, self.scan);
        Some(self.period(date_of(*time), items.iter().zip(is_new).filter(|it| it.1).map(|it| it.0), closed))
    }

    fn since_previous(&self, trend: &[TrendPoint], items: &[Item]) -> Option<Period> {
        let [.., previous, today] = trend else { return None };
        let opened = items.iter().filter(|it| it.status != Recurrence::Recurring);
        Some(self.period(previous.date.clone(), opened, today.counts.resolved))
    }

    fn period<'i>(&self, since: String, opened: impl Iterator<Item = &'i Item>, closed: usize) -> Period {
        let history = self.scan.history.as_ref();
        let commits = history.map(|it| it.commits.iter().filter(|it| date_of(it.time) >= since).count());
        Period { since, commits, opened: opened.map(|it| it.fingerprint.clone()).collect(), closed }
    }
}

//! From notices and claims to signals. A new sensor is one file and one line in [`ALL`].

mod comments;
mod docs;
mod end_of_life;
mod findings;
mod go_modules;
mod hotspots;
mod manifests;
mod pages;
mod runtimes;
mod scripts;
mod shell;
mod terraform;
mod workflows;

use arrears_model::{Claim, Facts, FileFact, History, Hotspot, Sensor, Severity, Signal, SignalKind};
pub use comments::add_ages;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

const ALL: &[(Sensor, Sense)] = &[
    (Sensor::Comments, comments::sense),
    (Sensor::Manifests, manifests::sense),
    (Sensor::Manifests, runtimes::sense),
    (Sensor::Manifests, scripts::sense),
    (Sensor::Docs, docs::sense),
    (Sensor::Shell, shell::sense),
    (Sensor::Terraform, terraform::sense),
    (Sensor::Workflows, workflows::sense),
    (Sensor::GoModules, go_modules::sense),
    (Sensor::Collect, findings::sense),
];
type Sense = fn(&Field, &mut Sink);

pub const DAY: i64 = 24 * 60 * 60;
/// What a signal with no extent of its own counts as: a small function.
const USUAL_LINES: u32 = 10;

/// What the sensors look at.
pub struct Field<'a> {
    /// With their file facts.
    pub facts: &'a Facts,
    /// `None` if too little of it can be had.
    pub history: Option<&'a History>,
    pub claims: &'a [Claim],
    pub now: Timestamp,
    pub stale_days: u32,
    pub churn: Churn,
    /// Dependencies whose life has ended, each a name with an optional `@version`.
    pub ended: &'a [String],
    pub is_pruned: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone, Copy)]
pub struct Churn {
    pub days: u32,
    pub fewest: usize,
    pub top: usize,
}

/// The signals in the order of their files and lines, and the hotspots.
pub fn detect(field: &Field) -> (Vec<Signal>, Vec<Hotspot>) {
    let mut sink = Sink { source: Sensor::Comments, signals: Vec::new() };
    for &(source, sense) in ALL {
        sink.source = source;
        sense(field, &mut sink);
    }
    let mut signals = sink.signals;
    for signal in &mut signals {
        let is_test = field.facts.file_at(&signal.path).is_some_and(|it| it.is_test());
        signal.is_minor |= is_test;
        signal.is_debt &= !(is_test && signal.kind == SignalKind::Suppression);
        signal.lines = if signal.is_minor && signal.kind != SignalKind::Finding { 1 } else { signal.lines };
        signal.commits = field.recent_commits(&signal.path);
    }
    signals.sort_by(|a, b| (&a.path, a.line, a.kind).cmp(&(&b.path, b.line, b.kind)));
    let hotspots = hotspots::find(field, &signals);
    (signals, hotspots)
}

impl<'a> Field<'a> {
    /// In the window of churn, which ends with the newest commit.
    fn recent_commits(&self, path: &str) -> usize {
        let Some((history, end)) = self.history.and_then(|it| Some((it, it.end()?))) else { return 0 };
        history.commits_to(path, end - i64::from(self.churn.days) * DAY).count()
    }

    fn today(&self) -> Date {
        self.now.to_zoned_datetime(TimeZone::UTC).date()
    }

    /// Each with the path of its file.
    fn file_facts(&self) -> impl Iterator<Item = (&'a str, &'a FileFact)> + Clone {
        let by_file = self.facts.file_facts.chunk_by(|one, next| one.0 == next.0);
        let by_path = by_file.map(|file_facts| (self.facts.file(file_facts[0].0).path.as_str(), file_facts));
        by_path
            .filter(|(path, _)| !(self.is_pruned)(path))
            .flat_map(|(path, all)| all.iter().map(move |(_, it)| (path, it)))
    }
}

struct Sink {
    source: Sensor,
    signals: Vec<Signal>,
}

impl Sink {
    /// It starts as one to watch, known by its text.
    fn add(
        &mut self,
        kind: SignalKind,
        (path, file_fact): (&str, &FileFact),
        detail: String,
        recommendation: impl Into<String>,
    ) -> &mut Signal {
        self.signals.push_mut(Signal {
            kind,
            path: path.to_owned(),
            line: file_fact.line,
            snippet: file_fact.text.clone(),
            source: self.source,
            hint: kind.category(),
            detail,
            is_debt: true,
            lines: USUAL_LINES,
            commits: 0,
            key: Vec::from_iter(file_fact.text.split_whitespace()).join(" "),
            severity: Severity::Watch,
            is_minor: kind == SignalKind::Suppression,
            recommendation: recommendation.into(),
            fix: None,
        })
    }
}

/// Text from the repository, as code in a sentence.
fn code(text: &str) -> String {
    code_up_to(text, 110)
}

fn code_up_to(text: &str, longest: usize) -> String {
    let rest = if text.len() > longest { "…" } else { "" };
    format!("`{}{rest}`", text[..text.floor_char_boundary(longest)].replace('`', "'"))
}

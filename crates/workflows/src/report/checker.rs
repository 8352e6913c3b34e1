//! Judges a report and the changes that come with it. It reads the page as a reader would, and shares no code
//! with what wrote it.

use std::collections::BTreeSet;

use arrears_model::{Metric, Severity, Signal, SignalKind};
use arrears_vfs::decode;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::Serialize;

use super::ledger::{self, Ledger};
use super::{Config, Scan, names};

const MOST_URGENT: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    NoReport,
    MissingPath,
    NoSignal,
    MissingCritical,
    TooManyUrgent,
    OutsideAllowlist,
    OnDenylist,
    OutsideClosedSet,
    /// The judge's checker objects.
    Judged,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Objection {
    pub fault: Fault,
    pub detail: String,
}

/// A file as it was and as it is. `None` where it is absent.
pub(crate) struct Difference {
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

pub(crate) struct Checker<'a> {
    /// Of the code before the change.
    pub scan: &'a Scan,
    pub config: &'a Config,
    /// The history of reports before the change.
    pub history: Vec<u8>,
    pub differences: &'a [Difference],
}

struct Row {
    section: String,
    /// The code spans of its path and of its kind.
    path: String,
    kind: String,
    /// The letters and digits of its evidence.
    evidence: String,
}

impl Row {
    fn place(&self) -> (&str, Option<u32>) {
        let split =
            self.path.rsplit_once(':').and_then(|(path, line)| Some((path, Some(line.parse().ok()?))));
        split.unwrap_or((&self.path, None))
    }

    /// A name may itself end as a line number does.
    fn cites(&self, path: &str) -> bool {
        [self.place().0, &self.path].into_iter().any(|it| as_printed(it) == as_printed(path))
    }

    fn reports(&self, signal: &Signal) -> bool {
        signal.kind.as_str() == self.kind
            && self.place().1.is_none_or(|line| signal.line == line)
            && self.cites(&signal.path)
            && agrees(&self.evidence, &signal.detail)
    }
}

impl Checker<'_> {
    /// The report among the changes: today's, or else the newest that is new.
    pub fn report(&self) -> Option<&Difference> {
        let pages = self
            .differences
            .iter()
            .filter(|it| it.path != ledger::FILE && self.config.is_record(&it.path) && it.after.is_some());
        let is_todays = |it: &Difference| names::split(&it.path).0 == self.config.report_file;
        pages
            .filter(|it| it.before.is_none() || is_todays(it))
            .max_by_key(|it| (is_todays(it), names::split(&it.path)))
    }

    pub fn objections(&self) -> Vec<Objection> {
        let mut objections = Vec::new();
        let mut object = |fault, detail| objections.push(Objection { fault, detail });
        let (report, signals) = (self.report(), &self.scan.detection.signals);
        let ledger = Ledger::read(self.history.clone(), report.map_or("", |it| &it.path)).ok();
        let rows = rows(&report.and_then(|it| decode(it.after.clone()?)).unwrap_or_default());
        if signals.iter().any(|it| it.is_debt) && !rows.iter().any(|it| !it.section.starts_with("Resolved")) {
            let place = report.map_or(&self.config.report_file, |it| &it.path);
            object(
                Fault::NoReport,
                format!("The sensors found debt, and there is no report of it at `{place}`."),
            );
        } else {
            for Signal { kind, path, line, .. } in self.missing_from_critical(&rows) {
                object(
                    Fault::MissingCritical,
                    format!("The `{kind}` at `{path}:{line}` is Critical, and has no row in that section."),
                );
            }
        }
        let urgent = rows
            .iter()
            .filter(|it| !it.section.starts_with("Watch") && !it.section.starts_with("Resolved"))
            .count();
        if urgent > MOST_URGENT {
            object(
                Fault::TooManyUrgent,
                format!("Critical and High-Priority have {urgent} rows, and may have {MOST_URGENT}."),
            );
        }
        let open = Vec::from_iter(
            ledger.iter().flat_map(|it| it.items().into_values()).filter(|it| it.is_open).map(|it| it.record),
        );
        for row @ Row { section, path: cited, kind, .. } in &rows {
            let (path, _) = row.place();
            if section.starts_with("Resolved") {
                if !open.iter().any(|it| row.cites(&it.path) && it.kind == *kind) {
                    object(
                        Fault::NoSignal,
                        format!(
                            "No earlier report has the `{kind}` at `{cited}` that is said to be resolved."
                        ),
                    );
                }
            } else if !self.scan.files.contains(path) && !self.scan.files.iter().any(|it| row.cites(it)) {
                object(Fault::MissingPath, format!("A row cites `{path}`, which does not exist."));
            } else if !self.is_backed(row) {
                object(Fault::NoSignal, format!("No sensor found the `{kind}` at `{cited}`."));
            }
        }

        for difference @ Difference { path, .. } in self.differences {
            let is_closed = match () {
                _ if report.is_some_and(|it| it.path == *path) => true,
                _ if path == ledger::FILE => {
                    let after = Ledger::read(difference.after.clone().unwrap_or_default(), "").ok();
                    ledger.as_ref().zip(after).is_some_and(|(before, after)| before.is_kept_in(&after))
                }
                _ => self.is_only_repaired(difference),
            };
            match () {
                _ if self.config.is_denied(path) => {
                    object(Fault::OnDenylist, format!("`{path}` is changed, and is on the denylist."))
                }
                _ if !self.config.is_allowed(path) => object(
                    Fault::OutsideAllowlist,
                    format!("`{path}` is changed, and is not on the allowlist."),
                ),
                _ if !is_closed => object(
                    Fault::OutsideClosedSet,
                    format!("The edit to `{path}` is not one of the closed set of repairs."),
                ),
                _ => {}
            }
        }
        objections
    }

    fn is_backed(&self, row: &Row) -> bool {
        let detection = &self.scan.detection;
        detection.signals.iter().any(|it| row.reports(it))
            || row.kind == SignalKind::Churn.as_str()
                && detection.hotspots.iter().any(|it| it.metric == Metric::Churn && row.cites(&it.path))
    }

    /// The Critical signals that lack a row of their own in that section, unless it is full.
    fn missing_from_critical(&self, rows: &[Row]) -> Vec<&Signal> {
        let signals = self.scan.detection.signals.iter();
        let mut missing = Vec::from_iter(signals.filter(|it| it.severity == Severity::Critical));
        let mut listed = 0;
        for row in rows.iter().filter(|it| it.section.to_lowercase().contains("critical")) {
            // Several signals can share a line, and then the words tell them apart.
            let fitting = (0..missing.len()).filter(|&at| row.reports(missing[at]));
            if let Some(at) = fitting.min_by_key(|&at| gist(&as_printed(&missing[at].detail)) != row.evidence)
            {
                missing.remove(at);
                listed += 1;
            }
        }
        if listed < MOST_URGENT { missing } else { Vec::new() }
    }

    /// Each line that differs does so only by replacements that the signals on it offer.
    fn is_only_repaired(&self, difference: &Difference) -> bool {
        let [Some(before), Some(after)] =
            [&difference.before, &difference.after].map(|it| decode(it.clone()?))
        else {
            return false;
        };
        let is_explained = |((before, after), line): ((&str, &str), u32)| {
            let signals =
                self.scan.detection.signals.iter().filter(|it| it.path == difference.path && it.line == line);
            let mut versions = BTreeSet::from([before.to_owned()]);
            for fix in signals.filter_map(|it| it.fix.as_ref()).take(12).filter(|_| before != after) {
                let repaired =
                    |text: &String| {
                        Vec::from_iter(text.match_indices(&fix.from).map(|(at, from)| {
                            format!("{}{}{}", &text[..at], fix.to, &text[at + from.len()..])
                        }))
                    };
                // One signal stands for each time that its line has the same link.
                for _ in before.matches(&fix.from).take(4) {
                    versions.extend(Vec::from_iter(versions.iter().take(500).flat_map(repaired)));
                }
            }
            versions.contains(after)
        };
        before.lines().count() == after.lines().count()
            && before.lines().zip(after.lines()).zip(1..).all(is_explained)
    }
}

/// A page spells out what cannot be printed, and a table loses backslashes and the spaces around a name.
fn as_printed(text: &str) -> String {
    let is_unprintable =
        |it: char| it.is_control() || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spelled =
        |it: char| if is_unprintable(it) { it.escape_default().to_string() } else { it.to_string() };
    String::from_iter(text.chars().map(spelled)).replace('\\', "").trim().to_owned()
}

fn gist(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// A row may cut what the sensor said short, or add to it. It may not say something else.
fn agrees(evidence: &str, detail: &str) -> bool {
    let said = gist(detail);
    // A page spells out what cannot be printed.
    said.starts_with(evidence)
        || evidence.starts_with(&said)
        || !detail.chars().all(|it| it.is_ascii_graphic() || it == ' ' || it.is_alphanumeric() || it == '…')
}

/// The rows of every table but the trend.
fn rows(page: &str) -> Vec<Row> {
    let (mut rows, mut section, mut headers) = (Vec::new(), String::new(), Vec::new());
    // Of the heading or the table row that is being read: the text of each cell, and its last code span.
    let mut cells = Vec::<(String, Option<String>)>::new();
    for event in Parser::new_ext(page, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => cells = vec![Default::default()],
            Event::Start(Tag::TableHead | Tag::TableRow) => cells.clear(),
            Event::Start(Tag::TableCell) => cells.push(Default::default()),
            Event::Text(text) => cells.last_mut().into_iter().for_each(|cell| cell.0.push_str(&text)),
            Event::Code(code) => cells
                .last_mut()
                .into_iter()
                .for_each(|cell| *cell = (format!("{}{code}", cell.0), Some(code.to_string()))),
            Event::End(TagEnd::Heading(level)) if level <= pulldown_cmark::HeadingLevel::H2 => {
                section = cells.pop().unwrap_or_default().0
            }
            Event::End(TagEnd::TableHead) => headers = cells.drain(..).map(|(text, _)| text).collect(),
            Event::End(TagEnd::TableRow) => {
                let cell = |name: &str| {
                    let (text, code) = cells.get(headers.iter().position(|it| it == name)?)?.clone();
                    Some(code.unwrap_or_else(|| text.trim().to_owned()))
                };
                let evidence = headers
                    .iter()
                    .position(|it| it == "Evidence")
                    .and_then(|at| cells.get(at))
                    .map(|it| gist(&it.0));
                // The trend is the one table that cites nothing.
                let path = cell("Path").or_else(|| cell(headers.first().filter(|it| *it != "Date")?));
                rows.extend(path.map(|path| Row {
                    evidence: evidence.unwrap_or_default(),
                    section: section.clone(),
                    path,
                    kind: cell("Kind").unwrap_or_default(),
                }));
            }
            _ => {}
        }
    }
    rows
}

//! The results of `arrears detect` and `arrears report`.

use arrears_model::wording::{count, number};
use arrears_model::{Detection, Item, Recurrence, Report, Severity};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, heading};
use crate::debt_phrases as phrases;

const ROWS: usize = 4;

/// Lines for `grep`, so none is cut.
pub fn detection(detection: &Detection) -> String {
    let signals = detection.signals.iter().map(|it| {
        Line::styled(PLAIN, format!("{}:{}: ", it.path, it.line))
            .text(CODE, it.kind.as_str())
            .prose(PLAIN, format!(": {}", it.detail))
    });
    let hotspots = detection.hotspots.iter().map(|it| {
        Line::styled(PLAIN, format!("{}: ", it.path))
            .text(CODE, it.metric.as_str())
            .text(PLAIN, format!(": {} ({})", it.value, it.window))
    });
    let warnings = detection.warnings.iter().map(|it| Line::styled(DOUBT, "not checked: ").prose(PLAIN, it));
    let total = Line::styled(
        STRONG,
        format!(
            "{}, {}",
            count(detection.signals.len(), "signal"),
            count(detection.hotspots.len(), "hotspot")
        ),
    );
    signals.chain(hotspots).chain(warnings).chain([total]).map(|it| it.to_string()).collect()
}

/// `path` is where the report can be opened.
pub fn debt(report: &Report, path: &str) -> String {
    let mut screen = Screen::default();
    screen.line(
        Line::styled(STRONG, format!("Technical debt, {}: ", report.date))
            .text(PLAIN, phrases::sections(&report.counts)),
    );
    report.overview.iter().for_each(|it| screen.paragraph(Line::default().prose(PLAIN, it), 0));
    phrases::period(report).iter().for_each(|it| screen.paragraph(Line::styled(FAINT, it), 2));
    if !report.hot_files.is_empty() {
        heading(&mut screen, "Hotspots", "");
    }
    for file in &report.hot_files {
        screen.paragraph(
            Line::indented(2).text(PLAIN, &file.path).text(FAINT, format!(" · {}", phrases::heat(file))),
            4,
        );
        screen.paragraph(Line::indented(4).prose(PLAIN, &file.next_step), 4);
    }
    for &severity in Severity::ALL {
        let items = Vec::from_iter(report.items.iter().filter(|it| it.severity == severity));
        if !items.is_empty() {
            let note = if items.len() > ROWS {
                format!("the first of {}", number(items.len()))
            } else {
                String::new()
            };
            heading(&mut screen, phrases::severity(severity), &note);
        }
        let together = items.chunk_by(|a, b| severity == Severity::Watch && a.path == b.path);
        for (first, rest) in together.take(ROWS).filter_map(<[_]>::split_first) {
            item(&mut screen, first);
            if !rest.is_empty() {
                screen.paragraph(Line::indented(4).prose(FAINT, phrases::more_here(rest)), 4);
            }
        }
    }
    screen.blank();
    let fixed = report.items.iter().filter(|it| it.fixed).count();
    if fixed > 0 {
        screen.line(Line::styled(GOOD, format!("Repaired {}.", count(fixed, "item"))));
    }
    report
        .warnings
        .iter()
        .for_each(|it| screen.paragraph(Line::styled(DOUBT, "Not checked: ").prose(PLAIN, it), 2));
    screen.line(Line::styled(FAINT, format!("Report: {path}")));
    screen.finish()
}

fn item(screen: &mut Screen, item: &Item) {
    let style = if item.status == Recurrence::Regression { BAD } else { FAINT };
    let tail = Line::styled(CODE, format!(" {}", item.kind)).text(style, format!(" · {}", item.status));
    screen.paragraph(Line::indented(2).text(PLAIN, phrases::item_location(item)).then(tail), 4);
    screen.wrapped(Line::indented(4).prose(PLAIN, &item.evidence), 4);
}

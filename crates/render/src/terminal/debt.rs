//! The results of `arrears detect` and `arrears report`.

use arrears_model::wording::{count, number};
use arrears_model::{Detection, Item, Recurrence, Report, Severity};

use super::line::{Line, Screen};
use super::{BAD, CODE, DOUBT, FAINT, GOOD, PLAIN, STRONG, heading};
use crate::{groups, phrases};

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
            .text(PLAIN, phrases::debt(&report.counts)),
    );
    report.overview.iter().for_each(|it| screen.paragraph(Line::default().prose(PLAIN, it), 0));
    if let [.., previous, _] = &report.trend[..] {
        screen.line(Line::styled(
            FAINT,
            format!("Since {}: {}", previous.date, phrases::debt_changes(&report.counts)),
        ));
    }
    for &severity in Severity::ALL {
        let mut items = Vec::from_iter(report.items.iter().filter(|it| it.severity == severity));
        if severity == Severity::Watch {
            items = groups::items(report, severity);
        }
        if !items.is_empty() {
            let note =
                if items.len() > ROWS { format!("{ROWS} of {}", number(items.len())) } else { String::new() };
            heading(&mut screen, phrases::severity(severity), &note);
        }
        items.into_iter().take(ROWS).for_each(|it| item(&mut screen, it));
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

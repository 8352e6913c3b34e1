//! The result of `arrears defers`.

use arrears_model::wording::{count, list_some};
use arrears_model::{DeferState, Defers};

use super::line::{Line, Screen};
use super::{BAD, DOUBT, FAINT, PLAIN, STRONG};

pub fn defers(defers: &Defers) -> String {
    let mut screen = Screen::default();
    let mut markers = Vec::from_iter(&defers.markers);
    markers.sort_by_key(|it| it.state);
    for marker in &markers {
        let style = match marker.state {
            DeferState::Due => BAD,
            DeferState::NoTrigger | DeferState::NeedsHuman => DOUBT,
            DeferState::Waiting => FAINT,
        };
        screen.paragraph(
            Line::styled(style, format!("{:11} ", marker.state))
                .text(STRONG, format!("{}:{}", marker.path, marker.line)),
            12,
        );
        let trigger = marker.trigger.as_ref().map(|it| format!(" → {it}")).unwrap_or_default();
        let evidence = String::from_iter(marker.evidence.iter().map(|it| format!("  {it}")));
        screen.paragraph(
            Line::indented(12).text(PLAIN, format!("{}{trigger}", marker.ceiling)).prose(FAINT, evidence),
            12,
        );
    }
    if !defers.files_not_parsed.is_empty() {
        let files = list_some(defers.files_not_parsed.iter().map(|it| format!("`{it}`")).collect(), 3);
        screen.paragraph(
            Line::default().prose(DOUBT, format!("A marker could hide in what was not parsed: {files}.")),
            2,
        );
    }
    if let Some(finds) = defers.finds_sample {
        let check = if finds {
            "finds the marker in a built-in sample"
        } else {
            "misses the marker in a built-in sample, so do not trust this"
        };
        screen.line(Line::styled(
            FAINT,
            format!("Read {}. The same scanner {check}.", count(defers.files_read, "file")),
        ));
    }
    let loose = markers.iter().filter(|it| it.state == DeferState::NoTrigger).count();
    screen.line(Line::styled(STRONG, format!("{} markers, {loose} with no trigger.", markers.len())));
    screen.finish()
}

//! The result of `arrears retire`.

use arrears_model::wording::{count, number};
use arrears_workflows::retire::Retirement;

use super::line::{Line, Screen};
use super::{FAINT, PLAIN, STRONG, heading, patch};
use crate::retirement::sections;

const ROWS: usize = 12;
const SHARED_ROWS: usize = 3;

/// The plan, and then the diff or what was done with it.
pub fn plan(retirement: &Retirement) -> String {
    let (mut screen, made) = (Screen::default(), &retirement.patch);
    let lines = made.files.iter().map(|it| it.lines_removed).sum();
    let size = format!(" · -{} in {}", count(lines, "line"), count(made.files.len(), "file"));
    screen.line(
        Line::styled(STRONG, &retirement.title).text(FAINT, if made.files.is_empty() { "" } else { &size }),
    );
    for section in sections(&retirement.plan) {
        let most = if section.title.starts_with("Shared") { SHARED_ROWS } else { ROWS };
        heading(&mut screen, section.title, &number(section.rows.len()));
        for (place, words) in section.rows.iter().take(most) {
            screen.paragraph(Line::indented(2).text(PLAIN, place).prose(FAINT, format!("  {words}")), 4);
        }
        if section.rows.len() > most {
            screen.line(Line::indented(2).text(FAINT, format!("and {} more", section.rows.len() - most)));
        }
    }
    screen.blank();
    screen.finish()
        + &match &made.branch {
            Some(branch) => patch::committed(made, branch),
            None if made.applied => String::new(),
            None => patch::diff(made),
        }
}

pub fn remarks(retirement: &Retirement) -> Vec<String> {
    let blockers = retirement.plan.decisions.iter().filter(|it| it.blocks).count();
    match blockers {
        0 => patch::remarks(&retirement.patch),
        _ => vec![format!(
            "Nothing is changed while live code would break. Settle {} first.",
            count(blockers, "decision")
        )],
    }
}

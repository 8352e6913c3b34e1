//! What goes to stderr. These lines are never cut: a terminal can wrap them.

use arrears_model::wording::count;
use arrears_workflows::Error;

use super::line::Line;
use super::{BAD, CODE, DOUBT, FAINT, PLAIN, STRONG};
use arrears_workflows::collect::Failures;

const MATCHES_SHOWN: usize = 30;

pub fn error(error: &Error) -> String {
    let cause = Line::styled(BAD.bold(), "error: ").prose(STRONG, &error.cause);
    let remedy = Line::indented("error: ".len()).prose(PLAIN, &error.remedy);
    let shown =
        error.matches.iter().take(MATCHES_SHOWN).map(|it| Line::indented("error: ".len() + 2).text(CODE, it));
    let more = error.matches.len().checked_sub(MATCHES_SHOWN + 1).map(|it| {
        Line::indented("error: ".len() + 2)
            .prose(FAINT, format!("and {} more (`--format json` has all)", it + 1))
    });
    [cause, remedy].into_iter().chain(shown).chain(more).map(|it| it.to_string()).collect()
}

pub fn warning(message: &str) -> String {
    Line::styled(DOUBT.bold(), "warning: ").prose(PLAIN, message).to_string()
}

pub fn note(message: &str) -> String {
    Line::styled(STRONG, "note: ").prose(PLAIN, message).to_string()
}

const DOUBTS_NAMED: usize = 20;

pub fn check_failed(Failures { findings, doubts, crossings }: Failures) -> String {
    let sure = format!(
        "{}. Act on each, or keep it with `arrears keep ID --reason TEXT`.",
        count(findings, "finding")
    );
    let unsure = format!(
        "{} that may be unused. Delete each, or answer with `arrears settle ID --used --reason TEXT`.",
        count(doubts.len(), "item")
    );
    let crossed = format!(
        "{} ruled out.",
        if crossings.len() == 1 {
            "1 import is".to_owned()
        } else {
            format!("{} imports are", crossings.len())
        }
    );
    let parts = [(findings, sure), (doubts.len(), unsure), (crossings.len(), crossed)]
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|it| it.1);
    let message = Vec::from_iter(parts).join(" ");
    // The formats for code hosts have findings alone, so this may be all that a log shows.
    let each = doubts.iter().take(DOUBTS_NAMED).flat_map(|it| {
        let site = super::finding::site(it.sites.first()?);
        Some(Line::indented(2).then(site).text(PLAIN, format!("{}{}", super::DOT, it.id.short())).to_string())
    });
    Line::styled(BAD.bold(), "check failed: ").prose(PLAIN, message).to_string()
        + &String::from_iter(
            each.chain(
                crossings
                    .iter()
                    .take(DOUBTS_NAMED)
                    .map(|it| Line::indented(2).text(PLAIN, it.to_string()).to_string()),
            ),
        )
}

//! What goes to stderr. These lines are never cut: a terminal can wrap them.

use arrears_model::wording::count;
use arrears_workflows::Error;

use super::line::Line;
use super::{BAD, DOUBT, PLAIN, STRONG};

pub fn error(error: &Error) -> String {
    let cause = Line::styled(BAD.bold(), "error: ").prose(STRONG, &error.cause);
    let remedy = Line::indented("error: ".len()).prose(PLAIN, &error.remedy);
    format!("{cause}{remedy}")
}

pub fn warning(message: &str) -> String {
    Line::styled(DOUBT.bold(), "warning: ").prose(PLAIN, message).to_string()
}

pub fn check_failed(findings: usize) -> String {
    let advice = "Act on each, or retain it with `arrears keep ID --reason TEXT`.";
    let message = format!("{}. {advice}", count(findings, "finding"));
    Line::styled(BAD.bold(), "check failed: ").prose(PLAIN, message).to_string()
}

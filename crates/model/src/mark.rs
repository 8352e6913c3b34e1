//! The first line by which arrears knows a report of its own, once that is saved in a repository.

pub const REPORT_MARK: &str = "<!-- arrears.report/1 -->";

/// How the mark of a stored design document starts. The rest names its run.
pub const DESIGN_MARK: &str = "<!-- arrears.design/1";

pub fn with_mark(report: &str) -> String {
    format!("{REPORT_MARK}\n{report}")
}

pub fn is_marked(text: &str) -> bool {
    [REPORT_MARK, DESIGN_MARK].iter().any(|mark| text.starts_with(mark))
}

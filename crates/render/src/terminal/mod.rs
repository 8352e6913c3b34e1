//! Text for a terminal. It is always styled; the caller strips the styles where they are unwanted.

pub mod analyze;
pub mod backlog;
mod collection;
mod debt;
mod defers;
mod finding;
pub mod gate;
pub mod graph;
pub mod judge;
mod keep;
mod learn;
pub mod lesson;
mod line;
mod messages;
pub mod patch;
pub mod plan;
pub mod prospect;
pub mod recurring;
pub mod retire;
mod runs;
mod settle;
pub mod sweep;
mod why;

use anstyle::{AnsiColor, Style};
pub use collection::collection;
pub use debt::{debt, detection};
pub use defers::defers;
pub use keep::kept;
pub use learn::learning;
use line::{Line, Screen};
pub use messages::{check_failed, error, note, warning};
pub use runs::runs;
pub use settle::settled;
pub use why::explanation;

const PLAIN: Style = Style::new();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();
const GOOD: Style = AnsiColor::Green.on_default();
const DOUBT: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default();

const DOT: &str = " · ";

/// The last lines that a command printed.
fn command_output(screen: &mut Screen, output: &str, most: usize) {
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    for line in &lines[lines.len().saturating_sub(most)..] {
        screen.line(Line::indented(4).text(FAINT, "│ ").text(PLAIN, line.replace('\t', "    ")));
    }
}

fn heading(screen: &mut Screen, title: &str, note: &str) {
    screen.blank();
    screen.line(Line::styled(STRONG.underline(), title).prose(FAINT, format!("  {note}").trim_end()));
}

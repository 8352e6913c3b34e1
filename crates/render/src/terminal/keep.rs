//! The result of `arrears keep`.

use arrears_model::wording::number;
use arrears_workflows::keep::{Change, Kept};

use super::line::{Line, Screen};
use super::{CODE, FAINT, GOOD, PLAIN, STRONG};
use crate::phrases::short_id;

const SHOWN: usize = 10;

pub fn kept(kept: &Kept) -> String {
    let mut screen = Screen::default();
    let until = kept.entries.first().and_then(|entry| entry.keep.until);
    let term = until.map(|until| format!(" until {until}")).unwrap_or_default();
    let is_path = kept.entries.iter().any(|it| it.claim.is_none());
    let what = if is_path { &kept.id } else { short_id(&kept.id) };
    screen.line(Line::styled(STRONG, format!("{} keeps {what}{term}", kept.file)));
    for entry in kept.entries.iter().take(SHOWN) {
        let (style, change) = match entry.change {
            Change::Added => (GOOD, "added"),
            Change::Updated => (GOOD, "updated"),
            Change::Unchanged => (FAINT, "unchanged"),
        };
        let symbol = entry.keep.symbol.as_ref().map(|symbol| format!(" {symbol}")).unwrap_or_default();
        let line = Line::indented(2).text(style, format!("{change:<11}")).text(PLAIN, &entry.keep.path);
        let lens = entry.keep.lens.map(|lens| format!(" from {lens} only")).unwrap_or_default();
        screen.wrapped(line.text(CODE, symbol).text(FAINT, lens), 13);
    }
    if kept.entries.len() > SHOWN {
        screen
            .line(Line::indented(2).text(FAINT, format!("and {} more", number(kept.entries.len() - SHOWN))));
    }
    screen.finish()
}

//! The result of `arrears patch`.

use arrears_model::wording::{count, list};
use arrears_workflows::patch::{Patch, Undo};

use super::line::{Line, Screen};
use super::{BAD, CODE, FAINT, GOOD, PLAIN, STRONG};
use crate::phrases::short_id;

/// The diff for a person to read. Control characters are spelled out, so it is not for `git apply`.
pub fn diff(patch: &Patch) -> String {
    let line = |text: &str| {
        let style = match text {
            _ if ["diff ", "deleted ", "--- ", "+++ "].iter().any(|it| text.starts_with(it)) => STRONG,
            _ if text.starts_with('@') => CODE,
            _ if text.starts_with('-') => BAD,
            _ if text.starts_with('+') => GOOD,
            _ => PLAIN,
        };
        Line::styled(style, text.replace('\t', "    ")).to_string()
    };
    String::from_utf8_lossy(&patch.diff).lines().map(line).collect()
}

pub fn applied(patch: &Patch) -> String {
    let mut screen = Screen::default();
    let (claims, files) = (count(patch.claims.len(), "claim"), count(patch.files.len(), "file"));
    screen.line(Line::styled(STRONG, format!("Carried out {claims} in {files}")));
    for file in &patch.files {
        let (style, change) = if file.deleted { (BAD, "deleted") } else { (PLAIN, "edited") };
        let added = if file.lines_added > 0 { format!(" +{}", file.lines_added) } else { String::new() };
        let line = Line::indented(2).text(style, format!("{change:<9}")).text(PLAIN, &file.path);
        screen.paragraph(line.text(FAINT, format!("  -{}{added}", file.lines_removed)), 11);
    }
    screen.finish()
}

pub fn undone(undo: &Undo) -> String {
    let mut screen = Screen::default();
    screen.line(Line::styled(STRONG, format!("Restored {}", count(undo.files.len(), "file"))));
    for path in &undo.files {
        screen.line(Line::indented(2).text(PLAIN, path));
    }
    screen.finish()
}

/// What is left to do, a sentence each.
pub fn remarks(patch: &Patch) -> Vec<String> {
    let (blocked, others): (Vec<_>, Vec<_>) = patch.skipped.iter().partition(|it| it.is_mechanical);
    let mut remarks = Vec::from_iter(patch.files.is_empty().then(|| "There is nothing to patch.".to_owned()));
    remarks.extend(patch.cautions.iter().cloned());
    remarks.extend(blocked.iter().map(|it| format!("{} is left out. {}", short_id(&it.claim.0), it.reason)));
    remarks.extend((!others.is_empty()).then(|| {
        format!("Left to a person: {} to merge, inline, move or simplify.", count(others.len(), "claim"))
    }));
    let commands = list(&Vec::from_iter(patch.follow_up.iter().map(|it| format!("`{it}`"))));
    remarks.extend(
        (!commands.is_empty()).then(|| format!("Once it is applied, update the lockfile with {commands}.")),
    );
    remarks.extend(patch.backup.iter().map(|it| format!("`arrears patch --undo` takes it back, from {it}.")));
    remarks
}

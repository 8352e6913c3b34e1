//! The result of `arrears patch`.

use std::collections::BTreeMap;

use arrears_model::wording::{count, list, list_some, short_commit};
use arrears_workflows::patch::{Branch, Patch, Undo};

use super::line::{Line, Screen};
use super::{BAD, CODE, FAINT, GOOD, PLAIN, STRONG};
use crate::phrases::{commands_run, other_mentions, short_id};

const COMMITS_SHOWN: usize = 10;
const MENTIONS_SHOWN: usize = 10;

/// The diff for a person to read. Control characters are spelled out, so it is not for `git apply`.
pub fn diff(patch: &Patch) -> String {
    let line = |text: &str| {
        let style = match text {
            _ if ["diff ", "deleted ", "new ", "--- ", "+++ "].iter().any(|it| text.starts_with(it)) => {
                STRONG
            }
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
    let claims = patch.design.as_ref().map_or(claims, |it| it.id.clone());
    screen.line(Line::styled(STRONG, format!("Carried out {claims} in {files}")));
    for file in &patch.files {
        let (style, change) = if file.deleted {
            (BAD, "deleted")
        } else if file.created {
            (GOOD, "new")
        } else {
            (PLAIN, "edited")
        };
        let added = if file.lines_added > 0 { format!(" +{}", file.lines_added) } else { String::new() };
        let line = Line::indented(2).text(style, format!("{change:<9}")).text(PLAIN, &file.path);
        screen.paragraph(line.text(FAINT, format!("  -{}{added}", file.lines_removed)), 11);
    }
    screen.finish()
}

pub fn committed(patch: &Patch, branch: &Branch) -> String {
    let mut screen = Screen::default();
    screen.line(Line::styled(STRONG, format!("{} has {}", branch.name, patch.summary())));
    for part in patch.parts.iter().take(COMMITS_SHOWN) {
        let commit = short_commit(part.commit.as_deref().unwrap_or_default());
        screen.paragraph(
            Line::indented(2).text(FAINT, format!("{commit}  ")).text(PLAIN, &part.title),
            4 + commit.len(),
        );
    }
    if let more @ 1.. = patch.parts.len().saturating_sub(COMMITS_SHOWN) {
        screen.line(Line::indented(2).text(FAINT, format!("and {more} more")));
    }
    let next = match &patch.pull_request {
        Some(pull) => format!("{} {}", if pull.is_new { "Opened" } else { "Updated" }, pull.url),
        None => format!("Read it with `git log -p {}..{}`", short_commit(&branch.base), branch.name),
    };
    screen.line(Line::styled(GOOD, "→ ").prose(PLAIN, next));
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
    let has_failed = patch.proof.as_ref().is_some_and(|it| !it.dropped.is_empty());
    let nothing = if has_failed {
        "No patch passed. `--format json` has the output."
    } else {
        "There is nothing to patch."
    };
    let mut remarks = Vec::from_iter(patch.files.is_empty().then(|| nothing.to_owned()));
    let mentions = other_mentions(patch);
    remarks.extend(commands_run(patch));
    remarks.extend(patch.cautions.iter().cloned());
    remarks.extend(
        mentions
            .iter()
            .take(MENTIONS_SHOWN)
            .map(|it| format!("{}:{} still names `{}`.", it.file, it.line, it.name)),
    );
    if let more @ 1.. = mentions.len().saturating_sub(MENTIONS_SHOWN) {
        remarks.push(format!("{} name what is gone. `--format json` lists them.", count(more, "more line")));
    }
    let dropped = Vec::from_iter(patch.proof.iter().flat_map(|it| &it.dropped).flat_map(|it| &it.claims));
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for skipped in patch.skipped.iter().filter(|it| !dropped.contains(&&it.claim)) {
        by_reason
            .entry((!skipped.is_mechanical, &skipped.reason))
            .or_default()
            .push(short_id(&skipped.claim.0).to_owned());
    }
    remarks.extend(by_reason.into_iter().map(|((is_manual, reason), ids)| {
        let (verb, each) = if ids.len() == 1 { ("is", "") } else { ("are", " For each:") };
        format!(
            "{} {verb} left {}.{each} {reason}",
            list_some(ids, 2),
            if is_manual { "to a person" } else { "out" }
        )
    }));
    let commands = list(&Vec::from_iter(patch.follow_up.iter().map(|it| format!("`{it}`"))));
    remarks.extend(
        (!commands.is_empty()).then(|| format!("Once it is applied, update the lockfile with {commands}.")),
    );
    remarks.extend(patch.backup.iter().map(|it| format!("`arrears patch --undo` takes it back, from {it}.")));
    remarks
}

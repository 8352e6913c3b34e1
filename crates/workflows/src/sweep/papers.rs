//! What is written about a piece of work: its plan, review notes, and the reports of other tools.

use std::fs;

use arrears_analysis::sweep::{Impact, Note, Warning};
use arrears_model::{BlockedItem, SweepInputs, Timing};

use super::sarif;
use crate::plan::Plan;
use crate::plan::body::{self, Label, Row};
use crate::{Context, Error, Result};

/// What may stand between a blocked item and what unblocks it.
const UNBLOCKERS: &[&str] = &[
    "unblocked by",
    "unblocks",
    "blocked by",
    "blocked on",
    "waiting for",
    "waiting on",
    "until",
    "needs",
    " · ",
];

pub struct Papers {
    pub plan: Option<Plan>,
    note_files: Vec<String>,
    /// Of the plan and the notes, as they were at the start.
    rows: Vec<(Note, Option<Label>)>,
    pub warnings: Vec<Warning>,
}

/// A file that the user named, from the root if it is inside the repository.
pub fn locate(context: &Context<'_>, file: &str) -> String {
    context
        .folders
        .locate(file)
        .unwrap_or_else(|| context.folders.start.join(file).to_string_lossy().into_owned())
}

fn read(context: &Context<'_>, file: &str, wanted: &str) -> Result<String> {
    let unusable = |why: &str| Error::new(format!("Cannot read `{file}`: {why}."), format!("Name {wanted}."));
    let bytes = fs::read(context.folders.root.join(file)).map_err(|it| unusable(&it.to_string()))?;
    arrears_vfs::decode(bytes).ok_or_else(|| unusable("it holds binary data"))
}

fn notes_of(file: &str, text: &str, rows: &[Row]) -> Vec<(Note, Option<Label>)> {
    let note = |row: &Row| {
        let line = text[..row.span.start].matches('\n').count() as u32 + 1;
        let timing = row.label.map(|it| if it == Label::Now { Timing::Now } else { Timing::Later });
        (Note { text: row.text.clone(), file: file.to_owned(), line, timing }, row.label)
    };
    rows.iter().filter(|it| !it.text.is_empty()).map(note).collect()
}

impl Papers {
    pub fn read(context: &Context<'_>, inputs: &SweepInputs) -> Result<Self> {
        let plan = inputs.plan.as_ref().map(|it| Plan::at(context, it)).transpose()?;
        let mut rows = Vec::from_iter(
            plan.iter().flat_map(|it| notes_of(&it.path, &it.document.text, &it.document.body.rows)),
        );
        for file in &inputs.notes {
            let text = read(context, file, "a file of review notes")?;
            rows.extend(notes_of(file, &text, &body::all_rows(&text)));
        }
        let mut warnings = Vec::new();
        for file in &inputs.diagnostics {
            let found = sarif::warnings(&read(context, file, "a SARIF file")?, &context.folders.root);
            warnings.extend(found.map_err(|why| {
                Error::new(
                    format!("`{file}` is not SARIF: {why}."),
                    "Have the tool write its report as SARIF 2.1.",
                )
            })?);
        }
        Ok(Self { plan, note_files: inputs.notes.clone(), rows, warnings })
    }

    pub fn paths(&self) -> Vec<&str> {
        self.plan.iter().map(|it| &it.path).chain(&self.note_files).map(String::as_str).collect()
    }

    pub fn notes(&self) -> Vec<&Note> {
        let open = self.rows.iter().filter(|it| !matches!(it.1, Some(Label::Done | Label::Blocked)));
        open.map(|it| &it.0).collect()
    }

    pub fn impacts(&self) -> Vec<Impact> {
        let tasks = self.plan.iter().flat_map(|it| &it.document.front.tasks);
        tasks
            .flat_map(|task| task.impacts.iter().map(|it| Impact { task: task.id.clone(), text: it.clone() }))
            .collect()
    }

    pub fn blocked(&self) -> Vec<BlockedItem> {
        let item = |note: &Note| {
            let lower = note.text.to_ascii_lowercase();
            let found =
                UNBLOCKERS.iter().find_map(|it| Some((lower.rfind(it).filter(|&at| at > 0)?, it.len())));
            let trim = |text: &str| text.trim_matches(|it| " ,;:.()—·-".contains(it)).to_owned();
            BlockedItem {
                item: found.map_or(note.text.clone(), |(at, _)| trim(&note.text[..at])),
                path: format!("{}:{}", note.file, note.line),
                unblocked_by: found.map(|(at, length)| trim(&note.text[at + length..])),
            }
        };
        self.rows.iter().filter(|it| it.1 == Some(Label::Blocked)).map(|it| item(&it.0)).collect()
    }
}

//! What an editor shows and offers: the analysis of a repository with its unsaved files.

use std::collections::BTreeMap;
use std::ops::Range;

use arrears_fix::Editor;
use arrears_model::{Answer, Change, Claim, Explanation, Node, Status, wording};
use similar::{DiffTag, DiffableStr, TextDiff};

use crate::collect::{self, Review, Terms};
use crate::edits::Plan;
use crate::settings::{self, SettingsFile};
use crate::{Context, Result, keep, settle, why};

/// The editor cannot ask for a reason, so the user writes one over this.
const REASON: &str = "TODO: say why";

/// The text of each open file, by its path from the root.
pub type Buffers = BTreeMap<String, String>;

pub struct View<'a> {
    context: &'a Context<'a>,
    buffers: &'a Buffers,
    review: Review<'a>,
}

pub struct Action<'a> {
    pub title: String,
    pub claim: &'a Claim,
    pub edits: Vec<FileEdit>,
}

pub enum FileEdit {
    Create {
        path: String,
        text: String,
    },
    /// Ranges of lines, counted from 0, each with what takes its place.
    Replace {
        path: String,
        old: String,
        parts: Vec<(Range<usize>, String)>,
    },
    Delete {
        path: String,
    },
}

pub fn analyse<T>(
    context: &Context<'_>,
    buffers: &Buffers,
    closed_world: bool,
    then: impl FnOnce(&View) -> T,
) -> Result<T> {
    let terms = Terms { closed_world, buffers: Some(buffers), ..Terms::default() };
    collect::review_as(context, None, terms, |review| Ok(then(&View { context, buffers, review })))
}

/// Each with its line end, which may be of any kind.
pub fn lines(text: &str) -> Vec<&str> {
    text.tokenize_lines()
}

impl View<'_> {
    /// The findings, and perhaps the claims that are in doubt.
    pub fn claims(&self, with_doubts: bool) -> impl Iterator<Item = &Claim> {
        self.review.validation.claims().filter(move |it| {
            !it.sites.is_empty()
                && (it.status == Status::Finding || with_doubts && it.status == Status::NeedsMeasurement)
        })
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.review.snapshot.read_text(path)
    }

    /// Whether no file and no setting has changed on disk.
    pub fn is_current(&self) -> bool {
        self.review.is_current(self.context)
    }

    /// For what is declared on a line.
    pub fn explain(&self, path: &str, line: u32) -> Option<Explanation> {
        let facts = self.review.facts;
        let node = why::node_at(facts, facts.file_id(path)?, line);
        let is_declared_there = match facts.graph.node(node) {
            Node::Symbol(symbol) => facts.location(symbol).line == line,
            other => matches!(other, Node::Dependency(_)),
        };
        self.review.validation.explain(Some(node).filter(|_| is_declared_there)?)
    }

    /// What can be done about a claim. An action that cannot be carried out is left out.
    pub fn actions<'c>(&self, claim: &'c Claim) -> Vec<Action<'c>> {
        let site = &claim.sites[0];
        let name = site.symbol.as_ref().unwrap_or(&site.file);
        let mut actions = Vec::new();
        let mut offer = |title, edits: Option<Vec<FileEdit>>| {
            actions.extend(edits.filter(|it| !it.is_empty()).map(|edits| Action { title, claim, edits }))
        };
        if claim.status == Status::Finding {
            let deletion = self.deletion(claim);
            let others = match deletion.as_ref().map_or(0, |it| it.len().saturating_sub(1)) {
                0 => String::new(),
                count => format!(", and what goes with it in {}", wording::count(count, "other file")),
            };
            offer(format!("Delete the unused {} `{name}`{others}", site.label), deletion);
            let kept = self.in_settings(|text| keep::with_keep(text, claim, REASON));
            offer(format!("Keep `{name}` in {}", settings::FILE), kept);
            return actions;
        }
        for (used, verdict) in [(true, "used"), (false, "unused")] {
            let claims = vec![claim.id.clone()];
            let answer = Answer { question: None, used, reason: REASON.to_owned(), by: None, claims };
            let settled = self.in_settings(|text| {
                settle::ensure_answerable(claim, used)?;
                settle::with_answer(text, &answer, None, std::slice::from_ref(claim))
            });
            offer(format!("Settle `{name}` as {verdict} in {}", settings::FILE), settled);
        }
        actions
    }

    /// With the dead code that refers to it, which would not build without it.
    fn deletion(&self, claim: &Claim) -> Option<Vec<FileEdit>> {
        let Review { snapshot, facts, validation, .. } = &self.review;
        let editor = Editor::new(arrears_facts::registry(), snapshot, facts, validation.files_in_use());
        let chains = validation.chains(|it| it.id == claim.id && it.has_patch());
        let plan = Plan::new(&editor, chains).ok().filter(|it| it.blocked.is_empty())?;
        let edit = |Change { path, before, after }| match after {
            Some(after) => Some(difference(path, arrears_vfs::decode(before)?, &arrears_vfs::decode(after)?)),
            None => Some(FileEdit::Delete { path }),
        };
        plan.changes.into_iter().map(edit).collect()
    }

    fn in_settings(&self, change: impl Fn(&str) -> Result<String>) -> Option<Vec<FileEdit>> {
        let (path, root) = (settings::FILE.to_owned(), &self.context.folders.root);
        let old = match self.buffers.get(&path) {
            Some(open) => open.clone(),
            None if root.join(&path).exists() => SettingsFile::read(root).ok()?.text,
            None => return Some(vec![FileEdit::Create { path, text: change("").ok()? }]),
        };
        let new = change(&old).ok()?;
        Some(vec![difference(path, old, &new)])
    }
}

fn difference(path: String, old: String, new: &str) -> FileEdit {
    let new_lines = lines(new);
    let parts = Vec::from_iter(
        TextDiff::from_lines(old.as_str(), new)
            .ops()
            .iter()
            .filter(|it| it.tag() != DiffTag::Equal)
            .map(|it| (it.old_range(), new_lines[it.new_range()].concat())),
    );
    FileEdit::Replace { path, old, parts }
}

//! A retirement in the making: its plan, and the repository with the edits so far.

use std::collections::{BTreeMap, BTreeSet};

use arrears_analysis::retire;
use arrears_fix::Editor;
use arrears_model::{
    Change, Facts, File, FileDiff, FileId, FileTraits, NodeId, Removal, RemovalReason, Removed,
    RetirementPlan, Site, paths,
};
use arrears_vfs::{Snapshot, decode};

use crate::Result;
use crate::collect::Review;
use crate::loader::Wanted;
use crate::patch::Edit;

pub(super) struct Draft<'a> {
    pub review: &'a Review<'a>,
    pub plan: RetirementPlan,
    /// What has gone, as nodes of the review's facts.
    pub gone: BTreeSet<NodeId>,
    pub snapshot: Snapshot,
    changes: BTreeMap<String, Change>,
}

impl<'a> Draft<'a> {
    pub fn new(review: &'a Review<'a>) -> Self {
        let (plan, gone, changes) = Default::default();
        Self { review, plan, gone, snapshot: review.snapshot.clone(), changes }
    }

    /// As they are with the edits so far.
    pub fn facts(&self) -> Result<Facts> {
        let Review { loader, settings, facts: before, .. } = self.review;
        let mut facts = loader.facts(
            &self.snapshot,
            settings,
            Wanted { bindings: true, resources: true, ..Wanted::default() },
        )?;
        facts.observations = before.observations.carried_over(|node| facts.counterparts(before, node));
        Ok(facts)
    }

    /// A file that cannot be edited stays as it is, and is a decision.
    pub fn carry_out(&mut self, facts: &Facts, in_use: Vec<FileId>, mut removal: Removal) {
        let editor = Editor::new(arrears_facts::registry(), &self.snapshot, facts, in_use);
        let changes = loop {
            let refusal = match editor.changes(&removal) {
                Ok(changes) => break changes,
                Err(refusal) => refusal,
            };
            let is_asked = self
                .plan
                .decisions
                .iter()
                .any(|it| it.blocks && it.sites.iter().any(|it| it.file == refusal.file));
            if !is_asked {
                self.plan.ask(
                    format!("It has to be edited by hand, since {}.", refusal.reason),
                    true,
                    Site::span(&refusal.file, 1, 1, "file"),
                );
            }
            if facts.file_id(&refusal.file).is_none_or(|it| !removal.spared.insert(it)) {
                return;
            }
        };
        drop(editor);
        self.snapshot = self.snapshot.overlaid(&changes);
        for change in changes {
            self.changes
                .entry(change.path.clone())
                .and_modify(|it| it.after.clone_from(&change.after))
                .or_insert(change);
        }
    }

    /// Puts a node of some later facts into the plan.
    pub fn record(&mut self, facts: &Facts, node: NodeId, why: RemovalReason) -> bool {
        let before = self.review.facts;
        let new =
            Vec::from_iter(before.counterparts(facts, node).into_iter().filter(|&it| self.gone.insert(it)));
        let sites = Vec::from_iter(
            new.iter().flat_map(|&it| retire::places(before, it)).filter(|it| it.start_line > 0),
        );
        self.plan.removed.extend((!sites.is_empty()).then_some(Removed { why, sites }));
        !new.is_empty()
    }

    pub fn is_gone(&self, node: NodeId) -> bool {
        self.review.facts.holders(node).any(|it| self.gone.contains(&it))
    }

    /// The lines that the edits so far change in a file.
    pub fn diff(&self, path: &str) -> Option<FileDiff> {
        let change = self.changes.get(path)?;
        let [before, after] = [Some(&change.before), change.after.as_ref()]
            .map(|it| it.cloned().and_then(decode).unwrap_or_default());
        Some(FileDiff { hunks: crate::diff::hunks(&before, &after), before, after, ..FileDiff::default() })
    }

    /// Whether the edits so far take out the first line of a site.
    pub fn has_removed(&self, site: &Site) -> bool {
        self.diff(&site.file).is_some_and(|it| it.hunks.iter().any(|it| it.old.contains(&site.start_line)))
    }

    /// A line of a file as it is now, as a site in the file as it was.
    pub fn site(&self, path: &str, line: u32, label: &str) -> Site {
        let hunks = self.diff(path).map(|it| it.hunks).unwrap_or_default();
        let line =
            hunks.iter().rfind(|it| it.new.end <= line).map_or(line, |it| line - it.new.end + it.old.end);
        Site::span(path, line, line, label)
    }

    /// For each of some texts, the lines that have it now that the edits so far are made. Pages are left out.
    pub fn mentions(&self, wanted: &[impl AsRef<str>]) -> Vec<Vec<Site>> {
        let is_read =
            |it: &&File| it.traits.contains(FileTraits::MAINTAINED) && paths::extension(&it.path) != "md";
        let mut found = vec![Vec::new(); wanted.len()];
        for file in self.review.facts.files.iter().filter(|_| !wanted.is_empty()).filter(is_read) {
            let text = self.snapshot.read_text(&file.path).unwrap_or_default();
            for (wanted, sites) in
                wanted.iter().map(AsRef::as_ref).zip(&mut found).filter(|it| text.contains(it.0))
            {
                let lines = text.lines().zip(1..).filter(|it| it.0.contains(wanted));
                sites.extend(lines.map(|it| self.site(&file.path, it.1, "use")));
            }
        }
        found
    }

    /// The text of all that the edits take out.
    pub fn removed_text(&self) -> String {
        let removed = |diff: FileDiff| {
            let lines = diff
                .before
                .lines()
                .zip(1..)
                .filter(|it| diff.hunks.iter().any(|hunk| hunk.old.contains(&it.1)));
            Vec::from_iter(lines.map(|it| it.0)).join("\n")
        };
        Vec::from_iter(self.changes.keys().filter_map(|it| self.diff(it)).map(removed)).join("\n")
    }

    pub fn finish(mut self) -> (Edit, RetirementPlan) {
        let facts = self.review.facts;
        // The editor also deletes the files that are left empty, and their snapshots.
        let deleted = Vec::from_iter(
            self.changes.values().filter(|it| it.after.is_none()).filter_map(|it| facts.file_id(&it.path)),
        );
        for file in deleted {
            let path = &facts.file(file).path;
            let is_listed =
                |it: &Removed| it.sites[0].file == *path && it.sites[0].kind == arrears_model::SiteKind::File;
            if !self.plan.removed.iter().any(is_listed) {
                let parts = Vec::from_iter(
                    self.plan.removed.extract_if(.., |it| it.sites.iter().all(|it| it.file == *path)),
                );
                self.record(
                    facts,
                    facts.graph.file(file),
                    parts.iter().map(|it| it.why).min().unwrap_or(RemovalReason::Exclusive),
                );
            }
        }
        self.plan.removed.sort_by_cached_key(|it| (it.why, it.sites[0].file.clone(), it.sites[0].start_line));
        self.plan.kept.sort_by_key(|it| it.why);
        self.plan.decisions.sort_by_key(|it| !it.blocks);
        let changes = self.changes.into_values().filter(|it| it.after.as_ref() != Some(&it.before)).collect();
        (
            Edit {
                changes,
                cautions: Vec::new(),
                removal: Removal { nodes: self.gone, ..Removal::default() },
            },
            self.plan,
        )
    }
}

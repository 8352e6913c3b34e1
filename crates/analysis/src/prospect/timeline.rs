//! What people did to the product's code, without bots, releases and mass edits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use arrears_model::{Commit, FileHeat, FileId, Frequency, Heat, History, Symptom};

use super::structure::Structure;

pub const DAY: i64 = 24 * 60 * 60;
/// A move with no progress for this long has stalled.
pub const STALLED: i64 = 90 * DAY;
/// Words in the name of code that is being replaced.
pub const OLD: &[&str] = &["compat", "deprecated", "legacy", "old"];
const SIX_MONTHS: i64 = 183 * DAY;
/// A commit that changes more of the product's files than this, or twice as many of any kind, is a mass edit.
const WIDEST: usize = 30;

pub struct Change<'a> {
    pub commit: &'a Commit,
    pub files: Vec<FileId>,
}

pub struct Timeline<'a> {
    pub history: &'a History,
    /// The time of the newest commit.
    pub end: i64,
    /// Newest first.
    pub changes: Vec<Change<'a>>,
    by_file: Vec<Vec<usize>>,
}

impl<'a> Timeline<'a> {
    pub fn new(structure: &Structure, history: &'a History) -> Self {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for file in structure.files() {
            history
                .changes
                .get(structure.path(file))
                .into_iter()
                .flatten()
                .for_each(|&it| files.entry(it).or_default().push(file));
        }
        let all =
            files.into_iter().map(|(at, files)| Change { commit: &history.commits[at as usize], files });
        let is_ordinary = |it: &Change| {
            it.files.len() <= WIDEST
                && it.commit.width as usize <= 2 * WIDEST
                && !it.commit.is_by_a_bot()
                && !it.commit.is_a_release()
        };
        let changes = Vec::from_iter(all.filter(is_ordinary));
        let mut by_file = vec![Vec::new(); structure.facts.files.len()];
        changes
            .iter()
            .enumerate()
            .for_each(|(at, it)| it.files.iter().for_each(|file| by_file[file.index()].push(at)));
        Self { history, end: history.end().unwrap_or_default(), changes, by_file }
    }

    pub fn is_recent(&self, change: &Change) -> bool {
        change.commit.time >= self.end - SIX_MONTHS
    }

    /// Co-change needs more commits than six months often have.
    pub fn is_this_year(&self, change: &Change) -> bool {
        change.commit.time >= self.end - 2 * SIX_MONTHS
    }

    /// Newest first.
    pub fn touching(&self, files: &[FileId]) -> Vec<&Change<'a>> {
        let mut all = Vec::from_iter(files.iter().flat_map(|it| &self.by_file[it.index()]));
        all.sort_unstable();
        all.dedup();
        all.into_iter().map(|&at| &self.changes[at]).collect()
    }

    pub fn recent(&self, files: &[FileId]) -> Vec<&Change<'a>> {
        self.touching(files).into_iter().filter(|it| self.is_recent(it)).collect()
    }

    pub fn this_year(&self, files: &[FileId]) -> Vec<&Change<'a>> {
        self.touching(files).into_iter().filter(|it| self.is_this_year(it)).collect()
    }

    /// The recent changes to what a point names: its central file, or for one about several, more than one of them.
    pub fn own(&self, structure: &Structure, symptom: Symptom, files: &[FileId]) -> Vec<&Change<'a>> {
        let is_joint = |change: &&Change| {
            let mut own =
                change.files.iter().filter(|it| files.contains(it)).map(|&it| structure.module_of(it));
            own.next().is_some_and(|first| own.any(|it| it != first))
        };
        match symptom {
            Symptom::CoChange | Symptom::Cycle | Symptom::Scattering => {
                self.recent(files).into_iter().filter(is_joint).collect()
            }
            Symptom::Fragments | Symptom::Judged => self.recent(files),
            _ => self.recent(&files[..files.len().min(1)]),
        }
    }

    pub fn heat(&self, structure: &Structure, symptom: Symptom, files: &[FileId]) -> Option<Heat> {
        let (own, file) = (self.own(structure, symptom, files), structure.path(*files.first()?).to_owned());
        let mut files = Vec::from_iter(files.iter().map(|&file| {
            let recent = self.recent(&[file]);
            FileHeat {
                path: structure.path(file).to_owned(),
                commits: recent.len(),
                bug_fixes: fixes(&recent),
            }
        }));
        files.sort_by_key(|it| Reverse((it.commits, it.bug_fixes)));
        Some(Heat {
            file,
            frequency: Frequency::of(own.len()),
            commits: own.len(),
            bug_fixes: fixes(&own),
            files,
        })
    }
}

impl Change<'_> {
    /// How many of the files it changed.
    pub fn among(&self, files: &[FileId]) -> usize {
        self.files.iter().filter(|it| files.contains(it)).count()
    }
}

pub fn fixes(changes: &[&Change]) -> usize {
    changes.iter().filter(|it| it.commit.is_bug_fix()).count()
}

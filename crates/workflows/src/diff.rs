//! Where a piece of work began, and the lines that it has changed since.

use std::collections::HashMap;
use std::ops::Range;

use arrears_git::Git;
use arrears_model::{FileDiff, Hunk, paths};
use arrears_vfs::Snapshot;
use rayon::prelude::*;
use similar::{Algorithm, DiffTag};

use crate::collect::scope;
use crate::{Context, Result};

/// What the workflows keep is no part of the work.
const OWN_FOLDERS: &[&str] = &[".arrears", ".workflow"];

/// `None` without git history. What the user should know of the choice joins `notes`.
pub fn base(
    context: &Context<'_>,
    named: Option<&str>,
    branch: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Option<String>> {
    if let Some(name) = named {
        let git = scope::repository(context.folders, "`--base`")?;
        return scope::merge_base(git, &scope::head(git)?, name).map(Some);
    }
    let git = Git::at(&context.folders.root);
    let Some((git, head)) = git.zip(git.map(|it| it.commit("HEAD")).transpose()?.flatten()) else {
        notes.push("There is no git history, so there is no diff to examine.".to_owned());
        return Ok(None);
    };
    let default = git.default_branch(branch.unwrap_or_default())?;
    let base = default.map(|it| scope::merge_base(git, &head, &it)).transpose()?;
    let why = match &base {
        None => "There is no default branch to compare with",
        Some(base) if *base == head => "There is no commit here that the default branch lacks",
        Some(_) => return Ok(base),
    };
    notes.push(format!("{why}, so only what is not committed is swept. `--base REF` names another start."));
    Ok(Some(head))
}

pub fn changed_paths(git: Git, base: &str) -> Result<Vec<String>> {
    let mut changed = git.changed_paths(base, None)?;
    changed.retain(|path| !OWN_FOLDERS.iter().any(|it| paths::is_within(path, it)));
    changed.sort();
    changed.dedup();
    Ok(changed)
}

/// `moves` gives the new path of each file that has one.
pub fn diff(
    changed: &[String],
    before: &Snapshot,
    after: &Snapshot,
    moves: &HashMap<&str, &str>,
) -> Vec<FileDiff> {
    let mut origins = HashMap::new();
    for (&old, &new) in moves {
        origins.entry(new).and_modify(|it| *it = old.min(*it)).or_insert(old);
    }
    let origin = |path: &str| origins.get(path).copied();
    let has_moved = |path: &str| moves.get(path).is_some_and(|new| origin(new) == Some(path));
    let of = |path: &String| {
        let old_path = origin(path).or(before.lists(path).then_some(path));
        let old = old_path.map_or(Some(String::new()), |it| arrears_vfs::decode(before.read_any(it).ok()?));
        let new = if after.lists(path) { after.read_text(path) } else { Some(String::new()) };
        // If one side cannot be read, no line is known to have changed.
        let (before, after) = old.zip(new).unwrap_or_default();
        let (path, old_path) = (path.clone(), old_path.map(str::to_owned));
        FileDiff { hunks: hunks(&before, &after), path, old_path, before, after }
    };
    changed.par_iter().filter(|it| !has_moved(it) && (before.lists(it) || after.lists(it))).map(of).collect()
}

pub fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.lines().map(str::trim)));
    let lines = |range: Range<usize>| range.start as u32 + 1..range.end as u32 + 1;
    let edits = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let edits = edits.iter().filter(|it| it.tag() != DiffTag::Equal);
    edits.map(|it| Hunk { old: lines(it.old_range()), new: lines(it.new_range()) }).collect()
}

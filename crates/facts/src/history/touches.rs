//! Which declarations some commits changed. Each version of a file is parsed, so the answer holds across
//! merges, and however far a declaration has moved since.

use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use arrears_model::Touch;
use rayon::prelude::*;

use super::Past;
use crate::ir::{Declaration, Depth};
use crate::{Cache, GitError, classify, decode, on_deep_stacks, read};

/// A file, as a commit left it.
#[derive(Default)]
pub(crate) struct Version {
    commit: String,
    path: String,
    object: String,
    changed: Vec<RangeInclusive<u32>>,
}

impl Past<'_> {
    /// `paths` has every name that the files had in those commits.
    pub fn touches(&self, commits: &[&str], paths: &[&str], cache: &Cache) -> Result<Vec<Touch>, GitError> {
        if commits.is_empty() || paths.is_empty() {
            return Ok(Vec::new());
        }
        let literal = Vec::from_iter(paths.iter().map(|it| format!(":(literal){it}")));
        let options = [
            "--no-walk",
            "--format=%x01%H",
            "--patch",
            "--unified=0",
            "--inter-hunk-context=0",
            "--text",
            "--full-index",
            "--no-prefix",
            "--diff-algorithm=myers",
            "-M50%",
        ];
        let arguments =
            [&options, commits, &["--"], &Vec::from_iter(literal.iter().map(String::as_str))].concat();
        cache.remember(&[b"touches", arguments.join("\0").as_bytes()], || {
            let versions = self.git.log(&arguments, read_patches)?;
            let (bytes, places) =
                self.git.contents(&Vec::from_iter(versions.iter().map(|it| it.object.as_str())))?;
            let each = versions.par_iter().zip(places).flat_map_iter(|(version, place)| {
                let names =
                    place.and_then(|it| names_in(version, bytes[it].to_vec())).unwrap_or(vec![String::new()]);
                names.into_iter().map(|name| Touch {
                    commit: version.commit.clone(),
                    path: version.path.clone(),
                    name,
                })
            });
            Ok(on_deep_stacks(|| each.collect()))
        })
    }

    /// How many lines a file had in a commit, under any of its names.
    pub fn lines_at(&self, commit: &str, paths: &[&str]) -> Option<usize> {
        let objects =
            Vec::from_iter(paths.iter().filter(|it| !it.contains('\n')).map(|it| format!("{commit}:{it}")));
        let (bytes, places) = self.git.contents(&Vec::from_iter(objects.iter().map(String::as_str))).ok()?;
        Some(memchr::memchr_iter(b'\n', &bytes[places.into_iter().flatten().next()?]).count())
    }
}

pub(crate) fn read_patches(log: &mut dyn BufRead) -> io::Result<Vec<Version>> {
    let (mut versions, mut commit, mut is_in_header) = (Vec::<Version>::new(), String::new(), false);
    for line in log.split(b'\n') {
        let line = line?;
        // Every line of a file's text has a sign before it, so it can pass for none of these.
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\0');
        if let Some(id) = line.strip_prefix('\x01') {
            id.trim_end_matches('\0').clone_into(&mut commit);
        } else if line.starts_with("diff --git ") {
            versions.push(Version { commit: commit.clone(), ..Version::default() });
            is_in_header = true;
        } else if let Some(version) = versions.last_mut() {
            if let Some(hunk) = line.strip_prefix("@@ ") {
                version.changed.extend(lines_of(hunk));
                is_in_header = false;
            } else if let Some((_, object)) = line.strip_prefix("index ").and_then(|it| it.split_once("..")) {
                object.split(' ').next().unwrap_or_default().clone_into(&mut version.object);
            } else if let Some(path) = line.strip_prefix("+++ ").filter(|_| is_in_header) {
                path.trim_end_matches('\t').clone_into(&mut version.path);
            }
        }
    }
    versions.retain(|it| !it.changed.is_empty() && it.path != "/dev/null");
    Ok(versions)
}

/// The new lines of a hunk, or the one before a deletion.
fn lines_of(hunk: &str) -> Option<RangeInclusive<u32>> {
    let new = hunk.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, count) = new.split_once(',').unwrap_or((new, "1"));
    let start: u32 = start.parse().ok()?;
    Some(start..=start.saturating_add(count.parse::<u32>().ok()?.max(1) - 1))
}

fn names_in(version: &Version, bytes: Vec<u8>) -> Option<Vec<String>> {
    let language = classify::language_of(&version.path)?;
    let all = read::parse(language, &version.path, &decode(bytes)?, Depth::References).ok()?.declarations;
    let is_changed = |it: &&Declaration| {
        version
            .changed
            .iter()
            .any(|lines| *lines.start() <= it.extent.end_line && it.extent.start_line <= *lines.end())
    };
    let name = |it: &Declaration| match it.container.map(|outer| &all[outer.0 as usize]) {
        None => Some(it.name.to_string()),
        Some(outer) => outer.container.is_none().then(|| format!("{}.{}", outer.name, it.name)),
    };
    let mut names = Vec::from_iter(all.iter().filter(is_changed).filter_map(name));
    // A member stands for its container.
    let containers = Vec::from_iter(names.iter().filter_map(|it| Some(it.split_once('.')?.0.to_owned())));
    names.retain(|it| !containers.contains(it));
    Some(names).filter(|it| !it.is_empty())
}

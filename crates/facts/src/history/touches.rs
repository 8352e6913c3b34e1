//! Which declarations some commits changed. Each version of a file is parsed, so the answer holds across
//! merges, and however far a declaration has moved since.

use std::collections::BTreeMap;

use arrears_git::GitError;
use arrears_git::log::{Version, read_patches};
use arrears_ir::edit::widen;
use arrears_ir::{Declaration, Depth};
use arrears_model::{Touch, complexity};
use arrears_vfs::decode;
use rayon::prelude::*;

use super::Past;
use crate::Cache;
use crate::languages::{USUAL_FOLDERS, registry};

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
            Ok(each.collect())
        })
    }

    /// The text that a file had in a commit, under any of its names, with the name that it had.
    pub fn text_at<'p>(&self, commit: &str, paths: &[&'p str]) -> Option<(&'p str, String)> {
        let paths = Vec::from_iter(paths.iter().copied().filter(|it| !it.contains('\n')));
        let objects = Vec::from_iter(paths.iter().map(|it| format!("{commit}:{it}")));
        let (bytes, places) = self.git.contents(&Vec::from_iter(objects.iter().map(String::as_str))).ok()?;
        paths.into_iter().zip(places).find_map(|(path, place)| Some((path, decode(bytes[place?].to_vec())?)))
    }

    /// That of each function that a file had in a commit, by its name as a [`Touch`] gives it.
    pub fn complexities(&self, commit: &str, paths: &[&str]) -> Option<BTreeMap<String, u32>> {
        let (path, text) = self.text_at(commit, paths)?;
        let ir = registry()
            .lower(registry().language_of(path)?, USUAL_FOLDERS.input(path, &text, Depth::Shapes))
            .ok()?;
        let functions = ir.outline.routines.iter().filter_map(|it| {
            let tokens = &ir.outline.tokens[widen(it.tokens.whole.clone())];
            Some((name_of(&ir.declarations, ir.declaration(it.id))?, complexity(&text, tokens)))
        });
        Some(functions.collect())
    }
}

/// `None` below the members of what is outermost.
fn name_of(all: &[Declaration], own: &Declaration) -> Option<String> {
    match own.container.map(|outer| &all[outer.0 as usize]) {
        None => Some(own.name.to_string()),
        Some(outer) => outer.container.is_none().then(|| format!("{}.{}", outer.name, own.name)),
    }
}

fn names_in(version: &Version, bytes: Vec<u8>) -> Option<Vec<String>> {
    let (language, text) = (registry().language_of(&version.path)?, decode(bytes)?);
    let all = registry()
        .lower(language, USUAL_FOLDERS.input(&version.path, &text, Depth::References))
        .ok()?
        .declarations;
    let is_changed = |it: &&Declaration| {
        version
            .changed
            .iter()
            .any(|lines| *lines.start() <= it.extent.end_line && it.extent.start_line <= *lines.end())
    };
    let mut names = Vec::from_iter(all.iter().filter(is_changed).filter_map(|it| name_of(&all, it)));
    // A member stands for its container.
    let containers = Vec::from_iter(names.iter().filter_map(|it| Some(it.split_once('.')?.0.to_owned())));
    names.retain(|it| !containers.contains(it));
    Some(names).filter(|it| !it.is_empty())
}

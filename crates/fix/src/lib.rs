//! From a [`Removal`] to the new contents of files. Only the files that change are parsed again.
//!
//! **Internal.** This API changes without notice.

mod loading;
mod manifests;
mod neighbours;
mod source;
mod text_edit;

use std::collections::BTreeMap;

use arrears_model::{Binding, Change, Facts, FileId, Node, Removal, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use arrears_ir::edit::widen;
use arrears_ir::{Depth, Input, Registry};

use arrears_vfs::{Encoding, Snapshot};
pub use manifests::without_dependencies;
use neighbours::Neighbours;
use source::{Edited, Job};

pub struct Editor<'a> {
    registry: &'a Registry,
    snapshot: &'a Snapshot,
    /// With their bindings.
    facts: &'a Facts,
    in_use: FxHashSet<FileId>,
    neighbours: Neighbours<'a>,
}

/// Why a file cannot be edited. The reason is a clause.
#[derive(Debug)]
pub struct Refusal {
    pub file: String,
    pub reason: String,
}

/// What happens to one file.
#[derive(Default)]
struct Work<'a> {
    is_deleted: bool,
    removed: Vec<&'a Symbol>,
    unexported: Vec<&'a Symbol>,
    stranded: Vec<&'a Binding>,
    dependencies: Vec<(&'a str, u32)>,
}

impl<'a> Editor<'a> {
    /// `in_use` are the files that certainly run, in the product or its tests.
    pub fn new(
        registry: &'a Registry,
        snapshot: &'a Snapshot,
        facts: &'a Facts,
        in_use: impl IntoIterator<Item = FileId>,
    ) -> Self {
        Self {
            registry,
            snapshot,
            facts,
            in_use: in_use.into_iter().collect(),
            neighbours: Neighbours::new(registry, snapshot, facts),
        }
    }

    /// In path order.
    pub fn changes(&self, removal: &Removal) -> Result<Vec<Change>, Refusal> {
        let work = self.work(removal);
        let (changes, dropped) = self.attempt(removal, &work, &[])?;
        let in_use =
            self.in_use.iter().copied().filter(|&it| !removal.nodes.contains(&self.facts.graph.file(it)));
        let needed = if dropped.is_empty() {
            dropped
        } else {
            loading::needed(self.facts, &in_use.collect(), &dropped)
        };
        Ok(if needed.is_empty() { changes } else { self.attempt(removal, &work, &needed)?.0 })
    }

    fn work(&self, removal: &Removal) -> BTreeMap<FileId, Work<'a>> {
        let facts = self.facts;
        let mut work = BTreeMap::<_, Work>::new();
        for &node in &removal.nodes {
            let Some(file) = facts.file_of(node) else { continue };
            let work = work.entry(file).or_default();
            match facts.graph.node(node) {
                Node::Symbol(symbol) => work.removed.push(facts.symbol(symbol)),
                Node::Dependency(id) => {
                    let dependency = facts.dependency(id);
                    work.dependencies.push((dependency.name.as_str(), dependency.line));
                }
                _ => work.is_deleted = true,
            }
        }
        for symbol in removal.exports.iter().map(|&it| facts.symbol(it)) {
            work.entry(symbol.file).or_default().unexported.push(symbol);
        }
        let is_stranded = |binding: &&Binding| {
            let loaded = binding.loads.iter().map(|&it| facts.graph.file(it));
            let targets = if binding.denotes.is_empty() { loaded.collect() } else { binding.denotes.clone() };
            targets.into_iter().all(|it| removal.takes(facts, it))
        };
        for binding in facts.bindings.iter().filter(is_stranded) {
            work.entry(binding.file).or_default().stranded.push(binding);
        }
        work
    }

    /// The changes, and the imports that they drop.
    fn attempt(
        &self,
        removal: &Removal,
        work: &BTreeMap<FileId, Work>,
        needed: &[&Binding],
    ) -> Result<(Vec<Change>, Vec<&'a Binding>), Refusal> {
        let edit = |(&file, work)| {
            self.edit(removal, file, work, needed)
                .map_err(|reason| Refusal { file: self.path(file).to_owned(), reason })
        };
        let (mut changes, mut dropped) = (Vec::new(), Vec::new());
        for result in work.par_iter().map(edit).collect::<Vec<_>>() {
            let (change, imports) = result?;
            changes.extend((change.after.as_ref() != Some(&change.before)).then_some(change));
            dropped.extend(imports);
        }
        Ok((changes, dropped))
    }

    fn edit(
        &self,
        removal: &Removal,
        id: FileId,
        work: &Work,
        needed: &[&Binding],
    ) -> Result<(Change, Vec<&'a Binding>), String> {
        let (file, path) = (self.facts.file(id), self.path(id));
        if self.snapshot.is_left_out(path) {
            return Err("the sparse checkout leaves it out".to_owned());
        }
        let before =
            self.snapshot.read_bytes(path).map_err(|error| format!("it cannot be read ({error})"))?;
        if work.is_deleted {
            return Ok((Change { path: path.to_owned(), before, after: None }, Vec::new()));
        }
        let (text, encoding) = Encoding::decode(before.clone())
            .filter(|(text, encoding)| encoding.encode(text) == before)
            .ok_or("its encoding is damaged")?;
        if work.removed.iter().any(|it| text.get(widen(it.extent.start..it.extent.end)).is_none()) {
            return Err("it changed while it was being read".to_owned());
        }
        let mut edited = Edited { text, dropped: Vec::new() };
        if let Some(language) = file.language {
            let read = |text: &str| {
                let input = Input {
                    path,
                    text,
                    depth: Depth::References,
                    is_test: file.is_test(),
                    is_tool_settings: false,
                    vocabulary: &self.registry.vocabulary,
                };
                self.registry.edit_syntax(language, input)
            };
            let job = Job {
                read: &read,
                removed: work.removed.iter().copied().filter(|it| it.extent.start_line > 0).collect(),
                unexported: work.unexported.clone(),
                stranded: work.stranded.clone(),
                still_loaded: needed
                    .iter()
                    .filter(|it| it.file == id)
                    .filter_map(|it| it.specifier)
                    .collect(),
                file: id,
                removal,
                neighbours: &self.neighbours,
            };
            edited = job.carry_out(&edited.text)?;
        }
        if !work.dependencies.is_empty() {
            edited.text = without_dependencies(self.registry, path, &edited.text, &work.dependencies)?;
        }
        let after = encoding.encode(&edited.text);
        if after != before && !file.is_subject() {
            return Err("it would have to change, but is generated, vendored or excluded".to_owned());
        }
        let was_dropped = |binding: &&Binding| {
            let is_it = |(module, name): &(String, Option<String>)| {
                binding.specifier.is_some_and(|it| it == *module)
                    && binding.name.as_deref() == name.as_deref()
            };
            edited.dropped.iter().any(is_it)
        };
        let dropped = self.facts.bindings_in(id).iter().filter(was_dropped).collect();
        Ok((Change { path: path.to_owned(), before, after: Some(after) }, dropped))
    }

    fn path(&self, file: FileId) -> &'a str {
        &self.facts.file(file).path
    }
}

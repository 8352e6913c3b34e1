//! From a [`Removal`] or the moves of a design to the new contents of files. Only the files that change are parsed again.
//!
//! **Internal.** This API changes without notice.

mod banners;
mod branches;
mod flags;
mod loading;
mod manifests;
mod moves;
mod neighbours;
mod orphans;
pub mod registrations;
mod rewriter;
mod source;
mod text_edit;
mod tokens;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Binding, Change, Facts, FileId, FileTraits, LanguageId, Removal, Rewrite};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use arrears_ir::edit::{EditSyntax, Import, widen};
use arrears_ir::text::identifiers;
use arrears_ir::{Depth, Input, Problem, Registry};

use arrears_vfs::{Encoding, Snapshot};
pub use flags::{Flag, Folded, Spelling};
pub use manifests::without_dependencies;
pub use moves::Mover;
use neighbours::Neighbours;
use rewriter::{Rewriter, Rewritten};
use source::{Edited, Job};
use work::Work;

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

#[derive(Default)]
struct Attempt<'a> {
    changes: Vec<Change>,
    /// The imports that they drop.
    dropped: Vec<&'a Binding>,
    /// The source files that they leave with no code, and that nothing needs.
    emptied: Vec<FileId>,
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

    /// In path order. The files that the removal leaves empty or without a purpose go too.
    pub fn changes(&self, removal: &Removal) -> Result<Vec<Change>, Refusal> {
        let (mut removal, mut tried) = (removal.clone(), FxHashSet::default());
        let mut done = self.carry_out(&removal)?;
        loop {
            let is_named = |text: &str| self.neighbours.is_left(&done.changes, text);
            let orphans = orphans::of(self.facts, &removal, &self.neighbours, is_named);
            let idle =
                Vec::from_iter(done.emptied.iter().copied().chain(orphans).filter(|&it| tried.insert(it)));
            if idle.is_empty() {
                return Ok(done.changes);
            }
            let mut take = |files: &[FileId]| {
                let mut wider = removal.clone();
                wider.nodes.extend(files.iter().map(|&it| self.facts.graph.file(it)));
                self.carry_out(&wider).map(|attempt| (done, removal) = (attempt, wider)).is_ok()
            };
            if !take(&idle) && idle.len() > 1 {
                idle.chunks(1).for_each(|file| _ = take(file));
            }
        }
    }

    /// The test data that only removed code named, and that these changes spare because its folder may be listed.
    pub fn spared_test_data(&self, removal: &Removal, changes: &[Change]) -> Vec<&'a str> {
        let is_named = |text: &str| self.neighbours.is_left(changes, text);
        let files = (0..self.facts.files.len()).map(FileId::new);
        let unnamed =
            files.filter(|&it| orphans::was_test_data(self.facts, removal, &self.neighbours, it, is_named));
        unnamed.map(|it| self.path(it)).filter(|&path| changes.iter().all(|it| it.path != path)).collect()
    }

    /// What a source file says once a flag has its value. An error is a clause.
    pub fn fold(&self, file: FileId, text: &str, flag: &Flag) -> Result<Folded, String> {
        let language = self.facts.file(file).language.ok_or("it is not source code")?;
        let parse = |text: &str| {
            let ir = self.registry.lower(language, Input { depth: Depth::Shapes, ..self.input(file, text) });
            ir.and_then(|ir| Ok((ir, self.syntax(file, language, text)?)))
                .map_err(|it| format!("the edit would leave a {}", it.reason))
        };
        flags::fold(text, flag, &parse, self.facts.language(language))
    }

    fn carry_out(&self, removal: &Removal) -> Result<Attempt<'a>, Refusal> {
        let work = work::of(self.facts, removal).map_err(|(file, reason)| self.refusal(file, reason))?;
        let first = self.attempt(removal, &work, &[])?;
        if first.dropped.is_empty() {
            return Ok(first);
        }
        let in_use =
            self.in_use.iter().copied().filter(|&it| !removal.nodes.contains(&self.facts.graph.file(it)));
        let needed = loading::needed(self.facts, &in_use.collect(), &first.dropped);
        if needed.is_empty() { Ok(first) } else { self.attempt(removal, &work, &needed) }
    }

    fn attempt(
        &self,
        removal: &Removal,
        work: &BTreeMap<FileId, Work>,
        needed: &[&Binding],
    ) -> Result<Attempt<'a>, Refusal> {
        let edit = |(&file, work)| {
            self.edit(removal, file, work, needed).map_err(|reason| self.refusal(file, reason))
        };
        let mut all = Attempt::default();
        for result in work.par_iter().map(edit).collect::<Vec<_>>() {
            let Attempt { changes, dropped, emptied } = result?;
            all.changes.extend(changes.into_iter().filter(|it| it.after.as_ref() != Some(&it.before)));
            all.dropped.extend(dropped);
            all.emptied.extend(emptied);
        }
        Ok(all)
    }

    fn edit(
        &self,
        removal: &Removal,
        id: FileId,
        work: &Work,
        needed: &[&Binding],
    ) -> Result<Attempt<'a>, String> {
        let (file, path) = (self.facts.file(id), self.path(id));
        if self.snapshot.is_left_out(path) {
            return Err("the sparse checkout leaves it out".to_owned());
        }
        let before = self.snapshot.read_any(path).map_err(|error| format!("it cannot be read ({error})"))?;
        if work.is_deleted {
            return Ok(Attempt {
                changes: vec![Change { path: path.to_owned(), before, after: None }],
                ..Attempt::default()
            });
        }
        let (text, encoding) = Encoding::decode(before.clone())
            .filter(|(text, encoding)| encoding.encode(text) == before)
            .ok_or("its encoding is damaged")?;
        let spans = work.removed.iter().map(|it| widen(it.extent.start..it.extent.end));
        if spans.chain(work.edits.iter().map(|it| it.span.clone())).any(|it| text.get(it).is_none()) {
            return Err("it changed while it was being read".to_owned());
        }
        let mut edited = Edited::new(text);
        if let Some(language) = file.language {
            let read = |text: &str| self.syntax(id, language, text);
            let unreadable = |problem: Problem| format!("it has a {}", problem.reason);
            let first = read(&edited.text).map_err(unreadable)?;
            let mut rewritten = match &work.rewrites[..] {
                [] => Rewritten::default(),
                rewrites => {
                    rewrites.iter().try_for_each(|&it| self.ensure_same_side(it))?;
                    let input = Input { depth: Depth::Shapes, ..self.input(id, &edited.text) };
                    let ir = self.registry.lower(language, input).map_err(unreadable)?;
                    Rewriter::new(self.facts, id, &edited.text, &ir, &first).rewrite(rewrites)?
                }
            };
            rewritten.edits.extend(work.edits.iter().cloned());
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
                unmocked: &work.unmocked,
                file: id,
                removal,
                neighbours: &self.neighbours,
            };
            edited = job.carry_out(&edited.text, first, rewritten)?;
        } else if !work.edits.is_empty() {
            let groups = arrears_ir::resources::items(path, &edited.text).groups;
            edited.text = text_edit::carry_out(&edited.text, &groups, work.edits.clone(), "//");
        }
        if !work.dependencies.is_empty() {
            edited.text = without_dependencies(self.registry, path, &edited.text, &work.dependencies)?;
        }
        for dependency in &work.new_dependencies {
            let from = self.neighbours.text(dependency.manifest);
            edited.text =
                manifests::with_dependency(self.registry, path, &edited.text, &dependency.name, from)?;
        }
        if !work.patches.is_empty() {
            edited.text = manifests::without_patches(self.registry, path, &edited.text, &work.patches)?;
        }
        let after = encoding.encode(&edited.text);
        if after != before
            && !file.is_subject()
            && (work.edits.is_empty() || !file.traits.contains(FileTraits::OWN))
        {
            return Err("it would have to change, but is generated, vendored or excluded".to_owned());
        }
        let was_dropped = |binding: &&Binding| {
            let is_it = |(module, name): &(String, Option<String>)| {
                binding.specifier.is_some_and(|it| it == *module)
                    && binding.name.as_deref() == name.as_deref()
            };
            edited.dropped.iter().any(is_it)
        };
        let can_go =
            |&marks: &bool| orphans::can_go(self.facts, removal, id, marks && self.registry.is_index(path));
        Ok(Attempt {
            dropped: self.facts.bindings_in(id).iter().filter(was_dropped).collect(),
            emptied: Vec::from_iter(edited.emptied.filter(can_go).map(|_| id)),
            changes: vec![Change { path: path.to_owned(), before, after: Some(after) }],
        })
    }

    /// Calls may move to another file only if the code there runs in the same place, and its imports mean the same.
    fn ensure_same_side(&self, rewrite: Rewrite) -> Result<(), String> {
        let Rewrite::Redirect { from, to, .. } = rewrite else { return Ok(()) };
        let files = [from, to].map(|it| self.facts.symbol(it).file);
        if files[0] == files[1] {
            return Ok(());
        }
        let sources = [from, to].map(|it| self.neighbours.source_of(self.facts.graph.symbol(it)));
        let mut origins = Vec::new();
        for file in files {
            let (path, text) = (self.path(file), self.neighbours.text(file));
            let syntax = self.facts.file(file).language.and_then(|it| self.syntax(file, it, text).ok());
            let syntax = syntax.ok_or_else(|| format!("{path} cannot be read"))?;
            if syntax.is_boundary {
                return Err(format!("a directive in {path} says where its code runs"));
            }
            origins.push(outside_imports(&syntax, text, |word| {
                sources.iter().all(|it| neighbours::has_word(it, word))
            }));
        }
        match origins[0].symmetric_difference(&origins[1]).next() {
            Some((name, _)) => Err(format!("`{name}` may be another import in {}", self.path(files[1]))),
            None => Ok(()),
        }
    }

    fn syntax(&self, file: FileId, language: LanguageId, text: &str) -> Result<EditSyntax, Problem> {
        self.registry.edit_syntax(language, self.input(file, text))
    }

    fn input<'t>(&'t self, file: FileId, text: &'t str) -> Input<'t> {
        Input {
            path: self.path(file),
            text,
            depth: Depth::References,
            wants_markers: false,
            is_test: self.facts.file(file).is_test(),
            is_tool_settings: false,
            vocabulary: &self.registry.vocabulary,
        }
    }

    fn refusal(&self, file: FileId, reason: String) -> Refusal {
        Refusal { file: self.path(file).to_owned(), reason }
    }

    fn path(&self, file: FileId) -> &'a str {
        &self.facts.file(file).path
    }
}

/// The imports that bind a word which `is_used`, each with where it leads. The graph has vouched for relative ones.
fn outside_imports(
    syntax: &EditSyntax,
    text: &str,
    is_used: impl Fn(&str) -> bool,
) -> BTreeSet<(String, String)> {
    let statement = |at: usize| {
        text[text[..at].rfind(';').map_or(0, |it| it + 1)..].split(';').next().unwrap_or_default().trim()
    };
    let imports = syntax.imports.iter().filter(|it| it.name == "*" || identifiers(&it.name).any(&is_used));
    let outside = imports.filter(|it| it.module.as_ref().is_none_or(|it| !it.starts_with('.')));
    let origin = |it: &Import| match &it.module {
        Some(module) => format!("{module} {}", it.takes.as_deref().unwrap_or_default()),
        None => statement(it.span.start).to_owned(),
    };
    outside.map(|it| (it.name.trim_matches('"').to_owned(), origin(it))).collect()
}

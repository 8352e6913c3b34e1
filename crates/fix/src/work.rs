//! Sorts a removal by the files that it changes.

use std::collections::BTreeMap;

use arrears_ir::edit::{TextEdit, widen};
use arrears_model::{Binding, BindingKind, Dependency, Facts, FileId, Name, Node, Removal, Rewrite, Symbol};

use crate::{loading, rewriter};

/// What happens to one file.
#[derive(Default)]
pub struct Work<'a> {
    pub is_deleted: bool,
    pub removed: Vec<&'a Symbol>,
    pub unexported: Vec<&'a Symbol>,
    pub stranded: Vec<&'a Binding>,
    /// The exports that are gone, by the specifier of a module that this file may mock.
    pub unmocked: Vec<(Name, Name)>,
    pub rewrites: Vec<Rewrite>,
    /// Those that need no knowledge of its language.
    pub edits: Vec<TextEdit>,
    pub dependencies: Vec<(&'a str, u32)>,
    pub new_dependencies: Vec<&'a Dependency>,
    /// The keys of patches for packages that are no longer installed.
    pub patches: Vec<&'a str>,
}

/// An error has a file, and why it cannot be edited.
pub fn of<'a>(facts: &'a Facts, removal: &Removal) -> Result<BTreeMap<FileId, Work<'a>>, (FileId, String)> {
    let mut work = BTreeMap::<_, Work>::new();
    for &node in &removal.nodes {
        let Some(file) = facts.file_of(node) else { continue };
        let work = work.entry(file).or_default();
        match facts.graph.node(node) {
            Node::Symbol(symbol) => work.removed.push(facts.symbol(symbol)),
            Node::Dependency(id) => {
                work.dependencies.push((facts.dependency(id).name.as_str(), facts.dependency(id).line))
            }
            Node::Resource(id) if !facts.resource(id).kind.is_file() => {}
            _ => work.is_deleted = true,
        }
    }
    for resource in facts.resources.iter().filter(|it| !it.kind.is_file() && removal.nodes.contains(&it.node))
    {
        for (file, extent) in &resource.places {
            work.entry(*file).or_default().edits.push(TextEdit::cut(widen(extent.start..extent.end)));
        }
    }
    for splice in &removal.splices {
        work.entry(splice.file).or_default().edits.push(TextEdit::replace(splice.span.clone(), &splice.with));
    }
    for symbol in removal.exports.iter().map(|&it| facts.symbol(it)) {
        work.entry(symbol.file).or_default().unexported.push(symbol);
    }
    for &rewrite in &removal.rewrites {
        ensure_compatible(facts, removal, rewrite)?;
        for file in rewriter::files(facts, rewrite) {
            match rewrite {
                Rewrite::Move { dependency, .. } => {
                    work.entry(file).or_default().new_dependencies.push(facts.dependency(dependency))
                }
                _ => work.entry(file).or_default().rewrites.push(rewrite),
            }
        }
    }
    let is_stranded = |binding: &&Binding| {
        let loaded = binding.loads.iter().map(|&it| facts.graph.file(it));
        let targets = if binding.denotes.is_empty() { loaded.collect() } else { binding.denotes.clone() };
        targets.into_iter().all(|it| removal.takes(facts, it))
    };
    for binding in facts.bindings.iter().filter(is_stranded) {
        work.entry(binding.file).or_default().stranded.push(binding);
    }
    for (file, gone) in unmocked(facts, removal) {
        work.entry(file).or_default().unmocked.push(gone);
    }
    let is_moved = |id| {
        removal.rewrites.iter().any(|it| matches!(it, Rewrite::Move { dependency, .. } if *dependency == id))
    };
    let is_gone = |&id: &_| removal.nodes.contains(&facts.graph.dependency(id)) && !is_moved(id);
    for patch in
        facts.package_patches.iter().filter(|it| !it.needed_by.is_empty() && it.needed_by.iter().all(is_gone))
    {
        if !patch.is_locked {
            return Err((
                patch.file,
                "there is a patch for it, and no lockfile shows whether that is still needed".to_owned(),
            ));
        }
        work.entry(patch.file).or_default().is_deleted = true;
        patch.entry.iter().for_each(|(manifest, key)| work.entry(*manifest).or_default().patches.push(key));
    }
    work.retain(|file, _| !removal.spared.contains(file));
    Ok(work)
}

/// The calls that a function takes over were not there when it was judged.
fn ensure_compatible(facts: &Facts, removal: &Removal, rewrite: Rewrite) -> Result<(), (FileId, String)> {
    let Rewrite::Redirect { from, to, .. } = rewrite else { return Ok(()) };
    let loses_a_parameter =
        |it: &Rewrite| matches!(it, Rewrite::DropParameter { function, .. } if [from, to].contains(function));
    match removal.takes(facts, facts.graph.symbol(to))
        || removal.exports.contains(&to)
        || removal.rewrites.iter().any(loses_a_parameter)
    {
        true => Err((
            facts.symbol(to).file,
            format!("another edit of this patch changes `{}`", facts.symbol(to).name),
        )),
        false => Ok(()),
    }
}

/// For each test that takes a module whole: its specifier, with every name that the module no longer has.
fn unmocked<'a>(facts: &'a Facts, removal: &'a Removal) -> impl Iterator<Item = (FileId, (Name, Name))> {
    let is_whole =
        |it: &&Binding| it.kind == BindingKind::Import && it.name.is_none() && facts.file(it.file).is_test();
    facts.bindings.iter().filter(is_whole).flat_map(move |import| {
        let symbols =
            loading::behind(facts, &import.loads).into_iter().flat_map(|it| facts.file(it).symbol_ids());
        let (gone, left): (Vec<_>, Vec<_>) = symbols
            .filter(|&it| facts.symbol(it).container.is_none())
            .partition(|&it| removal.takes(facts, facts.graph.symbol(it)));
        let names = gone.into_iter().map(|it| facts.symbol(it).name);
        names
            .filter(move |&name| left.iter().all(|&it| facts.symbol(it).name != name))
            .filter_map(|name| Some((import.file, (import.specifier?, name))))
    })
}

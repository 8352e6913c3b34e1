//! The `graph` commands: the code, its documents and its ledgers, as one graph in one file.

mod code;
mod hook;
mod ledgers;
mod pages;
mod questions;

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{
    Confidence, GraphSync, Knowledge, KnowledgeLink, KnowledgeNode, Material, Relation, paths,
};
use arrears_vfs::Snapshot;
pub use hook::install_hook;
pub use questions::{explain, path, query};

use crate::loader::{Loader, Wanted, drop_in_background};
use crate::runs::document::{self, Unreadable};
use crate::{Context, Error, Result, files, settings};

/// A graph that is being put together.
struct Builder<'a> {
    snapshot: &'a Snapshot,
    nodes: BTreeMap<String, KnowledgeNode>,
    links: BTreeSet<KnowledgeLink>,
}

impl Builder<'_> {
    /// The first node with an ID stands.
    fn node(&mut self, id: &str, label: &str, file_type: Material, (file, line): (&str, u32)) {
        self.nodes.entry(id.to_owned()).or_insert_with(|| KnowledgeNode {
            id: id.to_owned(),
            label: label.to_owned(),
            file_type,
            source_file: file.to_owned(),
            source_location: format!("L{line}"),
        });
    }

    fn file(&mut self, path: &str, material: Material) {
        self.node(path, paths::file_name(path), material, (path, 1));
    }

    fn link(&mut self, source: &str, relation: Relation, target: &str, confidence: Confidence) {
        if let Some(from) =
            self.nodes.get(source).filter(|_| source != target && self.nodes.contains_key(target))
        {
            let (source, target, source_file) =
                (source.to_owned(), target.to_owned(), from.source_file.clone());
            self.links.insert(KnowledgeLink { source, target, relation, confidence, source_file });
        }
    }

    /// The ID of the node that a place stands for, or else that of its file, which gets a node if it has none.
    fn resolve(&mut self, place: &str) -> Option<String> {
        let file = place.split([':', '#']).next()?;
        if !self.nodes.contains_key(file) && self.snapshot.lists(file) {
            self.file(file, Material::Other);
        }
        [place, file].into_iter().find(|it| self.nodes.contains_key(*it)).map(str::to_owned)
    }

    fn mention(&mut self, source: &str, text: &str) {
        if let Some(target) = self.resolve(text.trim_start_matches("./")) {
            self.link(source, Relation::Mentions, &target, Confidence::Textual);
        }
    }
}

fn build(context: &Context<'_>) -> Result<Knowledge> {
    let (root, loader) = (&context.folders.root, Loader::new(context));
    context.progress.begin("Listing files", None);
    let snapshot = arrears_facts::working_tree(root)?;
    let facts = loader.facts(&snapshot, &settings::load(root)?, Wanted::default())?;
    loader.save();
    let mut builder = Builder { snapshot: &snapshot, nodes: BTreeMap::new(), links: BTreeSet::new() };
    code::add(&mut builder, &facts);
    pages::add(&mut builder);
    ledgers::add(&mut builder, root);
    drop_in_background(facts);
    Ok(Knowledge::new(Vec::new(), builder.nodes.into_values().collect(), builder.links.into_iter().collect()))
}

pub(crate) fn exists(context: &Context<'_>) -> bool {
    context.folders.root.join(Knowledge::FILE).symlink_metadata().is_ok()
}

/// `None` if it is missing or damaged, since it can be made again.
pub(crate) fn stored(context: &Context<'_>) -> Result<Option<Knowledge>> {
    let bytes = files::read_if_there(&context.folders.root, Knowledge::FILE).map_err(|error| {
        Error::new(
            format!("Cannot read {}: {error}.", Knowledge::FILE),
            "Remove it, and run `arrears graph sync`.",
        )
    })?;
    match document::parse(&bytes, Knowledge::SCHEMA) {
        Err(why @ Unreadable::Newer(_)) => Err(why.needs_upgrade(Knowledge::FILE)),
        read => Ok(read.ok()),
    }
}

/// With `only_check`, nothing is written.
pub fn sync(context: &Context<'_>, only_check: bool) -> Result<GraphSync> {
    let (earlier, graph) = (stored(context)?, build(context)?);
    let was_stale = earlier.as_ref() != Some(&graph);
    if was_stale && !only_check {
        files::store(&context.folders.root, Knowledge::FILE, spelled(&graph).as_bytes())?;
    }
    Ok(GraphSync { graph, was_stale })
}

/// A node or a link on each line, so that a diff is small. Inside a string, a quote has a backslash before it.
fn spelled(graph: &Knowledge) -> String {
    let text = serde_json::to_string(graph).expect("a graph has only string keys");
    text.replace(r#"{"id":"#, "\n{\"id\":").replace(r#"{"source":"#, "\n{\"source\":") + "\n"
}

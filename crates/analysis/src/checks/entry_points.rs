//! Signs that there is a way in that we did not recognise.

use arrears_model::SafetyFlag::HiddenConsumer;
use arrears_model::{
    Dependency, EdgeKind, File, FileId, FileTraits, Node, NodeId, PackageId, Role, paths, wording,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Context};
use crate::evidence::{Evidence, Meaning};
use crate::topics;

const NAME_THE_ENTRY: &str = "If something runs or loads it, add it to `entry` in arrears.toml.";
/// Fewer files than this say nothing about their folder.
const TELLING_FOLDER: usize = 3;

pub const CHECK: Check = Check {
    name: "entry-points",
    searched: "No path leads to it from a manifest, script, CI file, shebang or framework convention.",
    topic: &topics::STARTED,
    suspects,
    ..Check::DEFAULT
};

static NO_ENTRY: Meaning = Meaning::flags(
    HiddenConsumer,
    "The package `{note}` has no entry point that arrears recognises.",
    "List the files that start it under `entry` in arrears.toml.",
);
static UNKNOWN_TOOL: Meaning = Meaning::flags(
    HiddenConsumer,
    "Its package uses `{note}` ({at}), which may load files by convention.",
    NAME_THE_ENTRY,
)
.asking(&topics::TOOL);
static MOSTLY_UNREACHED: Meaning = Meaning::flags(
    HiddenConsumer,
    "{note} look unreachable, which suggests a loader that arrears does not know.",
    NAME_THE_ENTRY,
);
static SCRIPT: Meaning =
    Meaning::flags(HiddenConsumer, "It reads like a script, which someone may run by hand.", NAME_THE_ENTRY);
static SETTINGS: Meaning = Meaning::flags(
    HiddenConsumer,
    "It is named like the settings of a tool, which may find it by that.",
    NAME_THE_ENTRY,
);
fn suspects(context: &Context) -> Vec<Evidence> {
    let (facts, graph) = (context.facts, &context.facts.graph);
    let is_unreached = |file: FileId| !context.with_tests.contains(graph.file(file));
    let sources = || {
        let files = facts.files.iter().enumerate().map(|(index, file)| (FileId::new(index), file));
        files.filter(|(_, file)| {
            file.language.is_some() && file.is_subject() && !file.traits.contains(FileTraits::MARKER)
        })
    };
    let mut folders: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    for (id, file) in sources() {
        let (unreached, all) = folders.entry(paths::parent(&file.path)).or_default();
        (*unreached, *all) = (*unreached + usize::from(is_unreached(id)), *all + 1);
    }
    let started = started_packages(context);
    let entries = FxHashSet::from_iter(facts.entries.iter().map(|it| it.node));

    let mut found = Vec::new();
    for (id, file) in sources() {
        let (node, Some(package_id)) = (graph.file(id), file.package) else { continue };
        let package = facts.package(package_id);
        if !started.contains(&package_id) && !package.library && !file.is_test() {
            found.extend(
                surface(context, node)
                    .map(|surface| Evidence::about(surface, &NO_ENTRY).noting(&package.name)),
            );
        }
        let by_a_tool = |node| {
            let tool = package.unknown_tools.first()?;
            Some(Evidence { at: Some(tool.at), ..Evidence::about(node, &UNKNOWN_TOOL).noting(&tool.name) })
        };
        let inside = paths::relative_to(&file.path, &package.root).unwrap_or_default();
        if context.product.contains(node) {
            // If only a template or a string keeps it, or it holds settings, the tool may read any of its exports.
            let is_loaded = || {
                let mut loads =
                    graph.incoming(node).filter(|it| matches!(it.kind, EdgeKind::Load | EdgeKind::Run));
                loads.any(|it| context.product.contains(it.from)) || entries.contains(&node)
            };
            let may_be_read = || inside.starts_with("config/") || !is_loaded();
            let evidence =
                surface(context, node).filter(|_| !package.unknown_tools.is_empty() && may_be_read());
            found.extend(evidence.and_then(by_a_tool));
            continue;
        }
        if file.is_test() && !is_unreached(id) {
            continue;
        }
        found.extend(by_a_tool(node));
        // A tool's settings stand beside the manifest, and tests may load them too.
        found.extend(
            surface(context, node).filter(|_| !is_unreached(id) && !inside.contains('/')).and_then(by_a_tool),
        );
        let is_its_tool =
            |it: &Dependency| it.package == package_id && it.name == paths::without_extension(inside);
        if is_named_like_settings(file) || !inside.contains('/') && facts.dependencies.iter().any(is_its_tool)
        {
            found.push(Evidence::about(node, &SETTINGS));
        }
        if file.traits.contains(FileTraits::SCRIPT) {
            found.push(Evidence::about(node, &SCRIPT));
        }
        let (unreached, all) = folders[paths::parent(&file.path)];
        if all >= TELLING_FOLDER && unreached * 2 > all && is_unreached(id) {
            let share = format!("{unreached} of the {} in its folder", wording::count(all, "source file"));
            found.push(Evidence::about(node, &MOSTLY_UNREACHED).noting(&share));
        }
    }
    found
}

/// The packages in which a known entry point, a name in a command or setting, or another package
/// starts something.
fn started_packages(context: &Context) -> FxHashSet<PackageId> {
    let facts = context.facts;
    let file = |node: NodeId| facts.file_of(node).map(|file| facts.file(file));
    let declared =
        facts.entries.iter().filter(|entry| entry.role == Role::Production).map(|entry| entry.node);
    let package = |node| file(node).and_then(|file| file.package);
    let named = facts.graph.edges().iter().filter(|edge| {
        let starts = edge.kind == EdgeKind::Named
            || (edge.kind == EdgeKind::Import && package(edge.from) != package(edge.to));
        starts && !matches!(facts.graph.node(edge.to), Node::Dependency(_))
    });
    let named = named.filter(|edge| context.product.contains(edge.from)).map(|edge| edge.to);
    // The settings of one tool may name those of another.
    let is_product = |file: &&File| file.is_subject() && !file.is_test() && !is_named_like_settings(file);
    declared
        .filter_map(file)
        .chain(named.filter_map(file).filter(is_product))
        .filter_map(|file| file.package)
        .collect()
}

fn is_named_like_settings(file: &File) -> bool {
    paths::file_name(&file.path).contains(".config.")
}

fn surface(context: &Context, file: NodeId) -> Option<NodeId> {
    let graph = &context.facts.graph;
    graph.incoming(file).map(|edge| edge.from).find(|&from| graph.node(from) == Node::Surface(file))
}

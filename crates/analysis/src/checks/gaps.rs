//! What a gap could be hiding.

use arrears_model::{DependencyId, Facts, FileId, FileTraits, Gap, PackageId, Via, Visibility, paths};

use super::entry_points::surface;
use super::{Check, Context};
use crate::evidence::{Effect, Evidence, Meaning};

pub const CHECK: Check = Check {
    name: "gaps",
    searched: "No file that could not be parsed, and no unresolved name, could refer to it.",
    applies_to: |_| true,
    reads: &[
        (
            Via::Unparsed,
            Meaning::new(
                Effect::Obscures,
                "`{note}` occurs at {at}, in a file that could not be parsed.",
                "Fix the file, so that it can be parsed.",
            ),
        ),
        (
            Via::Unresolved,
            Meaning::new(
                Effect::Obscures,
                "`{note}` at {at} resolves to nothing, and could mean it.",
                "Check what `{note}` at {at} refers to.",
            ),
        ),
        (
            Via::MissingModule,
            Meaning::new(
                Effect::Obscures,
                "{at} imports `{note}`, which is missing and could import it.",
                "Generate `{note}`, and check what it imports.",
            ),
        ),
    ],
    doubts: unreadable,
    ..Check::DEFAULT
};

static UNREADABLE: Meaning = Meaning::new(
    Effect::Blocks,
    "{note} could not be read, and could use it.",
    "Make {note} readable, or delete it.",
);

/// A file or folder whose text we lack may use anything that its package can import.
fn unreadable(context: &Context) -> Vec<Evidence> {
    let facts = context.facts;
    let mut found = Vec::new();
    let files = facts
        .files
        .iter()
        .filter(|file| file.traits.contains(FileTraits::UNREADABLE) && file.language.is_some());
    let mut blind: Vec<(&str, Vec<PackageId>)> =
        files.map(|file| (file.path.as_str(), Vec::from_iter(file.package))).collect();
    // Having no git is ordinary, and hides no more than the rare file that is tracked but ignored.
    let is_folder = |gap: &&Gap| gap.file != ".git" && facts.file_at(&gap.file).is_none();
    for gap in facts.gaps.iter().filter(is_folder) {
        let around = (0..facts.packages.len())
            .map(PackageId::new)
            .filter(|&it| paths::is_within(&gap.file, &facts.package(it).root));
        blind.push((&gap.file, around.collect()));
    }
    blind.dedup_by(|later, earlier| {
        later.1 == earlier.1 && paths::parent(later.0) == paths::parent(earlier.0)
    });

    for (path, packages) in blind {
        let visible = with_workspace_dependencies(facts, &packages);
        let files = (0..facts.files.len())
            .map(FileId::new)
            .filter(|&it| facts.file(it).package.is_some_and(|it| visible.contains(&it)));
        let surfaces = files.filter_map(|file| surface(context, facts.graph.file(file)));
        // Some languages share private names between the files of a folder.
        let neighbours = facts.files.iter().filter(|file| paths::parent(&file.path) == paths::parent(path));
        let shared = neighbours
            .flat_map(|file| file.symbol_ids())
            .filter(|&it| facts.symbol(it).visibility == Visibility::Internal);
        let surfaces = surfaces.chain(shared.map(|symbol| facts.graph.symbol(symbol)));
        let dependencies = (0..facts.dependencies.len())
            .map(DependencyId::new)
            .filter(|&it| packages.contains(&facts.dependency(it).package));
        let nodes = surfaces.chain(dependencies.map(|dependency| facts.graph.dependency(dependency)));
        found.extend(nodes.map(|node| Evidence::about(node, &UNREADABLE).noting(path)));
    }
    found
}

fn with_workspace_dependencies(facts: &Facts, packages: &[PackageId]) -> Vec<PackageId> {
    let is_required =
        |name: &str| facts.dependencies.iter().any(|it| it.name == name && packages.contains(&it.package));
    let all = (0..facts.packages.len()).map(PackageId::new);
    all.filter(|id| packages.contains(id) || is_required(&facts.package(*id).name)).collect()
}

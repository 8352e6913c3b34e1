//! Changes the dependencies of a manifest, and leaves every other byte as it was.

use arrears_ir::manifest::{Declared, Purpose};
use arrears_ir::{Registry, depth};

use crate::text_edit;

/// Each dependency is given by its name and its line.
pub fn without_dependencies(
    registry: &Registry,
    path: &str,
    text: &str,
    dependencies: &[(&str, u32)],
) -> Result<String, String> {
    let refusal = |name: &str| format!("`{name}` is declared in a form that cannot be taken out on its own");
    // They are all looked up first, since a cut moves the lines.
    let all = declared(registry, path, text).unwrap_or_default();
    dependencies.iter().try_fold(text.to_owned(), |text, &(name, line)| {
        let mut there = all.iter().filter(|it| it.name == name && it.line == line);
        let target = there.next().filter(|first| there.all(|it| it.group == first.group));
        target.and_then(|it| without_one(registry, path, &text, it)).ok_or_else(|| refusal(name))
    })
}

/// Declares a dependency as the manifest with the text `from` does.
pub fn with_dependency(
    registry: &Registry,
    path: &str,
    text: &str,
    name: &str,
    from: &str,
) -> Result<String, String> {
    let added = || {
        let edit = registry.ecosystem(registry.manifest_of(path)?.0).copy_dependency(name, from, text)?;
        let edited = [&text[..edit.span.start], &edit.with, &text[edit.span.end..]].concat();
        declared(registry, path, &edited)?.iter().any(|it| it.name == name).then_some(edited)
    };
    added().ok_or_else(|| format!("`{name}` cannot be declared as it is where it stands now"))
}

pub fn without_patches(registry: &Registry, path: &str, text: &str, keys: &[&str]) -> Result<String, String> {
    let cuts = registry
        .manifest_of(path)
        .and_then(|(it, _)| registry.ecosystem(it).remove_patches(path, text, keys));
    let cuts = cuts.ok_or_else(|| format!("the patch for `{}` cannot be taken off the list", keys[0]))?;
    Ok(text_edit::carry_out(text, &cuts.groups, cuts.edits, cuts.comment))
}

/// The result is read again, and has to declare just what the manifest did apart from `target`.
fn without_one(registry: &Registry, path: &str, text: &str, target: &Declared) -> Option<String> {
    let ecosystem = registry.ecosystem(registry.manifest_of(path)?.0);
    // With a classifier, or as a processor, the same coordinates serve a use that no import shows.
    let is_other_use = |it: &Declared| it.purpose == Purpose::Loaded && target.purpose != Purpose::Loaded;
    // A workspace's table may have the name twice, and its root package may declare it too.
    let is_apart = |it: &Declared| match target.purpose {
        Purpose::Shared => it.purpose != Purpose::Shared || it.group != target.group,
        _ => it.purpose == Purpose::Shared,
    };
    let goes =
        |it: &Declared| ecosystem.key(it) == ecosystem.key(target) && !is_other_use(it) && !is_apart(it);
    let (going, staying): (Vec<_>, Vec<_>) = declared(registry, path, text)?.into_iter().partition(goes);
    let lines = Vec::from_iter(going.iter().map(|it| it.line));
    let cuts = depth::with_stack_for(text, || ecosystem.remove_dependency(path, text, &target.name, &lines))?;
    let edited = text_edit::carry_out(text, &cuts.groups, cuts.edits, cuts.comment);
    let keys = |all: Vec<Declared>| Vec::from_iter(all.iter().map(|it| ecosystem.key(it)));
    (edited != text && keys(declared(registry, path, &edited)?) == keys(staying)).then_some(edited)
}

fn declared(registry: &Registry, path: &str, text: &str) -> Option<Vec<Declared>> {
    let manifest = registry.read_manifest(path, text).ok()??.0;
    let shared = manifest.shared.into_iter().map(|it| Declared { purpose: Purpose::Shared, ..it });
    Some(manifest.dependencies.into_iter().chain(shared).collect())
}

//! `arrears why`: what keeps an item alive, or what the checks made of it.

use std::collections::BTreeMap;

use arrears_model::{
    DependencyId, Explanation, Facts, FileId, Lens, Node, NodeId, SymbolId, SymbolKind, paths, wording,
};

use crate::collect::{self, Review};
use crate::{Context, Error, Folders, Result};

const FORMS: &str = "A target is a name, `path::name`, `path:line`, a path, a dependency, or the ID of a claim, finding or question.";

pub fn why(context: &Context<'_>, target: &str, closed_world: bool) -> Result<Explanation> {
    let digits = ["c-", "f-", "q-"].iter().find_map(|it| target.strip_prefix(it));
    let may_be_id = !target.is_empty() && digits.unwrap_or(target).chars().all(|it| it.is_ascii_hexdigit());
    collect::review(context, digits.filter(|_| may_be_id).and(Some(target)), closed_world, |review| {
        let mut matches = named(review.facts, context.folders, target);
        match (matches.pop_first(), matches.is_empty()) {
            (Some((_, node)), true) => {
                review.validation.explain(node).ok_or_else(|| unknown(review.facts, target))
            }
            (Some((first, _)), false) => {
                Err(ambiguous(target, std::iter::once(first).chain(matches.into_keys()).collect()))
            }
            (None, _) if may_be_id && (digits.is_some() || review.find(target).is_ok()) => {
                of_claims(&review, target)
            }
            (None, _) => Err(unknown(review.facts, target)),
        }
    })
}

fn of_claims(review: &Review, id: &str) -> Result<Explanation> {
    let target = review.find(id)?;
    let claims = Vec::from_iter(target.claims.iter().filter_map(|it| review.claim(&it.id)).cloned());
    let subject = claims.first().and_then(|it| review.validation.subject(&it.id));
    let explanation = subject.and_then(|node| review.validation.explain(node)).ok_or_else(|| {
        let site = target.claims.first().and_then(|it| it.sites.first());
        let name =
            site.map(|it| it.symbol.as_ref().map_or(it.file.clone(), |name| format!("{}::{name}", it.file)));
        Error::new(
            format!("{} no longer holds: the code has changed since.", target.id),
            format!("`arrears why {}` says how it stands now.", name.unwrap_or_default()),
        )
    })?;
    // What keeps a copy or a wrapper alive says nothing about the claim that was asked for.
    let is_about_use = claims.iter().any(|it| matches!(it.lens, Lens::UnusedCode | Lens::UnusedResources));
    Ok(Explanation { claims, path: if is_about_use { explanation.path } else { Vec::new() }, ..explanation })
}

/// The items that a target can mean, each by the target that means only it.
pub(crate) fn named(facts: &Facts, folders: &Folders, target: &str) -> BTreeMap<String, NodeId> {
    if let Some(node) = at_line(facts, folders, target) {
        return BTreeMap::from([(target.to_owned(), node)]);
    }
    let files = files_at(facts, folders, target);
    let (within, name) = match target.split_once("::") {
        Some((path, name)) if let files @ [_, ..] = &files_at(facts, folders, path)[..] => {
            (Some(files.to_vec()), name)
        }
        _ => (None, target),
    };
    let dotted = name.replace("::", ".");
    let is_within =
        |node| within.as_ref().is_none_or(|files| facts.file_of(node).is_some_and(|it| files.contains(&it)));
    let symbols = (0..facts.symbols.len()).map(SymbolId::new).filter(|&id| {
        let symbol = facts.symbol(id);
        symbol.kind != SymbolKind::Extension && dotted.ends_with(symbol.name.as_str())
    });
    let symbols = symbols.map(|id| (facts.qualified_name(id), facts.graph.symbol(id)));
    let dependencies = (0..facts.dependencies.len()).map(DependencyId::new);
    let dependencies =
        dependencies.map(|id| (facts.dependency(id).name.to_string(), facts.graph.dependency(id)));
    let fits = |own: &str| {
        own == name || own.strip_suffix(&dotted).is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
    };
    // As in `shop.cart.rebate`.
    let is_in_module = |own: &str, node| {
        let module = dotted
            .strip_suffix(own)
            .and_then(|it| it.strip_suffix('.'))
            .map(|it| format!("/{}", it.replace('.', "/")));
        let path = facts.file_of(node).map(|it| paths::without_extension(&facts.file(it).path));
        module.zip(path).is_some_and(|(module, path)| {
            [path, paths::parent(path)].iter().any(|it| format!("/{it}").ends_with(&module))
        })
    };
    let mut items: Vec<_> = symbols
        .chain(dependencies)
        .chain(facts.resources.iter().filter(|it| !it.kind.is_file()).map(|it| (it.name.clone(), it.node)))
        .filter(|(own, node)| (fits(own) || is_in_module(own, *node)) && is_within(*node))
        .collect();
    // A test is often called after what it tests.
    let is_test = |node| matches!(facts.graph.node(node), Node::Symbol(it) if facts.symbol(it).kind == SymbolKind::Test);
    if !items.iter().all(|it| is_test(it.1)) {
        items.retain(|it| !is_test(it.1));
    }
    // With a path, a name in full means that item and no member that is called the same.
    if within.is_some() && items.iter().any(|(own, _)| *own == dotted) {
        items.retain(|(own, _)| *own == dotted);
    }
    // Of the declarations of one name, the first stands for all.
    let items = items
        .into_iter()
        .rev()
        .filter_map(|(own, node)| Some((format!("{}::{own}", facts.file(facts.file_of(node)?).path), node)));
    let node_of = |file| {
        let asset = facts.resources.iter().find(|it| it.kind.is_file() && it.places[0].0 == file);
        asset.map_or(facts.graph.file(file), |it| it.node)
    };
    let files = files.into_iter().map(|it| (facts.file(it).path.clone(), node_of(it)));
    items.chain(files).collect()
}

/// For `path:line`.
fn at_line(facts: &Facts, folders: &Folders, target: &str) -> Option<NodeId> {
    let (path, lines) = target.rsplit_once(':')?;
    let (line, &[file]) = (lines.split('-').next()?.parse().ok()?, &files_at(facts, folders, path)[..])
    else {
        return None;
    };
    Some(node_at(facts, file, line))
}

/// The innermost symbol on a line, or the dependency, or else the file.
pub(crate) fn node_at(facts: &Facts, file: FileId, line: u32) -> NodeId {
    let holds = |&id: &SymbolId| {
        (facts.symbol(id).extent.start_line.max(1)..=facts.symbol(id).extent.end_line).contains(&line)
    };
    let symbol = facts
        .file(file)
        .symbol_ids()
        .filter(holds)
        .min_by_key(|&it| facts.symbol(it).extent.lines())
        .map(|it| facts.graph.symbol(it));
    let dependency = facts.dependencies.iter().position(|it| (it.manifest, it.line) == (file, line));
    symbol
        .or(dependency.map(|it| facts.graph.dependency(DependencyId::new(it))))
        .unwrap_or(facts.graph.file(file))
}

/// A path starts from the current folder or from the root. Failing that, it is the end of one.
fn files_at(facts: &Facts, folders: &Folders, path: &str) -> Vec<FileId> {
    let on_disk = folders.start.join(path).canonicalize().ok();
    let from_root = on_disk
        .as_ref()
        .and_then(|it| it.strip_prefix(&folders.root).ok())
        .map(|it| it.to_string_lossy().replace('\\', "/"));
    if let Some(file) = from_root.as_deref().into_iter().chain([path]).find_map(|it| facts.file_id(it)) {
        return vec![file];
    }
    let ending = format!("/{path}");
    let files = (0..facts.files.len()).map(FileId::new).filter(|_| !paths::extension(path).is_empty());
    files.filter(|&it| facts.file(it).path.ends_with(&ending)).collect()
}

fn ambiguous(target: &str, matches: Vec<String>) -> Error {
    let cause = format!("`{target}` has {}.", wording::count(matches.len(), "match"));
    Error { matches, ..Error::new(cause, "Ask again with one of these:") }
}

fn unknown(facts: &Facts, target: &str) -> Error {
    let name = target.rsplit([':', '.']).next().unwrap_or_default();
    let names = facts.symbols.iter().map(|it| it.name).chain(facts.dependencies.iter().map(|it| it.name));
    let nearest = names
        .map(|it| (strsim::damerau_levenshtein(name, &it), it))
        .min()
        .filter(|it| it.0 <= name.len() / 4);
    let hint = nearest.map(|(_, it)| format!("Did you mean `{it}`? ")).unwrap_or_default();
    Error::new(format!("No symbol, file or dependency is called `{target}`."), hint + FORMS)
}

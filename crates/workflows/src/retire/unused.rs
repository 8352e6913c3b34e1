//! Takes out the targets and whatever is left unused, and says what stays.

use std::collections::BTreeSet;

use arrears_analysis::retire;
use arrears_model::{
    EdgeKind, Facts, FileId, FileTraits, KeepReason, Kept, Node, NodeId, Removal, RemovalReason, paths,
};

use super::draft::Draft;
use super::stored;
use crate::Result;
use crate::loader::drop_in_background;

const LOADED_AS_DATA: &[&str] = &["css", "csv", "json", "less", "sass", "scss", "txt"];

/// `targets` are nodes of the review's facts.
pub(super) fn remove(draft: &mut Draft, targets: &[(NodeId, RemovalReason)]) -> Result<()> {
    let (before, request) = (draft.review.facts, draft.review.request);
    let (baseline, stored) = (draft.review.validation.baseline(), stored::find(draft.review));
    let holds_data = |node: NodeId| {
        stored.iter().any(|&it| {
            before.holders(it).any(|it| it == node) || before.holders(node).any(|holder| holder == it)
        })
    };
    let (spared, mut targets): (Vec<_>, Vec<_>) = targets.iter().copied().partition(|it| holds_data(it.0));
    let spared = Vec::from_iter(spared.into_iter().map(|it| it.0));
    loop {
        let mut facts = draft.facts()?;
        let carried = |facts: &Facts, nodes: &[NodeId]| {
            Vec::from_iter(nodes.iter().flat_map(|&it| facts.counterparts(before, it)))
        };
        targets.extend(unloaded_files(draft, &facts).into_iter().map(|it| (it, RemovalReason::Exclusive)));
        let with_reason = |(node, why)| carried(&facts, &[node]).into_iter().map(move |it| (it, why));
        let (own, stays) =
            (Vec::from_iter(targets.drain(..).flat_map(with_reason)), carried(&facts, &stored));
        let was_product = BTreeSet::from_iter(carried(&facts, &baseline.in_product));
        facts.once_used = carried(&facts, &baseline.used).into_iter().collect();
        let result = retire::consequences(&mut facts, request, &baseline, (&own, &stays), &was_product);
        let mut removal =
            Removal { nodes: result.gone.iter().map(|it| it.0).collect(), ..Removal::default() };
        for (at, node) in result.breaking {
            let (Some(target), path) = (retire::site(&facts, node), &facts.file(at.file).path) else {
                continue;
            };
            let question = format!(
                "Live code uses `{}`. Remove that use, or retire it too.",
                target.symbol.unwrap_or(target.file)
            );
            let site = draft.site(path, at.line, "use");
            draft.plan.ask(question, true, site);
            removal.spared.extend(
                removal.nodes.iter().all(|&it| facts.file_of(it) != Some(at.file)).then_some(at.file),
            );
        }
        let recorded = result.gone.iter().filter(|&&(node, why)| draft.record(&facts, node, why)).count();
        if recorded == 0 {
            stored::list(draft, &facts, &stored, &spared);
            list_shared(draft, &facts);
            note_paths(draft);
            drop_in_background(facts);
            return Ok(());
        }
        draft.carry_out(&facts, result.in_use, removal);
    }
}

/// The stylesheets and tables that removed code gave by name, and that nothing names or could load any more.
fn unloaded_files(draft: &Draft, after: &Facts) -> Vec<NodeId> {
    let (before, removed) = (draft.review.facts, draft.removed_text());
    let was_loaded = |&id: &FileId| {
        let (file, node) = (after.file(id), after.graph.file(id));
        let name = paths::file_name(&file.path);
        LOADED_AS_DATA.contains(&paths::extension(name))
            && file.traits.contains(FileTraits::OWN)
            && ["\"", "'", "/"].iter().any(|it| removed.contains(&format!("{it}{name}")))
            && after.graph.incoming(node).next().is_none()
            && !after.packages.iter().any(|it| it.manifest == Some(id))
    };
    let files = Vec::from_iter(
        (0..after.files.len()).map(FileId::new).filter(was_loaded).map(|it| &after.file(it).path),
    );
    let stems = Vec::from_iter(files.iter().map(|it| paths::stem(it).trim_start_matches('_')));
    let unnamed = files
        .into_iter()
        .zip(draft.mentions(&stems))
        .filter(|(path, sites)| sites.iter().all(|it| it.file == **path));
    unnamed.filter_map(|it| before.file_id(it.0)).map(|it| before.graph.file(it)).collect()
}

/// Asks about the scripts and settings that still give the path of a deleted file.
fn note_paths(draft: &mut Draft) {
    let facts = draft.review.facts;
    let deleted = facts.files.iter().filter(|it| it.path.contains('/') && !draft.snapshot.lists(&it.path));
    let deleted = Vec::from_iter(deleted.map(|it| &it.path));
    for (path, sites) in deleted.iter().zip(draft.mentions(&deleted)) {
        for site in sites {
            draft.plan.ask(format!("This still names `{path}`, which goes."), false, site);
        }
    }
}

/// What the removed code used, and what stays all the same. `after` are the facts without that code.
fn list_shared(draft: &mut Draft, after: &Facts) {
    let (before, validation) = (draft.review.facts, retire::validate(after, draft.review.request));
    let users = draft
        .gone
        .iter()
        .filter(|&&it| !before.is_test_code(it))
        .flat_map(|&it| before.contents(it).chain([it]));
    let used = users
        .flat_map(|it| before.graph.outgoing(it))
        .filter(|it| matches!(it.kind, EdgeKind::Use | EdgeKind::Named))
        .map(|it| it.to);
    let outermost = |node| {
        before
            .holders(node)
            .take_while(|&it| !matches!(before.graph.node(it), Node::File(_)))
            .last()
            .or(Some(node))
    };
    let is_listed = |node| {
        retire::site(before, node).is_some_and(|site| draft.plan.kept.iter().any(|it| it.sites[0] == site))
    };
    let nodes = BTreeSet::from_iter(
        used.filter_map(outermost)
            .filter(|&it| !draft.is_gone(it) && !before.is_test_code(it) && !is_listed(it)),
    );
    for node in nodes {
        let Some((now, site)) =
            after.counterparts(before, node).first().copied().zip(retire::site(before, node))
        else {
            continue;
        };
        let (why, reason) = match validation.hold_on(now) {
            Ok(_) if matches!(before.graph.node(node), Node::File(_)) => continue,
            Ok(at) => {
                let site = draft.site(&after.file(at.file).path, at.line, "use");
                (KeepReason::Shared, format!("It is also used at {}:{}.", site.file, site.start_line))
            }
            Err(doubt) if doubt.is_empty() && matches!(before.graph.node(node), Node::File(_)) => continue,
            Err(doubt) if doubt.is_empty() => {
                (KeepReason::Shared, "Other code, or a framework, also uses it.".to_owned())
            }
            Err(doubt) => (KeepReason::InDoubt, doubt),
        };
        draft.plan.kept.extend((site.start_line > 0).then(|| Kept { why, reason, sites: vec![site] }));
    }
}

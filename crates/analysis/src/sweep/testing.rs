//! Source 4: changed functions that no test reaches.

use std::collections::BTreeSet;

use arrears_model::wording::count;
use arrears_model::{
    Body, Code, EdgeKind, Factor, Facts, FileTraits, FollowUpKind, FunctionTokens, NodeId, SymbolId,
};

use super::{Found, Harvest, Work, effort, names, postpone};

/// Tests that refer to less than one in so many of a package's functions probably drive it from outside.
pub(crate) const LEAST_SHARE: usize = 4;

fn spelled<'a>(code: &'a Code, function: &FunctionTokens) -> Vec<&'a str> {
    let tokens = &code.tokens[function.whole.start as usize..function.whole.end as usize];
    tokens.iter().map(|it| code.spelling(it)).collect()
}

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    let facts = work.after;
    // A function that was only moved, renamed or laid out anew has not changed.
    let old_code =
        work.diff.iter().filter_map(|it| work.before.code_of(work.before.file_id(it.old_path.as_ref()?)?));
    let earlier =
        BTreeSet::from_iter(old_code.flat_map(|code| code.functions.iter().map(|it| spelled(code, &it.1))));
    let reached = reached_by_tests(facts);
    let is_reached = |symbol: SymbolId| reached[facts.graph.symbol(symbol).index()];

    for (file, diff) in
        work.touched().filter(|it| !facts.file(it.0).traits.intersects(FileTraits::SCRIPT | FileTraits::TEST))
    {
        let Some(code) = facts.code_of(file).filter(|_| facts.file(file).is_subject()) else { continue };
        let is_open = |(symbol, tokens): &&(SymbolId, FunctionTokens)| {
            let extent = facts.symbol(*symbol).extent;
            let does_nothing =
                facts.shapes.routine(*symbol).is_some_and(|it| matches!(it.body, Body::Absent | Body::Empty));
            let mut dead = work.new_claims.iter().filter(|it| it.is_removal()).flat_map(|it| &it.sites);
            !is_reached(*symbol)
                && !does_nothing
                && diff.changes(extent.start_line, extent.end_line)
                && !earlier.contains(&spelled(code, tokens))
                && !dead.any(|it| {
                    it.file == diff.path && (it.start_line..=it.end_line).contains(&extent.end_line)
                })
        };
        let open = Vec::from_iter(code.functions.iter().filter(is_open).map(|it| it.0));
        let Some(&first) = open.first() else { continue };
        let siblings =
            facts.shapes.code.iter().filter(|it| facts.file(it.file).package == facts.file(file).package);
        let (tested, untested): (Vec<_>, Vec<_>) =
            siblings.flat_map(|it| &it.functions).map(|it| it.0).partition(|&it| is_reached(it));
        if tested.is_empty() {
            harvest.beyond_tests.push(diff.path.clone());
            continue;
        }
        let lines_of = |&it: &SymbolId| {
            (facts.symbol(it).extent.start_line..=facts.symbol(it).extent.end_line)
                .filter(|&it| diff.adds(it))
                .count()
        };
        let lines = open.iter().map(lines_of).sum::<usize>();
        let listed = names(open.iter().map(|&it| facts.qualified_name(it)));
        let found = Found {
            kind: FollowUpKind::Untested,
            path: &diff.path,
            line: Some(facts.location(first).line),
            key: &Vec::from_iter(open.iter().map(|&it| facts.qualified_name(it))).join("\n"),
            title: format!("Test {listed}"),
            evidence: format!(
                "No test refers to {}, directly or through other code.",
                if open.len() == 1 { "this changed function" } else { "these changed functions" }
            ),
            finish_line: "A test reaches each changed function in the file.".to_owned(),
            risk: Factor::new(
                1 + u8::from(lines >= 5) + u8::from(lines >= 40),
                format!("no test reaches {}", count(lines, "new line")),
            ),
            cheapness: effort(open.len(), "test"),
        };
        let (follow_up, all) = (harvest.add(work, found), tested.len() + untested.len());
        if tested.len() * LEAST_SHARE < all {
            postpone(
                follow_up,
                format!(
                    "tests refer to only {} of its package's {all} functions, and may drive it from outside",
                    tested.len()
                ),
            );
        }
    }
    harvest.notes.extend(harvest.beyond_tests.first().map(|_| {
        "Some changed code is in a package that no test refers to, so no test is asked for there.".to_owned()
    }));
}

/// By node. Every way in which code might run counts, so that "no test" is safe to say.
pub(crate) fn reached_by_tests(facts: &Facts) -> Vec<bool> {
    let graph = &facts.graph;
    let mut reached = Vec::from_iter(
        (0..graph.node_count())
            .map(|it| !graph.is_group(NodeId::new(it)) && facts.is_test_code(NodeId::new(it))),
    );
    let mut pending = Vec::from_iter((0..reached.len()).filter(|&it| reached[it]).map(NodeId::new));
    let may_run = |kind: EdgeKind| {
        kind < EdgeKind::Declared && kind != EdgeKind::Import
            || matches!(
                kind,
                EdgeKind::UnknownDecorator
                    | EdgeKind::OutsideBase
                    | EdgeKind::UnknownBase
                    | EdgeKind::Named
                    | EdgeKind::Template
            )
    };
    while let Some(node) = pending.pop() {
        let next = graph.outgoing(node).filter(|it| may_run(it.kind)).map(|it| it.to);
        pending.extend(next.filter(|it| !std::mem::replace(&mut reached[it.index()], true)));
    }
    reached
}

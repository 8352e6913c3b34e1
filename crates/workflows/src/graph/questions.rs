//! `query`, `path` and `explain`. Each answer is a part of the graph.

use std::collections::{BTreeSet, HashMap, VecDeque};

use arrears_model::wording::list_some;
use arrears_model::{Knowledge, KnowledgeLink, KnowledgeNode};

use crate::{Context, Error, Result};

fn open(context: &Context<'_>) -> Result<Knowledge> {
    super::stored(context)?.map(Ok).unwrap_or_else(|| {
        let why = if super::exists(context) { "The stored graph is damaged" } else { "No graph is stored" };
        (context.tell)(&format!("{why}, so one is built for this answer. `arrears graph sync` stores it."));
        super::build(context)
    })
}

/// The nodes in `focus`, the links that are wanted, and the nodes at their ends.
fn part(graph: Knowledge, focus: Vec<String>, is_wanted: impl Fn(&KnowledgeLink) -> bool) -> Knowledge {
    let links = Vec::from_iter(graph.links.into_iter().filter(is_wanted));
    let ids = BTreeSet::from_iter(links.iter().flat_map(|it| [&it.source, &it.target]).chain(&focus));
    let nodes = graph.nodes.into_iter().filter(|it| ids.contains(&it.id)).collect();
    Knowledge::new(focus, nodes, links)
}

/// The nodes that have every word, those with the words in their labels first, then the most linked.
pub fn query(context: &Context<'_>, text: &str, most: usize) -> Result<Knowledge> {
    let (graph, text) = (open(context)?, text.to_lowercase());
    let mut degrees = HashMap::<&str, usize>::new();
    graph
        .links
        .iter()
        .flat_map(|it| [&it.source, &it.target])
        .for_each(|it| *degrees.entry(it).or_default() += 1);
    let mut found = Vec::from_iter(graph.nodes.iter().filter_map(|node| {
        let (id, label) = (node.id.to_lowercase(), node.label.to_lowercase());
        let in_label = text.split_whitespace().filter(|it| label.contains(it)).count();
        let rank = std::cmp::Reverse((label == text, in_label, degrees.get(node.id.as_str())));
        text.split_whitespace().all(|it| id.contains(it) || label.contains(it)).then_some((rank, &node.id))
    }));
    found.sort();
    if found.len() > most {
        (context.tell)(&format!("{} nodes match. `--top N` shows more than {most}.", found.len()));
    }
    let focus = Vec::from_iter(found.into_iter().take(most).map(|it| it.1.clone()));
    let ids = BTreeSet::from_iter(focus.clone());
    Ok(part(graph, focus, |it| ids.contains(&it.source) && ids.contains(&it.target)))
}

pub fn explain(context: &Context<'_>, name: &str) -> Result<Knowledge> {
    let graph = open(context)?;
    let id = find(context, &graph, name)?;
    Ok(part(graph, vec![id.clone()], |it| it.source == id || it.target == id))
}

/// A shortest way along the links, or failing that one that may go against them. It is empty if there is none.
pub fn path(context: &Context<'_>, from: &str, to: &str) -> Result<Knowledge> {
    let graph = open(context)?;
    let (from, to) = (find(context, &graph, from)?, find(context, &graph, to)?);
    let way = [false, true].into_iter().find_map(|it| shortest(&graph, &from, &to, it)).unwrap_or_default();
    let is_step = |link: &KnowledgeLink| {
        way.windows(2).any(|it| it.contains(&link.source) && it.contains(&link.target))
    };
    Ok(part(graph, way.clone(), is_step))
}

fn shortest(graph: &Knowledge, from: &str, to: &str, goes_both_ways: bool) -> Option<Vec<String>> {
    let mut next = HashMap::<&str, Vec<&str>>::new();
    for link in &graph.links {
        next.entry(&link.source).or_default().push(&link.target);
        next.entry(&link.target).or_default().extend(goes_both_ways.then_some(link.source.as_str()));
    }
    let (mut previous, mut pending) = (HashMap::from([(from, None)]), VecDeque::from([from]));
    while let Some(node) = pending.pop_front() {
        for &other in next.get(node).into_iter().flatten() {
            previous.entry(other).or_insert_with(|| {
                pending.push_back(other);
                Some(node)
            });
        }
    }
    let back = std::iter::successors(previous.contains_key(to).then_some(to), |it| previous[it]);
    Some(Vec::from_iter(back).into_iter().rev().map(str::to_owned).collect())
        .filter(|it: &Vec<_>| !it.is_empty())
}

/// By its ID, its path from the start folder, its label or the end of its ID.
fn find(context: &Context<'_>, graph: &Knowledge, name: &str) -> Result<String> {
    let path = context.folders.locate(name);
    let tests: [&dyn Fn(&KnowledgeNode) -> bool; 3] =
        [&|it| it.id == name || Some(&it.id) == path.as_ref(), &|it| it.label == name, &|it| {
            it.label.eq_ignore_ascii_case(name)
                || it.id.strip_suffix(name).is_some_and(|it| it.ends_with(['/', ':', '.', '#']))
        }];
    let matching = |test: &&dyn Fn(&KnowledgeNode) -> bool| {
        Vec::from_iter(graph.nodes.iter().filter(|it| test(it)).map(|it| it.id.clone()))
    };
    match tests.iter().map(matching).find(|it| !it.is_empty()) {
        Some(mut only) if only.len() == 1 => Ok(only.remove(0)),
        Some(matches) => {
            let remedy = format!(
                "Name one of {}.",
                list_some(matches.iter().map(|it| format!("`{it}`")).collect(), 8)
            );
            Err(Error { matches, ..Error::new(format!("`{name}` stands for more than one node."), remedy) })
        }
        None => Err(Error::new(
            format!("The graph has no node `{name}`."),
            "`arrears graph query WORDS` finds nodes, and `arrears graph sync` adds those that are new.",
        )),
    }
}

//! The results of the `graph` commands.

use std::collections::BTreeMap;

use arrears_model::wording::count;
use arrears_model::{Confidence, GraphSync, Knowledge, KnowledgeLink, Material};

use super::line::{Line, Screen};
use super::{BAD, CODE, FAINT, GOOD, PLAIN, STRONG, heading};

const MOST_LISTED: usize = 15;

pub fn sync(sync: &GraphSync, only_checked: bool) -> String {
    let size =
        format!("{} and {}", count(sync.graph.nodes.len(), "node"), count(sync.graph.links.len(), "link"));
    let (style, state) = match (sync.was_stale, only_checked) {
        (true, true) => (BAD, "is stale or missing. Run `arrears graph sync`".to_owned()),
        (true, false) => (GOOD, format!("now has {size}")),
        (false, _) => (GOOD, format!("is up to date, with {size}")),
    };
    Line::default().prose(style, format!("{} {state}.", Knowledge::FILE)).to_string()
}

fn node(graph: &Knowledge, id: &str, indent: usize) -> Line {
    let Some(node) = graph.node(id) else { return Line::indented(indent).text(CODE, id) };
    let label = if node.file_type == Material::Ledger { format!(" {}", node.label) } else { String::new() };
    let line = if node.id == node.source_file { "" } else { &node.source_location };
    Line::indented(indent).text(CODE, id).text(PLAIN, label).text(FAINT, format!(" {line}").trim_end())
}

fn relation(link: &KnowledgeLink, from: &str) -> String {
    let doubt = if link.confidence == Confidence::Possible { " (possibly)" } else { "" };
    format!("{} {}{doubt}", if link.source == from { "→" } else { "←" }, link.relation)
}

pub fn matches(graph: &Knowledge) -> String {
    let mut screen = Screen::default();
    graph.graph.focus.iter().for_each(|it| screen.paragraph(node(graph, it, 0), 2));
    if graph.graph.focus.is_empty() {
        screen.line(Line::styled(PLAIN, "No node has all those words."));
    }
    screen.finish()
}

pub fn path(graph: &Knowledge) -> String {
    let (mut screen, way) = (Screen::default(), &graph.graph.focus);
    screen.paragraph(
        way.first().map_or(Line::styled(PLAIN, "No links join the two."), |it| node(graph, it, 0)),
        2,
    );
    for step in way.windows(2) {
        let links = graph.links.iter().filter(|it| step.contains(&it.source) && step.contains(&it.target));
        let how =
            links.min_by_key(|it| (it.source != step[0], it.confidence)).map(|it| relation(it, &step[0]));
        screen.paragraph(
            Line::indented(2).text(STRONG, how.unwrap_or_default()).then(node(graph, &step[1], 1)),
            4,
        );
    }
    screen.finish()
}

pub fn explanation(graph: &Knowledge) -> String {
    let (mut screen, id) = (Screen::default(), graph.graph.focus.concat());
    screen.paragraph(node(graph, &id, 0), 2);
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for link in &graph.links {
        groups.entry(relation(link, &id)).or_default().push(if link.source == id {
            &link.target
        } else {
            &link.source
        });
    }
    for (title, others) in groups {
        let note = format!("{MOST_LISTED} of {}; `--format json` has all", others.len());
        heading(&mut screen, &title, if others.len() > MOST_LISTED { &note } else { "" });
        others.iter().take(MOST_LISTED).for_each(|it| screen.paragraph(node(graph, it, 2), 4));
    }
    screen.finish()
}

//! `misplaced-dependency`: a package that is declared where it is not used, and used where it is not
//! declared. It works only because the installer hoists it.

use arrears_model::{ActionKind, Burden, Cause, Edge, EdgeKind, Facts, Lens, Node, NodeId, Rewrite, Site};

use super::{Basis, Draft, Method, Rule, unused_dependency};
use crate::liveness::{Liveness, Plain, State};
use crate::sites;

pub const RULE: Rule = Rule {
    name: "misplaced-dependency",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::MoveDependency,
    method: Method::Reach { scout, draft },
    about: "\
A package is declared where it is not used, and used where it is not declared.

That works only because the installer hoists it. With any other reason to be where it is, the declaration
should be copied and not moved, so there is no claim. Of the checks, only `keep` can retain one.",
    example: r#"
-- package.json --
{ "private": true, "workspaces": ["api", "web"] }
-- api/package.json --
{ "name": "api", "private": true, "dependencies": { "left-pad": "1.3.0" } }
-- web/package.json --
{ "name": "web", "private": true, "scripts": { "start": "node main.js" } }
-- web/main.js --
import pad from "left-pad";
console.log(pad("7", 3));
"#,
};

fn hoisted<'a>(facts: &'a Facts, plain: &'a Plain) -> impl Iterator<Item = (NodeId, &'a Edge)> {
    let nodes = unused_dependency::subjects(facts).map(|dependency| facts.graph.dependency(dependency));
    let from_subject =
        |edge: &&Edge| facts.file_of(edge.from).is_some_and(|file| facts.file(file).is_subject());
    let unused = nodes.filter(|&node| !plain.is_used(facts, node));
    unused.filter_map(move |node| {
        Some((
            node,
            facts.graph.incoming(node).filter(from_subject).find(|edge| edge.kind == EdgeKind::Hoisted)?,
        ))
    })
}

fn scout(facts: &Facts, plain: &Plain) -> Vec<Site> {
    hoisted(facts, plain).filter_map(|(node, _)| sites::of(facts, node)).collect()
}

fn draft(liveness: &Liveness) -> Vec<Draft> {
    let facts = liveness.facts;
    let drafts =
        hoisted(facts, &liveness.plain).filter_map(|(node, import)| {
            // With any other reason to be there, the declaration should be copied, not moved.
            let has_other_reason = facts
                .graph
                .incoming(node)
                .any(|edge| edge.kind != EdgeKind::Hoisted && liveness.state(edge.from) != State::Dead);
            let importer = facts
                .file_of(import.from)
                .filter(|_| !has_other_reason && liveness.state(import.from) != State::Dead)?;
            let home = facts.package(facts.file(importer).package?).manifest?;
            let (site, Node::Dependency(dependency)) = (sites::of(facts, node)?, facts.graph.node(node))
            else {
                return None;
            };
            let imports = facts
                .graph
                .incoming(node)
                .filter(|it| it.kind == EdgeKind::Hoisted && liveness.state(it.from) != State::Dead);
            let homes =
                imports.filter_map(|it| facts.package(facts.file(facts.file_of(it.from)?).package?).manifest);
            Some(Draft {
            rule: &RULE,
            node,
            basis: Basis::Evident,
            cause: Cause::UnmatchedGenerality,
            statement: format!(
                "`{}` is declared in {} and unused there, while the package of {} imports it undeclared.",
                site.symbol.as_deref()?,
                site.file,
                facts.file(home).path
            ),
            distinction: String::new(),
            sites: vec![site],
            related: vec![
                sites::line(facts, home, 1, "manifest"),
                sites::line(facts, importer, import.line, "use"),
            ],
            burden: Burden { lines: 1, ..Burden::default() },
            case: None,
        }.rewriting(Ok(homes.map(|to| Rewrite::Move { dependency, to }).collect())))
        });
    drafts.collect()
}

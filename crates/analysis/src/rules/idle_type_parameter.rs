//! `idle-type-parameter`: a type parameter that its declaration never mentions again.

use arrears_model::{ActionKind, EdgeKind, Generic, Lens, Location, SymbolKind, SymbolTraits};

use super::{Draft, Method, Rule};
use crate::shape_checks::{self, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, ShapeCheck, ShapeEvidence};
use crate::sites;
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "idle-type-parameter",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::Simplify,
    method: Method::Shape {
        noun: "idle type parameter",
        obstacle: "Every use that gives type arguments has to change with it.",
        checks: &[&MARKER, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE],
        draft,
    },
    about: "\
A declaration never mentions one of its type parameters again.

A name that starts with an underscore says that this is meant. A type whose methods stand apart from it,
or that is declared in several pieces, is not looked at.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "tsx main.ts" } }
-- main.ts --
function count<Item>(items: unknown[]): number {
  return items.length;
}
console.log(count([1, 2]));
"#,
};

const MARKER: ShapeCheck = ShapeCheck {
    name: "marker",
    looks_for: "A type that is given different arguments, which can keep its values apart.",
    searched: "Its argument does not tell one use from another.",
};

fn draft(survey: &Survey) -> Vec<Draft> {
    let (facts, mut drafts) = (survey.facts, Vec::new());
    for generic in facts.shapes.generics.iter().filter(|it| it.parameters.iter().any(|it| !it.is_used)) {
        let id = generic.symbol;
        let mut parts = facts
            .graph
            .outgoing(facts.graph.symbol(id))
            .filter(|edge| edge.kind == EdgeKind::Hook)
            .filter_map(|edge| survey.symbol_at(edge.to));
        let has_extension = parts.any(|it| {
            facts.symbol(it).kind == SymbolKind::Extension && facts.symbol(id).kind != SymbolKind::Trait
        });
        // One in a namespace, or a global one, may merge with a library's.
        let symbol = facts.symbol(id);
        let may_merge = symbol.kind == SymbolKind::Interface
            && (symbol.traits.contains(SymbolTraits::WITH_OWNER)
                || symbol.container.is_some_and(|it| facts.symbol(it).kind == SymbolKind::Namespace));
        if has_extension
            || may_merge
            || sites::declarations(facts, id).len() > 1
            || !survey.is_live_symbol(id)
        {
            continue;
        }
        for (position, parameter) in
            generic.parameters.iter().enumerate().filter(|(_, it)| !it.is_used && !it.name.starts_with('_'))
        {
            let evidence = match facts.shapes.routine(id) {
                Some(routine) => shape_checks::on_signature(survey, routine),
                None => marker(generic, position)
                    .into_iter()
                    .chain(shape_checks::outside_use_of_type(survey, id))
                    .collect(),
            };
            let (name, owner) = (parameter.name, facts.qualified_name(id));
            let at = Location { file: facts.symbol(id).file, line: parameter.line };
            let draft = Draft::on(
                &RULE,
                facts,
                id,
                format!("`{owner}` does nothing with its type parameter `{name}`."),
            )
            .about_part(facts, at, "type parameter", &name)
            .step(format!(
                "Remove `{name}` from `{owner}` at {}, and its argument wherever one is given",
                facts.place(at)
            ));
            drafts.push(draft.facing(evidence));
        }
    }
    drafts
}

fn marker(generic: &Generic, position: usize) -> Option<ShapeEvidence> {
    let mut given = generic.uses.iter().filter_map(|it| Some((it.at, it.arguments.get(position)?)));
    let (_, first) = given.next()?;
    let (at, other) = given.find(|&(_, other)| other != first)?;
    Some(
        MARKER
            .refutes(format!(
                "It is given both `{first}` and `{other}`, and may be there to keep those apart."
            ))
            .at(at),
    )
}

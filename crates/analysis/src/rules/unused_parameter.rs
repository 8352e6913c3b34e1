//! `unused-parameter`: a parameter that its function never reads.

use arrears_model::{ActionKind, Body, Lens, Location, Parameter, Passing, Routine, wording};

use super::{Draft, Method, Rule, rewrites};
use crate::shape_checks::{
    self, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, SIBLINGS, ShapeCheck, ShapeEvidence,
};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "unused-parameter",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::Simplify,
    method: Method::Shape {
        noun: "unused parameter",
        obstacle: "It is a property of an object, whose type other code may share.",
        checks: &[&CONVENTION, &SIBLINGS, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE],
        draft,
    },
    about: "\
A function never reads one of its parameters.

A name that starts with an underscore says that this is meant, and so does a `context.Context`. Constructors are not looked at, nor are
bodies that are empty, only fail or only return a literal.",
    example: r#"
-- shop.py --
def total(prices, currency):
    return round(sum(prices), 2)

if __name__ == "__main__":
    print(total([1, 2], "EUR"))
"#,
};

const CONVENTION: ShapeCheck = ShapeCheck {
    name: "convention",
    looks_for: "A function elsewhere with the same name and as many parameters, which reads this one.",
    searched: "No namesake with the same shape reads the parameter.",
};

fn draft(survey: &Survey) -> Vec<Draft> {
    let (facts, mut drafts) = (survey.facts, Vec::new());
    for routine in survey.routines().filter(|it| matches!(it.body, Body::Other | Body::Passes(_))) {
        let parameters = routine.signature.parameters.iter().enumerate();
        for (index, parameter) in
            parameters.filter(|(_, it)| !it.is_read && it.passing != Passing::Rest && !is_meant(it))
        {
            let mut evidence = shape_checks::on_signature(survey, routine);
            evidence.extend(convention(survey, routine, parameter));
            // With no known call, something that we do not understand makes them.
            if evidence.is_empty() && routine.calls.is_empty() {
                continue;
            }
            let (name, function) = (parameter.name, facts.qualified_name(routine.symbol));
            let at = Location { file: facts.symbol(routine.symbol).file, line: parameter.line };
            let passing = || routine.calls.iter().filter(|call| call.value_for(parameter).is_some());
            let calls = match passing().count() {
                0 => String::new(),
                count => format!(", and from {}", wording::count(count, "call")),
            };
            let mut draft = Draft::on(
                &RULE,
                facts,
                routine.symbol,
                format!("`{function}` never reads its parameter `{name}`."),
            )
            .about_part(facts, at, "parameter", &name)
            .changing(facts, passing())
            .step(format!("Remove `{name}` from `{function}` at {}{calls}", facts.place(at)));
            if parameter.passing != Passing::Property {
                draft = draft.rewriting(rewrites::drop_parameter(facts, routine, index));
            }
            drafts.push(draft.facing(evidence).facing(shape_checks::siblings(
                survey,
                routine,
                parameter,
                |_, it| !it.is_read,
            )));
        }
    }
    drafts
}

fn convention(survey: &Survey, routine: &Routine, parameter: &Parameter) -> Option<ShapeEvidence> {
    let reads = |other: &&Routine| {
        other.signature.parameters.iter().any(|it| it.position == parameter.position && it.is_read)
    };
    let at = survey.facts.location(survey.same_name(routine).find(reads)?.symbol);
    Some(
        CONVENTION
            .refutes(format!("It follows the shape of its namesake at {}.", survey.facts.place(at)))
            .at(at),
    )
}

/// By its name, or as the context that Go passes everywhere.
fn is_meant(parameter: &Parameter) -> bool {
    parameter.name.starts_with('_')
        || parameter.name.starts_with("unused")
        || parameter.name == "ignored"
        || parameter.declared.is_some_and(|it| it == "context.Context")
}

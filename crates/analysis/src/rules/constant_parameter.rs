//! `constant-parameter`: a parameter that always gets one value.

use arrears_model::{ActionKind, Call, Given, Lens, Location, Parameter, Passing, Routine};

use super::{Draft, Method, Rule};
use crate::shape_checks::{self, BRANCH, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, SIBLINGS, SPREAD, TESTS};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "constant-parameter",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::Simplify,
    method: Method::Shape {
        noun: "constant parameter",
        obstacle: "The function reads it, so the code that depends on its value has to be simplified.",
        checks: &[&BRANCH, &SIBLINGS, &SPREAD, &TESTS, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE],
        draft,
    },
    about: "\
Every call passes the same literal for a parameter.

It takes three calls in the product, or two if the value is a boolean or nothing. A call that leaves the
parameter out passes its default. A setter gets no claim.",
    example: r#"
-- shop.py --
def show(price, with_tax):
    print(price * 1.2 if with_tax else price)

if __name__ == "__main__":
    show(1, True)
    show(2, True)
    show(3, True)
"#,
};

const FEWEST_CALLS: usize = 3;
/// A flag that never varies leaves a branch that never runs, so it takes fewer.
const FEWEST_FOR_A_FLAG: usize = 2;

fn draft(survey: &Survey) -> Vec<Draft> {
    let parameters =
        survey.routines().flat_map(|it| it.signature.parameters.iter().map(move |parameter| (it, parameter)));
    let read = parameters.filter(|(_, it)| it.is_read && it.passing != Passing::Rest);
    read.filter_map(|(routine, parameter)| draft_one(survey, routine, parameter)).collect()
}

fn draft_one(survey: &Survey, routine: &Routine, parameter: &Parameter) -> Option<Draft> {
    let facts = survey.facts;
    let value_in = |call: &Call| call.value_for(parameter).or(parameter.default);
    let written = routine.calls.iter().filter(|call| value_in(call) != Some(Given::Spread));
    let (tests, product): (Vec<_>, Vec<_>) = written.partition(|call| facts.is_test_code(call.caller));
    let Given::Literal(value) = product.iter().find_map(|call| call.value_for(parameter))? else {
        return None;
    };
    let is_other = |call: &&&Call| value_in(call) != Some(Given::Literal(value));
    let fewest = if Given::Literal(value).is_flag() { FEWEST_FOR_A_FLAG } else { FEWEST_CALLS };
    let is_setter = routine.signature.parameters.len() == 1
        && matches!(
            arrears_model::wording::words_of(&facts.symbol(routine.symbol).name)[..],
            ["set" | "Set" | "with" | "With", ..]
        );
    if is_setter || product.len() < fewest || product.iter().any(|call| is_other(&call)) {
        return None;
    }
    let in_test = tests.iter().find(is_other).map(|call| {
        TESTS.refutes(format!("The test at {} passes another value.", facts.place(call.at))).at(call.at)
    });
    let (name, function) = (parameter.name, facts.qualified_name(routine.symbol));
    let at = Location { file: facts.symbol(routine.symbol).file, line: parameter.line };
    let mut calls = format!("{} calls of `{function}`", product.len());
    if product.len() < routine.calls.len() {
        calls += if tests.is_empty() { " that spell out their arguments" } else { " in the product" };
    }
    let statement = match product.iter().filter(|call| call.value_for(parameter).is_none()).count() {
        0 => format!("All {calls} pass `{value}` for `{name}`."),
        by_default => format!("`{name}` is `{value}` in all {calls}: by default in {by_default} of them."),
    };
    let draft = Draft::on(&RULE, facts, routine.symbol, statement)
        .about_part(facts, at, "parameter", &name)
        .changing(facts, routine.calls.iter().filter(|call| call.value_for(parameter).is_some()))
        .step(format!(
            "Use `{value}` for `{name}` in `{function}` at {}, and remove it from the calls",
            facts.place(at)
        ))
        .facing(shape_checks::spread(facts, &routine.calls, parameter))
        .facing(in_test)
        .facing(shape_checks::siblings(survey, routine, parameter, |_, _| false))
        .facing(shape_checks::only_names(routine, parameter, Given::Literal(value)));
    Some(draft.facing(shape_checks::on_signature(survey, routine)))
}

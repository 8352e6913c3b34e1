//! `unset-option`: an option that nothing sets.

use arrears_model::{
    ActionKind, Call, Given, Lens, Location, Parameter, Passing, Record, Routine, SafetyFlag, Slot,
    SymbolTraits, Unset, wording,
};

use super::{Draft, Method, Rule};
use crate::shape_checks::{self, BRANCH, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, SPREAD, TESTS, WORTH};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "unset-option",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::Simplify,
    method: Method::Shape {
        noun: "unset option",
        obstacle: "The code that reads the option has to be simplified.",
        checks: &[&BRANCH, &SPREAD, &TESTS, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE, &WORTH],
        draft,
    },
    about: "\
Nothing sets an option, so it always has its default.

An option is an optional parameter, a property with a default in a destructured parameter or a
component's props, or an optional field of a type whose name ends in `Options` or `Opts`. A field counts
as set wherever any code, tests included, may assign to its name.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
function show(price, { currency = "EUR", compact = false }) {
  console.log(compact ? price : `${price} ${currency}`);
}
show(1, { currency: "USD" });
show(2, {});
"#,
};

const SUFFIXES: &[&str] = &["Options", "Opts", "options", "opts"];

fn draft(survey: &Survey) -> Vec<Draft> {
    let facts = survey.facts;
    let parameters =
        survey.routines().flat_map(|it| it.signature.parameters.iter().map(move |parameter| (it, parameter)));
    let optional =
        parameters.filter(|(_, it)| it.is_read && it.default.is_some() && it.passing != Passing::Rest);
    let holds_options = |it: &&Record| {
        SUFFIXES.iter().any(|end| facts.symbol(it.symbol).name.ends_with(end))
            && survey.is_live_symbol(it.symbol)
// One that builds on another type may mirror what a library or a server sends.
&& (it.bases.is_empty() || !facts.symbol(it.symbol).traits.contains(SymbolTraits::STRUCTURAL))
    };
    let fields = facts
        .shapes
        .records
        .iter()
        .filter(holds_options)
        .flat_map(|it| it.unset.iter().map(move |unset| (it, unset)));
    let on_parameters = optional.filter_map(|(routine, parameter)| on_parameter(survey, routine, parameter));
    on_parameters.chain(fields.filter_map(|(record, unset)| on_field(survey, record, unset))).collect()
}

fn on_parameter(survey: &Survey, routine: &Routine, parameter: &Parameter) -> Option<Draft> {
    let facts = survey.facts;
    let (tests, product): (Vec<_>, Vec<_>) =
        routine.calls.iter().partition(|call| facts.is_test_code(call.caller));
    let sets = |call: &&&Call| call.value_for(parameter).is_some_and(|it| it != Given::Spread);
    if product.is_empty() || product.iter().any(|call| sets(&call)) {
        return None;
    }
    let in_test = tests
        .iter()
        .find(sets)
        .map(|call| TESTS.refutes(format!("The test at {} sets it.", facts.place(call.at))).at(call.at));
    let (name, function) = (parameter.name, facts.qualified_name(routine.symbol));
    let at = Location { file: facts.symbol(routine.symbol).file, line: parameter.line };
    let statement =
        format!("`{function}` has {}, and none sets `{name}`.", wording::count(product.len(), "call"));
    let has_its_own = |call: &&&Call| {
        let caller = survey
            .symbol_at(call.caller)
            .and_then(|it| facts.shapes.routine(it))
            .filter(|it| it.symbol != routine.symbol);
        caller.is_some_and(|it| it.signature.parameters.iter().any(|own| own.name == name))
    };
    let step = match product.iter().find(has_its_own) {
        Some(call) => format!(
            "Pass `{name}` on at {}, where the caller has one too, or remove it from `{function}`",
            facts.place(call.at)
        ),
        None => format!("Remove `{name}` from `{function}` at {}, and use its default", facts.place(at)),
    };
    let draft = Draft::on(&RULE, facts, routine.symbol, statement)
        .about_part(facts, at, "parameter", &name)
        .step(step)
        .facing(shape_checks::spread(facts, &routine.calls, parameter))
        .facing(in_test)
        .facing(shape_checks::only_names(routine, parameter, parameter.default?));
    Some(draft.facing(shape_checks::on_signature(survey, routine)))
}

fn on_field(survey: &Survey, record: &Record, unset: &Unset) -> Option<Draft> {
    let (facts, member) = (survey.facts, &record.members[unset.member]);
    let arguments =
        || record.constructions.iter().flat_map(|call| call.arguments.iter().map(move |it| (call, it)));
    if arguments().any(|(_, it)| it.slot == Slot::At(unset.member as u16) && it.given != Given::Spread) {
        return None;
    }
    let spread = arguments().find(|(_, it)| it.given == Given::Spread).map(|(call, _)| {
        SPREAD
            .refutes(format!("One is made at {} from values that are not named.", facts.place(call.at)))
            .at(call.at)
    });
    let (name, owner, file) =
        (member.name, facts.qualified_name(record.symbol), facts.symbol(record.symbol).file);
    let spelled = unset.spelled.map(|at| {
        let place = facts.place(at);
        let (saw, settled_by) =
            (format!("The text at {place} has its name."), format!("Check whether {place} sets `{name}`."));
        OUTSIDE_USE.doubts(SafetyFlag::HiddenConsumer, saw, settled_by).at(at)
    });
    let mut symbols = facts.file(file).symbol_ids();
    let field = symbols
        .find(|&it| facts.symbol(it).container == Some(record.symbol) && facts.symbol(it).name == name);
    let at = Location { file, line: member.line };
    let draft =
        Draft::on(&RULE, facts, record.symbol, format!("Nothing sets the option `{name}` of `{owner}`."))
            .about_part(facts, at, "field", &name)
            .step(format!(
                "Remove `{name}` from `{owner}` at {}, and use its default where it is read",
                facts.place(at)
            ))
            .facing(spread)
            .facing(field.and_then(|it| shape_checks::outside_use(survey, it)))
            .facing(shape_checks::outside_use_of_type(survey, record.symbol));
    Some(draft.facing(spelled))
}

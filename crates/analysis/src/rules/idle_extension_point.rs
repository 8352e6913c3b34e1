//! `idle-extension-point`: a place for extensions that has none.

use arrears_model::{
    Abstraction, ActionKind, Body, EdgeKind, Lens, Opening, Routine, SafetyFlag, SymbolId, SymbolKind,
    SymbolTraits, Visibility, wording,
};

use super::{Draft, Method, Rule};
use crate::shape_checks::{self, OUTSIDE_USE, ShapeCheck, ShapeEvidence, TESTS};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "idle-extension-point",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::Simplify,
    method: Method::Shape {
        noun: "idle extension point",
        obstacle: "The code that calls the extension point has to be simplified.",
        checks: &[&UNSEEN, &TESTS, &OUTSIDE_USE],
        draft,
    },
    about: "\
Nothing implements an interface or an abstract class that is in use, or nothing overrides an empty
method that its own class calls.

An interface that any type can satisfy without naming it gets no claim, since a library's type may. Nor does
one that another interface with no implementer names, since a library may make both.",
    example: r#"
-- shop.py --
class Checkout:
    def before_payment(self, order):
        pass

    def run(self, order):
        self.before_payment(order)
        print("paid", order)

if __name__ == "__main__":
    Checkout().run("order")
"#,
};

const UNSEEN: ShapeCheck = ShapeCheck {
    name: "unseen-extensions",
    looks_for: "A local or anonymous class or a macro that extends it, or code that replaces the method. Where a lambda \
                or a mock could, that is a doubt.",
    searched: "Nothing without a name extends it.",
};

fn draft(survey: &Survey) -> Vec<Draft> {
    let abstractions = survey.facts.shapes.abstractions.iter().filter_map(|it| on_abstraction(survey, it));
    abstractions.chain(survey.routines().filter_map(|it| on_hook(survey, it))).collect()
}

/// `None` if the product has one of the extensions. Otherwise the evidence that a test has.
fn in_tests(survey: &Survey, extensions: &[SymbolId]) -> Option<Option<ShapeEvidence>> {
    let facts = survey.facts;
    let evidence = extensions.first().map(|&it| {
        TESTS
            .refutes(format!(
                "`{}` at {} extends it.",
                facts.qualified_name(it),
                facts.place(facts.location(it))
            ))
            .at(facts.location(it))
    });
    extensions.iter().all(|&it| facts.is_test_code(facts.graph.symbol(it))).then_some(evidence)
}

fn on_abstraction(survey: &Survey, abstraction: &Abstraction) -> Option<Draft> {
    let (facts, id) = (survey.facts, abstraction.symbol);
    let members =
        facts.file(facts.symbol(id).file).symbol_ids().filter(|&it| facts.symbol(it).container == Some(id));
    // A library reads the annotations, and may make an implementer from them.
    let is_annotated =
        members.filter_map(|it| facts.shapes.routine(it)?.decorator).any(|it| !it.contains("abstract"));
    // So it may of what another interface gives, as Spring Data does of a projection.
    let mut users = facts
        .graph
        .incoming(facts.graph.symbol(id))
        .filter_map(|it| survey.type_of(survey.symbol_at(it.from)?));
    let is_unimplemented =
        |user| facts.shapes.abstractions.iter().any(|it| it.symbol == user && it.implementers.is_empty());
    if is_annotated
        || users.any(|it| it != id && is_unimplemented(it))
        || facts.symbol(id).traits.contains(SymbolTraits::STRUCTURAL)
        || !survey.is_live_symbol(id)
    {
        return None;
    }
    let (in_test, name) = (in_tests(survey, &abstraction.implementers)?, facts.qualified_name(id));
    let unnamed = abstraction
        .unnamed_implementer
        .map(|at| UNSEEN.refutes(format!("The code at {} implements it, or may.", facts.place(at))).at(at));
    let open = abstraction.open_to.map(|opening| {
        let saw = if matches!(opening, Opening::Lambda(_)) {
            "It has one method, so a lambda may implement it."
        } else {
            "A test names it, and may mock it."
        };
        UNSEEN.doubts(
            SafetyFlag::HiddenConsumer,
            saw.to_owned(),
            format!("Check what is passed where a `{name}` is asked for."),
        )
    });
    let draft = Draft::on(&RULE, facts, id, format!("Nothing implements `{name}`."))
        .removing(facts, id)
        .step(format!(
            "Remove `{name}` at {}, and the code that waits for one",
            facts.place(facts.location(id))
        ));
    Some(draft.facing(
        [in_test, unnamed, shape_checks::outside_use_of_type(survey, id), open].into_iter().flatten(),
    ))
}

fn on_hook(survey: &Survey, hook: &Routine) -> Option<Draft> {
    let (facts, id, node) = (survey.facts, hook.symbol, survey.facts.graph.symbol(hook.symbol));
    let class =
        survey.type_of(id).filter(|_| matches!(hook.body, Body::Empty) && hook.signature.has_receiver)?;
    let is_own = !facts
        .symbol(id)
        .traits
        .intersects(SymbolTraits::OVERRIDES | SymbolTraits::WITH_OWNER | SymbolTraits::ABSTRACT)
        && !survey.overrides(id)
        && facts.symbol(class).kind != SymbolKind::Struct
        && facts.symbol(id).visibility != Visibility::Private
        && !facts.symbol(id).name.starts_with('_')
        && hook.decorator.is_none();
    if !is_own || !hook.calls.iter().any(|call| survey.is_part_of(call.caller, class)) {
        return None;
    }
    let overriders = facts
        .graph
        .incoming(node)
        .filter(|edge| matches!(edge.kind, EdgeKind::Override | EdgeKind::Candidate));
    let in_test =
        in_tests(survey, &Vec::from_iter(overriders.filter_map(|edge| survey.symbol_at(edge.from))))?;
    let replaced = hook.as_value.map(|at| {
        UNSEEN
            .refutes(format!(
                "The code at {} names it without calling it, and may replace it.",
                facts.place(at)
            ))
            .at(at)
    });
    let rival = hook.stand_in.map(|it| {
        UNSEEN
            .refutes(format!("`{}` can stand in its place.", facts.qualified_name(it)))
            .at(facts.location(it))
    });
    let (name, calls) = (facts.qualified_name(id), wording::count(hook.calls.len(), "call"));
    let draft = Draft::on(&RULE, facts, id, format!("`{name}` does nothing, and nothing overrides it."))
        .removing(facts, id)
        .changing(facts, hook.calls.iter())
        .step(format!("Remove `{name}` at {}, and its {calls}", facts.place(facts.location(id))));
    Some(
        draft.facing([in_test, replaced, rival, shape_checks::outside_use(survey, id)].into_iter().flatten()),
    )
}

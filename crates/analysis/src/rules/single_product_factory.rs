//! `single-product-factory`: a factory that can only make one thing.

use arrears_model::{
    ActionKind, Body, Callee, Lens, Receiver, Routine, SymbolId, SymbolTraits, Visibility, wording,
};

use super::{Draft, Method, Rule};
use crate::shape_checks::{self, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, ShapeCheck};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "single-product-factory",
    lens: Lens::OverAbstraction,
    action: ActionKind::Inline,
    method: Method::Shape {
        noun: "single-product factory",
        obstacle: "Each caller has to make the product itself, and import it.",
        checks: &[&HIDDEN_PRODUCT, &PURPOSE, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE],
        draft,
    },
    about: "\
A factory only constructs one type of the repository, from its own parameters.

A factory is a function whose name starts with `create`, `make`, `build` or `new`, or a method of a type
whose name ends in `Factory`. It may first reject some arguments by failing. A member of the product
itself is a constructor, and so is a `NewT` that returns a `T`. Neither gets a claim.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
class DiskStore {
  constructor(folder) {
    this.folder = folder;
  }
}

function createStore(folder) {
  return new DiskStore(folder);
}
console.log(createStore("orders").folder);
"#,
};

const HIDDEN_PRODUCT: ShapeCheck = ShapeCheck {
    name: "hidden-product",
    looks_for: "A product that a caller could not name, because of its visibility or its package.",
    searched: "Its callers could construct the product themselves.",
};

const PURPOSE: ShapeCheck = ShapeCheck {
    name: "purpose",
    looks_for: "A function beside its product, with callers in other files. That makes it a hint: it \
                may be how the module prefers to be used.",
    searched: "It is not the only door to its product.",
};

const VERBS: &[&str] = &["create", "make", "build", "new"];

fn draft(survey: &Survey) -> Vec<Draft> {
    survey.routines().filter_map(|routine| draft_one(survey, routine)).collect()
}

fn starts_with_a_verb(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    VERBS.iter().any(|verb| {
        name.split_at_checked(verb.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(verb) && !rest.starts_with(char::is_lowercase)
        })
    })
}

/// The type that a callee constructs: itself, or that of its `new`, or the `T` of `NewT`.
fn product(survey: &Survey, callee: SymbolId) -> Option<SymbolId> {
    let (facts, symbol) = (survey.facts, survey.facts.symbol(callee));
    if symbol.kind.is_type() {
        return Some(callee);
    }
    let (_, rest) = symbol.name.split_at_checked(3).filter(|it| it.0.eq_ignore_ascii_case("new"))?;
    let mut neighbours = facts.file(symbol.file).symbol_ids();
    let named = || {
        neighbours
            .find(|&it| facts.symbol(it).kind.is_type() && facts.symbol(it).name.eq_ignore_ascii_case(rest))
    };
    survey.type_of(callee).filter(|_| rest.is_empty()).or_else(named)
}

fn draft_one(survey: &Survey, factory: &Routine) -> Option<Draft> {
    let (facts, id) = (survey.facts, factory.symbol);
    let Body::Passes(passage) = factory.body else { return None };
    let (Callee::Ours(callee), Receiver::None) = (passage.callee, passage.receiver) else { return None };
    let (made, holder) = (product(survey, callee)?, survey.type_of(id));
    let own_name = facts.symbol(id).name;
    // A method that makes something for its own class is a step that a subclass can replace.
    let is_factory = holder.is_some_and(|it| facts.symbol(it).name.ends_with("Factory"))
        || (starts_with_a_verb(&own_name) && !factory.signature.has_receiver);
    let is_constructor = holder == Some(made)
        || (own_name.starts_with("New")
            && factory.signature.result.is_some_and(|it| it.contains(&own_name[3..])));
    if !is_factory || is_constructor || facts.symbol(made).traits.contains(SymbolTraits::ABSTRACT) {
        return None;
    }
    let (hidden, name, made_name) =
        (facts.symbol(callee), facts.qualified_name(id), facts.qualified_name(made));
    let cannot_name = |file| match hidden.visibility.min(facts.symbol(made).visibility) {
        _ if !survey.package_sees(file, hidden.file) => true,
        Visibility::Private => file != hidden.file,
        Visibility::Internal => survey.folder(file) != survey.folder(hidden.file),
        Visibility::Public => false,
    };
    let outsider = factory
        .calls
        .iter()
        .find(|call| !facts.is_test_code(call.caller) && cannot_name(call.at.file))
        .map(|call| {
            HIDDEN_PRODUCT
                .refutes(format!("The caller at {} cannot name `{made_name}` itself.", facts.place(call.at)))
                .at(call.at)
        });
    let home = facts.symbol(id).file;

    let is_door =
        home == hidden.file && holder.is_none() && factory.calls.iter().any(|call| call.at.file != home);
    let door = is_door.then(|| {
        PURPOSE.hints(
            "It may be how its module prefers to be used.",
            format!("Decide whether other files should name `{made_name}`."),
        )
    });
    let evidence: Vec<_> =
        outsider.into_iter().chain(door).chain(shape_checks::on_signature(survey, factory)).collect();
    let (calls, place) = (wording::count(factory.calls.len(), "place"), facts.place(facts.location(id)));
    let draft = Draft::on(&RULE, facts, id, format!("`{name}` only ever makes a `{made_name}`."))
        .removing(facts, id)
        .changing(facts, factory.calls.iter())
        .step(format!("Construct `{made_name}` directly in {calls}, and remove `{name}` at {place}"));
    (!evidence.is_empty() || !factory.calls.is_empty()).then(|| draft.facing(evidence))
}

/// Whether this rule has the claim on a routine, so that it needs none as a wrapper.
pub fn covers(survey: &Survey, routine: &Routine) -> bool {
    draft_one(survey, routine).is_some()
}

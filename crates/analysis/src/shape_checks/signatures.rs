//! Reasons why a declaration cannot change as its visible uses would allow.

use arrears_model::{
    Call, EdgeKind, Facts, Given, Node, Parameter, Routine, SafetyFlag, SymbolId, SymbolKind, SymbolTraits,
    Visibility, wording,
};

use rustc_hash::FxHashSet;

use super::{ShapeCheck, ShapeEvidence};
use crate::checks;
use crate::evidence::Effect;
use crate::survey::Survey;

pub const OUTSIDE_USE: ShapeCheck = ShapeCheck {
    name: "outside-use",
    looks_for: "Published API, an entry point, or a use by a string, a template, reflection, a macro or a library. \
                What only may be such a use is a doubt.",
    searched: "It is not published API or an entry point, and no string, reflection or library could reach it.",
};

pub const FIXED_SIGNATURE: ShapeCheck = ShapeCheck {
    name: "fixed-signature",
    looks_for: "An interface, an override, an overload, a decorator, a declared function type, or a namesake that \
                the same call could reach. Documentation that offers it as a hook is a doubt.",
    searched: "No interface, override, overload or decorator fixes its signature.",
};

pub const CALLBACK: ShapeCheck = ShapeCheck {
    name: "callback",
    looks_for: "A place where the function is named but not called, so that others may call it.",
    searched: "Wherever it is named, it is called.",
};

pub const SPREAD: ShapeCheck = ShapeCheck {
    name: "spread",
    looks_for: "A caller that spreads its arguments, or passes an object that is built elsewhere.",
    searched: "Every call writes out its arguments.",
};

pub const TESTS: ShapeCheck = ShapeCheck {
    name: "tests",
    looks_for: "A test that uses what the product does not.",
    searched: "No test makes more use of it than the product does.",
};

pub const SIBLINGS: ShapeCheck = ShapeCheck {
    name: "siblings",
    looks_for: "A function in the same file that has the parameter too, and a name with the same first word. That makes it a hint: \
                they may be kept alike on purpose.",
    searched: "No sibling function has the same parameter.",
};

/// `is_alike` says whether a sibling's parameter has the same fault, and so is no reason for this one.
pub fn siblings(
    survey: &Survey,
    routine: &Routine,
    parameter: &Parameter,
    is_alike: impl Fn(&Routine, &Parameter) -> bool,
) -> Option<ShapeEvidence> {
    let (facts, own) = (survey.facts, survey.facts.symbol(routine.symbol));
    let first_word = |name: arrears_model::Name| wording::words_of(name.as_str()).first().copied();
    let others = facts
        .file(own.file)
        .symbol_ids()
        .filter(|&it| it != routine.symbol && first_word(facts.symbol(it).name) == first_word(own.name));
    let has_it = |other: &&Routine| {
        let is_caller = routine.calls.iter().any(|call| call.caller == facts.graph.symbol(other.symbol));
        !is_caller
            && other.signature.parameters.iter().any(|it| it.name == parameter.name && !is_alike(other, it))
    };
    let id = others.filter_map(|it| facts.shapes.routine(it)).find(has_it)?.symbol;
    let sibling = facts.symbol(id).name;
    let settled_by = format!("Decide whether it should stay like `{sibling}`.");
    Some(
        SIBLINGS
            .hints(&format!("Its sibling `{sibling}` has the same parameter."), settled_by)
            .at(facts.location(id)),
    )
}

pub const BRANCH: ShapeCheck = ShapeCheck {
    name: "branch",
    looks_for: "A number, a separator that decides no branch, such a word in over five calls, a key into a table, or a default that is computed. That makes it \
                a hint: the parameter may only give it a name.",
    searched: "The value is a flag or a word, or decides a branch.",
};

/// Whether a parameter that always has this value leaves anything behind that is worth removing.
pub fn only_names(routine: &Routine, parameter: &Parameter, value: Given) -> Option<ShapeEvidence> {
    const MOST_CALLS: usize = 5;
    let is_word = |text: &str| text.contains(char::is_alphabetic) && routine.calls.len() <= MOST_CALLS;
    let settled_by = format!("Decide whether `{}` reads better than a constant would.", parameter.name);
    let decides = matches!(value, Given::Literal(text) if value.is_flag() || text.starts_with('"') && (parameter.is_tested || is_word(&text)));
    let is_key = parameter.declared.is_some_and(|it| it.starts_with("keyof"));
    (is_key || !decides).then(|| BRANCH.hints("It may be there to give the value a name.", settled_by))
}

/// What the checks for unused code saw of a symbol. Each stands for a use that we cannot look into.
pub fn outside_use(survey: &Survey, id: SymbolId) -> Option<ShapeEvidence> {
    let (facts, node) = (survey.facts, survey.facts.graph.symbol(id));
    if let Some(reason) = survey.entered(id) {
        return Some(OUTSIDE_USE.refutes(format!("It is an entry point ({reason}).")));
    }
    let mut seen = survey.liveness.evidence_from_anywhere(node);
    seen.retain(|evidence| checks::ALL[evidence.check].name != checks::KEEP);
    let best = seen.into_iter().min_by_key(|it| (it.meaning.effect != Effect::Refutes, it.check));
    let checked = best.map(|evidence| ShapeEvidence {
        effect: evidence.meaning.effect,
        settled_by: evidence.settled_by(facts),
        at: evidence.at,
        ..OUTSIDE_USE.refutes(evidence.saw(facts))
    });
    checked.or_else(|| by_name_alone(survey, id))
}

/// The same for a type, which outsiders can also meet in the API that names it, or names a type that does.
pub fn outside_use_of_type(survey: &Survey, id: SymbolId) -> Option<ShapeEvidence> {
    let (facts, own) = (survey.facts, outside_use(survey, id));
    if own.as_ref().is_some_and(|it| it.effect == Effect::Refutes) {
        return own;
    }
    let (mut seen, mut pending, mut doubt) = (FxHashSet::from_iter([id]), vec![id], own);
    while let Some(named) = pending.pop() {
        let users = facts.graph.incoming(facts.graph.symbol(named)).filter(|edge| edge.kind == EdgeKind::Use);
        for user in users.filter_map(|edge| survey.symbol_at(edge.from)).filter(|&it| seen.insert(it)) {
            let (kind, name) = (facts.symbol(user).kind, facts.symbol(named).name);
            let in_signature = |routine: &Routine| {
                let types = routine
                    .signature
                    .parameters
                    .iter()
                    .map(|it| it.declared)
                    .chain([routine.signature.result]);
                routine.signature.is_typed || types.flatten().any(|it| it.contains(name.as_str()))
            };
            if !facts.shapes.routine(user).is_none_or(in_signature) {
                continue;
            }
            let evidence = survey.liveness.evidence_from_anywhere(facts.graph.symbol(user));
            let promises =
                evidence.into_iter().filter(|it| checks::ALL[it.check].name == checks::OBLIGATIONS);
            if let Some(promise) = promises.min_by_key(|it| it.meaning.effect != Effect::Refutes) {
                let saw = format!(
                    "Users of a published package can meet it through `{}`.",
                    facts.qualified_name(user)
                );
                let evidence = ShapeEvidence {
                    effect: promise.meaning.effect,
                    settled_by: promise.settled_by(facts),
                    ..OUTSIDE_USE.refutes(saw)
                };
                if evidence.effect == Effect::Refutes {
                    return Some(evidence.at(facts.location(user)));
                }
                doubt = doubt.or(Some(evidence));
            }
            pending.extend((kind.is_type() || kind == SymbolKind::Type).then_some(user));
        }
    }
    doubt
}

/// A macro or a script can mean a top-level name without resolving to it.
fn by_name_alone(survey: &Survey, id: SymbolId) -> Option<ShapeEvidence> {
    let (facts, graph) = (survey.facts, &survey.facts.graph);
    let node = graph.symbol(id);
    let groups = graph
        .incoming(node)
        .filter(|edge| graph.node(edge.from) == Node::Group && survey.type_of(id).is_none());
    let mut users =
        groups.flat_map(|edge| graph.incoming(edge.from)).filter(|edge| edge.kind == EdgeKind::Maybe);
    let is_resolved = |user| {
        let mut used = graph
            .outgoing(user)
            .filter(|edge| edge.kind == EdgeKind::Use)
            .filter_map(|edge| survey.symbol_at(edge.to));
        used.any(|it| facts.symbol(it).name == facts.symbol(id).name)
    };
    let edge = users.find(|edge| edge.from != node && !is_resolved(edge.from))?;
    let at = arrears_model::Location { file: facts.file_of(edge.from)?, line: edge.line };
    let (saw, settled_by) = (
        format!("The code at {} has its name, in a macro or a script that may mean it.", facts.place(at)),
        format!("Check what the name at {} refers to.", facts.place(at)),
    );
    Some(OUTSIDE_USE.doubts(SafetyFlag::HiddenConsumer, saw, settled_by).at(at))
}

/// The evidence against any change in how a routine is called.
pub fn on_signature(survey: &Survey, routine: &Routine) -> Vec<ShapeEvidence> {
    let callback = routine.as_value.map(|at| {
        CALLBACK
            .refutes(format!(
                "Its name stands at {} without a call, so others may call it.",
                survey.facts.place(at)
            ))
            .at(at)
    });
    let is_open = routine.signature.has_receiver
        && survey.facts.symbol(routine.symbol).visibility != Visibility::Private;
    let hook = survey
        .says(routine.symbol, &["hook to", "hook for", "a hook", "subclasses", "overridden", "override this"])
        .filter(|_| is_open)
        .map(|_| {
            let (saw, settled_by) = (
                "Its documentation offers it to subclasses.",
                "Check whether code outside the repository overrides it.",
            );
            FIXED_SIGNATURE.doubts(SafetyFlag::ProtectedObligation, saw.to_owned(), settled_by.to_owned())
        });
    [
        fixed_signature(survey, routine),
        callback,
        outside_use(survey, routine.symbol),
        hook.or_else(|| overridable(survey, routine)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// An underscore keeps no outsider from overriding a method of a class that they can extend.
fn overridable(survey: &Survey, routine: &Routine) -> Option<ShapeEvidence> {
    let (facts, method) = (survey.facts, survey.facts.symbol(routine.symbol));
    let class = method
        .container
        .filter(|&it| facts.symbol(it).kind == SymbolKind::Class && routine.signature.has_receiver)?;
    let seen = survey.liveness.evidence_from_anywhere(facts.graph.symbol(class));
    let is_published = seen.iter().any(|it| checks::ALL[it.check].name == checks::OBLIGATIONS);
    (is_published && method.visibility == Visibility::Internal && method.name.starts_with('_')).then(|| {
        let (saw, settled_by) = (
            "Users of its published class may override it.",
            "Check whether code outside the repository overrides it.",
        );
        OUTSIDE_USE.doubts(SafetyFlag::EcosystemBoundary, saw.to_owned(), settled_by.to_owned())
    })
}

fn fixed_signature(survey: &Survey, routine: &Routine) -> Option<ShapeEvidence> {
    let (facts, graph) = (survey.facts, &survey.facts.graph);
    let (symbol, node) = (facts.symbol(routine.symbol), graph.symbol(routine.symbol));
    let overridden = graph.outgoing(node).filter(|edge| edge.kind == EdgeKind::Override).map(|edge| edge.to);
    let others = graph
        .incoming(node)
        .filter(|edge| matches!(edge.kind, EdgeKind::Override | EdgeKind::Candidate))
        .map(|edge| edge.from);
    let relative = overridden.chain(others).find_map(|it| survey.symbol_at(it));
    let stands_in = |other: SymbolId, verb: &str| {
        let saw =
            format!("`{}` at {} {verb}.", facts.qualified_name(other), facts.place(facts.location(other)));
        FIXED_SIGNATURE.refutes(saw).at(facts.location(other))
    };
    if let Some(other) = relative {
        return Some(stands_in(other, "has to have the same signature"));
    }
    let holder = symbol.container.map(|it| facts.symbol(it).kind);
    let saw = match routine.decorator {
        Some(decorator) => format!("It is decorated with `{decorator}`."),
        None if routine.signature.is_typed => "A declared type fixes its signature.".to_owned(),
        None if matches!(holder, Some(SymbolKind::Interface | SymbolKind::Trait)) => {
            "It is part of an interface.".to_owned()
        }
        None if symbol.traits.intersects(SymbolTraits::OVERRIDES | SymbolTraits::WITH_OWNER)
            || graph.incoming(node).any(|edge| edge.kind == EdgeKind::Hook) =>
        {
            "The language, or an interface from outside, fixes its signature.".to_owned()
        }
        None => {
            return routine
                .stand_in
                .map(|other| stands_in(other, "has its name, and a call could mean either"));
        }
    };
    Some(FIXED_SIGNATURE.refutes(saw))
}

pub fn spread(facts: &Facts, calls: &[Call], parameter: &Parameter) -> Option<ShapeEvidence> {
    let call = calls.iter().find(|call| call.value_for(parameter) == Some(Given::Spread))?;
    let saw = format!("The call at {} passes arguments that it does not write out.", facts.place(call.at));
    Some(SPREAD.refutes(saw).at(call.at))
}

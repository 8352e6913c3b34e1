//! Whether the calls of a function can be rewritten. An error is a sentence on why not.

use std::collections::BTreeSet;

use arrears_model::{
    Call, Edge, EdgeKind, Facts, Given, Kinship, Location, Name, NodeId, Rewrite, Routine, Slot, SymbolId,
    SymbolTraits, Visibility,
};

use crate::shape_checks;
use crate::survey::Survey;

const OF_EVERY_OBJECT: &[&str] = &["clone", "equals", "getClass", "hashCode", "notify", "toString", "wait"];

type Rewrites = Result<Vec<Rewrite>, String>;

pub fn drop_parameter(facts: &Facts, routine: &Routine, index: usize) -> Rewrites {
    ensure_calls_are_known(facts, routine)?;
    let parameter = &routine.signature.parameters[index];
    let generics =
        facts.shapes.generics.iter().filter(|it| it.symbol == routine.symbol).flat_map(|it| &it.parameters);
    let mut types =
        parameter.declared.iter().flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
    if types.any(|name| generics.clone().any(|it| it.name == name)) {
        return Err("The compiler may infer a type parameter from it.".to_owned());
    }
    let borrows = |it: Option<Name>| it.is_some_and(|it| it.contains('&') || it.contains("'_"));
    if borrows(parameter.declared) && borrows(routine.signature.result) {
        return Err("The result may take its lifetime from it.".to_owned());
    }
    if OF_EVERY_OBJECT.contains(&facts.symbol(routine.symbol).name.as_str()) {
        return Err("Without it, the method may clash with one that every object has.".to_owned());
    }
    if let Some(call) = routine.calls.iter().find(|it| reads_a_computed_property(facts, it)) {
        return Err(format!("An argument at {} may run a getter that has an effect.", facts.place(call.at)));
    }
    // In Go, one call with several results can give all the arguments.
    let is_required = parameter.declared.is_some() && parameter.default.is_none();
    let spreads = |it: &&Call| it.value_for(parameter).map_or(is_required, |it| it == Given::Spread);
    match routine.calls.iter().find(spreads) {
        Some(call) => Err(format!("The call at {} spreads its arguments.", facts.place(call.at))),
        None => Ok(vec![Rewrite::DropParameter { function: routine.symbol, index }]),
    }
}

fn reads_a_computed_property(facts: &Facts, call: &Call) -> bool {
    let graph = &facts.graph;
    // Each argument may have a line of its own.
    let lines = call.at.line..=call.at.line + call.arguments.len() as u32;
    graph.outgoing(call.caller).filter(|it| lines.contains(&it.line)).any(|read| {
        let has =
            |wanted| graph.symbol_at(read.to).is_some_and(|it| facts.symbol(it).traits.contains(wanted));
        let mut used = graph.outgoing(read.to).filter_map(|it| graph.symbol_at(it.to));
        has(SymbolTraits::GETTER)
            || has(SymbolTraits::PROPERTY) && used.any(|it| !facts.symbol(it).kind.is_type())
    })
}

/// `otherwise` is how they are related unless they are siblings.
pub fn redirect(
    survey: &Survey,
    from: &Routine,
    to: &Routine,
    otherwise: Kinship,
) -> Result<Rewrite, String> {
    let facts = survey.facts;
    ensure_calls_are_known(facts, from)?;
    if from.signature.is_peculiar || to.signature.is_peculiar {
        return Err(
            "One of the two locks, declares exceptions, keeps state, or depends on its name or the build."
                .to_owned(),
        );
    }
    let names = |it: &Routine| Vec::from_iter(it.signature.parameters.iter().map(|it| (it.name, it.passing)));
    let mut by_name =
        from.calls.iter().filter(|it| it.arguments.iter().any(|it| matches!(it.slot, Slot::Named(_))));
    if let Some(call) = by_name.next().filter(|_| !names(to).starts_with(&names(from))) {
        return Err(format!(
            "The call at {} names parameters that the other function lacks.",
            facts.place(call.at)
        ));
    }
    let kinship = if are_siblings(survey, from, to) { Kinship::Sibling } else { otherwise };
    Ok(Rewrite::Redirect { from: from.symbol, to: to.symbol, kinship })
}

/// Keeps the copy that the callers of the others can reach.
pub fn merge(survey: &Survey, copies: &[SymbolId]) -> Rewrites {
    let facts = survey.facts;
    let routines: Option<Vec<_>> = copies.iter().map(|&it| facts.shapes.routine(it)).collect();
    let routines = routines.ok_or("They are not plain functions.")?;
    let is_reached = |kept: &&&Routine| {
        let symbol = facts.symbol(kept.symbol);
        let is_shared = symbol.container.is_none() && symbol.visibility == Visibility::Public;
        let mut others = routines.iter().filter(|it| it.symbol != kept.symbol);
        others.all(|it| {
            are_siblings(survey, it, kept) && facts.symbol(it.symbol).visibility <= symbol.visibility
                || is_shared && facts.symbol(it.symbol).container.is_none()
        })
    };
    let kept =
        routines.iter().filter(is_reached).max_by_key(|it| (it.calls.len(), std::cmp::Reverse(it.symbol)));
    let kept = kept
        .ok_or("No copy is within reach of the others' callers, so someone has to choose where it lives.")?;
    let merge_one = |copy: &&Routine| {
        let place = facts.place(facts.location(copy.symbol));
        if meaning(survey, copy) != meaning(survey, kept) || copy.decorator.or(kept.decorator).is_some() {
            return Err(format!(
                "The copy at {place} has another signature, or its names mean other things."
            ));
        }
        if !shape_checks::on_signature(survey, copy).is_empty() {
            return Err(format!("The copy at {place} may be called from elsewhere, or passed as a value."));
        }
        redirect(survey, copy, kept, Kinship::Stranger)
    };
    routines.iter().filter(|it| it.symbol != kept.symbol).map(merge_one).collect()
}

fn are_siblings(survey: &Survey, one: &Routine, other: &Routine) -> bool {
    let [a, b] = [one, other].map(|it| survey.facts.symbol(it.symbol));
    let share_a_package = survey.facts.code_of(a.file).is_some_and(|it| it.folder_is_package)
        && survey.folder(a.file) == survey.folder(b.file);
    one.signature.has_receiver == other.signature.has_receiver
        && match [one, other].map(|it| survey.type_of(it.symbol)) {
            [None, None] => a.container == b.container && (a.file == b.file || share_a_package),
            [own, theirs] => own == theirs,
        }
}

/// Its words from its parameters on, the items that they stand for, and whether it is asynchronous.
fn meaning<'a>(survey: &Survey<'a>, routine: &Routine) -> Option<(Vec<&'a str>, BTreeSet<NodeId>, bool)> {
    let (facts, id) = (survey.facts, routine.symbol);
    let code = facts.code_of(facts.symbol(id).file)?;
    let whole = &code.function(id)?.whole;
    let words = code.tokens[whole.start as usize..whole.end as usize].iter().map(|it| code.spelling(it));
    let edges = facts.graph.outgoing(facts.graph.symbol(id));
    let used = edges.filter(|it| matches!(it.kind, EdgeKind::Use | EdgeKind::Write)).map(|it| it.to);
    Some((words.collect(), used.collect(), survey.is_async(id)))
}

/// Every use of the function is one of its calls, and each of those can mean no other.
fn ensure_calls_are_known(facts: &Facts, routine: &Routine) -> Result<(), String> {
    let graph = &facts.graph;
    let uses = || graph.incoming(graph.symbol(routine.symbol));
    let is_known = |edge: &&Edge| match edge.kind {
        EdgeKind::Use => routine.calls.iter().any(|it| it.caller == edge.from),
        EdgeKind::Import
        | EdgeKind::Part
        | EdgeKind::Documented
        | EdgeKind::Candidate
        | EdgeKind::Includes => true,
        _ => false,
    };
    let by_name = uses().filter(|it| graph.is_group(it.from)).flat_map(|it| graph.incoming(it.from));
    let unknown =
        uses().filter(|it| !is_known(it)).chain(by_name.filter(|it| it.kind == EdgeKind::Maybe)).next();
    let Some(edge) = unknown else { return Ok(()) };
    let place = facts
        .file_of(edge.from)
        .map(|file| format!(" at {}", facts.place(Location { file, line: edge.line })));
    Err(format!("It may be called in a way that cannot be rewritten{}.", place.unwrap_or_default()))
}

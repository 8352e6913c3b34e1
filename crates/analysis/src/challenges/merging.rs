//! Reasons why two copies of code cannot be merged, or are not worth it.

use arrears_model::{Difference, DifferenceKind, SymbolId, SymbolKind, TokenKind, Via, wording};

use super::{Challenge, Objection, apart};
use crate::copies::{Comparison, Fragment, Index};
use crate::survey::Survey;

pub const DIFFERENCES: Challenge = Challenge {
    name: "differences",
    looks_for: "A difference that a parameter cannot cover: an operator, a member, a type or other logic; a callee, unless \
                the copy is long; or a name that means other code in each copy.",
    searched: "A few parameters can cover all that differs between them.",
};

pub const SAVING: Challenge = Challenge {
    name: "saving",
    looks_for: "A merge that costs about what it saves. Each differing value or piece of extra code takes a parameter, a \
                block has to hand back what it sets and where it jumps, and methods of two types need a common base. A \
                table may not differ at all.",
    searched: "One version would be clearly shorter than the copies.",
};

pub const DELIBERATE: Challenge = Challenge {
    name: "deliberate",
    looks_for: "A comment which says that the function is a copy, or is kept in sync.",
    searched: "No comment says that the copy is meant.",
};

/// With this many tokens, a copy is worth more parameters, and even one that is a function.
const LONG: usize = 150;
/// What a merge costs, in lines: at the least, for each parameter, for each result or jump, and for a base type.
const COST: (usize, usize, usize, usize) = (5, 2, 3, 8);
const ADMISSIONS: &[&str] =
    &["copied from", "is a copy of", "a duplicate of", "duplicated from", "in sync with"];
/// What these give depends on the package that they stand in.
const PACKAGE_MACROS: &[&str] = &["env", "option_env", "include_str", "include_bytes", "migrate"];

pub fn on_copies(
    survey: &Survey,
    index: &Index,
    copies: [&Fragment; 2],
    comparison: &Comparison,
) -> Option<Objection> {
    apart(survey, copies.map(|it| (index.file(it), it.symbol)))
        .or_else(|| real_difference(comparison, copies[0].tokens.len()))
        .or_else(|| other_meaning(survey, index, copies))
        .or_else(|| saving(survey, index, copies, comparison))
        .or_else(|| deliberate(survey, copies))
}

fn real_difference(comparison: &Comparison, tokens: usize) -> Option<Objection> {
    let is_real = |it: &&Difference| match it.kind {
        DifferenceKind::Name | DifferenceKind::Value | DifferenceKind::Extra => false,
        DifferenceKind::Callee => tokens < LONG || comparison.count(DifferenceKind::Callee) > 1,
        DifferenceKind::Member | DifferenceKind::Operator | DifferenceKind::Logic => true,
    };
    let real = comparison.differences.iter().find(is_real)?;
    Some(DIFFERENCES.refutes(format!("They differ in more than a parameter can cover: {real}.")))
}

/// The symbols that a copy names.
fn named(survey: &Survey, index: &Index, copy: &Fragment) -> Vec<SymbolId> {
    let facts = survey.facts;
    let used = copy.symbol.into_iter().flat_map(|it| facts.graph.outgoing(facts.graph.symbol(it)));
    let symbols = used.filter(|edge| edge.via == Via::Use).filter_map(|edge| survey.symbol_at(edge.to));
    let is_inside = |it: &SymbolId| {
        copy.is_function
            || index.tokens(copy).iter().any(|token| facts.symbol(*it).name == index.spelling(copy, token))
    };
    symbols.filter(|&it| Some(it) != copy.symbol).filter(is_inside).collect()
}

fn other_meaning(survey: &Survey, index: &Index, copies: [&Fragment; 2]) -> Option<Objection> {
    let facts = survey.facts;
    let [ours, theirs] = copies.map(|it| named(survey, index, it));
    let differs = |&&own: &&SymbolId| {
        let symbol = facts.symbol(own);
        let namesake = theirs
            .iter()
            .find(|&&it| facts.symbol(it).name == symbol.name && facts.symbol(it).kind == symbol.kind);
        namesake.filter(|_| !theirs.contains(&own)).is_some_and(|&other| {
            match index.function(own).zip(index.function(other)) {
                Some((one, other)) => index.fingerprint(&one) != index.fingerprint(&other),
                None => symbol.kind == SymbolKind::EnumMember,
            }
        })
    };
    let packages = copies.map(|it| facts.file(index.file(it)).package);
    let callees =
        index.tokens(copies[0]).windows(2).filter(|pair| index.spelling(copies[0], &pair[1]) == "!");
    let mut macros =
        callees.map(|pair| index.spelling(copies[0], &pair[0])).filter(|_| packages[0] != packages[1]);
    let name = ours
        .iter()
        .find(differs)
        .map(|&it| facts.symbol(it).name.as_str())
        .or_else(|| macros.find(|it| PACKAGE_MACROS.contains(it)))?;
    Some(DIFFERENCES.refutes(format!("`{name}` means something else in each.")))
}

fn saving(
    survey: &Survey,
    index: &Index,
    copies: [&Fragment; 2],
    comparison: &Comparison,
) -> Option<Objection> {
    let size = index.size(copies[0]);
    let parameters = comparison.differences.len() - comparison.count(DifferenceKind::Name);
    let results =
        if copies[0].is_function { 0 } else { copies.map(|it| index.results(it)).into_iter().max()? };
    let needs_a_base = needs_a_base(survey, index, copies);
    let most_parameters = match () {
        _ if index.is_declarative(copies[0]) => 0,
        _ if size.tokens < LONG => 2,
        _ => 4,
    };
    let least = if copies[0].is_function { COST.0 } else { 2 * COST.0 };
    let cost =
        least + parameters * COST.1 + results.saturating_sub(1) * COST.2 + usize::from(needs_a_base) * COST.3;
    let needs = [
        (parameters > 0).then(|| wording::count(parameters, "parameter")),
        (results > 1).then(|| wording::count(results, "result")),
        needs_a_base.then(|| "a common base type".to_owned()),
    ];
    let needs = wording::list(&Vec::from_iter(needs.into_iter().flatten()));
    (size.lines < cost || parameters > most_parameters).then(|| {
        SAVING.refutes(format!(
            "One version would need {needs}, to save {}.",
            wording::count(size.lines, "line")
        ))
    })
}

/// They stand in different types, and work on their own objects.
fn needs_a_base(survey: &Survey, index: &Index, copies: [&Fragment; 2]) -> bool {
    let facts = survey.facts;
    let [Some(one), Some(other)] = copies.map(|it| survey.type_of(it.symbol?)) else { return false };
    let has_object =
        copies[0].symbol.and_then(|it| facts.shapes.routine(it)).is_some_and(|it| it.signature.has_receiver);
    let mut words = index
        .tokens(copies[0])
        .iter()
        .filter(|it| it.kind == TokenKind::Keyword)
        .map(|it| index.spelling(copies[0], it));
    let uses_it = words.any(|it| matches!(it, "self" | "this" | "super"))
        || named(survey, index, copies[0]).iter().any(|&it| survey.type_of(it) == Some(one));
    one != other && has_object && uses_it
}

fn deliberate(survey: &Survey, copies: [&Fragment; 2]) -> Option<Objection> {
    let functions = copies.iter().filter(|it| it.is_function).filter_map(|it| it.symbol);
    let (id, phrase) = functions.filter_map(|it| Some((it, survey.says(it, ADMISSIONS)?))).next()?;
    let at = survey.facts.location(id);
    Some(DELIBERATE.refutes(format!("The comment at {} says \"{phrase}\".", survey.facts.place(at))).at(at))
}

//! Reasons why two copies of code cannot be merged, or are not worth it.

use arrears_model::{Difference, DifferenceKind, EdgeKind, SymbolId, SymbolKind, TokenKind, paths, wording};
use rustc_hash::FxHashSet;

use super::{ShapeCheck, ShapeEvidence, apart};
use crate::copies::{Comparison, Fragment, Index};
use crate::survey::Survey;

pub const DIFFERENCES: ShapeCheck = ShapeCheck {
    name: "differences",
    looks_for: "A difference that a parameter cannot cover: an operator, a member, a type or other logic; a callee, unless \
                the copy is long; or a name that means other code in each copy.",
    searched: "A few parameters can cover all that differs between them.",
};

pub const SAVING: ShapeCheck = ShapeCheck {
    name: "saving",
    looks_for: "A merge that costs about what it saves. Each differing value or piece of extra code takes a parameter, a \
                block has to hand back what it sets and where it jumps, and methods of two types need a common base. A \
                table may not differ at all.",
    searched: "One version would be clearly shorter than the copies.",
};

pub const PURPOSE: ShapeCheck = ShapeCheck {
    name: "purpose",
    looks_for: "Copies in different packages; two short ones in different packages of Go or Java; two short blocks that differ; \
                functions in one file that differ in several places; blocks that are mostly early exits. Each makes it a hint: about half of those are better left.",
    searched: "They are logic, and one version has a natural home.",
};

pub const DATA: ShapeCheck = ShapeCheck {
    name: "data",
    looks_for: "Blocks that are mostly arguments, text, or fields copied one by one. That makes it a hint, whatever its history.",
    searched: "They are more than a list of values.",
};

pub const DELIBERATE: ShapeCheck = ShapeCheck {
    name: "deliberate",
    looks_for: "A comment which says that the function is a copy, or is kept in sync.",
    searched: "No comment says that the copy is meant.",
};

pub const HISTORY: ShapeCheck = ShapeCheck {
    name: "history",
    looks_for: "Copies that have stood for 90 days, or through three commits to their files, with no commit that changed two of \
                them. With one such commit, blocks and near copies are a hint. Two, or a fix that one copy lacks, make a finding.",
    searched: "There is no history to say that they change apart.",
};

/// With this many tokens, a copy is worth more parameters, and even one that is a function.
const LONG: usize = 150;
/// In lines.
const SHORT: usize = 17;
// What a merge costs, in lines. These were set by reading findings on real repositories.
const FUNCTION_COST: usize = 5;
const BLOCK_COST: usize = 10;
const PARAMETER_COST: usize = 2;
const RESULT_COST: usize = 3;
const BASE_COST: usize = 8;
const ADMISSIONS: &[&str] =
    &["copied from", "is a copy of", "a duplicate of", "duplicated from", "in sync with"];
/// What these give depends on the package that they stand in.
const PACKAGE_MACROS: &[&str] = &["env", "option_env", "include_str", "include_bytes", "migrate"];

/// Why two copies cannot be merged.
pub fn on_pair(
    survey: &Survey,
    index: &Index,
    copies: [&Fragment; 2],
    comparison: &Comparison,
) -> Option<ShapeEvidence> {
    apart(survey, copies.map(|it| (index.file(it), it.symbol)))
        .or_else(|| real_difference(comparison, copies[0].tokens.len()))
        .or_else(|| other_types(survey, copies))
        .or_else(|| other_conditions(survey, copies))
        .or_else(|| too_many_parameters(index, copies[0], comparison))
        .or_else(|| other_meaning(survey, index, copies))
        .or_else(|| deliberate(survey, copies))
}

fn real_difference(comparison: &Comparison, tokens: usize) -> Option<ShapeEvidence> {
    let is_real = |it: &&Difference| match it.kind {
        DifferenceKind::Name | DifferenceKind::Value | DifferenceKind::Extra => false,
        DifferenceKind::Callee => tokens < LONG || comparison.count(DifferenceKind::Callee) > 1,
        DifferenceKind::Member | DifferenceKind::Operator | DifferenceKind::Logic => true,
    };
    let real = comparison.differences.iter().find(is_real)?;
    Some(DIFFERENCES.refutes(format!("They differ in more than a parameter can cover: {real}.")))
}

/// One body can mean two things, if its parameters have other types.
fn other_types(survey: &Survey, copies: [&Fragment; 2]) -> Option<ShapeEvidence> {
    let [one, other] = copies.map(|it| survey.facts.shapes.routine(it.symbol.filter(|_| it.is_function)?));
    let pairs = one?.signature.parameters.iter().zip(&other?.signature.parameters);
    let [first, second] = copies.map(|it| it.symbol.map(|it| survey.facts.symbol(it).container));
    pairs
        .filter_map(|(one, other)| one.declared.zip(other.declared))
        .find_map(|(ours, theirs)| match () {
            _ if ours != theirs => Some(format!("They take different types: `{ours}` against `{theirs}`.")),
            _ => (ours.contains("Self::") && first != second)
                .then(|| format!("`{ours}` means something else in each.")),
        })
        .map(|saw| DIFFERENCES.refutes(saw))
}

/// The same tokens may run under a lock in one copy, or be compiled for another build.
fn other_conditions(survey: &Survey, copies: [&Fragment; 2]) -> Option<ShapeEvidence> {
    let [one, other] = copies.map(|it| survey.facts.shapes.routine(it.symbol?));
    let (one, other) = (&one?.signature, &other?.signature);
    if copies[0].is_function && one.is_synchronized != other.is_synchronized {
        return Some(DIFFERENCES.refutes("Only one of them is synchronized.".to_owned()));
    }
    let directives = one.directives.or(other.directives).filter(|_| one.directives != other.directives)?;
    Some(DIFFERENCES.refutes(format!("Only one of them depends on `{directives}`.")))
}

/// The symbols that a copy names.
fn named(survey: &Survey, index: &Index, copy: &Fragment) -> Vec<SymbolId> {
    let facts = survey.facts;
    let used = copy.symbol.into_iter().flat_map(|it| facts.graph.outgoing(facts.graph.symbol(it)));
    let symbols = used.filter(|edge| edge.kind == EdgeKind::Use).filter_map(|edge| survey.symbol_at(edge.to));
    let tokens = if copy.is_function { &[] } else { index.tokens(copy) };
    let spelled = FxHashSet::from_iter(tokens.iter().map(|it| index.spelling(copy, it)));
    let is_inside = |it: &SymbolId| copy.is_function || spelled.contains(facts.symbol(*it).name.as_str());
    symbols.filter(|&it| Some(it) != copy.symbol).filter(is_inside).collect()
}

fn other_meaning(survey: &Survey, index: &Index, copies: [&Fragment; 2]) -> Option<ShapeEvidence> {
    let facts = survey.facts;
    let [ours, theirs] = copies.map(|it| named(survey, index, it));
    let differs = |&&own: &&SymbolId| {
        let symbol = facts.symbol(own);
        let same_name = theirs
            .iter()
            .find(|&&it| facts.symbol(it).name == symbol.name && facts.symbol(it).kind == symbol.kind);
        same_name.filter(|_| !theirs.contains(&own)).is_some_and(|&other| {
            match index.function(own).zip(index.function(other)) {
                Some((one, other)) => index.fingerprint(&one) != index.fingerprint(&other),
                None => {
                    symbol.kind == SymbolKind::EnumMember
                        || (symbol.kind.is_type()
                            && !survey.is_part_of(facts.graph.symbol(copies[0].symbol.unwrap_or(own)), own))
                }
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

fn too_many_parameters(index: &Index, copy: &Fragment, comparison: &Comparison) -> Option<ShapeEvidence> {
    let most = match () {
        _ if index.is_declarative(copy) => 0,
        _ if index.size(copy).tokens < LONG => 2,
        _ => 4,
    };
    let parameters = wording::count(comparison.parameters(), "parameter");
    (comparison.parameters() > most)
        .then(|| SAVING.refutes(format!("One version would need {parameters}, and say little of its own.")))
}

/// Why copies that can be merged are not worth it. `parameters` is the most that any of them needs.
pub fn saving(
    survey: &Survey,
    index: &Index,
    copies: &[Fragment],
    parameters: usize,
) -> Option<ShapeEvidence> {
    let (first, others) = copies.split_first()?;
    let results =
        copies.iter().filter(|it| !it.is_function).take(2).map(|it| index.results(it)).max().unwrap_or(0);
    let needs_a_base = others.iter().all(|other| needs_a_base(survey, index, [first, other]));
    let least = if first.is_function { FUNCTION_COST } else { BLOCK_COST };
    // Each copy has to unpack the results, but the rest is written once.
    let cost = least
        + parameters * PARAMETER_COST
        + results.saturating_sub(1) * RESULT_COST * others.len()
        + usize::from(needs_a_base) * BASE_COST;
    let needs = [
        (parameters > 0).then(|| wording::count(parameters, "parameter")),
        (results > 1).then(|| wording::count(results, "result")),
        needs_a_base.then(|| "a common base type".to_owned()),
    ];
    let (needs, lines) =
        (wording::list(&Vec::from_iter(needs.into_iter().flatten())), index.size(first).lines);
    let saved = lines + (others.len() - 1) * (lines / 2);
    (saved < cost).then(|| {
        SAVING.refutes(format!(
            "One version would need {needs}, for {} of code.",
            wording::count(lines, "line")
        ))
    })
}

/// Why copies that would be shorter as one may still be better left. `differences` leaves out names.
pub fn purpose(
    survey: &Survey,
    index: &Index,
    copies: &[Fragment],
    differences: usize,
) -> Option<ShapeEvidence> {
    let is_short = index.size(&copies[0]).lines < SHORT;
    let is_pair_of_blocks = copies.len() == 2 && !copies[0].is_function;
    let is_in_one_file = copies.iter().all(|it| index.file(it) == index.file(&copies[0]));
    let folder = |copy: &Fragment| survey.folder(index.file(copy));
    let package = |copy: &Fragment| survey.facts.file(index.file(copy)).package;
    let settled_by = "Decide whether a change to one of them has to be made to the others.".to_owned();
    if !copies[0].is_function && is_in_one_file && index.is_a_list_of_calls(&copies[0]) {
        return Some(DATA.refutes(
            "They are entries of a list, and each line gives one function something else.".to_owned(),
        ));
    }
    if !copies[0].is_function && index.is_mostly_data(&copies[0]) {
        return Some(DATA.hints(
            "They are mostly arguments, fields or text, which a helper would have to be given.",
            settled_by,
        ));
    }
    let saw = match () {
        _ if copies.iter().all(|it| matches!(paths::file_name(folder(it)), "environments" | "settings"))
            && !copies[0].is_function =>
        {
            "They are the settings of different environments, which are meant to be read one at a time."
        }
        _ if copies.iter().any(|it| package(it) != package(&copies[0])) => {
            "They are in different packages, so one version would be new API between those."
        }
        _ if is_short
            && copies.len() == 2
            && index.code(&copies[0]).folder_is_package
            && folder(&copies[0]) != folder(&copies[1]) =>
        {
            "They are short, and one version would have to be public."
        }
        _ if differences > 1 && copies[0].is_function && is_in_one_file => {
            "They stand side by side, and each name says what a parameter would have to."
        }
        _ if is_short && differences > 0 && is_pair_of_blocks => {
            "They are short, and read as cases side by side."
        }
        _ if is_pair_of_blocks && index.is_mostly_exits(&copies[0]) => {
            "They are mostly early exits, which each caller would still have to make."
        }
        _ => return None,
    };
    Some(PURPOSE.hints(saw, settled_by))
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

fn deliberate(survey: &Survey, copies: [&Fragment; 2]) -> Option<ShapeEvidence> {
    let functions = copies.iter().filter(|it| it.is_function).filter_map(|it| it.symbol);
    let (id, phrase) = functions.filter_map(|it| Some((it, survey.says(it, ADMISSIONS)?))).next()?;
    let at = survey.facts.location(id);
    Some(DELIBERATE.refutes(format!("The comment at {} says \"{phrase}\".", survey.facts.place(at))).at(at))
}

//! Outsiders that reach past an interface, or that all have to know one order of calls.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::wording::{count, list, list_some};
use arrears_model::{SymbolId, SymbolKind, Symptom, Visibility, paths};

use super::{Point, excess};
use crate::prospect::structure::{ModuleId, Reference, Structure};
use crate::prospect::{Ground, commonest, ranked, tally};

const FEWEST_OUTSIDERS: usize = 3;
const MOST_FILES: usize = 8;
const SEQUENCE: usize = 3;
/// From the first call of a sequence to its last.
const LONGEST_SEQUENCE: u32 = 20;

pub fn reaching_in(ground: &Ground) -> Vec<Point> {
    let structure = &ground.structure;
    let crossing = || structure.references.iter().filter(|it| structure.crosses(it));
    let is_inside = |file, door: ModuleId| {
        paths::is_within(structure.path(file), paths::parent(&structure.modules[door].path))
    };
    let is_index =
        |&door: &ModuleId| matches!(paths::stem(&structure.modules[door].path), "index" | "__init__");
    let mut leaks = BTreeMap::<_, Vec<&Reference>>::new();
    for (door, through) in
        tally(crossing().filter_map(|it| it.door.filter(|door| is_index(door) && !is_inside(it.file, *door))))
    {
        let is_past = |it: &&Reference| {
            it.is_imported
                && it.door.is_none()
                && !structure.is_only_a_type(it.to)
                && structure.home(it.to) != door
                && is_inside(structure.items[it.to].file, door)
                && !is_inside(it.file, door)
        };
        let past = Vec::from_iter(crossing().filter(is_past));
        // An index that most callers pass by is not meant as the way in.
        leaks.extend((past.len() <= through).then_some(((door, true), past)));
    }
    // Only Python lets others use what is marked as private.
    let is_private = |it: &&Reference| {
        let symbol = structure.facts.symbol(it.symbol);
        let is_inherited = structure.items[it.from]
            .symbol
            .is_some_and(|own| structure.facts.symbol(own).kind == SymbolKind::Class)
            && symbol.container.is_some()
            || structure.items[it.from].owner.is_some();
        structure.facts.language_of(it.file).is_some_and(|it| it.privacy_is_convention)
            && symbol.visibility != Visibility::Public
            && !is_inherited
    };
    crossing()
        .filter(is_private)
        .for_each(|it| leaks.entry((structure.home(it.to), false)).or_default().push(it));

    let point = |((module, is_door), references): ((ModuleId, bool), Vec<&Reference>)| {
        let outsiders = Some(ranked(tally(references.iter().map(|it| structure.home(it.from)))))
            .filter(|it| it.len() >= FEWEST_OUTSIDERS)?;
        let reached = commonest(references.iter().map(|it| structure.items[it.to].file)).into_iter();
        let files = Vec::from_iter(
            is_door.then(|| structure.modules[module].files[0]).into_iter().chain(reached).take(MOST_FILES),
        );
        let names = ranked(tally(references.iter().map(|it| it.symbol)))
            .into_iter()
            .map(|it| format!("`{}`", structure.facts.qualified_name(it.0)));
        let how = if is_door { "import from behind" } else { "use the private names of" };
        Some(Point {
            symptom: Symptom::ReachingIn,
            title: format!("{} {how} {}", count(outsiders.len(), "module"), ground.module_name(module)),
            topic: format!("{} internals", ground.word_for(files[0])),
            excess: excess(outsiders.len(), FEWEST_OUTSIDERS),
            items: commonest(references.iter().map(|it| it.to)),
            evidence: vec![format!(
                "{} reach {}, from {}.",
                count(references.len(), "reference"),
                list_some(names.collect(), 3),
                list_some(outsiders.iter().map(|it| ground.module_name(it.0)).collect(), 3)
            )],
            files,
        })
    };
    leaks.into_iter().filter_map(point).collect()
}

fn is_call(structure: &Structure, reference: &Reference) -> bool {
    structure.crosses(reference)
        && matches!(structure.facts.symbol(reference.symbol).kind, SymbolKind::Function | SymbolKind::Method)
}

/// Each call is on the first line of a statement, and so is no argument or link in a chain.
fn are_steps(structure: &Structure, symbols: &[SymbolId], first: &Reference) -> bool {
    let Some(code) = structure.facts.code_of(first.file) else { return false };
    let opens = |line: u32| {
        let at = code.tokens.partition_point(|it| it.line < line);
        let text = |at: usize| code.tokens.get(at).map_or("", |it| code.spelling(it));
        !matches!(text(at.wrapping_sub(1)), "(" | "[" | "," | ".") && text(at) != "."
    };
    symbols
        .iter()
        .all(|&own| structure.uses_by(first.from).iter().any(|it| it.symbol == own && opens(it.line)))
}

/// Calls to one module that several others make in one order, with the first call of each time.
pub(in crate::prospect) fn repeated<'s>(
    structure: &'s Structure,
) -> BTreeMap<[SymbolId; SEQUENCE], Vec<&'s Reference>> {
    let is_call = |it: &&Reference| is_call(structure, it);
    let mut found = BTreeMap::<[SymbolId; SEQUENCE], Vec<&Reference>>::new();
    for own in structure.references.chunk_by(|one, next| one.from == next.from) {
        let mut calls = Vec::from_iter(own.iter().filter(is_call));
        calls.sort_by_key(|it| (structure.home(it.to), it.file, it.line));
        for run in calls.array_windows::<SEQUENCE>() {
            let is_ordered = run.windows(2).all(|it| {
                it[0].line < it[1].line
                    && (structure.home(it[0].to), it[0].file) == (structure.home(it[1].to), it[1].file)
            });
            let symbols = run.map(|it| it.symbol);
            if is_ordered
                && run[SEQUENCE - 1].line - run[0].line <= LONGEST_SEQUENCE
                && BTreeSet::from(symbols).len() == SEQUENCE
            {
                found.entry(symbols).or_default().push(run[0]);
            }
        }
    }
    let callers = tally(
        BTreeSet::from_iter(structure.references.iter().filter(is_call).map(|it| (it.symbol, it.from)))
            .into_iter()
            .map(|it| it.0),
    );
    // Helpers that are each called all over the place fall into every order by chance.
    found.retain(|symbols, starts| {
        starts.len() >= FEWEST_OUTSIDERS
            && symbols.iter().filter(|it| 2 * starts.len() >= callers[it]).count() >= 2
            && are_steps(structure, symbols, starts[0])
    });
    found
}

pub fn sequences(ground: &Ground) -> Vec<Point> {
    let (structure, facts) = (&ground.structure, ground.structure.facts);
    let point = |(symbols, starts): ([SymbolId; SEQUENCE], Vec<&Reference>)| {
        let modules = BTreeSet::from_iter(starts.iter().map(|it| structure.home(it.from))).len();
        let mut items = Vec::from_iter(symbols.iter().filter_map(|&it| structure.item_of(it)));
        items.dedup();
        let home = structure.items[*items.first().filter(|_| modules >= FEWEST_OUTSIDERS)?].file;
        let names = symbols.map(|it| format!("`{}`", facts.qualified_name(it)));
        let places = starts.iter().map(|it| format!("`{}:{}`", structure.path(it.file), it.line));
        Some(Point {
            symptom: Symptom::RepeatedSequence,
            title: format!(
                "{} repeat one sequence of calls to {}",
                count(modules, "module"),
                ground.file_name(home)
            ),
            topic: format!("{} sequence", ground.word_for(home)),
            excess: excess(modules, FEWEST_OUTSIDERS),
            files: [home]
                .into_iter()
                .chain(BTreeSet::from_iter(starts.iter().map(|it| it.file)))
                .take(MOST_FILES)
                .collect(),
            evidence: vec![format!(
                "{} are called in that order at {}.",
                list(&names),
                list_some(places.collect(), 3)
            )],
            items,
        })
    };
    repeated(structure).into_iter().filter_map(point).collect()
}

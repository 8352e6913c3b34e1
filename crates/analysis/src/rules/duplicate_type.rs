//! `duplicate-type`: types with the same members.

use arrears_model::{
    ActionKind, Burden, Cause, Copies, Facts, Lens, Likeness, Record, SymbolId, SymbolKind, SymbolTraits,
    wording,
};
use rustc_hash::FxHashMap;

use super::{Draft, Method, Rule};
use crate::shape_checks::{
    self, HISTORY, OUTSIDE_USE, PARALLEL, SEPARATE_PACKAGES, ShapeCheck, ShapeEvidence, TWINS, WORTH,
};
use crate::sites;
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "duplicate-type",
    lens: Lens::Redundancy,
    action: ActionKind::Merge,
    method: Method::Shape {
        noun: "copy",
        obstacle: "Someone has to choose which type stays, and where.",
        checks: &[&BEHAVIOUR, &TWINS, &PARALLEL, &HISTORY, &SEPARATE_PACKAGES, &OUTSIDE_USE, &WORTH],
        draft,
    },
    about: "\
Types have the same data members, or enums the same members.

Names, types, defaults and tags must all agree, in any order. It takes 4 members for types with the same
name, and 5 for others. Types that are named as options, props or arguments need 5 and the same name.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "tsx main.ts" } }
-- main.ts --
interface Billing { name: string; street: string; city: string; zip: string; country: string }
interface Shipping { name: string; street: string; city: string; zip: string; country: string }

function label(from: Billing, to: Shipping) {
  return `${from.city} to ${to.city}`;
}
console.log(label);
"#,
};

const BEHAVIOUR: ShapeCheck = ShapeCheck {
    name: "behaviour",
    looks_for: "Different base types or decorators, methods that only one of the types has, or any methods if their names differ.",
    searched: "They have the same bases and the same methods.",
};

const FEWEST_MEMBERS: usize = 5;
const FEWEST_WITH_SAME_NAME: usize = 4;
/// Such a type is the parameter list of one function, which is free to change alone.
const PARAMETER_SUFFIXES: &[&str] = &["Args", "Options", "Opts", "Params", "Props"];
/// How many groups a type is tried against.
const MOST_TRIES: usize = 6;

fn draft(survey: &Survey) -> Vec<Draft> {
    let facts = survey.facts;
    let mut methods: FxHashMap<SymbolId, Vec<&str>> = FxHashMap::default();
    for routine in &facts.shapes.routines {
        let (name, traits) = (facts.symbol(routine.symbol).name, facts.symbol(routine.symbol).traits);
        if let Some(owner) = survey
            .type_of(routine.symbol)
            .filter(|_| !traits.intersects(SymbolTraits::CONSTRUCTOR | SymbolTraits::ACCESSOR))
        {
            methods.entry(owner).or_default().push(name.as_str());
        }
    }
    methods.values_mut().for_each(|names| names.sort_unstable());
    let key = |record: &Record| {
        let symbol = facts.symbol(record.symbol);
        let mut shapes: Vec<_> = record.members.iter().map(|member| member.shape).collect();
        shapes.sort_unstable();
        let is_parameters = PARAMETER_SUFFIXES.iter().any(|it| symbol.name.ends_with(it));
        // Too short a list of parameters is alike by chance, and so gets a key of its own.
        shapes.extend((is_parameters && shapes.len() < FEWEST_MEMBERS).then_some(u64::from(record.symbol.0)));
        let name = (shapes.len() < FEWEST_MEMBERS || is_parameters).then_some(symbol.name.as_str());
        (facts.file(symbol.file).language, symbol.kind == SymbolKind::Enum, shapes, name)
    };
    let records = facts
        .shapes
        .records
        .iter()
        .filter(|it| it.members.len() >= FEWEST_WITH_SAME_NAME && survey.is_live_symbol(it.symbol));
    let mut records: Vec<_> = records.map(|it| (key(it), it)).collect();
    records.sort_by_cached_key(|(key, it)| {
        (key.clone(), facts.symbol(it.symbol).file, facts.qualified_name(it.symbol))
    });

    let mut drafts = Vec::new();
    for family in records.chunk_by(|a, b| a.0 == b.0) {
        let (mut groups, mut refuted) = (Vec::<Vec<&Record>>::new(), None);
        'types: for &(_, record) in family {
            for group in groups.iter_mut().rev().take(MOST_TRIES) {
                let places = [group[0], record].map(|it| (facts.symbol(it.symbol).file, Some(it.symbol)));
                let Some(evidence) = shape_checks::apart(survey, places)
                    .or_else(|| behaviour(facts, [group[0], record], &methods))
                else {
                    group.push(record);
                    continue 'types;
                };
                refuted.get_or_insert_with(|| draft_one(survey, &[group[0], record]).facing([evidence]));
            }
            groups.push(vec![record]);
        }
        groups.retain(|group| group.len() > 1);
        drafts.extend(
            groups.iter().map(|group| draft_one(survey, group)).chain(refuted.filter(|_| groups.is_empty())),
        );
    }
    drafts
}

fn behaviour(
    facts: &Facts,
    [one, other]: [&Record; 2],
    methods: &FxHashMap<SymbolId, Vec<&str>>,
) -> Option<ShapeEvidence> {
    if one.bases != other.bases {
        return Some(BEHAVIOUR.refutes("They have different base types or decorators.".to_owned()));
    }
    let [ours, theirs] = [one, other].map(|it| methods.get(&it.symbol).map_or(&[][..], Vec::as_slice));
    if !ours.is_empty() && ours == theirs && facts.symbol(one.symbol).name != facts.symbol(other.symbol).name
    {
        return Some(BEHAVIOUR.refutes(format!("Each has its own `{}`.", ours[0])));
    }
    let own = ours.iter().find(|it| !theirs.contains(it)).or(theirs.iter().find(|it| !ours.contains(it)))?;
    Some(BEHAVIOUR.refutes(format!("Only one of them has the method `{own}`.")))
}

fn draft_one(survey: &Survey, group: &[&Record]) -> Draft {
    let facts = survey.facts;
    let nodes: Vec<_> = group.iter().map(|it| facts.graph.symbol(it.symbol)).collect();
    let sites: Vec<_> = nodes.iter().filter_map(|&node| sites::of(facts, node)).collect();
    let mut names: Vec<_> = group.iter().map(|it| format!("`{}`", facts.qualified_name(it.symbol))).collect();
    let distinction = sites.iter().zip(&names).map(|(site, name)| format!("{}:{name}", site.file)).collect();
    names.dedup();
    let (likeness, types) = match &names[..] {
        [name] => (Likeness::Exact, format!("The {} types named {name}", group.len())),
        _ => (Likeness::Renamed, wording::list_some(names.clone(), 3)),
    };
    let co_change = sites::co_change(facts, &sites);
    let statement = format!("{types} have the same {} members.", group[0].members.len());
    let places = wording::list_some(sites.iter().map(sites::lines_of).collect(), 3);
    let mut burden = Burden::default();
    for symbol in group[1..].iter().map(|it| facts.symbol(it.symbol)) {
        burden += sites::burden(facts, symbol.file, symbol.extent.lines());
    }
    // One of them can stay as it is.
    let exposed = group.iter().filter_map(|it| shape_checks::outside_use(survey, it.symbol)).nth(1);
    let mut draft = Draft::on(&RULE, facts, group[0].symbol, statement)
        .step(format!("Make one type of {places}"))
        .facing(exposed);
    draft.case().others = nodes[1..].to_vec();
    draft.case().copies = Some(Copies { likeness, differences: Vec::new(), co_change, missed_fix: None });
    Draft { cause: Cause::DuplicatedLogic, distinction, sites, burden, ..draft }
}

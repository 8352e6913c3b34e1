//! Modules that use each other, and variables that several of them assign to.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::Symptom;
use arrears_model::wording::{count, list_some};

use super::{Point, excess};
use crate::prospect::names::is_family;
use crate::prospect::structure::{ModuleId, Reference};
use crate::prospect::{Ground, commonest, ranked, tally};

/// Items used against the main direction. With fewer, one edit ends the cycle.
const FEWEST_BACK: usize = 3;
const MOST_PARTNERS: usize = 7;
const FEWEST_WRITERS: usize = 2;

pub fn find(ground: &Ground) -> Vec<Point> {
    let structure = &ground.structure;
    let mut uses = BTreeMap::<_, Vec<&Reference>>::new();
    for reference in structure.references.iter().filter(|it| structure.crosses(it) && !it.is_type_only) {
        uses.entry((structure.home(reference.from), structure.home(reference.to)))
            .or_default()
            .push(reference);
    }
    let used = |pair: &(ModuleId, ModuleId)| {
        BTreeSet::from_iter(uses.get(pair).into_iter().flatten().map(|it| it.symbol)).len()
    };
    // Each pair once, in its lighter direction.
    let mut back = Vec::from_iter(uses.keys().copied().filter(|&(from, to)| {
        (used(&(from, to)), from) < (used(&(to, from)), to)
            && !is_family(&structure.modules[from].path, &structure.modules[to].path)
    }));
    let mut points = Vec::new();
    while let Some(&(hub, _)) =
        ranked(tally(back.iter().flat_map(|pair| [pair.0, pair.1].repeat(1 + used(pair))))).first()
    {
        let mut own = Vec::from_iter(back.extract_if(.., |pair| pair.0 == hub || pair.1 == hub));
        own.sort_by_key(|it| std::cmp::Reverse(used(it)));
        let partners = Vec::from_iter(own.iter().map(|&(from, to)| if from == hub { to } else { from }));
        own.truncate(MOST_PARTNERS);
        let (weight, references) = (own.iter().map(used).sum(), || own.iter().flat_map(|it| &uses[it]));
        if weight < FEWEST_BACK {
            continue;
        }
        let describe = |pair @ &(from, to): &(ModuleId, ModuleId)| {
            let names = ranked(tally(uses[pair].iter().map(|it| it.to)));
            format!(
                "{} uses {} of {}, which uses {} in return: {}.",
                ground.module_name(to),
                count(used(&(to, from)), "name"),
                ground.module_name(from),
                used(pair),
                ground.some_of(names.into_iter().map(|it| it.0))
            )
        };
        let mut files = commonest(references().flat_map(|it| [it.file, structure.items[it.to].file]));
        files.sort_by_key(|&it| structure.module_of(it) != Some(hub));
        let others = if let [only] = partners[..] {
            ground.module_name(only)
        } else {
            count(partners.len(), "module")
        };
        points.push(Point {
            symptom: Symptom::Cycle,
            title: format!("{} and {others} use each other", ground.module_name(hub)),
            topic: format!("{} cycle", ground.word_for(files[0])),
            excess: excess(weight, FEWEST_BACK),
            items: commonest(references().map(|it| it.to)),
            evidence: own.iter().take(3).map(describe).collect(),
            files,
        });
    }
    points
}

pub fn shared_state(ground: &Ground) -> Vec<Point> {
    let structure = &ground.structure;
    let point = |module: ModuleId| {
        let writes = || {
            structure.modules[module].items.iter().flat_map(|&it| structure.uses_of(it)).filter(|it| {
                it.is_write && structure.crosses(it) && structure.items[it.to].symbol == Some(it.symbol)
            })
        };
        let writers = BTreeSet::from_iter(writes().map(|it| structure.home(it.from)));
        let items = commonest(writes().map(|it| it.to));
        let home = structure.items[*items.first().filter(|_| writers.len() >= FEWEST_WRITERS)?].file;
        let readers = BTreeSet::from_iter(items.iter().flat_map(|&it| structure.users_of(it))).len();
        Some(Point {
            symptom: Symptom::SharedState,
            title: format!(
                "{} assign to the variables of {}",
                count(writers.len(), "module"),
                ground.module_name(module)
            ),
            topic: format!("{} state", ground.word_for(home)),
            excess: excess(writers.len(), FEWEST_WRITERS),
            files: [home]
                .into_iter()
                .chain(commonest(writes().map(|it| it.file)).into_iter().take(MOST_PARTNERS))
                .collect(),
            evidence: vec![format!(
                "There are {} to {} in {}, and they are used by {}.",
                count(writes().count(), "assignment"),
                ground.some_of(items.iter().copied()),
                list_some(writers.iter().map(|&it| ground.module_name(it)).collect(), 3),
                count(readers, "module")
            )],
            items,
        })
    };
    (0..structure.modules.len()).filter_map(point).collect()
}

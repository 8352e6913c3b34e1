//! How the code is put together.

use std::collections::BTreeSet;

use arrears_model::analyze::Pattern;
use arrears_model::wording::{count, list, number, words_of};
use arrears_model::{EdgeKind, SymbolId, paths};

use super::{Notes, Towards};
use crate::analyze::{Footprint, Terrain, some};
use crate::prospect::{commonest, ranked, tally};

/// So many make a pattern.
const FEWEST_ALIKE: usize = 3;
const MOST_SHOWN: usize = 4;

pub fn architecture(notes: &mut Notes) {
    let (footprint, terrain) = (notes.footprint, notes.footprint.terrain);
    let (users, suppliers) = (footprint.users(), footprint.suppliers());
    notes.say(format!("It lies in {}.", some(footprint.modules())));
    notes.say(match users.len() {
        0 => "No other module of the product refers to it.".to_owned(),
        many => format!("It is used by {}: {}.", count(many, "other module"), some(&users)),
    });
    if !suppliers.is_empty() {
        notes.say(format!("It uses {}: {}.", count(suppliers.len(), "other module"), some(&suppliers)));
    }
    notes.say(footprint.publication());
    if !footprint.cycles.is_empty() {
        notes.say(footprint.entanglement());
    }
    notes.modules(users.iter().chain(&suppliers).copied());
    notes
        .chains(footprint.leading().into_iter().chain(footprint.functions.iter().copied()), Towards::Callers);
    for file in footprint.dependents().into_iter().chain(footprint.files.iter().copied()) {
        let own = footprint.uses.iter().filter(|it| terrain.home(it.from) == Some(file));
        own.min_by_key(|it| (it.kind == EdgeKind::Load, it.line))
            .into_iter()
            .for_each(|it| notes.anchor_edge(it));
    }
    notes.made.patterns.extend(abstraction(footprint));
}

pub fn implementation(notes: &mut Notes) {
    let (footprint, terrain, facts) =
        (notes.footprint, notes.footprint.terrain, notes.footprint.terrain.facts);
    let leading = footprint.leading();
    let among = Some(some(leading.iter().map(|&it| facts.qualified_name(it)))).filter(|it| !it.is_empty());
    notes.say(format!(
        "The matched code has {}{}.",
        count(footprint.lines, "line"),
        among.map(|it| format!(", in {it}")).unwrap_or_default()
    ));
    notes.say(match footprint.tests.len() {
        0 => "No test refers to it or its nearest users.".to_owned(),
        _ => {
            format!("The nearest tests are in {}.", some(footprint.tests.iter().map(|&it| terrain.path(it))))
        }
    });
    notes.made.findings.extend(footprint.churn());
    if !footprint.debt.is_empty() {
        notes.say(format!(
            "`collect` confirms {} in it: {}.",
            count(footprint.debt.len(), "claim"),
            some(footprint.debt.iter().map(|it| it.id.short()))
        ));
    }
    notes.chains(
        leading.iter().copied().chain(footprint.long_functions()).chain(footprint.functions.iter().copied()),
        Towards::Callees,
    );
    for &id in leading.iter().take(super::MOST_ANCHORS - 1) {
        let symbol = facts.symbol(id);
        let note = format!(
            "{} `{}`, {}",
            symbol.label(),
            facts.qualified_name(id),
            count(symbol.extent.lines() as usize, "line")
        );
        notes.anchor(terrain.declaration(id), note);
    }
    for site in footprint.subject.claims().iter().flat_map(|it| it.subjects()).filter(|_| leading.is_empty())
    {
        let at =
            facts.file_id(&site.file).map(|file| arrears_model::Location { file, line: site.start_line });
        at.into_iter().for_each(|at| notes.anchor(at, format!("the {} of the claim", site.label)));
    }
    let is_test = |edge: &&arrears_model::Edge| edge.kind == EdgeKind::Use && facts.is_test_code(edge.from);
    let tests = footprint.nodes.iter().flat_map(|&it| facts.graph.incoming(it)).filter(is_test);
    tests
        .filter(|it| facts.file_of(it.from).as_ref() == footprint.tests.first())
        .take(1)
        .for_each(|it| notes.anchor_edge(it));
    notes.made.patterns.extend(test_place(footprint));
}

/// An abstraction that the core belongs to, and that several types implement.
fn abstraction(footprint: &Footprint) -> Option<Pattern> {
    let (terrain, facts) = (footprint.terrain, footprint.terrain.facts);
    let own = BTreeSet::from_iter(footprint.leading().into_iter().flat_map(|it| facts.outwards(it)));
    let in_product = |all: &[SymbolId]| {
        Vec::from_iter(all.iter().copied().filter(|&it| terrain.home(facts.graph.symbol(it)).is_some()))
    };
    let all = facts.shapes.abstractions.iter().map(|it| (it.symbol, in_product(&it.implementers)));
    let all = all.filter(|(id, implementers)| {
        implementers.len() >= FEWEST_ALIKE && implementers.iter().chain([id]).any(|it| own.contains(it))
    });
    let (id, implementers) = all.max_by_key(|it| it.1.len())?;
    Some(Pattern {
        name: format!("Implement `{}`", facts.qualified_name(id)),
        description: format!(
            "{} do: {}.",
            count(implementers.len(), "type"),
            some(implementers.iter().map(|&it| facts.qualified_name(it)))
        ),
    })
}

/// Where most of the tests of the core's folder are.
fn test_place(footprint: &Footprint) -> Option<Pattern> {
    let (terrain, facts) = (footprint.terrain, footprint.terrain.facts);
    let folder = paths::parent(footprint.place());
    let siblings = terrain.product_files().filter(|&it| paths::parent(terrain.path(it)) == folder);
    let uses = siblings
        .flat_map(|it| terrain.declarations(it))
        .flat_map(|it| facts.graph.incoming(facts.graph.symbol(it)));
    let tests = uses
        .filter(|it| it.kind == EdgeKind::Use && facts.is_test_code(it.from))
        .filter_map(|it| facts.file_of(it.from));
    let tests = BTreeSet::from_iter(tests);
    let (place, many) =
        ranked(tally(tests.iter().map(|&it| paths::parent(terrain.path(it))))).into_iter().next()?;
    let shown = |path: &str| format!("`{}/`", if path.is_empty() { "." } else { path });
    (many >= FEWEST_ALIKE && 2 * many > tests.len()).then(|| Pattern {
        name: format!("Put the tests of {} in {}", shown(folder), shown(place)),
        description: format!(
            "{} of the {} that test it are there.",
            number(many),
            count(tests.len(), "file")
        ),
    })
}

impl Footprint<'_> {
    /// How the functions of its files are named, if most agree.
    pub fn convention(&self) -> Option<String> {
        let facts = self.terrain.facts;
        let functions = self
            .files
            .iter()
            .flat_map(|&it| self.terrain.declarations(it))
            .filter(|&it| facts.shapes.routine(it).is_some());
        let names = Vec::from_iter(
            functions
                .map(|it| facts.symbol(it).name.as_str().trim_matches('_'))
                .filter(|it| words_of(it).len() > 1),
        );
        let cases =
            names.iter().map(|it| if it.contains('_') { "snake_case" } else { "camelCase or PascalCase" });
        let (case, many) = ranked(tally(cases)).into_iter().next().filter(|it| it.1 >= FEWEST_ALIKE)?;
        Some(format!(
            "Functions are named in {case}: {} of the {} with several words.",
            number(many),
            number(names.len())
        ))
    }

    /// The other files that use it, each with the names that it uses.
    pub fn integration_points(&self) -> Vec<(String, String)> {
        let used_by = |file| {
            let own = self.uses.iter().filter(|it| self.terrain.home(it.from) == Some(file));
            (
                self.terrain.path(file).to_owned(),
                format!("It uses {}.", some(commonest(own.map(|it| self.terrain.name(it.to))))),
            )
        };
        self.dependents().into_iter().take(super::MOST_MODULES).map(used_by).collect()
    }
}

impl Terrain<'_> {
    /// The languages and frameworks of the repository.
    pub fn tech_stack(&self) -> Option<String> {
        let languages = commonest(self.product_files().filter_map(|it| self.facts.file(it).language));
        let languages = list(&Vec::from_iter(
            languages.into_iter().take(MOST_SHOWN).map(|it| self.facts.language(it).title.to_owned()),
        ));
        let tools =
            Some(list(&self.facts.frameworks)).filter(|it| !it.is_empty()).map(|it| format!(", with {it}"));
        (!languages.is_empty()).then(|| languages + &tools.unwrap_or_default())
    }
}

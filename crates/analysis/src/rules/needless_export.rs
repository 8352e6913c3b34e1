//! `needless-export`: an export that only its own file uses.

use arrears_model::{
    ActionKind, EdgeKind, Facts, FileId, Lens, SymbolId, SymbolKind, SymbolTraits, Visibility, wording,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Method, Rule};
use crate::liveness::State;
use crate::shape_checks::{self, OUTSIDE_USE, ShapeCheck, ShapeEvidence};
use crate::sites;
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "needless-export",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::DropExport,
    method: Method::Shape {
        noun: "needless export",
        obstacle: "",
        checks: &[&SIGNATURES, &HABIT, &OUTSIDE_USE],
        draft,
    },
    about: "\
Only its own file uses something that is exported.

| Language | An export is |
|---|---|
| TypeScript | A named `export` |
| Python | A name in `__all__` |
| Rust | A `pub` item at the top of a file |
| Go | A function or variable with a capital |
| Java | A public or protected static method of a top-level class |

Dropping it lets the compiler or a linter say when the item falls out of use. It removes no line, so these
findings rank last. There is no claim on one of a family: a name that starts or ends like those of three
exports in its file which other files do use.",
    example: r#"
-- package.json --
{ "private": true, "scripts": { "start": "node main.js" } }
-- main.js --
import { total } from "./cart.js";
console.log(total([1, 2]));
-- cart.js --
export const add = (sum, price) => sum + price;
export const total = (prices) => prices.reduce(add, 0);
"#,
};

const SIGNATURES: ShapeCheck = ShapeCheck {
    name: "signatures",
    looks_for: "A type that another export names, so that other files can get its values.",
    searched: "No other export can hand it out.",
};

const HABIT: ShapeCheck = ShapeCheck {
    name: "habit",
    looks_for: "A constant in a file that exports three or more others, a helper under `scripts` or in a file such as `utils`, \
                or the props of a component. That makes it a hint: those are exported by habit.",
    searched: "Its file chooses what to export.",
};

const SMALLEST_FAMILY: usize = 3;
/// Files that offer whatever they hold.
const TOOLBOXES: &[&str] = &["common", "helpers", "math", "util", "utils"];

fn draft(survey: &Survey) -> Vec<Draft> {
    let (facts, graph) = (survey.facts, &survey.facts.graph);
    let exports: FxHashSet<_> = facts.shapes.exports.iter().copied().collect();
    let mut constants: FxHashMap<FileId, usize> = FxHashMap::default();
    exports
        .iter()
        .map(|&it| facts.symbol(it))
        .filter(|it| is_value(it.kind))
        .for_each(|it| *constants.entry(it.file).or_default() += 1);
    let stays_home = |id: &&SymbolId| {
        let (node, home) = (graph.symbol(**id), Some(facts.symbol(**id).file));
        let mut users = graph
            .incoming(node)
            .filter(|edge| edge.kind != EdgeKind::Part && !graph.is_group(edge.from))
            .filter(|edge| edge.kind <= EdgeKind::Maybe);
        let by_name = facts.shapes.routine(**id).is_some_and(|it| {
            it.calls.iter().map(|call| call.at).chain(it.as_value).any(|at| Some(at.file) != home)
        });
        survey.liveness.state(node) == State::Used
            && survey.is_live_symbol(**id)
            && !facts.symbol(**id).traits.intersects(SymbolTraits::WITH_OWNER | SymbolTraits::ENTRY)
            && users.clone().any(|edge| edge.kind == EdgeKind::Use)
            && // A macro has its paths resolved wherever it is invoked.
users.all(|edge| facts.file_of(edge.from) == home && survey.symbol_at(edge.from).is_none_or(|it| facts.symbol(it).kind != SymbolKind::Macro))
            && !by_name
            && stays_in_its_class(survey, **id)
            && sites::declarations(facts, **id).len() == 1
    };
    let draft = |&id: &SymbolId| {
        let (name, place) = (facts.qualified_name(id), facts.place(facts.location(id)));
        Draft::on(&RULE, facts, id, format!("`{name}` is exported, but only its own file uses it."))
            .step(format!("Stop exporting `{name}` at {place}"))
            .facing(shape_checks::outside_use(survey, id))
            .facing(in_signature(survey, id, &exports))
            .facing(by_habit(facts, id, &constants))
    };
    let (needless, needed): (Vec<_>, Vec<_>) = facts.shapes.exports.iter().partition(stays_home);
    let mut families: FxHashMap<_, usize> = FxHashMap::default();
    needed
        .into_iter()
        .flat_map(|&id| family_keys(facts, id))
        .for_each(|key| *families.entry(key).or_default() += 1);
    let is_odd_one_out = |id: &&SymbolId| {
        family_keys(facts, **id).iter().any(|key| families.get(key).is_some_and(|&it| it >= SMALLEST_FAMILY))
    };
    needless.into_iter().filter(|id| !is_odd_one_out(id)).map(draft).collect()
}

/// Another class of the file may not see a private method, or not inherit it.
fn stays_in_its_class(survey: &Survey, id: SymbolId) -> bool {
    let (facts, graph) = (survey.facts, &survey.facts.graph);
    let users = graph.incoming(graph.symbol(id)).filter(|it| it.kind == EdgeKind::Use);
    let mut classes =
        users.filter_map(|it| survey.symbol_at(it.from)).map(|it| survey.type_of(it).unwrap_or(it));
    facts.symbol(id).container.is_none_or(|own| classes.all(|it| it == own))
}

fn is_value(kind: SymbolKind) -> bool {
    matches!(kind, SymbolKind::Constant | SymbolKind::Variable)
}

fn by_habit(facts: &Facts, id: SymbolId, constants: &FxHashMap<FileId, usize>) -> Option<ShapeEvidence> {
    let symbol = facts.symbol(id);
    let path = &facts.file(symbol.file).path;
    let is_listed = is_value(symbol.kind) && constants[&symbol.file] > SMALLEST_FAMILY;
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next());
    let is_helper =
        path.split('/').any(|it| it == "scripts") || stem.is_some_and(|it| TOOLBOXES.contains(&it));
    (is_listed || is_helper || symbol.name.ends_with("Props")).then(|| {
        HABIT.hints(
            "Its file may export everything by habit.",
            format!("Decide whether {path} should go on doing so."),
        )
    })
}

/// Its file and kind, with the first word of its name, and with the last.
fn family_keys(facts: &Facts, id: SymbolId) -> [(FileId, SymbolKind, Option<&str>, Option<&str>); 2] {
    let symbol = facts.symbol(id);
    let words = wording::words_of(symbol.name.as_str());
    [
        (symbol.file, symbol.kind, words.first().copied(), None),
        (symbol.file, symbol.kind, None, words.last().copied()),
    ]
}

/// A result type may be inferred, so any mention of a type in an export counts.
fn in_signature(survey: &Survey, id: SymbolId, exports: &FxHashSet<SymbolId>) -> Option<ShapeEvidence> {
    let facts = survey.facts;
    if !facts.symbol(id).kind.is_type() && facts.symbol(id).kind != SymbolKind::Type {
        return None;
    }
    let users = facts
        .graph
        .incoming(facts.graph.symbol(id))
        .filter(|edge| edge.kind == EdgeKind::Use && !survey.is_part_of(edge.from, id));
    let is_offered = |user: &SymbolId| {
        facts.outwards(*user).chain(survey.type_of(*user)).any(|it| {
            exports.contains(&it)
                || facts.symbol(it).kind == SymbolKind::Extension
                || (facts.symbol(it).container.is_none() && facts.symbol(it).visibility == Visibility::Public)
        })
    };
    let user = users.filter_map(|edge| survey.symbol_at(edge.from)).find(is_offered)?;
    Some(
        SIGNATURES
            .refutes(format!("`{}` names it, and other files can use that.", facts.qualified_name(user)))
            .at(facts.location(user)),
    )
}

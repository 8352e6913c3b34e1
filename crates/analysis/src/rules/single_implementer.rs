//! `single-implementer`: an interface that only one type implements.

use std::collections::BTreeSet;

use arrears_model::{
    Abstraction, ActionKind, Body, Callee, EdgeKind, FileId, Lens, Node, Opening, Passage, Routine,
    SafetyFlag, SymbolId, SymbolKind, Visibility, paths, wording,
};
use rustc_hash::FxHashSet;

use super::{Draft, Method, Rule};
use crate::shape_checks::{self, OUTSIDE_USE, ShapeCheck, ShapeEvidence};
use crate::survey::Survey;
use crate::{checks, sites};

pub const RULE: Rule = Rule {
    name: "single-implementer",
    lens: Lens::OverAbstraction,
    action: ActionKind::Inline,
    method: Method::Shape {
        noun: "single-implementer interface",
        obstacle: "Every use of the interface has to name the class, and its documentation needs a new home.",
        checks: &[&DOUBLES, &OTHERS, &SEAM, &PURPOSE, &CYCLE, &ADAPTER, &OUTSIDE_USE],
        draft,
    },
    about: "\
Only one type implements an interface, a trait, a protocol or an abstract class.

It must ask for at least one method. Where types satisfy an interface without naming it, every type that
has its methods counts as an implementer.",
    example: r#"
-- shop.py --
from abc import ABC, abstractmethod

class Store(ABC):
    @abstractmethod
    def save(self, order): ...

class DiskStore(Store):
    def save(self, order):
        print("saved", order)

def checkout(store: Store):
    store.save("order")

if __name__ == "__main__":
    checkout(DiskStore())
"#,
};

const DOUBLES: ShapeCheck = ShapeCheck {
    name: "test-doubles",
    looks_for: "An implementer in tests, samples or generated code, or one that is named as a fake. A test that names it, and so may mock it, is a doubt.",
    searched: "No test has a double for it.",
};

const OTHERS: ShapeCheck = ShapeCheck {
    name: "other-implementers",
    looks_for: "A local or anonymous class, an object literal or a macro that implements it. Where a lambda could, or a \
                library's type and the implementer does not claim it, that is a doubt.",
    searched: "Nothing without a name implements it.",
};

const SEAM: ShapeCheck = ShapeCheck {
    name: "seam",
    looks_for: "An implementer in another package, or one that is loaded by its name; an interface in an `api`, `spi` or \
                `plugin` folder.",
    searched: "It is not where two parts of the product meet.",
};

const PURPOSE: ShapeCheck = ShapeCheck {
    name: "purpose",
    looks_for: "An interface that is documented, stands in another file than its implementer, or is more visible. That makes \
                it a hint: it may mark a boundary on purpose. One that only repeats its implementer's name, as in `Store` and \
                `StoreImpl`, marks none, unless four or more such pairs make that the project's style.",
    searched: "It has no role apart from its implementer.",
};

const CYCLE: ShapeCheck = ShapeCheck {
    name: "cycle",
    looks_for: "A user that could name the implementer only by making a cycle, or by depending on another package.",
    searched: "Its users could name the implementer without a cycle.",
};

const ADAPTER: ShapeCheck = ShapeCheck {
    name: "adapter",
    looks_for: "An implementer that is a library's type, or that wraps a library which the users do not import.",
    searched: "It does not stand between the product and a library.",
};

/// What people add to one name to get another for its interface, or for its implementer.
const AFFIXES: &[&str] =
    &["abstract", "base", "default", "impl", "implementation", "interface", "protocol", "trait"];
const SMALLEST_STYLE: usize = 4;
const DOUBLE_PREFIXES: &[&str] = &["dummy", "fake", "mock", "stub"];

fn draft(survey: &Survey) -> Vec<Draft> {
    let live = survey.facts.shapes.abstractions.iter().filter(|it| survey.is_live_symbol(it.symbol));
    let is_pair = |it: &&Abstraction| it.implementers.iter().any(|&other| mirrors(survey, it.symbol, other));
    let is_the_style = live.clone().filter(is_pair).count() >= SMALLEST_STYLE;
    live.filter_map(|abstraction| draft_one(survey, abstraction, is_the_style)).collect()
}

/// Whether two types have one name, but for its case, plurals and words such as `Impl`.
fn mirrors(survey: &Survey, one: SymbolId, other: SymbolId) -> bool {
    let core = |id| {
        let name = survey.facts.symbol(id).name.as_str();
        let name = name.strip_prefix('I').filter(|it| it.starts_with(char::is_uppercase)).unwrap_or(name);
        let words = wording::words_of(name).into_iter().map(str::to_lowercase);
        Vec::from_iter(
            words.filter(|it| !AFFIXES.contains(&it.as_str())).map(|it| it.trim_end_matches('s').to_owned()),
        )
    };
    // With the very same name, it is their packages that say how they differ.
    survey.facts.symbol(one).name != survey.facts.symbol(other).name && core(one) == core(other)
}

fn draft_one(survey: &Survey, abstraction: &Abstraction, is_the_style: bool) -> Option<Draft> {
    let (facts, id) = (survey.facts, abstraction.symbol);
    let is_product = |it: &&SymbolId| {
        let name = facts.symbol(**it).name.to_lowercase();
        !facts.is_test_code(facts.graph.symbol(**it))
            && facts.file(facts.symbol(**it).file).is_subject()
            && !DOUBLE_PREFIXES.iter().any(|it| name.starts_with(it))
    };
    let (product, doubles): (Vec<_>, Vec<_>) = abstraction.implementers.iter().partition(is_product);
    let [&only] = product[..] else { return None };
    if matches!(facts.symbol(only).kind, SymbolKind::Interface | SymbolKind::Trait) {
        return None;
    }
    let double = doubles.first().map(|&&it| {
        let at = facts.location(it);
        DOUBLES
            .refutes(format!("`{}` at {} implements it too.", facts.qualified_name(it), facts.place(at)))
            .at(at)
    });
    let unnamed = abstraction.unnamed_implementer.map(|at| {
        let check = if facts.file(at.file).is_test() { DOUBLES } else { OTHERS };
        check.refutes(format!("The code at {} implements it too, or may.", facts.place(at))).at(at)
    });
    let (name, implementer) = (facts.qualified_name(id), facts.qualified_name(only));
    let has_a_role = is_the_style || !mirrors(survey, id, only);
    let mut draft = Draft::on(&RULE, facts, id, format!("Only `{implementer}` implements `{name}`."))
        .removing(facts, id)
        .step(format!(
            "Use `{implementer}` in place of `{name}`, and remove that at {}",
            facts.place(facts.location(id))
        ))
        .facing(
            on_purpose(survey, id, only)
                .or_else(|| (is_the_style && mirrors(survey, id, only)).then(as_a_style))
                .filter(|_| has_a_role),
        )
        .facing(
            [
                double,
                unnamed,
                shape_checks::outside_use_of_type(survey, id),
                seam(survey, id, only),
                cycle(survey, id, only),
                adapter(survey, id, only)
                    .filter(|_| has_a_role || facts.symbol(only).kind == SymbolKind::Extension),
                opening(survey, abstraction, only),
            ]
            .into_iter()
            .flatten(),
        );
    draft.related.extend(sites::of(facts, facts.graph.symbol(only)));
    Some(draft)
}

fn as_a_style() -> ShapeEvidence {
    PURPOSE.hints(
        "Giving a class an interface of its own is the style of this project.",
        "Decide for the whole project whether to keep that style.".to_owned(),
    )
}

fn opening(survey: &Survey, abstraction: &Abstraction, only: SymbolId) -> Option<ShapeEvidence> {
    let (facts, name) = (survey.facts, survey.facts.symbol(abstraction.symbol).name);
    let own = survey.facts.symbol(abstraction.symbol);
    let look = format!("Check what is passed where a `{name}` is asked for.");
    // A function that returns the interface and makes the implementer ties them together too.
    let ties = |edge: &arrears_model::Edge| {
        survey.is_part_of(edge.from, only)
            || facts.graph.outgoing(edge.from).any(|it| it.to == facts.graph.symbol(only))
    };
    Some(match abstraction.open_to? {
        Opening::Mocks(at) => {
            let saw = format!("The test at {} names it, and may put a mock in its place.", facts.place(at));
            DOUBLES
                .doubts(SafetyFlag::TestOnly, saw, format!("Check whether {} mocks it.", facts.place(at)))
                .at(at)
        }
        Opening::Lambda(at) => {
            let saw =
                format!("It has one method, so a lambda may implement it, as near {}.", facts.place(at));
            OTHERS.doubts(SafetyFlag::HiddenConsumer, saw, look).at(at)
        }
        // Nothing but its own package can name it, and the two were written together.
        Opening::AnyType if own.visibility != Visibility::Public && own.file == facts.symbol(only).file => {
            return None;
        }
        Opening::AnyType
            if facts
                .graph
                .incoming(facts.graph.symbol(abstraction.symbol))
                .filter(|it| it.kind == EdgeKind::Use)
                .any(ties) =>
        {
            return None;
        }
        Opening::AnyType => {
            let saw = "Any type with its methods satisfies it, and nothing ties it to this one.".to_owned();
            OTHERS.doubts(SafetyFlag::HiddenConsumer, saw, look)
        }
    })
}

fn on_purpose(survey: &Survey, id: SymbolId, only: SymbolId) -> Option<ShapeEvidence> {
    let [ours, theirs] = [id, only].map(|it| survey.facts.symbol(it));
    let settled_by =
        format!("Decide whether the users of `{}` gain from not knowing `{}`.", ours.name, theirs.name);
    (ours.file != theirs.file || theirs.visibility < ours.visibility || survey.is_documented(id)).then(|| {
        PURPOSE
            .hints("It may keep its users from its implementer on purpose.", settled_by)
            .at(survey.facts.location(only))
    })
}

fn seam(survey: &Survey, id: SymbolId, only: SymbolId) -> Option<ShapeEvidence> {
    let facts = survey.facts;
    let [ours, theirs] = [id, only].map(|it| facts.file(facts.symbol(it).file));
    let seen = survey.liveness.evidence_from_anywhere(facts.graph.symbol(only));
    let by_name = seen
        .into_iter()
        .find(|it| checks::ALL[it.check].name == checks::TEXT && it.note.is_some_and(|it| it.contains('.')));
    let saw = match by_name {
        Some(evidence) => format!("Its implementer is loaded by name: {}", evidence.saw(facts)),
        None if ours.package != theirs.package => "Its implementer is in another package.".to_owned(),
        None => {
            let folder = paths::file_name(paths::parent(&ours.path));
            let is_offer = matches!(folder, "api" | "spi" | "plugin" | "plugins")
                && paths::parent(&ours.path) != paths::parent(&theirs.path);
            is_offer.then(|| format!("It stands in `{folder}`, apart from its implementer."))?
        }
    };
    Some(SEAM.refutes(saw))
}

/// The product's files that name the interface.
fn users(survey: &Survey, id: SymbolId) -> impl Iterator<Item = FileId> {
    let facts = survey.facts;
    let uses = facts
        .graph
        .incoming(facts.graph.symbol(id))
        .filter(|edge| edge.kind == EdgeKind::Use && !facts.is_test_code(edge.from));
    uses.filter_map(|edge| facts.file_of(edge.from))
}

fn cycle(survey: &Survey, id: SymbolId, only: SymbolId) -> Option<ShapeEvidence> {
    let (facts, home) = (survey.facts, survey.facts.symbol(only).file);
    // Where an import is what makes a cycle, the one of the interface would go with it.
    let needs_more = |user: FileId| {
        let imported =
            facts.graph.outgoing(facts.graph.file(home)).filter(|edge| edge.kind == EdgeKind::Import);
        imported
            .filter_map(|edge| survey.symbol_at(edge.to))
            .any(|it| it != id && facts.symbol(it).file == user)
    };
    users(survey, id).filter(|&user| user != home && !survey.file_uses(user, home)).find_map(|user| {
        let is_cycle = match survey.folder(user) == survey.folder(home) {
            true => survey.file_uses(home, user) && (facts.symbol(id).file != user || needs_more(user)),
            false => !survey.folder_uses(user, home) && survey.folder_reaches(home, user),
        };
        let (user_path, home_path) = (&facts.file(user).path, &facts.file(home).path);
        match () {
            _ if is_cycle => {
                Some(format!("Without it, {user_path} would need {home_path}, which makes a cycle."))
            }
            _ if !survey.package_sees(user, home) => {
                Some(format!("It spares the package of {user_path} a dependency on {home_path}."))
            }
            _ => None,
        }
        .map(|saw| CYCLE.refutes(saw))
    })
}

fn adapter(survey: &Survey, id: SymbolId, only: SymbolId) -> Option<ShapeEvidence> {
    let (facts, graph, home) = (survey.facts, &survey.facts.graph, survey.facts.symbol(only).file);
    if facts.symbol(only).kind == SymbolKind::Extension {
        return Some(
            ADAPTER.refutes("It adds methods to a type from outside the repository, or to many.".to_owned()),
        );
    }
    let libraries = |file: FileId| {
        let nodes = facts.file(file).symbol_ids().map(|it| graph.symbol(it)).chain([graph.file(file)]);
        let used = nodes.flat_map(|node| graph.outgoing(node)).filter(|edge| edge.kind.is_use());
        used.filter_map(|edge| if let Node::Dependency(it) = graph.node(edge.to) { Some(it) } else { None })
    };
    let others: BTreeSet<_> = users(survey, id).filter(|&user| user != home).collect();
    let calls_out = |routine: &Routine| {
        matches!(routine.body, Body::Passes(Passage { callee: Callee::Outside(_), .. }))
            && survey.type_of(routine.symbol) == Some(only)
    };
    let shared = FxHashSet::from_iter(others.iter().flat_map(|&user| libraries(user)));
    let is_hidden = |library: &_| match others.is_empty() {
        true => facts.file(home).symbol_ids().filter_map(|it| facts.shapes.routine(it)).any(calls_out),
        false => !shared.contains(library),
    };
    let library = facts.dependency(libraries(home).find(is_hidden)?).name;
    Some(ADAPTER.refutes(format!("Its implementer keeps `{library}` from the code that uses it.")))
}

//! `single-use-generic`: a generic that is only ever given one type.

use arrears_model::{
    ActionKind, Generic, Instantiation, Lens, Location, Name, SafetyFlag, Symbol, SymbolKind,
};

use super::{Draft, Method, Rule};
use crate::shape_checks::{
    self, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, ShapeCheck, ShapeEvidence, TESTS, WORTH,
};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "single-use-generic",
    lens: Lens::OverAbstraction,
    action: ActionKind::Simplify,
    method: Method::Shape {
        noun: "single-use generic",
        obstacle: "The type has to be written out wherever the declaration names its parameter.",
        checks: &[&INFERENCE, &LAYERS, &TESTS, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE, &WORTH],
        draft,
    },
    about: "\
Every use of a generic type or function gives a type parameter the same argument.



Types are not inferred, so only the arguments that are written out count. A use that passes on a type
parameter of its own could stand for anything, and there is then no claim. Nor is there for a type
alias, whose parameters are how it names the parts of a type.",
    example: r#"
-- Cargo.toml --
[package]
name = "shop"
version = "0.1.0"
publish = false
-- src/main.rs --
struct Queue<T> {
    items: Vec<T>,
}

fn main() {
    let orders: Queue<u32> = Queue { items: vec![1, 2] };
    println!("{}", orders.items.len());
}
"#,
};

const INFERENCE: ShapeCheck = ShapeCheck {
    name: "inference",
    looks_for: "A use that leaves the argument to the compiler, away from any that writes it out. That is a doubt.",
    searched: "Every use writes the argument out, or stands beside one that does.",
};

const LAYERS: ShapeCheck = ShapeCheck {
    name: "layers",
    looks_for: "An argument from a package or a folder that the generic does not depend on.",
    searched: "It could name its argument without a new dependency.",
};

fn draft(survey: &Survey) -> Vec<Draft> {
    let generics = survey.facts.shapes.generics.iter().filter(|it| {
        survey.facts.symbol(it.symbol).kind != SymbolKind::Type && survey.is_live_symbol(it.symbol)
    });
    generics
        .filter_map(|it| (0..it.parameters.len()).find_map(|position| draft_one(survey, it, position)))
        .collect()
}

fn draft_one(survey: &Survey, generic: &Generic, position: usize) -> Option<Draft> {
    let (facts, id, parameter) = (survey.facts, generic.symbol, generic.parameters[position]);
    let outer = generic.uses.iter().filter(|it| !survey.is_part_of(it.user, id));
    let (explicit, inferred): (Vec<_>, Vec<_>) = outer.partition(|it| it.arguments.len() > position);
    let (tests, product): (Vec<&Instantiation>, Vec<_>) =
        explicit.iter().partition(|it| facts.is_test_code(it.user));
    let argument = product.first()?.arguments[position];
    let is_one_type =
        product.iter().all(|it| it.arguments[position] == argument && !is_open(survey, it, argument));
    if !is_one_type || !parameter.is_used || inferred.len() > 2 * explicit.len() {
        return None;
    }
    let in_test = tests.iter().find(|it| it.arguments[position] != argument).map(|it| {
        TESTS
            .refutes(format!("The test at {} gives it `{}`.", facts.place(it.at), it.arguments[position]))
            .at(it.at)
    });
    let holder = |it: &Instantiation| survey.symbol_at(it.user).and_then(|user| survey.type_of(user));
    let is_beside = |it: &Instantiation, other: &Instantiation| {
        facts.shapes.routine(id).is_none()
            && (it.user == other.user || (holder(it).is_some() && holder(it) == holder(other)))
    };
    let unknown = inferred.iter().find(|it| !explicit.iter().any(|other| is_beside(it, other))).map(|it| {
        let place = facts.place(it.at);
        let (saw, settled_by) = (
            format!("The use at {place} does not write its type argument out."),
            format!("Check that the argument at {place} is `{argument}`."),
        );
        INFERENCE.doubts(SafetyFlag::HiddenConsumer, saw, settled_by).at(it.at)
    });
    let on_declaration = match facts.shapes.routine(id) {
        Some(routine) => shape_checks::on_signature(survey, routine),
        None => Vec::from_iter(shape_checks::outside_use_of_type(survey, id)),
    };
    let (name, owner) = (parameter.name, facts.qualified_name(id));
    let at = Location { file: facts.symbol(id).file, line: parameter.line };
    let mut draft = Draft::on(
        &RULE,
        facts,
        id,
        format!("`{owner}` is generic over `{name}`, which is always `{argument}`."),
    )
    .about_part(facts, at, "type parameter", &name)
    .step(format!(
        "Replace `{name}` with `{argument}` in `{owner}` at {}, and drop the argument from its uses",
        facts.place(at)
    ))
    .facing(
        in_test
            .into_iter()
            .chain(layers(survey, generic, product[0], argument))
            .chain(unknown)
            .chain(on_declaration),
    );
    draft.burden.lines += explicit.len() as u32;
    Some(draft)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether an argument is a wildcard, or depends on a type parameter around its use.
fn is_open(survey: &Survey, used: &Instantiation, argument: Name) -> bool {
    let facts = survey.facts;
    let is_around = |generic: &&Generic| survey.is_part_of(used.user, generic.symbol);
    let mut parameters = facts.shapes.generics.iter().filter(is_around).flat_map(|it| &it.parameters);
    let is_wild = |word: &str| {
        matches!(word, "_" | "any" | "Any" | "unknown" | "Self" | "this" | "typeof" | "impl")
            || word.len() == 1
            || word.starts_with("_T")
    };
    argument.starts_with('?')
        || words(&argument).any(is_wild)
        || parameters.any(|it| words(&argument).any(|word| it.name == word))
}

/// The repository's own types in an argument.
fn named_by<'a>(
    survey: &'a Survey,
    used: &Instantiation,
    argument: Name,
) -> impl Iterator<Item = &'a Symbol> {
    let named = survey.facts.graph.outgoing(used.user).filter_map(|edge| survey.symbol_at(edge.to));
    named.map(|it| survey.facts.symbol(it)).filter(move |it| words(&argument).any(|word| it.name == word))
}

fn layers(survey: &Survey, generic: &Generic, used: &Instantiation, argument: Name) -> Option<ShapeEvidence> {
    let (facts, home) = (survey.facts, survey.facts.symbol(generic.symbol).file);
    let is_far =
        |it: &&Symbol| survey.folder(it.file) != survey.folder(home) && !survey.folder_uses(home, it.file);
    let far = named_by(survey, used, argument).find(is_far)?;
    Some(LAYERS.refutes(format!(
        "Being generic spares it a dependency on `{}` in {}.",
        far.name,
        facts.file(far.file).path
    )))
}

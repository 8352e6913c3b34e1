//! `forwarding-wrapper`: a function or a class that only passes calls on.

use std::collections::BTreeMap;

use arrears_model::{
    ActionKind, Body, Callee, EdgeKind, FileId, Kinship, Lens, Name, Passage, Receiver, Rewrite, Routine,
    SymbolId, SymbolTraits, Visibility, wording,
};

use super::{
    Draft, Method, Rule, forwarding::difference, forwarding::gives_the_same, rewrites, single_product_factory,
};
use crate::shape_checks::{self, CALLBACK, FIXED_SIGNATURE, OUTSIDE_USE, ShapeCheck, ShapeEvidence};
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "forwarding-wrapper",
    lens: Lens::OverAbstraction,
    action: ActionKind::Inline,
    method: Method::Shape {
        noun: "forwarding wrapper",
        obstacle: "Every user of the class has to be given what it wraps.",
        checks: &[&ADAPTER, &BOUNDARY, &FAMILY, &INTENT, &FIXED_SIGNATURE, &CALLBACK, &OUTSIDE_USE],
        draft,
    },
    about: "\
A function only passes its parameters on, in order, to one other, or to a method of the first. Or all the methods of a class do that
to one of its fields.

If nothing else calls a private callee, the two can become one. A single method that forwards to a field hides that field, which is a job, so it gets no claim.",
    example: r#"
-- shop.py --
def total(prices, discount):
    return sum(prices) - discount

def compute_total(prices, discount):
    return total(prices, discount)

if __name__ == "__main__":
    print(compute_total([1, 2], 1))
"#,
};

const ADAPTER: ShapeCheck = ShapeCheck {
    name: "adapter",
    looks_for: "A callee from outside the repository, types or defaults that differ from the callee's, a lock, or arguments that it passes in another way.",
    searched: "It forwards to the repository's own code, with the same types and defaults.",
};

const BOUNDARY: ShapeCheck = ShapeCheck {
    name: "boundary",
    looks_for: "A callee that is less visible than the wrapper, or in a package that a caller does not use.",
    searched: "Its callers could reach the callee themselves.",
};

const FAMILY: ShapeCheck = ShapeCheck {
    name: "family",
    looks_for: "A facade, in which four or more functions of one type or file forward to other files, or a \
                namesake of a wrapper that is not private.",
    searched: "It is not one of a set of functions that callers treat alike.",
};

const INTENT: ShapeCheck = ShapeCheck {
    name: "intent",
    looks_for: "A name that says something which the callee's does not, unless the wrapper only spares its own file a call to \
                another; five or more calls; a comment in its body; or a whole class. That makes it a hint.",
    searched: "Its name adds nothing, or it only stands in for a call to another file.",
};

const SYNONYMS: &[&[&str]] = &[
    &["get", "fetch", "load", "read", "find", "retrieve", "lookup"],
    &["save", "store", "write", "persist", "put"],
    &["create", "make", "build", "new"],
    &["remove", "delete"],
    &["format", "render"],
    &["send", "deliver", "dispatch"],
];
const FILLERS: &[&str] = &[
    "call",
    "calculate",
    "compute",
    "do",
    "execute",
    "get",
    "handle",
    "helper",
    "impl",
    "inner",
    "internal",
    "process",
    "run",
    "wrap",
    "wrapper",
];
const SMALLEST_FACADE: usize = 4;
/// With this many calls, a wrapper earns its place as a shorthand.
const SHORTHAND: usize = 5;

/// How many functions forward to another file, by file and type.
type Forwarders = BTreeMap<(FileId, Option<SymbolId>), usize>;

fn draft(survey: &Survey) -> Vec<Draft> {
    let mut classes: BTreeMap<SymbolId, Vec<&Routine>> = BTreeMap::new();
    for routine in survey.routines().filter(|it| it.signature.has_receiver) {
        survey
            .type_of(routine.symbol)
            .into_iter()
            .for_each(|class| classes.entry(class).or_default().push(routine));
    }
    let mut forwarders = Forwarders::new();
    let leads_away = |wrapper: &Routine| {
        let file = |id| survey.facts.symbol(id).file;
        matches!(forwarding(wrapper), Some(Passage { callee: Callee::Ours(it), receiver: Receiver::None, .. }) if file(it) != file(wrapper.symbol))
    };
    for routine in survey.routines().filter(|it| leads_away(it) && !survey.overrides(it.symbol)) {
        *forwarders
            .entry((survey.facts.symbol(routine.symbol).file, survey.type_of(routine.symbol)))
            .or_default() += 1;
    }
    let functions = survey.routines().filter_map(|routine| on_function(survey, routine, &forwarders));
    functions.chain(classes.iter().filter_map(|(&class, methods)| on_class(survey, class, methods))).collect()
}

fn forwarding(routine: &Routine) -> Option<Passage<Callee>> {
    if let Body::Passes(passage) = routine.body {
        (passage.is_whole && !passage.is_guarded).then_some(passage)
    } else {
        None
    }
}

fn on_function(survey: &Survey, wrapper: &Routine, forwarders: &Forwarders) -> Option<Draft> {
    let (facts, id) = (survey.facts, wrapper.symbol);
    let passage = forwarding(wrapper)
        .filter(|it| matches!(it.receiver, Receiver::None | Receiver::Own | Receiver::Parameter))?;
    let (target, evidence) = match passage.callee {
        _ if single_product_factory::covers(survey, wrapper) => return None,
        Callee::Ours(callee) if callee != id => {
            let callee = facts.shapes.routine(callee)?;
            if is_its_body(survey, wrapper, callee) {
                return Some(on_front(survey, wrapper, callee));
            }
            let target = facts.qualified_name(callee.symbol);
            let evidence = vec![
                adapter(survey, wrapper, callee),
                boundary(survey, wrapper, callee.symbol),
                family(survey, wrapper, callee, forwarders),
                intent(survey, wrapper, &target, facts.symbol(callee.symbol).file != facts.symbol(id).file),
            ];
            (target, evidence)
        }
        Callee::Outside(name) => (name.to_string(), vec![Some(library(&name))]),
        Callee::Ours(_) | Callee::Unknown => return None,
    };
    let evidence: Vec<_> =
        evidence.into_iter().flatten().chain(shape_checks::on_signature(survey, wrapper)).collect();
    let (name, place) = (facts.qualified_name(id), facts.place(facts.location(id)));
    let calls = wording::count(wrapper.calls.len(), "place");
    let draft = Draft::on(&RULE, facts, id, format!("`{name}` only forwards to `{target}`."))
        .removing(facts, id)
        .changing(facts, wrapper.calls.iter())
        .step(format!("Call `{target}` directly in {calls}, and remove `{name}` at {place}"))
        .rewriting(inlined(survey, wrapper, passage).map(|it| vec![it]));
    (!evidence.is_empty() || !wrapper.calls.is_empty()).then(|| draft.facing(evidence))
}

fn inlined(survey: &Survey, wrapper: &Routine, passage: Passage<Callee>) -> Result<Rewrite, String> {
    let callee = if let Callee::Ours(it) = passage.callee { survey.facts.shapes.routine(it) } else { None };
    match callee.filter(|_| passage.receiver != Receiver::Parameter) {
        Some(callee) if !gives_the_same(survey, wrapper, callee) => {
            Err("Its callers would get another result.".to_owned())
        }
        Some(callee) => rewrites::redirect(survey, wrapper, callee, Kinship::Caller),
        None => Err("Each call has to become a call of a method on its first argument.".to_owned()),
    }
}

/// Whether the callee is hidden behind the wrapper, which alone calls it.
fn is_its_body(survey: &Survey, wrapper: &Routine, callee: &Routine) -> bool {
    let [ours, theirs] = [wrapper, callee].map(|it| survey.facts.symbol(it.symbol));
    ours.file == theirs.file
        && theirs.visibility < ours.visibility
        && callee.calls.len() == 1
        && survey.type_of(wrapper.symbol) == survey.type_of(callee.symbol)
}

/// The wrapper keeps its name and its callers, so it is the callee that must be free to go.
fn on_front(survey: &Survey, wrapper: &Routine, callee: &Routine) -> Draft {
    let (facts, id) = (survey.facts, wrapper.symbol);
    let [name, target] = [id, callee.symbol].map(|it| facts.qualified_name(it));
    let place = facts.place(facts.location(callee.symbol));
    let says_more = adds_words(&target, &name) || survey.has_comment_inside(id);
    let step = format!("Move the body of `{target}` at {place} into `{name}`");
    let hint = says_more.then(|| {
        INTENT.hints(&format!("The name at {place} may say what the code does."), format!("{step}."))
    });
    Draft::on(&RULE, facts, id, format!("`{name}` only forwards to `{target}`, which nothing else calls."))
        .removing(facts, id)
        .step(step)
        .rewriting(Err("Someone has to choose which of their comments and signatures stay.".to_owned()))
        .facing(adapter(survey, wrapper, callee).into_iter().chain(hint))
        .facing(shape_checks::on_signature(survey, callee))
}

fn family(
    survey: &Survey,
    wrapper: &Routine,
    callee: &Routine,
    forwarders: &Forwarders,
) -> Option<ShapeEvidence> {
    let (facts, holder) = (survey.facts, survey.type_of(wrapper.symbol));
    let size = forwarders.get(&(facts.symbol(wrapper.symbol).file, holder)).copied().unwrap_or_default();
    let is_private = facts.symbol(wrapper.symbol).visibility == Visibility::Private;
    let is_shared = wrapper.calls.iter().any(|call| call.at.file != facts.symbol(wrapper.symbol).file);
    if size >= SMALLEST_FACADE && !is_private && is_shared {
        return Some(FAMILY.refutes(format!("It is one of {size} functions that make a facade.")));
    }
    let is_kin = |it: &&Routine| {
        !is_private && it.symbol != callee.symbol && survey.type_of(it.symbol).is_some() == holder.is_some()
    };
    let at = facts.location(survey.same_name(wrapper).find(is_kin)?.symbol);
    Some(FAMILY.refutes(format!("It is the counterpart of its namesake at {}.", facts.place(at))).at(at))
}

/// `target` is the callee's qualified name.
fn intent(survey: &Survey, wrapper: &Routine, target: &str, is_elsewhere: bool) -> Option<ShapeEvidence> {
    let own = survey.facts.symbol(wrapper.symbol);
    // What is left where some code stood before it moved out.
    let is_left_behind = is_elsewhere && wrapper.calls.iter().all(|call| call.at.file == own.file);
    let settled_by =
        format!("Decide whether `{}` tells its callers something that `{target}` would not.", own.name);
    (survey.has_comment_inside(wrapper.symbol)
        || wrapper.calls.len() >= SHORTHAND
        || !is_left_behind && adds_words(&own.name, target))
    .then(|| INTENT.hints("Its name or its comment may say what this use of the callee is for.", settled_by))
}

fn adds_words(name: &str, other: &str) -> bool {
    let same = |one: &str, other: &str| {
        let has = |set: &[&str], word: &str| set.iter().any(|it| it.eq_ignore_ascii_case(word));
        one.eq_ignore_ascii_case(other) || SYNONYMS.iter().any(|set| has(set, one) && has(set, other))
    };
    let known = Vec::from_iter(other.split(['.', ':', '/']).flat_map(wording::words_of));
    let is_new = |word: &&str| {
        !FILLERS.contains(&word.to_lowercase().as_str()) && !known.iter().any(|it| same(it, word))
    };
    wording::words_of(name).iter().any(is_new)
}

fn library(name: &str) -> ShapeEvidence {
    ADAPTER.refutes(format!("It adapts `{name}`, from outside the repository."))
}

fn adapter(survey: &Survey, wrapper: &Routine, callee: &Routine) -> Option<ShapeEvidence> {
    let (ours, theirs) = (&wrapper.signature, &callee.signature);
    if let Some(how) = difference(survey, wrapper, callee) {
        return Some(ADAPTER.refutes(format!("It {how}.")));
    }
    // One type can be spelled with its path or without.
    let last_words = |it: Name| {
        Vec::from_iter(
            it.as_str()
                .split_inclusive(['<', '[', ',', ' ', '&', '*'])
                .filter_map(|part| part.rsplit(['.', ':']).next()),
        )
    };
    let differs = |one: Option<Name>, other: Option<Name>| {
        one.is_some() && one.map(last_words) != other.map(last_words)
    };
    // A callee that takes a union takes each of its members.
    let is_narrower = |one: Option<Name>, other: Option<Name>| {
        one.zip(other).is_some_and(|(one, other)| other.split('|').any(|it| it.trim() == one.as_str()))
    };
    let is_receiver = forwarding(wrapper).is_some_and(|it| it.receiver == Receiver::Parameter);
    let mut pairs = ours.parameters.iter().skip(usize::from(is_receiver)).zip(&theirs.parameters);
    let what = match () {
        _ if differs(ours.result, theirs.result)
            || pairs.clone().any(|(one, other)| {
                differs(one.declared, other.declared) && !is_narrower(one.declared, other.declared)
            }) =>
        {
            "types"
        }
        _ if pairs.any(|(one, other)| one.default.is_some() && one.default != other.default) => "defaults",
        _ if survey.is_async(wrapper.symbol) && !survey.is_async(callee.symbol) => "results",
        _ => return None,
    };
    let saw = format!("It has other {what} than `{}`.", survey.facts.qualified_name(callee.symbol));
    Some(ADAPTER.refutes(saw).at(survey.facts.location(callee.symbol)))
}

fn boundary(survey: &Survey, wrapper: &Routine, callee: SymbolId) -> Option<ShapeEvidence> {
    let (facts, hidden) = (survey.facts, survey.facts.symbol(callee));
    let is_less_visible = hidden.visibility < facts.symbol(wrapper.symbol).visibility
        || hidden.visibility == Visibility::Private;
    let call = wrapper.calls.iter().find(|call| {
        (is_less_visible && call.at.file != hidden.file)
            || (!facts.is_test_code(call.caller) && !survey.package_sees(call.at.file, hidden.file))
    })?;
    let saw = format!(
        "The caller at {} cannot reach `{}` itself.",
        facts.place(call.at),
        facts.qualified_name(callee)
    );
    Some(BOUNDARY.refutes(saw).at(call.at))
}

fn on_class(survey: &Survey, class: SymbolId, methods: &[&Routine]) -> Option<Draft> {
    let facts = survey.facts;
    let passages: Vec<_> = methods.iter().map(|it| forwarding(it)).collect::<Option<_>>()?;
    let Receiver::Field(field) = passages[0].receiver else { return None };
    let mut members = facts
        .graph
        .outgoing(facts.graph.symbol(class))
        .filter(|edge| edge.kind == EdgeKind::Hook)
        .filter_map(|edge| survey.symbol_at(edge.to));
    let has_state = members.any(|it| {
        facts.symbol(it).kind == arrears_model::SymbolKind::Field && facts.symbol(it).name != field
    });
    if passages.len() < 2
        || has_state
        || passages.iter().any(|it| it.receiver != Receiver::Field(field))
        || facts.symbol(class).traits.contains(SymbolTraits::ABSTRACT)
    {
        return None;
    }
    let hides = INTENT.hints(
        "It may be there to offer less than what it wraps.",
        format!("Decide whether `{field}` should stay hidden."),
    );
    let mut evidence = Vec::from_iter(shape_checks::outside_use(survey, class).into_iter().chain([hides]));
    for (method, passage) in methods.iter().zip(&passages) {
        evidence.extend(match passage.callee {
            Callee::Ours(callee) => facts
                .shapes
                .routine(callee)
                .and_then(|it| adapter(survey, method, it).or_else(|| boundary(survey, method, callee))),
            Callee::Outside(name) => Some(library(&name)),
            // A field of unknown type may hold anything, such as a list that the class gives a meaning.
            Callee::Unknown if method.stand_in.is_none() => return None,
            Callee::Unknown => None,
        });
        // The method that it forwards to is no rival to it.
        let mut own = shape_checks::on_signature(survey, method);
        own.retain(|it| {
            it.at.is_none()
                || it.at != method.stand_in.map(|rival| facts.location(rival))
                || survey.overrides(method.symbol)
        });
        evidence.extend(own);
    }
    let (name, place) = (facts.qualified_name(class), facts.place(facts.location(class)));
    let draft = Draft::on(
        &RULE,
        facts,
        class,
        format!("All {} methods of `{name}` only forward to its `{field}`.", methods.len()),
    )
    .removing(facts, class)
    .step(format!("Use what `{name}` wraps directly, and remove it at {place}"));
    Some(draft.facing(evidence))
}

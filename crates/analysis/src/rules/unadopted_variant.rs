//! `unadopted-variant`: a second version that the product never moved to.

use arrears_model::{ActionKind, Cause, Lens, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Draft, Method, Rule};
use crate::liveness::State;
use crate::shape_checks::{self, OUTSIDE_USE};
use crate::sites;
use crate::survey::Survey;

pub const RULE: Rule = Rule {
    name: "unadopted-variant",
    lens: Lens::SpeculativeGeneralization,
    action: ActionKind::Merge,
    method: Method::Shape { noun: "unadopted variant",
        obstacle: "Someone has to choose between adopting it and deleting it.", checks: &[&OUTSIDE_USE], draft },
    about: "\
A `V2` or `Next` variant stands beside its original, and the product uses only the original.

The name of the variant is that of the original with `V2` to `V9`, `Next`, `New` or `Experimental` at its
end, in camel or snake case. If nothing at all uses it and the `unused-code` lens runs too, that lens has the claim.",
    example: r#"
-- shop.py --
def total(prices):
    return sum(prices)

def total_v2(prices):
    return round(sum(prices), 2)

if __name__ == "__main__":
    print(total([1, 2]))
-- test_shop.py --
from shop import total, total_v2

def test_versions_agree():
    assert total([1]) == total_v2([1])
"#,
};

const SUFFIXES: &[&str] =
    &["Next", "New", "Experimental", "_next", "_new", "_experimental", "_NEXT", "_NEW", "_EXPERIMENTAL"];

/// The name of the original, if this is the name of a variant.
fn original_name(name: &str) -> Option<&str> {
    let numbered = name.strip_suffix(|c| matches!(c, '2'..='9'));
    let versioned = numbered.and_then(|rest| ["_v", "_V", "V"].iter().find_map(|it| rest.strip_suffix(it)));
    versioned.or_else(|| SUFFIXES.iter().find_map(|it| name.strip_suffix(it))).filter(|rest| !rest.is_empty())
}

fn draft(survey: &Survey) -> Vec<Draft> {
    let facts = survey.facts;
    let is_code = |id: &SymbolId| {
        let symbol = facts.symbol(*id);
        let is_callable =
            matches!(symbol.kind, SymbolKind::Function | SymbolKind::Component | SymbolKind::Method);
        (is_callable || symbol.kind.is_type())
            && facts.file(symbol.file).is_subject()
            && !facts.is_test_code(facts.graph.symbol(*id))
    };
    let symbols = || (0..facts.symbols.len()).map(SymbolId::new).filter(is_code);
    let key = |id: SymbolId, name| (facts.file(facts.symbol(id).file).package, survey.type_of(id), name);
    // `find` and `findNext` are two operations.
    let is_variant = |id: SymbolId| {
        facts.symbol(id).kind != SymbolKind::Method || facts.symbol(id).name.ends_with(char::is_numeric)
    };
    let variants: Vec<_> = symbols()
        .filter_map(|id| Some((id, original_name(facts.symbol(id).name.as_str())?)))
        .filter(|it| is_variant(it.0))
        .collect();
    let mut originals: FxHashMap<_, Option<SymbolId>> =
        variants.iter().map(|&(id, name)| (key(id, name), None)).collect();
    for id in symbols()
        .filter(|&it| !variants.is_empty() && survey.liveness.state(facts.graph.symbol(it)) == State::Used)
    {
        originals
            .entry(key(id, facts.symbol(id).name.as_str()))
            .and_modify(|found| *found = found.or(Some(id)));
    }
    let pairs = variants.iter().filter_map(|&(id, name)| Some((id, originals[&key(id, name)]?)));
    pairs.filter_map(|(variant, original)| draft_one(survey, variant, original)).collect()
}

fn draft_one(survey: &Survey, variant: SymbolId, original: SymbolId) -> Option<Draft> {
    let (facts, node) = (survey.facts, survey.facts.graph.symbol(variant));
    let (state, outside) = (survey.liveness.state(node), shape_checks::outside_use(survey, variant));
    let is_kept = || {
        survey
            .liveness
            .evidence_on(node)
            .iter()
            .any(|it| crate::checks::ALL[it.check].name == crate::checks::KEEP)
    };
    let is_unadopted = match state {
        State::Used => false,
        State::Dead => !survey.lenses.contains(&Lens::UnusedCode),
        State::TestOnly { doubted: false } => true,
        // Otherwise code that is itself in doubt uses it.
        _ => outside.is_some() || is_kept(),
    };
    if !is_unadopted
        || sites::declarations(facts, variant)[0] != variant
        || facts.symbol(variant).kind.is_type() != facts.symbol(original).kind.is_type()
    {
        return None;
    }
    let (name, old) = (facts.qualified_name(variant), facts.qualified_name(original));
    let mut draft =
        Draft::on(&RULE, facts, variant, format!("The product still uses `{old}`, and never `{name}`."))
            .removing(facts, variant)
            .step(format!(
                "Move the users of `{old}` to `{name}` at {}, or drop the variant",
                facts.place(facts.location(variant))
            ))
            .facing(outside);
    draft.related.extend(sites::of(facts, facts.graph.symbol(original)));
    Some(Draft { cause: Cause::Experimental, ..draft })
}

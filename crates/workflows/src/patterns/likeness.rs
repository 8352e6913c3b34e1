//! What a pattern that matches nothing may have meant. A wrong guess only holds a finding back.

use arrears_analysis::PathPattern;
use arrears_model::{DependencyId, Facts, FileId, Keep, NodeId, SymbolId, paths};

use super::spelling::has_wildcard;

/// The files that have a name, or a folder, like the last name in the pattern.
pub(super) fn files(facts: &Facts, pattern: &str) -> Vec<NodeId> {
    let pattern = pattern.to_lowercase().replace("[[]", "").replace("[]]", "");
    let parts = || pattern.rsplit(['/', '\\']).filter(|it| !it.is_empty());
    let stem = parts().map(paths::without_extension).find(|it| it.contains(char::is_alphanumeric));
    // With no name, as in `*.py`, there is only the extension to go by.
    let glob = stem.or(parts().next()).filter(|it| has_wildcard(it)).map(PathPattern::new);
    // In `shop.cart.rebate`, what looks like an extension is a symbol.
    let module = stem.filter(|_| parts().count() == 1).and_then(|it| it.rsplit('.').next());
    let is_like = |part: &str| {
        let own = paths::without_extension(part);
        glob.as_ref().is_some_and(|it| it.covers(own) || it.covers(part))
            || stem.is_some_and(|it| is_near(it, own))
            || module.is_some_and(|it| is_near(it, own))
    };
    let all = (0..facts.files.len()).map(FileId::new);
    all.filter(|&it| facts.file(it).path.to_lowercase().split('/').any(is_like))
        .map(|it| facts.graph.file(it))
        .collect()
}

pub(super) fn items(facts: &Facts, keep: &Keep) -> Vec<NodeId> {
    let pattern = PathPattern::new(&keep.path);
    let mut places = Vec::from_iter(
        (0..facts.files.len())
            .map(FileId::new)
            .filter(|&it| pattern.covers(&facts.file(it).path))
            .map(|it| facts.graph.file(it)),
    );
    if places.is_empty() {
        places = files(facts, &keep.path);
    }
    let symbols =
        (0..facts.symbols.len()).map(SymbolId::new).map(|it| (facts.symbol(it).name, facts.graph.symbol(it)));
    let dependencies = (0..facts.dependencies.len())
        .map(DependencyId::new)
        .map(|it| (facts.dependency(it).name, facts.graph.dependency(it)));
    let is_there = |node: NodeId| {
        facts.file_of(node).is_some_and(|it| places.binary_search(&facts.graph.file(it)).is_ok())
    };
    let Some(symbol) = &keep.symbol else {
        return places
            .iter()
            .copied()
            .chain(dependencies.map(|it| it.1).filter(|&it| is_there(it)))
            .collect();
    };
    let name = last_name(symbol);
    let is_like = |own: &str, node| {
        own == name || own == symbol || is_there(node) && (is_near(own, name) || is_near(own, symbol))
    };
    let alike =
        Vec::from_iter(symbols.chain(dependencies).filter(|(own, node)| is_like(own, *node)).map(|it| it.1));
    // With no such name left in its file, it may be any of the others there, renamed.
    let renamed = Some(&places[..]).filter(|it| it.len() == 1 && !alike.iter().any(|&it| is_there(it)));
    alike.iter().chain(renamed.unwrap_or_default()).copied().collect()
}

/// `rebate` for `Cart::rebate(int)`.
pub(super) fn last_name(symbol: &str) -> &str {
    let symbol = symbol.trim();
    let symbol = symbol.strip_suffix(')').and_then(|it| it.rsplit_once('(')).map_or(symbol, |it| it.0);
    symbol.rsplit(['.', ':', '#']).next().unwrap_or(symbol)
}

/// But for case, punctuation, and a slip in every four letters.
fn is_near(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|it| it.to_lowercase().replace(|it: char| !it.is_alphanumeric(), ""));
    let slips = one.len().max(other.len()) / 4;
    one.len().abs_diff(other.len()) <= slips && strsim::osa_distance(&one, &other) <= slips
}

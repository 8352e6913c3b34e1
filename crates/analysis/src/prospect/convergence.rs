//! Which friction points one design would fix together.

use arrears_model::wording::count;
use arrears_model::{CauseType, Degree, Friction};

/// Two points that might be one.
pub struct Pairing {
    /// Such as `f1+f3`.
    pub id: String,
    pub is_confident: bool,
    pub reason: String,
}

pub fn pairings(frictions: &[Friction]) -> Vec<Pairing> {
    let pairs = frictions
        .iter()
        .enumerate()
        .flat_map(|(at, one)| frictions[at + 1..].iter().map(move |other| (one, other)));
    pairs.filter_map(|(one, other)| pairing(one, other)).collect()
}

/// The IDs of the points in each cluster, in their order. `merges` are such as `f1+f3`.
pub fn clusters(frictions: &[Friction], merges: &[String]) -> Vec<Vec<String>> {
    let mut clusters = Vec::from_iter(frictions.iter().map(|it| vec![it.id.clone()]));
    for merge in merges {
        let is_named = |cluster: &Vec<String>| merge.split('+').any(|id| cluster.iter().any(|it| it == id));
        let Some(at) = clusters.iter().position(is_named) else { continue };
        let joined = clusters.extract_if(.., |it| is_named(it)).flatten().collect();
        clusters.insert(at, joined);
    }
    clusters
}

fn pairing(one: &Friction, other: &Friction) -> Option<Pairing> {
    let shared = |of: fn(&Friction) -> &Vec<String>| {
        let common = of(one).iter().filter(|it| of(other).contains(it)).count();
        (
            common,
            common > 0 && 2 * common >= of(one).len().max(of(other).len()),
            2 * common > of(one).len().min(of(other).len()),
        )
    };
    let ((symbols, is_same_code, _), (files, _, is_within)) =
        (shared(|it| &it.symbols), shared(|it| &it.files));
    let causes = [one, other].map(|it| it.root_cause.as_ref().map(|it| it.kind));
    let (is_confident, reason) = match causes {
        [Some(own), Some(theirs)] if own != theirs || own == CauseType::Other || symbols == 0 => return None,
        [Some(cause), Some(_)] => (
            is_same_code,
            format!(
                "Both come of {}, and they share {}.",
                cause.as_str().replace('_', " "),
                count(symbols, "symbol")
            ),
        ),
        _ if is_within && symbols > 0 && one.severity.max(other.severity) == Degree::High => (
            false,
            format!(
                "They share {} and {}, and one has no root cause yet.",
                count(files, "file"),
                count(symbols, "symbol")
            ),
        ),
        _ => return None,
    };
    Some(Pairing { id: format!("{}+{}", one.id, other.id), is_confident, reason })
}

//! Finds the claims that an ID stands for.

use arrears_model::{Claim, Collection, wording};

use crate::runs::Store;
use crate::{Context, Error, Result, collect};

pub(super) struct Target {
    pub id: String,
    pub claims: Vec<Claim>,
}

/// Saved runs come first: an ID that the user saw may depend on the options of its run.
pub(super) fn find(context: &Context<'_>, prefix: &str) -> Result<Target> {
    let store = Store::of(&context.place.root);
    for collection in collect::saved_results(context, &store) {
        if let Some(target) = find_in(collection, prefix)? {
            return Ok(target);
        }
    }
    find_in(collect::fresh_result(context)?, prefix)?.ok_or_else(|| {
        Error::new(
            format!("No claim or finding has an ID that starts with `{prefix}`."),
            "Run `arrears collect` and copy an ID from it, such as `f-03be77c1` or `c-9f2c41ab`.",
        )
    })
}

fn find_in(collection: Collection, prefix: &str) -> Result<Option<Target>> {
    let Collection { findings, mut claims, .. } = collection;
    let ids = findings.iter().map(|finding| &finding.id.0).chain(claims.iter().map(|claim| &claim.id.0));
    let Some(id) = only_match(ids.map(String::as_str), prefix)?.map(str::to_owned) else { return Ok(None) };
    match findings.iter().find(|finding| finding.id.0 == id) {
        Some(finding) => claims.retain(|claim| finding.claims.contains(&claim.id)),
        None => claims.retain(|claim| claim.id.0 == id),
    }
    Ok(Some(Target { id, claims }))
}

/// The `c-` or `f-` may be left off.
fn only_match<'a>(ids: impl Iterator<Item = &'a str>, prefix: &str) -> Result<Option<&'a str>> {
    let starts = |text: &str| !prefix.is_empty() && text.starts_with(prefix);
    let matches: Vec<_> = ids.filter(|id| starts(id) || id.get(2..).is_some_and(starts)).collect();
    match matches[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        [first, second, ..] => Err(Error::new(
            format!(
                "`{prefix}` starts {}, such as {first} and {second}.",
                wording::count(matches.len(), "ID")
            ),
            "Give more of the ID.",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_must_be_unique() {
        let find = |prefix| only_match(["f-12ab", "c-12cd", "c-34ef"].into_iter(), prefix);
        assert_eq!(["f-", "c-1", "34"].map(find), ["f-12ab", "c-12cd", "c-34ef"].map(|id| Ok(Some(id))));
        assert_eq!(["", "f-9"].map(find), [Ok(None), Ok(None)]);
        assert_eq!(find("12").unwrap_err().cause, "`12` starts 2 IDs, such as f-12ab and c-12cd.");
    }
}

//! Finds the claims that an ID stands for.

use arrears_model::{Claim, Doubt, Finding, wording};

use crate::{Error, Result};

pub(crate) struct Target {
    pub id: String,
    pub claims: Vec<Claim>,
    /// Its text, if the ID is a question's.
    pub question: Option<String>,
}

pub(crate) fn find<'a>(
    findings: &'a [Finding],
    doubts: &'a [Doubt],
    claims: impl Iterator<Item = &'a Claim> + Clone,
    prefix: &str,
) -> Result<Option<Target>> {
    let findings = findings.iter().map(|it| (&it.id.0, &it.claims));
    let mut groups = findings.chain(doubts.iter().map(|it| (&it.id, &it.claims)));
    let ids = groups.clone().map(|it| it.0).chain(claims.clone().map(|claim| &claim.id.0));
    let Some(id) = only_match(ids.map(String::as_str), prefix)? else { return Ok(None) };
    let group = groups.find(|it| it.0 == id);
    let is_meant = |claim: &&Claim| group.map_or(claim.id.0 == id, |it| it.1.contains(&claim.id));
    let question = doubts.iter().find(|it| it.id == id).map(|it| it.question.clone());
    Ok(Some(Target { id: id.to_owned(), claims: claims.filter(is_meant).cloned().collect(), question }))
}

pub(crate) fn unknown(prefix: &str) -> Error {
    Error::new(
        format!("No claim or finding has an ID that starts with `{prefix}`."),
        "Run `arrears collect` and copy an ID from it, such as `f-03be77c1` or `c-9f2c41ab`.",
    )
}

/// The `c-`, `f-` or `q-` may be left off.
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

//! Which claims a patch is to carry out.

use std::collections::BTreeSet;

use arrears_model::{Applicability, Claim, ClaimId, Lens, Status};

use super::request::Request;
use super::result::Skipped;
use crate::collect::Review;
use crate::{Error, Result};

pub(super) struct Choice {
    pub wanted: BTreeSet<ClaimId>,
    pub skipped: Vec<Skipped>,
}

pub(super) fn skip<'c>(
    claims: impl IntoIterator<Item = &'c Claim>,
    reason: &str,
) -> impl Iterator<Item = Skipped> {
    claims.into_iter().map(|it| Skipped {
        claim: it.id.clone(),
        is_mechanical: it.has_patch(),
        reason: reason.to_owned(),
    })
}

fn obstacle(claim: &Claim) -> &str {
    claim
        .fix
        .as_ref()
        .and_then(|it| it.obstacle.as_deref())
        .unwrap_or("It takes choices that a patch cannot make.")
}

/// For `--all`. `is_for_a_branch` if someone will read the result before it takes effect.
pub(super) fn all(review: &Review, request: &Request, is_for_a_branch: bool) -> Choice {
    let lenses =
        if request.lenses.is_empty() && is_for_a_branch { &[Lens::UnusedCode] } else { request.lenses };
    let mut choice = Choice { wanted: BTreeSet::new(), skipped: Vec::new() };
    for claim in
        review.validation.claims().filter(|it| it.status == Status::Finding && review.covers(it, lenses))
    {
        // Code that was written since may be work in progress.
        let unseen =
            review.run.as_ref().filter(|it| !is_for_a_branch && !request.closed_world && it.predates(claim));
        let reason = match (claim.applicability(), unseen) {
            (Applicability::Manual, _) => obstacle(claim).to_owned(),
            (_, Some(run)) => {
                format!("It is newer than run {}. Run `arrears collect` to see it first.", run.id)
            }
            (Applicability::NeedsReview, _) if lenses.is_empty() => {
                format!("It rewrites code that runs. Name it, or pass `--lens {}`.", claim.lens)
            }
            _ => {
                choice.wanted.insert(claim.id.clone());
                continue;
            }
        };
        choice.skipped.extend(skip([claim], &reason));
    }
    choice
}

pub(super) fn named(review: &Review, ids: &[String]) -> Result<Choice> {
    let mut choice = Choice { wanted: BTreeSet::new(), skipped: Vec::new() };
    for id in ids {
        let mut claims = Vec::new();
        for seen in review.find(id)?.claims {
            let id = &seen.id.0;
            let Some(claim) = review.claim(&seen.id) else {
                let cause = format!("{id} no longer holds: the code has changed since it was analysed.");
                return Err(Error::new(cause, "Run `arrears collect` again."));
            };
            if claim.status != Status::Finding {
                let changed =
                    if seen.status == Status::Finding { "has changed, and is no longer" } else { "is not" };
                let remedy = format!("Only findings can be patched. `arrears why {id}` has the evidence.");
                return Err(Error::new(format!("{id} {changed} a finding. {}", claim.reason), remedy));
            }
            claims.push(claim);
        }
        let (mechanical, manual): (Vec<_>, Vec<_>) = claims.into_iter().partition(|it| it.has_patch());
        if let ([], [claim, ..]) = (&mechanical[..], &manual[..]) {
            let remedy = "`arrears collect --format markdown` lists the steps.";
            return Err(Error::new(format!("{} cannot be patched. {}", claim.id.0, obstacle(claim)), remedy));
        }
        choice.wanted.extend(mechanical.into_iter().map(|it| it.id.clone()));
        choice.skipped.extend(manual.into_iter().flat_map(|it| skip([it], obstacle(it))));
    }
    Ok(choice)
}

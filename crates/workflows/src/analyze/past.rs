//! What `analyze` reads of earlier commits: the base of a diff, and the sizes and fates of precedents.

use arrears_analysis::analyze::{Archive, Diff, Subject, Terrain};
use arrears_facts::{Cache, Past};
use arrears_model::{Claim, History, Lens, Status};

use crate::collect::comparison::{Baseline, moves};
use crate::collect::{Review, scope};
use crate::loader::{Wanted, drop_in_background};
use crate::{Context, Error, Result, diff};

/// The merge base of `HEAD` and a ref.
pub(super) fn base(context: &Context<'_>, name: &str) -> Result<String> {
    let git = scope::repository(context.folders, "`--base`")?;
    let base = scope::merge_base(git, &scope::head(git)?, name)?;
    match diff::changed_paths(git, &base)?.is_empty() {
        true => Err(Error::new(
            format!("Nothing has changed since `{name}`."),
            "Name an earlier commit, or describe the change in words.",
        )),
        false => Ok(base),
    }
}

pub(super) fn diff_since(
    context: &Context<'_>,
    review: &Review,
    terrain: &Terrain,
    base: &str,
    text: &str,
) -> Result<Subject> {
    let git = scope::repository(context.folders, "`--base`")?;
    let past = arrears_facts::commit(git, base)?.aligned_with(review.snapshot)?;
    let before = review.loader.facts(
        &past,
        review.settings,
        Wanted { shapes: true, bindings: true, ..Wanted::default() },
    )?;
    let earlier = arrears_analysis::scout(&before, review.request).validate().into_claims();
    let present = Vec::from_iter(review.validation.claims().cloned());
    // Only history makes copies a finding, and that of the base has not weighed them.
    let new_in = |claims: &[Claim], baseline: Baseline| {
        let findings =
            claims.iter().filter(|it| it.status == Status::Finding && it.lens != Lens::Redundancy).cloned();
        Vec::from_iter(findings.filter(|it| baseline.lacks(it)))
    };
    let subject = terrain.changed(
        text,
        Diff {
            before: &before,
            files: &diff::diff(
                &diff::changed_paths(git, base)?,
                &past,
                review.snapshot,
                &moves(&before, review.facts),
            ),
            paid: new_in(&earlier, Baseline::new(&present, review.facts, &before)),
            incurred: new_in(&present, Baseline::new(&earlier, &before, review.facts)),
        },
    );
    drop_in_background(before);
    Ok(subject)
}

pub(super) struct Commits<'a> {
    pub past: Past<'a>,
    pub history: &'a History,
    pub cache: &'a Cache,
}

impl Archive for Commits<'_> {
    fn lines_changed(
        &self,
        commits: &[u32],
        extensions: &[&str],
    ) -> std::result::Result<Vec<Vec<(String, u32)>>, String> {
        let ids = Vec::from_iter(commits.iter().map(|&it| self.history.commits[it as usize].id.as_str()));
        let sizes = self.past.lines_changed(&ids, extensions, self.cache).map_err(|it| it.to_string())?;
        Ok(ids.into_iter().map(|it| sizes.get(it).cloned().unwrap_or_default()).collect())
    }

    fn later_fix(&self, commit: u32, paths: &[&str]) -> Option<u32> {
        self.past.later_fix(self.history, commit, paths).ok()?
    }
}

//! Keeps a patch away from the lines that git could not bring back.

use std::collections::BTreeSet;

use arrears_analysis::Chain;
use arrears_fix::Editor;
use arrears_git::Git;
use arrears_model::Change;
use arrears_vfs::decode;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::Result;
use crate::edits::Plan;

/// Takes the chains that would lose such lines out of the plan, and returns each with a file that has them.
pub(super) fn set_aside(git: Git, editor: &Editor, plan: &mut Plan) -> Result<Vec<(Chain, String)>> {
    let mut aside = Vec::new();
    loop {
        let at_risk = at_risk(git, &plan.changes);
        let Some((first, _)) = at_risk.first() else { return Ok(aside) };
        let version =
            |change: &Change| at_risk.iter().find(|it| it.0.path == change.path).map(|it| it.1.as_deref());
        let alone =
            Vec::from_iter(plan.chains.iter().map(|it| editor.changes(&it.removal).unwrap_or_default()));
        let blame = |is_guilty: &dyn Fn(&Change) -> bool| {
            let files =
                alone.iter().map(|changes| Some(changes.iter().find(|it| is_guilty(it))?.path.clone()));
            Some(Vec::from_iter(files)).filter(|it| it.iter().any(Option::is_some))
        };
        // Chains that are each harmless can together leave an import unused.
        let files = blame(&|change| version(change).is_some_and(|then| loses_work(change, then)))
            .or_else(|| blame(&|change| version(change).is_some()))
            .unwrap_or_else(|| vec![Some(first.path.clone()); alone.len()]);
        let mut rest = std::mem::take(&mut plan.blocked);
        for (chain, file) in std::mem::take(&mut plan.chains).into_iter().zip(files) {
            match file {
                Some(file) => aside.push((chain, file)),
                None => rest.push(chain),
            }
        }
        *plan = Plan::new(editor, rest)?;
    }
}

/// The changes that would lose such lines, each with what `HEAD` has.
pub(super) fn at_risk<'c>(git: Git, changes: &'c [Change]) -> Vec<(&'c Change, Option<Vec<u8>>)> {
    let paths = Vec::from_iter(changes.iter().map(|it| it.path.as_str()));
    // If git cannot show a file, it cannot restore it either.
    let mut committed = git.committed(&paths).unwrap_or_default();
    committed.resize(paths.len(), None);
    changes.iter().zip(committed).filter(|(change, then)| loses_work(change, then.as_deref())).collect()
}

/// It compares lines of text, since a checkout may have other line endings than the commit.
fn loses_work(change: &Change, committed: Option<&[u8]>) -> bool {
    let Some(committed) = committed else { return true };
    if committed == change.before {
        return false;
    }
    let texts = [committed, &change.before, change.after.as_deref().unwrap_or_default()];
    let [Some(then), Some(now), Some(next)] = texts.map(|it| decode(it.to_vec())) else { return true };
    // A diff may pair a blank line or a lone bracket with any other.
    let [then, now, next] = [&then, &now, &next]
        .map(|text| Vec::from_iter(text.lines().filter(|it| it.contains(char::is_alphanumeric))));
    let missing_from = |other: &[&str]| {
        let differences = capture_diff_slices(Algorithm::Patience, &now, other).into_iter();
        BTreeSet::from_iter(differences.filter(|it| it.tag() != DiffTag::Equal).flat_map(|it| it.old_range()))
    };
    !missing_from(&then).is_disjoint(&missing_from(&next))
}

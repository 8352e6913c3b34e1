//! Signs that something was learned the hard way.

use std::collections::BTreeMap;

use arrears_git::Git;
use arrears_model::wording::{count, list_some};
use arrears_model::{LessonProposal, Mistake, SweepInputs};

use crate::{Context, Result, lesson, plan};

/// How the subject of a commit that repairs an earlier one starts, in lower case.
const FIX_UPS: &[&str] =
    &["fixup", "squash!", "amend!", "oops", "fix typo", "fix lint", "fix format", "fix ci "];

/// Those that are recorded already are left out.
pub fn proposals(context: &Context<'_>, inputs: &SweepInputs) -> Result<Vec<LessonProposal>> {
    let history = Git::at(&context.folders.root).zip(inputs.base.as_ref());
    let commits =
        history.map(|(git, base)| git.commits_between(base, "HEAD")).transpose()?.unwrap_or_default();
    let starting = |starts: &'static [&str]| {
        commits
            .iter()
            .filter(|it| starts.iter().any(|start| (it.subject.to_lowercase() + " ").starts_with(start)))
    };
    let mut proposals =
        Vec::from_iter(starting(&["revert ", "revert:", "revert("]).map(|it| LessonProposal {
            category: Mistake::PrematureGuess,
            trigger: format!("The branch has the commit “{}”.", it.subject),
            cost: format!("A change to {} was made and undone.", count(it.paths.len(), "file")),
        }));
    let repairs = Vec::from_iter(starting(FIX_UPS).map(|it| format!("“{}”", it.subject)));
    proposals.extend((!repairs.is_empty()).then(|| LessonProposal {
        category: Mistake::RuleMiss,
        cost: format!("It took {}.", count(repairs.len(), "more commit")),
        trigger: format!("Earlier commits were repaired by {}.", list_some(repairs, 3)),
    }));

    let runs = Vec::from_iter(inputs.plan.iter().flat_map(|it| plan::earlier_runs(context, it)));
    let mut failures = BTreeMap::<&str, Vec<f64>>::new();
    for task in runs.iter().flat_map(|it| &it.tasks).filter(|it| it.status.is_failure()) {
        task.attempts.last().iter().for_each(|it| failures.entry(&it.command).or_default().push(it.seconds));
    }
    proposals.extend(failures.iter().filter(|it| it.1.len() > 1).map(|(command, seconds)| LessonProposal {
        category: Mistake::RetryBlind,
        trigger: format!("`{command}` failed in {} of the plan.", count(seconds.len(), "run")),
        cost: format!("Its last try in each took {:.1} s in all.", seconds.iter().sum::<f64>()),
    }));
    if !proposals.is_empty() {
        let recorded = lesson::list(context)?.lessons;
        proposals.retain(|it| recorded.iter().all(|known| known.trigger != it.trigger));
    }
    Ok(proposals)
}

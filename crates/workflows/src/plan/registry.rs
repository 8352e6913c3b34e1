//! Which branches and pull requests carry each plan, and `arrears plan audit`.

use std::collections::BTreeMap;

use arrears_git::Git;
use arrears_model::{BranchState, OverduePlan, PlanAudit, PlanBranch, PlanStatus, Work};

use super::Plan;
use crate::runs::Store;
use crate::{Context, Result, gh, ledger};

const FILE: &str = ".arrears/work.jsonl";

/// Links a plan to the current branch. It is a side line, so a failure is a warning.
pub fn record(context: &Context<'_>, plan: &str, pull_request: Option<u64>) {
    let record = || -> Result<()> {
        let Some(git) = Git::at(&context.folders.root) else { return Ok(()) };
        let Some(branch) = git.current_branch()? else { return Ok(()) };
        let default = git.default_branch(&branch)?.filter(|it| it.trim_start_matches("origin/") != branch);
        let Some(default) = default else { return Ok(()) };
        let _lock = Store::of(&context.folders.root).lock("work");
        let lines = ledger::read::<Work>(context, FILE, Work::SCHEMA)?;
        let mut known =
            lines.iter().flat_map(|it| &it.record).filter(|it| it.plan == plan && it.branch == branch);
        if known.any(|it| pull_request.is_none() || it.pull_request == pull_request) {
            return Ok(());
        }
        let base = git.merge_base("HEAD", &default)?;
        ledger::append(
            context,
            FILE,
            lines,
            &Work { schema: Work::SCHEMA.to_owned(), plan: plan.to_owned(), branch, base, pull_request },
        )
    };
    if let Err(error) = record() {
        (context.warn)(&format!("The branch is not recorded for this plan. {}", error.cause));
    }
}

/// The pull request that is recorded for a branch.
pub fn pull_request_of(context: &Context<'_>, branch: &str) -> Option<u64> {
    let lines = ledger::read::<Work>(context, FILE, Work::SCHEMA).ok()?;
    lines
        .into_iter()
        .rev()
        .filter_map(|it| it.record)
        .filter(|it| it.branch == branch)
        .find_map(|it| it.pull_request)
}

pub fn audit(context: &Context<'_>) -> Result<PlanAudit> {
    let lines = ledger::read::<Work>(context, FILE, Work::SCHEMA)?;
    ledger::report_damage(context, FILE, &lines);
    let mut plans = BTreeMap::<&str, BTreeMap<&str, &Work>>::new();
    for work in lines.iter().flat_map(|it| &it.record) {
        let known = plans.entry(&work.plan).or_default().entry(&work.branch).or_insert(work);
        *known = if work.pull_request.is_some() { work } else { known };
    }
    let mut audit = PlanAudit { schema: PlanAudit::SCHEMA, registered: plans.len(), plans: Vec::new() };
    let Some(git) = Git::at(&context.folders.root) else { return Ok(audit) };
    let default =
        git.default_branch(&git.current_branch()?.unwrap_or_default())?.unwrap_or("HEAD".to_owned());
    let landed = git.file(&default, FILE)?.and_then(arrears_vfs::decode).unwrap_or_default();
    let landed = Vec::from_iter(landed.lines().filter_map(|it| serde_json::from_str::<Work>(it).ok()));
    let state = |work: &Work| -> Result<BranchState> {
        let pull = work.pull_request.and_then(|it| gh::pull_request(&context.folders.root, Some(it)));
        let tip = git.commit(&format!("refs/heads/{}", work.branch))?;
        let tip = tip.or(git.commit(&format!("refs/remotes/origin/{}", work.branch))?);
        Ok(match (pull.as_ref().map(|it| it.state.as_str()), tip) {
            (Some("MERGED"), _) => BranchState::Merged,
            (Some("CLOSED"), _) => BranchState::Closed,
            (Some(_), _) => BranchState::Open,
            // A squash leaves no commit of the branch, but it does bring the branch's line of this file.
            _ if landed.iter().any(|it| (&it.plan, &it.branch) == (&work.plan, &work.branch)) => {
                BranchState::Merged
            }
            (_, None) => BranchState::Closed,
            (_, Some(tip))
                if work.base.as_ref() != Some(&tip)
                    && git.merge_base(&tip, &default)?.as_ref() == Some(&tip) =>
            {
                BranchState::Merged
            }
            _ => BranchState::Open,
        })
    };
    for (path, works) in plans.into_iter().filter(|it| context.folders.root.join(it.0).exists()) {
        let plan = Plan::at(context, path).inspect_err(|it| (context.warn)(&it.cause));
        let status = plan.ok().map(|it| it.document.front.status);
        let Some(status) = status.filter(|&it| it != PlanStatus::Complete) else { continue };
        let branch = |it: &Work| {
            Ok(PlanBranch { name: it.branch.clone(), pull_request: it.pull_request, state: state(it)? })
        };
        let branches = works.into_values().map(branch).collect::<Result<Vec<_>>>()?;
        let has = |state| branches.iter().any(|it| it.state == state);
        if has(BranchState::Merged) && !has(BranchState::Open) {
            audit.plans.push(OverduePlan { plan: path.to_owned(), status, branches });
        }
    }
    Ok(audit)
}

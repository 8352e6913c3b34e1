//! `arrears plan close`: the decision to close a plan, and its record in the plan.

use arrears_git::Git;
use arrears_model::wording::count;
use arrears_model::{
    Choice, Closeout, Decision, Gate, PlanStatus, PlanSync, PlanVerdict, Question, Readiness,
};

use super::{Checking, Plan, assess, earlier_runs, registry};
use crate::gates::{Answers, Ending};
use crate::runs::{Run, Stages, Start};
use crate::{Context, Error, Result, gh, shell};

pub const GATE: &str = "close-plan";
const SECTION: &str = "Closeout status";
/// How the lines start that arrears writes there. Any others are a person's.
const OWN_LINES: &[&str] = &[
    "- Decision: ",
    "- Date: ",
    "- Verdict: ",
    "- Command: ",
    "- Cost estimate: ",
    "- Remains: ",
    "- The question reopens ",
];

pub fn close<'a>(
    context: &'a Context<'a>,
    file: &str,
    checking: Checking,
    pull_request: Option<u64>,
    (start, answers): (Start, Answers<'a>),
) -> Result<Ending<Closeout>> {
    answers.ensure_among(&[GATE])?;
    let mut plan = Plan::open(context, file)?;
    if plan.document.front.status == PlanStatus::Complete {
        return Err(Error::new(
            format!("{} is Complete already.", plan.path),
            "To reopen it, edit its `status`.",
        ));
    }
    let command = format!("plan close {}{}", shell::quote(file), checking.flags());
    let run = Run::open(context, "closeout", &start, &serde_json::json!({ "plan": plan.path }))?;
    let mut stages = Stages { context, run, answers };
    let mut steps = || {
        let readiness = assess(context, &plan, checking)?;
        registry::record(context, &plan.path, pull_request);
        let gate = Gate {
            id: GATE.to_owned(),
            notes: readiness.remains.clone(),
            questions: vec![question(&readiness)],
        };
        let reply = stages.answers.ask(gate);
        if stages.answers.is_dismissed() {
            leave_pending(context, &mut plan, &readiness)?;
        }
        Ok(decide(context, &mut plan, &reply?[GATE], readiness, &command)?)
    };
    let result = steps();
    stages.end(&command, result)
}

pub fn question(readiness: &Readiness) -> Question {
    let options = vec![
        Choice::new(Decision::Complete.as_str(), "Mark Complete")
            .described("It applies only if the verdict is READY then."),
        Choice::new(Decision::KeepOpen.as_str(), "Keep it open")
            .described("What remains is written into the plan."),
    ];
    let recommended =
        if readiness.verdict == PlanVerdict::Ready { Decision::Complete } else { Decision::KeepOpen };
    let text = format!("Close the plan {}? It is {}.", readiness.plan_id, readiness.verdict);
    Question::single(GATE, &text, options, recommended.as_str())
}

/// `readiness` is fresh, and `command` is what found it.
pub fn decide(
    context: &Context<'_>,
    plan: &mut Plan,
    answer: &[String],
    mut readiness: Readiness,
    command: &str,
) -> Result<Closeout> {
    let decision = match answer.concat() == Decision::Complete.as_str() {
        true if readiness.verdict == PlanVerdict::Ready => Decision::Complete,
        true => Decision::Refused,
        false => Decision::KeepOpen,
    };
    let cost = cost(context, &plan.path);
    let mut record =
        heading(context, if decision == Decision::Complete { "Complete" } else { "kept open" }, &readiness);
    record.push(format!("- Command: `arrears {command}`"));
    if decision == Decision::Complete {
        record.push(format!("- Cost estimate: {cost}"));
        readiness.status = PlanStatus::Complete;
    } else {
        record.extend(
            readiness.remains.iter().map(|it| format!("- Remains: {}", it.replace(char::is_control, " "))),
        );
        let reopener = match readiness.verdict {
            PlanVerdict::Ready => "its branches have merged, which `arrears plan audit` reports".to_owned(),
            _ => format!("`arrears plan readiness {} --execute` says READY", shell::quote(&plan.path)),
        };
        record.push(format!("- The question reopens when {reopener}."));
    }
    plan.edit(context, |document| {
        if decision == Decision::Complete {
            document.set_status(PlanStatus::Complete)?;
        }
        document.set_section(SECTION, &record.join("\n"), OWN_LINES)
    })?;
    Ok(Closeout { schema: Closeout::SCHEMA, decision, readiness, cost })
}

pub fn leave_pending(context: &Context<'_>, plan: &mut Plan, readiness: &Readiness) -> Result<()> {
    plan.edit(context, |it| {
        it.set_section(SECTION, &heading(context, "pending", readiness).join("\n"), OWN_LINES)
    })
}

fn heading(context: &Context<'_>, decision: &str, readiness: &Readiness) -> Vec<String> {
    vec![
        format!("- Decision: {decision}"),
        format!("- Date: {}", context.clock.today()),
        format!("- Verdict: {}", readiness.verdict),
    ]
}

fn cost(context: &Context<'_>, plan: &str) -> String {
    let runs = earlier_runs(context, plan);
    let attempts = Vec::from_iter(runs.iter().flat_map(|it| &it.tasks).flat_map(|it| &it.attempts));
    if attempts.is_empty() {
        return "unknown, since no run log has a command".to_owned();
    }
    let seconds = attempts.iter().map(|it| it.seconds).sum::<f64>();
    format!("{seconds:.1} s for {} in {}", count(attempts.len(), "command"), count(runs.len(), "logged run"))
}

/// Closes the linked issue, once the default branch has the plan as Complete.
pub fn sync(context: &Context<'_>, file: &str) -> Result<PlanSync> {
    let (plan, root) = (Plan::open(context, file)?, &context.folders.root);
    let issue = plan.document.front.issue.as_deref().map(|it| it.trim_start_matches('#'));
    let issue =
        issue.filter(|it| it.parse::<u64>().is_ok() || it.starts_with("https://")).ok_or_else(|| {
            Error::new(
                format!("{} links no issue.", plan.path),
                "Give its number or its address as `issue` in the front matter.",
            )
        })?;
    let merged = || {
        let git = Git::at(root)?;
        let default = git
            .default_branch("")
            .ok()?
            .or_else(|| git.default_branch(&git.current_branch().ok()??).ok()?)?;
        Plan::of(&plan.path, git.file(&default, &plan.path).ok()??).ok()
    };
    if merged().is_none_or(|it| it.document.front.status != PlanStatus::Complete) {
        return Err(Error::new(
            format!("The edit that marks {} Complete has not merged into the default branch.", plan.path),
            "Close the plan, merge its pull request and run `git fetch`. Then use `--sync` again.",
        ));
    }
    let comment = format!("The plan `{}` is Complete.", plan.path);
    gh::run(
        root,
        &["issue", "close", issue, "--comment", &comment],
        "",
        &format!("close issue {issue}"),
        "Check the `issue` of the plan.",
    )?;
    Ok(PlanSync { schema: PlanSync::SCHEMA, issue: issue.to_owned(), plan: plan.path.clone() })
}

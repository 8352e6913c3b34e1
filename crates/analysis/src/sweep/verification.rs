//! Source 7: what has not been shown to work.

use arrears_model::{Attempt, Factor, FileTraits, FollowUpKind};

use super::{Found, Harvest, Work, names};

pub enum Unverified {
    /// One of the project's own commands, which `file` names.
    Failed { attempt: Attempt, file: String },
    /// These tasks have a check, and neither this sweep nor a logged run has run it.
    NotRun { plan: String, tasks: Vec<String>, command: String },
    /// It has neither a check nor a logged run.
    NoEvidence { plan: String, task: String, line: u32 },
}

pub fn harvest(work: &Work, harvest: &mut Harvest) {
    for gap in work.unverified {
        let (found, check) = match gap {
            Unverified::Failed { attempt, file } => {
                let found = Found {
                    kind: FollowUpKind::FailedCheck,
                    path: file,
                    line: None,
                    key: &attempt.command,
                    title: format!("Make `{}` pass", attempt.command),
                    evidence: format!(
                        "{}. {}",
                        attempt.outcome(),
                        attempt.output.lines().last().unwrap_or_default()
                    )
                    .trim_end()
                    .to_owned(),
                    finish_line: "It exits with 0.".to_owned(),
                    risk: Factor::new(3, "the project's own check fails"),
                    cheapness: Factor::new(2, "its size is not known"),
                };
                (found, Some(&attempt.command))
            }
            Unverified::NotRun { plan, tasks, command } => {
                let found = Found {
                    kind: FollowUpKind::CheckNotRun,
                    path: plan,
                    line: None,
                    key: "",
                    title: format!("Run the checks of {}", names(tasks)),
                    evidence: "Their steps are ticked, and no run shows that their `skip_if` passes."
                        .to_owned(),
                    finish_line: format!("`{command}` finds them DONE."),
                    risk: Factor::new(2, "the work is taken on trust"),
                    cheapness: Factor::new(3, "it takes one command"),
                };
                (found, Some(command))
            }
            Unverified::NoEvidence { plan, task, line } => {
                let found = Found {
                    kind: FollowUpKind::UnprovenTask,
                    path: plan,
                    line: Some(*line),
                    key: task,
                    title: format!("Give task `{task}` a check"),
                    evidence: "It has no open step, and nothing shows that it is done.".to_owned(),
                    finish_line: "It has a `skip_if`, or a run in which it passed.".to_owned(),
                    risk: Factor::new(2, "the work is taken on trust"),
                    cheapness: Factor::new(2, "it takes one check"),
                };
                (found, None)
            }
        };
        let follow_up = harvest.add(work, found);
        check.into_iter().for_each(|it| follow_up.check.clone_from(it));
        if follow_up.kind == FollowUpKind::FailedCheck {
            follow_up.blast_radius = Factor::new(3, "it holds up everyone's work");
        }
    }
    for (file, diff) in work.touched() {
        let is_broken =
            |file: &arrears_model::File| file.language.is_some() && !file.traits.contains(FileTraits::PARSED);
        let was_broken = diff.old_path.as_ref().and_then(|it| work.before.file_at(it)).is_some_and(is_broken);
        let file = work.after.file(file);
        let gap = work.after.gaps.iter().find(|it| it.file == diff.path && it.line.is_some());
        if let Some(gap) =
            gap.filter(|_| is_broken(file) && !was_broken && file.traits.contains(FileTraits::MAINTAINED))
        {
            let found = Found {
                kind: FollowUpKind::Unparsed,
                path: &diff.path,
                line: gap.line,
                key: "",
                title: format!("Make `{}` parse", arrears_model::paths::file_name(&diff.path)),
                evidence: format!("No other check could read it: {}.", gap.reason.trim_end_matches('.')),
                finish_line: "The file parses.".to_owned(),
                risk: Factor::new(3, "it may not even load"),
                cheapness: Factor::new(3, "the parser names the line"),
            };
            harvest.add(work, found);
        }
    }
}

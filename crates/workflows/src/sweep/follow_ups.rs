//! Doing what was chosen: by patch, by a judge, or as tasks of the plan.

use std::collections::BTreeSet;

use arrears_analysis::sweep::Note;
use arrears_fix::Editor;
use arrears_model::wording::list_some;
use arrears_model::{Fate, FollowUp, FollowUpKind, Status, Timing};

use super::change::Change;
use super::trace::{Standing, Trace};
use super::verification::{self, Verification};
use super::{Sweeper, questions};
use crate::edits::Plan;
use crate::gates::{Answers, Reply};
use crate::plan::NewTask;
use crate::{Error, Result, collect, edits};

impl Sweeper<'_> {
    pub(super) fn follow_up(
        &mut self,
        reply: &Reply,
        answers: &Answers,
        change: &Change,
        verification: &Verification,
    ) -> Result<()> {
        questions::take_answers(&mut self.sweep.candidates, reply);
        let mut patched = Vec::new();
        for item in
            self.sweep.candidates.iter_mut().filter(|it| it.fate == Fate::Open && !it.claims.is_empty())
        {
            match self.request.apply || answers.is_explicit(&questions::own_question(item)) {
                true => patched.push(item.id.clone()),
                false => item.result = Some("A patch takes a tick of your own, or `--apply`.".to_owned()),
            }
        }
        let is_patched = !patched.is_empty() && self.patch(&patched, change, verification)?;
        if self.implement(change, verification)? || is_patched {
            self.look_again(verification)?;
        }
        self.update_plan();
        Ok(())
    }

    /// Whether the working tree has changed.
    fn patch(&mut self, ids: &[String], change: &Change, verification: &Verification) -> Result<bool> {
        let (context, uncommitted) = (self.context, change.uncommitted.as_deref().unwrap_or_default());
        let mut items = Vec::from_iter(self.sweep.candidates.iter_mut().filter(|it| ids.contains(&it.id)));
        let changes = collect::review(context, None, false, |review| {
            let editor = Editor::new(
                arrears_facts::registry(),
                review.snapshot,
                review.facts,
                review.validation.files_in_use(),
            );
            let plan_for = |items: &[&mut FollowUp]| {
                let wanted = BTreeSet::from_iter(items.iter().flat_map(|it| &it.claims));
                let chains = review
                    .validation
                    .chains(|it| it.status == Status::Finding && it.is_removal() && wanted.contains(&it.id));
                Plan::new(&editor, chains)
            };
            items.retain_mut(|item| {
                let checked = plan_for(&[item]).map_err(|it| it.cause);
                let checked = checked.and_then(|it| vet(&it, item, uncommitted));
                let is_sound = checked.is_ok();
                item.result = Some(checked.unwrap_or_else(|it| it));
                is_sound
            });
            Ok(plan_for(&items)?.changes)
        })?;
        let Some(backup) = edits::apply(&context.folders.root, &changes)? else { return Ok(false) };
        let permission = self.request.checking.permission;
        for (permission, command) in
            permission.iter().flat_map(|it| verification.passed.iter().map(move |own| (it, own)))
        {
            let attempt = permission.run(context, command, verification::timeout(change));
            if !attempt.as_ref().is_ok_and(|it| it.exit == Some(0)) {
                let edited = edits::Lock::wait(&context.folders.root)?.revert(&backup)?;
                if !edited.is_empty() {
                    let edited = list_some(edited, 3);
                    return Err(Error::new(
                        format!("The patch was taken back, but not from {edited}, which changed meanwhile."),
                        format!(
                            "See what is left of it with `git diff`. The copies are in {}.",
                            backup.name()
                        ),
                    ));
                }
                let result = format!("The patch was taken back, since {}.", attempt?.outcome());
                items.iter_mut().for_each(|it| it.result = Some(result.clone()));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// An item is closed only when a fresh harvest no longer has it. There is one round, so what is new is filed.
    fn look_again(&mut self, verification: &Verification) -> Result<()> {
        let change = Change::read(self.context, self.sweep.inputs.base.as_deref(), None)?;
        self.latest = change.harvest(self.context, &self.papers, &verification.gaps, &self.settled);
        change.release();
        let (root, mut fresh, traces) =
            (&self.context.folders.root, self.latest.follow_ups.clone(), Trace::all(&self.sweep));
        for (item, trace) in self.sweep.candidates.iter_mut().zip(traces) {
            match trace.standing(root, &self.latest) {
                Standing::Open(still) => fresh.retain(|it| it.id != still.id),
                Standing::Unknown(_) => {}
                Standing::Finished => {
                    item.fate = Fate::Closed;
                    item.result.get_or_insert("It went with another follow-up.".to_owned());
                }
            }
        }
        self.sweep.candidates.extend(fresh);
        Ok(())
    }

    /// An open item becomes a task. A NOW row of the plan is one already, and turns LATER if it is declined.
    fn update_plan(&mut self) {
        let is_now_row =
            |it: &&Note| it.timing == Some(Timing::Now) && Some(&it.file) == self.sweep.inputs.plan.as_ref();
        let rows =
            Vec::from_iter(self.papers.notes().into_iter().filter(is_now_row).map(|it| it.text.clone()));
        let Some(plan) = &mut self.papers.plan else { return };
        for item in &mut self.sweep.candidates {
            let row = rows.iter().find(|it| item.kind == FollowUpKind::Note && item.evidence.ends_with(*it));
            let edited = match (item.fate, row) {
                (Fate::Declined, Some(row)) => plan.edit(self.context, |it| it.postpone(row)),
                (Fate::Open, None) if item.kind != FollowUpKind::CheckNotRun => {
                    plan.edit(self.context, |document| {
                        let is_free = |id: &String| document.front.tasks.iter().all(|it| it.id != *id);
                        let id = (1..u32::MAX).map(|it| format!("F{it}")).find(is_free).unwrap_or_default();
                        document.add_task(&task(&id, item))?;
                        let earlier = item.result.take().map(|it| it + " ").unwrap_or_default();
                        item.result = Some(format!("{earlier}It is task `{id}` of the plan."));
                        Ok(())
                    })
                }
                _ => Ok(()),
            };
            if let Err(error) = edited {
                (self.context.warn)(&format!("The plan does not show {}. {}", item.id, error.cause));
            }
        }
    }
}

/// What the patch of one item does, or why it is not applied.
fn vet(plan: &Plan, item: &FollowUp, uncommitted: &[String]) -> std::result::Result<String, String> {
    if let Some(obstacle) = plan.blocked.iter().find_map(|it| it.obstacle.as_ref()) {
        return Err(format!("It cannot be patched: {obstacle}."));
    }
    match plan.changes.iter().find(|it| item.caution.is_none() && uncommitted.contains(&it.path)) {
        Some(change) => {
            Err(format!("Its patch edits {}, which has changes that are not committed.", change.path))
        }
        None if plan.changes.is_empty() => {
            Err("A fresh analysis does not confirm it, so it is not patched.".to_owned())
        }
        None => Ok(format!(
            "A patch changed {}. It is not committed.",
            list_some(plan.changes.iter().map(|it| it.path.clone()).collect(), 5)
        )),
    }
}

fn task(id: &str, item: &FollowUp) -> NewTask {
    NewTask {
        id: id.to_owned(),
        title: item.title.clone(),
        depends_on: Vec::new(),
        files: vec![item.path.clone()],
        skip_if: Some(item.check.clone()),
        steps: vec![format!("`{}`: {}", item.place(), item.finish_line)],
    }
}

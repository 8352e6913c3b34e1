//! Runs the tasks, a wave at a time.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrears_model::analyze::{Pattern, TaskStatus};
use rayon::prelude::*;

use super::board::{self, Board, Discovery};
use super::outcome::{Briefing, Outcome, reads_the_same};
use super::tasks::{Task, Tasks, Wave};
use super::worker::Worker;
use crate::Result;
use crate::runs::Stages;

const OUTCOMES: &str = "outcomes";

/// The whole of what each task gave, by its ID. A cell has room only for a summary.
type Outcomes = BTreeMap<String, Outcome>;

pub struct Waves {
    pub tasks: Tasks,
    pub outcomes: Outcomes,
    /// What people and other programs put on the board.
    pub outside: Vec<Discovery>,
}

impl Waves {
    pub fn run(
        stages: &mut Stages,
        tasks: Tasks,
        worker: &Worker,
        concurrency: NonZeroUsize,
        is_stale: bool,
    ) -> Result<Self> {
        let (context, board) = (stages.context, Board(stages.run.file(board::FILE)));
        let mut waves =
            Self { tasks, outcomes: stages.kept(OUTCOMES)?.unwrap_or_default(), outside: Vec::new() };
        if is_stale {
            waves.reopen(|_| true);
        }
        let mut trouble = None;
        for wave in Wave::ALL {
            let is_due = |task: &&Task| task.wave == wave && task.status == TaskStatus::Pending;
            let due = Vec::from_iter(waves.tasks.all.iter().filter(is_due).cloned());
            if due.is_empty() {
                continue;
            }
            stages.run.start_stage(wave.name());
            context.progress.begin(&format!("Wave {}: {}", wave as u8, wave.name()), Some(due.len() as u64));
            trouble = waves.read(&board).err().or(trouble);
            let briefing =
                Briefing { tasks: &waves.tasks.all, outcomes: &waves.outcomes, outside: &waves.outside };
            let progress = context.progress;
            let work = |task: &Task| {
                let done = catch_unwind(AssertUnwindSafe(|| worker.work(task, &briefing)));
                let done = done.unwrap_or_else(|_| Err("It stopped at a fault in arrears.".to_owned()));
                let posted =
                    board.post(&done.as_ref().map(|it| worker.discoveries(task, it)).unwrap_or_default());
                progress.step();
                (done, posted)
            };
            let results: Vec<_> =
                match rayon::ThreadPoolBuilder::new().num_threads(concurrency.get().min(due.len())).build() {
                    Ok(pool) => pool.install(|| due.par_iter().with_max_len(1).map(work).collect()),
                    Err(_) => due.iter().map(work).collect(),
                };
            waves.reopen(|task| {
                due.iter().any(|it| task.deps.contains(&it.id) || task.context_from.contains(&it.id))
            });
            for (task, (done, posted)) in due.iter().zip(results) {
                waves.merge(&task.id, done);
                trouble = trouble.or(posted.err());
            }
            // In this order, no task is ever completed without its outcome.
            stages.keep(OUTCOMES, &waves.outcomes);
            waves.tasks.save(&mut stages.run);
            stages.run.finish_stage();
        }
        trouble = waves.read(&board).err().or(trouble);
        trouble.iter().for_each(|it| (context.warn)(&format!("Cannot use {}: {it}.", board::FILE)));
        Ok(waves)
    }

    fn read(&mut self, board: &Board) -> std::io::Result<()> {
        self.outside = board.read()?;
        self.outside.retain(|own| self.tasks.all.iter().all(|it| it.id != own.worker));
        Ok(())
    }

    /// Makes some tasks pending again. What a person completed stays so.
    fn reopen(&mut self, is_outdated: impl Fn(&Task) -> bool) {
        for task in
            self.tasks.all.iter_mut().filter(|it| it.status == TaskStatus::Completed && is_outdated(it))
        {
            if self.outcomes.contains_key(&task.id) {
                task.status = TaskStatus::Pending;
            }
        }
    }

    fn merge(&mut self, id: &str, done: std::result::Result<Outcome, String>) {
        let Some(task) = self.tasks.all.iter_mut().find(|it| it.id == id) else { return };
        // Only what the task itself wrote is replaced.
        let earlier = self.outcomes.remove(id);
        task.score = task.score.filter(|&it| Some(it) != earlier.as_ref().and_then(Outcome::score));
        let (before, now) = (
            earlier.map(|it| it.cells()).unwrap_or_default(),
            done.as_ref().map(Outcome::cells).unwrap_or_default(),
        );
        for (cell, before, now) in
            [(&mut task.findings, before.0, now.0), (&mut task.recommendations, before.1, now.1)]
        {
            *cell = if cell.is_empty() || !before.is_empty() && reads_the_same(cell, &before) {
                now
            } else {
                cell.clone()
            };
        }
        match done {
            Ok(outcome) => {
                (task.status, task.score, task.error) =
                    (TaskStatus::Completed, task.score.or(outcome.score()), String::new());
                self.outcomes.insert(id.to_owned(), outcome);
            }
            Err(error) => (task.status, task.error) = (TaskStatus::Failed, error),
        }
    }

    /// Each task that completed, with what it gave unless a person completed it.
    pub fn completed(&self, wave: Wave) -> impl Iterator<Item = (&Task, Option<&Outcome>)> {
        self.tasks
            .in_wave(wave)
            .filter(|it| it.status == TaskStatus::Completed)
            .map(|it| (it, self.outcomes.get(&it.id)))
    }

    pub fn posted(&self, kind: &str) -> impl Iterator<Item = &Discovery> {
        self.outside.iter().filter(move |it| it.kind == kind)
    }

    pub fn patterns(&self) -> Vec<Pattern> {
        let own = self.completed(Wave::Explore).filter_map(|(_, outcome)| match outcome? {
            Outcome::Explored(exploration) => Some(exploration.patterns.clone()),
            _ => None,
        });
        let posted = self.posted("code_pattern").filter_map(|it| {
            Some(Pattern { name: it.text("name")?, description: it.text("description").unwrap_or_default() })
        });
        own.flatten().chain(posted).collect()
    }
}

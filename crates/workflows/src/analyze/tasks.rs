//! `tasks.csv`, which says what a run has to do and what came of it.

use std::{fs, io};

use arrears_model::Issue;
use arrears_model::analyze::{Angle, Dimension, Mode, TaskStatus};
use arrears_model::wording::list_some;

use super::{Options, sheet};
use crate::runs::{Run, Stages};
use crate::{Error, Result, files};

pub const FILE: &str = "tasks.csv";
pub const LONGEST_FINDINGS: usize = 500;
#[rustfmt::skip]
const COLUMNS: [&str; 13] = [
    "id", "title", "description", "dimension", "analysis_type", "deps", "context_from", "wave", "status", "findings", "score", "recommendations", "error",
];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Wave {
    Explore = 1,
    Score,
    Decide,
}

impl Wave {
    pub const ALL: [Self; 3] = [Self::Explore, Self::Score, Self::Decide];

    pub fn name(self) -> &'static str {
        match self {
            Self::Explore => "explore",
            Self::Score => "score",
            Self::Decide => "decide",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub description: String,
    /// An angle, a dimension, or the ID of an issue.
    pub dimension: String,
    pub wave: Wave,
    pub deps: Vec<String>,
    pub context_from: Vec<String>,
    pub status: TaskStatus,
    pub findings: String,
    pub score: Option<u8>,
    pub recommendations: String,
    pub error: String,
    /// In the columns that a person added.
    extras: Vec<String>,
}

#[derive(Default)]
pub struct Tasks {
    pub all: Vec<Task>,
    extra_columns: Vec<String>,
}

/// The member of a closed set that a cell names.
pub fn among<T: Copy + ToString>(all: &[T], cell: &str) -> Option<T> {
    all.iter().copied().find(|it| it.to_string().eq_ignore_ascii_case(&cell.replace([' ', '_'], "-")))
}

/// A spreadsheet may give it decimals.
fn whole_number(cell: &str) -> Option<u8> {
    let (whole, decimals) = cell.split_once(['.', ',']).unwrap_or((cell, ""));
    whole.parse().ok().filter(|_| decimals.bytes().all(|it| it == b'0'))
}

impl Task {
    /// `cell` gives the text in a column. An error is a clause.
    fn parse(cell: impl Fn(&str) -> String, extras: Vec<String>) -> std::result::Result<Self, String> {
        let bad =
            |column: &str, wanted: &str| format!("`{column}` is `{}`, and has to be {wanted}", cell(column));
        let (kind, number) = (cell("analysis_type"), cell("wave"));
        let by_kind = Wave::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&kind));
        let by_number = Wave::ALL.into_iter().find(|&it| Some(it as u8) == whole_number(&number));
        let wave = match (by_kind, by_number) {
            (None, _) if !kind.is_empty() => return Err(bad("analysis_type", "explore, score or decide")),
            (Some(wave), own) if own != Some(wave) && !number.is_empty() => {
                return Err(bad("wave", &format!("{} for this `analysis_type`", wave as u8)));
            }
            (one, other) => one.or(other).ok_or_else(|| bad("wave", "1, 2 or 3"))?,
        };
        let status = match cell("status").as_str() {
            "" => TaskStatus::Pending,
            text => among(TaskStatus::ALL, text)
                .ok_or_else(|| bad("status", "pending, completed, failed or skipped"))?,
        };
        let score = match cell("score").as_str() {
            "" => None,
            text => Some(
                whole_number(text)
                    .filter(|&it| it <= 100)
                    .ok_or_else(|| bad("score", "a whole number from 0 to 100"))?,
            ),
        };
        let ids = |column| {
            cell(column)
                .split([';', ','])
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect()
        };
        Ok(Self {
            id: Some(cell("id")).filter(|it| !it.is_empty()).ok_or("it has no `id`")?,
            title: cell("title"),
            description: cell("description"),
            dimension: cell("dimension"),
            wave,
            deps: ids("deps"),
            context_from: ids("context_from"),
            status,
            findings: cell("findings"),
            score,
            recommendations: cell("recommendations"),
            error: cell("error"),
            extras,
        })
    }

    fn cells(&self) -> Vec<String> {
        let own = [
            &self.id,
            &self.title,
            &self.description,
            &self.dimension,
            self.wave.name(),
            &self.deps.join(";"),
            &self.context_from.join(";"),
            &(self.wave as u8).to_string(),
            self.status.as_str(),
            &self.findings,
            &self.score.map(|it| it.to_string()).unwrap_or_default(),
            &self.recommendations,
            &self.error,
        ];
        own.into_iter().map(str::to_owned).chain(self.extras.iter().cloned()).collect()
    }
}

impl Tasks {
    /// Those that the run has, or else the usual ones.
    pub fn open(stages: &mut Stages, options: &Options, issues: &[Issue]) -> Result<Self> {
        if let Some(tasks) = Self::read(&stages.run)? {
            return Ok(tasks);
        }
        let mut tasks = Self::default();
        if options.mode == Mode::Full {
            Angle::USUAL.iter().for_each(|&it| tasks.add_angle(it));
            Dimension::ALL
                .iter()
                .for_each(|it| tasks.add(Wave::Score, it.as_str(), format!("Score {it}"), it.question()));
        }
        for issue in issues {
            tasks.add(Wave::Explore, &issue.id, format!("Explore {}", issue.id), &issue.title);
        }
        let question = "Which grey areas are locked, free or deferred?";
        let question = if options.mode == Mode::Gaps {
            "What does planning need to know of these issues?"
        } else {
            question
        };
        tasks.add(Wave::Decide, "synthesis", "Decide".to_owned(), question);
        Ok(tasks)
    }

    /// `None` if the run has no such file.
    pub fn read(run: &Run) -> Result<Option<Self>> {
        let Some((place, path)) = run.file(FILE).zip(run.path_of(FILE)) else { return Ok(None) };
        let remedy = "Correct it and go on with `--continue`, or delete it to get the usual tasks.";
        let unreadable = |why: String| Error::new(format!("Cannot read {path}: {why}."), remedy);
        let bytes = match files::plain(&place).and_then(fs::read) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|it| unreadable(it.to_string()))?,
        };
        let text = arrears_vfs::decode(bytes).ok_or_else(|| unreadable("it is not CSV text".to_owned()))?;
        Self::parse(&text)
            .map(Some)
            .map_err(|(line, why)| Error::new(format!("Line {line} of {path}: {why}."), remedy))
    }

    fn parse(text: &str) -> std::result::Result<Self, (usize, String)> {
        let sheet::Sheet { line: first, header, rows } = sheet::read(text, "id")?;
        let names = Vec::from_iter(header.iter().map(|it| it.to_lowercase().replace([' ', '-'], "_")));
        let extra = Vec::from_iter((0..names.len()).filter(|&at| !COLUMNS.contains(&names[at].as_str())));
        let picked = |cells: &[String]| Vec::from_iter(extra.iter().map(|&at| cells[at].clone()));
        let lacking = ["dimension", "status"].into_iter().find(|column| !names.iter().any(|it| it == column));
        let repeated = COLUMNS.into_iter().find(|column| names.iter().filter(|it| it == column).count() > 1);
        if let Some(fault) =
            lacking.map(|it| format!("no column `{it}`")).or(repeated.map(|it| format!("two columns `{it}`")))
        {
            return Err((first, format!("the header has {fault}")));
        }
        let mut all = Vec::<Task>::new();
        for (line, cells) in &rows {
            let cell = |column: &str| {
                names.iter().position(|it| it == column).map(|at| cells[at].clone()).unwrap_or_default()
            };
            let task = Task::parse(cell, picked(cells)).map_err(|why| (*line, why))?;
            if all.iter().any(|it| it.id == task.id) {
                return Err((*line, format!("another task has the ID `{}`", task.id)));
            }
            all.push(task);
        }
        for (task, (line, _)) in all.iter().zip(&rows) {
            for id in task.deps.iter().chain(&task.context_from) {
                match all.iter().find(|it| it.id == *id) {
                    Some(other) if other.wave < task.wave => {}
                    Some(_) => {
                        return Err((*line, format!("it needs `{id}`, which is not in an earlier wave")));
                    }
                    None => {
                        return Err((
                            *line,
                            format!(
                                "it needs `{id}`, and there is no such task; to drop one, set its status to `skipped`"
                            ),
                        ));
                    }
                }
            }
        }
        if all.is_empty() {
            return Err((first, "there are no tasks".to_owned()));
        }
        Ok(Self { all, extra_columns: picked(&header) })
    }

    pub fn text(&self) -> String {
        let header = COLUMNS.map(str::to_owned).into_iter().chain(self.extra_columns.iter().cloned());
        sheet::write([header.collect()].into_iter().chain(self.all.iter().map(Task::cells)))
    }

    pub fn save(&self, run: &mut Run) {
        run.save_text(FILE, || self.text());
    }

    /// It builds on the wave before it.
    fn add(&mut self, wave: Wave, dimension: &str, title: String, description: &str) {
        let letter = wave.name()[..1].to_uppercase();
        let id = (1..usize::MAX)
            .map(|it| format!("{letter}{it}"))
            .find(|id| self.all.iter().all(|it| it.id != *id));
        let at = self.all.iter().rposition(|it| it.wave <= wave).map_or(0, |it| it + 1);
        let earlier = || self.all.iter().filter(|it| it.wave < wave);
        let last = earlier().map(|it| it.wave as u8).max();
        let task = Task {
            id: id.unwrap_or_default(),
            title,
            description: description.to_owned(),
            dimension: dimension.to_owned(),
            wave,
            deps: earlier().filter(|it| Some(it.wave as u8) == last).map(|it| it.id.clone()).collect(),
            context_from: earlier().map(|it| it.id.clone()).collect(),
            status: TaskStatus::Pending,
            findings: String::new(),
            score: None,
            recommendations: String::new(),
            error: String::new(),
            extras: vec![String::new(); self.extra_columns.len()],
        };
        for later in self.all.iter_mut().filter(|it| it.wave > wave) {
            later.context_from.push(task.id.clone());
            later.deps.extend((later.wave as u8 == wave as u8 + 1).then(|| task.id.clone()));
        }
        self.all.insert(at, task);
    }

    fn add_angle(&mut self, angle: Angle) {
        self.add(Wave::Explore, angle.as_str(), format!("Explore {angle}"), angle.question());
    }

    pub fn in_wave(&self, wave: Wave) -> impl Iterator<Item = &Task> {
        self.all.iter().filter(move |it| it.wave == wave)
    }

    /// Those that are not skipped.
    pub fn angles(&self) -> Vec<String> {
        let wanted = self.in_wave(Wave::Explore).filter(|it| it.status != TaskStatus::Skipped);
        wanted.filter_map(|it| among(Angle::ALL, &it.dimension)).map(|it| it.to_string()).collect()
    }

    pub fn choose_angles(&mut self, chosen: &[String]) {
        for &angle in Angle::ALL {
            let is_chosen = chosen.iter().any(|it| it == angle.as_str());
            match self
                .all
                .iter_mut()
                .find(|it| it.wave == Wave::Explore && among(Angle::ALL, &it.dimension) == Some(angle))
            {
                Some(task) if !is_chosen => task.status = TaskStatus::Skipped,
                Some(task) if task.status == TaskStatus::Skipped => task.status = TaskStatus::Pending,
                None if is_chosen => self.add_angle(angle),
                _ => {}
            }
        }
    }

    /// Enters the scores of `--score`, as a person would in the file.
    pub fn give(&mut self, scores: &[(Dimension, u8)]) {
        for &(dimension, score) in scores {
            let is_it = |task: &Task| {
                task.wave == Wave::Score && among(Dimension::ALL, &task.dimension) == Some(dimension)
            };
            if !self.all.iter().any(is_it) {
                self.add(Wave::Score, dimension.as_str(), format!("Score {dimension}"), dimension.question());
            }
            self.all.iter_mut().filter(|it| is_it(it)).for_each(|it| it.score = Some(score));
        }
    }

    /// A line for each wave.
    pub fn breakdown(&self) -> Vec<String> {
        const MOST_SHOWN: usize = 10;
        let shown = |task: &Task| match task.status {
            TaskStatus::Pending => task.dimension.clone(),
            status => format!("{} ({status})", task.dimension),
        };
        let waves = Wave::ALL.into_iter().map(|wave| (wave, Vec::from_iter(self.in_wave(wave).map(shown))));
        waves
            .filter(|it| !it.1.is_empty())
            .map(|(wave, all)| {
                format!("Wave {}, {}: {}.", wave as u8, wave.name(), list_some(all, MOST_SHOWN))
            })
            .collect()
    }
}

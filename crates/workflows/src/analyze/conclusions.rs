//! From the finished tasks to the result and its files.

use arrears_analysis::analyze::verdict;
use arrears_model::Degree;
use arrears_model::analyze::{
    Angle, Classification, Conclusions, Decision, Dimension, Exploration, Mode, Risk, Score, ScoreSource,
    Shortfall, TaskStatus,
};

use super::guidance::Documents;
use super::outcome::Outcome;
use super::roadmap::Planned;
use super::subject::Asked;
use super::tasks::{Task, Tasks, Wave, among};
use super::waves::Waves;
use super::{Discovery, Options, Pages};
use crate::Context;
use crate::runs::Run;

const ANALYSIS: &str = "analysis.md";
const CONTEXT: &str = "context.md";
const RESULTS: &str = "results.csv";
const CONCLUSIONS: &str = "conclusions.json";
const NO_VERDICT: &str = "The subject does not show what the change does. For a verdict, make it and pass `--base REF`, or give `--score` or `--judge`.";

/// What is known before any task has run.
pub fn blank(context: &Context<'_>, options: &Options, asked: &Asked, documents: &Documents) -> Conclusions {
    let milestone = documents.state.milestone();
    let subject = asked.planned().map(|it| it.text).or(options.subject.clone());
    let subject = subject.or(options.base.as_ref().map(|it| format!("the change since {it}")));
    Conclusions {
        schema: Conclusions::SCHEMA,
        subject: subject.unwrap_or("the open issues".to_owned()),
        mode: options.mode,
        scope: asked.scope(milestone.is_some()),
        milestone,
        phase: if let Asked::Planned(Planned { phase, .. }) = asked { phase.clone() } else { None },
        recommendation: None,
        confidence: None,
        mean: None,
        conditions: Vec::new(),
        matched: None,
        forecast: None,
        explorations: Vec::new(),
        dimensions: Vec::new(),
        risk_matrix: Vec::new(),
        decisions: Vec::new(),
        settled: Vec::new(),
        is_synthesised: false,
        issues: (options.mode == Mode::Gaps).then(Vec::new),
        sources: documents.paths(),
        unfinished_tasks: Vec::new(),
        notes: Vec::new(),
        files: Vec::new(),
        recorded: None,
        judge: None,
        timestamp: context.clock.timestamp(),
    }
}

fn unless_empty(cell: &str) -> Vec<String> {
    Vec::from_iter((!cell.is_empty()).then(|| cell.to_owned()))
}

/// What bears on the verdict besides the scores.
pub struct Grounds {
    /// The subject says what the change does.
    pub is_exact: bool,
    /// They rule out Go.
    pub conditions: Vec<String>,
    /// They stand in for a verdict that cannot be given.
    pub questions: Vec<String>,
}

pub fn complete(conclusions: &mut Conclusions, waves: &Waves, grounds: Grounds) {
    for (task, outcome) in Wave::ALL.into_iter().flat_map(|it| waves.completed(it)) {
        let is_reworded = outcome.is_none_or(|it| it.is_reworded_in(task));
        match (outcome, among(Angle::ALL, &task.dimension).filter(|_| task.wave == Wave::Explore)) {
            (Some(Outcome::Explored(own)), _) if is_reworded => {
                conclusions
                    .explorations
                    .push(Exploration { findings: unless_empty(&task.findings), ..own.clone() });
            }
            (Some(Outcome::Explored(own)), _) => conclusions.explorations.push(own.clone()),
            (None, Some(angle)) => conclusions
                .explorations
                .push(Exploration { findings: unless_empty(&task.findings), ..Exploration::new(angle) }),
            (Some(Outcome::Scored { risks, .. }), _) => conclusions.risk_matrix.extend(risks.iter().cloned()),
            _ if task.wave == Wave::Score => {}
            (outcome, _) => {
                if let Some(Outcome::Diagnosed(report)) = outcome {
                    conclusions.issues.get_or_insert_default().push(report.clone());
                }
                if let Some(Outcome::Decided { decisions, settled }) =
                    outcome.filter(|_| !conclusions.is_synthesised)
                {
                    (conclusions.decisions, conclusions.settled, conclusions.is_synthesised) =
                        (decisions.clone(), settled.clone(), true);
                }
                conclusions.notes.extend(
                    unless_empty(&task.findings)
                        .iter()
                        .filter(|_| is_reworded)
                        .map(|it| format!("From task {}: {it}", task.id)),
                );
            }
        }
    }
    conclusions.risk_matrix.extend(waves.posted("risk_item").filter_map(posted_risk));
    conclusions.decisions.extend(waves.posted("decision_candidate").filter_map(posted_decision));
    let unfinished = waves.tasks.all.iter().filter(|it| it.status != TaskStatus::Completed);
    conclusions.unfinished_tasks.extend(unfinished.map(|it| Shortfall {
        id: it.id.clone(),
        title: it.title.clone(),
        status: it.status,
        error: it.error.clone(),
    }));

    let quality = conclusions.matched.as_ref().map(|it| it.quality);
    let is_limited = conclusions.mode != Mode::Quick && waves.completed(Wave::Explore).next().is_none();
    let is_judged = waves.completed(Wave::Score).any(
        |it| matches!(it.1, Some(Outcome::Scored { score, .. }) if score.source == Some(ScoreSource::Judge)),
    );
    let notes = [
        (
            quality == Some(None) && !is_judged,
            "The subject matches no code, so it needs a judge to be scored.",
        ),
        (is_limited, "No exploration completed, so the context is limited."),
        (!conclusions.is_synthesised, "The synthesis did not complete, so nothing was decided."),
    ];
    conclusions.notes.extend(notes.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    if conclusions.mode != Mode::Full {
        return;
    }
    conclusions.dimensions = Dimension::ALL.iter().map(|&it| score(it, waves)).collect();
    let blockers = waves
        .posted("blocker")
        .filter_map(|it| it.text("issue"))
        .map(|it| format!("Clear a blocker on the board: {it}"));
    let unmatched = conclusions.matched.iter().map(|it| &it.unmatched_phases).find(|it| !it.is_empty());
    let unmatched = unmatched.map(|it| format!("Weigh the phases that match no code: {}.", it.join("; ")));
    let doubts = Vec::from_iter(unmatched.into_iter().chain(blockers).chain(grounds.conditions));
    let is_given = conclusions.dimensions.iter().any(|it| it.source == Some(ScoreSource::Given));
    let has_verdict = grounds.is_exact || is_judged || is_given;
    let verdict = match has_verdict {
        true => verdict::verdict(&conclusions.dimensions, doubts),
        false => verdict::withheld(
            doubts.into_iter().chain(grounds.questions).chain([NO_VERDICT.to_owned()]).collect(),
        ),
    };
    let quality = quality.filter(|_| has_verdict);
    conclusions.confidence =
        Some(verdict::confidence(&conclusions.dimensions, quality.flatten().filter(|_| !is_limited)));
    (conclusions.recommendation, conclusions.mean, conclusions.conditions) =
        (Some(verdict.recommendation), verdict.mean, verdict.conditions);
}

/// The row has the last word.
fn score(dimension: Dimension, waves: &Waves) -> Score {
    let is_it = |task: &&Task| among(Dimension::ALL, &task.dimension) == Some(dimension);
    let Some(task) =
        waves.tasks.in_wave(Wave::Score).filter(is_it).max_by_key(|it| it.status == TaskStatus::Completed)
    else {
        return Score::unscored(dimension, "No task scores it.");
    };
    let outcome = waves.outcomes.get(&task.id);
    let measured = outcome.and_then(Outcome::score);
    let mut score = match (task.status, outcome) {
        (TaskStatus::Completed, Some(Outcome::Scored { score, .. })) => score.clone(),
        (TaskStatus::Completed, _) => Score::unscored(dimension, ""),
        (TaskStatus::Failed, _) => {
            Score::unscored(dimension, format!("Its task failed. {}", task.error).trim_end())
        }
        _ => Score::unscored(dimension, "Its task was skipped."),
    };
    if task.status == TaskStatus::Completed && outcome.is_none_or(|it| it.is_reworded_in(task)) {
        (score.findings, score.recommendations) =
            (unless_empty(&task.findings), unless_empty(&task.recommendations));
    }
    match task.score {
        own if own == measured && outcome.is_some() => {}
        Some(given) => {
            let instead = measured.map(|it| format!(", in place of the measured {it}")).unwrap_or_default();
            score.findings.insert(0, format!("The score was given{instead}."));
            (score.score, score.source, score.applicable) = (Some(given), Some(ScoreSource::Given), true);
        }
        None if task.status == TaskStatus::Completed => {
            score.findings.insert(0, "Its score in `tasks.csv` is empty.".to_owned());
            (score.score, score.source) = (None, None);
        }
        None => {}
    }
    score
}

fn posted_risk(posted: &Discovery) -> Option<Risk> {
    let degree = |field| among(Degree::ALL, &posted.text(field)?);
    Some(Risk {
        description: posted.text("description")?,
        probability: degree("probability")?,
        impact: degree("impact")?,
        mitigation: posted.text("mitigation").unwrap_or_default(),
    })
}

/// Nobody has chosen, so it is free.
fn posted_decision(posted: &Discovery) -> Option<Decision> {
    Some(Decision {
        title: posted.text("area")?,
        classification: Classification::Free,
        context: format!("`{}` put it on the board.", posted.worker),
        options: serde_json::from_value(posted.data["options"].clone()).unwrap_or_default(),
        choice: "Decide it while planning".to_owned(),
        rationale: "Nothing that was measured settles it.".to_owned(),
        location: None,
    })
}

/// The final files that a run has so far.
pub fn saved(run: &Run) -> Vec<(&'static str, Vec<u8>)> {
    let read = |name| Some((name, crate::files::plain(&run.file(name)?).and_then(std::fs::read).ok()?));
    [ANALYSIS, CONTEXT, RESULTS, CONCLUSIONS].into_iter().filter_map(read).collect()
}

/// Saves the final files, and returns their names and contents.
pub fn write(
    run: &mut Run,
    conclusions: &mut Conclusions,
    tasks: &Tasks,
    pages: &dyn Pages,
) -> Vec<(&'static str, String)> {
    let mut files = vec![(CONTEXT, pages.context(conclusions)), (RESULTS, tasks.text())];
    if conclusions.has_analysis() {
        files.insert(0, (ANALYSIS, pages.analysis(conclusions)));
    } else if let Some(earlier) = run.file(ANALYSIS) {
        // It is there only if the run had scores before it was edited.
        let _ = std::fs::remove_file(earlier);
    }
    let json = (conclusions.mode == Mode::Full).then_some(CONCLUSIONS);
    conclusions.files = files.iter().map(|it| it.0).chain(json).filter_map(|it| run.path_of(it)).collect();
    files.extend(json.map(|name| (name, format!("{:#}\n", serde_json::json!(conclusions)))));
    files.iter().for_each(|(name, text)| run.save_text(name, || text.clone()));
    files
}

//! The stages, in order.

use arrears_analysis::archive::Archive;
use arrears_analysis::prospect::{Ground, convergence, trajectory::trajectory};
use arrears_facts::{Cache, Past};
use arrears_fix::Mover;
use arrears_model::wording::{count, list, list_some};
use arrears_model::{Candidate, Coverage, Degree, Facts, Friction, Origin, Prospect};
use arrears_vfs::Snapshot;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::dry_run::DryRun;
use super::judged::Panel;
use super::questions::{self, Review};
use super::trajectory::Log;
use super::{Options, Pages, document, handover, recall};
use crate::archive::Commits;
use crate::gates::Step;
use crate::runs::Stages;
use crate::{Context, Error};

pub(super) struct Prospector<'a> {
    pub context: &'a Context<'a>,
    pub facts: &'a Facts,
    pub ground: &'a Ground<'a>,
    pub panel: Option<Panel<'a>>,
    pub snapshot: &'a Snapshot,
    pub past: Option<&'a Past<'a>>,
    pub cache: &'a Cache,
    pub pages: &'a dyn Pages,
    pub run_id: String,
    pub started: Timestamp,
}

impl Prospector<'_> {
    pub fn run(&self, stages: &mut Stages, options: Options, lack: Option<String>) -> Step<Prospect> {
        let date = self.started.to_zoned_datetime(TimeZone::UTC).date().to_string();
        let mut prospect =
            Prospect { schema: Prospect::SCHEMA, date, notes: Vec::from_iter(lack), ..Prospect::default() };
        let log = Log { context: self.context, run_id: &self.run_id, timestamp: self.started.to_string() };
        let is_resumed = stages.run.has_finished("context");
        let pruned = self.explore(stages, &mut prospect, options, &log)?;
        if !prospect.frictions.is_empty() {
            self.explain(stages, &mut prospect)?;
            self.rank(stages, &mut prospect)?;
        }
        let mut designed: Vec<_>;
        (prospect.documents, designed) =
            document::of_run(self.context, &self.mark()).into_iter().filter(|_| is_resumed).unzip();
        loop {
            let chosen = match prospect.candidates.is_empty() {
                true => None,
                false => {
                    self.pages.approach("candidate", &prospect);

                    stages.gate(
                        "candidate",
                        questions::candidate(&prospect.candidates, &designed),
                        |reply| Ok(reply["candidate"].first().cloned()),
                    )?
                }
            };
            let chosen = prospect.candidates.iter().position(|it| Some(&it.id) == chosen.as_ref());
            if let Some(at) = chosen {
                self.deepen(stages, &mut prospect, at)?;
                designed.push(prospect.candidates[at].id.clone());
            }
            stages.stage("trajectory", |_| {
                log.record(self.ground, &prospect, &pruned, &designed);
                Ok(())
            })?;
            let Some(at) = chosen else { return Ok(prospect) };
            self.design(stages, &mut prospect, at)?;
            let path = stages.stage("output", |_| {
                Ok(document::write(self.context, &self.mark(), &prospect, &self.pages.document(&prospect))?)
            })?;
            prospect.documents.extend((!prospect.documents.contains(&path)).then(|| path.clone()));
            self.pages.approach("next", &prospect);
            let has_more = prospect.candidates.iter().any(|it| !designed.contains(&it.id));
            let next =
                stages.gate("next", questions::next(&path, has_more), |reply| Ok(reply["next"].concat()))?;
            if next != "another" {
                self.hand_over(stages, &mut prospect, &next, &path)?;
                return Ok(prospect);
            }
            stages.reopen("candidate");
            (prospect.frame, prospect.designs, prospect.comparison) = Default::default();
        }
    }

    fn hand_over(&self, stages: &mut Stages, prospect: &mut Prospect, next: &str, path: &str) -> Step<()> {
        let context = self.context;
        match next {
            "file" => {
                prospect.issue = stages.stage("filing", |_| Ok(handover::file(context, prospect, path)?))?
            }
            handover::TRACKER => {
                prospect.issue =
                    stages.stage("filing", |answers| handover::track(context, answers, prospect, path))?;
            }
            "plan" => {
                prospect.plan = stages.stage("filing", |_| {
                    Ok(handover::plan(context, self.facts, prospect, path, self.pages)?)
                })?
            }
            _ => {}
        }
        Ok(())
    }

    fn mark(&self) -> String {
        format!("{} {}", self.run_id, self.started)
    }

    fn say(&self, found: String, next: &str) {
        (self.context.tell)(&format!("{found}. Next: {next}."));
    }

    /// Returns the points that were pruned.
    fn explore(
        &self,
        stages: &mut Stages,
        prospect: &mut Prospect,
        mut options: Options,
        log: &Log,
    ) -> Step<Vec<Friction>> {
        loop {
            (options, prospect.context) = stages.stage("context", |_| {
                let (stack, files) =
                    (self.ground.stack(&options.path), self.ground.files_within(&options.path).len());
                let parts =
                    Vec::from_iter([&stack.languages, &stack.history_only].into_iter().flatten().cloned());
                let languages =
                    if parts.is_empty() { String::new() } else { format!(" in {}", list(&parts)) };
                self.say(format!("Context: {}{languages}", count(files, "product file")), "friction");
                Ok((options.clone(), stack))
            })?;
            (prospect.frictions, prospect.heat_map) = stages.stage("explore", |_| {
                let commits = self.past.map(|past| Commits { past, cache: self.cache });
                let archive = commits.as_ref().map(|it| it as &dyn Archive);
                let (mut frictions, earlier) =
                    (self.ground.explore(&options.path, options.focus, archive), log.earlier()?);
                self.panel.iter().for_each(|it| it.explore(&mut frictions, prospect, &options));
                let renames = self.facts.history.as_ref().map(|it| it.renames.clone()).unwrap_or_default();
                frictions.iter_mut().for_each(|it| it.trajectory = trajectory(it, &earlier, &renames));
                recall::recall(self.context, &mut frictions);
                self.say(format!("Explore: {}", count(frictions.len(), "friction point")), "your review");
                let map = self.ground.heat_map(&options.path, &frictions);
                Ok((frictions, map))
            })?;
            (prospect.path, prospect.focus) =
                (if options.path.is_empty() { "." } else { &options.path }.to_owned(), options.focus);
            if prospect.frictions.is_empty() && options.path.is_empty() {
                prospect.notes.extend(self.caveats(prospect, &options));
                return Ok(Vec::new());
            }
            self.pages.approach("review", prospect);
            let caveats = self.caveats(prospect, &options);
            let gate = questions::review(&prospect.frictions, &options, &caveats);
            let review: Review = stages.gate("review", gate, |reply| {
                Review::of(&reply, |path| super::ensure_held(self.snapshot, path))
            })?;
            if review.options == options {
                prospect.notes.extend(caveats);
                return Ok(review.apply(&mut prospect.frictions));
            }
            options = review.options;
            stages.reopen("context");
        }
    }

    fn caveats(&self, prospect: &Prospect, options: &Options) -> Vec<String> {
        let is_unread = |path: &&String| {
            self.facts.file_at(path).is_some_and(|it| {
                it.language.is_some()
                    && !it.is_test()
                    && !it.traits.contains(arrears_model::FileTraits::PARSED)
            })
        };
        let unread = Vec::from_iter(
            self.facts.gaps.iter().map(|it| &it.file).filter(is_unread).map(|it| format!("`{it}`")),
        );
        let elsewhere = if options.path.is_empty() { "a folder of your choice" } else { "a wider path" };
        let caveats = [
            (prospect.frictions.len() < 3).then(|| format!("Fewer than three points reached the thresholds. You could try another focus, or {elsewhere}.")),
            (!prospect.context.history_only.is_empty()).then(|| format!("There is no front end for {}, so only history speaks of those files.", list(&prospect.context.history_only))),
            (!unread.is_empty()).then(|| format!("What could not be parsed is left out: {}.", list_some(unread, 3))),
        ];
        caveats.into_iter().flatten().collect()
    }

    fn explain(&self, stages: &mut Stages, prospect: &mut Prospect) -> Step<()> {
        let frictions = &mut prospect.frictions;
        let stories = stages.stage("genealogy", |_| {
            let lines_at =
                |commit: &str, paths: &[&str]| Some(self.past?.text_at(commit, paths)?.1.lines().count());
            let stories = Vec::from_iter(frictions.iter().map(|it| self.ground.genealogy(it, &lines_at)));
            let known = stories.iter().filter(|it| it.origin != Origin::Indeterminate).count();
            self.say(format!("Genealogy: an origin for {known} of {}", stories.len()), "root causes");
            Ok(stories)
        })?;
        frictions.iter_mut().zip(stories).for_each(|(it, story)| it.genealogy = Some(story));
        let causes = stages.stage("root_cause", |_| {
            let mut causes = Vec::from_iter(
                frictions.iter().map(|it| (it.severity == Degree::High).then(|| self.ground.root_cause(it))),
            );
            if let Some(panel) = &self.panel {
                panel.explain(
                    frictions
                        .iter()
                        .zip(&mut causes)
                        .filter_map(|(it, cause)| Some((it, cause.as_mut()?)))
                        .collect(),
                );
            }
            self.say(
                format!(
                    "Root cause: hypotheses tested for {}",
                    count(causes.iter().flatten().count(), "High point")
                ),
                "convergence",
            );
            Ok(causes)
        })?;
        frictions.iter_mut().zip(causes).for_each(|(it, cause)| it.root_cause = cause);
        Ok(())
    }

    fn rank(&self, stages: &mut Stages, prospect: &mut Prospect) -> Step<()> {
        let (frictions, pairings) = (&prospect.frictions, convergence::pairings(&prospect.frictions));
        let merges = match pairings.iter().any(|it| !it.is_confident) || stages.answers.has_one_for("merge") {
            true => stages.gate("merge", questions::merge(frictions, &pairings), |reply| {
                questions::merges(&reply, frictions)
            })?,
            false => {
                stages.stage("merge", |_| Ok(Vec::from_iter(pairings.iter().map(|it| it.id.clone()))))?
            }
        };
        let clusters = stages.stage("convergence", |_| {
            let clusters = convergence::clusters(frictions, &merges);
            self.say(
                format!(
                    "Convergence: {} in {}",
                    count(frictions.len(), "point"),
                    count(clusters.len(), "cluster")
                ),
                "analysis",
            );
            Ok(clusters)
        })?;
        prospect.candidates = stages.stage("analysis", |_| {
            let mut candidates = self.ground.candidates(frictions, &clusters);
            self.panel.iter().for_each(|it| it.appraise(&mut candidates, frictions));
            let tracked = candidates.iter().filter(|it| it.track_only).count();
            self.say(
                format!("Analysis: {}, {tracked} of them Track Only", count(candidates.len(), "candidate")),
                "your choice",
            );
            Ok(candidates)
        })?;
        Ok(())
    }

    /// Gives a Limited candidate its root cause.
    fn deepen(&self, stages: &mut Stages, prospect: &mut Prospect, at: usize) -> Step<()> {
        let lead = lead_of(&prospect.candidates[at], &prospect.frictions)?;
        if prospect.frictions[lead].root_cause.is_some() {
            return Ok(());
        }
        let cause = stages.stage("late_root_cause", |_| {
            let mut cause = self.ground.root_cause(&prospect.frictions[lead]);
            self.panel.iter().for_each(|it| it.explain(vec![(&prospect.frictions[lead], &mut cause)]));
            Ok(cause)
        })?;
        let candidate = &mut prospect.candidates[at];
        (candidate.tag, candidate.why_coupled) = (Coverage::Full, cause.statement.clone());
        prospect.frictions[lead].root_cause = Some(cause);
        let own = &prospect.frictions[lead];
        for other in prospect
            .frictions
            .iter()
            .filter(|it| it.root_cause.is_some() && !candidate.frictions.contains(&it.id))
        {
            for pairing in convergence::pairings(&[own.clone(), other.clone()]) {
                let warning = format!(
                    "{} may belong with {}. {} `--answer merge.force={}` joins them.",
                    own.id, other.id, pairing.reason, pairing.id
                );
                (self.context.warn)(&warning);
                prospect.notes.push(warning);
            }
        }
        Ok(())
    }

    fn design(&self, stages: &mut Stages, prospect: &mut Prospect, at: usize) -> Step<()> {
        let candidate = &prospect.candidates[at].clone();
        let (lead, read) =
            (&prospect.frictions[lead_of(candidate, &prospect.frictions)?].clone(), |path: &str| {
                self.snapshot.read_text(path)
            });
        let draft = stages.stage("framing", |_| {
            let frame = self.ground.frame(candidate, lead, &read);
            self.say(
                format!("Frame: {} on {}", count(frame.constraints.len(), "constraint"), candidate.id),
                "designs",
            );
            Ok(frame)
        })?;
        prospect.frame = Some(draft.clone());
        self.pages.approach("frame", prospect);
        let frame = stages.gate("frame", questions::frame(&draft), |reply| {
            questions::edited(&draft, &reply, self.ground)
        })?;
        let (designs, mut comparison) = stages.stage("designs", |_| {
            let asked = self.ground.evidence(&candidate.files);
            let touches = self
                .past
                .map(|it| it.touches(&asked.commits, &asked.paths, self.cache))
                .transpose()
                .map_err(Error::from)?;
            let touches = touches.unwrap_or_default();
            let proposals = self
                .panel
                .as_ref()
                .map(|it| it.design(candidate, lead, &frame, &touches))
                .unwrap_or_default();
            let rehearsal = DryRun(Mover::new(arrears_facts::registry(), self.snapshot, self.facts));
            let contest =
                self.ground.designs(candidate, lead, &frame, (&touches, &proposals), (&read, &rehearsal));
            self.panel.iter().for_each(|it| it.session.drop_statements(contest.dropped));
            let made = contest.designs.iter().filter(|it| it.constraints.len() == 1).count();
            self.say(
                format!(
                    "Designs: {made} simulated, with {} replayed",
                    count(contest.comparison.replayed_commits, "commit")
                ),
                "your choice",
            );
            Ok((contest.designs, contest.comparison))
        })?;
        (prospect.frame, prospect.designs, prospect.comparison) =
            (Some(frame), designs, Some(comparison.clone()));
        self.pages.approach("design", prospect);
        comparison.chosen =
            stages.gate("design", questions::design(&prospect.designs, &comparison), |reply| {
                Ok(reply["design"].concat())
            })?;
        prospect.comparison = Some(comparison);
        Ok(())
    }
}

fn lead_of(candidate: &Candidate, frictions: &[Friction]) -> Result<usize, Error> {
    let lead = frictions.iter().position(|it| candidate.frictions.first() == Some(&it.id));
    lead.ok_or_else(|| {
        Error::new("The saved stages of this run do not agree.", "Start a new run, without `--continue`.")
    })
}

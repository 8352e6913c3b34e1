//! The code and the commits to suspect for an issue.

use std::cmp::Reverse;

use arrears_model::analyze::{Diagnosis, SubjectKind};
use arrears_model::{CommitSummary, Degree, Issue, Location, NodeId, paths};

use super::subject::extend_anew;
use super::terms::Terms;
use super::{Footprint, Guidance, Intent, Subject, Terrain, some};

const MOST_SUSPECTS: usize = 5;
const MOST_COMMITS: usize = 3;
/// How many of the newest commits to its files are considered.
const RECENT_COMMITS: usize = 30;

impl Terrain<'_> {
    /// The code at an issue's location, and then what its words match.
    pub fn suspects(&self, issue: &Issue) -> Subject {
        let found = self.topic(&issue.title, &[(issue.title.clone(), issue.description.clone())]);
        let mut core = issue.context.location.as_deref().map(|it| self.located(it)).unwrap_or_default();
        if core.is_empty() {
            return found;
        }
        // Within a file or a folder that it names, the words say where.
        let is_inside =
            |&it: &NodeId| self.facts.file_of(it).is_some_and(|it| core.contains(&self.facts.graph.file(it)));
        if found.core.iter().any(is_inside) {
            core = found.core.iter().copied().filter(is_inside).collect();
        }
        let is_good = found.matched.quality == Some(Degree::High);
        extend_anew(&mut core, found.core.into_iter().filter(|_| is_good));
        self.exact(SubjectKind::Topic, &issue.title, core, Intent::Unstated, "the issue points to it")
    }

    /// For a folder, `path`, `path:12`, `path:12:3` or `path:12-20`. It is empty if there is no such place.
    fn located(&self, location: &str) -> Vec<NodeId> {
        let (path, rest) = location.trim().split_once(':').unwrap_or((location.trim(), ""));
        let Some(path) = paths::join("", path).filter(|it| !it.is_empty()) else { return Vec::new() };
        match self.facts.file_id(&path).zip(rest.split([':', '-']).next().and_then(|it| it.parse().ok())) {
            Some((file, line)) => vec![self.holder(file, line, line)],
            None => self.folder(&path).core,
        }
    }

    pub fn diagnose(&self, issue: &Issue, subject: &Subject, analyzed_at: String) -> Diagnosis {
        let guidance = Guidance::default();
        let footprint = Footprint::new(self, subject, &guidance);
        let anchor = |&node: &NodeId| {
            let file = self.facts.file_of(node)?;
            let at = self.symbol_at(node).map_or(Location { file, line: 1 }, |it| self.declaration(it));
            let reason = &subject.matched.files.iter().find(|it| it.path == self.path(file))?.reason;
            self.anchor(at, format!("`{}`: {reason}", self.name(node)))
        };
        let suspects = Vec::from_iter(subject.core.iter().filter_map(anchor).take(MOST_SUSPECTS));
        let terms = Terms::of(&format!("{} {}", issue.title, issue.description));
        let mut commits =
            Vec::from_iter(footprint.work.iter().flat_map(|it| &it.commits).take(RECENT_COMMITS));
        commits.sort_by_key(|it| Reverse(terms.found_in(&it.subject).count_ones()));
        // Of those that share no word with the issue, only the newest is worth a look.
        commits.truncate(commits.iter().filter(|it| terms.found_in(&it.subject) != 0).count().max(1));
        let lost = issue.context.location.iter().filter(|it| self.located(it).is_empty());
        let lost = String::from_iter(lost.map(|it| format!("Its location `{it}` does not exist. ")));
        let fix_direction = match (subject.core.first(), suspects.first()) {
            (Some(&node), Some(at)) => {
                let tests = some(footprint.tests.iter().map(|&it| self.path(it)));
                let tests = if tests.is_empty() { "No test refers to it or its nearest users.".to_owned() } else { format!("The nearest tests are in {tests}.") };
                format!("The cause is not known. Start at `{}` in {}:{}. {tests}", self.name(node), at.file, at.line)
            }
            _ => "The cause is not known, and no code matches. Give the issue a location, or words that the code uses.".to_owned(),
        };
        let is_measurable = !subject.core.is_empty() && footprint.is_parsed();
        Diagnosis {
            root_cause: None,
            affected_files: footprint.files.iter().map(|&it| self.path(it).to_owned()).collect(),
            impact_scope: if is_measurable {
                format!("{} {}", footprint.blast_radius(), footprint.publication())
            } else {
                "Unknown.".to_owned()
            },
            fix_direction: lost + &fix_direction,
            // Nothing has shown that a suspect is the cause.
            confidence: if subject.matched.quality == Some(Degree::High) {
                Degree::Medium
            } else {
                Degree::Low
            },
            analyzed_at,
            suspects,
            suspect_commits: commits
                .into_iter()
                .take(MOST_COMMITS)
                .map(|&it| CommitSummary::from(it))
                .collect(),
        }
    }
}

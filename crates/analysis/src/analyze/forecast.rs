//! What a change will probably touch, and the questions that this leaves open.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::forecast::{Companion, Forecast, LeftOut, LikelyFile, LineRange, Person, TestInReach};
use arrears_model::{CommitSummary, EdgeKind, History, NodeId, SymbolKind};

use super::precedents::Archive;
use super::{Footprint, Intent, some};

/// How many of a topic's files the rest of the forecast is about.
const MOST_LIKELY: usize = 3;
/// How many of a file's newest commits show what changes with it, and how many files such a commit may have.
const RECENT: (usize, u32) = (30, 20);
/// A companion came along in at least so many of them, and in this share.
const HABIT: (usize, f64) = (3, 0.4);
const MOST_COMPANIONS: usize = 5;
const MOST_TESTS: usize = 10;
/// How many references may lie between a test and the code.
const FARTHEST_TEST: usize = 3;
const MOST_PEOPLE: usize = 3;
const YEAR: i64 = 365 * 24 * 60 * 60;

impl Footprint<'_> {
    pub fn forecast(&self, archive: Option<&dyn Archive>) -> Forecast {
        let files = self.subject.matched.files.iter();
        let mut forecast = Forecast {
            files: files
                .map(|it| LikelyFile {
                    path: it.path.clone(),
                    symbols: it.symbols.clone(),
                    evidence: it.reason.clone(),
                })
                .collect(),
            companions: self.companions(),
            tests: self.tests_in_reach(),
            lines: self.known_size(),
            sensitive: self.sensitive(),
            ..Forecast::default()
        };
        let mut leave_out = |fields: &[&'static str], reason: &str| {
            forecast.left_out.push(LeftOut { fields: fields.into(), reason: reason.to_owned() })
        };
        if self.subject.matched.files.is_empty() && self.subject.change().is_none() {
            leave_out(
                &["files", "companions", "tests", "people", "sensitive"],
                "No file has a word of the subject.",
            );
        }
        let Some((history, archive)) = self.terrain.history().zip(archive) else {
            let fields = ["companions", "people", "precedents", "lines"];
            leave_out(
                &fields[..fields.len() - usize::from(self.subject.is_exact())],
                "There is no git history to go by, or the clone is shallow.",
            );
            return forecast;
        };
        let (precedents, range) = self.experience(history, archive);
        match range {
            _ if self.known_size().is_some() => {}
            Ok(range) => forecast.lines = Some(range),
            Err(reason) => leave_out(&["lines"], &reason),
        }
        Forecast { precedents, people: self.people(history), ..forecast }
    }

    /// What a person would have to find out, given a forecast.
    pub fn questions(&self, forecast: &Forecast) -> Vec<String> {
        let sensitive = forecast.sensitive.chunk_by(|a, b| a.kind == b.kind).map(|all| {
            format!(
                "Does it change {}? It has {} in reach.",
                all[0].kind.title(),
                some(all.iter().map(|it| &it.name))
            )
        });
        let untested = self.untested_functions().filter(|it| !it.is_empty());
        let untested = untested.map(|all| {
            format!(
                "What will test it? No test reaches {}.",
                some(all.iter().map(|&it| self.terrain.name(it)))
            )
        });
        sensitive.chain(untested).collect()
    }

    pub(super) fn likely_files(&self) -> Vec<&str> {
        let files = self.subject.matched.files.iter().enumerate();
        let is_guessed = self.subject.matched.is_guessed;
        files
            .filter(|(rank, it)| it.is_core || is_guessed && *rank < MOST_LIKELY)
            .map(|it| it.1.path.as_str())
            .collect()
    }

    fn known_size(&self) -> Option<LineRange> {
        let (lines, evidence) = match &self.subject.intent {
            Intent::Diff(change) => (change.lines, "counted in the diff"),
            Intent::Claims(claims) => (
                claims.iter().map(|it| it.burden.lines as usize).sum(),
                "the lines that the claims are about",
            ),
            _ => (self.subject.design()?.lines_changed, "counted in the simulation of the design"),
        };
        Some(LineRange { low: lines as u32, high: lines as u32, evidence: evidence.to_owned() })
    }

    /// The strongest habits first.
    pub(super) fn companions(&self) -> Vec<Companion> {
        let Some(history) = self.terrain.history() else { return Vec::new() };
        let (likely, mut recent) = (self.likely_files(), BTreeMap::<u32, Vec<&str>>::new());
        let mut totals = BTreeMap::new();
        for &path in &likely {
            let commits = history.changes.get(path).into_iter().flatten();
            let narrow = commits.filter(|&&it| history.commits[it as usize].width <= RECENT.1).take(RECENT.0);
            totals.insert(path, narrow.map(|&it| recent.entry(it).or_default().push(path)).count());
        }
        let is_other = |path: &str| {
            !likely.contains(&path)
                && self.subject.change().is_none_or(|it| !it.paths.contains(path))
                && self.terrain.facts.file_at(path).is_some()
        };
        let strength = |it: &Companion| it.together as f64 / (it.commits + 1) as f64;
        let mut all = Vec::new();
        for (path, commits) in history.changes.iter().filter(|it| is_other(it.0)) {
            let mut together = BTreeMap::<&str, usize>::new();
            commits
                .iter()
                .filter_map(|it| recent.get(it))
                .flatten()
                .for_each(|it| *together.entry(it).or_default() += 1);
            let habits = together.into_iter().map(|(with, together)| Companion {
                path: path.clone(),
                with: with.to_owned(),
                together,
                commits: totals[with],
            });
            let habits = habits
                .filter(|it| it.together >= HABIT.0 && it.together as f64 >= HABIT.1 * it.commits as f64);
            all.extend(habits.max_by(|a, b| strength(a).total_cmp(&strength(b))));
        }
        all.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        all.truncate(MOST_COMPANIONS);
        all
    }

    /// Only resolved references are followed, so each of these does lead to the code.
    fn tests_in_reach(&self) -> Vec<TestInReach> {
        let (terrain, facts, graph) = (self.terrain, self.terrain.facts, &self.terrain.facts.graph);
        let leading = self.leading().into_iter().map(|it| graph.symbol(it));
        let mut seen = BTreeSet::new();
        let symbols = leading
            .chain(self.nodes.iter().copied())
            .filter(|&it| terrain.symbol_at(it).is_some() && seen.insert(it));
        let (mut ring, mut tests): (Vec<(NodeId, NodeId)>, _) =
            (symbols.map(|it| (it, it)).collect(), Vec::new());
        for distance in 0..FARTHEST_TEST {
            for (node, start) in std::mem::take(&mut ring) {
                for edge in graph.incoming(node).filter(|it| it.kind == EdgeKind::Use && seen.insert(it.from))
                {
                    let (symbol, file) = (terrain.symbol_at(edge.from), facts.file_of(edge.from));
                    let test = symbol.and_then(|it| {
                        facts.outwards(it).find(|&it| facts.symbol(it).kind == SymbolKind::Test)
                    });
                    match file.filter(|_| test.is_some() || symbol.is_none() && facts.is_test_code(edge.from))
                    {
                        Some(file) => tests.push(TestInReach {
                            name: test.map(|it| facts.qualified_name(it)),
                            file: terrain.path(file).to_owned(),
                            line: test.map_or(edge.line, |it| terrain.declaration(it).line),
                            reaches: terrain.name(start),
                            is_direct: distance == 0,
                        }),
                        None => ring.extend(symbol.map(|_| (edge.from, start))),
                    }
                }
            }
        }
        tests.truncate(MOST_TESTS);
        tests
    }

    fn people(&self, history: &History) -> Vec<Person> {
        let positions = BTreeSet::from_iter(
            self.likely_files().into_iter().filter_map(|it| history.changes.get(it)).flatten(),
        );
        let since = history.end().unwrap_or(0) - YEAR;
        let mut people = Vec::<Person>::new();
        for commit in positions.into_iter().map(|&it| &history.commits[it as usize]) {
            match people.iter_mut().find(|it| it.author == commit.author) {
                _ if commit.time < since || commit.is_by_a_bot() || commit.is_a_sweep() => {}
                Some(known) => known.commits += 1,
                None => people.push(Person {
                    author: commit.author.clone(),
                    commits: 1,
                    newest: CommitSummary::from(commit),
                }),
            }
        }
        people.sort_by_key(|it| std::cmp::Reverse(it.commits));
        people.truncate(MOST_PEOPLE);
        people
    }
}

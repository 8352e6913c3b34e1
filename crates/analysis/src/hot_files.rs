//! The files where complexity, change, fixes and signals meet, each with one next step.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use arrears_model::wording::count;
use arrears_model::{
    Code, Commit, Facts, FileId, History, HotFile, HotFunction, Severity, Signal, SignalKind, SymbolId,
};

use crate::archive::{Archive, Lineages, hot_functions};
use crate::sensors::DAY;
use crate::sweep::testing::reached_by_tests;

const MOST_FILES: usize = 5;
const MOST_FUNCTIONS: usize = 3;
/// How many files, and how many commits of each, are replayed to see which functions changed.
const SHORTLIST: usize = 15;
const MOST_REPLAYED: usize = 60;
/// A simpler function is easy to change, however often that happens.
const LEAST_COMPLEXITY: u32 = 10;
const FEWEST_COMMITS: usize = 3;
/// In days. A shorter time has too few commits to tell functions apart.
const YEAR: u32 = 365;
/// A smaller statement is not worth a function of its own.
const FEWEST_BRANCHES: u32 = 4;
const FEWEST_LINES: u32 = 8;

pub struct Search<'a> {
    pub facts: &'a Facts,
    pub history: &'a History,
    pub signals: &'a [Signal],
    pub archive: &'a dyn Archive,
    pub lineages: Lineages<'a>,
    pub is_pruned: &'a dyn Fn(&str) -> bool,
}

struct Candidate<'a> {
    code: &'a Code,
    commits: Vec<&'a Commit>,
    functions: Vec<HotFunction>,
    signals: Vec<&'a Signal>,
}

impl<'a> Search<'a> {
    /// The hottest first, and with no owners yet. `recent_days` are the window of churn.
    pub fn hot_files(&self, recent_days: u32) -> Vec<HotFile> {
        let days = recent_days.max(YEAR);
        let [since, recently] =
            [days, recent_days].map(|it| self.history.end().unwrap_or(0) - i64::from(it) * DAY);
        let (tested, mut candidates) = (reached_by_tests(self.facts), self.candidates(since));
        candidates.sort_by_key(|it| Reverse(it.heat(recently)));
        candidates
            .into_iter()
            .filter_map(|it| self.describe(it, days, since, &tested))
            .take(MOST_FILES)
            .collect()
    }

    fn path(&self, file: FileId) -> &'a str {
        &self.facts.file(file).path
    }

    fn candidates(&self, since: i64) -> Vec<Candidate<'a>> {
        let rough = |code: &'a Code| {
            let path = self.path(code.file);
            let worked =
                self.history.commits_to(path, since).filter(|it| !it.is_a_sweep() && !it.is_by_a_bot());
            let commits = Vec::from_iter(worked.take(MOST_REPLAYED));
            (commits.len() >= FEWEST_COMMITS && !(self.is_pruned)(path)).then_some(())?;
            let most = code.functions.iter().map(|it| code.complexity_of(&it.1.whole)).max();
            let heat = (commits.len() + fixes(&commits))
                * most.filter(|&it| it >= LEAST_COMPLEXITY)?.ilog2() as usize;
            Some((heat, code, commits))
        };
        let mut shortlist = Vec::from_iter(self.facts.shapes.code.iter().filter_map(rough));
        shortlist.sort_by_key(|it| Reverse(it.0));
        let replay = |(_, code, commits): (_, &'a Code, Vec<_>)| {
            let file = code.file;
            let names = self.history.names_of(self.path(file)).collect();
            let mut functions = hot_functions(self.facts, file, &commits, names, self.archive)?;
            functions.retain(|it| it.complexity >= LEAST_COMPLEXITY);
            functions.first().filter(|it| it.commits >= FEWEST_COMMITS)?;
            functions.truncate(MOST_FUNCTIONS);
            let signals = self.signals.iter().filter(|it| it.is_debt && it.path == self.path(file)).collect();
            Some(Candidate { code, commits, functions, signals })
        };
        shortlist.into_iter().take(SHORTLIST).filter_map(replay).collect()
    }

    /// `None` if no step can be named.
    fn describe(&self, candidate: Candidate, days: u32, since: i64, tested: &[bool]) -> Option<HotFile> {
        let mut steps =
            candidate.functions.iter().filter_map(|it| self.next_step(&candidate, it, since, tested));
        let next_step = steps.next()?;
        let mut authors = BTreeMap::<&str, usize>::new();
        candidate.commits.iter().for_each(|it| *authors.entry(&it.author).or_default() += 1);
        let (author, author_commits) = authors.into_iter().max_by_key(|it| it.1)?;
        Some(HotFile {
            path: self.path(candidate.code.file).to_owned(),
            days,
            commits: candidate.commits.len(),
            bug_fixes: fixes(&candidate.commits),
            signals: candidate.signals.len(),
            owners: Vec::new(),
            author: author.to_owned(),
            author_commits,
            next_step,
            functions: candidate.functions,
        })
    }

    fn next_step(
        &self,
        candidate: &Candidate,
        hot: &HotFunction,
        since: i64,
        tested: &[bool],
    ) -> Option<String> {
        let (facts, HotFunction { name, .. }) = (self.facts, hot);
        let is_it = |id: SymbolId| {
            facts.symbol(id).extent.start_line == hot.line && facts.qualified_name(id) == *name
        };
        let (id, tokens) = candidate.code.functions.iter().find(|it| is_it(it.0))?;
        let inside = || {
            let lines = hot.line..=facts.symbol(*id).extent.end_line;
            candidate.signals.iter().filter(move |it| lines.contains(&it.line))
        };
        let settle =
            |it: &&Signal| format!("Line {} of `{name}`: {} {}", it.line, it.detail, it.recommendation);
        let is_tested = |id: SymbolId| tested[facts.graph.symbol(id).index()];
        // Where no test refers to the package, tests drive it from outside, or one more would change little.
        let package = facts.file(candidate.code.file).package;
        let mut siblings = facts.shapes.code.iter().filter(|it| facts.file(it.file).package == package);
        let needs_a_test = hot.bug_fixes >= 2
            && !is_tested(*id)
            && siblings.any(|code| code.functions.iter().any(|it| is_tested(it.0)));
        let test = || {
            let fixes = count(hot.bug_fixes, "fix");
            needs_a_test
                .then(|| format!("Write a test of `{name}`: it took {fixes}, and no test refers to it."))
        };
        inside()
            .find(|it| it.severity != Severity::Watch)
            .map(settle)
            .or_else(test)
            .or_else(|| self.extraction(candidate.code, hot, &tokens.whole, since))
            .or_else(|| inside().find(|it| it.kind != SignalKind::Suppression).map(settle))
    }

    /// The statement of a function that takes the most of its edits, as a thing to move out.
    fn extraction(&self, code: &Code, hot: &HotFunction, whole: &Range<u32>, since: i64) -> Option<String> {
        let measure = |it: &Range<u32>| {
            let tokens = code.tokens.get(it.start as usize..it.end as usize)?;
            let (first, last) = (tokens.first()?.line, tokens.iter().rfind(|it| it.start < it.end)?.line);
            let branches = code.complexity_of(it) - 1;
            // Moving out nearly all of a function only renames it, and moving out little changes nothing.
            let is_fit = branches >= FEWEST_BRANCHES.max(hot.complexity / 5)
                && branches * 3 <= hot.complexity * 2
                && last - first >= FEWEST_LINES;
            is_fit.then_some((branches, first, last))
        };
        let statements = code.blocks.iter().flat_map(|it| &it.statements);
        let own = statements.filter(|it| whole.start < it.start && it.end <= whole.end);
        let mut parts = Vec::from_iter(own.filter_map(measure));
        parts.sort_by_key(|&it| Reverse(it));
        parts.truncate(SHORTLIST);
        let lineages =
            (self.lineages)(&Vec::from_iter(parts.iter().map(|it| (self.path(code.file), it.1, it.2))));
        let edits = lineages.iter().map(|lineage| {
            let recent =
                lineage.revisions.iter().filter(|it| self.history.commits[it.commit as usize].time >= since);
            recent.filter(|it| it.is_an_edit(self.history)).count()
        });
        let ((branches, first, last), edits) = (parts.into_iter().zip(edits))
            .filter(|it| it.1 >= FEWEST_COMMITS)
            .max_by_key(|&((branches, ..), edits)| (edits * branches.ilog2() as usize, branches))?;
        let start = code.text.lines().nth(first as usize - 1)?.trim().replace('`', "'");
        let is_markup = code
            .text
            .lines()
            .skip(first as usize - 1)
            .take(2)
            .any(|it| it.trim().trim_start_matches("return ").starts_with('<'));
        let (name, all) = (&hot.name, hot.complexity - 1);
        let step = match is_markup {
            true => format!("Split the markup on lines {first}–{last} of `{name}` into components."),
            false => format!(
                "Move lines {first}–{last} (`{}`) out of `{name}`.",
                &start[..start.floor_char_boundary(60)]
            ),
        };
        Some(format!("{step} They hold {branches} of its {all} branches, and were edited {edits} times."))
    }
}

impl Candidate<'_> {
    /// That of its hottest function, with a tenth more for each signal and for each recent commit, up to five each.
    fn heat(&self, recently: i64) -> usize {
        let signals = self.signals.iter().filter(|it| !it.is_minor).count();
        let recent = self.commits.iter().filter(|it| it.time >= recently).count();
        self.functions[0].heat() * (10 + signals.min(5) + recent.min(5))
    }
}

fn fixes(commits: &[&Commit]) -> usize {
    commits.iter().filter(|it| it.is_bug_fix()).count()
}

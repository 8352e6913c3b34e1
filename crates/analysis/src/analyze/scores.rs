//! The formula of each dimension. `docs/analyze.md` has them too.

use arrears_model::analyze::{Dimension, Part, Score, ScoreSource};
use arrears_model::wording::{count, number};
use arrears_model::{Burden, Status, SymbolId, SymbolKind, Tier, Weights};

use super::{Footprint, Intent, Promise, is_comment, of_its, some};
use crate::cluster::materiality;

/// A longer function counts as hard to read.
pub(super) const LONG_FUNCTION: u32 = 60;
/// A shorter declaration needs no comment.
const SHORT_DECLARATION: u32 = 5;
/// Below this, a part comes with advice.
const WEAK: u8 = 70;
/// Little measured impact is no evidence against a change, so it stays clear of the bar for No-Go.
const LEAST_IMPACT: f64 = 40.0;
/// How far feasibility can exceed the points for size.
const OVER_SIZE: u8 = 30;
/// The most that risk scores while a doubt about a claim is open.
const IN_DOUBT: u8 = 35;

/// 100 for none, and 50 for `half`.
pub(super) fn fade(amount: usize, half: usize) -> f64 {
    100.0 * half as f64 / (half + amount) as f64
}

/// 0 for none, and 50 for `half`.
pub(super) fn grow(amount: usize, half: usize) -> f64 {
    100.0 - fade(amount, half)
}

pub(super) fn share(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// Points on a narrower scale.
pub(super) fn between(least: f64, most: f64, points: f64) -> f64 {
    least + (most - least) * points / 100.0
}

/// A dimension as it is being measured.
pub(super) struct Sheet {
    score: Score,
    /// What could not be measured.
    lacks: Vec<String>,
    /// Each with the points of its part.
    advice: Vec<(u8, String)>,
}

impl Sheet {
    pub fn new(name: Dimension) -> Self {
        Self {
            score: Score { findings: Vec::new(), ..Score::unscored(name, "") },
            lacks: Vec::new(),
            advice: Vec::new(),
        }
    }

    pub fn part(
        &mut self,
        name: &str,
        (points, weight): (f64, u8),
        evidence: String,
        advice: Option<String>,
    ) {
        let points = points.round() as u8;
        self.advice.extend(advice.filter(|_| points < WEAK).map(|it| (points, it)));
        self.score.parts.push(Part { name: name.to_owned(), points, weight, evidence });
    }

    pub fn dimension(&self) -> Dimension {
        self.score.name
    }

    /// For what is worth knowing and earns no points: what could not be measured, or what predicts nothing.
    pub fn lack(&mut self, reason: impl Into<String>) {
        self.lacks.push(reason.into());
    }

    pub fn finish(self) -> Score {
        let Self { mut score, lacks, mut advice } = self;
        advice.sort_by_key(|it| it.0);
        score.recommendations.extend(advice.into_iter().map(|it| it.1));
        let sum =
            |of: fn(&Part) -> f64| score.parts.iter().map(|it| of(it) * f64::from(it.weight)).sum::<f64>();
        let mean =
            (!score.parts.is_empty()).then(|| (sum(|it| it.points.into()) / sum(|_| 1.0)).round() as u8);
        let findings = score.parts.iter().map(|it| it.evidence.clone()).chain(lacks).collect();
        Score { score: mean, source: mean.and(Some(ScoreSource::Measured)), findings, ..score }
    }
}

impl Footprint<'_> {
    pub fn score(&self, dimension: Dimension) -> Score {
        let mut sheet = Sheet::new(dimension);
        let needs_graph = !matches!(dimension, Dimension::Impact | Dimension::Feasibility);
        match dimension {
            Dimension::Alignment => return self.alignment(),
            _ if let Some(change) = self.subject.change() => return self.score_change(change, sheet),
            _ if self.nodes.is_empty() => sheet.lack("The subject matches no code."),
            _ if self.subject.matched.is_guessed => sheet.lack("Its code is only a guess from its words."),
            _ if needs_graph && !self.is_parsed() => sheet.lack("Not all of it is code that arrears parses."),
            Dimension::Feasibility => {
                self.feasibility(&mut sheet);
                let score = sheet.finish();
                // Tests and authors do not make a huge change feasible.
                return Score { score: score.score.min(Some(score.parts[0].points + OVER_SIZE)), ..score };
            }
            Dimension::Impact => return self.impact(sheet),
            Dimension::Risk => return self.risk(sheet),
            Dimension::Complexity => self.complexity(&mut sheet),
            Dimension::Maintainability => self.maintainability(&mut sheet),
        }
        sheet.finish()
    }

    fn feasibility(&self, sheet: &mut Sheet) {
        let claims = self.subject.claims();
        let (size, evidence) = match self.subject.design() {
            Some(design) => (
                design.lines_changed,
                format!("The chosen design changes {}.", count(design.lines_changed, "line")),
            ),
            None if self.is_removal() => {
                let cuts = claims.iter().map(|it| it.sites.len()).sum();
                (cuts, format!("It takes {} and no new code.", count(cuts, "cut")))
            }
            None => {
                let sites = self.call_sites();
                let own = format!("{} in {}", count(self.lines, "line"), count(self.files.len(), "file"));
                let used = if sites > 0 {
                    format!(", used in {}", count(sites, "other place"))
                } else {
                    String::new()
                };
                (self.lines + 3 * sites, format!("The code that is named has {own}{used}."))
            }
        };
        sheet.part("size", (fade(size, 400), 2), evidence, None);
        // What nothing uses needs neither tests nor someone who knows it.
        if self.is_removal() {
            return;
        }
        self.tests_part(sheet, 0.0);
        let Some(work) = &self.work else { return sheet.lack("Without history, its authors are unknown.") };
        let points = [0.0, 70.0, 100.0][work.active_authors.min(2)];
        let evidence = match work.active_authors {
            0 => "Nobody who changed its files has committed in the last six months.".to_owned(),
            many => format!("{} changed its files.", count(many, "active author")),
        };
        sheet.part("authors", (points, 1), evidence, None);
    }

    /// Its points are no fewer than `least`.
    pub(super) fn tests_part(&self, sheet: &mut Sheet, least: f64) {
        let functions = Vec::from_iter(self.functions.iter().map(|&it| self.terrain.facts.graph.symbol(it)));
        match self.untested_functions() {
            _ if functions.is_empty() => {}
            None => {
                sheet.lack("The tests seem to drive its package from outside, so their reach is unknown.")
            }
            Some(untested) => {
                let (points, evidence) = self.test_reach(&functions, "function");
                let advice =
                    format!("No test reaches {}.", some(untested.iter().map(|&it| self.terrain.name(it))));
                sheet.part(
                    "tests",
                    (between(least, 100.0, points), 1),
                    evidence,
                    Some(advice).filter(|_| !untested.is_empty()),
                );
            }
        }
    }

    fn impact(&self, mut sheet: Sheet) -> Score {
        if !self.subject.is_exact() {
            sheet.lack("The subject says where the change is, and not what it is worth.");
            sheet.lacks.extend(self.churn());
            return sheet.finish();
        }
        let claims = Vec::from_iter(self.subject.claims().iter().filter(|it| it.status != Status::Retained));
        let mut burden = Burden::default();
        claims.iter().for_each(|it| burden += it.burden);
        let weight = materiality(&burden, &Weights::default()).round() as usize;
        match &self.subject.intent {
            Intent::Redesign { candidate, .. } => {
                let evidence = format!(
                    "`prospect` rates its leverage {}, and the friction of changing it {}.",
                    candidate.leverage, candidate.modification_friction
                );
                sheet.part("debt", (share(candidate.score as usize, 9), 2), evidence, None);
            }
            _ if claims.is_empty() => sheet.lack("`collect` confirms no debt in it."),
            _ => {
                let packages = Some(burden.dependencies as usize)
                    .filter(|&it| it > 0)
                    .map(|it| format!(" and {}", count(it, "package")));
                let evidence = format!(
                    "`collect` has {} on it, for {}{}.",
                    count(claims.len(), "claim"),
                    count(burden.lines as usize, "line"),
                    packages.unwrap_or_default()
                );
                sheet.part("debt", (grow(weight, 50), 2), evidence, None);
            }
        }
        match (&self.work, self.churn()) {
            // Nobody pays interest on code that nothing uses.
            _ if self.is_removal() => {}
            (Some(work), Some(evidence)) if work.recent > 0 || !sheet.score.parts.is_empty() => {
                let own = 100.0 * self.share_of_files();
                let evidence = if own < 99.5 {
                    format!("{evidence} It is {:.0}% of their lines.", own.max(1.0))
                } else {
                    evidence
                };
                let churn = (own * (work.recent + 2 * work.recent_fixes) as f64) as usize;
                sheet.part("churn", (grow(churn, 1000), 2), evidence, None);
            }
            (_, evidence) => {
                sheet.lack(evidence.unwrap_or("Without history, its churn is unknown.".to_owned()))
            }
        }
        for part in &mut sheet.score.parts {
            part.points = between(LEAST_IMPACT, 100.0, part.points.into()).round() as u8;
        }
        sheet.finish()
    }

    pub(super) fn churn(&self) -> Option<String> {
        let work = self.work.as_ref().filter(|_| !self.files.is_empty())?;
        Some(match work.recent {
            0 => "Its files had no commit in the last year.".to_owned(),
            recent => format!(
                "Its files had {} in the last year, with {}.",
                count(recent, "commit"),
                if work.recent_fixes == 0 {
                    "no bug fix".to_owned()
                } else {
                    count(work.recent_fixes, "bug fix")
                }
            ),
        })
    }

    fn risk(&self, mut sheet: Sheet) -> Score {
        // The checks have looked further than the graph does here.
        let tier = self.subject.claims().iter().map(|it| it.tier).min().flatten();
        if let (Some(tier @ (Tier::C3 | Tier::C4)), true) = (tier, self.is_removal()) {
            let evidence = format!("Every check failed to refute the claim, at {tier}.");
            sheet.part("evidence", (if tier == Tier::C4 { 100.0 } else { 90.0 }, 1), evidence, None);
            return sheet.finish();
        }
        let points = between(15.0, 100.0, fade(self.reach(), 32));
        sheet.part("blast radius", (points, 1), self.blast_radius(), None);
        // How much the project's own tests and samples use it is the only sign of how much outsiders do.
        let popularity = self.outside_users();
        let points = match self.promised.iter().map(|it| it.1).max() {
            Some(Promise::Declared) => between(25.0, 60.0, fade(popularity, 2)),
            Some(_) => 75.0,
            None => 100.0,
        };
        let sign = (points < 60.0 && popularity > 0)
            .then(|| format!(" It is used in {} of tests and samples.", count(popularity, "file")));
        let evidence = self.publication() + &sign.unwrap_or_default();
        sheet.part("published API", (points, 1), evidence, None);
        let callers = self.callers();
        match self.untested(callers.iter().copied()) {
            _ if callers.is_empty() || self.is_removal() => {}
            None => sheet.lack("The tests seem to drive its users from outside, so their reach is unknown."),
            Some(untested) => {
                let (_, evidence) = self.test_reach(&callers, "user");
                let advice = format!(
                    "No test reaches its users {}.",
                    some(untested.iter().map(|&it| self.terrain.name(it)))
                );
                sheet.part(
                    "untested dependents",
                    (fade(untested.len(), 8).max(30.0), 1),
                    evidence,
                    Some(advice),
                );
            }
        }
        let mut score = sheet.finish();
        // One way to break is enough.
        score.score = score.parts.iter().map(|it| it.points).min();
        let doubted = self.subject.claims().iter().filter(|it| it.status != Status::Finding);
        if let Some(claim) = doubted.max_by_key(|it| it.status == Status::Retained) {
            let (most, state) =
                if claim.status == Status::Retained { (0, "refuted") } else { (IN_DOUBT, "in doubt") };
            score.score = score.score.min(Some(most));
            score
                .findings
                .insert(0, format!("The claim is {state}, which caps the score at {most}. {}", claim.reason));
            score.recommendations.splice(0..0, claim.settled_by.clone());
        }
        score
    }

    /// A file that it spans or that uses it counts four times as much as one that is further away.
    pub(super) fn reach(&self) -> usize {
        4 * (self.files.len().saturating_sub(1) + self.dependents().len()) + self.further.len()
    }

    pub(super) fn blast_radius(&self) -> String {
        let own = (self.files.len() > 1).then(|| format!("It lies in {}. ", count(self.files.len(), "file")));
        own.unwrap_or_default() + &self.dependence()
    }

    fn dependence(&self) -> String {
        match (self.dependents().len(), self.further.len()) {
            (0, 0) => "No other file of the product refers to it.".to_owned(),
            (direct, 0) => format!("It is used by {}.", count(direct, "other file")),
            (0, further) => format!(
                "No other file refers to it, but {} may depend on it through others or by name.",
                number(further)
            ),
            (direct, further) => format!(
                "It is used by {}, and {} more may depend on it through others or by name.",
                count(direct, "other file"),
                number(further)
            ),
        }
    }

    pub(super) fn publication(&self) -> String {
        let names = |wanted| {
            some(
                self.promised
                    .iter()
                    .filter(|it| it.1 == wanted)
                    .map(|it| self.terrain.facts.qualified_name(it.0)),
            )
        };
        match self.promised.iter().map(|it| it.1).max() {
            Some(Promise::Declared) => format!("It holds published API: {}.", names(Promise::Declared)),
            Some(promise) => {
                format!("It declares no API, but users of its package could import {}.", names(promise))
            }
            None => "None of it is published API.".to_owned(),
        }
    }

    fn complexity(&self, sheet: &mut Sheet) {
        let (modules, users) = (self.modules(), self.users());
        sheet.part(
            "modules",
            (fade(modules.len() - 1, 4), 1),
            format!("It lies in {}.", count(modules.len(), "module")),
            None,
        );
        // What a removal uses can only lose a user.
        let suppliers = if self.is_removal() { Vec::new() } else { self.suppliers() };
        let others = |all: &[&str]| {
            if all.is_empty() { "no other module".to_owned() } else { count(all.len(), "other module") }
        };
        let uses = Some(format!(", and uses {}", others(&suppliers))).filter(|_| !self.is_removal());
        let evidence = format!("It is used by {}{}.", others(&users), uses.unwrap_or_default());
        let points =
            modules.len() - 1 + users.len() + suppliers.iter().filter(|it| !users.contains(it)).count();
        sheet.part("integration points", (fade(points, 12), 2), evidence, None);
        if self.is_removal() {
            return;
        }
        let dependencies = self.dependencies();
        let evidence = match dependencies.len() {
            0 => "Its files import no outside package.".to_owned(),
            many => format!("Its files import {}: {}.", count(many, "outside package"), some(&dependencies)),
        };
        sheet.part("dependencies", (fade(dependencies.len(), 8), 1), evidence, None);
        sheet.part("cycles", (fade(self.cycles.len(), 3), 1), self.entanglement(), None);
    }

    pub(super) fn entanglement(&self) -> String {
        match self.cycles.len() {
            0 => "It has no two-way dependency.".to_owned(),
            _ => format!("It has a two-way dependency with {}.", some(&self.cycles)),
        }
    }

    fn maintainability(&self, sheet: &mut Sheet) {
        if self.is_removal() {
            return sheet.part(
                "what is left",
                (100.0, 1),
                "It only takes code out, and leaves none to maintain.".into(),
                None,
            );
        }
        let facts = self.terrain.facts;
        let lines = |&it: &SymbolId| facts.symbol(it).extent.lines() as usize;
        let (long, all) = (self.long_functions(), self.functions.iter().map(lines).sum::<usize>());
        if all > 0 {
            let names = some(long.iter().map(|&it| facts.qualified_name(it)));
            let evidence = match long.len() {
                0 => format!("None of its functions is over {LONG_FUNCTION} lines."),
                many => format!("It has {} over {LONG_FUNCTION} lines: {names}.", count(many, "function")),
            };
            // Only the excess counts, so that one line more changes little.
            let excess = long.iter().map(|it| lines(it) - LONG_FUNCTION as usize).sum::<usize>();
            sheet.part("clarity", (share(all - excess, all), 1), evidence, None);
        }
        let (documented, bare) = self.documentation();
        if documented + bare.len() > 0 {
            let evidence = format!(
                "Comments explain {}.",
                of_its(documented, documented + bare.len(), "longer declaration")
            );
            let advice =
                format!("No comment explains {}.", some(bare.iter().map(|&it| facts.qualified_name(it))));
            sheet.part("docs", (share(documented, documented + bare.len()), 1), evidence, Some(advice));
        }
        self.tests_part(sheet, 0.0);
        let copied = self
            .copies()
            .flat_map(|it| &it.sites)
            .map(|it| self.overlap(it) as usize)
            .sum::<usize>()
            .min(self.lines);
        let evidence = match copied {
            0 => "`collect` confirms no other copy in it.".to_owned(),
            _ => format!("{} of its {} are in copies.", number(copied), count(self.lines, "line")),
        };
        let evidence =
            if self.subject.claims().is_empty() { evidence.replace("other ", "") } else { evidence };
        sheet.part("duplication", (100.0 - share(copied, self.lines), 1), evidence, None);
    }

    /// The longest first.
    pub(super) fn long_functions(&self) -> Vec<SymbolId> {
        let lines = |id: SymbolId| self.terrain.facts.symbol(id).extent.lines();
        let mut long = Vec::from_iter(self.functions.iter().copied().filter(|&it| lines(it) > LONG_FUNCTION));
        long.sort_by_key(|&it| std::cmp::Reverse(lines(it)));
        long
    }

    /// How many functions and types have a comment above them or a docstring, and those that have not.
    fn documentation(&self) -> (usize, Vec<SymbolId>) {
        let (facts, mut documented, mut bare) = (self.terrain.facts, 0, Vec::new());
        for &file in &self.files {
            let text = (self.terrain.read)(self.terrain.path(file)).unwrap_or_default();
            let lines = Vec::from_iter(text.lines().map(str::trim));
            for id in facts.file(file).symbol_ids().filter(|&it| self.nodes.contains(&facts.graph.symbol(it)))
            {
                let symbol = facts.symbol(id);
                let is_wanted = symbol.kind.is_type()
                    || matches!(
                        symbol.kind,
                        SymbolKind::Function | SymbolKind::Method | SymbolKind::Component
                    );
                let own = lines.get(
                    symbol.extent.start_line.saturating_sub(2) as usize..symbol.extent.end_line as usize,
                );
                let Some(own) = own.filter(|_| is_wanted && symbol.extent.lines() > SHORT_DECLARATION) else {
                    continue;
                };
                let has_comment = own.iter().take(2).any(|it| is_comment(it) && !it.starts_with("#["));
                let body = own.iter().skip(1).skip_while(|it| !it.ends_with(':')).nth(1);
                let has_docstring =
                    body.is_some_and(|it| it.trim_start_matches('r').starts_with(['"', '\'']));
                if has_comment || has_docstring {
                    documented += 1;
                } else {
                    bare.push(id);
                }
            }
        }
        (documented, bare)
    }
}

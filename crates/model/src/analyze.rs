//! The result of `arrears analyze`. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{CommitSummary, Degree};

vocabulary! {
    Mode {
        Full = "full",
        Quick = "quick",
        Gaps = "gaps",
    }
}

vocabulary! {
    SubjectScope {
        Gaps = "gaps",
        Milestone = "milestone",
        Phase = "phase",
        /// Any other subject, while a milestone is current.
        Adhoc = "adhoc",
        Standalone = "standalone",
    }
}

vocabulary! {
    SubjectKind {
        /// With a phase or a milestone.
        Topic = "topic",
        Path = "path",
        Symbol = "symbol",
        /// With a finding.
        Claim = "claim",
        Candidate = "candidate",
        /// What the working tree has changed since a commit.
        Diff = "diff",
    }
}

vocabulary! {
    /// What a task of the first wave looks at.
    Angle {
        Architecture = "architecture",
        Implementation = "implementation",
        Performance = "performance",
        Security = "security",
        Concept = "concept",
        Comparison = "comparison",
        Decision = "decision",
        ExternalResearch = "external-research",
    }
}

impl Angle {
    pub const USUAL: &[Self] = &[Self::Architecture, Self::Implementation, Self::Performance];

    pub fn question(self) -> &'static str {
        match self {
            Self::Architecture => "Which modules hold it, use it and are used by it?",
            Self::Implementation => "Which code would change, what does it call, and what tests it?",
            Self::Performance => "Where does it loop, recurse or wait, and what benchmarks it?",
            Self::Security => "Where does it run programs, evaluate text or handle secrets?",
            Self::Concept => "Which words does its code use, and which documents explain them?",
            Self::Comparison => "What are the alternatives, and how much code has each already?",
            Self::Decision => "What has been decided about it, or tried and undone?",
            Self::ExternalResearch => "What is known of it outside this repository?",
        }
    }
}

vocabulary! {
    Dimension {
        Feasibility = "feasibility",
        Impact = "impact",
        Risk = "risk",
        Complexity = "complexity",
        Alignment = "alignment",
        Maintainability = "maintainability",
    }
}

impl Dimension {
    pub fn question(self) -> &'static str {
        match self {
            Self::Feasibility => "How large is the change, do tests reach it, and who knows it?",
            Self::Impact => "What debt would go, and how often is the area changed and fixed?",
            Self::Risk => "What could it break, inside the repository and outside?",
            Self::Complexity => "How many modules, integration points, dependencies and cycles has it?",
            Self::Alignment => "Does it agree with the roadmap, the specs and the locked decisions?",
            Self::Maintainability => "Is its code clear, documented, tested and free of copies?",
        }
    }
}

vocabulary! {
    Recommendation {
        Go = "go",
        NoGo = "no-go",
        Conditional = "conditional",
    }
}

impl Recommendation {
    pub fn title(self) -> &'static str {
        match self {
            Self::Go => "Go",
            Self::NoGo => "No-Go",
            Self::Conditional => "Conditional",
        }
    }
}

vocabulary! {
    Classification {
        /// Planning has to follow it.
        Locked = "locked",
        /// Whoever does the work may choose.
        Free = "free",
        /// It is left for later.
        Deferred = "deferred",
    }
}

vocabulary! {
    TaskStatus {
        Pending = "pending",
        Completed = "completed",
        Failed = "failed",
        Skipped = "skipped",
    }
}

/// The code that a subject was resolved to.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Matched {
    pub kind: SubjectKind,
    /// What an ID or a number stands for.
    pub title: Option<String>,
    /// Null if nothing matched.
    pub quality: Option<Degree>,
    /// Only a search for the subject's words found the code, so nothing is scored on it.
    #[serde(default)]
    pub is_guessed: bool,
    /// The best first. A topic has at most ten.
    pub files: Vec<MatchedFile>,
    /// The documents that have the most of its words.
    pub documents: Vec<String>,
    /// Its words that no code has.
    pub missing_words: Vec<String>,
    /// Those of a milestone that match no code, and so count in no score.
    pub unmatched_phases: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MatchedFile {
    pub path: String,
    /// The declarations that match, the best first. With none, it is the whole file.
    pub symbols: Vec<String>,
    /// It is taken that this code would change. The other files are only shown.
    pub is_core: bool,
    pub reason: String,
}

/// A line of the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Anchor {
    pub file: String,
    pub line: u32,
    /// What stands there, without its indent.
    pub code: String,
    pub note: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exploration {
    pub angle: Angle,
    pub findings: Vec<String>,
    pub modules: Vec<String>,
    /// In each, one name uses the next.
    pub chains: Vec<Vec<String>>,
    pub anchors: Vec<Anchor>,
    pub patterns: Vec<Pattern>,
}

impl Exploration {
    pub fn new(angle: Angle) -> Self {
        let (findings, modules, chains, anchors, patterns) = Default::default();
        Self { angle, findings, modules, chains, anchors, patterns }
    }
}

/// A way in which the code near the subject is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pattern {
    pub name: String,
    pub description: String,
}

vocabulary! {
    ScoreSource {
        Measured = "measured",
        /// By `--score`, or in `tasks.csv`.
        Given = "given",
        Judge = "judge",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub name: Dimension,
    /// From 0 to 100, and higher is better. Null if it is unscored: the first finding says why.
    pub score: Option<u8>,
    /// An unscored dimension that applies rules out Go.
    pub applicable: bool,
    pub source: Option<ScoreSource>,
    pub findings: Vec<String>,
    pub recommendations: Vec<String>,
    /// What was measured. The score is their weighted mean, or for risk the lowest of them.
    pub parts: Vec<Part>,
}

impl Score {
    pub fn unscored(name: Dimension, reason: impl Into<String>) -> Self {
        Self {
            name,
            score: None,
            applicable: true,
            source: None,
            findings: vec![reason.into()],
            recommendations: Vec::new(),
            parts: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub name: String,
    /// From 0 to 100.
    pub points: u8,
    pub weight: u8,
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Risk {
    pub description: String,
    pub probability: Degree,
    pub impact: Degree,
    pub mitigation: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// It holds no figure, so that a later run knows it again.
    pub title: String,
    pub classification: Classification,
    pub context: String,
    pub options: Vec<String>,
    pub choice: String,
    pub rationale: String,
    /// A path, with any line after a colon.
    pub location: Option<String>,
}

impl Decision {
    /// What follows its title in a list.
    pub fn summary(&self) -> String {
        format!("{}. {}", self.choice, self.rationale)
    }
}

/// A paragraph or an item of a list, in the roadmap, the specs or an earlier analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Statement {
    pub file: String,
    pub line: u32,
    pub text: String,
}

/// Where to look for the cause of an issue.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    /// Null without a judge: a suspect is not a cause.
    pub root_cause: Option<String>,
    pub affected_files: Vec<String>,
    pub impact_scope: String,
    pub fix_direction: String,
    pub confidence: Degree,
    pub analyzed_at: String,
    pub suspects: Vec<Anchor>,
    /// The likeliest first.
    pub suspect_commits: Vec<CommitSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IssueReport {
    pub id: String,
    pub title: String,
    pub analysis: Diagnosis,
}

/// A task that did not complete.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Shortfall {
    pub id: String,
    pub title: String,
    pub status: TaskStatus,
    pub error: String,
}

/// What was written among the project's files.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Recorded {
    /// As ANL-001.
    pub artifact: String,
    pub path: String,
    /// Those of the deferred decisions, whether or not they were there before.
    pub issues: Vec<String>,
    /// The specs that gained an entry.
    pub specs: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Conclusions {
    pub schema: &'static str,
    pub subject: String,
    pub mode: Mode,
    pub scope: SubjectScope,
    pub milestone: Option<String>,
    pub phase: Option<String>,
    /// Null unless the mode is `full`, as is the next.
    pub recommendation: Option<Recommendation>,
    pub confidence: Option<Degree>,
    /// Of the scores that there are.
    pub mean: Option<f64>,
    /// What rules it out, or what stands between it and Go.
    pub conditions: Vec<String>,
    /// Null for `--gaps`.
    pub matched: Option<Matched>,
    /// Null for `--gaps`.
    pub forecast: Option<crate::forecast::Forecast>,
    pub explorations: Vec<Exploration>,
    pub dimensions: Vec<Score>,
    pub risk_matrix: Vec<Risk>,
    pub decisions: Vec<Decision>,
    /// What was decided before, and bears on the subject.
    pub settled: Vec<Statement>,
    /// Whether the last wave completed.
    #[serde(rename = "synthesised")]
    pub is_synthesised: bool,
    /// Only for `--gaps`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issues: Option<Vec<IssueReport>>,
    /// The project's documents that were read.
    pub sources: Vec<String>,
    pub unfinished_tasks: Vec<Shortfall>,
    pub notes: Vec<String>,
    /// The final files, in the run's folder.
    pub files: Vec<String>,
    /// Null if nothing was, and always in `conclusions.json`, which is written first.
    pub recorded: Option<Recorded>,
    /// If there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<crate::judge::JudgeUsage>,
    pub timestamp: String,
}

impl Conclusions {
    pub const SCHEMA: &str = "arrears.analyze/1";

    /// Whether there is a page's worth to say beyond the decisions: a score, or the forecast for guessed code.
    pub fn has_analysis(&self) -> bool {
        let is_forecast = self.matched.as_ref().is_some_and(|it| it.is_guessed && it.quality.is_some());
        self.has_scores() || self.mode == Mode::Full && is_forecast
    }

    pub fn has_scores(&self) -> bool {
        self.dimensions.iter().any(|it| it.score.is_some())
    }
}

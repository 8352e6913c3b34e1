//! The result of `arrears collect`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{Claim, Doubt, Facts, FileTraits, Finding, Gap, Lens, Trial, Weights, wording};

vocabulary! {
    ScopeType {
        Project = "project",
        /// A file or a folder.
        File = "file",
        /// What a git ref changed.
        Branch = "branch",
        /// What a pull request changed.
        PrDiff = "pr-diff",
        /// What the working tree changed, in the whole project or at a path.
        WorkingTree = "working-tree",
    }
}

vocabulary! {
    /// What findings are ranked by.
    Order {
        Payoff = "payoff",
        Materiality = "materiality",
        Lines = "lines",
    }
}

/// The part of the repository that is reported on. All of it is always read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    #[serde(rename = "type")]
    pub kind: ScopeType,
    pub target: String,
    /// In a comparison, the merge base. Only the claims that were introduced since then are reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The commit that was read in place of the working tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
}

impl Scope {
    pub fn new(kind: ScopeType, target: impl Into<String>) -> Self {
        Self { kind, target: target.into(), base: None, head: None }
    }
}

/// The count at each stage. Claims are counted within the scope; the rest over the repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// Source files that were parsed.
    pub source_files: usize,
    /// Other files that were searched as text.
    pub text_files: usize,
    pub symbols: usize,
    /// Files that hold an entry point.
    pub entry_points: usize,
    /// All claims: the sum of the next five counts.
    pub leads: usize,
    pub retained: usize,
    pub needs_measurement: usize,
    #[serde(default)]
    pub hints: usize,
    pub unvalidated: usize,
    /// Claims that passed grading.
    pub confirmed: usize,
    /// The clusters that those claims form.
    pub findings: usize,
    /// The project's own code in languages that arrears does not read, the largest first.
    #[serde(default)]
    pub not_analysed: Vec<Unanalysed>,
}

/// Code in one language that gets no claims. It is only searched for names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unanalysed {
    pub language: String,
    pub files: usize,
    pub lines: usize,
    /// Its share of the lines of the project's own code, from 0 to 1.
    pub share: f64,
}

impl Unanalysed {
    pub fn in_project(facts: &Facts) -> Vec<Self> {
        let own = || facts.files.iter().filter(|it| it.traits.contains(FileTraits::MAINTAINED));
        let code = own().filter(|it| it.language.is_some() || it.other_language.is_some());
        let total = code.map(|it| f64::from(it.lines)).sum::<f64>().max(1.0);
        let mut counts = BTreeMap::<_, (usize, usize)>::new();
        for (language, file) in own().filter_map(|it| Some((it.other_language?, it))) {
            let (files, lines) = counts.entry(language).or_default();
            (*files, *lines) = (*files + 1, *lines + file.lines as usize);
        }
        let describe = |(language, (files, lines)): (&str, _)| Self {
            language: language.to_owned(),
            files,
            lines,
            share: lines as f64 / total,
        };
        let mut all = Vec::from_iter(counts.into_iter().map(describe));
        all.sort_by_key(|it| std::cmp::Reverse(it.lines));
        all
    }

    /// `None` if all the code was analysed.
    pub fn sentence(all: &[Self]) -> Option<String> {
        let share = match 100.0 * all.iter().map(|it| it.share).sum::<f64>() {
            ..1.0 => "Under 1%".to_owned(),
            percent => format!("{}%", (percent + 1e-9).floor()),
        };
        let each = |it: &Self| format!("{} ({})", it.language, wording::count(it.files, "file"));
        let languages = wording::list(&Vec::from_iter(all.iter().map(each)));
        (!all.is_empty()).then(|| {
            format!("{share} of the code was not analysed, because arrears does not read {languages}.")
        })
    }
}

/// How the result was reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Method {
    pub lenses: Vec<Lens>,
    pub closed_world: bool,
    /// Only claims with this owner are reported.
    pub owner: Option<String>,
    pub order: Order,
    pub weights: Weights,
    pub languages: Vec<String>,
    /// Frameworks and tools that were recognised.
    pub frameworks: Vec<String>,
    #[serde(flatten)]
    pub external_evidence: ExternalEvidence,
}

/// Evidence from beyond the repository. The paths start from its root, unless they lie outside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExternalEvidence {
    /// What the tests executed.
    pub coverage: Vec<String>,
    /// What production executed.
    pub telemetry: Vec<String>,
    /// Other checkouts that may use this one.
    pub consumers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collection {
    /// Always `arrears.collect/1`.
    pub schema: String,
    pub scope: Scope,
    pub summary: Summary,
    pub method: Method,
    /// In rank order.
    pub findings: Vec<Finding>,
    /// By status, then the heaviest first.
    pub claims: Vec<Claim>,
    /// The questions behind the claims of dead code that need measurement, the most lines first.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    pub gaps: Vec<Gap>,
    /// The uses that cross a `[[boundary]]`. In a comparison, only the new ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crossings: Vec<Crossing>,
    /// In a comparison, the imports that close a new circle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_cycles: Vec<Crossing>,
    /// What `--prove` did, if it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Vec<Trial>>,
    /// If there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<crate::judge::JudgeUsage>,
    /// With a judge, the lens of each finding that there was before it spoke. `--check` goes by these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_findings: Option<Vec<Lens>>,
}

/// One file imports or uses another, and should not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Crossing {
    pub file: String,
    pub line: u32,
    pub target: String,
    pub reason: String,
}

impl std::fmt::Display for Crossing {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "{}",
            format!("{}:{} uses {}. {}", self.file, self.line, self.target, self.reason).trim_end()
        )
    }
}

impl Collection {
    /// How many of the first findings pay for a change of their own, if they are ranked by that and any does.
    pub fn without_trifles(&self) -> Option<usize> {
        const LEAST_PAYOFF: f64 = 15.0;
        let count = self.findings.iter().take_while(|it| it.payoff >= LEAST_PAYOFF).count();
        (self.method.order == Order::Payoff && count > 0).then_some(count)
    }

    pub const SCHEMA: &str = "arrears.collect/1";
}

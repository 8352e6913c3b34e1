//! Candidates, their designs, and the result of `arrears prospect`. These types are JSON that users program
//! against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;
use crate::{Area, Boundary, Degree, Focus, Friction, Stack, wording};

vocabulary! {
    DependencyCategory {
        InProcess = "in-process",
        LocalSubstitutable = "local-substitutable",
        RemoteButOwned = "remote-but-owned",
        TrueExternal = "true-external",
    }
}

impl DependencyCategory {
    /// What it means for tests.
    pub fn testing(self) -> &'static str {
        match self {
            Self::InProcess => "Tests can call the interface directly, with no doubles.",
            Self::LocalSubstitutable => "Tests can use a local stand-in, such as a temporary folder.",
            Self::RemoteButOwned => {
                "Tests need a port for the service, with an adapter that works in memory."
            }
            Self::TrueExternal => "Tests need a double at the edge, where the outside service is called.",
        }
    }
}

vocabulary! {
    Coverage {
        Full = "Full analysis",
        Limited = "Limited: no root cause",
    }
}

/// A friction point, or a cluster of them, weighed for a redesign.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    /// `c1` for the first in rank.
    pub id: String,
    pub title: String,
    /// The IDs of its points, the leading one first.
    pub frictions: Vec<String>,
    pub files: Vec<String>,
    pub tag: Coverage,
    pub track_only: bool,
    /// Leverage times modification friction, from 1 to 9.
    pub score: u32,
    /// The commits of six months to the code that it names, with each bug fix counted twice. It breaks ties.
    #[serde(default)]
    pub work: usize,
    pub leverage: Degree,
    pub modification_friction: Degree,
    pub comprehension_friction: Degree,
    pub effort: Degree,
    pub why_coupled: String,
    pub dependency_category: DependencyCategory,
    /// The calls that decided the category.
    pub outside_calls: Vec<String>,
    pub impact: String,
    pub framework_check: String,
    pub cost_of_inaction: String,
    pub brief: Brief,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    /// What other modules use, the most used first.
    pub public_surface: Vec<String>,
    pub caller_patterns: Vec<CallerPattern>,
    pub structure: Vec<String>,
}

/// Modules that use the same items.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CallerPattern {
    pub uses: Vec<String>,
    pub callers: Vec<String>,
}

/// What any new interface has to respect.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Frame {
    pub candidate: String,
    pub constraints: Vec<String>,
    /// Items that no design may move or hide, each as `path::name`.
    pub pinned: Vec<String>,
    pub dependency_category: DependencyCategory,
    pub testing: String,
    /// Today's declarations.
    pub sketch: Vec<Excerpt>,
    pub slots: Vec<Constraint>,
    /// Why a slot is not the usual one for the type of friction.
    pub overrides: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub path: String,
    pub line: u32,
    pub code: String,
}

vocabulary! {
    /// What a design is made to be best at.
    Constraint {
        SmallestInterface = "smallest-interface",
        CommonestCaller = "commonest-caller",
        HideTheMost = "hide-the-most",
        MostFlexible = "most-flexible",
        Consolidate = "consolidate",
        Facade = "facade",
        SharedAbstraction = "shared-abstraction",
        Seal = "seal",
        DirectApproach = "direct-approach",
        PortsAndAdapters = "ports-and-adapters",
        TestAtTheBoundary = "test-at-the-boundary",
        InjectDependencies = "inject-dependencies",
        PureCore = "pure-core",
        OneDomainModule = "one-domain-module",
        Events = "events",
        ClearOwnership = "clear-ownership",
        AdoptFrameworkPattern = "adopt-framework-pattern",
        RightModel = "right-model",
        BoundaryAtTheSeam = "boundary-at-the-seam",
        FrameworkOnly = "framework-only",
    }
}

impl Constraint {
    /// What it asks of a designer.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::SmallestInterface => "Leave other modules the fewest names to know.",
            Self::CommonestCaller => "Make the commonest way of using it trivial.",
            Self::HideTheMost => "Put as much as can be behind the interface.",
            Self::MostFlexible => "Let each concern change without the others.",
            Self::Consolidate => "Bring what changes together into one module.",
            Self::Facade => "Give outsiders one way in, and leave the parts where they are.",
            Self::SharedAbstraction => "Take what both sides need into a module that needs neither.",
            Self::Seal => "Offer what outsiders now take from the inside, and hide the rest.",
            Self::DirectApproach => "Take out the layer, and let callers do the thing directly.",
            Self::PortsAndAdapters => "Have the logic be handed whatever reaches outside the process.",
            Self::TestAtTheBoundary => "Leave tests one seam to replace.",
            Self::InjectDependencies => "Have each module be handed what it now imports.",
            Self::PureCore => "Part the logic from the I/O, and keep the shell thin.",
            Self::OneDomainModule => "Give the concept one home.",
            Self::Events => "Have the centre announce what happened, and not name who listens.",
            Self::ClearOwnership => "Move each piece to the module that it works for.",
            Self::AdoptFrameworkPattern => "Use the pattern that the project's framework has for this.",
            Self::RightModel => "Draw the modules again, around the concepts that are really there.",
            Self::BoundaryAtTheSeam => "Cut where the fewest references cross.",
            Self::FrameworkOnly => "Add no mechanism that the framework does not have.",
        }
    }
}

vocabulary! {
    MoveKind {
        /// The symbols go to the module `to`.
        Move = "move",
        /// The same, where `to` is new.
        Split = "split",
        /// The modules `from` become part of `to`.
        Merge = "merge",
        /// The symbols become private.
        Hide = "hide",
        /// The modules `from` are handed the symbols, and no longer name them.
        Invert = "invert",
        /// The modules `from` import the symbols through `to`.
        Route = "route",
        /// One new function in `to` calls the symbols, for the modules `from`.
        Wrap = "wrap",
        /// The symbols only forward, and their callers go straight to the targets.
        Inline = "inline",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    pub kind: MoveKind,
    /// Each as `path::name`.
    pub symbols: Vec<String>,
    pub from: Vec<String>,
    pub to: Option<String>,
}

/// Of all the product's code, unless stated. A module is a file, or in Go and Java a package.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Figures {
    /// Pairs of modules that use each other, other than a Rust module and its child.
    pub cycles: usize,
    /// Modules on a cycle of any length.
    pub modules_in_cycles: usize,
    /// Pairs of which one module imports the other.
    pub cross_module_edges: usize,
    /// References from one module to another.
    pub cross_module_references: usize,
    /// Items that are public, or used by another module.
    pub public_surface: usize,
    /// For a testability barrier, the uses of what tests patch by code that cannot be handed a double.
    pub hard_wired_uses: usize,
    /// The lines of the items in the largest file with the candidate's code.
    pub largest_module: usize,
    /// The mean over the replayed commits. Null if there are none.
    pub modules_per_commit: Option<f64>,
    /// Likewise, the lines of the items in the files that they changed.
    pub lines_per_commit: Option<f64>,
}

vocabulary! {
    /// One of the figures. Less is better.
    Measure {
        Cycles = "cycles",
        ModulesInCycles = "modules_in_cycles",
        CrossModuleEdges = "cross_module_edges",
        CrossModuleReferences = "cross_module_references",
        PublicSurface = "public_surface",
        HardWiredUses = "hard_wired_uses",
        LargestModule = "largest_module",
        ModulesPerCommit = "modules_per_commit",
        LinesPerCommit = "lines_per_commit",
    }
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::Cycles => "two-way dependencies",
            Self::ModulesInCycles => "modules in cycles",
            Self::CrossModuleEdges => "cross-module edges",
            Self::CrossModuleReferences => "cross-module references",
            Self::PublicSurface => "public surface",
            Self::HardWiredUses => "hard-wired uses",
            Self::LargestModule => "lines of the largest file",
            Self::ModulesPerCommit => "modules per commit",
            Self::LinesPerCommit => "file lines per commit",
        }
    }

    pub fn show(self, value: f64) -> String {
        if self == Self::ModulesPerCommit { format!("{value:.2}") } else { wording::number(value as usize) }
    }
}

impl Figures {
    pub fn show(&self, measure: Measure) -> String {
        self.get(measure).map_or("unknown".to_owned(), |it| measure.show(it))
    }

    pub fn get(&self, measure: Measure) -> Option<f64> {
        let count = match measure {
            Measure::Cycles => self.cycles,
            Measure::ModulesInCycles => self.modules_in_cycles,
            Measure::CrossModuleEdges => self.cross_module_edges,
            Measure::CrossModuleReferences => self.cross_module_references,
            Measure::PublicSurface => self.public_surface,
            Measure::HardWiredUses => self.hard_wired_uses,
            Measure::LargestModule => self.largest_module,
            Measure::ModulesPerCommit => return self.modules_per_commit,
            Measure::LinesPerCommit => return self.lines_per_commit,
        };
        Some(count as f64)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Design {
    /// `a`, `b`, `c`, `nothing`, or a hybrid such as `a+b`.
    pub id: String,
    pub constraints: Vec<Constraint>,
    pub moves: Vec<Move>,
    /// Only a design from a judge has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rationale: Option<String>,
    pub before: Figures,
    pub after: Figures,
    pub improves: Vec<Measure>,
    pub worsens: Vec<Measure>,
    pub call_sites_to_edit: usize,
    /// The lines that move or go, and one for each call site.
    pub lines_changed: usize,
    pub effort: Degree,
    pub risk: Degree,
    /// By how much it lowers the deciding measure.
    pub leverage: f64,
    /// Null if no root cause is known.
    pub addresses_root_cause: Option<bool>,
    /// Whether `arrears patch` can carry it out.
    #[serde(default)]
    pub has_patch: bool,
    /// If not, a clause that says why.
    #[serde(default)]
    pub patch_obstacle: Option<String>,
    /// For `arrears.toml`, so that it stays done.
    #[serde(default)]
    pub boundaries: Vec<Boundary>,
    pub interface: Vec<Offer>,
    /// What is public or used from outside today, and would not be.
    pub hides: Vec<String>,
    pub usage: Option<Usage>,
    pub dependency_strategy: String,
    pub testing_strategy: String,
    pub trade_offs: Vec<String>,
    pub diagram_before: Vec<Arrow>,
    pub diagram_after: Vec<Arrow>,
}

impl Design {
    pub fn title(&self) -> String {
        if self.constraints == [Constraint::MostFlexible]
            && self.moves.iter().all(|it| it.kind == MoveKind::Split)
        {
            return "Split by concern".to_owned();
        }
        let text =
            Vec::from_iter(self.constraints.iter().map(|it| it.as_str().replace('-', " "))).join(" + ");
        text.split_at_checked(1).map_or("Do nothing".to_owned(), |(first, rest)| first.to_uppercase() + rest)
    }
}

/// What a module would offer to the others.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    pub module: String,
    pub is_new: bool,
    pub symbols: Vec<String>,
    /// Those of the most used, as the source has them.
    #[serde(default)]
    pub signatures: Vec<String>,
}

/// A real caller, and what the design changes for it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub caller: String,
    #[serde(flatten)]
    pub at: Excerpt,
    pub change: String,
    /// The lines of its file that the patch takes out, and those that it puts in.
    #[serde(default)]
    pub before: Vec<String>,
    #[serde(default)]
    pub after: Vec<String>,
}

/// One module uses another.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Arrow {
    pub from: String,
    pub to: String,
    pub references: usize,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Prospect {
    pub schema: &'static str,
    pub date: String,
    pub path: String,
    pub focus: Option<Focus>,
    pub context: Stack,
    /// Empty with fewer than 20 top-level modules.
    pub heat_map: Vec<Area>,
    pub frictions: Vec<Friction>,
    /// In order of rank.
    pub candidates: Vec<Candidate>,
    /// Of the chosen candidate, as is all that follows.
    pub frame: Option<Frame>,
    pub designs: Vec<Design>,
    pub comparison: Option<Comparison>,
    /// The design documents that this run wrote.
    pub documents: Vec<String>,
    /// Its ID in the backlog, or the last line that the tracker command printed.
    pub issue: Option<String>,
    /// The plan that was written for it.
    pub plan: Option<String>,
    /// What could not be measured, and what to try next.
    pub notes: Vec<String>,
    /// If there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<crate::judge::JudgeUsage>,
}

impl Prospect {
    /// The chosen candidate, and its leading point.
    pub fn chosen(&self) -> Option<(&Candidate, &Friction)> {
        let candidate = self
            .candidates
            .iter()
            .find(|it| self.frame.as_ref().is_some_and(|frame| frame.candidate == it.id))?;
        Some((candidate, self.lead_of(candidate)?))
    }

    pub fn lead_of(&self, candidate: &Candidate) -> Option<&Friction> {
        self.frictions.iter().find(|it| candidate.frictions.first() == Some(&it.id))
    }

    pub const SCHEMA: &str = "arrears.prospect/1";
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// The figure that stands for this friction.
    pub deciding_measure: Measure,
    pub replayed_commits: usize,
    /// The ID of a design, as is `chosen`.
    pub recommended: String,
    pub reason: String,
    pub chosen: String,
    /// Constraints that gave no design of their own, and what took their place.
    pub substitutions: Vec<String>,
}

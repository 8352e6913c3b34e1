//! Tests that drive the real binary. They share one test binary, so that linking stays quick.

mod analyze;
mod annotations;
mod architecture;
mod backlog;
#[cfg(unix)]
mod boundaries;
mod branches;
mod cache;
mod cases;
mod cautions;
mod checker;
mod collect;
mod comparisons;
mod copies;
mod defers;
mod ecosystems;
mod external_evidence;
#[cfg(unix)]
mod github;
#[cfg(unix)]
mod graph;
mod history;
mod judge;
mod keep;
mod languages;
mod learn;
mod lessons;
mod lsp;
mod manual;
mod mcp;
mod output;
mod patch;
mod patch_cases;
#[cfg(unix)]
mod payoff;
mod plans;
#[cfg(unix)]
mod proof;
mod properties;
mod prospect;
#[cfg(unix)]
mod recurring;
#[cfg(unix)]
mod released;
mod report;
mod report_priorities;
mod retire;
#[cfg(unix)]
mod rough;
mod routes;
mod rule_cases;
mod rules;
mod runs;
mod schemas;
mod sensors;
mod settings;
mod settle;
mod support;
#[cfg(unix)]
mod sweep;
mod toolchains;
mod undo;
mod verdicts;
mod why;
mod words;
mod workspace;

//! Tests that drive the real binary. They share one test binary, so that linking stays quick.

mod backlog;
mod cache;
mod cases;
mod checker;
mod collect;
mod comparisons;
mod copies;
mod defers;
#[cfg(unix)]
mod github;
mod history;
mod keep;
mod languages;
mod manual;
mod output;
mod patch;
mod patch_cases;
#[cfg(unix)]
mod proof;
mod properties;
mod prospect;
#[cfg(unix)]
mod recurring;
mod report;
mod rule_cases;
mod rules;
mod runs;
mod schemas;
mod sensors;
mod settings;
mod support;
mod why;
mod witnesses;

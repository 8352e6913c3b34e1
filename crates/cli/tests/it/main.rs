//! Tests that drive the real binary. They share one test binary, so that linking stays quick.

mod cases;
mod collect;
mod comparisons;
mod keep;
mod languages;
mod output;
mod rules;
mod runs;
mod schemas;
mod settings;
mod support;

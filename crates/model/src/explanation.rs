//! The result of `arrears why`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::vocabulary::vocabulary;
use crate::{Claim, Site};

vocabulary! {
    Standing {
        /// The product reaches it.
        Live = "live",
        /// It is a test, or only tests reach it.
        TestOnly = "test_only",
        /// Nothing is known to reach it, but something might.
        InDoubt = "in_doubt",
        Unused = "unused",
        /// It is a file that holds no code which arrears parsed.
        NotAnalysed = "not_analysed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Step {
    pub site: Site,
    /// How the step before it leads here, or what makes it the start.
    pub how: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Explanation {
    /// Always `arrears.why/1`.
    pub schema: &'static str,
    pub subject: Site,
    pub standing: Standing,
    /// The shortest path to it from an entry point or an obligation, by the surest references.
    pub path: Vec<Step>,
    /// The claims that were asked for, or else those on it or on what holds it.
    pub claims: Vec<Claim>,
}

impl Explanation {
    pub const SCHEMA: &str = "arrears.why/1";
}

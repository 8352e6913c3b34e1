//! The plan of `arrears retire`. These types are JSON that users program against.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Site;
use crate::vocabulary::vocabulary;

vocabulary! {
    /// Why something goes.
    RemovalReason {
        Target = "target",
        /// It only makes a target known: a route, a command, an entry of a list.
        Registration = "registration",
        /// A flag's value rules it out.
        Flag = "flag",
        /// It tests what goes.
        Test = "test",
        /// Nothing else uses it.
        Exclusive = "exclusive",
    }
}

vocabulary! {
    /// Why something stays, though what goes had a use for it.
    KeepReason {
        StoredData = "stored_data",
        /// No other use is known, and a check could not rule one out.
        InDoubt = "in_doubt",
        Shared = "shared",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Removed {
    pub why: RemovalReason,
    /// As they are before the change.
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Kept {
    pub why: KeepReason,
    pub reason: String,
    pub sites: Vec<Site>,
}

/// Something that only a person can settle.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct OpenUse {
    pub question: String,
    /// The code would break, so nothing is applied or committed while this stands.
    pub blocks: bool,
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct RetirementPlan {
    pub removed: Vec<Removed>,
    pub kept: Vec<Kept>,
    pub decisions: Vec<OpenUse>,
}

impl RetirementPlan {
    pub fn is_blocked(&self) -> bool {
        self.decisions.iter().any(|it| it.blocks)
    }

    /// Asks it once for each place.
    pub fn ask(&mut self, question: String, blocks: bool, site: Site) {
        match self.decisions.iter_mut().find(|it| it.question == question) {
            Some(known) if known.sites.contains(&site) => {}
            Some(known) => known.sites.push(site),
            None => self.decisions.push(OpenUse { question, blocks, sites: vec![site] }),
        }
    }
}

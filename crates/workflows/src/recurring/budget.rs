//! What the loop may spend in a day.

use arrears_vfs::decode;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::state::Usage;
use crate::{Error, Result};

pub(super) const FILE: &str = ".loop/loop-budget.json";

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Budget {
    pub max_runs_per_day: u64,
    pub max_tokens_per_day: u64,
}

impl Budget {
    /// `file` is empty if there is none.
    pub(super) fn read(file: Vec<u8>) -> Result<Self> {
        let invalid = |why: String| Error::new(format!("{FILE} {why}."), "Correct it, or remove it.");
        let document = match decode(file).as_deref().map(str::trim) {
            Some("") => Value::Null,
            text => serde_json::from_str(text.unwrap_or_default())
                .map_err(|error| invalid(format!("is not valid JSON: {error}")))?,
        };
        let limit = |key: &str, usual| match &document["loops"]["tech-debt"][key] {
            Value::Null => Ok(usual),
            given => given
                .as_u64()
                .ok_or_else(|| invalid(format!("has `{given}` for `{key}`, which is not a whole number"))),
        };
        Ok(Self {
            max_runs_per_day: limit("max_runs_per_day", 2)?,
            max_tokens_per_day: limit("max_tokens_per_day", 1_000_000)?,
        })
    }

    pub(super) fn is_spent(self, usage: &Usage) -> bool {
        usage.runs >= self.max_runs_per_day || usage.tokens >= self.max_tokens_per_day
    }
}

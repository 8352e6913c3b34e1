//! How the user has set the judge up. Nothing here comes from a repository.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use arrears_model::judge::{Backend, Role};
use serde::Deserialize;

use crate::Denylist;

/// What stands in the place of a secret.
pub const REDACTED: &str = "[redacted]";

/// It has no `Debug`, since it holds keys.
pub struct Settings {
    pub backend: Backend,
    pub tuning: Tuning,
    /// These come before the general one.
    pub roles: BTreeMap<Role, Tuning>,
    /// For an API, what stands before the path of each request.
    pub url: String,
    pub key: Option<String>,
    /// For `command`, a line for the shell, and where to run it if not in an empty folder.
    pub command: (String, Option<PathBuf>),
    pub most_calls: usize,
    pub most_tokens: u64,
    pub concurrency: NonZeroUsize,
    /// For each call.
    pub timeout: Duration,
    pub denylist: Denylist,
    /// Texts that are never sent or shown.
    pub secrets: Vec<String>,
    pub cache_folder: Option<PathBuf>,
    pub is_dry_run: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    pub model: Option<String>,
    pub effort: Option<String>,
}

impl Settings {
    pub fn tuning_of(&self, role: Role) -> Tuning {
        let own = self.roles.get(&role).cloned().unwrap_or_default();
        Tuning {
            model: own.model.or(self.tuning.model.clone()),
            effort: own.effort.or(self.tuning.effort.clone()),
        }
    }

    /// `openai/smol`.
    pub(crate) fn label(&self, role: Role) -> String {
        self.tuning_of(role).model.map_or(self.backend.to_string(), |it| format!("{}/{it}", self.backend))
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }
}

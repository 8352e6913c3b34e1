//! What the loop remembers, on a branch of its own. Every change is a commit that has to land on the one it
//! was made from, so two runs cannot lose each other's work.

use std::collections::BTreeMap;

use arrears_git::{Git, NewCommit};
use arrears_vfs::decode;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::runs::document::{self, Unreadable};
use crate::{Context, Error, Result};

const FILE: &str = ".loop/state-tech-debt.json";
/// Holds changes that have not been pushed.
const LOCAL: &str = "refs/arrears/state";
const ATTEMPTS: usize = 8;
const MOST_FAILURES: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct State {
    pub schema: String,
    /// By `integration:` and the name of the branch.
    pub targets: BTreeMap<String, Target>,
    pub usage: Usage,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Target {
    /// The commit of the last report that was accepted.
    pub last_sha: Option<String>,
    #[schemars(with = "Option<String>")]
    pub last_run: Option<Timestamp>,
    pub pending: Option<Pending>,
    pub outcome: Option<Outcome>,
    pub consecutive_failures: u32,
    pub last_reject_reason: Option<String>,
    /// The newest pull request whose fate has been recorded.
    pub last_pr: Option<u64>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pending {
    /// The commit that it reports on.
    pub sha: String,
    pub pr: u64,
    pub pr_url: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub refreshed_at: Option<Timestamp>,
    #[serde(flatten)]
    pub(super) other: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    PrCreated,
    Merged,
    PrClosed,
    Rejected,
    NoOp,
    Error,
}

/// What was spent on one day, in UTC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    pub date: String,
    pub runs: u64,
    pub tokens: u64,
}

impl State {
    pub const SCHEMA: &str = "arrears.loop-state/1";

    pub fn target(&self, branch: &str) -> Target {
        self.targets.get(&format!("integration:{branch}")).cloned().unwrap_or_default()
    }

    pub(super) fn target_mut(&mut self, branch: &str) -> &mut Target {
        self.targets.entry(format!("integration:{branch}")).or_default()
    }

    pub(super) fn branches(&self) -> impl Iterator<Item = &str> {
        self.targets.keys().filter_map(|it| it.strip_prefix("integration:"))
    }

    pub(super) fn usage_on(&self, date: &str) -> Usage {
        if self.usage.date == date {
            self.usage.clone()
        } else {
            Usage { date: date.to_owned(), ..Usage::default() }
        }
    }
}

impl Target {
    pub fn is_broken(&self) -> bool {
        self.consecutive_failures >= MOST_FAILURES
    }

    pub(super) fn fail(&mut self, outcome: Outcome, reason: String) {
        (self.outcome, self.last_reject_reason) = (Some(outcome), Some(reason));
        self.consecutive_failures = self.consecutive_failures.saturating_add(1);
    }

    pub(super) fn accept(&mut self, outcome: Outcome, sha: Option<String>) {
        (self.outcome, self.consecutive_failures, self.last_reject_reason) = (Some(outcome), 0, None);
        self.last_sha = sha.or(self.last_sha.take());
    }
}

/// Where a change to the state goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keeping {
    /// Nowhere: this is a rehearsal.
    Forget,
    Locally,
    Pushed,
}

pub(super) struct Keeper<'a> {
    pub context: &'a Context<'a>,
    pub git: Git<'a>,
    pub remote: Option<&'a str>,
    pub branch: &'a str,
    pub keeping: Keeping,
    pub state: State,
    /// The commit that `state` is from, and the one at which the remote's branch stood.
    pub commit: Option<String>,
    pub published: Option<String>,
}

impl Keeper<'_> {
    pub fn load(&mut self) -> Result<()> {
        self.published = self.remote.map(|remote| self.git.fetch(remote, self.branch)).transpose()?.flatten();
        self.commit = match (self.git.commit(LOCAL)?, &self.published) {
            (Some(local), Some(published))
                if self.git.merge_base(&local, published)?.as_ref() != Some(published) =>
            {
                (self.context.warn)(
                    "The loop's state has moved on, so a local change that was never pushed is left out.",
                );
                self.git.remember(LOCAL, None)?;
                Some(published.clone())
            }
            (local, published) => local.or(published.clone()),
        };
        self.state = self.commit.as_deref().map(|it| self.read(it)).transpose()?.unwrap_or_default();
        Ok(())
    }

    /// The newest version that can be read. A damaged one stays in the history of the branch.
    fn read(&self, commit: &str) -> Result<State> {
        for version in self.git.versions(commit, FILE)? {
            let text = self.git.file(&version, FILE)?.and_then(decode).unwrap_or_default();
            let unlabelled = || {
                serde_json::from_str::<State>(&text)
                    .ok()
                    .filter(|it| it.schema.is_empty() && text.contains("\"targets\""))
            };
            match document::parse(text.as_bytes(), State::SCHEMA).or_else(|why| unlabelled().ok_or(why)) {
                Ok(state) => return Ok(state),
                Err(why @ Unreadable::Newer(_)) => {
                    return Err(why.needs_upgrade(FILE));
                }
                Err(why) => (self.context.warn)(&format!(
                    "{} The version before {} is used.",
                    why.explain(FILE).cause,
                    &version[..8]
                )),
            }
        }
        Ok(State::default())
    }

    /// `change` may be called again, on a newer state.
    pub fn update<T>(&mut self, subject: &str, change: impl Fn(&mut State) -> T) -> Result<T> {
        for _ in 0..ATTEMPTS {
            let mut state = self.state.clone();
            let result = change(&mut state);
            let is_due =
                state != self.state || self.keeping == Keeping::Pushed && self.commit != self.published;
            if !is_due || self.save(subject, state)? {
                return Ok(result);
            }
            self.load()?;
        }
        Err(Error::new(format!("Other runs keep changing `{}`.", self.branch), "Run the command again."))
    }

    /// False if another run got there first.
    fn save(&mut self, subject: &str, mut state: State) -> Result<bool> {
        State::SCHEMA.clone_into(&mut state.schema);
        if self.keeping != Keeping::Forget {
            let json = serde_json::to_string_pretty(&state).expect("the state has only string keys") + "\n";
            let (files, time) = (
                BTreeMap::from([(FILE.to_owned(), Some(json.into_bytes()))]),
                self.context.clock.now().as_second(),
            );
            // Two runs that make the same change at the same moment must not make the same commit.
            let message = format!(
                "{subject}\n\nArrears-Run: {}-{}\n",
                std::process::id(),
                Timestamp::now().as_nanosecond()
            );
            let commit = self.git.make_commit(NewCommit {
                parent: self.commit.as_deref(),
                files,
                message: &message,
                time,
                is_the_users: false,
            })?;
            match self.remote.filter(|_| self.keeping == Keeping::Pushed) {
                Some(remote)
                    if !self.git.push(remote, self.branch, self.published.as_deref(), &commit)? =>
                {
                    return Ok(false);
                }
                Some(_) => {
                    self.git.remember(LOCAL, None)?;
                    self.published = Some(commit.clone());
                }
                None => self.git.remember(LOCAL, Some(&commit))?,
            }
            self.commit = Some(commit);
        }
        self.state = state;
        Ok(true)
    }
}

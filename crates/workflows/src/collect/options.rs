//! The choices that shape a result: as the user gave them, and as a run stores them.

use arrears_model::{ExternalEvidence, Lens, Order, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::repository::Repository;
use super::scope;
use crate::{Error, Folders, Permission, Result};

/// What the user said. Whatever is empty was left out.
#[derive(Debug, Default)]
pub struct Arguments {
    pub scope: Option<String>,
    pub base: Option<String>,
    pub lenses: Vec<Lens>,
    pub order: Option<Order>,
    pub owner: Option<String>,
    pub tracked: bool,
    pub closed_world: bool,
    pub history: bool,
    /// How many findings the user will be shown with their history.
    pub shown: usize,
    /// With paths from the start folder.
    pub external_evidence: ExternalEvidence,
    /// The permission to run the project's commands.
    pub prove: Option<Permission>,
}

/// The options of a `collect` run.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Options {
    pub scope: Scope,
    pub lenses: Vec<Lens>,
    pub order: Order,
    /// As CODEOWNERS spells it.
    pub owner: Option<String>,
    /// Report only on the files that git tracks.
    #[serde(default)]
    pub tracked: bool,
    pub closed_world: bool,
    /// Read all of the history, not only the newest part.
    #[serde(default)]
    pub history: bool,
    #[serde(flatten)]
    pub external_evidence: ExternalEvidence,
}

impl Arguments {
    pub(super) fn resolve(&self, folders: &Folders, repository: &Repository) -> Result<Options> {
        let is_wanted = |lens: &Lens| self.lenses.is_empty() || self.lenses.contains(lens);
        // Before the first commit, all that is tracked is new since `HEAD`.
        let is_unborn = self.tracked && scope::repository(folders, "`--tracked`")?.commit("HEAD")?.is_none();
        Ok(Options {
            scope: scope::resolve(
                self.scope.as_deref().unwrap_or("project"),
                self.base.as_deref().filter(|&base| !(is_unborn && base == "HEAD")),
                folders,
                &repository.snapshot,
            )?,
            lenses: Lens::ALL.iter().copied().filter(is_wanted).collect(),
            order: self.order.unwrap_or(Order::Payoff),
            owner: self.owner.as_deref().map(|name| repository.owners.find(name)).transpose()?,
            tracked: self.tracked,
            closed_world: self.closed_world,
            history: self.history,
            external_evidence: ExternalEvidence {
                coverage: from_root(&self.external_evidence.coverage, "--coverage", folders)?,
                telemetry: from_root(&self.external_evidence.telemetry, "--telemetry", folders)?,
                consumers: from_root(&self.external_evidence.consumers, "--consumers", folders)?,
            },
        })
    }

    /// Arguments may be repeated beside `--continue`, but cannot change what the run is about.
    pub(super) fn ensure_agreement(
        &self,
        saved: &Options,
        folders: &Folders,
        repository: &Repository,
    ) -> Result<()> {
        let given = self.resolve(folders, repository)?;
        let differences = [
            ("The scope", (self.scope.is_some() || self.base.is_some()) && given.scope != saved.scope),
            ("`--lens`", !self.lenses.is_empty() && given.lenses != saved.lenses),
            ("`--sort`", self.order.is_some() && given.order != saved.order),
            ("`--owner`", self.owner.is_some() && given.owner != saved.owner),
            ("`--tracked`", self.tracked && !saved.tracked),
            ("`--closed-world`", self.closed_world && !saved.closed_world),
            ("`--history`", self.history && !saved.history),
            (
                "The outside evidence",
                self.external_evidence != ExternalEvidence::default()
                    && given.external_evidence != saved.external_evidence,
            ),
        ];
        match differences.iter().find(|(_, differs)| *differs) {
            Some((argument, _)) => Err(Error::new(
                format!("{argument} differs from what the saved run was started with."),
                "Leave it out, or start a new run without `--continue`.",
            )),
            None => Ok(()),
        }
    }
}

fn from_root(paths: &[String], option: &str, folders: &Folders) -> Result<Vec<String>> {
    let wants_folder = option == "--consumers";
    let resolve = |given: &String| {
        let unusable = |why: &str| {
            let wanted =
                if wants_folder { "the folder of another checkout" } else { "a file of coverage data" };
            Error::new(format!("`{option} {given}` {why}."), format!("Give it {wanted}."))
        };
        let path = folders
            .start
            .join(given)
            .canonicalize()
            .map_err(|error| unusable(&format!("cannot be read: {error}")))?;
        match () {
            _ if wants_folder && !path.is_dir() => Err(unusable("is not a folder")),
            _ if !wants_folder && !path.is_file() => Err(unusable("is not a file")),
            _ if folders.root.starts_with(&path) => Err(unusable("holds this repository")),
            _ => Ok(path.strip_prefix(&folders.root).unwrap_or(&path).to_string_lossy().into_owned()),
        }
    };
    paths.iter().map(resolve).collect()
}

impl Options {
    /// The scope or the owner of a saved run may be gone from a repository that has changed.
    pub(super) fn ensure_still_valid(&self, repository: &Repository) -> Result<()> {
        if let Some(owner) = &self.owner {
            repository.owners.find(owner)?;
        }
        scope::ensure_listed(&self.scope, &repository.snapshot)
    }
}

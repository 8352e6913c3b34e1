//! What the files behind a run's findings held, so that a patch can tell whether it is stale.

use std::collections::{BTreeMap, BTreeSet};

use arrears_model::{Change, Check, CheckResult, Claim, ClaimId, PROOF, Status, judge};
use arrears_vfs::Snapshot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::digest;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Sources {
    pub schema: String,
    /// A hash of the contents of each file that a patch may change.
    pub files: BTreeMap<String, String>,
    /// The claims that its proof refuted.
    pub refuted: BTreeMap<ClaimId, Check>,
    /// Those that its judge refuted or flagged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spared: Vec<Claim>,
}

impl Sources {
    pub const SCHEMA: &str = "arrears.sources/1";

    pub(super) fn of(claims: &[Claim], snapshot: &Snapshot) -> Self {
        let patchable = claims.iter().filter(|claim| claim.status == Status::Finding && claim.has_patch());
        let paths: BTreeSet<_> = patchable
            .flat_map(|claim| claim.sites.iter().chain(&claim.related))
            .map(|site| &site.file)
            .collect();
        let files = paths
            .into_iter()
            .filter_map(|path| Some((path.clone(), digest(&snapshot.read_bytes(path).ok()?))));
        let refutation = |claim: &Claim| {
            claim.checks.iter().find(|it| it.name == PROOF && it.result == CheckResult::Refuted).cloned()
        };
        let refuted = claims.iter().filter_map(|claim| Some((claim.id.clone(), refutation(claim)?)));
        let is_spared = |claim: &&Claim| {
            claim.status != Status::Finding && claim.checks.iter().any(|it| it.name == judge::CHECK)
        };
        let spared = claims.iter().filter(is_spared).cloned().collect();
        Self { schema: Self::SCHEMA.into(), files: files.collect(), refuted: refuted.collect(), spared }
    }

    /// Whether the file no longer holds what it did.
    pub(crate) fn is_stale(&self, change: &Change) -> bool {
        self.files.get(&change.path).is_some_and(|then| *then != digest(&change.before))
    }
}

//! Everything on disk that a result depends on.

use arrears_model::{Published, Settings};
use arrears_vfs::Snapshot;
use xxhash_rust::xxh3::xxh3_64;

use crate::owners::Owners;
use crate::{Context, Result, edits, settings};

pub(super) struct Repository {
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub owners: Owners,
    /// Taken before any source is read, so that an edit during the run counts as a change.
    pub fingerprint: String,
}

impl Repository {
    pub fn open(context: &Context<'_>) -> Result<Self> {
        let settings = settings::load(&context.folders.root)?;
        edits::warn_if_half_applied(context);
        context.progress.begin("Listing files", None);
        let snapshot = arrears_facts::working_tree(&context.folders.root)?;
        let owners = Owners::load(&snapshot)?;

        // A verdict can also change while every listed file stays the same: git may ignore the
        // settings, a keep may expire, and arrears may be upgraded.
        let today = context.clock.today();
        let expired = settings.keep.iter().filter(|keep| keep.until.is_some_and(|last| last < today)).count();
        let inputs =
            serde_json::json!([snapshot.fingerprint(), settings, expired, env!("CARGO_PKG_VERSION")]);
        let fingerprint = format!("{:016x}", xxh3_64(inputs.to_string().as_bytes()));
        Ok(Self { snapshot, settings, owners, fingerprint })
    }

    pub fn settings_for(&self, closed_world: bool) -> Settings {
        let closed = closed_world.then_some(Published::Everything(false));
        Settings { published: closed.or_else(|| self.settings.published.clone()), ..self.settings.clone() }
    }
}

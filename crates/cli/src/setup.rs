//! What a server's threads take over from the command that started it.

use std::path::PathBuf;

use arrears_model::Silent;
use arrears_workflows::{Clock, Context, Folders, Workspace};

/// For a thread that analyses: as much as the main thread has.
pub const STACK: usize = 8 << 20;

#[derive(Clone)]
pub struct Setup {
    clock: Clock,
    cache_folder: Option<PathBuf>,
}

impl Setup {
    pub fn of(context: &Context<'_>) -> Self {
        Self { clock: context.clock, cache_folder: context.cache_folder.clone() }
    }

    /// For work with no judge and no progress bar.
    pub fn context<'a>(
        &self,
        folders: &'a Folders,
        workspace: &'a Workspace,
        [warn, tell]: [&'a dyn Fn(&str); 2],
    ) -> Context<'a> {
        Context {
            folders,
            clock: self.clock,
            cache_folder: self.cache_folder.clone(),
            workspace: Some(workspace),
            config_folder: None,
            judge: None,
            judge_options: &[],
            progress: &Silent,
            warn,
            tell,
        }
    }
}

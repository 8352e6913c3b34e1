//! Why facts could not be built at all. Anything less is a gap.

use std::path::PathBuf;

/// A fault that stops the whole analysis. Trouble with a single file is a gap instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the folder {}: {source}", path.display())]
    Root { path: PathBuf, source: std::io::Error },
    #[error("`{glob}` under `{key}` in arrears.toml is not a valid glob: {cause}")]
    Glob { key: &'static str, glob: String, cause: String },
    #[error("`{name}` under `published` in arrears.toml is not a package here; the packages are {known}")]
    UnknownPackage { name: String, known: String },
    #[error("this partial clone lacks {file} as it was at {commit}, so the two sides cannot be compared")]
    NotFetched { file: String, commit: String },
    #[error("cannot start worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("the data in `{file}` is refused: {reason}")]
    Data { file: String, reason: String },
}

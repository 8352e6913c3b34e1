//! Why facts could not be built at all. Anything less is a gap.

/// A fault that stops the whole analysis. Trouble with a single file is a gap instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Snapshot(#[from] arrears_vfs::Error),
    #[error(transparent)]
    Glob(#[from] arrears_link::BadGlob),
    #[error("`{name}` under `published` in arrears.toml is not a package here; the packages are {known}")]
    UnknownPackage { name: String, known: String },
    #[error("cannot start worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("the data in `{file}` is refused: {reason}")]
    Data { file: String, reason: String },
}

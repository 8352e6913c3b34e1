//! How work reports its progress, without knowing of a terminal.

/// Where long work says how far it has come. Called from many threads.
pub trait Progress: Sync {
    /// A new piece of work begins, of `total` steps if that is known.
    fn begin(&self, label: &str, total: Option<u64>);
    fn step(&self);
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _label: &str, _total: Option<u64>) {}
    fn step(&self) {}
}

//! Indexes into the tables of one [`Facts`](crate::Facts). They mean nothing outside it.

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type!(
    /// Files are numbered in path order.
    FileId
);
index_type!(
    /// Symbols are numbered by file, and a container comes before its members.
    SymbolId
);
index_type!(PackageId);
index_type!(DependencyId);
index_type!(ResourceId);
index_type!(NodeId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
}

//! What is known of a language or an ecosystem outside its own crate. Nothing can name one: code asks what it
//! is capable of.

macro_rules! opaque_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u8);

        impl $name {
            /// For the registry, which numbers them.
            pub fn new(position: usize) -> Self {
                Self(position as u8)
            }

            #[inline]
            pub fn index(self) -> usize {
                usize::from(self.0)
            }
        }
    };
}

opaque_id!(LanguageId);
opaque_id!(EcosystemId);
opaque_id!(
    /// Languages whose code can call one another's members with no bridge, as those of the JVM can.
    RuntimeId
);

/// What the analysis has to know of a language.
#[derive(Debug)]
pub struct LanguageProfile {
    pub title: &'static str,
    pub modules: ModuleLayout,
    /// The extensions that a new module may have. If there are none, it takes that of its neighbour.
    pub module_extensions: &'static [&'static str],
    pub forbids_import_cycles: bool,
    /// Each method is a declaration of its own, in any file of its type's module.
    pub methods_stand_alone: bool,
    /// Nothing stops other modules from using a private name.
    pub privacy_is_convention: bool,
    /// A manifest can lay every file open with one pattern.
    pub has_wildcard_exports: bool,
    /// How it spells the two truth values.
    pub truth: [&'static str; 2],
    /// `&&` and `||` give one of their operands, which need not be a truth value.
    pub logic_yields_operands: bool,
    /// They take any value, and give a truth value.
    pub logic_converts_operands: bool,
    /// It has `and` and `or` too, which bind less tightly than an assignment does.
    pub has_loose_logic: bool,
    pub forbids_unused_variables: bool,
    pub forbids_unreachable_code: bool,
    pub coverage_has_blank_lines: bool,
    /// Its coverage tools count calls, and do not infer them from lines.
    pub coverage_counts_calls: bool,
}

/// What a module is, and so where a new one goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleLayout {
    /// A folder.
    Folder,
    /// A file. A new one stands beside its neighbour, with this between the words of its name.
    Sibling(char),
    /// A file. A new one is a child of its neighbour, and may use that one's private items.
    Child,
}

/// What the analysis and a proof have to know of an ecosystem.
#[derive(Debug)]
pub struct EcosystemProfile {
    /// The folder into which a project's dependencies are installed, unless building fetches them.
    pub install_folder: Option<&'static str>,
    /// The project itself is installed there too, and so is found by a search path that a copy has to set.
    pub installs_project: bool,
    /// Imports and coverage data spell a file's path from its package's name.
    pub name_is_import_path: bool,
}

/// `[18, 2]` for `v18.2.x`.
pub fn version_numbers(version: &str) -> Vec<u32> {
    let digits = version.trim_start_matches(|it: char| !it.is_ascii_digit());
    let plain = digits.split(|it: char| !it.is_ascii_digit() && it != '.').next().unwrap_or_default();
    plain.split('.').map_while(|it| it.parse().ok()).collect()
}

//! The questions that doubts are asked as.

#[derive(Debug)]
pub struct Topic {
    /// Part of each question's ID, which arrears.toml stores. It must not change.
    pub name: &'static str,
    pub origin: Origin,
    /// `{}` stands for the origin.
    pub asks: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// The library behind the evidence's note.
    Library,
    Note,
    /// The package of the item in doubt.
    Package,
    /// The file in which the evidence stands.
    File,
    Fixed(&'static str),
}

const fn topic(name: &'static str, origin: Origin, asks: &'static str) -> Topic {
    Topic { name, origin, asks }
}

const BY_A_LIBRARY: &str =
    "Does `{}` call or register these? It has no summary, which `arrears learn` may give it.";

pub const LIBRARY: Topic = topic("library", Origin::Library, BY_A_LIBRARY);
/// No summary says what a decorator registers.
pub const DECORATOR: Topic = topic("library", Origin::Library, "Does `{}` call or register these?");
pub const PLUGIN: Topic = topic("library", Origin::Note, BY_A_LIBRARY);
pub const TOOL: Topic = topic("tool", Origin::Note, "Does `{}` load these by convention?");
pub const PUBLISHED: Topic =
    topic("published", Origin::Package, "Does anything outside this repository use these parts of `{}`?");
pub const COMPUTED: Topic =
    topic("computed", Origin::File, "Does a name that {} computes ever stand for these?");
pub const LOADED: Topic = topic("loaded", Origin::File, "Does a path or pattern in {} load these?");
pub const OUTSIDE: Topic = topic(
    "outside",
    Origin::Fixed("outside code"),
    "Does a library or the platform call these on the objects that it is given?",
);
pub const STRINGS: Topic =
    topic("strings", Origin::Fixed("strings"), "Do the strings that spell these names refer to them?");
pub const DOCUMENTS: Topic =
    topic("documents", Origin::Fixed("documentation"), "Do people use these, as the documentation shows?");
pub const EFFECTS: Topic = topic(
    "effects",
    Origin::Fixed("side effects"),
    "Does anything depend on the code that runs when these are declared?",
);
pub const DEPENDENCIES: Topic = topic(
    "dependencies",
    Origin::Fixed("dependencies"),
    "Does the project need these packages, though no import of them was found?",
);
pub const STARTED: Topic = topic(
    "started",
    Origin::Fixed("entry points"),
    "Does a person, or a tool that the repository does not name, run or load these?",
);
pub const GAPS: Topic =
    topic("gaps", Origin::Fixed("gaps"), "Does code that could not be read or resolved use these?");
pub const CONSUMERS: Topic = topic(
    "consumers",
    Origin::Fixed("other checkouts"),
    "Does another checkout reach these without naming them?",
);
pub const SETTINGS: Topic =
    topic("settings", Origin::Fixed("arrears.toml"), "Were these meant by a setting that matches nothing?");
pub const TESTS: Topic =
    topic("tests", Origin::Fixed("tests"), "Must these stay in the product, though only tests use them?");
pub const SERVED: Topic =
    topic("served", Origin::Fixed("links"), "Does anything outside this repository link to these files?");
pub const REQUESTED: Topic = topic(
    "requested",
    Origin::Fixed("libraries"),
    "Does a library or a service ask for these resources by name?",
);

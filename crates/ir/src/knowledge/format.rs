//! The format of the data files under `data/`.
//!
//! A *qualified name* is the imported module, then the names that follow it, joined by dots and
//! without calls: after `app = Flask()`, `@app.route("/")` is `flask.Flask.route`. A default import
//! adds nothing (`styled-components.div`), and a built-in stands alone (`Object.freeze`, `property`).
//! A method of a value of unknown type is `?.name`. Rust paths have dots for `::`, a Go name starts with
//! its import path (`net/http.Get`), and the names of `java.lang` stand alone. Annotations, attributes
//! and derives are all decorators.
//!
//! In names, `*` matches any text. File globs are relative to the package's folder; there `*` stops
//! at `/`, and `**` and `{a,b}` work as usual.

use std::collections::BTreeMap;

use arrears_model::Role;
use serde::Deserialize;

use super::Names;

/// A file under `data/frameworks/`, or `data/language.toml`, which is always in force.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameworkFile {
    pub name: String,
    /// It is in force in a package that depends on, imports or is one of these, and in the packages
    /// below that one.
    #[serde(default)]
    pub packages: Names,
    /// It is also in force in a package that has one of these files.
    #[serde(default)]
    pub markers: Vec<String>,
    /// It lays out a whole application, so no unknown framework does where it is in force.
    #[serde(default)]
    pub lays_out: bool,
    /// Programs that load no source file beyond their arguments, their settings and `entry`.
    #[serde(default)]
    pub commands: Names,
    /// Dependencies that it loads with no import in the project.
    #[serde(default)]
    pub loads: Names,
    /// File names of settings whose paths and globs select files without loading them.
    #[serde(default)]
    pub inert_files: Names,
    /// File names of manifests that offer the modules in a folder to other programs by naming it.
    #[serde(default)]
    pub offering_files: Names,
    /// Paths of files that name a class only to have it constructed.
    #[serde(default)]
    pub constructing_files: Names,
    /// The members that it may call on such a class all the same.
    #[serde(default)]
    pub constructed_hooks: Names,
    /// File names of settings that name a module only to bundle it, or to give it an alias.
    #[serde(default)]
    pub bundler_settings: Names,
    /// Settings that move its conventions, after which `entry` is no longer the whole story.
    #[serde(default)]
    pub moved_by: Names,
    /// Settings that only give other patterns for the names of those files, or of what is read from them.
    #[serde(default)]
    pub patterns_set_by: Names,
    /// Import prefixes that it provides, and the folders that each may stand for.
    #[serde(default)]
    pub aliases: BTreeMap<String, Vec<String>>,
    /// Import specifiers that it answers itself.
    #[serde(default)]
    pub virtual_modules: Names,
    /// Files whose exports, or whose component, other files use without an import.
    #[serde(default)]
    pub auto_imports: Vec<String>,
    /// Fixtures that it asks for by name, and that a project may define or override.
    #[serde(default)]
    pub fixtures: Names,
    /// Qualified names of calls that change nothing when their result is dropped.
    #[serde(default)]
    pub pure_calls: Names,
    /// Qualified names of calls that neither call an ordinary method of their arguments nor give them back.
    #[serde(default)]
    pub blind_calls: Names,
    /// Qualified names of code that needs no summary. It reaches a member only through a supertype, a mark such
    /// as an annotation, a name in a string, or the lists below. The platform's modules count unlisted.
    #[serde(default)]
    pub known_calls: Names,
    /// Those of the platform, or of a library with a summary, that may reach any member all the same.
    #[serde(default)]
    pub open_calls: Names,
    /// Calls that hand values to one another, though they are of different names.
    #[serde(default)]
    pub relays: Names,
    /// The members that those with no source to summarise use on what they are given.
    #[serde(default)]
    pub known_members: Names,
    /// The methods and modules whose use shows that a library lists the members of a value.
    #[serde(default)]
    pub member_listers: Names,
    /// What a program imports to load code that is no part of it. Each name ends in `Loader`.
    #[serde(default)]
    pub plugin_loaders: Names,
    #[serde(default)]
    pub carriers: Carriers,
    /// Names of methods that the platform calls on any object that has them.
    #[serde(default)]
    pub protocol_methods: Names,
    #[serde(default)]
    pub entry: Vec<EntryRule>,
    #[serde(default)]
    pub decorator: Vec<DecoratorRule>,
    #[serde(default)]
    pub base: Vec<BaseRule>,
    #[serde(default)]
    pub generator: Vec<GeneratorRule>,
}

/// Calls that hold objects and pass them on, and call no ordinary method of theirs. Their *items* are those of
/// the receiver or, if there is none, of the arguments. `?.name` is a method of any collection.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Carriers {
    /// They add their arguments to the receiver. With none, the arguments escape.
    pub adds: Names,
    /// They give an item, or a default that follows the first argument.
    pub picks: Names,
    /// They give a new collection of the items.
    pub copies: Names,
    /// They give a new collection of what a function makes of the items.
    pub maps: Names,
    /// They may do any of that, at any depth.
    pub mixes: Names,
    /// Those of the above that call an argument with the items.
    pub visits: Names,
    /// Methods that run the function that they are called on.
    pub applies: Names,
}

/// A generator whose output imports nothing of the project's own.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratorRule {
    /// The files that give the folder which it writes to.
    pub inputs: Vec<String>,
    /// Where its output usually stands, from the root of the repository.
    pub outputs: Vec<String>,
    /// The dependencies that its output may import.
    pub imports: Names,
}

/// Files that are loaded by convention.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EntryRule {
    pub files: Vec<String>,
    /// The top-level names that are read from them; `default` is the default export. Unset, every
    /// public name.
    pub names: Option<Names>,
    /// The members that are called on the classes among those names.
    #[serde(default)]
    pub members: Names,
    #[serde(default)]
    pub role: Role,
    /// Their constants are settings, which any library may read by name.
    #[serde(default)]
    pub holds_settings: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DecoratorRule {
    /// Qualified names.
    pub names: Names,
    pub effect: DecoratorEffect,
    /// On a class: the members that the framework then calls. Unset, a class that is registered may
    /// have any of its non-private members called, and one with an inert decorator none.
    pub hooks: Option<Names>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecoratorEffect {
    /// The item is still used only through its name.
    Inert,
    /// The item is in use as soon as its file is loaded, or its class is in use.
    Registers,
    /// The item is a fixture: a parameter or a string with its name asks for it.
    Fixture,
    /// A member is in use with its class, but a class is still used only through its name.
    Member,
    /// The item is an entry point, even if nothing refers to its class.
    Starts,
    /// A test runner calls the item.
    Test,
}

/// A base class outside the repository.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BaseRule {
    /// Qualified names.
    pub names: Names,
    /// Whether a subclass is in use as soon as its file is loaded.
    pub registers: bool,
    /// Its library keeps the objects of its subclasses to itself, out of reach of plugins and other libraries.
    #[serde(default)]
    pub is_closed: bool,
    /// *Every* member that the base or its framework may call or read on a subclass. Unset, any
    /// member that can be overridden is flagged.
    pub hooks: Option<Names>,
}

/// `data/packages.toml`: what is known of one ecosystem's packages. PyPI names are in
/// lower case with `-` between words.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PackageTable {
    /// Packages whose only import name is their own name, with `_` for `-`.
    pub plain: Names,
    /// Plugins that their host never finds by itself.
    pub imported_plugins: Names,
    /// Import names of the others. A dotted name is part of a namespace package.
    pub imports: BTreeMap<String, Vec<String>>,
    /// The same for Maven artifacts that can be needed with no import, which `imports` rules out.
    pub also_imports: BTreeMap<String, Vec<String>>,
    /// The programs that a package installs, where they are not just its name.
    pub commands: BTreeMap<String, Vec<String>>,
    /// Packages, and the packages that may load them with no import in the project. Both may hold `*`.
    pub loaded_by: BTreeMap<String, Names>,
    /// Packages that work by being installed, or that people and editors run by hand. May hold `*`.
    pub tools: Names,
    /// Packages with which a test works the product through a browser.
    pub browser_drivers: Names,
    /// Packages that the macros of others often expand to.
    pub expanded_to: Vec<String>,
    /// Packages that mostly arrive through others, so that a manifest lists them to pin a version.
    pub transitive: Names,
    /// Small libraries that other packages depend on outright, and never ask the project for.
    pub never_peers: Names,
    /// The fixtures that a package gives a test runner, where they are not named after it.
    pub fixtures: BTreeMap<String, Vec<String>>,
    /// The variables of the environment that a package reads, where they are not named after it.
    pub variables: BTreeMap<String, Names>,
    /// The words by which a framework's plugins are named, besides its own name.
    pub plugin_words: BTreeMap<String, Vec<String>>,
    /// How a string in a tool's settings becomes a package name: `eslint-plugin-{}`.
    pub short_names: Vec<String>,
}

//! What the languages of the JVM share: packages, jars, and the names by which the platform finds code.
//!
//! **Internal.** This API changes without notice.

mod class_file;
pub mod jar;
mod resolve;
pub mod shrinker;

use arrears_ir::FileRole;
use arrears_ir::text::identifiers;
pub use resolve::Resolver;

/// Members that the platform finds by name, even when they are private.
pub const HOOKS: &[&str] = &[
    "readObject",
    "readObjectNoData",
    "readResolve",
    "serialPersistentFields",
    "serialVersionUID",
    "writeObject",
    "writeReplace",
];

/// What platforms add to the name of a class in order to find a related one.
const SUFFIXES: &[&str] = &["BeanInfo", "Customizer", "Editor", "Impl"];

/// The packages of hosting services, and the methods that each calls.
const HOSTS: &[(&str, &[&str])] =
    &[("com.google.cloud.functions", &["accept", "service"]), ("com.amazonaws.services.lambda.runtime", &[])];

pub fn classify(path: &str) -> FileRole {
    let starts =
        ["/java/", "/kotlin/", "/com/", "/org/", "/net/", "/io/"].iter().filter_map(|it| path.find(it));
    // Resources are not compiled.
    FileRole { is_sample: path.contains("/resources/"), package_start: starts.min(), ..FileRole::default() }
}

/// The class through which a platform may find this one.
pub fn named_after(class: &str, is_nested: bool) -> Option<&str> {
    let by_locale = class.split_once('_').map(|(bundle, _)| bundle);
    let as_builder = class.strip_suffix("Builder").filter(|_| is_nested);
    by_locale.or(as_builder).or(SUFFIXES.iter().find_map(|suffix| class.strip_suffix(suffix)))
}

/// Whether a method is shaped like the getter or the setter of a bean.
pub fn is_accessor(name: &str, parameters: usize) -> bool {
    let has = |prefix| {
        name.strip_prefix(prefix).is_some_and(|it: &str| it.starts_with(|c: char| !c.is_lowercase()))
    };
    if parameters == 0 { has("get") || has("is") } else { parameters == 1 && has("set") }
}

/// Whether a hosting service may call a public method, going by the text of its parameters and of its file.
pub fn is_handler(name: &str, parameters: &str, file: &str) -> bool {
    let takes_event = || identifiers(parameters).any(|it| it.ends_with("Context") || it.ends_with("Event"));
    let is_called = |(package, methods): &(&str, &[&str])| {
        (methods.contains(&name) || takes_event()) && file.contains(package)
    };
    name == "handleRequest" || HOSTS.iter().any(is_called)
}

//! The languages that have no front end.

use arrears_model::paths;

const FOREIGN: &[(&str, &[&str])] = &[
    ("C", &["c"]),
    ("C#", &["cs"]),
    ("C++", &["cc", "cpp", "cxx"]),
    ("Dart", &["dart"]),
    ("Elixir", &["ex"]),
    ("Kotlin", &["kt"]),
    ("PHP", &["php"]),
    ("Ruby", &["rb"]),
    ("Scala", &["scala"]),
    ("Swift", &["swift"]),
];

/// The language of a source file that has no front end.
pub fn foreign_language(path: &str) -> Option<&'static str> {
    FOREIGN.iter().find(|(_, extensions)| extensions.contains(&paths::extension(path))).map(|it| it.0)
}

//! The languages that arrears reads. A new one is a crate, and a line here.

use std::sync::LazyLock;

use arrears_ir::{Classifier, Registry, Support};
use arrears_model::Folders;

const ALL: &[Support] = &[
    arrears_lang_typescript::SUPPORT,
    arrears_lang_python::SUPPORT,
    arrears_lang_rust::SUPPORT,
    arrears_lang_go::SUPPORT,
    arrears_lang_java::SUPPORT,
    arrears_lang_csharp::SUPPORT,
    arrears_lang_kotlin::SUPPORT,
    arrears_lang_ruby::SUPPORT,
    arrears_lang_php::SUPPORT,
];

/// For what does not depend on a repository's settings.
pub static USUAL_FOLDERS: LazyLock<Classifier> =
    LazyLock::new(|| Classifier::new(registry(), &Folders::default()));

pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::new(ALL));
    &REGISTRY
}

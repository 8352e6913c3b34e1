//! How the languages differ, as far as linking has to know.

use arrears_model::{Ecosystem, Language};

use crate::edit::EditSyntax;
use crate::ir::{DeclarationId, Depth, FileIr, Problem};
use crate::{go, java, python, rust, typescript};

pub struct Rules {
    pub ecosystem: Ecosystem,
    pub extract: fn(path: &str, text: &str, Depth) -> Result<FileIr, Problem>,
    /// A compiler holds each value to its declared type, and each name to its visibility.
    pub is_static: bool,
    /// An import loads a file. Otherwise a file is only where its declarations happen to stand.
    pub loads_files: bool,
    /// A base class or a scanner can find the subtypes of a type.
    pub finds_subtypes: bool,
    /// A type satisfies an interface without naming it.
    pub is_structural: bool,
    pub reflection: Reflection,
    /// A lambda can implement an interface that has one method.
    pub has_lambdas: bool,
    /// A test can make a double of an interface without declaring a type.
    pub mocks_freely: bool,
    /// The declarations that are marked for other files in a way that could simply be taken off.
    pub exports: fn(&FileIr) -> Vec<DeclarationId>,
    /// What a patch has to know of a file.
    pub edit_syntax: fn(path: &str, text: &str) -> Result<EditSyntax, Problem>,
}

/// What a running program can find by a name in a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reflection {
    Anything,
    /// Public members. The linker can also be told to set a variable.
    PublicMembers,
    Nothing,
}

const DYNAMIC: Rules = Rules {
    ecosystem: Ecosystem::Npm,
    extract: typescript::extract,
    is_static: false,
    loads_files: true,
    finds_subtypes: true,
    is_structural: false,
    reflection: Reflection::Anything,
    has_lambdas: false,
    mocks_freely: true,
    exports: typescript::exports,
    edit_syntax: typescript::edit_syntax,
};

pub fn rules(language: Language) -> &'static Rules {
    match language {
        Language::TypeScript => &DYNAMIC,
        Language::Python => &Rules {
            ecosystem: Ecosystem::Pypi,
            extract: python::extract,
            exports: python::exports,
            edit_syntax: python::edit_syntax,
            ..DYNAMIC
        },
        Language::Rust => &Rules {
            ecosystem: Ecosystem::Cargo,
            extract: rust::extract,
            is_static: true,
            finds_subtypes: false,
            reflection: Reflection::Nothing,
            mocks_freely: false,
            exports: rust::exports,
            edit_syntax: rust::edit_syntax,
            ..DYNAMIC
        },
        Language::Go => &Rules {
            ecosystem: Ecosystem::Go,
            extract: go::extract,
            is_static: true,
            loads_files: false,
            finds_subtypes: false,
            is_structural: true,
            reflection: Reflection::PublicMembers,
            has_lambdas: false,
            mocks_freely: false,
            exports: go::exports,
            edit_syntax: go::edit_syntax,
        },
        Language::Java => &Rules {
            ecosystem: Ecosystem::Maven,
            extract: java::extract,
            has_lambdas: true,
            exports: java::exports,
            edit_syntax: java::edit_syntax,
            is_static: true,
            loads_files: false,
            ..DYNAMIC
        },
    }
}

//! What the manifests of all ecosystems have in common.

pub mod cuts;

use std::any::Any;
use std::sync::Arc;

use arrears_model::EcosystemId;
use serde_json::Value;

use crate::text::{Scanner, Vocabulary, settings};
use crate::{Builder, Form};

#[derive(Debug)]
pub struct Manifest {
    pub ecosystem: EcosystemId,
    /// It makes its folder a package. A list of requirements only adds to the package around it.
    pub defines_package: bool,
    pub name: Option<String>,
    /// It has what others need in order to install and import it.
    pub importable: bool,
    /// It forbids publishing.
    pub private: bool,
    /// It leaves that to the workspace or the parent around it.
    pub inherits_privacy: bool,
    /// What it tells the members that do.
    pub private_members: Option<bool>,
    pub dependencies: Vec<Declared>,
    /// The declarations that the members of its workspace can inherit.
    pub shared: Vec<Declared>,
    /// Patterns for the packages whose version it forces on the whole workspace.
    pub overridden: Vec<String>,
    /// It only hands its dependencies on, to its modules or its users.
    pub is_parent: bool,
    /// A plugin of its build that writes source code.
    pub generator: Option<String>,
    /// Its package builds a native library.
    pub is_native: bool,
    /// The programs that its package installs, and the names of its scripts.
    pub programs: Vec<String>,
    pub scripts: Vec<String>,
    /// It stands in a folder of its kind, and belongs to the package above that.
    pub belongs_above: bool,
    /// The ecosystem's lockfiles cover what it declares.
    pub is_lockable: bool,
    /// What only its own ecosystem reads.
    pub details: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    /// Who publishes it, where the name alone is not unique.
    pub group: Option<String>,
    pub line: u32,
    pub purpose: Purpose,
    /// The versions that it allows, if it comes from a registry.
    pub range: Option<String>,
    /// It is needed only on some platforms or versions.
    pub is_conditional: bool,
    /// The package that it stands for, if that has another name.
    pub alias_of: Option<String>,
    /// It takes its settings from the workspace.
    pub inherits: bool,
    /// It switches off the features that its package has by default.
    pub drops_defaults: bool,
}

impl Declared {
    pub fn new(name: &str, line: u32, purpose: Purpose) -> Self {
        Self {
            name: name.to_owned(),
            group: None,
            line,
            purpose,
            range: None,
            is_conditional: false,
            alias_of: None,
            inherits: false,
            drops_defaults: false,
        }
    }

    pub fn allowing(self, range: Option<&str>) -> Self {
        Self { range: range.map(|it| it.trim().to_owned()), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Runtime,
    Development,
    /// An extra, which users may ask for by name.
    Optional,
    /// A promise about the environment, not a request.
    Peer,
    /// One line of a list that a tool froze, with no way to tell direct from transitive.
    Pinned,
    /// It sets features or a version, which then hold for whatever else needs the package.
    Configures,
    /// It is declared for the running program or for users, and not for this code to import.
    Loaded,
    /// It stands in a workspace's table, and no member takes it from there.
    Shared,
}

impl Purpose {
    /// It is there to be imported, and for no other reason that the manifest shows.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Runtime | Self::Development)
    }
}

/// Ties parsed values, which have lost their place, back to lines of the text.
pub struct Reader<'a> {
    ecosystem: EcosystemId,
    pub out: Builder<'a>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(ecosystem: EcosystemId, text: &'a str, vocabulary: &'a Vocabulary) -> Self {
        Self { ecosystem, out: Builder::new(text, vocabulary, Vec::new()) }
    }

    /// A manifest that says nothing yet.
    pub fn blank(&self) -> Manifest {
        Manifest {
            ecosystem: self.ecosystem,
            defines_package: false,
            name: None,
            importable: false,
            private: false,
            inherits_privacy: false,
            private_members: None,
            dependencies: Vec::new(),
            shared: Vec::new(),
            overridden: Vec::new(),
            is_parent: false,
            generator: None,
            is_native: false,
            programs: Vec::new(),
            scripts: Vec::new(),
            belongs_above: false,
            is_lockable: true,
            details: None,
        }
    }

    /// The first place at or after `from` where `value` stands as a whole word.
    pub fn find(&self, value: &str, from: u32) -> u32 {
        let text = self.out.text;
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '/' | '@');
        let mut places = text[from as usize..].match_indices(value).map(|(at, _)| at + from as usize);
        let whole = places
            .find(|&at| !text[..at].ends_with(is_part) && !text[at + value.len()..].starts_with(is_part));
        whole.map_or(from, |at| at as u32)
    }

    pub fn declare(&self, name: &str, section: u32, purpose: Purpose) -> Declared {
        Declared::new(name, self.out.line(self.find(name, section)), purpose)
    }

    pub fn scan<'v>(&mut self, value: &'v str, section: u32, scanner: Scanner<'v>) {
        let offset = self.find(value, section);
        scanner(self.out.vocabulary, value, &mut |word, form| self.out.mention(word, form, offset));
    }

    pub fn mention(&mut self, value: &str, section: u32, form: Form) {
        self.out.mention(value, form, self.find(value, section));
    }

    /// Notes what the keys and values of a tool's settings may name.
    pub fn scan_settings(&mut self, value: &Value, section: u32) {
        match value {
            Value::String(text) => {
                self.scan(text, section, settings::scan_string);
                // It may be a command with no options to give it away: `"*.css": "stylelint fix"`.
                text.split_whitespace().take(1).for_each(|word| self.mention(word, section, Form::Package));
            }
            Value::Array(items) => items.iter().for_each(|item| self.scan_settings(item, section)),
            Value::Object(fields) => {
                for (key, value) in fields.iter().filter(|it| !settings::FILTER_KEYS.contains(&it.0.as_str()))
                {
                    self.mention(key, section, if key.contains('*') { Form::Package } else { Form::String });
                    self.scan_settings(value, section);
                }
            }
            _ => {}
        }
    }
}

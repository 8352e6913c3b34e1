//! Writes imports as a file does.

use std::collections::BTreeSet;

use arrears_ir::top_level::{ImportStyle, ImportedName, rebased};
use arrears_model::paths;
use ruff_python_ast::Stmt;

/// That of Black and Ruff.
const WIDTH: usize = 88;

pub struct Style {
    joins_names: bool,
}

impl Style {
    pub fn of(module: &[Stmt]) -> Self {
        let imports = Vec::from_iter(module.iter().filter_map(Stmt::as_import_from_stmt));
        let modules = BTreeSet::from_iter(imports.iter().map(|it| (it.level, it.module.as_deref())));
        Self { joins_names: modules.len() == imports.len() || imports.iter().any(|it| it.names.len() > 1) }
    }
}

fn parts(path: &str) -> Vec<&str> {
    paths::without_extension(path).split('/').filter(|it| *it != "__init__").collect()
}

impl ImportStyle for Style {
    fn statements(&self, module: &str, names: &[ImportedName]) -> String {
        let entry = |it: &ImportedName| match &it.takes {
            Some(takes) if *takes != it.name || it.is_passed_on => format!("{takes} as {}", it.name),
            Some(takes) => takes.clone(),
            None if module.split('.').next() == Some(&it.name) => module.to_owned(),
            None => format!("{module} as {}", it.name),
        };
        let (mut named, whole): (Vec<_>, Vec<_>) = names.iter().partition(|it| it.takes.is_some());
        // As isort has them: constants, classes, and then the rest.
        named.sort_by_key(|it| {
            (
                it.name.contains(char::is_lowercase),
                !it.name.starts_with(char::is_uppercase),
                it.name.to_lowercase(),
            )
        });
        let is_plain = |it: &ImportedName| it.takes.as_ref() == Some(&it.name) && !it.is_passed_on;
        let statement = |together: &[&ImportedName]| {
            let entries = Vec::from_iter(together.iter().map(|it| entry(it)));
            Some(format!("from {module} import {}", entries.join(", ")))
                .filter(|it| it.len() <= WIDTH)
                .unwrap_or_else(|| {
                    format!(
                        "from {module} import (\n{})",
                        String::from_iter(entries.iter().map(|it| format!("    {it},\n")))
                    )
                })
        };
        let from = named.chunk_by(|a, b| self.joins_names && is_plain(a) && is_plain(b)).map(statement);
        Vec::from_iter(whole.into_iter().map(|it| format!("import {}", entry(it))).chain(from)).join("\n")
    }

    fn specifier(&self, importer: &str, target: &str, [specifier, path]: [&str; 2]) -> Option<String> {
        if !specifier.starts_with('.') {
            return rebased(&Vec::from_iter(specifier.split('.')), &parts(path), &parts(target))
                .map(|it| it.join("."));
        }
        let route = paths::route(paths::parent(importer), target);
        let (climbs, rest): (Vec<_>, Vec<_>) = parts(&route).into_iter().partition(|it| *it == "..");
        Some(".".repeat(1 + climbs.len()) + &rest.join("."))
    }

    fn gap_before(&self, code: &str) -> &'static str {
        let first = code.lines().find(|it| !it.starts_with('#') && !it.is_empty()).unwrap_or_default();
        if ["@", "async def ", "class ", "def "].iter().any(|it| first.starts_with(it)) {
            "\n\n\n"
        } else {
            "\n\n"
        }
    }

    fn joins_names(&self) -> bool {
        self.joins_names
    }

    fn has_dotted_names(&self) -> bool {
        true
    }
}

//! Writes imports as a file does.

use arrears_ir::top_level::{ImportStyle, ImportedName, rebased};
use arrears_model::paths;

/// That of Prettier.
const WIDTH: usize = 80;

pub struct Style {
    quote: char,
    end: &'static str,
    /// It has types, and so `import type`.
    is_typed: bool,
}

impl Style {
    /// `sample` is one of the file's imports, or else all of it.
    pub fn of(sample: &str, is_typed: bool) -> Self {
        let quote = sample.chars().find(|it| matches!(it, '"' | '\'')).unwrap_or('"');
        Self { quote, end: if sample.contains(';') { ";" } else { "" }, is_typed }
    }
}

impl ImportStyle for Style {
    fn statements(&self, module: &str, names: &[ImportedName]) -> String {
        let from = format!("from {0}{module}{0}{1}", self.quote, self.end);
        let kind = |it: &ImportedName| {
            (
                it.is_passed_on,
                it.is_type && self.is_typed,
                it.takes.as_deref().is_none_or(|it| it == "default"),
            )
        };
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|it| (kind(it), it.name.to_lowercase()));
        let statement = |together: &[&ImportedName]| {
            let (first, (is_passed_on, is_type, is_whole)) = (together[0], kind(together[0]));
            let start = format!(
                "{}{}",
                if is_passed_on { "export" } else { "import" },
                if is_type { " type" } else { "" }
            );
            if is_whole && !is_passed_on {
                return format!(
                    "{start} {}{} {from}",
                    if first.takes.is_none() { "* as " } else { "" },
                    first.name
                );
            }
            let entry = |it: &&ImportedName| match it.takes.as_ref().filter(|takes| **takes != it.name) {
                Some(takes) => format!("{takes} as {}", it.name),
                None => it.name.clone(),
            };
            let entries = Vec::from_iter(together.iter().map(entry));
            Some(format!("{start} {{ {} }} {from}", entries.join(", ")))
                .filter(|it| it.len() <= WIDTH || entries.len() == 1)
                .unwrap_or_else(|| {
                    format!(
                        "{start} {{\n{}}} {from}",
                        String::from_iter(entries.iter().map(|it| format!("  {it},\n")))
                    )
                })
        };
        Vec::from_iter(names.chunk_by(|a, b| kind(a) == kind(b) && !kind(a).2).map(statement)).join("\n")
    }

    fn specifier(&self, importer: &str, target: &str, [specifier, path]: [&str; 2]) -> Option<String> {
        let ending = match paths::extension(specifier) {
            own if own == paths::extension(path) => paths::extension(target),
            "js" | "jsx" | "mjs" | "cjs" => match paths::extension(target) {
                "mts" | "mjs" => "mjs",
                "cts" | "cjs" => "cjs",
                _ => "js",
            },
            _ => "",
        };
        let (specifier, ending) = if ending.is_empty() {
            (specifier, String::new())
        } else {
            (paths::without_extension(specifier), format!(".{ending}"))
        };
        let [path, target] = [path, target]
            .map(paths::without_extension)
            .map(|it| it.strip_suffix("/index").filter(|_| ending.is_empty()).unwrap_or(it));
        let [specifier_parts, path_parts, target_parts] =
            [specifier, path, target].map(|it| Vec::from_iter(it.split('/')));
        let aliased =
            rebased(&specifier_parts, &path_parts, &target_parts).filter(|_| !specifier.starts_with('.'));
        let relative = || match paths::route(paths::parent(importer), target) {
            route if route.starts_with("../") => route.trim_end_matches('/').to_owned(),
            route => format!("./{route}").trim_end_matches('/').to_owned(),
        };
        Some(aliased.map_or_else(relative, |it| it.join("/")) + &ending)
    }

    fn gap_before(&self, _: &str) -> &'static str {
        "\n\n"
    }

    fn joins_names(&self) -> bool {
        true
    }

    fn has_dotted_names(&self) -> bool {
        false
    }
}

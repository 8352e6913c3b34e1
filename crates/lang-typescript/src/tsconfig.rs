//! `tsconfig.json` and `jsconfig.json`: what they say about finding modules.

use arrears_model::{FileId, paths};
use rustc_hash::FxHashMap;
use serde_json::Value;

use arrears_ir::Problem;
use arrears_ir::Tree;
use arrears_ir::json;

pub fn is_tsconfig(path: &str) -> bool {
    let name = paths::file_name(path);
    name.ends_with(".json") && (name.contains("tsconfig") || name.starts_with("jsconfig"))
}

/// One file's own settings, with paths made relative to the root of the repository.
#[derive(Clone, Debug, Default)]
pub struct TsConfig {
    folder: String,
    extends: Vec<String>,
    pub base_url: Option<String>,
    /// The folder of the file that gave `paths`, and its patterns with their targets.
    paths: Option<(String, Vec<(String, String)>)>,
    pub root_dirs: Vec<String>,
    pub root_dir: Option<String>,
    pub out_dirs: Vec<String>,
    /// A compiler option makes the output import `tslib`.
    pub imports_helpers: bool,
    pub has_references: bool,
}

impl TsConfig {
    pub fn parse(path: &str, text: &str) -> Result<Self, Problem> {
        let (document, folder) = (json::parse(text)?, paths::parent(path));
        let options = &document["compilerOptions"];
        let folders =
            |value: &Value| json::strings(value).filter_map(|it| paths::join(folder, it)).collect::<Vec<_>>();
        let aliases = options["paths"].as_object().map(|aliases| {
            let pairs = aliases
                .iter()
                .flat_map(|(pattern, to)| json::strings(to).map(|to| (pattern.clone(), to.to_owned())));
            (folder.to_owned(), pairs.collect())
        });
        Ok(Self {
            folder: folder.to_owned(),
            extends: json::strings(&document["extends"]).map(str::to_owned).collect(),
            base_url: folders(&options["baseUrl"]).pop(),
            paths: aliases,
            root_dirs: folders(&options["rootDirs"]),
            root_dir: folders(&options["rootDir"]).pop(),
            out_dirs: [folders(&options["outDir"]), folders(&options["declarationDir"])].concat(),
            has_references: document["references"].is_array(),
            imports_helpers: options["importHelpers"] == true,
        })
    }

    /// With what it inherits through `extends`. `package_root` finds a workspace package by name.
    pub fn merged(
        &self,
        all: &FxHashMap<FileId, Self>,
        tree: &Tree,
        package_root: &dyn Fn(&str) -> Option<String>,
    ) -> Self {
        let mut merged = self.clone();
        let mut pending = vec![self];
        let mut seen = Vec::new();
        while let Some(config) = pending.pop() {
            merged.base_url = merged.base_url.or_else(|| config.base_url.clone());
            merged.paths = merged.paths.or_else(|| config.paths.clone());
            merged.root_dir = merged.root_dir.or_else(|| config.root_dir.clone());
            if merged.out_dirs.is_empty() {
                merged.out_dirs.clone_from(&config.out_dirs);
            }
            for parent in &config.extends {
                let path = if parent.starts_with('.') {
                    paths::join(&config.folder, parent)
                } else {
                    package_root(parent)
                };
                let spellings = path
                    .iter()
                    .flat_map(|path| ["", ".json", "/tsconfig.json"].map(|end| format!("{path}{end}")));
                let file =
                    spellings.filter_map(|path| tree.file(&path)).next().filter(|file| !seen.contains(file));
                seen.extend(file);
                pending.extend(file.and_then(|file| all.get(&file)));
            }
        }
        merged
    }

    /// The paths that an alias may stand for.
    pub fn expand(&self, specifier: &str) -> impl Iterator<Item = String> {
        self.paths.iter().flat_map(move |(folder, aliases)| {
            let base = self.base_url.as_deref().unwrap_or(folder);
            aliases.iter().filter_map(move |(pattern, target)| {
                match substitute(pattern, target, specifier)? {
                    target if target.starts_with("${configDir}") => {
                        paths::join(&self.folder, &target["${configDir}".len()..])
                    }
                    target => paths::join(base, &target),
                }
            })
        })
    }
}

/// `target` with its `*` replaced by what the `*` of `pattern` matches in `specifier`.
pub fn substitute(pattern: &str, target: &str, specifier: &str) -> Option<String> {
    match pattern.split_once('*') {
        Some((before, after)) => {
            Some(target.replace('*', specifier.strip_prefix(before)?.strip_suffix(after)?))
        }
        None => (pattern == specifier).then(|| target.to_owned()),
    }
}

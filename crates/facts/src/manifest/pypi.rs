//! `pyproject.toml`, `Pipfile`, `setup.cfg`, `setup.py` and requirements files.

use arrears_model::{Ecosystem, paths};
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr as PyExpr};
use ruff_text_size::Ranged;
use serde_json::Value;

use super::npm::scan_settings;
use super::{Declared, Manifest, Purpose, Reader, json};
use crate::ir::{Form, Lines, Problem};
use crate::text::{self, settings};

const DO_NOT_UPLOAD: &str = "Private ::";
/// Tools whose settings select files and modules, and load none but their plugins.
const SELECTING_TOOLS: &[&str] = &[
    "ruff",
    "mypy",
    "coverage",
    "black",
    "isort",
    "pyright",
    "codespell",
    "vulture",
    "deptry",
    "flake8",
    "ty",
    "uv",
];

pub fn is_requirements(path: &str) -> bool {
    let named = |name: &str| name.contains("requirements");
    matches!(paths::extension(path), "txt" | "in")
        && (named(paths::file_name(path)) || named(paths::file_name(paths::parent(path))))
}

/// The name that opens a requirement such as `PyYAML[extra]>=6`.
pub fn requirement_name(requirement: &str) -> Option<&str> {
    let requirement = requirement.trim();
    let end = requirement
        .find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.'))
        .unwrap_or(requirement.len());
    let (name, rest) = requirement.split_at(end);
    let is_location = rest.starts_with(['+', ':', '/']) || name.ends_with(".whl");
    let rest = rest.trim_start();
    let is_other_language = rest.starts_with(char::is_alphanumeric) || rest.starts_with("=>");
    (name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !is_location && !is_other_language)
        .then_some(name)
}

/// A requirement such as `PyYAML[extra]>=6; os_name == "nt"`, which stands on `line`.
fn requirement(text: &str, line: u32, purpose: Purpose) -> Option<Declared> {
    let name = requirement_name(text)?;
    let rest = text.trim()[name.len()..].split(" #").next().unwrap_or_default();
    let (range, condition) = rest.split_once(';').unwrap_or((rest, ""));
    let range = range.rsplit(']').next().and_then(|it| it.split(" --").next()).filter(|it| !it.contains('@'));
    let declared =
        Declared::new(name, line, purpose).allowing(range.map(|it| it.trim_matches([' ', '(', ')', '\\'])));
    Some(Declared { is_conditional: !condition.is_empty(), ..declared })
}

pub fn parse_requirements(path: &str, reader: &mut Reader) -> Manifest {
    let text = reader.out.text;
    let is_frozen =
        text.contains("# via") || text.contains("--hash=") || paths::file_name(path).contains("constraints");
    let is_for_tools = |word: &str| {
        matches!(word, "dev" | "doc" | "docs" | "ci")
            || ["devel", "test", "lint"].iter().any(|it| word.contains(it))
    };
    let purpose = match path.split(|it: char| !it.is_alphabetic()).any(is_for_tools) {
        _ if is_frozen => Purpose::Pinned,
        true => Purpose::Development,
        false => Purpose::Runtime,
    };
    let declared = text.lines().zip(1..).filter_map(|(line, number)| requirement(line, number, purpose));
    Manifest { dependencies: declared.collect(), ..Manifest::new(Ecosystem::Pypi) }
}

pub fn parse_toml(reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = reader.toml()?;
    let (project, tool) = (&document["project"], &document["tool"]);
    let poetry = &tool["poetry"];
    let mut manifest = Manifest::new(Ecosystem::Pypi);
    manifest.name = project["name"].as_str().or(poetry["name"].as_str()).map(str::to_owned);
    manifest.defines_package = project.is_object() || poetry.is_object() || document["packages"].is_object();
    manifest.importable =
        manifest.name.is_some() && poetry["package-mode"] != false && tool["uv"]["package"] != false;
    let mut classifiers = json::strings(&project["classifiers"]).chain(json::strings(&poetry["classifiers"]));
    manifest.private = classifiers.any(|classifier| classifier.starts_with(DO_NOT_UPLOAD));

    let lists = [
        (&project["dependencies"], "dependencies", Purpose::Runtime),
        (&project["optional-dependencies"], "optional-dependencies", Purpose::Optional),
        (&document["dependency-groups"], "dependency-groups", Purpose::Development),
        (&tool["uv"]["dev-dependencies"], "dev-dependencies", Purpose::Development),
        (&tool["pdm"]["dev-dependencies"], "dev-dependencies", Purpose::Development),
    ];
    for (list, key, purpose) in lists {
        let section = reader.find(key, 0);
        for text in requirements(list) {
            manifest.dependencies.extend(requirement(
                text,
                reader.out.line(reader.find(text, section)),
                purpose,
            ));
        }
    }
    manifest.overridden =
        json::strings(&tool["uv"]["override-dependencies"]).map(str::to_lowercase).collect();
    let groups = json::fields(&poetry["group"])
        .map(|(name, group)| (&group["dependencies"], name, Purpose::Development));
    let tables = [
        (&poetry["dependencies"], "dependencies", Purpose::Runtime),
        (&poetry["dev-dependencies"], "dev-dependencies", Purpose::Development),
        (&document["packages"], "packages", Purpose::Runtime),
        (&document["dev-packages"], "dev-packages", Purpose::Development),
    ];
    for (table, key, purpose) in tables.into_iter().chain(groups) {
        let section = reader.find(key, 0);
        for (name, details) in json::fields(table).filter(|(name, _)| *name != "python") {
            let purpose = if details["optional"] == true { Purpose::Optional } else { purpose };
            let declared = reader
                .declare(name, section, purpose)
                .allowing(details.as_str().or(details["version"].as_str()));
            let is_conditional = ["python", "markers", "platform"].iter().any(|key| !details[key].is_null());
            manifest.dependencies.push(Declared { is_conditional, ..declared });
        }
    }

    let entry_points = [
        &project["scripts"],
        &project["gui-scripts"],
        &project["entry-points"],
        &poetry["scripts"],
        &poetry["plugins"],
    ];
    for target in entry_points.into_iter().flat_map(json::strings) {
        text::words(target).take(1).for_each(|target| reader.mention(target, 0, Form::EntryPoint));
    }
    scan_settings(reader, &document["build-system"]["build-backend"], 0);
    scan_settings(reader, &poetry["build"], reader.find("build", reader.find("poetry", 0)));
    scan_settings(reader, &document["scripts"], 0);
    for (name, table) in json::fields(tool).filter(|(name, _)| *name != "poetry") {
        let section = reader.find(name, reader.find("tool", 0));
        reader.mention(name, section, Form::Package);
        let loading = match name {
            "setuptools" => vec![&table["dynamic"], &table["cmdclass"], &table["script-files"]],
            "hatch" => vec![&table["version"], &table["envs"], &table["build"]["hooks"], &table["metadata"]]
                .into_iter()
                .chain(
                    json::fields(&table["build"]["targets"]).flat_map(|(_, it)| [&it["hooks"], &it["path"]]),
                )
                .collect(),
            "pdm" => vec![
                &table["version"],
                &table["scripts"],
                &table["build"]["custom-hook"],
                &table["build"]["setup-script"],
            ],
            _ if SELECTING_TOOLS.contains(&name) => vec![&table["plugins"], &table["run"]["plugins"]],
            _ => vec![table],
        };
        loading.into_iter().for_each(|settings| scan_settings(reader, settings, section));
    }
    Ok(manifest)
}

/// The strings in a list, or in a table of lists. An `{ include-group = … }` is not one.
fn requirements(value: &Value) -> impl Iterator<Item = &str> {
    let lists = std::iter::once(value).chain(json::fields(value).map(|(_, list)| list));
    lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str)
}

pub fn parse_setup_cfg(reader: &mut Reader) -> Manifest {
    let text = reader.out.text;
    let mut manifest = Manifest::new(Ecosystem::Pypi);
    let (mut section, mut key) = ("", "");
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with(['#', ';']))
    {
        let mut value = line.trim();
        if let Some(name) = line.strip_prefix('[') {
            section = name.trim_end().trim_end_matches(']');
            reader.mention(
                section.trim_start_matches("tool:").split(':').next().unwrap_or_default(),
                0,
                Form::Package,
            );
            continue;
        } else if let Some((name, rest)) = line.split_once('=').filter(|_| !line.starts_with([' ', '\t'])) {
            (key, value) = (name.trim(), rest.trim());
        }
        let offset = reader.out.offset_of(value);
        let mut require = |purpose| manifest.dependencies.extend(requirement(value, number, purpose));
        match (section, key) {
            ("options", "install_requires") => require(Purpose::Runtime),
            ("options.extras_require", _) => require(Purpose::Optional),
            ("options.entry_points", _) => {
                let target = text::words(value.rsplit('=').next().unwrap_or_default()).next();
                target.into_iter().for_each(|target| reader.out.mention(target, Form::EntryPoint, offset));
            }
            ("metadata", "name") => manifest.name = Some(value.to_owned()),
            ("metadata", "classifiers") => manifest.private |= value.starts_with(DO_NOT_UPLOAD),
            ("metadata", "version")
            | ("options", "scripts" | "cmdclass")
            | ("tool:pytest", _)
            | (_, "plugins") => {
                reader.out.mention(key, Form::Package, offset);
                settings::scan_string(value, &mut |word, form| reader.out.mention(word, form, offset));
            }
            _ => {}
        }
    }
    manifest.defines_package = manifest.name.is_some();
    manifest.importable = manifest.name.is_some();
    manifest
}

/// Reads the literal arguments of `setup(...)`. Computed ones are not dependencies that we report on.
pub fn parse_setup_py(text: &str) -> Option<Manifest> {
    struct Finder {
        manifest: Option<Manifest>,
        lines: Lines,
    }
    impl Visitor<'_> for Finder {
        fn visit_expr(&mut self, expression: &PyExpr) {
            let is_setup = |call: &&ast::ExprCall| crate::python::last_name(&call.func) == Some("setup");
            let Some(call) = expression.as_call_expr().filter(is_setup) else {
                return walk_expr(self, expression);
            };
            let argument = |name| call.arguments.find_keyword(name).map(|keyword| &keyword.value);
            let listed = argument("install_requires").and_then(|it| {
                it.as_list_expr().map(|it| &it.elts).or(it.as_tuple_expr().map(|it| &it.elts))
            });
            let listed = listed.into_iter().flatten();
            let declared = listed.filter_map(PyExpr::as_string_literal_expr).filter_map(|it| {
                requirement(it.value.to_str(), self.lines.of(it.start().into()), Purpose::Runtime)
            });
            self.manifest = Some(Manifest {
                name: argument("name")
                    .and_then(PyExpr::as_string_literal_expr)
                    .map(|name| name.value.to_string()),
                dependencies: declared.collect(),
                ..Manifest::new(Ecosystem::Pypi)
            });
        }
    }
    let mut finder = Finder { manifest: None, lines: Lines::new(text) };
    let is_packaging = ["setuptools", "distutils", "skbuild"].iter().any(|module| text.contains(module));
    if let Ok(parsed) = ruff_python_parser::parse_module(text) {
        finder.visit_body(parsed.suite());
    }
    let manifest = finder.manifest.unwrap_or_else(|| Manifest::new(Ecosystem::Pypi));
    is_packaging.then(|| Manifest {
        defines_package: true,
        importable: true,
        private: text.contains(DO_NOT_UPLOAD),
        ..manifest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_named_requirement_has_a_name() {
        let lines = [
            "PyYAML[c]>=6 # x",
            "a.b @ https://e.org/a.zip",
            "-r base.txt",
            "git+https://e.org/a",
            "./lib",
            "# x",
        ];
        assert_eq!(lines.map(requirement_name), [Some("PyYAML"), Some("a.b"), None, None, None, None]);
    }
}

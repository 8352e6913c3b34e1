//! `pyproject.toml`, `Pipfile`, `setup.cfg`, `setup.py` and requirements files.

use arrears_model::paths;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr as PyExpr};
use ruff_text_size::Ranged;
use serde_json::Value;

use arrears_ir::json;
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::text::{self, settings};
use arrears_ir::{Form, Lines, Problem};

use arrears_ir::edit::{Cuts, Group, Separator, Span};
use ruff_python_ast::token::TokenKind;

use crate::requirement::{requirement, requirement_name};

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
    let belongs_above = paths::file_name(paths::parent(path)).contains("requirements");
    Manifest { dependencies: declared.collect(), belongs_above, ..reader.blank() }
}

pub fn parse_toml(reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = json::parse_toml(reader.out.text)?;
    let (project, tool) = (&document["project"], &document["tool"]);
    let poetry = &tool["poetry"];
    let mut manifest = reader.blank();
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
    reader.scan_settings(&document["build-system"]["build-backend"], 0);
    reader.scan_settings(&poetry["build"], reader.find("build", reader.find("poetry", 0)));
    reader.scan_settings(&document["scripts"], 0);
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
        loading.into_iter().for_each(|settings| reader.scan_settings(settings, section));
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
    let mut manifest = reader.blank();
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
                settings::scan_string(reader.out.vocabulary, value, &mut |word, form| {
                    reader.out.mention(word, form, offset)
                });
            }
            _ => {}
        }
    }
    manifest.defines_package = manifest.name.is_some();
    manifest.importable = manifest.name.is_some();
    manifest
}

/// Reads the literal arguments of `setup(...)`. Computed ones are not dependencies that we report on.
pub fn parse_setup_py(reader: &Reader) -> Option<Manifest> {
    struct Finder<'r, 'a> {
        manifest: Manifest,
        reader: &'r Reader<'a>,
    }
    impl Visitor<'_> for Finder<'_, '_> {
        fn visit_expr(&mut self, expression: &PyExpr) {
            let is_setup = |call: &&ast::ExprCall| crate::syntax::last_name(&call.func) == Some("setup");
            let Some(call) = expression.as_call_expr().filter(is_setup) else {
                return walk_expr(self, expression);
            };
            let argument = |name| call.arguments.find_keyword(name).map(|keyword| &keyword.value);
            let listed = argument("install_requires").and_then(|it| {
                it.as_list_expr().map(|it| &it.elts).or(it.as_tuple_expr().map(|it| &it.elts))
            });
            let declared =
                listed.into_iter().flatten().filter_map(PyExpr::as_string_literal_expr).filter_map(|it| {
                    requirement(it.value.to_str(), self.reader.out.line(it.start().into()), Purpose::Runtime)
                });
            self.manifest.dependencies = declared.collect();
            self.manifest.name =
                argument("name").and_then(PyExpr::as_string_literal_expr).map(|name| name.value.to_string());
        }
    }
    let text = reader.out.text;
    if !["setuptools", "distutils", "skbuild"].iter().any(|module| text.contains(module)) {
        return None;
    }
    arrears_ir::depth::check(text).ok()?;
    let mut finder = Finder { manifest: reader.blank(), reader };
    if let Ok(parsed) = ruff_python_parser::parse_module(text) {
        finder.visit_body(parsed.suite());
    }
    Some(Manifest {
        defines_package: true,
        importable: true,
        private: text.contains(DO_NOT_UPLOAD),
        ..finder.manifest
    })
}

pub fn without_in_setup_py(text: &str, lines: &[u32], is_it: &dyn Fn(&str) -> bool) -> Option<Cuts> {
    let (parsed, layout) = (ruff_python_parser::parse_module(text).ok()?, Lines::new(text));
    let mut cuts = Cuts::new("#");
    for list in parsed.tokens().split(|it| {
        matches!(it.kind(), TokenKind::Lsqb | TokenKind::Rsqb | TokenKind::Lpar | TokenKind::Rpar)
    }) {
        let strings = Vec::from_iter(
            list.iter().filter(|it| it.kind() == TokenKind::String).map(|it| Span::from(it.range())),
        );
        let is_wanted = |span: &&Span| {
            lines.contains(&layout.of(span.start as u32))
                && requirement_name(text[(*span).clone()].trim_matches(['"', '\''])).is_some_and(is_it)
        };
        strings.iter().filter(is_wanted).for_each(|it| cuts.cut(it.clone()));
        let is_tuple = list.first().is_some_and(|it| text[..it.start().to_usize()].trim_end().ends_with('('));
        cuts.groups.push(Group {
            separator: if is_tuple { Separator::TupleComma } else { Separator::Comma },
            ..Group::list(strings)
        });
    }
    Some(cuts)
}

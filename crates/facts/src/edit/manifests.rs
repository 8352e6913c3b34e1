//! Takes a dependency out of a manifest, and leaves every other byte as it was.

use arrears_model::{Ecosystem, paths};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, ObjectExpression, ObjectProperty};
use oxc_span::{GetSpan, SourceType};
use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::edit_syntax::{Group, Separator, Span, TextEdit};
use super::text_edit;
use crate::ir::Lines;
use crate::manifest::{self, Declared, Manifest, Purpose, requirement_name};
use crate::spelling;

#[derive(Default)]
struct Cuts {
    groups: Vec<Group>,
    edits: Vec<TextEdit>,
}

impl Cuts {
    fn cut(&mut self, span: Span) {
        self.edits.push(TextEdit::cut(span));
    }
}

/// Each dependency is given by its name and its line.
pub fn without(path: &str, text: &str, dependencies: &[(&str, u32)]) -> Result<String, String> {
    let refusal = |name: &str| format!("`{name}` is declared in a form that cannot be taken out on its own");
    // They are all looked up first, since a cut moves the lines.
    let all = declared(path, text);
    dependencies.iter().try_fold(text.to_owned(), |text, &(name, line)| {
        let mut there = all.iter().filter(|it| it.name == name && it.line == line);
        let target = there.next().filter(|first| there.all(|it| it.group == first.group));
        target.and_then(|it| without_one(path, &text, it)).ok_or_else(|| refusal(name))
    })
}

/// The result is read again, and has to declare just what the manifest did apart from `target`.
fn without_one(path: &str, text: &str, target: &Declared) -> Option<String> {
    let (Manifest { ecosystem, dependencies, .. }, name) = (parse(path, text)?, target.name.as_str());
    let is_it = |own: &str| match ecosystem {
        Ecosystem::Pypi => spelling::distribution(own) == spelling::distribution(name),
        _ => own == name,
    };
    // With a classifier, or as a processor, the same coordinates serve a use that no import shows.
    let is_other_use = |it: &Declared| {
        ecosystem == Ecosystem::Maven && it.purpose == Purpose::Loaded && target.purpose != Purpose::Loaded
    };
    let (going, staying): (Vec<_>, Vec<_>) = dependencies
        .into_iter()
        .partition(|it| is_it(&it.name) && it.group == target.group && !is_other_use(it));
    let lines: Vec<_> = going.iter().map(|it| it.line).collect();
    let (cuts, comment) = match paths::file_name(path) {
        "package.json" => (in_json(text, name)?, "//"),
        "pyproject.toml" | "Pipfile" | "Cargo.toml" => (in_toml(text, &is_it)?, "#"),
        "pom.xml" => (in_pom(text, &lines, name)?, "<!--"),
        "setup.py" => (in_setup_py(text, &lines, &is_it)?, "#"),
        "build.gradle" | "build.gradle.kts" => (in_gradle(text, &lines, name)?, "//"),
        "go.mod" => (in_lines(text, &lines, name), "//"),
        _ => (in_lines(text, &lines, name), "#"),
    };
    let names = |declared: Vec<Declared>| Vec::from_iter(declared.into_iter().map(|it| (it.group, it.name)));
    let edited = text_edit::carry_out(text, &cuts.groups, cuts.edits, comment);
    let is_readable = paths::file_name(path) == "setup.py" || parse(path, &edited).is_some();
    (edited != text && is_readable && names(declared(path, &edited)) == names(staying)).then_some(edited)
}

fn parse(path: &str, text: &str) -> Option<Manifest> {
    match paths::file_name(path) {
        "setup.py" => manifest::parse_setup_py(text),
        _ => manifest::parse(path, text).ok().map(|(manifest, _)| manifest),
    }
}

fn declared(path: &str, text: &str) -> Vec<Declared> {
    parse(path, text).map(|it| it.dependencies).unwrap_or_default()
}

/// JSON is an expression of JavaScript, whose parser keeps spans.
fn in_json(text: &str, name: &str) -> Option<Cuts> {
    fn fields<'a>(object: &'a ObjectExpression<'a>) -> impl Iterator<Item = &'a ObjectProperty<'a>> {
        object.properties.iter().filter_map(|it| it.as_property())
    }
    let span = |it: oxc_span::Span| it.start as usize..it.end as usize;
    let (allocator, mut cuts) = (Allocator::default(), Cuts::default());
    let document = oxc_parser::Parser::new(&allocator, text, SourceType::mjs()).parse_expression().ok()?;
    let Expression::ObjectExpression(document) = &document else { return None };
    let tables =
        fields(document).filter(|it| it.key.static_name().is_some_and(|key| key.ends_with("ependencies")));
    for table in tables {
        let Expression::ObjectExpression(table) = &table.value else { continue };
        let entries = Group::list(fields(table).map(|it| span(it.span())));
        cuts.groups.push(entries.or_else(TextEdit::replace(span(table.span), "{}")));
        fields(table)
            .filter(|it| it.key.is_specific_static_name(name))
            .for_each(|it| cuts.cut(span(it.span)));
    }
    Some(cuts)
}

fn in_toml(text: &str, is_it: &dyn Fn(&str) -> bool) -> Option<Cuts> {
    let (document, mut cuts) = (DeTable::parse(text).ok()?, Cuts::default());
    let mut pending = vec![(Vec::new(), document.get_ref(), false)];
    while let Some((path, table, is_inline)) = pending.pop() {
        let holds_dependencies = match path[..] {
            ["workspace", ..] | ["package", ..] => false,
            ["packages" | "dev-packages"] | ["tool", "uv", "sources"] => true,
            [.., "optional-dependencies"] | ["tool", "pdm", ..] => false,
            [.., last] => str::ends_with(last, "dependencies"),
            [] => false,
        };
        if is_inline {
            let mut entries =
                Vec::from_iter(table.iter().map(|(key, value)| key.span().start..value.span().end));
            entries.sort_by_key(|it| it.start);
            cuts.groups.push(Group::list(entries));
        }
        for (key, value) in table {
            let inner = [&path[..], &[key.get_ref().as_ref()]].concat();
            match value.get_ref() {
                _ if holds_dependencies && is_it(key.get_ref()) && is_inline => {
                    cuts.cut(key.span().start..value.span().end)
                }
                _ if holds_dependencies && is_it(key.get_ref()) => {
                    toml_entry(text, key.span(), value, &mut cuts)
                }
                DeValue::Table(table) => pending.push((inner, table, text[value.span()].starts_with('{'))),
                DeValue::Array(list) if lists_requirements(&inner) => {
                    let is_wanted = |it: &&Spanned<DeValue>| {
                        it.get_ref().as_str().and_then(requirement_name).is_some_and(is_it)
                    };
                    let entries = Group::list(list.iter().map(Spanned::span));
                    cuts.groups.push(entries.or_else(TextEdit::replace(value.span(), "[]")));
                    list.iter().filter(is_wanted).for_each(|it| cuts.cut(it.span()));
                }
                _ => {}
            }
        }
    }
    Some(cuts)
}

fn lists_requirements(path: &[&str]) -> bool {
    matches!(
        path,
        ["project", "dependencies" | "optional-dependencies", ..]
            | ["dependency-groups", _]
            | ["tool", _, "dev-dependencies", ..]
    )
}

/// `name = …`, each `name.key = …`, or a `[table.name]` with all that is under it.
fn toml_entry(text: &str, key: Span, value: &Spanned<DeValue>, cuts: &mut Cuts) {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
    let start = line_start(key.start);
    match value.get_ref() {
        DeValue::Table(table) if text[start..].trim_start().starts_with('[') => {
            cuts.cut(start..table.values().map(|it| it.span().end).fold(value.span().end, usize::max));
        }
        DeValue::Table(table) if !text[value.span()].starts_with('{') => {
            table.iter().for_each(|(key, value)| toml_entry(text, key.span(), value, cuts));
        }
        _ => cuts.cut(start..value.span().end),
    }
}

fn in_pom(text: &str, lines: &[u32], name: &str) -> Option<Cuts> {
    let (document, layout) = (crate::nesting::xml(text).ok()?, Lines::new(text));
    let is_it = |element: &roxmltree::Node| {
        let mut names = element
            .children()
            .filter(|it| it.has_tag_name("artifactId") && it.text().map(str::trim) == Some(name));
        element.has_tag_name("dependency")
            && names.any(|it| lines.contains(&layout.of(it.range().start as u32)))
    };
    let edits = document.descendants().filter(is_it).map(|it| TextEdit::cut(it.range())).collect();
    Some(Cuts { edits, ..Cuts::default() })
}

fn in_setup_py(text: &str, lines: &[u32], is_it: &dyn Fn(&str) -> bool) -> Option<Cuts> {
    let (parsed, layout) = (ruff_python_parser::parse_module(text).ok()?, Lines::new(text));
    let mut cuts = Cuts::default();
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

/// Only the first dependency of a line is read, so reading the result would not show the loss of a second.
fn in_gradle(text: &str, lines: &[u32], name: &str) -> Option<Cuts> {
    let stands_alone = |line: &str| {
        let after = line.splitn(3, ['"', '\'']).nth(2).unwrap_or_default();
        let rest = after.trim_start_matches([')', ';', ' ', '\t']);
        rest.is_empty() || ["{", "//", "/*"].iter().any(|it| rest.starts_with(it))
    };
    let mut going = text.lines().zip(1..).filter(|(_, number)| lines.contains(number));
    going.all(|(line, _)| stands_alone(line)).then(|| in_lines(text, lines, name))
}

/// For formats with one dependency to a line, which a backslash or an open brace continues.
fn in_lines(text: &str, lines: &[u32], name: &str) -> Cuts {
    let mut cuts = Cuts::default();
    let spans = Vec::from_iter(text.split_inclusive('\n').scan(0, |end, line| {
        let start = std::mem::replace(end, *end + line.len());
        Some(start..start + line.trim_end().len())
    }));
    for first in lines.iter().map(|&it| it as usize - 1) {
        let mut depth = 0;
        let is_last = |span: &&Span| {
            let line = &text[(*span).clone()];
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
            depth <= 0 && !line.ends_with('\\') && !text[span.end..].trim_start().starts_with('{')
        };
        let (line, last) = (&spans[first], spans[first..].iter().find(is_last).unwrap_or(&spans[first]));
        // In `setup.cfg`, the first can share its line with the key.
        let key = text[line.clone()].find(name).filter(|&at| text[line.start..line.start + at].contains('='));
        cuts.cut(line.start + key.unwrap_or(0)..last.end);
    }
    for (open, span) in spans.iter().enumerate().filter(|(_, it)| &text[(*it).clone()] == "require (") {
        let Some(close) = spans[open..].iter().position(|it| &text[it.clone()] == ")") else { continue };
        let inside = spans[open + 1..open + close].iter().filter(|it| !Span::is_empty(it)).cloned();
        cuts.groups.push(Group::block(inside).holding_up(span.start..spans[open + close].end));
    }
    cuts
}

#[cfg(test)]
mod tests {
    /// Takes out the first dependency that is called `old`, in any case.
    fn without_old(path: &str, text: &str) -> Result<String, String> {
        let all = super::declared(path, text);
        let old = all.iter().find(|it| it.name.eq_ignore_ascii_case("old")).unwrap();
        super::without(path, text, &[(&old.name, old.line)])
    }

    /// Each text holds what is to go between `«` and `»`.
    #[test]
    fn nothing_changes_but_the_dependency() {
        let cases = [
            (
                "package.json",
                "{\r\n\t\"dependencies\": {\r\n\t\t\"a\": \"1\"«,\r\n\t\t\"old\": \"2\"»\r\n\t}\r\n}",
            ),
            (
                "package.json",
                r#"{"old":1,"dependencies":{«"old":"2"»},"devDependencies":{«"old":"2",»"a":"1"}}"#,
            ),
            (
                "Cargo.toml",
                "[workspace.dependencies]\nold = '1'\n[dependencies]\n«old = { version = '1' } # why\n»a = '1'\n",
            ),
            ("Cargo.toml", "[dependencies]\n«old.workspace = true\nold.features = [\n 'x',\n]\n»a   = '1'\n"),
            (
                "Cargo.toml",
                "[dependencies]\na = '1'\n\n«[dependencies.old]\nversion = '1'\npath = 'x'\n\n»[lib]\n",
            ),
            ("Cargo.toml", "dependencies = { a = '1'«, old = '2'» }\n"),
            (
                "pyproject.toml",
                "[project]\ndependencies = [\n  'a',  # a\n«  'Old[x]>=1',  # old\n»]\nkeywords = ['old']\n",
            ),
            ("pyproject.toml", "[dependency-groups]\ndev = [«'old', »'older']\n"),
            ("pyproject.toml", "[tool.poetry.dependencies]\npython = '3'\n«old = '1'\n»"),
            ("requirements.txt", "a\n«old==1 \\\n  ; python_version < '4'\n»b\n"),
            ("setup.cfg", "[options]\ninstall_requires =« old»\n  a\n"),
            (
                "setup.py",
                "from setuptools import setup\nsetup(keywords=['old'],\n  install_requires=['a'«, 'old>1'»])\n",
            ),
            ("setup.py", "from setuptools import setup\nsetup(install_requires=('a',« 'old'»))\n"),
            (
                "pyproject.toml",
                "[project]\ndependencies = [«'old'»]\n[tool.uv.sources]\n«old = { path = 'x' }\n»",
            ),
            (
                "build.gradle",
                "dependencies {\n«  implementation('g:old:1')\n  {\n    exclude group: 'x'\n  }\n»}\n",
            ),
            ("go.mod", "module m\n\n«require (\n\told v1.0.0\n)\n\n»require a v1.0.0\n"),
            (
                "build.gradle",
                "dependencies {\n«  implementation('g:old:1') {\n    exclude group: 'x'\n  }\n»  api 'g:a:1'\n}\n",
            ),
            (
                "pom.xml",
                "<project><dependencies>\n«  <dependency>\n  <groupId>g</groupId><artifactId>old</artifactId>\n  </dependency>\n»</dependencies></project>",
            ),
            (
                "pom.xml",
                "<project><dependencies>\n«<dependency><groupId>g</groupId><artifactId>old</artifactId></dependency>\n»\
                 <dependency><groupId>h</groupId><artifactId>old</artifactId></dependency>\n\
                 <dependency><groupId>g</groupId><artifactId>old</artifactId><type>test-jar</type></dependency>\n\
                 </dependencies></project>",
            ),
            (
                "build.gradle",
                "dependencies {\n«  implementation 'g:old:1'\n»  implementation 'h:old:1'\n  implementation 'g:Old:1'\n  \
                 annotationProcessor 'g:old:1'\n«  testImplementation 'g:old:1'\n»}\n",
            ),
            ("go.mod", "module m\n\nrequire (\n«\told v1.0.0\n»\tOld v1.0.0\n)\n"),
            ("requirements.txt", "«old==1\n»a\n«OLD==2 ; python_version < '4'\n»"),
        ];
        for (path, marked) in cases {
            let expected: String = marked.split(['«', '»']).step_by(2).collect();
            assert_eq!(without_old(path, &marked.replace(['«', '»'], "")), Ok(expected));
        }
    }

    #[test]
    fn a_cut_that_would_take_more_is_refused() {
        let cases = [
            ("build.gradle", "implementation('g:old:1') { because '{' }\napi('g:a:1') }\n"),
            ("build.gradle", "implementation 'g:old:1', 'g:a:1'\n"),
            ("build.gradle.kts", "implementation(\"g:old:1\"); implementation(\"g:a:1\")\n"),
            (
                "pom.xml",
                "<project><dependencies><dependency><groupId>g</groupId><artifactId>old</artifactId></dependency>\
                 <dependency><groupId>h</groupId><artifactId>old</artifactId></dependency></dependencies></project>",
            ),
        ];
        for (path, text) in cases {
            assert!(without_old(path, text).is_err(), "{text}");
        }
    }
}

//! Dockerfiles, `go.mod`, and the other places that choose a runtime.

use arrears_model::{FactKind, FileFact, paths};

use super::shell;

pub(super) fn runtime(line: u32, text: &str, product: &str, version: &str, is_minimum: bool) -> FileFact {
    FileFact::new(
        line,
        text,
        FactKind::Runtime { product: product.to_owned(), version: version.to_owned(), is_minimum },
    )
}

pub fn read(path: &str, text: &str) -> Vec<FileFact> {
    let (name, lines) = (paths::file_name(path), || text.lines().zip(1..));
    let pinned =
        |product| {
            Vec::from_iter(lines().take(1).map(|(line, at)| {
                runtime(at, line, product, line.trim().trim_start_matches("python-"), false)
            }))
        };
    let minimum = |product, keys: &[&str], within: &str| {
        let section = text.find(within).map_or(usize::MAX, |at| text[..at].matches('\n').count());
        let setting = lines().skip(section).find_map(|(line, at)| {
            let rest =
                keys.iter().find_map(|key| line.split_once(key))?.1.trim_start().strip_prefix(['=', ':'])?;
            Some(runtime(
                at,
                line.trim().trim_end_matches(','),
                product,
                rest.split(['"', '\'']).nth(1)?,
                true,
            ))
        });
        Vec::from_iter(setting)
    };
    match name {
        ".nvmrc" | ".node-version" => pinned("node"),
        ".python-version" | "runtime.txt" => pinned("python"),
        ".ruby-version" => pinned("ruby"),
        ".tool-versions" => {
            let tool = |(line, at): (&str, u32)| {
                line.split_once(' ')
                    .map(|(product, version)| runtime(at, line, product, version.trim(), false))
            };
            lines().filter_map(tool).collect()
        }
        "package.json" => minimum("node", &["\"node\""], "\"engines\""),
        "pyproject.toml" if text.contains("requires-python") => {
            minimum("python", &["requires-python"], "requires-python")
        }
        "pyproject.toml" => minimum("python", &["python"], "[tool.poetry.dependencies]"),
        "setup.py" | "setup.cfg" => minimum("python", &["python_requires"], "python_requires"),
        "go.mod" => go_module(text),
        _ if is_dockerfile(name) => dockerfile(text),
        _ => Vec::new(),
    }
}

fn is_dockerfile(name: &str) -> bool {
    let mut parts = name.split(['.', '-']);
    parts.any(|it| it.eq_ignore_ascii_case("dockerfile") || it.eq_ignore_ascii_case("containerfile"))
        && !matches!(paths::extension(name), "dockerignore" | "md" | "json" | "yml" | "yaml")
}

fn go_module(text: &str) -> Vec<FileFact> {
    let file_fact =
        |(line, at): (&str, u32)| match Vec::from_iter(line.split("//").next()?.split_whitespace())[..] {
            ["go", version] => Some(runtime(at, line, "go", version, true)),
            ["toolchain", version] => Some(runtime(at, line, "go", version, false)),
            [.., "=>", folder] if folder.starts_with(['.', '/', '"']) => {
                Some(FileFact::new(at, line, FactKind::LocalReplacement(folder.trim_matches('"').to_owned())))
            }
            _ => None,
        };
    text.lines().zip(1..).filter_map(file_fact).collect()
}

fn dockerfile(text: &str) -> Vec<FileFact> {
    let (mut file_facts, mut stages, mut arguments) =
        (shell::piped_downloads(text, 1), vec!["scratch".to_owned()], Vec::new());
    for (line, at) in text.lines().zip(1..) {
        match Vec::from_iter(line.split_whitespace().filter(|it| !it.starts_with("--")))[..] {
            [verb, setting] if verb.eq_ignore_ascii_case("arg") => arguments.extend(setting.split_once('=')),
            [verb, image, ref alias @ ..]
                if verb.eq_ignore_ascii_case("from")
                    && alias.first().is_none_or(|it| it.eq_ignore_ascii_case("as")) =>
            {
                let fill = |image: String, (name, value): &(&str, &str)| {
                    image
                        .replace(&format!("${{{name}}}"), value.trim_matches('"'))
                        .replace(&format!("${name}"), value.trim_matches('"'))
                };
                let image = arguments.iter().fold(image.to_owned(), fill);
                file_facts.extend(
                    (!stages.contains(&image.to_lowercase()))
                        .then(|| FileFact::new(at, &image, FactKind::Image)),
                );
                stages.extend(alias.get(1).map(|it| it.to_lowercase()));
            }
            _ => {}
        }
    }
    file_facts
}

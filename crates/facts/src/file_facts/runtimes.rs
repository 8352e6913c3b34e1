//! Dockerfiles, and the other places that choose a runtime.

use arrears_model::{FactKind, FileFact, paths};

use super::shell;

pub fn read(path: &str, text: &str) -> Vec<FileFact> {
    let (name, lines) = (paths::file_name(path), || text.lines().zip(1..));
    let pinned = |product| {
        Vec::from_iter(lines().take(1).map(|(line, at)| {
            FileFact::runtime(at, line, product, line.trim().trim_start_matches("python-"), false)
        }))
    };
    match name {
        ".nvmrc" | ".node-version" => pinned("node"),
        ".python-version" | "runtime.txt" => pinned("python"),
        ".ruby-version" => pinned("ruby"),
        ".java-version" => pinned("java"),
        ".php-version" => pinned("php"),
        ".tool-versions" => {
            let tool = |(line, at): (&str, u32)| {
                line.split_once(' ')
                    .map(|(product, version)| FileFact::runtime(at, line, product, version.trim(), false))
            };
            lines().filter_map(tool).collect()
        }
        _ if is_dockerfile(name) => dockerfile(text),
        _ => Vec::new(),
    }
}

fn is_dockerfile(name: &str) -> bool {
    let mut parts = name.split(['.', '-']);
    parts.any(|it| it.eq_ignore_ascii_case("dockerfile") || it.eq_ignore_ascii_case("containerfile"))
        && !matches!(paths::extension(name), "dockerignore" | "md" | "json" | "yml" | "yaml")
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
                let variable = image.strip_prefix('$').unwrap_or_default().trim_matches(['{', '}']);
                let image = arguments.iter().fold(image.to_owned(), fill);
                file_facts.extend(
                    (!stages.contains(&image.to_lowercase()))
                        .then(|| FileFact::new(at, &image, FactKind::Image).with_context(variable)),
                );
                stages.extend(alias.get(1).map(|it| it.to_lowercase()));
            }
            _ => {}
        }
    }
    file_facts
}

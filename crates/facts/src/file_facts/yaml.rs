//! GitHub workflows and actions, and Compose files.

use std::rc::Rc;

use arrears_ir::Problem;
use arrears_ir::yaml::{self, Node, Value};
use arrears_model::{FactKind, FileFact, paths};
use rustc_hash::FxHashSet;

use super::shell;

const VERSION_KEYS: &[(&str, &str)] = &[
    ("node-version", "node"),
    ("python-version", "python"),
    ("go-version", "go"),
    ("ruby-version", "ruby"),
    ("java-version", "java"),
    ("php-version", "php"),
    ("dotnet-version", "dotnet"),
];

pub fn is_read(path: &str) -> bool {
    matches!(paths::extension(path), "yml" | "yaml")
        && (paths::parent(path) == ".github/workflows"
            || paths::stem(path) == "action"
            || paths::file_name(path).contains("compose"))
}

pub fn read(text: &str) -> Result<Vec<FileFact>, Problem> {
    let mut file_facts = Vec::new();
    let documents = yaml::parse(text, 1).map_err(|(line, what)| Problem {
        line: Some(line as u32),
        reason: format!("not valid YAML: {what}"),
    })?;
    let scalars = scalars(&documents);
    for scalar @ Scalar { keys, value, line } in &scalars {
        let mut note = |text: &str, what| file_facts.push(FileFact::new(*line, text, what));
        // A service that is built here only names its image.
        let is_built = |service: &str| {
            scalars.iter().any(|it| it.keys.len() > 2 && it.keys[1] == service && it.keys[2] == "build")
        };
        match keys[..] {
            [.., "steps", "uses"] | ["jobs", _, "uses"] | ["runs", "image"] => {
                match value.strip_prefix("docker://") {
                    Some(image) => note(image, FactKind::Image),
                    None => note(value, FactKind::Action),
                }
            }
            ["jobs", job, "runs-on", ..] => {
                let labels = |it: &Scalar| it.keys.starts_with(&["jobs", job, "runs-on"]);
                // The labels of one's own machines mean whatever their owner likes.
                if !scalars
                    .iter()
                    .any(|it| labels(it) && (it.value == "self-hosted" || it.keys.contains(&"group")))
                {
                    let runner = |it: Choice| FileFact::new(it.line, &it.value, FactKind::Runner);
                    file_facts.extend(choices(&scalars, scalar).into_iter().map(runner));
                }
            }
            [.., "steps", "with", "images" | "tags"] => value
                .split([',', '\n'])
                .for_each(|it| note(it.trim_start_matches("name="), FactKind::BuiltImage)),
            [.., "steps", "with", "build-args"] => {
                let names = value.lines().filter_map(|it| it.split_once('='));
                names.for_each(|(name, _)| note(name, FactKind::BuildArgument));
            }
            ["services", service, "image"] if !is_built(service) => note(value, FactKind::Image),
            ["jobs", _, "container"]
            | ["jobs", _, "container", "image"]
            | ["jobs", _, "services", _, "image"] => note(value, FactKind::Image),
            [.., "steps", "with", key]
                if let Some((_, product)) = VERSION_KEYS.iter().find(|it| it.0 == key) =>
            {
                let runtime = |Choice { value, line, variable }| {
                    FileFact::runtime(line, &format!("{key}: {value}"), product, &value, false)
                        .with_context(variable)
                };
                file_facts.extend(choices(&scalars, scalar).into_iter().map(runtime));
            }
            [.., "steps", "run"] => {
                let words = Vec::from_iter(value.split_whitespace().map(|it| it.trim_matches(['"', '\''])));
                for pair in words.windows(2).filter(|_| words.contains(&"build")) {
                    match pair[0] {
                        "-t" | "--tag" => note(pair[1], FactKind::BuiltImage),
                        "--build-arg" => {
                            note(pair[1].split('=').next().unwrap_or_default(), FactKind::BuildArgument)
                        }
                        _ => {}
                    }
                }
                file_facts.extend(shell::piped_downloads(value, *line));
                for (code, line) in
                    value.lines().zip(*line..).filter(|(code, _)| !code.trim_start().starts_with('#'))
                {
                    let command = code.split_once("::").and_then(|(_, rest)| rest.split([' ', ':']).next());
                    file_facts.extend(
                        command.map(|it| FileFact::new(line, code, FactKind::RunnerCommand(it.to_owned()))),
                    );
                }
            }
            _ => {}
        }
    }
    Ok(file_facts)
}

/// One value that a setting takes, and where that is written.
struct Choice<'a> {
    value: String,
    line: u32,
    /// Empty unless a matrix gives it.
    variable: &'a str,
}

/// The setting itself, or what its job's matrix fills in.
fn choices<'a>(scalars: &[Scalar], setting: &Scalar<'a>) -> Vec<Choice<'a>> {
    let parts =
        setting.value.split_once("${{").and_then(|(start, rest)| Some((start, rest.split_once("}}")?)));
    let Some((start, (expression, end))) = parts else {
        return vec![Choice { value: setting.value.to_owned(), line: setting.line, variable: "" }];
    };
    let variable = expression.trim();
    let wanted =
        Vec::from_iter(setting.keys.iter().copied().take(2).chain(["strategy"]).chain(variable.split('.')));
    let is_wanted = |it: &&Scalar| it.keys.iter().filter(|key| **key != "include").eq(&wanted);
    let choice = |it: &Scalar| Choice { value: format!("{start}{}{end}", it.value), line: it.line, variable };
    scalars.iter().filter(is_wanted).map(choice).collect()
}

struct Scalar<'a> {
    /// Those of the mappings around it. Sequences add none.
    keys: Vec<&'a str>,
    value: &'a str,
    line: u32,
}

/// In the order of the text. What an alias repeats is taken once.
fn scalars(documents: &[Rc<Node>]) -> Vec<Scalar<'_>> {
    let mut pending = Vec::from_iter(documents.iter().rev().map(|it| (Vec::new(), it)));
    let (mut seen, mut scalars) = (FxHashSet::default(), Vec::new());
    while let Some((keys, node)) = pending.pop() {
        match &node.value {
            _ if !seen.insert(Rc::as_ptr(node)) => {}
            Value::Null => {}
            Value::Text(value) => scalars.push(Scalar { keys, value, line: node.line as u32 }),
            Value::List(items) => pending.extend(items.iter().rev().map(|it| (keys.clone(), it))),
            Value::Map(entries) => pending.extend(
                entries
                    .iter()
                    .rev()
                    .map(|(key, value)| (keys.iter().copied().chain(key.text()).collect(), value)),
            ),
        }
    }
    scalars
}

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
    for Scalar { keys, value, line } in &scalars {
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
            ["jobs", _, "runs-on", ..] | ["jobs", _, "strategy", "matrix", ..]
                if !keys.contains(&"exclude") =>
            {
                note(value, FactKind::Runner)
            }
            ["services", service, "image"] if !is_built(service) => note(value, FactKind::Image),
            ["jobs", _, "container"]
            | ["jobs", _, "container", "image"]
            | ["jobs", _, "services", _, "image"] => note(value, FactKind::Image),
            [.., "steps", "with", key]
                if let Some((_, product)) = VERSION_KEYS.iter().find(|it| it.0 == key) =>
            {
                note(
                    &format!("{key}: {value}"),
                    FactKind::Runtime {
                        product: (*product).to_owned(),
                        version: (*value).to_owned(),
                        is_minimum: false,
                    },
                );
            }
            [.., "steps", "run"] => {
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

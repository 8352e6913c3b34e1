//! GitHub workflows and actions, and Compose files.

use arrears_model::{FactKind, FileFact, paths};
use yaml_rust2::parser::{Event, Parser};

use super::shell;
use crate::ir::Problem;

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
    let scalars = scalars(text)?;
    for Scalar { keys, value, line } in &scalars {
        let (keys, mut note) = (Vec::from_iter(keys.iter().map(String::as_str)), |text: &str, what| {
            file_facts.push(FileFact::new(*line, text, what))
        });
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
                        version: value.clone(),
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

struct Scalar {
    /// Those of the mappings around it. Sequences add none.
    keys: Vec<String>,
    value: String,
    line: u32,
}

fn scalars(text: &str) -> Result<Vec<Scalar>, Problem> {
    enum Open {
        Sequence,
        /// With the key whose value is being read.
        Mapping(Option<String>),
    }
    let (mut parser, mut open, mut scalars) = (Parser::new_from_str(text), Vec::new(), Vec::new());
    loop {
        let (event, mark) = parser.next_token().map_err(|error| Problem {
            line: Some(error.marker().line() as u32),
            reason: format!("not valid YAML: {}", error.info()),
        })?;
        let ends_a_value =
            matches!(event, Event::Scalar(..) | Event::Alias(_) | Event::SequenceEnd | Event::MappingEnd);
        match event {
            Event::StreamEnd => return Ok(scalars),
            Event::SequenceStart(..) => open.push(Open::Sequence),
            Event::MappingStart(..) => open.push(Open::Mapping(None)),
            Event::SequenceEnd | Event::MappingEnd => _ = open.pop(),
            Event::Scalar(word, ..) if let Some(Open::Mapping(key @ None)) = open.last_mut() => {
                *key = Some(word);
                continue;
            }
            Event::Scalar(value, ..) => {
                let keys =
                    open.iter().filter_map(|it| if let Open::Mapping(key) = it { key.clone() } else { None });
                scalars.push(Scalar { keys: keys.collect(), value, line: mark.line() as u32 });
            }
            _ => {}
        }
        if let (true, Some(Open::Mapping(key))) = (ends_a_value, open.last_mut()) {
            *key = None;
        }
    }
}

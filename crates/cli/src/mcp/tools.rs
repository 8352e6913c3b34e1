//! The tools, and their arguments. Those are options of the commands, so clap's definitions describe them.

use arrears_model::wording::list_some;
use arrears_workflows::{Error, Result};
use clap::{Arg, ArgAction, CommandFactory};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::paging::{Page, Turn};
use crate::args::Cli;

pub const PAGE: &str = "page";
pub const DIRECTORY: &str = "directory";

/// A command that is offered as a tool.
pub struct Offer {
    pub name: &'static str,
    about: &'static str,
    /// No option is here that pushes, runs a command, applies a patch or reads another checkout.
    options: &'static [&'static str],
    effect: Effect,
}

#[derive(PartialEq)]
enum Effect {
    /// At most a run is saved, which git ignores.
    Reads,
    /// It writes documents and ledgers.
    Records,
    /// An answer can have it edit source.
    Edits,
}

const OFFERS: &[Offer] = &[
    Offer {
        name: "collect",
        about: "Find dead code, copies and needless abstraction. `findings` are ranked, passed every check, and \
            come with steps. Use `base` to see only what a change introduced, `why` for the evidence on one, and \
            `patch` for its diff.",
        options: &["scope", "base", "lens", "sort", "owner", "closed_world", "history"],
        effect: Effect::Reads,
    },
    Offer {
        name: "why",
        about: "Say why a symbol, file or dependency is live, with a path from an entry point, or what each check \
            made of a claim. Ask before deleting anything that looks unused.",
        options: &["target", "closed_world"],
        effect: Effect::Reads,
    },
    Offer {
        name: "patch",
        about: "Give the unified diff that carries out findings of `collect`, by `ids` or `all`, or a design of \
            `prospect`, as `c1/a`. No file is changed.",
        options: &["ids", "all", "lens", "max_lines", "closed_world"],
        effect: Effect::Reads,
    },
    Offer {
        name: "retire",
        about: "Plan the removal of a feature that still runs. `targets` are routes, commands, symbols, files, folders, \
            packages or dependencies, and each `flag` is NAME=VALUE. It gives what is `removed` with them, what is \
            `kept`, the `decisions` that live code needs, and the diff. No file is changed.",
        options: &["targets", "flag", "closed_world"],
        effect: Effect::Reads,
    },
    Offer {
        name: "settle",
        about: "Record in arrears.toml whether the code behind one of the `doubts` of `collect`, or one claim, is \
            `used` or `unused`. After `unused`, `patch` deletes it on that word alone, so give it only when you \
            have checked, or the user has told you. `by` says whose word it is.",
        options: &["id", "used", "unused", "reason", "by"],
        effect: Effect::Records,
    },
    Offer {
        name: "report",
        about: "Write today's debt report, compared with the earlier ones: findings, markers, version drift, stale \
            docs, workflows and hotspots. It adds a Markdown file and a ledger line to the repository.",
        options: &[],
        effect: Effect::Records,
    },
    Offer {
        name: "prospect",
        about: "Find where structure makes change expensive, and simulate redesigns on the real graph. It \
            asks at several gates, and writes a design document. With `yes`, it takes each recommendation.",
        options: &["path", "focus", "yes", "answer", "continue"],
        effect: Effect::Records,
    },
    Offer {
        name: "sweep",
        about: "Before a branch is closed, list what it left unfinished and ask which to do now. The rest is filed \
            in the backlog. An item that is chosen by an answer is patched in the source, if it is mechanical.",
        options: &[
            "base",
            "plan",
            "notes",
            "diagnostics",
            "unattended",
            "check",
            "verify",
            "yes",
            "answer",
            "continue",
        ],
        effect: Effect::Edits,
    },
    Offer {
        name: "analyze",
        about: "Forecast the files, tests, people and size of a change that `subject` describes. For a finding, or the \
            diff since `base`, also get Go, No-Go or Conditional. With `yes` and `no_record`, it asks nothing and writes \
            nothing.",
        options: &["subject", "base", "quick", "gaps", "score", "no_record", "yes", "answer", "continue"],
        effect: Effect::Records,
    },
];

pub fn find(name: &str) -> Option<&'static Offer> {
    OFFERS.iter().find(|it| it.name == name)
}

/// The answer to `tracker` is a command for a shell. Only a person gives that one, in a form.
pub fn refuse_commands(arguments: &JsonObject) -> Result<()> {
    let given = arguments.get("answer").map_or(&[][..], items);
    let is_command = |answer: &str| answer.split('=').next().is_some_and(|it| it.trim() == "tracker");
    if given.iter().filter_map(Value::as_str).any(is_command) {
        return Err(Error::new(
            "A tool takes no tracker command.",
            "Have the user give it in a form, or at a terminal.",
        ));
    }
    Ok(())
}

/// One value will do for a list of them.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub fn list() -> Vec<Tool> {
    let about =
        "Give more of a result that was cut: a part that its `cuts` name, or any other, from an offset on.";
    let page = Tool::new(PAGE, about, JsonObject::new()).with_input_schema::<Turn>();
    let commands = OFFERS.iter().map(|it| (Tool::new(it.name, it.about, it.schema()), &it.effect));
    let finish = |(tool, effect): (Tool, &Effect)| {
        let hints =
            ToolAnnotations::new().read_only(*effect == Effect::Reads).destructive(*effect == Effect::Edits);
        tool.with_output_schema::<Page>().with_annotations(hints)
    };
    commands.chain([(page, &Effect::Reads)]).map(finish).collect()
}

fn name_of(option: &Arg) -> String {
    option.get_long().unwrap_or(option.get_id().as_str()).replace('-', "_")
}

fn describe(option: &Arg) -> Value {
    let help = option.get_help().map(ToString::to_string).unwrap_or_default();
    if !option.get_action().takes_values() {
        return json!({"type": "boolean", "description": help});
    }
    let mut one = json!({"type": "string"});
    let choices = Vec::from_iter(option.get_possible_values().iter().map(|it| it.get_name().to_owned()));
    if !choices.is_empty() {
        one["enum"] = json!(choices);
    }
    // The words of a subject are a list only to spare a shell user the quotes.
    let is_list = matches!(option.get_action(), ArgAction::Append) && option.get_id() != "subject";
    let mut schema = if is_list { json!({"type": "array", "items": one}) } else { one };
    let placeholder =
        option.get_value_names().and_then(|it| it.first()).filter(|it| help.contains(it.as_str()));
    let lead = placeholder.map(|it| format!("{it}. ")).unwrap_or_default();
    let bare = if option.is_require_equals_set() { ". An empty string names none." } else { "" };
    schema["description"] = json!(format!("{lead}{help}{bare}"));
    schema
}

impl Offer {
    fn definitions(&self) -> Vec<Arg> {
        let root = Cli::command();
        let all = root.find_subcommand(self.name).into_iter().flat_map(|it| it.get_arguments());
        all.filter(|it| self.options.contains(&name_of(it).as_str())).cloned().collect()
    }

    fn schema(&self) -> JsonObject {
        let options = self.definitions();
        let mut properties = JsonObject::from_iter(options.iter().map(|it| (name_of(it), describe(it))));
        let about = "The folder to run in, inside the one where the server was started [default: that one]";
        properties.insert(DIRECTORY.into(), json!({"type": "string", "description": about}));
        let required = Vec::from_iter(options.iter().filter(|it| it.is_required_set()).map(name_of));
        rmcp::model::object(
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
        )
    }

    /// The command line for a call. No value can be taken for an option.
    pub fn words(&self, arguments: &JsonObject) -> Result<Vec<String>> {
        let (options, mut words, mut operands) = (self.definitions(), vec![self.name.to_owned()], Vec::new());
        for (name, value) in arguments.iter().filter(|(name, value)| *name != DIRECTORY && !value.is_null()) {
            let option = options.iter().find(|it| name_of(it) == *name).ok_or_else(|| {
                let known = self.options.iter().chain(&[DIRECTORY]).map(|it| format!("`{it}`")).collect();
                Error::new(
                    format!("`{}` has no argument `{name}`.", self.name),
                    format!("It takes {}.", list_some(known, usize::MAX)),
                )
            })?;
            for value in items(value) {
                match (option.get_long(), option.get_action().takes_values(), value) {
                    (Some(long), false, Value::Bool(is_set)) => {
                        words.extend(is_set.then(|| format!("--{long}")))
                    }
                    (Some(long), true, Value::String(text))
                        if text.is_empty() && option.is_require_equals_set() =>
                    {
                        words.push(format!("--{long}"));
                    }
                    (Some(long), true, Value::String(text)) => words.push(format!("--{long}={text}")),
                    (None, _, Value::String(text)) => operands.push(text.clone()),
                    (_, takes_text, _) => {
                        let wanted = if takes_text { "a string" } else { "true or false" };
                        return Err(Error::new(
                            format!("`{name}` cannot be `{value}`."),
                            format!("Give it {wanted}."),
                        ));
                    }
                }
            }
        }
        let is_missing = |it: &&Arg| {
            it.is_positional()
                && operands.is_empty()
                && (it.is_required_set() || it.get_id() == "ids" && words.iter().all(|it| it != "--all"))
        };
        if let Some(option) = options.iter().find(is_missing) {
            return Err(Error::new(format!("`{}` needs `{}`.", self.name, name_of(option)), self.about));
        }
        Ok([words, vec!["--".to_owned()], operands].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(tool: &str, arguments: Value) -> Result<String> {
        Ok(find(tool).unwrap().words(arguments.as_object().unwrap())?.join(" "))
    }

    #[test]
    fn every_offered_option_exists() {
        OFFERS.iter().for_each(|it| assert_eq!(it.definitions().len(), it.options.len(), "{}", it.name));
    }

    #[test]
    fn no_value_becomes_an_option() {
        let arguments = json!({"scope": "--prove", "base": "-x", "lens": ["a", "b"], "history": false, "closed_world": true});
        assert_eq!(
            words("collect", arguments).unwrap(),
            "collect --base=-x --lens=a --lens=b --closed-world -- --prove"
        );
        assert_eq!(words("analyze", json!({"gaps": "", "subject": null})).unwrap(), "analyze --gaps --");
    }

    #[test]
    fn a_permission_or_a_wrong_type_is_refused() {
        assert_eq!(
            words("patch", json!({"apply": true})).unwrap_err().cause,
            "`patch` has no argument `apply`."
        );
        assert_eq!(words("sweep", json!({"yes": "no"})).unwrap_err().remedy, "Give it true or false.");
    }
}

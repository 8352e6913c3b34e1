//! Sets the judge up from flags, the environment and the user's own configuration, and never from a repository.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

pub use arrears_judge::Judge;
use arrears_judge::{Denylist, Read, Session, Settings, Tuning};
use arrears_model::judge::{Backend, JudgeUsage, Role};
use arrears_model::wording::list;
use arrears_vfs::Snapshot;
use serde::Deserialize;

use crate::context::variable;
use crate::{Context, Error, Result, preferences, shell};

/// As the name of a judge, it turns off one that is configured.
const NONE: &str = "none";
const MOST_CALLS: usize = 24;
const MOST_TOKENS: u64 = 1_000_000;
const CONCURRENCY: NonZeroUsize = NonZeroUsize::new(5).unwrap();
const TIMEOUT: u32 = 300;
/// A shorter value is a placeholder, and hiding it would spoil ordinary words.
const SHORTEST_SECRET: usize = 8;

/// The table `[judge]` of `config.toml`. Flags are given in the same form.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    pub name: Option<String>,
    pub command: Option<String>,
    pub url: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub roles: BTreeMap<Role, Tuning>,
    /// The variable that holds the key.
    pub key_env: Option<String>,
    pub calls: Option<usize>,
    pub tokens: Option<u64>,
    pub concurrency: Option<NonZeroUsize>,
    /// In seconds.
    pub timeout: Option<NonZeroU32>,
    pub deny: Vec<String>,
}

impl Choices {
    /// Each of `models` and `efforts` is a value, or `ROLE=VALUE`.
    pub fn tuned(mut self, models: &[String], efforts: &[String]) -> Result<Self> {
        for (text, is_model) in models.iter().map(|it| (it, true)).chain(efforts.iter().map(|it| (it, false)))
        {
            let (model, effort, value) = match text.split_once('=') {
                None => (&mut self.model, &mut self.effort, text.as_str()),
                Some((role, value)) => {
                    let own = self.roles.entry(among(Role::ALL, role, "role")?).or_default();
                    (&mut own.model, &mut own.effort, value)
                }
            };
            *(if is_model { model } else { effort }) = Some(value.to_owned());
        }
        Ok(self)
    }

    fn of_environment() -> Self {
        Self {
            name: variable("ARREARS_JUDGE"),
            command: variable("ARREARS_JUDGE_COMMAND"),
            url: variable("ARREARS_JUDGE_URL"),
            model: variable("ARREARS_JUDGE_MODEL"),
            ..Self::default()
        }
    }

    fn or(mut self, mut other: Self) -> Self {
        // What was set up for one judge would send the wrong model or key to another.
        if self.name.is_some() && other.name.is_some() && self.name != other.name {
            (other.url, other.model, other.effort, other.key_env, other.roles) = Default::default();
        }
        for (role, theirs) in other.roles {
            let own = self.roles.entry(role).or_default();
            own.model = own.model.take().or(theirs.model.filter(|_| self.model.is_none()));
            own.effort = own.effort.take().or(theirs.effort.filter(|_| self.effort.is_none()));
        }
        Self {
            name: self.name.or(other.name),
            command: self.command.or(other.command),
            url: self.url.or(other.url),
            model: self.model.or(other.model),
            effort: self.effort.or(other.effort),
            roles: self.roles,
            key_env: self.key_env.or(other.key_env),
            calls: self.calls.or(other.calls),
            tokens: self.tokens.or(other.tokens),
            concurrency: self.concurrency.or(other.concurrency),
            timeout: self.timeout.or(other.timeout),
            deny: [self.deny, other.deny].concat(),
        }
    }
}

fn among<T: Copy + ToString>(all: &[T], name: &str, what: &str) -> Result<T> {
    all.iter().copied().find(|it| it.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = Vec::from_iter(all.iter().map(|it| format!("`{}`", it.to_string())));
        Error::new(format!("There is no {what} `{name}`."), format!("They are {}.", list(&known)))
    })
}

/// `None` if no judge is chosen.
pub fn set_up(context: &Context<'_>, mut flags: Choices, is_dry_run: bool) -> Result<Option<Judge>> {
    // A command that was typed here means the files here. Any other must not find a repository's in its place.
    let folder = flags.command.as_ref().map(|_| context.folders.start.clone());
    flags.name = flags.name.or(flags.command.as_ref().map(|_| Backend::Command.to_string()));
    let is_tuned = flags.model.is_some() || flags.url.is_some() || !flags.roles.is_empty() || is_dry_run;
    let choices = flags.or(Choices::of_environment());
    if choices.name.as_deref() == Some(NONE) {
        return Ok(None);
    }
    let choices = choices.or(preferences::table(context, "judge")?);
    let backend = match choices.name.as_deref() {
        None if is_tuned => return Err(Error::new("No judge is chosen.", "Name one with `--judge NAME`.")),
        None | Some(NONE) => return Ok(None),
        Some(name) => among(Backend::ALL, name, "judge")?,
    };
    let lack =
        |what: &str, remedy: &str| Err(Error::new(format!("The judge `{backend}` needs {what}."), remedy));
    let (mut url, mut key) = (String::new(), None);
    if let Some((prefix, usual_url)) = api_of(backend) {
        let own_url = choices.url.or(variable(&format!("{prefix}_BASE_URL")));
        let key_env = choices.key_env.unwrap_or(format!("{prefix}_API_KEY"));
        key = variable("ARREARS_JUDGE_KEY").or(variable(&key_env));
        match &own_url {
            _ if is_dry_run => {}
            _ if choices.model.is_none() => return lack("a model", "Name one with `--judge-model`."),
            None if key.is_none() => {
                return lack(
                    "a key",
                    &format!("Set {key_env}, or name a server of your own with `--judge-url`."),
                );
            }
            Some(own) if !own.starts_with("http://") && !own.starts_with("https://") => {
                return lack("an address that starts with `http://` or `https://`", "Correct `--judge-url`.");
            }
            _ => {}
        }
        url = own_url.as_deref().unwrap_or(usual_url).trim_end_matches('/').to_owned();
    }
    if backend == Backend::Command && choices.command.is_none() && !is_dry_run {
        return lack("a program", "Name one with `--judge-command`.");
    }
    let denylist = Denylist::new(&choices.deny).map_err(|it| {
        Error::new(format!("`deny` under `[judge]` has a fault: {it}."), "Correct that glob.")
    })?;
    // A password such as `postgres` is a word of the code too.
    let is_random =
        |text: &String| text.len() >= 2 * SHORTEST_SECRET || !text.chars().all(char::is_alphabetic);
    let mut secrets = Vec::from_iter(
        shell::secrets().filter(is_random).chain(key.clone()).filter(|it| it.len() >= SHORTEST_SECRET),
    );
    secrets.sort_by_key(|it| std::cmp::Reverse(it.len()));
    Ok(Some(Judge::new(Settings {
        backend,
        tuning: Tuning { model: choices.model, effort: choices.effort },
        roles: choices.roles,
        url,
        key,
        command: (choices.command.unwrap_or_default(), folder),
        most_calls: choices.calls.unwrap_or(MOST_CALLS),
        most_tokens: choices.tokens.unwrap_or(MOST_TOKENS),
        concurrency: choices.concurrency.unwrap_or(CONCURRENCY),
        timeout: Duration::from_secs(choices.timeout.map_or(TIMEOUT, NonZeroU32::get).into()),
        denylist,
        secrets,
        cache_folder: context.cache_folder.clone(),
        is_dry_run,
    })))
}

/// How its usual variables start, and its usual address.
fn api_of(backend: Backend) -> Option<(&'static str, &'static str)> {
    match backend {
        Backend::Openai => Some(("OPENAI", "https://api.openai.com/v1")),
        Backend::Anthropic => Some(("ANTHROPIC", "https://api.anthropic.com")),
        _ => None,
    }
}

impl<'c> Context<'c> {
    /// `None` without a judge. `read` is that of the snapshot.
    pub(crate) fn session<'a>(&self, snapshot: &'a Snapshot, read: Read<'a>) -> Option<Session<'a>>
    where
        'c: 'a,
    {
        Some(self.judge?.open(snapshot.paths(), read))
    }

    pub(crate) fn judge_usage(&self) -> Option<JudgeUsage> {
        self.judge.map(Judge::usage)
    }

    pub(crate) fn consult(&self, role: Role) {
        self.progress.begin(&format!("Asking the judge ({role})"), None);
    }
}

//! `arrears settle`: records in `arrears.toml` whether the code behind a doubt is used.

use arrears_git::Git;
use arrears_model::{ActionKind, Answer, Claim, Status};
use schemars::JsonSchema;
use serde::Serialize;
use toml_edit::{Array, Table, Value, value};

use crate::lookup::Target;
use crate::runs::Store;
use crate::settings::{self, SettingsFile};
use crate::{Context, Error, Result, collect};

/// What `arrears settle` wrote, and what came of it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Settled {
    pub schema: &'static str,
    /// The question or claim, in full.
    pub id: String,
    /// The file that holds the answer.
    pub file: &'static str,
    pub answer: Answer,
    /// The claims that it is about, as they stand now. One that has become part of another is left out.
    pub claims: Vec<Claim>,
}

impl Settled {
    pub const SCHEMA: &str = "arrears.settle/1";
}

pub fn settle(
    context: &Context<'_>,
    id: &str,
    used: bool,
    reason: &str,
    by: Option<&str>,
) -> Result<Settled> {
    let reason = reason.trim();
    if reason.is_empty() {
        return Err(Error::new("The reason is empty.", "Say how you know, with `--reason TEXT`."));
    }
    let target = collect::find(context, id)?;
    target.claims.iter().try_for_each(|claim| ensure_answerable(claim, used))?;
    let by =
        by.map(|it| it.trim().to_owned()).or_else(|| Git::at(&context.folders.root)?.user_name().ok()?);
    let answer = Answer {
        question: target.question.as_ref().map(|_| target.id.clone()),
        used,
        reason: reason.to_owned(),
        by: by.filter(|it| !it.is_empty()),
        claims: target.claims.iter().map(|it| it.id.clone()).collect(),
    };
    record(context, &answer, &target)?;
    let claims = collect::review(context, Some(&target.id), false, |review| {
        Ok(answer.claims.iter().filter_map(|it| review.claim(it)).cloned().collect())
    })?;
    Ok(Settled { schema: Settled::SCHEMA, id: target.id, file: settings::FILE, answer, claims })
}

pub(crate) fn ensure_answerable(claim: &Claim, used: bool) -> Result<()> {
    use ActionKind::{DeleteFile, DeleteSymbol, RemoveDependency};
    let id = claim.id.short();
    if !claim.lens.is_about_use() || !matches!(claim.action, DeleteFile | DeleteSymbol | RemoveDependency) {
        return Err(Error::new(
            format!("{id} is not about whether a file, symbol or dependency is used."),
            format!("To stop it being reported, run `arrears keep {id} --reason TEXT`."),
        ));
    }
    if !used && claim.status == Status::Retained && !claim.reason.starts_with(Answer::USED) {
        return Err(Error::new(
            format!("{id} is not in doubt. {}", claim.reason),
            "Remove what uses or keeps it, and run `arrears collect` again.",
        ));
    }
    Ok(())
}

fn record(context: &Context<'_>, answer: &Answer, target: &Target) -> Result<()> {
    let _lock = Store::of(&context.folders.root).lock("settings");
    let file = SettingsFile::read(&context.folders.root)?;
    let earlier = settings::parse(&file.text)?.settle;
    if earlier.iter().rfind(|it| it.claims.iter().any(|it| answer.claims.contains(it))) == Some(answer) {
        return Ok(());
    }
    file.replace_text(&with_answer(&file.text, answer, target.question.as_deref(), &target.claims)?)
}

/// The text of `arrears.toml` with an answer at its end.
pub(crate) fn with_answer(
    text: &str,
    answer: &Answer,
    question: Option<&str>,
    claims: &[Claim],
) -> Result<String> {
    let before = text.trim_end();
    let gap = if before.is_empty() { "" } else { "\n\n" };
    let question = question.map(|it| comment(it) + "\n").unwrap_or_default();
    let text = format!("{before}{gap}{question}[[settle]]\n{}", table_for(answer, claims));
    settings::parse(&text).map_err(|_| {
        Error::new(
            format!("Cannot add to `settle` in {}, which is written as one array.", settings::FILE),
            "Write each of its entries as a `[[settle]]` table.",
        )
    })?;
    Ok(text)
}

/// An ID tells a reviewer nothing, so each has its item beside it.
fn table_for(answer: &Answer, claims: &[Claim]) -> Table {
    let (mut ids, mut beside) = (Array::new(), String::new());
    for claim in claims {
        ids.push_formatted(Value::from(&claim.id.0).decorated(format!("{beside}\n    "), ""));
        let item =
            claim.sites.first().map(|it| format!("{} {}", it.file, it.symbol.as_deref().unwrap_or_default()));
        beside = format!(" {}", comment(&item.unwrap_or_default()));
    }
    ids.set_trailing_comma(true);
    ids.set_trailing(beside + "\n");
    let entries = [
        ("question", answer.question.as_ref().map(value)),
        ("used", Some(value(answer.used))),
        ("reason", Some(value(&answer.reason))),
        ("by", answer.by.as_ref().map(value)),
        ("claims", Some(value(ids))),
    ];
    entries.into_iter().filter_map(|(key, item)| Some((key, item?))).collect()
}

fn comment(text: &str) -> String {
    format!("# {}", text.trim_end().replace(char::is_control, " "))
}

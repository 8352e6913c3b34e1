//! What becomes of a design: an issue in the backlog or in a tracker, or a plan.

use std::time::Duration;

use arrears_model::{Facts, Gate, Move, MoveKind, Prospect, Question, paths};
use arrears_process::Limits;

use super::Pages;
use crate::backlog::{self, Draft};
use crate::gates::{Answers, Stop};
use crate::plan::{Document, NewTask, fault};
use crate::{Context, Error, Result, files, preferences, settings, shell};

pub const TRACKER: &str = "tracker";
const LIMITS: Limits = Limits { time: Duration::from_secs(120), bytes: 1 << 20 };

/// Files the chosen candidate in the backlog, and returns the ID of its issue.
pub fn file(context: &Context<'_>, prospect: &Prospect, path: &str) -> Result<Option<String>> {
    let Some((candidate, lead)) = prospect.chosen() else { return Ok(None) };
    let location = candidate.files.first().map(String::as_str);
    let draft = Draft {
        title: &candidate.title,
        priority: Some(4 - candidate.modification_friction.points() as u8),
        source: super::WORKFLOW,
        description: &format!("{} The design is in `{path}`.", candidate.why_coupled),
        location,
        key: Some(&format!("{} {}", lead.symptom, location.unwrap_or_default())),
    };
    let (id, _) = backlog::edit(context, |book| {
        let issue = book.enter(context, &draft);
        backlog::add_description(issue, draft.description);
        Ok(issue.id.clone())
    })?;
    Ok(Some(id))
}

/// Hands the design to the user's tracker command, and returns the last line that it prints.
pub fn track(
    context: &Context<'_>,
    answers: &mut Answers,
    prospect: &Prospect,
    path: &str,
) -> std::result::Result<Option<String>, Stop> {
    let example = r#"gh issue create --title "$ARREARS_TITLE" --body-file -"#;
    let advice = format!("It gets the design on its standard input, as in `{example}`.");
    // A saved run may have come with the repository, so its word is not enough.
    let known = match answers.is_explicit("next") && !answers.has_one_for(TRACKER) {
        true => std::env::var("ARREARS_TRACKER").ok().or(preferences::get(context, TRACKER, "command")?),
        false => None,
    };
    let line = match &known {
        Some(line) => line.clone(),
        None => {
            let questions = vec![Question::text(TRACKER, "Which command files an issue?", "")];
            answers.ask(Gate { id: TRACKER.to_owned(), notes: vec![advice.clone()], questions })?[TRACKER]
                .concat()
        }
    };
    let failed = |why: String| {
        Error::new(
            format!("The tracker command {why}."),
            format!("Give it as `--answer tracker=COMMAND`. {advice}"),
        )
    };
    if line.trim().is_empty() {
        return Err(failed("is empty".to_owned()).into());
    }
    (context.tell)(&format!("$ {line}"));
    let title = prospect.chosen().map_or("", |it| &it.0.title);
    let mut command = shell::command(&line);
    command.current_dir(&context.folders.root).env("ARREARS_TITLE", title).env("ARREARS_DOCUMENT", path);
    let page = files::read_if_there(&context.folders.root, path)
        .map_err(|it| failed(format!("cannot be given {path}: {it}")))?;
    let finished = arrears_process::run(&mut command, page, LIMITS).map_err(|it| failed(it.to_string()))?;
    let last_line = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().lines().last().map(str::to_owned);
    if !finished.status.success() {
        return Err(failed(format!(
            "failed: {}",
            last_line(&finished.stderr).unwrap_or(finished.status.to_string())
        ))
        .into());
    }
    if let Some(Err(error)) = known.is_none().then(|| preferences::set(context, TRACKER, "command", &line)) {
        (context.warn)(&format!("The tracker command is not remembered. {}", error.cause));
    }
    Ok(Some(last_line(&finished.stdout).unwrap_or("by the tracker command, which printed no ID".to_owned())))
}

/// Writes a task for each move of the chosen design, beside its document. A plan that is there is left alone.
pub fn plan(
    context: &Context<'_>,
    facts: &Facts,
    prospect: &Prospect,
    design: &str,
    pages: &dyn Pages,
) -> Result<Option<String>> {
    let chosen = prospect
        .designs
        .iter()
        .find(|it| prospect.comparison.as_ref().is_some_and(|all| all.chosen == it.id));
    let Some(((candidate, _), chosen)) = prospect.chosen().zip(chosen.filter(|it| !it.moves.is_empty()))
    else {
        (context.warn)("The chosen design changes nothing, so there is no plan to write.");
        return Ok(None);
    };
    let path = format!("{}-plan.md", design.trim_end_matches(".md"));
    if context.folders.root.join(&path).symlink_metadata().is_ok() {
        return Ok(Some(path));
    }
    let mut tasks = Vec::from_iter(chosen.moves.iter().zip(1..).map(|(step, number)| NewTask {
        id: format!("T{number}"),
        title: pages.step(step, Some(2)).trim_end_matches('.').to_owned(),
        depends_on: Vec::from_iter((number > 1).then(|| format!("T{}", number - 1))),
        files: step.from.iter().chain(&step.to).cloned().collect(),
        skip_if: check_of(step),
        steps: vec![pages.step(step, None)],
    }));
    let package =
        candidate.files.iter().find_map(|it| facts.file_at(it)?.package).map(|it| facts.package(it));
    let stated = settings::load(&context.folders.root)?.prove.commands;
    let commands =
        [&stated].into_iter().chain(package.map(|it| &it.commands.checks)).find(|it| !it.is_empty());
    tasks.push(NewTask {
        id: "verify".to_owned(),
        title: "Show that it still works".to_owned(),
        depends_on: vec![format!("T{}", tasks.len())],
        files: Vec::new(),
        skip_if: commands.map(|all| Vec::from_iter(all.iter().map(|it| format!("({it})"))).join(" && ")),
        steps: vec![chosen.testing_strategy.clone()],
    });
    let (name, id) = (paths::file_name(design), paths::stem(&path));
    let document = Document::empty(
        id,
        &format!(
            "# {}\n\nThe design is in [{name}]({name}). A task with no `skip_if` needs one before the plan can be closed.\n\n## Tasks",
            candidate.title
        ),
    );
    let document =
        document.and_then(|mut it| tasks.iter().try_for_each(|task| it.add_task(task)).map(|()| it));
    files::store(&context.folders.root, &path, document.map_err(|it| fault(&path, it))?.text.as_bytes())?;
    Ok(Some(path))
}

/// A move is made once its first and last items are found in their new file. Other kinds have no such sign.
fn check_of(step: &Move) -> Option<String> {
    let is_relocation = matches!(step.kind, MoveKind::Move | MoveKind::Split);
    let to = step.to.as_ref().filter(|it| is_relocation && !paths::extension(it).is_empty())?;
    let names = step.symbols.first().into_iter().chain(step.symbols.iter().skip(1).next_back());
    let checks = names
        .filter_map(|it| it.split_once("::"))
        .map(|it| format!("arrears why {}", shell::quote(&format!("{to}::{}", it.1))));
    Some(Vec::from_iter(checks).join(" && ")).filter(|it| !it.is_empty())
}

//! `arrears loop init`: the GitHub Actions workflow.

use super::LoopInit;
use crate::files::read_if_there;
use crate::{Context, Error, Result, files};

const FILE: &str = ".github/workflows/arrears-tech-debt.yml";
const FROM_SOURCE: &str = r#"run: cargo install --locked --git "${ARREARS_GIT_URL:?Set this repository variable}" arrears
        env:
          ARREARS_GIT_URL: ${{ vars.ARREARS_GIT_URL }}"#;

/// `install` is the command that puts arrears on the runner's path.
pub fn init(
    context: &Context<'_>,
    install: Option<&str>,
    replaces: bool,
    cleans_up: bool,
) -> Result<LoopInit> {
    // A JSON string is a YAML one.
    let step = install
        .map_or(FROM_SOURCE.to_owned(), |command| format!("run: {}", serde_json::Value::from(command)));
    let cleanup = if cleans_up { include_str!("../../templates/cleanup-job.yml") } else { "" };
    let workflow = [include_str!("../../templates/workflow.yml"), cleanup]
        .concat()
        .replace("\r\n", "\n")
        .replace("@install@", &step);
    let unwritable = |error| {
        Error::new(
            format!("Cannot write {FILE}: {error}."),
            "Make its folder a writable one inside the repository.",
        )
    };
    let present = read_if_there(&context.folders.root, FILE).map_err(unwritable)?;
    if !present.is_empty() && present != workflow.as_bytes() && !replaces {
        return Err(Error::new(
            format!("{FILE} is there already, and differs."),
            "Pass `--force` to replace it.",
        ));
    }
    files::write_inside(&context.folders.root, FILE, workflow.as_bytes()).map_err(unwritable)?;
    let steps = [
        install.is_none().then_some("Set the repository variable `ARREARS_GIT_URL` to where arrears is cloned from, or pass `--install COMMAND`."),
        Some("Under Settings, Actions, General, allow GitHub Actions to create pull requests."),
        cleans_up.then_some("In the job `cleanup`, add the steps that set up the tools with which the project is built."),
        Some("Commit the file. It runs on Mondays at 08:00 UTC, and from the Actions tab."),
    ];
    Ok(LoopInit {
        schema: LoopInit::SCHEMA,
        file: FILE,
        next_steps: steps.into_iter().flatten().map(str::to_owned).collect(),
    })
}

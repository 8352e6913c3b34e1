//! `arrears loop`: the report, or a clean-up, as a weekly pull request.

mod budget;
mod cleanup;
mod fates;
mod init;
mod results;
mod run;
mod state;

use arrears_git::Git;
use arrears_model::{Level, Report, Settings};

pub use crate::report::checker::{Fault, Objection};
pub use budget::Budget;
pub use init::init;

pub use results::*;
pub use state::{Outcome, Pending, State, Target, Usage};

use crate::files::read_if_there;
use crate::report::checker::{Checker, Difference};
use crate::report::{Config, Purpose, Scan, ledger};
use crate::{Context, Error, Result, patch, pulls, settings};
use run::Runner;
use state::{Keeper, Keeping};

/// Writes the Markdown that the loop delivers.
pub trait Pages: patch::Pages {
    fn report(&self, report: &Report) -> String;
    fn pull_request(&self, report: &Report) -> String;
}

#[derive(Default)]
pub struct Request {
    /// In place of those that the settings watch.
    pub branches: Vec<String>,
    pub push: bool,
    pub level: Option<Level>,
    pub fix: bool,
    /// Set to make a clean-up, and no report.
    pub cleanup: Option<patch::Tools>,
}

pub fn run(context: &Context<'_>, request: &Request, pages: &dyn Pages) -> Result<LoopRun> {
    let settings = settings::load(&context.folders.root)?;
    let mut looping =
        Loop::open(context, &settings, if request.push { Keeping::Pushed } else { Keeping::Forget })?;
    let mut branches = looping.watched(request)?;
    // So that `max_targets` starves none of them.
    let prefix = if request.cleanup.is_some() { patch::CLEANUP } else { "" };
    branches.sort_by_key(|it| looping.keeper.state.target(&format!("{prefix}{it}")).last_run);
    let level = request.level.unwrap_or(settings.recurring.level);
    let mut runner = Runner { looping: &mut looping, pages, level, repairs: request.fix, is_paid: false };
    let (mut targets, mut failure) = (Vec::<Visit>::new(), None);
    for branch in &branches {
        if targets.iter().filter(|it| it.skip.is_none()).count() >= settings.recurring.max_targets {
            let detail = "Other branches have had this run's reports.".to_owned();
            targets.push(Visit { skip: Some(Skip::MaxTargets), detail, ..Visit::new(branch) });
            continue;
        }
        // One branch's trouble does not hold up the others.
        let visit = match &request.cleanup {
            Some(tools) => cleanup::visit(&mut runner, branch, tools),
            None => runner.visit(branch),
        };
        match visit {
            Ok(visit) => targets.push(visit),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    let Some(error) = failure else {
        return Ok(LoopRun { schema: LoopRun::SCHEMA, targets, judge: context.judge_usage() });
    };
    let done = targets.iter().map(|it| {
        format!(
            " On `{}`: {}{}",
            it.branch,
            it.detail,
            it.pull_request.as_ref().map(|url| format!(" {url}")).unwrap_or_default()
        )
    });
    Err(Error { cause: error.cause + &String::from_iter(done), ..error })
}

/// Records what became of the pull requests.
pub fn promote(context: &Context<'_>, request: &Request) -> Result<LoopStatus> {
    tend(context, request, |looping, branch| looping.settle(branch))
}

/// Closes the circuit breaker.
pub fn reset(context: &Context<'_>, request: &Request) -> Result<LoopStatus> {
    tend(context, request, |looping, branch| {
        looping.keeper.update(&format!("Reset the breaker for {branch}"), |state| {
            if state.target(branch).consecutive_failures > 0 {
                state.target_mut(branch).consecutive_failures = 0;
            }
        })
    })
}

pub fn status(context: &Context<'_>) -> Result<LoopStatus> {
    tend(context, &Request::default(), |_, _| Ok(()))
}

fn tend(
    context: &Context<'_>,
    request: &Request,
    each: impl Fn(&mut Loop, &str) -> Result<()>,
) -> Result<LoopStatus> {
    let settings = settings::load(&context.folders.root)?;
    let mut looping =
        Loop::open(context, &settings, if request.push { Keeping::Pushed } else { Keeping::Locally })?;
    let mut branches = looping.watched(request)?;
    let known = Vec::from_iter(
        looping
            .keeper
            .state
            .branches()
            .filter(|it| !branches.iter().any(|own| own == it))
            .filter(|it| {
                let base = it.strip_prefix(patch::CLEANUP);
                request.branches.is_empty() || request.branches.iter().any(|own| Some(own.as_str()) == base)
            })
            .map(str::to_owned),
    );
    branches.extend(known);
    branches.iter().try_for_each(|branch| each(&mut looping, branch))?;
    let keeper = &looping.keeper;
    let describe = |branch: String| {
        let state = keeper.state.target(&branch);
        TargetStatus { breaker_open: state.is_broken(), branch, state }
    };
    Ok(LoopStatus {
        schema: LoopStatus::SCHEMA,
        targets: branches.into_iter().map(describe).collect(),
        usage: keeper.state.usage_on(&context.clock.today().to_string()),
        budget: looping.budget()?,
        is_unpushed: keeper.remote.is_some() && keeper.commit != keeper.published,
    })
}

/// Judges what the working tree has that `base` lacks, against a scan of `base`.
pub fn check(context: &Context<'_>, base: Option<&str>) -> Result<LoopCheck> {
    let (root, git) = (&context.folders.root, repository(context)?);
    let settings = settings::load(root)?;
    let config = Config::new(&settings, context.clock.now())?;
    let name = base.unwrap_or("HEAD");
    let base = git.commit(name)?.map(|it| git.merge_base(&it, "HEAD")).transpose()?.flatten();
    let base = base.ok_or_else(|| {
        Error::new(
            format!("There is no commit in `{name}` to check the report against."),
            "Commit the code, or name another `--base`.",
        )
    })?;
    let scan =
        Scan::new(context, &arrears_facts::commit(git, &base)?, &base, &settings, &config, Purpose::Signals)?;
    let difference = |path: String| {
        let after = read_if_there(root, &path).ok().filter(|_| root.join(&path).exists());
        Difference { before: git.file(&base, &path).ok().flatten(), after, path }
    };
    let differences = Vec::from_iter(git.changed_paths(&base, None)?.into_iter().map(difference));
    let history = git.file(&base, ledger::FILE)?.unwrap_or_default();
    let checker = Checker { scan: &scan, config: &config, history, differences: &differences };
    let objections = checker.objections();
    Ok(LoopCheck {
        schema: LoopCheck::SCHEMA,
        verdict: if objections.is_empty() { Ruling::Approve } else { Ruling::Reject },
        report_file: checker.report().map(|it| it.path.clone()),
        changed_files: differences.iter().map(|it| it.path.clone()).collect(),
        objections,
    })
}

fn repository<'a>(context: &'a Context<'_>) -> Result<Git<'a>> {
    let cause =
        || format!("The loop needs git, and `{}` is not a repository.", context.folders.root.display());
    Git::at(&context.folders.root).ok_or_else(|| Error::new(cause(), "`arrears report` works without it."))
}

/// The repository, its remote and the state.
struct Loop<'a> {
    context: &'a Context<'a>,
    git: Git<'a>,
    settings: &'a Settings,
    config: Config,
    keeper: Keeper<'a>,
}

impl<'a> Loop<'a> {
    fn open(context: &'a Context<'a>, settings: &'a Settings, keeping: Keeping) -> Result<Self> {
        let (git, remote, branch) =
            (repository(context)?, &settings.recurring.remote, &settings.recurring.state_branch);
        let known = git.has_remote(remote)?.then_some(remote.as_str());
        if known.is_none() && keeping == Keeping::Pushed {
            return Err(Error::new(
                format!("There is no remote `{remote}` to push to."),
                "Add it, or set `remote` under `[loop]` in arrears.toml.",
            ));
        }
        ensure_branch_name(git, branch)?;
        context.progress.begin("Reading the loop's state", None);
        let mut keeper = Keeper {
            context,
            git,
            remote: known,
            branch,
            keeping,
            state: State::default(),
            commit: None,
            published: None,
        };
        keeper.load()?;
        Ok(Self { context, git, settings, config: Config::new(settings, context.clock.now())?, keeper })
    }

    fn watched(&self, request: &Request) -> Result<Vec<String>> {
        let mut branches = [&request.branches, &self.settings.recurring.branches]
            .into_iter()
            .find(|it| !it.is_empty())
            .cloned()
            .unwrap_or_default();
        if branches.is_empty() {
            let declared = self.keeper.remote.map(|it| self.git.remote_default(it)).transpose()?.flatten();
            let usual = declared
                .or(self.git.default_branch("")?.map(|it| it.trim_start_matches("origin/").to_owned()));
            branches.push(usual.ok_or_else(|| {
                Error::new("There is no default branch to watch.", "Name one with `--branch`.")
            })?);
        }
        branches.iter().try_for_each(|it| ensure_branch_name(self.git, it))?;
        if branches.iter().any(|it| it == self.keeper.branch) {
            let cause = format!("`{}` is both watched and the state branch.", self.keeper.branch);
            return Err(Error::new(cause, "Set another `state_branch` under `[loop]` in arrears.toml."));
        }
        Ok(branches)
    }

    fn fetch(&self, branch: &str) -> Result<Option<String>> {
        Ok(match self.keeper.remote {
            Some(remote) => self.git.fetch(remote, branch)?,
            None => self.git.commit(&format!("refs/heads/{branch}"))?,
        })
    }

    fn tip(&self, branch: &str) -> Result<String> {
        let place = self.keeper.remote.map(|it| format!(" on `{it}`")).unwrap_or_default();
        self.fetch(branch)?.ok_or_else(|| {
            Error::new(
                format!("There is no branch `{branch}`{place}."),
                "Push it, or watch another with `--branch`.",
            )
        })
    }

    /// False if the branch no longer stands at `expected`.
    fn push(&self, branch: &str, expected: Option<&str>, commit: &str) -> Result<bool> {
        Ok(self.git.push(&self.settings.recurring.remote, branch, expected, commit)?)
    }

    /// A clean-up has a state of its own, under the name of its head branch.
    fn settle(&mut self, branch: &str) -> Result<()> {
        let (head, base) = match branch.strip_prefix(patch::CLEANUP) {
            Some(base) => (branch.to_owned(), base),
            None => (fates::head_of(branch), branch),
        };
        let (pulls, now) = (pulls::list(&self.context.folders.root, &head, base)?, self.context.clock.now());
        self.keeper.update(&format!("Record the pull requests of {branch}"), |state| {
            if !pulls.is_empty() {
                fates::settle(state.target_mut(branch), &pulls, now);
            }
        })
    }

    /// From the working tree, or else from the state branch.
    fn budget(&self) -> Result<Budget> {
        let own = read_if_there(&self.context.folders.root, budget::FILE);
        let own = own.map_err(|error| {
            Error::new(format!("Cannot read {}: {error}.", budget::FILE), "Make it a plain file.")
        })?;
        let shared =
            self.keeper.commit.as_ref().filter(|_| own.is_empty()).map(|it| self.git.file(it, budget::FILE));
        Budget::read(shared.transpose()?.flatten().unwrap_or(own))
    }
}

fn ensure_branch_name(git: Git, name: &str) -> Result<()> {
    let invalid = || {
        Error::new(
            format!("`{name}` is not a valid name for a branch."),
            "Correct `--branch`, or `[loop]` in arrears.toml.",
        )
    };
    git.is_branch_name(name)?.then_some(()).ok_or_else(invalid)
}

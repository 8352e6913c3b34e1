//! `arrears loop run`: skip, make, check, deliver, record.

use arrears_git::NewCommit;
use arrears_model::{Level, Report};
use jiff::SignedDuration;

use super::state::{Keeping, Outcome, Pending, Target};
use super::{Course, Loop, Pages, Skip, Visit, fates};
use crate::report::checker::{Checker, Difference};
use crate::report::judged::Draft;
use crate::report::making::until_passed;
use crate::report::{Maker, Purpose, Scan, ledger};
use crate::{Error, Result, pulls};

/// How the subject of the loop's own commits starts. A squash merge keeps it, as the title.
const SUBJECT: &str = "Tech debt report for ";
const REFRESH_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24 - 1);
/// For a branch that moves while its report is made.
const ATTEMPTS: usize = 3;

pub(super) struct Runner<'a, 'l> {
    pub looping: &'a mut Loop<'l>,
    pub pages: &'a dyn Pages,
    pub level: Level,
    pub repairs: bool,
    /// This run has been counted against the budget.
    pub is_paid: bool,
}

/// A report that has passed the checker, as a commit.
struct Parcel {
    report: Report,
    source: String,
    commit: String,
}

/// The reason to skip a branch whose circuit breaker is open.
pub(super) fn broken(target: &Target) -> Option<(Skip, String)> {
    let (count, why) =
        (target.consecutive_failures, target.last_reject_reason.as_deref().unwrap_or_default());
    let detail =
        format!("{count} failures in a row. The last: {why} `arrears loop reset --push` starts it again.");
    target.is_broken().then_some((Skip::CircuitBreaker, detail))
}

impl Runner<'_, '_> {
    pub fn visit(&mut self, branch: &str) -> Result<Visit> {
        let mut visit = Visit::new(branch);
        // A branch that does not exist gets no place in the state.
        self.looping.tip(branch)?;
        let result = self.attend(&mut visit);
        if let Err(error) = &result {
            // The error is what the user needs to hear, even if it cannot be recorded.
            _ = self
                .record(branch, "Record an error", |target| target.fail(Outcome::Error, error.cause.clone()));
        }
        result.map(|()| visit)
    }

    pub fn pushes(&self) -> bool {
        self.looping.keeper.keeping == Keeping::Pushed
    }

    pub fn record(&mut self, branch: &str, subject: &str, change: impl Fn(&mut Target)) -> Result<()> {
        let now = self.looping.context.clock.now();
        self.looping.keeper.update(&format!("{subject} for {branch}"), |state| {
            state.target_mut(branch).last_run = Some(now);
            change(state.target_mut(branch));
        })
    }

    fn attend(&mut self, visit: &mut Visit) -> Result<()> {
        let branch = &visit.branch.clone();
        let is_pending = self.looping.keeper.state.target(branch).pending.is_some();
        if self.pushes() && (self.level == Level::L2 || is_pending) {
            self.looping.settle(branch)?;
        }
        for _ in 0..ATTEMPTS {
            let (tip, head) = (self.looping.tip(branch)?, self.looping.fetch(&fates::head_of(branch))?);
            let target = self.looping.keeper.state.target(branch);
            visit.pull_request = target.pending.as_ref().map(|it| it.pr_url.clone());
            if let Some((skip, detail)) = self.reason_to_skip(&target, &tip, head.as_deref())? {
                (visit.skip, visit.detail) = (Some(skip), detail);
                return Ok(());
            }
            let Some(parcel) = self.make(visit, tip)? else { return Ok(()) };
            match self.level {
                Level::L1 => return self.log(visit, "Level L1 only logs."),
                _ if !self.pushes() => {
                    return self.log(visit, "Nothing is pushed or recorded without `--push`.");
                }
                Level::L2 => return self.propose(visit, &parcel, target.pending, head),
                Level::L3 if self.looping.push(branch, Some(&parcel.source), &parcel.commit)? => {
                    (visit.course, visit.detail) =
                        (Course::Pushed, format!("{} is on the branch.", parcel.report.report_file));
                    return self.record(branch, "Record a report", |it| {
                        it.accept(Outcome::Merged, Some(parcel.source.clone()))
                    });
                }
                Level::L3 => {}
            }
        }
        Err(Error::new(
            format!("`{branch}` moved each time that its report was ready."),
            "Run the command again.",
        ))
    }

    fn reason_to_skip(
        &mut self,
        target: &Target,
        tip: &str,
        head: Option<&str>,
    ) -> Result<Option<(Skip, String)>> {
        let now = self.looping.context.clock.now();
        if let Some(reason) = broken(target) {
            return Ok(Some(reason));
        }
        if let Some(pending) = &target.pending {
            let is_ours = head.map(|it| self.looping.git.is_own(it)).transpose()?.unwrap_or(true);
            let why = match () {
                _ if now.duration_since(pending.refreshed_at.unwrap_or(pending.created_at))
                    < REFRESH_AFTER
                    || self.level != Level::L2 =>
                {
                    Some("")
                }
                // A refresh would throw their work away.
                _ if !is_ours => Some(", and someone has added to it"),
                _ => None,
            };
            if let Some(why) = why {
                return Ok(Some((
                    Skip::PendingPr,
                    format!("Pull request #{} is still open{why}.", pending.pr),
                )));
            }
        } else {
            // A report that was pushed says itself what it covers, in case that was never recorded.
            let covered =
                pulls::source_in(&self.looping.git.message(tip)?).filter(|_| self.level == Level::L3);
            for since in target.last_sha.iter().chain(&covered) {
                if !self.has_changes(since, tip)? {
                    return Ok(Some((
                        Skip::NoChanges,
                        format!("Nothing has changed since {}.", &since[..since.floor_char_boundary(8)]),
                    )));
                }
            }
        }
        self.pay()
    }

    /// Counts this run against the budget, or says that it is spent.
    pub fn pay(&mut self) -> Result<Option<(Skip, String)>> {
        let (budget, today) = (self.looping.budget()?, self.looping.context.clock.today().to_string());
        // It is counted before the work, so that a run which crashes is not free.
        self.is_paid = self.is_paid
            || self.looping.keeper.update("Count a run", |state| {
                let usage = state.usage_on(&today);
                let is_left = !budget.is_spent(&usage);
                state.usage = super::Usage { runs: usage.runs + u64::from(is_left), ..usage };
                is_left
            })?;
        Ok((!self.is_paid).then(|| (Skip::Budget, format!("The budget for {today} is spent."))))
    }

    fn has_changes(&self, since: &str, tip: &str) -> Result<bool> {
        let (git, config) = (self.looping.git, &self.looping.config);
        let Some(since) = git.commit(since)? else { return Ok(true) };
        let is_rewritten = git.merge_base(&since, tip)?.as_ref() != Some(&since);
        let commits = git.commits_between(&since, tip)?;
        Ok(is_rewritten
            || commits.iter().any(|it| {
                let may_be_repair = |path: &str| it.subject.starts_with(SUBJECT) && config.is_allowed(path);
                !it.paths.iter().all(|path| config.is_record(path) || may_be_repair(path))
            }))
    }

    /// `None` if there is nothing to report, or the checker rejects it.
    fn make(&mut self, visit: &mut Visit, source: String) -> Result<Option<Parcel>> {
        let Loop { context, git, settings, config, .. } = &*self.looping;
        context.progress.begin("Listing files", None);
        let snapshot = arrears_facts::commit(*git, &source)?;
        let scan = Scan::new(context, &snapshot, &source, settings, config, Purpose::Report)?;
        let history = git.file(&source, ledger::FILE)?.unwrap_or_default();
        let page = |it: &Report| self.pages.report(it);
        let read = |path: &str| Ok(git.file(&source, path)?.unwrap_or_default());
        let maker = Maker {
            context,
            settings,
            config,
            commit: &source,
            samples: Default::default(),
            snapshot: &snapshot,
            scan: &scan,
            history,
            read: &read,
            repairs: self.repairs,
            page: &page,
        };
        let today = context.clock.today().to_string();
        let left = self
            .looping
            .budget()?
            .max_tokens_per_day
            .saturating_sub(self.looping.keeper.state.usage_on(&today).tokens);
        context.judge.iter().for_each(|it| it.limit_tokens(left));
        let tokens =
            || context.judge_usage().map_or(0, |it| it.input_tokens.saturating_add(it.output_tokens));
        let tokens_before = tokens();

        let attempt = |draft: &Draft| {
            let made = maker.make(draft)?;
            let repairs = made.repairs.into_iter().filter_map(|it| Some((it.path, it.after?)));
            let files =
                made.records.into_iter().chain(repairs).map(|(path, bytes)| (path, Some(bytes))).collect();
            let message = format!("{SUBJECT}{}\n\n{}{source}\n", made.report.date, pulls::SOURCE);
            let commit = git.make_commit(NewCommit {
                parent: Some(&source),
                files,
                message: &message,
                time: context.clock.now().as_second(),
                is_the_users: false,
            })?;
            // What is checked is what would be pushed.
            let difference = |path: String| {
                Ok(Difference { before: git.file(&source, &path)?, after: git.file(&commit, &path)?, path })
            };
            let differences = git
                .changed_paths(&source, Some(&commit))?
                .into_iter()
                .map(difference)
                .collect::<Result<Vec<_>>>()?;
            let is_new = differences.iter().any(|it| it.path == made.report.report_file);
            let checker =
                Checker { scan: &scan, config, history: maker.history.clone(), differences: &differences };
            let objections = if is_new { checker.objections() } else { Vec::new() };
            Ok(((Parcel { report: made.report, source: source.clone(), commit }, is_new), objections))
        };
        let ((parcel, is_new), objections) = until_passed(context, &snapshot, &scan, attempt)?;
        let spent = tokens() - tokens_before;
        if spent > 0 {
            self.looping.keeper.update("Count the judge's tokens", |state| {
                let usage = state.usage_on(&today);
                state.usage = super::Usage { tokens: usage.tokens.saturating_add(spent), ..usage };
            })?;
        }
        if scan.detection.skip && parcel.report.resolved.is_empty() {
            return self.pass(visit, &source, "The sensors found nothing.").map(|()| None);
        }

        (visit.report_file, visit.counts) =
            (Some(parcel.report.report_file.clone()), Some(parcel.report.counts));
        if !is_new {
            return self.pass(visit, &source, "The branch has this very report already.").map(|()| None);
        }
        visit.objections = objections;
        let Some(first) = visit.objections.first().map(|it| it.detail.clone()) else {
            return Ok(Some(parcel));
        };
        (visit.course, visit.detail) = (Course::Rejected, "The checker rejected the report.".to_owned());
        self.record(&visit.branch, "Record a rejection", |it| it.fail(Outcome::Rejected, first.clone()))
            .map(|()| None)
    }

    fn pass(&mut self, visit: &mut Visit, source: &str, detail: &str) -> Result<()> {
        (visit.course, visit.detail) = (Course::NothingToReport, detail.to_owned());
        self.record(&visit.branch, "Record an empty run", |it| {
            it.accept(Outcome::NoOp, Some(source.to_owned()))
        })
    }

    fn log(&mut self, visit: &mut Visit, detail: &str) -> Result<()> {
        (visit.course, visit.detail) = (Course::Logged, format!("The report passed the checker. {detail}"));
        self.record(&visit.branch, "Record a logged run", |it| it.outcome = Some(Outcome::NoOp))
    }

    /// `head` is where the branch of the pull request stood before the report was made.
    fn propose(
        &mut self,
        visit: &mut Visit,
        parcel: &Parcel,
        open: Option<Pending>,
        head: Option<String>,
    ) -> Result<()> {
        let (branch, root, now) =
            (&visit.branch.clone(), &self.looping.context.folders.root, self.looping.context.clock.now());
        if let Some(theirs) = &head
            && !self.looping.git.is_own(theirs)?
        {
            let kept = format!("arrears/kept/{}", &theirs[..12]);
            self.looping.push(&kept, None, theirs)?;
            (self.looping.context.warn)(&format!(
                "Someone had added to the last report's branch. Their work is now on `{kept}`."
            ));
        }
        if !self.looping.push(&fates::head_of(branch), head.as_deref(), &parcel.commit)? {
            (visit.skip, visit.detail) =
                (Some(Skip::PendingPr), "Another run pushed its report first.".to_owned());
            return Ok(());
        }
        let title = format!("{SUBJECT}{}", parcel.report.date);
        let body = format!(
            "{}\n<!-- {}{} -->\n",
            self.pages.pull_request(&parcel.report),
            pulls::SOURCE,
            parcel.source
        );
        let pending = match open {
            Some(open) => {
                pulls::edit(root, open.pr, &title, &body)?;
                visit.course = Course::Refreshed;
                Pending { refreshed_at: Some(now), ..open }
            }
            None => match pulls::create(root, &fates::head_of(branch), branch, &title, &body) {
                Ok((pr, pr_url)) => {
                    visit.course = Course::Proposed;
                    Pending { pr, pr_url, created_at: now, ..Pending::default() }
                }
                Err(error) => {
                    self.looping.settle(branch)?;
                    let theirs = self.looping.keeper.state.target(branch).pending.ok_or(error)?;
                    (visit.skip, visit.pull_request) = (Some(Skip::PendingPr), Some(theirs.pr_url));
                    visit.detail = format!("Another run opened pull request #{} first.", theirs.pr);
                    return Ok(());
                }
            },
        };
        (visit.detail, visit.pull_request) =
            (format!("Pull request #{} has the report.", pending.pr), Some(pending.pr_url.clone()));
        let pending = Pending { sha: parcel.source.clone(), ..pending };
        self.record(branch, "Record a pull request", |it| {
            (it.pending, it.outcome) = (Some(pending.clone()), Some(Outcome::PrCreated))
        })
    }
}

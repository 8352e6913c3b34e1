//! The branch of a patch, and its pull request.

use std::collections::{BTreeMap, BTreeSet};

use arrears_git::{Git, NewCommit};
use arrears_model::Change;

use super::assembly::Assembled;
use super::offer::{self, Claims, Holdings, Offer};
use super::request::Base;
use super::result::{Branch, Part, PullRequest};
use crate::pulls::{self, Pull};
use crate::{Context, Error, Result};

/// GitHub takes no longer description.
const LONGEST_BODY: usize = 65_000;

pub(super) struct Destination<'a> {
    context: &'a Context<'a>,
    git: Git<'a>,
    pub base: Base,
    name: String,
    /// What reviewers have turned down.
    pub declined: Claims,
    /// Where the branch stands in this clone.
    local: Option<String>,
    remote: Option<Remote<'a>>,
}

struct Remote<'a> {
    name: &'a str,
    tip: Option<String>,
    open: Option<Pull>,
}

impl<'a> Destination<'a> {
    /// The inner error says that the branch has someone's work, which a new one would throw away.
    pub fn open(
        context: &'a Context<'a>,
        git: Git<'a>,
        base: Base,
        name: String,
        remote: Option<&'a str>,
    ) -> Result<Result<Self>> {
        let local = git.commit(&format!("refs/heads/{name}"))?;
        let mut this = Self { context, git, base, name, declined: Claims::new(), local, remote: None };
        let memo = git.commit(&this.memo())?.map(|it| git.message(&it)).transpose()?;
        let mut foreign = None;
        // Someone may have brought the branch up to date with its base, which this clone is not.
        let upstream = match remote {
            Some(remote) => Some(this.base_on(remote)?),
            None => git.commit(&format!("{}@{{upstream}}", this.base.branch)).ok().flatten(),
        };
        // With its branch, the user has deleted what was dropped from it.
        if let Some(tip) = this.local.clone() {
            foreign = this.weigh(
                &tip,
                upstream.as_ref(),
                &memo.as_deref().and_then(Offer::read).unwrap_or_default(),
            )?;
        }
        if let Some(remote) = remote {
            let pulls = pulls::list(&context.folders.root, &this.name, &this.base.branch)?;
            let (tip, newest) = (git.fetch(remote, &this.name)?, pulls.into_iter().next_back());
            let offer = newest.as_ref().and_then(|it| Offer::read(&it.body)).unwrap_or_default();
            match (&tip, &newest) {
                // What it offered and is still there was not wanted. GitHub keeps its commits.
                (_, Some(pull)) if pull.state != "OPEN" => {
                    this.declined.extend(offer.refusals(&Claims::new()))
                }
                (Some(tip), _) => foreign = foreign.or(this.weigh(tip, upstream.as_ref(), &offer)?),
                (None, _) => {}
            }
            this.remote = Some(Remote { name: remote, tip, open: newest.filter(|it| it.state == "OPEN") });
        }
        Ok(match foreign {
            Some(subject) => Err(Error::new(
                format!("`{}` has a commit that someone wrote or changed: \"{subject}\".", this.name),
                "A new patch would replace it, so merge, rename or delete that branch first.",
            )),
            None => Ok(this),
        })
    }

    /// Notes what was dropped from a branch, and returns the subject of any work that was added.
    fn weigh(&mut self, tip: &str, upstream: Option<&String>, offer: &Offer) -> Result<Option<String>> {
        let bases = [&self.base.commit, &offer.base].into_iter().chain(upstream);
        let bases = Vec::from_iter(bases.map(String::as_str).filter(|it| !it.is_empty()));
        let Holdings { claims, foreign } = offer::holdings(self.git, tip, &bases)?;
        self.declined.extend(offer.refusals(&claims));
        Ok(foreign)
    }

    /// The tip of the base there. It must hold ours, or the pull request would publish commits that the user has not.
    fn base_on(&self, remote: &str) -> Result<String> {
        let Base { branch, commit } = &self.base;
        if !self.git.has_remote(remote)? {
            return Err(Error::new(
                format!("There is no remote `{remote}` to push to."),
                "Add it, or set `remote` under `[loop]` in arrears.toml.",
            ));
        }
        let tip = self.git.fetch(remote, branch)?;
        let shared = tip.as_ref().map(|tip| self.git.merge_base(commit, tip)).transpose()?.flatten();
        tip.filter(|_| shared.as_ref() == Some(commit)).ok_or_else(|| {
            Error::new(
                format!("`{branch}` has commits that are not on `{remote}`."),
                "Push them first, or leave out `--push`.",
            )
        })
    }

    fn memo(&self) -> String {
        format!("refs/arrears/offers/{}", self.name)
    }

    fn commit(
        &self,
        parent: &str,
        files: BTreeMap<String, Option<Vec<u8>>>,
        message: &str,
    ) -> Result<String> {
        let time = self.context.clock.now().as_second();
        Ok(self.git.make_commit(NewCommit {
            parent: Some(parent),
            files,
            message,
            time,
            is_the_users: true,
        })?)
    }

    /// Makes a commit with each message, and notes it in its part.
    pub fn write(
        &self,
        assembled: &Assembled,
        parts: &mut [Part],
        messages: &[String],
        offer: &Offer,
    ) -> Result<Branch> {
        self.context.progress.begin("Committing", Some(parts.len() as u64));
        // A commit that is there already is used again, so that a rerun disturbs no review.
        let tips = self.remote.iter().filter_map(|it| it.tip.as_ref()).chain(&self.local);
        let known = tips
            .map(|tip| self.git.commits_only_in(tip, &[&self.base.commit]))
            .collect::<std::result::Result<Vec<_>, _>>()?;
        let (mut tip, mut commits, mut touched) = (self.base.commit.clone(), Vec::new(), Vec::new());
        for (at, (message, state)) in messages.iter().zip(&assembled.states).enumerate() {
            let files = difference(at.checked_sub(1).map_or(&[], |it| &assembled.states[it]), state);
            let digest = offer::digest(files.iter().map(|(&path, &versions)| (path, versions)));
            let trailers = offer::trailers(parts[at].items.iter().map(|it| it.claim.short()), digest);
            let message = format!("{message}\n\n{trailers}");
            let is_same = |it: &&String| {
                self.git.commit(&format!("{it}^")).is_ok_and(|it| it.as_ref() == Some(&tip))
                    && self.git.message(it).is_ok_and(|it| it == message.trim_end())
            };
            tip = match known.iter().filter_map(|it| it.get(at)).find(is_same) {
                Some(same) => same.clone(),
                None => {
                    let contents =
                        files.iter().map(|(&path, [_, after])| (path.to_owned(), after.map(<[u8]>::to_vec)));
                    self.commit(&tip, contents.collect(), &message)?
                }
            };
            commits.push(tip.clone());
            touched.push(BTreeSet::from_iter(files.into_keys()));
            self.context.progress.step();
        }
        for (at, part) in parts.iter_mut().enumerate() {
            let builds_on_it = |&later: &usize| {
                assembled.steps[later].needs.contains(&at) || !touched[later].is_disjoint(&touched[at])
            };
            part.needed_by =
                (at + 1..commits.len()).filter(builds_on_it).map(|it| commits[it].clone()).collect();
            part.commit = Some(commits[at].clone());
        }
        self.git.set_branch(&self.name, &tip).map_err(|error| {
            Error::new(
                format!("Cannot set the branch `{}`: {error}.", self.name),
                "If it is checked out, switch to another. If the name of another is in its way, delete that.",
            )
        })?;
        self.git.remember(&self.memo(), Some(&self.commit(&tip, BTreeMap::new(), &offer.line())?))?;
        Ok(Branch { name: self.name.clone(), base: self.base.commit.clone(), tip })
    }

    /// `None` unless a remote was given.
    pub fn propose(&self, tip: &str, title: &str, page: &str, offer: &Offer) -> Result<Option<PullRequest>> {
        let Some(remote) = &self.remote else { return Ok(None) };
        self.context.progress.begin("Pushing", None);
        if !self.git.push(remote.name, &self.name, remote.tip.as_deref(), tip)? {
            return Err(Error::new(
                format!("`{}` moved on `{}` meanwhile.", self.name, remote.name),
                "Run the command again.",
            ));
        }
        let (root, mark) = (&self.context.folders.root, format!("\n<!-- {} -->\n", offer.line()));
        let body =
            page[..page.floor_char_boundary(LONGEST_BODY.saturating_sub(mark.len()))].to_owned() + &mark;
        let (number, url) = match &remote.open {
            Some(pull) => {
                pulls::edit(root, pull.number, title, &body).map(|()| (pull.number, pull.url.clone()))?
            }
            None => pulls::create(root, &self.name, &self.base.branch, title, &body)?,
        };
        Ok(Some(PullRequest { number, url, is_new: remote.open.is_none() }))
    }
}

/// The files that differ between two sets of changes to one original, as each set leaves them.
fn difference<'c>(earlier: &'c [Change], later: &'c [Change]) -> BTreeMap<&'c str, [Option<&'c [u8]>; 2]> {
    let mut files = BTreeMap::new();
    for (side, changes) in [earlier, later].into_iter().enumerate() {
        for change in changes {
            files.entry(change.path.as_str()).or_insert([change.original(); 2])[side] =
                change.after.as_deref();
        }
    }
    files.retain(|_, [before, after]| before != after);
    files
}

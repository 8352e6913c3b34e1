//! Making commits, and exchanging them with a remote. No hook or filter runs, and the working tree and the index
//! are never touched.

use std::collections::{BTreeMap, BTreeSet};

use super::{Git, GitError, LIMITS, Result, failure};

const AUTHOR: [(&str, &str); 2] = [("NAME", "arrears"), ("EMAIL", "arrears@noreply.invalid")];

pub struct NewCommit<'a> {
    pub parent: Option<&'a str>,
    /// Those in which it differs from its parent. One with no contents is deleted.
    pub files: BTreeMap<String, Option<Vec<u8>>>,
    pub message: &'a str,
    /// In seconds since 1970.
    pub time: i64,
    /// The user is its author, if git knows who that is. Its committer is always arrears.
    pub is_the_users: bool,
}

impl Git<'_> {
    pub fn has_remote(self, remote: &str) -> Result<bool> {
        Ok(self.answer(&["remote"])?.is_some_and(|names| names.lines().any(|it| it == remote)))
    }

    pub fn is_branch_name(self, name: &str) -> Result<bool> {
        Ok(!name.starts_with('-')
            && self.answer(&["check-ref-format", &format!("refs/heads/{name}")])?.is_some())
    }

    /// The branch that the remote's `HEAD` names.
    pub fn remote_default(self, remote: &str) -> Result<Option<String>> {
        let listing = self.over_transport(&["ls-remote", "--symref", "--", remote, "HEAD"])?;
        Ok(listing
            .lines()
            .find_map(|it| Some(it.strip_prefix("ref: refs/heads/")?.split_once('\t')?.0.to_owned())))
    }

    /// The commit at which a branch stands on the remote, if it is there. It is fetched, under no name.
    pub fn fetch(self, remote: &str, branch: &str) -> Result<Option<String>> {
        let name = format!("refs/heads/{branch}");
        // It can move between the two questions.
        for _ in 0..3 {
            let listing = self.over_transport(&["ls-remote", "--", remote, &name])?;
            let Some((tip, _)) =
                listing.lines().filter_map(|it| it.split_once('\t')).find(|(_, own)| *own == name)
            else {
                return Ok(None);
            };
            if self.commit(tip)?.is_none() {
                let options = [
                    "--quiet",
                    "--no-tags",
                    "--no-write-fetch-head",
                    "--no-auto-gc",
                    "--no-recurse-submodules",
                    "--refmap=",
                ];
                self.over_transport(&[&["fetch"], &options[..], &["--", remote, &name]].concat())?;
            }
            if let Some(tip) = self.commit(tip)? {
                return Ok(Some(tip));
            }
        }
        Err(GitError::Failed(format!("`{branch}` keeps moving on `{remote}`")))
    }

    /// Moves a branch of the remote from `expected`, or creates it. False if it no longer stands there.
    pub fn push(self, remote: &str, branch: &str, expected: Option<&str>, commit: &str) -> Result<bool> {
        let lease = format!("--force-with-lease=refs/heads/{branch}:{}", expected.unwrap_or_default());
        let target = format!("{commit}:refs/heads/{branch}");
        let options =
            ["--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", &lease];
        let Err(error) = self.over_transport(&[&["push"], &options[..], &["--", remote, &target]].concat())
        else {
            return Ok(true);
        };
        match self.fetch(remote, branch)?.as_deref() {
            tip if tip == expected => Err(error),
            tip => Ok(tip == Some(commit)),
        }
    }

    fn over_transport(self, arguments: &[&str]) -> Result<String> {
        let mut git = self.command(
            &[&["-c", "core.hooksPath=/dev/null", "-c", "protocol.ext.allow=never"], arguments].concat(),
        );
        let finished = arrears_process::run(
            git.env_remove("GIT_ALLOW_PROTOCOL").env("GIT_TERMINAL_PROMPT", "0"),
            Vec::new(),
            LIMITS,
        )?;
        if finished.status.success() {
            Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
        } else {
            Err(failure(&finished))
        }
    }

    pub fn make_commit(self, commit: NewCommit) -> Result<String> {
        let NewCommit { parent, files, message, time, is_the_users } = commit;
        let is_known = |key| self.answer(&["config", key]).is_ok_and(|it| it.is_some());
        let names_the_user = is_the_users && is_known("user.name") && is_known("user.email");
        let folder = tempfile::tempdir().map_err(arrears_process::Error::Io)?;
        let run = |arguments: &[&str], input: Vec<u8>| {
            let mut git = self.command(
                &[&["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"], arguments].concat(),
            );
            git.env("GIT_INDEX_FILE", folder.path().join("index"));
            for role in ["AUTHOR", "COMMITTER"] {
                git.env(format!("GIT_{role}_DATE"), format!("@{time} +0000"));
                if role == "COMMITTER" || !names_the_user {
                    git.envs(AUTHOR.map(|(key, value)| (format!("GIT_{role}_{key}"), value)));
                }
            }
            let finished = arrears_process::run(&mut git, input, LIMITS)?;
            if finished.status.success() {
                Ok(String::from_utf8_lossy(&finished.stdout).trim().to_owned())
            } else {
                Err(failure(&finished))
            }
        };
        run(&["read-tree", "--no-sparse-checkout", parent.unwrap_or("--empty")], Vec::new())?;
        let listing = run(&["ls-files", "-z", "--stage"], Vec::new())?;
        let executables = BTreeSet::from_iter(
            listing.split('\0').filter_map(|it| Some(it.strip_prefix("100755 ")?.split_once('\t')?.1)),
        );
        let (mut entries, mut deleted) = (String::new(), String::new());
        for (path, bytes) in files {
            let Some(bytes) = bytes else {
                deleted.extend([&path, "\0"]);
                continue;
            };
            let object = run(&["hash-object", "-w", "--stdin", "--no-filters"], bytes)?;
            let mode = if executables.contains(path.as_str()) { "100755" } else { "100644" };
            entries += &format!("{mode} {object}\t{path}\0");
        }
        run(&["update-index", "-z", "--index-info"], entries.into())?;
        run(&["update-index", "--force-remove", "-z", "--stdin"], deleted.into())?;
        let tree = run(&["write-tree", "--missing-ok"], Vec::new())?;
        let parent = parent.into_iter().flat_map(|it| ["-p", it]);
        run(
            &Vec::from_iter(["commit-tree", "--no-gpg-sign", &tree].into_iter().chain(parent)),
            message.into(),
        )
    }

    /// Creates or moves a branch. Git refuses if it is checked out anywhere.
    pub fn set_branch(self, name: &str, commit: &str) -> Result<()> {
        self.output(
            &["-c", "core.hooksPath=/dev/null", "branch", "--force", "--no-track", "--", name, commit],
            Vec::new(),
        )
        .map(drop)
    }

    /// The commits that `tip` has and all of `others` lack, oldest first.
    pub fn commits_only_in(self, tip: &str, others: &[&str]) -> Result<Vec<String>> {
        let arguments =
            [&["rev-list", "--reverse", "--topo-order", "--ignore-missing", tip, "--not"], others, &["--"]]
                .concat();
        Ok(self.answer(&arguments)?.unwrap_or_default().lines().map(str::to_owned).collect())
    }

    /// For a merge, whether it has lines that come from none of its parents.
    pub fn edits_in_merging(self, commit: &str) -> Result<Option<bool>> {
        if self.commit(&format!("{commit}^2"))?.is_none() {
            return Ok(None);
        }
        let options = [
            "diff-tree",
            "--cc",
            "--unified=0",
            "--no-commit-id",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            commit,
            "--",
        ];
        Ok(Some(
            self.answer(&options)?
                .is_some_and(|it| it.lines().any(|it| it.starts_with("@@@") || it.starts_with("Binary"))),
        ))
    }

    /// Points a ref that is no branch at a commit, or deletes it.
    pub fn remember(self, name: &str, commit: Option<&str>) -> Result<()> {
        let arguments = commit.map_or(["-d", name], |commit| [name, commit]);
        self.output(&[&["-c", "core.hooksPath=/dev/null", "update-ref"], &arguments[..]].concat(), Vec::new())
            .map(drop)
    }

    /// Whether [`Self::make_commit`] made it. One that a person amends gets their name as its committer.
    pub fn is_own(self, commit: &str) -> Result<bool> {
        let object = self.answer(&["cat-file", "commit", commit])?.unwrap_or_default();
        Ok(object.lines().find(|it| it.starts_with("committer ")).is_some_and(|it| it.contains(AUTHOR[1].1)))
    }
}

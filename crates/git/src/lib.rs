//! Asking git about a repository that is not trusted.
//!
//! Analysis uses only commands that read the index or the object store. One that compares the working tree
//! would run the filters that the repository names.

pub mod log;
mod uncommitted;
mod writing;

use std::io::{self, BufRead};
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arrears_process::{Finished, Limits};
pub use writing::NewCommit;

const LIMITS: Limits = Limits { time: Duration::from_secs(120), bytes: 4 << 30 };
const USUAL_DEFAULTS: &[&str] = &["main", "master", "trunk", "develop"];
const PLAIN_LOG: &[&str] = &[
    "-z",
    "--no-merges",
    "--root",
    "--no-abbrev",
    "--no-color",
    "--no-decorate",
    "--no-notes",
    "--no-show-signature",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules=all",
    "--encoding=UTF-8",
    "-O/dev/null",
];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git {0}")]
    Process(#[from] arrears_process::Error),
    #[error("git failed: {0}")]
    Failed(String),
}

type Result<T> = std::result::Result<T, GitError>;

/// Where an object stands in a buffer, unless it is missing.
pub type ObjectSpan = Option<Range<usize>>;

#[derive(Clone, Copy)]
pub struct Git<'a> {
    root: &'a Path,
}

pub struct TreeEntry {
    pub path: String,
    pub object: String,
    pub is_link: bool,
    pub is_submodule: bool,
    /// A sparse checkout does not write it.
    pub is_left_out: bool,
}

impl TreeEntry {
    fn new(path: &str, mode: &str, object: &str) -> Self {
        Self {
            path: path.to_owned(),
            object: object.to_owned(),
            is_link: mode == "120000",
            is_submodule: mode == "160000",
            is_left_out: false,
        }
    }
}

impl<'a> Git<'a> {
    /// `None` if the folder is not the top of a repository.
    pub fn at(root: &'a Path) -> Option<Self> {
        root.join(".git").exists().then_some(Self { root })
    }

    pub fn root(self) -> &'a Path {
        self.root
    }

    /// What is staged, with each side of a conflict.
    pub fn index(self) -> Result<Vec<TreeEntry>> {
        let entry = |record: String| {
            let (details, path) = record.split_once('\t')?;
            let [tag, mode, object, _] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(TreeEntry { is_left_out: tag == "S", ..TreeEntry::new(path, mode, object) })
        };
        Ok(records(&self.output(&["ls-files", "-z", "-t", "--stage"], Vec::new())?)
            .filter_map(entry)
            .collect())
    }

    /// Those of some untracked paths that any rule ignores, the user's own included.
    pub fn ignored_among(self, paths: &[&str]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // After `./`, a leading colon is no magic.
        let input = paths.iter().flat_map(|it| format!("./{it}\0").into_bytes()).collect();
        let finished = self.run(&["check-ignore", "--no-index", "-z", "--stdin"], input)?;
        match finished.status.code() {
            Some(0 | 1) => {
                Ok(records(&finished.stdout).filter_map(|it| Some(it.get(2..)?.to_owned())).collect())
            }
            _ => Err(failure(&finished)),
        }
    }

    /// The files that a sparse checkout leaves out.
    pub fn left_out(self) -> Vec<String> {
        self.index().into_iter().flatten().filter(|it| it.is_left_out).map(|it| it.path).collect()
    }

    pub fn tracked_files(self) -> Result<Vec<String>> {
        Ok(records(&self.output(&["ls-files", "-z"], Vec::new())?).collect())
    }

    /// The commit that a name stands for, if there is one.
    pub fn commit(self, name: &str) -> Result<Option<String>> {
        self.answer(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
    }

    /// Makes an empty folder a repository at the same commit, with an index but no files. It reads this
    /// one's objects, and can write nothing here.
    pub fn lend_to(self, folder: &Path) -> Result<()> {
        let mut clone =
            self.command(&["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--", "."]);
        let finished =
            arrears_process::run(clone.arg(folder).env("GIT_ALLOW_PROTOCOL", "file"), Vec::new(), LIMITS)?;
        if !finished.status.success() {
            return Err(failure(&finished));
        }
        let copy = Git { root: folder };
        copy.output(&["remote", "remove", "origin"], Vec::new())?;
        copy.output(&["read-tree", "HEAD"], Vec::new()).map(drop)
    }

    pub fn merge_base(self, one: &str, other: &str) -> Result<Option<String>> {
        self.answer(&["merge-base", "--end-of-options", one, other])
    }

    /// `None` if `HEAD` is detached.
    pub fn current_branch(self) -> Result<Option<String>> {
        let name = self.answer(&["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(name.map(|it| it.strip_prefix("refs/heads/").unwrap_or(&it).to_owned()))
    }

    /// The name that commits would be made under.
    pub fn user_name(self) -> Result<Option<String>> {
        self.answer(&["config", "user.name"])
    }

    /// Where git looks for a hook.
    pub fn hook(self, name: &str) -> Result<std::path::PathBuf> {
        Ok(self.root.join(self.answer(&["rev-parse", "--git-path", "hooks"])?.unwrap_or_default()).join(name))
    }

    /// What the remote says it is; else a branch with a usual name; else the only one besides `except`.
    pub fn default_branch(self, except: &str) -> Result<Option<String>> {
        let format = "--format=%(refname:lstrip=2) %(symref:lstrip=2)";
        let listing =
            self.answer(&["for-each-ref", format, "refs/remotes/origin", "refs/heads"])?.unwrap_or_default();
        let branches: Vec<_> =
            listing.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))).collect();
        let declared =
            branches.iter().find(|(name, _)| *name == "origin/HEAD").map(|&(_, target)| target.to_owned());
        let mut usual = USUAL_DEFAULTS.iter().flat_map(|name| [format!("origin/{name}"), (*name).to_owned()]);
        let is_other = |name: &&str| *name != except && !name.starts_with("origin/");
        let others: Vec<_> = branches.iter().map(|&(name, _)| name).filter(is_other).collect();
        let only = if let [only] = others[..] { Some(only.to_owned()) } else { None };
        Ok(declared.or_else(|| usual.find(|wanted| branches.iter().any(|(name, _)| name == wanted))).or(only))
    }

    /// The files, links and submodules of a commit.
    pub fn tree(self, commit: &str) -> Result<Vec<TreeEntry>> {
        let listing =
            self.output(&["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit], Vec::new())?;
        Ok(tree_entries(&listing))
    }

    /// `None` for an object that a partial clone lacks. `ls-tree --long` would fail at the first of those.
    pub fn sizes(self, objects: &[&str]) -> Result<Vec<Option<u64>>> {
        let sizes =
            self.output(&["cat-file", "--batch-check=%(objectsize)"], request(objects.iter().copied()))?;
        Ok(String::from_utf8_lossy(&sizes).lines().map(|it| it.parse().ok()).collect())
    }

    /// The objects, in one buffer.
    pub fn contents(self, objects: &[&str]) -> Result<(Vec<u8>, Vec<ObjectSpan>)> {
        let bytes = self.output(&["cat-file", "--batch=%(objectsize)"], request(objects.iter().copied()))?;
        let places = places(&bytes, objects.len());
        Ok((bytes, places))
    }

    /// What marks the end of a shallow clone's history, if this is one.
    pub fn shallow_boundary(self) -> Result<Option<Vec<u8>>> {
        let path = self.answer(&["rev-parse", "--git-path", "shallow"])?.unwrap_or_default();
        let path = Some(self.root.join(path)).filter(|path| path.is_file());
        Ok(path.and_then(|path| std::fs::read(path).ok()).filter(|commits| !commits.is_empty()))
    }

    /// Reads the commits other than merges as they come, in a form that no setting can change.
    pub fn log<T: Send + 'static>(
        self,
        arguments: &[&str],
        consume: impl FnOnce(&mut dyn BufRead) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut git = self.command(
            &[&["-c", "log.follow=false", "-c", "core.quotePath=false", "log"], PLAIN_LOG, arguments]
                .concat(),
        );
        let finished = arrears_process::stream(&mut git, Vec::new(), LIMITS, consume)?;
        if finished.status.success() { Ok(finished.stdout) } else { Err(failure(&finished)) }
    }

    /// The files of a commit, among `paths`, that hold any of the texts.
    pub fn files_with(self, commit: &str, texts: &[&str], paths: &[&str]) -> Result<Vec<String>> {
        let mut arguments = vec!["grep", "-lzF", "--no-color", "--no-textconv", "--no-recurse-submodules"];
        arguments.extend(
            texts.iter().flat_map(|text| ["-e", text]).chain([commit, "--"]).chain(paths.iter().copied()),
        );
        let listing = self.answer(&arguments)?.unwrap_or_default();
        Ok(records(listing.as_bytes()).filter_map(|it| Some(it.split_once(':')?.1.to_owned())).collect())
    }

    /// What a query prints. Exit code 1 is how git says that there is no answer.
    fn answer(self, arguments: &[&str]) -> Result<Option<String>> {
        let finished = self.run(arguments, Vec::new())?;
        match finished.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&finished.stdout).trim_end_matches('\n').to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(&finished)),
        }
    }

    fn output(self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>> {
        let finished = self.run(arguments, input)?;
        if finished.status.success() { Ok(finished.stdout) } else { Err(failure(&finished)) }
    }

    fn run(self, arguments: &[&str], input: Vec<u8>) -> Result<Finished> {
        Ok(arrears_process::run(&mut self.command(arguments), input, LIMITS)?)
    }

    fn command(self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        // The repository's own settings could otherwise have git start a monitor or a transport.
        git.args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
        git.current_dir(self.root)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "")
            // Or else `log` wakes its reader for each commit.
            .env("GIT_FLUSH", "0")
            .env("LC_ALL", "C");
        // A hook that runs arrears sets these, and they may point at another repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git
    }
}

pub fn tree_entries(listing: &[u8]) -> Vec<TreeEntry> {
    let entry = |record: String| {
        let (details, path) = record.split_once('\t')?;
        let [mode, _, object] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(TreeEntry::new(path, mode, object))
    };
    records(listing).filter_map(entry).collect()
}

/// Where each object stands in a batch, which has its size on a line before it.
pub fn places(batch: &[u8], count: usize) -> Vec<ObjectSpan> {
    let mut at = 0;
    let mut next = || {
        let header = batch.get(at..)?.split(|&byte| byte == b'\n').next()?;
        at += header.len() + 1;
        let size: usize = str::from_utf8(header).ok()?.parse().ok()?;
        let place = at..at.checked_add(size).filter(|&end| end < batch.len())?;
        at = place.end + 1;
        Some(place)
    };
    (0..count).map(|_| next()).collect()
}

fn records(listing: &[u8]) -> impl Iterator<Item = String> {
    let records = listing.split(|&byte| byte == 0).filter(|record| !record.is_empty());
    records.map(|record| String::from_utf8_lossy(record).into_owned())
}

fn request<'o>(objects: impl Iterator<Item = &'o str>) -> Vec<u8> {
    objects.flat_map(|object| object.bytes().chain([b'\n'])).collect()
}

fn failure<T>(finished: &Finished<T>) -> GitError {
    GitError::Failed(String::from_utf8_lossy(&finished.stderr).lines().next().unwrap_or_default().to_owned())
}

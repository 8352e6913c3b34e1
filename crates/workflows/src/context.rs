//! What every workflow is given: where it is, what time it is, and whom to tell.

use std::path::{Path, PathBuf};

use arrears_facts::Workspace;
use arrears_model::Progress;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::{Error, Result, settings};

pub struct Context<'a> {
    pub folders: &'a Folders,
    pub clock: Clock,
    /// Where results may be kept from run to run.
    pub cache_folder: Option<PathBuf>,
    /// The repository as a server last read it.
    pub workspace: Option<&'a Workspace>,
    /// The user's own files, which no repository controls.
    pub config_folder: Option<PathBuf>,
    pub judge: Option<&'a crate::judge::Judge>,
    /// The options that tuned it, which a run does not remember.
    pub judge_options: &'a [String],
    pub progress: &'a dyn Progress,
    /// Hears of trouble that does not stop the work.
    pub warn: &'a dyn Fn(&str),
    /// Hears what the user should know beside the result.
    pub tell: &'a dyn Fn(&str),
}

/// Where a command was started, and the repository around it. Both paths are canonical.
pub struct Folders {
    pub start: PathBuf,
    pub root: PathBuf,
}

impl Folders {
    pub fn discover(start: &Path) -> Result<Self> {
        let unusable = |why: String| {
            Error::new(
                format!("Cannot start in `{}`: {why}.", start.display()),
                "Name an existing folder with `-C DIR`.",
            )
        };
        let start = start.canonicalize().map_err(|error| unusable(error.to_string()))?;
        if !start.is_dir() {
            return Err(unusable("it is not a folder".into()));
        }
        let nearest_with = |name| start.ancestors().find(|folder| folder.join(name).exists());
        let root = nearest_with(".git").or_else(|| nearest_with(settings::FILE)).unwrap_or(&start);
        Ok(Self { root: root.to_owned(), start })
    }

    /// Which to write of a file's two places: in `.workflow`, if there is such a folder, or in `.arrears`. A
    /// file that is in use stays in use when that folder appears.
    pub(crate) fn project_file<'a>(&self, [shared, own]: [&'a str; 2]) -> &'a str {
        let exists = |path| self.root.join(path).exists();
        if exists(shared) || !exists(own) && self.root.join(".workflow").is_dir() { shared } else { own }
    }

    /// A path from the start folder as seen from the root, if it exists inside the repository.
    pub(crate) fn locate(&self, path: &str) -> Option<String> {
        let found = self.start.join(path).canonicalize().ok().filter(|_| !path.is_empty())?;
        Some(
            Vec::from_iter(found.strip_prefix(&self.root).ok()?.iter().map(|it| it.to_string_lossy()))
                .join("/"),
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    System,
    Fixed(Timestamp),
}

impl Clock {
    pub fn now(self) -> Timestamp {
        match self {
            Self::System => Timestamp::now(),
            Self::Fixed(time) => time,
        }
    }

    /// To the second, as ledgers hold it.
    pub(crate) fn timestamp(self) -> String {
        self.now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
    }

    /// In UTC, so that a keep expires at the same moment on every machine.
    pub fn today(self) -> Date {
        self.now().to_zoned_datetime(TimeZone::UTC).date()
    }
}

/// From the environment, unless it is blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_root_is_marked_by_git_then_by_settings_then_by_the_start() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let start = top.join("app/src");
        fs::create_dir_all(&start).unwrap();
        let root = || Folders::discover(&start).unwrap().root;

        assert_eq!(root(), start);
        fs::write(top.join("app/arrears.toml"), "").unwrap();
        assert_eq!(root(), top.join("app"));
        fs::write(top.join(".git"), "gitdir: elsewhere").unwrap();
        assert_eq!(root(), top);
    }
}

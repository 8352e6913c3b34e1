//! Asking git about a repository that is not trusted.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arrears_process::Limits;

const LIMITS: Limits = Limits { time: Duration::from_secs(60), bytes: 1 << 30 };

/// The paths in the index. An error is a sentence that starts with "git".
pub fn tracked_files(root: &Path) -> Result<Vec<String>, String> {
    let listing = run(root, &["ls-files", "-z"])?;
    let paths = listing.split(|&byte| byte == 0).filter(|path| !path.is_empty());
    Ok(paths.map(|path| String::from_utf8_lossy(path).into_owned()).collect())
}

fn run(root: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let mut git = Command::new("git");
    // The repository's own settings could otherwise name a program for git to start.
    git.args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
    git.current_dir(root).env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
    // A hook that runs arrears sets these, and they may point at another repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let finished = arrears_process::run(&mut git, LIMITS).map_err(|error| format!("git {error}"))?;
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    Err(format!(
        "git failed: {}",
        String::from_utf8_lossy(&finished.stderr).lines().next().unwrap_or_default()
    ))
}

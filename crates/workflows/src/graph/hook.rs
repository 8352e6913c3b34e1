//! The pre-commit hook that keeps the graph up to date.

use std::fs;

use arrears_git::Git;
use arrears_model::paths;

use crate::{Context, Error, Result, files};

const LINE: &str = "arrears graph sync </dev/null >/dev/null 2>&1 || true";

/// Returns where it is. A hook that is there already gets one more line.
pub fn install_hook(context: &Context<'_>) -> Result<String> {
    let root = &context.folders.root;
    let git =
        Git::at(root).ok_or_else(|| Error::new("A hook needs a git repository.", "Run `git init` first."))?;
    let path = git.hook("pre-commit")?;
    let shown = path.strip_prefix(root).unwrap_or(&path).display().to_string();
    let refuse = |why: &str| {
        Error::new(format!("The hook {shown} {why}."), format!("Have your pre-commit hook run `{LINE}`."))
    };
    let folder = path.parent().unwrap_or(root);
    let real = folder.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
    if !real.starts_with(root) && real.iter().all(|it| it != ".git") {
        return Err(refuse("is outside the repository, and may serve others"));
    }
    let text = match files::plain(&path).and_then(fs::read_to_string) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => "#!/bin/sh\n".to_owned(),
        read => read.map_err(|it| refuse(&format!("cannot be read: {it}")))?,
    };
    if text.contains("arrears graph sync") {
        return Ok(shown);
    }
    // The line goes first, since a hook may end in `exec` or `exit`, and its last status decides.
    let start = if text.starts_with("#!") { text.find('\n').map_or(text.len(), |it| it + 1) } else { 0 };
    let (shebang, rest) = text.split_at(start);
    let is_shell = |word: &str| ["sh", "bash", "dash", "zsh", "ksh"].contains(&paths::file_name(word));
    if !shebang.is_empty() && !shebang.split_whitespace().any(is_shell) {
        return Err(refuse("is no shell script"));
    }
    let lines = Vec::from_iter(shebang.lines().chain([LINE, rest]));
    let write = || {
        let is_new = !path.exists();
        fs::create_dir_all(folder)?;
        files::write_atomically(&path, lines.join("\n").as_bytes())?;
        #[cfg(unix)]
        if is_new {
            fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        std::io::Result::Ok(())
    };
    write().map_err(|it| refuse(&format!("cannot be written: {it}")))?;
    Ok(shown)
}

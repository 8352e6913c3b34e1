//! File access that survives a kill, and that a repository cannot redirect with symbolic links.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// Replaces `path` in one step, keeping its permissions. A link there is replaced, not followed.
///
/// Nothing is synced to disk: the rename alone survives a kill, and a sync can take longer than
/// the analysis.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(draft(path.parent().ok_or(ErrorKind::InvalidInput)?, path, bytes)?.persist(path)?)
}

/// A file in `folder` with the permissions of `model`. It vanishes unless it is moved into place.
pub(crate) fn draft(folder: &Path, model: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // `make_in` leaves the mode to the umask, where `tempfile_in` would make the file private.
    let mut draft =
        tempfile::Builder::new().prefix(".arrears-").make_in(folder, |name| File::create_new(name))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(old) = fs::symlink_metadata(model).ok().filter(fs::Metadata::is_file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft.into_temp_path())
}

/// `path`, unless something other than a plain file stands there.
pub(crate) fn plain(path: &Path) -> io::Result<&Path> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_file() => {
            Err(io::Error::other(format!("`{}` is not a plain file", path.display())))
        }
        _ => Ok(path),
    }
}

pub(crate) fn open_to_append(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).read(true).open(plain(path)?)
}

/// The place of `path`, unless a link is on the way, even one that stays inside the repository.
pub(crate) fn unlinked(root: &Path, path: &str) -> io::Result<PathBuf> {
    match Path::new(path).ancestors().find(|part| root.join(part).is_symlink()) {
        Some(link) => Err(io::Error::other(format!("{} is a symbolic link", link.display()))),
        None => Ok(root.join(path)),
    }
}

/// `None` if there is no such file.
pub(crate) fn read_unlinked(root: &Path, path: &str) -> io::Result<Option<Vec<u8>>> {
    match fs::read(plain(&unlinked(root, path)?)?) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Makes a folder whose contents git ignores.
pub(crate) fn ignored_folder(root: &Path, path: &str) -> io::Result<PathBuf> {
    let folder = unlinked(root, path)?;
    fs::create_dir_all(&folder)?;
    let ignore = folder.join(".gitignore");
    if !ignore.exists() {
        write_atomically(&ignore, b"*\n")?;
    }
    Ok(folder)
}

/// Tells contents apart. It is stored, so it must stay the same from release to release.
pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Where `path` leads once links are followed, if that is inside `root`. The file need not exist.
pub(crate) fn resolve_inside(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.is_symlink() => folder.canonicalize()?.join(name),
        _ => path.canonicalize()?,
    };
    if resolved.starts_with(root) {
        Ok(resolved)
    } else {
        Err(io::Error::other("a symbolic link leads out of the repository"))
    }
}

/// A file of the repository. One that is missing is empty.
pub(crate) fn read_if_there(root: &Path, path: &str) -> io::Result<Vec<u8>> {
    match resolve_inside(root, &root.join(path)).and_then(|it| fs::read(plain(&it)?)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read,
    }
}

/// Writes a file of the repository, making its folders. No link is followed out of it.
pub(crate) fn write_inside(root: &Path, path: &str, bytes: &[u8]) -> io::Result<()> {
    let mut place = root.to_owned();
    for part in Path::new(path).components() {
        fs::create_dir_all(&place)?;
        place = resolve_inside(root, &place.join(part))?;
    }
    write_atomically(plain(&place)?, bytes)
}

/// The same, with an error for the user.
pub(crate) fn store(root: &Path, path: &str, bytes: &[u8]) -> Result<()> {
    write_inside(root, path, bytes).map_err(|error| {
        Error::new(
            format!("Cannot write {path}: {error}."),
            "Make its folder a writable one inside the repository.",
        )
    })
}

/// As git does, it takes away the folders that are left empty.
pub(crate) fn remove_with_empty_folders(root: &Path, path: &str) -> io::Result<()> {
    fs::remove_file(root.join(path))?;
    let folders = Path::new(path).ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
    folders.take_while(|folder| fs::remove_dir(root.join(folder)).is_ok()).for_each(drop);
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_rewrite_keeps_the_mode_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();

        write_atomically(&path, b"new").unwrap();

        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn links_are_followed_only_inside_the_root() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let root = top.join("root");
        fs::create_dir(&root).unwrap();
        fs::write(root.join("real"), "").unwrap();
        symlink("real", root.join("alias")).unwrap();
        symlink(&top, root.join("out")).unwrap();

        assert_eq!(resolve_inside(&root, &root.join("alias")).unwrap(), root.join("real"));
        assert_eq!(resolve_inside(&root, &root.join("new")).unwrap(), root.join("new"));
        assert!(resolve_inside(&root, &root.join("out/new")).is_err());
    }
}

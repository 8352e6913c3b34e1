//! The one way in to a repository's files.

mod commit;
mod encoding;
mod ignored;
mod walk;
mod working;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use arrears_git::Git;
use arrears_model::{Change, Gap, paths};
pub use encoding::{Encoding, SNIFF, decode, is_binary};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Folders of installed or cached files, which must not change a result even where nothing ignores them.
const NEVER_LISTED: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".arrears",
    "node_modules",
    "__pycache__",
    "site-packages",
    ".tox",
    ".nox",
];
/// That of FAT.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the folder {}: {source}", path.display())]
    Root { path: PathBuf, source: io::Error },
    #[error("this partial clone lacks {file} as it was at {commit}, so the two sides cannot be compared")]
    NotFetched { file: String, commit: String },
}

/// Whether anything will ask for the contents of a file with this path and size. Git is asked for no others.
pub type Wanted = fn(&str, u64) -> bool;

/// The files of a repository at one moment, in path order.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    root: PathBuf,
    /// `None` for the working tree.
    commit: Option<String>,
    pub files: Vec<Listed>,
    /// Files that git ignores, in folders that it does not. They can keep code alive, but no method that
    /// takes a path gives them out, so that nothing quotes them.
    pub ignored_files: Vec<Listed>,
    /// The outermost folders that git ignores. They are not listed until an import leads into one.
    pub ignored_folders: Vec<String>,
    /// A folder that stands for another checkout, and the root of that.
    mounted: Option<(&'static str, PathBuf)>,
    /// Where the symbolic links that stay inside the repository lead. Links are never read through.
    pub link_targets: Vec<String>,
    /// The links themselves, and submodules whether or not they are checked out.
    pub opaque_paths: Vec<String>,
    /// Submodules and other repositories inside this one.
    pub nested_repositories: Vec<String>,
    /// Submodules whose files are not to be had.
    pub absent_submodules: Vec<String>,
    /// Folders that could not be listed, and `.git` if git could not say what is tracked.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub path: String,
    pub size: u64,
    /// Changes with the contents.
    stamp: u128,
    /// Two listings with the same one have the same contents. A file that was just written has none, since its
    /// clock may be too coarse to show the next write.
    pub version: Option<u128>,
    storage: Storage,
}

#[derive(Clone, Debug)]
enum Storage {
    Disk,
    /// A blob, in a buffer that it shares with others.
    Blob(Arc<Vec<u8>>, Range<usize>),
    /// What an overlay has in its place.
    Edited(Arc<Vec<u8>>),
    /// A blob that nothing will ask for.
    Skipped,
    /// One that is wanted, and that a partial clone lacks.
    NotFetched,
}

impl Listed {
    fn on_disk(path: String, metadata: Option<fs::Metadata>) -> Self {
        let modified =
            metadata.as_ref().and_then(|data| data.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            path,
            size: metadata.as_ref().map_or(0, |data| data.len()),
            version: metadata.as_ref().and_then(version),
            stamp: modified.map_or(0, |time| time.as_nanos()),
            storage: Storage::Disk,
        }
    }

    fn edit(&mut self, bytes: &[u8]) {
        (self.size, self.stamp) = (bytes.len() as u64, xxh3_128(bytes));
        self.version = Some(self.stamp);
        self.storage = Storage::Edited(Arc::new(bytes.to_vec()));
    }

    fn under(self, folder: &str) -> Self {
        Self { path: format!("{folder}/{}", self.path), ..self }
    }
}

fn version(file: &fs::Metadata) -> Option<u128> {
    // Unlike the time of the last write, that of the last change cannot be set back.
    #[cfg(unix)]
    let (changed, identity) = {
        use std::os::unix::fs::MetadataExt;
        let since = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        (UNIX_EPOCH.checked_add(since)?, file.ino())
    };
    #[cfg(not(unix))]
    let (changed, identity) = (file.modified().ok()?, 0);
    let parts = [changed.duration_since(UNIX_EPOCH).ok()?.as_nanos() as u64, file.len(), identity];
    (changed.elapsed().ok()? > COARSEST_CLOCK).then(|| xxh3_128(parts.map(u64::to_le_bytes).as_flattened()))
}

/// Whether these bytes only stand for a file that Git LFS holds.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(LFS_POINTER)
}

impl Snapshot {
    /// These files, and those of a working tree as if it stood in `folder`.
    pub fn with(&self, folder: &'static str, other: Self) -> Self {
        let mut joint = Self { mounted: Some((folder, other.root)), ..self.clone() };
        joint.files.extend(other.files.into_iter().map(|it| it.under(folder)));
        joint.ignored_files.extend(other.ignored_files.into_iter().map(|it| it.under(folder)));
        joint.sort();
        joint
    }

    /// These files as they would be after some changes. Nothing is written.
    pub fn overlaid(&self, changes: &[Change]) -> Self {
        let mut overlay = self.clone();
        let after = BTreeMap::from_iter(changes.iter().map(|it| (it.path.as_str(), it.after.as_ref())));
        overlay.files.retain_mut(|file| {
            if let Some(Some(bytes)) = after.get(file.path.as_str()) {
                file.edit(bytes);
            }
            after.get(file.path.as_str()) != Some(&None)
        });
        overlay
    }

    /// These files with the text that an editor has for some. One that it has never saved is added.
    pub fn with_buffers(&self, buffers: &BTreeMap<String, String>) -> Self {
        let mut all = self.clone();
        let is_new = |path: &&String| {
            can_be_listed(path)
                && !self.lists(path)
                && !self.root.join(path).exists()
                && !self.ignored_folders.iter().any(|it| paths::is_within(path, it))
        };
        all.files.extend(buffers.keys().filter(is_new).map(|it| Listed::on_disk(it.clone(), None)));
        all.sort();
        for file in &mut all.files {
            if let Some(text) = buffers.get(&file.path) {
                file.edit(text.as_bytes());
            }
        }
        all
    }

    fn sort(&mut self) {
        self.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }

    fn file(&self, path: &str) -> Option<&Listed> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &self.files[at])
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_working_tree(&self) -> bool {
        self.commit.is_none()
    }

    /// Changes whenever a file is added, removed or written.
    pub fn fingerprint(&self) -> String {
        self.fingerprint_of(|_| true)
    }

    pub fn fingerprint_of(&self, counts: impl Fn(&str) -> bool) -> String {
        let mut hash = Xxh3::new();
        for file in self.files.iter().filter(|it| counts(&it.path)) {
            hash.update(file.path.as_bytes());
            hash.update(&file.size.to_le_bytes());
            hash.update(&file.stamp.to_le_bytes());
        }
        format!("{:016x}", hash.digest())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|it| it.path.as_str())
    }

    pub fn lists(&self, path: &str) -> bool {
        self.file(path).is_some()
    }

    /// Whether a sparse checkout leaves the file out, so that it is read from git and cannot be edited.
    pub fn is_left_out(&self, path: &str) -> bool {
        self.is_working_tree()
            && self.file(path).is_some_and(|it| !matches!(it.storage, Storage::Disk | Storage::Edited(_)))
    }

    /// Whether `path` is a listed file, or a folder with one.
    pub fn holds(&self, path: &str) -> bool {
        self.files.iter().any(|file| paths::is_within(&file.path, path))
    }

    pub fn has_state(&self, path: &str) -> bool {
        self.state(path).is_some()
    }

    /// A file that arrears keeps in the repository. Like the settings, it is today's whichever commit is read.
    pub fn read_state(&self, path: &str) -> Option<String> {
        decode(fs::read(self.state(path).filter(|it| it.is_file())?).ok()?)
    }

    /// The names in a folder of such files, in order.
    pub fn list_state(&self, folder: &str) -> Vec<String> {
        let entries = self.state(folder).into_iter().flat_map(fs::read_dir).flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
        names.sort();
        names
    }

    fn state(&self, path: &str) -> Option<PathBuf> {
        self.root.join(path).canonicalize().ok().filter(|it| it.starts_with(&self.root))
    }

    pub fn read_text(&self, path: &str) -> Option<String> {
        decode(self.read_bytes(path).ok()?)
    }

    /// The start of a file that may be huge, as text.
    pub fn text_up_to(&self, path: &str, most: u64) -> Option<String> {
        decode(self.read(self.file(path)?, most).ok()?)
    }

    pub fn read_bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read(self.file(path).ok_or(io::ErrorKind::NotFound)?, u64::MAX)
    }

    /// The same, also for a file of a commit that the analysis did not ask for.
    pub fn read_any(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_bytes(path).or_else(|error| {
            let (git, commit) = Git::at(&self.root).zip(self.commit.as_ref()).ok_or(error)?;
            git.file(commit, path).map_err(io::Error::other)?.ok_or(io::ErrorKind::NotFound.into())
        })
    }

    /// The first `most` bytes of a file.
    pub fn read(&self, file: &Listed, most: u64) -> io::Result<Vec<u8>> {
        let length = file.size.min(most) as usize;
        match &file.storage {
            Storage::Blob(buffer, range) => Ok(buffer[range.clone()][..length].to_vec()),
            Storage::Edited(bytes) => Ok(bytes[..length].to_vec()),
            Storage::Skipped => Err(io::ErrorKind::NotFound.into()),
            Storage::NotFetched => Err(io::Error::other("this partial clone has not fetched it")),
            Storage::Disk => {
                let mut bytes = Vec::with_capacity(length + 1);
                // `take` also spares the system calls with which `File` would ask for the size again.
                fs::File::open(self.on_disk(&file.path))?.take(most).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        let mounted = self.mounted.as_ref();
        let mounted = mounted.and_then(|(folder, root)| Some(root.join(paths::relative_to(path, folder)?)));
        mounted.unwrap_or_else(|| self.root.join(path))
    }
}

fn can_be_listed(path: &str) -> bool {
    !path.split('/').any(|part| NEVER_LISTED.contains(&part))
}

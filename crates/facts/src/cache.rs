//! Results that are worth keeping from run to run: what a file says, and what history shows.
//!
//! Each repository has one *pack*: the extractor's version, and then entries, each a key, a checksum, a
//! length and a value. New entries are appended. Whatever is wrong with a pack only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const VERSION: &[u8] = env!("EXTRACTOR_VERSION").as_bytes();
const HEADER: usize = 16 + 8 + 4;
/// A pack is rewritten once it is this many times what a run uses, and this much more.
const GROWTH: (usize, usize) = (4, 16 << 20);
/// Past either, the packs that were used longest ago are deleted.
const MOST_BYTES: u64 = 1 << 30;
const MOST_PACKS: usize = 200;

#[derive(Default)]
pub struct Cache {
    is_on: bool,
    pack: Option<PathBuf>,
    /// The pack is read when it is first asked for something.
    stored: OnceLock<Stored>,
    /// This run asks for few of the entries that the next may need, so those that it leaves unused are kept.
    is_partial: bool,
    fresh: Mutex<FxHashMap<u128, Arc<[u8]>>>,
}

struct Stored {
    bytes: Vec<u8>,
    /// Where each entry is, and whether this run has used it.
    index: FxHashMap<u128, (Range<usize>, AtomicBool)>,
    /// The pack can be appended to.
    is_sound: AtomicBool,
}

impl Stored {
    fn read(pack: &Path) -> Self {
        let bytes = pack.is_file().then(|| fs::read(pack).ok()).flatten();
        let bytes = bytes.filter(|bytes| bytes.starts_with(VERSION)).unwrap_or_default();
        let (mut index, mut at) = (FxHashMap::default(), VERSION.len());
        while let Some((key, _, value)) = bytes.get(at..).and_then(split_entry) {
            let end = at + HEADER + value.len();
            index.insert(key, (at..end, AtomicBool::new(false)));
            at = end;
        }
        Self { is_sound: AtomicBool::new(at == bytes.len()), bytes, index }
    }
}

impl Cache {
    pub fn off() -> Self {
        Self::default()
    }

    /// One that lasts for this run, so that two snapshots share their parsing.
    pub fn in_memory() -> Self {
        Self { is_on: true, ..Self::default() }
    }

    /// The cache in `folder` for the repository at `root`.
    pub fn open(folder: &Path, root: &Path) -> Self {
        let name = format!("{:016x}.bin", xxh3_64(root.as_os_str().as_encoded_bytes()));
        Self { pack: Some(folder.join("packs").join(name)), ..Self::in_memory() }
    }

    /// For a run that has most of what it needs in memory.
    pub fn partial_if(self, is_partial: bool) -> Self {
        Self { is_partial, ..self }
    }

    /// What `work` gave when it was last asked with this key. A failure is not kept.
    pub(crate) fn remember<T: Serialize + DeserializeOwned, E>(
        &self,
        key: &[&[u8]],
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if !self.is_on {
            return work();
        }
        let mut hash = Xxh3::new();
        for part in key {
            hash.update(&part.len().to_le_bytes());
            hash.update(part);
        }
        let key = hash.digest128();
        if let Some(known) = self.recall(key) {
            return Ok(known);
        }
        let value = work()?;
        if let (Some(entry), Ok(mut fresh)) = (make_entry(key, &value), self.fresh.lock()) {
            fresh.insert(key, entry);
        }
        Ok(value)
    }

    fn recall<T: DeserializeOwned>(&self, key: u128) -> Option<T> {
        let fresh = self.fresh.lock().ok()?.get(&key).cloned();
        if let Some(entry) = fresh {
            return read_entry(&entry);
        }
        let pack = self.pack.as_ref()?;
        let stored = self.stored.get_or_init(|| Stored::read(pack));
        let (place, is_used) = stored.index.get(&key)?;
        let value = read_entry(&stored.bytes[place.clone()]);
        is_used.store(value.is_some(), Relaxed);
        stored.is_sound.fetch_and(value.is_some(), Relaxed);
        value
    }

    /// Writes what this run added.
    pub fn save(&self) -> io::Result<()> {
        let (Some(pack), Some(stored), Ok(fresh)) = (&self.pack, self.stored.get(), self.fresh.lock()) else {
            return Ok(());
        };
        let folder = pack.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let used = stored.index.values().filter(|(_, is_used)| is_used.load(Relaxed));
        let used: Vec<_> = used.map(|(place, _)| &stored.bytes[place.clone()]).collect();
        let fresh: Vec<&[u8]> = fresh.values().map(|entry| &entry[..]).collect();
        let needed: usize = used.iter().chain(&fresh).map(|entry| entry.len()).sum();
        let has_room = self.is_partial || stored.bytes.len() <= needed * GROWTH.0 + GROWTH.1;
        if stored.is_sound.load(Relaxed)
            && has_room
            && let Ok(mut file) = File::options().append(true).open(pack)
        {
            // One write, so that another run's entries cannot come between.
            file.write_all(&fresh.concat())?;
            // Only the order of eviction depends on it.
            _ = file.set_modified(SystemTime::now());
        } else {
            fs::create_dir_all(folder)?;
            // A CI job may well keep its cache inside the checkout.
            fs::write(folder.join(".gitignore"), "*\n")?;
            let mut draft = tempfile::Builder::new().suffix(".bin").tempfile_in(folder)?;
            let mut writer = io::BufWriter::with_capacity(1 << 18, draft.as_file_mut());
            [VERSION].iter().chain(&used).chain(&fresh).try_for_each(|bytes| writer.write_all(bytes))?;
            writer.into_inner()?;
            draft.persist(pack)?;
        }
        if fresh.is_empty() { Ok(()) } else { evict(folder, MOST_PACKS, MOST_BYTES) }
    }
}

fn make_entry(key: u128, value: &impl Serialize) -> Option<Arc<[u8]>> {
    let mut entry = postcard::to_extend(value, vec![0; HEADER]).ok()?;
    let (checksum, length) = (xxh3_64(&entry[HEADER..]), u32::try_from(entry.len() - HEADER).ok()?);
    entry[..HEADER]
        .copy_from_slice(&[&key.to_le_bytes()[..], &checksum.to_le_bytes(), &length.to_le_bytes()].concat());
    Some(entry.into())
}

/// The key, the checksum and the value of the first entry.
fn split_entry(bytes: &[u8]) -> Option<(u128, u64, &[u8])> {
    let (key, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let value = rest.get(..u32::from_le_bytes(*length) as usize)?;
    Some((u128::from_le_bytes(*key), u64::from_le_bytes(*checksum), value))
}

fn read_entry<T: DeserializeOwned>(entry: &[u8]) -> Option<T> {
    let (_, checksum, value) = split_entry(entry)?;
    (xxh3_64(value) == checksum).then(|| postcard::from_bytes(value).ok())?
}

/// The newest pack stays, however large it is.
fn evict(folder: &Path, most_packs: usize, most_bytes: u64) -> io::Result<()> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let (path, metadata) = entry.and_then(|it| Ok((it.path(), it.metadata()?))).ok()?;
        (path.extension()? == "bin").then_some((metadata.modified().ok()?, metadata.len(), path))
    };
    let mut packs: Vec<_> = fs::read_dir(folder)?.filter_map(describe).collect();
    packs.sort_unstable();
    let mut total = 0;
    for (newer, (_, size, path)) in packs.iter().rev().enumerate() {
        total += size;
        if newer >= most_packs || (newer > 0 && total > most_bytes) {
            // Another run may have got there first.
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The value for a key in a new run, which would work out `otherwise`.
    fn run(folder: &Path, key: &str, otherwise: u32) -> u32 {
        let cache = Cache::open(folder, Path::new("repository"));
        let value = cache.remember(&[key.as_bytes()], || Ok::<_, ()>(otherwise)).unwrap();
        cache.save().unwrap();
        value
    }

    #[test]
    fn entries_of_earlier_runs_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let values =
            [("a", 1), ("b", 2), ("a", 3), ("b", 4)].map(|(key, value)| run(folder.path(), key, value));
        assert_eq!(values, [1, 2, 1, 2]);
    }

    #[test]
    fn a_pack_that_is_damaged_anywhere_is_rebuilt() {
        let folder = tempfile::tempdir().unwrap();
        run(folder.path(), "a", 1);
        let pack = Cache::open(folder.path(), Path::new("repository")).pack.unwrap();
        let sound = fs::read(&pack).unwrap();
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 0x10;
            for damaged in [&flipped[..], &sound[..at]] {
                fs::write(&pack, damaged).unwrap();
                assert_eq!([run(folder.path(), "a", 2), run(folder.path(), "a", 3)], [2, 2], "at {at}");
            }
        }
    }

    #[test]
    fn the_oldest_packs_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["old.bin", "middle.bin", "new.bin", "other.txt"];
        for (name, age) in names.iter().zip(1..) {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(&[0; 10]).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        let left = || names.map(|name| folder.path().join(name).exists());
        evict(folder.path(), 2, 100).unwrap();
        assert_eq!(left(), [false, true, true, true]);
        evict(folder.path(), 2, 5).unwrap();
        assert_eq!(left(), [false, false, true, true]);
    }
}

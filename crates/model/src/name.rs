//! Interned text. The largest tables are mostly names, so one is four bytes, and two compare as numbers.

use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{fmt, ops};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Its number depends on which thread came first. So its order and its hash are those of its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(NonZeroU32);

type Shard = FxHashMap<&'static str, Name>;

/// By number, each text with its hash. None is ever freed.
static TEXTS: boxcar::Vec<(&'static str, u32)> = boxcar::Vec::new();
static SHARDS: [Mutex<Shard>; 64] = [const { Mutex::new(Shard::with_hasher(FxBuildHasher)) }; _];

thread_local! {
    /// Most names were met a moment ago, and need no lock.
    static RECENT: [Cell<Option<(u32, Name)>>; 8192] = const { [const { Cell::new(None) }; _] };
}

fn hash_of(text: &str) -> u32 {
    FxBuildHasher.hash_one(text) as u32
}

/// By other bits than a table or `RECENT` goes by.
fn shard(hash: u32) -> MutexGuard<'static, Shard> {
    SHARDS[(hash >> 26) as usize].lock().unwrap_or_else(PoisonError::into_inner)
}

impl Name {
    /// `None` if nothing has this name, so that no table can hold it.
    pub fn from_existing(text: &str) -> Option<Self> {
        shard(hash_of(text)).get(text).copied()
    }

    #[inline]
    pub fn as_str(&self) -> &'static str {
        self.entry().0
    }

    #[inline]
    fn entry(self) -> &'static (&'static str, u32) {
        &TEXTS[self.0.get() as usize - 1]
    }

    fn intern(text: &str, hash: u32) -> Self {
        let mut shard = shard(hash);
        shard.get(text).copied().unwrap_or_else(|| {
            // An empty box points at no memory, and that sends a vectorised `memcmp` down a very slow path.
            let text: &'static str = if text.is_empty() { &" "[..0] } else { Box::leak(text.into()) };
            let name = Self(NonZeroU32::MIN.saturating_add(TEXTS.push((text, hash)) as u32));
            shard.insert(text, name);
            name
        })
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        let hash = hash_of(text);
        RECENT.with(|recent| {
            let slot = &recent[hash as usize % recent.len()];
            let known = slot.get().filter(|it| it.0 == hash && it.1 == text);
            let name = known.map_or_else(|| Self::intern(text, hash), |it| it.1);
            slot.set(Some((hash, name)));
            name
        })
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl Default for Name {
    fn default() -> Self {
        static EMPTY: LazyLock<Name> = LazyLock::new(|| "".into());
        *EMPTY
    }
}

impl ops::Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl PartialEq<String> for Name {
    fn eq(&self, other: &String) -> bool {
        self.as_str() == other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.entry().1);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

/// Only the cache holds names, and its format lends them.
impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&str>::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_one_name_on_every_thread_and_names_sort_as_text() {
        let all = || Vec::from_iter((0..20_000).rev().map(|it| Name::from(format!("name {it:05}"))));
        let (ours, theirs) = std::thread::scope(|scope| {
            let (theirs, ours) = (scope.spawn(all), all());
            (ours, theirs.join().unwrap())
        });
        assert!(ours == theirs && ours.is_sorted_by(|a, b| a > b) && ours[0] == "name 19999");
        assert_eq!(["name 00000", "name 20000"].map(Name::from_existing), [ours.last().copied(), None]);
    }
}

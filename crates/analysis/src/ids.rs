//! The IDs of claims, findings and questions.

use xxhash_rust::xxh3::xxh3_64;

pub fn fingerprint(prefix: char, parts: &[&str]) -> String {
    format!("{prefix}-{:016x}", xxh3_64(parts.join("\0").as_bytes()))
}

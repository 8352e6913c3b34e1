//! Tells a page that arrears wrote from one that a person wrote or edited.

use xxhash_rust::xxh3::xxh3_64;

const CHECKSUM: &str = "<!-- arrears.checksum ";

/// Git may have changed the line endings.
fn without_returns(page: &[u8]) -> Vec<u8> {
    page.iter().copied().filter(|&it| it != b'\r').collect()
}

pub(crate) fn is_same(one: &[u8], other: &[u8]) -> bool {
    without_returns(one) == without_returns(other)
}

/// Markdown, with a last line that no edit leaves true.
pub(crate) fn with_checksum(page: &str) -> String {
    format!("{page}\n{CHECKSUM}{:016x} -->\n", xxh3_64(&without_returns(page.as_bytes())))
}

/// Whether nobody's work is lost if `new`, which has a checksum, takes the place of `old`.
pub(crate) fn can_replace(old: &[u8], new: &[u8]) -> bool {
    let Ok(old) = String::from_utf8(without_returns(old)) else { return false };
    match old.rsplit_once(&format!("\n{CHECKSUM}")) {
        Some((page, _)) => with_checksum(page) == old,
        None => old.is_empty() || is_same(with_checksum(&old).as_bytes(), new),
    }
}

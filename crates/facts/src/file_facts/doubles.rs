//! The lines on which a test replaces part of the product.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use arrears_model::{FactKind, FileFact};

use arrears_ir::Lines;

const SIGNS: &[&str] = &[
    ".doMock(",
    ".mock(",
    ".patch(",
    ".spyOn(",
    "@Mock",
    "@Spy",
    "@patch(",
    " mock(",
    " patch(",
    "mockStatic(",
    "monkeypatch.setattr(",
    "patch.object(",
    "sinon.stub(",
];

static FINDER: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(SIGNS).expect("the signs are few and short"));

/// Each is on the line of its first argument, or of the field that it annotates.
pub fn find(text: &str) -> Vec<FileFact> {
    let mut lines = None;
    let file_fact = |found: aho_corasick::Match| {
        let target = text.len() - text[found.end()..].trim_start().len();
        FileFact::new(lines.get_or_insert_with(|| Lines::new(text)).of(target as u32), "", FactKind::Double)
    };
    FINDER.find_iter(text).map(file_fact).collect()
}

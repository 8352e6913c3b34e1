//! From a path or glob on the command line to the `path` of a keep.

use arrears_analysis::PathPattern;
use arrears_model::paths;

use crate::{Context, Error, Result};

const FORMS: &str =
    "Give a file, a folder or a quoted glob in the repository, or the ID of a claim or a finding.";

/// `None` if the text is an ID.
pub(super) fn from_root(context: &Context<'_>, text: &str) -> Result<Option<String>> {
    let (root, start) = (&context.folders.root, &context.folders.start);
    let whole = start.join(text);
    let is_id = ["c-", "f-", "q-"].iter().any(|it| text.starts_with(it))
        || text.chars().all(|it| it.is_ascii_hexdigit());
    if text.is_empty() || (is_id && !text.contains(['/', '*']) && !whole.exists()) {
        return Ok(None);
    }
    // What exists is no glob, even with a name like `app/[id]`.
    let pattern = whole
        .ancestors()
        .find_map(|it| Some((it.canonicalize().ok()?, whole.strip_prefix(it).ok()?)))
        .and_then(|(existing, rest)| {
            let parts =
                existing.strip_prefix(root).ok()?.iter().map(|it| globset::escape(&it.to_string_lossy()));
            paths::join(&Vec::from_iter(parts).join("/"), &rest.to_string_lossy())
        });
    let pattern = pattern.ok_or_else(|| Error::new(format!("`{text}` is outside the repository."), FORMS))?;
    let matcher = PathPattern::new(&pattern);
    if !arrears_facts::working_tree(root)?.paths().any(|it| matcher.covers(it)) {
        return Err(Error::new(format!("`{text}` matches no file that arrears reads."), FORMS));
    }
    Ok(Some(if pattern.is_empty() { ".".to_owned() } else { pattern }))
}

//! The other ways in which people write a path.

use arrears_model::{Keep, paths};
use arrears_vfs::Snapshot;

use super::matches_any;

/// As a glob with forward slashes. What matches as it is written stays as it is, since a backslash can
/// also be an escape.
pub(super) fn path(written: &str, snapshot: &Snapshot) -> String {
    let Some(plain) = paths::join("", written.trim()).filter(|it| !it.is_empty()) else {
        return written.to_owned();
    };
    match () {
        // A name like `app/[id].tsx` is no glob.
        _ if snapshot.holds(&plain) => globset::escape(&plain),
        _ if plain == written || matches_any(written, snapshot) => written.to_owned(),
        // Its backslashes may be escapes, in a path that has been renamed.
        _ if written.contains('/') && written.contains('\\') && !matches_any(&plain, snapshot) => {
            written.to_owned()
        }
        _ => plain,
    }
}

pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// It also takes `path::symbol`, as `arrears why` does.
pub(super) fn keep(written: &Keep, snapshot: &Snapshot) -> Keep {
    let joined = written.path.split_once(':').filter(|(file, _)| {
        written.symbol.is_none()
            && !paths::extension(file).is_empty()
            && !matches_any(&written.path, snapshot)
    });
    let (file, symbol) = match joined {
        Some((file, symbol)) => (file, Some(symbol.trim_start_matches(':').to_owned())),
        None => (written.path.as_str(), written.symbol.clone()),
    };
    Keep { path: path(file, snapshot), symbol, ..written.clone() }
}

/// For a dotted path such as `shop.cart.rebate`, the one file or folder that the longest start of it
/// names, and the rest.
pub(super) fn module(dotted: &str, snapshot: &Snapshot) -> Option<(String, Option<String>)> {
    let parts =
        Vec::from_iter(dotted.trim_start_matches("crate::").split(['.', ':']).filter(|it| !it.is_empty()));
    if dotted.contains('/') || !dotted.contains(['.', ':']) {
        return None;
    }
    (1..=parts.len()).rev().find_map(|length| {
        let (module, rest) = (parts[..length].join("/"), parts[length..].join("."));
        let is_it = |path: &&str| {
            let outer = paths::without_extension(path).strip_suffix(&module);
            outer.is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        let mut places = snapshot.paths().flat_map(paths::ancestors).filter(is_it);
        let place = places.next().filter(|first| places.all(|it| it == *first))?;
        Some((globset::escape(place), Some(rest).filter(|it| !it.is_empty())))
    })
}

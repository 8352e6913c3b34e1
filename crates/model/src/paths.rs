//! Repository paths: relative to the root, separated by `/`, with `""` for the root itself.

use std::collections::BTreeSet;

/// For text this short, a plain loop is several times faster than `rfind`.
fn last(text: &str, byte: u8) -> Option<usize> {
    text.bytes().rposition(|it| it == byte)
}

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    &path[..last(path, b'/').unwrap_or(0)]
}

pub fn file_name(path: &str) -> &str {
    last(path, b'/').map_or(path, |slash| &path[slash + 1..])
}

/// What follows the last dot of the file name. A leading dot starts no extension.
pub fn extension(path: &str) -> &str {
    let name = file_name(path);
    last(name, b'.').filter(|&dot| dot > 0).map_or("", |dot| &name[dot + 1..])
}

pub fn without_extension(path: &str) -> &str {
    match extension(path).len() {
        0 => path,
        length => &path[..path.len() - length - 1],
    }
}

/// The file name up to its first dot, not counting a leading one.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.char_indices().skip(1).find(|&(_, c)| c == '.').map_or(name, |(dot, _)| &name[..dot])
}

/// `path` as seen from `folder`, if it lies inside.
pub fn relative_to<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Whether `path` is `folder` or lies inside it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || relative_to(path, folder).is_some()
}

/// `folder`, then each folder above it, ending with the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// The folder for the child modules of a file, in a language that has those.
pub fn children_of(path: &str) -> &str {
    if matches!(stem(path), "lib" | "main" | "mod") { parent(path) } else { without_extension(path) }
}

/// The way from `folder` to `path`, with `..` where it has to climb.
pub fn route(folder: &str, path: &str) -> String {
    let ways = ancestors(folder).enumerate();
    ways.filter_map(|(climbs, common)| Some("../".repeat(climbs) + relative_to(path, common)?))
        .next()
        .unwrap_or_default()
}

/// `relative` as seen from the root, or `None` if it climbs out of the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = String::with_capacity(folder.len() + relative.len() + 12);
    path.push_str(folder);
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(parent(&path).len()),
            _ => {
                if !path.is_empty() {
                    path.push('/');
                }
                path.push_str(part);
            }
        }
    }
    Some(path)
}

/// Whether the imports of one file lead to another, given the files that each imports.
pub fn leads<I>(from: &str, to: &str, imported: impl Fn(&str) -> I) -> bool
where
    I: IntoIterator<Item = String>,
{
    let (mut seen, mut pending) = (BTreeSet::from([from.to_owned()]), vec![from.to_owned()]);
    while let Some(file) = pending.pop().filter(|_| !seen.contains(to)) {
        pending.extend(imported(&file).into_iter().filter(|it| seen.insert(it.clone())));
    }
    seen.contains(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_normalises_and_stays_inside() {
        assert_eq!(join("a/b", "../c/./d.ts").as_deref(), Some("a/c/d.ts"));
        assert_eq!(join("", "./x/").as_deref(), Some("x"));
        assert_eq!(join("a", "../../x"), None);
    }

    #[test]
    fn a_leading_dot_belongs_to_the_name() {
        assert_eq!((stem("a/.eslintrc.json"), extension("a/.eslintrc")), (".eslintrc", ""));
        assert_eq!((stem("a/b.test.ts"), without_extension("a.b/c.d.ts")), ("b", "a.b/c.d"));
    }

    #[test]
    fn a_folder_does_not_hold_paths_that_only_start_alike() {
        assert!(is_within("src/a.ts", "src") && is_within("src", ""));
        assert!(!is_within("src2/a.ts", "src"));
    }
}

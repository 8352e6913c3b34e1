//! The names of one day's pages: `2030-06-15.md`, and beside one that must stay, `2030-06-15_run2.md`.

use arrears_model::paths;

const MARK: &str = "_run";

/// `first` and those that follow it.
pub(super) fn all<'a>(first: &'a str, extension: &'a str) -> impl Iterator<Item = String> + 'a {
    let stem = first.strip_suffix(extension).unwrap_or(first);
    [first.to_owned()].into_iter().chain((2..u32::MAX).map(move |it| format!("{stem}{MARK}{it}{extension}")))
}

/// The first name of a page's day, and the page's number on that day.
pub(super) fn split(path: &str) -> (String, u32) {
    let numbered = || {
        let (stem, rest) = path.rsplit_once(MARK).filter(|_| paths::file_name(path).contains(MARK))?;
        let extension = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        Some((format!("{stem}{extension}"), rest.strip_suffix(extension)?.parse().ok()?))
    };
    numbered().unwrap_or_else(|| (path.to_owned(), 1))
}

//! Where design documents go, and which of them a run wrote.

use std::fs;

use arrears_model::wording::kebab;
use arrears_model::{DESIGN_MARK, Prospect, REPORT_MARK, paths};

use crate::files::read_if_there;
use crate::{Context, Error, Result, files};

const FOLDER: &str = "docs/plans";

pub fn is_one(path: &str) -> bool {
    paths::parent(path) == FOLDER && path.contains("-prospector-")
}

/// Each path with the ID of its candidate. `run` tells the run from any other.
pub fn of_run(context: &Context<'_>, run: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(context.folders.root.join(FOLDER)).into_iter().flatten().flatten();
    let all =
        entries.map(|it| format!("{FOLDER}/{}", it.file_name().to_string_lossy())).filter(|it| is_one(it));
    let mut own = Vec::from_iter(all.filter_map(|path| {
        let text = arrears_vfs::decode(read_if_there(&context.folders.root, &path).ok()?)?;
        let candidate = text.strip_prefix(&format!("{DESIGN_MARK} {run} "))?.split(' ').next()?.to_owned();
        Some((path, candidate))
    }));
    own.sort();
    own
}

/// Returns its path. It replaces nothing, and a run that writes the same page again gets the same path.
pub fn write(context: &Context<'_>, run: &str, prospect: &Prospect, page: &str) -> Result<String> {
    let (candidate, topic) = prospect
        .chosen()
        .map(|(candidate, lead)| (candidate.id.as_str(), kebab(&lead.topic, "friction")))
        .unwrap_or_default();
    let page = page.strip_prefix(REPORT_MARK).map_or(page, str::trim_start);
    let (root, text) = (&context.folders.root, format!("{DESIGN_MARK} {run} {candidate} -->\n{page}"));
    let name = |count: u32| {
        let clash = if count == 1 { String::new() } else { format!("-{count}") };
        format!("{FOLDER}/{}-prospector-{topic}-design{clash}.md", prospect.date)
    };
    let _lock = crate::runs::Store::of(root).lock("designs");
    let is_free = |path: &String| {
        root.join(path).symlink_metadata().is_err()
            || read_if_there(root, path).is_ok_and(|it| it == text.as_bytes())
    };
    let path = (1..u32::MAX).map(name).find(is_free).unwrap_or_default();
    files::write_inside(root, &path, text.as_bytes()).map(|()| path.clone()).map_err(|error| {
        Error::new(
            format!("Cannot write {path}: {error}."),
            "Make its folder a writable one inside the repository, and go on with `--continue`.",
        )
    })
}

//! Files of JSON lines that are kept in git. A line that cannot be read is reported, and written back as it was.

use serde::de::DeserializeOwned;

use crate::files::read_if_there;
use crate::runs::document::{self, Unreadable};
use crate::{Context, Error, Result, files};

pub(crate) struct Line<T> {
    pub text: String,
    /// From 1.
    pub number: usize,
    /// `None` if it is damaged.
    pub record: Option<T>,
}

/// Line by line, so that one stray byte does not make Latin-1 of the whole file. `None` for binary data.
pub(crate) fn decode(bytes: Vec<u8>) -> Option<String> {
    if bytes.contains(&0) {
        return arrears_vfs::decode(bytes);
    }
    bytes.split_inclusive(|&it| it == b'\n').map(|line| arrears_vfs::decode(line.to_vec())).collect()
}

/// A line with no `schema` was written by hand or by another tool, and is taken for the current one.
pub(crate) fn read<T: DeserializeOwned>(
    context: &Context<'_>,
    file: &str,
    schema: &str,
) -> Result<Vec<Line<T>>> {
    let unreadable =
        |why: String| Error::new(format!("Cannot read {file}: {why}."), "Restore it from git, or remove it.");
    let bytes = read_if_there(&context.folders.root, file).map_err(|it| unreadable(it.to_string()))?;
    let text = decode(bytes).ok_or_else(|| unreadable("it holds binary data".to_owned()))?;
    let line = |(text, number): (&str, usize)| match document::parse(text.as_bytes(), schema) {
        Err(why @ Unreadable::Newer(_)) => Err(why.needs_upgrade(file)),
        read => Ok(Line {
            text: text.to_owned(),
            number,
            record: read.ok().or_else(|| serde_json::from_str(text).ok()),
        }),
    };
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()).map(line).collect()
}

pub(crate) fn report_damage<T>(context: &Context<'_>, file: &str, lines: &[Line<T>]) {
    for Line { number, .. } in lines.iter().filter(|it| it.record.is_none()) {
        (context.warn)(&format!("Line {number} of {file} is damaged. It is ignored and left in place."));
    }
}

pub(crate) fn write(
    context: &Context<'_>,
    file: &str,
    lines: impl IntoIterator<Item = String>,
) -> Result<()> {
    let text = String::from_iter(lines.into_iter().map(|it| it + "\n"));
    files::store(&context.folders.root, file, text.as_bytes())
}

/// Writes the lines back as they were, with one more.
pub(crate) fn append<T: serde::Serialize>(
    context: &Context<'_>,
    file: &str,
    lines: Vec<Line<T>>,
    record: &T,
) -> Result<()> {
    let added = serde_json::to_string(record).expect("a record has only string keys");
    write(context, file, lines.into_iter().map(|it| it.text).chain([added]))
}

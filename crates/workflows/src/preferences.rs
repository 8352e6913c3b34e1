//! The user's own `config.toml`, which no repository controls.

use std::{fs, io};

use serde::de::DeserializeOwned;
use toml_edit::DocumentMut;

use crate::{Context, Error, Result, files};

const FILE: &str = "config.toml";

fn unusable(context: &Context<'_>, why: impl std::fmt::Display) -> Error {
    let path = context.config_folder.clone().unwrap_or_default().join(FILE);
    Error::new(
        format!("Cannot use {}: {why}.", path.display()),
        "Correct it, or set ARREARS_CONFIG_DIR to another folder.",
    )
}

fn read(context: &Context<'_>) -> Result<DocumentMut> {
    let bytes = match context.config_folder.as_ref().map(|it| fs::read(it.join(FILE))) {
        Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(unusable(context, error)),
        read => read.and_then(io::Result::ok).unwrap_or_default(),
    };
    let text = arrears_vfs::decode(bytes).ok_or_else(|| unusable(context, "it holds binary data"))?;
    text.parse().map_err(|it: toml_edit::TomlError| unusable(context, it.message().trim()))
}

pub(crate) fn get(context: &Context<'_>, table: &str, key: &str) -> Result<Option<String>> {
    Ok(read(context)?.get(table).and_then(|it| it.get(key)?.as_str()).map(str::to_owned))
}

/// A whole table. One that is missing is empty.
pub(crate) fn table<T: DeserializeOwned + Default>(context: &Context<'_>, name: &str) -> Result<T> {
    let all = read(context)?
        .to_string()
        .parse::<toml::Table>()
        .map_err(|it| unusable(context, it.message().trim()))?;
    let own = all.get(name).cloned().map(toml::Value::try_into).transpose();
    own.map(Option::unwrap_or_default).map_err(|it: toml::de::Error| {
        unusable(context, format!("under `[{name}]`, {}", it.message().trim()))
    })
}

pub(crate) fn set(context: &Context<'_>, table: &str, key: &str, value: &str) -> Result<()> {
    let folder =
        context.config_folder.as_ref().ok_or_else(|| unusable(context, "there is no home folder"))?;
    let mut document = read(context)?;
    let own = document.entry(table).or_insert(toml_edit::table()).as_table_like_mut();
    own.ok_or_else(|| unusable(context, format!("`{table}` is no table")))?
        .insert(key, toml_edit::value(value));
    // The file may be a link into the user's own collection of settings.
    let path = folder.join(FILE).canonicalize().unwrap_or(folder.join(FILE));
    let written = fs::create_dir_all(folder)
        .and_then(|()| files::write_atomically(&path, document.to_string().as_bytes()));
    written.map_err(|it| unusable(context, it))
}

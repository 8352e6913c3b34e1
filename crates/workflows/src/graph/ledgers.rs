//! The ledgers of the workflows: a node for each record, linked to the files that it names.

use std::fs;
use std::path::Path;

use arrears_model::{Confidence, Material, Relation};
use serde_json::Value;

use super::Builder;
use crate::files::read_if_there;

const FOLDERS: &[&str] = &[".arrears", ".workflow/issues"];
/// Where a record of each ledger says what it is about.
const LABELS: &[&str] = &["/title", "/trigger", "/fingerprint/friction_type", "/branch", "/date"];

pub fn add(builder: &mut Builder, root: &Path) {
    for folder in FOLDERS {
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let files = entries.map(|it| format!("{folder}/{}", it.file_name().to_string_lossy()));
        for file in files.filter(|it| it.ends_with(".jsonl")) {
            let text = read_if_there(root, &file).ok().and_then(arrears_vfs::decode).unwrap_or_default();
            builder.file(&file, Material::Ledger);
            let records =
                (1..).zip(text.lines()).filter_map(|(line, it)| Some((line, serde_json::from_str(it).ok()?)));
            records.for_each(|(line, it)| record(builder, &file, line, &it));
        }
    }
}

fn record(builder: &mut Builder, file: &str, line: u32, record: &Value) {
    let name = record["id"].as_str().map_or_else(|| line.to_string(), str::to_owned);
    let (id, label) = (format!("{file}#{name}"), LABELS.iter().find_map(|it| record.pointer(it)?.as_str()));
    builder.node(&id, label.unwrap_or(&name), Material::Ledger, (file, line));
    builder.link(file, Relation::Contains, &id, Confidence::Resolved);
    let mut pending = vec![record];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => builder.mention(&id, text),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
}

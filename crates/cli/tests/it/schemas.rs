//! Keeps `docs/schemas` in step with the types. `ARREARS_BLESS=1` rewrites the files.

use std::fs;
use std::path::Path;

use arrears_model::{Collection, Settings};
use arrears_workflows::ErrorReport;
use arrears_workflows::collect::{Leads, Options};
use arrears_workflows::keep::Kept;
use arrears_workflows::runs::{Event, Invocation, RunList};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use serde_json::Value;

/// The schema of something that arrears writes.
fn written<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// The schema of a document that names itself in its `schema` field.
fn document<T: JsonSchema>(name: &str) -> Value {
    let mut schema = written::<T>();
    schema["title"] = name.into();
    schema["properties"]["schema"]["const"] = name.into();
    schema
}

#[test]
fn the_published_schemas_are_current() {
    let schemas = [
        ("collect.json", document::<Collection>(Collection::SCHEMA)),
        ("error.json", document::<ErrorReport>(ErrorReport::SCHEMA)),
        ("event.json", written::<Event>()),
        ("keep.json", document::<Kept>(Kept::SCHEMA)),
        ("leads.json", document::<Leads>(Leads::SCHEMA)),
        ("run.json", document::<Invocation<Options>>(Invocation::SCHEMA)),
        ("runs.json", document::<RunList>(RunList::SCHEMA)),
        ("settings.json", schema_for!(Settings).to_value()),
    ];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/schemas");
    for (file, schema) in schemas {
        let (path, current) = (folder.join(file), arrears_render::json(&schema));
        if std::env::var("ARREARS_BLESS").is_ok_and(|value| value == "1") {
            fs::write(&path, &current).unwrap();
        }
        let published = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(
            published == current,
            "docs/schemas/{file} is stale: run `ARREARS_BLESS=1 cargo test schemas`"
        );
    }
}

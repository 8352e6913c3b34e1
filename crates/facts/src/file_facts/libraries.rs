//! The runtime and the dependencies of a project in Ruby, PHP or .NET.

use arrears_model::{FactKind, FileFact, paths};
use serde_json::Value;

pub fn read(path: &str, text: &str) -> Vec<FileFact> {
    match paths::file_name(path) {
        "Gemfile" => text.lines().zip(1..).filter_map(gem).collect(),
        "composer.json" => composer(text).unwrap_or_default(),
        name if name.ends_with(".csproj") => dotnet(text).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn gem((line, at): (&str, u32)) -> Option<FileFact> {
    let mut parts = line.trim().split(['"', '\'']);
    match (parts.next()?.trim_end_matches([' ', '(']), parts.next()?) {
        ("gem", name) => Some(FileFact::new(at, name, FactKind::Library)),
        ("ruby", version) if version.contains(|it: char| it.is_ascii_digit()) => {
            Some(FileFact::runtime(at, line, "ruby", version, version.starts_with('>')))
        }
        _ => None,
    }
}

fn composer(text: &str) -> Option<Vec<FileFact>> {
    let document: Value = serde_json::from_str(text).ok()?;
    let required =
        ["require", "require-dev"].into_iter().filter_map(|it| document.get(it)?.as_object()).flatten();
    let file_fact = |(name, range): (&String, &Value)| match range.as_str() {
        Some(range) if name == "php" => FileFact::runtime(1, range, "php", range, true),
        _ => FileFact::new(1, name, FactKind::Library),
    };
    Some(required.map(file_fact).collect())
}

fn dotnet(text: &str) -> Option<Vec<FileFact>> {
    let document = arrears_ir::xml::parse(text).ok()?;
    let file_fact = |node: roxmltree::Node| match node.tag_name().name() {
        "TargetFramework" | "TargetFrameworks" => {
            node.text().map(|it| FileFact::runtime(1, it, ".NET", it, false))
        }
        "PackageReference" => node.attribute("Include").map(|it| FileFact::new(1, it, FactKind::Library)),
        "Project" => node.attribute("Sdk").map(|it| FileFact::new(1, it, FactKind::Library)),
        _ => None,
    };
    Some(document.descendants().filter_map(file_fact).collect())
}

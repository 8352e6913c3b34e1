//! Gradle's version catalogs, whose libraries a build script takes as `libs.some.alias`.

use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::project::Project;
use arrears_ir::{Problem, json};

pub fn is_one(path: &str) -> bool {
    path.ends_with("gradle/libs.versions.toml")
}

pub fn parse(reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = json::parse_toml(reader.out.text)?;
    let bundled = Vec::from_iter(json::strings(&document["bundles"]).map(accessor));
    let section = reader.find("[libraries]", 0);
    // A dotted key is read as a table, which is no library.
    let libraries = json::fields(&document["libraries"])
        .filter(|(_, it)| it.is_string() || it["module"].is_string() || it["name"].is_string());
    let single = libraries.filter(|it| !bundled.contains(&accessor(it.0)));
    let shared = single.map(|(alias, _)| reader.declare(alias, section, Purpose::Shared)).collect();
    Ok(Manifest { shared, is_lockable: false, ..reader.blank() })
}

pub fn is_taken(project: &Project, entry: &Declared) -> bool {
    let wanted = accessor(&entry.name);
    let files = project.tree.files().zip(project.sources);
    let scripts = files
        .filter(|((_, path), _)| path.contains("gradle") || path.contains("build") || path.ends_with(".kt"));
    let words = Vec::from_iter(scripts.flat_map(|(_, it)| &it.ir.mentions).map(|it| it.text.as_str()));
    let takes = |word: &&str| {
        let rest = word.split_once("libs.").map_or(*word, |it| it.1);
        rest.len() >= wanted.len()
            && accessor(rest).strip_prefix(&wanted).is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    // With no script that uses it, the catalog is there for other builds.
    words.iter().any(takes) || !words.iter().any(|it| it.contains("libs."))
}

fn accessor(alias: &str) -> String {
    alias.replace(['-', '_'], ".").to_lowercase()
}

//! Procedural macros and build scripts: which files they are, and the names that their strings may become.

use arrears_ir::project::Project;
use arrears_ir::{Builder, Computed, OwnIds, Sign, text};
use arrears_model::FileId;
use rustc_hash::FxHashSet;

use super::manifest::CargoFields;

/// The roots of the crates that write code, and of the libraries that those use.
pub fn roots(project: &Project, own: OwnIds) -> FxHashSet<FileId> {
    let mut imports = project.files_in(own.language).flat_map(|(file, _)| &project.ir(file).computed_imports);
    // Most build scripts only link libraries and set flags.
    let includes_output = imports.any(|it| matches!(it.specifier, Computed::Generated));
    let (mut roots, mut libraries) = (FxHashSet::default(), Vec::new());
    for (_, package) in project.packages_of(own.ecosystem) {
        let fields = CargoFields::of(package);
        libraries.extend(fields.is_macro.then_some(package.name.as_str()));
        if includes_output {
            roots.extend(fields.build_script.iter().filter_map(|it| project.tree.file_in(&package.root, it)));
            libraries.extend(fields.build_dependencies.iter().map(String::as_str));
        }
    }
    while let Some(name) = libraries.pop() {
        for (id, package) in project.packages_of(own.ecosystem).filter(|(_, it)| it.name == name) {
            let root = CargoFields::of(package).library_root(project.tree, &package.root);
            if root.is_some_and(|it| roots.insert(it)) {
                let used = project.dependencies.iter().filter(|it| {
                    it.package == id && it.purpose != arrears_ir::manifest::Purpose::Development
                });
                libraries.extend(used.map(|it| it.alias_of.unwrap_or(it.name).as_str()));
            }
        }
    }
    roots
}

/// Notes the names, and the parts of names, in a string that could be code or a piece of it.
pub fn note_string(out: &mut Builder, value: &str, offset: u32) {
    let is_word = value.chars().all(|c| text::is_identifier_char(c) || matches!(c, '{' | '}' | ':'));
    let is_code = value.contains([';', '(']) || value.contains("::") || value.contains("{{");
    if !(is_word || is_code) || value.starts_with("cargo:") {
        return;
    }
    let shape = with_holes(value);
    let is_part = |c| text::is_identifier_char(c) || c == '*';
    let mut previous = "";
    for piece in shape.split_inclusive(|c| !is_part(c)) {
        let name = piece.trim_end_matches(|c| !is_part(c));
        let before = &shape[..piece.as_ptr() as usize - shape.as_ptr() as usize];
        if name == "*" && before.ends_with("::") {
            out.clue(Sign::SpellsWithin(previous.into()), offset);
        } else if name.contains(|c| c != '*')
            && (is_word || name.contains('*') || name.contains('_') || name.contains(char::is_uppercase))
        {
            // A string may be continued by another.
            let start = if before.is_empty() && name.starts_with('_') { "*" } else { "" };
            let end = if before.len() + name.len() == shape.len() && name.ends_with('_') { "*" } else { "" };
            out.clue(Sign::Spells(format!("{start}{name}{end}").into()), offset);
        }
        if !name.is_empty() {
            previous = name;
        }
    }
    if shape.ends_with("::") {
        out.clue(Sign::SpellsWithin(previous.into()), offset);
    }
}

/// A format string with `*` for each field.
fn with_holes(format: &str) -> String {
    let plain = format.replace("{{", " ").replace(['*', '$'], " ").replace("\\n", " ").replace("\\t", " ");
    let mut parts = plain.split('{');
    let mut shape = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('}').filter(|(field, _)| !field.contains(char::is_whitespace)) {
            Some((_, rest)) => shape.extend([if shape.ends_with('*') { "" } else { "*" }, rest]),
            None => shape.extend([" ", part]),
        }
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_fields_are_holes() {
        assert_eq!(with_holes("{{ on_{0}{kind}(*x) }}"), "  on_*( x) }}");
    }
}

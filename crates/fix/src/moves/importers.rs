//! Writes imports, and points those of other files to where their names have gone.

use std::collections::BTreeMap;

use arrears_ir::edit::TextEdit;
use arrears_ir::top_level::ImportedName;
use arrears_model::paths;

use super::draft::Draft;
use super::sheet::{Result, Sheet};

/// How a file would spell another. It goes by its own import that leads nearest to that, or else by those of `like`.
fn specifier(draft: &Draft, sheet: &Sheet, target: &str, like: &str) -> Result<String> {
    let (style, package) = (sheet.style()?, |path: &str| {
        draft.file_id(path).ok().map(|it| draft.repository.facts.file(it).package)
    });
    let nearness = |path: &str| {
        (
            path == like,
            paths::ancestors(paths::parent(path)).filter(|it| paths::is_within(target, it)).count(),
        )
    };
    let mut own = Vec::from_iter(draft.imports_of(&sheet.path).filter(|it| {
        package(it.1) == package(target) && draft.repository.registry.language_of(it.1).is_some()
    }));
    own.sort_by_key(|it| std::cmp::Reverse(nearness(it.1)));
    let (theirs, dotted) = (draft.importers_of(like), draft.dotted_name(like));
    let theirs = theirs.iter().filter(|it| package(&it.0) == package(like)).map(|it| (it.1.as_str(), like));
    let usual = if style.has_dotted_names() { &dotted } else { "./" };
    let spelled = own
        .into_iter()
        .chain(theirs)
        .chain([(usual, like)])
        .find_map(|it| style.specifier(&sheet.path, target, it.into()));
    spelled.ok_or_else(|| format!("{} has no way to spell {target}", sheet.path))
}

/// Has a file import names from another of the repository.
pub fn import(draft: &mut Draft, path: &str, target: &str, like: &str, names: &[ImportedName]) -> Result<()> {
    let module = specifier(draft, &draft.sheet(path)?, target, like)?;
    draft.link(path, &module, target);
    add(draft, path, &module, names)
}

/// Where imports have no dotted names, those of types and those that pass names on each have their own place.
pub fn add(draft: &mut Draft, path: &str, module: &str, names: &[ImportedName]) -> Result<()> {
    let is_dotted = draft.sheet(path)?.style()?.has_dotted_names();
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        let is_apart = name.is_passed_on && !is_dotted;
        kinds.entry((is_apart, name.is_type && !is_apart)).or_default().push(name.clone());
    }
    for ((is_passed_on, _), names) in kinds {
        let sheet = draft.sheet(path)?;
        let code = sheet.style()?.statements(module, &names);
        let edit = match is_passed_on {
            true => after_the_imports(&sheet, &code),
            false => joined(&sheet, module, &names)?
                .or_else(|| among_its_like(draft, &sheet, module, &names[0], &code)),
        };
        let first = || match &sheet.syntax.new_import {
            Some(place) => TextEdit::replace(place.span.clone(), place.with.replace("{import}", &code)),
            None => TextEdit::replace(sheet.text.len()..sheet.text.len(), format!("{code}\n")),
        };
        draft.write(path, sheet.with(vec![edit.unwrap_or_else(first)]));
    }
    Ok(())
}

/// The imports that come before the first declaration.
fn leading(sheet: &Sheet) -> impl Iterator<Item = &ImportedName> + Clone {
    let end =
        sheet.top.statements.iter().find(|it| !it.declares.is_empty()).map_or(usize::MAX, |it| it.span.start);
    sheet.top.imports.iter().filter(move |it| {
        it.statement.start < end && it.guard.is_none() && (!it.is_nested || it.is_passed_on)
    })
}

fn below(sheet: &Sheet, import: &ImportedName, code: String) -> TextEdit {
    let at = sheet.line_end(import.statement.end);
    TextEdit::replace(at..at, code)
}

fn after_the_imports(sheet: &Sheet, code: &str) -> Option<TextEdit> {
    let last = leading(sheet).last()?;
    Some(below(sheet, last, format!("{}{code}", if last.is_passed_on { "\n" } else { "\n\n" })))
}

/// Into the statement that the file has for the module, if that is a plain one.
fn joined(sheet: &Sheet, module: &str, names: &[ImportedName]) -> Result<Option<TextEdit>> {
    let (style, kind) = (sheet.style()?, names[0].is_type);
    let Some(first) =
        leading(sheet).find(|it| it.module == module && it.is_type == kind && style.joins_names())
    else {
        return Ok(None);
    };
    let peers = Vec::from_iter(leading(sheet).filter(|it| it.statement == first.statement).cloned());
    let is_plain =
        peers.iter().all(|it| it.takes.as_ref() == Some(&it.name) && !it.is_passed_on && it.is_type == kind)
            && !sheet.text[first.statement.clone()].contains(sheet.syntax.comment);
    Ok(is_plain.then(|| {
        TextEdit::replace(first.statement.clone(), style.statements(module, &[&peers, names].concat()))
    }))
}

/// Among the imports of the same package or folder, in the order of the alphabet.
fn among_its_like(
    draft: &Draft,
    sheet: &Sheet,
    module: &str,
    name: &ImportedName,
    code: &str,
) -> Option<TextEdit> {
    let is_dotted = sheet.style().ok()?.has_dotted_names();
    let family = |module: &str| match is_dotted {
        true => module.split('.').next().unwrap_or_default().to_owned(),
        false => module.split_inclusive('/').next().unwrap_or_default().to_owned(),
    };
    let is_of_types =
        |own: &ImportedName| leading(sheet).filter(|it| it.statement == own.statement).all(|it| it.is_type);
    let alike = leading(sheet).filter(|it| !it.is_nested && is_of_types(it) == name.is_type);
    let mut kin = alike.clone().filter(|it| family(&it.module) == family(module));
    if let Some(before) =
        kin.clone().filter(|it| *it.module <= *module || is_dotted && it.takes.is_none()).last()
    {
        return Some(below(sheet, before, format!("\n{code}")));
    }
    if let Some(next) = kin.next() {
        return Some(TextEdit::replace(next.statement.start..next.statement.start, format!("{code}\n")));
    }
    // A package of another kind starts a section.
    let last = alike.last().or(leading(sheet).filter(|it| !it.is_nested).last())?;
    let is_apart = module.starts_with('.') || draft.target(&sheet.path, &last.module).is_none();
    Some(below(sheet, last, format!("{}{code}", if is_apart { "\n\n" } else { "\n" })))
}

/// Points the imports that a file has of `source` to the `homes` of their names. Those that are now its own go.
pub fn redirect(draft: &mut Draft, path: &str, source: &str, homes: &BTreeMap<&str, &str>) -> Result<()> {
    let sheet = draft.sheet(path)?;
    let home_of = |draft: &Draft, it: &ImportedName| {
        homes.get(it.takes.as_deref()?).copied().filter(|_| draft.target(path, &it.module) == Some(source))
    };
    let (mut runs, imports) = (BTreeMap::<_, BTreeMap<_, Vec<_>>>::new(), &sheet.top.imports);
    for import in imports {
        let Some(home) = home_of(draft, import) else { continue };
        if home == path && (import.takes.as_ref() != Some(&import.name) || import.is_passed_on) {
            return Err(format!("{path} renames or passes on `{}`", import.name));
        }
        let indent = &sheet.text
            [sheet.text[..import.statement.start].rfind('\n').map_or(0, |it| it + 1)..import.statement.start];
        if !indent.trim().is_empty() {
            return Err(format!("the import of `{}` in {path} shares its line", import.name));
        }
        // The new statements follow all those in a row that are for the same module.
        let mut end = import.statement.end;
        for next in imports.iter().filter(|it| it.module == import.module) {
            end = if next.statement.start > end
                && sheet.text[end..next.statement.start].trim_start_matches('\r').strip_prefix('\n')
                    == Some(indent)
            {
                next.statement.end
            } else {
                end
            };
        }
        runs.entry((sheet.line_end(end), indent)).or_default().entry(home).or_default().push(import.clone());
    }
    let (mut edits, mut joining) = (Vec::new(), Vec::new());
    for ((at, indent), by_home) in runs {
        let mut code = String::new();
        for (home, names) in by_home.into_iter().filter(|it| it.0 != path) {
            let module = specifier(draft, &sheet, home, source)?;
            draft.link(path, &module, home);
            if indent.is_empty()
                && names.iter().all(|it| !it.is_nested)
                && sheet.header().any(|it| it.module == module)
            {
                joining.push((module, names));
            } else {
                code.extend(
                    sheet
                        .style()?
                        .statements(&module, &names)
                        .lines()
                        .map(|line| format!("\n{indent}{line}")),
                );
            }
        }
        edits.extend((!code.is_empty()).then(|| TextEdit::replace(at..at, code)));
    }
    draft.write(path, sheet.with(edits));
    let sheet = draft.sheet(path)?;
    let old = sheet.top.imports.iter().filter(|it| home_of(draft, it).is_some());
    draft.write(path, sheet.with(old.map(|it| TextEdit::cut(it.span.clone())).collect()));
    joining.into_iter().try_for_each(|(module, names)| add(draft, path, &module, &names))
}

/// Leaves the usual gap between the imports of a file and its code.
pub fn space_out(draft: &mut Draft, path: &str) -> Result<()> {
    let sheet = draft.sheet(path)?;
    let Some(first) = sheet.top.statements.iter().find(|it| !it.declares.is_empty()) else { return Ok(()) };
    let end =
        sheet.header().map(|it| sheet.line_end(it.statement.end)).filter(|&it| it <= first.span.start).max();
    if let Some(end) = end.filter(|&it| sheet.text[it..first.span.start].trim().is_empty()) {
        let gap = sheet.style()?.gap_before(&sheet.text[first.span.clone()]);
        draft.write(path, sheet.with(vec![TextEdit::replace(end..first.span.start, gap)]));
    }
    Ok(())
}

//! Splits a file into others of its package, which share all its names.

use arrears_ir::edit::{Import, TextEdit};
use arrears_model::paths;

use super::draft::Draft;
use super::sheet::{Homes, Result, Sheet, destinations};

pub fn split(draft: &mut Draft, sheet: &Sheet, homes: &Homes) -> Result<()> {
    for home in destinations(homes) {
        if paths::parent(home) != paths::parent(&sheet.path)
            || paths::extension(home) != paths::extension(&sheet.path)
        {
            return Err("a move to another package changes what is exported".to_owned());
        }
        draft.create(
            home,
            &sheet.path,
            sheet.with(sheet.cuts_for_a_part(|at| homes.get(&at) == Some(&home))),
        )?;
        drop_imports(draft, home, |it| !it.is_used || it.name == "_")?;
    }
    draft.write(
        &sheet.path,
        sheet.with(homes.keys().map(|&at| TextEdit::cut(sheet.top.statements[at].span.clone())).collect()),
    );
    drop_imports(draft, &sheet.path, |it| !it.is_used)
}

fn drop_imports(draft: &mut Draft, path: &str, is_idle: impl Fn(&Import) -> bool) -> Result<()> {
    let sheet = draft.sheet(path)?;
    // An import whose name is a guess is listed twice, and goes only if neither guess is used.
    let imports = &sheet.syntax.imports;
    let is_sure = |it: &&Import| {
        !imports.iter().any(|other| other.span == it.span && !is_idle(other))
            || it.module.as_ref().is_some_and(|it| is_plain(it))
    };
    let idle = imports.iter().filter(|it| is_idle(it)).filter(is_sure);
    draft.write(path, sheet.with(idle.map(|it| TextEdit::cut(it.span.clone())).collect()));
    Ok(())
}

/// Whether the last part of a path is a name, as that of nearly every package is.
fn is_plain(module: &str) -> bool {
    let name = paths::file_name(module);
    arrears_ir::text::is_identifier(name)
        && !name.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit())
}

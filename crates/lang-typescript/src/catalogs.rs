//! `pnpm-workspace.yaml`. Its catalogs give versions, and install nothing.

use std::sync::Arc;

use arrears_ir::edit::{Cuts, Group};
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader, cuts};
use arrears_ir::text::settings;
use arrears_ir::{Problem, yaml};

use crate::manifest::{NpmFields, PATCHED};

pub const FILE: &str = "pnpm-workspace.yaml";

pub fn parse(reader: &mut Reader) -> Result<Manifest, Problem> {
    let text = reader.out.text;
    let documents = yaml::parse(text, 1).map_err(|(_, reason)| Problem::new(reason))?;
    let patches =
        Vec::from_iter(documents.iter().filter_map(|it| it.get(PATCHED)).flat_map(|it| it.entries()));
    let patched =
        patches.iter().filter_map(|(key, file)| Some((key.text()?.to_owned(), file.text()?.to_owned())));
    let details = Arc::new(NpmFields { patched: patched.collect(), ..NpmFields::default() });
    let mut manifest = Manifest { is_lockable: false, details: Some(details), ..reader.blank() };
    for document in &documents {
        let named = document.get("catalogs").into_iter().flat_map(|it| it.entries()).map(|it| &*it.1);
        let entries = document.get("catalog").into_iter().chain(named).flat_map(|it| it.entries());
        let declare = |(key, _): &(std::rc::Rc<yaml::Node>, _)| {
            Some(Declared::new(key.text()?, key.line as u32, Purpose::Shared))
        };
        manifest.shared.extend(entries.filter_map(declare));
        let forced = document.get("overrides").into_iter().flat_map(|it| it.entries());
        manifest.overridden.extend(forced.filter_map(|it| it.0.text()).map(str::to_owned));
    }
    settings::scan(reader.out.vocabulary, text, &mut |word, form| {
        let offset = reader.out.offset_of(word);
        let line = reader.out.line(offset);
        if manifest.shared.iter().all(|it| it.line != line)
            && patches.iter().all(|it| it.0.line != line as usize)
        {
            reader.out.mention(word, form, offset);
        }
    });
    Ok(manifest)
}

/// `None` unless each entry has a line of its own.
pub fn without_patches(text: &str, keys: &[&str]) -> Option<Cuts> {
    let (documents, lines) = (yaml::parse(text, 1).ok()?, cuts::line_spans(text));
    let (heading, table) =
        documents.iter().flat_map(|it| it.entries()).find(|it| it.0.text() == Some(PATCHED))?;
    let (mut cuts, mut spans, mut above) = (Cuts::new("#"), Vec::new(), heading.line);
    for (key, file) in table.entries() {
        let line = lines.get(key.line - 1).filter(|_| key.line > above && file.line == key.line)?;
        spans.push(line.clone());
        keys.contains(&key.text()?).then(|| cuts.cut(line.clone()));
        above = key.line;
    }
    let whole = lines.get(heading.line - 1)?.start..spans.last()?.end;
    cuts.groups.push(Group::block(spans).holding_up(whole));
    Some(cuts)
}

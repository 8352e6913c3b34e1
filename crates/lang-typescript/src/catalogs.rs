//! `pnpm-workspace.yaml`. Its catalogs give versions, and install nothing.

use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::text::settings;
use arrears_ir::{Problem, yaml};

pub const FILE: &str = "pnpm-workspace.yaml";

pub fn parse(reader: &mut Reader) -> Result<Manifest, Problem> {
    let text = reader.out.text;
    let documents = yaml::parse(text, 1).map_err(|(_, reason)| Problem::new(reason))?;
    let mut manifest = Manifest { is_lockable: false, ..reader.blank() };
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
        if manifest.shared.iter().all(|it| it.line != reader.out.line(offset)) {
            reader.out.mention(word, form, offset);
        }
    });
    Ok(manifest)
}

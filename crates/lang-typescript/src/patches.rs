//! The patches that pnpm, Bun and patch-package apply to what they install.

use arrears_ir::Patched;
use arrears_ir::project::Project;
use arrears_model::paths;

use crate::manifest::NpmFields;

pub fn of(project: &Project) -> Vec<Patched> {
    let (tree, mut patches) = (project.tree, Vec::new());
    for ((file, path), source) in tree.files().zip(project.sources) {
        let Some(manifest) = source.manifest.as_deref() else { continue };
        let fields = manifest.details.as_ref().and_then(|it| it.downcast_ref::<NpmFields>());
        let Some((fields, owner)) = fields.zip(project.package_at(manifest.ecosystem, path)) else {
            continue;
        };
        let folder = paths::parent(path);
        patches.extend(fields.patched.iter().filter_map(|(key, patch)| {
            let name = key.rsplit_once('@').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or(key);
            let entry = Some((file, key.clone()));
            Some(Patched { owner, key: name.into(), file: tree.file(&paths::join(folder, patch)?)?, entry })
        }));
        if fields.scripts.iter().any(|(_, command)| command.contains("patch-package")) {
            let home = paths::join(folder, "patches").unwrap_or_default();
            patches.extend(tree.under(&home).filter_map(|(file, name)| {
                Some(Patched { owner, key: package_in(name)?.as_str().into(), file, entry: None })
            }));
        }
    }
    patches
}

/// `parent++@scope+name+1.0.0.patch` changes `@scope/name`.
fn package_in(file_name: &str) -> Option<String> {
    let (first, rest) = file_name.strip_suffix(".patch")?.rsplit("++").next()?.split_once('+')?;
    Some(if first.starts_with('@') {
        format!("{first}/{}", rest.split_once('+')?.0)
    } else {
        first.to_owned()
    })
}

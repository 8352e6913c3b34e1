//! The distributions in a `site-packages` folder, and the modules of the standard library.

use std::collections::BTreeSet;

use arrears_ir::installed::{Disk, Installed, Installs};
use arrears_ir::spelling::kebab_case;
use arrears_ir::text::is_identifier;
use arrears_model::paths;

use crate::requirement::requirement_name;
use crate::resolve::is_standard;

pub struct SitePackages;

impl Installs for SitePackages {
    fn folders(&self, disk: &dyn Disk, package: &str) -> Vec<String> {
        let inside = disk.list(package).into_iter().map(|it| format!("{package}/{it}"));
        let own = inside.filter(|it| disk.read(&format!("{it}/pyvenv.cfg")).is_some());
        let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(|it| disk.variable(it));
        let folders_in = |environment: String| {
            let versions =
                disk.list(&format!("{environment}/lib")).into_iter().filter(|it| it.starts_with("py"));
            let libraries = versions.map(|it| format!("lib/{it}")).chain(["Lib".to_owned()]);
            libraries.map(move |it| format!("{environment}/{it}/site-packages"))
        };
        own.chain(active).flat_map(folders_in).collect()
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let names = disk.list(folder);
        if names.iter().any(|it| it == "os.py") {
            return names.iter().filter_map(|it| standard_module(folder, it)).collect();
        }
        let records = names.iter().filter(|it| it.ends_with(".dist-info"));
        records.flat_map(|it| distribution(disk, folder, it).unwrap_or_default()).collect()
    }

    fn is_local(&self, specifier: &str) -> bool {
        specifier.starts_with('.') || is_standard(specifier.split('.').next().unwrap_or_default())
    }
}

fn standard_module(folder: &str, name: &str) -> Option<Installed> {
    let module = name.strip_suffix(".py").unwrap_or(name);
    is_standard(module).then(|| Installed {
        package: String::new(),
        version: paths::file_name(folder).trim_start_matches("python").to_owned(),
        module: module.to_owned(),
        path: format!("{folder}/{name}"),
        requires: Some(Vec::new()),
        ..Installed::default()
    })
}

fn distribution(disk: &dyn Disk, folder: &str, record: &str) -> Option<Vec<Installed>> {
    let [metadata, files] = ["METADATA", "RECORD"].map(|it| disk.read(&format!("{folder}/{record}/{it}")));
    let (metadata, files) = (metadata?, files?);
    let headers =
        |key| metadata.lines().take_while(|it| !it.is_empty()).filter_map(move |it| it.strip_prefix(key));
    // What is needed only with an extra, or on some platforms, is left out.
    let requires = headers("Requires-Dist: ").filter(|it| !it.contains(';')).filter_map(requirement_name);
    let requires = Vec::from_iter(requires.map(kebab_case));
    let (package, version) = (kebab_case(headers("Name: ").next()?), headers("Version: ").next()?);

    let files = BTreeSet::from_iter(files.lines().filter_map(|it| it.split(',').next()));
    let is_code = |it: &&&str| matches!(paths::extension(it), "py" | "so" | "pyd");
    // A folder with no `__init__.py` is a namespace, which distributions share.
    let top = |file: &&'_ str| {
        let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
        let mut packages = folders.filter(|it| files.contains(format!("{it}/__init__.py").as_str()));
        packages.next().unwrap_or(file).to_owned()
    };
    let describe = |path: String| {
        let module = path.split('.').next()?.replace('/', ".");
        module.split('.').all(is_identifier).then(|| Installed {
            package: package.clone(),
            version: version.to_owned(),
            module,
            path: format!("{folder}/{path}"),
            requires: Some(requires.clone()),
            ..Installed::default()
        })
    };
    Some(
        BTreeSet::from_iter(files.iter().filter(is_code).map(top)).into_iter().filter_map(describe).collect(),
    )
}

//! `arrears learn`: summarises the installed libraries into `.arrears/libraries`.

use std::path::PathBuf;

use arrears_facts::LearnedModule;
use arrears_ir::SUMMARIES;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Error, Result, files, settings};

/// What `arrears learn` wrote.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Learning {
    pub schema: &'static str,
    /// The folder that holds the summaries.
    pub folder: &'static str,
    pub libraries: Vec<LearnedLibrary>,
    /// Dependencies that are declared, and not installed.
    pub missing: Vec<String>,
}

impl Learning {
    pub const SCHEMA: &str = "arrears.learn/1";
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LearnedLibrary {
    /// The name by which it is imported.
    pub module: String,
    pub package: String,
    pub versions: Vec<String>,
    pub file: String,
    /// How many members it can name.
    pub names: usize,
    /// Why it may still reach any member of what it is given. Such objects stay in doubt.
    pub open: Option<String>,
}

pub fn learn(context: &Context<'_>, from: &[PathBuf]) -> Result<Learning> {
    let root = &context.folders.root;
    let folders = Vec::from_iter(from.iter().map(|it| context.folders.start.join(it)));
    if let Some((given, _)) = from.iter().zip(&folders).find(|it| !it.1.is_dir()) {
        return Err(Error::new(format!("`{}` is not a folder.", given.display()), WHERE));
    }
    let (snapshot, settings) = (arrears_facts::working_tree(root)?, settings::load(root)?);
    let learned = arrears_facts::learn(root, &snapshot, &settings, &folders, context.progress)?;
    if learned.modules.is_empty() && !learned.missing.is_empty() {
        let missing = arrears_model::wording::list_some(learned.missing, 5);
        return Err(Error::new(
            format!("None of the dependencies is installed: {missing}."),
            format!("Install them, and run this again. {WHERE}"),
        ));
    }
    for it in &learned.modules {
        files::store(root, &it.path, it.summary.text().as_bytes())?;
    }
    let describe = |it: &LearnedModule| LearnedLibrary {
        module: it.module.clone(),
        package: it.summary.package.clone(),
        versions: it.summary.versions.clone(),
        file: it.path.clone(),
        names: it.summary.names.split_ascii_whitespace().count(),
        open: why_open(it, &learned.modules),
    };
    let libraries = learned.modules.iter().map(describe).collect();
    Ok(Learning { schema: Learning::SCHEMA, folder: SUMMARIES, libraries, missing: learned.missing })
}

const WHERE: &str =
    "`--from DIR` names the folder that holds them, such as `site-packages`, `node_modules` or one of jars.";

fn why_open(first: &LearnedModule, all: &[LearnedModule]) -> Option<String> {
    let (mut line, mut next) = (vec![first], 0);
    while let Some(&module) = line.get(next) {
        if let Some(place) = module.summary.reflects.as_ref().filter(|_| !module.is_reviewed) {
            return Some(format!("it may call any member at {place}"));
        }
        let folder = arrears_model::paths::parent(&module.path);
        for need in &module.summary.needs {
            let Some(needed) = all.iter().find(|it| it.module == *need && it.path.starts_with(folder)) else {
                return Some(format!("it needs `{need}`, which is not installed"));
            };
            line.extend(line.iter().all(|it| it.path != needed.path).then_some(needed));
        }
        next += 1;
    }
    None
}

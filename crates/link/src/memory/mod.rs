//! What one linking leaves for the next, so that an edit inside a function relinks only that file.
//!
//! The code of a file is linked from that file, the interfaces of the others and some tables. While those two stay
//! as they were, so does every ID, and the edges of an unchanged file still hold. Any other edit links all anew.

mod interface;

use std::sync::Arc;

use arrears_ir::project::{Project, Source};
use arrears_ir::resolver::Resolution;
use arrears_model::{FileTraits, LanguageId, SymbolId};

use crate::value::Values;

/// Each part is by file, and is empty or `None` where it has to be made anew.
#[derive(Default)]
pub struct Memory {
    pub(crate) paths: Vec<String>,
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) resolutions: Arc<Vec<Vec<Resolution>>>,
    pub(crate) imported: Arc<Vec<Vec<Values>>>,
    pub(crate) tables: Tables,
    pub(crate) code: Vec<Option<Arc<crate::pipeline::LinkedCode>>>,
    pub(crate) texts: crate::resources::Texts,
    pub(crate) relinked: usize,
}

/// What may change though no interface does.
#[derive(Default, PartialEq)]
pub(crate) struct Tables {
    pub traits: Vec<FileTraits>,
    pub published: Vec<bool>,
    pub languages: Vec<(LanguageId, bool)>,
    pub hierarchy: Vec<(SymbolId, Vec<SymbolId>, Vec<crate::hierarchy::OutsideBase>)>,
    pub rivals: crate::rivals::Rivals,
    pub libraries: crate::libraries::Standing,
    pub first_exprs: Vec<u32>,
}

impl Memory {
    /// How many files had their code linked the last time.
    pub fn relinked(&self) -> usize {
        self.relinked
    }

    /// As much of it as still holds for the files of a project. A source is unchanged if it is the very same.
    pub(crate) fn still_true_of(&self, project: &Project) -> Self {
        if !self.paths.iter().map(String::as_str).eq(project.tree.files().map(|it| it.1)) {
            return Self::default();
        }
        let pairs = || self.sources.iter().zip(project.sources);
        let texts = self.texts.of_unchanged(&Vec::from_iter(pairs().map(|(old, new)| Arc::ptr_eq(old, new))));
        if !pairs().all(|(old, new)| Arc::ptr_eq(old, new) || interface::is_same(old, new)) {
            return Self { texts, ..Self::default() };
        }
        let code =
            pairs().zip(&self.code).map(|((old, new), code)| code.clone().filter(|_| Arc::ptr_eq(old, new)));
        Self {
            resolutions: self.resolutions.clone(),
            imported: self.imported.clone(),
            code: code.collect(),
            texts,
            ..Self::default()
        }
    }
}

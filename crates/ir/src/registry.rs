//! The languages and ecosystems that a build of arrears has, and the IDs that stand for them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrears_model::{EcosystemId, FileTraits, LanguageId, RuntimeId, paths};
use rustc_hash::FxHashMap;

use crate::edit::EditSyntax;
use crate::knowledge::{Frameworks, Knowledge, Summary};
use crate::manifest::{Manifest, Reader};
use crate::text::Vocabulary;
use crate::top_level::TopLevel;
use crate::{
    Conventions, Ecosystem, FileIr, Form, Input, Language, ManifestKind, Mention, OwnIds, Problem, SelfEntry,
    depth,
};

pub const SUMMARIES: &str = ".arrears/libraries";

/// What one crate adds.
#[derive(Clone, Copy)]
pub struct Support {
    pub language: &'static dyn Language,
    /// `None` if it shares that of another language.
    pub ecosystem: Option<&'static dyn Ecosystem>,
}

pub struct Registry {
    languages: Vec<(&'static dyn Language, EcosystemId, RuntimeId)>,
    ecosystems: Vec<&'static dyn Ecosystem>,
    by_extension: FxHashMap<&'static str, LanguageId>,
    index_stems: Vec<&'static str>,
    pub vocabulary: Vocabulary,
}

impl Registry {
    /// # Panics
    ///
    /// If a language names an ecosystem that is not among them.
    pub fn new(all: &[Support]) -> Self {
        let ecosystems = Vec::from_iter(all.iter().filter_map(|it| it.ecosystem));
        let conventions = Vec::from_iter(all.iter().map(|it| it.language.conventions()));
        let describe = |&Support { language, .. }: &Support| {
            let Conventions { ecosystem, runtime, .. } = *language.conventions();
            let ecosystem =
                ecosystems.iter().position(|it| it.name() == ecosystem).expect("a registered ecosystem");
            let runtime = conventions.iter().take_while(|it| it.runtime != runtime).count();
            (language, EcosystemId::new(ecosystem), RuntimeId::new(runtime))
        };
        let gather = |words: fn(&Conventions) -> &'static [&'static str]| {
            Vec::from_iter(conventions.iter().flat_map(|it| words(it)).copied())
        };
        let numbered = conventions.iter().zip((0..).map(LanguageId::new));
        Self {
            languages: all.iter().map(describe).collect(),
            by_extension: numbered
                .flat_map(|(it, id)| it.extensions.iter().map(move |&it| (it, id)))
                .collect(),
            index_stems: gather(|it| it.index_stems),
            vocabulary: Vocabulary {
                extensions: gather(|it| it.extensions).into_iter().collect(),
                script_extensions: gather(|it| it.script_extensions),
                interpreters: gather(|it| it.interpreters),
                launchers: gather(|it| it.launchers),
                runners: gather(|it| it.runners),
                compiled_examples: conventions.iter().map(|it| it.compiles_example).collect(),
            },
            ecosystems,
        }
    }

    pub fn languages(&self) -> impl Iterator<Item = (LanguageId, &'static dyn Language)> {
        (0..).map(LanguageId::new).zip(self.languages.iter().map(|it| it.0))
    }

    pub fn ecosystems(&self) -> impl Iterator<Item = (EcosystemId, &'static dyn Ecosystem)> {
        (0..).map(EcosystemId::new).zip(self.ecosystems.iter().copied())
    }

    pub fn language(&self, id: LanguageId) -> &'static dyn Language {
        self.languages[id.index()].0
    }

    pub fn ecosystem(&self, id: EcosystemId) -> &'static dyn Ecosystem {
        self.ecosystems[id.index()]
    }

    #[inline]
    pub fn ecosystem_of(&self, language: LanguageId) -> EcosystemId {
        self.languages[language.index()].1
    }

    #[inline]
    pub fn runtime_of(&self, language: LanguageId) -> RuntimeId {
        self.languages[language.index()].2
    }

    pub fn own_ids(&self, language: LanguageId) -> OwnIds {
        let peers = self.languages().filter(|it| self.runtime_of(it.0) == self.runtime_of(language));
        OwnIds {
            language,
            ecosystem: self.ecosystem_of(language),
            peers: peers.map(|it| 1 << it.0.index()).sum(),
        }
    }

    pub fn language_of(&self, path: &str) -> Option<LanguageId> {
        let is_template =
            |id| self.language(id).conventions().template_endings.iter().any(|it| path.ends_with(it));
        match paths::extension(path) {
            "" => self
                .languages()
                .find(|it| it.1.conventions().file_names.contains(&paths::file_name(path)))
                .map(|it| it.0),
            extension => self.by_extension.get(extension).copied().filter(|&it| !is_template(it)),
        }
    }

    /// The language of a script with no extension.
    pub fn language_by_shebang(&self, text: &str) -> Option<LanguageId> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split([' ', '/']);
        words.find_map(|word| Some(self.languages().find(|(_, it)| (it.conventions().is_shebang)(word))?.0))
    }

    /// The language whose imports a file has settings for.
    pub fn config_of(&self, path: &str) -> Option<&'static dyn Language> {
        self.languages().map(|it| it.1).find(|it| (it.conventions().is_config)(path))
    }

    pub fn manifest_of(&self, path: &str) -> Option<(EcosystemId, ManifestKind)> {
        self.ecosystems().find_map(|(id, it)| Some((id, it.manifest_kind(path)?)))
    }

    /// The ecosystem in which a file with this name defines a package.
    pub fn package_of(&self, path: &str) -> Option<EcosystemId> {
        self.manifest_of(path).filter(|it| it.1 == ManifestKind::Package).map(|it| it.0)
    }

    pub fn lockfile_of(&self, path: &str) -> Option<EcosystemId> {
        let name = paths::file_name(path);
        self.ecosystems().find(|(_, it)| it.rules().lockfiles.contains(&name)).map(|it| it.0)
    }

    /// Whether a file stands for its folder.
    pub fn is_index(&self, path: &str) -> bool {
        self.index_stems.contains(&paths::stem(path))
    }

    /// The name that a file is imported by.
    pub fn module_stem<'p>(&self, path: &'p str) -> &'p str {
        if self.is_index(path) { paths::file_name(paths::parent(path)) } else { paths::stem(path) }
    }

    /// Where a repository keeps what it has learned of a module.
    pub fn summary_path(&self, ecosystem: EcosystemId, module: &str) -> String {
        format!("{}/{}", self.summary_folder(ecosystem), Summary::file_name(module))
    }

    pub fn summary_folder(&self, ecosystem: EcosystemId) -> String {
        format!("{SUMMARIES}/{}", self.ecosystem(ecosystem).name())
    }

    pub fn load_knowledge(&self, frameworks: Frameworks) -> Knowledge {
        let data = self.languages.iter().map(|&(language, ecosystem, _)| (ecosystem, language.data()));
        let tables = Vec::from_iter(self.ecosystems.iter().map(|it| it.package_table()));
        Knowledge::load(data, &tables, frameworks)
    }

    pub fn lower(&self, language: LanguageId, input: Input) -> Result<FileIr, Problem> {
        let mut ir = guarded(input.text, || self.language(language).lower(input))?;
        ir.traits |= FileTraits::PARSED;
        let shebang = input.text.strip_prefix("#!").filter(|rest| !rest.starts_with('['));
        if let Some(shebang) = shebang.and_then(|rest| rest.lines().next()) {
            ir.entry = Some(SelfEntry::Program);
            let mention =
                |word: &str| Mention { owner: None, text: word.into(), form: Form::Package, line: 1 };
            ir.mentions.extend(shebang.split([' ', '/']).map(mention));
        }
        Ok(ir)
    }

    pub fn edit_syntax(&self, language: LanguageId, input: Input) -> Result<EditSyntax, Problem> {
        guarded(input.text, || self.language(language).edit_syntax(input))
    }

    pub fn top_level(&self, language: LanguageId, input: Input) -> Result<Option<TopLevel>, Problem> {
        guarded(input.text, || self.language(language).top_level(input))
    }

    /// The manifest, and the mentions in its scripts and settings.
    pub fn read_manifest(&self, path: &str, text: &str) -> Result<Option<(Manifest, FileIr)>, Problem> {
        let Some((ecosystem, _)) = self.manifest_of(path) else { return Ok(None) };
        let mut reader = Reader::new(ecosystem, text, &self.vocabulary);
        let manifest = guarded(text, || self.ecosystem(ecosystem).read_manifest(path, &mut reader))?;
        Ok(manifest.map(|it| (it, FileIr { traits: FileTraits::SEARCHED, ..reader.out.finish() })))
    }
}

/// A fault in a parser costs one file, and not the run.
fn guarded<T>(text: &str, parse: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    catch_unwind(AssertUnwindSafe(|| depth::with_stack_for(text, parse)))
        .unwrap_or_else(|_| Err(Problem::new("the parser failed")))
}

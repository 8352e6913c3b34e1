//! The words that the languages give a meaning in commands, strings and pages.

use arrears_model::paths;
use rustc_hash::FxHashSet;

/// That of all the languages together. Each field gathers its namesake in [`crate::Conventions`].
#[derive(Default)]
pub struct Vocabulary {
    pub(crate) extensions: FxHashSet<&'static str>,
    pub(crate) script_extensions: Vec<&'static str>,
    pub(crate) interpreters: Vec<&'static str>,
    pub(crate) launchers: Vec<&'static str>,
    pub(crate) runners: Vec<&'static str>,
    pub(crate) compiled_examples: Vec<fn(&str, &str) -> bool>,
}

impl Vocabulary {
    pub fn is_source_path(&self, word: &str) -> bool {
        self.extensions.contains(paths::extension(word))
    }

    pub(super) fn names_a_script(&self, text: &str) -> bool {
        self.script_extensions.iter().any(|it| text.contains(it))
    }

    /// Also with a minor version, as in `python3.12`.
    pub(super) fn is_interpreter(&self, word: &str) -> bool {
        let name = paths::file_name(word);
        let versioned =
            name.split_once('.').map(|it| it.0).filter(|it| it.ends_with(|c: char| c.is_ascii_digit()));
        self.interpreters.contains(&versioned.unwrap_or(name))
    }

    /// Whether some language's tools would compile a fenced block with these words after the fence.
    pub(super) fn is_example(&self, info: &str, code: &str) -> bool {
        self.compiled_examples.iter().any(|is_compiled| is_compiled(info, code))
    }
}

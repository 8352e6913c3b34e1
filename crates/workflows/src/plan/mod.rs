//! The `plan` commands. A plan is Markdown, with its tasks in YAML front matter.

pub(crate) mod body;
pub(crate) mod close;
mod document;
mod front;
mod mark;
mod outline;
mod readiness;
pub(crate) mod registry;
mod run;

use std::time::Duration;

use arrears_model::paths;
use arrears_vfs::Encoding;
pub use close::{close, sync};
pub(crate) use document::{Document, NewTask};
pub use front::USUAL_TIMEOUT;
pub use mark::{Evidence, mark_done};
pub(crate) use readiness::assess;
pub use readiness::readiness;
pub use registry::audit;
pub(crate) use run::earlier_runs;
pub use run::run;

use crate::runs::Store;
use crate::{Context, Error, Permission, Result, files};

/// How the `skip_if` commands of a plan are run.
#[derive(Clone, Copy)]
pub struct Checking<'a> {
    /// With none, they are not.
    pub permission: Option<&'a Permission>,
    pub timeout: Duration,
}

impl Checking<'_> {
    pub(crate) const NEVER: Self = Self { permission: None, timeout: Duration::ZERO };

    /// The flags that ask for it, each after a space.
    pub(crate) fn flags(&self) -> String {
        let Some(permission) = self.permission else { return String::new() };
        let names = permission.variables.iter().map(|it| format!(" --pass-env {}", crate::shell::quote(it)));
        let timeout = Some(self.timeout.as_secs()).filter(|&it| it != u64::from(USUAL_TIMEOUT));
        format!(
            " --execute{}",
            String::from_iter(names.chain(timeout.map(|it| format!(" --timeout-s {it}"))))
        )
    }
}

pub(crate) struct Plan {
    /// From the root.
    pub path: String,
    pub document: Document,
    /// `None` if it would not give back the bytes that were read.
    encoding: Option<Encoding>,
}

impl Plan {
    /// `file` is from the start folder.
    pub fn open(context: &Context<'_>, file: &str) -> Result<Self> {
        let path = context.folders.locate(file).ok_or_else(|| {
            Error::new(format!("There is no plan `{file}` in this repository."), "Name its Markdown file.")
        })?;
        Self::at(context, &path)
    }

    pub fn at(context: &Context<'_>, path: &str) -> Result<Self> {
        let bytes = files::read_if_there(&context.folders.root, path);
        Self::of(path, bytes.map_err(|error| unreadable(path, &error.to_string()))?)
    }

    fn of(path: &str, bytes: Vec<u8>) -> Result<Self> {
        let (text, encoding) =
            Encoding::decode(bytes.clone()).ok_or_else(|| unreadable(path, "it holds binary data"))?;
        let encoding = Some(encoding).filter(|it| it.encode(&text) == bytes);
        Ok(Self {
            path: path.to_owned(),
            document: Document::parse(text).map_err(|it| fault(path, it))?,
            encoding,
        })
    }

    pub fn id(&self) -> String {
        self.document.front.id.clone().unwrap_or_else(|| paths::stem(&self.path).to_owned())
    }

    /// Edits the file as it is now, since a command or a person may have changed it.
    pub fn edit<T>(
        &mut self,
        context: &Context<'_>,
        edit: impl FnOnce(&mut Document) -> std::result::Result<T, arrears_ir::yaml::Fault>,
    ) -> Result<T> {
        let _lock = Store::of(&context.folders.root).lock("plans");
        *self = Self::at(context, &self.path)?;
        let before = self.document.text.clone();
        let result = edit(&mut self.document).map_err(|it| fault(&self.path, it))?;
        if self.document.text != before {
            let encoding = self.encoding.ok_or_else(|| unreadable(&self.path, "its encoding is damaged"))?;
            files::store(&context.folders.root, &self.path, &encoding.encode(&self.document.text))?;
        }
        Ok(result)
    }
}

fn unreadable(path: &str, why: &str) -> Error {
    Error::new(format!("Cannot read the plan {path}: {why}."), "Name a Markdown file, saved as UTF-8.")
}

pub(crate) fn fault(path: &str, (line, what): arrears_ir::yaml::Fault) -> Error {
    Error::new(format!("{path}:{line}: {what}."), "Correct that line of the plan.")
}

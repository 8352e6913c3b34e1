//! The Markdown pages that hold the kept rules.

use std::fs;
use std::path::Path;

use arrears_model::{Lesson, paths};
use arrears_vfs::Encoding;

use crate::{Context, Error, Result, files};

const FOLDER: &str = "docs/memory";
const SINGLE_PAGE: &str = "MEMORY.md";
/// The first is written if there is none.
const INDEXES: &[&str] = &["index.md", "INDEX.md", "README.md", SINGLE_PAGE];

pub struct Page<'a> {
    root: &'a Path,
    pub path: String,
    pub text: String,
    /// `None` if it would not give back the bytes that were read.
    encoding: Option<Encoding>,
}

fn unusable(path: &str, why: &str) -> Error {
    Error::new(format!("Cannot use {path}: {why}."), "Make it a Markdown file, saved as UTF-8.")
}

impl<'a> Page<'a> {
    /// One that is missing is empty.
    pub fn open(root: &'a Path, path: &str) -> Result<Self> {
        let bytes = files::read_if_there(root, path).map_err(|it| unusable(path, &it.to_string()))?;
        let (text, encoding) =
            Encoding::decode(bytes.clone()).ok_or_else(|| unusable(path, "it holds binary data"))?;
        Ok(Self {
            root,
            path: path.to_owned(),
            encoding: Some(encoding).filter(|it| it.encode(&text) == bytes),
            text,
        })
    }

    /// The ID of each, with what stands under its heading.
    pub fn rules(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("\n#").filter_map(|section| {
            let id = section.trim_start_matches('#').split_whitespace().next()?.trim_end_matches(':');
            id.strip_prefix("L-")?.parse::<u32>().ok().map(|_| (id, section))
        })
    }

    fn save(&self) -> Result<()> {
        let encoding = self.encoding.ok_or_else(|| unusable(&self.path, "its encoding is damaged"))?;
        files::store(self.root, &self.path, &encoding.encode(&self.text))
    }

    /// `title` is for a page that is new.
    fn append(mut self, title: &str, block: &str) -> Result<()> {
        let last = self.text.lines().last().unwrap_or_default();
        let goes_on = block.starts_with("- ") && last.starts_with(['-', '*']);
        let before = match () {
            _ if self.text.is_empty() => format!("# {title}\n\n"),
            _ => "\n"
                .repeat(usize::from(!self.text.ends_with('\n')) + usize::from(!goes_on && !last.is_empty())),
        };
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.text += &format!("{before}{block}\n").replace('\n', newline);
        self.save()
    }
}

fn pages_in_folder(context: &Context<'_>) -> Vec<String> {
    let entries = fs::read_dir(context.folders.root.join(FOLDER)).into_iter().flatten().flatten();
    let mut pages =
        Vec::from_iter(entries.map(|it| format!("{FOLDER}/{}", it.file_name().to_string_lossy())));
    pages.retain(|it| paths::extension(it) == "md");
    pages.sort();
    pages
}

pub fn pages<'a>(context: &Context<'a>) -> Result<Vec<Page<'a>>> {
    let paths = pages_in_folder(context).into_iter().chain([SINGLE_PAGE.to_owned()]);
    paths.map(|it| Page::open(&context.folders.root, &it)).collect()
}

pub fn page_for(context: &Context<'_>, topic: &str) -> Result<String> {
    let name = format!("{topic}.md");
    let is_plain = !topic.is_empty() && topic.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    if !is_plain || INDEXES.iter().any(|it| it.eq_ignore_ascii_case(&name)) {
        return Err(Error::new(
            format!("`{topic}` cannot name a topic."),
            "Use a word or two, as in `release-steps`.",
        ));
    }
    Ok(if context.folders.root.join(FOLDER).is_dir() {
        format!("{FOLDER}/{name}")
    } else {
        SINGLE_PAGE.to_owned()
    })
}

fn heading(lesson: &Lesson) -> String {
    format!("### {} <!-- {} -->", lesson.id.as_deref().unwrap_or_default(), lesson.fingerprint)
}

/// Writes a rule on its page, and the page in the index.
pub fn keep(context: &Context<'_>, lesson: &Lesson) -> Result<()> {
    let (root, path) = (&context.folders.root, lesson.file.as_deref().unwrap_or(SINGLE_PAGE));
    let Lesson { rule, date, category, trigger, cost, .. } = lesson;
    let check = lesson.check.as_ref().map(|it| format!("\n- Proposed check: `{it}`")).unwrap_or_default();
    let entry = format!(
        "{}\n\n{rule}\n\n- Mistake ({category}, {date}): {trigger}\n- Cost: {cost}{check}",
        heading(lesson)
    );
    if path == SINGLE_PAGE {
        return Page::open(root, path)?.append("Memory", &entry);
    }
    let (topic, name) = (paths::stem(path), paths::file_name(path));
    let index = pages_in_folder(context).into_iter().find(|it| INDEXES.contains(&paths::file_name(it)));
    let index = Page::open(root, &index.unwrap_or(format!("{FOLDER}/{}", INDEXES[0])))?;
    Page::open(root, path)?.append(topic, &entry)?;
    let is_listed = ["(", "/", "`"].iter().any(|it| index.text.contains(&format!("{it}{name}")));
    if is_listed { Ok(()) } else { index.append("Memory", &format!("- [{topic}]({name})")) }
}

pub fn renumber(context: &Context<'_>, lesson: &mut Lesson, id: &str) -> Result<()> {
    let old = heading(lesson);
    lesson.id = Some(id.to_owned());
    for mut page in pages(context)?.into_iter().filter(|it| it.text.contains(&old)) {
        page.text = page.text.replace(&old, &heading(lesson));
        page.save()?;
    }
    Ok(())
}

/// Copies a rule to the user's own page, and returns where that is.
pub fn promote(context: &Context<'_>, lesson: &Lesson) -> Result<String> {
    let folder =
        context.config_folder.as_ref().and_then(|it| fs::create_dir_all(it).and(it.canonicalize()).ok());
    let folder = folder.ok_or_else(|| {
        Error::new(
            "The rule is kept in the repository, and there is no folder for your global file.",
            "Set ARREARS_CONFIG_DIR to one that is writable.",
        )
    })?;
    let page = Page::open(&folder, SINGLE_PAGE)?;
    if !page.text.contains(&lesson.fingerprint) {
        let source = context.folders.root.join(lesson.file.as_deref().unwrap_or_default());
        let note = format!("To revert, delete this section. The rule stays in `{}`.", source.display());
        page.append("Memory", &format!("{}\n\n{}\n\n{note}", heading(lesson), lesson.rule))?;
    }
    Ok(folder.join(SINGLE_PAGE).display().to_string())
}

//! What the project has written down: its description, roadmap, specs, brainstorms and earlier decisions.

use std::fs;

use arrears_analysis::analyze::{Guidance, Passage, Role};
use arrears_model::analyze::Statement;
use arrears_model::paths;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::state::{self, State, text_of};
use crate::{Context, Error, Result, files};

pub const CONSTRAINTS: &str = "specs/architecture-constraints.md";
/// How deep folders of documents are searched.
const DEEPEST: usize = 3;

/// A heading, a paragraph, an item of a list or a row of a table.
#[derive(Debug)]
pub(super) struct Block {
    /// Those above it, the outermost first. A heading is the last of its own.
    pub headings: Vec<String>,
    pub kind: BlockKind,
    pub line: u32,
    /// With its code in backticks, and no other markup.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BlockKind {
    Heading,
    Item,
    Other,
}

struct Document {
    path: String,
    role: Role,
    text: String,
    blocks: Vec<Block>,
    /// The ID of the analysis that it belongs to.
    artifact: Option<String>,
}

pub(super) struct Documents {
    pub state: State,
    pub roadmap_file: String,
    all: Vec<Document>,
}

pub(super) fn blocks(text: &str) -> Vec<Block> {
    let (mut blocks, mut above) = (Vec::new(), Vec::<(usize, String)>::new());
    let (mut current, mut depth, mut is_code) = (None::<(u32, String)>, 0, false);
    let starts = Vec::from_iter(text.match_indices('\n').map(|it| it.0));
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let mut write = |piece: &str| {
            let line = starts.partition_point(|&it| it < range.start) as u32 + 1;
            current.get_or_insert((line, String::new())).1.push_str(piece);
        };
        let kind = match &event {
            Event::End(TagEnd::Heading(_)) => BlockKind::Heading,
            _ if depth > 0 => BlockKind::Item,
            _ => BlockKind::Other,
        };
        match &event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => is_code = false,
            Event::Text(piece) if !is_code => write(piece),
            Event::Code(piece) => write(&format!("`{piece}`")),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => write(" "),
            Event::Start(Tag::Item) => depth += 1,
            Event::End(TagEnd::Item) => depth -= 1,
            _ => {}
        }
        let ends = matches!(
            event,
            Event::Start(Tag::List(_))
                | Event::End(
                    TagEnd::Heading(_)
                        | TagEnd::Paragraph
                        | TagEnd::Item
                        | TagEnd::TableHead
                        | TagEnd::TableRow
                )
        );
        let Some((line, text)) = current.take_if(|_| ends) else { continue };
        let text = text.trim().to_owned();
        if let Event::End(TagEnd::Heading(level)) = event {
            above.retain(|it| it.0 < level as usize);
            above.push((level as usize, text.clone()));
        }
        blocks.push(Block { headings: above.iter().map(|it| it.1.clone()).collect(), kind, line, text });
    }
    blocks
}

/// The Markdown files in a folder, in order. No link is followed.
fn pages_in(context: &Context<'_>, folder: &str, depth: usize) -> Vec<String> {
    let place = files::resolve_inside(&context.folders.root, &context.folders.root.join(folder));
    let mut pages = Vec::new();
    for entry in place.and_then(fs::read_dir).into_iter().flatten().flatten() {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && depth < DEEPEST => pages.extend(pages_in(context, &path, depth + 1)),
            Ok(kind) if kind.is_file() && paths::extension(&path) == "md" => pages.push(path),
            _ => {}
        }
    }
    pages.sort();
    pages
}

impl Documents {
    pub fn load(context: &Context<'_>) -> Result<Self> {
        let (state, mut wanted) = (State::load(context)?, Vec::new());
        let within =
            |inner: &str, role| pages_in(context, inner, 0).into_iter().map(move |it| (it, role, None));
        for folder in state::folders(context) {
            wanted.extend([
                (format!("{folder}/project.md"), Role::Background, None),
                (format!("{folder}/roadmap.md"), Role::Roadmap, None),
                (format!("{folder}/brainstorm.md"), Role::Background, None),
            ]);
            wanted.extend(within(&format!("{folder}/specs"), Role::Spec));
            wanted.extend(within(&format!("{folder}/brainstorm"), Role::Background));
        }
        let artifacts = state.artifacts_by_folder();
        for (folder, artifact) in artifacts.filter(|it| text_of(&it.1["milestone"]) == state.milestone()) {
            let path = artifact["path"].as_str().map(|it| paths::relative_to(it, folder).unwrap_or(it));
            match (artifact["type"].as_str(), path.and_then(|it| paths::join(folder, it))) {
                (Some("analyze"), Some(path)) => {
                    wanted.push((format!("{path}/context.md"), Role::Locked, text_of(&artifact["id"])))
                }
                (Some("brainstorm"), Some(path)) => wanted.extend(within(&path, Role::Background)),
                _ => {}
            }
        }
        let mut all = Vec::<Document>::new();
        for (path, role, artifact) in wanted {
            let unreadable = |why: String| {
                Error::new(
                    format!("Cannot read {path}: {why}."),
                    "Make it a text file inside the repository, or remove it.",
                )
            };
            let bytes = files::read_if_there(&context.folders.root, &path)
                .map_err(|it| unreadable(it.to_string()))?;
            let text =
                arrears_vfs::decode(bytes).ok_or_else(|| unreadable("it holds binary data".to_owned()))?;
            if !text.trim().is_empty() && all.iter().all(|it| it.path != path) {
                all.push(Document { path, role, blocks: blocks(&text), text, artifact });
            }
        }
        let roadmap = all.iter().find(|it| it.role == Role::Roadmap).map(|it| it.path.clone());
        let roadmap_file = roadmap.unwrap_or_else(|| format!("{}/roadmap.md", state::folder(context)));
        Ok(Self { state, roadmap_file, all })
    }

    pub fn paths(&self) -> Vec<String> {
        self.all.iter().map(|it| it.path.clone()).collect()
    }

    pub fn text_of(&self, path: &str) -> Option<String> {
        self.all.iter().find(|it| it.path == path).map(|it| it.text.clone())
    }

    /// Empty if there is none.
    pub fn roadmap(&self) -> &[Block] {
        self.all.iter().find(|it| it.role == Role::Roadmap).map_or(&[], |it| &it.blocks)
    }

    pub fn guidance(&self, subject: &str, planned: Option<Statement>) -> Guidance {
        let own = self.state.artifacts().filter(|it| it["subject"] == subject);
        let own = Vec::from_iter(own.filter_map(|it| it["id"].as_str()));
        let passage = |document: &Document, block: &Block| {
            let is_locked =
                || block.headings.last().is_some_and(|it| it.to_lowercase().starts_with("locked"));
            let is_wanted = match document.role {
                Role::Roadmap => true,
                Role::Locked => block.kind == BlockKind::Item && is_locked(),
                Role::Spec | Role::Background => block.kind != BlockKind::Heading,
            };
            // What an analysis adds to the specs ends in its ID.
            let marked = block
                .text
                .strip_suffix(')')
                .and_then(|it| it.rsplit_once(" ("))
                .filter(|it| it.1.starts_with("ANL-"));
            let (text, artifact) =
                marked.map_or((block.text.as_str(), document.artifact.as_deref()), |it| (it.0, Some(it.1)));
            let is_constraint = marked.is_some() && document.path.ends_with(CONSTRAINTS);
            is_wanted.then(|| Passage {
                role: if is_constraint { Role::Locked } else { document.role },
                headings: block.headings.clone(),
                statement: Statement { file: document.path.clone(), line: block.line, text: text.to_owned() },
                is_recorded: artifact.is_some(),
                is_own: artifact.is_some_and(|it| own.contains(&it)),
            })
        };
        let passages = self
            .all
            .iter()
            .flat_map(|document| document.blocks.iter().filter_map(move |it| passage(document, it)));
        Guidance { passages: passages.collect(), planned }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_know_their_headings_and_leave_out_code() {
        let text = "# A\r\n\r\n## B\r\n- **one** `x`\r\n  - two\r\n\r\n```\r\n### Phase 9: no\r\n```\r\n## C\r\nthree\r\nfour\r\n";
        let shown = blocks(text)
            .into_iter()
            .map(|it| format!("{} {:?} {} {}", it.line, it.kind, it.headings.join(">"), it.text));
        assert_eq!(
            Vec::from_iter(shown),
            [
                "1 Heading A A",
                "3 Heading A>B B",
                "4 Item A>B one `x`",
                "5 Item A>B two",
                "10 Heading A>C C",
                "11 Other A>C three four"
            ]
        );
    }
}

//! Markdown pages, such as plans, reports and lessons: their headings, their links, and the paths that they cite.

use arrears_model::{Confidence, Material, Relation, paths};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Builder;

/// From the ID of a section.
enum Reference {
    Link(String),
    Mention(String),
}

pub fn add(builder: &mut Builder) {
    let pages =
        builder.snapshot.paths().filter(|it| ["md", "mdx", "markdown"].contains(&paths::extension(it)));
    // A page may link to a heading of one that comes later.
    let references = Vec::from_iter(pages.flat_map(|it| page(builder, it)));
    for (source, reference) in references {
        match reference {
            Reference::Mention(text) => builder.mention(&source, &text),
            Reference::Link(place) => {
                let target = builder.resolve(&place);
                target
                    .iter()
                    .for_each(|it| builder.link(&source, Relation::LinksTo, it, Confidence::Resolved));
            }
        }
    }
}

fn page(builder: &mut Builder, path: &str) -> Vec<(String, Reference)> {
    let Some(text) = builder.snapshot.read_text(path) else { return Vec::new() };
    builder.file(path, Material::Document);
    let (mut references, mut pending) = (Vec::new(), Vec::new());
    let (mut sections, mut title) = (Vec::<(HeadingLevel, String)>::new(), None::<String>);
    let (mut line, mut counted, mut is_front_matter) = (1, 0, false);
    let mut repeats = std::collections::HashMap::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, span) in Parser::new_ext(&text, options).into_offset_iter() {
        if let (Some(title), Event::Text(words) | Event::Code(words)) = (&mut title, &event) {
            title.push_str(words);
        }
        match event {
            Event::Start(Tag::Heading { .. }) => title = Some(String::new()),
            Event::End(TagEnd::Heading(level)) => {
                line += text[counted..span.start].matches('\n').count() as u32;
                counted = span.start;
                let title = title.take().unwrap_or_default();
                let wanted = format!("{path}#{}", anchor(title.trim()));
                let id = free_id(builder, &wanted, repeats.entry(wanted.clone()).or_default());
                builder.node(&id, title.trim(), Material::Document, (path, line));
                sections.retain(|it| it.0 < level);
                builder.link(
                    sections.last().map_or(path, |it| &it.1),
                    Relation::Contains,
                    &id,
                    Confidence::Resolved,
                );
                sections.push((level, id));
            }
            Event::Start(Tag::MetadataBlock(_)) | Event::End(TagEnd::MetadataBlock(_)) => {
                is_front_matter ^= true
            }
            Event::Text(words) if is_front_matter => {
                let words = words.split(|it: char| it.is_whitespace() || "[]{},'\"".contains(it));
                pending.extend(words.map(|it| Reference::Mention(it.to_owned())));
            }
            Event::Code(code) => pending.push(Reference::Mention(code.into_string())),
            Event::Start(Tag::Link { dest_url, .. }) => {
                pending.extend(destination(path, &dest_url).map(Reference::Link))
            }
            _ => {}
        }
        if title.is_none() {
            references.extend(
                pending.drain(..).map(|it| (sections.last().map_or(path, |it| &it.1).to_owned(), it)),
            );
        }
    }
    references
}

/// As GitHub spells it.
fn anchor(title: &str) -> String {
    title
        .to_lowercase()
        .replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "")
        .replace(' ', "-")
}

/// `repeats` is the last number that this anchor was given.
fn free_id(builder: &Builder, wanted: &str, repeats: &mut u32) -> String {
    let mut id = wanted.to_owned();
    while builder.nodes.contains_key(&id) {
        *repeats += 1;
        id = format!("{wanted}-{repeats}");
    }
    id
}

fn destination(page: &str, link: &str) -> Option<String> {
    let link = percent_encoding::percent_decode_str(link).decode_utf8_lossy();
    let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
    let file = match file.strip_prefix('/') {
        _ if file.contains(':') => return None,
        _ if file.is_empty() => page.to_owned(),
        Some(from_root) => paths::join("", from_root)?,
        None => paths::join(paths::parent(page), file)?,
    };
    Some(if anchor.is_empty() { file } else { format!("{file}#{anchor}") })
}

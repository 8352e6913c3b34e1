//! The links, anchors, cited paths and comments of a Markdown page.

use arrears_model::{FactKind, FileFact, paths};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::comments::MARKUP;
use arrears_ir::Lines;
use arrears_ir::text::template;

/// How site generators take one page into another, or make headings of their own.
const INCLUSIONS: &[&str] =
    &["@include", "--8<--", "\n::: ", "{{<", "{{%", "{%", "{{#include", "{include}", "\nimport "];

pub fn read(text: &str) -> Vec<FileFact> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (parser, lines) = (Parser::new_ext(text, options).into_offset_iter(), Lines::new(text));
    // A link to a definition is reported where that stands.
    let definitions =
        parser.reference_definitions().iter().map(|(_, it)| (it.span.start, it.dest.to_string()));
    let mut links: Vec<_> = definitions.collect();
    let (mut file_facts, mut anchors, mut in_heading, mut in_link) =
        (Vec::new(), Vec::<String>::new(), false, false);
    for (event, range) in parser {
        let source = &text[range.clone()];
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                let at = source.rfind(&*dest_url).unwrap_or(0);
                links.extend(
                    (link_type == LinkType::Inline).then(|| (range.start + at, dest_url.to_string())),
                );
                in_link = true;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => in_link = false,
            Event::Start(Tag::Heading { .. }) => {
                anchors.push(String::new());
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(words) | Event::Code(words) if in_heading => {
                anchors.last_mut().into_iter().for_each(|it| it.push_str(&words))
            }
            Event::Code(code) if !in_link && is_path(&code) => {
                file_facts.push(FileFact::new(lines.of(range.start as u32), &code, FactKind::CitedPath))
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let first = lines.of(range.start as u32) - 1;
                file_facts.extend(
                    MARKUP.markers(source).into_iter().map(|it| FileFact { line: first + it.line, ..it }),
                );
                for (at, _) in source.match_indices('<').filter(|_| !source.contains("<!--")) {
                    let tag = &source[at..at + template::tag_length(&source[at..])];
                    let target = ["href", "src"].into_iter().find_map(|name| template::attribute(tag, name));
                    links.extend(
                        target
                            .filter(|_| tag.starts_with("<a ") || tag.starts_with("<img "))
                            .map(|it| (range.start + at, it.to_owned())),
                    );
                }
            }
            _ => {}
        }
    }
    links.sort();
    // The bot that writes this list gives each badge an anchor that leads nowhere.
    let credits = ["START", "END"].map(|it| text.find(&format!("ALL-CONTRIBUTORS-LIST:{it}")).unwrap_or(0));
    links.retain(|(at, _)| !(credits[0]..credits[1]).contains(at));
    let local = links
        .into_iter()
        .filter(|(_, target)| !target.is_empty() && !target.contains(':') && !target.starts_with("//"));
    file_facts.extend(local.map(|(at, target)| FileFact::new(lines.of(at as u32), &target, FactKind::Link)));

    for opening in ["{#", "{ #", "{: #", "id=\"", "id='", "id=", "name=\"", "name='", "name=", "\n("] {
        let named = text
            .split(opening)
            .skip(1)
            .filter_map(|rest| rest.split(['"', '\'', '}', ' ', '>', ')', '\n']).next());
        anchors.extend(named.filter(|it| !it.is_empty()).map(str::to_owned));
    }
    let anchors = Some(anchors).filter(|_| !INCLUSIONS.iter().any(|it| text.contains(it)));
    file_facts.push(FileFact::new(
        1,
        "",
        FactKind::Page { anchors, has_front_matter: text.starts_with("---") || text.starts_with("+++") },
    ));
    file_facts
}

fn is_path(code: &str) -> bool {
    code.contains('/')
        && !paths::extension(code).is_empty()
        && code.chars().all(|it| it.is_alphanumeric() || "/._-@".contains(it))
}

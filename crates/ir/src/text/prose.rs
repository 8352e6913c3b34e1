//! Documentation. Its prose names nothing; its code may.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{Sink, Vocabulary, code, doctests, template, words};
use crate::Form;

pub fn scan_markdown<'a>(known: &Vocabulary, text: &'a str, is_module: bool, sink: Sink<'_, 'a>) {
    doctests(text, sink);
    for (event, range) in Parser::new(text).into_offset_iter() {
        let source = &text[range];
        match event {
            // The site's build compiles these blocks.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                if info.split(' ').any(|word| matches!(word, "twoslash" | "live")) =>
            {
                code(source, sink)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if known.is_example(&info, source) => {
                super::identifiers(source).for_each(|name| sink(name, Form::Example));
                documented(source, sink);
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => documented(source, sink),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => template::scan(source, sink),
            Event::Start(Tag::Paragraph)
                if is_module && (source.starts_with("import ") || source.starts_with("export ")) =>
            {
                code(source, sink)
            }
            Event::Start(Tag::Paragraph) if is_module || source.contains("{{") => {
                template::scan(source, sink)
            }
            // Snippet includes, and API pages generated from a name.
            Event::Start(Tag::Paragraph)
                if ["<<<", "--8<--", ":::"].iter().any(|mark| source.starts_with(mark)) =>
            {
                documented(source, sink);
            }
            _ => {}
        }
    }
}

pub fn scan_plain<'a>(text: &'a str, sink: Sink<'_, 'a>) {
    doctests(text, sink);
    for line in text.lines().map(str::trim_start) {
        if [".. auto", ".. literalinclude", "$ ", "python"].iter().any(|opener| line.starts_with(opener)) {
            documented(line, sink);
        }
    }
}

/// A bare word in an example is too weak to count. A path or a qualified name is not.
fn documented<'a>(source: &'a str, sink: Sink<'_, 'a>) {
    words(source).filter(|word| word.contains(['/', '.'])).for_each(|word| sink(word, Form::Documented));
}

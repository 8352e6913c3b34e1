//! HTML, XML and the template languages: code counts, and the prose between it does not.

use super::{Sink, code, is_identifier, words};
use crate::Form;

pub fn scan<'a>(text: &'a str, sink: Sink<'_, 'a>) {
    for piece in code_pieces(text) {
        if let Some(source) = piece.strip_prefix("<script").and_then(|tag| attribute(tag, "src")) {
            words(source).for_each(|word| sink(word, Form::Script));
            super::identifiers(source).for_each(|name| sink(name, Form::Package));
            // A handler, or a template's tag that the quotes cut short.
            piece.split(source).for_each(|rest| code(rest, sink));
            continue;
        }
        code(piece, sink);
        // `{% load shop_tags %}` names a module, and `require("dep")` a package.
        let loads = piece.contains("load ") || piece.contains("import(") || piece.contains("require(");
        words(piece).filter(|word| loads && is_identifier(word)).for_each(|word| sink(word, Form::String));
    }
}

/// Tags, anything in braces, script bodies, and the `@if (...)` of Angular and Razor.
pub fn code_pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(['<', '{', '@']) {
        rest = &rest[start..];
        let length = match rest.as_bytes()[0] {
            b'<' if rest.starts_with("<!--") => {
                let (comment, after) = rest[4..].split_once("-->").unwrap_or((&rest[4..], ""));
                // A template engine sees no comment, and nor does an old browser that meets its condition.
                let is_read = ["{{", "{%", "<%", "${", "[if "].iter().any(|it| comment.contains(it));
                if is_read {
                    pieces.extend(comment.split("<!--").flat_map(code_pieces));
                }
                rest = after;
                continue;
            }
            b'<' if rest.starts_with("<%") => rest.find("%>").unwrap_or(rest.len()),
            b'<' => tag_length(rest),
            b'{' => braces_length(rest),
            _ => rest.find(['\n', '{', '<']).unwrap_or(rest.len()),
        };
        let (piece, after) = rest.split_at(length.max(1));
        pieces.push(piece);
        rest = after;
        if piece.starts_with("<script") {
            let (body, after) = rest.split_at(rest.find("</script").unwrap_or(rest.len()));
            pieces.push(body);
            rest = after;
        }
    }
    pieces
}

/// Up to the `>` that closes a tag, passing over quoted values and braces.
pub fn tag_length(tag: &str) -> usize {
    let (mut quote, mut depth) = (None, 0u32);
    for (at, byte) in tag.bytes().enumerate() {
        match (byte, quote) {
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => quote = Some(byte),
            (b'{', None) => depth += 1,
            (b'}', None) => depth = depth.saturating_sub(1),
            (b'>', None) if depth == 0 => return at + 1,
            _ => {}
        }
    }
    tag.len()
}

fn braces_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = text.bytes().enumerate().position(|(at, byte)| {
        let is_quoted = || matches!(text.as_bytes().get(at - 1..at + 2), Some(b"\"}\"" | b"'}'"));
        depth += i32::from(byte == b'{') - i32::from(byte == b'}' && !is_quoted());
        depth == 0
    });
    closes.map_or(text.len(), |at| at + 1)
}

pub fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.match_indices(name).find_map(|(at, _)| {
        let value =
            tag[at + name.len()..].strip_prefix('=').filter(|_| tag[..at].ends_with(char::is_whitespace))?;
        match value.chars().next()? {
            quote @ ('"' | '\'') => value[1..].split(quote).next(),
            _ => value.split([' ', '>']).next(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::super::collect;
    use super::*;

    #[test]
    fn prose_and_comments_are_not_code() {
        let page = "<!-- retired --><b on=\"go(a > 1)\">please render {{ wine.label }}</b>";
        assert_eq!(
            collect(page, |_, text, sink| scan(text, sink), Form::Code),
            ["b", "on", "go", "a", "wine", "label", "b"]
        );
    }

    #[test]
    fn a_script_tag_runs_its_source() {
        assert_eq!(
            collect(
                "<script type=module src='/src/main.js'></script>",
                |_, text, sink| scan(text, sink),
                Form::Script
            ),
            ["/src/main.js"]
        );
    }
}

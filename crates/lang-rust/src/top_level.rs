//! The items of a file, for moving them to child modules.

use std::collections::{BTreeMap, BTreeSet};

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{Edition, SyntaxKind, SyntaxNode, SyntaxToken};

use super::{child, has_token};
use arrears_ir::edit::{Span, TextEdit};
use arrears_ir::top_level::{Linkage, NewChild, Role, Statement, TopLevel, with_comments};
use arrears_ir::{Problem, text};

/// An item with one of these in an attribute is not there in every build, or declares further names.
const BINDING_ATTRIBUTES: &[&str] =
    &["cfg(", "Builder", "Discriminants", "pin_project", "proc_macro", "test"];
const PLACE_MACROS: &[&str] = &["file!", "include!", "include_bytes!", "include_str!", "module_path!"];

pub fn top_level(text: &str) -> Result<TopLevel, Problem> {
    let root = super::parse(text)?;
    let nodes = Vec::from_iter(root.children());
    let preludes = ["use super::*;", "#[allow(unused_imports)]\nuse super::*;"];
    let mut out = TopLevel::new(Linkage::Child { preludes, adopt });
    let is_module_doc = |it: &SyntaxToken| it.text().starts_with("//!") || it.text().starts_with("/*!");
    let parts =
        Vec::from_iter(root.children_with_tokens().filter(|it| it.as_token().is_none_or(is_module_doc)));
    let spans = Vec::from_iter(
        parts
            .iter()
            .map(|it| Span::from(it.text_range()))
            .map(|it| it.start..text[..it.end].trim_end().len()),
    );
    out.code_start = spans.first().map_or(0, |it| it.start);
    for (part, whole) in parts.iter().zip(with_comments(text, &spans)) {
        out.statements.push(match part.as_node() {
            Some(node) => statement(node, whole, text),
            None => Statement {
                span: part.text_range().start().into()..whole.end,
                role: Role::Link,
                ..Statement::default()
            },
        });
    }
    // A new module would hide a crate or an import of its name.
    let hidden = tokens(&root).filter(|it| {
        text[usize::from(it.text_range().end())..].starts_with("::")
            || it.parent_ancestors().any(|it| it.kind() == USE)
    });
    let modules = nodes
        .iter()
        .filter(|it| it.kind() == MODULE)
        .filter_map(|it| child(it, NAME))
        .map(|it| it.to_string());
    let keywords = text::identifiers(text).flat_map(arrears_model::wording::words_of).map(str::to_lowercase);
    let keywords = keywords.filter(|it| SyntaxKind::from_keyword(it, Edition::Edition2024).is_some());
    out.reserved = hidden.map(|it| it.to_string()).chain(modules).chain(keywords).collect();
    Ok(out)
}

fn span(node: &SyntaxNode) -> Span {
    node.text_range().into()
}

fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.descendants_with_tokens().filter_map(|it| it.into_token()).filter(|it| !it.kind().is_trivia())
}

fn name_of(node: &SyntaxNode) -> Option<String> {
    let implemented =
        node.children().filter(|it| node.kind() == IMPL && matches!(it.kind(), PATH_TYPE | REF_TYPE)).last();
    let path = implemented.and_then(|it| it.descendants().find(|it| it.kind() == PATH));
    let name = path.and_then(|it| child(&child(&it, PATH_SEGMENT)?, NAME_REF)).or(child(node, NAME));
    name.map(|it| it.to_string()).filter(|it| it != "_")
}

/// What shows a private item or field to the parent of its module.
fn widening(node: &SyntaxNode) -> Option<TextEdit> {
    let first = node.children_with_tokens().find(|it| !it.kind().is_trivia() && it.kind() != ATTR)?;
    let at = first.text_range().start().into();
    (first.kind() != VISIBILITY).then(|| TextEdit::replace(at..at, "pub(super) "))
}

fn statement(node: &SyntaxNode, whole: Span, text: &str) -> Statement {
    let attributes =
        String::from_iter(node.children().filter(|it| it.kind() == ATTR).map(|it| it.to_string()));
    let mut own = Statement {
        span: whole,
        declares: Vec::from_iter(name_of(node)),
        is_for_tests: attributes.contains("cfg(test)"),
        visibility: child(node, VISIBILITY).map(|it| it.to_string()).unwrap_or_default(),
        is_exported: node.kind() != IMPL,
        ..Statement::default()
    };
    own.role = match node.kind() {
        MACRO_RULES | MACRO_DEF => Role::Macro,
        MODULE if attributes.contains("macro_use") => Role::Macro,
        USE | EXTERN_CRATE | ATTR => Role::Link,
        MODULE if child(node, ITEM_LIST).is_none() => Role::Link,
        _ if own.declares.is_empty() || BINDING_ATTRIBUTES.iter().any(|it| attributes.contains(it)) => {
            Role::Inert
        }
        STRUCT | ENUM | UNION | TRAIT | TYPE_ALIAS => Role::Type,
        FN | CONST | STATIC | IMPL => Role::Declaration,
        _ => Role::Inert,
    };
    own.anchor = PLACE_MACROS
        .iter()
        .any(|it| text[span(node)].contains(it))
        .then_some("it depends on where its file is");
    own.export.extend(widening(node).filter(|_| node.kind() != IMPL));
    names_in(node, text, &mut own);

    let members = |list| Vec::from_iter(child(node, list).into_iter().flat_map(|it| it.children()));
    let (fields, associated) = (members(RECORD_FIELD_LIST), members(ASSOC_ITEM_LIST));
    // A literal with `..` needs every field.
    let all = Vec::from_iter(fields.iter().filter_map(name_of));
    own.member_exports.extend(fields.iter().filter_map(|it| Some((all.clone(), widening(it)?))));
    let numbered = members(TUPLE_FIELD_LIST).into_iter().enumerate();
    own.member_exports
        .extend(numbered.filter_map(|(at, it)| Some((vec![at.to_string(), name_of(node)?], widening(&it)?))));
    if node.kind() == TRAIT {
        own.methods.extend(associated.iter().filter_map(name_of));
    } else if !has_token(node, FOR_KW) {
        own.member_exports
            .extend(associated.iter().filter_map(|it| Some((vec![name_of(it)?], widening(it)?))));
    }
    own
}

fn names_in(node: &SyntaxNode, text: &str, own: &mut Statement) {
    for token in tokens(node) {
        let Span { start, end } = token.text_range().into();
        let (before, word) = (text[..start].trim_end(), token.text());
        let previous = std::iter::successors(token.prev_token(), SyntaxToken::prev_token)
            .find(|it| !it.kind().is_trivia());
        let code = previous.map_or("", |it| &text[..it.text_range().end().into()]);
        let is_member = code.ends_with('.') && !code.ends_with("..")
            || code.ends_with("::") && !code.ends_with("super::") && !code.ends_with("self::");
        match token.kind() {
            SUPER_KW if !before.ends_with("::") => own.nesting.push(match before.ends_with("pub(") {
                true => TextEdit::replace(start..end, "crate"),
                false => TextEdit::replace(start..end, "super::super"),
            }),
            SELF_KW if before.ends_with("pub(") => own.nesting.push(TextEdit::replace(start..end, "super")),
            IDENT | INT_NUMBER => {
                own.members.insert(word.to_owned());
                let is_declared = token.parent().is_some_and(|it| {
                    it.kind() == NAME && it.parent().is_some_and(|it| it.kind() != IDENT_PAT)
                });
                own.uses.extend((!is_member && !is_declared).then(|| word.to_owned()));
            }
            STRING if token.parent_ancestors().any(|it| it.kind() == ATTR) => {
                own.uses.extend(text::identifiers(word).map(str::to_owned))
            }
            STRING => own.uses.extend(super::macros::captures(word).map(str::to_owned)),
            _ => {}
        }
    }
}

fn adopt(children: &[NewChild]) -> String {
    let modules = String::from_iter(children.iter().map(|it| format!("mod {};\n", it.0)));
    let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, own) in children.iter().flat_map(|(module, names)| names.iter().map(move |it| (module, it)))
    {
        uses.entry((module, own.is_for_tests, own.visibility)).or_default().insert(own.name);
    }
    let uses = uses.into_iter().map(|((module, is_for_tests, visibility), names)| {
        let list = Vec::from_iter(names.iter().copied()).join(", ");
        let list = if names.len() > 1 { format!("{{{list}}}") } else { list };
        let condition = if is_for_tests { "#[cfg(test)]\n" } else { "" };
        format!("{condition}{}\n", format!("{visibility} use self::{module}::{list};").trim_start())
    });
    format!("{modules}\n{}", String::from_iter(uses)).trim_end().to_owned()
}

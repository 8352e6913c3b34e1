//! From claims, explanations and edits to the types of the protocol.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use arrears_model::{Claim, Explanation, SiteKind, Status};
use arrears_render::terminal;
use arrears_workflows::editor::{Action, FileEdit, lines};
use ls_types::{
    CodeAction, CodeActionKind, CreateFile, DeleteFile, Diagnostic, DiagnosticSeverity, DiagnosticTag,
    DocumentChangeOperation, DocumentChanges, Hover, HoverContents, MarkupContent, MarkupKind,
    NumberOrString, OneOf, OptionalVersionedTextDocumentIdentifier, Position, PositionEncodingKind, Range,
    ResourceOp, ResourceOperationKind, TextDocumentEdit, TextEdit, Uri, WorkspaceEdit,
};

use super::client::Client;

pub struct Converter<'a> {
    pub client: &'a Client,
    pub root: &'a Path,
    /// Of the open documents.
    pub versions: &'a BTreeMap<String, i32>,
}

/// The lines of a claim's subject, counted from 0. A file is marked on its first.
pub fn marked_lines(claim: &Claim) -> std::ops::RangeInclusive<u32> {
    let site = &claim.sites[0];
    let last = if site.kind == SiteKind::File { 1 } else { site.end_line.max(site.start_line) };
    site.start_line.saturating_sub(1)..=last.saturating_sub(1)
}

pub fn hover(explanation: &Explanation) -> Hover {
    let text = anstream::adapter::strip_str(&terminal::explanation(explanation)).to_string();
    let value = format!("````text\n{}\n````", text.trim_end());
    Hover {
        contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
        range: None,
    }
}

impl Converter<'_> {
    pub fn uri(&self, path: &str) -> Option<Uri> {
        Uri::from_file_path(self.root.join(path))
    }

    /// The place after the start of a line.
    fn position(&self, line: u32, start: &str) -> Position {
        let width = match &self.client.encoding {
            it if *it == PositionEncodingKind::UTF8 => start.len(),
            it if *it == PositionEncodingKind::UTF32 => start.chars().count(),
            _ => start.encode_utf16().count(),
        };
        Position::new(line, width as u32)
    }

    pub fn diagnostic(&self, claim: &Claim, lines: &[&str]) -> Diagnostic {
        let (first, last) = marked_lines(claim).into_inner();
        let text = |line: u32| lines.get(line as usize).map_or("", |it| it.trim_end());
        let indent = &text(first)[..text(first).len() - text(first).trim_start().len()];
        let is_a_finding = claim.status == Status::Finding;
        Diagnostic {
            range: Range::new(self.position(first, indent), self.position(last, text(last))),
            severity: Some(DiagnosticSeverity::HINT),
            code: Some(NumberOrString::String(claim.rule.clone())),
            source: Some("arrears".to_owned()),
            message: match is_a_finding {
                true => claim.statement.clone(),
                false => format!("{} Cannot tell: {}", claim.statement, claim.reason),
            },
            // Fading says that the code can go, so a doubt does not fade.
            tags: is_a_finding.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Diagnostic::default()
        }
    }

    /// `None` if the editor cannot carry it out.
    pub fn action(&self, action: Action, lines: &[&str]) -> Option<CodeAction> {
        let each = action.edits.into_iter().map(|it| self.operations(it)).collect::<Option<Vec<_>>>()?;
        let operations = each.concat();
        let edit = if self.client.checks_versions {
            WorkspaceEdit {
                document_changes: Some(DocumentChanges::Operations(operations)),
                ..Default::default()
            }
        } else {
            let plain = |it| match it {
                DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits }) => {
                    let edits = edits
                        .into_iter()
                        .filter_map(|it| if let OneOf::Left(it) = it { Some(it) } else { None });
                    Some((text_document.uri, edits.collect()))
                }
                DocumentChangeOperation::Op(_) => None,
            };
            WorkspaceEdit::new(operations.into_iter().map(plain).collect::<Option<HashMap<_, _>>>()?)
        };
        Some(CodeAction {
            title: action.title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![self.diagnostic(action.claim, lines)]),
            edit: Some(edit),
            ..CodeAction::default()
        })
    }

    fn operations(&self, edit: FileEdit) -> Option<Vec<DocumentChangeOperation>> {
        let can = |kind| self.client.file_operations.contains(&kind);
        match edit {
            FileEdit::Create { path, text } if can(ResourceOperationKind::Create) => {
                let create = CreateFile { uri: self.uri(&path)?, options: None, annotation_id: None };
                let fill = self.replacement(&path, "", vec![(0..0, text)])?;
                Some(vec![DocumentChangeOperation::Op(ResourceOp::Create(create)), fill])
            }
            FileEdit::Delete { path } if can(ResourceOperationKind::Delete) => {
                let delete = DeleteFile { uri: self.uri(&path)?, options: None, annotation_id: None };
                Some(vec![DocumentChangeOperation::Op(ResourceOp::Delete(delete))])
            }
            FileEdit::Replace { path, old, parts } => Some(vec![self.replacement(&path, &old, parts)?]),
            _ => None,
        }
    }

    fn replacement(
        &self,
        path: &str,
        old: &str,
        parts: Vec<(std::ops::Range<usize>, String)>,
    ) -> Option<DocumentChangeOperation> {
        let lines = lines(old);
        let start_of = |line: usize| match lines.last() {
            Some(last) if line == lines.len() && !last.ends_with(['\r', '\n']) => {
                self.position(line as u32 - 1, last)
            }
            _ => Position::new(line as u32, 0),
        };
        let edits = parts.into_iter().map(|(lines, text)| {
            OneOf::Left(TextEdit::new(Range::new(start_of(lines.start), start_of(lines.end)), text))
        });
        let (uri, version) = (self.uri(path)?, self.versions.get(path).copied());
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        Some(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits: edits.collect() }))
    }
}

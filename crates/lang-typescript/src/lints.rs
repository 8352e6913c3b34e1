//! Items that no code uses, but that a tool reads or has been told to leave alone.

use arrears_ir::{Clue, DeclarationId, FileIr, Sign, text};
use arrears_model::{SymbolKind, SymbolTraits};
use oxc_ast::ast::{Comment, Program};

/// Someone saw that such a value is unused and kept it, most often for a tool that scans the source as text.
pub fn note_excused(ir: &mut FileIr, program: &Program) {
    let excuses = program.comments.iter().filter(|comment| {
        let text = comment.span.source_text(program.source_text);
        (text.contains("-line") && text.contains("no-unused-vars")) || text.contains("/noUnusedVariables")
    });
    for start in excuses.map(|it| it.span.start) {
        let excused = ir.declarations.iter().zip(0..).find(|(it, _)| {
            let before = program.source_text.get(it.extent.start as usize..start as usize);
            it.container.is_none()
                && matches!(it.kind, SymbolKind::Constant | SymbolKind::Type | SymbolKind::Variable)
                && start < it.extent.end
                && before.is_some_and(|text| {
                    text.lines().rev().skip(1).all(|it| it.trim_start().starts_with(['/', '*']))
                })
        });
        ir.clues.extend(excused.map(|(it, id)| Clue {
            owner: Some(DeclarationId(id)),
            sign: Sign::Excused,
            line: it.extent.start_line,
        }));
    }
}

/// The items that a tool reads from the source: a fragment of GraphQL, and a test of what the compiler refuses.
pub fn keep_for_tools(ir: &mut FileIr, program: &Program, is_test: bool) {
    let text = program.source_text;
    let is_expected = |it: &&Comment| is_test && it.span.source_text(text).contains("@ts-expect-error");
    let expected = Vec::from_iter(program.comments.iter().filter(is_expected).map(|it| it.span.start));
    let has_fragments = text.contains("fragment ");
    for it in ir.declarations.iter_mut().filter(|_| has_fragments || !expected.is_empty()) {
        let own = it.extent.start..it.extent.end;
        let source = text.get(own.start as usize..own.end as usize).unwrap_or_default();
        let name = source.split_once("fragment ").and_then(|it| it.1.split_once(" on ")).map(|it| it.0);
        let is_spread = it.kind == SymbolKind::Constant
            && name.is_some_and(text::is_identifier)
            && source.contains("graphql(");
        if is_spread || it.kind == SymbolKind::Method && expected.iter().any(|at| own.contains(at)) {
            it.traits |= SymbolTraits::WITH_OWNER;
        }
    }
}

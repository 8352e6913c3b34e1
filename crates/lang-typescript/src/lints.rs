//! Values that a linter has been told to leave alone, though nothing uses them.

use arrears_ir::{Clue, DeclarationId, FileIr, Sign};
use arrears_model::SymbolKind;
use oxc_ast::ast::Program;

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
                && matches!(it.kind, SymbolKind::Constant | SymbolKind::Variable)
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

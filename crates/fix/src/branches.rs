//! Takes a branch out of a conditional, and leaves its alternative.

use arrears_ir::edit::{Arm, Conditional, TextEdit, widen};
use arrears_model::{ConstantBranch, TokenKind};

use crate::tokens::Tokens;

/// After a statement that starts with one of these, the rest of its block never runs.
const JUMPS: &[&str] = &["return", "throw", "raise", "break", "continue", "panic"];

/// These change what their function is, or what its names mean, whether or not they run.
const FAR_REACHING: &[&str] = &["global", "nonlocal", "yield"];

/// An error says what stands in the way.
pub fn without(
    branch: &ConstantBranch,
    flag: &str,
    conditionals: &[Conditional],
    tokens: Tokens,
) -> Result<TextEdit, String> {
    let (dead, line) = (widen(branch.extent.start..branch.extent.end), branch.extent.start_line);
    if let Some(word) = tokens.within(&dead).map(|at| tokens.word(at)).find(|it| FAR_REACHING.contains(it)) {
        return Err(format!("the `{word}` in the branch on line {line} bears on its whole function"));
    }
    let found = conditionals.iter().find_map(|it| {
        let (name, is_negated) = Conditional::flag_in(&tokens.text[it.test.clone()])?;
        let arms = [Some(&it.taken), it.other.as_ref()];
        let [live, gone] = if branch.value == is_negated { [arms[1], arms[0]] } else { arms };
        (name == flag && gone?.span == dead).then_some((it, live))
    });
    let edit = match found {
        Some((conditional, Some(live))) => {
            Some(TextEdit::replace(conditional.span.clone(), moved_out(conditional, live, tokens)?))
        }
        Some((conditional, None)) => conditional.removal.clone(),
        None => None,
    };
    // Where no semicolon ends a statement, such a bracket would continue the one before.
    let may_fuse = |edit: &TextEdit| {
        let (own, next) =
            (tokens.text[edit.span.clone()].trim_start(), tokens.text[edit.span.end..].trim_start());
        let is_statement = edit.with.is_empty() || own.starts_with("if") || own.starts_with("else");
        is_statement && [next, &edit.with].iter().any(|it| it.starts_with(['(', '[', '`']))
    };
    edit.filter(|it| !may_fuse(it))
        .ok_or_else(|| format!("the branch on line {line} cannot be taken out on its own"))
}

/// The code of an arm, at the level of its conditional.
pub fn moved_out(conditional: &Conditional, arm: &Arm, tokens: Tokens) -> Result<String, String> {
    let (text, code) = (tokens.text, &tokens.text[arm.code.clone()]);
    if !arm.is_indented {
        return Ok(code.to_owned());
    }
    let indentation = |at: usize| {
        let line = &text[text[..at].rfind('\n').map_or(0, |it| it + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    };
    let inside = &tokens.all[tokens.within(&arm.code)];
    let Some(first) = inside.first() else { return Ok(code.trim().to_owned()) };
    let (outer, inner) = (indentation(conditional.span.start), indentation(first.start as usize));
    if let Some(string) =
        inside.iter().find(|it| it.kind == TokenKind::Literal && text[widen(it.start..it.end)].contains('\n'))
    {
        return Err(format!("the string on line {} would change with its indentation", string.line));
    }
    let lines =
        code.trim().split_inclusive('\n').enumerate().map(|(index, line)| match line.strip_prefix(inner) {
            Some(rest) if index > 0 && !rest.trim().is_empty() => format!("{outer}{rest}"),
            _ => line.to_owned(),
        });
    let moved = String::from_iter(lines);
    let mut statements = moved.lines().map(|it| it.strip_prefix(outer).unwrap_or(it));
    let jumps = |line: &str| JUMPS.contains(&line.split([' ', ';', '(', '!']).next().unwrap_or_default());
    let may_always_jump =
        moved.ends_with('}') && moved.contains("else") && moved.lines().map(str::trim).any(jumps);
    if !conditional.is_last && (may_always_jump || statements.any(jumps)) {
        return Err(format!("the code after the branch on line {} would never run", first.line));
    }
    Ok(moved)
}

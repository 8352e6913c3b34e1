//! Parsers and lowering recurse as deep as code nests, and no code nests deeper than it is long. So the stack is
//! grown to fit each text. The limits only spare the time and memory that absurd nesting would take.

use crate::Problem;

const MOST_BRACKETS: usize = 2000;
/// Of tokens in a chain, or of levels in a syntax tree.
pub const MOST_LEVELS: usize = 100_000;
/// More than any level of any front end takes for one byte of text. Only the pages that are touched cost memory.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 16 << 10 } else { 4 << 10 };
const SMALLEST_STACK: usize = 1 << 20;
const LARGEST_STACK: usize = if usize::BITS < 64 { 1 << 28 } else { u32::MAX as usize };

/// Runs work that recurses over `text`.
pub fn with_stack_for<T>(text: &str, work: impl FnOnce() -> T) -> T {
    let needed = text.len().saturating_mul(STACK_PER_BYTE).clamp(SMALLEST_STACK, LARGEST_STACK);
    stacker::maybe_grow(needed, needed, work)
}

pub fn too_deep() -> Problem {
    Problem::new(format!(
        "an expression or a statement is nested deeper than the limit of {MOST_LEVELS} tokens"
    ))
}

/// For a parser that recurses with no limit of its own. It knows no grammar: a bracket in a string counts,
/// until one that was opened before it closes.
pub fn check(text: &str) -> Result<(), Problem> {
    let bytes = text.as_bytes();
    if may_nest_too_deep(bytes) {
        check_brackets(bytes)?;
    }
    // A chain that is too long covers one of these whole.
    let is_unbroken = |part| memchr::memchr2(b',', b';', part).is_none();
    if bytes.chunks_exact(MOST_LEVELS / 2).any(is_unbroken) { check_chains(bytes) } else { Ok(()) }
}

/// It only counts, which is many times as fast as matching brackets, and errs toward yes.
fn may_nest_too_deep(bytes: &[u8]) -> bool {
    let mut depths = [0_usize; 3];
    bytes.chunks(192).any(|block| {
        let count = |bracket| usize::from(block.iter().fold(0_u8, |sum, &it| sum + u8::from(it == bracket)));
        for (depth, [opener, closer]) in depths.iter_mut().zip([*b"()", *b"[]", *b"{}"]) {
            let opened = count(opener);
            *depth = (*depth + opened).saturating_sub(count(closer)).max(opened);
        }
        depths.iter().sum::<usize>() + 2 * block.len() > MOST_BRACKETS
    })
}

fn check_brackets(bytes: &[u8]) -> Result<(), Problem> {
    let mut open = Vec::new();
    let mut closers = memchr::memchr3_iter(b')', b']', b'}', bytes).peekable();
    for at in memchr::memchr3_iter(b'(', b'[', b'{', bytes) {
        while let Some(closer) = closers.next_if(|&it| it < at) {
            open.truncate(open.iter().rposition(|&it| it == bytes[closer]).unwrap_or(open.len()));
        }
        open.push(if bytes[at] == b'(' { b')' } else { bytes[at] + 2 });
        if open.len() > MOST_BRACKETS {
            return Err(Problem::new(format!(
                "brackets are nested deeper than the limit of {MOST_BRACKETS}"
            )));
        }
    }
    Ok(())
}

fn check_chains(bytes: &[u8]) -> Result<(), Problem> {
    let mut chain = 0;
    for (&before, &byte) in [b'\n'].iter().chain(bytes).zip(bytes) {
        match byte {
            b'(' | b'[' | b'{' | b')' | b']' | b'}' => {}
            b',' | b';' => chain = 0,
            // A line that ends with an operand most likely ends a statement.
            b'\n' | b'\r' if before.is_ascii_alphanumeric() || b"\"')]}".contains(&before) => chain = 0,
            b' ' => chain += usize::from(before.is_ascii_alphabetic()),
            _ => chain += usize::from(byte.is_ascii_punctuation()),
        }
        if chain > MOST_LEVELS {
            return Err(too_deep());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_is_only_long_passes() {
        for part in ["let a = b.c('[', `(${d})`) // Why.\n", "1 << 2, ", "A = 1\r\n", "f(\"\\x1b[31m\");"] {
            assert!(check(&part.repeat(MOST_LEVELS)).is_ok(), "{part}");
        }
    }

    #[test]
    fn brackets_and_chains_have_limits() {
        for part in ["[1,", "a +\n", "not "] {
            assert!(check(&part.repeat(MOST_LEVELS + 1)).is_err(), "{part}");
        }
    }
}

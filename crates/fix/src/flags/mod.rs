//! Gives a feature flag its value, and folds what that decides.
//!
//! Each read of the flag becomes a placeholder, which is a name in every language. One step at a time then
//! simplifies what is around a placeholder, and the text is parsed again.

mod expressions;
mod reads;
mod statements;

use arrears_ir::FileIr;
use arrears_ir::edit::{EditSyntax, TextEdit};
use arrears_model::LanguageProfile;

use crate::text_edit;
use crate::tokens::Tokens;

const TRUE: &str = "arrears_flag_true";
const FALSE: &str = "arrears_flag_false";
/// The flag's value, where that is a string or a number.
const VALUE: &str = "arrears_flag_value";
const MOST_STEPS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Flag {
    pub name: String,
    pub value: String,
    pub spelling: Spelling,
}

/// How code comes by a flag's value, given its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    /// In any way: by a constant, a setting, a variable of the environment, or a call that takes the name.
    Any,
    /// The name is that of a constant with the value.
    Constant,
    /// The name is that of a function that gives the value.
    Function,
    /// The name is that of a constant, which a call takes in place of the flag's own.
    Key,
}

impl Spelling {
    /// Whether the name is that of a declaration which got its value from another flag.
    pub fn is_derived(self) -> bool {
        matches!(self, Self::Constant | Self::Function)
    }
}

#[derive(Default)]
pub struct Folded {
    pub text: String,
    /// The constants and functions of the file that now have a fixed value too, or that hold the flag's name.
    pub derived: Vec<Flag>,
    /// What is left to a person, each with a line of the text as it was.
    pub left: Vec<(u32, String)>,
    /// The same, where the result would not compile or run.
    pub broken: Vec<(u32, String)>,
}

type Parse<'a> = &'a dyn Fn(&str) -> Result<(FileIr, EditSyntax), String>;

/// One version of the text.
struct View<'a> {
    tokens: Tokens<'a>,
    ir: &'a FileIr,
    syntax: &'a EditSyntax,
    flag: &'a Flag,
    language: &'a LanguageProfile,
}

pub fn fold(text: &str, flag: &Flag, parse: Parse, language: &LanguageProfile) -> Result<Folded, String> {
    let mut folded = Folded { text: text.to_owned(), ..Folded::default() };
    let (mut first_line, mut used_locals) = (1, Vec::new());
    for step in 0..MOST_STEPS {
        let (ir, syntax) = parse(&folded.text)?;
        let tokens = Tokens { text: &folded.text, all: &ir.outline.tokens };
        let view = View { tokens, ir: &ir, syntax: &syntax, flag, language };
        let edits = if step == 0 {
            let reads = view.reads(&mut folded.left, &mut folded.derived);
            first_line = reads.first().map_or(1, |it| text[..it.span.start].matches('\n').count() as u32 + 1);
            used_locals = view.locals().filter(|it| it.is_used).map(|it| it.name.to_owned()).collect();
            reads
        } else {
            let simpler = || view.placeholders().find_map(|at| Some(vec![view.simplify(at)?]));
            let decided = || {
                view.placeholders()
                    .find_map(|at| view.decide(at).or_else(|| view.hoist(at)).or_else(|| view.propagate(at)))
            };
            simpler().or_else(decided).or_else(|| view.drop_idle_local(&used_locals)).unwrap_or_default()
        };
        if edits.is_empty() {
            folded.derived.extend(view.placeholders().filter_map(|at| view.holder(at)));
            let undecided = view.placeholders().filter(|&at| view.is_in_a_test(at));
            folded.left.extend(
                undecided.take(1).map(|_| {
                    (first_line, "A condition is now constant, and could not be folded.".to_owned())
                }),
            );
            let idle =
                view.locals().filter(|it| !it.is_used && used_locals.iter().any(|name| name == it.name));
            folded.left.extend(idle.map(|it| {
                (first_line, format!("`{}` is left unused, and computing it may have an effect.", it.name))
            }));
            folded.broken.extend(view.refusals().into_iter().map(|it| (first_line, it)));
            break;
        }
        folded.text = text_edit::carry_out(&folded.text, &syntax.groups, edits, syntax.comment);
    }
    let value = format!("\"{}\"", flag.value.escape_default());
    folded.text =
        folded.text.replace(TRUE, language.truth[1]).replace(FALSE, language.truth[0]).replace(VALUE, &value);
    Ok(folded)
}

impl Flag {
    /// `None` for a value that says neither on nor off.
    fn switch(value: &str) -> Option<bool> {
        match value.to_lowercase().as_str() {
            "true" | "1" | "on" | "yes" | "y" | "enabled" => Some(true),
            "false" | "0" | "off" | "no" | "n" | "disabled" | "" => Some(false),
            _ => None,
        }
    }
}

fn placeholder(truth: bool) -> &'static str {
    if truth { TRUE } else { FALSE }
}

impl View<'_> {
    fn word(&self, at: usize) -> &str {
        self.tokens.word(at)
    }

    fn before(&self, at: usize, distance: usize) -> &str {
        self.tokens.word(at.wrapping_sub(distance))
    }

    fn placeholders(&self) -> impl Iterator<Item = usize> {
        (0..self.tokens.all.len()).filter(|&at| [TRUE, FALSE, VALUE].contains(&self.word(at)))
    }

    fn truth(&self, at: usize) -> bool {
        self.word(at) == TRUE || self.word(at) == VALUE && Flag::switch(&self.flag.value).unwrap_or(true)
    }

    /// From the first token to the last, with both.
    fn replace(&self, first: usize, last: usize, with: &str) -> TextEdit {
        TextEdit::replace(self.tokens.span(&(first..last + 1)), with)
    }

    /// The tokens of the innermost function that holds one, from its parameters on, and where its body starts.
    fn function(&self, at: usize) -> Option<(std::ops::Range<usize>, usize)> {
        let around = self.ir.outline.routines.iter().filter(|it| it.tokens.whole.contains(&(at as u32)));
        let tokens = &around.min_by_key(|it| it.tokens.whole.len())?.tokens;
        Some((tokens.whole.start as usize..tokens.whole.end as usize, tokens.body as usize))
    }
}

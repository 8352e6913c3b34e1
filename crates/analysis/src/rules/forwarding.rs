//! What a function that only makes one call still does to its arguments and its result.

use arrears_model::{Parameter, Passing, Routine, Token, TokenKind};

use crate::survey::Survey;

/// The tokens of a function, each with its spelling.
struct Words<'a> {
    /// Those before its parameters.
    head: Vec<&'a str>,
    /// An arrow or an equals sign leads straight to its value.
    is_an_expression: bool,
    body: Vec<(&'a Token, &'a str)>,
}

impl<'a> Words<'a> {
    fn of(survey: &Survey<'a>, routine: &Routine) -> Option<Self> {
        let symbol = survey.facts.symbol(routine.symbol);
        let code = survey.facts.code_of(symbol.file)?;
        let tokens = code.function(routine.symbol)?;
        let [start, body, end] = [tokens.whole.start, tokens.body, tokens.whole.end].map(|it| it as usize);
        let head = code.tokens[..start].iter().rev().take_while(|it| it.start >= symbol.extent.start);
        Some(Self {
            head: head.map(|it| code.spelling(it)).collect(),
            is_an_expression: body
                .checked_sub(1)
                .is_some_and(|it| matches!(code.spelling(&code.tokens[it]), "=" | "=>")),
            body: code.tokens.get(body..end)?.iter().map(|it| (it, code.spelling(it))).collect(),
        })
    }

    fn has(&self, word: &str) -> bool {
        self.body.iter().any(|it| it.1 == word)
    }

    fn gives_a_value(&self) -> bool {
        let returns = |pair: &[(&Token, &str)]| {
            pair[0].1 == "return" && pair[0].0.line == pair[1].0.line && !matches!(pair[1].1, "}" | "")
        };
        self.is_an_expression || self.has("yield") || self.body.windows(2).any(returns)
    }
}

/// How a call of the wrapper differs from the same call of its callee, as a clause, if it does.
pub fn difference(survey: &Survey, wrapper: &Routine, callee: &Routine) -> Option<&'static str> {
    let words = Words::of(survey, wrapper)?;
    let at = |index: Option<usize>| index.and_then(|it| words.body.get(it)).map_or("", |it| it.1);
    let is_passed_as_it_came = |(position, parameter): (usize, &Parameter)| {
        let Some(index) =
            words.body.iter().rposition(|it| parameter.name == it.1 && it.0.kind != TokenKind::Label)
        else {
            return true;
        };
        let (before, after) = (at(index.checked_sub(1)), at(Some(index + 1)));
        let is_spread = matches!(before, "*" | "**" | "...") || after == "...";
        let label = (before == "=").then(|| at(index.checked_sub(2)));
        let is_in_place = |label: &str| match parameter.passing {
            Passing::NameOnly => parameter.name == label,
            _ => callee
                .signature
                .parameters
                .get(position)
                .is_some_and(|it| it.name == label && it.passing == Passing::Plain),
        };
        is_spread == (parameter.passing == Passing::Rest)
            && label.map_or(parameter.passing != Passing::NameOnly, is_in_place)
    };
    match () {
        _ if words.head.contains(&"synchronized") => Some("takes a lock"),
        _ if words.head.contains(&"*") && words.head.contains(&"function") || words.has("yield") => {
            Some("is a generator")
        }
        _ if !wrapper.signature.parameters.iter().enumerate().all(is_passed_as_it_came) => {
            Some("passes its arguments in another way")
        }
        _ => None,
    }
}

/// Whether the callers of the wrapper would get from the callee just what they get now.
pub fn gives_the_same(survey: &Survey, wrapper: &Routine, callee: &Routine) -> bool {
    let Some((ours, theirs)) = Words::of(survey, wrapper).zip(Words::of(survey, callee)) else {
        return false;
    };
    let declares_a_value = |it: &Routine| {
        it.signature.result.is_some_and(|it| !matches!(it.as_str(), "void" | "None" | "()" | "Promise<void>"))
    };
    let [is_ours_async, is_theirs_async] = [wrapper, callee].map(|it| survey.is_async(it.symbol));
    let gives = |words: &Words, routine| words.gives_a_value() || declares_a_value(routine);
    is_ours_async == is_theirs_async
        && is_ours_async == ours.has("await")
        && (gives(&ours, wrapper) || !gives(&theirs, callee))
}

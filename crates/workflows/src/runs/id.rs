//! The names of run folders.

use std::fmt;

/// `0012-collect`. A count orders runs where a time could not: clocks can be fixed or set back.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunId {
    pub number: u64,
    pub workflow: String,
}

impl RunId {
    pub fn parse(name: &str) -> Option<Self> {
        let (number, workflow) = name.split_once('-')?;
        let id = Self { number: number.parse().ok()?, workflow: workflow.to_owned() };
        (id.to_string() == name).then_some(id)
    }

    /// Whether `text` is its number or a prefix of it. Bare digits are always a number, so that
    /// asking for a pruned run never gives another.
    pub fn answers_to(&self, text: &str) -> bool {
        match text.parse::<u64>() {
            Ok(number) => number == self.number,
            Err(_) => !text.is_empty() && self.to_string().starts_with(text),
        }
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:04}-{}", self.number, self.workflow)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_spelling_is_an_id() {
        assert!(RunId::parse("9999-collect").unwrap() < RunId::parse("10000-collect").unwrap());
        assert_eq!(["12-collect", "notes", "+012-collect"].map(RunId::parse), [None, None, None]);
    }

    #[test]
    fn a_run_answers_to_its_number_or_a_longer_prefix() {
        let id = RunId::parse("0012-collect").unwrap();
        assert!(["12", "0012", "0012-c", "0012-collect"].iter().all(|text| id.answers_to(text)));
        assert!(!["1", "001", ""].iter().any(|text| id.answers_to(text)));
    }
}

//! What a call into the platform or a known library does with its arguments.

use std::cell::RefCell;

use arrears_model::{EcosystemId, Name};
use rustc_hash::FxHashMap;

use super::Knowledge;
use super::format::FrameworkFile;
use super::patterns::Names;

/// The data files describe each under `blind_calls` and `[carriers]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carry {
    /// It may do anything.
    Unknown,
    Blind,
    Adds,
    Picks,
    Copies,
    Maps,
    Mixes,
}

/// The data files describe each under `known_calls`, `open_calls` and `relays`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It depends on whether its library has a summary.
    Unsaid,
    Known,
    Open,
    Relay,
}

#[derive(Clone, Copy)]
pub struct Behaviour {
    pub carry: Carry,
    pub trust: Trust,
    /// It calls an argument with the items.
    pub visits: bool,
    /// It runs the function that it is called on.
    pub applies: bool,
}

impl Behaviour {
    pub const UNKNOWN: Self =
        Self { carry: Carry::Unknown, trust: Trust::Unsaid, visits: false, applies: false };

    /// Whether a foreign callee takes its arguments for good. What is put into a foreign collection is within
    /// reach of its owner.
    pub fn gives_away(self, has_receiver: bool) -> bool {
        match self.carry {
            Carry::Unknown | Carry::Adds => true,
            Carry::Blind => false,
            carry => has_receiver && (carry == Carry::Mixes || !self.visits),
        }
    }
}

type List = fn(&FrameworkFile) -> &Names;
type Callee = (EcosystemId, Option<Name>, Option<Name>);

const LISTS: [(Carry, List); 6] = [
    (Carry::Adds, |it| &it.carriers.adds),
    (Carry::Picks, |it| &it.carriers.picks),
    (Carry::Copies, |it| &it.carriers.copies),
    (Carry::Maps, |it| &it.carriers.maps),
    (Carry::Mixes, |it| &it.carriers.mixes),
    (Carry::Blind, |it| &it.blind_calls),
];

thread_local! {
    /// The data files are part of the binary, so an answer holds for good.
    static ANSWERS: RefCell<FxHashMap<Callee, Behaviour>> = RefCell::default();
}

impl Knowledge {
    /// A callee is known by its qualified name, by its name as a method, or by both.
    pub fn behaviour(
        &self,
        ecosystem: EcosystemId,
        qualified: Option<Name>,
        method: Option<Name>,
    ) -> Behaviour {
        let look_up = || {
            let method = method.map(|it| format!("?.{it}"));
            let names = || method.as_deref().into_iter().chain(qualified.map(|it| it.as_str()));
            let carry = |name: &str| {
                let in_full = LISTS.iter().find(|it| self.of(ecosystem).any(|data| it.1(data).lists(name)));
                in_full.or_else(|| LISTS.iter().find(|it| self.lists(ecosystem, it.1, name))).map(|it| it.0)
            };
            let has = |list: List| names().any(|name| self.lists(ecosystem, list, name));
            Behaviour {
                carry: names().find_map(carry).unwrap_or(Carry::Unknown),
                trust: match () {
                    _ if has(|it| &it.open_calls) => Trust::Open,
                    _ if has(|it| &it.relays) => Trust::Relay,
                    _ if has(|it| &it.known_calls) => Trust::Known,
                    _ => Trust::Unsaid,
                },
                visits: has(|it| &it.carriers.visits),
                applies: has(|it| &it.carriers.applies),
            }
        };
        ANSWERS.with_borrow_mut(|it| *it.entry((ecosystem, qualified, method)).or_insert_with(look_up))
    }
}

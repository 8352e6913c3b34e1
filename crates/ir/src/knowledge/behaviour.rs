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

/// The lists of all the data files of an ecosystem, joined.
pub(super) struct Calls {
    carriers: [(Carry, Names); 6],
    trusted: [(Trust, Names); 3],
    visits: Names,
    applies: Names,
}

const TRUSTED: [(Trust, List); 3] = [
    (Trust::Open, |it| &it.open_calls),
    (Trust::Relay, |it| &it.relays),
    (Trust::Known, |it| &it.known_calls),
];

thread_local! {
    /// The data files are part of the binary, so an answer holds for good.
    static ANSWERS: RefCell<FxHashMap<Callee, Behaviour>> = RefCell::default();
}

impl Knowledge {
    fn calls(&self, ecosystem: EcosystemId) -> &Calls {
        let joined = |list: List| Names::union(self.of(ecosystem).map(list));
        self.calls[ecosystem.index()].get_or_init(|| Calls {
            carriers: LISTS.map(|(carry, list)| (carry, joined(list))),
            trusted: TRUSTED.map(|(trust, list)| (trust, joined(list))),
            visits: joined(|it| &it.carriers.visits),
            applies: joined(|it| &it.carriers.applies),
        })
    }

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
            let Calls { carriers, trusted, visits, applies } = self.calls(ecosystem);
            let carry = |name: &str| {
                let in_full = carriers.iter().find(|it| it.1.lists(name));
                in_full.or_else(|| carriers.iter().find(|it| it.1.matches(name))).map(|it| it.0)
            };
            let has = |list: &Names| names().any(|name| list.matches(name));
            Behaviour {
                carry: names().find_map(carry).unwrap_or(Carry::Unknown),
                trust: trusted.iter().find(|it| has(&it.1)).map_or(Trust::Unsaid, |it| it.0),
                visits: has(visits),
                applies: has(applies),
            }
        };
        ANSWERS.with_borrow_mut(|it| *it.entry((ecosystem, qualified, method)).or_insert_with(look_up))
    }
}

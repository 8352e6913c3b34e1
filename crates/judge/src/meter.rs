//! What the judge may spend, and what it has.

use std::sync::{Condvar, Mutex, PoisonError};

use arrears_model::judge::{Failure, JudgeUsage, Role};
use arrears_model::wording::{count, number};

use crate::backend::Tokens;
use crate::{Settings, lock};

pub struct Meter {
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    usage: JudgeUsage,
    most_calls: usize,
    most_tokens: u64,
    free_slots: usize,
    /// For the questions that are on their way.
    reserved_tokens: u64,
    /// Why no call can succeed.
    breakdown: Option<String>,
}

/// The right to make one call.
pub struct Ticket<'a> {
    meter: &'a Meter,
    estimate: u64,
}

pub fn estimate(bytes: usize) -> u64 {
    bytes.div_ceil(4) as u64
}

impl State {
    fn tokens(&self) -> u64 {
        self.usage.input_tokens.saturating_add(self.usage.output_tokens)
    }
}

impl Meter {
    pub fn new(settings: &Settings) -> Self {
        let state = State {
            usage: JudgeUsage::default(),
            most_calls: settings.most_calls,
            most_tokens: settings.most_tokens,
            free_slots: settings.concurrency.get(),
            reserved_tokens: 0,
            breakdown: None,
        };
        Self { state: Mutex::new(state), freed: Condvar::new() }
    }

    /// Waits for its turn. An error is a clause.
    pub fn admit(&self, estimate: u64) -> Result<Ticket<'_>, String> {
        let waited = self.freed.wait_while(lock(&self.state), |it| it.free_slots == 0);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if let Some(reason) = &state.breakdown {
            return Err(reason.clone());
        }
        if state.usage.calls >= state.most_calls {
            return Err(format!("the budget of {} is spent", count(state.most_calls, "call")));
        }
        if state.tokens().saturating_add(state.reserved_tokens + estimate) > state.most_tokens {
            return Err(format!("the budget of {} tokens is spent", number(state.most_tokens as usize)));
        }
        state.usage.calls += 1;
        state.free_slots -= 1;
        state.reserved_tokens += estimate;
        Ok(Ticket { meter: self, estimate })
    }

    pub fn limit_tokens(&self, more: u64) {
        let mut state = lock(&self.state);
        state.most_tokens = state.most_tokens.min(state.tokens().saturating_add(more));
    }

    pub fn break_down(&self, reason: &str) {
        lock(&self.state).breakdown = Some(reason.to_owned());
    }

    pub fn fail(&self, role: Role, reason: String) {
        self.note(|usage| usage.failures.push(Failure { role, reason }));
    }

    pub fn note(&self, change: impl FnOnce(&mut JudgeUsage)) {
        change(&mut lock(&self.state).usage);
    }

    pub fn usage(&self) -> JudgeUsage {
        let mut usage = lock(&self.state).usage.clone();
        usage.failures.sort();
        usage.models.sort();
        usage.models.dedup();
        usage
    }
}

impl Ticket<'_> {
    /// `tokens` are what the backend reported, if it did.
    pub fn pay(&self, tokens: Option<Tokens>, answer_bytes: usize) {
        self.meter.note(|usage| {
            let Tokens { input, output } =
                tokens.unwrap_or(Tokens { input: self.estimate, output: estimate(answer_bytes) });
            usage.input_tokens = usage.input_tokens.saturating_add(input);
            usage.output_tokens = usage.output_tokens.saturating_add(output);
            usage.tokens_estimated |= tokens.is_none();
        });
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.meter.state);
        state.free_slots += 1;
        state.reserved_tokens -= self.estimate;
        self.meter.freed.notify_all();
    }
}

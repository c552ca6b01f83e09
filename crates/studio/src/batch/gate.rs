//! Which models are in memory together.
//!
//! Models are normally loaded as they come. One that finds too little memory left then asks to be alone: no later model
//! is let in, and it waits for all the others to finish. So whether a model fits never depends on its neighbours.

use std::collections::BTreeSet;

use parking_lot::{Condvar, Mutex};

/// Lets models in, by their positions in the plan.
#[derive(Default)]
pub(super) struct Gate {
    state: Mutex<State>,
    has_changed: Condvar,
}

#[derive(Default)]
struct State {
    /// How many models are in.
    inside: usize,
    /// The models that want to be alone, or are.
    loners: BTreeSet<usize>,
    /// All the models before this one are collected.
    turn: usize,
    is_stopped: bool,
}

/// A model's leave to be in memory, until this is dropped.
pub(super) struct Permit<'a> {
    gate: &'a Gate,
    position: usize,
}

impl Gate {
    /// Waits until no earlier model wants to be alone.
    pub(super) fn enter(&self, position: usize) -> Permit<'_> {
        let mut state = self.state.lock();
        let is_held_back = |state: &mut State| state.loners.first().is_some_and(|&first| first < position);
        self.has_changed.wait_while(&mut state, is_held_back);
        state.inside += 1;
        Permit { gate: self, position }
    }

    /// Tells that all the models before `position` are collected.
    pub(super) fn set_turn(&self, position: usize) {
        self.change(|state| state.turn = position);
    }

    /// Tells that no more models will be collected, so that none waits for its turn.
    pub(super) fn stop(&self) {
        self.change(|state| state.is_stopped = true);
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.has_changed.notify_all();
    }
}

impl Permit<'_> {
    /// Waits until this is the only model in. Returns false if the job has stopped instead.
    pub(super) fn wait_to_be_alone(&self) -> bool {
        self.gate.change(|state| {
            state.loners.insert(self.position);
            state.inside -= 1;
        });
        let mut state = self.gate.state.lock();
        let must_wait = |state: &mut State| !state.is_stopped && (state.turn < self.position || state.inside > 0);
        self.gate.has_changed.wait_while(&mut state, must_wait);
        state.inside += 1;
        !state.is_stopped
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.gate.change(|state| {
            state.loners.remove(&self.position);
            state.inside -= 1;
        });
    }
}

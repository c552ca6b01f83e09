//! The memory budget: whatever is about to take much memory first [claims](claim) it, and is refused if it is not there.
//!
//! A failed allocation would abort the process, and a control group would kill it. So the budget is what the system says
//! is left under `ulimit`, the control group, the machine's memory and [`set_limit`], less what has been claimed but
//! perhaps not yet taken. What is kept after its claim has ended needs no accounting: the system counts it.

mod headroom;

use parking_lot::Mutex;

use crate::Cause;

/// This much is left for all that nobody claims: stacks, small lists and the allocator's waste.
const RESERVE: usize = 32 << 20;
/// The system is asked again once this much has been claimed. Small jobs never ask.
const MOST_UNMEASURED: usize = RESERVE / 2;

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger::new(None));

/// Memory that is set aside until this is dropped. Keep it for as long as the memory is still being taken.
#[derive(Debug)]
#[must_use]
pub struct Claim(usize);

impl Drop for Claim {
    fn drop(&mut self) {
        LEDGER.lock().release(self.0);
    }
}

/// Sets aside `bytes` for `what`, such as "its textures", or fails with [`Cause::Memory`].
pub fn claim(bytes: usize, what: impl std::fmt::Display) -> Result<Claim, Cause> {
    let claimed = LEDGER.lock().claim(bytes, headroom::measure);
    claimed.map(|()| Claim(bytes)).map_err(|left| Cause::Memory { what: what.to_string(), needed: bytes, left })
}

/// Refuses `bytes` that could not be claimed now, so that work which is bound to fail need not begin.
pub fn check(bytes: usize, what: impl std::fmt::Display) -> Result<(), Cause> {
    claim(bytes, what).map(drop)
}

/// Keeps the whole process's resident memory under `bytes`, besides the system's own limits. `None` lifts that.
pub fn set_limit(bytes: Option<usize>) {
    let mut ledger = LEDGER.lock();
    *ledger = Ledger { claimed: ledger.claimed, ..Ledger::new(bytes) };
}

/// About how much memory it takes to build a mesh, besides its attributes as they are given.
pub fn for_mesh(vertices: usize, primitives: usize) -> usize {
    const VERTEX_BYTES: usize = 56;
    const PRIMITIVE_BYTES: usize = 48;
    vertices.saturating_mul(VERTEX_BYTES).saturating_add(primitives.saturating_mul(PRIMITIVE_BYTES))
}

struct Ledger {
    limit: Option<usize>,
    /// The sum of the open claims.
    claimed: usize,
    /// At least this much would be left if the open claims had taken nothing yet.
    room: usize,
    /// What has been claimed since the system was last asked.
    unmeasured: usize,
}

impl Ledger {
    const fn new(limit: Option<usize>) -> Self {
        Self { limit, claimed: 0, room: MOST_UNMEASURED, unmeasured: 0 }
    }

    /// A refusal says how much is left.
    fn claim(&mut self, bytes: usize, measure: impl FnOnce(Option<usize>) -> usize) -> Result<(), usize> {
        self.unmeasured = self.unmeasured.saturating_add(bytes);
        if self.unmeasured > MOST_UNMEASURED || bytes > self.left() {
            // The open claims have taken between none and all of their memory, so the room lies between these two.
            let measured = measure(self.limit).saturating_sub(RESERVE);
            self.room = self.room.clamp(measured, measured.saturating_add(self.claimed));
            self.unmeasured = 0;
        }
        if bytes > self.left() {
            return Err(self.left());
        }
        self.claimed += bytes;
        Ok(())
    }

    fn left(&self) -> usize {
        self.room.saturating_sub(self.claimed)
    }

    /// Until the system is asked again, all of a claim's memory counts as kept.
    fn release(&mut self, bytes: usize) {
        self.claimed -= bytes;
        self.room = self.room.saturating_sub(bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claimed_memory_counts_once_whether_or_not_it_is_taken_yet() {
        const UNIT: usize = 100 << 20;
        let left = |units: usize| move |_| units * UNIT + RESERVE;
        let mut ledger = Ledger::new(None);
        assert_eq!(ledger.claim(1 << 20, |_| unreachable!("a small job asks nothing")), Ok(()));
        ledger.release(1 << 20);
        assert_eq!(ledger.claim(6 * UNIT, left(10)), Ok(()));
        for taken in [0, 3, 6] {
            assert_eq!(ledger.claim(5 * UNIT, left(10 - taken)), Err(4 * UNIT));
        }
        assert_eq!(ledger.claim(usize::MAX, left(1)), Err(UNIT), "another process has taken three");
        ledger.release(6 * UNIT);
        assert_eq!(ledger.claim(9 * UNIT, left(8)), Err(8 * UNIT), "two are kept");
    }
}

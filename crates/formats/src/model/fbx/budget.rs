//! Holding ufbx to the memory budget. It cannot tell its needs beforehand, but it stops at a limit that it is given.

use ufbx::{AllocatorOpts, ErrorType};

use crate::{Cause, memory};

/// Runs `work` with limits that are claimed from the budget, and again with greater ones for as long as it reaches
/// them. `work` makes its two allocators with the function that it is given. `length` is that of the file.
pub(super) fn within<T>(
    length: usize,
    work: impl Fn(&dyn Fn() -> AllocatorOpts) -> Result<T, Box<ufbx::Error>>,
) -> Result<Result<T, Box<ufbx::Error>>, Cause> {
    /// Enough for nearly every file, though its arrays are compressed.
    const BYTES_PER_BYTE: usize = 8;
    const LEAST_LIMIT: usize = 4 << 20;
    let mut limit = length.saturating_mul(BYTES_PER_BYTE).max(LEAST_LIMIT);
    loop {
        let _claim = memory::claim(limit.saturating_mul(2), "the FBX file's contents")?;
        match work(&|| AllocatorOpts { memory_limit: limit, ..Default::default() }) {
            Err(error) if error.type_ == ErrorType::MemoryLimit => limit = limit.saturating_mul(3),
            done => return Ok(done),
        }
    }
}

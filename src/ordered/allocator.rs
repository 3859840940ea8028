//! Tunes the allocator for large blocks that are made and freed all the time, such as pages.

use std::hint::black_box;

use super::queue::BUDGET;

/// glibc returns each freed block of a megabyte or so to the system, and pays to map the next one.
/// Once one larger block has been freed, it keeps up to twice that size for each thread. So the
/// `threads` share the budget between them.
pub(super) fn keep_freed_blocks(threads: usize) {
    drop(black_box(Vec::<u8>::with_capacity(BUDGET / 2 / threads.max(2))));
}

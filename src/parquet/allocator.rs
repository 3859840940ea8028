//! Tunes the allocator for pages, which are read and written in large blocks.

use std::sync::Once;

/// glibc returns each freed block of a megabyte or so to the system, and pays to map the next one.
/// Freeing one larger block makes it keep such blocks from then on, and every page is one.
pub(super) fn raise_allocator_threshold() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20))));
}

//! The allocator, and how its memory grows.

use std::arch::wasm32::memory_size;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

const PAGE_BYTES: usize = 65_536;
/// Each step adds this part of the memory, which is also the most that it leaves unused.
const GROWTH_DIVISOR: usize = 12;

/// Smaller and faster than the standard library's allocator for Wasm.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

static KNOWN_PAGES: AtomicUsize = AtomicUsize::new(0);

/// If the memory has had to grow since the last call, this makes it grow in proportion to its size.
///
/// V8 counts all of a memory anew each time that it grows, which starts a full garbage collection. With the allocator's
/// own steps of one page, those collections take most of the time that a large index needs to load.
pub fn grow_ahead() {
    let pages = memory_size::<0>();
    if pages > KNOWN_PAGES.load(Ordering::Relaxed) {
        let mut room = Vec::<u8>::new();
        // If there is no such room, what is left can still be used page by page.
        let _ = black_box(&mut room).try_reserve_exact(pages / GROWTH_DIVISOR * PAGE_BYTES);
        KNOWN_PAGES.store(memory_size::<0>(), Ordering::Relaxed);
    }
}

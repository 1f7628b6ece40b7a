//! Tells addresses from a direct driver's integers with no system call, by remembering where
//! objects have been.
//!
//! Reading an integer that falls in such a block of memory is harmless. It would crash only if the
//! block had been unmapped since, and no driver numbers its objects by where others' used to be.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::os::memory::BLOCK;

const PLACES: usize = 256;

/// Each block has one place here, where the last handle seen in it is kept. At first every place
/// holds an address that belongs in another, and so matches nothing.
static SEEN: [AtomicUsize; PLACES] = {
    let mut seen = [const { AtomicUsize::new(0) }; PLACES];
    seen[0] = AtomicUsize::new(BLOCK);
    seen
};

/// Whether a word can be read at this handle, going by what has been read before. The handle must be
/// aligned, or the word could reach into the next block.
#[inline(always)]
pub fn is_known(handle: usize) -> bool {
    const WORD_IN_BLOCK: usize = BLOCK - size_of::<usize>();
    (place(handle).load(Ordering::Relaxed) ^ handle) & !WORD_IN_BLOCK == 0
}

/// Records that an object has been read at this handle.
pub fn note(handle: usize) {
    if handle.is_multiple_of(size_of::<usize>()) {
        place(handle).store(handle, Ordering::Relaxed);
    }
}

#[inline(always)]
fn place(handle: usize) -> &'static AtomicUsize {
    &SEEN[handle / BLOCK % PLACES]
}

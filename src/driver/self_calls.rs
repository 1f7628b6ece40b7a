//! A driver's calls to its own exports, which the dynamic linker may have bound to ours.
//!
//! Once the loader has started, such a call finds its way back by its handle. Before that, we may
//! not know yet what the driver's handles look like, so we remember which driver is being asked.

use std::ptr::{from_ref, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::symbols::Symbols;

/// Start-up asks one driver at a time. The driver may call from a thread of its own.
static ASKED: AtomicPtr<Symbols> = AtomicPtr::new(null_mut());

pub(super) fn while_asking<T>(driver: &'static Symbols, question: impl FnOnce() -> T) -> T {
    ASKED.store(from_ref(driver).cast_mut(), Ordering::Release);
    let answer = question();
    ASKED.store(null_mut(), Ordering::Release);
    answer
}

pub fn asked() -> Option<&'static Symbols> {
    // SAFETY: only references that live for ever are stored.
    unsafe { ASKED.load(Ordering::Acquire).as_ref() }
}

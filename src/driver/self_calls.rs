//! A driver's calls to its own exports, which the dynamic linker may have bound to ours.
//!
//! Once calls are routed, these find their way back by their handles. This covers the time before,
//! while the loader is asking the driver the questions that routing depends on.

use std::cell::Cell;

use super::Symbols;
use crate::api::{Function, HandleKind, Slot};

thread_local! {
    static ASKED: Cell<Option<&'static Symbols>> = const { Cell::new(None) };
}

pub(super) fn while_asking<T>(driver: &'static Symbols, question: impl FnOnce() -> T) -> T {
    let outer = ASKED.replace(Some(driver));
    let answer = question();
    ASKED.set(outer);
    answer
}

/// The export of the driver that this thread is asking. A call with no handle isn't sent back,
/// since a library that wraps a loader would then call itself for ever.
pub fn own_function(slot: Slot) -> Option<Function> {
    ASKED.get().filter(|_| slot.handle_kind() != HandleKind::Loader)?.export(slot)
}

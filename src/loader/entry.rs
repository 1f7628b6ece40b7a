//! Where every call comes in: one comparison with the function's gate, then a jump.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::answers;
use crate::api::{Calls, Function, HandleKind, LiveTable, Route, SLOTS, Slot, Table, thunk};
use crate::dispatch::{Careful, Path, Platforms, filled_slot};
use crate::driver::self_calls;

const CLOSED: usize = usize::MAX;

/// A handle above its function's gate jumps through its object's table. NULL is above no gate.
/// An open gate is that table's offset in the object, so ICD 1 and ICD 2 take the same instructions.
static GATES: Table<AtomicUsize> = Table::new([const { AtomicUsize::new(CLOSED) }; SLOTS]);

/// Where the other calls go.
static PATHS: LiveTable = LiveTable::along::<First>();

/// Layers need every slot settled at start-up. Without them, each waits for its first call.
static ALL_ARE_SET: AtomicBool = AtomicBool::new(false);

pub fn set_all(path: impl Fn(Slot) -> Path) {
    ALL_ARE_SET.store(true, Ordering::Relaxed);
    Slot::ALL.into_iter().for_each(|slot| set(slot, path(slot)));
}

fn set(slot: Slot, path: Path) {
    PATHS.set(slot, path.function);
    GATES[slot].store(path.table_offset.unwrap_or(CLOSED), Ordering::Release);
}

/// The route of the exported functions.
pub struct Gate;

// SAFETY: slots are typed.
unsafe impl Route for Gate {
    #[inline(always)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        if matches!(slot.handle_kind(), HandleKind::Loader) {
            return PATHS.function(slot);
        }
        let gate = GATES[slot].load(Ordering::Relaxed);
        if handle > gate {
            // SAFETY: the caller's contract, and the gate is open.
            unsafe { filled_slot(handle, gate, slot) }
        } else {
            PATHS.function(slot)
        }
    }
}

/// The route of a function's first call, which starts the loader and settles where the rest go.
struct First;

// SAFETY: slots are typed.
unsafe impl Route for First {
    #[inline(never)]
    unsafe fn target(slot: Slot, _: usize) -> Function {
        if let Some(own) = self_calls::own_function(slot) {
            return own;
        }
        let Some(router) = super::start().and(Platforms::get()) else {
            // A driver or layer is calling in during start-up.
            return answers::answered_by_loader(slot).unwrap_or_else(|| thunk::<Careful>(slot));
        };
        if !ALL_ARE_SET.load(Ordering::Relaxed) {
            set(slot, answers::path(router, slot));
        }
        PATHS.function(slot)
    }
}

/// OpenCL for Rust code, by the route that a program's calls take.
pub struct OpenCl;

// SAFETY: slots are typed.
unsafe impl Calls for OpenCl {
    fn function(&self, slot: Slot) -> Function {
        thunk::<Gate>(slot)
    }
}

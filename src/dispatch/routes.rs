//! The fast routes. Each compiles to a few instructions and a jump, and is right only under the
//! condition that its comment states, which `Platforms::path` checks.

use std::hint::unreachable_unchecked;
use std::sync::atomic::{Ordering, compiler_fence};

use super::{Careful, ICD_PATHS, PLATFORMS, Platforms};
use crate::api::types::is_icd2_tag;
use crate::api::{Calls, Function, Route, Slot, thunk};

/// Where an ICD's object points at its driver's table, in bytes from its start.
pub(super) const DRIVER_TABLE: usize = 0;
/// Where an ICD 2 object points at a loader's table, which has every slot filled.
pub(super) const LOADER_TABLE: usize = size_of::<usize>();

/// One slot of the table that the object points at from this offset.
///
/// # Safety
/// That pointer and that slot can be read.
#[inline(always)]
pub(super) unsafe fn slot_through(handle: usize, offset: usize, slot: Slot) -> Option<Function> {
    // SAFETY: as above.
    unsafe { *(*(handle as *const *const Option<Function>).byte_add(offset)).add(slot as usize) }
}

/// # Safety
/// As for [`slot_through`], and the slot is filled.
#[inline(always)]
pub unsafe fn filled_slot(handle: usize, offset: usize, slot: Slot) -> Function {
    // SAFETY: as above.
    unsafe { slot_through(handle, offset, slot).unwrap_unchecked() }
}

/// # Safety
/// The handle is an ICD's object.
#[inline(always)]
pub(super) unsafe fn is_icd2(handle: usize) -> bool {
    // SAFETY: as above.
    is_icd2_tag(unsafe { **(handle as *const *const usize) })
}

/// Defines a route from its answer for a handle that isn't NULL.
macro_rules! route {
    ($(#[$comment:meta])* $name:ident, |$slot:ident, $handle:pat_param| $target:expr) => {
        $(#[$comment])*
        pub struct $name;

        // SAFETY: slots are typed.
        unsafe impl Route for $name {
            #[inline(always)]
            unsafe fn target($slot: Slot, handle: usize) -> Function {
                if handle == 0 {
                    return careful($slot);
                }
                let $handle = handle;
                // SAFETY: the caller's contract, and the route's condition.
                unsafe { $target }
            }
        }
    };
}

#[inline(always)]
fn careful(slot: Slot) -> Function {
    rarely();
    thunk::<Careful>(slot)
}

/// Keeps the branch that calls this out of the way. The fence is no instruction: it stops the
/// compiler from working out both sides and choosing one.
#[cold]
#[inline]
fn rarely() {
    compiler_fence(Ordering::Acquire);
}

route! {
    /// All drivers are ICD 1, and each has this slot filled.
    Icd1, |slot, handle| filled_slot(handle, DRIVER_TABLE, slot)
}

route! {
    /// All drivers are ICD 1, and each has this slot, filled or empty.
    Icd1WithGaps, |slot, handle| slot_through(handle, DRIVER_TABLE, slot).unwrap_or_else(|| careful(slot))
}

route! {
    /// All drivers are ICD 2.
    Icd2, |slot, handle| filled_slot(handle, LOADER_TABLE, slot)
}

route! {
    /// All drivers are ICDs, and the ICD 1 ones have this slot, filled or empty.
    Mixed, |slot, handle| if is_icd2(handle) { Icd2::target(slot, handle) } else { Icd1WithGaps::target(slot, handle) }
}

route! {
    /// One table of ours serves every handle, so none is read.
    Sole, |slot, _| router().sole.as_ref().unwrap_unchecked()[slot]
}

/// A direct driver shares the process with ICDs. NULL counts as its handle, which saves a test.
pub struct Shared;

// SAFETY: slots are typed.
unsafe impl Route for Shared {
    #[inline(always)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        // SAFETY: the caller's contract, and the route's condition.
        unsafe {
            let Some(ownership) = &router().ownership else { unreachable_unchecked() };
            if ownership.is_direct(slot, handle) {
                Sole::target(slot, handle)
            } else {
                ICD_PATHS.function(slot)
            }
        }
    }
}

/// # Safety
/// The router is published, as it is before it hands out any route.
#[inline(always)]
unsafe fn router() -> &'static Platforms {
    // SAFETY: as above.
    unsafe { PLATFORMS.get_unchecked() }
}

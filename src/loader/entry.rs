//! Where the program's calls come in, and which of them start the loader.

use super::answers::answered_by_loader;
use super::start::start;
use crate::api::{Calls, Function, HandleKind, Route, Slot, refusal, thunk};
use crate::dispatch::{Platforms, general_route, is_plainly_of_icd, to_layer};
use crate::driver::{DriverTable, self_calls};
use crate::os::{SYSTEM, memory};

/// Starts the loader if the call needs that, and then takes the general route.
pub struct Starting;

// SAFETY: slots are typed.
unsafe impl Route for Starting {
    #[inline(always)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        match answered_by_loader(slot) {
            // This one does nothing, and needs no driver for that.
            Some(answer) if slot == Slot::clUnloadCompiler => to_layer(slot).unwrap_or(answer),
            Some(answer) => start().and(to_layer(slot)).unwrap_or(answer),
            // SAFETY: the caller's contract.
            None => unsafe { to_driver(slot, handle) },
        }
    }
}

#[inline(never)]
unsafe fn to_driver(slot: Slot, handle: usize) -> Function {
    // SAFETY: the caller's contract.
    unsafe {
        if needs_platforms(slot, handle) {
            start();
        }
        let retry = || {
            is_stranded(handle).then(start)?;
            general_route(slot, handle)
        };
        general_route(slot, handle).or_else(retry).unwrap_or(refusal::unsupported(slot))
    }
}

/// Whether the handle is of an ICD 2 driver whose functions only its loader knew. If that loader
/// has been unloaded, starting may find the driver again.
unsafe fn is_stranded(handle: usize) -> bool {
    // SAFETY: the caller's contract.
    let table = unsafe { DriverTable::of_handle(handle) };
    table.is_some_and(|table| table.is_icd2()) && self_calls::asked().is_none()
}

/// A call that has a handle before we have started got it from another loader, or comes from a
/// driver that we are waiting for. Either way it can go ahead. Only where the system has a direct
/// driver must we know that driver first, unless the handle shows that it is another's.
unsafe fn needs_platforms(slot: Slot, handle: usize) -> bool {
    let is_of_asked_driver = || {
        let image = self_calls::asked().and_then(|driver| driver.image());
        // SAFETY: the caller's contract.
        image.is_some_and(|it| {
            unsafe { memory::word(handle) }.is_some_and(|table| it.contains(table))
        })
    };
    match handle {
        0 => slot.handle_kind() == HandleKind::Platform || slot == Slot::clCreateContext,
        _ if !SYSTEM.has_direct_driver() => false,
        // SAFETY: the caller's contract.
        _ => {
            Platforms::get().is_none()
                && !is_of_asked_driver()
                && !unsafe { is_plainly_of_icd(handle, slot) }
        }
    }
}

/// OpenCL for Rust code, through the same layers as a program's calls.
pub struct OpenCl;

// SAFETY: slots are typed.
unsafe impl Calls for OpenCl {
    fn function(&self, slot: Slot) -> Function {
        *thunk::<Starting>(slot)
    }
}

//! The routes that calls take: in through the exports, and on from beneath the layers.

use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::examine::is_icd_object;
use super::general;
use super::platforms::Platforms;
use super::shortcuts::Shortcuts;
use crate::api::types::{Opaque, c_void, cl_platform_id};
use crate::api::{Function, HandleKind, Route, SLOTS, Slot, Table, thunk};
use crate::driver::Platform;

static OF_PROGRAM: Shortcuts = Shortcuts::new();
static OF_LAYERS: Shortcuts = Shortcuts::new();

/// The functions that go to a layer, or that the loader answers itself.
static DIVERSIONS: Table<AtomicPtr<c_void>> =
    Table::new([const { AtomicPtr::new(null_mut()) }; SLOTS]);

/// Makes the platforms known. `default` is an index into them.
pub fn publish(platforms: Vec<&'static Platform>, default: usize) {
    // Until now every handle was taken for an address, but a direct driver's may not be.
    if Platforms::publish(platforms, default).direct.is_some() {
        OF_PROGRAM.forget();
        OF_LAYERS.forget();
    }
}

/// Sends all of the program's calls of this slot to `function`.
///
/// # Safety
/// The function has the slot's signature.
pub unsafe fn divert(slot: Slot, function: Function) {
    DIVERSIONS[slot].store(function.pointer(), Ordering::Release);
    OF_PROGRAM.bar(slot);
}

#[inline(always)]
pub fn diversion(slot: Slot) -> Option<Function> {
    Function::new(DIVERSIONS[slot].load(Ordering::Acquire))
}

/// The route of the program's calls: by a shortcut, or else to a layer, or else along `R`.
/// A call that has no handle to follow always goes along `R`.
pub struct Gate<R>(PhantomData<R>);

// SAFETY: slots are typed.
unsafe impl<R: Route> Route for Gate<R> {
    #[inline(always)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        let general = || match slot.handle_kind() {
            HandleKind::Platform if handle == 0 => thunk::<R>(slot),
            _ => diversion(slot).unwrap_or(thunk::<R>(slot)),
        };
        // SAFETY: the caller's contract.
        unsafe {
            match slot.handle_kind() {
                HandleKind::Loader => R::target(slot, handle),
                _ => OF_PROGRAM.follow(slot, handle, general),
            }
        }
    }
}

/// The general route, for a call of the program that no layer wants.
pub struct Unlayered;

// SAFETY: slots are typed.
unsafe impl Route for Unlayered {
    #[inline(never)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        // SAFETY: the caller's contract.
        diversion(slot).unwrap_or_else(|| unsafe { general::function(&OF_PROGRAM, slot, handle) })
    }
}

/// The route from the innermost layer to the drivers. The loader's own calls take it too.
pub struct Beneath;

// SAFETY: slots are typed.
unsafe impl Route for Beneath {
    #[inline(always)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        // SAFETY: the caller's contract.
        unsafe { OF_LAYERS.follow(slot, handle, || general::function(&OF_LAYERS, slot, handle)) }
    }
}

/// For the calls that the loader sends to a platform itself: the function, the handle to give it,
/// and the platform if it is one of ours. NULL stands for the default platform.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[inline(always)]
pub unsafe fn platform_function(
    slot: Slot,
    handle: cl_platform_id,
) -> Option<(Function, cl_platform_id, Option<&'static Platform>)> {
    let listed = Platforms::find(handle);
    let handle = listed.map_or(handle, Platform::handle);
    // SAFETY: the handle is a platform of ours, or has been shown to be another loader's.
    unsafe {
        (listed.is_some() || is_icd_object(handle.address(), slot, None))
            .then(|| (Beneath::target(slot, handle.address()), handle, listed))
    }
}

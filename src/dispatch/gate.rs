//! The routes that calls take: in through the exports, and on from beneath the layers.

use std::ptr::{from_ref, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::general;
use super::platforms::Platforms;
use super::shortcuts::{CLOSED, Shortcut, Shortcuts, place_of};
use super::suspect::is_platform;
use crate::address_map::AddressMap;
use crate::api::types::{Opaque, cl_platform_id};
use crate::api::{Function, HandleKind, Route, SLOTS, Slot, Table, refusal, thunk};
use crate::driver::Platform;

static OF_PROGRAM: Shortcuts = Shortcuts::new();
static OF_LAYERS: Shortcuts = Shortcuts::new();

/// The functions that go to a layer.
static DIVERSIONS: Table<AtomicPtr<Function>> =
    Table::new([const { AtomicPtr::new(null_mut()) }; SLOTS]);

/// Makes the platforms known. `default` is an index into them.
#[inline(never)]
pub fn publish(platforms: Vec<&'static Platform>, default: usize) {
    Platforms::publish(platforms, default);
    // Until now no gate could be opened, and no table was known to be one of our drivers'.
    OF_PROGRAM.forget();
    OF_LAYERS.forget();
}

/// Gives a shortcut to a function that has no handle to follow, unless a layer has it.
///
/// # Safety
/// The function has the slot's signature.
pub unsafe fn answer_at_once(slot: Slot, function: Function) {
    static ANSWERS: AddressMap<1, Shortcut> = AddressMap::new();
    // SAFETY: as above. Such a call counts as having the handle 0.
    let shortcut = unsafe { Shortcut::new(CLOSED, 0, place_of(function)) };
    OF_PROGRAM.offer(
        slot,
        OF_PROGRAM.first(slot),
        ANSWERS.get_or_insert([slot as usize], shortcut),
    );
}

/// Sends all of the program's calls of this slot to `function`.
///
/// # Safety
/// The function has the slot's signature.
#[inline(never)]
pub unsafe fn divert(slot: Slot, function: Function) {
    DIVERSIONS[slot].store(from_ref(place_of(function)).cast_mut(), Ordering::Release);
    OF_PROGRAM.bar(slot);
}

/// The function of the outermost layer that has this slot.
#[inline(never)]
pub fn to_layer(slot: Slot) -> Option<Function> {
    diversion(slot).copied()
}

#[inline(always)]
fn diversion(slot: Slot) -> Option<&'static Function> {
    // SAFETY: only references that live for ever are stored.
    unsafe { DIVERSIONS[slot].load(Ordering::Acquire).as_ref() }
}

/// Where a call of the program goes: by a shortcut, to a layer, or else by the route `R`.
///
/// This is a plain function and not a [`Route`], because the compiler takes a trait's methods to be
/// callable from other crates, and would spend an instruction on finding the shortcuts.
#[inline(always)]
pub(crate) unsafe fn gate<R: Route>(slot: Slot, handle: usize) -> Function {
    // A call with no handle goes to `R`, which waits for start-up before it reaches a layer.
    let may_start = matches!(slot.handle_kind(), HandleKind::Loader | HandleKind::Platform);
    let diverted = || if may_start && handle == 0 { None } else { diversion(slot) };
    // SAFETY: the caller's contract.
    unsafe {
        OF_PROGRAM.follow(slot, handle, diverted).unwrap_or(thunk::<R>(slot)).read_unaligned()
    }
}

/// The general route, for a call of the program that has no shortcut. Gives `None` if the handle's
/// driver lacks the function.
#[inline(never)]
pub unsafe fn general_route(slot: Slot, handle: usize) -> Option<Function> {
    // SAFETY: the caller's contract.
    let general = || unsafe { general::function(&OF_PROGRAM, slot, handle) };
    to_layer(slot).or_else(general)
}

/// The route from the innermost layer to the drivers.
pub struct Beneath;

// SAFETY: slots are typed.
unsafe impl Route for Beneath {
    #[inline(always)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        // SAFETY: the caller's contract.
        unsafe {
            let place = OF_LAYERS.follow(slot, handle, || None);
            place.unwrap_or(thunk::<GeneralBeneath>(slot)).read_unaligned()
        }
    }
}

/// The general route for [`Beneath`]. It has thunks of its own, so that only they save registers.
struct GeneralBeneath;

// SAFETY: slots are typed.
unsafe impl Route for GeneralBeneath {
    #[inline(never)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        // SAFETY: the caller's contract.
        unsafe { general::function(&OF_LAYERS, slot, handle) }.unwrap_or(refusal::unsupported(slot))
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
        if listed.is_none() && !is_platform(handle.address()) {
            return None;
        }
        let function = match OF_LAYERS.follow(slot, handle.address(), || None) {
            Some(place) => place.read_unaligned(),
            None => GeneralBeneath::target(slot, handle.address()),
        };
        Some((function, handle, listed))
    }
}

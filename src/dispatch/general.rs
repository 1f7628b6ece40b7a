//! The general route, which is right for any handle at any time. It leaves shortcuts for later calls.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::examine::{Finding, Place, examine, is_icd_object};
use super::platforms::Platforms;
use super::shortcuts::{CLOSED, Shortcut, Shortcuts, place_of};
use super::{dispatch_data, null_handle};
use crate::address_map::AddressMap;
use crate::api::{Function, HandleKind, Slot, refusal};
use crate::driver::self_calls;
use crate::os::memory::{self, LOWEST_ADDRESS};

/// Every shortcut that has been worked out, by its key, its slot and its gate.
static KNOWN: AddressMap<3, Shortcut> = AddressMap::new();

/// A driver could give every object a table of its own, so only this many shortcuts are kept for
/// tables that may be freed. Further ones are examined on each call.
const MAX_PASSING: usize = 4096;

/// `None` if the handle's driver lacks the function.
#[inline(never)]
pub unsafe fn function(shortcuts: &Shortcuts, slot: Slot, handle: usize) -> Option<Function> {
    let first = shortcuts.first(slot);
    let platforms = Platforms::get();
    let asked = self_calls::asked().filter(|_| platforms.is_none());
    // SAFETY: the caller's contract.
    if let Some(own) = asked.and_then(|asked| asked.export(slot))
        && !unsafe { is_icd_object(handle, slot, asked.and_then(|asked| asked.image())) }
    {
        return Some(own);
    }
    if handle == 0 {
        return Some(null_handle::function(slot));
    }

    let has_direct = platforms.is_some_and(|platforms| platforms.direct.is_some());
    let known = |key, gate| KNOWN.get([key, slot as usize, gate]);
    let known_integer = has_direct.then(|| known(handle, CLOSED)).flatten();
    // SAFETY: the caller's contract. With only ICDs, a handle is an address.
    let table = unsafe {
        if known_integer.is_some() || (has_direct && !memory::may_be_mapped(handle)) {
            None
        } else if platforms.is_some() && !has_direct && handle >= LOWEST_ADDRESS {
            Some((handle as *const usize).read_unaligned())
        } else {
            memory::word(handle)
        }
    };
    let (key, gate) = table.map_or((handle, CLOSED), |table| (table, gate(slot, has_direct)));

    let shortcut = match known(key, gate) {
        Some(shortcut) => shortcut,
        // SAFETY: the caller's contract.
        None if let Some(found) =
            table.and_then(|it| unsafe { dispatch_data::recall(it, handle, slot) }) =>
        {
            return Some(found);
        }
        None => {
            // SAFETY: the caller's contract.
            let Some(finding) = (unsafe { examine(slot, handle, table, platforms) }) else {
                return Some(refusal::invalid_handle(slot));
            };
            // While a driver is being asked, it is not known yet whether its handles are addresses.
            // SAFETY: the finding was just made for these.
            match asked.is_none().then(|| unsafe { keep(&finding, slot, key, gate) }).flatten() {
                Some(shortcut) => shortcut,
                None => return finding.function,
            }
        }
    };
    if handle > gate || table.is_none() {
        shortcuts.offer(slot, first, shortcut);
    }
    // SAFETY: the handle has this key.
    Some(unsafe { shortcut.function() })
}

/// The handles above this may be read with no check. Direct drivers are known to use integers for
/// platforms and devices, and all those that have been seen fit in 32 bits.
fn gate(slot: Slot, has_direct: bool) -> usize {
    match slot.handle_kind() {
        _ if !has_direct => 0,
        HandleKind::Loader | HandleKind::Platform | HandleKind::Device => CLOSED,
        _ if usize::BITS > u32::BITS => u32::MAX as usize,
        _ => LOWEST_ADDRESS,
    }
}

/// # Safety
/// The finding is for this slot and key, and the gate is for this slot.
unsafe fn keep(
    finding: &Finding,
    slot: Slot,
    key: usize,
    gate: usize,
) -> Option<&'static Shortcut> {
    static PASSING: AtomicUsize = AtomicUsize::new(0);
    let count_one = |count| (count < MAX_PASSING).then_some(count + 1);
    let (function, place) = finding.function.zip(finding.place)?;
    if !finding.is_lasting {
        PASSING.try_update(Ordering::Relaxed, Ordering::Relaxed, count_one).ok()?;
    }
    let function = match place {
        Place::Slot(address) => address as *const Function,
        Place::Fixed => place_of(function),
    };
    // SAFETY: as above.
    let shortcut = unsafe { Shortcut::new(gate, key, function) };
    Some(KNOWN.get_or_insert([key, slot as usize, gate], shortcut))
}

//! The general route, which is right for any handle at any time. It leaves shortcuts for later calls.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::examine::{Finding, Place, examine};
use super::platforms::Platforms;
use super::shortcuts::{CLOSED, OPEN, Shortcut, Shortcuts, place_of};
use super::suspect::is_of_another_icd;
use super::{addresses, dispatch_data, null_handle};
use crate::address_map::AddressMap;
use crate::api::{Function, HandleKind, Slot, refusal};
use crate::driver::self_calls;
use crate::os::memory;

/// Every shortcut that has been worked out, by its key, its slot, and whether the platforms were known.
static KNOWN: AddressMap<3, Shortcut, 256> = AddressMap::new();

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
        && !unsafe { is_of_another_icd(handle, slot, asked.and_then(|asked| asked.image())) }
    {
        return Some(own);
    }
    if handle == 0 {
        return Some(null_handle::function(slot));
    }

    let name = |key| [key, slot as usize, platforms.is_some().into()];
    let has_direct = platforms.is_some_and(|platforms| platforms.direct.is_some());
    let has_only_icds = platforms.is_some() && !has_direct;
    // SAFETY: the caller's contract.
    let table = unsafe {
        if (has_only_icds && handle > OPEN) || addresses::is_known(handle) {
            Some((handle as *const usize).read_unaligned())
        } else if has_direct
            && (KNOWN.get(name(handle)).is_some() || !memory::may_be_mapped(handle))
        {
            None
        } else {
            memory::word(handle)
        }
    };
    let key = table.unwrap_or(handle);

    // SAFETY: the caller's contract.
    let recalled = || unsafe { dispatch_data::recall(table?, handle, slot) };
    let shortcut = match KNOWN.get(name(key)) {
        Some(shortcut) => shortcut,
        None if let Some(function) = recalled() => return Some(function),
        None => {
            // SAFETY: the caller's contract.
            let Some(finding) = (unsafe { examine(slot, handle, table, platforms) }) else {
                return Some(refusal::invalid_handle(slot));
            };
            // It is not known yet what kind of driver the one being asked is.
            let Some(place) = asked.is_none().then(|| place_to_keep(&finding)).flatten() else {
                return finding.function;
            };
            let gate = gate(has_only_icds, &finding, slot, handle);
            // SAFETY: the finding was just made for this key.
            let shortcut = unsafe { Shortcut::new(gate, key, place) };
            KNOWN.get_or_insert(name(key), shortcut)
        }
    };
    if table.is_some() && !has_only_icds {
        addresses::note(handle);
    }
    shortcuts.offer(slot, first, shortcut);
    // SAFETY: the handle has this key.
    Some(unsafe { shortcut.function() })
}

/// A direct driver may number its objects, and a number can pass for an address. So beside one, a
/// gate opens only when that driver's own object needs more than 32 bits, and only for such handles.
/// Platforms and devices prove nothing, since a driver may number some and allocate others.
fn gate(has_only_icds: bool, finding: &Finding, slot: Slot, handle: usize) -> usize {
    match slot.handle_kind() {
        _ if has_only_icds => OPEN,
        HandleKind::Loader | HandleKind::Platform | HandleKind::Device => CLOSED,
        _ if finding.is_direct_object && u32::try_from(handle).is_err() => u32::MAX as usize,
        _ => CLOSED,
    }
}

/// Where a shortcut would find the function, if the finding can have one.
fn place_to_keep(finding: &Finding) -> Option<*const Function> {
    static PASSING: AtomicUsize = AtomicUsize::new(0);
    let count_one = |count| (count < MAX_PASSING).then_some(count + 1);
    let (function, place) = finding.function.zip(finding.place)?;
    if !finding.is_lasting {
        PASSING.try_update(Ordering::Relaxed, Ordering::Relaxed, count_one).ok()?;
    }
    Some(match place {
        Place::Slot(address) => address as *const Function,
        Place::Fixed => place_of(function),
    })
}

//! The route that is right for any handle at any time, start-up included.

use super::address_map::AddressMap;
use super::ownership::LOWEST_ADDRESS;
use super::routes::{LOADER_TABLE, is_icd2, slot_through};
use super::{Platforms, null_handle};
use crate::api::{Function, Route, Slot, refusal};
use crate::driver::{DriverTable, Kind, Platform};
use crate::os::Memory;

/// The ICD 1 tables seen so far, by address.
static TABLES: AddressMap<&'static DriverTable> = AddressMap::new();

pub(super) fn register(platform: &'static Platform) {
    if let Kind::Icd1(table) = &platform.kind {
        TABLES.insert(table.address, table);
    }
}

pub struct Careful;

// SAFETY: slots are typed.
unsafe impl Route for Careful {
    #[inline(never)]
    unsafe fn target(slot: Slot, handle: usize) -> Function {
        if handle == 0 {
            return null_handle::function(slot);
        }
        let router = Platforms::get();
        if let Some(Platforms { sole: Some(sole), ownership, .. }) = router {
            // SAFETY: the caller's contract.
            let is_sole = ownership.as_ref().is_none_or(|ownership| unsafe {
                ownership.prepare(slot);
                ownership.is_direct(slot, handle)
            });
            if is_sole {
                return sole[slot];
            }
        }
        // A driver that calls in while it is being listed may pass a handle of any kind.
        if handle < LOWEST_ADDRESS || (router.is_none() && !has_table(handle)) {
            return refusal::invalid_handle(slot);
        }
        // SAFETY: the caller's contract; the handle is an ICD's object, and NULL pointers are checked.
        let function = unsafe {
            let words = handle as *const usize;
            if *words == 0 || (is_icd2(handle) && *words.add(1) == 0) {
                return refusal::invalid_handle(slot);
            }
            if is_icd2(handle) {
                slot_through(handle, LOADER_TABLE, slot)
            } else {
                table_at(*words, router).function(slot)
            }
        };
        function.unwrap_or_else(|| refusal::unsupported(slot))
    }
}

fn has_table(handle: usize) -> bool {
    let mut memory = Memory::default();
    memory.word(handle, 0).is_some_and(|table| memory.is_readable(table))
}

/// A driver may use more tables than its platform's. Nothing vouches for their length.
fn table_at(address: usize, router: Option<&Platforms>) -> &'static DriverTable {
    TABLES.get(address).unwrap_or_else(|| {
        let mut drivers =
            router.iter().flat_map(|router| &router.all).map(|platform| platform.symbols);
        let owner = drivers
            .find(|symbols| symbols.image.is_some_and(|image| image.span().contains(&address)));
        let table = DriverTable::new(address, (1, 0), owner, &mut Memory::default());
        TABLES.insert(address, Box::leak(Box::new(table)))
    })
}

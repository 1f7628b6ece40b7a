//! Remembers the functions of ICD 2 objects that can't have a shortcut, because their table alone
//! doesn't tell which function serves them.

use crate::address_map::AddressMap;
use crate::api::{Function, Slot};
use crate::driver::DriverTable;

/// The tables of such objects.
static TABLES: AddressMap<1, ()> = AddressMap::new();
/// By table, dispatch data and slot: what the data held there, and the function that was chosen.
static CHOICES: AddressMap<3, (Option<Function>, Function)> = AddressMap::new();

/// The address of an object's dispatch data, which may be NULL or freed.
///
/// # Safety
/// The handle is a live ICD 2 object.
pub unsafe fn of(handle: usize) -> usize {
    // SAFETY: as above.
    unsafe { (handle as *const usize).add(1).read_unaligned() }
}

pub fn remember(table: usize, data: DriverTable, slot: Slot, function: Function) {
    CHOICES.get_or_insert([table, data.address(), slot as usize], (data.read(slot), function));
    TABLES.get_or_insert([table], ());
}

/// The function that was chosen for an object like this one, if its dispatch data is unchanged.
///
/// # Safety
/// The handle is live, and points at this table.
pub unsafe fn recall(table: usize, handle: usize, slot: Slot) -> Option<Function> {
    TABLES.get([table])?;
    // SAFETY: as above, and only ICD 2 tables are remembered.
    let data = unsafe { DriverTable::new(of(handle), None) };
    let &(held, function) = CHOICES.get([table, data.address(), slot as usize])?;
    (data.read(slot) == held).then_some(function)
}

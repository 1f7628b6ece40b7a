//! Works out which function serves a handle, from the table that it points at.

use super::dispatch_data;
use super::platforms::Platforms;
use super::suspect::Suspect;
use crate::api::{Function, Slot};
use crate::driver::Verdict;
use crate::os::memory;

pub struct Finding {
    /// `None` if the driver lacks it.
    pub function: Option<Function>,
    /// Where the function is for every handle with the same key, if there is such a place.
    pub place: Option<Place>,
    /// Whether the key is one of a few that last as long as their driver.
    pub is_lasting: bool,
    /// Whether the handle points at something of the direct driver's own library.
    pub is_direct_object: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// At this address, in the driver's table.
    Slot(usize),
    /// It is always the same function.
    Fixed,
}

/// `first_word` is what the handle points at, unless it is no address. Gives `None` for a handle
/// that can't be anyone's.
pub unsafe fn examine(
    slot: Slot,
    handle: usize,
    first_word: Option<usize>,
    platforms: Option<&Platforms>,
) -> Option<Finding> {
    let (listed, direct) = platforms.map_or((&[][..], None), |it| (&it.all[..], it.direct));
    let address = first_word.filter(|&address| memory::may_be_readable(address));
    // SAFETY: the caller's contract.
    let table = address.map(|address| unsafe { Suspect::at(address, slot, listed) });
    let is_lasting = table.as_ref().is_some_and(|table| table.is_lasting);
    if let Some(direct) = direct
        && table.as_ref().is_none_or(|table| !table.is_of_icd(direct.image()))
    {
        return Some(Finding {
            function: direct.own_function(slot),
            place: (is_lasting || first_word.is_none()).then_some(Place::Fixed),
            is_lasting,
            is_direct_object: address.zip(direct.image()).is_some_and(|(at, it)| it.contains(at)),
        });
    }
    let table = table?;
    let (function, place) = if table.slots.is_icd2() {
        // SAFETY: the caller's contract.
        unsafe { in_icd2(&table, slot, handle) }
    } else {
        in_icd1(&table, slot)
    };
    Some(Finding {
        function: function
            .or_else(|| agreed(table.owners.iter().map(|it| it.extension_for_empty(slot)))?),
        // Once a table is freed, its address could become the first word of a direct driver's object.
        place: place.filter(|_| is_lasting || direct.is_none()),
        is_lasting,
        is_direct_object: false,
    })
}

/// The one answer of all the platforms that share a table, if there are any and they agree.
fn agreed(mut answers: impl Iterator<Item = Option<Function>>) -> Option<Option<Function>> {
    answers.next().filter(|&first| answers.all(|other| other == first))
}

fn in_icd1(table: &Suspect, slot: Slot) -> (Option<Function>, Option<Place>) {
    match table.slots.judge(slot) {
        Verdict::InSlot(function) => {
            (Some(function), Some(Place::Slot(table.slots.address_of(slot))))
        }
        // Another loader may unload a driver that we have not opened.
        Verdict::Meant(function) => (Some(function), table.owners.first().map(|_| Place::Fixed)),
        // The driver may fill the slot later.
        Verdict::Missing => (None, None),
    }
}

/// An ICD 2 object's second word is its dispatch data: a table of its platform's functions, made by
/// the last loader to start. That loader may have freed it since. So it is read only for a driver
/// that we have not listed, or where the table's platforms differ in this function.
///
/// # Safety
/// The handle is live, and points at this table.
unsafe fn in_icd2(table: &Suspect, slot: Slot, handle: usize) -> (Option<Function>, Option<Place>) {
    let icd2_owners = table.owners.iter().filter(|owner| owner.is_icd2());
    let ours = icd2_owners.map(|owner| owner.own_function(slot));
    if let Some(function) = agreed(ours.clone()) {
        return (function, table.is_lasting.then_some(Place::Fixed));
    }
    // SAFETY: as above.
    let data = unsafe { table.slots.sibling(dispatch_data::of(handle)) };
    // An allocator overwrites the start of a freed block first.
    let is_intact = data.function(Slot::clGetPlatformInfo).is_some();
    let without_data = || {
        // The address of freed data still tells whose it was.
        if let Some(owner) = table.owners.iter().find(|it| it.has_had_data(data.address())) {
            return owner.own_function(slot);
        }
        // The driver's own table serves, as under a loader that knows only ICD 1. It need not be in
        // working order, so where we know the driver's functions it only chooses among them.
        let in_table = table.slots.function(slot);
        let chosen = ours.clone().find(|&function| function.is_some() && function == in_table);
        chosen.or(ours.clone().next()).unwrap_or(in_table)
    };
    let function = is_intact.then(|| data.function(slot)).flatten().or_else(without_data);
    if let Some(function) = function.filter(|_| table.is_lasting) {
        dispatch_data::remember(table.slots.address(), data, slot, function);
    }
    (function, None)
}

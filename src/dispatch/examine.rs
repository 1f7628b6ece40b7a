//! Works out whose a handle is, and which function serves it, from the table that it points at.

use super::dispatch_data;
use super::platforms::Platforms;
use crate::api::{Function, Slot};
use crate::driver::{DriverTable, ICD_ENTRY, LOOKUP, PLATFORM_IDS, Platform, Verdict};
use crate::os::{Image, memory};

pub struct Finding {
    /// `None` if the driver lacks it.
    pub function: Option<Function>,
    /// Where the function is for every handle with the same key, if there is such a place.
    pub place: Option<Place>,
    /// Whether the key is one of a few that last as long as their driver.
    pub is_lasting: bool,
    /// Whether the handle is the direct driver's.
    pub is_direct: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// At this address, in the driver's table.
    Slot(usize),
    /// It is always the same function.
    Fixed,
}

impl Finding {
    fn for_this_call(function: Option<Function>) -> Self {
        Self { function, place: None, is_lasting: false, is_direct: false }
    }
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
    let table = address.map(|address| unsafe { Table::at(address, slot, listed) });
    let is_lasting = table.as_ref().is_some_and(|table| table.is_lasting);
    if let Some(direct) = direct
        && table.as_ref().is_none_or(|table| !table.is_of_icd(direct.image()))
    {
        let place = (is_lasting || first_word.is_none()).then_some(Place::Fixed);
        let function = direct.own_function(slot);
        return Some(Finding { function, place, is_lasting, is_direct: true });
    }
    let table = table?;
    // SAFETY: the caller's contract.
    let mut finding = if table.is_icd2() { unsafe { table.icd2(handle) } } else { table.icd1() };
    // Once a table is freed, its address could become the first word of a direct driver's object.
    finding.place = finding.place.filter(|_| is_lasting || direct.is_none());
    Some(finding)
}

/// Whether something shows, before any platform is known, that the handle is an ICD's object. A
/// table in `excluded` doesn't count.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[cold]
pub unsafe fn is_icd_object(handle: usize, slot: Slot, excluded: Option<Image>) -> bool {
    // SAFETY: as above.
    unsafe { Table::of(handle, slot) }.is_some_and(|table| table.is_of_icd(excluded))
}

/// Like [`is_icd_object`], where the direct driver may be any library that programs can link.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[cold]
pub unsafe fn is_plainly_of_icd(handle: usize, slot: Slot) -> bool {
    // SAFETY: as above.
    unsafe { Table::of(handle, slot) }.is_some_and(|table| {
        table.is_of_icd(table.slots.library().filter(|it| it.export(PLATFORM_IDS).is_some()))
    })
}

/// Whether the handle points at a table that can answer for a platform.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[cold]
pub unsafe fn is_platform(handle: usize) -> bool {
    // SAFETY: as above.
    let table = unsafe { memory::word(handle).map(|address| DriverTable::new(address, None)) };
    table.is_some_and(|it| {
        it.is_tag(Slot::clGetPlatformIDs) || it.function(Slot::clGetPlatformInfo).is_some()
    })
}

/// What a handle's first word points at, which may or may not be a dispatch table.
struct Table<'a> {
    slots: DriverTable<'a>,
    /// The slot that is being called.
    slot: Slot,
    /// The platforms that we have listed from the table's driver.
    owners: Vec<&'static Platform>,
    is_lasting: bool,
}

impl Table<'_> {
    /// # Safety
    /// The caller's contract, except that the handle may be any value.
    unsafe fn of(handle: usize, slot: Slot) -> Option<Self> {
        // SAFETY: as above.
        unsafe { memory::word(handle).map(|address| Self::at(address, slot, &[])) }
    }

    /// # Safety
    /// A live handle points at this address.
    unsafe fn at(address: usize, slot: Slot, listed: &[&'static Platform]) -> Self {
        // SAFETY: as above.
        let bare = unsafe { DriverTable::new(address, None) };
        let icds = || listed.iter().filter_map(|&platform| Some((platform, platform.table()?)));
        let own_platform = icds().find(|(_, table)| table.address() == address);
        let (library, is_lasting) = match own_platform {
            Some((_, table)) => (table.library(), true),
            // SAFETY: as above.
            None => unsafe { library_of(bare, slot, listed) },
        };
        let is_owner = |(platform, table): &(&Platform, DriverTable)| {
            let is_shared = |slot| bare.read(slot).is_some_and(|it| Some(it) == table.read(slot));
            (library.is_some() && [platform.image(), table.library()].contains(&library))
                || (!is_lasting
                    && !platform.is_icd2()
                    && telling_slots(slot).into_iter().any(is_shared))
        };
        let owner = own_platform.or_else(|| icds().find(is_owner));
        // SAFETY: as above.
        let slots = unsafe {
            owner.map_or(DriverTable::new(address, library), |(_, table)| table.sibling(address))
        };
        let is_sibling =
            |it: &&Platform| owner.is_some_and(|(owner, _)| owner.is_of_same_driver(it));
        Self {
            slots,
            slot,
            owners: listed.iter().copied().filter(is_sibling).collect(),
            is_lasting,
        }
    }

    fn is_icd2(&self) -> bool {
        self.slots.is_tag(Slot::clGetPlatformIDs)
    }

    /// A direct driver's objects may begin with anything, such as the address of a C++ class's
    /// functions. So it takes the ICD 2 tag, or a library that is an ICD.
    fn is_of_icd(&self, excluded: Option<Image>) -> bool {
        let is_icd = |library: Image| {
            Some(library) != excluded
                && [LOOKUP, ICD_ENTRY].iter().any(|it| library.export(it).is_some())
        };
        !self.owners.is_empty() || self.is_icd2() || self.slots.library().is_some_and(is_icd)
    }

    fn icd1(&self) -> Finding {
        let (function, place) = match self.slots.judge(self.slot) {
            Verdict::InSlot(function) => {
                (function, Some(Place::Slot(self.slots.address_of(self.slot))))
            }
            // Another loader may unload a driver that we have not opened.
            Verdict::Meant(function) => (function, self.owners.first().map(|_| Place::Fixed)),
            // The driver may fill the slot later.
            Verdict::Missing => return Finding::for_this_call(None),
        };
        Finding { function: Some(function), place, is_lasting: self.is_lasting, is_direct: false }
    }

    /// An ICD 2 object's second word is its dispatch data: a table of its platform's functions,
    /// made by the last loader to start. That loader may have freed it since. So it is read only for
    /// a driver that we have not listed, or whose platforms differ in this function.
    ///
    /// # Safety
    /// The handle is live, and points at this table.
    unsafe fn icd2(&self, handle: usize) -> Finding {
        let icd2_owners = self.owners.iter().filter(|owner| owner.is_icd2());
        let mut functions = icd2_owners.map(|owner| owner.own_function(self.slot));
        let ours = functions.next();
        if let Some(function) = ours
            && functions.all(|other| other == function)
        {
            let place = self.is_lasting.then_some(Place::Fixed);
            return Finding { function, place, is_lasting: self.is_lasting, is_direct: false };
        }
        // SAFETY: as above.
        let data = unsafe { self.slots.sibling(dispatch_data::of(handle)) };
        // An allocator overwrites the start of a freed block first.
        let is_intact = data.function(Slot::clGetPlatformInfo).is_some();
        // Under a loader that knows only ICD 1 there is no data, and the driver's own table serves.
        let function = is_intact
            .then(|| data.function(self.slot))
            .flatten()
            .or_else(|| ours.unwrap_or_else(|| self.slots.function(self.slot)));
        if let Some(function) = function.filter(|_| self.is_lasting) {
            dispatch_data::remember(self.slots.address(), data, self.slot, function);
        }
        Finding::for_this_call(function)
    }
}

/// The slots that show whose a table on the heap is: the one being called, and one that all have.
fn telling_slots(slot: Slot) -> [Slot; 2] {
    [slot, Slot::clGetPlatformInfo]
}

/// The library that holds a table, and true; or else the one that holds its functions, and false.
///
/// # Safety
/// A live handle points at the table.
unsafe fn library_of<'a>(
    table: DriverTable<'a>,
    slot: Slot,
    listed: &[&'static Platform],
) -> (Option<Image<'a>>, bool) {
    // Our drivers come first, since asking the system takes a lock that a `fork` may have left held.
    let known = |address| {
        let libraries =
            listed.iter().flat_map(|it| [it.image(), it.table().and_then(|table| table.library())]);
        libraries.flatten().find(|library| library.contains(address))
    };
    let by_function = || {
        let functions = telling_slots(slot).into_iter().filter_map(|slot| table.read(slot));
        functions.map(Function::address).find_map(known)
    };
    if let Some(library) = known(table.address()) {
        (Some(library), true)
    } else if let Some(library) = by_function() {
        (Some(library), false)
    // SAFETY: as above.
    } else if let Some(library) = unsafe { Image::containing(table.address()) } {
        (Some(library), true)
    } else {
        (telling_slots(slot).into_iter().find_map(|slot| table.image_of_slot(slot)), false)
    }
}

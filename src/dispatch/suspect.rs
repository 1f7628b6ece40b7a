//! What a handle's first word points at: whether that is a dispatch table, and whose.

use crate::api::{Function, Slot};
use crate::driver::{DriverTable, ICD_ENTRY, LOOKUP, PLATFORM_IDS, Platform};
use crate::os::{Image, memory};

/// Something that may be a dispatch table.
pub struct Suspect<'a> {
    pub slots: DriverTable<'a>,
    /// The platforms that we have listed from the drivers that use it.
    pub owners: Vec<&'static Platform>,
    /// Whether it lasts as long as its driver.
    pub is_lasting: bool,
}

impl Suspect<'_> {
    /// `slot` is the one that is being called.
    ///
    /// # Safety
    /// A live handle points at this address.
    pub unsafe fn at(address: usize, slot: Slot, listed: &[&'static Platform]) -> Self {
        // SAFETY: as above.
        let bare = unsafe { DriverTable::new(address, None) };
        let icds = || listed.iter().filter_map(|&platform| Some((platform, platform.table()?)));
        let own_platform = icds().find(|(_, table)| table.address() == address);
        let (library, is_lasting) = match own_platform {
            Some((_, table)) => (table.library(), true),
            // SAFETY: as above.
            None => unsafe { library_of(bare, slot, listed) },
        };
        let is_user = |(platform, table): &(&Platform, DriverTable)| {
            let is_shared = |slot| bare.read(slot).is_some_and(|it| Some(it) == table.read(slot));
            table.address() == address
                || (library.is_some() && [platform.image(), table.library()].contains(&library))
                || (!is_lasting
                    && !platform.is_icd2()
                    && telling_slots(slot).into_iter().any(is_shared))
        };
        // Several drivers can be built on one library, and share its table.
        let users: Vec<_> = icds().filter(is_user).collect();
        let is_owner = |it: &&Platform| users.iter().any(|(user, _)| user.is_of_same_driver(it));
        // SAFETY: as above.
        let slots = unsafe {
            match own_platform.or(users.first().copied()) {
                Some((_, table)) => table.sibling(address),
                None => DriverTable::new(address, library),
            }
        };
        Self { slots, owners: listed.iter().copied().filter(is_owner).collect(), is_lasting }
    }

    /// For a time when no platform is known.
    ///
    /// # Safety
    /// The caller's contract, except that the handle may be any value.
    unsafe fn of(handle: usize, slot: Slot) -> Option<Self> {
        // SAFETY: as above.
        unsafe { memory::word(handle).map(|address| Self::at(address, slot, &[])) }
    }

    /// A direct driver's objects may begin with anything, such as the address of a C++ class's
    /// functions. So it takes the ICD 2 tag, or a library that is an ICD and isn't `excluded`.
    pub fn is_of_icd(&self, excluded: Option<Image>) -> bool {
        let is_icd = |library: Image| {
            Some(library) != excluded
                && [LOOKUP, ICD_ENTRY].iter().any(|it| library.export(it).is_some())
        };
        !self.owners.is_empty() || self.slots.is_icd2() || self.slots.library().is_some_and(is_icd)
    }
}

/// Whether the handle is an ICD's, and not that of the driver in `library`, which is being started.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[cold]
pub unsafe fn is_of_another_icd(handle: usize, slot: Slot, library: Option<Image>) -> bool {
    // SAFETY: as above.
    unsafe { Suspect::of(handle, slot) }.is_some_and(|suspect| {
        let table = suspect.slots;
        suspect.is_of_icd(library) || (table.library() != library && table.function(slot).is_some())
    })
}

/// Whether the handle is an ICD's, where any library that programs can link may be a direct driver.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[cold]
pub unsafe fn is_plainly_of_icd(handle: usize, slot: Slot) -> bool {
    // SAFETY: as above.
    unsafe { Suspect::of(handle, slot) }.is_some_and(|suspect| {
        suspect.is_of_icd(suspect.slots.library().filter(|it| it.export(PLATFORM_IDS).is_some()))
    })
}

/// Whether the handle points at a table that can answer for a platform.
///
/// # Safety
/// The caller's contract, except that the handle may be any value.
#[cold]
pub unsafe fn is_platform(handle: usize) -> bool {
    // SAFETY: as above.
    let table = unsafe { DriverTable::of_handle(handle) };
    table.is_some_and(|it| it.is_icd2() || it.function(Slot::clGetPlatformInfo).is_some())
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
    // Our drivers come first, since asking the system may take a lock that a `fork` has left held.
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

//! Tells a direct driver's handles from those of the ICDs beside it, without wrapping either.
//!
//! The direct driver's platforms and devices may be plain integers, so they are known one by one
//! and never read. Any other handle is an address, and is an ICD's if its first word is one of
//! that ICD's tables.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::address_map::AddressMap;
use super::routes::Shared;
use crate::api::status::CL_SUCCESS;
use crate::api::types::*;
use crate::api::{Function, HandleKind, Route, Slot};
use crate::driver::Platform;
use crate::os::{Image, Memory};

/// Nothing is mapped below this. No higher bound is safe: a heap can lie below Apple's handles.
pub const LOWEST_ADDRESS: usize = 4096;

/// The direct driver's platforms and devices. False once an ICD has reused the address.
static DIRECT_HANDLES: AddressMap<AtomicBool> = AddressMap::new();

pub struct Ownership {
    direct: Vec<&'static Platform>,
    knows_devices: AtomicBool,
    /// Where the ICDs' tables can be, in order of their ends. The last is empty and ends at the top.
    icd_tables: Vec<Range<usize>>,
}

impl Ownership {
    /// `None` unless there are platforms of both sorts.
    pub fn new(platforms: &[&'static Platform]) -> Option<Self> {
        let (direct, icds): (Vec<_>, Vec<_>) =
            platforms.iter().partition(|platform| platform.is_direct());
        if direct.is_empty() || icds.is_empty() {
            return None;
        }
        let mut memory = Memory::default();
        let mut icd_tables = vec![Range { start: usize::MAX, end: usize::MAX }];
        for &Platform { handle, symbols, .. } in icds {
            let table = memory.word(handle.address(), 0).unwrap_or_default();
            let around_table =
                Image::containing(table).map_or(table..table + 1, |image| image.span());
            for range in
                [Some(around_table), symbols.image.map(|image| image.span())].into_iter().flatten()
            {
                if let Err(place) = icd_tables.binary_search_by_key(&range.end, |known| known.end) {
                    icd_tables.insert(place, range);
                }
            }
        }
        Some(Self { direct, knows_devices: AtomicBool::new(false), icd_tables })
    }

    /// Learns the handles that `slot` routes on. Devices wait until they are needed, since asking
    /// for them can start a driver's threads.
    pub fn prepare(&self, slot: Slot) {
        match slot.handle_kind() {
            HandleKind::Platform => {
                self.direct.iter().for_each(|platform| mark(platform.handle.address(), true))
            }
            HandleKind::Device if !self.knows_devices.load(Ordering::Acquire) => {
                let devices = self.direct.iter().flat_map(|platform| platform.all_devices());
                devices.for_each(|device| mark(device.address(), true));
                self.knows_devices.store(true, Ordering::Release);
            }
            _ => {}
        }
    }

    /// # Safety
    /// The caller's contract, and `slot` has been prepared.
    #[inline(always)]
    pub unsafe fn is_direct(&self, slot: Slot, handle: usize) -> bool {
        let may_be_integer =
            matches!(slot.handle_kind(), HandleKind::Platform | HandleKind::Device);
        let is_known =
            || DIRECT_HANDLES.get(handle).is_some_and(|known| known.load(Ordering::Relaxed));
        if handle < LOWEST_ADDRESS || (may_be_integer && is_known()) {
            return true;
        }
        // SAFETY: any other handle is an address. The last range ends the search.
        unsafe {
            let first_word = *(handle as *const usize);
            let mut range = self.icd_tables.as_ptr();
            while first_word > (*range).end {
                range = range.add(1);
            }
            !(*range).contains(&first_word)
        }
    }
}

fn mark(handle: usize, is_direct: bool) {
    match DIRECT_HANDLES.get(handle) {
        Some(known) => known.store(is_direct, Ordering::Relaxed),
        None if is_direct => drop(DIRECT_HANDLES.insert(handle, AtomicBool::new(true))),
        None => {}
    }
}

/// For the two slots that make devices, a function that also records whose those are. Releases
/// aren't watched, since a context can keep a device alive: an entry holds until it is reused.
pub fn watching_sub_devices(slot: Slot) -> Option<Function> {
    match slot {
        Slot::clCreateSubDevices => {
            Some(erase!(clCreateSubDevices, create_sub_devices::<_, false>))
        }
        Slot::clCreateSubDevicesEXT => {
            Some(erase!(clCreateSubDevicesEXT, create_sub_devices::<_, true>))
        }
        _ => None,
    }
}

type CreateSubDevices<P> = unsafe extern "system" fn(
    cl_device_id,
    *const P,
    cl_uint,
    *mut cl_device_id,
    *mut cl_uint,
) -> cl_int;

unsafe extern "system" fn create_sub_devices<P, const EXT: bool>(
    parent: cl_device_id,
    properties: *const P,
    num_entries: cl_uint,
    devices: *mut cl_device_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    let slot = if EXT { Slot::clCreateSubDevicesEXT } else { Slot::clCreateSubDevices };
    let ownership = super::Platforms::get().and_then(|router| router.ownership.as_ref());
    // SAFETY: the caller's contract; slots are typed.
    unsafe {
        let create = Shared::target(slot, parent.address()).cast::<CreateSubDevices<P>>();
        let mut count = 0;
        let status = create(
            parent,
            properties,
            num_entries,
            devices,
            if count_ret.is_null() { &mut count } else { count_ret },
        );
        if status == CL_SUCCESS && !devices.is_null() {
            let is_direct =
                ownership.is_some_and(|ownership| ownership.is_direct(slot, parent.address()));
            let made = count_ret.as_ref().unwrap_or(&count).min(&num_entries);
            (0..*made as usize).for_each(|index| mark((*devices.add(index)).address(), is_direct));
        }
        status
    }
}

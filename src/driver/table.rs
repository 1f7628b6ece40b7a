//! A driver's dispatch table, and which of its slots may be called.
//!
//! Nothing says how long a table is. Drivers fill slots past their OpenCL version and leave earlier
//! ones empty, and an old table is followed by whatever the linker put there. So a slot is called
//! unless it is empty or something proves it wrong.

use std::ffi::CStr;

use super::loaders::as_meant;
use crate::api::types::CL_ICD2_TAG_KHR;
use crate::api::{Function, SLOTS, Slot};
use crate::os::{Image, memory};

/// The last slot that a platform of each version must have.
const LAST_SLOTS: [((u32, u32), Slot); 7] = [
    ((3, 1), Slot::clGetKernelSuggestedLocalWorkSize),
    ((3, 0), Slot::clSetContextDestructorCallback),
    ((2, 2), Slot::clSetProgramSpecializationConstant),
    ((2, 1), Slot::clSetDefaultDeviceCommandQueue),
    ((2, 0), Slot::clSetKernelExecInfo),
    ((1, 2), Slot::clGetExtensionFunctionAddressForPlatform),
    ((1, 1), Slot::clEnqueueCopyBufferRect),
];

/// The length of OpenCL 1.0's table, which is the shortest.
const FEWEST_SLOTS: usize = Slot::clSetEventCallback as usize;

#[derive(Clone, Copy)]
pub struct DriverTable<'a> {
    address: usize,
    /// The driver's library, where that is known.
    library: Option<Image<'a>>,
    /// How many slots the platform's version calls for. All of them, if the version is unknown.
    promised: usize,
}

pub enum Verdict {
    /// The slot holds this function.
    InSlot(Function),
    /// The slot leads back to a loader, and this is the function that the driver meant.
    Meant(Function),
    Missing,
}

impl<'a> DriverTable<'a> {
    /// # Safety
    /// For `'a`, the memory at `address` and the libraries that it points into are not unmapped,
    /// and a function in one of its slots has that slot's signature unless it is proven wrong.
    pub unsafe fn new(address: usize, library: Option<Image<'a>>) -> Self {
        Self { address, library, promised: SLOTS }
    }

    /// What the handle points at, if it points anywhere.
    ///
    /// # Safety
    /// The caller's contract for `'a`, except that the handle may be any value.
    pub unsafe fn of_handle(handle: usize) -> Option<Self> {
        // SAFETY: as above.
        unsafe { memory::word(handle).map(|address| Self::new(address, None)) }
    }

    pub fn of_version(self, version: (u32, u32)) -> Self {
        let known = LAST_SLOTS.iter().find(|(since, _)| version >= *since);
        Self { promised: known.map_or(FEWEST_SLOTS, |(_, last)| *last as usize + 1), ..self }
    }

    /// Another table of the same driver.
    ///
    /// # Safety
    /// As for [`Self::new`].
    pub unsafe fn sibling(self, address: usize) -> Self {
        Self { address, ..self }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn library(&self) -> Option<Image<'a>> {
        self.library
    }

    pub fn address_of(&self, slot: Slot) -> usize {
        self.address.wrapping_add(slot as usize * size_of::<usize>())
    }

    /// What the slot holds, unless that is NULL or can't be read.
    pub fn read(&self, slot: Slot) -> Option<Function> {
        // SAFETY: `new`'s contract.
        Function::new(unsafe { memory::word(self.address_of(slot)) }? as _)
    }

    /// An ICD 2 driver marks its tables in the slots of `clGetPlatformIDs` and `clUnloadCompiler`.
    pub(super) fn is_tag(&self, slot: Slot) -> bool {
        self.read(slot).is_some_and(|word| word.address() == CL_ICD2_TAG_KHR)
    }

    /// Goes by the first tag alone, as loaders do when they pass a call on.
    pub fn is_icd2(&self) -> bool {
        self.is_tag(Slot::clGetPlatformIDs)
    }

    pub fn function(&self, slot: Slot) -> Option<Function> {
        match self.judge(slot) {
            Verdict::InSlot(function) | Verdict::Meant(function) => Some(function),
            Verdict::Missing => None,
        }
    }

    pub fn judge(&self, slot: Slot) -> Verdict {
        let Some(function) = self.read(slot) else { return Verdict::Missing };
        // SAFETY: `new`'s contract.
        match unsafe { as_meant(slot, function, self.library) } {
            None => Verdict::Missing,
            Some(meant) if meant != function => Verdict::Meant(meant),
            _ if self.is_wrong(slot, function) || self.is_past_end(slot, function) => {
                Verdict::Missing
            }
            _ => Verdict::InSlot(function),
        }
    }

    /// The library that has the function in this slot.
    pub fn image_of_slot(&self, slot: Slot) -> Option<Image<'a>> {
        self.image_of(self.read(slot)?)
    }

    fn image_of(&self, function: Function) -> Option<Image<'a>> {
        let own = self.library.filter(|library| library.contains(function.address()));
        // SAFETY: `new`'s contract.
        own.or_else(|| unsafe { Image::containing(function.address()) })
    }

    fn is_wrong(&self, slot: Slot, function: Function) -> bool {
        let address = function.address();
        match self.image_of(function) {
            Some(image) if image.is_executable(address) => {
                slot as usize >= self.promised && self.is_another_function(slot, function, &image)
            }
            // Only the system knows of code that the driver has generated.
            image => memory::is_executable(address)
                .map_or_else(|| image.is_some() || !memory::may_be_readable(address), |it| !it),
        }
    }

    /// Whether the library shows that the address is a vendor's function, or no function at all.
    fn is_another_function(&self, slot: Slot, function: Function, image: &Image) -> bool {
        let mut names = image.names_at(function.address()).peekable();
        let is_vendor_s =
            names.peek().is_some() && names.all(|name| is_vendor_function(name, slot));
        let is_no_start = image.starts_function(function.address()) == Some(false);
        // Drivers share one stub between slots, and some jump through tables of short stubs.
        let is_usual = |usual: Function| {
            let address = usual.address();
            let is_alike = image.contains(address) && image.starts_function(address) != Some(true);
            usual == function || (is_no_start && is_alike)
        };
        (is_vendor_s || is_no_start) && !self.filled(0..self.promised).any(|(_, it)| is_usual(it))
    }

    /// Something that is no function ends a table, unless the driver's own code follows it.
    fn is_past_end(&self, slot: Slot, function: Function) -> bool {
        let image = self.image_of(function);
        let is_driver_s = (image.is_some() && image == self.library)
            || image == self.image_of_slot(Slot::clGetPlatformInfo);
        !is_driver_s
            && self.filled(FEWEST_SLOTS..slot as usize).any(|(slot, it)| self.is_wrong(slot, it))
    }

    /// Leaves out the slots that no call reaches, where some drivers keep markers.
    fn filled(&self, slots: std::ops::Range<usize>) -> impl Iterator<Item = (Slot, Function)> {
        let is_called = |slot: &Slot| {
            slot.is_exported() && !matches!(slot, Slot::clGetPlatformIDs | Slot::clUnloadCompiler)
        };
        let slots = Slot::ALL.get(slots).unwrap_or_default().iter().copied().filter(is_called);
        slots.filter_map(|slot| Some((slot, self.read(slot)?)))
    }
}

/// Whether this is a name such as `qCLDrvAPI_clCreateBufferFromImageQCOM`, of an extension function
/// that isn't the slot's. Adreno's table goes on with those after its last standard slot.
fn is_vendor_function(name: &CStr, slot: Slot) -> bool {
    const SHORTEST_SUFFIX: usize = 3;
    let is_capital = |letter: char| letter.is_ascii_uppercase();
    let name = name.to_str().unwrap_or_default().rsplit('_').next().unwrap_or_default();
    let stem = name.trim_end_matches(is_capital);
    name.strip_prefix("cl").is_some_and(|rest| rest.starts_with(is_capital))
        && name.len() - stem.len() >= SHORTEST_SUFFIX
        && stem != slot.name().trim_end_matches(is_capital)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_function_with_a_vendor_s_suffix_is_a_vendor_function() {
        for (name, expected) in [
            (c"qCLDrvAPI_clCreateBufferFromImageQCOM", true),
            (c"clImportMemoryARM", true),
            (c"clCreateProgramWithIL", false),
            (c"qCLDrvAPI_clCreateProgramWithILKHR", false),
            (c"clMyOwnName", false),
            (c"clCreateFromIL", false),
            (c"closeALL", false),
            (c"createProgramINTEL", false),
        ] {
            assert_eq!(is_vendor_function(name, Slot::clCreateProgramWithIL), expected, "{name:?}");
        }
    }
}

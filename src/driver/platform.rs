//! One platform of a driver, and the questions that the loader asks it.

use std::ffi::CStr;

use once_cell::race::OnceBool;

use super::direct;
use super::loaders::as_meant;
use super::self_calls::while_asking;
use super::symbols::Symbols;
use super::table::DriverTable;
use crate::api::query::{ask_handles, ask_text, ask_value};
use crate::api::status::Status;
use crate::api::types::*;
use crate::api::{Calls, Function, PartialTable, Slot, refusal};
use crate::os::{Image, memory};

pub(super) enum Kind {
    /// Its functions are in the table that its objects point at.
    Icd1(DriverTable<'static>),
    /// Its objects point at a table with the ICD 2 tag, but it gives its functions out by name.
    /// The number is the dispatch data that it had from another loader before ours, or 0.
    Icd2(DriverTable<'static>, Box<PartialTable>, usize),
    /// It is not an ICD, so its handles may be anything. It exports its functions.
    Direct(Box<PartialTable>),
}

pub struct Platform {
    handle: cl_platform_id,
    kind: Kind,
    symbols: &'static Symbols,
    name: String,
    suffix: String,
    has_siblings: bool,
    has_own_lookup: OnceBool,
}

// SAFETY: slots are typed.
unsafe impl Calls for Platform {
    fn function(&self, slot: Slot) -> Function {
        self.own_function(slot).unwrap_or_else(|| refusal::unsupported(slot))
    }
}

impl Platform {
    /// `None` for a platform that answers no question about itself.
    ///
    /// # Safety
    /// The driver has listed this handle, and `kind` holds that platform's functions.
    pub(super) unsafe fn new(
        handle: cl_platform_id,
        mut kind: Kind,
        symbols: &'static Symbols,
        has_siblings: bool,
    ) -> Option<Self> {
        let info = kind.function(Slot::clGetPlatformInfo)?;
        // SAFETY: as above.
        let answers = [CL_PLATFORM_NAME, CL_PLATFORM_ICD_SUFFIX_KHR, CL_PLATFORM_VERSION]
            .map(|name| unsafe { ask_platform(info, handle, name) });
        answers.iter().find(|answer| answer.is_some())?;
        let [name, suffix, version] = answers.map(Option::unwrap_or_default);
        if let Kind::Icd1(table) | Kind::Icd2(table, ..) = &mut kind {
            *table = table.of_version(parse_version(&version).unwrap_or((1, 0)));
        }
        let has_own_lookup = OnceBool::new();
        Some(Self { handle, kind, symbols, name, suffix, has_siblings, has_own_lookup })
    }

    pub fn handle(&self) -> cl_platform_id {
        self.handle
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the names of its vendor's extension functions end with.
    pub fn suffix(&self) -> &str {
        &self.suffix
    }

    /// Whether its driver has other platforms.
    pub fn has_siblings(&self) -> bool {
        self.has_siblings
    }

    pub fn is_of_same_driver(&self, other: &Self) -> bool {
        std::ptr::eq(self.symbols, other.symbols)
    }

    /// The library that was opened as its driver.
    pub fn image(&self) -> Option<Image<'static>> {
        self.symbols.image()
    }

    pub fn is_direct(&self) -> bool {
        matches!(self.kind, Kind::Direct(_))
    }

    pub fn is_icd2(&self) -> bool {
        matches!(self.kind, Kind::Icd2(..))
    }

    /// Whether it has this dispatch data now, or had it before we started.
    pub fn has_had_data(&self, data: usize) -> bool {
        let Kind::Icd2(.., earlier) = self.kind else { return false };
        // SAFETY: the platform's own handle.
        data != 0 && (data == earlier || data == unsafe { dispatch_data(self.handle) })
    }

    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            Kind::Icd1(_) => "ICD 1",
            Kind::Icd2(..) => "ICD 2",
            Kind::Direct(_) => "direct",
        }
    }

    /// The table that its handle points at, if it is an ICD's.
    pub fn table(&self) -> Option<DriverTable<'static>> {
        match self.kind {
            Kind::Icd1(table) | Kind::Icd2(table, ..) => Some(table),
            Kind::Direct(_) => None,
        }
    }

    /// `None` for a function that it lacks.
    pub fn own_function(&self, slot: Slot) -> Option<Function> {
        self.kind.function(slot)
    }

    pub fn devices(&self, kind: cl_device_type) -> Result<Vec<cl_device_id>, Status> {
        // SAFETY: the platform's own handle, and the pointers of `ask_handles`.
        let query = |entries, list, count| unsafe {
            self.clGetDeviceIDs(self.handle, kind, entries, list, count)
        };
        while_asking(self.symbols, || ask_handles(query))
    }

    /// Any error counts as having none.
    pub fn count_devices(&self, kind: cl_device_type) -> usize {
        let mut count = 0;
        // SAFETY: the platform's own handle, and a local.
        let status = while_asking(self.symbols, || unsafe {
            self.clGetDeviceIDs(self.handle, kind, 0, std::ptr::null_mut(), &mut count)
        });
        Status::check(status).map_or(0, |()| count as usize)
    }

    /// Before OpenCL 3.0, "all" leaves out custom devices. Any error counts as having none, since
    /// Apple says that with `CL_INVALID_VALUE`.
    pub fn all_devices(&self) -> Vec<cl_device_id> {
        let mut devices = self.devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
        for custom in self.devices(CL_DEVICE_TYPE_CUSTOM).unwrap_or_default() {
            if !devices.contains(&custom) {
                devices.push(custom);
            }
        }
        devices
    }

    /// The name and type of one of this platform's devices.
    pub unsafe fn describe(&self, device: cl_device_id) -> (String, cl_device_type) {
        // SAFETY: the caller's contract.
        let query = |name| {
            move |size, value, size_ret| unsafe {
                self.clGetDeviceInfo(device, name, size, value, size_ret)
            }
        };
        while_asking(self.symbols, || {
            let name = ask_text(query(CL_DEVICE_NAME)).unwrap_or_default();
            (name, ask_value(0, query(CL_DEVICE_TYPE)).unwrap_or(0))
        })
    }

    /// A function that the driver has beyond the standard ones, by export or by lookup.
    pub fn vendor_function(&self, name: &CStr) -> Option<Function> {
        let found = self.symbols.own(name).or_else(|| self.platform_extension(name));
        found.or_else(|| self.unlisted_extension(name))
    }

    /// An extension function whose slot is empty, as programs on ocl-icd get it: by name.
    pub fn extension_for_empty(&self, slot: Slot) -> Option<Function> {
        let name = slot.is_extension().then(|| slot.c_name())?;
        let found = self.platform_extension(&name).or_else(|| self.symbols.look_up(&name))?;
        // SAFETY: nothing is unloaded.
        unsafe { as_meant(slot, found, self.image()) }
    }

    fn platform_extension(&self, name: &CStr) -> Option<Function> {
        // SAFETY: the platform's own handle, and a C string.
        Function::new(unsafe {
            self.clGetExtensionFunctionAddressForPlatform(self.handle, name.as_ptr())
        })
    }

    /// An extension function that `clGetExtensionFunctionAddressForPlatform` has not given.
    pub fn unlisted_extension(&self, name: &CStr) -> Option<Function> {
        let slot = Slot::clGetExtensionFunctionAddressForPlatform;
        // Before OpenCL 1.2, there is only the driver's lookup.
        if self.has_own_lookup.get_or_init(|| self.own_function(slot).is_some()) {
            self.direct_export(name)
        } else {
            self.driver_extension(name)
        }
    }

    /// An extension function of this platform's driver, by OpenCL 1.0's lookup.
    pub fn driver_extension(&self, name: &CStr) -> Option<Function> {
        self.symbols.look_up(name).or_else(|| self.direct_export(name))
    }

    /// Programs are meant to link to a direct driver, so its lookup may not know its own exports.
    fn direct_export(&self, name: &CStr) -> Option<Function> {
        let is_opencl_s = matches!(name.to_bytes(), [b'c', b'l', b'A'..=b'Z', ..]);
        (self.is_direct() && is_opencl_s).then(|| self.symbols.own(name))?
    }
}

impl Kind {
    fn function(&self, slot: Slot) -> Option<Function> {
        match self {
            Self::Icd1(table) => table.function(slot),
            // PoCL 7 has a function only in its table for older loaders. Such a table is used if it
            // agrees with the names, since a driver need not keep it in working order.
            Self::Icd2(table, functions, _) => functions[slot].or_else(|| {
                let info = Slot::clGetPlatformInfo;
                (table.function(info) == functions[info]).then(|| table.function(slot))?
            }),
            Self::Direct(functions) => {
                functions[slot].or_else(|| direct::emulated(functions, slot))
            }
        }
    }
}

/// # Safety
/// `info` is the `clGetPlatformInfo` of the driver that listed this handle.
pub(super) unsafe fn ask_platform(
    info: Function,
    handle: cl_platform_id,
    name: cl_platform_info,
) -> Option<String> {
    // SAFETY: as above.
    ask_text(|size, value, size_ret| unsafe {
        info.cast::<crate::api::signature::clGetPlatformInfo>()(handle, name, size, value, size_ret)
    })
}

/// The address in an ICD 2 platform's second word, or 0 if that can't be read.
///
/// # Safety
/// A driver of ours has listed this handle.
pub(super) unsafe fn dispatch_data(handle: cl_platform_id) -> usize {
    // SAFETY: a platform lives as long as its driver, and nothing is unloaded.
    unsafe { memory::word(handle.address().wrapping_add(size_of::<usize>())) }.unwrap_or(0)
}

/// Reads "OpenCL 3.0 anything".
fn parse_version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.strip_prefix("OpenCL ")?.split(['.', ' ']);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_whatever_follows_it_and_only_with_its_prefix() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let (major, minor) = (random.u32(..20), random.u32(..20));
            let tail: String = (0..random.usize(..20)).map(|_| random.char(..)).collect();
            assert_eq!(
                parse_version(&format!("OpenCL {major}.{minor} {tail}")),
                Some((major, minor))
            );
            assert_eq!(parse_version(&format!("{major}.{minor} {tail}")), None);
        }
    }
}

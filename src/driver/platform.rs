//! One platform of a driver, and the questions that the loader asks it.

use std::ffi::CStr;

use super::self_calls::while_asking;
use super::{DriverTable, Symbols};
use crate::api::query::{ask_handles, ask_text, ask_value};
use crate::api::status::Status;
use crate::api::types::*;
use crate::api::{Calls, Function, Slot, Table, refusal};

pub enum Kind {
    /// Its objects point at the driver's table.
    Icd1(DriverTable),
    /// Its objects point at a loader's table, in their second word. This is ours.
    Icd2(&'static Table),
    /// Not an ICD: its handles may be anything. The table is built from its symbols.
    Direct(&'static Table),
}

pub struct Platform {
    pub handle: cl_platform_id,
    pub kind: Kind,
    pub symbols: &'static Symbols,
    pub name: String,
    /// What the names of its vendor's extension functions end with.
    pub suffix: String,
    /// Whether its driver has other platforms.
    pub has_siblings: bool,
}

// SAFETY: slots are typed.
unsafe impl Calls for Platform {
    #[inline(always)]
    fn function(&self, slot: Slot) -> Function {
        match &self.kind {
            Kind::Icd1(table) => table.function(slot).unwrap_or_else(|| refusal::unsupported(slot)),
            Kind::Icd2(table) | Kind::Direct(table) => table[slot],
        }
    }
}

impl Platform {
    pub fn handle(&self) -> cl_platform_id {
        self.handle
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// A function that the driver has beyond the standard ones, by export or by lookup.
    pub fn vendor_function(&self, name: &CStr) -> Option<Function> {
        self.symbols.own(name.to_str().ok()?).or_else(|| self.extension(name))
    }

    pub fn is_direct(&self) -> bool {
        matches!(self.kind, Kind::Direct(_))
    }

    /// Whether it is ICD 2, and no other loader has given it a table, which may be shorter.
    pub fn points_at_our_table(&self) -> bool {
        let Kind::Icd2(table) = self.kind else { return false };
        // SAFETY: listing found this word readable; nothing is unloaded.
        std::ptr::eq(table, unsafe { (self.handle.address() as *const *const Table).add(1).read() })
    }

    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            Kind::Icd1(_) => "ICD 1",
            Kind::Icd2(_) => "ICD 2",
            Kind::Direct(_) => "direct",
        }
    }

    pub fn devices(&self, kind: cl_device_type) -> Result<Vec<cl_device_id>, Status> {
        // SAFETY: the platform's own handle, and the pointers of `ask_handles`.
        let query = |entries, list, count| unsafe {
            self.clGetDeviceIDs(self.handle, kind, entries, list, count)
        };
        while_asking(self.symbols, || ask_handles(query))
    }

    /// Before OpenCL 3.0, "all" leaves out custom devices. Any error counts as none: Apple gives
    /// `CL_INVALID_VALUE` for that.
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
            (
                ask_text(query(CL_DEVICE_NAME)).unwrap_or_default(),
                ask_value(0, query(CL_DEVICE_TYPE)).unwrap_or(0),
            )
        })
    }

    /// An extension function of this platform.
    pub fn extension(&self, name: &CStr) -> Option<Function> {
        let slot = Slot::clGetExtensionFunctionAddressForPlatform;
        // SAFETY: the platform's own handle, and a C string.
        let found =
            unsafe { self.clGetExtensionFunctionAddressForPlatform(self.handle, name.as_ptr()) };
        Function::new(found).or_else(|| {
            // Before OpenCL 1.2, there is only the driver's lookup.
            let is_old = self.function(slot) == refusal::unsupported(slot);
            if is_old { self.vendor_extension(name) } else { self.direct_export(name) }
        })
    }

    /// An extension function of this platform's driver, by OpenCL 1.0's lookup.
    pub fn vendor_extension(&self, name: &CStr) -> Option<Function> {
        self.symbols.look_up(name).or_else(|| self.direct_export(name))
    }

    /// Programs are meant to link to a direct driver, so its lookup may not know its own exports.
    /// The search also covers its dependencies, which is why it keeps to OpenCL's names.
    fn direct_export(&self, name: &CStr) -> Option<Function> {
        let name = name.to_str().ok().filter(|_| self.is_direct())?;
        let rest = name.strip_prefix("cl")?;
        self.symbols
            .own(name)
            .filter(|_| rest.starts_with(|letter: char| letter.is_ascii_uppercase()))
    }
}

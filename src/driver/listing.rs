//! Asks a driver for its platforms, and works out from its behaviour what kind each is.

use std::ffi::{c_char, c_void};

use super::direct;
use super::loaders::as_meant;
use super::platform::{Kind, Platform, ask_platform, dispatch_data};
use super::self_calls::while_asking;
use super::symbols::Symbols;
use super::table::DriverTable;
use crate::address_map::AddressMap;
use crate::api::query::ask_handles;
use crate::api::status::{CL_PLATFORM_NOT_FOUND_KHR, Status};
use crate::api::types::*;
use crate::api::{Function, PartialTable, Slot, refusal, signature};
use crate::os::{Image, memory};
use crate::report::Reason;

type GetFunctionAddress = unsafe extern "system" fn(cl_platform_id, *const c_char) -> *mut c_void;
type SetDispatchData = unsafe extern "system" fn(cl_platform_id, *const PartialTable) -> cl_int;

/// What is wrong with a platform.
type Defect = &'static str;

/// The usable platforms, or why there are none.
pub fn list_platforms(
    symbols: &'static Symbols,
    is_firmware: bool,
) -> Result<Vec<Platform>, Reason> {
    while_asking(symbols, || {
        let (handles, is_icd) = list_handles(symbols, is_firmware)?;
        let (mut platforms, mut defect) = (Vec::<Platform>::with_capacity(handles.len()), "");
        for &handle in &handles {
            if platforms.iter().any(|platform| platform.handle() == handle) {
                continue;
            }
            let listed = Listed { symbols, handle };
            let kind = if is_icd { listed.as_icd() } else { listed.as_direct() };
            // SAFETY: the driver has just listed the handle.
            match kind
                .map(|kind| unsafe { Platform::new(handle, kind, symbols, handles.len() > 1) })
            {
                Ok(Some(platform)) => platforms.push(platform),
                Ok(None) => defect = "its platform doesn't answer clGetPlatformInfo",
                Err(found) => defect = found,
            }
        }
        if platforms.is_empty() { Err(Reason::BrokenDriver(defect)) } else { Ok(platforms) }
    })
}

/// Also says whether the handles came from the ICD entry point.
fn list_handles(
    symbols: &Symbols,
    is_firmware: bool,
) -> Result<(Vec<cl_platform_id>, bool), Reason> {
    let handles_from = |function: Function| {
        // SAFETY: slots are typed, and the ICD entry point has this signature too.
        let listed = ask_handles(|entries, list, count| unsafe {
            function.cast::<signature::clGetPlatformIDs>()(entries, list, count)
        });
        match listed {
            Ok(handles) if !handles.is_empty() => Ok(handles),
            Ok(_) | Err(Status(CL_PLATFORM_NOT_FOUND_KHR)) => Err(Reason::NoPlatforms),
            Err(status) => Err(Reason::ListingFailed(status)),
        }
    };
    let platform_ids = symbols.export(Slot::clGetPlatformIDs);
    // Older Adreno starts up in clGetPlatformIDs. Its ICD entry point succeeds and writes nothing.
    let listed_first = platform_ids.filter(|_| is_firmware).map(handles_from);
    match symbols.icd_entry().map(handles_from) {
        Some(Ok(handles)) => Ok((handles, true)),
        as_icd => {
            let listed = listed_first.or_else(|| platform_ids.map(handles_from));
            Ok((listed.or(as_icd).unwrap_or(Err(Reason::NotADriver))?, false))
        }
    }
}

/// A platform's handle, and the driver that has listed it.
struct Listed {
    symbols: &'static Symbols,
    handle: cl_platform_id,
}

impl Listed {
    fn as_icd(&self) -> Result<Kind, Defect> {
        let table = self.table()?;
        if !is_icd2(&table)? {
            return Ok(Kind::Icd1(table));
        }
        // SAFETY: the driver has listed the handle.
        let earlier_data = unsafe { dispatch_data(self.handle) };
        Ok(Kind::Icd2(table, self.start_icd2()?, earlier_data))
    }

    /// For a platform from `clGetPlatformIDs`. If it lists `cl_khr_icd` all the same, the library is
    /// a vendor's own loader, and the platform is one of the ICD behind that.
    fn as_direct(&self) -> Result<Kind, Defect> {
        let functions = direct::functions(self.symbols);
        // SAFETY: the driver's own function and handle.
        let extensions = functions[Slot::clGetPlatformInfo]
            .and_then(|info| unsafe { ask_platform(info, self.handle, CL_PLATFORM_EXTENSIONS) });
        let is_icd =
            extensions.is_some_and(|list| list.split_whitespace().any(|name| name == "cl_khr_icd"));
        // SAFETY: the driver has listed the handle.
        let has_data = || unsafe { dispatch_data(self.handle) } != 0;
        match is_icd.then(|| self.table()) {
            // That loader has set the ICD 2 driver up, and only it can reach the driver's functions.
            Some(Ok(table)) if is_icd2(&table)? && has_data() => {
                Ok(Kind::Icd2(table, functions, 0))
            }
            Some(Ok(_)) => self.as_icd(),
            Some(Err(_)) | None => Ok(Kind::Direct(functions)),
        }
    }

    fn table(&self) -> Result<DriverTable<'static>, Defect> {
        // SAFETY: a platform lives as long as its driver, and nothing is unloaded.
        let first_word = unsafe { memory::word(self.handle.address()) };
        let address = first_word.ok_or("its platform handle points at nothing")?;
        memory::may_be_readable(address).ok_or("its platform has no dispatch table")?;
        let opened = self.symbols.image();
        // SAFETY: a platform's table lives as long as its driver, and nothing is unloaded.
        unsafe {
            let library = opened.filter(|image| image.contains(address));
            Ok(DriverTable::new(address, library.or_else(|| Image::containing(address)).or(opened)))
        }
    }

    /// Gets the platform's functions by name, and gives it a table of them as its dispatch data.
    fn start_icd2(&self) -> Result<Box<PartialTable>, Defect> {
        let get = self.symbols.look_up(c"clIcdGetFunctionAddressForPlatformKHR");
        let set = self.symbols.look_up(c"clIcdSetPlatformDispatchDataKHR");
        let (get, set) =
            get.zip(set).ok_or("it has the ICD 2 tag but lacks one of the ICD 2 functions")?;
        // SAFETY: cl_khr_icd's signature; nothing is unloaded.
        let functions = PartialTable::boxed(&mut |slot| unsafe {
            let found = get.cast::<GetFunctionAddress>()(self.handle, slot.c_name().as_ptr());
            as_meant(slot, Function::new(found)?, self.symbols.image())
        });
        // Another loader in the process may call through this, so every slot is filled.
        let data =
            PartialTable::boxed(&mut |slot| functions[slot].or(Some(refusal::unsupported(slot))));
        static DISPATCH_DATA: AddressMap<1, Box<PartialTable>> = AddressMap::new();
        let data = &**DISPATCH_DATA.get_or_insert([self.handle.address()], data);
        // SAFETY: cl_khr_icd's signature. The driver keeps the table, which never moves or goes.
        unsafe { set.cast::<SetDispatchData>()(self.handle, data) };
        Ok(functions)
    }
}

fn is_icd2(table: &DriverTable) -> Result<bool, Defect> {
    let [first, second] =
        [Slot::clGetPlatformIDs, Slot::clUnloadCompiler].map(|it| table.is_tag(it));
    (first == second).ok_or("its table has the ICD 2 tag in only one of the two slots")?;
    Ok(first)
}

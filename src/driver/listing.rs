//! Asks a driver for its platforms, and works out from its behaviour what kind each is.

use std::ffi::{CString, c_char, c_void};

use super::self_calls::while_asking;
use super::{DriverTable, Kind, Platform, Symbols, direct};
use crate::api::query::{ask_handles, ask_text};
use crate::api::status::{CL_PLATFORM_NOT_FOUND_KHR, Status};
use crate::api::types::*;
use crate::api::{Calls, Function, Slot, Table, refusal, signature};
use crate::os::Memory;
use crate::report::Reason;

type GetFunctionAddress = unsafe extern "system" fn(cl_platform_id, *const c_char) -> *mut c_void;
type SetDispatchData = unsafe extern "system" fn(cl_platform_id, *const Table) -> cl_int;

/// The usable platforms, or why there are none.
pub fn list_platforms(
    symbols: &'static Symbols,
    is_android_vendor: bool,
) -> Result<Vec<Platform>, Reason> {
    while_asking(symbols, || list(symbols, is_android_vendor))
}

fn list(symbols: &'static Symbols, is_android_vendor: bool) -> Result<Vec<Platform>, Reason> {
    // Older Adreno starts up in clGetPlatformIDs; its ICD entry point succeeds and writes nothing.
    let listed_first = symbols.platform_ids.filter(|_| is_android_vendor).map(handles_from);
    // Newer Adreno starts up in its lookup, so the symbol comes second.
    let icd_entry = symbols.look_up(c"clIcdGetPlatformIDsKHR").or(symbols.icd_entry);
    let (handles, is_icd) = match icd_entry.map(handles_from) {
        Some(Ok(handles)) => (handles, true),
        as_icd => {
            let listed = listed_first.or_else(|| symbols.platform_ids.map(handles_from));
            (listed.or(as_icd).unwrap_or(Err(Reason::NotADriver))?, false)
        }
    };

    let mut lister = Lister {
        symbols,
        memory: Memory::default(),
        direct_table: None,
        has_several: handles.len() > 1,
    };
    let (mut platforms, mut defect) = (Vec::<Platform>::new(), "");
    for handle in handles {
        if platforms.iter().all(|platform| platform.handle != handle) {
            let kind = if is_icd { lister.icd(handle) } else { lister.not_listed_as_icd(handle) };
            match kind.and_then(|kind| lister.describe(handle, kind)) {
                Ok(platform) => platforms.push(platform),
                Err(found) => defect = found,
            }
        }
    }
    if platforms.is_empty() { Err(Reason::BrokenDriver(defect)) } else { Ok(platforms) }
}

fn handles_from(function: Function) -> Result<Vec<cl_platform_id>, Reason> {
    // SAFETY: clIcdGetPlatformIDsKHR has this signature too.
    let listed = ask_handles(|entries, list, count| unsafe {
        function.cast::<signature::clGetPlatformIDs>()(entries, list, count)
    });
    match listed {
        Ok(handles) if !handles.is_empty() => Ok(handles),
        Ok(_) | Err(Status(CL_PLATFORM_NOT_FOUND_KHR)) => Err(Reason::NoPlatforms),
        Err(status) => Err(Reason::ListingFailed(status)),
    }
}

type Defect = &'static str;

const HALF_TAGGED: Defect = "its table has the ICD 2 tag in only one of the two slots";

struct Lister {
    symbols: &'static Symbols,
    memory: Memory,
    direct_table: Option<&'static Table>,
    has_several: bool,
}

impl Lister {
    /// The platform's table, and whether it carries the ICD 2 tag.
    fn table_of(&mut self, handle: cl_platform_id) -> Result<(usize, bool), Defect> {
        let table =
            self.memory.word(handle.address(), 0).ok_or("its platform handle points at nothing")?;
        let first = self.memory.word(table, 0).ok_or("its platform has no dispatch table")?;
        let second = self.memory.word(table, Slot::clUnloadCompiler as usize);
        match (is_icd2_tag(first), second.is_some_and(is_icd2_tag)) {
            (first, second) if first == second => Ok((table, first)),
            _ => Err(HALF_TAGGED),
        }
    }

    fn icd(&mut self, handle: cl_platform_id) -> Result<Kind, Defect> {
        match self.table_of(handle)? {
            (_, true) => self.icd2(handle),
            (table, false) => Ok(self.icd1(table, (1, 0))),
        }
    }

    fn icd1(&mut self, table: usize, version: (u32, u32)) -> Kind {
        Kind::Icd1(DriverTable::new(table, version, Some(self.symbols), &mut self.memory))
    }

    fn icd2(&mut self, handle: cl_platform_id) -> Result<Kind, Defect> {
        let symbols = self.symbols;
        let get = symbols.look_up(c"clIcdGetFunctionAddressForPlatformKHR");
        let set = symbols.look_up(c"clIcdSetPlatformDispatchDataKHR");
        let (get, set) =
            get.zip(set).ok_or("it has the ICD 2 tag but lacks one of the ICD 2 functions")?;
        let function = |slot: Slot| {
            let name = CString::new(slot.name()).ok()?;
            // SAFETY: cl_khr_icd's signature.
            let found = unsafe { get.cast::<GetFunctionAddress>()(handle, name.as_ptr()) };
            symbols.rebind(slot, Function::new(found)?)
        };
        // Another loader in the process may call through this, so it is a plain table, for good.
        let table =
            Table::from_fn(|slot| function(slot).unwrap_or_else(|| refusal::unsupported(slot)));
        let table = Box::new(table);
        // SAFETY: cl_khr_icd's signature.
        unsafe { set.cast::<SetDispatchData>()(handle, &*table) };
        if !self.has_dispatch_data(handle) {
            return Err("it has the ICD 2 tag but doesn't keep the loader's dispatch data");
        }
        Ok(Kind::Icd2(Box::leak(table)))
    }

    fn has_dispatch_data(&mut self, handle: cl_platform_id) -> bool {
        self.memory.word(handle.address(), 1).is_some_and(|data| data != 0)
    }

    /// A platform from `clGetPlatformIDs`. If it lists `cl_khr_icd`, the library is a vendor's own
    /// loader, and the platform is adopted from it.
    fn not_listed_as_icd(&mut self, handle: cl_platform_id) -> Result<Kind, Defect> {
        let by_name = *self
            .direct_table
            .get_or_insert_with(|| Box::leak(Box::new(direct::table(self.symbols))));
        let extensions =
            ask_platform(by_name[Slot::clGetPlatformInfo], handle, CL_PLATFORM_EXTENSIONS);
        let is_icd =
            extensions.is_some_and(|list| list.split_whitespace().any(|name| name == "cl_khr_icd"));
        match is_icd.then(|| self.table_of(handle)) {
            Some(Ok((_, true))) if self.has_dispatch_data(handle) => Ok(Kind::Icd2(by_name)),
            Some(Ok(_) | Err(HALF_TAGGED)) => self.icd(handle),
            Some(Err(_)) | None => Ok(Kind::Direct(by_name)),
        }
    }

    fn describe(&mut self, handle: cl_platform_id, kind: Kind) -> Result<Platform, Defect> {
        let mut platform = Platform {
            handle,
            kind,
            symbols: self.symbols,
            name: String::new(),
            suffix: String::new(),
            has_siblings: self.has_several,
        };
        let info = platform.function(Slot::clGetPlatformInfo);
        let answers = [CL_PLATFORM_NAME, CL_PLATFORM_ICD_SUFFIX_KHR, CL_PLATFORM_VERSION]
            .map(|name| ask_platform(info, handle, name));
        if answers.iter().all(Option::is_none) {
            return Err("its platform doesn't answer clGetPlatformInfo");
        }
        let version;
        [platform.name, platform.suffix, version] = answers.map(Option::unwrap_or_default);
        if let (Kind::Icd1(table), Some(version)) = (&platform.kind, parse_version(&version)) {
            platform.kind = self.icd1(table.address, version);
        }
        Ok(platform)
    }
}

fn ask_platform(info: Function, handle: cl_platform_id, name: cl_platform_info) -> Option<String> {
    // SAFETY: slots are typed, and the handle is the driver's own.
    ask_text(|size, value, size_ret| unsafe {
        info.cast::<signature::clGetPlatformInfo>()(handle, name, size, value, size_ret)
    })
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

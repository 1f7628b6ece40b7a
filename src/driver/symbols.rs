//! A driver's own symbols, told apart from those of the libraries that it links.

use std::ffi::{CStr, c_char, c_void};

use super::loaders::{as_meant, is_clmux, is_loader};
use super::names::{ICD_ENTRY, LOOKUP, PLATFORM_IDS};
use crate::api::{Function, PartialTable, Slot, signature};
use crate::os::{Image, Library, SYSTEM};
use crate::report::Reason;

/// All that start-up needs of the dynamic linker is done when this is made. Later, while drivers
/// are being called, a thread that waits for us may be holding the linker's lock.
pub struct Symbols {
    source: Source,
    /// The library that the symbols are taken from. It is unknown only in a static program.
    image: Option<Image<'static>>,
    lookup: Option<Function>,
    icd_entry: Option<Function>,
    /// Only for a library that has `clGetPlatformIDs`, and so may be a direct driver.
    exports: Option<Box<PartialTable>>,
}

impl Symbols {
    /// On Android, a vendor's own loader may be the only way to its driver, so with
    /// `may_be_loader` only copies of clmux are refused.
    pub fn resolve(
        library: Library,
        is_firmware: bool,
        may_be_loader: bool,
    ) -> Result<Self, Reason> {
        let shim = is_firmware.then(|| enable_shim(&library)).flatten();
        let source = Source { library, shim };
        let entries = [LOOKUP, ICD_ENTRY, PLATFORM_IDS].map(|name| source.function(name));
        let [lookup, icd_entry, platform_ids] = entries;
        let image = source.image_among(entries.into_iter().flatten());

        let is_refused = if may_be_loader { is_clmux } else { is_loader };
        let is_own = |function: Function| image.is_none_or(|it| it.contains(function.address()));
        if platform_ids.is_some_and(is_own) && image.as_ref().is_some_and(is_refused) {
            return Err(Reason::AnotherLoader);
        }
        // Any library on a Mac may link Apple's framework, and that doesn't make it Apple's driver.
        let is_linked = |image| !source.is_opened(&image) && platform_ids.is_some_and(is_own);
        if SYSTEM.has_linkable_driver() && image.is_some_and(is_linked) {
            return Err(Reason::NotADriver);
        }
        // An ICD may keep an entry point in a library that it links. But a library that has
        // `clGetPlatformIDs` is an OpenCL of its own, such as a loader or Apple's framework.
        let is_driver_s = |function: &Function| {
            is_own(*function)
                || image_of(*function).is_none_or(|other| other.export(PLATFORM_IDS).is_none())
        };
        let [lookup, icd_entry] = [lookup, icd_entry].map(|entry| entry.filter(is_driver_s));
        let mut symbols = Self { source, image, lookup, icd_entry, exports: None };
        if platform_ids.is_some_and(is_own) {
            symbols.exports = Some(PartialTable::boxed(&mut |slot| symbols.own(&slot.c_name())));
        }
        if symbols.identity() == 0 { Err(Reason::NotADriver) } else { Ok(symbols) }
    }

    /// An address that is the same however the driver was reached, through a forwarder too.
    pub fn identity(&self) -> usize {
        let entry = self.lookup.or(self.icd_entry).or(self.export(Slot::clGetPlatformIDs));
        entry.map_or(0, Function::address)
    }

    pub fn image(&self) -> Option<Image<'static>> {
        self.image
    }

    /// The driver's symbol of this name.
    pub(super) fn own(&self, name: &CStr) -> Option<Function> {
        let is_own =
            |function: &Function| self.image.is_none_or(|it| it.contains(function.address()));
        self.source.function(name).filter(is_own)
    }

    /// A function of a driver that programs could also link directly.
    pub fn export(&self, slot: Slot) -> Option<Function> {
        self.exports.as_ref()?[slot]
    }

    /// The function that lists an ICD's platforms. Newer Adreno starts up in its lookup, so the
    /// symbol comes second.
    pub(super) fn icd_entry(&self) -> Option<Function> {
        // Some drivers give their own `clGetPlatformIDs` here.
        // SAFETY: nothing is unloaded.
        let meant = |entry| unsafe { as_meant(Slot::clGetPlatformIDs, entry, self.image) };
        self.look_up(ICD_ENTRY).and_then(meant).or(self.icd_entry)
    }

    /// Asks the driver's `clGetExtensionFunctionAddress`.
    pub(super) fn look_up(&self, name: &CStr) -> Option<Function> {
        // SAFETY: slots are typed.
        Function::new(unsafe {
            self.lookup?.cast::<signature::clGetExtensionFunctionAddress>()(name.as_ptr())
        })
    }
}

/// Where symbols are looked up.
struct Source {
    library: Library,
    /// `loadOpenCLPointer`, by which the Pixel and automotive shims give out symbols.
    shim: Option<Function>,
}

impl Source {
    /// This also finds the functions of the libraries that the driver links.
    fn function(&self, name: &CStr) -> Option<Function> {
        let Some(shim) = self.shim else { return self.library.function(name) };
        type Load = unsafe extern "C" fn(*const c_char) -> *mut c_void;
        // SAFETY: the shim's signature.
        Function::new(unsafe { shim.cast::<Load>()(name.as_ptr()) })
    }

    /// The library that has the entry points. If several do, it is the one that was opened.
    fn image_among(&self, mut entries: impl Iterator<Item = Function>) -> Option<Image<'static>> {
        let first = image_of(entries.next()?)?;
        let others = entries.filter(|entry| !first.contains(entry.address())).filter_map(image_of);
        Some(others.into_iter().find(|image| self.is_opened(image)).unwrap_or(first))
    }

    fn is_opened(&self, image: &Image) -> bool {
        Library::already_open(image.path()).is_some_and(|library| library == self.library)
    }
}

/// For a function that was found through a [`Source`].
fn image_of(function: Function) -> Option<Image<'static>> {
    // SAFETY: nothing is unloaded, and an open library keeps those that it links loaded.
    unsafe { Image::containing(function.address()) }
}

fn enable_shim(library: &Library) -> Option<Function> {
    let (enable, load) =
        library.function(c"enableOpenCL").zip(library.function(c"loadOpenCLPointer"))?;
    // SAFETY: the shim's signature.
    unsafe { enable.cast::<unsafe extern "C" fn()>()() };
    Some(load)
}

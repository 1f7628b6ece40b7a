//! A driver's own symbols, told apart from those of loaders, without calling either.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::Range;

use once_cell::race::OnceBox;

use crate::api::{Function, PartialTable, Slot, signature};
use crate::os::{Image, Library};
use crate::report::Reason;

const ICD_ENTRY: &str = "clIcdGetPlatformIDsKHR";

/// The images whose `cl*` symbols lead to a loader. A driver's references to its own functions
/// may have been bound to these, and calling them would come straight back.
#[derive(Clone)]
pub struct Loaders(Vec<Range<usize>>);

impl Loaders {
    /// Us; the program, which may hold stubs for our functions; and any loader that it links.
    pub fn of_this_process() -> Self {
        let linked = Library::global().as_ref().and_then(loader_behind);
        let images = [Image::own(), Image::program(), linked];
        Self(images.iter().flatten().map(Image::span).collect())
    }

    pub fn contain(&self, function: Function) -> bool {
        self.0.iter().any(|image| image.contains(&function.address()))
    }
}

/// The loader that this library is, or links to. It takes several signs together, because drivers
/// show single ones: clvk's file is `libOpenCL.so`.
fn loader_behind(library: &Library) -> Option<Image> {
    let image = Image::containing(library.function(Slot::clGetPlatformIDs.name())?.address())?;
    let is_icd =
        || library.function(ICD_ENTRY).is_some_and(|entry| image.span().contains(&entry.address()));
    (image.is_clmux() || (image.poses_as_loader() && !is_icd())).then_some(image)
}

/// What start-up needs of the dynamic linker is done when this is made: while drivers are being
/// called, a thread that waits for us may be holding the linker's lock.
pub struct Symbols {
    library: Library,
    /// `loadOpenCLPointer`, by which the Pixel and automotive shims give out symbols.
    shim: Option<Function>,
    pub(super) loaders: Loaders,
    exports: OnceBox<PartialTable>,
    lookup: Option<Function>,
    platform_info: Option<Function>,
    pub(super) platform_ids: Option<Function>,
    pub(super) icd_entry: Option<Function>,
    /// The image that has its entry points.
    pub image: Option<Image>,
}

impl Symbols {
    /// On Android, a vendor's own loader may be the only way to its driver, so that only copies of
    /// us are refused there.
    pub fn resolve(
        library: Library,
        loaders: &Loaders,
        is_android_vendor: bool,
    ) -> Result<Self, Reason> {
        let mut symbols = Self {
            shim: if is_android_vendor { enable_shim(&library) } else { None },
            library,
            loaders: loaders.clone(),
            exports: OnceBox::new(),
            lookup: None,
            platform_info: None,
            platform_ids: None,
            icd_entry: None,
            image: None,
        };
        let platform_ids = symbols.any(Slot::clGetPlatformIDs.name());
        let loader = match platform_ids {
            Some(function) if is_android_vendor => {
                Image::containing(function.address()).filter(Image::is_clmux)
            }
            Some(_) => loader_behind(&symbols.library),
            None => None,
        };
        symbols.loaders.0.extend(loader.as_ref().map(Image::span));
        symbols.platform_ids = platform_ids.filter(|&function| !symbols.loaders.contain(function));
        symbols.lookup = symbols.own(Slot::clGetExtensionFunctionAddress.name());
        symbols.platform_info = symbols.own(Slot::clGetPlatformInfo.name());
        symbols.icd_entry = symbols.own(ICD_ENTRY);

        let entry =
            symbols.entry().ok_or(loader.map_or(Reason::NotADriver, |_| Reason::AnotherLoader))?;
        symbols.image = Image::containing(entry);
        // A name that is missing is slow to look up, and most drivers export next to none.
        if symbols.platform_ids.is_some() || symbols.own(Slot::clGetDeviceIDs.name()).is_some() {
            symbols.resolve_exports();
        }
        Ok(symbols)
    }

    /// An address that is the same however the driver was reached, through a forwarder too.
    pub fn entry(&self) -> Option<usize> {
        self.lookup.or(self.icd_entry).or(self.platform_ids).map(Function::address)
    }

    fn any(&self, name: &str) -> Option<Function> {
        let Some(shim) = self.shim else { return self.library.function(name) };
        type Load = unsafe extern "C" fn(*const c_char) -> *mut c_void;
        let name = CString::new(name).ok()?;
        // SAFETY: the shim's signature.
        Function::new(unsafe { shim.cast::<Load>()(name.as_ptr()) })
    }

    /// The driver's symbol of this name, unless that is a loader's.
    pub fn own(&self, name: &str) -> Option<Function> {
        self.any(name).filter(|&function| !self.loaders.contain(function))
    }

    fn resolve_exports(&self) -> &PartialTable {
        self.exports.get_or_init(|| Box::new(PartialTable::from_fn(|slot| self.own(slot.name()))))
    }

    pub(super) fn export(&self, slot: Slot) -> Option<Function> {
        match slot {
            Slot::clGetPlatformInfo => self.platform_info,
            Slot::clGetExtensionFunctionAddress => self.lookup,
            _ => self.resolve_exports()[slot],
        }
    }

    /// `function`, or the driver's own symbol where `function` was bound to a loader's.
    pub(super) fn rebind(&self, slot: Slot, function: Function) -> Option<Function> {
        if self.loaders.contain(function) { self.export(slot) } else { Some(function) }
    }

    /// Asks the driver's `clGetExtensionFunctionAddress`.
    pub fn look_up(&self, name: &CStr) -> Option<Function> {
        // SAFETY: slots are typed.
        let found = unsafe {
            self.lookup?.cast::<signature::clGetExtensionFunctionAddress>()(name.as_ptr())
        };
        Function::new(found).filter(|&function| !self.loaders.contain(function))
    }
}

fn enable_shim(library: &Library) -> Option<Function> {
    let (enable, load) =
        library.function("enableOpenCL").zip(library.function("loadOpenCLPointer"))?;
    // SAFETY: the shim's signature.
    unsafe { enable.cast::<unsafe extern "C" fn()>()() };
    Some(load)
}

//! Recognises loaders without calling them: the Khronos loader hangs if it is taken for a driver.

use crate::api::{Function, Slot};
use crate::os::Image;

/// Searching a large library would take long, and loaders are far smaller than this.
const MAX_LOADER_BYTES: usize = 8 << 20;

/// What `cl_loader_info` gives as our vendor. Every copy of clmux is known by it.
pub const VENDOR: &str = "The clmux project";

/// Whole C strings that a loader needs in order to find drivers. Its file name, soname and symbol
/// versions prove nothing, because the driver clvk has the same.
const LOADER_STRINGS: [&[u8]; 4] =
    [b"OCL_ICD_VENDORS\0", b"OCL_ICD_FILENAMES\0", b"OpenCL/vendors\0", b"OpenCL/vendors/\0"];

pub fn is_clmux(image: &Image) -> bool {
    may_be_loader(image) && has_text(image, VENDOR.as_bytes())
}

pub fn is_loader(image: &Image) -> bool {
    may_be_loader(image)
        && LOADER_STRINGS.into_iter().chain([VENDOR.as_bytes()]).any(|text| has_text(image, text))
}

fn may_be_loader(image: &Image) -> bool {
    image.constants().map(<[u8]>::len).sum::<usize>() <= MAX_LOADER_BYTES
        && image.export(c"clGetPlatformIDs").is_some()
        && image.export(c"clIcdGetPlatformIDsKHR").is_none()
}

fn has_text(image: &Image, text: &[u8]) -> bool {
    // SAFETY: each pointer comes with its length.
    image.constants().any(|bytes| unsafe {
        !libc::memmem(bytes.as_ptr().cast(), bytes.len(), text.as_ptr().cast(), text.len())
            .is_null()
    })
}

/// Whether calling `function` for this slot would only bring the call back to a loader.
///
/// A driver or layer may fill a slot with its own exported function. Unless it was linked with
/// `-Bsymbolic`, the dynamic linker puts the first function of that name there instead, which is
/// the loader's, or the program's stub for it.
pub fn leads_back(slot: Slot, function: Function, image: &Image) -> bool {
    image.names_at(function.address()).any(|name| name.to_bytes() == slot.name().as_bytes())
        && (Image::program().is_some_and(|program| program == *image) || is_loader(image))
}

/// The function that a library meant to give for this slot: `function`, unless that leads back.
///
/// # Safety
/// The function's library stays loaded meanwhile.
pub unsafe fn as_meant(slot: Slot, function: Function, library: Option<Image>) -> Option<Function> {
    let is_own = library.is_some_and(|library| library.contains(function.address()));
    // SAFETY: as above.
    let other = (!is_own).then(|| unsafe { Image::containing(function.address()) }).flatten();
    if other.is_some_and(|other| leads_back(slot, function, &other)) {
        library?.export(&slot.c_name())
    } else {
        Some(function)
    }
}

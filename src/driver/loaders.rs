//! Recognises loaders without calling them: the Khronos loader hangs if it is taken for a driver.

use super::names::{ICD_ENTRY, PLATFORM_IDS};
use crate::api::{Function, Slot};
use crate::os::Image;

/// Searching a large library would take long, and loaders are far smaller than this.
const MAX_LOADER_BYTES: usize = 8 << 20;

/// What `cl_loader_info` gives as our vendor. Every copy of clmux is known by it.
pub const VENDOR: &str = "The clmux project";

/// The ends of C strings that a loader needs in order to find drivers. Its file name, soname and symbol
/// versions prove nothing, because the driver clvk has the same.
const LOADER_STRINGS: [&[u8]; 4] =
    [b"OCL_ICD_VENDORS\0", b"OCL_ICD_FILENAMES\0", b"OpenCL/vendors\0", b"OpenCL/vendors/\0"];

pub fn is_clmux(image: &Image) -> bool {
    may_be_loader(image) && has_vendor(image)
}

pub fn is_loader(image: &Image) -> bool {
    // A driver may mention these in a message, but a message has blanks.
    let is_no_message =
        |before: &[u8]| before.iter().rfind(|it| !it.is_ascii_graphic()) != Some(&b' ');
    let has_string = |text| occurrences(image, text).any(is_no_message);
    may_be_loader(image) && (LOADER_STRINGS.into_iter().any(has_string) || has_vendor(image))
}

fn has_vendor(image: &Image) -> bool {
    occurrences(image, VENDOR.as_bytes()).next().is_some()
}

fn may_be_loader(image: &Image) -> bool {
    image.constants().map(<[u8]>::len).sum::<usize>() <= MAX_LOADER_BYTES
        && image.export(PLATFORM_IDS).is_some()
        && image.export(ICD_ENTRY).is_none()
}

/// For each place where the image has this text, the bytes that come before it.
fn occurrences<'a>(image: &Image<'a>, text: &[u8]) -> impl Iterator<Item = &'a [u8]> {
    image.constants().flat_map(move |bytes| {
        let find_from = move |start: usize| {
            let rest = bytes.get(start..)?;
            // SAFETY: each pointer comes with its length.
            let found = unsafe {
                libc::memmem(rest.as_ptr().cast(), rest.len(), text.as_ptr().cast(), text.len())
            };
            (!found.is_null()).then(|| found as usize - bytes.as_ptr() as usize)
        };
        std::iter::successors(find_from(0), move |at| find_from(at + 1))
            .filter_map(|at| bytes.get(..at))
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

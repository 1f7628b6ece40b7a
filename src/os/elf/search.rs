//! Finds the loaded image that holds an address.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::segments::Segments;
use crate::api::Function;
use crate::os::library::symbol;
use crate::os::memory::{self, BLOCK};

/// An image's segments and its path.
type Found<'a> = (Segments<'a>, &'a CStr);

/// `_dl_find_object`, which glibc has from 2.35. It takes no lock, whereas `dl_iterate_phdr` takes
/// one that a `fork` can leave held.
static FIND_OBJECT: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

/// For a constructor to call, since later `dlsym` may have to wait.
#[allow(dead_code, reason = "only glibc has anything to prepare")]
pub extern "C" fn prepare() {
    // SAFETY: this handle stands for the whole program.
    if let Some(function) = unsafe { symbol(libc::RTLD_DEFAULT, c"_dl_find_object") } {
        FIND_OBJECT.store(function.pointer(), Ordering::Relaxed);
    }
}

/// # Safety
/// Whatever is loaded at this address stays loaded for `'a`.
pub unsafe fn containing<'a>(address: usize) -> Option<Found<'a>> {
    /// `struct dl_find_object`, with room to spare for each processor's further fields.
    #[repr(C)]
    struct Object {
        flags: u64,
        start: usize,
        end: usize,
        map: *const LinkMap,
        rest: [u64; 16],
    }
    /// The start of `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        base: usize,
        name: *const c_char,
    }
    type FindObject = unsafe extern "C" fn(usize, *mut Object) -> c_int;

    // SAFETY: glibc's signature and records, and as above. Any bytes make an `Object`.
    unsafe {
        if let Some(find) = Function::new(FIND_OBJECT.load(Ordering::Relaxed)) {
            let mut object: Object = std::mem::zeroed();
            if find.cast::<FindObject>()(address, &mut object) != 0 {
                return None;
            }
            let LinkMap { base, name } = *object.map;
            if let Some(segments) = segments_at(object.start, base) {
                return segments.contain(address).then(|| (segments, path(name)));
            }
        }
        among_all(address)
    }
}

/// The start of `ElfW(Ehdr)`.
#[repr(C)]
struct Header {
    identity: [u8; 24],
    entry: usize,
    segments_offset: usize,
    sections_offset: usize,
    flags: u32,
    own_size: u16,
    segment_size: u16,
    segment_count: u16,
}

/// The segments of an image that starts with its ELF header and its list of them, as most do.
///
/// # Safety
/// `start` is the start of a segment of an image with this base, which stays loaded for `'a`.
unsafe fn segments_at<'a>(start: usize, base: usize) -> Option<Segments<'a>> {
    // SAFETY: as above. All that is read lies in the one block.
    unsafe {
        let is_readable = start.is_multiple_of(BLOCK) && memory::may_be_readable(start);
        let header = is_readable.then(|| &*(start as *const Header))?;
        let (offset, count) = (header.segments_offset, header.segment_count);
        let end = offset.checked_add(usize::from(count) * usize::from(header.segment_size))?;
        let is_usual = header.identity.starts_with(b"\x7fELF") && end <= BLOCK;
        is_usual.then(|| Segments::new(base, (start + offset) as _, count))?
    }
}

/// # Safety
/// As for [`containing`].
unsafe fn among_all<'a>(address: usize) -> Option<Found<'a>> {
    type Search<'a> = (usize, Option<Found<'a>>);
    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        search: *mut c_void,
    ) -> c_int {
        // SAFETY: the linker passes our pointer, and a record that is good during this call. Only
        // the wanted image's is kept.
        unsafe {
            let (info, (wanted, found)) = (&*info, &mut *search.cast::<Search>());
            let base = info.dlpi_addr as usize;
            // Most images lie above the address, since the newest are mapped lowest.
            let is_above = (wanted.wrapping_sub(base) as isize) < 0;
            if !is_above
                && let Some(segments) = Segments::new(base, info.dlpi_phdr, info.dlpi_phnum)
                && segments.contain(*wanted)
            {
                *found = Some((segments, path(info.dlpi_name)));
            }
            found.is_some().into()
        }
    }
    let mut search: Search = (address, None);
    // SAFETY: `visit` gets the type that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}

/// # Safety
/// `name` is NULL, or a C string that lives for `'a`.
unsafe fn path<'a>(name: *const c_char) -> &'a CStr {
    // SAFETY: as above.
    if name.is_null() { c"" } else { unsafe { CStr::from_ptr(name) } }
}

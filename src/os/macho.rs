//! What an address points at, on macOS.

use std::ffi::{CStr, OsStr, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{iter, slice};

use super::library::Library;
use crate::api::Function;

const LC_SEGMENT_64: u32 = 0x19;
const LC_FUNCTION_STARTS: u32 = 0x26;

/// `mach_header_64`.
#[repr(C)]
struct Header {
    identity: [u32; 4],
    command_count: u32,
    rest: [u32; 3],
}

/// `load_command`, with which each of the next two begins.
#[repr(C)]
struct Command {
    kind: u32,
    size: u32,
}

/// The start of `segment_command_64`.
#[repr(C)]
struct Segment {
    command: Command,
    name: [u8; 16],
    address: usize,
    length: usize,
    file_offset: usize,
    file_length: usize,
    maximum_protection: i32,
    protection: i32,
}

/// `linkedit_data_command`.
#[repr(C)]
struct LinkerData {
    command: Command,
    file_offset: u32,
    length: u32,
}

unsafe extern "C" {
    fn _NSGetMachExecuteHeader() -> *const c_void;
}

/// A loaded library or program. It stays loaded for `'a`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Image<'a> {
    header: usize,
    path: &'a Path,
}

impl Image<'static> {
    /// The library, or program, that this code is part of.
    pub fn own() -> Option<Self> {
        // SAFETY: the value can't outlive the code that uses it.
        unsafe { Self::containing(describe as *const () as usize) }
    }

    pub fn program() -> Option<Self> {
        // SAFETY: the program is never unloaded.
        unsafe { Self::containing(_NSGetMachExecuteHeader() as usize) }
    }
}

impl<'a> Image<'a> {
    /// # Safety
    /// Whatever is loaded at this address stays loaded for `'a`.
    pub unsafe fn containing(address: usize) -> Option<Self> {
        let info = describe(address).filter(|info| !info.dli_fname.is_null())?;
        // SAFETY: dyld's name for the image, which lives as long as that does.
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr(info.dli_fname) }.to_bytes());
        Some(Self { header: info.dli_fbase as usize, path: path.as_ref() })
    }

    pub fn path(&self) -> &'a Path {
        self.path
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments().any(|(span, _)| span.contains(&address))
    }

    /// Whether the address is mapped executable, as constants and strings are too.
    pub fn is_executable(&self, address: usize) -> bool {
        self.segments().any(|(span, segment)| {
            segment.protection & libc::VM_PROT_EXECUTE != 0 && span.contains(&address)
        })
    }

    /// Whether a function starts at this address, if the linker has left its list of them.
    pub fn starts_function(&self, address: usize) -> Option<bool> {
        Some(self.function_starts()?.find(|&start| start >= address) == Some(address))
    }

    /// The function that this image itself exports under the name.
    pub fn export(&self, name: &CStr) -> Option<Function> {
        let function = Library::already_open(self.path)?.function(name)?;
        self.contains(function.address()).then_some(function)
    }

    /// The name of the function that starts at this address.
    pub fn names_at(&self, address: usize) -> impl Iterator<Item = &'a CStr> {
        let is_exact = |info: &libc::Dl_info| info.dli_saddr as usize == address;
        let info = describe(address).filter(|info| self.contains(address) && is_exact(info));
        // SAFETY: a symbol that has an address has a name, in this image.
        info.map(|info| unsafe { CStr::from_ptr(info.dli_sname) }).into_iter()
    }

    /// The segment that holds the image's strings.
    pub fn constants(&self) -> impl Iterator<Item = &'a [u8]> {
        let text = self.segments().filter(|(_, segment)| segment.name.starts_with(b"__TEXT\0"));
        // SAFETY: that segment is mapped readable, and never written.
        text.map(|(span, _)| unsafe { slice::from_raw_parts(span.start as _, span.len()) })
    }

    /// # Safety
    /// Commands of this kind begin with a `T`.
    unsafe fn commands<T: 'a>(&self, kind: u32) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let mut next = self.header + size_of::<Header>();
        // SAFETY: dyld has validated the header and its commands.
        (0..unsafe { &*(self.header as *const Header) }.command_count).filter_map(move |_| unsafe {
            let (address, command) = (next, &*(next as *const Command));
            next += command.size as usize;
            (command.kind == kind).then(|| &*(address as *const T))
        })
    }

    /// Each mapped segment, and where it is. The first starts at the header.
    fn segments(&self) -> impl Iterator<Item = (Range<usize>, &'a Segment)> {
        let mut slide = None;
        // SAFETY: that command's layout.
        let segments = unsafe { self.commands::<Segment>(LC_SEGMENT_64) };
        segments.filter(|segment| segment.protection != 0).map(move |segment| {
            let slide = *slide.get_or_insert(self.header.wrapping_sub(segment.address));
            let start = segment.address.wrapping_add(slide);
            (start..start + segment.length, segment)
        })
    }

    /// The linker's list, which stripping keeps: ULEB128 steps from the header, up to a step of 0.
    fn function_starts(&self) -> Option<impl Iterator<Item = usize>> {
        // SAFETY: that command's layout.
        let list = unsafe { self.commands::<LinkerData>(LC_FUNCTION_STARTS) }.next()?;
        let (span, segment) =
            self.segments().find(|(_, segment)| segment.name.starts_with(b"__LINKEDIT\0"))?;
        let start = span.start + (list.file_offset as usize).checked_sub(segment.file_offset)?;
        let length = Some(list.length as usize).filter(|length| start + length <= span.end)?;
        // SAFETY: inside a mapped segment, as just checked.
        let bytes = unsafe { slice::from_raw_parts(start as *const u8, length) };
        let mut numbers = bytes.split_inclusive(|byte| byte & 0x80 == 0);
        let mut address = self.header;
        Some(iter::from_fn(move || {
            let digits = numbers.next()?.iter().rev();
            let step = digits.fold(0, |step, byte| step << 7 | usize::from(byte & 0x7F));
            address = address.wrapping_add(step);
            (step != 0).then_some(address)
        }))
    }
}

/// What `dladdr` knows of an address.
fn describe(address: usize) -> Option<libc::Dl_info> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: the address is not read, and `info` is filled on success.
    unsafe { (libc::dladdr(address as _, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

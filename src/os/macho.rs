//! What an address points at, on macOS.

use std::ffi::c_void;
use std::ops::Range;
use std::path::Path;
use std::{iter, slice};

const LC_ID_DYLIB: u32 = 0xD;
const LC_SEGMENT_64: u32 = 0x19;
const LC_FUNCTION_STARTS: u32 = 0x26;
const VM_PROT_EXECUTE: i32 = 4;

/// `mach_header_64`.
#[repr(C)]
struct Header {
    identity: [u32; 4],
    command_count: u32,
    rest: [u32; 3],
}

/// `load_command`, with which each of the next three begins.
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

/// The start of `dylib_command`.
#[repr(C)]
struct Identity {
    command: Command,
    name_offset: u32,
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

/// A loaded library or program.
#[derive(Clone, Copy)]
pub struct Image {
    header: usize,
    path: &'static Path,
}

impl Image {
    pub fn containing(address: usize) -> Option<Self> {
        let info = super::describe(address)?;
        // SAFETY: dyld's name for a loaded image.
        let path = unsafe { super::path_from(info.dli_fname) };
        Some(Self { header: info.dli_fbase as usize, path })
    }

    pub fn program() -> Option<Self> {
        // SAFETY: takes no argument.
        Self::containing(unsafe { _NSGetMachExecuteHeader() } as usize)
    }

    pub fn path(&self) -> &'static Path {
        self.path
    }

    /// For a library in dyld's shared cache, this takes in others of the cache, but none outside.
    pub fn span(&self) -> Range<usize> {
        self.header..self.segments().map(|(span, _)| span.end).max().unwrap_or(self.header)
    }

    /// Whether the address is mapped executable, as constants and strings are too.
    pub fn is_executable(&self, address: usize) -> bool {
        self.segments().any(|(span, segment)| {
            segment.protection & VM_PROT_EXECUTE != 0 && span.contains(&address)
        })
    }

    /// The unwind table can't tell: it has one entry for a run of functions that unwind alike.
    pub fn starts_function(&self, address: usize) -> bool {
        match self.function_starts() {
            Some(mut starts) => starts.find(|&start| start >= address) == Some(address),
            None => self.is_executable(address) && super::starts_symbol(address),
        }
    }

    /// Mach-O has no symbol versions, which leaves the install name as the only sign.
    pub fn poses_as_loader(&self) -> bool {
        let name = self.install_name().and_then(Path::file_name);
        name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"libOpenCL"))
    }

    /// Another copy, whatever it has been renamed to, is caught by its install name.
    pub fn is_clmux(&self) -> bool {
        Self::own().is_some_and(|own| own.header == self.header)
    }

    /// # Safety
    /// Commands of this kind begin with a `T`.
    unsafe fn commands<T: 'static>(&self, kind: u32) -> impl Iterator<Item = &'static T> + use<T> {
        let mut next = self.header + size_of::<Header>();
        // SAFETY: dyld has validated the header and its commands; nothing is unloaded.
        (0..unsafe { &*(self.header as *const Header) }.command_count).filter_map(move |_| unsafe {
            let (address, command) = (next, &*(next as *const Command));
            next += command.size as usize;
            (command.kind == kind).then(|| &*(address as *const T))
        })
    }

    /// Each mapped segment, and where it is. The first starts at the header.
    fn segments(&self) -> impl Iterator<Item = (Range<usize>, &'static Segment)> {
        let mut slide = None;
        // SAFETY: that command's layout.
        let segments = unsafe { self.commands::<Segment>(LC_SEGMENT_64) };
        segments.filter(|segment| segment.protection != 0).map(move |segment| {
            let slide = *slide.get_or_insert(self.header.wrapping_sub(segment.address));
            let start = segment.address.wrapping_add(slide);
            (start..start + segment.length, segment)
        })
    }

    fn install_name(&self) -> Option<&'static Path> {
        // SAFETY: that command's layout, and dyld has checked that the string ends inside it.
        unsafe {
            let identity = self.commands::<Identity>(LC_ID_DYLIB).next()?;
            Some(super::path_from(
                (&raw const *identity as usize + identity.name_offset as usize) as _,
            ))
        }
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

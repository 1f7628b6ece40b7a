//! What an address points at, on macOS.

use std::ffi::c_void;
use std::ops::Range;
use std::path::Path;

const LC_SEGMENT_64: u32 = 0x19;
const VM_PROT_EXECUTE: i32 = 4;

/// `mach_header_64`.
#[repr(C)]
struct Header {
    identity: [u32; 4],
    command_count: u32,
    rest: [u32; 3],
}

/// The start of `segment_command_64`. Every load command begins with `kind` and `size`.
#[repr(C)]
struct Segment {
    kind: u32,
    size: u32,
    name: [u8; 16],
    address: usize,
    length: usize,
    file_range: [u64; 2],
    maximum_protection: i32,
    protection: i32,
}

unsafe extern "C" {
    fn _Unwind_FindEnclosingFunction(address: *const c_void) -> *const c_void;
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
        Some(Self {
            header: info.dli_fbase as usize,
            path: unsafe { super::path_from(info.dli_fname) },
        })
    }

    pub fn program() -> Option<Self> {
        // SAFETY: takes no argument.
        Self::containing(unsafe { _NSGetMachExecuteHeader() } as usize)
    }

    pub fn path(&self) -> &'static Path {
        self.path
    }

    pub fn span(&self) -> Range<usize> {
        self.header..self.segments().map(|(span, _)| span.end).max().unwrap_or(self.header)
    }

    /// Whether the address is mapped executable, as constants and strings are too.
    pub fn is_executable(&self, address: usize) -> bool {
        self.segments().any(|(span, executable)| executable && span.contains(&address))
    }

    pub fn starts_function(&self, address: usize) -> bool {
        // SAFETY: the address is only looked up. One past it is inside, as a return address is.
        let enclosing = || unsafe { _Unwind_FindEnclosingFunction((address + 1) as _) } as usize;
        self.is_executable(address) && (enclosing() == address || super::starts_symbol(address))
    }

    /// Mach-O has no symbol versions, which leaves the name as the only sign.
    pub fn poses_as_loader(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libOpenCL"))
    }

    pub fn is_clmux(&self) -> bool {
        Self::own().is_some_and(|own| own.header == self.header)
    }

    /// Each mapped segment, and whether it is executable. The first starts at the header.
    fn segments(&self) -> impl Iterator<Item = (Range<usize>, bool)> {
        let header = self.header;
        let mut command = header + size_of::<Header>();
        let mut slide = None;
        // SAFETY: dyld has validated the header and its commands; nothing is unloaded.
        (0..unsafe { &*(header as *const Header) }.command_count).filter_map(move |_| unsafe {
            let [kind, size] = *(command as *const [u32; 2]);
            let segment = (kind == LC_SEGMENT_64).then(|| &*(command as *const Segment));
            command += size as usize;
            let segment = segment.filter(|segment| segment.protection != 0)?;
            let slide = *slide.get_or_insert(header.wrapping_sub(segment.address));
            let start = segment.address.wrapping_add(slide);
            Some((start..start + segment.length, segment.protection & VM_PROT_EXECUTE != 0))
        })
    }
}

//! Reads the segments, the exports and the list of functions of a Mach-O image in memory.
//!
//! This file calls nothing of the system's, so that the tests can use it on any processor's files.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ops::Range;
use std::{iter, slice};

const VM_PROT_EXECUTE: i32 = 4;
const LC_SEGMENT_64: u32 = 0x19;
const LC_FUNCTION_STARTS: u32 = 0x26;
const LC_DYLD_INFO_ONLY: u32 = 0x8000_0022;
const LC_DYLD_EXPORTS_TRIE: u32 = 0x8000_0033;
/// The flags of an export that is thread-local, absolute, or another library's.
const EXPORT_IS_NO_OFFSET: usize = 0x03 | 0x08;
/// dyld follows the tree of exports no deeper.
const MAX_DEPTH: usize = 128;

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

/// `linkedit_data_command`.
#[repr(C)]
struct LinkerData {
    command: Command,
    part: Part,
}

/// `dyld_info_command`, which holds the exports in files for macOS 11 and earlier.
#[repr(C)]
struct DyldInfo {
    command: Command,
    fixups: [Part; 4],
    exports: Part,
}

/// A part of the `__LINKEDIT` segment.
#[repr(C)]
struct Part {
    file_offset: u32,
    length: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout<'a> {
    header: usize,
    image: PhantomData<&'a [u8]>,
}

impl<'a> Layout<'a> {
    /// # Safety
    /// A valid image starts at this address, and its segments stay mapped for `'a`.
    pub unsafe fn at(header: usize) -> Self {
        Self { header, image: PhantomData }
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments().any(|(span, _)| span.contains(&address))
    }

    /// Whether the address is mapped executable, as constants and strings are too.
    pub fn is_executable(&self, address: usize) -> bool {
        self.segments().any(|(span, segment)| {
            segment.protection & VM_PROT_EXECUTE != 0 && span.contains(&address)
        })
    }

    /// Whether a function starts at this address, if the linker has left its list of them.
    pub fn starts_function(&self, address: usize) -> Option<bool> {
        Some(self.function_starts()?.find(|&start| start >= address) == Some(address))
    }

    /// The address that this image itself exports under the C name.
    ///
    /// The exports are a tree. A node has its own export, if any, and then its children, each with
    /// the letters that lead there.
    pub fn exported(&self, name: &CStr) -> Option<usize> {
        // SAFETY: those commands' layouts.
        let tree = self.linker_data(unsafe {
            let newer = self.commands::<LinkerData>(LC_DYLD_EXPORTS_TRIE).map(|it| &it.part);
            newer
                .chain(self.commands::<DyldInfo>(LC_DYLD_INFO_ONLY).map(|it| &it.exports))
                .next()?
        })?;
        let symbol = [b"_", name.to_bytes()].concat();
        let (mut node, mut rest) = (tree, &symbol[..]);
        // Older linkers leave branches with no letters, so the name doesn't bound the depth.
        for _ in 0..MAX_DEPTH {
            let export_length = take_number(&mut node)?;
            if rest.is_empty() && export_length != 0 {
                take_number(&mut node).filter(|flags| flags & EXPORT_IS_NO_OFFSET == 0)?;
                return Some(self.header.wrapping_add(take_number(&mut node)?));
            }
            let (&count, mut children) = node.get(export_length..)?.split_first()?;
            (node, rest) = (0..count).find_map(|_| {
                let letters = CStr::from_bytes_until_nul(children).ok()?.to_bytes();
                children = &children[letters.len() + 1..];
                tree.get(take_number(&mut children)?..).zip(rest.strip_prefix(letters))
            })?;
        }
        None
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
        // SAFETY: the header and its commands are valid.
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

    /// The linker's list, which stripping keeps: steps from the header, up to a step of 0.
    fn function_starts(&self) -> Option<impl Iterator<Item = usize>> {
        // SAFETY: that command's layout.
        let list = unsafe { self.commands::<LinkerData>(LC_FUNCTION_STARTS) }.next()?;
        let (mut steps, mut address) = (self.linker_data(&list.part)?, self.header);
        Some(iter::from_fn(move || {
            address = address.wrapping_add(take_number(&mut steps).filter(|&step| step != 0)?);
            Some(address)
        }))
    }

    fn linker_data(&self, part: &Part) -> Option<&'a [u8]> {
        let (span, segment) =
            self.segments().find(|(_, segment)| segment.name.starts_with(b"__LINKEDIT\0"))?;
        let start = span.start + (part.file_offset as usize).checked_sub(segment.file_offset)?;
        let length = Some(part.length as usize).filter(|length| start + length <= span.end)?;
        // SAFETY: inside a mapped segment, as just checked.
        Some(unsafe { slice::from_raw_parts(start as *const u8, length) })
    }
}

/// Takes a ULEB128 number from the start of the bytes.
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let last = bytes.iter().position(|byte| byte & 0x80 == 0)?;
    let digits = bytes.split_off(..=last)?;
    Some(digits.iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7F)))
}

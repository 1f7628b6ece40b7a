//! What an address points at, on systems whose libraries are ELF files.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::path::Path;
use std::slice;

#[cfg(target_pointer_width = "32")]
use libc::Elf32_Phdr as Segment;
#[cfg(target_pointer_width = "64")]
use libc::Elf64_Phdr as Segment;

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const PT_NOTE: u32 = 4;
const PT_GNU_EH_FRAME: u32 = 0x6474_E550;
const PT_ARM_EXIDX: u32 = 0x7000_0001;
const PF_X: u32 = 1;
const DT_STRTAB: usize = 5;
const DT_SONAME: usize = 14;
const DT_VERDEF: usize = 0x6FFF_FFFC;

// The libc crate lacks this on 32-bit Android.
unsafe extern "C" {
    fn getauxval(kind: libc::c_ulong) -> libc::c_ulong;
}

/// An ELF note by which every copy of this library is known, whatever it has been renamed to.
#[repr(C, align(4))]
struct Note {
    name_size: u32,
    description_size: u32,
    kind: u32,
    name: [u8; 8],
}

#[used]
#[unsafe(link_section = ".note.clmux")]
static OUR_NOTE: Note = Note { name_size: 6, description_size: 0, kind: 1, name: *b"clmux\0\0\0" };

/// A loaded library or program.
#[derive(Clone, Copy)]
pub struct Image {
    base: usize,
    segments: &'static [Segment],
    path: &'static Path,
}

impl Image {
    pub fn containing(address: usize) -> Option<Self> {
        type Search = (usize, Option<Image>);
        unsafe extern "C" fn visit(
            info: *mut libc::dl_phdr_info,
            _: usize,
            search: *mut c_void,
        ) -> c_int {
            // SAFETY: the linker passes a valid record and our pointer; nothing is unloaded.
            unsafe {
                let (info, (wanted, found)) = (&*info, &mut *search.cast::<Search>());
                // Most images lie above the address, since the newest are mapped lowest.
                let is_above = (wanted.wrapping_sub(info.dlpi_addr as usize) as isize) < 0;
                if !is_above && !info.dlpi_phdr.is_null() {
                    let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
                    let image =
                        Image { base: info.dlpi_addr as usize, segments, path: "".as_ref() };
                    if image.spans(PT_LOAD).any(|span| span.contains(wanted)) {
                        *found = Some(Image { path: super::path_from(info.dlpi_name), ..image });
                    }
                }
                found.is_some().into()
            }
        }
        let mut search: Search = (address, None);
        // SAFETY: `visit` gets the type that it expects.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
        search.1
    }

    pub fn program() -> Option<Self> {
        const AT_PHDR: libc::c_ulong = 3;
        // SAFETY: takes no pointer.
        Self::containing(unsafe { getauxval(AT_PHDR) } as usize)
    }

    pub fn path(&self) -> &'static Path {
        self.path
    }

    pub fn span(&self) -> Range<usize> {
        let all = self.spans(PT_LOAD).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        all.unwrap_or_default()
    }

    /// Whether the address is mapped executable, as read-only data is too on some processors.
    pub fn is_executable(&self, address: usize) -> bool {
        let code = |segment: &&Segment| segment.p_type == PT_LOAD && segment.p_flags & PF_X != 0;
        self.segments.iter().filter(code).any(|segment| self.span_of(segment).contains(&address))
    }

    pub fn starts_function(&self, address: usize) -> bool {
        self.is_executable(address) && (self.unwinds_from(address) || super::starts_symbol(address))
    }

    /// Whether the library presents itself as loaders do: by its soname and symbol versions.
    pub fn poses_as_loader(&self) -> bool {
        let named = |soname: &Path| soname.as_os_str().as_encoded_bytes().starts_with(b"libOpenCL");
        self.dynamic(DT_VERDEF).is_some() && self.soname().is_some_and(named)
    }

    pub fn is_clmux(&self) -> bool {
        let name = &OUR_NOTE.name;
        self.contents::<u8>(PT_NOTE)
            .any(|notes| notes.windows(name.len()).any(|bytes| bytes == name))
    }

    fn span_of(&self, segment: &Segment) -> Range<usize> {
        let start = self.base.wrapping_add(segment.p_vaddr as usize);
        start..start.wrapping_add(segment.p_memsz as usize)
    }

    fn spans(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        let of_kind = self.segments.iter().filter(move |segment| segment.p_type == kind);
        of_kind.map(|segment| self.span_of(segment))
    }

    /// The mapped segments of one kind, as arrays of integers.
    fn contents<T: 'static>(&self, kind: u32) -> impl Iterator<Item = &'static [T]> {
        let mapped = |span: &Range<usize>| {
            span.start.is_multiple_of(align_of::<T>())
                && self.spans(PT_LOAD).any(|load| load.start <= span.start && span.end <= load.end)
        };
        // SAFETY: aligned and mapped, as just checked; nothing is unloaded.
        self.spans(kind).filter(mapped).map(|span| unsafe {
            slice::from_raw_parts(span.start as _, span.len() / size_of::<T>())
        })
    }

    fn dynamic(&self, wanted: usize) -> Option<usize> {
        let entries = self.contents::<[usize; 2]>(PT_DYNAMIC).next()?.iter();
        entries
            .take_while(|[tag, _]| *tag != 0)
            .find(|[tag, _]| *tag == wanted)
            .map(|entry| entry[1])
    }

    fn soname(&self) -> Option<&'static Path> {
        // glibc relocates this entry in place; musl and bionic leave it relative.
        let strings = self.dynamic(DT_STRTAB)?;
        let strings = if self.span().contains(&strings) { strings } else { self.base + strings };
        // SAFETY: the linker has read this same string.
        Some(unsafe { super::path_from((strings + self.dynamic(DT_SONAME)?) as _) })
    }

    /// Whether the unwind table has a function at this address.
    fn unwinds_from(&self, address: usize) -> bool {
        let target = |from: usize, offset: i32| from.wrapping_add_signed(offset as isize);
        if cfg!(target_arch = "arm") {
            // The linker merges neighbours' entries, so this index only tells code from data.
            let start = |entry: &[i32; 2]| target(entry.as_ptr() as usize, entry[0] << 1 >> 1);
            return self.contents::<[i32; 2]>(PT_ARM_EXIDX).any(|index| {
                let ends = index.first().zip(index.last());
                ends.is_some_and(|(first, last)| {
                    (start(first)..=start(last)).contains(&(address & !1))
                })
            });
        }
        // The one layout that linkers write: version 1, then a sorted table of 32-bit offsets.
        const SEARCH_TABLE: i32 = i32::from_ne_bytes([1, 0x1B, 0x03, 0x3B]);
        self.contents::<i32>(PT_GNU_EH_FRAME).any(|header| {
            let [SEARCH_TABLE, _, count, table @ ..] = header else { return false };
            let entries = table.as_chunks::<2>().0.get(..*count as usize).unwrap_or_default();
            let start = |entry: &[i32; 2]| target(header.as_ptr() as usize, entry[0]);
            entries.binary_search_by_key(&address, start).is_ok()
        })
    }
}

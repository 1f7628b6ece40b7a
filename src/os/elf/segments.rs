//! Where the parts of a loaded ELF image are.

use std::ops::Range;
use std::slice;

#[cfg(target_pointer_width = "32")]
use libc::Elf32_Phdr as Segment;
#[cfg(target_pointer_width = "64")]
use libc::Elf64_Phdr as Segment;

const PT_LOAD: u32 = 1;
const PF_X: u32 = 1;
const PF_W: u32 = 2;
const PF_R: u32 = 4;

#[derive(Clone, Copy)]
pub struct Segments<'a> {
    /// What is added to the addresses in the file.
    pub base: usize,
    headers: &'a [Segment],
}

impl<'a> Segments<'a> {
    /// # Safety
    /// These are the segment headers of an image that stays loaded at `base` for `'a`.
    pub unsafe fn new(base: usize, headers: *const Segment, count: u16) -> Option<Self> {
        let is_usable = !headers.is_null() && headers.is_aligned();
        // SAFETY: as above.
        is_usable.then(|| Self {
            base,
            headers: unsafe { slice::from_raw_parts(headers, count.into()) },
        })
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.headers, other.headers)
    }

    pub fn contain(&self, address: usize) -> bool {
        self.spans(PT_LOAD, |_| true).any(|span| span.contains(&address))
    }

    pub fn code(&self) -> impl Iterator<Item = Range<usize>> {
        self.spans(PT_LOAD, |flags| flags & PF_X != 0)
    }

    pub fn constants(&self) -> impl Iterator<Item = &'a [u8]> {
        let spans = self.spans(PT_LOAD, |flags| flags & (PF_R | PF_W) == PF_R);
        // SAFETY: these segments are read-only.
        spans.filter_map(|span| unsafe { self.integers(span.start, span.len()) })
    }

    /// The first segment of this kind.
    ///
    /// # Safety
    /// As for [`Self::integers`].
    pub unsafe fn contents<T: Integers>(&self, kind: u32) -> Option<&'a [T]> {
        let span = self.spans(kind, |_| true).next()?;
        // SAFETY: as above.
        unsafe { self.integers(span.start, span.len() / size_of::<T>()) }
    }

    /// An array in the image, if it is aligned and all of it can be read.
    ///
    /// # Safety
    /// Nothing writes there once the image is loaded, as holds for the linker's own tables.
    pub unsafe fn integers<T: Integers>(&self, start: usize, count: usize) -> Option<&'a [T]> {
        let end = start.checked_add(count.checked_mul(size_of::<T>())?)?;
        let mut readable = self.spans(PT_LOAD, |flags| flags & PF_R != 0);
        let is_mapped = readable.any(|span| span.start <= start && end <= span.end);
        // SAFETY: as just checked, and as above.
        (is_mapped && start.is_multiple_of(align_of::<T>()))
            .then(|| unsafe { slice::from_raw_parts(start as _, count) })
    }

    fn spans(&self, kind: u32, wanted: fn(u32) -> bool) -> impl Iterator<Item = Range<usize>> {
        let headers = self.headers.iter().filter(move |it| it.p_type == kind && wanted(it.p_flags));
        headers.map(|header| {
            let start = self.base.wrapping_add(header.p_vaddr as usize);
            start..start.wrapping_add(header.p_memsz as usize)
        })
    }
}

/// A type that is made of integers.
///
/// # Safety
/// Any bytes are a value of it.
pub unsafe trait Integers: 'static {}

// SAFETY: integers, and arrays of them.
unsafe impl Integers for u8 {}
unsafe impl Integers for u32 {}
unsafe impl Integers for i32 {}
unsafe impl Integers for [usize; 2] {}

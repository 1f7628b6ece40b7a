//! The dynamic symbols of a loaded ELF image.
//!
//! The `unsafe` blocks here only read the linker's own tables, which never change after loading.

use std::ffi::CStr;

use super::segments::{Integers, Segments};

const PT_DYNAMIC: u32 = 2;
const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_STRSZ: usize = 10;
const DT_GNU_HASH: usize = 0x6FFF_FEF5;
const STT_NOTYPE: u8 = 0;
const STT_FUNC: u8 = 2;

/// `ElfW(Sym)`.
#[repr(C)]
struct Entry {
    name: u32,
    #[cfg(target_pointer_width = "32")]
    value_and_size: [usize; 2],
    info: u8,
    other: u8,
    section: u16,
    #[cfg(target_pointer_width = "64")]
    value_and_size: [usize; 2],
}

// SAFETY: all its fields are integers.
unsafe impl Integers for Entry {}

pub struct Symbol<'a> {
    pub address: usize,
    /// False for a program's stub, which stands for a library's function.
    pub is_defined: bool,
    /// The string table, from the start of the name.
    strings: &'a [u8],
}

impl<'a> Symbol<'a> {
    pub fn name(&self) -> &'a CStr {
        CStr::from_bytes_until_nul(self.strings).unwrap_or_default()
    }
}

/// The functions that have an address in this image.
pub fn functions(image: Segments<'_>) -> impl Iterator<Item = Symbol<'_>> {
    let (entries, strings) = tables(&image).unwrap_or_default();
    entries.iter().filter_map(move |entry| {
        let [value, _] = entry.value_and_size;
        (value != 0 && matches!(entry.info & 0xF, STT_NOTYPE | STT_FUNC)).then_some(Symbol {
            address: image.base.wrapping_add(value),
            is_defined: entry.section != 0,
            strings: strings.get(entry.name as usize..)?,
        })
    })
}

fn tables<'a>(image: &Segments<'a>) -> Option<(&'a [Entry], &'a [u8])> {
    let dynamic = unsafe { image.contents::<[usize; 2]>(PT_DYNAMIC) }?;
    let value = |wanted| {
        let mut entries = dynamic.iter().take_while(|[tag, _]| *tag != 0);
        entries.find(|[tag, _]| *tag == wanted).map(|&[_, value]| value)
    };
    // glibc relocates these entries in place, while musl and bionic leave them relative.
    let address =
        |tag| value(tag).map(|it| if image.contain(it) { it } else { image.base.wrapping_add(it) });
    // Only the hash tables tell how many symbols there are.
    let count = match address(DT_HASH) {
        Some(table) => unsafe { image.integers::<u32>(table, 2) }?[1] as usize,
        None => count_by_gnu_hash(image, address(DT_GNU_HASH)?)?,
    };
    let entries = unsafe { image.integers(address(DT_SYMTAB)?, count) }?;
    Some((entries, unsafe { image.integers(address(DT_STRTAB)?, value(DT_STRSZ)?) }?))
}

/// The last symbol ends the chain that starts latest. A chain ends at an odd value.
fn count_by_gnu_hash(image: &Segments, table: usize) -> Option<usize> {
    let header = unsafe { image.integers::<u32>(table, 4) }?;
    let [bucket_count, first_hashed, filter_words] = [0, 1, 2].map(|index| header[index] as usize);
    let buckets = table + size_of_val(header) + filter_words * size_of::<usize>();
    let latest = *unsafe { image.integers::<u32>(buckets, bucket_count) }?.iter().max()? as usize;
    let mut last = latest.checked_sub(first_hashed)?;
    while unsafe { image.integers::<u32>(buckets + (bucket_count + last) * size_of::<u32>(), 1) }?
        [0]
        & 1
        == 0
    {
        last += 1;
    }
    Some(first_hashed + last + 1)
}

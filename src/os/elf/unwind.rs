//! Where an image's functions start and end, by its unwind table. Stripping leaves that table in.
//!
//! The `unsafe` blocks here only read the linker's own tables, which never change after loading.

use super::segments::Segments;

const PT_GNU_EH_FRAME: u32 = 0x6474_E550;

/// The one layout that linkers write: version 1, then a sorted index of 32-bit offsets.
const SORTED_INDEX: i32 = i32::from_ne_bytes([1, 0x1B, 0x03, 0x3B]);

/// `None` for an address that the table says nothing about: some code has no entry.
pub fn starts_function(image: &Segments, address: usize) -> Option<bool> {
    let header = unsafe { image.contents::<i32>(PT_GNU_EH_FRAME) }?;
    let [SORTED_INDEX, _, count, index @ ..] = header else { return None };
    let index = index.as_chunks::<2>().0.get(..*count as usize)?;
    let origin = header.as_ptr() as usize;
    let at = |offset: i32| origin.wrapping_add_signed(offset as isize);

    let (before, after) = index.split_at(index.partition_point(|entry| at(entry[0]) <= address));
    let [start, record] = before.last()?.map(at);
    if start == address {
        return Some(true);
    }
    // A record has its size, its parent, the function's start relative to here, and its length.
    let &[_, _, own_start, length] = unsafe { image.integers::<i32>(record, 4) }? else {
        return None;
    };
    if (record + 8).wrapping_add_signed(own_start as isize) != start {
        return None;
    }
    // Some linkers put constants after the last function, in the same segment as this table.
    let is_constant = after.is_empty()
        && image.code().any(|segment| segment.contains(&address) && segment.contains(&origin));
    ((address - start < length as usize || is_constant) && !is_stub(image, address))
        .then_some(false)
}

/// On x86, one record covers all the stubs that the linker makes, and a stub can stand for a function.
fn is_stub(image: &Segments, address: usize) -> bool {
    let code = unsafe { image.integers::<u8>(address, 8) }.unwrap_or_default();
    // A jump through memory, perhaps after `endbr` and with the prefix `bnd`.
    let code = if let [0xF3, 0x0F, 0x1E, _, rest @ ..] = code { rest } else { code };
    matches!(code.trim_prefix(&[0xF2]), [0xFF, 0x25 | 0xA3, ..])
}

//! Reads what an argument points at. The program may be wrong about a pointer, which is often why
//! it is being traced, so memory is read only once it is known to be there.
//!
//! # Safety
//! For every method here, no other thread changes or unmaps the memory during the call. The
//! specification requires that of whatever a program passes to OpenCL.

use crate::os::memory;

/// No system has smaller pages.
const BLOCK: u64 = 4096;
/// The width of a handle, a pointer or a size.
pub const WORD: usize = size_of::<usize>();
/// A property list that lacks its end is read no further than this many items.
pub const MAX_PROPERTIES: usize = 64;

/// Holds a call's arguments, which lie on the stack right beside the program's own frame.
#[derive(Clone, Copy)]
pub struct Peek<'a>(pub &'a [u64]);

impl Peek<'_> {
    pub unsafe fn bytes(self, address: u64, bytes: &mut [u8]) -> Option<()> {
        // Most pointers are to the program's local variables. Those that share a block with the
        // arguments must be readable, which saves asking the system.
        let known = self.0.first().map(|first| &raw const *first as u64 / BLOCK);
        let end = address.checked_add(bytes.len() as u64)?;
        if known == Some(address / BLOCK) && known == Some(end / BLOCK) {
            // SAFETY: as just said.
            unsafe { bytes.as_mut_ptr().copy_from(address as *const u8, bytes.len()) };
            return Some(());
        }
        // SAFETY: see the top of this file.
        unsafe { memory::read(address as usize, bytes) }.then_some(())
    }

    /// The item at `index` of an array whose items have `width` bytes.
    #[inline(never)]
    pub unsafe fn item(self, address: u64, index: usize, width: usize) -> Option<u64> {
        let mut buffer = [0; 8];
        let buffer = buffer.get_mut(..width)?;
        // SAFETY: see the top of this file.
        unsafe { self.bytes(address.checked_add((index * width) as u64)?, buffer) }?;
        decode(buffer)
    }

    /// The first `count` words of an array.
    pub unsafe fn words(self, address: u64, count: u64) -> Option<Vec<u64>> {
        // SAFETY: see the top of this file.
        (0..count as usize).map(|index| unsafe { self.item(address, index, WORD) }).collect()
    }

    /// A C string, or its first `limit` bytes. It is read byte by byte, since what follows its end
    /// may belong to someone else.
    pub unsafe fn text(self, address: u64, limit: usize) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        for place in (address..=u64::MAX).take(limit) {
            if text.is_empty() || place.is_multiple_of(BLOCK) {
                memory::may_be_readable(place as usize).then_some(())?;
            }
            // SAFETY: its block has been checked, and see the top of this file.
            match unsafe { (place as *const u8).read() } {
                0 => break,
                byte => text.push(byte),
            }
        }
        Some(text)
    }
}

/// The unsigned number that 1, 2, 4 or 8 bytes hold.
pub fn decode(bytes: &[u8]) -> Option<u64> {
    Some(match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    })
}

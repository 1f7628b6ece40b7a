//! Reads what an argument points at. The program may be wrong about a pointer, which is often why
//! it is being traced, so each read first asks the system whether the memory is there.
//!
//! # Safety
//! For every function here, no other thread changes or unmaps the memory during the call. The
//! specification requires that of whatever a program passes to OpenCL.

use crate::os::memory;

/// No system has smaller pages.
const BLOCK: u64 = 4096;

pub unsafe fn bytes(address: u64, bytes: &mut [u8]) -> Option<()> {
    let block = bytes.as_ptr() as u64 / BLOCK;
    // Arguments often point into the caller's stack frame. Where they share a block with our own
    // buffer they must be readable, and that saves the system call.
    if address / BLOCK == block && (address + bytes.len() as u64) / BLOCK == block {
        // SAFETY: as just said.
        unsafe { bytes.as_mut_ptr().copy_from(address as *const u8, bytes.len()) };
        return Some(());
    }
    // SAFETY: see the top of this file.
    unsafe { memory::read(address as usize, bytes) }.then_some(())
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

/// The item at `index` of an array whose items have `width` bytes.
pub unsafe fn item(address: u64, index: usize, width: usize) -> Option<u64> {
    let mut buffer = [0; 8];
    let buffer = buffer.get_mut(..width)?;
    // SAFETY: see the top of this file.
    unsafe { bytes(address.checked_add((index * width) as u64)?, buffer) }?;
    decode(buffer)
}

/// The first `count` words of an array.
pub unsafe fn words(address: u64, count: u64) -> Option<Vec<u64>> {
    // SAFETY: see the top of this file.
    (0..count as usize).map(|index| unsafe { item(address, index, size_of::<usize>()) }).collect()
}

/// A C string, or its first `limit` bytes. It is read byte by byte, since what follows its end may
/// belong to someone else.
pub unsafe fn text(address: u64, limit: usize) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while text.len() < limit {
        // SAFETY: see the top of this file.
        match unsafe { item(address, text.len(), 1) }? {
            0 => break,
            byte => text.push(byte as u8),
        }
    }
    Some(text)
}

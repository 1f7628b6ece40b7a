//! Reading someone else's memory without trusting that it is there.
//!
//! The system may refuse to say whether an address is good. Then it is believed, as every other
//! loader believes it.

use super::system;
use super::thread::{keeping_errno, undisturbed};

/// No system has smaller pages, so access can't change inside such a block.
pub const BLOCK: usize = 4096;

/// Nothing is mapped below this address.
pub const LOWEST_ADDRESS: usize = BLOCK;

/// Fills `bytes` from `address`. Gives false if any of that memory can't be read.
///
/// # Safety
/// No other thread unmaps or writes that memory meanwhile, and it is readable if the system won't
/// say.
pub unsafe fn read(address: usize, bytes: &mut [u8]) -> bool {
    let is_readable = may_all_be_readable(address, bytes.len());
    if is_readable {
        // SAFETY: just checked, and as above.
        unsafe { bytes.as_mut_ptr().copy_from(address as *const u8, bytes.len()) };
    }
    is_readable
}

/// The word at `address`, unless it can't be read.
///
/// # Safety
/// As for [`read`].
pub unsafe fn word(address: usize) -> Option<usize> {
    // SAFETY: just checked, and as above. A copy could call `memcpy`, which ThreadSanitizer watches.
    may_all_be_readable(address, size_of::<usize>())
        .then(|| unsafe { (address as *const usize).read_unaligned() })
}

fn may_all_be_readable(address: usize, length: usize) -> bool {
    let Some(end) = address.checked_add(length) else { return false };
    let mut later_blocks = (address / BLOCK + 1..end.div_ceil(BLOCK)).map(|block| block * BLOCK);
    may_be_readable(address) && later_blocks.all(may_be_readable)
}

/// False only if the address certainly can't be read.
pub fn may_be_readable(address: usize) -> bool {
    address >= LOWEST_ADDRESS && keeping_errno(|| system::is_readable(address)) != Some(false)
}

/// For a value that may well be no address: valgrind reports it when that is tested for reading.
pub fn may_be_mapped(address: usize) -> bool {
    keeping_errno(|| system::may_be_mapped(address))
}

/// Whether the processor may run what is at this address, if the system will say. This is slow.
pub fn is_executable(address: usize) -> Option<bool> {
    undisturbed(|| system::is_executable(address))
}

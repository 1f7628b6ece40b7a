//! Reading a driver's memory without trusting that it is there.

use std::io::{PipeReader, PipeWriter};
use std::os::fd::AsRawFd;

/// No system has smaller pages, so access can't change inside such a block.
const BLOCK: usize = 4096;

/// Tests addresses by having the kernel copy a byte into a pipe: where a read would crash, that
/// only fails. Made for one short job, since what it has learnt goes stale.
#[derive(Default)]
pub struct Memory {
    pipe: Option<(PipeReader, PipeWriter)>,
    readable_blocks: Vec<usize>,
}

impl Memory {
    pub fn is_readable(&mut self, address: usize) -> bool {
        let block = address / BLOCK;
        if block == 0 || self.readable_blocks.contains(&block) {
            return block != 0;
        }
        // A fresh pipe now and then, so that it never fills and blocks.
        if self.pipe.is_none() || self.readable_blocks.len().is_multiple_of(256) {
            self.pipe = std::io::pipe().ok();
        }
        // Out of file descriptors, believing the driver beats losing it.
        let Some((_, writer)) = &self.pipe else { return true };
        // SAFETY: the kernel checks the address.
        let readable = unsafe { libc::write(writer.as_raw_fd(), address as _, 1) } == 1;
        if readable {
            self.readable_blocks.push(block);
        }
        readable
    }

    /// The `index`th word from `address`, if it is aligned and readable.
    pub fn word(&mut self, address: usize, index: usize) -> Option<usize> {
        let word = (address as *const usize).wrapping_add(index);
        // SAFETY: checked on this line.
        (word.is_aligned() && self.is_readable(word as usize)).then(|| unsafe { word.read() })
    }
}

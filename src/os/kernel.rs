//! Asks Linux's kernel, which Android shares, what may be done with an address.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

/// A futex wait reads its word, and where a read would crash it only fails. It needs no file
/// descriptor, and every sandbox allows it, since every lock uses it.
pub(super) fn is_readable(address: usize) -> Option<bool> {
    const WAIT_PRIVATE: libc::c_int = 128;
    // Only a word with this value would make the call wait at all, and then for no time.
    const UNLIKELY: u32 = 0xA5C3_5A3C;
    let (word, no_time) = (address & !3, [0_u64; 2]);
    // SAFETY: the kernel checks the address. The zeros cover a `timespec` of any width.
    let result =
        unsafe { libc::syscall(libc::SYS_futex, word, WAIT_PRIVATE, UNLIKELY, &raw const no_time) };
    match io::Error::last_os_error().raw_os_error() {
        _ if result == 0 => Some(true),
        Some(libc::EAGAIN | libc::ETIMEDOUT | libc::EINTR) => Some(true),
        Some(libc::EFAULT) => Some(false),
        _ => None,
    }
}

pub(super) fn may_be_mapped(address: usize) -> bool {
    // SAFETY: the kernel checks the address, and writes one byte for the one page.
    let result = unsafe {
        let page = address & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        libc::syscall(libc::SYS_mincore, page, 1_usize, &mut 0_u8)
    };
    result == 0 || io::Error::last_os_error().raw_os_error() != Some(libc::ENOMEM)
}

pub(super) fn is_executable(address: usize) -> Option<bool> {
    for line in BufReader::new(File::open("/proc/self/maps").ok()?).split(b'\n') {
        let (range, is_executable) = mapping(&String::from_utf8_lossy(&line.ok()?))?;
        if range.contains(&address) {
            return Some(is_executable);
        }
    }
    Some(false)
}

/// Reads "start-end r-xp ...".
fn mapping(line: &str) -> Option<(std::ops::Range<usize>, bool)> {
    let mut fields = line.split(['-', ' ']);
    let mut address = || usize::from_str_radix(fields.next()?, 16).ok();
    Some((address()?..address()?, line.split(' ').nth(1)?.contains('x')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_is_read_whatever_its_file_is_called() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let (start, end) = (random.usize(..), random.usize(..));
            let access = random.choice(["r-xp", "--xp", "rw-p", "---s"]).unwrap();
            let file: String =
                (0..8).map(|_| random.choice(['x', ' ', '-', 'é']).unwrap()).collect();
            let line = format!("{start:x}-{end:x} {access} 00000000 00:00 0 {file}");
            assert_eq!(mapping(&line), Some((start..end, access.contains('x'))));
        }
    }
}

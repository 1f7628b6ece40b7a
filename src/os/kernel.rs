//! Asks Linux's kernel, which Android shares, about this process and its addresses.

use std::ffi::{CStr, OsStr, c_ulong};
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

// The libc crate lacks this on 32-bit Android.
unsafe extern "C" {
    pub(super) safe fn getauxval(kind: c_ulong) -> c_ulong;
}

/// The path that the system was given to start this process, with no link resolved.
pub fn started_path() -> Option<PathBuf> {
    const AT_EXECFN: c_ulong = 31;
    let path = Some(getauxval(AT_EXECFN)).filter(|&address| address != 0)?;
    // SAFETY: the kernel has put a C string there, for the life of the process.
    Some(OsStr::from_bytes(unsafe { CStr::from_ptr(path as _) }.to_bytes()).into())
}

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
    Some(mapping_at(address)?.is_some_and(|mapping| mapping.is_executable))
}

/// Whether the file at this address is known not to be the one at `path`, which has no links.
/// Its name or its identity may differ, but not both: a file can lose its name and get it back, and
/// some file systems show another device here.
pub(super) fn is_of_another_file(address: usize, path: &Path) -> bool {
    let Some(mapping) = mapping_at(address).flatten() else { return false };
    let identity = |file: Metadata| {
        let device = file.dev() as libc::dev_t;
        format!("{:02x}:{:02x} {}", libc::major(device), libc::minor(device), file.ino())
    };
    mapping.file != path.to_string_lossy()
        && !path.metadata().is_ok_and(|file| identity(file) == mapping.identity)
}

#[derive(Debug, PartialEq)]
struct Mapping {
    range: Range<usize>,
    is_executable: bool,
    /// Its file's device and inode, as "major:minor inode".
    identity: String,
    /// Its name today, with " (deleted)" after it if it has none.
    file: String,
}

/// `None` if the kernel won't say.
fn mapping_at(address: usize) -> Option<Option<Mapping>> {
    for line in BufReader::new(File::open("/proc/self/maps").ok()?).split(b'\n') {
        let mapping = mapping(&String::from_utf8_lossy(&line.ok()?))?;
        if mapping.range.contains(&address) {
            return Some(Some(mapping));
        }
    }
    Some(None)
}

/// Reads "start-end r-xp offset device inode file".
fn mapping(line: &str) -> Option<Mapping> {
    let mut fields = line.splitn(6, ' ');
    let (start, end) = fields.next()?.split_once('-')?;
    let address = |text| usize::from_str_radix(text, 16).ok();
    Some(Mapping {
        range: address(start)?..address(end)?,
        is_executable: fields.next()?.contains('x'),
        identity: format!("{} {}", fields.nth(1)?, fields.next()?),
        file: fields.next().unwrap_or_default().trim_start().into(),
    })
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
            let line = format!("{start:x}-{end:x} {access} 00000000 fe:01 7      /{file}");
            let (is_executable, file) = (access.contains('x'), format!("/{file}"));
            let (range, identity) = (start..end, "fe:01 7".into());
            assert_eq!(mapping(&line), Some(Mapping { range, is_executable, identity, file }));
        }
    }
}

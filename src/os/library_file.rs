//! Catches the files that would hang, crash or mislead the dynamic linker, before it sees them.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::open_error::OpenError;

/// `e_machine` for this build, where it is a processor that we know.
const MACHINE: Option<u64> = match std::env::consts::ARCH.as_bytes() {
    b"x86" => Some(3),
    b"arm" => Some(40),
    b"x86_64" => Some(62),
    b"aarch64" => Some(183),
    _ => None,
};
const WORD: usize = size_of::<usize>();
const HEAD: usize = 4096;

/// Looks at a library that is named by path. Only the linker knows where a bare name leads.
pub fn check(path: &Path) -> Result<(), OpenError> {
    if !path.as_os_str().as_bytes().contains(&b'/') {
        return Ok(());
    }
    let mut head = Vec::with_capacity(HEAD);
    let length = fs::metadata(path).and_then(|metadata| {
        if !metadata.is_file() {
            return Ok(None);
        }
        File::open(path)?.take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Some(metadata.len()))
    });
    match length {
        Ok(Some(length)) => check_head(&head, length),
        Ok(None) => Err(OpenError::NotAFile),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            Err(OpenError::PermissionDenied)
        }
        Err(_) => Ok(()),
    }
}

fn check_head(head: &[u8], length: u64) -> Result<(), OpenError> {
    if length == 0 {
        return Err(OpenError::Empty);
    }
    if !head.starts_with(b"\x7fELF") || cfg!(target_endian = "big") {
        return Ok(());
    }
    let field = |offset: usize, size: usize| {
        let bytes = head.get(offset..offset.checked_add(size)?)?;
        Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    };
    let (class, machine) = field(4, 1).zip(field(18, 2)).ok_or(OpenError::Truncated)?;
    // glibc reports another processor's library as "No such file or directory".
    if class != WORD as u64 / 4 || MACHINE.is_some_and(|ours| ours != machine) {
        return Err(OpenError::WrongArchitecture);
    }
    // The linker maps segments unchecked, and touching one past the file's end raises SIGBUS.
    let segment_end = |index: u64| {
        let header = field(24 + WORD, WORD)?.checked_add(index * field(30 + 3 * WORD, 2)?)?;
        let header = usize::try_from(header).ok().filter(|&header| header < HEAD)?;
        Some(field(header + WORD, WORD)?.saturating_add(field(header + 4 * WORD, WORD)?))
    };
    let segments = field(32 + 3 * WORD, 2).ok_or(OpenError::Truncated)?;
    if (0..segments).map_while(segment_end).any(|end| end > length) {
        return Err(OpenError::Truncated);
    }
    Ok(())
}

#[cfg(all(test, not(target_os = "macos")))]
mod tests {
    use super::*;

    fn own_head() -> (Vec<u8>, u64) {
        let bytes = fs::read(std::env::current_exe().unwrap()).unwrap();
        (bytes[..HEAD].to_vec(), bytes.len() as u64)
    }

    #[test]
    fn a_whole_file_passes_and_any_short_start_of_it_is_truncated() {
        let (head, length) = own_head();
        assert_eq!(check_head(&head, length), Ok(()));
        for cut in 1024..HEAD {
            assert_eq!(check_head(&head[..cut], cut as u64), Err(OpenError::Truncated));
        }
    }

    #[test]
    fn no_damage_to_a_header_makes_the_check_panic_or_call_it_empty() {
        let (head, length) = own_head();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut damaged = head[..random.usize(5..HEAD)].to_vec();
            for _ in 0..8 {
                let at = random.usize(4..damaged.len().min(200));
                damaged[at] = random.u8(..);
            }
            assert_ne!(check_head(&damaged, length), Err(OpenError::Empty));
        }
    }
}

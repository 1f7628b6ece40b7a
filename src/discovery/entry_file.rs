//! Reads an `.icd` or `.lay` file: one line that names a library.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::report::Reason;

const MAX_BYTES: usize = 64 * 1024;

pub fn read(file: &Path) -> Result<PathBuf, Reason> {
    let unreadable = |error: io::Error| Reason::FileUnreadable(error.to_string());
    // Asked first, since even opening a device can have effects.
    if !fs::metadata(file).map_err(unreadable)?.is_file() {
        return Err(Reason::FileNotRegular);
    }
    let mut bytes = Vec::with_capacity(256);
    let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(file);
    opened
        .and_then(|text| text.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() > MAX_BYTES {
        return Err(Reason::FileTooLarge);
    }
    parse(&bytes).map(|library| locate(library, file))
}

/// The first line that is neither blank nor a comment. Paths are bytes, so nothing is decoded.
fn parse(bytes: &[u8]) -> Result<&Path, Reason> {
    let mut text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii_end();
    // A C program that writes the file may write its string's terminator too.
    while let [rest @ .., 0] = text {
        text = rest;
    }
    if text.contains(&0) {
        return Err(Reason::FileNotText);
    }
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    Ok(OsStr::from_bytes(line.ok_or(Reason::FileEmpty)?).as_ref())
}

/// A relative name is taken from the file's folder, or from its target's if the file is a link.
/// A bare name that is in neither is left for the dynamic linker to find.
fn locate(library: &Path, file: &Path) -> PathBuf {
    if library.is_absolute() {
        return library.into();
    }
    let beside = |file: &Path| {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.unwrap_or(".".as_ref()).join(library)
    };
    let exists = |path: &PathBuf| path.exists();
    let beside_target =
        || file.is_symlink().then(|| file.canonicalize().ok()).flatten().map(|file| beside(&file));
    Some(beside(file))
        .filter(exists)
        .or_else(|| beside_target().filter(exists))
        .unwrap_or_else(|| if is_bare(library) { library.into() } else { beside(file) })
}

pub fn is_bare(name: &Path) -> bool {
    !name.as_os_str().as_bytes().contains(&b'/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_survives_any_way_of_saving_it() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..5000 {
            let inner = (0..random.usize(..30)).map(|_| random.u8(b' '..));
            let name: Vec<u8> = [b'/'].into_iter().chain(inner).chain([b'o']).collect();
            let mut any = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let end = any(&["\n", "\r\n", "\r"]);
            let before =
                [any(&["", "\u{FEFF}"]), any(&["", "# a", " #", "\t"]), end, any(&["", " \t"])];
            let after = [any(&["", "  "]), end, any(&["", "other.so", "# b"]), any(&["", "\0"])];
            let file = [before.concat().as_bytes(), &name, after.concat().as_bytes()].concat();
            assert_eq!(parse(&file).unwrap().as_os_str().as_bytes(), name);
        }
    }

    #[test]
    fn any_bytes_give_one_clean_line_or_a_reason() {
        let mut random = fastrand::Rng::with_seed(7);
        let alphabet = b"\0\r\n\t #a/\xEF\xBB\xBF\xFF";
        for _ in 0..20_000 {
            let length = random.usize(..10);
            let bytes: Vec<u8> =
                (0..length).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            match parse(&bytes).map(|path| path.as_os_str().as_bytes()) {
                Ok(line) => {
                    assert!(!line.is_empty() && line == line.trim_ascii() && line[0] != b'#');
                    assert!(!line.iter().any(|byte| b"\0\r\n".contains(byte)));
                }
                Err(Reason::FileNotText) => assert!(bytes.contains(&0)),
                Err(reason) => assert_eq!(reason, Reason::FileEmpty),
            }
        }
    }
}

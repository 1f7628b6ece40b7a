//! Reads an `.icd` or `.lay` file: one line that names a library.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::report::Reason;

const MAX_BYTES: usize = 64 * 1024;
const USUAL_BYTES: usize = 512;

pub struct Entry {
    /// The library's name, without the blanks around it.
    pub name: PathBuf,
    /// The first line as the other loaders take it, blanks and all, if that is another path.
    pub untrimmed: Option<PathBuf>,
    /// Whether the file may be a link to one in another folder.
    pub may_be_linked: bool,
}

/// `is_regular` says that the folder's listing has shown it to be a regular file.
pub fn read(file: &Path, is_regular: bool) -> Result<Entry, Reason> {
    let unreadable = |error: io::Error| Reason::FileUnreadable(error.to_string());
    // This is asked first, since even opening a device can have effects.
    if !is_regular && !fs::metadata(file).map_err(unreadable)?.is_file() {
        return Err(Reason::FileNotRegular);
    }
    let bytes = contents(file).map_err(unreadable)?;
    if bytes.len() > MAX_BYTES {
        return Err(Reason::FileTooLarge);
    }
    let name = parse(&bytes)?;
    let first_line = bytes.split(|byte| b"\n\0".contains(byte)).next().map(OsStr::from_bytes);
    let untrimmed = first_line.filter(|&line| line != name.as_os_str()).map(PathBuf::from);
    let untrimmed = untrimmed.filter(|path| path.is_absolute());
    Ok(Entry { name: name.into(), untrimmed, may_be_linked: !is_regular })
}

fn contents(file: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(file)?;
    let mut bytes = vec![0; USUAL_BYTES];
    let length = file.read(&mut bytes).unwrap_or(0);
    bytes.truncate(length);
    // A short read that ends a line has reached the end. After a failed one, this finds the error.
    if length == USUAL_BYTES || !bytes.ends_with(b"\n") {
        file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The first line that is neither blank nor a comment. Paths are bytes, so nothing is decoded.
fn parse(bytes: &[u8]) -> Result<&Path, Reason> {
    // The other loaders take the file as a C string, so whatever follows a NUL doesn't count.
    let mut strings = bytes.trim_prefix("\u{FEFF}".as_bytes()).split(|&byte| byte == 0);
    let text = strings.next().unwrap_or_default();
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    // UTF-16 has its first NUL within four bytes.
    if (text.len() < 4 || text.iter().any(is_binary))
        && strings.any(|rest| !rest.trim_ascii().is_empty())
    {
        return Err(Reason::FileNotText);
    }
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    Ok(OsStr::from_bytes(line.ok_or(Reason::FileEmpty)?).as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_survives_any_way_of_saving_it() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..5000 {
            let inner = (0..random.usize(..30)).map(|_| random.u8(b' '..));
            let name: Vec<u8> = (*b"/").into_iter().chain(inner).chain(*b"o").collect();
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

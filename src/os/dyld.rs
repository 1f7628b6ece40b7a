//! Opening a library with dyld, macOS's dynamic linker, and reading why that failed.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::format::Image;
use super::library::Library;
use super::open_error::OpenError;
use super::thread::undisturbed;

/// `DYLD_LIBRARY_PATH` replaces even an absolute path with any library of the same file name. So
/// under `clmux run`, asking for a driver named `libOpenCL.dylib` gives us ourselves. Such a driver
/// is opened through a descriptor instead, from which dyld still learns its real path.
pub(super) fn open(name: &CStr) -> Result<Library, String> {
    let library = Library::dlopen(name)?;
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    let is_replaced = |own: &Path| {
        Library::already_open(own).is_some_and(|ours| ours == library)
            && undisturbed(|| fs::canonicalize(path)).is_ok_and(|real| real != own)
    };
    if path.is_absolute()
        && Image::own().is_some_and(|own| is_replaced(own.path()))
        && let Ok(file) = undisturbed(|| File::open(path))
        && let Ok(name) = CString::new(format!("/dev/fd/{}", file.as_raw_fd()))
    {
        return Library::dlopen(&name);
    }
    Ok(library)
}

/// Reads the message of macOS 12 and later, which lists every path that was tried:
/// `tried: 'PATH' (REASON), 'PATH' (REASON)`. Most are missing, and the first that isn't is the cause.
pub(super) fn read_error(message: &str) -> Option<OpenError> {
    let (before, attempts) = message.split_once("tried: '")?;
    let reasons = attempts.split("), '").filter_map(|attempt| Some(attempt.split_once("' (")?.1));
    let mut reasons = reasons.filter(|reason| !reason.starts_with("no such file"));
    let reason = reasons.next().map(|reason| without_last_bracket(reason.trim_end()));
    let dependency = before.split_once("Library not loaded: ").and_then(|it| it.1.lines().next());
    Some(match (dependency, reason) {
        (Some(name), None) => OpenError::MissingDependency(name.into()),
        (Some(name), Some(reason)) => OpenError::Other(format!("it needs {name}: {reason}")),
        (None, None) => OpenError::Missing,
        (None, Some(it)) if it.contains("compatible architecture") => OpenError::WrongArchitecture,
        (None, Some(it)) if it.contains("beyond end of file") => OpenError::Truncated,
        (None, Some(it)) if it.contains("errno=13") => OpenError::PermissionDenied,
        (None, Some(it)) => OpenError::Other(it.into()),
    })
}

/// Splitting the list takes the closing bracket from every reason but the last.
fn without_last_bracket(reason: &str) -> &str {
    let is_unmatched = reason.matches(')').count() > reason.matches('(').count();
    reason.strip_suffix(')').filter(|_| is_unmatched).unwrap_or(reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_found_wherever_it_stands_among_the_missing_paths() {
        use OpenError::*;
        let signature = "code signature in <1> '/l.dylib' not valid for use in process: (policy)";
        let mut random = fastrand::Rng::with_seed(4);
        for (reason, expected) in [
            ("no such file, not in dyld cache", Missing),
            ("fat file, but missing compatible architecture (have 'i386')", WrongArchitecture),
            ("mach-o file, but is an incompatible architecture (have 'arm64')", WrongArchitecture),
            ("segment '__DATA' load command content extends beyond end of file", Truncated),
            ("open() failed with errno=13", PermissionDenied),
            (signature, Other(signature.into())),
        ] {
            for _ in 0..20 {
                let mut tried = vec!["'/a (b)/l.dylib' (no such file)".into(); random.usize(..4)];
                tried.insert(random.usize(..=tried.len()), format!("'/l.dylib' ({reason})"));
                let tried = format!("tried: {}", tried.join(", "));
                let message = format!("dlopen(/l.dylib, 0x0006): {tried}");
                assert_eq!(read_error(&message).as_ref(), Some(&expected));

                let message = format!("dlopen(/d, 0x6): Library not loaded: l\n  Reason: {tried}");
                let expected = match expected {
                    Missing => MissingDependency("l".into()),
                    _ => Other(format!("it needs l: {reason}")),
                };
                assert_eq!(read_error(&message), Some(expected));
            }
        }
    }
}

//! Makes the `.icd` files in the user's own folder, which switch a driver off or register one.

use std::ffi::{OsStr, OsString};
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub fn path(folder: &Path, name: &OsStr) -> PathBuf {
    folder.join(OsString::from_iter([name, ".icd".as_ref()]))
}

/// Fails if anything of that name exists. The loader ignores what other users can write to, so
/// the permissions don't depend on the umask alone.
pub fn create(file: &Path, contents: &[u8]) -> io::Result<()> {
    if let Some(folder) = file.parent() {
        DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
    }
    File::options().write(true).create_new(true).mode(0o644).open(file)?.write_all(contents)
}

//! A temporary folder in which no other user can put code for a probe to load.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;

use tempfile::{Builder, TempDir};

/// Falls back on `/tmp`, since a `TMPDIR` that can't be used may be the very thing that is wrong.
pub fn folder() -> io::Result<TempDir> {
    let mut builder = Builder::new();
    builder.prefix("clmux-").permissions(Permissions::from_mode(0o700));
    builder.tempdir().or_else(|_| builder.tempdir_in("/tmp"))
}

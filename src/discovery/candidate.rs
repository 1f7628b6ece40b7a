//! A library to try, and the rule by which one hides another of the same name.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::entry_file;
use crate::os::Access;
use crate::report::{Origin, Reason, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Named in a variable, with its platforms first in the list.
    Pinned,
    /// Named in a variable.
    Named,
    /// Found in a folder, or built in.
    Found,
    /// One of the places where a phone's driver may be. It may be the vendor's own loader.
    AndroidVendor,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub source: Source,
    pub role: Role,
    pub access: Access,
    /// Its place in `CLMUX_DRIVERS`; lower comes first.
    pub rank: usize,
    /// Set where it is not to be opened.
    pub ruled_out: Option<Reason>,
}

impl Candidate {
    pub(super) fn library(library: PathBuf, origin: Origin, role: Role) -> Self {
        let source = Source { name: name_of(&library), origin, file: None, library: Some(library) };
        Self { source, role, access: Access::Plain, rank: 0, ruled_out: None }
    }

    pub fn file(file: PathBuf, origin: Origin, role: Role) -> Self {
        let (library, ruled_out) = match entry_file::read(&file) {
            Ok(library) => (Some(library), None),
            Err(Reason::FileEmpty) if origin == Origin::User => {
                (None, Some(Reason::Disabled(file.clone())))
            }
            Err(reason) => (None, Some(reason)),
        };
        let name = file.file_stem().unwrap_or_default().into();
        let source = Source { name, origin, file: Some(file), library };
        Self { source, role, access: Access::Plain, rank: 0, ruled_out }
    }

    /// The library to open, unless it is ruled out.
    pub fn to_open(&self) -> Result<&Path, Reason> {
        self.ruled_out.clone().map_or(self.source.library.as_deref().ok_or(Reason::FileEmpty), Err)
    }

    /// Whether an earlier candidate of the same name can hide this one.
    pub fn can_be_hidden(&self) -> bool {
        matches!(self.role, Role::Found | Role::AndroidVendor)
    }

    /// Whether, after this outcome, later candidates of the same name are left unopened.
    pub fn hides_later(&self, outcome: &Result<(), Reason>) -> bool {
        use Reason::*;
        match outcome {
            Ok(()) | Err(Duplicate(_)) => self.can_be_hidden(),
            // Two builds of one driver in a process can corrupt it, even if the first is idle.
            Err(NoPlatforms | ListingFailed(_) | BrokenDriver(_) | SecondDirectDriver) => {
                self.role == Role::Found
            }
            Err(_) => false,
        }
    }
}

/// A library's file name without `lib` and suffixes.
fn name_of(library: &Path) -> OsString {
    let file_name = library.file_name().unwrap_or(library.as_os_str()).as_bytes();
    let stem = file_name.split(|&byte| byte == b'.').next().unwrap_or_default();
    OsStr::from_bytes(stem.strip_prefix(b"lib").unwrap_or(stem)).into()
}

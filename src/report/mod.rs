//! The record of start-up: every place searched, every candidate, and what became of it.

mod lines;
mod reason;

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

pub use reason::Reason;

pub use crate::os::profile::Note;

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub places: Vec<Place>,
    pub drivers: Vec<Entry>,
    pub layers: Vec<Entry>,
    /// In the order that programs see.
    pub platforms: Vec<PlatformEntry>,
    /// Every device, if `CLMUX_DEVICES` is set. Its index there is its position here.
    pub devices: Vec<DeviceEntry>,
    pub notes: Vec<Note>,
}

/// Why a place or a candidate was looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Variable(&'static str),
    User,
    Pyopencl,
    ProgramPrefix,
    LibraryPrefix,
    System,
    BuiltIn,
}

/// A folder.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: PathBuf,
    pub origin: Origin,
    pub search: Search,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Search {
    /// With the number of `.icd` or `.lay` files in it.
    Done(usize),
    Absent,
    Refused(String),
}

/// Where a driver or layer comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub name: OsString,
    pub origin: Origin,
    /// The `.icd` or `.lay` file, if there is one.
    pub file: Option<PathBuf>,
    /// Unknown where the file could not be read.
    pub library: Option<PathBuf>,
}

/// A driver or layer, and what became of it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub source: Source,
    pub outcome: Result<(), Reason>,
    pub took: Duration,
}

#[derive(Clone, Debug)]
pub struct PlatformEntry {
    pub name: String,
    /// "ICD 1", "ICD 2" or "direct".
    pub kind: &'static str,
    /// An index into [`Report::drivers`].
    pub driver: usize,
    pub is_default: bool,
}

#[derive(Clone, Debug)]
pub struct DeviceEntry {
    pub name: String,
    /// The handle's value, by which the process that made the report can tell its devices apart.
    pub handle: usize,
    pub is_visible: bool,
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Variable(name) => name,
            Self::User => "user",
            Self::Pyopencl => "pyopencl",
            Self::ProgramPrefix => "program's prefix",
            Self::LibraryPrefix => "library's prefix",
            Self::System => "system",
            Self::BuiltIn => "built in",
        })
    }
}

impl Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Done(1) => f.write_str("1 file"),
            Self::Done(files) => write!(f, "{files} files"),
            Self::Absent => f.write_str("absent"),
            Self::Refused(why) => write!(f, "not searched: {why}"),
        }
    }
}

/// The file, or else the library and who named it.
impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, &self.library) {
            (Some(file), _) => file.display().fmt(f),
            (None, Some(library)) => write!(f, "{} ({})", library.display(), self.origin),
            (None, None) => self.origin.fmt(f),
        }
    }
}

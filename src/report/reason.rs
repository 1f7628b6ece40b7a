//! Why a driver or layer was skipped, and what to do about it.

use std::fmt::{self, Display};
use std::path::PathBuf;

use crate::api::status::Status;
use crate::os::OpenError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A built-in candidate that this machine doesn't have.
    NotInstalled,
    /// No pattern in `CLMUX_DRIVERS` asks for it.
    NotSelected,
    /// By this pattern in `CLMUX_DRIVERS`.
    Excluded(String),
    /// By this empty file in the user's folder.
    Disabled(PathBuf),
    /// By this earlier source of the same name.
    Hidden(String),
    /// Of this earlier source.
    Duplicate(String),

    FileUnreadable(String),
    FileNotRegular,
    FileTooLarge,
    FileNotText,
    FileEmpty,

    Open(OpenError),
    AnotherLoader,
    NotADriver,
    NoPlatforms,
    ListingFailed(Status),
    /// What is wrong with its platform.
    BrokenDriver(&'static str),
    SecondDirectDriver,

    /// A fault that a system's profile has put in its own words.
    Explained {
        cause: String,
        fix: String,
    },

    NotALayer,
    LayerVersion,
    LayerFailed(Status),
}

impl Reason {
    /// Whether something is broken, as against skipped by choice or by the rules.
    pub fn is_fault(&self) -> bool {
        use Reason::*;
        !matches!(
            self,
            NotInstalled
                | NotSelected
                | Excluded(_)
                | Disabled(_)
                | Hidden(_)
                | Duplicate(_)
                | NoPlatforms
        )
    }

    pub fn fix(&self) -> Option<String> {
        use {OpenError::*, Reason::*};
        let fix = match self {
            NotInstalled | Hidden(_) | Duplicate(_) => return None,
            NotSelected | Excluded(_) => "to use it, change or unset CLMUX_DRIVERS",
            Disabled(_) => "to use it, remove that file; `clmux enable` does if it is empty",
            FileUnreadable(_) => "make the file readable, or remove it",
            FileNotRegular | FileTooLarge | FileEmpty => {
                "replace it with a text file whose one line names the library, or remove it"
            }
            FileNotText => "save it as UTF-8, with one line that names the library",
            Open(Missing) => "install the library, or correct or remove what names it",
            Open(MissingDependency(name)) => {
                return Some(format!("install the package that provides {name}"));
            }
            Open(WrongArchitecture) => {
                return Some(format!("install the {} build of it", std::env::consts::ARCH));
            }
            Open(PermissionDenied) => "give this user read access to the library and its folders",
            Open(Inaccessible) => {
                "none: this firmware offers programs no namespace that reaches it"
            }
            Open(NotAFile) => "name the library's own file",
            Open(Empty | Truncated) => "reinstall it",
            // A process can't be given another C library.
            Open(OldDependency { version, .. }) if version.starts_with("GLIBC_") => {
                "use a build of the driver that was made for this release of the system"
            }
            Open(OldDependency { library, .. }) => {
                return Some(format!(
                    "update or remove {library}, or put a newer copy, such as the system's own, \
                     in LD_PRELOAD"
                ));
            }
            Open(UnresolvedSymbol(_)) => {
                "bring the driver and the libraries that it uses to releases that go together"
            }
            Open(Other(_)) => "check that it is a shared library that was built for this system",
            Explained { fix, .. } => fix,
            AnotherLoader | NotADriver => "name the driver's own library instead",
            NoPlatforms | ListingFailed(_) => {
                "none, unless this machine has its hardware; `clmux doctor` then looks for the reason"
            }
            BrokenDriver(_) => "try another release of the driver",
            SecondDirectDriver => "choose between them with CLMUX_DRIVERS",
            NotALayer => "name the layer's own library instead",
            LayerVersion | LayerFailed(_) => "update the layer, or stop naming it",
        };
        Some(fix.into())
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use {OpenError::*, Reason::*};
        f.write_str(match self {
            NotInstalled => "not installed",
            NotSelected => "not named in CLMUX_DRIVERS",
            Excluded(pattern) => return write!(f, "excluded by !{pattern} in CLMUX_DRIVERS"),
            Disabled(file) => {
                return write!(f, "switched off by the empty file {}", file.display());
            }
            Hidden(by) => return write!(f, "hidden by {by}, which has the same name"),
            Duplicate(of) => return write!(f, "a duplicate of {of}"),
            FileUnreadable(error) => return write!(f, "the file can't be read: {error}"),
            FileNotRegular => "not a regular file",
            FileTooLarge => "the file is larger than the limit of 64 KiB",
            FileNotText => "the file has NUL bytes: it is UTF-16 or binary",
            FileEmpty => "the file names no library",
            Open(Missing) => "the library was not found",
            Open(MissingDependency(name)) => {
                return write!(f, "the library needs {name}, which was not found");
            }
            Open(WrongArchitecture) => "the library is built for another architecture",
            Open(PermissionDenied) => "permission to read the library was denied",
            Open(Inaccessible) => "the library is not accessible from this linker namespace",
            Open(NotAFile) => "the library is not a regular file",
            Open(Empty) => "the library is an empty file",
            Open(Truncated) => "the library's file is truncated",
            Open(Other(message)) => return write!(f, "the library can't be opened: {message}"),
            Open(OldDependency { library, version }) => {
                return write!(f, "the library needs {version}, and {library} is too old for that");
            }
            Open(UnresolvedSymbol(name)) => {
                return write!(f, "the library needs the symbol {name}, which nothing defines");
            }
            Explained { cause, .. } => cause,
            AnotherLoader => "the library is an OpenCL loader, not a driver",
            NotADriver => "the library is not an OpenCL driver",
            NoPlatforms => "the driver offers no platform",
            ListingFailed(status) => return write!(f, "listing its platforms gave {status}"),
            BrokenDriver(defect) => defect,
            SecondDirectDriver => "only one driver that isn't an ICD can be loaded, and one is",
            NotALayer => "the library is not an OpenCL layer",
            LayerVersion => "the layer's API version is not 100",
            LayerFailed(status) => return write!(f, "initialising the layer gave {status}"),
        })
    }
}

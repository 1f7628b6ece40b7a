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

    /// The app's manifest doesn't declare this public library.
    NotDeclared(String),
    NotPublic,
    DeniedByPolicy,
    /// Adreno's `CL_INVALID_VALUE` from `clGetPlatformIDs`.
    AdrenoNotStarted,

    /// The failure of a library in a phone's firmware, which the user can't install or replace.
    InFirmware(Box<Reason>),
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
        if let InFirmware(reason) = self {
            return reason.is_fault();
        }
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
            Open(_) => "run `clmux doctor` with the program's name, which looks for the reason",
            InFirmware(reason) => return super::phone::fix(reason),
            Explained { fix, .. } => fix,
            AnotherLoader | NotADriver => "name the driver's own library instead",
            NoPlatforms => "if its hardware is present, check that the kernel driver is loaded",
            ListingFailed(_) | BrokenDriver(_) => "update or reinstall the driver",
            SecondDirectDriver => "choose between them with CLMUX_DRIVERS",
            NotDeclared(name) => {
                return Some(format!(
                    "add <uses-native-library android:name=\"{name}\" android:required=\"false\"/> \
                     inside <application> in AndroidManifest.xml"
                ));
            }
            NotPublic => {
                "none in an app: only the phone's maker can add it to public.libraries.txt"
            }
            DeniedByPolicy => "none without root: the firmware decides who may read it",
            AdrenoNotStarted => "unset LD_LIBRARY_PATH; logcat names the library that failed",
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
            #[allow(unreachable_patterns)]
            Open(error) => return write!(f, "the library can't be opened: {error:?}"),
            InFirmware(reason) => return reason.fmt(f),
            Explained { cause, .. } => cause,
            AnotherLoader => "the library is an OpenCL loader, not a driver",
            NotADriver => "the library is not an OpenCL driver",
            NoPlatforms => "the driver offers no platform",
            ListingFailed(status) => return write!(f, "listing its platforms gave {status}"),
            BrokenDriver(defect) => defect,
            SecondDirectDriver => "only one driver that isn't an ICD can be loaded, and one is",
            NotDeclared(name) => return write!(f, "{name} is not declared in the app's manifest"),
            NotPublic => "the library is not public, so apps may not open it",
            DeniedByPolicy => "permission denied: SELinux keeps this process from the library",
            AdrenoNotStarted => {
                "it answers -30, as Adreno does when a part such as libCB.so fails to load"
            }
            NotALayer => "the library is not an OpenCL layer",
            LayerVersion => "the layer's API version is not 100",
            LayerFailed(status) => return write!(f, "initialising the layer gave {status}"),
        })
    }
}

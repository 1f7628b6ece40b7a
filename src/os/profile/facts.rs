//! The questions that discovery asks about a system, and the plain data that answers them.

use std::path::{Path, PathBuf};

use crate::api::status::Status;
use crate::os::{Access, OpenError};

/// Where an installation keeps its `.icd` files.
pub const VENDORS_IN_PREFIX: &str = "etc/OpenCL/vendors";

/// What a profile is told about the process.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    /// The folder that the system's folders are under. It is `/`, except in tests.
    pub root: &'a Path,
    pub program: Option<&'a Path>,
    /// The file that clmux's code is in.
    pub library: Option<&'a Path>,
    /// The variable `PREFIX`, which Termux sets.
    pub termux_prefix: Option<&'a Path>,
    /// The folders in `LD_LIBRARY_PATH`.
    pub linker_path: &'a [PathBuf],
}

pub trait Profile {
    /// The system's own folders of `.icd` files, in the order in which they are searched.
    fn folders(&self) -> Vec<PathBuf>;

    /// The drivers that are tried although no `.icd` file registers them.
    fn built_in(&self) -> Vec<BuiltIn>;

    /// An installation that is searched beside the program's own, and the variable that names it.
    fn prefix(&self) -> Option<(&'static str, PathBuf)> {
        None
    }

    /// The words that the dynamic linker replaces with a folder at the start of a library's name.
    fn linker_tokens(&self) -> &'static [&'static str] {
        &[]
    }

    /// The files that the dynamic linker may open for a name that has no slash or starts with a
    /// token, as far as is known.
    fn linker_finds(&self, _name: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What the dynamic linker may make of the tokens inside a path. It is empty if there are none.
    fn expansions(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn relocations(&self) -> Vec<Relocation> {
        Vec::new()
    }

    fn administrators(&self) -> Administrators {
        Administrators::default()
    }

    /// How to open a library if it is part of the device's firmware, whoever named it.
    fn firmware_access(&self, _library: &Path) -> Option<Access> {
        None
    }

    /// What the failure of a firmware library means. `cause` is the usual wording.
    fn explain(&self, _library: &Path, _failure: Failure, _cause: String) -> Option<Note> {
        None
    }

    /// What is wrong with the way that the process is set up.
    fn warnings(&self) -> Vec<Note> {
        Vec::new()
    }
}

pub struct BuiltIn {
    /// The name by which users choose it.
    pub name: &'static str,
    /// Where it may be, best first.
    pub spots: Vec<Spot>,
    /// A pattern for the libraries that packages install to stand in for this driver.
    pub stand_in: Option<&'static str>,
}

/// A place where a built-in driver may be.
pub enum Spot {
    Library(PathBuf),
    /// One library that goes by any of these names. The first that opens is used.
    AnyOf(Vec<PathBuf>),
    /// A folder of `.icd` files, and the folder in which their names with no slash are found.
    Registered {
        folder: PathBuf,
        libraries: PathBuf,
    },
}

/// Where a driver usually is, for when its `.icd` files lead nowhere.
pub struct Relocation {
    /// A pattern for the library's file name.
    pub library: &'static str,
    pub places: Vec<PathBuf>,
}

/// Those beside root who can already change the system's own libraries or programs.
#[derive(Default)]
pub struct Administrators {
    pub user: Option<u32>,
    pub group: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Failure<'a> {
    Open(&'a OpenError),
    /// The driver's answer when it was asked for its platforms.
    Listing(Status),
    Other,
}

/// Something that is wrong, and what to do about it.
#[derive(Clone, Debug)]
pub struct Note {
    pub problem: String,
    pub fix: String,
}

impl Note {
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), fix: fix.into() }
    }
}

//! A driver or layer to try: where it comes from, and the libraries that it may mean.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::os::{Access, OpenError};
use crate::report::{Origin, Reason, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Named in a variable, with its platforms first in the list.
    Pinned,
    /// Named in a variable.
    Named,
    /// Found in a folder, or built in.
    Found,
    /// One of several places where a built-in driver may be. The first that works ends the search.
    Alternative,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub source: Source,
    /// Other libraries that the source may mean, to be tried in order if its own doesn't open.
    pub fallbacks: Vec<PathBuf>,
    pub role: Role,
    pub access: Access,
    /// Whether the library is part of a phone's firmware.
    pub is_firmware: bool,
    /// Whether it may be used even if it is a loader, as a phone's `libOpenCL.so` often is.
    pub may_be_loader: bool,
    /// Its place in `CLMUX_DRIVERS`; lower comes first.
    pub rank: usize,
    /// Why it must not be opened.
    pub ruled_out: Option<Reason>,
}

impl Candidate {
    /// `libraries` has what the source may mean, best first.
    pub(super) fn new(
        file: Option<PathBuf>,
        libraries: Result<Vec<PathBuf>, Reason>,
        origin: Origin,
        role: Role,
    ) -> Self {
        let ruled_out = libraries.as_ref().err().cloned();
        let mut libraries = libraries.unwrap_or_default().into_iter();
        let library = libraries.next();
        let name = match (&file, &library) {
            (Some(file), _) => file.file_stem().unwrap_or_default().into(),
            (None, library) => library.as_deref().map(library_name).unwrap_or_default().into(),
        };
        Self {
            source: Source { name, origin, file, library },
            fallbacks: libraries.collect(),
            role,
            access: Access::Plain,
            is_firmware: false,
            may_be_loader: false,
            rank: 0,
            ruled_out,
        }
    }

    /// The first library to open, unless the candidate is ruled out.
    pub fn to_open(&self) -> Result<&Path, Reason> {
        self.ruled_out.clone().map_or(self.source.library.as_deref().ok_or(Reason::FileEmpty), Err)
    }

    /// Gives each of its libraries to `open` until one opens. Afterwards the source names that
    /// library, or else the first one that was there to fail, whose error is returned.
    pub fn open_with<T>(
        &mut self,
        mut open: impl FnMut(&Path, Access) -> Result<T, OpenError>,
    ) -> Result<T, Reason> {
        let mut outcome = open(self.to_open()?, self.access);
        for library in &self.fallbacks {
            let Err(error) = &outcome else { break };
            let next = open(library, self.access);
            let is_missing = |error: &OpenError| *error == OpenError::Missing;
            if next.as_ref().err().is_none_or(|next| is_missing(error) && !is_missing(next)) {
                (outcome, self.source.library) = (next, Some(library.clone()));
            }
        }
        outcome.map_err(Reason::Open)
    }

    pub(super) fn libraries(&self) -> impl Iterator<Item = &Path> {
        self.source.library.iter().chain(&self.fallbacks).map(PathBuf::as_path)
    }

    /// Its name without the version numbers at the end, which AMD's packages change with every
    /// release: `amdocl64` for `amdocl64_60200_66.icd`. Users can choose it by either name.
    pub fn lasting_name(&self) -> &OsStr {
        let mut name = self.source.name.as_bytes();
        while let Some(gap) = name.iter().rposition(|byte| !byte.is_ascii_digit())
            && gap > 0
            && gap + 1 < name.len()
            && b"_-.".contains(&name[gap])
        {
            name = &name[..gap];
        }
        OsStr::from_bytes(name)
    }

    /// Whether the search came upon it, as against a variable naming it. Only such a candidate can
    /// be hidden by an earlier one, or switched off by an empty file.
    pub fn can_be_hidden(&self) -> bool {
        matches!(self.role, Role::Found | Role::Alternative)
    }

    /// Whether, after this outcome, it may hide later candidates: see [`super::Hiders`].
    pub fn hides_later(&self, outcome: &Result<(), Reason>) -> bool {
        self.can_be_hidden() && matches!(outcome, Ok(()) | Err(Reason::Duplicate(_)))
    }
}

/// A library's file name without `lib` and suffixes.
pub(super) fn library_name(library: &Path) -> &OsStr {
    let stem = library.file_prefix().unwrap_or(library.as_os_str()).as_bytes();
    OsStr::from_bytes(stem.trim_prefix(b"lib"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_version_numbers_leave_a_name() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..1000 {
            let name =
                random.choice(["amdocl64", "10-gpu", "a_1b", "7", "_7", "x_", "intel64"]).unwrap();
            let mut number =
                |_| format!("{}{}", random.choice(['_', '-', '.']).unwrap(), random.u16(..));
            let numbers: Vec<String> = (0..3).map(&mut number).collect();
            let file = format!("{name}{}.icd", numbers[..random.usize(..4)].concat());
            let candidate =
                Candidate::new(Some(file.into()), Ok(Vec::new()), Origin::System, Role::Found);
            assert_eq!(candidate.lasting_name(), name);
        }
    }
}

//! Collects candidates from folders, within limits, and only from owners that may supply them.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Candidate, Role};
use crate::os;
use crate::report::{Note, Origin, Place, Search};

const MAX_CANDIDATES: usize = 4096;
const MAX_SUBFOLDERS: usize = 256;
const MAX_DEPTH: usize = 4;

/// Who may own a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Anyone,
    User,
    /// Root or the user. Such a folder is searched with its subfolders.
    Prefix,
}

/// A folder's device and inode.
type Identity = (u64, u64);

#[derive(Default)]
pub struct Finder {
    extension: &'static str,
    searched: Vec<Identity>,
    reserved: Vec<PathBuf>,
    subfolders: usize,
    is_full: bool,
    pub places: Vec<Place>,
    pub candidates: Vec<Candidate>,
    pub notes: Vec<Note>,
}

impl Finder {
    pub fn new(extension: &'static str) -> Self {
        Self { extension, ..Self::default() }
    }

    pub fn is_entry_file(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(self.extension))
    }

    /// Adds a file or a library that a variable names.
    pub fn named(&mut self, path: &Path, origin: Origin, role: Role) {
        let new = if self.is_entry_file(path) { Candidate::file } else { Candidate::library };
        if self.has_room() {
            self.candidates.push(new(path.into(), origin, role));
        }
    }

    /// Keeps these folders for their own turn, even where a prefix leads to them.
    pub fn reserve(&mut self, folders: &[PathBuf]) {
        self.reserved = folders.into();
    }

    pub fn folder(&mut self, path: &Path, origin: Origin, trust: Trust) {
        self.descend(path, origin, trust, 0);
    }

    fn descend(&mut self, path: &Path, origin: Origin, trust: Trust, depth: usize) {
        let metadata = fs::metadata(path);
        let is_known = match &metadata {
            Ok(metadata) => self.is_known(identity(metadata), trust),
            Err(_) => self.places.iter().any(|place| place.path == path),
        };
        if is_known || !self.has_room() {
            return;
        }
        let listed = metadata.and_then(|metadata| {
            check_owners(path, &metadata, trust, depth)?;
            if depth > MAX_DEPTH {
                return Err(io::Error::other(format!(
                    "deeper than the limit of {MAX_DEPTH} subfolders"
                )));
            }
            self.searched.push(identity(&metadata));
            self.list(path, trust == Trust::Prefix)
        });
        let search = match &listed {
            Ok((files, _)) => Search::Done(files.len()),
            Err(error) if error.kind() == ErrorKind::NotFound => Search::Absent,
            Err(error) => Search::Refused(error.to_string()),
        };
        self.places.push(Place { path: path.into(), origin, search });
        let (files, subfolders) = listed.unwrap_or_default();
        for file in files {
            self.named(&file, origin, Role::Found);
        }
        for subfolder in subfolders {
            self.subfolders += 1;
            if self.subfolders > MAX_SUBFOLDERS {
                let why =
                    format!("it and later ones are past the limit of {MAX_SUBFOLDERS} subfolders");
                return self.places.push(Place {
                    path: subfolder,
                    origin,
                    search: Search::Refused(why),
                });
            }
            self.descend(&subfolder, origin, trust, depth + 1);
        }
    }

    fn is_known(&self, folder: Identity, trust: Trust) -> bool {
        let is_this =
            |path: &PathBuf| fs::metadata(path).is_ok_and(|other| identity(&other) == folder);
        self.searched.contains(&folder)
            || (trust == Trust::Prefix && self.reserved.iter().any(is_this))
    }

    /// The entry files and, if wanted, the subfolders, each in name order.
    fn list(
        &self,
        folder: &Path,
        with_subfolders: bool,
    ) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let paths = fs::read_dir(folder)?.map_while(Result::ok).map(|entry| entry.path());
        let wanted =
            paths.filter(|path| self.is_entry_file(path) || (with_subfolders && path.is_dir()));
        Ok(in_name_order(wanted).partition(|path| self.is_entry_file(path)))
    }

    fn has_room(&mut self) -> bool {
        if !self.is_full && self.candidates.len() >= MAX_CANDIDATES {
            self.is_full = true;
            let problem = format!("the search stopped at its limit of {MAX_CANDIDATES} candidates");
            self.notes.push(Note::new(problem, format!("remove unused .{} files", self.extension)));
        }
        !self.is_full
    }
}

/// By bytes, as `LC_ALL=C ls` does.
pub fn in_name_order(paths: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut names: Vec<_> = paths.map(PathBuf::into_os_string).collect();
    names.sort_unstable();
    names.into_iter().map(PathBuf::from)
}

fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

fn check_owners(path: &Path, metadata: &Metadata, trust: Trust, depth: usize) -> io::Result<()> {
    let check = |owner: u32| match trust {
        Trust::Anyone => Ok(()),
        Trust::Prefix if owner == 0 => Ok(()),
        _ if owner == os::effective_user() => Ok(()),
        _ => Err(io::Error::other(format!("it belongs to another user (uid {owner})"))),
    };
    if trust == Trust::Prefix {
        // Under a shared folder, a stranger can make etc/OpenCL/vendors a link to one of root's.
        for step in path.ancestors().take(if depth == 0 { 3 } else { 1 }) {
            check(fs::symlink_metadata(step)?.uid())?;
        }
    }
    check(metadata.uid())
}

//! Collects candidates from files and folders, and records what became of each folder.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Role};
use super::trust::Guard;
use super::{entry_file, meanings};
use crate::os;
use crate::os::profile::Profile;
use crate::report::{Origin, Place, Reason, Search};

/// A stray link in a prefix could otherwise have every program search the whole disk.
const MAX_SUBFOLDERS: usize = 256;

/// How a folder is searched.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub origin: Origin,
    pub with_subfolders: bool,
    /// Set for a place that only clmux reads. The others are trusted as other loaders trust them.
    pub guarded: Option<Guarded<'a>>,
}

#[derive(Clone, Copy)]
pub struct Guarded<'a> {
    /// The home folder or the installation that the place is part of.
    pub base: &'a Path,
    /// The program, library or environment that led there.
    pub led_by: Option<&'a Path>,
}

impl Rules<'_> {
    pub fn plain(origin: Origin) -> Self {
        Self { origin, with_subfolders: false, guarded: None }
    }
}

/// A file's device and inode.
pub type Identity = (u64, u64);

pub fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

#[derive(Default)]
struct Listing {
    /// Each entry file, and whether it is known to be a regular file.
    files: Vec<(PathBuf, bool)>,
    subfolders: Vec<PathBuf>,
}

pub struct Finder<'a> {
    /// `.icd` or `.lay`.
    ending: &'static str,
    pub profile: &'a dyn Profile,
    root: &'a Path,
    /// If set, every other file in the folders is left unread.
    pub only: Option<&'a Path>,
    /// Folders that wait for their own turn, even where a search of subfolders leads to them.
    pub reserved: Vec<PathBuf>,
    /// The paths by which such a search led to them.
    pub reserved_and_reached: Vec<PathBuf>,
    searched: BTreeSet<Identity>,
    pub places: Vec<Place>,
    pub candidates: Vec<Candidate>,
}

impl<'a> Finder<'a> {
    pub fn new(ending: &'static str, profile: &'a dyn Profile, root: &'a Path) -> Self {
        Self {
            ending,
            profile,
            root,
            only: None,
            reserved: Vec::new(),
            reserved_and_reached: Vec::new(),
            searched: BTreeSet::new(),
            places: Vec::new(),
            candidates: Vec::new(),
        }
    }

    pub fn guard(&self) -> Guard<'a> {
        Guard::new(self.profile, self.root)
    }

    pub fn is_entry_file(&self, path: &Path) -> bool {
        let ending = path.as_os_str().as_bytes().last_chunk::<4>();
        ending.is_some_and(|ending| ending.eq_ignore_ascii_case(self.ending.as_bytes()))
    }

    /// Adds a file or a library that a variable names.
    pub fn named(&mut self, path: &Path, origin: Origin, role: Role) {
        self.candidates.push(if self.is_entry_file(path) {
            let libraries = self.read(path, false, &mut self.guard());
            Candidate::new(Some(path.into()), libraries, origin, role)
        } else {
            Candidate::new(None, Ok(vec![path.into()]), origin, role)
        });
    }

    /// Adds the files of a folder, and then those of its subfolders if the rules ask for them.
    pub fn folder(&mut self, path: &Path, rules: Rules) {
        let (mut pending, mut visits) = (vec![path.to_path_buf()], 0);
        // It is made only once a folder turns out to exist, so that an absent one costs one call.
        let mut guard = None;
        while let Some(folder) = pending.pop() {
            if visits > MAX_SUBFOLDERS {
                let why =
                    format!("it and later ones are past the limit of {MAX_SUBFOLDERS} subfolders");
                return self.record(folder, rules, Search::Refused(why));
            }
            visits += 1;
            if self
                .places
                .iter()
                .any(|place| place.path == folder && place.search == Search::Absent)
            {
                continue;
            }
            let searched = match fs::metadata(&folder) {
                Ok(found) if self.searched.contains(&identity(&found)) => continue,
                Ok(found) if rules.with_subfolders && self.is_reserved(identity(&found)) => {
                    self.reserved_and_reached.push(folder);
                    continue;
                }
                Ok(found) => {
                    let guard = guard.get_or_insert_with(|| self.guard_for(rules));
                    self.search(&folder, identity(&found), rules, guard, &mut pending)
                }
                Err(error) => Err(error),
            };
            let search = match searched {
                Ok(files) => Search::Done(files),
                Err(error) if error.kind() == ErrorKind::NotFound => Search::Absent,
                Err(error) => Search::Refused(error.to_string()),
            };
            self.record(folder, rules, search);
        }
    }

    fn record(&mut self, path: PathBuf, rules: Rules, search: Search) {
        self.places.push(Place { path, origin: rules.origin, search });
    }

    fn guard_for(&self, rules: Rules) -> Guard<'a> {
        let mut guard = self.guard();
        if let Some(Guarded { base, led_by }) = rules.guarded {
            guard.trust_above(base);
            led_by.inspect(|path| guard.trust_suppliers_of(path));
        }
        guard
    }

    fn is_reserved(&self, folder: Identity) -> bool {
        self.reserved.iter().flat_map(fs::metadata).any(|other| identity(&other) == folder)
    }

    /// Gives the number of entry files in the folder, and adds its subfolders to `pending`.
    fn search(
        &mut self,
        folder: &Path,
        identity: Identity,
        rules: Rules,
        guard: &mut Guard,
        pending: &mut Vec<PathBuf>,
    ) -> io::Result<usize> {
        if rules.guarded.is_some()
            && let Err(why) = guard.check(folder)
        {
            if rules.origin == Origin::User {
                self.add_switches(folder, rules, guard)?;
            }
            return Err(io::Error::other(why));
        }
        self.searched.insert(identity);
        let Listing { files, subfolders } = self.list(folder, rules.with_subfolders)?;
        pending.extend(subfolders.into_iter().rev());
        let count = files.len();
        self.candidates.reserve(count);
        for (file, is_regular) in files {
            if self.only.is_none_or(|only| only == file) {
                self.candidates.push(self.found(file, is_regular, rules, guard));
            }
        }
        Ok(count)
    }

    /// The user's own empty files supply no code, so they count even in a folder that isn't safe.
    fn add_switches(&mut self, folder: &Path, rules: Rules, guard: &mut Guard) -> io::Result<()> {
        let is_own =
            |path: &Path| fs::metadata(path).is_ok_and(|it| it.uid() == os::effective_user());
        for (file, is_regular) in self.list(folder, false)?.files {
            let candidate = (is_own(folder) && is_own(&file))
                .then(|| self.found(file, is_regular, rules, guard));
            self.candidates
                .extend(candidate.filter(|it| matches!(it.ruled_out, Some(Reason::Disabled(_)))));
        }
        Ok(())
    }

    /// The folder is closed before any file in it is opened, so one free descriptor is enough.
    fn list(&self, folder: &Path, with_subfolders: bool) -> io::Result<Listing> {
        let entries = fs::read_dir(folder)?.map_while(Result::ok);
        let mut entries: Vec<_> =
            entries.map(|it| (it.path(), it.file_type().is_ok_and(|it| it.is_file()))).collect();
        // By bytes, as `LC_ALL=C ls` does.
        entries.sort_unstable_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
        let mut listing = Listing::default();
        for (path, is_regular) in entries {
            if self.is_entry_file(&path) {
                listing.files.push((path, is_regular));
            } else if with_subfolders && !is_regular && path.is_dir() {
                listing.subfolders.push(path);
            }
        }
        Ok(listing)
    }

    fn found(&self, file: PathBuf, is_regular: bool, rules: Rules, guard: &mut Guard) -> Candidate {
        let libraries = match self.read(&file, is_regular, guard) {
            // An empty file supplies no code, so it counts whoever can write to it.
            Err(Reason::FileEmpty) if rules.origin == Origin::User => {
                Err(Reason::Disabled(file.clone()))
            }
            Ok(libraries) if rules.guarded.is_some() => self.vet(&file, libraries, guard),
            other => other,
        };
        Candidate::new(Some(file), libraries, rules.origin, Role::Found)
    }

    fn read(
        &self,
        file: &Path,
        is_regular: bool,
        guard: &mut Guard,
    ) -> Result<Vec<PathBuf>, Reason> {
        entry_file::read(file, is_regular)
            .map(|entry| meanings::of(entry, file, self.profile, guard))
    }

    /// The libraries that no other user can supply, provided that none can supply the file.
    fn vet(
        &self,
        file: &Path,
        mut libraries: Vec<PathBuf>,
        guard: &mut Guard,
    ) -> Result<Vec<PathBuf>, Reason> {
        const FIX: &str = "make it yours or root's and writable by nobody else, \
            or name the library in OCL_ICD_FILENAMES";
        let untrusted = |cause| Reason::Explained { cause, fix: FIX.into() };
        guard.check(file).map_err(untrusted)?;
        let mut check = |library: &PathBuf| {
            if !meanings::is_left_to_linker(library, self.profile) {
                guard.check(library)
            } else if library.iter().any(|step| step == "..") {
                // It leaves the loader's own folder, which is trusted as the loader is.
                self.profile.linker_finds(library).iter().try_for_each(|file| guard.check(file))
            } else {
                Ok(())
            }
        };
        libraries.first().map_or(Ok(()), &mut check).map_err(untrusted)?;
        let fallbacks = libraries.split_off(1.min(libraries.len()));
        libraries.extend(fallbacks.into_iter().filter(|library| check(library).is_ok()));
        Ok(libraries)
    }
}

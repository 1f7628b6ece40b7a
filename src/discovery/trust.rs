//! Decides whether another user could have put, or could replace, what a path leads to.
//!
//! This guards the places that only clmux reads. Their files are code that runs with the user's
//! rights, and no other loader has taught anyone to keep those places safe.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};

use crate::os;
use crate::os::profile::accounts::Accounts;
use crate::os::profile::{Administrators, Profile};
use crate::settings::Settings;

const ROOT: u32 = 0;
const GROUP_WRITES: u32 = 0o020;
const ANYONE_WRITES: u32 = 0o002;
const GROUP_ENTERS: u32 = 0o010;
const ANYONE_ENTERS: u32 = 0o001;
/// In a folder with this bit, such as `/tmp`, only an entry's owner can replace it.
const STICKY: u32 = 0o1000;
/// The kernel gives up after as many.
const MAX_LINKS: usize = 40;

/// Says what is wrong if anyone but root, the user and those who can change `in_use` could replace
/// what `path` leads to. `in_use` is a program or library that is already running.
pub fn check_for(in_use: &Path, path: &Path) -> Result<(), String> {
    let settings = Settings::read(&|_| None);
    let profile = settings.profile();
    let mut guard = Guard::new(&*profile, &settings.root);
    guard.trust_suppliers_of(in_use);
    guard.check(path)
}

pub(super) struct Guard<'a> {
    profile: &'a dyn Profile,
    root: &'a Path,
    users: Vec<u32>,
    groups: Vec<u32>,
    trusts_anyone: bool,
    /// The folders that need no further check, by their real paths.
    passed: BTreeSet<PathBuf>,
    administrators: OnceCell<Administrators>,
    accounts: OnceCell<Accounts>,
}

impl<'a> Guard<'a> {
    /// A guard that trusts root and the user.
    pub fn new(profile: &'a dyn Profile, root: &'a Path) -> Self {
        Self {
            profile,
            root,
            users: vec![ROOT, os::effective_user()],
            groups: vec![ROOT],
            trusts_anyone: false,
            passed: BTreeSet::new(),
            administrators: OnceCell::new(),
            accounts: OnceCell::new(),
        }
    }

    /// Passes the folders above a home folder or an installation. Whoever can change those can
    /// already replace the user's login scripts, or the program itself.
    pub fn trust_above(&mut self, folder: &Path) {
        if let Some(parent) = folder.parent().and_then(|parent| parent.canonicalize().ok()) {
            self.passed.extend(parent.ancestors().map(PathBuf::from));
        }
    }

    /// Trusts those who can change a program, library or environment that is already in use.
    pub fn trust_suppliers_of(&mut self, path: &Path) {
        let Ok(metadata) = fs::metadata(path) else { return };
        let Ok(real) = path.canonicalize() else { return };
        let above: Vec<_> = real.ancestors().skip(1).flat_map(fs::metadata).collect();
        let is_closed = |it: &Metadata| it.mode() & (GROUP_WRITES | ANYONE_WRITES) == 0;
        let adds_nobody = self.users.contains(&metadata.uid())
            && is_closed(&metadata)
            && above.first().is_none_or(is_closed);
        // Anyone may have put a file in the place of one that was removed while in use.
        if adds_nobody || os::is_replaced(path, &real) {
            return;
        }
        self.users.push(metadata.uid());
        // The right to write is no use to those who can't enter a folder on the way.
        let reaches = |group: Option<u32>| {
            above.iter().all(|folder| {
                let enters = if group == Some(folder.gid()) { GROUP_ENTERS } else { ANYONE_ENTERS };
                folder.mode() & enters != 0
            })
        };
        let folder = above.first().filter(|_| metadata.is_file());
        let allows = |it: &Metadata, writes| it.mode() & (writes | STICKY) == writes;
        self.trusts_anyone = allows(&metadata, ANYONE_WRITES)
            && folder.is_some_and(|it| allows(it, ANYONE_WRITES))
            && reaches(None);
        let shared = [&metadata].into_iter().chain(folder).filter(|it| allows(it, GROUP_WRITES));
        self.groups.extend(shared.map(Metadata::gid).filter(|&group| reaches(Some(group))));
    }

    /// Checks every path that the dynamic linker could make of this one.
    pub fn check(&mut self, path: &Path) -> Result<(), String> {
        if self.trusts_anyone {
            return Ok(());
        }
        self.follow(path)?;
        self.profile.expansions(path).iter().try_for_each(|path| self.follow(path))
    }

    /// Follows the path as the kernel would, and says what is wrong with the first unsafe step.
    fn follow(&mut self, path: &Path) -> Result<(), String> {
        let backwards = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<_>>();
        let mut steps = backwards(&path::absolute(path).map_err(|error| error.to_string())?);
        let (mut here, mut links) = (PathBuf::new(), 0);
        while let Some(step) = steps.pop() {
            if step == ".." {
                here.pop();
                continue;
            }
            let next = here.join(step);
            if !self.passed.contains(&next) {
                // Nothing is there, and nothing can appear unless others may write to `here`.
                let Ok(metadata) = fs::symlink_metadata(&next) else { break };
                self.check_owner(&next, &metadata)?;
                if metadata.is_symlink() {
                    links += 1;
                    let target = fs::read_link(&next).ok().filter(|_| links <= MAX_LINKS);
                    steps.extend(backwards(&target.ok_or_else(|| {
                        format!("{} is a loop of symbolic links", next.display())
                    })?));
                    continue;
                }
                if !metadata.is_dir() {
                    return self.check_writers(&next, &metadata);
                }
                if metadata.mode() & STICKY == 0 {
                    self.check_writers(&next, &metadata)?;
                }
                self.passed.insert(next.clone());
            }
            here = next;
        }
        // A sticky folder is safe to pass through, but others can still add to it.
        fs::metadata(&here).map_or(Ok(()), |metadata| self.check_writers(&here, &metadata))
    }

    fn check_owner(&self, path: &Path, metadata: &Metadata) -> Result<(), String> {
        let owner = metadata.uid();
        if self.users.contains(&owner) || self.administrators().user == Some(owner) {
            return Ok(());
        }
        Err(format!("{} belongs to another user (uid {owner})", path.display()))
    }

    fn check_writers(&self, path: &Path, metadata: &Metadata) -> Result<(), String> {
        let (mode, group) = (metadata.mode(), metadata.gid());
        if mode & ANYONE_WRITES != 0 {
            Err(format!("any user can write to {}", path.display()))
        } else if mode & GROUP_WRITES != 0 && !self.trusts_group(group) {
            Err(format!("other users (gid {group}) can write to {}", path.display()))
        } else {
            Ok(())
        }
    }

    fn trusts_group(&self, group: u32) -> bool {
        self.groups.contains(&group)
            || self.administrators().group == Some(group)
            || self
                .accounts
                .get_or_init(|| Accounts::read(self.root))
                .is_private(group, &self.users)
    }

    fn administrators(&self) -> &Administrators {
        self.administrators.get_or_init(|| self.profile.administrators())
    }
}

//! Works out which libraries the name in an `.icd` or `.lay` file may mean.
//!
//! The other loaders hand the name to the dynamic linker as it stands, so that is always one of its
//! meanings. clmux also looks beside the file, so that a folder can be moved with its drivers.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::entry_file::Entry;
use super::trust::Guard;
use crate::os;
use crate::os::profile::{Profile, VENDORS_IN_PREFIX};

/// conda replaces this with the prefix when it installs a package. pip doesn't, and Intel's CPU
/// runtime is the same package in both.
const CONDA_PLACEHOLDER: &str = "/opt/anaconda1anaconda2anaconda3";

/// There is always at least one, and the best comes first.
pub fn of(entry: Entry, file: &Path, profile: &dyn Profile, guard: &mut Guard) -> Vec<PathBuf> {
    let Entry { name, untrimmed, may_be_linked } = entry;
    let prefix = || prefix_holding(file);
    let mut meanings = if let Ok(rest) = name.strip_prefix(CONDA_PLACEHOLDER) {
        prefix().map(|prefix| prefix.join(rest)).into_iter().chain([name.clone()]).collect()
    } else if name.is_absolute() {
        vec![name]
    } else if let Some(rest) = after_linker_token(&name, profile) {
        // The token stands for the loader's folder, and clmux may be elsewhere than the loader
        // that came with the file.
        let in_prefix = in_lib_of_prefix(rest, file, guard);
        [name].into_iter().chain(in_prefix).collect()
    } else {
        of_relative(name, file, may_be_linked, guard)
    };
    meanings.extend(untrimmed.filter(|library| library.exists()));
    meanings
}

fn of_relative(name: PathBuf, file: &Path, may_be_linked: bool, guard: &mut Guard) -> Vec<PathBuf> {
    let beside = |file: &Path| {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.unwrap_or(".".as_ref()).join(&name)
    };
    let beside_target = || {
        (may_be_linked && file.is_symlink())
            .then(|| file.canonicalize().ok())
            .flatten()
            .map(|file| beside(&file))
    };
    let exists = |library: &PathBuf| library.exists();
    let nearby = Some(beside(file)).filter(exists).or_else(|| beside_target().filter(exists));
    if is_bare(&name) {
        // conda's loader has its prefix's `lib` at the head of its own search path.
        let may_be_in_prefix =
            may_be_linked || !file.starts_with(Path::new("/").join(VENDORS_IN_PREFIX));
        let in_prefix = may_be_in_prefix.then(|| in_lib_of_prefix(&name, file, guard)).flatten();
        return nearby.into_iter().chain(in_prefix).chain([name]).collect();
    }
    // The linker takes a relative path from the working directory, which may be anybody's.
    let is_safe_here = !os::is_privileged() && guard.check(&name).is_ok();
    [nearby.unwrap_or_else(|| beside(file))]
        .into_iter()
        .chain(is_safe_here.then_some(name))
        .collect()
}

/// The library of this name in the prefix that holds the file, unless a stranger could supply it.
fn in_lib_of_prefix(name: &Path, file: &Path, guard: &mut Guard) -> Option<PathBuf> {
    let library = prefix_holding(file)?.join("lib").join(name);
    let owner = library.metadata().ok()?.uid();
    let is_own = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.uid() == owner);
    let is_closed = |path: &Path| path.metadata().is_ok_and(|it| it.mode() & 0o002 == 0);
    let mut steps = library.ancestors().take(2);
    let comes_with_file = is_own(file) && steps.all(|step| is_own(step) && is_closed(step));
    (comes_with_file || guard.check(&library).is_ok()).then_some(library)
}

/// `P` for a file under `P/etc/OpenCL/vendors`, or for a link to such a file.
fn prefix_holding(file: &Path) -> Option<PathBuf> {
    let prefix = |file: PathBuf| {
        let vendors = file.ancestors().find(|folder| folder.ends_with(VENDORS_IN_PREFIX))?;
        vendors.ancestors().nth(3).map(PathBuf::from)
    };
    file.canonicalize().ok().and_then(prefix).or_else(|| prefix(std::path::absolute(file).ok()?))
}

fn after_linker_token<'a>(name: &'a Path, profile: &dyn Profile) -> Option<&'a Path> {
    profile.linker_tokens().iter().find_map(|token| name.strip_prefix(token).ok())
}

pub fn is_bare(name: &Path) -> bool {
    !name.as_os_str().as_bytes().contains(&b'/')
}

/// Whether only the dynamic linker can tell which file the name means.
pub fn is_left_to_linker(name: &Path, profile: &dyn Profile) -> bool {
    is_bare(name) || after_linker_token(name, profile).is_some()
}

/// The files that exist and that the name may lead to.
pub fn files_of(name: &Path, profile: &dyn Profile) -> Vec<PathBuf> {
    if is_left_to_linker(name, profile) {
        profile.linker_finds(name)
    } else {
        let paths = [name.into()].into_iter().chain(profile.expansions(name));
        paths.filter(|path| path.exists()).collect()
    }
}

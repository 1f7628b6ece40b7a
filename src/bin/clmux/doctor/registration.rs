//! The advice that adds a driver to the search, or takes one out of it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clmux::report::Origin;

use super::diagnosis::Entry;
use super::disk;
use super::families::Family;
use super::findings::{Cure, Finding};
use super::permissions::is_allowed;
use super::trials::{Inquiry, Trial};
use crate::shell::{self, quote};
use crate::user_file;

/// A driver of this family that is on disk, although nothing names it. One that has no device
/// counts only if it `is_expected` to have one, because its maker's GPU is there.
pub fn unregistered(inquiry: &Inquiry, family: &Family, is_expected: bool) -> Option<Finding> {
    let on_disk = |start| disk::libraries(&inquiry.search.settings, &format!("{start}*"));
    let (library, trial) = best_of(inquiry, family.libraries.iter().flat_map(on_disk))?;
    let cause = format!("it is installed as {}, but no .icd file names it", library.display());
    let finding = register(inquiry, family.name.as_ref(), &library, cause);
    (is_expected || !trial.devices.is_empty()).then(|| finding.with_details([trial.proof()]))
}

/// For a driver whose file names a library that isn't there, the place where that library is.
pub fn moved(inquiry: &Inquiry, driver: &Entry) -> Option<Finding> {
    let (settings, named) = (&inquiry.search.settings, driver.library()?);
    // An upgrade may have changed the number after `.so`, as well as the folder.
    let pattern = format!("{}.so*", named.file_prefix()?.to_str()?);
    let (library, trial) = best_of(inquiry, disk::libraries(settings, &pattern))?;
    let cause =
        format!("{} was not found, but the driver is at {}", named.display(), library.display());
    let source = &driver.candidate.source;
    let mut finding = register(inquiry, &source.name, &library, cause.clone());
    if let Some(file) = source.file.as_ref().filter(|_| finding.cure.is_none()) {
        let sudo = if is_allowed(file, libc::W_OK) { "" } else { "sudo " };
        let command =
            format!("printf '%s\\n' {} | {sudo}tee {} >/dev/null", quote(&library), quote(file));
        finding = Finding::new(driver.subject(), cause, "correct its file").with_command(command);
    }
    Some(finding.with_details([trial.proof()]))
}

/// The first library that gives a device, or else the first that loads as a driver.
fn best_of(
    inquiry: &Inquiry,
    libraries: impl IntoIterator<Item = PathBuf>,
) -> Option<(PathBuf, Trial)> {
    let mut idle = None;
    for library in libraries {
        let trial = inquiry.try_library(&library);
        if !trial.devices.is_empty() {
            return Some((library, trial));
        }
        idle = idle.or(trial.loads().then_some((library, trial)));
    }
    idle
}

fn register(inquiry: &Inquiry, name: &OsStr, library: &Path, cause: String) -> Finding {
    let subject = format!("Driver {}", name.display());
    let Some(cure) = cure(inquiry, name, Some(library)) else {
        let list = inquiry.search.settings.filenames.iter().map(AsRef::as_ref).chain([library]);
        let list = std::env::join_paths(list).unwrap_or_default();
        return Finding::new(subject, cause, "name it in OCL_ICD_FILENAMES")
            .with_command(format!("export OCL_ICD_FILENAMES={}", quote(list)));
    };
    let (folder, file) = (quote(cure.file.parent().unwrap_or(&cure.file)), quote(&cure.file));
    let command =
        format!("(umask 022; mkdir -p {folder}; printf '%s\\n' {} >>{file})", quote(library));
    let fix = "register it in your own folder; loaders other than clmux need the file in /etc/OpenCL/vendors";
    Finding { cure: Some(cure), ..Finding::new(subject, cause, fix).with_command(command) }
}

/// A new file in the user's folder, if that folder is read and the name is free.
fn cure(inquiry: &Inquiry, name: &OsStr, library: Option<&Path>) -> Option<Cure> {
    let search = inquiry.search;
    let folder = search.settings.user_folder.as_ref().filter(|_| search.replaced_by().is_none())?;
    let file = user_file::path(folder, name);
    let is_free = file.symlink_metadata().is_err();
    is_free.then(|| Cure { name: name.into(), file, library: library.map(Into::into) })
}

/// The way to do without a driver, and the same for `--fix` where that is an empty file.
pub fn switch_off(inquiry: &Inquiry, driver: &Entry) -> (String, Option<Cure>) {
    let (candidate, search) = (&driver.candidate, inquiry.search);
    // `clmux disable` takes every driver that answers to the name.
    let is_shared = |name: &OsStr| {
        inquiry.diagnosis.drivers.iter().any(|other| {
            [other.candidate.lasting_name(), &other.candidate.source.name].contains(&name)
                && other.candidate.source != candidate.source
                && other.file.is_some()
                && !other.outcome.verdict.is_by_choice()
        })
    };
    let names = [candidate.lasting_name(), &candidate.source.name];
    let name = names.into_iter().find(|name| !is_shared(name) || driver.file.is_none());
    match name.filter(|_| candidate.source.origin != Origin::User) {
        None => (unname(driver), None),
        Some(name) if candidate.can_be_hidden() && search.replaced_by().is_none() => {
            (shell::clmux("disable", name), cure(inquiry, name, None))
        }
        Some(_) => (exclude(inquiry, &[driver]), None),
    }
}

/// The command that keeps drivers out of the programs that one shell starts.
pub fn exclude(inquiry: &Inquiry, drivers: &[&Entry]) -> String {
    let mut patterns = inquiry.search.settings.drivers.clone();
    patterns.extend(drivers.iter().map(|driver| format!("!{}", driver.name)));
    format!("export CLMUX_DRIVERS={}", quote(patterns.join(",")))
}

pub fn unname(entry: &Entry) -> String {
    match &entry.candidate.source.file {
        Some(file) if entry.candidate.can_be_hidden() => format!("remove {}", quote(file)),
        _ => format!("take it out of {}", entry.origin),
    }
}

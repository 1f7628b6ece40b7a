//! Android: where phones keep their driver, and what its failures mean there.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Profile, built_in};
use crate::api::status::{CL_INVALID_VALUE, Status};
use crate::discovery::entry_file::is_bare;
use crate::discovery::folders::{Finder, Trust, in_name_order};
use crate::discovery::{Candidate, Role};
use crate::os::{Access, OpenError};
use crate::report::{Note, Origin, Reason};
use crate::settings::Settings;

/// By the process's word size: a 32-bit one may run on a 64-bit system.
const LIB: &str = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };
const PARTITIONS: [&str; 4] = ["vendor", "odm", "system/vendor", "system"];
const ICD_FOLDERS: [&str; 3] = [
    "vendor/Khronos/OpenCL/vendors",
    "system/vendor/Khronos/OpenCL/vendors",
    "vendor/etc/opencl/drivers",
];

pub fn profile(settings: &Settings) -> Profile {
    let folders = PARTITIONS.map(|partition| settings.root.join(partition).join(LIB));
    let everywhere = |names: &[&str]| -> Vec<_> {
        names
            .iter()
            .flat_map(|name| folders.iter().map(move |folder| built_in(folder.join(name))))
            .collect()
    };
    let groups = [
        everywhere(&["libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so"]),
        icd_files(settings, &folders[0]),
        everywhere(&["libOpenCL_adreno.so", "egl/libGLES_mali.so"]),
        mali_by_chip(&folders[0].join("egl")),
        everywhere(&["libPVROCL.so", "libSGPUOpenCL.so", "libmali.so"]),
    ];
    // Apps keep to the one route that Android supports for them.
    let access = if settings.is_android_app() { Access::Plain } else { Access::Sphal };
    let as_vendor = |candidate| Candidate { role: Role::AndroidVendor, access, ..candidate };
    Profile {
        prefix: settings.termux_prefix.clone(),
        folders: Vec::new(),
        name: "android",
        built_in: groups.into_iter().flatten().map(as_vendor).collect(),
        stand_in: Some("*/opt/vendor/*"),
    }
}

/// Their libraries get absolute paths: the bare name `libOpenCL.so` would be us.
fn icd_files(settings: &Settings, vendor_folder: &Path) -> Vec<Candidate> {
    let mut finder = Finder::new("icd");
    for folder in ICD_FOLDERS {
        finder.folder(&settings.root.join(folder), Origin::BuiltIn, Trust::Anyone);
    }
    let libraries =
        finder.candidates.iter_mut().filter_map(|candidate| candidate.source.library.as_mut());
    for library in libraries.filter(|library| is_bare(library)) {
        *library = vendor_folder.join(&library);
    }
    finder.candidates
}

/// MediaTek puts the driver in a folder named for the chip.
fn mali_by_chip(egl: &Path) -> Vec<Candidate> {
    let entries = fs::read_dir(egl).into_iter().flatten().map_while(Result::ok);
    let chips = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    in_name_order(chips.map(|chip| chip.path().join("libGLES_mali.so"))).map(built_in).collect()
}

pub fn explain(settings: &Settings, candidate: &Candidate, reason: Reason) -> Reason {
    match reason {
        Reason::ListingFailed(Status(CL_INVALID_VALUE)) => Reason::AdrenoNotStarted,
        Reason::Open(OpenError::PermissionDenied) => Reason::DeniedByPolicy,
        Reason::Open(OpenError::Inaccessible) if settings.is_android_app() => {
            let library = candidate.source.library.as_deref().and_then(Path::file_name);
            let name = library.unwrap_or_default().to_string_lossy();
            if is_public(settings, &name) {
                Reason::NotDeclared(name.into())
            } else {
                Reason::NotPublic
            }
        }
        _ => reason,
    }
}

/// Without the list, assume so: declaring a library is the one thing that an app can try.
fn is_public(settings: &Settings, name: &str) -> bool {
    let list = fs::read_to_string(settings.root.join("vendor/etc/public.libraries.txt"));
    list.map_or(true, |list| list.lines().any(|line| line.split_whitespace().next() == Some(name)))
}

/// A vendor folder there replaces every program's libraries; Termux's replaces the driver's.
pub fn harmful_linker_path(settings: &Settings) -> Option<Note> {
    let is_harmful = |folder: &&PathBuf| {
        PARTITIONS.iter().any(|partition| folder.starts_with(settings.root.join(partition)))
            || settings.termux_prefix.as_ref().is_some_and(|prefix| **folder == prefix.join("lib"))
    };
    let folder = settings.linker_path.iter().find(is_harmful)?.display();
    let problem =
        format!("LD_LIBRARY_PATH has {folder}, which mixes the vendor's libraries with others");
    Some(Note::new(problem, "unset LD_LIBRARY_PATH; clmux finds the driver without it"))
}

//! Android: where phones keep their driver, and what its failures mean there.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::facts::{BuiltIn, Failure, Machine, Note, Profile, Spot};
use crate::api::status::{CL_INVALID_VALUE, Status};
use crate::os::{Access, OpenError};

/// It follows the process's word size, since a 32-bit program may run on a 64-bit phone.
const LIB: &str = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };
const PARTITIONS: [&str; 4] = ["vendor", "odm", "system/vendor", "system"];
const ICD_FOLDERS: [&str; 3] = [
    "vendor/Khronos/OpenCL/vendors",
    "system/vendor/Khronos/OpenCL/vendors",
    "vendor/etc/opencl/drivers",
];
const MALI: &str = "libGLES_mali.so";

pub const DRIVER_NAME: &str = "android";
/// What a Termux user can do when the phone's own driver is missing or broken.
pub const OTHER_DRIVERS: &str =
    "use clvk (pkg install clvk), which runs on Vulkan, or PoCL (pkg install pocl) on the CPU";

pub struct Android<'a>(pub Machine<'a>);

/// Whether the program is an app, as against an executable in Termux or under adb.
pub fn is_app(program: Option<&Path>) -> bool {
    let name = program.and_then(Path::file_name).unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"app_process")
}

impl Android<'_> {
    fn is_in_firmware(&self, path: &Path) -> bool {
        PARTITIONS.iter().any(|partition| path.starts_with(self.0.root.join(partition)))
    }

    fn termux_libraries(&self) -> Option<PathBuf> {
        self.0.termux_prefix.map(|prefix| prefix.join("lib"))
    }

    /// Whether a name with no slash is that of a vendor library, and of none of the user's own.
    fn only_vendor_has(&self, name: &Path) -> bool {
        let has_it = |folder: PathBuf| folder.join(name).exists();
        let vendor = ["vendor", "odm"].map(|partition| self.0.root.join(partition).join(LIB));
        let mut own = self.0.linker_path.iter().cloned().chain(self.termux_libraries());
        vendor.into_iter().flat_map(|folder| [folder.join("egl"), folder]).any(has_it)
            && !own.any(|folder| !self.is_in_firmware(&folder) && has_it(folder))
    }

    /// If the list can't be read, assume so: declaring a library is all that an app can try.
    fn is_public(&self, name: &str) -> bool {
        let list = fs::read_to_string(self.0.root.join("vendor/etc/public.libraries.txt"));
        list.map_or(true, |list| {
            list.lines().any(|line| line.split_whitespace().next() == Some(name))
        })
    }

    fn explain_to_app(&self, library: &Path) -> Note {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        if self.is_public(&name) {
            Note::new(
                format!("{name} is not declared in the app's manifest"),
                format!(
                    "add <uses-native-library android:name=\"{name}\" android:required=\"false\"/> \
                     inside <application> in AndroidManifest.xml"
                ),
            )
        } else {
            Note::new(
                "the library is not public, so apps may not open it",
                "none in an app: only the phone's maker can add it to public.libraries.txt",
            )
        }
    }

    /// Nobody can install or replace a part of the firmware, so this is all that is left to try.
    fn firmware_fix(&self) -> String {
        let update = "only a system update can change the phone's own driver";
        if is_app(self.0.program) {
            format!("{update}; adb logcat may show what it lacks")
        } else if self.harmful_folder().is_some() {
            "unset LD_LIBRARY_PATH, which can keep the driver from its own libraries".into()
        } else {
            format!("{update}; `logcat -d` may show what it lacks. Meanwhile, {OTHER_DRIVERS}")
        }
    }

    /// A vendor folder in `LD_LIBRARY_PATH` replaces every program's libraries, and Termux's folder
    /// there replaces the driver's.
    fn harmful_folder(&self) -> Option<&PathBuf> {
        let termux = self.termux_libraries();
        self.0.linker_path.iter().find(|&it| self.is_in_firmware(it) || Some(it) == termux.as_ref())
    }
}

impl Profile for Android<'_> {
    fn folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn built_in(&self) -> Vec<BuiltIn> {
        let root = self.0.root;
        let folders = distinct(PARTITIONS.map(|partition| root.join(partition).join(LIB)));
        let everywhere = |names: &[&str]| -> Vec<_> {
            names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name))).collect()
        };
        let front_ends = everywhere(&["libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so"]);
        // Their libraries get absolute paths, because the bare name `libOpenCL.so` would be clmux.
        let registered = distinct(ICD_FOLDERS.map(|folder| root.join(folder)))
            .into_iter()
            .map(|folder| Spot::Registered { folder, libraries: folders[0].clone() });
        let mali = [everywhere(&[&format!("egl/{MALI}")]), mali_by_chip(&folders[0].join("egl"))];
        let drivers = [
            everywhere(&["libOpenCL_adreno.so"]),
            distinct(mali.concat()),
            everywhere(&["libPVROCL.so", "libSGPUOpenCL.so", "libmali.so"]),
        ];
        let spots = (front_ends.into_iter().map(Spot::Library))
            .chain(registered)
            .chain(drivers.into_iter().flatten().map(Spot::Library));
        vec![BuiltIn {
            name: DRIVER_NAME,
            spots: spots.collect(),
            stand_in: Some("*/opt/vendor/*"),
        }]
    }

    fn prefix(&self) -> Option<(&'static str, PathBuf)> {
        Some(("PREFIX", self.0.termux_prefix?.into()))
    }

    fn firmware_access(&self, library: &Path) -> Option<Access> {
        let is_firmware = if library.parent() == Some("".as_ref()) {
            self.only_vendor_has(library)
        } else {
            self.is_in_firmware(library)
                || library.canonicalize().is_ok_and(|real| self.is_in_firmware(&real))
        };
        // Apps keep to the one route that Android supports for them.
        is_firmware.then_some(if is_app(self.0.program) { Access::Plain } else { Access::Sphal })
    }

    fn explain(&self, library: &Path, failure: Failure, cause: String) -> Option<Note> {
        let cause = match failure {
            Failure::Open(OpenError::Inaccessible) if is_app(self.0.program) => {
                return Some(self.explain_to_app(library));
            }
            Failure::Open(OpenError::PermissionDenied) => {
                return Some(Note::new(
                    "permission denied: SELinux keeps this process from the library",
                    "none without root: the firmware decides who may read it",
                ));
            }
            Failure::Listing(Status(CL_INVALID_VALUE)) => {
                "it answers -30, as Adreno does when a part such as libCB.so fails to load".into()
            }
            _ => cause,
        };
        Some(Note::new(cause, self.firmware_fix()))
    }

    fn warnings(&self) -> Vec<Note> {
        let warn = |folder: &PathBuf| {
            let folder = folder.display();
            Note::new(
                format!(
                    "LD_LIBRARY_PATH has {folder}, which mixes the vendor's libraries with others"
                ),
                "unset LD_LIBRARY_PATH; clmux finds the driver without it",
            )
        };
        self.harmful_folder().map(warn).into_iter().collect()
    }
}

/// Drops each path that leads where an earlier one does, as `/system/vendor` leads to `/vendor`.
/// One that can't be examined stays, since a process may be allowed to open what it can't examine.
fn distinct(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    let is_new =
        |path: &PathBuf| path.metadata().map_or(true, |it| seen.insert((it.dev(), it.ino())));
    paths.into_iter().filter(is_new).collect()
}

/// MediaTek puts the driver in a folder named for the chip.
fn mali_by_chip(egl: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(egl).into_iter().flatten().map_while(Result::ok);
    let chips =
        entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir()) || it.path().is_dir());
    let mut libraries: Vec<_> = chips.map(|chip| chip.path().join(MALI)).collect();
    libraries.sort_unstable();
    libraries
}

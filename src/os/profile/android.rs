//! Android: where phones keep their driver, and what its failures mean there.

use std::fs;
use std::path::{Path, PathBuf};

use super::facts::{Advice, BuiltIn, Failure, Machine, Profile, Spot};
use crate::api::status::{CL_INVALID_VALUE, Status};
use crate::os::{Access, OpenError};

/// By the process's word size: a 32-bit one may run on a 64-bit system.
const LIB: &str = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };
const PARTITIONS: [&str; 4] = ["vendor", "odm", "system/vendor", "system"];
const ICD_FOLDERS: [&str; 3] = [
    "vendor/Khronos/OpenCL/vendors",
    "system/vendor/Khronos/OpenCL/vendors",
    "vendor/etc/opencl/drivers",
];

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

    /// Without the list, assume so: declaring a library is the one thing that an app can try.
    fn is_public(&self, name: &str) -> bool {
        let list = fs::read_to_string(self.0.root.join("vendor/etc/public.libraries.txt"));
        list.map_or(true, |list| {
            list.lines().any(|line| line.split_whitespace().next() == Some(name))
        })
    }

    fn explain_to_app(&self, library: &Path) -> Advice {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        if self.is_public(&name) {
            Advice::new(
                format!("{name} is not declared in the app's manifest"),
                format!(
                    "add <uses-native-library android:name=\"{name}\" android:required=\"false\"/> \
                     inside <application> in AndroidManifest.xml"
                ),
            )
        } else {
            Advice::new(
                "the library is not public, so apps may not open it",
                "none in an app: only the phone's maker can add it to public.libraries.txt",
            )
        }
    }
}

impl Profile for Android<'_> {
    fn folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn built_in(&self) -> Vec<BuiltIn> {
        let folders = PARTITIONS.map(|partition| self.0.root.join(partition).join(LIB));
        let everywhere = |names: &[&str]| -> Vec<_> {
            let in_each = |name| folders.iter().map(move |folder| Spot::Library(folder.join(name)));
            names.iter().flat_map(in_each).collect()
        };
        // Their libraries get absolute paths: the bare name `libOpenCL.so` would be us.
        let registered = ICD_FOLDERS.map(|folder| Spot::Registered {
            folder: self.0.root.join(folder),
            libraries: folders[0].clone(),
        });
        let groups = [
            everywhere(&["libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so"]),
            registered.into(),
            everywhere(&["libOpenCL_adreno.so", "egl/libGLES_mali.so"]),
            mali_by_chip(&folders[0].join("egl")),
            everywhere(&["libPVROCL.so", "libSGPUOpenCL.so", "libmali.so"]),
        ];
        let spots = groups.into_iter().flatten().collect();
        vec![BuiltIn { name: "android", spots, stand_in: Some("*/opt/vendor/*") }]
    }

    fn prefix(&self) -> Option<(&'static str, PathBuf)> {
        Some(("PREFIX", self.0.termux_prefix?.into()))
    }

    fn firmware_access(&self, library: &Path) -> Option<Access> {
        // Apps keep to the one route that Android supports for them.
        let access = if is_app(self.0.program) { Access::Plain } else { Access::Sphal };
        self.is_in_firmware(library).then_some(access)
    }

    fn explain(&self, library: &Path, failure: Failure) -> Option<Advice> {
        match failure {
            Failure::Listing(Status(CL_INVALID_VALUE)) => Some(Advice::new(
                "it answers -30, as Adreno does when a part such as libCB.so fails to load",
                "unset LD_LIBRARY_PATH; logcat names the library that failed",
            )),
            Failure::Open(OpenError::PermissionDenied) => Some(Advice::new(
                "permission denied: SELinux keeps this process from the library",
                "none without root: the firmware decides who may read it",
            )),
            Failure::Open(OpenError::Inaccessible) if is_app(self.0.program) => {
                Some(self.explain_to_app(library))
            }
            _ => None,
        }
    }

    /// A vendor folder there replaces every program's libraries; Termux's replaces the driver's.
    fn warnings(&self) -> Vec<Advice> {
        let is_harmful = |folder: &&PathBuf| {
            self.is_in_firmware(folder)
                || self.0.termux_prefix.is_some_and(|prefix| **folder == prefix.join("lib"))
        };
        let warn = |folder: &PathBuf| {
            let folder = folder.display();
            Advice::new(
                format!(
                    "LD_LIBRARY_PATH has {folder}, which mixes the vendor's libraries with others"
                ),
                "unset LD_LIBRARY_PATH; clmux finds the driver without it",
            )
        };
        self.0.linker_path.iter().find(is_harmful).map(warn).into_iter().collect()
    }
}

/// MediaTek puts the driver in a folder named for the chip.
fn mali_by_chip(egl: &Path) -> Vec<Spot> {
    let entries = fs::read_dir(egl).into_iter().flatten().map_while(Result::ok);
    let chips = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    let mut libraries: Vec<_> = chips.map(|chip| chip.path().join("libGLES_mali.so")).collect();
    libraries.sort_unstable();
    libraries.into_iter().map(Spot::Library).collect()
}

//! Sets up and compares the folders that the installer works on.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::setting;
use crate::support::{Run, build};

/// Every path below a folder, with its mode and link target, and every file's checksum.
pub fn snapshot(folder: &Path) -> Vec<String> {
    let listing = Run::new("find").arg(folder).args(["-printf", "%P %M %l\n"]);
    let listing = listing.args(["-type", "f", "-exec", "cksum", "{}", "+"]).succeeds().stdout;
    let mut lines: Vec<_> = listing.lines().map(String::from).collect();
    lines.sort();
    lines
}

pub fn write(path: PathBuf, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Writes a script, and gives a `PATH` in which it comes first.
pub fn path_with_stand_in(tool: PathBuf, script: &str) -> String {
    write(tool.clone(), format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    format!("{}:/usr/bin:/bin", tool.parent().unwrap().display())
}

/// Debian's ocl-icd under the names of an old Khronos loader, and files that name their prefix.
pub fn install_another_loader(prefix: &Path) {
    let library = fs::read(build::system_library("libOpenCL.so.1")).unwrap();
    write(prefix.join("lib/libOpenCL.so.1.2"), library);
    symlink("libOpenCL.so.1.2", prefix.join("lib/libOpenCL.so.1")).unwrap();
    symlink("libOpenCL.so.1", prefix.join("lib/libOpenCL.so")).unwrap();
    for file in OTHERS_BUILD_FILES {
        write(prefix.join(file), setting("prefix", prefix));
    }
}

pub const OTHERS_BUILD_FILES: [&str; 3] = [
    "lib/pkgconfig/OpenCL.pc",
    "share/cmake/OpenCLICDLoader/OpenCLICDLoaderConfig.cmake",
    "share/cmake/OpenCLICDLoader/OpenCLICDLoaderTargets.cmake",
];

/// The start of a library for this processor, which is all that the installer reads.
pub fn header(processor: &str) -> Vec<u8> {
    let elf = |class, machine| [b"\x7fELF", &[class, 1][..], &[0; 12], &[machine, 0]].concat();
    match processor {
        "linux-x86_64" => elf(2, 62),
        "linux-aarch64" => elf(2, 183),
        "linux-i686" => elf(1, 3),
        "macos-x86_64" => b"\xcf\xfa\xed\xfe\x07\0\0\x01".into(),
        "macos-arm64" => b"\xcf\xfa\xed\xfe\x0c\0\0\x01".into(),
        "macos-universal" => b"\xca\xfe\xba\xbe\0\0\0\x02".into(),
        _ => panic!("{processor}"),
    }
}

/// A small build with a command that doesn't run here, as `CLMUX_BUILT=FOLDER`.
pub fn foreign_build(folder: &Path, processor: &str) -> String {
    let library = if processor.starts_with("macos") { "libOpenCL.dylib" } else { "libOpenCL.so" };
    for name in [library, "clmux"] {
        write(folder.join(name), [header(processor), b"\0CLMUX_LOG".into()].concat());
    }
    setting("CLMUX_BUILT", folder)
}

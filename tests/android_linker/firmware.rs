//! What the test was given, and what is built from it once.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::support::build;

pub struct Firmware {
    pub system: PathBuf,
    pub vendor: PathBuf,
    pub libc: PathBuf,
    /// `lib` or `lib64`.
    pub lib: &'static str,
    /// `linker` or `linker64`.
    pub linker: &'static str,
    /// qemu's name for the processor.
    pub processor: &'static str,
    /// The folder that has our `libOpenCL.so` and `clmux`.
    pub release: PathBuf,
}

pub static FIRMWARE: LazyLock<Firmware> = LazyLock::new(|| {
    let folder = |name| {
        let value = env::var_os(name).unwrap_or_else(|| panic!("set {name}: see docs/android.md"));
        fs::canonicalize(value).unwrap_or_else(|error| panic!("{name}: {error}"))
    };
    let (system, vendor) = (folder("CLMUX_ANDROID_SYSTEM"), folder("CLMUX_ANDROID_VENDOR"));
    let target = env::var("CLMUX_ANDROID_TARGET").unwrap_or("aarch64-linux-android".into());
    let (processor, debian_name, lib, linker) = match target.as_str() {
        "aarch64-linux-android" => ("aarch64", "arm64", "lib64", "linker64"),
        "armv7-linux-androideabi" => ("arm", "armel", "lib", "linker"),
        "x86_64-linux-android" => ("x86_64", "amd64", "lib64", "linker64"),
        _ => panic!("{target} is not one of the Android targets"),
    };
    let headers = format!("libc6-dev-{debian_name}-cross");
    build::provide(&["packages", "binutils", "bubblewrap", "clang", "lld", "qemu-user-static"]);
    build::provide(&["packages", "opencl-c-headers", &headers]);

    let root = Path::new(build::ROOT);
    build::tool(
        Command::new("make").current_dir(root).args(["cross", &format!("TARGET={target}")]),
    );
    let release = Path::new(build::SCRATCH).with_file_name(&target).join("release");
    let libc = libc_in(&system, lib);
    // SAFETY: only Rust reads this process's environment, which it does under a lock.
    unsafe {
        env::set_var("CLMUX_TEST_LOADER", release.join("libOpenCL.so"));
        env::set_var("CLMUX_TEST_CC", root.join("tests/android_linker/cc"));
        env::set_var("CLMUX_ANDROID_TARGET", target);
        env::set_var("CLMUX_ANDROID_LIBC", &libc);
    }
    Firmware { system, vendor, libc, lib, linker, processor, release }
});

/// From Android 10, the usual path is a link that resolves only on the phone.
fn libc_in(system: &Path, lib: &str) -> PathBuf {
    let for_booting = system.join(lib).join("bootstrap/libc.so");
    if for_booting.exists() { for_booting } else { system.join(lib).join("libc.so") }
}

impl Firmware {
    /// The unpacked system modules, which Android mounts in `/apex`, by name.
    pub fn modules(&self) -> Vec<(String, PathBuf)> {
        let folders = ["apex", "system_ext/apex"].map(|folder| self.system.join(folder));
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let named = entries.filter_map(|entry| {
            // The name is the manifest's first field: a tag, a length and the text.
            let manifest = fs::read(entry.path().join("apex_manifest.pb")).ok()?;
            let name = manifest.get(2..)?.get(..usize::from(*manifest.get(1)?))?;
            Some((String::from_utf8_lossy(name).into(), entry.path()))
        });
        named.collect()
    }

    /// The text of the files that give the system's properties. Later lines win.
    pub fn property_files(&self) -> String {
        let vendor = ["default.prop", "build.prop"].map(|file| self.vendor.join(file));
        let files = [self.system.join("build.prop")].into_iter().chain(vendor);
        files.flat_map(fs::read_to_string).collect::<Vec<_>>().join("\n")
    }
}

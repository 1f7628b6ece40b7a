//! A root folder laid out as a phone's, in which programs run under Android's linker.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::support::{Run, Sandbox, build};

const NAMESPACES: &str = include_str!("ld.config.txt");

/// What the test was given.
pub struct Android {
    pub system: PathBuf,
    /// `lib` or `lib64`.
    pub lib: &'static str,
    emulator: Option<PathBuf>,
}

pub static ANDROID: LazyLock<Android> = LazyLock::new(|| {
    let input = |name| env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let (system, target) = (input("CLMUX_ANDROID_SYSTEM"), input("CLMUX_ANDROID_TARGET"));
    let (processor, debian_name, lib) = match target.as_str() {
        "aarch64-linux-android" => ("aarch64", "arm64", "lib64"),
        "armv7-linux-androideabi" => ("arm", "armel", "lib"),
        "x86_64-linux-android" => ("x86_64", "amd64", "lib64"),
        _ => panic!("{target} is not one of the Android targets"),
    };
    let headers = format!("libc6-dev-{debian_name}-cross");
    build::provide(&["packages", "binutils", "bubblewrap", "clang", "lld", "qemu-user-static"]);
    build::provide(&["packages", "opencl-c-headers", &headers]);

    let root = Path::new(build::ROOT);
    let library = build::tool(Command::new(root.join("ci/cross.sh")).arg(target));
    // SAFETY: only Rust reads this process's environment, which it does under a lock.
    unsafe {
        env::set_var("CLMUX_TEST_LOADER", root.join(library.trim()));
        env::set_var("CLMUX_TEST_CC", root.join("tests/android_linker/cc"));
    }
    let emulator = format!("/usr/bin/qemu-{processor}-static").into();
    let emulator = (processor != env::consts::ARCH).then_some(emulator);
    Android { system: system.into(), lib, emulator }
});

pub struct Phone(pub Sandbox);

impl Phone {
    /// With our library installed, and no driver.
    pub fn new() -> Self {
        LazyLock::force(&ANDROID);
        let sandbox = Sandbox::new();
        sandbox.copy(build::loader(), "data/lib/libOpenCL.so");
        sandbox.write("system/etc/ld.config.txt", NAMESPACES);
        for linker in ["bin/linker", "bin/linker64"] {
            if ANDROID.system.join(linker).exists() {
                sandbox.copy(ANDROID.system.join(linker), format!("system/{linker}"));
            }
        }
        Self(sandbox)
    }

    /// A mock that needs `libvendor_only.so`, and whose soname is its file's. Gives its path.
    pub fn vendor_driver(&self, file: &str, options: &str) -> String {
        let path = format!("/vendor/{}/{file}", ANDROID.lib);
        let needed = self.0.copy(
            build::shared("tests/android_linker/vendor_only.c", &["-Wl,-soname,libvendor_only.so"]),
            format!("vendor/{}/libvendor_only.so", ANDROID.lib),
        );
        let soname = Path::new(file).file_name().unwrap().display();
        let flags = format!("-Wl,-soname,{soname} -Wl,--no-as-needed,{}", needed.display());
        self.0.library(&path[1..], &format!("{options} {flags}"));
        path
    }

    /// Links the program's namespace to `sphal` for one name, as an app's manifest does.
    pub fn declare(&self, name: &str) {
        let link = "namespace.default.links = sphal\nnamespace.default.link.sphal.shared_libs";
        self.0.write("system/etc/ld.config.txt", format!("{NAMESPACES}{link} = {name}\n"));
    }

    pub fn make_public(&self, name: &str) {
        self.0.write("vendor/etc/public.libraries.txt", format!("{name}\n"));
    }

    /// Runs a C client under this path, which decides whether it counts as an app.
    pub fn run(&self, source: &str, path: &str) -> Run {
        self.0.copy(build::client(source, &[]), &path[1..]);
        let devices = self.0.path("dev/socket");
        fs::create_dir_all(&devices).unwrap();
        // 32-bit bionic needs small process ids.
        let run = Run::new("bwrap").heavy().arg("--unshare-all");
        let run = run.arg("--bind").arg(self.0.path("")).args(["/", "--proc", "/proc"]);
        let run = run.args(["--dev", "/dev", "--bind"]).arg(devices).arg("/dev/socket");
        let run = run.arg("--ro-bind").arg(ANDROID.system.join(ANDROID.lib));
        let run = run.arg(format!("/system/{}", ANDROID.lib));
        match &ANDROID.emulator {
            Some(emulator) => run.arg("--ro-bind").arg(emulator).args(["/qemu", "/qemu", path]),
            None => run.arg(path),
        }
    }
}

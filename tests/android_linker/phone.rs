//! A root folder made of the firmware, in which programs run as they would on the phone.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::firmware::FIRMWARE;
use crate::properties;
use crate::support::{Run, Sandbox, build};

/// Termux's `$PREFIX`.
pub const PREFIX: &str = "/data/data/com.termux/files/usr";
const APP_LIBRARIES: &str = "/data/app/example/lib";
const LINKER_CONFIGURATION: &str = "linkerconfig/ld.config.txt";

/// Its files lie over the firmware's.
pub struct Phone {
    pub files: Sandbox,
    vendor: PathBuf,
}

impl Phone {
    /// With the firmware's own driver, and a mock of what that needs from the kernel.
    pub fn new() -> Self {
        let phone = Self::without_gpu();
        if phone.is_adreno() {
            phone.files.write("dev/kgsl-3d0", "");
            phone.files.write("dev/ion", "");
        }
        // Dumps often lack their largest files, such as Mali's driver.
        if let Ok(file) = env::var("CLMUX_ANDROID_STAND_IN") {
            phone.vendor_driver(&file, "name=stand-in gpus=1 cpus=0 -DEXPORTS=31 -Wl,-Bsymbolic");
        }
        phone
    }

    /// With the firmware's vendor folder as it is, and no device file for the GPU.
    pub fn without_gpu() -> Self {
        let mut phone = Self::without_vendor();
        phone.vendor = FIRMWARE.vendor.clone();
        phone
    }

    /// With clmux installed in Termux, and an empty vendor folder.
    pub fn without_vendor() -> Self {
        static CONFIGURATION: LazyLock<Option<Vec<u8>>> = LazyLock::new(configure_linker);
        let phone = Self::unconfigured();
        if let Some(configuration) = &*CONFIGURATION {
            phone.files.write(LINKER_CONFIGURATION, configuration);
        }
        if let Some(package) = env::var_os("CLMUX_ANDROID_PACKAGE") {
            build::tool(Command::new("dpkg-deb").arg("-x").arg(package).arg(phone.path("/")));
        } else {
            phone.files.copy(build::loader(), phone.path(format!("{PREFIX}/lib/libOpenCL.so")));
            {
                phone.files.copy(
                    FIRMWARE.release.join("clmux"),
                    phone.path(format!("{PREFIX}/bin/clmux")),
                );
            }
        }
        phone
    }

    fn unconfigured() -> Self {
        let lines = FIRMWARE.property_files();
        let files = Sandbox::new();
        let phone = Self { vendor: files.path("nothing"), files };
        let termux = ["tmp", "../home"].map(|folder| format!("{PREFIX}/{folder}"));
        let folders = ["nothing", "vendor", "proc", "linkerconfig", "odm", "product", "system_ext"];
        for folder in folders.into_iter().chain(termux.iter().map(String::as_str)) {
            fs::create_dir_all(phone.path(folder)).unwrap();
        }
        phone.files.link("/vendor", "system/vendor");
        phone.files.link("/system/etc", "etc");
        let properties = phone.files.write("dev/__properties__", properties::encode(&lines));
        fs::set_permissions(properties, Permissions::from_mode(0o444)).unwrap();
        phone
    }

    /// Where a path of the phone's is on this machine.
    pub fn path(&self, on_phone: impl AsRef<str>) -> PathBuf {
        self.files.path(on_phone.as_ref().trim_start_matches('/'))
    }

    pub fn is_adreno(&self) -> bool {
        self.vendor.join(FIRMWARE.lib).join("libCB.so").exists()
    }

    /// A mock that needs `libvendor_only.so`, and whose soname is its file's. Gives its path.
    pub fn vendor_driver(&self, file: &str, options: &str) -> String {
        let needed =
            build::shared("tests/android_linker/vendor_only.c", &["-Wl,-soname,libvendor_only.so"]);
        self.files.copy(&needed, self.path(vendor_path("libvendor_only.so")));
        let soname = Path::new(file).file_name().unwrap().display();
        let flags = format!("-Wl,-soname,{soname} -Wl,--no-as-needed,{}", needed.display());
        self.files.library(self.path(vendor_path(file)), &format!("{options} {flags}"));
        vendor_path(file)
    }

    /// A mock with id 8 that a Termux package has installed, as clvk's does.
    pub fn termux_driver(&self) {
        let library = format!("{PREFIX}/lib/libtermux.so");
        self.files.library(self.path(&library), "name=termux id=8");
        self.register("termux", &library);
    }

    /// Writes an `.icd` file in Termux's folder.
    pub fn register(&self, name: &str, library: &str) {
        self.files.entry(self.path(format!("{PREFIX}/etc/OpenCL/vendors/{name}.icd")), library);
    }

    /// Installs a C client in Termux, and gives its path.
    pub fn install(&self, source: &str) -> String {
        let name = Path::new(source).file_stem().unwrap().display();
        let program = format!("{PREFIX}/bin/{name}");
        let built = build::client(source, &[&format!("-Wl,-rpath,{PREFIX}/lib")]);
        self.files.copy(built, self.path(&program));
        program
    }

    pub fn in_termux(&self, source: &str) -> Run {
        self.run(&self.install(source))
    }

    /// Runs a C client as the native library of an app whose manifest declares these libraries.
    pub fn in_app(&self, source: &str, declared: &[&str]) -> Run {
        let library = |name| self.path(format!("{APP_LIBRARIES}/{name}"));
        self.files.copy(self.path(format!("{PREFIX}/lib/libOpenCL.so")), library("libOpenCL.so"));
        let flags = ["-shared", "-fPIC"];
        self.files.copy(build::client(source, &flags), library("libmain.so"));
        let process = FIRMWARE.linker.replace("linker", "/system/bin/app_process");
        self.files.copy(
            build::compile("tests/android_linker/app_process.c", &[] as &[&str]),
            self.path(&process),
        );

        let public = self.public_libraries();
        let granted = public.iter().map(String::as_str).filter(|name| declared.contains(name));
        self.boot(&[]).args([&process, APP_LIBRARIES, &granted.collect::<Vec<_>>().join(":")])
    }

    pub fn public_libraries(&self) -> Vec<String> {
        let folders = [&self.path("vendor"), &self.vendor];
        let list = folders
            .iter()
            .find_map(|it| fs::read_to_string(it.join("etc/public.libraries.txt")).ok());
        list.unwrap_or_default().split_whitespace().map(String::from).collect()
    }

    /// Runs a program of the phone's with Termux's variables.
    pub fn run(&self, program: &str) -> Run {
        let termux = [
            ("PREFIX", PREFIX.into()),
            ("HOME", PREFIX.replace("usr", "home")),
            ("TMPDIR", format!("{PREFIX}/tmp")),
            ("PATH", format!("{PREFIX}/bin:/system/bin")),
        ];
        self.boot(&termux).arg(program)
    }

    /// Awaits a program and its arguments.
    fn boot(&self, variables: &[(&str, String)]) -> Run {
        let enter = Path::new(build::ROOT).join("tests/android_linker/enter");
        let mut run = Run::new("unshare").heavy().args(["--map-root-user", "--mount"]).arg(enter);
        run = run.arg(self.path("/")).args([&FIRMWARE.system, &self.vendor]);
        for (name, folder) in FIRMWARE.modules() {
            run = run.arg("--ro-bind").arg(folder).arg(format!("/apex/{name}"));
        }
        for (name, value) in variables {
            run = run.args(["--setenv", name, value]);
        }
        if self.is_adreno() {
            self.files.copy(build::shared("tests/android_linker/kgsl.c", &[]), "data/kgsl.so");
            run = run.args(["--setenv", "LD_PRELOAD", "/data/kgsl.so"]);
        }
        // qemu's own processor has features that make it many times slower.
        if FIRMWARE.processor == "aarch64" { run.env("QEMU_CPU", "cortex-a76") } else { run }
    }
}

pub fn vendor_path(file: &str) -> String {
    format!("/vendor/{}/{file}", FIRMWARE.lib)
}

/// Lets the firmware lay out its linker's namespaces, as it does at boot from Android 11.
fn configure_linker() -> Option<Vec<u8>> {
    let modules = FIRMWARE.modules();
    modules.iter().find(|(_, folder)| folder.join("bin/linkerconfig").exists())?;
    let phone = Phone::unconfigured();
    let entries = modules.iter().map(|(name, _)| {
        let paths = format!(
            "modulePath='/system/apex/{name}' preinstalledModulePath='/system/apex/{name}'"
        );
        format!("<apex-info moduleName='{name}' {paths} isFactory='true' isActive='true'/>")
    });
    let list = format!("<apex-info-list>{}</apex-info-list>", entries.collect::<String>());
    phone.files.write("apex/apex-info-list.xml", list);
    let program = "/apex/com.android.runtime/bin/linkerconfig";
    phone.boot(&[]).args([program, "--target", "/linkerconfig"]).succeeds();
    Some(fs::read(phone.path(LINKER_CONFIGURATION)).unwrap())
}

//! Installing clmux as its users do.

mod dist;
mod from_git;
mod interrupted;
mod linking;
mod make_install;
mod packagers;
mod python;
mod scratch_root;
mod trees;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Once};

use tempfile::TempDir;

use crate::support::{Run, build};

pub const PYOPENCL_WHEELS: [&str; 2] = ["pyopencl==2026.1.5", "Mako"];
const OUR_LOADER: &str = concat!("loader: clmux ", env!("CARGO_PKG_VERSION"));

fn provide_tools() {
    static PROVIDED: Once = Once::new();
    PROVIDED.call_once(|| {
        build::provide(&["tests"]);
        let packages = "packages make git mount cmake pkg-config opencl-clhpp-headers mmdebstrap";
        build::provide(&packages.split(' ').collect::<Vec<_>>());
    });
}

/// Its name has the word "clmux" and a blank, either of which could mislead a script.
fn scratch() -> TempDir {
    provide_tools();
    TempDir::with_prefix("clmux test ").unwrap()
}

fn client_source(name: &str) -> PathBuf {
    Path::new(build::ROOT).join("tests/long/installing/clients").join(name)
}

fn setting(name: &str, path: impl AsRef<Path>) -> String {
    format!("{name}={}", path.as_ref().display())
}

/// `make` in this checkout, once it is built, and with no Cargo in `PATH`.
fn make(goal: &str, prefix: &Path) -> Run {
    Run::new("make")
        .heavy()
        .args(["-s", "-C", build::ROOT, goal, &setting("PREFIX", prefix)])
        .env("CARGO_TARGET_DIR", build::release().parent().unwrap())
}

/// A tool that keeps the user's toolchain and network settings, but not their idea of where to put things.
fn with_network(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in ["PREFIX", "LIBDIR", "DESTDIR", "MAKEFLAGS", "CARGO_TARGET_DIR", "LD_LIBRARY_PATH"]
    {
        command.env_remove(name);
    }
    command
}

/// Lets a program see Debian's PoCL alone.
pub fn on_pocl(program: impl AsRef<OsStr>) -> Run {
    Run::new(program)
        .heavy()
        .env("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd")
        .env("POCL_CACHE_DIR", Path::new(build::SCRATCH).join("pocl"))
}

/// Makes a virtual environment, and gives `pip install` for it.
fn python_environment(prefix: &Path) -> Command {
    build::provide(&["packages", "python3-venv"]);
    build::tool(Command::new("/usr/bin/python3").args(["-m", "venv"]).arg(prefix));
    let mut pip = with_network(prefix.join("bin/python"));
    pip.args(["-m", "pip", "install"]);
    pip
}

/// Runs a client that names the loader and then sums vectors. Gives that line, and the rest.
fn sums(client: Run) -> (String, String) {
    let stdout = client.succeeds().stdout;
    assert!(stdout.ends_with("result: 1024 of 1024 sums are right\n"), "{stdout}");
    let (loader, rest) = stdout.split_once('\n').unwrap();
    (loader.into(), rest.into())
}

/// The C example, which leaves the choice of loader to the dynamic linker.
fn example() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| build::client("examples/vector_add.c", &[]));
    &PROGRAM
}

/// Checks that the command in a prefix finds the library that was installed with it.
fn assert_runs_kernels(prefix: &Path) {
    let run = on_pocl(prefix.join("bin/clmux")).arg("run").arg(example());
    assert_eq!(sums(run).0, OUR_LOADER);
}

/// Checks that this Python has the package, and that its library finds the driver.
fn assert_reports(python: Run) {
    let report = python.args(["-c", "import clmux; print(clmux.report())"]).succeeds().stdout;
    assert!(report.contains("libpocl"), "{report}");
}

/// Some installations leave the static library out, and their `OpenCL.pc` must not name it.
fn assert_names_no_static_library(prefix: &Path) {
    let pkg_config = std::fs::read_to_string(prefix.join("lib/pkgconfig/OpenCL.pc")).unwrap();
    assert!(pkg_config.contains("-lOpenCL") && !pkg_config.contains("libOpenCL.a"), "{pkg_config}");
    assert!(!prefix.join("lib/libOpenCL.a").exists());
}

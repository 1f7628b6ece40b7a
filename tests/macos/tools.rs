//! Builds clmux and C files for macOS.

use std::collections::HashMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::{env, fs};

pub use crate::runner_path::runner;
use crate::support::build;

/// The option that makes `compile` build for Apple silicon, which the runner can't run.
pub const ARM: &str = "--target=arm64-apple-macos11";

pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(build::ROOT);
    cargo
}

/// A file that `make cross` builds.
pub fn built(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let printed = build::tool(cargo().args(["xtask", "cross", "x86_64-apple-darwin"]));
        printed.lines().next_back().unwrap().into()
    });
    FOLDER.join(name)
}

pub fn library() -> PathBuf {
    built("libOpenCL.dylib")
}

pub fn compiler() -> PathBuf {
    Path::new(build::ROOT).join("tests/macos/cc")
}

/// What the compiler's script needs to know.
pub fn compiler_variables() -> [(&'static str, PathBuf); 3] {
    static HEADERS: LazyLock<PathBuf> =
        LazyLock::new(|| build::provide(&["zig"]).join("lib/libc/include/any-darwin-any"));
    [
        ("MACOS_LINKER", built("../stubs/cc")),
        ("MACOS_HEADERS", HEADERS.clone()),
        ("MACOS_LOADER_FOLDER", scratch().into()),
    ]
}

/// This run's folder for compiled files. It also has the library under its install name.
fn scratch() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(build::SCRATCH).join("macos");
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        symlink(library(), folder.join("libOpenCL.1.dylib")).unwrap();
        folder
    });
    &FOLDER
}

/// Compiles a C file, named from the project's root, once for each list of options.
pub fn compile(source: &str, options: &[&str]) -> PathBuf {
    static BUILT: LazyLock<Mutex<HashMap<String, Arc<OnceLock<PathBuf>>>>> =
        LazyLock::new(Mutex::default);
    let slot = BUILT.lock().unwrap().entry(format!("{source} {options:?}")).or_default().clone();
    let compile = || {
        let output = scratch().join(format!("{:016x}", fastrand::u64(..)));
        let mut compiler = Command::new(compiler());
        compiler.envs(compiler_variables()).args(build::compiler().get_args());
        build::tool(
            compiler.current_dir(build::ROOT).arg(source).args(options).arg("-o").arg(&output),
        );
        output
    };
    slot.get_or_init(compile).clone()
}

//! Builds what the tests run: the release library and command, and the C mocks and clients.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::{env, fs};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Runs a tool that must succeed, and gives what it printed.
pub fn tool(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into()
}

/// For the few things that only root can set up, such as another user's files.
pub fn as_root(program: &str) -> Command {
    let is_root = clmux::os::effective_user() == 0;
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.arg(program);
    command
}

/// Runs `ci/provide`, and gives the path that it prints, if any.
pub fn provide(arguments: &[&str]) -> PathBuf {
    let script = Path::new(ROOT).join("ci/provide");
    tool(Command::new(script).args(arguments).stderr(Stdio::inherit())).trim().into()
}

fn cargo_build(target_folder: &Path, arguments: &[&str]) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT).args(["build", "--release", "--target-dir"]).arg(target_folder);
    tool(cargo.args(arguments));
    target_folder.join("release")
}

/// The folder that plain `cargo build --release` fills.
pub fn release() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> =
        LazyLock::new(|| cargo_build(Path::new(SCRATCH).parent().unwrap(), &[]));
    &FOLDER
}

/// The loader under test: ours, or the one in `CLMUX_TEST_LOADER`.
pub fn loader() -> PathBuf {
    env::var_os("CLMUX_TEST_LOADER").map_or_else(|| release().join("libOpenCL.so"), PathBuf::from)
}

/// Our library with the `simulation` feature, which takes any system's profile and a fake root.
pub fn simulating_loader() -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let features = ["--lib", "--no-default-features", "--features", "simulation"];
        cargo_build(&Path::new(SCRATCH).join("simulation"), &features)
    });
    FOLDER.join("libOpenCL.so")
}

/// A file in Debian's folder for this machine's libraries.
pub fn system_library(name: &str) -> PathBuf {
    format!("/usr/lib/{}-linux-gnu/{name}", env::consts::ARCH).into()
}

/// Gives a loader the names that programs ask for.
pub fn link_loader(loader: &Path, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for name in ["libOpenCL.so", "libOpenCL.so.1"] {
        let _ = fs::remove_file(folder.join(name));
        symlink(loader, folder.join(name)).unwrap();
    }
}

/// The compiler for the loader under test: `cc`, or the one in `CLMUX_TEST_CC`.
pub fn compiler() -> Command {
    let mut compiler = Command::new(env::var_os("CLMUX_TEST_CC").unwrap_or("cc".into()));
    compiler.args(["-Wall", "-Werror", "-I"]).arg(Path::new(ROOT).join("include"));
    compiler.arg("-I").arg(Path::new(ROOT).join("tests/c")).arg("-I").arg(generated());
    compiler
}

/// A folder of this run's own, with `functions.h`, and the Khronos headers for cross compilers.
fn generated() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(SCRATCH).join(format!("c/{}", std::process::id()));
        for old in fs::read_dir(Path::new(SCRATCH).join("c")).into_iter().flatten().flatten() {
            if old.path() == folder || !Path::new("/proc").join(old.file_name()).exists() {
                let _ = fs::remove_dir_all(old.path());
            }
        }
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("functions.h"), super::functions::c_header()).unwrap();
        symlink("/usr/include/CL", folder.join("CL")).unwrap();
        folder
    });
    &FOLDER
}

/// Compiles a C file, named from the project's root, once for each set of flags.
pub fn compile(source: &str, flags: &[impl AsRef<OsStr>]) -> PathBuf {
    static BUILT: LazyLock<Mutex<HashMap<u64, Arc<OnceLock<PathBuf>>>>> =
        LazyLock::new(Mutex::default);
    let flags: Vec<&OsStr> = flags.iter().map(AsRef::as_ref).collect();
    let mut hasher = DefaultHasher::new();
    (source, &flags).hash(&mut hasher);
    let key = hasher.finish();
    let built = BUILT.lock().unwrap().entry(key).or_default().clone();
    let build = || {
        let output = generated()
            .join(format!("{}-{key:x}", Path::new(source).file_stem().unwrap().display()));
        tool(
            compiler()
                .arg(Path::new(ROOT).join(source))
                .arg("-o")
                .arg(&output)
                .args(flags)
                .args(["-ldl", "-pthread"]),
        );
        output
    };
    built.get_or_init(build).clone()
}

pub fn shared(source: &str, flags: &[&str]) -> PathBuf {
    compile(source, &[&["-shared", "-fPIC"], flags].concat())
}

/// A program that links `libOpenCL`.
pub fn client(source: &str, flags: &[&str]) -> PathBuf {
    compile(source, &[flags, &["-Wl,--no-as-needed", loader().to_str().unwrap()]].concat())
}

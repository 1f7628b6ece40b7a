//! A scratch folder in which a test sets up drivers, and runs programs that see only those.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Run, build};

/// `lib` has the loader, `vendors` is `OCL_ICD_VENDORS`, and `home` is `HOME`.
pub struct Sandbox {
    folder: TempDir,
    /// The system whose profile runs, with this folder's `root` as its root.
    simulated: Option<&'static str>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with(&build::loader(), None)
    }

    /// One where no variable steers the search, which is that of "linux", "android" or "macos".
    pub fn simulating(system: &'static str) -> Self {
        Self::with(&build::simulating_loader(), Some(system))
    }

    fn with(loader: &Path, simulated: Option<&'static str>) -> Self {
        let sandbox = Self { folder: TempDir::with_prefix("clmux-").unwrap(), simulated };
        fs::set_permissions(sandbox.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        build::link_loader(loader, &sandbox.path("lib"));
        fs::create_dir(sandbox.path("vendors")).unwrap();
        sandbox
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// A path whose folder exists.
    pub fn prepare(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.prepare(relative);
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn copy(&self, from: impl AsRef<Path>, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.prepare(relative);
        fs::copy(from, &path).unwrap();
        path
    }

    pub fn link(&self, target: impl AsRef<Path>, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.prepare(relative);
        symlink(target, &path).unwrap();
        path
    }

    /// Writes an `.icd` or `.lay` file that names a library.
    pub fn entry(&self, relative: impl AsRef<Path>, library: impl AsRef<OsStr>) -> PathBuf {
        self.write(relative, [library.as_ref().as_bytes(), b"\n"].concat())
    }

    /// A copy of a built mock, with its options written into it: see `tests/c/options.h`.
    pub fn configure(&self, built: &Path, relative: impl AsRef<Path>, options: &str) -> PathBuf {
        const MARK: &[u8] = b"@OPTIONS@";
        let mut bytes = fs::read(built).unwrap();
        let start = bytes.windows(MARK.len()).position(|window| window == MARK).unwrap();
        let options = format!(" {options} \0");
        bytes[start..][..options.len()].copy_from_slice(options.as_bytes());
        self.write(relative, bytes)
    }

    /// A mock driver that nothing names yet. `tests/c/mock_driver.c` lists the options, and the
    /// compiler flags, which are the words that start with a dash.
    pub fn library(&self, relative: impl AsRef<Path>, options: &str) -> PathBuf {
        self.mock("tests/c/mock_driver.c", relative, options)
    }

    pub fn mock(&self, source: &str, relative: impl AsRef<Path>, options: &str) -> PathBuf {
        Self::check_options(source, options);
        let (flags, options): (Vec<_>, Vec<_>) =
            options.split_whitespace().partition(|word| word.starts_with('-'));
        self.configure(&build::shared(source, &flags), relative, &options.join(" "))
    }

    pub fn check_options(source: &str, options: &str) {
        let read = |file| fs::read_to_string(Path::new(build::ROOT).join(file)).unwrap();
        let mut text = read(source);
        if text.contains("mock_driver.c\"") {
            text += &read("tests/c/mock_driver.c");
        }
        for word in options.split_whitespace() {
            assert!(is_known(word, &text), "{source} has no option {word}");
        }
    }

    /// A mock driver whose platform has this name, and its file in `vendors`. Gives the library.
    pub fn driver(&self, name: &str, options: &str) -> PathBuf {
        self.driver_in(format!("vendors/{name}.icd"), name, options)
    }

    pub fn driver_in(&self, file: impl AsRef<Path>, name: &str, options: &str) -> PathBuf {
        let library =
            self.library(format!("drivers/lib{name}.so"), &format!("name={name} {options}"));
        self.entry(file, &library);
        library
    }

    pub fn layer(&self, name: &str, options: &str) -> PathBuf {
        self.mock(
            "tests/c/mock_layer.c",
            format!("layers/lib{name}.so"),
            &format!("name={name} {options}"),
        )
    }

    /// Points a program at this sandbox's loader and drivers.
    pub fn enter(&self, mut run: Run) -> Run {
        run.command.current_dir(self.path(""));
        let run = run.env("HOME", self.path("home")).env("LD_LIBRARY_PATH", self.path("lib"));
        match self.simulated {
            Some(system) => {
                run.env("CLMUX_SIMULATE", system).env("CLMUX_SIMULATE_ROOT", self.path("root"))
            }
            None => run.env("OCL_ICD_VENDORS", self.path("vendors")),
        }
    }

    /// A real program on real drivers. Compiled kernels are kept between tests.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Run {
        self.enter(Run::new(program).heavy())
            .env("POCL_CACHE_DIR", Path::new(build::SCRATCH).join("pocl"))
    }

    /// `tests/c/probe.c`, with its steps separated by blanks.
    pub fn probe(&self, steps: &str) -> Run {
        self.enter(Run::client(build::client("tests/c/probe.c", &[])))
            .args(steps.split_whitespace())
    }

    /// `tests/c/process.c`, at this moment.
    pub fn process(&self, moment: &str) -> Run {
        self.enter(Run::client(build::compile("tests/c/process.c", &["-rdynamic"]))).arg(moment)
    }

    /// The platforms' names, in order and separated by blanks.
    pub fn platforms(&self) -> String {
        self.probe("platforms").lines().concat()
    }

    /// Like `platforms`, but in name order, for cases that aren't about order.
    pub fn assert_platforms(&self, expected: &str) {
        let platforms = self.platforms();
        let mut names: Vec<_> = platforms.split(' ').collect();
        names.sort_unstable();
        assert_eq!(names.join(" "), expected);
    }

    /// Other loaders have no report, and aren't marked down for that.
    pub fn assert_reported(&self, name: &str, reason: &str) {
        if std::env::var_os("CLMUX_TEST_LOADER_NAME").is_none() {
            let report = self.report();
            let is_about =
                |line: &str| line.contains(&format!(" {name} from ")) && line.contains(reason);
            assert!(report.lines().any(is_about), "no {name:?} with {reason:?} in:\n{report}");
        }
    }

    /// What `clmuxGetReport` gives.
    pub fn report(&self) -> String {
        self.probe("report").lines().join("\n")
    }
}

/// Whether a mock's source looks at this option, and at its value if it is one of a few.
/// A mistyped option would otherwise leave a healthy mock, on which any test passes.
fn is_known(option: &str, source: &str) -> bool {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let is_quoted = |word: &str| source.contains(&format!("\"{word}\""));
    match name.strip_prefix("-D") {
        Some(name) => source.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == name),
        None if name.starts_with(['-', '/']) => true,
        None => {
            is_quoted(name) && (!source.contains(&format!("IS(\"{name}\"")) || is_quoted(value))
        }
    }
}

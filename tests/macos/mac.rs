//! A scratch folder that is laid out like a conda environment on a Mac, with clmux installed in it.

use std::ffi::OsStr;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Run, Sandbox, build};
use crate::tools;

pub const FRAMEWORK: &str = "/System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL";

/// The mock driver, with what `doctor` needs to run its kernel.
const DRIVER: &str = "tests/command/computing_driver.c";

pub struct Mac(Sandbox);

impl Deref for Mac {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Mac {
    pub fn new() -> Self {
        let mac = Self(Sandbox::new());
        mac.copy(tools::built("clmux"), "env/bin/clmux");
        mac.copy(tools::library(), "env/lib/libOpenCL.1.dylib");
        mac.link("libOpenCL.1.dylib", "env/lib/libOpenCL.dylib");
        mac
    }

    /// One whose framework is the mock driver, with the integer handles of Apple's.
    pub fn with_mock_framework() -> Self {
        let mac = Self::new();
        let options = format!("name=Apple id=1 kind=direct -DEXPORTS=12 -Wl,-soname,{FRAMEWORK}");
        mac.mock("tests/c/mock_driver.c", "framework", &options);
        mac
    }

    /// One whose framework runs kernels, with PoCL behind it.
    pub fn with_working_framework() -> Self {
        build::provide(&["packages", "pocl-opencl-icd"]);
        let mac = Self::new();
        mac.mock("tests/c/pocl_backed.c", "framework", &format!("-Wl,-soname,{FRAMEWORK}"));
        mac
    }

    /// Builds a library. Words that start with a dash or a slash go to the compiler.
    pub fn mock(&self, source: &str, file: impl AsRef<Path>, options: &str) -> PathBuf {
        Sandbox::check_options(source, options);
        let words = options.split_whitespace().chain(["-shared"]);
        let (flags, options): (Vec<_>, Vec<_>) =
            words.partition(|word| word.starts_with(['-', '/']));
        self.configure(&tools::compile(source, &flags), file, &options.join(" "))
    }

    /// Installs a mock driver in the environment, and gives its library.
    pub fn driver(&self, name: &str, options: &str) -> PathBuf {
        let file = format!("drivers/lib{name}.dylib");
        let library = self.mock(DRIVER, file, &format!("name={name} {options}"));
        self.register(name, &library);
        library
    }

    pub fn register(&self, name: &str, library: impl AsRef<OsStr>) {
        self.entry(format!("env/etc/OpenCL/vendors/{name}.icd"), library);
    }

    /// Starts a macOS program. This machine's own drivers are kept out, as they are Linux's.
    pub fn start(&self, program: impl AsRef<OsStr>) -> Run {
        let mut run = Run::new(tools::runner()).heavy().arg(program);
        run.command.current_dir(self.path(""));
        for file in fs::read_dir("/etc/OpenCL/vendors").into_iter().flatten() {
            let name = file.unwrap().file_name();
            self.write(Path::new("home/.config/OpenCL/vendors").join(name), "");
        }
        run.env("HOME", self.path("home"))
            .env("TMPDIR", self.path(""))
            .env("RUNNER_FRAMEWORK", self.path("framework"))
            .env("POCL_CACHE_DIR", Path::new(build::SCRATCH).join("pocl"))
    }

    /// A program that links the environment's loader, through its run path.
    pub fn client(&self, source: &str, file: &str) -> PathBuf {
        let folder = tools::built("");
        let link = ["-L", folder.to_str().unwrap(), "-lOpenCL", "-Wl,-rpath,@loader_path/../lib"];
        self.copy(tools::compile(source, &link), file)
    }

    /// `tests/c/probe.c`, with its steps separated by blanks.
    pub fn probe(&self, steps: &str) -> Run {
        self.start(self.client("tests/c/probe.c", "env/bin/probe")).args(steps.split_whitespace())
    }

    pub fn platforms(&self) -> String {
        self.probe("platforms").lines().concat()
    }

    /// The command, with its arguments separated by blanks.
    pub fn clmux(&self, arguments: &str) -> Run {
        self.start(self.path("env/bin/clmux")).args(arguments.split_whitespace())
    }
}

/// What a subcommand prints with `--json`.
pub fn json(run: Run) -> Value {
    let output = run.arg("--json").output();
    serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr))
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

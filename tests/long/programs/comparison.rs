//! Runs a program on ocl-icd and on clmux, and checks that both runs did the same.
//!
//! The witnesses are the dynamic linker, which logs who opened each driver, and PoCL, which logs
//! each command. A trace of our own would take the calls off the route that users' calls take.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Run, Sandbox, build};

const OCL_ICD_VENDOR: &[u8] = b"OCL Icd free software";

pub struct Comparison {
    program: OsString,
    arguments: Vec<OsString>,
    variables: Vec<(&'static str, &'static str)>,
    /// The one `.icd` file in `OCL_ICD_VENDORS`. With none, that variable is unset.
    driver: Option<&'static str>,
    is_preloaded: bool,
    varying: &'static [&'static str],
}

/// What a run did.
pub struct Record {
    pub printed: Vec<String>,
    /// How often PoCL completed each kernel, and each other kind of command.
    pub commands: BTreeMap<String, usize>,
    /// The libraries that the loader opened, as it named them.
    pub drivers: BTreeSet<PathBuf>,
    loader: PathBuf,
}

impl Comparison {
    /// On Debian's PoCL alone, with clmux put in place by `LD_LIBRARY_PATH`.
    pub fn of(program: impl AsRef<OsStr>) -> Self {
        build::provide(&["packages", "ocl-icd-libopencl1", "pocl-opencl-icd"]);
        Self {
            program: program.as_ref().into(),
            arguments: Vec::new(),
            variables: Vec::new(),
            driver: Some("pocl.icd"),
            is_preloaded: false,
            varying: &[],
        }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }

    pub fn env(mut self, name: &'static str, value: &'static str) -> Self {
        self.variables.push((name, value));
        self
    }

    /// On this file of the system's folder in place of PoCL's.
    pub fn on_driver(self, file: &'static str) -> Self {
        Self { driver: Some(file), ..self }
    }

    /// With no variable that says where drivers are.
    pub fn on_drivers_found(self) -> Self {
        Self { driver: None, ..self }
    }

    /// For a program that brings its own ocl-icd, which only `LD_PRELOAD` displaces.
    pub fn preloaded(self) -> Self {
        Self { is_preloaded: true, ..self }
    }

    /// The lines that contain one of these may differ.
    pub fn ignoring(self, varying: &'static [&'static str]) -> Self {
        Self { varying, ..self }
    }

    /// Gives the run on clmux, which printed and computed what the run on ocl-icd did.
    pub fn agreed(self) -> Record {
        let reference = self.record(|run, _| run);
        let image = fs::read(&reference.loader).unwrap();
        let is_ocl_icd = image.windows(OCL_ICD_VENDOR.len()).any(|bytes| bytes == OCL_ICD_VENDOR);
        assert!(is_ocl_icd, "{} is not ocl-icd", reference.loader.display());

        let ours = self.record(|run, sandbox| match self.is_preloaded {
            true => run.env("LD_PRELOAD", build::loader()),
            false => run.env("LD_LIBRARY_PATH", sandbox.path("lib")),
        });
        assert_eq!(ours.loader, build::loader().canonicalize().unwrap());

        assert!(!ours.printed.is_empty(), "there is no result to compare");
        for (ours, reference) in ours.printed.iter().zip(&reference.printed) {
            assert_eq!(ours, reference);
        }
        assert_eq!(ours.printed.len(), reference.printed.len());
        assert_eq!(ours.commands, reference.commands);
        ours
    }

    fn record(&self, choose_loader: impl FnOnce(Run, &Sandbox) -> Run) -> Record {
        let sandbox = Sandbox::new();
        let mut run = sandbox
            .program(&self.program)
            .args(&self.arguments)
            .unset("LD_LIBRARY_PATH")
            .env("LD_DEBUG", "files")
            .env("LD_DEBUG_OUTPUT", sandbox.prepare("linker/process"))
            .env("POCL_TRACING", "text")
            .env("POCL_TRACING_OPT", sandbox.write("commands", ""))
            // Otherwise the device's memory follows the machine's, which can change between runs.
            .env("POCL_MEMORY_LIMIT", "1");
        run.command.envs(self.variables.iter().copied());
        match self.driver {
            Some(file) => {
                let installed = Path::new("/etc/OpenCL/vendors").join(file);
                sandbox.copy(installed, Path::new("vendors").join(file));
            }
            None => run = run.unset("OCL_ICD_VENDORS"),
        }
        let stdout = choose_loader(run, &sandbox).succeeds().stdout;
        let is_steady = |line: &&str| !self.varying.iter().any(|part| line.contains(part));
        let (loader, drivers) = loader_and_drivers(&sandbox.path("linker"));
        Record {
            printed: stdout.lines().filter(is_steady).map(Into::into).collect(),
            commands: completed_commands(&sandbox.path("commands")),
            drivers,
            loader,
        }
    }
}

impl Record {
    #[track_caller]
    pub fn assert_printed(&self, text: &str) -> &Self {
        let printed = self.printed.join("\n");
        assert!(printed.contains(text), "no \"{text}\" in:\n{printed}");
        self
    }

    #[track_caller]
    pub fn assert_ran(&self, command: &str) -> &Self {
        assert!(self.commands.contains_key(command), "no {command} in {:?}", self.commands);
        self
    }
}

/// From lines such as `file=DRIVER [0];  dynamically loaded by LOADER [0]`, in a log per process.
fn loader_and_drivers(logs: &Path) -> (PathBuf, BTreeSet<PathBuf>) {
    let read = |log: fs::DirEntry| fs::read_to_string(log.path()).unwrap();
    let log: String = fs::read_dir(logs).unwrap().flatten().map(read).collect();
    let (mut loaders, drivers): (BTreeSet<_>, _) = log
        .lines()
        .filter_map(|line| line.split_once("file=")?.1.strip_suffix(" [0]"))
        .filter_map(|line| line.split_once(" [0];  dynamically loaded by "))
        .filter(|(_, opener)| opener.contains("/libOpenCL"))
        .map(|(driver, loader)| (fs::canonicalize(loader).unwrap(), PathBuf::from(driver)))
        .unzip();
    assert_eq!(loaders.len(), 1, "exactly one loader must open drivers: {loaders:?}");
    (loaders.pop_first().unwrap(), drivers)
}

/// From lines such as `TIME | EVENT | DEVICE | QUEUE | KIND | complete | ... name=KERNEL`.
fn completed_commands(log: &Path) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for line in fs::read_to_string(log).unwrap().lines() {
        if let [_, _, _, _, kind, "complete", ..] = line.split(" | ").collect::<Vec<_>>()[..] {
            let name = line.split_once("name=").map_or(kind, |(_, kernel)| kernel);
            *counts.entry(name.into()).or_default() += 1;
        }
    }
    counts
}

//! A sandbox with the command, drivers that can run its kernel, and a reader for its diagnosis.

use std::ffi::OsStr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Output, Run, Sandbox, build};

pub const SYSTEM: &str = "root/etc/OpenCL/vendors";
pub const USER: &str = "home/.config/OpenCL/vendors";

pub struct Machine {
    sandbox: Sandbox,
    pub command: PathBuf,
    vendors: &'static str,
}

impl Deref for Machine {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Machine {
    /// The release build, with `OCL_ICD_VENDORS` set.
    pub fn new() -> Self {
        Self {
            sandbox: Sandbox::new(),
            command: build::release().join("clmux"),
            vendors: "vendors",
        }
    }

    /// A build that takes the sandbox's `root` for the machine's, with no variable steering it.
    pub fn simulating(system: &'static str) -> Self {
        static COMMAND: LazyLock<PathBuf> = LazyLock::new(|| {
            let folder = Path::new(build::SCRATCH).join("simulation");
            let mut cargo = Command::new(env!("CARGO"));
            cargo.current_dir(build::ROOT).args(["build", "--bin=clmux", "--features=simulation"]);
            build::tool(
                cargo.arg("--config=profile.dev.debug=false").arg("--target-dir").arg(&folder),
            );
            folder.join("debug/clmux")
        });
        Self { sandbox: Sandbox::simulating(system), command: COMMAND.clone(), vendors: SYSTEM }
    }

    /// Installs a driver. `computing_driver.c` lists the options.
    pub fn install(&self, name: &str, options: &str) -> PathBuf {
        self.install_as(format!("{}/{name}.icd", self.vendors), name, options)
    }

    pub fn install_as(&self, file: impl AsRef<Path>, name: &str, options: &str) -> PathBuf {
        let (library, options) =
            (format!("drivers/lib{name}.so"), format!("name={name} {options}"));
        let library = self.mock("tests/command/computing_driver.c", library, &options);
        self.entry(file, &library);
        library
    }

    /// With its arguments separated by blanks.
    pub fn clmux(&self, arguments: &str) -> Run {
        self.enter(Run::new(&self.command)).args(arguments.split_whitespace())
    }

    /// With caps that suit real drivers.
    pub fn clmux_on(&self, vendors: impl AsRef<OsStr>, arguments: &str) -> Run {
        self.program(&self.command)
            .env("OCL_ICD_VENDORS", vendors)
            .args(arguments.split_whitespace())
    }

    pub fn doctor(&self) -> Diagnosis {
        Diagnosis::of(self.clmux("doctor"))
    }

    /// A driver that nothing names yet, with the file name by which `doctor` knows its kind.
    pub fn put(&self, library: &str, options: &str) -> PathBuf {
        self.mock("tests/command/computing_driver.c", library, options)
    }

    pub fn distribution(&self, fields: &str) {
        self.write("root/etc/os-release", fields.replace(' ', "\n"));
    }
}

/// Gives the same command as a shell would run it after this line has been pasted into it.
pub fn after(line: &str, run: Run) -> Run {
    let mut shell =
        Run::new("/bin/bash").heavy().args(["-ec", &format!("{line}\nexec \"$@\""), "-"]);
    for (name, value) in run.command.get_envs() {
        shell.command.envs(value.map(|value| (name, value)));
    }
    shell.command.current_dir(run.command.get_current_dir().unwrap());
    shell.arg(run.command.get_program()).args(run.command.get_args())
}

/// Checks that `doctor` finds one problem with these parts, and that pasting the command which it
/// advises leaves none. Gives the diagnosis after that.
#[track_caller]
pub fn assert_cured(doctor: impl Fn() -> Run, parts: &[&str]) -> Diagnosis {
    let before = Diagnosis::of(doctor());
    before.assert_problem(parts);
    let cured =
        Diagnosis::of(after(before.0["problems"][0]["command"].as_str().unwrap(), doctor()));
    cured.assert_healthy();
    cured
}

/// What `doctor --json` printed.
pub struct Diagnosis(pub Value);

impl Diagnosis {
    /// Checks that the exit status, the verdict and the problems agree.
    pub fn of(doctor: Run) -> Self {
        let output = doctor.arg("--json").output();
        assert_eq!(output.stderr, "");
        Self::read(&output)
    }

    pub fn read(output: &Output) -> Self {
        let diagnosis = Self(serde_json::from_str(&output.stdout).unwrap());
        assert_eq!(diagnosis.0["healthy"], diagnosis.problems().is_empty());
        assert_eq!(output.status.code(), Some((diagnosis.0["healthy"] == false).into()));
        diagnosis
    }

    /// The verdicts of the drivers and layers of a name, separated by blanks.
    pub fn verdict(&self, name: &str) -> String {
        let entries = items(&self.0["drivers"]).chain(items(&self.0["layers"]));
        let verdicts = entries.filter(|entry| entry["name"] == name).map(|it| text(&it["verdict"]));
        verdicts.collect::<Vec<_>>().join(" ")
    }

    /// Each device's name, and the result of its kernel.
    pub fn kernels(&self) -> Vec<String> {
        let devices = items(&self.0["platforms"]).flat_map(|platform| items(&platform["devices"]));
        devices
            .map(|it| format!("{} {}", text(&it["name"]), text(&it["kernel"]["result"])))
            .collect()
    }

    pub fn problems(&self) -> Vec<String> {
        self.findings("problems")
    }

    pub fn notes(&self) -> Vec<String> {
        self.findings("notes")
    }

    fn findings(&self, kind: &str) -> Vec<String> {
        let line = |finding: &Value| {
            let fields =
                ["subject", "cause", "fix", "command", "workaround"].map(|field| &finding[field]);
            let parts = fields.into_iter().chain(items(&finding["details"]));
            parts.map(text).collect::<Vec<_>>().join(" | ")
        };
        items(&self.0[kind]).map(line).collect()
    }

    #[track_caller]
    pub fn assert_healthy(&self) {
        assert_eq!(self.problems(), [""; 0]);
    }

    /// There is exactly one problem, which has each of these parts.
    #[track_caller]
    pub fn assert_problem(&self, parts: &[&str]) {
        let problems = self.problems();
        assert_eq!(problems.len(), 1, "{problems:#?}");
        assert_has(&problems[0], parts);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

/// Debian's folder of drivers, with PoCL and Mesa in it.
pub fn real_drivers() -> &'static str {
    build::provide(&["packages", "pocl-opencl-icd", "mesa-opencl-icd"]);
    "/etc/OpenCL/vendors"
}

pub fn ocl_icd() -> PathBuf {
    build::provide(&["packages", "ocl-icd-libopencl1"]);
    build::system_library("libOpenCL.so.1")
}

/// Marks an ELF file as built for another processor.
pub fn port(file: &Path) {
    const E_MACHINE: usize = 18;
    const EM_S390: u8 = 22;
    let mut bytes = std::fs::read(file).unwrap();
    bytes[E_MACHINE] = EM_S390;
    std::fs::write(file, bytes).unwrap();
}

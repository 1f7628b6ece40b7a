//! Everything that start-up takes from the process: the only reader of environment variables.

mod python;
pub mod trace;
mod variables;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use log::LevelFilter;

pub use trace::Trace;
use variables::Variables;
pub use variables::split_paths;

use crate::os::profile::{self, Machine, Profile, android};
use crate::os::{self, System};
use crate::report::Note;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// By devices, but without asking a driver that is known to start threads when asked.
    Default,
    Devices,
    None,
}

/// The bits of `OCL_ICD_DEBUG`, with the meanings that ocl-icd gives them.
const DEBUG_WARNINGS: i32 = 1;
const DEBUG_LOG: i32 = 2;
const DEBUG_CALLS: i32 = 4;
const DEBUG_DUMP: i32 = 8;

/// `docs/discovery.md` explains the variables that these fields come from.
#[derive(Clone, Debug)]
pub struct Settings {
    pub system: System,
    /// The folder that the system's folders are under. It is `/`, except in tests.
    pub root: PathBuf,
    /// A privileged process doesn't know it, because its caller can link it into any prefix.
    pub program: Option<PathBuf>,
    /// The file that clmux's code is in.
    pub library: Option<PathBuf>,
    /// The environment that the program runs in, if its file lies outside: Python's virtual one.
    pub environment: Option<PathBuf>,

    pub filenames: Vec<PathBuf>,
    pub vendors: Option<OsString>,
    pub vendor_path: Option<PathBuf>,
    pub user_folder: Option<PathBuf>,
    pub pyopencl_home: Option<PathBuf>,
    pub termux_prefix: Option<PathBuf>,
    pub linker_path: Vec<PathBuf>,
    pub drivers: Vec<String>,
    pub devices: Vec<String>,
    pub sort: Sort,
    pub default_platform: usize,

    pub layers: Vec<PathBuf>,
    pub layer_path: Option<PathBuf>,
    pub legacy_termination: bool,

    pub log: LevelFilter,
    pub trace: Option<Trace>,
    /// A note for each value that was not understood.
    pub notes: Vec<Note>,
}

impl Settings {
    pub fn of_this_process() -> Self {
        let trusted = !os::is_privileged();
        let get = |name: &str| env::var_os(name).filter(|_| trusted);
        let mut settings = Self::read(&get);
        settings.program = os::program_path().filter(|_| trusted);
        settings.library = os::Image::own().map(|image| image.path().into());
        settings.environment = settings.program.as_deref().and_then(|program| {
            python::virtual_environment(program, python::started_as, &Variables::new(&get))
        });
        settings
    }

    /// Makes these the settings of another program. `started_as` is the path by which it would be
    /// started, with no link resolved.
    pub fn set_program(&mut self, started_as: &Path) {
        let program = started_as.canonicalize().unwrap_or_else(|_| started_as.into());
        let variables = Variables::new(&|name| env::var_os(name));
        self.environment =
            python::virtual_environment(&program, || Some(started_as.into()), &variables);
        self.program = Some(program);
    }

    /// The settings that these variables give, with no program and no library.
    pub fn read(environment: &dyn Fn(&str) -> Option<OsString>) -> Self {
        let mut variables = Variables::new(environment);
        let sort =
            variables.parsed("OCL_ICD_PLATFORM_SORT", "devices or none", |word| match word {
                "devices" => Some(Sort::Devices),
                "none" => Some(Sort::None),
                _ => None,
            });
        let default_platform =
            variables.parsed("OCL_ICD_DEFAULT_PLATFORM", "a platform's index, from 0", |index| {
                index.parse().ok()
            });
        let debug =
            variables.parsed("OCL_ICD_DEBUG", "a sum of 1, 2, 4 and 8", |bits| bits.parse().ok());
        let debug = debug.unwrap_or(0);
        let config = variables.absolute_path("XDG_CONFIG_HOME");
        let config = config.or_else(|| Some(variables.absolute_path("HOME")?.join(".config")));
        let simulated = simulated_system(&mut variables);
        let root = simulated.and_then(|_| variables.path("CLMUX_SIMULATE_ROOT"));
        Self {
            system: simulated.unwrap_or(os::SYSTEM),
            root: root.unwrap_or_else(|| "/".into()),
            program: None,
            library: None,
            environment: None,
            filenames: variables.paths("OCL_ICD_FILENAMES"),
            vendors: variables.get("OCL_ICD_VENDORS"),
            vendor_path: variables.path("OPENCL_VENDOR_PATH"),
            user_folder: config.map(|config| config.join("OpenCL/vendors")),
            pyopencl_home: variables.path("PYOPENCL_HOME"),
            termux_prefix: variables.path("PREFIX").filter(|prefix| prefix.is_absolute()),
            linker_path: variables.paths("LD_LIBRARY_PATH"),
            drivers: variables.words("CLMUX_DRIVERS"),
            devices: variables.words("CLMUX_DEVICES"),
            sort: sort.unwrap_or(Sort::Default),
            default_platform: default_platform.unwrap_or(0),
            layers: variables.paths("OPENCL_LAYERS"),
            layer_path: variables.path("OPENCL_LAYER_PATH"),
            legacy_termination: variables.flag("OCL_ICD_FORCE_LEGACY_TERMINATION"),
            log: log_level(&mut variables, debug),
            trace: trace::read(&mut variables, debug & DEBUG_CALLS != 0),
            notes: variables.notes,
        }
    }

    /// Whether this is an Android app, as against an executable in Termux or under adb.
    pub fn is_android_app(&self) -> bool {
        self.system == System::Android && android::is_app(self.program.as_deref())
    }

    pub fn profile(&self) -> Box<dyn Profile + '_> {
        let machine = Machine {
            root: &self.root,
            program: self.program.as_deref(),
            library: self.library.as_deref(),
            termux_prefix: self.termux_prefix.as_deref(),
            linker_path: &self.linker_path,
        };
        profile::of(self.system, machine)
    }
}

/// `CLMUX_LOG` has the last word over the other loaders' variables.
fn log_level(variables: &mut Variables, debug: i32) -> LevelFilter {
    let khronos_traces = variables.flag("OCL_ICD_ENABLE_TRACE");
    match variables.word("CLMUX_LOG").as_deref() {
        Some("0") => LevelFilter::Off,
        Some("1") => LevelFilter::Info,
        // Whoever sets this variable wants the report, and will find the note in it.
        Some(level) => level.parse().unwrap_or_else(|_| {
            variables.note("CLMUX_LOG", "is taken as info", "off, warn, info or debug");
            LevelFilter::Info
        }),
        None if debug & DEBUG_DUMP != 0 || khronos_traces => LevelFilter::Debug,
        None if debug & DEBUG_LOG != 0 => LevelFilter::Info,
        None if debug & DEBUG_WARNINGS != 0 => LevelFilter::Warn,
        None => LevelFilter::Off,
    }
}

/// The system whose profile a test asks for. A released library never simulates.
fn simulated_system(variables: &mut Variables) -> Option<System> {
    if !cfg!(feature = "simulation") {
        return None;
    }
    variables.parsed("CLMUX_SIMULATE", "linux, android or macos", |name| match name {
        "linux" => Some(System::Linux),
        "android" => Some(System::Android),
        "macos" => Some(System::MacOs),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    #[test]
    fn lists_keep_their_items_whatever_separators_surround_them() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..1000 {
            let items: Vec<String> = (0..random.usize(..5))
                .map(|_| (0..random.usize(1..6)).map(|_| random.lowercase()).collect())
                .collect();
            let mut join = |separator: &str| -> OsString {
                let mut gap = || separator.repeat(random.usize(1..3));
                items.iter().map(|item| gap() + item + &gap()).collect::<String>().into()
            };
            let (colons, commas) = (join(":"), join(" , "));
            let settings = Settings::read(&|name| match name {
                "OCL_ICD_FILENAMES" => Some(colons.clone()),
                "CLMUX_DRIVERS" => Some(commas.to_ascii_uppercase()),
                _ => None,
            });
            assert_eq!(settings.filenames, items.iter().map(PathBuf::from).collect::<Vec<_>>());
            assert_eq!(settings.drivers, items);
        }
    }

    #[test]
    fn a_value_that_is_not_understood_gives_the_default_and_a_note() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let bytes = (*b"#").into_iter().chain((0..random.usize(..20)).map(|_| random.u8(1..)));
            let value = OsString::from_vec(bytes.collect());
            for variable in [
                "OCL_ICD_PLATFORM_SORT",
                "OCL_ICD_DEFAULT_PLATFORM",
                "OCL_ICD_DEBUG",
                "OCL_ICD_ENABLE_TRACE",
                "OCL_ICD_FORCE_LEGACY_TERMINATION",
                "CLMUX_TRACE",
                "XDG_CONFIG_HOME",
                "HOME",
            ] {
                let mut settings =
                    Settings::read(&|name| (name == variable).then(|| value.clone()));
                let notes = std::mem::take(&mut settings.notes);
                assert!(notes.len() == 1 && notes[0].problem.starts_with(variable), "{notes:?}");
                assert_eq!(format!("{settings:?}"), format!("{:?}", Settings::read(&|_| None)));
            }
        }
    }

    #[test]
    fn an_unknown_log_level_gives_the_report_with_a_note() {
        let settings = Settings::read(&|name| (name == "CLMUX_LOG").then(|| "loud".into()));
        assert_eq!(settings.log, LevelFilter::Info);
        assert_eq!(settings.notes[0].problem, "CLMUX_LOG=loud is taken as info");
    }
}

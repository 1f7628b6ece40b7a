//! Everything that start-up takes from the process: the only reader of environment variables.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use log::LevelFilter;

use crate::os;
use crate::report::Note;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Android,
    MacOs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// By devices, but without asking a driver that is known to start threads when asked.
    Default,
    Devices,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    Calls,
    Errors,
}

/// A variable that is empty counts as unset.
#[derive(Clone, Debug)]
pub struct Settings {
    pub system: System,
    /// What the system's folders are under.
    pub root: PathBuf,
    /// Unknown to a privileged process, whose caller can link it into any prefix.
    pub program: Option<PathBuf>,
    pub library: Option<PathBuf>,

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
    /// About values that were not understood.
    pub notes: Vec<Note>,
}

impl Settings {
    pub fn of_this_process() -> Self {
        let trusted = !os::is_privileged();
        let settings = Self::read(&|name| env::var_os(name).filter(|_| trusted));
        Self {
            program: env::current_exe().ok().filter(|_| trusted),
            library: os::Image::own().map(|image| image.path().into()),
            ..settings
        }
    }

    fn read(environment: &dyn Fn(&str) -> Option<OsString>) -> Self {
        let get = |name| environment(name).filter(|value| !value.is_empty());
        let path = |name| get(name).map(PathBuf::from);
        let absolute = |name| path(name).filter(|path| path.is_absolute());
        let paths = |name| get(name).map(|list| split_paths(&list)).unwrap_or_default();
        let word =
            |name| get(name).map(|value| value.to_string_lossy().trim().to_ascii_lowercase());
        let flag = |name| matches!(word(name).as_deref(), Some("1" | "t" | "true"));
        let items = |name| -> Vec<String> {
            let list = word(name).unwrap_or_default();
            list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
        };
        let mut notes = Vec::new();
        let mut ignore = |name, expected| {
            let value = get(name).unwrap_or_default();
            let problem = format!("{name}={} is ignored", value.display());
            notes.push(Note::new(problem, format!("set it to {expected}")));
        };

        let sort = match word("OCL_ICD_PLATFORM_SORT").as_deref() {
            None => Sort::Default,
            Some("devices") => Sort::Devices,
            Some("none") => Sort::None,
            Some(_) => {
                ignore("OCL_ICD_PLATFORM_SORT", "devices or none");
                Sort::Default
            }
        };
        let default_platform =
            word("OCL_ICD_DEFAULT_PLATFORM").map_or(Ok(0), |index| index.parse());
        let default_platform = default_platform.unwrap_or_else(|_| {
            ignore("OCL_ICD_DEFAULT_PLATFORM", "a platform's index, from 0");
            0
        });

        let debug_bits = word("OCL_ICD_DEBUG").and_then(|bits| bits.parse().ok()).unwrap_or(0_u32);
        let log = match word("CLMUX_LOG").as_deref() {
            Some("0") => LevelFilter::Off,
            Some(level) => level.parse().unwrap_or(LevelFilter::Info),
            None if debug_bits & 8 != 0 || flag("OCL_ICD_ENABLE_TRACE") => LevelFilter::Debug,
            None if debug_bits & 2 != 0 => LevelFilter::Info,
            None if debug_bits & 1 != 0 => LevelFilter::Warn,
            None => LevelFilter::Off,
        };
        let trace = match word("CLMUX_TRACE").as_deref() {
            Some("calls" | "1") => Some(Trace::Calls),
            Some("errors") => Some(Trace::Errors),
            Some("off" | "0") => None,
            Some(_) => {
                ignore("CLMUX_TRACE", "calls or errors");
                None
            }
            None => (debug_bits & 4 != 0).then_some(Trace::Calls),
        };

        let simulated = word("CLMUX_SIMULATE").filter(|_| cfg!(feature = "simulation"));
        let config =
            absolute("XDG_CONFIG_HOME").or_else(|| Some(absolute("HOME")?.join(".config")));
        Self {
            system: match simulated.as_deref().unwrap_or(env::consts::OS) {
                "android" => System::Android,
                "macos" => System::MacOs,
                _ => System::Linux,
            },
            root: simulated.and_then(|_| path("CLMUX_SIMULATE_ROOT")).unwrap_or_else(|| "/".into()),
            program: None,
            library: None,
            filenames: paths("OCL_ICD_FILENAMES"),
            vendors: get("OCL_ICD_VENDORS"),
            vendor_path: path("OPENCL_VENDOR_PATH"),
            user_folder: config.map(|config| config.join("OpenCL/vendors")),
            pyopencl_home: path("PYOPENCL_HOME"),
            termux_prefix: absolute("PREFIX"),
            linker_path: paths("LD_LIBRARY_PATH"),
            drivers: items("CLMUX_DRIVERS"),
            devices: items("CLMUX_DEVICES"),
            sort,
            default_platform,
            layers: paths("OPENCL_LAYERS"),
            layer_path: path("OPENCL_LAYER_PATH"),
            legacy_termination: flag("OCL_ICD_FORCE_LEGACY_TERMINATION"),
            log,
            trace,
            notes,
        }
    }

    /// Whether this is an Android app, as against an executable in Termux or under adb.
    pub fn is_android_app(&self) -> bool {
        let name = self.program.as_deref().and_then(Path::file_name).unwrap_or_default();
        self.system == System::Android && name.as_encoded_bytes().starts_with(b"app_process")
    }
}

/// The items of a colon-separated list, less the empty ones.
pub fn split_paths(list: &OsStr) -> Vec<PathBuf> {
    env::split_paths(list).filter(|path| !path.as_os_str().is_empty()).collect()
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
        for _ in 0..1000 {
            let bytes = (0..random.usize(..20)).map(|_| random.u8(1..)).chain([b'#']).collect();
            let value = OsString::from_vec(bytes);
            let settings = Settings::read(&|_| Some(value.clone()));
            assert_eq!(
                (settings.sort, settings.default_platform, settings.trace),
                (Sort::Default, 0, None)
            );
            assert_eq!(settings.notes.len(), 3);
        }
    }
}

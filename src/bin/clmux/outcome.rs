//! What became of a driver or layer, in a form that crosses processes.

use std::fmt::{self, Display};
use std::time::Duration;

use clmux::os::OpenError;
use clmux::report::Reason;
use serde::{Deserialize, Serialize};

/// The fix for a driver that is intact and still misbehaves, which reinstalling wouldn't change.
pub const INSIDE_THE_DRIVER: &str =
    "try another release of the driver, or report this to its makers";

const OTHER_HARDWARE: &str =
    "add a driver for this machine's hardware; PoCL makes a device of any CPU";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    NoDevices,
    NotInstalled,
    Hidden,
    Duplicate,
    /// A place for the phone's driver that failed, where a later one has it.
    PassedOver,
    /// The build of a working driver for another architecture, such as its 32-bit one.
    Twin,
    Disabled,
    Excluded,
    MissingLibrary,
    MissingDependency,
    OldDependency,
    WrongArchitecture,
    NotADriver,
    NotALayer,
    Failed,
    Crashed,
    Hung,
    Clash,
}

impl Verdict {
    fn of(reason: &Reason) -> Self {
        match reason {
            Reason::NoPlatforms => Self::NoDevices,
            Reason::NotInstalled => Self::NotInstalled,
            Reason::Hidden(_) => Self::Hidden,
            Reason::Duplicate(_) => Self::Duplicate,
            Reason::Disabled(_) => Self::Disabled,
            Reason::Open(OpenError::Missing) => Self::MissingLibrary,
            Reason::Open(OpenError::MissingDependency(_)) => Self::MissingDependency,
            Reason::Open(OpenError::OldDependency { .. }) => Self::OldDependency,
            Reason::Open(OpenError::WrongArchitecture) => Self::WrongArchitecture,
            Reason::NotADriver | Reason::AnotherLoader => Self::NotADriver,
            Reason::NotALayer => Self::NotALayer,
            _ if reason.is_fault() => Self::Failed,
            _ => Self::Excluded,
        }
    }

    pub fn is_fault(self) -> bool {
        use Verdict::*;
        !matches!(self, Ok | NoDevices | NotInstalled | Hidden | Duplicate | PassedOver | Twin)
            && !self.is_by_choice()
    }

    /// Whether it can take a program down with it.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Crashed | Self::Hung | Self::Clash)
    }

    pub fn is_by_choice(self) -> bool {
        matches!(self, Self::Disabled | Self::Excluded)
    }
}

/// The name that it has in JSON, with blanks.
impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = serde_json::to_value(self).unwrap_or_default();
        f.write_str(&name.as_str().unwrap_or_default().replace('_', " "))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub cause: Option<String>,
    pub fix: Option<String>,
    /// The library that it needs, if that is missing or too old.
    pub dependency: Option<String>,
    /// Unknown where it was not tried, or never came back.
    pub load_ms: Option<f64>,
    /// The last lines that it printed, if it crashed, hung or has no device.
    pub output: Vec<String>,
}

impl Outcome {
    pub fn new(verdict: Verdict, cause: impl Display, fix: impl Into<String>) -> Self {
        let (cause, fix) = (Some(cause.to_string()), Some(fix.into()));
        Self { verdict, cause, fix, dependency: None, load_ms: None, output: Vec::new() }
    }

    /// A driver that loads and offers nothing, with the error by which it said so, if any.
    pub fn no_devices(error: Option<String>) -> Self {
        let error = error.map(|error| format!(" ({error})")).unwrap_or_default();
        let cause = format!("the driver loads, but finds no device{error}");
        Self::new(Verdict::NoDevices, cause, OTHER_HARDWARE)
    }

    pub fn of(result: &Result<(), Reason>) -> Self {
        if let Err(reason @ Reason::ListingFailed(_)) = result {
            return Self::no_devices(Some(reason.to_string()));
        }
        let reason = result.as_ref().err();
        Self {
            verdict: reason.map_or(Verdict::Ok, Verdict::of),
            cause: reason.map(Reason::to_string),
            fix: match reason {
                Some(Reason::NoPlatforms) => Some(OTHER_HARDWARE.into()),
                _ => reason.and_then(Reason::fix),
            },
            dependency: reason.and_then(dependency),
            load_ms: None,
            output: Vec::new(),
        }
    }

    pub fn cause(&self) -> &str {
        self.cause.as_deref().unwrap_or_default()
    }
}

fn dependency(reason: &Reason) -> Option<String> {
    match reason {
        Reason::Open(
            OpenError::MissingDependency(library) | OpenError::OldDependency { library, .. },
        ) => Some(library.clone()),
        _ => None,
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

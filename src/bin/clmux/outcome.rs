//! What became of a driver or layer, in a form that crosses processes.

use std::fmt::{self, Display};
use std::time::Duration;

use clmux::os::OpenError;
use clmux::report::Reason;
use serde::{Deserialize, Serialize};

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
    Disabled,
    Excluded,
    MissingLibrary,
    MissingDependency,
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
            Reason::InFirmware(reason) => Self::of(reason),
            Reason::NoPlatforms => Self::NoDevices,
            Reason::NotInstalled => Self::NotInstalled,
            Reason::Hidden(_) => Self::Hidden,
            Reason::Duplicate(_) => Self::Duplicate,
            Reason::Disabled(_) => Self::Disabled,
            Reason::Open(OpenError::Missing) => Self::MissingLibrary,
            Reason::Open(OpenError::MissingDependency(_)) => Self::MissingDependency,
            Reason::Open(OpenError::WrongArchitecture) => Self::WrongArchitecture,
            Reason::NotADriver | Reason::AnotherLoader => Self::NotADriver,
            Reason::NotALayer => Self::NotALayer,
            _ if reason.is_fault() => Self::Failed,
            _ => Self::Excluded,
        }
    }

    pub fn is_fault(self) -> bool {
        use Verdict::*;
        !matches!(self, Ok | NoDevices | NotInstalled | Hidden | Duplicate | PassedOver)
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
    /// Unknown where it was not tried, or never came back.
    pub load_ms: Option<f64>,
    /// The last lines that it printed before it crashed or hung.
    pub output: Vec<String>,
}

impl Outcome {
    pub fn new(verdict: Verdict, cause: impl Display, fix: impl Into<String>) -> Self {
        let (cause, fix) = (Some(cause.to_string()), Some(fix.into()));
        Self { verdict, cause, fix, load_ms: None, output: Vec::new() }
    }

    /// A driver that loads and offers nothing, with the error by which it said so, if any.
    pub fn no_devices(error: Option<String>) -> Self {
        let error = error.map(|error| format!(" ({error})")).unwrap_or_default();
        let cause = format!("the driver loads, but finds no device{error}");
        let fix = Reason::NoPlatforms.fix().unwrap_or_default();
        Self::new(Verdict::NoDevices, cause, fix)
    }

    pub fn of(result: &Result<(), Reason>) -> Self {
        if let Err(reason @ Reason::ListingFailed(_)) = result {
            return Self::no_devices(Some(reason.to_string()));
        }
        let reason = result.as_ref().err();
        Self {
            verdict: reason.map_or(Verdict::Ok, Verdict::of),
            cause: reason.map(Reason::to_string),
            fix: reason.and_then(Reason::fix),
            load_ms: None,
            output: Vec::new(),
        }
    }

    pub fn cause(&self) -> &str {
        self.cause.as_deref().unwrap_or_default()
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

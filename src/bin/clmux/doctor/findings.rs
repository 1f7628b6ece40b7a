//! One thing that `doctor` has to say: what is wrong, why, and what to do about it.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

#[derive(Clone, Serialize)]
pub struct Finding {
    pub subject: String,
    pub cause: String,
    pub fix: String,
    /// The fix as a line for the shell, where there is one.
    pub command: Option<String>,
    /// How to do without what is broken.
    pub workaround: Option<String>,
    /// The files involved, what the driver printed, and what was checked or tried.
    pub details: Vec<String>,
    /// What `--fix` would do.
    #[serde(rename = "fixable", serialize_with = "is_some")]
    pub cure: Option<Cure>,
}

/// A file to make in the user's own folder.
#[derive(Clone, PartialEq, Eq)]
pub struct Cure {
    pub name: OsString,
    pub file: PathBuf,
    /// The library to register. Without one the file stays empty, which switches the driver off.
    pub library: Option<PathBuf>,
}

fn is_some<S: Serializer>(cure: &Option<Cure>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(cure.is_some())
}

impl Finding {
    pub fn new(
        subject: impl Into<String>,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let (subject, cause, fix) = (subject.into(), cause.into(), fix.into());
        let (command, workaround, details, cure) = Default::default();
        Self { subject, cause, fix, command, workaround, details, cure }
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.subject == other.subject && self.cause == other.cause
    }

    pub fn with_command(self, command: impl Into<Option<String>>) -> Self {
        Self { command: command.into(), ..self }
    }

    pub fn with_details(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details);
        self
    }
}

/// A line of a finding's details, with its label padded so that the lines align.
pub fn detail(label: &str, text: impl std::fmt::Display) -> String {
    format!("{label:8} {text}")
}

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Finding>,
    pub notes: Vec<Finding>,
}

impl Findings {
    /// Leaves out what has been said already, as when two GPUs are idle for one reason.
    pub fn add(&mut self, is_problem: bool, findings: impl IntoIterator<Item = Finding>) {
        for new in findings {
            if !self.problems.iter().chain(&self.notes).any(|old| old.says_the_same_as(&new)) {
                if is_problem { &mut self.problems } else { &mut self.notes }.push(new);
            }
        }
    }
}

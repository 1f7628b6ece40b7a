//! Tries a driver again under changed conditions, so that a cause is shown instead of guessed.

use std::cell::OnceCell;
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::diagnosis::{Diagnosis, Entry};
use super::findings::{Finding, detail};
use crate::conditions::Conditions;
use crate::outcome::Outcome;
use crate::probe::{self, Answer, Request};
use crate::progress::Task;
use crate::search::Search;

/// What is known so far, and the means to find out more.
pub struct Inquiry<'a> {
    pub diagnosis: &'a Diagnosis,
    pub search: &'a Search,
    pub limit: Duration,
    /// The limit for a probe that starts every driver.
    pub limit_for_all: Duration,
    /// An empty folder for trials, made when it is first needed.
    pub scratch: OnceCell<io::Result<TempDir>>,
}

/// How one driver did in a process of its own.
#[derive(Default)]
pub struct Trial {
    /// Unknown if the process died.
    pub outcome: Option<Outcome>,
    /// The names of the devices on which the test kernel didn't fail.
    pub devices: Vec<String>,
}

/// A possible cause, and the conditions in which it would be gone.
pub struct Suspect {
    pub finding: Finding,
    pub conditions: Conditions,
}

impl Trial {
    pub fn loads(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| !outcome.verdict.is_fault())
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        (self.devices.len(), self.loads()) > (other.devices.len(), other.loads())
    }

    /// The detail that says what a cure achieved.
    pub fn proof(&self) -> String {
        match self.devices.as_slice() {
            [] => detail("tried", "with this fix, the driver loads, but finds no device"),
            names => detail("tried", format!("with this fix, it offers {}", names.join(", "))),
        }
    }
}

impl Inquiry<'_> {
    pub fn try_driver(&self, driver: &Entry, conditions: &Conditions) -> Trial {
        let _task = Task::new(format_args!("Looking for what stops {}", driver.name));
        self.trial(
            Request { members: driver.member.into_iter().collect(), ..Request::default() },
            conditions,
        )
    }

    /// Tries a library that the search doesn't have.
    pub fn try_library(&self, library: &Path) -> Trial {
        let _task = Task::new(format_args!("Trying {}", library.display()));
        let request =
            Request { members: vec![0], only: Some(library.into()), ..Request::default() };
        self.trial(request, &self.search.conditions)
    }

    fn trial(&self, request: Request, conditions: &Conditions) -> Trial {
        let request = Request { unfiltered: true, kernels_from: Some(0), ..request };
        let Ok(Answer { listing: Some(mut listing), kernels, death: None, .. }) =
            probe::ask_under(conditions, self.search, request, self.limit)
        else {
            return Trial::default();
        };
        let tested = listing.visible_devices().zip(kernels).filter(|(_, test)| !test.has_failed());
        let devices = tested.map(|((_, device), _)| device.name.clone()).collect();
        Trial { devices, outcome: listing.attempts.pop().map(|attempt| attempt.outcome) }
    }

    /// The first suspect without which the driver does better, or else a detail for each that was
    /// tried in vain.
    pub fn convict(&self, driver: &Entry, suspects: Vec<Suspect>) -> Result<Finding, Vec<String>> {
        if suspects.is_empty() {
            return Err(Vec::new());
        }
        // A driver that fails only beside another would seem to be cured by anything.
        let before = self.try_driver(driver, &self.search.conditions);
        let mut in_vain = Vec::new();
        for Suspect { finding, conditions } in suspects {
            let after = self.try_driver(driver, &conditions);
            if after.is_better_than(&before) {
                return Ok(finding.with_details([after.proof()]));
            }
            let change = finding.command.unwrap_or(finding.fix);
            in_vain.push(detail("tried", format!("{change}, which doesn't help {}", driver.name)));
        }
        Err(in_vain)
    }
}

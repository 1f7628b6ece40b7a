//! The evidence and the findings, which the text and the JSON both print.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clmux::discovery::Candidate;
use clmux::report::{self, Origin};
use serde::Serialize;

use super::binding::Binding;
use super::families::Family;
use super::findings::{Finding, detail};
use super::gpus::Gpu;
use super::host::Host;
use super::watch::Run;
use crate::outcome::{Outcome, Verdict};
use crate::probe::{Device, Platform};
use crate::shell;

#[derive(Serialize)]
pub struct Diagnosis {
    pub healthy: bool,
    /// What makes it broken.
    pub problems: Vec<Finding>,
    /// What is worth knowing on a machine that works.
    pub notes: Vec<Finding>,
    /// The version of clmux.
    pub version: &'static str,
    pub host: Host,
    pub variables: BTreeMap<String, String>,
    /// The conda or virtual environment whose programs were imitated.
    pub environment: Option<String>,
    pub program: Option<Binding>,
    pub run: Option<Run>,
    pub platforms: Vec<Platform>,
    pub drivers: Vec<Entry>,
    pub layers: Vec<Entry>,
    pub gpus: Vec<Gpu>,
    pub places: Vec<Place>,
}

/// A driver or layer.
#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    pub origin: String,
    pub file: Option<String>,
    pub library: Option<String>,
    /// What its first device, or else its platform, gives as its version.
    pub version: Option<String>,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(skip)]
    pub candidate: Candidate,
    /// Its number in the search, unless a variable keeps it out of the search.
    #[serde(skip)]
    pub member: Option<usize>,
}

#[derive(Serialize)]
pub struct Place {
    pub path: String,
    pub origin: String,
    pub result: String,
    #[serde(skip)]
    pub search: report::Search,
}

impl Diagnosis {
    pub fn devices(&self) -> impl Iterator<Item = (&Platform, &Device)> {
        self.platforms
            .iter()
            .flat_map(|platform| platform.devices.iter().map(move |it| (platform, it)))
    }

    pub fn usable_devices(&self) -> usize {
        let tests = self.devices().filter_map(|(_, device)| device.kernel.as_ref());
        tests.filter(|test| !test.has_failed()).count()
    }

    pub fn driver_of(&self, platform: &Platform) -> Option<&Entry> {
        self.drivers.get(platform.driver.as_ref()?.index)
    }

    pub fn drivers_with(&self, verdict: Verdict) -> impl Iterator<Item = &Entry> {
        self.drivers.iter().filter(move |driver| driver.is(verdict))
    }
}

impl Entry {
    pub fn new(candidate: Candidate, member: Option<usize>, mut outcome: Outcome) -> Self {
        let source = &candidate.source;
        let text = |path: &Option<PathBuf>| Some(path.as_ref()?.display().to_string());
        if outcome.verdict == Verdict::Disabled {
            let enable = shell::clmux("enable", candidate.lasting_name());
            outcome.fix = Some(format!("to use it, run: {enable}"));
        }
        Self {
            name: source.name.display().to_string(),
            origin: source.origin.to_string(),
            file: text(&source.file),
            library: text(&source.library),
            version: None,
            outcome,
            candidate,
            member,
        }
    }

    pub fn is(&self, verdict: Verdict) -> bool {
        self.outcome.verdict == verdict
    }

    pub fn library(&self) -> Option<&Path> {
        self.candidate.source.library.as_deref()
    }

    pub fn family(&self) -> Option<&'static Family> {
        Family::of(self.library()?)
    }

    pub fn subject(&self) -> String {
        format!("Driver {}", self.name)
    }

    /// Whether this is a built-in driver that was ruled out before anyone looked whether it exists.
    pub fn is_guess(&self) -> bool {
        self.outcome.verdict == Verdict::Excluded && self.member.is_some() && self.is_built_in()
    }

    fn is_built_in(&self) -> bool {
        self.file.is_none() && self.candidate.source.origin == Origin::BuiltIn
    }

    /// The details that tell a reader where it is.
    pub fn whereabouts(&self) -> impl Iterator<Item = String> {
        let named_by = detail("named by", self.file.as_ref().unwrap_or(&self.origin));
        let library = self.library.as_ref().map(|library| detail("library", library));
        (!self.is_built_in()).then_some(named_by).into_iter().chain(library)
    }

    /// The details that quote what it printed.
    pub fn said(&self) -> impl Iterator<Item = String> {
        self.outcome.output.iter().map(|line| detail("it said", line))
    }

    /// Its outcome in the library's own words.
    pub fn finding(&self) -> Finding {
        let fix = self.outcome.fix.clone().unwrap_or_default();
        Finding::new(self.subject(), self.outcome.cause(), fix)
    }
}

impl Place {
    pub fn new(place: &report::Place) -> Self {
        Self {
            path: place.path.display().to_string(),
            origin: place.origin.to_string(),
            result: place.search.to_string(),
            search: place.search.clone(),
        }
    }
}

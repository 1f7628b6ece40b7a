//! `clmux doctor`: gathers the evidence into one diagnosis, which the text and the JSON both print.

mod binding;
mod findings;
mod gpus;
mod page;
mod phone;

use std::path::Path;

use clmux::discovery::Candidate;
use clmux::report;
use clmux::settings::System;
use serde::Serialize;

use crate::Result;
use crate::arguments::Options;
use crate::outcome::{Outcome, Verdict};
use crate::probe::{Device, Platform};
use crate::search::Search;
use crate::survey::Survey;
use crate::{shell, terminal};
use binding::Binding;
use findings::Finding;
use gpus::Gpu;

#[derive(Serialize)]
struct Diagnosis {
    healthy: bool,
    /// What makes it broken.
    problems: Vec<Finding>,
    /// What is worth knowing on a machine that works.
    notes: Vec<Finding>,
    program: Option<Binding>,
    platforms: Vec<Platform>,
    drivers: Vec<Entry>,
    layers: Vec<Entry>,
    gpus: Vec<Gpu>,
    places: Vec<Place>,
}

/// A driver or layer.
#[derive(Serialize)]
struct Entry {
    name: String,
    origin: String,
    file: Option<String>,
    library: Option<String>,
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(skip)]
    candidate: Candidate,
}

#[derive(Serialize)]
struct Place {
    path: String,
    origin: String,
    result: String,
    #[serde(skip)]
    search: report::Search,
}

/// Whether OpenCL is healthy.
pub fn doctor(options: &Options, program: Option<&Path>) -> Result<bool> {
    let program = program.map(Binding::of).transpose()?;
    let search = match &program {
        Some(binding) => Search::new(Some(binding.real_path.clone()), binding.our_library()),
        None => Search::new(None, None),
    };
    let mut survey = Survey::take(&search, options.timeout)?;
    survey.run_kernels()?;

    let entries = survey.outcomes.into_iter();
    let mut drivers: Vec<_> =
        entries.map(|(member, it)| Entry::new(search.candidate(member), it)).collect();
    let layers = drivers.split_off(search.plan.drivers.len());
    drivers.extend(passed_over(&search));
    let mut diagnosis = Diagnosis {
        healthy: false,
        problems: Vec::new(),
        notes: Vec::new(),
        program,
        platforms: survey.listing.platforms,
        drivers,
        layers,
        gpus: gpus::find(&search.settings),
        places: search.plan.places.iter().map(Place::new).collect(),
    };
    (diagnosis.problems, diagnosis.notes) =
        findings::judge(&diagnosis, &search, &survey.listing.notes);
    if search.settings.system == System::Android {
        phone::advise(&mut diagnosis, &search);
    }
    diagnosis.healthy = diagnosis.problems.is_empty();
    if options.json {
        terminal::print_json(&diagnosis)?
    } else {
        page::of(&diagnosis).print()?
    }
    Ok(diagnosis.healthy)
}

/// The installed drivers that a variable keeps from being looked at.
fn passed_over(search: &Search) -> Vec<Entry> {
    let Some(variable) = search.replaced_by() else { return Vec::new() };
    let mut names = std::collections::BTreeSet::new();
    let is_unreached = |usual: &&Candidate| {
        let is_same = |driver: &Candidate| driver.source.library == usual.source.library;
        let library = usual.to_open().ok();
        // A built-in candidate is only a guess, unless its file can be seen or is forbidden.
        let is_there =
            |library: &Path| library.is_absolute() && library.try_exists().unwrap_or(true);
        library.is_some_and(|library| usual.source.file.is_some() || is_there(library))
            && !search.plan.drivers.iter().any(is_same)
            && names.insert(usual.source.name.clone())
    };
    let cause = format!("not looked at, because {variable} is set");
    let outcome = Outcome::new(Verdict::Excluded, cause, format!("to use it, unset {variable}"));
    let usual = search.usual().plan.drivers;
    usual.iter().filter(is_unreached).map(|driver| Entry::new(driver, outcome.clone())).collect()
}

impl Diagnosis {
    fn devices(&self) -> impl Iterator<Item = (&Platform, &Device)> {
        self.platforms
            .iter()
            .flat_map(|platform| platform.devices.iter().map(move |it| (platform, it)))
    }

    fn usable_devices(&self) -> usize {
        let tests = self.devices().filter_map(|(_, device)| device.kernel.as_ref());
        tests.filter(|test| !test.has_failed()).count()
    }
}

impl Entry {
    fn new(candidate: &Candidate, mut outcome: Outcome) -> Self {
        let source = &candidate.source;
        let text = |path: &Option<std::path::PathBuf>| Some(path.as_ref()?.display().to_string());
        if outcome.verdict == Verdict::Disabled {
            outcome.fix = Some(format!("to use it, run: {}", shell::clmux("enable", &source.name)));
        }
        Self {
            name: source.name.display().to_string(),
            origin: source.origin.to_string(),
            file: text(&source.file),
            library: text(&source.library),
            outcome,
            candidate: candidate.clone(),
        }
    }
}

impl Place {
    fn new(place: &report::Place) -> Self {
        Self {
            path: place.path.display().to_string(),
            origin: place.origin.to_string(),
            result: place.search.to_string(),
            search: place.search.clone(),
        }
    }
}

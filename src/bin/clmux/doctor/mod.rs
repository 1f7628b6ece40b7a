//! `clmux doctor`: gathers the evidence, judges it, and prints the diagnosis.

// What is gathered.
mod binding;
mod diagnosis;
mod disk;
mod families;
mod findings;
mod gpus;
mod host;
mod permissions;
mod program;
mod python;
mod watch;

// How a cause is looked for.
mod causes;
mod hardware;
mod suspects;
mod trials;

// What is said and done about it.
mod aftermath;
mod cure;
mod faults;
mod idle;
mod judge;
mod own_loader;
mod page;
mod phone;
mod registration;
mod remarks;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use clmux::discovery::Candidate;
use clmux::os::System;
use clmux::report::Reason;

use crate::arguments::DoctorOptions;
use crate::outcome::{Outcome, Verdict};
use crate::search::Search;
use crate::survey::Survey;
use crate::{Result, loaders, terminal};
use diagnosis::{Diagnosis, Entry, Place};
use host::Host;
use program::Imitation;
use trials::Inquiry;
use watch::Run;

/// Whether OpenCL is healthy.
pub fn doctor(options: &DoctorOptions) -> Result<bool> {
    let DoctorOptions { common, program, run, fix } = options;
    let limit = common.limit();
    let run = run.strip_prefix(&["--".into()]).filter(|rest| !rest.is_empty()).unwrap_or(run);
    let diagnosis = if let Some(program) = run.first() {
        let run = watch::watch(run, common)?;
        // The command may have removed its own file.
        let program = Some(program.as_ref()).filter(|program| loaders::locate(program).is_ok());
        examine(program, Some(run), limit)?
    } else if *fix {
        cure::apply_all(|| examine(program.as_deref(), None, limit))?
    } else {
        examine(program.as_deref(), None, limit)?
    };
    if common.json {
        terminal::print_json(&diagnosis)?
    } else {
        page::of(&diagnosis).print()?
    }
    Ok(diagnosis.healthy)
}

fn examine(program: Option<&Path>, run: Option<Run>, limit: Duration) -> Result<Diagnosis> {
    let mut imitation = match program {
        Some(program) => Imitation::of(program, limit)?,
        None => Imitation::of_any_program(limit)?,
    };
    let search = &imitation.search;
    let mut survey = Survey::take(search, limit)?;
    survey.run_kernels()?;
    let settings_notes = std::mem::take(&mut survey.listing.notes);
    let mut diagnosis =
        Diagnosis { program: imitation.binding.take(), run, ..gather(search, survey) };

    let inquiry = Inquiry { diagnosis: &diagnosis, search, limit, scratch: Default::default() };
    let mut findings = judge::judge(&inquiry, &settings_notes);
    if let Some(binding) = &diagnosis.program {
        own_loader::judge(&inquiry, binding, &mut findings);
    }
    match &diagnosis.run {
        Some(run) => aftermath::judge(&inquiry, run, &mut findings),
        None => findings.add(false, std::mem::take(&mut imitation.doubts)),
    }
    (diagnosis.problems, diagnosis.notes) = (findings.problems, findings.notes);
    if search.settings.system == System::Android {
        phone::advise(&mut diagnosis, search);
    }
    diagnosis.healthy = diagnosis.problems.is_empty();
    Ok(diagnosis)
}

/// The evidence, with no finding yet.
fn gather(search: &Search, survey: Survey) -> Diagnosis {
    let Survey { outcomes, mut opened, listing, .. } = survey;
    let entry = |(member, outcome)| {
        let mut candidate = search.candidate(member).clone();
        candidate.source.library = opened.remove(&member).or(candidate.source.library);
        let platform = listing
            .platforms
            .iter()
            .find(|it| it.driver.as_ref().is_some_and(|it| it.index == member));
        let version = platform.map(|platform| {
            let of_device = platform.devices.first().and_then(|it| it.driver_version.clone());
            of_device.unwrap_or(platform.version.clone())
        });
        Entry { version, ..Entry::new(candidate, Some(member), outcome) }
    };
    let mut drivers: Vec<_> = outcomes.into_iter().map(entry).collect();
    let layers = drivers.split_off(search.plan.drivers.len());
    mark_idle_duplicates(&mut drivers);
    drivers.extend(passed_over(search));
    Diagnosis {
        healthy: false,
        problems: Vec::new(),
        notes: Vec::new(),
        version: env!("CARGO_PKG_VERSION"),
        host: Host::new(&search.settings),
        variables: host::variables(),
        environment: search.settings.environment.as_ref().map(|it| it.display().to_string()),
        program: None,
        run: None,
        platforms: listing.platforms,
        drivers,
        layers,
        gpus: gpus::find(&search.settings),
        places: search.plan.places.iter().map(Place::new).collect(),
    }
}

/// The loader knows a duplicate by its platform, so it misses one that has no platform.
fn mark_idle_duplicates(drivers: &mut [Entry]) {
    let mut seen = BTreeMap::new();
    for driver in drivers.iter_mut().filter(|it| it.outcome.verdict == Verdict::NoDevices) {
        let source = &driver.candidate.source;
        let first = seen.entry(source.library.clone()).or_insert_with(|| source.clone());
        if first != source {
            driver.outcome = Outcome::of(&Err(Reason::Duplicate(first.to_string())));
        }
    }
}

/// The installed drivers that a variable keeps from being looked at.
fn passed_over(search: &Search) -> Vec<Entry> {
    let Some(variable) = search.replaced_by() else { return Vec::new() };
    let mut names = BTreeSet::new();
    let is_unreached = |usual: &Candidate| {
        let is_same = |driver: &Candidate| driver.source.library == usual.source.library;
        // A built-in candidate is only a guess, unless its file can be seen or is forbidden.
        let is_there = |library: &Path| match library.is_absolute() {
            true => library.try_exists().unwrap_or(true),
            false => disk::real_file(&search.settings, library).is_some(),
        };
        usual.to_open().is_ok_and(|library| usual.source.file.is_some() || is_there(library))
            && !search.plan.drivers.iter().any(is_same)
            && names.insert(usual.source.name.clone())
    };
    let cause = format!("not looked at, because {variable} is set");
    let outcome = Outcome::new(Verdict::Excluded, cause, format!("to use it, unset {variable}"));
    let usual = search.usual().plan.drivers.into_iter();
    usual.filter(is_unreached).map(|driver| Entry::new(driver, None, outcome.clone())).collect()
}

//! Puts together what the survey has found and what the machine shows, before any of it is judged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use clmux::discovery::Candidate;
use clmux::report::Reason;

use super::diagnosis::{Diagnosis, Entry, Place};
use super::host::{self, Host};
use super::{disk, gpus};
use crate::outcome::{Outcome, Verdict};
use crate::search::Search;
use crate::survey::Survey;

/// A diagnosis with no finding yet.
pub fn gather(search: &Search, survey: Survey) -> Diagnosis {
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
    drivers.extend(not_looked_at(search));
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
fn not_looked_at(search: &Search) -> Vec<Entry> {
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

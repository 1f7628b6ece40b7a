//! Decides what counts as broken, and words what to do about it.

use clmux::report::{self, Origin};
use clmux::settings::System;
use serde::Serialize;

use super::{Diagnosis, Entry};
use crate::outcome::Verdict;
use crate::probe::KernelTest;
use crate::search::Search;
use crate::shell;

#[derive(Serialize)]
pub struct Finding {
    pub subject: String,
    pub cause: String,
    pub fix: String,
    /// How to do without what is broken.
    pub workaround: Option<String>,
    /// The files involved, or what the driver printed.
    pub details: Vec<String>,
}

impl Finding {
    pub fn new(
        subject: impl Into<String>,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let (subject, cause, fix) = (subject.into(), cause.into(), fix.into());
        Self { subject, cause, fix, workaround: None, details: Vec::new() }
    }
}

/// The problems and the notes. With no usable device, whatever may be the reason is a problem.
pub fn judge(
    diagnosis: &Diagnosis,
    search: &Search,
    settings_notes: &[(String, String)],
) -> (Vec<Finding>, Vec<Finding>) {
    let mut problems = faults(diagnosis, search);
    let mut notes: Vec<_> = settings_notes
        .iter()
        .map(|(problem, fix)| Finding::new("Settings", problem, fix))
        .collect();
    notes.extend(diagnosis.places.iter().filter_map(unsearched));

    // An idle GPU is no fault beside one that works, or where the user chooses the drivers.
    let gpus: Vec<_> =
        diagnosis.devices().map(|(_, it)| it).filter(|it| it.kind == "gpu").collect();
    let is_chosen = search.replaced_by().is_some()
        || diagnosis.drivers.iter().any(|driver| driver.outcome.verdict.is_by_choice());
    let known = diagnosis.gpus.iter().filter(|_| search.settings.system != System::Android);
    for gpu in known.filter(|gpu| !gpus.iter().any(|device| gpu.is(device))) {
        let is_fault = gpus.is_empty() && !is_chosen && gpu.is_offered();
        if is_fault { &mut problems } else { &mut notes }.push(gpu.why_idle(is_chosen));
    }

    if diagnosis.usable_devices() == 0 {
        problems.append(&mut notes);
        if diagnosis.devices().next().is_none() {
            problems.extend(drivers_that(diagnosis, Verdict::is_by_choice));
        }
        if problems.is_empty() {
            problems.extend(drivers_that(diagnosis, |verdict| verdict == Verdict::NoDevices));
        }
        if problems.is_empty() {
            problems.push(no_driver(diagnosis, search));
        }
    }
    if let Some(binding) = &diagnosis.program {
        problems.extend(binding.problem());
        notes.extend(binding.note());
    }
    (problems, notes)
}

fn faults(diagnosis: &Diagnosis, search: &Search) -> Vec<Finding> {
    let mut faults = Vec::new();
    for (kind, entries) in [("Driver", &diagnosis.drivers), ("Layer", &diagnosis.layers)] {
        for entry in entries.iter().filter(|entry| entry.outcome.verdict.is_fault()) {
            let mut finding = about(kind, entry);
            if entry.outcome.verdict.is_fatal() {
                let is_layer = kind == "Layer";
                let way =
                    if is_layer { unname(entry) } else { switch_off(entry, diagnosis, search) };
                finding.workaround = Some(way);
            }
            faults.push(finding);
        }
    }
    for (platform, device) in diagnosis.devices() {
        if let Some(KernelTest::Failed { cause, output }) = &device.kernel {
            let driver = platform.driver.as_ref().map(|driver| &diagnosis.drivers[driver.index]);
            let subject = format!("Device {} ({})", device.label(), device.name);
            faults.push(Finding {
                workaround: driver.map(|driver| switch_off(driver, diagnosis, search)),
                details: printed(output).collect(),
                ..Finding::new(subject, cause, "update or reinstall its driver")
            });
        }
    }
    faults
}

fn about(kind: &str, entry: &Entry) -> Finding {
    let files = [
        Some(format!("named by {}", entry.file.as_ref().unwrap_or(&entry.origin)))
            .filter(|_| entry.file.is_some() || entry.candidate.source.origin != Origin::BuiltIn),
        entry.library.as_ref().map(|library| format!("library  {library}")),
    ];
    Finding {
        subject: format!("{kind} {}", entry.name),
        cause: entry.outcome.cause().into(),
        fix: entry.outcome.fix.clone().unwrap_or_default(),
        workaround: None,
        details: files.into_iter().flatten().chain(printed(&entry.outcome.output)).collect(),
    }
}

fn printed(lines: &[String]) -> impl Iterator<Item = String> {
    lines.iter().map(|line| format!("it said  {line}"))
}

/// The way that works for this driver: `clmux disable` reaches only the usual folders, and takes
/// every driver of the name.
fn switch_off(entry: &Entry, diagnosis: &Diagnosis, search: &Search) -> String {
    let source = &entry.candidate.source;
    let has_namesake = diagnosis.drivers.iter().any(|other| {
        other.name == entry.name
            && other.candidate.source != *source
            && other.file.is_some()
            && !other.outcome.verdict.is_by_choice()
    });
    if source.origin == Origin::User || (has_namesake && source.file.is_some()) {
        unname(entry)
    } else if entry.candidate.can_be_hidden() && search.replaced_by().is_none() {
        shell::clmux("disable", &source.name)
    } else {
        let patterns = [search.settings.drivers.clone(), vec![format!("!{}", entry.name)]].concat();
        format!("export CLMUX_DRIVERS={}", shell::quote(patterns.join(",")))
    }
}

fn unname(entry: &Entry) -> String {
    match &entry.candidate.source.file {
        Some(file) if entry.candidate.can_be_hidden() => format!("remove {}", shell::quote(file)),
        _ => format!("take it out of {}", entry.origin),
    }
}

/// One finding for all the drivers that share a cause and a fix.
fn drivers_that(diagnosis: &Diagnosis, is_wanted: fn(Verdict) -> bool) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut seen = std::collections::BTreeSet::new();
    for driver in diagnosis.drivers.iter().filter(|driver| is_wanted(driver.outcome.verdict)) {
        // Nobody has looked whether a built-in driver that is ruled out exists.
        let is_guess = driver.outcome.verdict == Verdict::Excluded
            && driver.candidate.ruled_out.is_some()
            && driver.file.is_none()
            && driver.candidate.source.origin == Origin::BuiltIn;
        if is_guess || !seen.insert(&driver.name) {
            continue;
        }
        let new = Finding { details: Vec::new(), ..about("Driver", driver) };
        match findings.iter_mut().find(|old| old.cause == new.cause && old.fix == new.fix) {
            Some(old) => old.subject += &format!(", {}", driver.name),
            None => findings.push(new),
        }
    }
    findings
}

fn unsearched(place: &super::Place) -> Option<Finding> {
    let fix = "make it a folder of yours that you can read, or remove it";
    matches!(place.search, report::Search::Refused(_))
        .then(|| Finding::new(format!("Folder {}", place.path), &place.result, fix))
}

fn no_driver(diagnosis: &Diagnosis, search: &Search) -> Finding {
    if diagnosis.drivers.iter().any(|driver| driver.outcome.verdict == Verdict::Ok) {
        return Finding::new("Layers", "a layer hides every device", "stop using that layer");
    }
    if let Some(variable) = search.replaced_by() {
        return Finding::new(
            "Settings",
            format!("{variable} leads to no driver"),
            "correct or unset it",
        );
    }
    if !search.settings.drivers.is_empty() {
        return Finding::new("Settings", "CLMUX_DRIVERS leaves no driver", "correct or unset it");
    }
    let install = match search.settings.system {
        System::Linux => "PoCL (pocl-opencl-icd on Debian and Ubuntu)",
        System::Android => "PoCL (pkg install pocl)",
        System::MacOs => "PoCL (brew install pocl)",
    };
    let fix = format!("install your GPU's driver, or for the CPU {install}");
    Finding::new("Drivers", "none is installed", fix)
}

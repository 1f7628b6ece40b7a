//! Decides which findings there are, and which of them make OpenCL broken.

use std::collections::BTreeSet;

use clmux::os::System;
use clmux::report::{self, Origin};

use super::diagnosis::{Entry, Place};
use super::families::{self, POCL, RUSTICL};
use super::findings::{Finding, Findings, detail};
use super::host::Surroundings;
use super::suspects::Suspects;
use super::trials::Inquiry;
use super::{causes, faults, hardware, idle, registration, remarks};
use crate::outcome::Verdict;

/// With no usable device, whatever may be the reason is a problem.
pub fn judge(inquiry: &Inquiry, settings_notes: &[(String, String)]) -> Findings {
    let diagnosis = inquiry.diagnosis;
    let is_dead = diagnosis.usable_devices() == 0;
    let mut findings = Findings::default();
    findings.add(true, faults::all(inquiry));
    findings.add(is_dead, deleted_folders(inquiry));
    let settings =
        settings_notes.iter().map(|(problem, fix)| Finding::new("Settings", problem, fix));
    findings.add(is_dead, settings.chain(diagnosis.places.iter().filter_map(unsearched)));

    let mut explained = Vec::new();
    if inquiry.search.settings.system == System::Linux {
        explained = idle_gpus(inquiry, &mut findings);
        for driver in diagnosis.drivers_with(Verdict::NoDevices) {
            if !explained.iter().any(|other| other.member == driver.member) {
                let found = idle_driver(inquiry, driver, is_dead);
                explained.extend((!found.is_empty()).then_some(driver));
                findings.add(is_dead, found);
            }
        }
    }
    if is_dead {
        nothing_works(inquiry, &mut findings);
    } else {
        findings.add(false, remarks::empty_platforms(inquiry, &explained));
        findings.add(false, remarks::listed_twice(inquiry));
    }
    findings
}

/// Gives the drivers that these findings account for.
fn idle_gpus<'a>(inquiry: &Inquiry<'a>, findings: &mut Findings) -> Vec<&'a Entry> {
    let diagnosis = inquiry.diagnosis;
    let is_dead = diagnosis.usable_devices() == 0;
    let has_gpu = diagnosis.devices().any(|(_, device)| device.kind == "gpu");
    let is_chosen = inquiry.search.replaced_by().is_some()
        || diagnosis.drivers.iter().any(|driver| driver.outcome.verdict.is_by_choice());
    let mut explained = Vec::new();
    for gpu in diagnosis.gpus.iter().filter(|gpu| !diagnosis.devices().any(|(_, it)| gpu.is(it))) {
        // An idle GPU is no fault beside one that works, or where someone may have meant it so.
        let is_meant = has_gpu || is_chosen || gpu.is_withheld() || hardware::is_beyond_help(gpu);
        findings.add(is_dead || !is_meant, idle::explain(inquiry, gpu));
        explained.extend(idle::drivers_for(inquiry, gpu));
    }
    if diagnosis.host.surroundings == Some(Surroundings::Wsl) && !has_gpu {
        findings.add(is_dead, [idle::in_wsl(inquiry)]);
    }
    explained
}

/// A driver with no device, and no idle GPU to go with it. That is normal beside one that works,
/// so it then gets only the checks that cost a healthy machine nothing.
fn idle_driver(inquiry: &Inquiry, driver: &Entry, is_dead: bool) -> Vec<Finding> {
    let suspects = Suspects { inquiry, driver };
    if !is_dead {
        return inquiry.convict(driver, suspects.settings()).into_iter().collect();
    }
    let on_cpu = (driver.family() == Some(&RUSTICL)).then(|| suspects.rusticl("llvmpipe"));
    causes::of(inquiry, driver, on_cpu.flatten().into_iter().collect()).found
}

fn nothing_works(inquiry: &Inquiry, findings: &mut Findings) {
    let diagnosis = inquiry.diagnosis;
    if diagnosis.devices().next().is_none() {
        // Beside a real fault, what the user has ruled out is only worth a note.
        findings.add(findings.problems.is_empty(), drivers_that(inquiry, Verdict::is_by_choice));
    }
    if findings.problems.is_empty() && inquiry.search.settings.system == System::Linux {
        // With no GPU in sight, as in some containers, any driver on disk may be the one.
        let is_named = |family| {
            diagnosis.drivers.iter().any(|it| {
                it.family() == Some(family) && it.outcome.verdict != Verdict::NotInstalled
            })
        };
        let unnamed = families::ALL.into_iter().filter(|&family| !is_named(family));
        findings.add(
            true,
            unnamed.filter_map(|family| registration::unregistered(inquiry, family, false)),
        );
    }
    if findings.problems.is_empty() {
        let idle = drivers_that(inquiry, |verdict| verdict == Verdict::NoDevices);
        findings.add(true, idle.into_iter().map(|finding| without_hardware(inquiry, finding)));
    }
    if findings.problems.is_empty() {
        findings.add(true, [no_driver(inquiry)]);
    }
}

/// One finding for all the drivers that share a cause and a fix.
fn drivers_that(inquiry: &Inquiry, is_wanted: fn(Verdict) -> bool) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut seen = BTreeSet::new();
    for driver in inquiry.diagnosis.drivers.iter().filter(|it| is_wanted(it.outcome.verdict)) {
        if driver.is_guess() || !seen.insert(&driver.name) {
            continue;
        }
        let new = driver.finding();
        match findings.iter_mut().find(|old| old.cause == new.cause && old.fix == new.fix) {
            Some(old) => old.subject += &format!(", {}", driver.name),
            None => findings.push(new),
        }
    }
    findings
}

/// Says that the reason is unknown, and offers the CPU unless PoCL is the very driver that fails.
fn without_hardware(inquiry: &Inquiry, idle: Finding) -> Finding {
    let diagnosis = inquiry.diagnosis;
    if inquiry.search.settings.system != System::Linux {
        return idle;
    }
    let has_pocl = diagnosis.drivers_with(Verdict::NoDevices).any(|it| it.family() == Some(&POCL));
    let checked = [
        "the GPUs in /sys and /dev: none is waiting for this driver",
        "its variables, its cache folder and the libraries that it opens, where they are known",
        "other drivers on disk that nothing registers",
    ];
    let cause = format!("{}, and the reason is unknown", idle.cause);
    let finding = match has_pocl {
        true => Finding::new(idle.subject, cause, "let PoCL say why")
            .with_command("POCL_DEBUG=err,warn CLMUX_LOG=warn clmux list".to_string()),
        false => Finding {
            workaround: diagnosis.host.package(&POCL).map(|(command, _)| command),
            cause,
            ..idle
        },
    };
    let said = diagnosis
        .drivers_with(Verdict::NoDevices)
        .filter(|it| finding.subject.contains(&it.name))
        .flat_map(Entry::said)
        .collect::<Vec<_>>();
    finding.with_details(said).with_details(checked.map(|text| detail("checked", text)))
}

fn deleted_folders(inquiry: &Inquiry) -> Vec<Finding> {
    let absent = inquiry.search.plan.places.iter().filter(|it| it.search == report::Search::Absent);
    let named = absent.filter_map(|place| match place.origin {
        Origin::Variable(name) if Some(name) == inquiry.search.replaced_by() => {
            Some((name, &place.path))
        }
        _ => None,
    });
    named.map(|(variable, folder)| faults::names_nothing(variable, folder)).collect()
}

fn unsearched(place: &Place) -> Option<Finding> {
    let fix = "make it a folder of yours that only you can change, or remove it";
    matches!(place.search, report::Search::Refused(_))
        .then(|| Finding::new(format!("Folder {}", place.path), &place.result, fix))
}

fn no_driver(inquiry: &Inquiry) -> Finding {
    let Inquiry { diagnosis, search, .. } = inquiry;
    let unset = |variable: &str, what| {
        Finding::new("Settings", format!("{variable} {what} no driver"), "correct or unset it")
            .with_command(format!("unset {variable}"))
    };
    if diagnosis.drivers_with(Verdict::Ok).next().is_some() {
        Finding::new("Layers", "a layer hides every device", "stop using that layer")
    } else if let Some(variable) = search.replaced_by() {
        unset(variable, "leads to")
    } else if !search.settings.drivers.is_empty() {
        unset("CLMUX_DRIVERS", "leaves")
    } else {
        let mut finding = diagnosis.host.install(&POCL, "Drivers", "none is installed");
        finding.fix += ". It makes a device of the CPU";
        finding
    }
}

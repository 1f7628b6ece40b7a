//! The findings for drivers and layers that don't load or that die, and for kernels that fail.

use std::path::Path;

use clmux::os::System;
use clmux::report::Origin;

use super::diagnosis::Entry;
use super::findings::{Finding, detail};
use super::suspects::Suspects;
use super::trials::Inquiry;
use super::{causes, registration};
use crate::outcome::{INSIDE_THE_DRIVER, Verdict};
use crate::probe::KernelTest;

pub fn all(inquiry: &Inquiry) -> Vec<Finding> {
    let diagnosis = inquiry.diagnosis;
    let is_faulty = |entry: &&Entry| entry.outcome.verdict.is_fault();
    let drivers = diagnosis.drivers.iter().filter(is_faulty).map(|it| driver(inquiry, it));
    let layers = diagnosis.layers.iter().filter(is_faulty).map(layer);
    let kernels = diagnosis.devices().filter_map(|(platform, device)| {
        let Some(KernelTest::Failed { cause, output }) = &device.kernel else { return None };
        let mut finding = Finding::new(device.subject(), cause, INSIDE_THE_DRIVER);
        if let Some(driver) = diagnosis.driver_of(platform) {
            // Each trial of a kernel that hangs would sit out the limit again.
            let known = (!cause.contains(" hung ")).then(|| outside_cause(inquiry, driver));
            finding = known
                .flatten()
                .map_or(finding, |known| known.with_details([detail("kernel", cause)]));
            finding.workaround = Some(registration::switch_off(inquiry, driver).0);
        }
        Some(finding.with_details(output.iter().map(|line| detail("it said", line))))
    });
    drivers.chain(layers).chain(kernels).collect()
}

fn driver(inquiry: &Inquiry, driver: &Entry) -> Finding {
    let verdict = driver.outcome.verdict;
    if let Some(finding) = stale_variable(driver) {
        return finding;
    }
    let known = match verdict {
        _ if inquiry.search.settings.system != System::Linux => None,
        Verdict::MissingLibrary => registration::moved(inquiry, driver),
        Verdict::Hung | Verdict::Clash | Verdict::NotADriver => None,
        _ if driver.candidate.ruled_out.is_some() => None,
        _ => outside_cause(inquiry, driver),
    };
    let (workaround, cure) = registration::switch_off(inquiry, driver);
    let finding = match known {
        Some(known) if verdict.is_fatal() => Finding {
            workaround: Some(registration::exclude(inquiry, &[driver])),
            ..known.with_details([detail("symptom", driver.outcome.cause())])
        },
        Some(known) => known,
        None if verdict.is_fatal() => {
            Finding { workaround: Some(workaround), cure, ..driver.finding() }
        }
        None if verdict == Verdict::MissingLibrary => {
            Finding { workaround: Some(workaround), ..uninstalled(inquiry, driver) }
        }
        None => driver.finding(),
    };
    finding.with_details(driver.whereabouts().chain(driver.said()))
}

/// A cause that lies around the driver, and not in it.
fn outside_cause(inquiry: &Inquiry, driver: &Entry) -> Option<Finding> {
    let (suspects, outcome) = (Suspects { inquiry, driver }, &driver.outcome);
    let likely = match (outcome.verdict, &outcome.dependency) {
        _ if inquiry.search.settings.system != System::Linux => return None,
        (Verdict::MissingDependency, Some(needed)) => suspects.off_path(needed),
        (Verdict::OldDependency, Some(old)) => suspects.replacing(old.as_ref(), outcome.cause()),
        _ => Vec::new(),
    };
    causes::of(inquiry, driver, likely).found.into_iter().next()
}

/// A variable that names something which is gone, as after a conda environment is removed.
fn stale_variable(driver: &Entry) -> Option<Finding> {
    let source = &driver.candidate.source;
    let Origin::Variable(variable) = source.origin else { return None };
    let named = source.file.as_ref().or(source.library.as_ref())?;
    let is_path = source.file.is_some() || named.components().count() > 1;
    let is_gone = is_path && matches!(named.try_exists(), Ok(false));
    (is_gone && !driver.candidate.can_be_hidden()).then(|| names_nothing(variable, named))
}

pub fn names_nothing(variable: &str, named: &Path) -> Finding {
    let cause = format!("{variable} names {}, which doesn't exist", named.display());
    let fix =
        "correct or unset it; a shell profile or an environment's activation script may set it";
    let is_all_of_it = std::env::var_os(variable).is_some_and(|value| value == named.as_os_str());
    Finding::new("Settings", cause, fix)
        .with_command(is_all_of_it.then(|| format!("unset {variable}")))
}

/// A file whose library is nowhere. Whether the driver is still wanted depends on the hardware.
fn uninstalled(inquiry: &Inquiry, driver: &Entry) -> Finding {
    let diagnosis = inquiry.diagnosis;
    let is_wanted = |family: &_| diagnosis.gpus.iter().any(|gpu| gpu.family == Some(*family));
    match driver.family().filter(is_wanted) {
        Some(family) => diagnosis.host.install(family, &driver.subject(), driver.outcome.cause()),
        None => driver.finding(),
    }
}

fn layer(layer: &Entry) -> Finding {
    let finding = Finding {
        subject: format!("Layer {}", layer.name),
        workaround: layer.outcome.verdict.is_fatal().then(|| registration::unname(layer)),
        ..layer.finding()
    };
    finding.with_details(layer.whereabouts().chain(layer.said()))
}

//! The causes and cures that belong to Android phones, whose driver nobody can install or replace.

use clmux::os::profile::Failure;
use clmux::os::profile::android::{DRIVER_NAME, OTHER_DRIVERS};
use clmux::report::Reason;

use super::diagnosis::{Diagnosis, Entry};
use super::findings::{Finding, detail};
use crate::outcome::Verdict;
use crate::search::Search;

/// Rewords the general findings, and puts one in place of all those about the phone's own driver.
pub fn advise(diagnosis: &mut Diagnosis, search: &Search) {
    reword_failed_kernels(diagnosis, search);
    if diagnosis.drivers.iter().any(|it| it.candidate.is_firmware && it.is(Verdict::Ok)) {
        return;
    }
    let subject = format!("Driver {DRIVER_NAME}");
    let places: Vec<_> = diagnosis
        .drivers
        .iter()
        .filter(|it| it.candidate.is_firmware && it.name == DRIVER_NAME)
        .collect();
    if let Some(unwanted) = places.iter().find(|it| it.outcome.verdict.is_by_choice()) {
        let is_told = diagnosis.problems.iter().any(|it| it.subject.starts_with(&subject));
        if search.replaced_by().is_some() && !is_told {
            diagnosis.notes.push(unwanted.finding());
        }
        return;
    }
    if places.iter().any(|it| it.outcome.verdict.is_fatal()) {
        for finding in diagnosis.problems.iter_mut().filter(|it| it.subject == subject) {
            finding.fix = firmware_fix(search);
        }
        return;
    }

    let has_gpu = diagnosis.devices().any(|(_, device)| device.kind == "gpu");
    let finding =
        forbidden_gpu(diagnosis).or_else(|| failed_driver(&subject, &places, diagnosis)).or_else(
            || missing_driver(diagnosis).filter(|_| !has_gpu && search.replaced_by().is_none()),
        );
    if let Some(finding) = finding {
        diagnosis.problems.retain(|it| it.subject != subject && it.subject != "Drivers");
        // Nothing is lost if another driver, such as clvk, offers the GPU.
        if has_gpu { &mut diagnosis.notes } else { &mut diagnosis.problems }.push(finding);
    }
}

fn firmware_fix(search: &Search) -> String {
    let advice = search.settings.profile().explain("".as_ref(), Failure::Other, String::new());
    advice.map(|advice| advice.fix).unwrap_or_default()
}

fn reword_failed_kernels(diagnosis: &mut Diagnosis, search: &Search) {
    let is_firmware = |index: usize| diagnosis.drivers[index].candidate.is_firmware;
    let subjects: Vec<_> = (diagnosis.devices())
        .filter(|(platform, _)| platform.driver.as_ref().is_some_and(|it| is_firmware(it.index)))
        .map(|(_, device)| device.subject())
        .collect();
    for finding in diagnosis.problems.iter_mut().filter(|it| subjects.contains(&it.subject)) {
        finding.fix = firmware_fix(search);
    }
}

fn forbidden_gpu(diagnosis: &Diagnosis) -> Option<Finding> {
    let fix = "none without root, since the firmware decides who may use the GPU; \
               PoCL (pkg install pocl) runs on the CPU";
    let finding = diagnosis.gpus.iter().find_map(|gpu| gpu.forbidden())?;
    Some(Finding { fix: fix.into(), command: None, ..finding })
}

/// One finding for all the places where the driver was found.
fn failed_driver(subject: &str, places: &[&Entry], diagnosis: &Diagnosis) -> Option<Finding> {
    // A vendor's loader or shim only says that it found nothing, and the driver behind it says why.
    let vague = [Reason::NoPlatforms, Reason::NotADriver].map(|reason| reason.to_string());
    let mut failed = places.to_vec();
    failed.retain(|it| it.outcome.verdict.is_fault() || it.is(Verdict::NoDevices));
    failed.sort_by_key(|it| vague.iter().any(|cause| cause == it.outcome.cause()));
    let (main, others) = failed.split_first()?;

    let finding = if main.is(Verdict::NoDevices) {
        let file = diagnosis.gpus.iter().find_map(|gpu| gpu.device_files.first());
        let cause = match file {
            Some(file) => {
                format!("it has loaded, but can't use the GPU through {}", file.display())
            }
            None => "it has loaded, but the GPU's device file is not in /dev".into(),
        };
        let fix = format!("`logcat -d` may show why. Meanwhile, {OTHER_DRIVERS}");
        Finding::new(subject, cause, fix)
    } else {
        main.finding()
    };
    let library = |entry: &Entry| entry.library.clone().unwrap_or_default();
    let also = |it: &&Entry| detail("also", format!("{}: {}", library(it), it.outcome.cause()));
    Some(
        finding
            .with_details([detail("library", library(main))])
            .with_details(others.iter().map(also)),
    )
}

fn missing_driver(diagnosis: &Diagnosis) -> Option<Finding> {
    let cause = "this phone's firmware has no OpenCL driver for it";
    Some(Finding::new(&diagnosis.gpus.first()?.name, cause, OTHER_DRIVERS))
}

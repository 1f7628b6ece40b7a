//! The notes about things that work, but that trip up some programs.

use std::collections::BTreeSet;

use super::diagnosis::Entry;
use super::findings::Finding;
use super::registration;
use super::trials::Inquiry;
use crate::outcome::Verdict;
use crate::probe::{Device, Platform};

/// Many programs ask every platform for its devices, and stop at the first error.
pub fn empty_platforms(inquiry: &Inquiry, explained: &[&Entry]) -> Option<Finding> {
    let diagnosis = inquiry.diagnosis;
    let is_idle = |driver: &&Entry| {
        driver.is(Verdict::NoDevices)
            && !explained.iter().any(|other| other.member == driver.member)
    };
    let mut drivers: Vec<_> = diagnosis
        .platforms
        .iter()
        .filter_map(|it| diagnosis.driver_of(it))
        .filter(is_idle)
        .collect();
    drivers.dedup_by_key(|driver| driver.member);
    let names: Vec<_> = drivers.iter().map(|driver| driver.name.as_str()).collect();
    let cause = "a platform with no device stops some programs with CL_DEVICE_NOT_FOUND";
    let finding = Finding::new(
        format!("Driver {}", names.join(", ")),
        cause,
        "if a program does stop, leave the driver out",
    );
    (!drivers.is_empty()).then(|| finding.with_command(registration::exclude(inquiry, &drivers)))
}

/// A program that uses every device would run on such a GPU twice over.
pub fn listed_twice(inquiry: &Inquiry) -> Vec<Finding> {
    let diagnosis = inquiry.diagnosis;
    let gpus: Vec<_> =
        diagnosis.devices().filter(|(_, it)| it.visible && it.kind == "gpu").collect();
    let is_same = |one: &Device, other: &Device| match (&one.pci_address, &other.pci_address) {
        (Some(one), Some(other)) => one == other,
        _ => {
            let of_its_maker = diagnosis.gpus.iter().filter(|gpu| gpu.is(one)).count();
            one.vendor_id == other.vendor_id && (one.name == other.name || of_its_maker == 1)
        }
    };
    let mut seen = BTreeSet::new();
    let mut findings = Vec::new();
    for (position, &(platform, device)) in gpus.iter().enumerate() {
        let is_twin = |(its, other): &&(&Platform, &Device)| {
            its.index != platform.index && is_same(other, device)
        };
        if let Some((earlier, _)) = gpus[..position].iter().find(is_twin)
            && let Some((first, second)) =
                diagnosis.driver_of(earlier).zip(diagnosis.driver_of(platform))
            && first.member != second.member
            && seen.insert(second.member)
        {
            let cause =
                format!("the same GPU is listed twice, by {} and by {}", first.name, second.name);
            let fix = "leave one of them out, if a program uses every device that it finds";
            let finding = Finding::new(device.subject(), cause, fix);
            let command = match first.name == second.name {
                true => None,
                false => Some(registration::exclude(inquiry, &[second])),
            };
            findings.push(
                finding
                    .with_command(command)
                    .with_details(first.whereabouts().chain(second.whereabouts())),
            );
        }
    }
    findings
}

//! Asks for platforms and devices as a program does, and joins them to the loader's report.

use clmux::api::Calls;
use clmux::api::query::ask_handles;
use clmux::api::status::{CL_DEVICE_NOT_FOUND, Status};
use clmux::api::types::*;
use clmux::discovery::Candidate;
use clmux::dispatch::Platforms;
use clmux::driver;
use clmux::loader::OpenCl;
use clmux::report::{Entry, PlatformEntry, Report};

use super::messages::{Attempt, Driver, Listing, Platform};
use super::queries::{describe, platform_text, visible_devices};
use crate::outcome::{Outcome, milliseconds};

/// Also gives the handles of the visible devices, in order.
pub fn list(
    report: &Report,
    kept: &[(Candidate, usize)],
) -> (Listing, Vec<(cl_platform_id, cl_device_id)>) {
    let notes = report.notes.iter().map(|note| (note.problem.clone(), note.fix.clone())).collect();
    let mut listing = Listing { attempts: attempts(report, kept), notes, platforms: Vec::new() };
    let loaded: &[&driver::Platform] = Platforms::get().map_or(&[], |platforms| &platforms.all);
    let numbered: Vec<usize> = match report.devices.as_slice() {
        [] => loaded.iter().flat_map(|own| own.all_devices()).map(Opaque::address).collect(),
        devices => devices.iter().map(|device| device.handle).collect(),
    };
    let index_of =
        |device: cl_device_id| numbered.iter().position(|&known| known == device.address());
    let is_hidden = |device: &cl_device_id| {
        index_of(*device)
            .and_then(|index| report.devices.get(index))
            .is_some_and(|it| !it.is_visible)
    };

    let mut handles = Vec::new();
    // SAFETY: the pointers of `ask_handles`.
    let platforms =
        ask_handles(|size, list, count| unsafe { OpenCl.clGetPlatformIDs(size, list, count) });
    for (index, handle) in platforms.unwrap_or_default().into_iter().enumerate() {
        let known = loaded.iter().zip(&report.platforms).find(|(own, _)| own.handle() == handle);
        let own_devices = known.map(|(own, _)| own.all_devices()).unwrap_or_default();
        if let Some((own, entry)) = known.filter(|_| own_devices.is_empty()) {
            let outcome = &mut listing.attempts[entry.driver].outcome;
            let siblings =
                loaded.iter().zip(&report.platforms).filter(|(_, it)| it.driver == entry.driver);
            if siblings.into_iter().all(|(sibling, _)| sibling.all_devices().is_empty()) {
                *outcome = Outcome { load_ms: outcome.load_ms, ..without_devices(own) };
            }
        }
        // SAFETY: the loader has just listed the platform.
        let (visible, [name, version]) = unsafe {
            let texts = [CL_PLATFORM_NAME, CL_PLATFORM_VERSION];
            (visible_devices(handle), texts.map(|name| platform_text(handle, name)))
        };
        handles.extend(visible.iter().map(|&device| (handle, device)));
        let hidden = own_devices.into_iter().filter(is_hidden).map(|device| (device, false));
        let devices = visible.into_iter().map(|device| (device, true)).chain(hidden);
        let driver = |entry: &PlatformEntry| Driver {
            index: listing.attempts[entry.driver].member,
            name: report.drivers[entry.driver].source.name.display().to_string(),
            source: report.drivers[entry.driver].source.to_string(),
            kind: entry.kind.into(),
        };
        listing.platforms.push(Platform {
            index,
            name,
            version,
            default: known.is_some_and(|(_, entry)| entry.is_default),
            driver: known.map(|(_, entry)| driver(entry)),
            devices: devices
                // SAFETY: the platform has just listed the device.
                .map(|(device, visible)| unsafe { describe(device, index_of(device), visible) })
                .collect(),
        });
    }
    (listing, handles)
}

/// The report keeps the candidates' order, but leaves out the rest of Android's list.
fn attempts(report: &Report, kept: &[(Candidate, usize)]) -> Vec<Attempt> {
    let mut kept = kept.iter();
    let attempts = report.drivers.iter().chain(&report.layers).filter_map(|entry| {
        let (candidate, member) = kept.find(|(candidate, _)| is_from(entry, candidate))?;
        let outcome =
            Outcome { load_ms: Some(milliseconds(entry.took)), ..Outcome::of(&entry.outcome) };
        Some(Attempt {
            member: *member,
            outcome,
            hides_later: candidate.hides_later(&entry.outcome),
            library: entry.source.library.clone().map(Into::into),
        })
    });
    attempts.collect()
}

/// The report names the library that was opened, which may be one of the candidate's fallbacks.
fn is_from(entry: &Entry, candidate: &Candidate) -> bool {
    let (found, planned) = (&entry.source, &candidate.source);
    let is_fallback = found.library.as_ref().is_some_and(|it| candidate.fallbacks.contains(it));
    (&found.name, found.origin, &found.file) == (&planned.name, planned.origin, &planned.file)
        && (found.library == planned.library || is_fallback)
}

/// Drivers say "none" with all kinds of errors: Apple's with `CL_INVALID_VALUE`, and Intel's with
/// `CL_OUT_OF_HOST_MEMORY`. So an error is recorded, but isn't taken for a fault.
fn without_devices(platform: &driver::Platform) -> Outcome {
    match platform.devices(CL_DEVICE_TYPE_ALL) {
        Ok(_) | Err(Status(CL_DEVICE_NOT_FOUND)) => Outcome::no_devices(None),
        Err(status) => Outcome::no_devices(Some(format!("listing its devices gave {status}"))),
    }
}

//! Asks for platforms and devices as a program does, and joins them to the loader's report.

use clmux::api::Calls;
use clmux::api::query::{ask_handles, ask_text, ask_value};
use clmux::api::status::{CL_DEVICE_NOT_FOUND, CL_INVALID_VALUE, Status};
use clmux::api::types::*;
use clmux::discovery::Candidate;
use clmux::dispatch::Platforms;
use clmux::driver;
use clmux::report::{PlatformEntry, Report};

use super::OpenCl;
use super::messages::{Attempt, Device, Driver, Listing, Platform};
use crate::outcome::{Outcome, Verdict, milliseconds};

const CL_DEVICE_VENDOR_ID: cl_device_info = 0x1001;
const KINDS: [(cl_device_type, &str); 3] = [
    (CL_DEVICE_TYPE_GPU, "gpu"),
    (CL_DEVICE_TYPE_CPU, "cpu"),
    (CL_DEVICE_TYPE_ACCELERATOR, "accelerator"),
];

/// Also gives the handles of the visible devices, in order.
pub fn list(
    report: &Report,
    kept: &[(Candidate, usize)],
) -> (Listing, Vec<(cl_platform_id, cl_device_id)>) {
    let notes = report.notes.iter().map(|note| (note.problem.clone(), note.fix.clone())).collect();
    let mut listing = Listing { attempts: attempts(report, kept), notes, platforms: Vec::new() };
    let loaded: &[&driver::Platform] = Platforms::get().map_or(&[], |router| &router.all);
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
        let visible = visible_devices(handle);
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
            name: platform_text(handle, CL_PLATFORM_NAME),
            version: platform_text(handle, CL_PLATFORM_VERSION),
            default: known.is_some_and(|(_, entry)| entry.is_default),
            driver: known.map(|(_, entry)| driver(entry)),
            devices: devices
                .map(|(device, visible)| describe(device, index_of(device), visible))
                .collect(),
        });
    }
    (listing, handles)
}

/// The report keeps the candidates' order, but leaves out the rest of Android's list.
fn attempts(report: &Report, kept: &[(Candidate, usize)]) -> Vec<Attempt> {
    let mut kept = kept.iter();
    let attempts = report.drivers.iter().chain(&report.layers).filter_map(|entry| {
        let (candidate, member) = kept.find(|(candidate, _)| candidate.source == entry.source)?;
        let outcome =
            Outcome { load_ms: Some(milliseconds(entry.took)), ..Outcome::of(&entry.outcome) };
        Some(Attempt {
            member: *member,
            outcome,
            hides_later: candidate.hides_later(&entry.outcome),
        })
    });
    attempts.collect()
}

fn without_devices(platform: &driver::Platform) -> Outcome {
    let fix = match platform.name() {
        "rusticl" => "set RUSTICL_ENABLE to your GPU's Mesa driver (radeonsi, iris) or to llvmpipe",
        _ => "install a driver for this machine's hardware; PoCL makes a device of any CPU",
    };
    match platform.devices(CL_DEVICE_TYPE_ALL) {
        // Apple says "none" with the second.
        Ok(_) | Err(Status(CL_DEVICE_NOT_FOUND | CL_INVALID_VALUE)) => {
            Outcome::new(Verdict::NoDevices, "the driver works, but finds no device", fix)
        }
        Err(status) => {
            let cause = format!("listing its devices gave {status}");
            Outcome::new(Verdict::Failed, cause, "update or reinstall the driver")
        }
    }
}

fn visible_devices(platform: cl_platform_id) -> Vec<cl_device_id> {
    let [all, mut custom] = [CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM].map(|kind| {
        // SAFETY: a platform that was just listed, and the pointers of `ask_handles`.
        ask_handles(|size, list, count| unsafe {
            OpenCl.clGetDeviceIDs(platform, kind, size, list, count)
        })
        .unwrap_or_default()
    });
    custom.retain(|device| !all.contains(device));
    [all, custom].concat()
}

fn platform_text(platform: cl_platform_id, name: cl_platform_info) -> String {
    // SAFETY: a platform that was just listed, and the pointers of `ask_text`.
    let text = ask_text(|size, value, size_ret| unsafe {
        OpenCl.clGetPlatformInfo(platform, name, size, value, size_ret)
    });
    text.unwrap_or_default().trim().into()
}

/// `clGetDeviceInfo` for a listed device, in the shape that `ask_text` and `ask_value` take.
pub fn device_info(
    device: cl_device_id,
    name: cl_device_info,
) -> impl Fn(usize, *mut c_void, *mut usize) -> cl_int {
    // SAFETY: as above.
    move |size, value, size_ret| unsafe {
        OpenCl.clGetDeviceInfo(device, name, size, value, size_ret)
    }
}

fn describe(device: cl_device_id, index: Option<usize>, visible: bool) -> Device {
    let bits: cl_device_type = ask_value(0, device_info(device, CL_DEVICE_TYPE)).unwrap_or(0);
    Device {
        index,
        name: ask_text(device_info(device, CL_DEVICE_NAME)).unwrap_or_default().trim().into(),
        kind: KINDS.iter().find(|(bit, _)| bits & bit != 0).map_or("custom", |kind| kind.1).into(),
        vendor_id: ask_value(0, device_info(device, CL_DEVICE_VENDOR_ID)),
        visible,
        kernel: None,
    }
}

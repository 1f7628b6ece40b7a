//! The built-in layer behind `CLMUX_DEVICES`: which devices a program sees, and in what order.

use once_cell::sync::OnceCell;

use super::Layer;
use crate::api::query::answer_handles;
use crate::api::refusal::fail;
use crate::api::status::*;
use crate::api::types::*;
use crate::api::{Calls, LiveTable};
use crate::dispatch::Platforms;
use crate::driver::Platform;
use crate::report::{DeviceEntry, Note, Report};
use crate::text::matches;

struct Device {
    platform: cl_platform_id,
    handle: cl_device_id,
    name: String,
    kind: cl_device_type,
}

/// The visible devices, in order.
pub struct Choice(Vec<Device>);

impl Choice {
    /// Devices are numbered through all platforms, in the order that they have with no choice made.
    pub fn new(items: &[String], platforms: &[&Platform], report: &mut Report) -> Self {
        let mut unchosen = Vec::new();
        for platform in platforms {
            for handle in platform.all_devices() {
                // SAFETY: the platform has just listed this device.
                let (name, kind) = unsafe { platform.describe(handle) };
                report.devices.push(DeviceEntry {
                    name: name.clone(),
                    handle: handle.address(),
                    is_visible: false,
                });
                unchosen.push(Some(Device { platform: platform.handle, handle, name, kind }));
            }
        }
        let mut chosen = Vec::new();
        for item in items {
            for (index, (device, entry)) in unchosen.iter_mut().zip(&mut report.devices).enumerate()
            {
                if let Some(device) = device.take_if(|device| device.fits(item, index)) {
                    entry.is_visible = true;
                    chosen.push(device);
                }
            }
        }
        if chosen.is_empty() {
            let problem =
                format!("CLMUX_DEVICES={} matches no device, so all are hidden", items.join(","));
            report.notes.push(Note::new(
                problem,
                "unset it, or use an index, type or name that `clmux list` then shows",
            ));
        }
        Self(chosen)
    }

    /// Where the platform's first visible device stands.
    pub fn position(&self, platform: &Platform) -> usize {
        self.0.iter().position(|device| device.platform == platform.handle).unwrap_or(usize::MAX)
    }
}

impl Device {
    fn fits(&self, item: &str, index: usize) -> bool {
        match item {
            "cpu" => self.kind & CL_DEVICE_TYPE_CPU != 0,
            "gpu" => self.kind & CL_DEVICE_TYPE_GPU != 0,
            "accelerator" => self.kind & CL_DEVICE_TYPE_ACCELERATOR != 0,
            "custom" => self.kind & CL_DEVICE_TYPE_CUSTOM != 0,
            _ if item.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) => {
                item.parse() == Ok(index)
            }
            _ => matches(&format!("*{item}*"), &self.name),
        }
    }
}

struct Filter {
    beneath: &'static LiveTable,
    choice: Choice,
}

static FILTER: OnceCell<Filter> = OnceCell::new();

pub fn start(beneath: &'static LiveTable, choice: Choice) -> Layer {
    FILTER.get_or_init(|| Filter { beneath, choice });
    Layer::built_in(|slot| written_by_hand!(slot => clGetDeviceIDs, clCreateContextFromType))
}

/// The visible devices of a type, with the filter that chose them.
fn visible(
    platform: Option<&Platform>,
    kind: cl_device_type,
) -> Result<(&'static Filter, Vec<cl_device_id>), cl_int> {
    const KNOWN_TYPES: cl_device_type = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
    let (filter, platform) = FILTER.get().zip(platform).ok_or(CL_INVALID_PLATFORM)?;
    if kind & KNOWN_TYPES == 0 {
        return Err(CL_INVALID_DEVICE_TYPE);
    }
    // The default device is the first one chosen, whatever the driver would say.
    let kind_of = |index, device: &Device| match index {
        0 => device.kind | CL_DEVICE_TYPE_DEFAULT,
        _ => device.kind & !CL_DEVICE_TYPE_DEFAULT,
    };
    let devices =
        filter.choice.0.iter().filter(|device| device.platform == platform.handle).enumerate();
    let devices = devices.filter(|(index, device)| kind_of(*index, device) & kind != 0);
    Ok((filter, devices.map(|(_, device)| device.handle).collect()))
}

unsafe extern "system" fn clGetDeviceIDs(
    platform: cl_platform_id,
    kind: cl_device_type,
    num_entries: cl_uint,
    list: *mut cl_device_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    match visible(Platforms::get().and_then(|router| router.platform(platform)), kind) {
        // SAFETY: the caller's contract.
        Ok((_, devices)) => unsafe {
            answer_handles(&devices, CL_DEVICE_NOT_FOUND, num_entries, list, count_ret)
        },
        Err(status) => status,
    }
}

unsafe extern "system" fn clCreateContextFromType(
    properties: *const cl_context_properties,
    kind: cl_device_type,
    notify: error_callback,
    user_data: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_context {
    // SAFETY: the caller's contract.
    unsafe {
        match visible(Platforms::get().and_then(|router| router.platform_in(properties)), kind) {
            Ok((_, devices)) if devices.is_empty() => fail(CL_DEVICE_NOT_FOUND, errcode_ret),
            Ok((filter, devices)) => {
                let count = devices.len() as cl_uint;
                filter.beneath.clCreateContext(
                    properties,
                    count,
                    devices.as_ptr(),
                    notify,
                    user_data,
                    errcode_ret,
                )
            }
            Err(status) => fail(status, errcode_ret),
        }
    }
}

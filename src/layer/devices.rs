//! The built-in layer behind `CLMUX_DEVICES`: which devices a program sees, and in what order.

use once_cell::race::OnceBox;

use super::chain::Layer;
use crate::api::query::{answer_handles, platform_property};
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
                unchosen.push(Some(Device { platform: platform.handle(), handle, name, kind }));
            }
        }
        let mut chosen = Vec::new();
        for item in items {
            let item = Item::parse(item, unchosen.len());
            for (index, (device, entry)) in unchosen.iter_mut().zip(&mut report.devices).enumerate()
            {
                if let Some(device) = device.take_if(|device| item.fits(device, index)) {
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
        self.0.iter().position(|device| device.platform == platform.handle()).unwrap_or(usize::MAX)
    }
}

/// One item of the variable.
enum Item {
    Kind(cl_device_type),
    /// `None` for a negative one.
    Index(Option<usize>),
    NamePattern(String),
}

impl Item {
    fn parse(text: &str, device_count: usize) -> Self {
        /// A number this long that is no index is a model's number, such as 4090.
        const MODEL_DIGITS: usize = 3;
        let index = text.parse().ok().filter(|&index| index < device_count);
        let digits = text.trim_start_matches('-');
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
        match text {
            "cpu" => Self::Kind(CL_DEVICE_TYPE_CPU),
            "gpu" => Self::Kind(CL_DEVICE_TYPE_GPU),
            "accelerator" => Self::Kind(CL_DEVICE_TYPE_ACCELERATOR),
            "custom" => Self::Kind(CL_DEVICE_TYPE_CUSTOM),
            _ if is_number && (index.is_some() || digits.len() < MODEL_DIGITS) => {
                Self::Index(index)
            }
            _ => Self::NamePattern(format!("*{text}*")),
        }
    }

    fn fits(&self, device: &Device, index: usize) -> bool {
        match self {
            Self::Kind(kind) => device.kind & kind != 0,
            Self::Index(wanted) => *wanted == Some(index),
            Self::NamePattern(pattern) => matches(pattern, &device.name),
        }
    }
}

struct Filter {
    beneath: &'static LiveTable,
    choice: Choice,
}

static FILTER: OnceBox<Filter> = OnceBox::new();

pub fn start(beneath: &'static LiveTable, choice: Choice) -> Layer {
    FILTER.get_or_init(|| Box::new(Filter { beneath, choice }));
    Layer::built_in(|slot| written_by_hand!(slot => clGetDeviceIDs, clCreateContextFromType))
}

impl Filter {
    /// The visible devices of a type.
    fn visible(
        &self,
        platform: &Platform,
        kind: cl_device_type,
    ) -> Result<Vec<cl_device_id>, cl_int> {
        const KNOWN_TYPES: cl_device_type = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
        (kind & KNOWN_TYPES != 0).ok_or(CL_INVALID_DEVICE_TYPE)?;
        // The default device is the first one chosen, whatever the driver would say.
        let kind_of = |index, device: &Device| match index {
            0 => device.kind | CL_DEVICE_TYPE_DEFAULT,
            _ => device.kind & !CL_DEVICE_TYPE_DEFAULT,
        };
        let devices = self.choice.0.iter().filter(|device| device.platform == platform.handle());
        let devices = devices.enumerate().filter(|(index, it)| kind_of(*index, it) & kind != 0);
        Ok(devices.map(|(_, device)| device.handle).collect())
    }
}

unsafe extern "system" fn clGetDeviceIDs(
    platform: cl_platform_id,
    kind: cl_device_type,
    num_entries: cl_uint,
    list: *mut cl_device_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    let Some(filter) = FILTER.get() else { return CL_INVALID_PLATFORM };
    // SAFETY: the caller's contract.
    unsafe {
        match Platforms::find(platform).map(|platform| filter.visible(platform, kind)) {
            Some(Ok(devices)) => {
                answer_handles(&devices, CL_DEVICE_NOT_FOUND, num_entries, list, count_ret)
            }
            Some(Err(status)) => status,
            // The choice says nothing about another loader's platform.
            None => filter.beneath.clGetDeviceIDs(platform, kind, num_entries, list, count_ret),
        }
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
        let Some(filter @ Filter { beneath, .. }) = FILTER.get() else {
            return fail(CL_INVALID_PLATFORM, errcode_ret);
        };
        let create = |devices: &[cl_device_id]| {
            let (count, list) = (devices.len() as cl_uint, devices.as_ptr());
            beneath.clCreateContext(properties, count, list, notify, user_data, errcode_ret)
        };
        let platform = platform_property(properties).and_then(Platforms::find);
        match platform.map(|platform| filter.visible(platform, kind)) {
            Some(Ok(devices)) if devices.is_empty() => fail(CL_DEVICE_NOT_FOUND, errcode_ret),
            Some(Ok(devices)) => match create(&devices) {
                // Some drivers, such as clvk, take only one device for each context.
                cl_context::NULL if devices.len() > 1 => create(&devices[..1]),
                context => context,
            },
            Some(Err(status)) => fail(status, errcode_ret),
            None => {
                beneath.clCreateContextFromType(properties, kind, notify, user_data, errcode_ret)
            }
        }
    }
}

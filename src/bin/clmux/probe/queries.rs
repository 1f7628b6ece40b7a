//! The questions that a probe asks a platform or a device.
//!
//! Every function here is unsafe for one reason: its handle must be one that the loader has listed.

use clmux::api::Calls;
use clmux::api::query::{ask_handles, ask_text, ask_value};
use clmux::api::types::*;
use clmux::loader::OpenCl;

use super::messages::Device;

const CL_DEVICE_VENDOR_ID: cl_device_info = 0x1001;
const CL_DRIVER_VERSION: cl_device_info = 0x102D;
const CL_DEVICE_EXTENSIONS: cl_device_info = 0x1030;
const CL_DEVICE_PCI_BUS_INFO_KHR: cl_device_info = 0x410F;

const KINDS: [(cl_device_type, &str); 3] = [
    (CL_DEVICE_TYPE_GPU, "gpu"),
    (CL_DEVICE_TYPE_CPU, "cpu"),
    (CL_DEVICE_TYPE_ACCELERATOR, "accelerator"),
];

/// The devices that a program gets. Before OpenCL 3.0, "all" leaves out custom devices.
pub unsafe fn visible_devices(platform: cl_platform_id) -> Vec<cl_device_id> {
    let [all, mut custom] = [CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM].map(|kind| {
        // SAFETY: a listed platform, and the pointers of `ask_handles`.
        ask_handles(|size, list, count| unsafe {
            OpenCl.clGetDeviceIDs(platform, kind, size, list, count)
        })
        .unwrap_or_default()
    });
    custom.retain(|device| !all.contains(device));
    [all, custom].concat()
}

pub unsafe fn platform_text(platform: cl_platform_id, name: cl_platform_info) -> String {
    // SAFETY: a listed platform, and the pointers of `ask_text`.
    let text = ask_text(|size, value, size_ret| unsafe {
        OpenCl.clGetPlatformInfo(platform, name, size, value, size_ret)
    });
    text.unwrap_or_default().trim().into()
}

unsafe fn device_text(device: cl_device_id, name: cl_device_info) -> Option<String> {
    // SAFETY: a listed device, and the pointers of `ask_text`.
    let text = ask_text(|size, value, size_ret| unsafe {
        OpenCl.clGetDeviceInfo(device, name, size, value, size_ret)
    });
    Some(text?.trim().into())
}

/// The answer's bytes, which are valid whatever the driver writes.
pub unsafe fn device_value<const SIZE: usize>(
    device: cl_device_id,
    name: cl_device_info,
) -> Option<[u8; SIZE]> {
    // SAFETY: a listed device, and the pointers of `ask_value`.
    ask_value([0; SIZE], |size, value, size_ret| unsafe {
        OpenCl.clGetDeviceInfo(device, name, size, value, size_ret)
    })
}

unsafe fn pci_address(device: cl_device_id) -> Option<String> {
    // SAFETY: a listed device.
    let bytes: [u8; 16] = unsafe {
        device_text(device, CL_DEVICE_EXTENSIONS)
            .filter(|extensions| extensions.contains("cl_khr_pci_bus_info"))?;
        device_value(device, CL_DEVICE_PCI_BUS_INFO_KHR)?
    };
    let [domain, bus, slot, function] =
        std::array::from_fn(|field| u32::from_ne_bytes(bytes.as_chunks().0[field]));
    Some(format!("{domain:04x}:{bus:02x}:{slot:02x}.{function:x}"))
}

pub unsafe fn describe(device: cl_device_id, index: Option<usize>, visible: bool) -> Device {
    // SAFETY: a listed device.
    unsafe {
        let bits = device_value(device, CL_DEVICE_TYPE).map_or(0, cl_device_type::from_ne_bytes);
        let kind = KINDS.iter().find(|(bit, _)| bits & bit != 0).map_or("custom", |kind| kind.1);
        Device {
            index,
            name: device_text(device, CL_DEVICE_NAME).unwrap_or_default(),
            kind: kind.into(),
            vendor_id: device_value(device, CL_DEVICE_VENDOR_ID).map(u32::from_ne_bytes),
            driver_version: device_text(device, CL_DRIVER_VERSION),
            pci_address: pci_address(device),
            visible,
            kernel: None,
        }
    }
}

//! `doctor` on GPUs that OpenCL doesn't reach, laid out as the kernel shows them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use crate::machine::{Diagnosis, Machine, assert_has};

const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;
const NVIDIA: u32 = 0x10de;
const NODE: &str = "root/dev/dri/renderD128";

/// A machine whose CPU works, with one PCI device.
fn with_card(vendor: u32, class: u32, kernel_driver: Option<&str>) -> Machine {
    let machine = Machine::simulating("linux");
    machine.install("cpu", "");
    let card = "root/sys/bus/pci/devices/0000:03:00.0";
    machine.write(format!("{card}/vendor"), format!("{vendor:#06x}\n"));
    machine.write(format!("{card}/class"), format!("{class:#08x}\n"));
    if let Some(name) = kernel_driver {
        machine.link(format!("../../drivers/{name}"), format!("{card}/driver"));
        machine.write(format!("{card}/drm/renderD128/dev"), "226:128\n");
        machine.write(NODE, "");
    }
    machine
}

#[test]
fn a_gpu_with_no_opencl_driver_is_a_problem_until_one_offers_it() {
    let machine = with_card(INTEL, 0x030000, Some("i915"));
    machine.doctor().assert_problem(&["Intel GPU at 0000:03:00.0", "install", "intel-opencl-icd"]);
    machine.install("intel", &format!("gpus=1 cpus=0 vendor={INTEL}"));
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.notes(), [""; 0]);
}

#[test]
fn a_gpu_with_no_kernel_driver() {
    with_card(NVIDIA, 0x030200, None).doctor().assert_problem(&["NVIDIA GPU", "no kernel driver"]);
}

#[test]
fn a_gpu_on_a_chip() {
    let machine = with_card(0, 0, None);
    let gpu = "root/sys/bus/platform/devices/ff9a0000.gpu";
    machine.link("../../drivers/panfrost", format!("{gpu}/driver"));
    machine.write(format!("{gpu}/drm/renderD128/dev"), "226:128\n");
    machine.write(NODE, "");
    machine.doctor().assert_problem(&["RUSTICL_ENABLE=panfrost"]);
}

#[test]
fn no_permission_on_the_device_files() {
    const NOBODY: u32 = 65534;
    const VIDEO: u32 = 44;
    let mut machine = with_card(AMD, 0x030000, Some("amdgpu"));
    machine.command = machine.copy(&machine.command, "bin/clmux");
    machine.install("amd", "cpus=0");
    let mut doctor = machine.clmux("doctor");
    // SAFETY: takes no argument.
    let is_root = unsafe { libc::geteuid() } == 0;
    for file in [machine.path(NODE), machine.write("root/dev/kfd", "")] {
        fs::set_permissions(&file, Permissions::from_mode(0o060)).unwrap();
        chown(&file, None, is_root.then_some(VIDEO)).unwrap();
    }
    if is_root {
        doctor.command.uid(NOBODY).gid(NOBODY);
    }
    let fix = if is_root { "usermod -aG video" } else { "usermod -aG" };
    Diagnosis::of(doctor).assert_problem(&["AMD GPU", "no permission", "renderD128", "kfd", fix]);
}

#[test]
fn an_idle_gpu_is_only_a_note_where_that_may_be_meant() {
    let cases: [(fn(&Machine), _); 3] = [
        (|it| drop(it.install("nv", &format!("gpus=1 vendor={NVIDIA}"))), "no OpenCL driver"),
        (|it| drop(it.clmux("disable nvidia").succeeds()), "if its driver is ruled out"),
        (|it| fs::remove_file(it.path(NODE)).unwrap(), "in a container"),
    ];
    for (change, note) in cases {
        let machine = with_card(INTEL, 0x030000, Some("i915"));
        change(&machine);
        let diagnosis = machine.doctor();
        diagnosis.assert_healthy();
        assert_has(&diagnosis.notes().concat(), &["Intel GPU", note]);
    }
}

#[test]
fn virtual_adapters_management_chips_and_other_cards_are_no_gpus() {
    for (vendor, class, kernel_driver) in [
        (0x1234, 0x030000, "bochs-drm"),
        (0x1af4, 0x030000, "virtio-pci"),
        (0x1a03, 0x030000, "ast"),
        (0x102b, 0x030000, "mgag200"),
        (INTEL, 0x020000, "e1000"),
        (NVIDIA, 0x030000, "vfio-pci"),
    ] {
        let diagnosis = with_card(vendor, class, Some(kernel_driver)).doctor();
        diagnosis.assert_healthy();
        assert_eq!(diagnosis.0["gpus"], serde_json::json!([]));
    }
}

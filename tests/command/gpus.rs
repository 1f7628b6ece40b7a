//! `doctor` on GPUs that OpenCL doesn't reach, laid out as the kernel shows them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use crate::machine::{Diagnosis, Machine, SYSTEM, after, assert_cured, assert_has, text};

const NODE: &str = "root/dev/dri/renderD128";
const CARD: &str = "root/sys/bus/pci/devices/0000:03:00.0";

/// A maker's card, and a mock of its driver.
pub struct Maker {
    id: u32,
    kernel_driver: &'static str,
    device_files: &'static [&'static str],
    name: &'static str,
    library: &'static str,
}

pub const AMD: Maker = Maker {
    id: 0x1002,
    kernel_driver: "amdgpu",
    device_files: &["kfd"],
    name: "amdocl64",
    library: "libamdocl64.so",
};
pub const INTEL: Maker = Maker {
    id: 0x8086,
    kernel_driver: "i915",
    device_files: &[],
    name: "intel",
    library: "libigdrcl.so",
};
pub const NVIDIA: Maker = Maker {
    id: 0x10de,
    kernel_driver: "nvidia",
    device_files: &["nvidiactl", "nvidia-uvm"],
    name: "nvidia",
    library: "libnvidia-opencl.so.580.1",
};

impl Maker {
    /// A machine with this maker's card, whose CPU works.
    pub fn machine(&self) -> Machine {
        let machine = with_card(self.id, 0x030000, Some(self.kernel_driver));
        for file in self.device_files {
            machine.write(format!("root/dev/{file}"), "");
        }
        machine
    }

    /// Puts its driver, which offers one GPU, into a folder.
    pub fn put(&self, machine: &Machine, folder: &str, options: &str) -> std::path::PathBuf {
        let options = format!("name={} vendor={} gpus=1 cpus=0 {options}", self.name, self.id);
        machine.put(&format!("{folder}/{}", self.library), &options)
    }

    pub fn install(&self, machine: &Machine, options: &str) {
        machine.entry(format!("{SYSTEM}/{}.icd", self.name), self.put(machine, "drivers", options));
    }
}

/// A Debian machine whose CPU works, with one PCI device.
fn with_card(vendor: u32, class: u32, kernel_driver: Option<&str>) -> Machine {
    let machine = Machine::simulating("linux");
    machine.distribution("ID=debian VERSION_ID=\"12\"");
    machine.install("cpu", "");
    machine.write(format!("{CARD}/vendor"), format!("{vendor:#06x}\n"));
    machine.write(format!("{CARD}/class"), format!("{class:#08x}\n"));
    if let Some(name) = kernel_driver {
        machine.link(format!("../../drivers/{name}"), format!("{CARD}/driver"));
        machine.write(format!("{CARD}/drm/renderD128/dev"), "226:128\n");
        machine.write(NODE, "");
    }
    machine
}

/// The driver is there, so the advice must be something other than installing it.
#[track_caller]
fn assert_reason(machine: &Machine, parts: &[&str]) {
    let diagnosis = machine.doctor();
    diagnosis.assert_problem(parts);
    assert!(
        !text(&diagnosis.0["problems"][0]["fix"]).contains("install"),
        "{}",
        diagnosis.problems()[0]
    );
}

#[track_caller]
fn assert_gpu_works(diagnosis: &Diagnosis) {
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.notes(), [""; 0]);
    assert_has(&diagnosis.kernels()[0], &["gpu0 passed"]);
}

#[test]
fn a_gpu_with_no_opencl_driver_gets_its_own_distribution_s_package() {
    let machine = INTEL.machine();
    for (distribution, command) in [
        ("ID=debian VERSION_ID=12", "sudo apt install intel-opencl-icd"),
        ("ID=debian VERSION_ID=13", "-"),
        ("ID=fedora", "sudo dnf install intel-opencl"),
        ("ID=manjaro ID_LIKE=arch", "sudo pacman -S intel-compute-runtime"),
        ("ID=rhel ID_LIKE=fedora", "-"),
    ] {
        machine.distribution(distribution);
        let diagnosis = machine.doctor();
        diagnosis.assert_problem(&[
            "Intel GPU at 0000:03:00.0",
            "install Intel's",
            "RUSTICL_ENABLE=iris",
        ]);
        assert_eq!(text(&diagnosis.0["problems"][0]["command"]), command);
    }
    INTEL.install(&machine, "");
    assert_gpu_works(&machine.doctor());
}

#[test]
fn a_gpu_with_no_kernel_driver_or_the_wrong_one() {
    assert_reason(&with_card(NVIDIA.id, 0x030200, None), &["no kernel driver", "modprobe nvidia"]);
    let machine = with_card(NVIDIA.id, 0x030000, Some("nouveau"));
    machine.doctor().assert_problem(&["install NVIDIA's", "in place of nouveau"]);
    NVIDIA.install(&machine, "without_file=absent");
    assert_reason(&machine, &["with nouveau", "needs nvidia"]);
}

#[test]
fn gpus_on_a_chip_and_data_centre_accelerators_are_known() {
    for (kernel_drivers, advice) in [
        (&["panfrost"][..], "RUSTICL_ENABLE=panfrost"),
        (&["adreno", "msm_dpu"], "RUSTICL_ENABLE=freedreno"),
    ] {
        let machine = with_card(0, 0, None);
        let device = |name| format!("root/sys/bus/platform/devices/{name}");
        for name in kernel_drivers {
            machine.link(format!("../../drivers/{name}"), device(name) + "/driver");
        }
        machine.write(device(kernel_drivers.last().unwrap()) + "/drm/renderD128/dev", "226:128\n");
        machine.write(NODE, "");
        machine.doctor().assert_problem(&[advice, "mesa-opencl-icd"]);
    }
    with_card(AMD.id, 0x120000, Some("amdgpu")).doctor().assert_problem(&["AMD GPU", "ROCm"]);
}

#[test]
fn a_board_s_mali_gets_no_advice_about_phones() {
    let machine = with_card(0, 0, None);
    machine.write("root/dev/mali0", "");
    machine.doctor().assert_problem(&["Mali GPU", "libmali that the board's maker supplies"]);
    machine.put("root/usr/lib/mali/libmali-bifrost-g52.so", "name=mali gpus=1 cpus=0");
    assert_gpu_works(&assert_cured(|| machine.clmux("doctor"), &["libmali-bifrost-g52.so"]));
}

#[test]
fn no_permission_on_the_device_files() {
    const NOBODY: u32 = 65534;
    const VIDEO: u32 = 44;
    let mut machine = AMD.machine();
    machine.command = machine.copy(&machine.command, "bin/clmux");
    AMD.install(&machine, "without_file=root/dev/kfd");
    // SAFETY: takes no argument.
    let is_root = unsafe { libc::geteuid() } == 0;
    let files = [machine.path(NODE), machine.path("root/dev/kfd")];
    let doctor = |group| {
        let mut doctor = machine.clmux("doctor");
        if is_root {
            doctor.command.uid(NOBODY).gid(group);
        }
        Diagnosis::of(doctor)
    };
    for file in &files {
        fs::set_permissions(file, Permissions::from_mode(0o060)).unwrap();
        chown(file, None, is_root.then_some(VIDEO)).unwrap();
    }
    let fix = if is_root { "usermod -aG video" } else { "usermod -aG" };
    doctor(NOBODY).assert_problem(&["AMD GPU", "no permission", "renderD128", "kfd", fix]);
    // Only root can join a group, so another user takes the group's rights as the files' owner.
    for file in files.iter().filter(|_| !is_root) {
        fs::set_permissions(file, Permissions::from_mode(0o660)).unwrap();
    }
    assert_gpu_works(&doctor(VIDEO));
}

#[test]
fn a_missing_device_file_is_named_with_the_cure_for_the_surroundings() {
    for (maker, file, sign, cure) in [
        (AMD, "kfd", ".dockerenv", "--device /dev/kfd"),
        (AMD, "kfd", ".flatpak-info", "flatpak override"),
        (AMD, "kfd", "nothing", "CONFIG_HSA_AMD"),
        (NVIDIA, "nvidia-uvm", "nothing", "sudo nvidia-modprobe -u -c 0"),
    ] {
        let (machine, path) = (maker.machine(), format!("root/dev/{file}"));
        maker.install(&machine, &format!("without_file={path}"));
        machine.write(format!("root/{sign}"), "");
        fs::remove_file(machine.path(&path)).unwrap();
        assert_reason(&machine, &[&format!("needs /dev/{file}"), cure]);
        machine.write(path, "");
        assert_gpu_works(&machine.doctor());
    }
}

#[test]
fn a_variable_is_blamed_only_if_it_is_what_hides_the_gpu() {
    for (maker, variable) in
        [(NVIDIA, "CUDA_VISIBLE_DEVICES"), (AMD, "GPU_DEVICE_ORDINAL"), (INTEL, "ZE_AFFINITY_MASK")]
    {
        let machine = maker.machine();
        maker.install(&machine, &format!("with_variable={variable}"));
        let doctor = || machine.clmux("doctor").env(variable, "").env("ROCR_VISIBLE_DEVICES", "0");
        assert_gpu_works(&assert_cured(doctor, &[&format!("hidden by {variable}='' |")]));

        maker.install(&machine, "without_file=absent");
        let tried = format!("unset {variable}, which doesn't help");
        Diagnosis::of(doctor()).assert_problem(&[
            "the reason is unknown",
            &tried,
            "your access to",
        ]);
    }
}

#[test]
fn a_variable_that_a_driver_needs_is_found() {
    let machine = AMD.machine();
    AMD.install(&machine, "without_variable=ROC_ENABLE_PRE_VEGA");
    assert_gpu_works(&assert_cured(|| machine.clmux("doctor"), &["ROC_ENABLE_PRE_VEGA=1"]));

    let machine = INTEL.machine();
    INTEL.install(&machine, "without_variable=OverrideGpuAddressSpace");
    assert_gpu_works(&assert_cured(|| machine.clmux("doctor"), &["Linux 6.8"]));

    let machine = INTEL.machine();
    let options = format!("vendor={} gpus=1 cpus=0 without_variable=RUSTICL_ENABLE", INTEL.id);
    machine.entry(format!("{SYSTEM}/rusticl.icd"), machine.put("libRusticlOpenCL.so.1", &options));
    assert_gpu_works(&assert_cured(|| machine.clmux("doctor"), &["export RUSTICL_ENABLE=iris"]));
}

#[test]
fn a_library_that_the_driver_opens_later_is_missing_and_then_off_the_path() {
    let machine = AMD.machine();
    AMD.install(&machine, "-DHELPER=\"libamd_comgr.so.77\"");
    machine.doctor().assert_problem(&["later opens libamd_comgr.so.77, which was not found"]);
    machine.layer("comgr", "-DOLD");
    machine.copy(machine.path("layers/libcomgr.so"), "root/opt/rocm-7.7/lib/libamd_comgr.so.77");
    assert_gpu_works(&assert_cured(|| machine.clmux("doctor"), &["comgr", "opt/rocm-7.7/lib"]));
}

#[test]
fn nvidia_s_compiler_must_be_passed_into_a_container() {
    let machine = NVIDIA.machine();
    machine.write("root/.singularity.d/env", "");
    NVIDIA.install(&machine, "-DCOMPILER=\"libnvidia-nvvm.so.77\"");
    assert_reason(&machine, &["CL_BUILD_PROGRAM_FAILURE", "pass the host's libnvidia-nvvm.so.77"]);
    machine.library("lib/libnvidia-nvvm.so.77", "");
    assert_gpu_works(&machine.doctor());
}

#[test]
fn what_an_idle_driver_prints_is_shown_and_understood() {
    let machine = INTEL.machine();
    INTEL.install(&machine, "without_file=absent chatty");
    assert_reason(&machine, &["the reason is unknown", "it said  intel: load"]);
    INTEL.install(&machine, "without_file=absent small_bar");
    assert_reason(&machine, &["Resizable BAR", "WARNING: Small BAR"]);
}

#[test]
fn intel_s_runtime_is_said_to_have_dropped_a_gpu_only_if_its_release_has() {
    let machine = INTEL.machine();
    machine.write(format!("{CARD}/device"), "0x9b41\n");
    INTEL.install(&machine, "without_file=absent -DRELEASE=\"24.39.31294\"");
    assert_reason(
        &machine,
        &["release 24.39", "does not support it", "legacy1", "RUSTICL_ENABLE=iris"],
    );
    INTEL.install(&machine, "without_file=absent -DRELEASE=\"22.43.24595\"");
    assert_reason(&machine, &["the reason is unknown"]);

    let legacy = format!("name=legacy vendor={} gpus=1 cpus=0", INTEL.id);
    machine
        .entry(format!("{SYSTEM}/intel_legacy1.icd"), machine.put("libigdrcl_legacy1.so", &legacy));
    machine.doctor().assert_healthy();
}

#[test]
fn nvidia_s_library_and_kernel_module_of_different_releases() {
    let machine = NVIDIA.machine();
    NVIDIA.install(&machine, "without_file=restarted");
    machine.write("root/sys/module/nvidia/version", "570.2\n");
    assert_reason(&machine, &["release 580.1", "module is 570.2", "restart"]);
}

#[test]
fn a_driver_on_disk_that_nothing_registers() {
    let machine = AMD.machine();
    AMD.put(&machine, "root/opt/rocm-6.2.0/lib", "");
    let parts = ["opt/rocm-6.2.0/lib/libamdocl64.so", "no .icd file", "offers amdocl64-gpu0"];
    assert_gpu_works(&assert_cured(|| machine.clmux("doctor"), &parts));
    assert_eq!(machine.platforms(), "amdocl64 cpu");
}

#[test]
fn a_broken_driver_is_the_one_reason_for_its_gpu() {
    let machine = AMD.machine();
    AMD.install(&machine, "does=crash at=load");
    assert_reason(&machine, &["Driver amdocl64", "crashed"]);
}

#[test]
fn an_idle_gpu_is_only_a_note_where_that_may_be_meant() {
    let cases: [(fn(&Machine), _); 4] = [
        (|it| NVIDIA.install(it, ""), "no OpenCL driver for it is installed"),
        (
            |it| drop((INTEL.install(it, ""), it.clmux("disable intel").succeeds())),
            "clmux enable intel",
        ),
        (|it| fs::remove_file(it.path(NODE)).unwrap(), "in a container"),
        (|it| drop(it.write(format!("{CARD}/device"), "0x0412\n")), "older than Broadwell"),
    ];
    for (change, note) in cases {
        let machine = INTEL.machine();
        change(&machine);
        let diagnosis = machine.doctor();
        diagnosis.assert_healthy();
        assert_has(&diagnosis.notes().concat(), &["Intel GPU", note]);
    }
}

#[test]
fn a_sandbox_is_never_told_to_install_a_package() {
    for (sign, variable, advice) in [
        (".flatpak-info", "OTHER", "a Flatpak can't use"),
        ("nothing", "SNAP_NAME", "a confined snap"),
        (".dockerenv", "OTHER", "NVIDIA_DRIVER_CAPABILITIES=compute"),
    ] {
        let machine = NVIDIA.machine();
        machine.write(format!("root/{sign}"), "");
        let diagnosis = Diagnosis::of(machine.clmux("doctor").env(variable, "app"));
        diagnosis.assert_problem(&[advice]);
        assert!(diagnosis.0["problems"][0]["command"].is_null());
    }
}

#[test]
fn wsl_is_recognised() {
    let machine = Machine::simulating("linux");
    machine.write("root/dev/dxg", "");
    machine.doctor().assert_problem(&["WSL", "/dev/dxg"]);
    machine.write("root/usr/lib/wsl/lib/libcuda.so.1", "");
    machine.doctor().assert_problem(&["WSL", "has CUDA, but no OpenCL", "pocl-cuda"]);
    machine.install("pocl", "gpus=1 cpus=0");
    assert_gpu_works(&machine.doctor());
}

#[test]
fn one_gpu_that_two_drivers_list_is_a_note_and_two_alike_are_not() {
    let machine = AMD.machine();
    AMD.install(&machine, "");
    machine.install("rusticl", &format!("vendor={} gpus=1 cpus=0", AMD.id));
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes()[0], &["listed twice, by amdocl64 and by rusticl"]);
    let command = text(&diagnosis.0["notes"][0]["command"]);
    assert_gpu_works(&Diagnosis::of(after(command, machine.clmux("doctor"))));

    let machine = AMD.machine();
    machine.install("pair", &format!("vendor={} gpus=2 cpus=0", AMD.id));
    assert_gpu_works(&machine.doctor());
}

#[test]
fn virtual_adapters_management_chips_and_other_cards_are_no_gpus() {
    for (vendor, class, kernel_driver) in [
        (0x1234, 0x030000, "bochs-drm"),
        (0x1af4, 0x030000, "virtio-pci"),
        (0x1a03, 0x030000, "ast"),
        (0x102b, 0x030000, "mgag200"),
        (INTEL.id, 0x020000, "e1000"),
        (INTEL.id, 0x120000, "intel_vpu"),
        (NVIDIA.id, 0x030000, "vfio-pci"),
    ] {
        let diagnosis = with_card(vendor, class, Some(kernel_driver)).doctor();
        diagnosis.assert_healthy();
        assert_eq!(diagnosis.0["gpus"], serde_json::json!([]));
    }
}

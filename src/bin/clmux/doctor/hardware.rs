//! The reasons in the kernel, or in the GPU itself, for which an installed driver can't use a GPU.

use std::fs;

use super::causes::{self, Causes};
use super::diagnosis::Entry;
use super::disk;
use super::families::{Family, INTEL, NVIDIA};
use super::findings::{Finding, detail};
use super::gpus::Gpu;
use super::host::Surroundings;
use super::trials::Inquiry;

/// The first release of Intel's runtime whose regular packages need a Gen12 GPU.
const FIRST_WITHOUT_LEGACY: (u32, u32) = (24, 35);

pub const INTEL_LEGACY_PACKAGES: &str =
    "the legacy1 packages from https://github.com/intel/compute-runtime/releases";

#[derive(PartialEq, Eq)]
pub enum IntelAge {
    /// Haswell and earlier, which Intel's compute runtime has never supported.
    Unsupported,
    /// Gen8 to Gen11: Broadwell to Ice Lake, and their Atom relatives.
    Legacy,
}

/// Intel gives each generation its own range of PCI identifiers.
pub fn intel_age(gpu: &Gpu) -> Option<IntelAge> {
    const BROXTON: u32 = 0x0a84;
    let id = gpu.device_id.filter(|_| gpu.family == Some(&INTEL))?;
    match id >> 8 {
        _ if id == BROXTON => Some(IntelAge::Legacy),
        0x00 | 0x01 | 0x04 | 0x0a | 0x0c | 0x0d | 0x0f => Some(IntelAge::Unsupported),
        0x16 | 0x19 | 0x1a | 0x31 | 0x3e | 0x45 | 0x4e | 0x59 | 0x5a | 0x87 | 0x8a | 0x9b => {
            Some(IntelAge::Legacy)
        }
        _ => None,
    }
}

pub fn causes(inquiry: &Inquiry, gpu: &Gpu, driver: &Entry, family: &Family) -> Causes {
    let mut causes = Causes::default();
    let kernel_driver = gpu.kernel_driver.as_deref().unwrap_or_default();
    if let Some(wanted) =
        family.kernel_drivers.first().filter(|_| !family.kernel_drivers.contains(&kernel_driver))
    {
        let cause = format!(
            "the kernel drives it with {kernel_driver}, but {} needs {wanted}",
            family.title
        );
        let fix =
            format!("make the kernel use {wanted} instead, if that supports this GPU, and restart");
        causes.found.push(Finding::new(&gpu.name, cause, fix));
        return causes;
    }
    causes.found.extend(missing_files(inquiry, driver));
    if let Some(line) = driver.said().find(|line| line.contains("Small BAR")) {
        let cause = "the driver refuses it because of its small BAR: the processor can reach only a part of the card's memory";
        let fix = "switch Resizable BAR on in the firmware's settings, or use another release of the driver";
        causes.found.push(Finding::new(&gpu.name, cause, fix).with_details([line]));
    }
    if *family == NVIDIA {
        causes.found.extend(other_nvidia_release(inquiry, driver));
    }
    if *family == INTEL
        && let Some((year, week)) = intel_release(&causes::read(inquiry, driver))
    {
        let is_legacy = driver.library.as_ref().is_some_and(|library| library.contains("legacy"));
        let has_dropped_it = (year, week) >= FIRST_WITHOUT_LEGACY && !is_legacy;
        let release = format!("release {year}.{week:02} of {}", family.title);
        if has_dropped_it && intel_age(gpu) == Some(IntelAge::Legacy) {
            let cause =
                format!("{release} does not support it: from 24.35 on, that needs a Gen12 GPU");
            causes.found.push(Finding::new(
                &gpu.name,
                cause,
                format!("add {INTEL_LEGACY_PACKAGES}"),
            ));
        } else if intel_age(gpu).is_none() {
            let remark = "which can't know a GPU that came out later";
            causes.checked.push(detail("checked", format!("this is {release}, {remark}")));
        }
    }
    causes
}

/// The device files that a driver needs, and that don't exist.
pub fn missing_files(inquiry: &Inquiry, driver: &Entry) -> Option<Finding> {
    let (family, dev) = (driver.family()?, inquiry.search.settings.root.join("dev"));
    let absent = family.device_files.iter().filter(|name| !dev.join(name).exists());
    let files: Vec<_> = absent.map(|name| format!("/dev/{name}")).collect();
    let cause = format!("it needs {}, which doesn't exist", files.first()?);
    let finding = |fix: &str| Finding::new(driver.subject(), cause, fix);
    Some(match (inquiry.diagnosis.host.surroundings, *family == NVIDIA) {
        (Some(Surroundings::Container), true) => finding(
            "run `sudo nvidia-modprobe -u -c 0` on the host, and start the container with --gpus all",
        ),
        (Some(surroundings), _) => finding(&way_to_pass(surroundings, &files.join(" --device "))),
        (None, true) => finding("have NVIDIA's helper load the kernel module and make the file")
            .with_command("sudo nvidia-modprobe -u -c 0".to_string()),
        (None, false) => finding(
            "amdgpu makes that file, if the kernel was built with CONFIG_HSA_AMD; \
             `sudo dmesg | grep kfd` says what went wrong",
        ),
    })
}

/// How to let a device file into the surroundings.
pub fn way_to_pass(surroundings: Surroundings, file: &str) -> String {
    match surroundings {
        Surroundings::Container => format!("start the container with --device {file}"),
        Surroundings::Flatpak => {
            "let the app use devices: flatpak override --user --device=all APP".into()
        }
        Surroundings::Snap => "let the snap use the GPU: sudo snap connect SNAP:opengl".into(),
        Surroundings::Wsl => {
            "WSL has no such file: its programs reach a GPU only through /dev/dxg".into()
        }
    }
}

/// NVIDIA's libraries work only with the kernel module of the very same release.
fn other_nvidia_release(inquiry: &Inquiry, driver: &Entry) -> Option<Finding> {
    let module = fs::read_to_string(inquiry.search.settings.root.join("sys/module/nvidia/version"));
    let (module, file) = (module.ok()?, causes::file_of(inquiry, driver)?);
    let library = file.file_name()?.to_str()?.split_once(".so.")?.1;
    let cause = format!("it is release {library}, but the kernel's module is {}", module.trim());
    let fix = "restart, if the driver was updated since the machine started; otherwise bring all of \
               NVIDIA's packages to one release";
    (library.contains('.') && library != module.trim())
        .then(|| Finding::new(driver.subject(), cause, fix))
}

/// The year and week of the release, which the library holds as a string such as `24.35.30872`.
fn intel_release(library: &[u8]) -> Option<(u32, u32)> {
    (18..40).flat_map(|year| disk::strings(library, &format!("\0{year}."))).find_map(|text| {
        let numbers: Vec<u32> =
            text[1..].split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        match numbers[..] {
            [year, week @ 1..=53, 10_000..=99_999, ..] => Some((year, week)),
            _ => None,
        }
    })
}

/// Whether no driver could be installed for this GPU, so that its being idle is nobody's fault.
pub fn is_beyond_help(gpu: &Gpu) -> bool {
    intel_age(gpu) == Some(IntelAge::Unsupported)
}

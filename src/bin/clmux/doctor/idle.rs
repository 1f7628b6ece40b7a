//! Explains a GPU that no driver offers, by joining what is known of it and of its drivers.

use super::causes::{self, Causes};
use super::diagnosis::Entry;
use super::families::{Family, INTEL, NVIDIA, POCL, ROCM, RUSTICL};
use super::findings::{Finding, detail};
use super::gpus::Gpu;
use super::hardware::{self, INTEL_LEGACY_PACKAGES, IntelAge};
use super::host::Surroundings;
use super::registration;
use super::suspects::Suspects;
use super::trials::{Inquiry, Suspect};
use crate::outcome::Verdict;

/// The kinds of driver that could offer this GPU, with its maker's own first.
fn families(gpu: &Gpu) -> impl Iterator<Item = &'static Family> {
    gpu.family.into_iter().chain(gpu.mesa_name().map(|_| &RUSTICL))
}

/// The registered drivers that could offer this GPU. One that is switched off has only its name.
pub fn drivers_for<'a>(inquiry: &Inquiry<'a>, gpu: &Gpu) -> Vec<&'a Entry> {
    let of_family = |family: &'static Family| {
        inquiry.diagnosis.drivers.iter().filter(move |driver| {
            driver
                .family()
                .map_or(driver.candidate.lasting_name() == family.name, |its| its == family)
                && driver.outcome.verdict != Verdict::NotInstalled
                && !driver.is_guess()
        })
    };
    families(gpu).flat_map(of_family).collect()
}

/// Gives nothing where the reason is a driver's fault, which is reported as such.
pub fn explain(inquiry: &Inquiry, gpu: &Gpu) -> Vec<Finding> {
    let drivers = drivers_for(inquiry, gpu);
    let with = |is_so: fn(Verdict) -> bool| {
        drivers.iter().copied().filter(move |it| is_so(it.outcome.verdict))
    };
    if let Some(unreachable) = unreachable(inquiry, gpu) {
        return vec![unreachable];
    }
    if with(Verdict::is_fault).next().is_some() {
        return Vec::new();
    }
    let mut all = Causes::default();
    let loaded: Vec<_> =
        with(|verdict| matches!(verdict, Verdict::Ok | Verdict::NoDevices)).collect();
    for driver in &loaded {
        let Causes { found, checked } = causes_in(inquiry, gpu, driver);
        all.found.extend(found);
        all.checked.extend(checked);
    }
    if let Some(driver) = with(Verdict::is_by_choice).next().filter(|_| all.found.is_empty()) {
        let cause = format!("its driver, {}, is {}", driver.name, driver.outcome.cause());
        return vec![Finding { subject: gpu.name.clone(), cause, ..driver.finding() }];
    }
    let is_absent = |family: &&Family| drivers.iter().all(|it| it.family() != Some(*family));
    let absent_families: Vec<_> = families(gpu).filter(is_absent).collect();
    let on_disk =
        |&family: &&Family| registration::unregistered(inquiry, family, gpu.family == Some(family));
    if all.found.is_empty() {
        if let Some(unregistered) = absent_families.iter().find_map(on_disk) {
            return vec![unregistered];
        }
        all.found
            .push(unexplained(inquiry, gpu, &loaded, &absent_families).with_details(all.checked));
    }
    // A cure that has been tried needs no alternative.
    let is_open = |finding: &&mut Finding| finding.command.is_none() || loaded.is_empty();
    if let Some(last) = all.found.iter_mut().rfind(is_open).filter(|last| last.workaround.is_none())
    {
        last.workaround =
            mesa_instead(inquiry, gpu).filter(|_| absent_families.contains(&&RUSTICL));
    }
    all.found
}

/// What keeps every driver from the GPU.
fn unreachable(inquiry: &Inquiry, gpu: &Gpu) -> Option<Finding> {
    let finding = |cause, fix: &str| Finding::new(&gpu.name, cause, fix);
    if gpu.kernel_driver.is_none() {
        let module = gpu.family?.kernel_drivers.first()?;
        let fix = format!(
            "load {module}; if that fails, `sudo dmesg` says why: the module or its firmware may be \
             missing for this kernel, or Secure Boot may refuse it"
        );
        let command = format!("sudo modprobe {module}");
        return Some(finding("no kernel driver is loaded for it", &fix).with_command(command));
    }
    if !gpu.is_withheld() {
        return gpu.forbidden();
    }
    let cause = "it has no device file in /dev";
    Some(match (inquiry.diagnosis.host.surroundings, gpu.kernel_driver.as_deref()) {
        (Some(Surroundings::Container), Some("nvidia")) => {
            finding(cause, "start the container with --gpus all")
        }
        (None, Some("nvidia")) => finding(cause, "have NVIDIA's helper make the files")
            .with_command("sudo nvidia-modprobe -u -c 0".to_string()),
        (Some(surroundings), _) => {
            let files =
                if gpu.family == Some(&ROCM) { "/dev/dri --device /dev/kfd" } else { "/dev/dri" };
            finding(cause, &hardware::way_to_pass(surroundings, files))
        }
        (None, _) => finding(
            cause,
            "in a container or a sandbox, pass /dev/dri in; otherwise see `sudo dmesg`",
        ),
    })
}

fn causes_in(inquiry: &Inquiry, gpu: &Gpu, driver: &Entry) -> Causes {
    let Some(family) = driver.family() else { return Causes::default() };
    let mut in_hardware = hardware::causes(inquiry, gpu, driver, family);
    if in_hardware.found.is_empty() {
        let Causes { found, checked } =
            causes::of(inquiry, driver, opt_ins(&Suspects { inquiry, driver }, gpu));
        in_hardware.found = found;
        in_hardware.checked.extend(checked);
    }
    in_hardware
}

/// The variables without which a driver leaves out some GPUs.
fn opt_ins(suspects: &Suspects, gpu: &Gpu) -> Vec<Suspect> {
    let suspect = match suspects.driver.family() {
        Some(family) if *family == RUSTICL => {
            gpu.mesa_name().and_then(|name| suspects.rusticl(name))
        }
        Some(family) if *family == ROCM => Some(suspects.enabling(
            "it offers a GPU older than Vega only if ROC_ENABLE_PRE_VEGA is set".into(),
            &[("ROC_ENABLE_PRE_VEGA", "1")],
        )),
        Some(family) if *family == INTEL => Some(suspects.enabling(
            "this release can't use a GPU on Linux 6.8 or later unless it is told the size of its \
             address space; newer releases can"
                .into(),
            &[("NEOReadDebugKeys", "1"), ("OverrideGpuAddressSpace", "48")],
        )),
        _ => None,
    };
    suspect.into_iter().collect()
}

/// No reason was found in the drivers that are there: advises one that is absent, if there is one.
fn unexplained(inquiry: &Inquiry, gpu: &Gpu, loaded: &[&Entry], absent: &[&Family]) -> Finding {
    let host = &inquiry.diagnosis.host;
    let age = hardware::intel_age(gpu);
    if age == Some(IntelAge::Unsupported) {
        let cause = "it is older than Broadwell, and no maintained OpenCL driver supports it";
        return host.install(&POCL, &gpu.name, cause);
    }
    let titles: Vec<_> = loaded.iter().filter_map(|driver| Some(driver.family()?.title)).collect();
    let cause = match titles.first() {
        None => "no OpenCL driver for it is installed".into(),
        Some(title) => format!("{title} is installed and loads, but doesn't offer it"),
    };
    let kernel_driver = gpu.kernel_driver.as_deref().unwrap_or_default();
    // NVIDIA's driver comes with a kernel module of its own.
    let fits = |family: &Family| {
        *family == NVIDIA
            || family.kernel_drivers.is_empty()
            || family.kernel_drivers.contains(&kernel_driver)
    };
    // Where its maker's driver is there and idle, Mesa is only an alternative.
    let wanted = families(gpu).find(|family| fits(family)).filter(|family| absent.contains(family));
    match wanted {
        Some(family) if *family == INTEL && age.is_some() => {
            let fix = format!(
                "install {} in a release before 24.35, or {INTEL_LEGACY_PACKAGES}",
                INTEL.title
            );
            Finding::new(&gpu.name, cause, fix)
        }
        Some(family) if *family == RUSTICL => {
            let mut finding = host.install(family, &gpu.name, &cause);
            finding.fix +=
                &format!(", and set RUSTICL_ENABLE={}", gpu.mesa_name().unwrap_or_default());
            finding
        }
        Some(family) if kernel_driver == "nouveau" => {
            let mut finding = host.install(family, &gpu.name, &cause);
            finding.fix += ", with NVIDIA's kernel module in place of nouveau";
            finding
        }
        Some(family) => host.install(family, &gpu.name, &cause),
        None => {
            let fix =
                "check that this release of the driver supports this GPU, and read `sudo dmesg`";
            let files: Vec<_> =
                gpu.device_files.iter().map(|file| file.display().to_string()).collect();
            let checked = [
                format!("the kernel driver, {kernel_driver}"),
                format!("your access to {}", files.join(", ")),
            ];
            let answers = loaded
                .iter()
                .filter_map(|driver| Some(detail(&driver.name, driver.outcome.cause.as_ref()?)));
            Finding::new(&gpu.name, format!("{cause}, and the reason is unknown"), fix)
                .with_details(loaded.iter().flat_map(|driver| driver.said()))
                .with_details(answers.chain(checked.map(|text| detail("checked", text))))
        }
    }
}

/// Mesa as the way to do without the maker's driver.
fn mesa_instead(inquiry: &Inquiry, gpu: &Gpu) -> Option<String> {
    let host = &inquiry.diagnosis.host;
    let is_possible = gpu.family.is_some()
        && hardware::intel_age(gpu) != Some(IntelAge::Unsupported)
        && !matches!(host.surroundings, Some(Surroundings::Flatpak | Surroundings::Snap));
    let name = gpu.mesa_name().filter(|_| is_possible)?;
    Some(match host.package(&RUSTICL) {
        Some((install, _)) => format!("{install} && export RUSTICL_ENABLE={name}"),
        None => format!("install {}, and set RUSTICL_ENABLE={name}", RUSTICL.title),
    })
}

/// WSL hides the real GPU behind a device of its own, so Linux's usual drivers don't apply.
pub fn in_wsl(inquiry: &Inquiry) -> Finding {
    let root = &inquiry.search.settings.root;
    let finding = |cause, fix: &str| Finding::new("WSL", cause, fix);
    if !root.join("dev/dxg").exists() {
        let fix =
            "use WSL 2, and update the GPU's driver in Windows; in a container, pass that file in";
        finding("Windows offers no GPU here: /dev/dxg doesn't exist", fix)
    } else if root.join("usr/lib/wsl/lib/libcuda.so.1").exists() {
        let fix = "leave NVIDIA's Linux driver out, and use PoCL's CUDA device, which runs OpenCL on top of CUDA";
        finding("NVIDIA's driver for WSL has CUDA, but no OpenCL", fix)
            .with_command("conda install -c conda-forge pocl-cuda".to_string())
    } else {
        let fix = "Intel's compute runtime can use it, as can AMD's build of ROCm for WSL; PoCL makes a device of the CPU";
        finding("the GPU is behind /dev/dxg, and no OpenCL driver offers it", fix)
    }
}

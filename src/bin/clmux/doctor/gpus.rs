//! The GPUs that the kernel knows of, and why OpenCL may not reach one.

use std::ffi::CString;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clmux::settings::Settings;
use serde::Serialize;

use super::findings::Finding;
use crate::probe::Device;
use crate::shell;

struct Maker {
    name: &'static str,
    pci_id: u32,
    /// What its driver opens besides the render node, if they are there.
    files: &'static [&'static str],
    driver: &'static str,
}

/// Virtual adapters and servers' management chips have other makers, and no OpenCL driver.
const MAKERS: [Maker; 3] = [
    Maker {
        name: "NVIDIA",
        pci_id: 0x10de,
        files: &["nvidiactl", "nvidia0", "nvidia-uvm"],
        driver: "NVIDIA's OpenCL driver (nvidia-opencl-icd on Debian); in a container, \
                 add compute to NVIDIA_DRIVER_CAPABILITIES",
    },
    Maker {
        name: "AMD",
        pci_id: 0x1002,
        files: &["kfd"],
        driver: "ROCm's OpenCL runtime, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi",
    },
    Maker {
        name: "Intel",
        pci_id: 0x8086,
        files: &[],
        driver: "Intel's compute runtime (intel-opencl-icd)",
    },
];

/// The kernel drivers of GPUs that are on no PCI bus, and Mesa's names for them.
const ON_CHIP: [(&str, &str); 5] = [
    ("panfrost", "panfrost"),
    ("panthor", "panfrost"),
    ("msm", "freedreno"),
    ("v3d", "v3d"),
    ("asahi", "asahi"),
];

/// The device files of phones' own kernel drivers.
const ON_PHONE: [(&str, &str); 2] = [("kgsl-3d0", "Adreno"), ("mali0", "Mali")];

#[derive(Serialize)]
pub struct Gpu {
    pub name: String,
    vendor_id: Option<u32>,
    kernel_driver: Option<String>,
    /// Those that exist.
    #[serde(serialize_with = "as_text")]
    pub device_files: Vec<PathBuf>,
    #[serde(skip)]
    driver: String,
}

fn as_text<S: serde::Serializer>(files: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(files.iter().map(|file| file.to_string_lossy()))
}

pub fn find(settings: &Settings) -> Vec<Gpu> {
    let (sys, dev) = (settings.root.join("sys"), settings.root.join("dev"));
    let on_pci =
        children(&sys.join("bus/pci/devices")).into_iter().filter_map(|it| on_pci(&it, &dev));
    let on_chip =
        children(&sys.join("bus/platform/devices")).into_iter().filter_map(|it| on_chip(&it, &dev));
    let on_phone =
        ON_PHONE.iter().filter(|(file, _)| dev.join(file).exists()).map(|(file, name)| Gpu {
            name: format!("{name} GPU"),
            vendor_id: None,
            kernel_driver: Some(file.to_string()),
            device_files: vec![dev.join(file)],
            driver: "the maker's OpenCL driver, which some phones' firmware leaves out".into(),
        });
    on_pci.chain(on_chip).chain(on_phone).collect()
}

fn on_pci(device: &Path, dev: &Path) -> Option<Gpu> {
    const DISPLAY_CONTROLLER: u32 = 0x03;
    let number = |name| {
        let text = fs::read_to_string(device.join(name)).ok()?;
        u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
    };
    number("class").filter(|class| class >> 16 == DISPLAY_CONTROLLER)?;
    let maker = MAKERS.iter().find(|maker| Some(maker.pci_id) == number("vendor"))?;
    let kernel_driver = kernel_driver(device);
    // Set aside for a virtual machine.
    if matches!(kernel_driver.as_deref(), Some("vfio-pci" | "pci-stub")) {
        return None;
    }
    Some(Gpu {
        name: format!("{} GPU at {}", maker.name, device.file_name()?.display()),
        vendor_id: Some(maker.pci_id),
        kernel_driver,
        device_files: device_files(device, dev, maker.files),
        driver: maker.driver.into(),
    })
}

fn on_chip(device: &Path, dev: &Path) -> Option<Gpu> {
    let kernel_driver = kernel_driver(device)?;
    let (_, mesa) = ON_CHIP.iter().find(|(name, _)| *name == kernel_driver)?;
    Some(Gpu {
        name: format!("{kernel_driver} GPU"),
        vendor_id: None,
        kernel_driver: Some(kernel_driver),
        device_files: device_files(device, dev, &[]),
        driver: format!("mesa-opencl-icd, and set RUSTICL_ENABLE={mesa}"),
    })
}

fn kernel_driver(device: &Path) -> Option<String> {
    Some(fs::read_link(device.join("driver")).ok()?.file_name()?.display().to_string())
}

fn device_files(device: &Path, dev: &Path, others: &[&str]) -> Vec<PathBuf> {
    let nodes = children(&device.join("drm"));
    let names = nodes.iter().filter_map(|node| node.file_name());
    let render = names.filter(|name| name.as_bytes().starts_with(b"renderD"));
    let files = render.map(|name| dev.join("dri").join(name));
    files.chain(others.iter().map(|name| dev.join(name))).filter(|file| file.exists()).collect()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort_unstable();
    paths
}

impl Gpu {
    pub fn is(&self, device: &Device) -> bool {
        self.vendor_id.is_none_or(|vendor| device.vendor_id == Some(vendor))
    }

    /// A container sees all of its host's GPUs, but has device files only for those it was given.
    pub fn is_offered(&self) -> bool {
        self.kernel_driver.is_none() || !self.device_files.is_empty()
    }

    /// The finding for device files that this user may not open, if there are any.
    pub fn forbidden(&self) -> Option<Finding> {
        let denied: Vec<_> = self.device_files.iter().filter(|file| !may_use(file)).collect();
        let files: Vec<_> = denied.iter().map(|file| file.display().to_string()).collect();
        let cause = format!("you have no permission to use {}", files.join(" and "));
        Some(Finding::new(&self.name, cause, way_to_use(denied.first()?)))
    }

    /// `is_chosen` says that the user has ruled drivers out, and perhaps this GPU's.
    pub fn why_idle(&self, is_chosen: bool) -> Finding {
        let (cause, fix): (String, _) = if let Some(finding) = self.forbidden() {
            return finding;
        } else if self.kernel_driver.is_none() {
            let fix = format!("install its kernel driver and firmware, and {}", self.driver);
            ("no kernel driver is loaded for it".into(), fix)
        } else if self.device_files.is_empty() {
            let fix = "in a container, pass the GPU in (docker's --gpus or --device)";
            ("it has no device file in /dev".into(), fix.into())
        } else if is_chosen {
            let fix = format!(
                "if its driver is ruled out below, let it in; if not, install {}",
                self.driver
            );
            ("no OpenCL driver that is in use offers it".into(), fix)
        } else {
            ("no OpenCL driver offers it".into(), format!("install {}", self.driver))
        };
        Finding::new(&self.name, cause, fix)
    }
}

/// Asked and not tried, since opening the file wakes the GPU.
fn may_use(file: &Path) -> bool {
    // SAFETY: the path is a C string.
    CString::new(file.as_os_str().as_bytes())
        .is_ok_and(|path| unsafe { libc::access(path.as_ptr(), libc::R_OK | libc::W_OK) } == 0)
}

fn way_to_use(file: &Path) -> String {
    const GROUP_MAY_USE: u32 = 0o060;
    let metadata = fs::metadata(file).ok();
    match metadata.filter(|it| it.gid() != 0 && it.mode() & GROUP_MAY_USE == GROUP_MAY_USE) {
        Some(metadata) => match group_name(metadata.gid()) {
            Some(group) => {
                let group = shell::quote(group);
                format!("join its group, then log in again: sudo usermod -aG {group} \"$USER\"")
            }
            None => format!("join group {0}; in a container, use --group-add {0}", metadata.gid()),
        },
        None => "ask the administrator for read and write access to it".into(),
    }
}

fn group_name(id: u32) -> Option<String> {
    // SAFETY: no other thread asks for groups, and the name is copied at once.
    unsafe {
        let name = libc::getgrgid(id).as_ref()?.gr_name;
        Some(std::ffi::CStr::from_ptr(name).to_string_lossy().into())
    }
}

//! The GPUs that the kernel knows of, as `/sys` and `/dev` show them.

use std::fs;
use std::path::{Path, PathBuf};

use clmux::settings::Settings;
use serde::Serialize;

use super::families::{self, Family};
use super::findings::Finding;
use super::permissions;
use crate::probe::Device;
use crate::wildcard::expand;

const AMD: u32 = 0x1002;

/// Virtual adapters and servers' management chips have other makers, and no OpenCL driver.
static MAKERS: [(u32, &str, &Family); 3] = [
    (0x10de, "NVIDIA", &families::NVIDIA),
    (AMD, "AMD", &families::ROCM),
    (0x8086, "Intel", &families::INTEL),
];

/// Kernel drivers, and the names by which `RUSTICL_ENABLE` knows their GPUs.
const MESA_NAMES: [(&str, &str); 12] = [
    ("amdgpu", "radeonsi"),
    ("radeon", "radeonsi"),
    ("i915", "iris"),
    ("xe", "iris"),
    ("nouveau", "nouveau"),
    ("panfrost", "panfrost"),
    ("panthor", "panfrost"),
    ("adreno", "freedreno"),
    ("msm", "freedreno"),
    ("msm_dpu", "freedreno"),
    ("v3d", "v3d"),
    ("asahi", "asahi"),
];

/// The device files of the makers' own kernel drivers, which phones and many boards use.
static MAKERS_FILES: [(&str, &str, &Family); 2] =
    [("kgsl-3d0", "Adreno", &families::ADRENO), ("mali0", "Mali", &families::MALI)];

#[derive(Serialize)]
pub struct Gpu {
    pub name: String,
    pub vendor_id: Option<u32>,
    pub device_id: Option<u32>,
    pub kernel_driver: Option<String>,
    /// Those that exist.
    #[serde(serialize_with = "as_text")]
    pub device_files: Vec<PathBuf>,
    /// Its maker's OpenCL driver.
    #[serde(skip)]
    pub family: Option<&'static Family>,
}

fn as_text<S: serde::Serializer>(files: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(files.iter().map(|file| file.to_string_lossy()))
}

pub fn find(settings: &Settings) -> Vec<Gpu> {
    let dev = settings.root.join("dev");
    let on_bus = |bus| expand(&settings.root, &format!("sys/bus/{bus}/devices/*"));
    let mut gpus: Vec<_> = on_bus("pci").iter().filter_map(|it| on_pci(it, &dev)).collect();
    // Qualcomm's GPU and its display controller are two devices, and either may have the file.
    for new in on_bus("platform").iter().filter_map(|it| on_chip(it, &dev)) {
        match gpus.iter_mut().find(|old| old.name == new.name) {
            Some(old) => old.device_files.extend(new.device_files),
            None => gpus.push(new),
        }
    }
    let present = MAKERS_FILES.iter().filter(|(file, ..)| dev.join(file).exists());
    gpus.extend(present.map(|&(file, name, family)| Gpu {
        name: format!("{name} GPU"),
        vendor_id: None,
        device_id: None,
        kernel_driver: Some(file.into()),
        device_files: vec![dev.join(file)],
        family: Some(family),
    }));
    gpus
}

fn on_pci(device: &Path, dev: &Path) -> Option<Gpu> {
    const DISPLAY_CONTROLLER: u32 = 0x03;
    const ACCELERATOR: u32 = 0x12;
    let number = |name| {
        let text = fs::read_to_string(device.join(name)).ok()?;
        u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
    };
    let (class, vendor) = (number("class")? >> 16, number("vendor")?);
    let &(_, maker, family) = MAKERS.iter().find(|(id, ..)| *id == vendor)?;
    // AMD's data-centre GPUs are accelerators. Intel's accelerators are for neural networks only.
    let is_gpu = class == DISPLAY_CONTROLLER || (class, vendor) == (ACCELERATOR, AMD);
    let kernel_driver = kernel_driver(device);
    let is_for_a_guest = matches!(kernel_driver.as_deref(), Some("vfio-pci" | "pci-stub"));
    let mut device_files = render_files(device, dev);
    device_files.extend(family.device_files.iter().flat_map(|name| expand(dev, name)));
    if *family == families::NVIDIA {
        device_files.extend(expand(dev, "nvidia0"));
    }
    (is_gpu && !is_for_a_guest).then_some(Gpu {
        name: format!("{maker} GPU at {}", device.file_name()?.display()),
        vendor_id: Some(vendor),
        device_id: number("device"),
        kernel_driver,
        device_files,
        family: Some(family),
    })
}

fn on_chip(device: &Path, dev: &Path) -> Option<Gpu> {
    let kernel_driver = kernel_driver(device)?;
    Some(Gpu {
        name: format!("{} GPU", mesa_name(&kernel_driver)?),
        vendor_id: None,
        device_id: None,
        kernel_driver: Some(kernel_driver),
        device_files: render_files(device, dev),
        family: None,
    })
}

fn kernel_driver(device: &Path) -> Option<String> {
    Some(fs::read_link(device.join("driver")).ok()?.file_name()?.display().to_string())
}

fn mesa_name(kernel_driver: &str) -> Option<&'static str> {
    Some(MESA_NAMES.iter().find(|(name, _)| *name == kernel_driver)?.1)
}

fn render_files(device: &Path, dev: &Path) -> Vec<PathBuf> {
    let nodes = expand(device, "drm/renderD*");
    let files = nodes.iter().filter_map(|node| Some(dev.join("dri").join(node.file_name()?)));
    files.filter(|file| file.exists()).collect()
}

impl Gpu {
    pub fn is(&self, device: &Device) -> bool {
        device.kind == "gpu" && self.vendor_id.is_none_or(|vendor| device.vendor_id == Some(vendor))
    }

    /// What `RUSTICL_ENABLE` calls it, if Mesa can drive it.
    pub fn mesa_name(&self) -> Option<&'static str> {
        mesa_name(self.kernel_driver.as_deref()?)
    }

    /// A container sees all of its host's GPUs, but has device files only for those it was given.
    pub fn is_withheld(&self) -> bool {
        self.kernel_driver.is_some() && self.device_files.is_empty()
    }

    /// The finding for device files that this user may not open, if there are any.
    pub fn forbidden(&self) -> Option<Finding> {
        permissions::forbidden(&self.name, &self.device_files)
    }
}

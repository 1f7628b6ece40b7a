//! What a probe is asked, and what it answers.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::outcome::Outcome;

/// The first line that a probe reads, as JSON. Paths are `OsString`s, which need not be UTF-8.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Request {
    /// The drivers and layers to load, by their numbers in the search, in ascending order.
    pub members: Vec<usize>,
    /// The `.icd` file of the one member, which saves each of many probes from reading them all.
    pub file: Option<OsString>,
    /// A library to load as the only driver, in place of the search.
    pub only: Option<OsString>,
    /// Another loader, which is to be asked for its devices in place of ours.
    pub other_loader: Option<OsString>,
    /// Ignore `CLMUX_DEVICES`, whose indices are right only when every driver is loaded.
    pub unfiltered: bool,
    /// Run the kernel on each visible device, from this one on.
    pub kernels_from: Option<usize>,
    /// Run it only on devices of this name.
    pub device: Option<String>,
    /// The settings of the same names, which make the search that of another program.
    pub program: Option<OsString>,
    pub library: Option<OsString>,
    pub environment: Option<OsString>,
    /// Variables to set or remove, now that the dynamic linker has read them.
    pub restored: Vec<(String, Option<OsString>)>,
}

/// What a probe sends back, as one line of JSON each.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Entered(Stage),
    Listed(Listing),
    Tested(KernelTest),
    /// The number of devices that the other loader has.
    Counted(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Loading,
    Listing,
    Kernel,
    Exit,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub attempts: Vec<Attempt>,
    pub platforms: Vec<Platform>,
    /// Each a problem with the settings, and its fix.
    pub notes: Vec<(String, String)>,
}

impl Listing {
    pub fn visible_devices(&self) -> impl Iterator<Item = (&Platform, &Device)> {
        self.platforms.iter().flat_map(|platform| {
            let visible = platform.devices.iter().filter(|device| device.visible);
            visible.map(move |device| (platform, device))
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub member: usize,
    pub outcome: Outcome,
    pub hides_later: bool,
    /// The library that was opened, of those that its file may mean.
    pub library: Option<OsString>,
}

#[derive(Serialize, Deserialize)]
pub struct Platform {
    pub index: usize,
    pub name: String,
    pub version: String,
    pub default: bool,
    /// Unknown for one that a layer has made up.
    pub driver: Option<Driver>,
    pub devices: Vec<Device>,
}

#[derive(Serialize, Deserialize)]
pub struct Driver {
    /// Its number in the search.
    pub index: usize,
    pub name: String,
    /// Its `.icd` file, or else its library and who named it.
    pub source: String,
    pub kind: String,
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    /// What `CLMUX_DEVICES` takes. Unknown for one that a layer has made up.
    pub index: Option<usize>,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub vendor_id: Option<u32>,
    pub driver_version: Option<String>,
    /// Its place on the PCI bus, such as `0000:03:00.0`, if the driver tells.
    pub pci_address: Option<String>,
    pub visible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<KernelTest>,
}

impl Device {
    pub fn label(&self) -> String {
        self.index.map_or("-".into(), |index| index.to_string())
    }

    /// What a finding calls it.
    pub fn subject(&self) -> String {
        format!("Device {} ({})", self.label(), self.name)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum KernelTest {
    Passed { build_ms: f64, total_ms: f64 },
    NoCompiler,
    Failed { cause: String, output: Vec<String> },
}

impl KernelTest {
    pub fn has_failed(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }
}

/// The end of a driver's output or build log, which is where the reason is. Our own log is left out.
pub fn last_lines(text: &str) -> Vec<String> {
    let lines: Vec<_> = text
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.starts_with("clmux: "))
        .collect();
    let last = &lines[lines.len().saturating_sub(4)..];
    last.iter().map(|line| line.chars().take(300).collect()).collect()
}

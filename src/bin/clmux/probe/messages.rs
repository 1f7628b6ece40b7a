//! What a probe is asked, and what it answers.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::outcome::Outcome;

#[derive(Args, Clone, Default)]
pub struct Request {
    /// The drivers and layers to keep, by their numbers in the search, ascending
    pub members: Vec<usize>,
    /// The .icd file of the one member, which saves each of many probes from reading them all
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// Ignore CLMUX_DEVICES, whose indices hold only for the whole set
    #[arg(long)]
    pub unfiltered: bool,
    /// Run the kernel on each visible device, from this one on
    #[arg(long)]
    pub kernels_from: Option<usize>,
    /// Run it only on devices of this name
    #[arg(long)]
    pub device: Option<String>,
    /// Search as this program would
    #[arg(long)]
    pub program: Option<PathBuf>,
    /// Search as this copy of the library would
    #[arg(long)]
    pub library: Option<PathBuf>,
}

impl Request {
    pub fn arguments(&self) -> Vec<OsString> {
        let options = [
            ("--kernels-from=", self.kernels_from.map(|first| first.to_string().into())),
            ("--file=", self.file.clone().map(OsString::from)),
            ("--device=", self.device.clone().map(OsString::from)),
            ("--program=", self.program.clone().map(OsString::from)),
            ("--library=", self.library.clone().map(OsString::from)),
        ];
        let options = options
            .into_iter()
            .filter_map(|(name, value)| Some(OsString::from_iter([name.into(), value?])));
        let members = self.members.iter().map(|member| member.to_string().into());
        options.chain(self.unfiltered.then(|| "--unfiltered".into())).chain(members).collect()
    }
}

/// One line of JSON each.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Entered(Stage),
    Listed(Listing),
    Tested(KernelTest),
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
    pub visible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<KernelTest>,
}

impl Device {
    pub fn label(&self) -> String {
        self.index.map_or("-".into(), |index| index.to_string())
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

/// The end of a driver's output or build log, which is where the reason is.
pub fn last_lines(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(4)..];
    last.iter().map(|line| line.chars().take(300).collect()).collect()
}

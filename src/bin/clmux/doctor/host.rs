//! The distribution and the surroundings that the command runs in, and the variables that matter.

use std::collections::BTreeMap;
use std::{env, fs};

use clmux::os::System;
use clmux::settings::Settings;
use clmux::text::matches;
use serde::Serialize;

use super::families::{self, Family};
use super::findings::Finding;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Surroundings {
    Wsl,
    Flatpak,
    Snap,
    Container,
}

#[derive(Serialize)]
pub struct Host {
    architecture: &'static str,
    distribution: Option<String>,
    pub surroundings: Option<Surroundings>,
    /// The distribution's own name in `os-release`, or that of the one whose packages it uses.
    #[serde(skip)]
    packages_of: String,
    #[serde(skip)]
    release: Option<u32>,
}

impl Host {
    pub fn new(settings: &Settings) -> Self {
        let read = |file| fs::read_to_string(settings.root.join(file)).ok();
        let text = read("etc/os-release").or_else(|| read("usr/lib/os-release"));
        let field = |name| os_release_field(text.as_deref().unwrap_or_default(), name);
        // Red Hat's systems are "like" Fedora, but lack its packages.
        let parent = field("ID_LIKE").unwrap_or_default().split(' ');
        let parent = parent.into_iter().find(|parent| ["ubuntu", "arch"].contains(parent));
        Self {
            architecture: env::consts::ARCH,
            distribution: field("PRETTY_NAME").map(Into::into),
            surroundings: surroundings(settings),
            packages_of: match settings.system {
                System::Linux => parent.or(field("ID")).unwrap_or_default().into(),
                System::Android => "termux".into(),
                System::MacOs => "homebrew".into(),
            },
            release: field("VERSION_ID").and_then(|number| number.parse().ok()),
        }
    }

    /// Advises installing a driver in the way that works here.
    pub fn install(&self, family: &Family, subject: &str, cause: &str) -> Finding {
        let title = family.title;
        let fix = match self.surroundings {
            Some(Surroundings::Flatpak) => format!(
                "a Flatpak can't use the system's drivers: {title} must come from the app or from \
                 an extension of its runtime, or else use the app outside Flatpak"
            ),
            Some(Surroundings::Snap) => format!(
                "a confined snap can't use the system's drivers: {title} must come with the snap, \
                 or else use the app outside Snap"
            ),
            Some(Surroundings::Container) if *family == families::NVIDIA => {
                "it must match the host's driver, so let the host supply it: start the container \
                 with --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility"
                    .into()
            }
            _ => {
                let (command, remark) = self.package(family).unzip();
                let fix = format!("install {title}{}", remark.unwrap_or_default());
                return Finding::new(subject, cause, fix).with_command(command);
            }
        };
        Finding::new(subject, cause, fix)
    }

    /// The command that installs a driver, and a remark on where the package comes from. Only
    /// names that have been checked against the distribution's own packaging belong here.
    pub fn package(&self, family: &Family) -> Option<(String, &'static str)> {
        const APT: &str = "sudo apt install";
        const DNF: &str = "sudo dnf install";
        const PACMAN: &str = "sudo pacman -S";
        let (tool, package, remark) = match (self.packages_of.as_str(), family.name) {
            ("debian" | "ubuntu", "pocl") => (APT, "pocl-opencl-icd", ""),
            ("debian" | "ubuntu", "rusticl") => (APT, "mesa-opencl-icd", ""),
            ("debian", "nvidia") => (APT, "nvidia-opencl-icd", ", from Debian's non-free area"),
            ("debian", "amdocl64") if self.release >= Some(13) => (APT, "rocm-opencl-icd", ""),
            ("debian", "intel") if self.release == Some(12) => (APT, "intel-opencl-icd", ""),
            ("ubuntu", "intel") => (APT, "intel-opencl-icd", ""),
            ("fedora", "pocl") => (DNF, "pocl", ""),
            ("fedora", "rusticl") => (DNF, "mesa-libOpenCL", ""),
            ("fedora", "nvidia") => (DNF, "xorg-x11-drv-nvidia-cuda", ", from RPM Fusion"),
            ("fedora", "amdocl64") => (DNF, "rocm-opencl", ""),
            ("fedora", "intel") => (DNF, "intel-opencl", ""),
            ("arch", "pocl") => (PACMAN, "pocl", ""),
            ("arch", "rusticl") => (PACMAN, "opencl-mesa", ""),
            ("arch", "nvidia") => (PACMAN, "opencl-nvidia", ""),
            ("arch", "amdocl64") => (PACMAN, "rocm-opencl-runtime", ""),
            ("arch", "intel") => (PACMAN, "intel-compute-runtime", ""),
            ("termux", "pocl") => ("pkg install", "pocl", ""),
            ("homebrew", "pocl") => ("brew install", "pocl", ""),
            _ => return None,
        };
        Some((format!("{tool} {package}"), remark))
    }
}

fn os_release_field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim().trim_matches(['"', '\'']))
}

fn surroundings(settings: &Settings) -> Option<Surroundings> {
    use Surroundings::*;
    let signs: [(_, &[&str], &[&str]); 4] = [
        (Flatpak, &[".flatpak-info"], &[]),
        (Snap, &[], &["SNAP_NAME"]),
        (Wsl, &["dev/dxg"], &["WSL_DISTRO_NAME"]),
        (
            Container,
            &[".dockerenv", "run/.containerenv", ".singularity.d"],
            &["container", "KUBERNETES_SERVICE_HOST"],
        ),
    ];
    let found = signs.into_iter().find(|(_, files, variables)| {
        files.iter().any(|file| settings.root.join(file).exists())
            || variables.iter().any(|name| env::var_os(name).is_some())
    });
    Some(found?.0)
}

/// The variables that steer a loader, a driver or the dynamic linker, for a bug report.
pub fn variables() -> BTreeMap<String, String> {
    const PATTERNS: &str = "CLMUX_* OCL_ICD_* OPENCL_* POCL_* RUSTICL_* PYOPENCL_* LD_* DYLD_* \
        NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES ROC_ENABLE_PRE_VEGA NEOReadDebugKeys \
        OverrideGpuAddressSpace \
        CONDA_PREFIX VIRTUAL_ENV XDG_CONFIG_HOME";
    let of_drivers = families::ALL.iter().flat_map(|family| family.variables).copied();
    let patterns: Vec<_> = PATTERNS.split_whitespace().chain(of_drivers).collect();
    env::vars_os()
        .map(|(name, value)| (name.display().to_string(), value.display().to_string()))
        .filter(|(name, _)| patterns.iter().any(|pattern| matches(pattern, name)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_read_whatever_its_place_and_its_quotes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let quote = random.choice(["", "\"", "'"]).unwrap();
            let wanted = format!("ID={quote}arch{quote}");
            let mut lines = [&wanted, "ID_LIKE=a", "VERSION_ID=b", "# ID=c", ""];
            random.shuffle(&mut lines);
            assert_eq!(os_release_field(&lines.join("\n"), "ID"), Some("arch"));
        }
    }
}

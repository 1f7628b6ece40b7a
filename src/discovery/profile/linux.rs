//! Linux: the distributions' folders, and NVIDIA's library, which containers get without its file.

use super::{Profile, built_in};
use crate::settings::Settings;

pub fn profile(settings: &Settings) -> Profile {
    let flatpak = match std::env::consts::ARCH {
        "x86" => "usr/lib/i386-linux-gnu/GL/OpenCL/vendors",
        "arm" => "usr/lib/arm-linux-gnueabihf/GL/OpenCL/vendors",
        processor => &format!("usr/lib/{processor}-linux-gnu/GL/OpenCL/vendors"),
    };
    let nixos = "run/opengl-driver/etc/OpenCL/vendors";
    let folders = ["etc/OpenCL/vendors", nixos, flatpak, "usr/share/OpenCL/vendors"];
    Profile {
        prefix: None,
        folders: folders.map(|folder| settings.root.join(folder)).into(),
        name: "nvidia",
        built_in: vec![built_in("libnvidia-opencl.so.1".into())],
        stand_in: None,
    }
}

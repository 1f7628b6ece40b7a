//! macOS: the package managers' folders, and Apple's framework.

use super::{Profile, built_in};
use crate::settings::Settings;

/// Since macOS 11 it is in dyld's cache only, so that no file has this name.
const FRAMEWORK: &str = "System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL";

pub fn profile(settings: &Settings) -> Profile {
    // Homebrew on Apple silicon and on Intel, MacPorts, and the Khronos loader's default.
    let prefixes = ["opt/homebrew", "usr/local", "opt/local", ""];
    Profile {
        prefix: None,
        folders: prefixes
            .map(|prefix| settings.root.join(prefix).join("etc/OpenCL/vendors"))
            .into(),
        name: "apple",
        built_in: vec![built_in(settings.root.join(FRAMEWORK))],
        stand_in: Some("*libocl_icd_wrapper*"),
    }
}

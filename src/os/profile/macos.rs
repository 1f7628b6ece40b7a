//! macOS: the package managers' folders, and Apple's framework.

use std::path::PathBuf;

use super::facts::{Administrators, BuiltIn, Machine, Profile, Spot, VENDORS_IN_PREFIX};

/// Since macOS 11 it is in dyld's cache only, so no file has this name.
const FRAMEWORK: &str = "System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL";
/// The group `admin`, which can write to Homebrew's folders and to `/Applications`.
const ADMIN_GROUP: u32 = 80;

pub struct MacOs<'a>(pub Machine<'a>);

impl Profile for MacOs<'_> {
    fn folders(&self) -> Vec<PathBuf> {
        // Homebrew on Apple silicon and on Intel, MacPorts, and the Khronos loader's default.
        let prefixes = ["opt/homebrew", "usr/local", "opt/local", ""];
        prefixes.map(|prefix| self.0.root.join(prefix).join(VENDORS_IN_PREFIX)).into()
    }

    fn built_in(&self) -> Vec<BuiltIn> {
        let spots = vec![Spot::Library(self.0.root.join(FRAMEWORK))];
        vec![BuiltIn { name: "apple", spots, stand_in: Some("*libocl_icd_wrapper*") }]
    }

    fn linker_tokens(&self) -> &'static [&'static str] {
        &["@rpath", "@loader_path", "@executable_path"]
    }

    fn administrators(&self) -> Administrators {
        Administrators { user: None, group: Some(ADMIN_GROUP) }
    }
}

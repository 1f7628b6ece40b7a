//! Looks for libraries in the places where drivers' installers put them.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use clmux::settings::Settings;

use crate::wildcard::expand;

/// The folders outside the system's own, most of which the dynamic linker doesn't search.
const VENDORS_FOLDERS: [&str; 8] = [
    "opt/rocm*/lib",
    "opt/rocm*/opencl/lib",
    "opt/amdgpu*/lib*",
    "opt/amdgpu*/lib/*-linux-gnu",
    "opt/intel/oneapi/*/latest/lib",
    "usr/local/nvidia/lib*",
    "usr/lib64-nvidia",
    "usr/lib/wsl/lib",
];

/// The different files whose names fit a pattern, with the system's own first.
pub fn libraries(settings: &Settings, pattern: &str) -> Vec<PathBuf> {
    let triplet = format!("usr/lib/{ARCH}-linux-gnu");
    let system = [&triplet, "usr/lib64", "usr/lib", "usr/local/lib64", "usr/local/lib"];
    let system = system.iter().flat_map(|folder| {
        ["", "/intel-opencl", "/nvidia/current", "/mali"].map(|below| format!("{folder}{below}"))
    });
    let folders = (system.chain(VENDORS_FOLDERS.map(String::from)))
        .flat_map(|folder| expand(&settings.root, &folder))
        .chain(settings.environment.iter().map(|prefix| prefix.join("lib")))
        .chain(settings.linker_path.iter().cloned());
    let mut seen = std::collections::BTreeSet::new();
    folders
        .flat_map(|folder| expand(&folder, pattern))
        .filter(|file| file.is_file() && file.canonicalize().is_ok_and(|real| seen.insert(real)))
        .collect()
}

/// The files that have the same name as a library.
pub fn copies(settings: &Settings, library: &Path) -> Vec<PathBuf> {
    let name = library.file_name().and_then(|name| name.to_str());
    name.map(|name| libraries(settings, name)).unwrap_or_default()
}

/// The file that a library's path or bare name leads to, with no link in it.
pub fn real_file(settings: &Settings, library: &Path) -> Option<PathBuf> {
    let is_bare = library.components().count() == 1;
    let files =
        if is_bare { settings.profile().linker_finds(library) } else { vec![library.into()] };
    files.first()?.canonicalize().ok()
}

/// The C strings in a file that start with `start`, and that could be a name or a version.
pub fn strings(bytes: &[u8], start: &str) -> Vec<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let found = memchr::memmem::find_iter(bytes, start).filter_map(|position| {
        let rest = &bytes[position..];
        let length = start.len() + rest[start.len()..].iter().position(|byte| !is_plain(byte))?;
        (rest[length] == 0).then(|| String::from_utf8_lossy(&rest[..length]).into_owned())
    });
    found.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_is_found_among_any_bytes_and_a_format_string_is_not() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut noise = || (0..random.usize(..30)).map(|_| random.u8(..)).collect::<Vec<_>>();
            let names = b"libx.so.2\0libx.so.%d\0".to_vec();
            let bytes = [noise(), names, noise(), b"libx.so.3".into()].concat();
            assert_eq!(strings(&bytes, "libx.so"), ["libx.so.2"]);
        }
    }
}

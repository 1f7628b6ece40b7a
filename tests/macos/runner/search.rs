//! The paths that dyld tries for a library's name, in order.

use std::env;
use std::path::{Path, PathBuf};

use crate::image::Image;

pub const FRAMEWORK: &str = "/System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL";

/// Where recent versions of macOS keep part of the system. dyld tries it for every absolute path.
const CRYPTEX: &str = "/System/Volumes/Preboot/Cryptexes/OS";

/// `chain` runs from the image that asks back to the program.
pub fn paths(name: &Path, chain: &[&Image]) -> Vec<PathBuf> {
    let file_name = name.file_name().unwrap_or_default();
    let is_bare = name.as_os_str() == file_name;
    let listed = |variable| -> Vec<_> {
        let folders = env::var_os(variable).filter(|_| name != FRAMEWORK);
        folders.iter().flat_map(env::split_paths).map(|folder| folder.join(file_name)).collect()
    };
    // This variable overrides even an absolute path.
    let mut paths = listed("DYLD_LIBRARY_PATH");
    if let Some(rest) = name.strip_prefix("@rpath").ok().or(is_bare.then_some(name)) {
        for (index, image) in chain.iter().enumerate() {
            paths.extend(image.run_path.iter().map(|it| expand(&it.join(rest), &chain[index..])));
        }
    } else {
        paths.push(expand(name, chain));
    }
    if name.is_absolute() {
        paths.push(format!("{CRYPTEX}{}", name.display()).into());
    } else if is_bare {
        // The tests that are shared with Linux name the loader's folder in this variable.
        paths.extend(listed("LD_LIBRARY_PATH"));
        paths.extend([Path::new("/usr/lib").join(name), name.into()]);
    }
    paths
}

fn expand(path: &Path, chain: &[&Image]) -> PathBuf {
    let starts = [("@loader_path", chain.first()), ("@executable_path", chain.last())];
    let expanded = starts.into_iter().find_map(|(variable, image)| {
        Some(image?.path.parent()?.join(path.strip_prefix(variable).ok()?))
    });
    expanded.unwrap_or_else(|| path.into())
}

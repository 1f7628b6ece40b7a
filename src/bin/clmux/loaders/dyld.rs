//! The search rules of dyld, macOS's dynamic linker, which can't be asked without running the
//! program. They follow `forEachPath` and `forEachPathVariant` in dyld's source.

use std::path::{Path, PathBuf};

use super::binary::Binary;
use super::identity::is_framework;
use super::linking::{Found, Linking, folders_in};

/// The names under which programs open a loader.
const LOADERS: [&str; 2] = ["libOpenCL.1.dylib", "libOpenCL.dylib"];

pub fn examine(binary: &Binary) -> Linking {
    let open = |name: &str| {
        let name = Path::new("@rpath").join(name);
        match find(&name, std::slice::from_ref(binary)) {
            Found::File(library) => Some(library.path),
            _ => None,
        }
    };
    Linking::by_rules(binary, &find).or_opened(|| LOADERS.into_iter().find_map(open))
}

fn find(name: &Path, chain: &[Binary]) -> Found {
    let root = &chain[chain.len() - 1];
    let places = places(name, chain);
    let (overrides, fallbacks) = from_variables(name, root);
    let mut files = overrides.iter().chain(&places).chain(&fallbacks);
    if let Some(library) = files.find_map(|file| Binary::loadable(file, root.architecture)) {
        return Found::File(library);
    }
    // Since macOS 11, the system's libraries are in dyld's cache and have no files.
    let may_be_cached = |path: &PathBuf| {
        (path.starts_with("/usr/lib") || path.starts_with("/System"))
            && !LOADERS.iter().any(|loader| path.ends_with(loader))
    };
    let needs_a_program = name.starts_with("@rpath") || name.starts_with("@executable_path");
    match places.into_iter().find(may_be_cached) {
        Some(path) => Found::BuiltIn { defines_opencl: is_framework(&path), path },
        None if needs_a_program && !root.is_program => Found::Unknown,
        None => Found::Nothing,
    }
}

/// The paths that a name stands for. `@rpath` means each run path of each file in the chain.
fn places(name: &Path, chain: &[Binary]) -> Vec<PathBuf> {
    let root = &chain[chain.len() - 1];
    let expand = |path: &Path, holder: &Binary| {
        if let Ok(rest) = path.strip_prefix("@loader_path") {
            Some(holder.folder().join(rest))
        } else if let Ok(rest) = path.strip_prefix("@executable_path") {
            root.is_program.then(|| root.folder().join(rest))
        } else {
            Some(path.into())
        }
    };
    let Ok(rest) = name.strip_prefix("@rpath") else {
        return expand(name, &chain[0]).into_iter().collect();
    };
    let run_paths = chain.iter().flat_map(|holder| {
        holder.run_path.iter().filter_map(move |folder| expand(&folder.join(rest), holder))
    });
    run_paths.collect()
}

/// The paths that the `DYLD_` variables put before the name's own, and those that come after.
fn from_variables(name: &Path, root: &Binary) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let is_bundle = |folder: &&Path| folder.extension().is_some_and(|it| it == "framework");
    // A framework is looked for as `X.framework/.../X`, and a library by its file's name.
    let (kind, above) = match name.ancestors().find(is_bundle) {
        Some(framework) => ("FRAMEWORK", framework.parent()),
        None => ("LIBRARY", name.parent()),
    };
    let tail = above.and_then(|above| name.strip_prefix(above).ok()).unwrap_or(name);
    let paths = |variable: String| -> Vec<_> {
        let folders = if root.is_hardened { Vec::new() } else { folders_in(&variable) };
        folders.iter().map(|folder| folder.join(tail)).collect()
    };
    let mut fallbacks = paths(format!("DYLD_FALLBACK_{kind}_PATH"));
    // dyld does this only for older programs. Assuming it means that none is wrongly called broken.
    if fallbacks.is_empty() {
        let default = if kind == "LIBRARY" { "/usr/local/lib" } else { "/Library/Frameworks" };
        fallbacks.push(Path::new(default).join(tail));
    }
    (paths(format!("DYLD_{kind}_PATH")), fallbacks)
}

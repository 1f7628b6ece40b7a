//! The places where drivers and layers are looked for, in their order.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::built_in;
use super::candidate::Role;
use super::folders::{Finder, Guarded, Rules};
use super::meanings::is_bare;
use crate::os::profile::VENDORS_IN_PREFIX;
use crate::report::Origin;
use crate::settings::{Settings, split_paths};

pub fn find_drivers(finder: &mut Finder, settings: &Settings) {
    finder.reserved = finder.profile.folders();
    for item in &settings.filenames {
        finder.named(item, Origin::Variable("OCL_ICD_FILENAMES"), Role::Pinned);
    }
    if let Some(vendors) = &settings.vendors {
        search_vendors_variable(finder, settings, vendors);
    } else if let Some(folder) = &settings.vendor_path {
        search_named_folder(finder, folder, Origin::Variable("OPENCL_VENDOR_PATH"));
    } else {
        return search_default_places(finder, settings);
    }
    search_pyopencl(finder, settings);
}

pub fn find_layers(finder: &mut Finder, settings: &Settings) {
    match &settings.layer_path {
        Some(folder) => finder.folder(folder, Rules::plain(Origin::Variable("OPENCL_LAYER_PATH"))),
        None => {
            finder.folder(&settings.root.join("etc/OpenCL/layers"), Rules::plain(Origin::System))
        }
    }
    for item in &settings.layers {
        finder.named(item, Origin::Variable("OPENCL_LAYERS"), Role::Named);
    }
}

fn search_vendors_variable(finder: &mut Finder, settings: &Settings, value: &OsStr) {
    let origin = Origin::Variable("OCL_ICD_VENDORS");
    // The other loaders take one path here, which may have a colon in it.
    let is_one_path = !value.as_encoded_bytes().contains(&b':') || Path::new(value).exists();
    for item in if is_one_path { vec![value.into()] } else { split_paths(value) } {
        if item.as_os_str().as_encoded_bytes().ends_with(b"/") || item.is_dir() {
            search_named_folder(finder, &item, origin);
        } else {
            let is_file_name = is_bare(&item) && finder.is_entry_file(&item);
            let registered = is_file_name.then(|| find_registered(finder, settings, &item));
            finder.named(&registered.flatten().unwrap_or(item), origin, Role::Named);
        }
    }
}

/// ocl-icd looks for a bare file name in its own vendors folder, which depends on who built it.
fn find_registered(finder: &Finder, settings: &Settings, name: &Path) -> Option<PathBuf> {
    let folders = settings.vendor_path.clone().map(|folder| vec![folder]).unwrap_or_else(|| {
        let prefixes = installations(finder, settings)
            .into_iter()
            .filter(|it| it.origin != Origin::ProgramPrefix);
        let in_prefixes = prefixes.map(|installation| installation.prefix.join(VENDORS_IN_PREFIX));
        let usual = settings.root.join(VENDORS_IN_PREFIX);
        [usual].into_iter().chain(finder.profile.folders()).chain(in_prefixes).collect()
    });
    folders.into_iter().map(|folder| folder.join(name)).find(|file| file.exists())
}

/// conda's loader searches subfolders, and conda links the system's folder in as one. Elsewhere a
/// subfolder is where people park the drivers that they don't want.
fn search_named_folder(finder: &mut Finder, folder: &Path, origin: Origin) {
    let with_subfolders = folder.ends_with(VENDORS_IN_PREFIX);
    finder.folder(folder, Rules { with_subfolders, ..Rules::plain(origin) });
    for system_folder in std::mem::take(&mut finder.reserved_and_reached) {
        finder.folder(&system_folder, Rules::plain(origin));
    }
}

/// The loader in pyopencl's wheel reads this folder whatever the other variables say.
fn search_pyopencl(finder: &mut Finder, settings: &Settings) {
    if let Some(home) = &settings.pyopencl_home {
        finder.folder(&home.join(".libs"), Rules::plain(Origin::Pyopencl));
    }
}

fn search_default_places(finder: &mut Finder, settings: &Settings) {
    if let Some(folder) = &settings.user_folder {
        // By default, the folder is `.config/OpenCL/vendors` in the home folder.
        let home = folder.ancestors().nth(3).unwrap_or(folder);
        let guarded = Some(Guarded { base: home, led_by: None });
        finder.folder(folder, Rules { guarded, ..Rules::plain(Origin::User) });
    }
    search_pyopencl(finder, settings);
    for Installation { prefix, led_by, origin } in installations(finder, settings) {
        let guarded = Some(Guarded { base: &prefix, led_by: led_by.as_deref() });
        finder.folder(
            &prefix.join(VENDORS_IN_PREFIX),
            Rules { origin, with_subfolders: true, guarded },
        );
    }
    for folder in std::mem::take(&mut finder.reserved) {
        finder.folder(&folder, Rules::plain(Origin::System));
    }
    built_in::add(finder);
}

struct Installation {
    prefix: PathBuf,
    /// What the process already uses of it, whose owner is trusted with the rest.
    led_by: Option<PathBuf>,
    origin: Origin,
}

fn installations(finder: &Finder, settings: &Settings) -> Vec<Installation> {
    let whole =
        |prefix: PathBuf, origin| Installation { led_by: Some(prefix.clone()), prefix, origin };
    let around = |file: &Option<PathBuf>, origin| {
        let file = file.as_ref()?;
        // After a change of working directory, a relative name could be anybody's file.
        let led_by = file.is_absolute().then(|| file.clone());
        Some(Installation { prefix: prefix_of(file)?, led_by, origin })
    };
    let installations = [
        settings.environment.clone().map(|prefix| whole(prefix, Origin::ProgramPrefix)),
        around(&settings.program, Origin::ProgramPrefix),
        around(&settings.library, Origin::LibraryPrefix),
        finder.profile.prefix().map(|(variable, prefix)| whole(prefix, Origin::Variable(variable))),
    ];
    installations.into_iter().flatten().collect()
}

/// The installation that a file belongs to: `P` for `P/bin/x`, `P/lib/x` and `P/lib/<triplet>/x`.
fn prefix_of(file: &Path) -> Option<PathBuf> {
    // A relative name means what it did at load time only if the file is still there.
    let folder =
        file.parent().filter(|_| file.is_absolute() || file.is_file())?.canonicalize().ok()?;
    let is_triplet = folder.file_name()?.to_string_lossy().contains("-linux-");
    let parent = folder.parent()?;
    Some(if is_triplet && parent.ends_with("lib") { parent.parent()? } else { parent }.into())
}

//! Decides which libraries to try, and in what order, without opening any.

mod candidate;
mod entry_file;
mod folders;
mod profile;
mod selection;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub use candidate::{Candidate, Role};
use folders::{Finder, Trust};
use profile::Profile;

use crate::report::{Note, Origin, Place, Reason};
use crate::settings::{Settings, split_paths};

const PREFIX_FOLDER: &str = "etc/OpenCL/vendors";

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub places: Vec<Place>,
    pub drivers: Vec<Candidate>,
    pub layers: Vec<Candidate>,
    pub notes: Vec<Note>,
}

impl Plan {
    pub fn new(settings: &Settings) -> Self {
        let mut drivers = find_drivers(settings);
        let layers = find_layers(settings);
        let mut notes = [settings.notes.clone(), drivers.notes, layers.notes].concat();
        notes.extend(selection::apply(&settings.drivers, &mut drivers.candidates));
        notes.extend(profile::notes(settings));
        Self {
            places: [drivers.places, layers.places].concat(),
            drivers: drivers.candidates,
            layers: layers.candidates,
            notes,
        }
    }
}

/// Restates a driver's failure in the terms of its system.
pub fn explain(settings: &Settings, candidate: &Candidate, reason: Reason) -> Reason {
    match reason {
        Reason::Open(crate::os::OpenError::Missing)
            if candidate.source.origin == Origin::BuiltIn && candidate.source.file.is_none() =>
        {
            Reason::NotInstalled
        }
        _ if candidate.role == Role::AndroidVendor => {
            profile::android::explain(settings, candidate, reason)
        }
        _ => reason,
    }
}

fn find_drivers(settings: &Settings) -> Finder {
    let mut finder = Finder::new("icd");
    for item in &settings.filenames {
        finder.named(item, Origin::Variable("OCL_ICD_FILENAMES"), Role::Pinned);
    }
    if let Some(vendors) = &settings.vendors {
        search_vendors_variable(&mut finder, settings, vendors);
    } else if let Some(folder) = &settings.vendor_path {
        finder.folder(folder, Origin::Variable("OPENCL_VENDOR_PATH"), Trust::Anyone);
    } else {
        search_default_places(&mut finder, settings);
    }
    finder
}

fn search_vendors_variable(finder: &mut Finder, settings: &Settings, value: &OsStr) {
    let origin = Origin::Variable("OCL_ICD_VENDORS");
    let vendor_folder = settings.vendor_path.clone().unwrap_or(settings.root.join(PREFIX_FOLDER));
    // The other loaders take one path here, which may have a colon in it.
    let items = if Path::new(value).exists() { vec![value.into()] } else { split_paths(value) };
    for item in items {
        let in_vendor_folder = vendor_folder.join(&item);
        if item.is_dir() || item.as_os_str().as_encoded_bytes().ends_with(b"/") {
            finder.folder(&item, origin, Trust::Anyone);
        } else if entry_file::is_bare(&item)
            && finder.is_entry_file(&item)
            && in_vendor_folder.exists()
        {
            finder.named(&in_vendor_folder, origin, Role::Named);
        } else {
            finder.named(&item, origin, Role::Named);
        }
    }
}

fn search_default_places(finder: &mut Finder, settings: &Settings) {
    let profile = Profile::of(settings);
    if let Some(folder) = &settings.user_folder {
        finder.folder(folder, Origin::User, Trust::User);
    }
    if let Some(home) = &settings.pyopencl_home {
        finder.folder(&home.join(".libs"), Origin::Pyopencl, Trust::Anyone);
    }
    finder.reserve(&profile.folders);
    let prefixes = [
        (settings.program.as_deref().and_then(prefix_of), Origin::ProgramPrefix),
        (settings.library.as_deref().and_then(prefix_of), Origin::LibraryPrefix),
        (profile.prefix.clone(), Origin::Variable("PREFIX")),
    ];
    for (prefix, origin) in prefixes {
        if let Some(prefix) = prefix {
            finder.folder(&prefix.join(PREFIX_FOLDER), origin, Trust::Prefix);
        }
    }
    for folder in &profile.folders {
        finder.folder(folder, Origin::System, Trust::Anyone);
    }
    profile.add_built_in(&mut finder.candidates);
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

fn find_layers(settings: &Settings) -> Finder {
    let mut finder = Finder::new("lay");
    match &settings.layer_path {
        Some(folder) => finder.folder(folder, Origin::Variable("OPENCL_LAYER_PATH"), Trust::Anyone),
        None => {
            finder.folder(&settings.root.join("etc/OpenCL/layers"), Origin::System, Trust::Anyone)
        }
    }
    for item in &settings.layers {
        finder.named(item, Origin::Variable("OPENCL_LAYERS"), Role::Named);
    }
    finder
}

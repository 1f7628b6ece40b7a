//! Decides which libraries to try, and in what order, without opening any.
//!
//! Whatever depends on the operating system comes from its profile in `os/profile/`.

mod built_in;
mod candidate;
mod entry_file;
mod folders;
mod hiding;
mod meanings;
mod places;
mod selection;
pub mod trust;
mod vetoes;

use std::path::Path;

pub use candidate::{Candidate, Role};
use folders::Finder;
pub use hiding::Hiders;
pub use vetoes::Vetoes;

use crate::os::OpenError;
use crate::os::profile::Failure;
use crate::report::{Note, Origin, Place, Reason};
use crate::settings::Settings;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub places: Vec<Place>,
    pub drivers: Vec<Candidate>,
    pub layers: Vec<Candidate>,
    pub vetoes: Vetoes,
    pub notes: Vec<Note>,
}

impl Plan {
    pub fn new(settings: &Settings) -> Self {
        Self::reading(settings, None)
    }

    /// A plan with just the driver that [`Plan::new`] finds through this `.icd` file. It reads no
    /// other file in the folders, which saves time where each of many drivers is tried alone.
    pub fn of_file(settings: &Settings, file: &Path) -> Self {
        let mut drivers = Self::reading(settings, Some(file)).drivers;
        // Whether a driver gets a fallback can depend on the other files.
        if drivers.iter().any(|it| it.source.file.is_some() && !it.fallbacks.is_empty()) {
            drivers = Self::new(settings).drivers;
        }
        drivers.retain(|it| it.can_be_hidden() && it.source.file.as_deref() == Some(file));
        Self { drivers, ..Self::default() }
    }

    fn reading(settings: &Settings, only: Option<&Path>) -> Self {
        let profile = &*settings.profile();
        let mut plan = Self { notes: settings.notes.clone(), ..Self::default() };

        let mut finder = Finder::new(".icd", profile, &settings.root);
        finder.only = only;
        places::find_drivers(&mut finder, settings);
        built_in::relocate(&mut finder);
        (plan.drivers, plan.places) = (finder.candidates, finder.places);
        plan.notes.extend(selection::apply(&settings.drivers, &mut plan.drivers));
        plan.vetoes = Vetoes::share(&mut plan.drivers, profile);

        finder = Finder::new(".lay", profile, &settings.root);
        places::find_layers(&mut finder, settings);
        plan.layers = finder.candidates;
        plan.places.append(&mut finder.places);

        built_in::mark_firmware(&mut plan.drivers, profile);
        built_in::mark_firmware(&mut plan.layers, profile);
        plan.notes.extend(profile.warnings());
        plan
    }
}

/// Restates a driver's failure in the terms of its system.
pub fn explain(settings: &Settings, candidate: &Candidate, reason: Reason) -> Reason {
    let source = &candidate.source;
    let is_built_in = source.origin == Origin::BuiltIn && source.file.is_none();
    let failure = match &reason {
        Reason::Open(OpenError::Missing) if is_built_in => return Reason::NotInstalled,
        // For these, the fault lies with whoever named the library.
        Reason::Open(OpenError::Missing | OpenError::NotAFile | OpenError::WrongArchitecture)
        | Reason::NotADriver
        | Reason::AnotherLoader
            if source.origin != Origin::BuiltIn =>
        {
            return reason;
        }
        Reason::Open(error) => Failure::Open(error),
        Reason::NoPlatforms
        | Reason::NotADriver
        | Reason::AnotherLoader
        | Reason::BrokenDriver(_) => Failure::Other,
        Reason::ListingFailed(status) => Failure::Listing(*status),
        _ => return reason,
    };
    let library = source.library.as_deref().filter(|_| candidate.is_firmware);
    match library
        .and_then(|library| settings.profile().explain(library, failure, reason.to_string()))
    {
        Some(Note { problem, fix }) => Reason::Explained { cause: problem, fix },
        None => reason,
    }
}

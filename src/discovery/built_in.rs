//! Turns what a system's profile knows about its drivers into candidates.

use std::path::PathBuf;

use super::candidate::{Candidate, Role};
use super::folders::{Finder, Rules};
use super::meanings::{files_of, is_bare};
use crate::os::profile::{BuiltIn, Profile, Relocation, Spot};
use crate::report::Origin;
use crate::text::matches;

/// Appends each built-in driver. Its stand-ins move behind it and take its name, so that they are
/// tried only if it fails.
pub fn add(finder: &mut Finder) {
    for BuiltIn { name, spots, stand_in } in finder.profile.built_in() {
        let stands_in = |candidate: &mut Candidate| {
            let both = stand_in.zip(candidate.source.library.as_ref());
            both.is_some_and(|(pattern, library)| matches(pattern, &library.to_string_lossy()))
        };
        let stand_ins: Vec<_> = finder.candidates.extract_if(.., stands_in).collect();
        let stand_ins = stand_ins.into_iter().map(|other| Candidate { role: Role::Found, ..other });
        let role = if spots.len() > 1 { Role::Alternative } else { Role::Found };
        let own: Vec<_> = spots.into_iter().flat_map(|spot| candidates_at(spot, finder)).collect();
        let own = own.into_iter().map(|candidate| Candidate { role, ..candidate });
        for mut candidate in own.chain(stand_ins) {
            candidate.source.name = name.into();
            finder.candidates.push(candidate);
        }
    }
}

fn candidates_at(spot: Spot, finder: &mut Finder) -> Vec<Candidate> {
    let one =
        |names: Vec<PathBuf>| vec![Candidate::new(None, Ok(names), Origin::BuiltIn, Role::Found)];
    match spot {
        Spot::Library(library) => one(vec![library]),
        Spot::AnyOf(names) => one(names),
        Spot::Registered { folder, libraries } => {
            let (candidates, places) = (finder.candidates.len(), finder.places.len());
            finder.folder(&folder, Rules::plain(Origin::BuiltIn));
            // Most of these folders are absent from any one machine, and would only fill the report.
            finder.places.truncate(places);
            let mut found = finder.candidates.split_off(candidates);
            let names = found
                .iter_mut()
                .flat_map(|it| it.source.library.iter_mut().chain(&mut it.fallbacks));
            for name in names.filter(|name| is_bare(name)) {
                *name = libraries.join(&name);
            }
            found
        }
    }
}

/// Gives a registered driver its usual place as a fallback, if none of its files leads anywhere.
/// Where one does, the fallback could bring a second release into the process.
pub fn relocate(finder: &mut Finder) {
    let profile = finder.profile;
    for Relocation { library: pattern, mut places } in profile.relocations() {
        let names_it = |candidate: &Candidate| {
            let name = candidate.source.library.as_ref().and_then(|library| library.file_name());
            candidate.source.file.is_some()
                && name.is_some_and(|name| matches(pattern, &name.to_string_lossy()))
        };
        let is_lost = |candidate: &Candidate| {
            candidate.libraries().all(|name| files_of(name, profile).is_empty())
        };
        let mut registered = finder.candidates.iter().filter(|it| names_it(it)).peekable();
        if registered.peek().is_some() && registered.all(is_lost) {
            let mut guard = finder.guard();
            places.retain(|place| place.exists() && guard.check(place).is_ok());
            for candidate in finder.candidates.iter_mut().filter(|it| names_it(it)) {
                candidate.fallbacks.extend_from_slice(&places);
            }
        }
    }
}

/// A library in a phone's firmware must be opened in its own way, whoever named it.
pub fn mark_firmware(candidates: &mut [Candidate], profile: &dyn Profile) {
    for candidate in candidates.iter_mut() {
        let access = candidate.libraries().find_map(|it| profile.firmware_access(it));
        if let Some(access) = access {
            (candidate.access, candidate.is_firmware) = (access, true);
        }
    }
    let is_safe = !candidates.iter().any(makes_vendor_s_loader_hang);
    for candidate in candidates {
        candidate.may_be_loader = candidate.is_firmware && is_safe;
    }
}

/// Qualcomm's and MediaTek's loaders read Khronos's variables, and hang if those lead to themselves.
fn makes_vendor_s_loader_hang(candidate: &Candidate) -> bool {
    const LOADER: &str = "libOpenCL.so";
    let is_read_by_it = match candidate.source.origin {
        Origin::Variable("OCL_ICD_FILENAMES") => true,
        Origin::Variable("OCL_ICD_VENDORS") => candidate.source.file.is_some(),
        _ => false,
    };
    is_read_by_it
        && candidate.libraries().any(|library| {
            library.as_os_str() == LOADER
                || (candidate.is_firmware
                    && library.canonicalize().is_ok_and(|it| it.ends_with(LOADER)))
        })
}

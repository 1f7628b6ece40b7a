//! What each operating system contributes to the search: its folders and its built-in driver.

pub mod android;
mod linux;
mod macos;

use std::path::PathBuf;

use super::{Candidate, Role};
use crate::report::{Note, Origin};
use crate::settings::{Settings, System};
use crate::text::matches;

pub struct Profile {
    /// An installation that is searched beside the program's and the library's.
    pub prefix: Option<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// The built-in driver's name, and the places where it may be.
    name: &'static str,
    built_in: Vec<Candidate>,
    /// A pattern for the libraries that packages install to stand in for the built-in driver.
    stand_in: Option<&'static str>,
}

impl Profile {
    pub fn of(settings: &Settings) -> Self {
        match settings.system {
            System::Linux => linux::profile(settings),
            System::Android => android::profile(settings),
            System::MacOs => macos::profile(settings),
        }
    }

    /// Appends the built-in driver. Its stand-ins move behind it and take its name, so that they
    /// are tried only if it fails.
    pub fn add_built_in(self, candidates: &mut Vec<Candidate>) {
        let stands_in = |candidate: &mut Candidate| {
            let both = self.stand_in.zip(candidate.source.library.as_ref());
            both.is_some_and(|(pattern, library)| matches(pattern, &library.to_string_lossy()))
        };
        let stand_ins: Vec<_> = candidates.extract_if(.., stands_in).collect();
        let stand_ins = stand_ins.into_iter().map(|other| Candidate { role: Role::Found, ..other });
        for mut candidate in self.built_in.into_iter().chain(stand_ins) {
            candidate.source.name = self.name.into();
            candidates.push(candidate);
        }
    }
}

pub fn notes(settings: &Settings) -> Option<Note> {
    (settings.system == System::Android).then(|| android::harmful_linker_path(settings)).flatten()
}

fn built_in(library: PathBuf) -> Candidate {
    Candidate::library(library, Origin::BuiltIn, Role::Found)
}

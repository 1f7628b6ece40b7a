//! Tries each candidate in turn, and keeps the platforms that aren't there already.

use std::time::Instant;

use crate::address_map::AddressMap;
use crate::discovery::{self, Candidate, Hiders, Role, Vetoes};
use crate::driver::{Platform, Symbols, list_platforms};
use crate::os::{self, Library, Once};
use crate::report::{Entry, Reason};
use crate::settings::Settings;
use crate::text::Printable;

#[derive(Clone, Copy)]
pub struct Found {
    pub platform: &'static Platform,
    /// An index into the report's drivers.
    pub driver: usize,
    pub precedence: Precedence,
    /// All zero until the devices have been counted.
    pub strength: Strength,
    /// Where its first device stands in `CLMUX_DEVICES`.
    pub chosen_as: usize,
}

/// How many GPUs a platform has, how many CPUs, and how many devices in all.
pub type Strength = [usize; 3];

/// What the user's variables say of a platform's place; lower comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    rank: usize,
    pub is_unpinned: bool,
}

pub fn load(
    settings: &Settings,
    candidates: Vec<Candidate>,
    vetoes: &Vetoes,
    entries: &mut Vec<Entry>,
) -> Vec<Found> {
    let mut found = Vec::new();
    let mut hiders = Hiders::default();
    for mut candidate in candidates {
        let began = Instant::now();
        let hidden = hiders.check(&candidate);
        // The other places for a driver that has been found are not worth a line in the report.
        if hidden.is_err() && candidate.role == Role::Alternative {
            continue;
        }
        let listed = hidden.and_then(|()| {
            let listed = open_and_list(&mut candidate, vetoes);
            listed.map_err(|it| os::undisturbed(|| discovery::explain(settings, &candidate, it)))
        });
        let outcome =
            listed.and_then(|platforms| admit(platforms, &candidate, &mut found, entries));
        hiders.record(&candidate, &outcome);
        entries.push(Entry { source: candidate.source, outcome, took: began.elapsed() });
    }
    found
}

/// Says which library is next, since it may never return.
pub fn open(candidate: &mut Candidate) -> Result<Library, Reason> {
    candidate.open_with(|path, access| {
        log::debug!("process {} is opening {}", std::process::id(), Printable(path.display()));
        os::open_library(path, access)
    })
}

fn open_and_list(
    candidate: &mut Candidate,
    vetoes: &Vetoes,
) -> Result<&'static [Platform], Reason> {
    /// Each driver is listed once, however many threads race and however many files name it.
    static LISTINGS: AddressMap<1, Once<Listing>> = AddressMap::new();
    type Listing = (&'static Symbols, Result<Vec<Platform>, Reason>);

    let symbols =
        Symbols::resolve(open(candidate)?, candidate.is_firmware, candidate.may_be_loader)?;
    symbols.image().map_or(Ok(()), |image| vetoes.check(candidate, image.path()))?;
    let listing = LISTINGS.get_or_insert([symbols.identity()], Once::new());
    let (_, platforms) = listing.get_or_init(|| {
        let symbols = &*Box::leak(Box::new(symbols));
        (symbols, list_platforms(symbols, candidate.is_firmware))
    });
    platforms.as_deref().map_err(Clone::clone)
}

fn admit(
    platforms: &'static [Platform],
    candidate: &Candidate,
    found: &mut Vec<Found>,
    entries: &[Entry],
) -> Result<(), Reason> {
    let precedence =
        Precedence { rank: candidate.rank, is_unpinned: candidate.role != Role::Pinned };
    let mut outcome = Err(Reason::NoPlatforms);
    for platform in platforms {
        let is_rival = |other: &Found| {
            other.platform.is_direct() && !other.platform.is_of_same_driver(platform)
        };
        let twin = found.iter().position(|other| other.platform.handle() == platform.handle());
        if platform.is_direct() && found.iter().any(is_rival) {
            outcome = outcome.or(Err(Reason::SecondDirectDriver));
        } else if let Some(twin) = twin.and_then(|twin| found.get_mut(twin)) {
            twin.precedence = twin.precedence.min(precedence);
            let first = entries.get(twin.driver).map(|entry| entry.source.to_string());
            outcome = outcome.or(Err(Reason::Duplicate(first.unwrap_or_default())));
        } else {
            found.push(Found {
                platform,
                driver: entries.len(),
                precedence,
                strength: [0; 3],
                chosen_as: 0,
            });
            outcome = Ok(());
        }
    }
    outcome
}

//! Tries each candidate in turn, and keeps the platforms that aren't there already.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::api::types::Opaque;
use crate::discovery::{self, Candidate, Role};
use crate::driver::{Loaders, Platform, Symbols, list_platforms};
use crate::os::Library;
use crate::report::{Entry, Reason};
use crate::settings::Settings;
use crate::text::Printable;

/// Each driver and what it has answered, by its entry point.
type Listings = BTreeMap<usize, (&'static Symbols, Result<&'static [Platform], Reason>)>;

/// Drivers are listed and asked for devices under this lock, each once, however many threads race.
/// It isn't parking_lot's, whose first wait on a thread takes the dynamic linker's lock.
static LISTINGS: Mutex<Listings> = Mutex::new(BTreeMap::new());

pub fn take_turn() -> MutexGuard<'static, Listings> {
    LISTINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy)]
pub struct Found {
    pub platform: &'static Platform,
    /// An index into the report's drivers.
    pub driver: usize,
    pub precedence: Precedence,
}

/// What the user's variables say of a platform's place; lower comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    rank: usize,
    pub is_unpinned: bool,
}

pub fn load(
    settings: &Settings,
    candidates: Vec<Candidate>,
    loaders: &Loaders,
    entries: &mut Vec<Entry>,
) -> Vec<Found> {
    let mut found = Vec::new();
    let mut hiders = BTreeMap::<OsString, usize>::new();
    for candidate in candidates {
        let began = Instant::now();
        let hider = hiders.get(&candidate.source.name).filter(|_| candidate.can_be_hidden());
        let listed = match hider.and_then(|&hider| entries.get(hider)) {
            // The rest of Android's list is only places to look.
            Some(_) if candidate.role == Role::AndroidVendor => continue,
            Some(hider) => Err(Reason::Hidden(hider.source.to_string())),
            None => open_and_list(&candidate, loaders)
                .map_err(|reason| discovery::explain(settings, &candidate, reason)),
        };
        let outcome =
            listed.and_then(|platforms| admit(platforms, &candidate, &mut found, entries));
        if candidate.hides_later(&outcome) {
            hiders.insert(candidate.source.name.clone(), entries.len());
        }
        entries.push(Entry { source: candidate.source, outcome, took: began.elapsed() });
    }
    found
}

/// Says which library is next, since it may never return.
pub fn open(candidate: &Candidate) -> Result<Library, Reason> {
    let path = candidate.to_open()?;
    log::debug!("opening {}", Printable(path.display()));
    Library::open(path, candidate.access).map_err(Reason::Open)
}

fn open_and_list(candidate: &Candidate, loaders: &Loaders) -> Result<&'static [Platform], Reason> {
    let is_android_vendor = candidate.role == Role::AndroidVendor;
    let symbols = Symbols::resolve(open(candidate)?, loaders, is_android_vendor)?;
    let mut listings = take_turn();
    let (_, listing) = listings.entry(symbols.entry().unwrap_or_default()).or_insert_with(|| {
        let symbols = &*Box::leak(Box::new(symbols));
        let platforms = list_platforms(symbols, is_android_vendor);
        (symbols, platforms.map(|platforms| &*Box::leak(platforms.into_boxed_slice())))
    });
    listing.clone()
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
            other.platform.is_direct() && !std::ptr::eq(other.platform.symbols, platform.symbols)
        };
        let twin = found
            .iter()
            .position(|other| other.platform.handle.address() == platform.handle.address());
        if platform.is_direct() && found.iter().any(is_rival) {
            outcome = outcome.or(Err(Reason::SecondDirectDriver));
        } else if let Some(twin) = twin.and_then(|twin| found.get_mut(twin)) {
            twin.precedence = twin.precedence.min(precedence);
            let first = entries.get(twin.driver).map(|entry| entry.source.to_string());
            outcome = outcome.or(Err(Reason::Duplicate(first.unwrap_or_default())));
        } else {
            found.push(Found { platform, driver: entries.len(), precedence });
            outcome = Ok(());
        }
    }
    outcome
}

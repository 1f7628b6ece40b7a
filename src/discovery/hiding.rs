//! The rule by which a working driver keeps another build of itself out of the process.
//!
//! clmux searches more places than other loaders, so it can meet two builds of one driver, and two
//! builds of PoCL corrupt each other. A shared name alone proves nothing, though: `intel.icd` may
//! be the CPU runtime in one folder and the GPU driver in the next.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::candidate::{Candidate, library_name};
use crate::report::{Origin, Reason, Source};

/// The drivers that have given a platform so far, by name.
#[derive(Default)]
pub struct Hiders(BTreeMap<OsString, Vec<Source>>);

impl Hiders {
    /// Fails with [`Reason::Hidden`] if the candidate is to be left unopened.
    pub fn check(&self, candidate: &Candidate) -> Result<(), Reason> {
        let namesakes = self.0.get(&candidate.source.name).filter(|_| candidate.can_be_hidden());
        let hider =
            namesakes.into_iter().flatten().find(|earlier| hides(earlier, &candidate.source));
        hider.map_or(Ok(()), |hider| Err(Reason::Hidden(hider.to_string())))
    }

    pub fn record(&mut self, candidate: &Candidate, outcome: &Result<(), Reason>) {
        if candidate.hides_later(outcome) {
            self.0.entry(candidate.source.name.clone()).or_default().push(candidate.source.clone());
        }
    }
}

/// For two sources of the same name. A file in the user's folder is there to replace its namesake,
/// and a built-in driver shares its name only with the same driver.
fn hides(earlier: &Source, later: &Source) -> bool {
    matches!(earlier.origin, Origin::User | Origin::BuiltIn)
        || later.origin == Origin::BuiltIn
        || family(earlier) == family(later)
}

/// The library's name without the hash that Python wheels add, as in `libpocl-3a06e60a.so`.
fn family(source: &Source) -> Option<&[u8]> {
    let name = library_name(source.library.as_deref()?).as_bytes();
    let mut parts = name.rsplitn(2, |&byte| byte == b'-');
    let is_hash = parts.next()?.iter().all(u8::is_ascii_hexdigit);
    Some(parts.next().filter(|_| is_hash).unwrap_or(name))
}

//! Keeps out a driver that is excluded or switched off, whatever else names its library.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::folders::{Identity, identity};
use super::meanings::{files_of, is_left_to_linker};
use crate::os::profile::Profile;
use crate::report::Reason;

/// By a library's mark, and whether the veto is a switch.
#[derive(Clone, Debug, Default)]
pub struct Vetoes(BTreeMap<(Mark, bool), Reason>);

impl Vetoes {
    /// Collects the candidates' vetoes, and rules out the others that are known to share a library.
    pub(super) fn share(candidates: &mut [Candidate], profile: &dyn Profile) -> Self {
        let mut vetoes = Self::default();
        for candidate in candidates.iter() {
            if let Some(reason @ (Reason::Excluded(_) | Reason::Disabled(_))) = &candidate.ruled_out
            {
                for mark in marks(candidate, profile) {
                    vetoes.0.insert((mark, matches!(reason, Reason::Disabled(_))), reason.clone());
                }
            }
        }
        for candidate in candidates.iter_mut() {
            if !vetoes.0.is_empty() && candidate.ruled_out.is_none() {
                candidate.ruled_out =
                    marks(candidate, profile).into_iter().find_map(|it| vetoes.on(candidate, it));
            }
        }
        vetoes
    }

    /// For the library that a candidate has turned out to lead to. The dynamic linker may have
    /// found it in a place that we don't know, or behind a library that only forwards to it.
    pub fn check(&self, candidate: &Candidate, library: &Path) -> Result<(), Reason> {
        let file = (!self.0.is_empty()).then(|| fs::metadata(library).ok()).flatten();
        file.and_then(|file| self.on(candidate, Mark::File(identity(&file)))).map_or(Ok(()), Err)
    }

    /// Only a variable that names the library outweighs a switch.
    fn on(&self, candidate: &Candidate, mark: Mark) -> Option<Reason> {
        let switch = self.0.get(&(mark.clone(), true)).filter(|_| candidate.can_be_hidden());
        self.0.get(&(mark, false)).or(switch).cloned()
    }
}

/// Two candidates that share one of these open the same library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    File(Identity),
    /// A name that is left to the dynamic linker.
    Name(PathBuf),
}

/// The marks of a candidate's libraries, up to the first that exists.
fn marks(candidate: &Candidate, profile: &dyn Profile) -> Vec<Mark> {
    let mut marks = Vec::new();
    for library in candidate.libraries() {
        marks.extend(is_left_to_linker(library, profile).then(|| Mark::Name(library.into())));
        let files = files_of(library, profile);
        marks.extend(files.iter().flat_map(fs::metadata).map(|file| Mark::File(identity(&file))));
        if !files.is_empty() {
            break;
        }
    }
    marks
}

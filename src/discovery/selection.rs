//! Applies the user's choices before anything is opened: `CLMUX_DRIVERS`, and the empty files that
//! switch drivers off.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::candidate::Candidate;
use super::folders::{Identity, identity};
use super::meanings::{files_of, is_left_to_linker};
use crate::os::profile::Profile;
use crate::report::{Note, Reason};
use crate::text::matches;

/// Gives a note for each pattern that asks for a driver and matches none.
pub fn apply(
    patterns: &[String],
    candidates: &mut [Candidate],
    profile: &dyn Profile,
) -> Vec<Note> {
    let mut switches = BTreeMap::new();
    for candidate in candidates.iter() {
        if let Some(reason @ Reason::Disabled(_)) = &candidate.ruled_out {
            switches.insert(candidate.source.name.clone(), reason.clone());
        }
    }
    for candidate in candidates.iter_mut() {
        let switch =
            switches.get(&candidate.source.name).or_else(|| switches.get(candidate.lasting_name()));
        match (switch, rank(patterns, candidate)) {
            (_, Err(reason @ Reason::Excluded(_))) => candidate.ruled_out = Some(reason),
            (Some(reason), _) if candidate.can_be_hidden() => {
                candidate.ruled_out = Some(reason.clone())
            }
            (_, Ok(rank)) => candidate.rank = rank,
            (_, Err(reason)) => candidate.ruled_out = Some(reason),
        }
    }
    share_vetoes(candidates, profile);
    let is_unused = |pattern: &&String| {
        !pattern.starts_with('!')
            && !candidates.iter().any(|candidate| is_called(candidate, pattern))
    };
    let note = |pattern| {
        let problem = format!("\"{pattern}\" in CLMUX_DRIVERS matches no driver");
        Note::new(problem, "use a name that `clmux doctor` shows")
    };
    patterns.iter().filter(is_unused).map(note).collect()
}

fn is_called(candidate: &Candidate, pattern: &str) -> bool {
    [&candidate.source.name, candidate.lasting_name()]
        .iter()
        .any(|name| matches(pattern, &name.to_string_lossy()))
}

/// The position of the pattern that asks for this driver. A lone `*` takes only what no other does.
fn rank(patterns: &[String], candidate: &Candidate) -> Result<usize, Reason> {
    let mut vetoes = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'));
    if let Some(veto) = vetoes.find(|veto| is_called(candidate, veto.trim_start())) {
        return Err(Reason::Excluded(veto.into()));
    }
    let wanted = || patterns.iter().filter(|pattern| !pattern.starts_with('!'));
    wanted()
        .position(|pattern| pattern != "*" && is_called(candidate, pattern))
        .or_else(|| wanted().position(|pattern| pattern == "*"))
        .or_else(|| wanted().next().is_none().then_some(0))
        .ok_or(Reason::NotSelected)
}

/// A driver that is excluded or switched off stays out, whatever else names its library. Only a
/// variable that names the library outweighs a switch.
fn share_vetoes(candidates: &mut [Candidate], profile: &dyn Profile) {
    let mut vetoes = BTreeMap::new();
    for candidate in candidates.iter() {
        if let Some(reason @ (Reason::Excluded(_) | Reason::Disabled(_))) = &candidate.ruled_out {
            for mark in marks(candidate, profile) {
                let is_switch = matches!(reason, Reason::Disabled(_));
                vetoes.insert((mark, is_switch), reason.clone());
            }
        }
    }
    if vetoes.is_empty() {
        return;
    }
    for candidate in candidates.iter_mut().filter(|candidate| candidate.ruled_out.is_none()) {
        let veto = marks(candidate, profile).into_iter().find_map(|mark| {
            let switch = vetoes.get(&(mark.clone(), true)).filter(|_| candidate.can_be_hidden());
            vetoes.get(&(mark, false)).or(switch)
        });
        candidate.ruled_out = veto.cloned();
    }
}

/// Two candidates that share one of these open the same library.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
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

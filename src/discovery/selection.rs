//! Rules candidates out before they are opened: by `CLMUX_DRIVERS`, and by the user's empty files.

use std::ffi::OsStr;

use super::{Candidate, Role};
use crate::report::{Note, Origin, Reason};
use crate::text::matches;

pub fn apply(patterns: &[String], candidates: &mut [Candidate]) -> Vec<Note> {
    let name_of = |candidate: &Candidate| candidate.source.name.to_string_lossy().into_owned();
    let switches: Vec<_> = candidates
        .iter()
        .filter(|candidate| matches!(candidate.ruled_out, Some(Reason::Disabled(_))))
        .map(|candidate| (candidate.source.name.clone(), candidate.ruled_out.clone()))
        .collect();
    for candidate in candidates.iter_mut() {
        let switch = switches.iter().find(|(name, _)| *name == candidate.source.name);
        match (switch, rank(patterns, &name_of(candidate))) {
            (Some((_, reason)), _) if candidate.can_be_hidden() => {
                candidate.ruled_out = reason.clone()
            }
            (_, Ok(rank)) => candidate.rank = rank,
            (_, Err(reason)) => candidate.ruled_out = Some(reason),
        }
    }
    share_vetoes(candidates);
    let is_unused = |pattern: &&String| {
        !pattern.starts_with('!')
            && !candidates.iter().any(|candidate| matches(pattern, &name_of(candidate)))
    };
    let note = |pattern| {
        let problem = format!("\"{pattern}\" in CLMUX_DRIVERS matches no driver");
        Note::new(problem, "use a name that `clmux doctor` shows")
    };
    patterns.iter().filter(is_unused).map(note).collect()
}

/// A built-in driver's library can be reached under other names too. A veto on any of those rules
/// out the built-in one, and `!NAME` on the built-in one rules out the library in a variable.
fn share_vetoes(candidates: &mut [Candidate]) {
    fn library(candidate: &Candidate) -> Option<&OsStr> {
        candidate.source.library.as_deref()?.file_name()
    }
    let is_built_in =
        |it: &Candidate| it.source.origin == Origin::BuiltIn && it.role == Role::Found;
    let Some(position) = candidates.iter().position(is_built_in) else { return };
    let Some((others, [built_in, ..])) = candidates.split_at_mut_checked(position) else { return };
    let own_verdict = built_in.ruled_out.clone();
    for other in others {
        match (&other.ruled_out, &own_verdict) {
            _ if library(other) != library(built_in) => {}
            (Some(Reason::Disabled(_) | Reason::Excluded(_)), None) => {
                built_in.ruled_out = other.ruled_out.clone();
            }
            (None, Some(Reason::Excluded(_))) if other.source.file.is_none() => {
                other.ruled_out = own_verdict.clone();
            }
            _ => {}
        }
    }
}

/// The position of the pattern that asks for this name. A lone `*` takes only what no other does.
fn rank(patterns: &[String], name: &str) -> Result<usize, Reason> {
    let mut vetoes = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'));
    if let Some(veto) = vetoes.find(|veto| matches(veto.trim_start(), name)) {
        return Err(Reason::Excluded(veto.into()));
    }
    let wanted = || patterns.iter().filter(|pattern| !pattern.starts_with('!'));
    wanted()
        .position(|pattern| pattern != "*" && matches(pattern, name))
        .or_else(|| wanted().position(|pattern| pattern == "*"))
        .or_else(|| wanted().next().is_none().then_some(0))
        .ok_or(Reason::NotSelected)
}

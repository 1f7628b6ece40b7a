//! Applies the user's choices before anything is opened: `CLMUX_DRIVERS`, and the empty files that
//! switch drivers off.

use std::collections::BTreeMap;

use super::candidate::Candidate;
use crate::report::{Note, Reason};
use crate::text::matches;

/// Gives a note for each pattern that asks for a driver and matches none.
pub fn apply(patterns: &[String], candidates: &mut [Candidate]) -> Vec<Note> {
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

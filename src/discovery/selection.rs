//! Rules candidates out before they are opened: by `CLMUX_DRIVERS`, and by the user's empty files.

use std::path::Path;

use super::Candidate;
use crate::report::{Note, Origin, Reason};
use crate::text::matches;

pub fn apply(patterns: &[String], candidates: &mut [Candidate]) -> Vec<Note> {
    let name_of = |candidate: &Candidate| candidate.source.name.to_string_lossy().into_owned();
    let switches: Vec<_> = candidates
        .iter()
        .filter(|candidate| matches!(candidate.ruled_out, Some(Reason::Disabled(_))))
        .map(|candidate| (candidate.source.name.clone(), candidate.ruled_out.clone()))
        .collect();
    let mut vetoed_libraries = Vec::new();
    for candidate in candidates.iter_mut() {
        let switch = switches.iter().find(|(name, _)| *name == candidate.source.name);
        match (switch, rank(patterns, &name_of(candidate))) {
            (Some((_, reason)), _) if candidate.can_be_hidden() => {
                candidate.ruled_out = reason.clone()
            }
            (_, Ok(rank)) => candidate.rank = rank,
            (_, Err(reason)) => candidate.ruled_out = Some(reason),
        }
        // A built-in candidate must not bring back a library that is off under another name.
        let library =
            candidate.source.library.as_deref().and_then(Path::file_name).map(ToOwned::to_owned);
        match &candidate.ruled_out {
            Some(veto @ (Reason::Disabled(_) | Reason::Excluded(_)))
                if candidate.source.file.is_some() =>
            {
                vetoed_libraries.push((library, veto.clone()));
            }
            None if candidate.source.origin == Origin::BuiltIn
                && candidate.role == super::Role::Found =>
            {
                let veto = vetoed_libraries.iter().find(|(vetoed, _)| *vetoed == library);
                candidate.ruled_out = veto.map(|(_, reason)| reason.clone());
            }
            _ => {}
        }
    }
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

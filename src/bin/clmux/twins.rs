//! Recognises the 32-bit twin of a working driver, which is no fault.
//!
//! Distributions put both builds' `.icd` files in one folder, and each program can load only one.

use std::collections::BTreeMap;
use std::path::Path;

use crate::outcome::{Outcome, Verdict};
use crate::search::Search;

/// What the two builds' names differ by. The longer marks come first, as they hold the shorter.
const MARKS: [&str; 8] = ["x86_64", "amd64", "i386", "i686", "x86", "x64", "32", "64"];
const MARKS_OF_32_BITS: [&str; 4] = ["i386", "i686", "lib32", "32.so"];

pub fn excuse(search: &Search, outcomes: &mut BTreeMap<usize, Outcome>) {
    let library = |member: usize| search.candidate(member).source.library.as_deref();
    let working: Vec<_> = (outcomes.iter())
        .filter(|(_, outcome)| matches!(outcome.verdict, Verdict::Ok | Verdict::NoDevices))
        .filter_map(|(&member, _)| Some((member, unmarked(library(member)?))))
        .collect();
    for (&member, outcome) in outcomes {
        let Some(library) = library(member) else { continue };
        // The linker says "not found" for a bare name that only the other architecture's folders have.
        let is_foreign = outcome.verdict == Verdict::WrongArchitecture
            || (outcome.verdict == Verdict::MissingLibrary
                && MARKS_OF_32_BITS.iter().any(|mark| library.to_string_lossy().contains(mark)));
        if let Some((twin, _)) =
            working.iter().find(|(_, its)| is_foreign && *its == unmarked(library))
        {
            let cause = format!("the build of {} for another architecture", search.name(*twin));
            (outcome.verdict, outcome.cause, outcome.fix) = (Verdict::Twin, Some(cause), None);
        }
    }
}

fn unmarked(library: &Path) -> String {
    let name = library.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
    MARKS.iter().fold(name, |name, mark| name.replace(mark, "")).replace(['-', '_'], "")
}

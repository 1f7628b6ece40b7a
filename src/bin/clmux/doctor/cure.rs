//! `clmux doctor --fix`: applies the cures that need only a new file in the user's own folder.

use std::fs;
use std::io::{self, IsTerminal};

use super::diagnosis::Diagnosis;
use super::findings::{Cure, Finding};
use crate::error::Result;
use crate::terminal::{self, say};
use crate::{shell, switch, user_file};

/// Gives the diagnosis after the last cure. A cure that doesn't work is taken back.
pub fn apply_all(examine: impl Fn() -> Result<Diagnosis>) -> Result<Diagnosis> {
    let mut diagnosis = examine()?;
    let mut offered = Vec::new();
    // One cure can uncover the need for another, so each is chosen from a fresh diagnosis.
    while let Some((finding, cure)) = next(&diagnosis, &offered) {
        offered.push(cure.clone());
        say(format_args!("{}: {}", finding.subject, finding.cause))?;
        say(format_args!("  Change: {}", describe(&cure)))?;
        if !is_agreed()? {
            say("  Left as it is.")?;
        } else if let Err(error) = user_file::create(&cure.file, &contents(&cure)) {
            say(format_args!("  The file can't be made: {error}"))?;
        } else {
            match examine() {
                Ok(after) if has_worked(&finding, &diagnosis, &after) => {
                    say(format_args!("  Done, and checked. To undo it: {}", undo(&cure)))?;
                    if let Some(warning) = switch::foreign_loader_warning() {
                        say(format_args!("  But {warning}."))?;
                    }
                    diagnosis = after;
                }
                unchanged => {
                    fs::remove_file(&cure.file)?;
                    say("  That didn't cure it, so the file has been removed again.")?;
                    unchanged?;
                }
            }
        }
        say("")?;
    }
    if offered.is_empty() && !diagnosis.healthy {
        terminal::print("Nothing here can be cured in your own folder.\n\n".into())?;
    }
    Ok(diagnosis)
}

fn next(diagnosis: &Diagnosis, offered: &[Cure]) -> Option<(Finding, Cure)> {
    diagnosis.problems.iter().chain(&diagnosis.notes).find_map(|finding| {
        let cure = finding.cure.clone().filter(|cure| !offered.contains(cure))?;
        Some((finding.clone(), cure))
    })
}

fn describe(cure: &Cure) -> String {
    let file = cure.file.display();
    match &cure.library {
        Some(library) => format!("make {file}, which registers {}", library.display()),
        None => format!("make the empty file {file}, which switches the driver off"),
    }
}

fn contents(cure: &Cure) -> Vec<u8> {
    let line =
        |library: &std::path::PathBuf| [library.as_os_str().as_encoded_bytes(), b"\n"].concat();
    cure.library.as_ref().map(line).unwrap_or_default()
}

fn undo(cure: &Cure) -> String {
    match cure.library {
        Some(_) => format!("rm {}", shell::quote(&cure.file)),
        None => shell::clmux("enable", &cure.name),
    }
}

/// In a script there is nobody to ask, and `--fix` is itself the consent.
fn is_agreed() -> io::Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    terminal::print("  Go ahead? [y/N] ".into())?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].iter().any(|yes| answer.trim().eq_ignore_ascii_case(yes)))
}

/// The finding must be gone, with no device lost and no driver newly at fault.
fn has_worked(finding: &Finding, before: &Diagnosis, after: &Diagnosis) -> bool {
    let faulty = |diagnosis: &Diagnosis| -> Vec<_> {
        let drivers = diagnosis.drivers.iter().filter(|driver| driver.outcome.verdict.is_fault());
        drivers.map(|driver| driver.candidate.source.clone()).collect()
    };
    !after.problems.iter().chain(&after.notes).any(|it| it.says_the_same_as(finding))
        && after.usable_devices() >= before.usable_devices()
        && faulty(after).iter().all(|source| faulty(before).contains(source))
}

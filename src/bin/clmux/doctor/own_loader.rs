//! The findings about the loader that a program gets.

use std::fs;
use std::path::Path;

use clmux::os::System;

use super::binding::Binding;
use super::disk;
use super::findings::{Finding, Findings, detail};
use super::permissions::is_allowed;
use super::trials::Inquiry;
use crate::loaders::OURS;
use crate::probe::Request;
use crate::shell;
use crate::terminal::count;

/// Where the loader is not clmux, it is asked what it sees.
pub fn judge(inquiry: &Inquiry, binding: &Binding, findings: &mut Findings) {
    findings.add(true, binding.problem());
    if let Some(finding) = lacks_the_short_name(inquiry, binding) {
        return findings.add(true, [finding]);
    }
    let Some(note) = binding.note() else { return };
    let diagnosis = inquiry.diagnosis;
    let can_be_asked = binding.linked
        && binding.loader != Some(OURS)
        && inquiry.search.settings.system == System::Linux
        && diagnosis.usable_devices() > 0
        && !diagnosis.drivers.iter().any(|driver| driver.outcome.verdict.is_fatal());
    let Some(library) = binding.library.as_ref().filter(|_| can_be_asked) else {
        return findings.add(false, [note]);
    };
    let request = Request { other_loader: Some(library.into()), ..Request::default() };
    let answer = inquiry.ask(request, &inquiry.search.conditions);
    let loader = binding.loader.unwrap_or("an unknown loader");
    let broken = |what: String| {
        let cause = format!("it doesn't get clmux, but {loader}, which {what}");
        Finding { cause, ..note.clone() }.with_details([detail("loader", library)])
    };
    match (answer.death, answer.counted) {
        (Some(death), _) => findings.add(true, [broken(death.to_string())]),
        (None, Some(0)) => findings.add(true, [broken("finds no device".into())]),
        (None, counted) => {
            let seen = counted
                .map(|it| detail("tried", format!("{loader} finds {}", count(it, "device"))));
            findings.add(false, [note.with_details(seen)]);
        }
    }
}

/// Some programs open only `libOpenCL.so`, which distributions keep in a development package.
fn lacks_the_short_name(inquiry: &Inquiry, binding: &Binding) -> Option<Finding> {
    const SHORT: &str = "libOpenCL.so";
    let settings = &inquiry.search.settings;
    let loader = Path::new(
        binding.library.as_ref().filter(|_| !binding.linked && settings.system == System::Linux)?,
    );
    let link = loader.with_file_name(SHORT);
    if link.exists() || disk::real_file(settings, SHORT.as_ref()).is_some() {
        return None;
    }
    let files = binding.libraries.iter().chain([&binding.real_path]);
    let names: Vec<_> =
        files.flat_map(|file| disk::strings(&fs::read(file).unwrap_or_default(), SHORT)).collect();
    (!names.is_empty() && names.iter().all(|name| name == SHORT)).then(|| {
        let sudo =
            if is_allowed(loader.parent().unwrap_or(loader), libc::W_OK) { "" } else { "sudo " };
        let cause = format!("it opens the loader as {SHORT}, but only {SHORT}.1 exists");
        Finding::new(
            format!("Program {}", binding.path),
            cause,
            "add that name, or start the program with `clmux run`",
        )
        .with_command(format!("{sudo}ln -s {SHORT}.1 {}", shell::quote(link)))
    })
}

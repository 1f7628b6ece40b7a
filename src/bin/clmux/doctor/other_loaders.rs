//! The findings about the loaders that programs get in place of clmux, which may fail on the very
//! drivers that work here.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs};

use clmux::os::System;

use super::binding::Binding;
use super::disk;
use super::findings::{Finding, Findings, detail};
use super::permissions::is_allowed;
use super::trials::Inquiry;
use crate::conditions::Conditions;
use crate::probe::{self, Death, Request};
use crate::progress::Task;
use crate::terminal::count;
use crate::{loaders, shell};

/// The findings about the loader that the program gets when it is started in the usual way.
pub fn judge_program(inquiry: &Inquiry, binding: &Binding, findings: &mut Findings) {
    let was_run = inquiry.diagnosis.run.is_some();
    let mut add = |is_problem, mut finding: Finding| {
        if was_run {
            finding.subject += ", when started without clmux run";
        }
        findings.add(is_problem, [finding]);
    };
    if let Some(problem) = binding.problem().or_else(|| lacks_the_short_name(inquiry, binding)) {
        return add(true, problem);
    }
    // A shell, say, only starts the programs that matter, and those are likely to bring no loader.
    if was_run && !binding.linked {
        return judge_system(inquiry, findings);
    }
    let Some(note) = binding.note() else { return };
    let conditions = &inquiry.search.conditions;
    match binding.other_loader().and_then(|file| Sight::of(inquiry, file, conditions)) {
        Some(sight) if sight.is_broken() => {
            let cause = format!("it doesn't get clmux, but {sight}");
            add(true, Finding { cause, ..note }.with_details(sight.details(inquiry)));
        }
        sight => {
            add(false, note.with_details(sight.map(|it| detail("tried", format!("it gets {it}")))))
        }
    }
}

/// A note on the loader of the programs that bring none, if it does worse than clmux. It is no
/// problem, since the user's programs may all have clmux.
pub fn judge_system(inquiry: &Inquiry, findings: &mut Findings) {
    let file = loaders::foreign_system_loader().filter(|_| findings.problems.is_empty());
    let sight = file.as_ref().and_then(|file| Sight::of(inquiry, file, &Conditions::default()));
    let visible = inquiry.diagnosis.devices().filter(|(_, device)| device.visible).count();
    let is_worse = |sight: &Sight| !matches!(sight.devices, Ok(devices) if devices >= visible);
    let Some(sight) = sight.filter(is_worse) else { return };
    let cause = format!("programs that bring no loader don't get clmux, but {sight}");
    let fix = "install clmux in that one's place, or start programs with `clmux run`";
    let finding = Finding::new("System", cause, fix);
    findings.add(false, [finding.with_details(sight.details(inquiry))]);
}

/// What another loader makes of this machine.
struct Sight<'a> {
    file: &'a Path,
    devices: Result<usize, Death>,
}

impl<'a> Sight<'a> {
    /// Doesn't ask where clmux fails too, since the reason for that has been given.
    fn of(inquiry: &Inquiry, file: &'a Path, conditions: &Conditions) -> Option<Self> {
        let Inquiry { diagnosis, search, .. } = inquiry;
        let mut entries = diagnosis.drivers.iter().chain(&diagnosis.layers);
        let can_be_asked = search.settings.system == System::Linux
            && diagnosis.usable_devices() > 0
            && !entries.any(|entry| entry.outcome.verdict.is_fatal());
        let _task = can_be_asked.then(|| Task::new(format_args!("Trying {}", file.display())))?;
        let request = Request { other_loader: Some(file.into()), ..Request::default() };
        let answer = probe::ask_under(conditions, search, request, inquiry.limit_for_all).ok()?;
        Some(Self { file, devices: answer.death.map(Err).or(answer.counted.map(Ok))? })
    }

    fn is_broken(&self) -> bool {
        !matches!(self.devices, Ok(1..))
    }

    fn details(&self, inquiry: &Inquiry) -> Vec<String> {
        let mut details = vec![detail("loader", self.file.display())];
        if let Err(death) = &self.devices {
            details.extend(death.output.iter().map(|line| detail("it said", line)));
            let left_out = inquiry.diagnosis.drivers.iter().filter(|driver| {
                let verdict = driver.outcome.verdict;
                driver.member.is_some()
                    && !driver.is_guess()
                    && (verdict.is_fault() || verdict.is_by_choice())
            });
            let names: BTreeSet<_> = left_out.map(|driver| &driver.name).collect();
            let suspect =
                |name| detail("suspect", format!("the driver {name}, which clmux leaves out"));
            details.extend(names.into_iter().map(suspect));
        }
        details
    }
}

impl fmt::Display for Sight<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let loader = loaders::identify(self.file).unwrap_or("an unknown loader");
        match &self.devices {
            Ok(0) => write!(f, "{loader}, which finds no device"),
            Ok(devices) => write!(f, "{loader}, which finds {}", count(*devices, "device")),
            Err(death) => write!(f, "{loader}, which {death}"),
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

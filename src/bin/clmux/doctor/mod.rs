//! `clmux doctor`: gathers the evidence, judges it, and prints the diagnosis.

// What is gathered.
mod binding;
mod diagnosis;
mod disk;
mod evidence;
mod families;
mod findings;
mod gpus;
mod host;
mod permissions;
mod program;
mod watch;

// How a cause is looked for.
mod causes;
mod hardware;
mod suspects;
mod trials;

// What is said and done about it.
mod aftermath;
mod cure;
mod faults;
mod idle;
mod judge;
mod other_loaders;
mod page;
mod phone;
mod registration;
mod remarks;

use std::path::Path;
use std::time::Duration;

use clmux::os::System;

use crate::arguments::DoctorOptions;
use crate::error::Result;
use crate::survey::Survey;
use crate::{loaders, terminal};
use diagnosis::Diagnosis;
use program::Imitation;
use trials::Inquiry;
use watch::Run;

/// Whether OpenCL is healthy.
pub fn doctor(options: &DoctorOptions) -> Result<bool> {
    let DoctorOptions { common, program, run, fix } = options;
    let limit = common.limit();
    let run = run.strip_prefix(&["--".into()]).filter(|rest| !rest.is_empty()).unwrap_or(run);
    let diagnosis = if let Some(program) = run.first() {
        let run = watch::watch(run, common)?;
        // The command may have removed its own file.
        let program = Some(program.as_ref()).filter(|program| loaders::locate(program).is_ok());
        examine(program, Some(run), limit)?
    } else if *fix {
        cure::apply_all(|| examine(program.as_deref(), None, limit))?
    } else {
        examine(program.as_deref(), None, limit)?
    };
    if common.json {
        terminal::print_json(&diagnosis)?
    } else {
        page::of(&diagnosis).print()?
    }
    Ok(diagnosis.healthy)
}

fn examine(program: Option<&Path>, run: Option<Run>, limit: Duration) -> Result<Diagnosis> {
    let mut imitation = match program {
        Some(program) => Imitation::of(program, limit)?,
        None => Imitation::of_any_program(limit)?,
    };
    let search = &imitation.search;
    let mut survey = Survey::with_kernels(search, limit)?;
    let limit_for_all = survey.limit_for(&search.members());
    let settings_notes = std::mem::take(&mut survey.listing.notes);
    let mut diagnosis =
        Diagnosis { program: imitation.binding.take(), run, ..evidence::gather(search, survey) };

    let inquiry = Inquiry {
        diagnosis: &diagnosis,
        search,
        limit,
        limit_for_all,
        scratch: Default::default(),
    };
    let mut findings = judge::judge(&inquiry, &settings_notes);
    if let Some(binding) = &diagnosis.program {
        other_loaders::judge_program(&inquiry, binding, &mut findings);
    }
    if program.is_none() {
        other_loaders::judge_system(&inquiry, &mut findings);
    }
    match &diagnosis.run {
        Some(run) => aftermath::judge(&inquiry, run, &mut findings),
        None => findings.add(false, std::mem::take(&mut imitation.doubts)),
    }
    (diagnosis.problems, diagnosis.notes) = (findings.problems, findings.notes);
    if search.settings.system == System::Android {
        phone::advise(&mut diagnosis, search);
    }
    diagnosis.healthy = diagnosis.problems.is_empty();
    Ok(diagnosis)
}

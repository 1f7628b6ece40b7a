//! The probe's own process: starts the loader on some candidates, and reports each step.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::mpsc;
use std::{env, thread};

use clmux::discovery::{Candidate, Plan};
use clmux::loader;
use clmux::settings::Settings;

use super::messages::{Message, Request, Stage};
use super::{kernel, listing, other_loader};
use crate::error::Result;
use crate::processes::kill_group;

pub fn answer() -> Result<()> {
    let (request, channel) = take_channel()?;
    let send = |message: Message| -> Result<()> {
        Ok((&channel).write_all((serde_json::to_string(&message)? + "\n").as_bytes())?)
    };
    // A crash is an answer here, and dumping a driver's memory could outlast the time limit.
    // SAFETY: the limit is a live value.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };

    if let Some(loader) = &request.other_loader {
        if let Some(devices) = other_loader::count_devices(loader) {
            send(Message::Counted(devices))?;
        }
        return send(Message::Entered(Stage::Exit));
    }

    let mut kept = Vec::new();
    let report = loader::start_with(|settings| {
        settings.program = request.program.clone().map(Into::into);
        settings.library = request.library.clone().map(Into::into);
        settings.environment = request.environment.clone().map(Into::into);
        if let Some(library) = &request.only {
            (settings.vendors, settings.filenames, settings.drivers) =
                (Some(library.clone()), vec![], vec![]);
        }
        if request.unfiltered {
            settings.devices.clear();
        }
        let plan = plan(&request, settings);
        let candidates = plan.drivers.iter().chain(&plan.layers).cloned();
        kept.extend(candidates.zip(request.members.iter().copied()));
        plan
    });
    send(Message::Entered(Stage::Listing))?;
    let (listing, devices) = listing::list(report.ok_or("the loader did not start")?, &kept);
    let tested: Vec<_> = (listing.visible_devices().zip(devices))
        .skip(request.kernels_from.unwrap_or(usize::MAX))
        .filter(|((_, device), _)| request.device.as_ref().is_none_or(|name| *name == device.name))
        .map(|(_, handles)| handles)
        .collect();
    send(Message::Listed(listing))?;
    for (platform, device) in tested {
        send(Message::Entered(Stage::Kernel))?;
        // SAFETY: the loader has just listed both handles.
        send(Message::Tested(unsafe { kernel::test(platform, device) }))?;
    }
    // The drivers' exit handlers run, as in any program: a damaged heap often shows only then.
    send(Message::Entered(Stage::Exit))
}

/// The search, cut down to the members that are asked for.
fn plan(request: &Request, settings: &Settings) -> Plan {
    if let Some(file) = &request.file {
        return Plan::of_file(settings, file.as_ref());
    }
    let (mut plan, mut members) = (Plan::new(settings), 0..);
    let mut is_wanted = |_: &Candidate| {
        members.next().is_some_and(|member| request.members.binary_search(&member).is_ok())
    };
    plan.drivers.retain(&mut is_wanted);
    plan.layers.retain(&mut is_wanted);
    plan
}

/// Reads the request, and moves the parent's socket from standard input to where no driver will
/// use it.
fn take_channel() -> Result<(Request, File)> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let request: Request = serde_json::from_str(&line)?;
    for (name, value) in &request.restored {
        // SAFETY: we have started no thread yet.
        unsafe {
            value.as_ref().map_or_else(|| env::remove_var(name), |it| env::set_var(name, it))
        };
    }
    let channel = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = File::open("/dev/null")?;
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) };

    // The parent writes nothing more, so a read ends only when it has gone, as after Ctrl-C.
    let watched = channel.try_clone()?;
    let (is_watching, started) = mpsc::channel();
    thread::spawn(move || {
        let _ = is_watching.send(());
        let _ = (&watched).read_exact(&mut [0]);
        kill_group(std::process::id());
    });
    // A thread can't start while a driver's constructor holds the dynamic linker's lock.
    started.recv()?;
    Ok((request, channel))
}

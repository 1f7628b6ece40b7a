//! Starts once, whichever threads ask and whatever calls back in.
//!
//! The first call may come from a constructor, on a thread that holds the dynamic linker's lock,
//! while another thread is already starting. So no thread waits for another's `dlopen` or `dlsym`:
//! each racing thread does those itself, and takes a lock only to call drivers and layers.

#[allow(unsafe_code)]
mod answers;
mod drivers;
#[allow(unsafe_code)]
pub mod entry;
#[allow(unsafe_code)]
pub mod extensions;
mod layers;
mod order;

use std::cell::Cell;

use once_cell::sync::OnceCell;

pub use entry::OpenCl;

use crate::discovery::Plan;
use crate::dispatch::{Platforms, Prepared};
use crate::driver::Loaders;
use crate::layer::devices::Choice;
use crate::logging;
use crate::report::{Note, PlatformEntry, Report};
use crate::settings::Settings;

static REPORT: OnceCell<Report> = OnceCell::new();

thread_local! {
    static IS_STARTING: Cell<bool> = const { Cell::new(false) };
}

/// Starts as this process's settings say. `None` to a driver or layer that calls in meanwhile.
pub fn start() -> Option<&'static Report> {
    start_with(|settings| Plan::new(settings))
}

/// Like [`start`], but the caller makes the plan, and may edit the settings.
pub fn start_with(plan: impl FnOnce(&mut Settings) -> Plan) -> Option<&'static Report> {
    if REPORT.get().is_none() && !IS_STARTING.replace(true) {
        let mut settings = Settings::of_this_process();
        logging::start(&settings);
        let plan = plan(&mut settings);
        load(&settings, plan);
        IS_STARTING.set(false);
    }
    REPORT.get()
}

fn load(settings: &Settings, plan: Plan) {
    crate::os::pin_library();
    let loaders = Loaders::of_this_process();
    let mut report = Report { places: plan.places, notes: plan.notes, ..Report::default() };
    let mut found = drivers::load(settings, plan.drivers, &loaders, &mut report.drivers);
    let platforms =
        |found: &[drivers::Found]| found.iter().map(|found| found.platform).collect::<Vec<_>>();
    let prepared = Prepared::new(&platforms(&found));
    let layers = layers::Opened::new(settings, plan.layers, &loaders, &platforms(&found));

    let mut is_winner = false;
    let report = REPORT.get_or_init(|| {
        is_winner = true;
        // A thread that sees other files than this one did could still be calling a driver.
        let _turn = drivers::take_turn();
        order::sort(&mut found, settings.sort);
        let choice = (!settings.devices.is_empty())
            .then(|| Choice::new(&settings.devices, &platforms(&found), &mut report));
        if let Some(choice) = &choice {
            order::sort_by_key(&mut found, |found| choice.position(found.platform));
        }
        let default = default_platform(settings.default_platform, found.len(), &mut report.notes);
        let entry = |(index, found): (usize, &drivers::Found)| PlatformEntry {
            name: found.platform.name.clone(),
            kind: found.platform.kind_name(),
            driver: found.driver,
            is_default: index == default,
        };
        report.platforms = found.iter().enumerate().map(entry).collect();
        let router = Platforms::publish(platforms(&found), default, prepared);
        report.layers = layers.start(router, choice);
        report
    });
    // Not under the lock: the logger's first use on a thread takes the dynamic linker's.
    if is_winner && log::log_enabled!(log::Level::Warn) {
        report.for_each_line(&mut |level, line| log::log!(level, "{line}"));
    }
}

fn default_platform(wanted: usize, platforms: usize, notes: &mut Vec<Note>) -> usize {
    if wanted < platforms.max(1) {
        return wanted;
    }
    let problem =
        format!("OCL_ICD_DEFAULT_PLATFORM={wanted} is ignored: there is no such platform");
    notes.push(Note::new(problem, "set it to an index that `clmux list` shows"));
    0
}

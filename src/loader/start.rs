//! Starts once, whichever threads ask and whatever calls back in.
//!
//! The first call may come from a library's constructor, on a thread that holds the dynamic linker's
//! lock, while another thread is already starting. So no thread waits for another's `dlopen` or
//! `dlsym`: each racing thread does those itself, and waits only while drivers and layers are called.

use super::drivers::{self, Found};
use super::record::{REPORT, UNORDERED};
use super::{answers, layers, order};
use crate::discovery::Plan;
use crate::layer::devices::Choice;
use crate::report::{Note, PlatformEntry, Report};
use crate::settings::Settings;
use crate::{dispatch, logging, os};

/// Starts as this process's settings say. Gives `None` to a driver or layer that calls in meanwhile.
#[inline(always)]
pub fn start() -> Option<&'static Report> {
    REPORT.get().or_else(|| start_with(|settings| Plan::new(settings)))
}

/// Like [`start`], but the caller makes the plan, and may edit the settings.
#[cold]
pub fn start_with(plan: impl FnOnce(&mut Settings) -> Plan) -> Option<&'static Report> {
    let work = || {
        let (settings, plan) = os::undisturbed(|| {
            let mut settings = Box::new(Settings::of_this_process());
            logging::start(&settings);
            let plan = plan(&mut settings);
            (settings, plan)
        });
        load(&settings, plan);
    };
    REPORT.get().or_else(|| {
        os::unless_reentered(work);
        REPORT.get()
    })
}

#[inline(never)]
fn load(settings: &Settings, plan: Plan) {
    os::pin_library();
    let mut report = Report { places: plan.places, notes: plan.notes, ..Report::default() };
    let found = drivers::load(settings, plan.drivers, &plan.vetoes, &mut report.drivers);
    let layers = layers::Opened::new(settings, plan.layers);
    REPORT.get_or_init(|| {
        let choice = publish(settings, found, &mut report);
        report.layers = layers.start(settings, choice);
        if log::log_enabled!(log::Level::Warn) {
            report.for_each_line(&mut |level, line| log::log!(level, "{line}"));
        }
        report
    });
    // ThreadSanitizer learns that start-up came first only from the calls that go through `start`.
    if !os::is_once_watched() {
        answers::open_shortcuts();
    }
}

/// Puts the platforms in order and makes them known. Gives the devices that the user has chosen.
fn publish(settings: &Settings, mut found: Vec<Found>, report: &mut Report) -> Option<Choice> {
    let platforms = |found: &[Found]| found.iter().map(|found| found.platform).collect::<Vec<_>>();
    UNORDERED.get_or_init(|| Box::new(found.iter().map(|it| it.platform.handle()).collect()));
    order::sort(&mut found, settings.sort);
    let choice = (!settings.devices.is_empty())
        .then(|| Choice::new(&settings.devices, &platforms(&found), report));
    if let Some(choice) = &choice {
        order::follow_choice(&mut found, choice);
    }
    let default = default_platform(settings.default_platform, found.len(), &mut report.notes);
    let entry = |(index, found): (usize, &Found)| PlatformEntry {
        name: found.platform.name().into(),
        kind: found.platform.kind_name(),
        driver: found.driver,
        is_default: index == default,
    };
    report.platforms = found.iter().enumerate().map(entry).collect();
    dispatch::publish(platforms(&found), default);
    choice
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

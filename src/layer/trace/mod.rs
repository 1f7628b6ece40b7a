//! The built-in layer behind `CLMUX_TRACE` and `CLMUX_TIMELINE`. `docs/tracing.md` says what it shows.
//!
//! Every call arrives at [`Tracer::receive`] as a list of words, and its `shape` says what they mean.
//! The `printer` shows the call, the `tracker` notes what it did to the program's objects, and the
//! `timer` follows its command on the device.

mod ask;
mod build_log;
mod call;
mod callback;
mod caller;
mod clock;
mod describe;
mod disguise;
mod entry;
mod explain;
mod file;
mod line;
mod lock;
mod names;
mod objects;
mod peek;
mod printer;
mod shape;
mod state;
mod summary;
mod timeline;
mod timer;
mod totals;
mod tracker;

use once_cell::race::OnceBox;

use super::Layer;
use crate::api::{Calls, LiveTable, Slot};
use crate::os;
use crate::os::Output;
use crate::settings::{Settings, Trace};
use ask::Driver;
use call::{Call, Spares};
use clock::Clock;
use entry::{Invoke, Receiver};
use lock::Lock;
use names::Names;
use printer::Printer;
use shape::{Role, Shape};
use state::State;
use timer::Timer;
use tracker::Tracker;

struct Tracer {
    wanted: Trace,
    driver: Driver,
    shapes: Vec<Shape<'static>>,
    clock: Clock,
    printer: Printer,
    state: Lock<State>,
}

static TRACER: OnceBox<Tracer> = OnceBox::new();

pub fn is_wanted(settings: &Settings) -> bool {
    settings.trace.is_some()
}

pub fn start(beneath: &'static LiveTable, settings: &Settings, output: Output) -> Layer {
    TRACER.get_or_init(|| {
        caller::begin_process();
        let wanted = settings.trace.clone().unwrap_or_default();
        let names = Box::leak(Box::new(Names::new()));
        let printer = os::undisturbed(|| Printer::new(&wanted, names, output));
        Box::new(Tracer {
            wanted,
            driver: Driver(beneath),
            shapes: entry::shapes(names),
            clock: if printer.shows_every_call() { Clock::exact() } else { Clock::quick() },
            printer,
            state: Lock::default(),
        })
    });
    restart_in_children();
    Layer::built_in(entry::function::<Tracer>).with_finish(finish)
}

impl Receiver for Tracer {
    #[inline(never)]
    unsafe fn receive(slot: Slot, words: &[u64], invoke: Invoke) -> u64 {
        // SAFETY: `start` sets the tracer before it hands out any function that calls this.
        let tracer = unsafe { TRACER.get().unwrap_unchecked() };
        let Tracer { wanted, driver, shapes, clock, printer, state } = tracer;
        let (driver, timeline) = (*driver, printer.timeline.as_ref());
        let timer =
            (wanted.summary || timeline.is_some()).then_some(Timer { driver, state, timeline });
        let tracker =
            Tracker { driver, state, timer, counts_calls: wanted.summary, explains: wanted.errors };
        // Failures alone need no durations.
        let now = || if timer.is_some() || wanted.calls { clock.ticks() } else { 0 };

        let (shape, spares) = (&shapes[slot as usize], Spares::default());
        let call = Call::new(shape, words, &spares, timer.is_some() && shape.role == Role::Command);
        // SAFETY: slots are typed; the caller's contract.
        unsafe {
            if printer.shows_every_call() {
                printer.begin(&call, clock, state);
            }
            let released = tracker.before(&call);
            let pass = |words: &_| invoke(driver.0.function(slot), words);
            let began = now();
            let result = match timer {
                Some(timer) if disguise::is_needed(&call) => disguise::pass(timer, &call, &pass),
                _ => pass(&call.passed),
            };
            let outcome = call.outcome(result, began, now());
            tracker.after(&call, &outcome, released);
            if printer.shows_every_call() || outcome.has_failed && wanted.errors {
                printer.end(&call, &outcome, clock, driver, state);
            }
            result
        }
    }
}

/// The drivers may have shut down by now, so this reports only what is already known.
fn finish() {
    let Some(Tracer { wanted, clock, printer, state, .. }) = TRACER.get() else { return };
    if wanted.summary {
        let program = os::undisturbed(caller::program_name);
        if let Some(text) = state.with(|state| summary::summary(state, clock, &program)) {
            printer.print(&text);
        }
    }
    if let Some(timeline) = &printer.timeline {
        timeline.finish();
    }
}

/// A forked child gets a trace of its own, and no lock that another thread was holding.
fn restart_in_children() {
    extern "C" fn in_child() {
        let Some(Tracer { printer, state, .. }) = TRACER.get() else { return };
        caller::begin_process();
        let timeline = printer.timeline.as_ref().map(|timeline| &timeline.0);
        // SAFETY: only `fork` can call this function, and the trace never forks under a lock.
        unsafe {
            state.recover();
            printer.file.iter().chain(timeline).for_each(|file| file.restart_in_child());
        }
        state.with(State::restart);
    }
    os::after_fork(in_child);
}

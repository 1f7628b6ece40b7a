//! Builds the layer chain at start-up, and takes layers out of it at exit.

use std::convert::Infallible;
use std::time::Instant;

use parking_lot::Mutex;

use super::{answers, drivers, entry};
use crate::api::{Calls, Table};
use crate::discovery::Candidate;
use crate::dispatch::{Path, Platforms};
use crate::driver::{Loaders, Platform};
use crate::layer::devices::{self, Choice};
use crate::layer::{Chain, External, trace};
use crate::logging::{self, Output};
use crate::os;
use crate::report::{Entry, Reason};
use crate::settings::{Settings, Trace};

static CHAIN: Mutex<Option<Box<Chain>>> = Mutex::new(None);

/// The layers, opened but not yet called.
pub struct Opened {
    external: Vec<(Entry, Option<External>)>,
    trace: Option<(Trace, Output)>,
    is_wanted: bool,
}

impl Opened {
    pub fn new(
        settings: &Settings,
        candidates: Vec<Candidate>,
        loaders: &Loaders,
        platforms: &[&Platform],
    ) -> Self {
        let mut external: Vec<(Entry, Option<External>)> = Vec::new();
        for candidate in candidates {
            let began = Instant::now();
            let layer = drivers::open(&candidate).and_then(|library| {
                let layer = External::resolve(&library, loaders, settings.legacy_termination)?;
                let is_twin = |other: &Option<External>| {
                    other.as_ref().map(External::entry) == Some(layer.entry())
                };
                match external.iter().find(|(_, other)| is_twin(other)) {
                    Some((first, _)) => Err(Reason::Duplicate(first.source.to_string())),
                    None => Ok(layer),
                }
            });
            let outcome = layer.as_ref().map(|_| ()).map_err(Clone::clone);
            external.push((
                Entry { source: candidate.source, outcome, took: began.elapsed() },
                layer.ok(),
            ));
        }
        let trace = settings.trace.map(|mode| (mode, logging::output(settings)));
        let is_wanted = trace.is_some()
            || !settings.devices.is_empty()
            || external.iter().any(|(_, layer)| layer.is_some());
        if is_wanted {
            // Layers get a whole table. Judging every slot needs the dynamic linker, so do it now.
            for platform in platforms {
                Table::from_fn(|slot| platform.function(slot));
            }
        }
        Self { external, trace, is_wanted }
    }

    /// The device filter is innermost, so that layers see what the program does; the trace is
    /// outermost, so that it shows the program's own calls.
    pub fn start(self, router: &Platforms, choice: Option<Choice>) -> Vec<Entry> {
        if !self.is_wanted {
            return self.external.into_iter().map(|(entry, _)| entry).collect();
        }
        let mut chain =
            Box::new(Chain::new(Table::from_fn(|slot| answers::path(router, slot).function)));
        if let Some(choice) = choice {
            let Ok(_) = chain.push::<Infallible>(|beneath| Ok(devices::start(beneath, choice)));
        }
        let start = |(mut entry, layer): (Entry, Option<External>)| {
            let began = Instant::now();
            match layer.map(|layer| chain.push(|beneath| layer.start(beneath))) {
                // One handler each, right after the layer's own, so that all run outermost first.
                Some(Ok(true)) => os::at_exit(finish_outermost),
                Some(Err(reason)) => entry.outcome = Err(reason),
                Some(Ok(false)) | None => {}
            }
            Entry { took: entry.took + began.elapsed(), ..entry }
        };
        let entries = self.external.into_iter().map(start).collect();
        if let Some((mode, output)) = self.trace {
            let Ok(_) = chain.push::<Infallible>(|beneath| Ok(trace::start(beneath, mode, output)));
        }
        install(&chain, router);
        *CHAIN.lock() = Some(chain);
        entries
    }
}

/// A function that no layer touches keeps its fast path.
fn install(chain: &Chain, router: &Platforms) {
    let top = chain.link();
    entry::set_all(|slot| {
        if top[slot] == chain.base(slot) {
            answers::path(router, slot)
        } else {
            Path::through(top[slot])
        }
    });
}

extern "C" fn finish_outermost() {
    let layer = CHAIN.lock().as_mut().zip(Platforms::get()).and_then(|(chain, router)| {
        let layer = chain.take_outermost();
        install(chain, router);
        layer
    });
    if let Some(layer) = layer {
        layer.finish();
    }
}

//! Builds the layer chain at start-up, and ends it at exit.

use std::time::Instant;

use once_cell::race::OnceBox;

use super::answers::answered_by_loader;
use super::drivers;
use crate::api::{Slot, Table, thunk};
use crate::discovery::Candidate;
use crate::dispatch::{self, Beneath};
use crate::layer::devices::{self, Choice};
use crate::layer::{Chain, External, trace};
use crate::logging;
use crate::os::{self, Output};
use crate::report::{Entry, Reason};
use crate::settings::Settings;

static CHAIN: OnceBox<Chain> = OnceBox::new();

/// The layers, opened but not yet called.
pub struct Opened {
    external: Vec<(Entry, Option<External>)>,
    /// Where the trace goes, if one is wanted.
    trace: Option<Output>,
}

impl Opened {
    pub fn new(settings: &Settings, candidates: Vec<Candidate>) -> Self {
        let mut external: Vec<(Entry, Option<External>)> = Vec::new();
        for mut candidate in candidates {
            let began = Instant::now();
            let layer = drivers::open(&mut candidate).and_then(|library| {
                let layer = External::resolve(&library, settings.legacy_termination)?;
                let is_twin = |other: &Option<External>| {
                    other.as_ref().map(External::entry) == Some(layer.entry())
                };
                match external.iter().find(|(_, other)| is_twin(other)) {
                    Some((first, _)) => Err(Reason::Duplicate(first.source.to_string())),
                    None => Ok(layer),
                }
            });
            let outcome = layer.as_ref().map(|_| ()).map_err(Clone::clone);
            let entry = Entry { source: candidate.source, outcome, took: began.elapsed() };
            external.push((entry, layer.ok()));
        }
        Self { external, trace: trace::is_wanted(settings).then(|| logging::output(settings)) }
    }

    /// Gives what became of each external layer.
    pub fn start(mut self, settings: &Settings, choice: Option<Choice>) -> Vec<Entry> {
        let has_external = self.external.iter().any(|(_, layer)| layer.is_some());
        if has_external || choice.is_some() || self.trace.is_some() {
            install(CHAIN.get_or_init(|| self.chain(settings, choice)));
            os::at_end(finish);
        }
        self.external.into_iter().map(|(entry, _)| entry).collect()
    }

    /// The device filter is innermost, so that layers see the devices that the program sees. The
    /// trace is outermost, so that it shows the program's own calls.
    #[inline(never)]
    fn chain(&mut self, settings: &Settings, choice: Option<Choice>) -> Box<Chain> {
        let mut chain = empty_chain();
        if let Some(choice) = choice {
            let Ok(()) = chain.push::<!>(|beneath| Ok(devices::start(beneath, choice)));
        }
        for (entry, layer) in &mut self.external {
            if let Some(layer) = layer {
                let began = Instant::now();
                entry.outcome = chain.push(|beneath| layer.start(beneath));
                entry.took += began.elapsed();
            }
        }
        if let Some(output) = self.trace {
            let Ok(()) = chain.push::<!>(|beneath| Ok(trace::start(beneath, settings, output)));
        }
        chain
    }
}

#[inline(never)]
fn empty_chain() -> Box<Chain> {
    let base = |slot| answered_by_loader(slot).unwrap_or(*thunk::<Beneath>(slot));
    // SAFETY: slots are typed.
    Box::new(unsafe { Chain::new(Table::from_fn(base)) })
}

/// A function that no layer has keeps its shortcuts.
fn install(chain: &Chain) {
    for slot in Slot::ALL {
        if let Some(function) = chain.outermost(slot) {
            // SAFETY: slots are typed.
            unsafe { dispatch::divert(slot, function) };
        }
    }
}

fn finish() {
    if let Some(chain) = CHAIN.get() {
        chain.finish(|| install(chain));
    }
}

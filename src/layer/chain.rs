//! The chain of layers, in which each calls the one beneath it.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::api::{Function, LiveTable, PartialTable, Slot, Table};

/// What a layer puts in place of the functions beneath it.
pub struct Layer {
    overrides: Box<PartialTable>,
    finish: Option<Finish>,
    is_finished: AtomicBool,
}

/// What ends a layer at exit.
#[derive(Clone, Copy)]
pub(super) enum Finish {
    /// `clDeinitLayer`.
    External(Function),
    BuiltIn(fn()),
}

impl Layer {
    pub(super) fn new(overrides: Box<PartialTable>, finish: Option<Finish>) -> Self {
        Self { overrides, finish, is_finished: AtomicBool::new(false) }
    }

    pub(super) fn built_in(mut function: impl FnMut(Slot) -> Option<Function>) -> Self {
        Self::new(PartialTable::boxed(&mut function), None)
    }

    pub(super) fn with_finish(self, finish: fn()) -> Self {
        Self { finish: Some(Finish::BuiltIn(finish)), ..self }
    }
}

pub struct Chain {
    base: Table,
    /// Innermost first, each with the table that it calls.
    links: Vec<(&'static LiveTable, Layer)>,
}

impl Chain {
    /// # Safety
    /// Each function of `base` has its slot's signature.
    pub unsafe fn new(base: Table) -> Self {
        Self { base, links: Vec::new() }
    }

    /// Puts a layer on top. `start` gets the table beneath, which it may keep even if it fails.
    pub fn push<E>(
        &mut self,
        start: impl FnOnce(&'static LiveTable) -> Result<Layer, E>,
    ) -> Result<(), E> {
        let top = Table::from_fn(|slot| self.top(self.links.len(), slot));
        // SAFETY: slots are typed.
        let beneath = &*Box::leak(Box::new(unsafe { LiveTable::new(&top) }));
        let (layer, outcome) = match start(beneath) {
            Ok(layer) => (layer, Ok(())),
            Err(error) => (Layer::built_in(|_| None), Err(error)),
        };
        self.links.push((beneath, layer));
        outcome
    }

    /// The function that the program's calls go to, if any layer has ever had this slot.
    pub fn outermost(&self, slot: Slot) -> Option<Function> {
        let is_layered = self.links.iter().any(|(_, layer)| layer.overrides[slot].is_some());
        is_layered.then(|| self.top(self.links.len(), slot))
    }

    /// Ends the layers, outermost first. `unlinked` runs as each has been taken out of the chain,
    /// since a layer must get no call once it has ended.
    pub fn finish(&self, unlinked: impl Fn()) {
        for (_, layer) in self.links.iter().rev() {
            let Some(finish) = layer.finish else { continue };
            layer.is_finished.store(true, Ordering::Relaxed);
            for (below, (beneath, _)) in self.links.iter().enumerate() {
                // SAFETY: slots are typed.
                Slot::ALL
                    .iter()
                    .for_each(|&slot| unsafe { beneath.set(slot, self.top(below, slot)) });
            }
            unlinked();
            match finish {
                // SAFETY: cl_loader_layers' signature.
                Finish::External(deinit) => unsafe {
                    deinit.cast::<unsafe extern "system" fn() -> i32>()();
                },
                Finish::BuiltIn(finish) => finish(),
            }
        }
    }

    /// The slot's function on top of this many layers.
    fn top(&self, layers: usize, slot: Slot) -> Function {
        let layers = self.links.iter().take(layers).rev().map(|(_, layer)| layer);
        let mut active = layers.filter(|layer| !layer.is_finished.load(Ordering::Relaxed));
        active.find_map(|layer| layer.overrides[slot]).unwrap_or(self.base[slot])
    }
}

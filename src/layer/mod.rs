//! The chain of layers between the program and the drivers.

pub mod devices;
mod external;
pub mod trace;

pub use external::External;

use crate::api::{Function, LiveTable, PartialTable, Slot, Table};

/// What a layer puts in place of the functions beneath it.
pub struct Layer {
    overrides: PartialTable,
    /// `clDeinitLayer`.
    finish: Option<Function>,
}

impl Layer {
    fn built_in(function: impl FnMut(Slot) -> Option<Function>) -> Self {
        Self { overrides: PartialTable::from_fn(function), finish: None }
    }

    pub fn finish(self) {
        if let Some(finish) = self.finish {
            // SAFETY: cl_loader_layers' signature.
            unsafe { finish.cast::<unsafe extern "system" fn() -> i32>()() };
        }
    }
}

pub struct Chain {
    base: Table,
    /// Innermost first, each with the table that it calls. A finished or failed layer leaves `None`.
    links: Vec<(&'static LiveTable, Option<Layer>)>,
}

impl Chain {
    pub fn new(base: Table) -> Self {
        Self { base, links: Vec::new() }
    }

    /// Puts a layer on top, and says whether it will need finishing. `start` gets the table
    /// beneath, which it may keep.
    pub fn push<E>(
        &mut self,
        start: impl FnOnce(&'static LiveTable) -> Result<Layer, E>,
    ) -> Result<bool, E> {
        let beneath = Box::leak(Box::new(LiveTable::new(&self.link())));
        let (outcome, layer) = match start(beneath) {
            Ok(layer) => (Ok(layer.finish.is_some()), Some(layer)),
            Err(error) => (Err(error), None),
        };
        self.links.push((beneath, layer));
        outcome
    }

    /// Takes out the outermost layer that needs finishing.
    pub fn take_outermost(&mut self) -> Option<Layer> {
        self.links
            .iter_mut()
            .rev()
            .find_map(|(_, layer)| layer.take_if(|layer| layer.finish.is_some()))
    }

    /// Points each layer at those still beneath it, and gives the table that the program calls.
    pub fn link(&self) -> Table {
        let mut top = self.base.clone();
        for (beneath, layer) in &self.links {
            for slot in Slot::ALL {
                beneath.set(slot, top[slot]);
                top[slot] =
                    layer.as_ref().and_then(|layer| layer.overrides[slot]).unwrap_or(top[slot]);
            }
        }
        top
    }

    /// The slot's function with no layer over it.
    pub fn base(&self, slot: Slot) -> Function {
        self.base[slot]
    }
}

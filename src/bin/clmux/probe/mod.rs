//! Drivers run only in child processes, so that one that crashes or hangs takes nothing with it.

mod child;
mod kernel;
mod listing;
mod messages;
mod parent;

use clmux_core::api::{Calls, Function, Slot, thunk};
use clmux_core::loader::entry::Gate;

pub use child::answer;
pub use messages::{Device, KernelTest, Listing, Platform, Request};
pub use parent::{Answer, Death, ask};

/// OpenCL, by the route that a program's calls take.
struct OpenCl;

impl Calls for OpenCl {
    fn function(&self, slot: Slot) -> Function {
        thunk::<Gate>(slot)
    }
}

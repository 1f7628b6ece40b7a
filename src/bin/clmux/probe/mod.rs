//! Drivers run only in child processes, so that one that crashes or hangs takes nothing with it.

mod child;
mod kernel;
mod listing;
mod messages;
mod other_loader;
mod parent;
mod queries;

pub use child::answer;
pub use messages::{Attempt, Device, KernelTest, Listing, Platform, Request};
pub use parent::{Answer, Death, KERNEL_FACTOR, ask, ask_under};

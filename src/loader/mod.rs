//! Starts the loader, and answers the calls that have no handle to follow.

#[allow(unsafe_code)]
mod answers;
mod drivers;
#[allow(unsafe_code)]
mod entry;
#[allow(unsafe_code)]
pub mod extensions;
#[allow(unsafe_code)]
mod layers;
mod order;
mod record;
mod start;

pub use entry::{OpenCl, Starting};
pub use start::{start, start_with};

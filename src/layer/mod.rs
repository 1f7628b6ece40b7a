//! Layers: code that sits between the program and the drivers, and sees the calls go by.

mod chain;
pub mod devices;
mod external;
pub mod trace;

pub use chain::{Chain, Layer};
pub use external::External;

//! From one library to its platforms, each of which is ICD 1, ICD 2 or direct.

mod direct;
mod listing;
pub mod loaders;
mod names;
mod platform;
pub mod self_calls;
mod symbols;
mod table;

pub use listing::list_platforms;
pub use names::{ICD_ENTRY, LOOKUP, PLATFORM_IDS};
pub use platform::Platform;
pub use symbols::Symbols;
pub use table::{DriverTable, Verdict};

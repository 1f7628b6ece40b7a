//! From one library to its platforms: ICD 1, ICD 2 or direct.

pub mod direct;
mod driver_table;
mod listing;
mod platform;
pub mod self_calls;
mod symbols;

pub use driver_table::DriverTable;
pub use listing::list_platforms;
pub use platform::{Kind, Platform};
pub use symbols::{Loaders, Symbols};

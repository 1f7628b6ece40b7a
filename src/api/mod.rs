//! The OpenCL API as Rust sees it: the function table and what is generated from it.

#[macro_use]
mod table;
#[macro_use]
mod typed;
mod function;
pub mod query;
pub mod refusal;
mod slot;
pub mod status;
pub mod types;

pub use function::{Function, LiveTable, PartialTable, Table};
pub use slot::{HandleKind, SLOTS, Slot};
pub use typed::{Calls, Route, signature, thunk};

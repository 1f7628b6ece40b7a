//! The OpenCL API as Rust sees it: the function table and what is generated from it.

#[macro_use]
mod table;
#[macro_use]
mod calls;
mod function;
pub mod query;
pub mod refusal;
mod slot;
pub mod status;
pub mod types;

pub use calls::{Calls, Route, signature, thunk, thunks};
pub use function::{Function, LiveTable, PartialTable, Table};
pub use slot::{Routing, SLOTS, Slot};
